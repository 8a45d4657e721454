import socket

import pytest
from PySide6.QtWidgets import QLineEdit

from pcb_inspector.gui.settings.dialog import edit_settings
from pcb_inspector.store.pin import set_pin
from pcb_inspector.store.setting_values import Settings
from pcb_inspector.store.settings import load_settings, save_settings, settings_from, settings_path


@pytest.fixture
def edit(user):
    """Works the dialog, and tells whether it was saved."""

    def edit(answer):
        outcome = []
        user.in_dialog(lambda: outcome.append(edit_settings(user.window)), answer)
        return outcome[0]

    return edit


def turn_to(dialog, section):
    dialog.sections.setCurrentRow(list(dialog.pages).index(section))
    return dialog.pages[section].fields


def test_a_slip_is_shown_on_its_page_and_the_mended_settings_are_saved(user, edit):
    def answer(dialog):
        fields = turn_to(dialog, "mes")
        user.click("Send production results")
        for name, text in {"host": "mqtt://broker", "username": "aoi", "password": "hush"}.items():
            user.type(text, fields[name])
        assert fields["password"].echoMode() is QLineEdit.EchoMode.Password
        user.type("RLY-* -> relay", turn_to(dialog, "codes")["recipes"])
        user.type("5", turn_to(dialog, "alarms")["ng_in_a_row"])
        user.click("Save")
        assert dialog.fault.text().startswith("Broker: give a host name")
        assert fields["host"].isVisible() and not settings_path().exists()
        user.type("localhost", fields["host"])
        user.click("Save")

    assert edit(answer)
    settings = load_settings()
    assert (settings.mes.enabled, settings.mes.host, settings.mes.password.get_secret_value()) == (
        True,
        "localhost",
        "hush",
    )
    assert (settings.codes.recipes[0].recipe, settings.alarms.ng_in_a_row, settings.plc.enabled) == ("relay", 5, False)


def test_every_setting_has_a_field_and_saving_untouched_changes_none(user, edit):
    sections = {"plc": {"timeout_s": 0.25}, "station": {"producers": "a.cti\nb.cti"}, "mes": {"protocol": "3.1.1"}}
    save_settings(settings := settings_from(sections))

    def answer(dialog):
        assert {name: set(page.fields) for name, page in dialog.pages.items()} == {
            name: set(vars(section)) for name, section in settings
        }
        user.click("Save")

    assert edit(answer)
    assert load_settings() == settings


def test_a_failed_connection_test_says_why_and_cancel_saves_nothing(user, edit):
    def answer(dialog):
        fields = turn_to(dialog, "mes")
        with socket.socket() as ours_but_deaf:
            ours_but_deaf.bind(("127.0.0.1", 0))
            user.type("127.0.0.1", fields["host"])
            user.type(str(ours_but_deaf.getsockname()[1]), fields["port"])
            user.click("Test the connection")
            user.wait(lambda: "cannot be reached" in dialog.fault.text())
        user.click("Cancel")

    assert not edit(answer)
    assert not settings_path().exists()


def test_an_unusable_file_is_named_and_can_be_replaced(user, edit):
    settings_path().write_text("[plc]\nport = many")

    def answer(dialog):
        assert "[plc] port" in dialog.fault.text()
        user.click("Save")

    assert edit(answer)
    assert load_settings() == Settings()


def test_without_the_pin_the_settings_stay_shut(edit):
    set_pin("4711")

    def answer(dialog):
        assert not hasattr(dialog, "pages")
        dialog.reject()

    assert not edit(answer)
