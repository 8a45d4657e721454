"""The frame round the workspaces: the rail, the menus and their keys, translation."""

import subprocess
import sysconfig
from pathlib import Path
from xml.etree import ElementTree

from PySide6.QtCore import QLocale
from PySide6.QtGui import QAction

import pcb_inspector.gui
from pcb_inspector.gui.app import install_translators
from pcb_inspector.paths import data_folder


def test_each_workspace_is_built_when_it_is_first_shown_and_only_its_keys_act(on_ng):
    window = on_ng.window
    assert not {"setup", "review", "records"} & set(vars(window))
    for number, name in ((2, "setup"), (3, "review"), (4, "records")):
        on_ng.press(f"Ctrl+{number}")
        assert window.shown is getattr(window, name)
        assert window.shown.isVisible() and not on_ng.desk.isVisible()
        assert on_ng.clipped() == []
    on_ng.press("F7", "X")
    on_ng.go("inspect")
    assert "1 of 3 boards" in window.status_line.text()
    on_ng.step()
    assert [record["verified_by"] for record in on_ng.records()] == [None, None]


def test_every_key_has_one_command_and_is_listed_in_a_menu(user):
    commands = [command for command in user.window.findChildren(QAction) if command.shortcuts()]
    keys = [key.toString() for command in commands for key in command.shortcuts()]
    assert len(keys) == len(set(keys))
    assert set(commands) <= {command for menu in user.window.menuBar().actions() for command in menu.menu().actions()}


def test_saved_settings_reach_the_station(user):
    def set_alarm(dialog):
        user.type("7", dialog.pages["alarms"].fields["ng_in_a_row"])
        user.click("Save")

    user.in_dialog(lambda: user.press("Ctrl+,"), set_alarm)
    user.wait(lambda: user.desk.status.settings.alarms.ng_in_a_row == 7)


def test_the_strings_can_be_extracted_translated_and_loaded(user, qapp, tmp_path):
    def tool(name, *arguments):
        subprocess.run([Path(sysconfig.get_path("scripts"), name), *arguments], check=True, capture_output=True)

    catalogue, folder = tmp_path / "de.ts", data_folder() / "translations"
    tool("pyside6-lupdate", "-extensions", "py", Path(pcb_inspector.gui.__file__).parent, "-ts", catalogue)
    tree = ElementTree.parse(catalogue)
    for message in tree.iter("message"):
        message.find("translation").text = "»" + message.findtext("source")
    tree.write(catalogue, encoding="utf-8")
    folder.mkdir(parents=True)
    tool("pyside6-lrelease", catalogue, "-qm", folder / "pcb-inspector_de.qm")

    assert install_translators(qapp, QLocale("fr_FR")) == []
    translators = install_translators(qapp, QLocale("de_AT"))
    try:
        user.restart()
        menus = [getattr(user.window, name).menus() for name in ("inspect", "setup", "review", "records")]
        texts = [command.text() for menu in menus for groups in menu.values() for group in groups for command in group]
        texts += [user.window.windowTitle(), user.verdict(), user.desk.viewer.message.title.text()]
        assert [text for text in texts if not text.startswith("»")] == []
    finally:
        for translator in translators:
            qapp.removeTranslator(translator)
