import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as tuned
from hypothesis import strategies as st

from pcb_inspector.store.setting_values import Settings
from pcb_inspector.store.settings import SettingsError, load_settings, save_settings, settings_from, settings_path

CLEAN = r"""[station]
id = Line 3 기판
producers =
    C:\Program Files\Vendor\new.cti

[plc]
enabled = yes
address = 127.0.0.1

[mes]
enabled = yes
host = localhost
username = aoi
password = 100% #1; a=b "hush"

[codes]
recipes =
    RLY-* -> relay
    PSU:?? -> ./power supply
"""


def loaded(content):
    settings_path().write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_settings()


def test_without_a_file_everything_is_off():
    settings = load_settings()
    assert not (settings.plc.enabled or settings.mes.enabled or settings.codes.enabled)
    assert settings.station.id
    assert not settings_path().exists()


def test_values_are_taken_as_typed_and_survive_saving():
    settings = loaded(CLEAN)
    assert settings.station.producers == (Path(r"C:\Program Files\Vendor\new.cti"),)
    assert settings.mes.password.get_secret_value() == '100% #1; a=b "hush"'
    assert [(rule.pattern, rule.recipe) for rule in settings.codes.recipes][1] == ("PSU:??", "./power supply")
    save_settings(settings)
    assert load_settings() == settings


@pytest.mark.parametrize(
    "as_saved",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: ("\ufeff" + text).encode("utf-16-be"),
        lambda text: text.replace("\n", "  \n\n"),
        lambda text: text.replace("[mes]", "[ MES ]").replace("enabled = yes", "Enabled=TRUE"),
        lambda text: "# ours\n" + text.replace("[plc]", "[plc]\n; the default\nport ="),
    ],
)
def test_a_file_as_people_save_it_means_the_same(as_saved):
    assert loaded(as_saved(CLEAN)) == loaded(CLEAN)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[plc]\nenabled = yes", r"\[plc\]: address is missing"),
        ("[plc]\nport = 70000", r"\[plc\] port: .* 65535"),
        ("[plc]\ntimeout_s = 1,5", r"\[plc\] timeout_s: .* number"),
        ("[plc]\ntimeout_s = nan", r"\[plc\] timeout_s"),
        ("[plc]\nenable = yes", r"\[plc\] enable: the name is unknown; there are enabled, "),
        ("[mqtt]\nhost = a", r"\[mqtt\]: the name is unknown; there are station, "),
        ("[DEFAULT]\nenabled = yes", r"\[default\]: the name is unknown"),
        ("[mes]\nhost = mqtt://a", "a host name or an IP address alone"),
        ("[mes]\ntopic = aoi/#", "without"),
        ("[mes]\nca_file = ca.pem", "TLS is off"),
        ("[mes]\npassword = hush", "needs a username"),
        ("[mes]\npassword hush", "line 2 is neither"),
        ("password = hush", "line 1 comes before"),
        ("[mes]\npassword = hush\nPassword = hush", "line 3 repeats"),
        ("[mes]\n[MES]", "twice"),
        ('[codes]\nserial_pattern = "RLY-*"', "no quotes"),
        ("[station]\nid = AOI 2 ; by the oven", "no comment"),
        ("[station]\nid = a\n  password = hush", r"\[station\] id"),
        ("[mes]\nusername = a\npassword = hush\n  tls = yes", r"\[mes\] password: the line after it is indented"),
        ("[codes]\nserial_pattern =\n\tserial_required = yes", "indented"),
        ("[codes]\nserial_pattern = RLY-* #ours", "no comment"),
        ("[station]\nid = AOI 2 ;oven", "no comment"),
        ("[codes]\nrecipes = relay", "PATTERN -> RECIPE"),
        ("[alarms]\nrepeats = 21", r"\[alarms\]: a defect cannot repeat 21 times"),
        ("[evidence]\ndays = 1", r"\[evidence\] days: the name is unknown; there are budget_gb"),
        ("[mes]".encode("utf-16-le"), "not plain text: save the file as UTF-8"),
        ("[station]\nid = Prüfplatz".encode("cp1252"), "line 2: save the file as UTF-8"),
        ("[alarms]\nwithin_boards = " + "9" * 30, "cannot be over"),
        pytest.param(b"#" * 1_000_001, "larger than 1 MB", id="huge"),
    ],
)
def test_a_slip_is_refused_with_its_place_and_never_with_the_password(content, cause):
    with pytest.raises(SettingsError, match=cause) as refusal:
        loaded(content)
    assert str(settings_path()) in str(refusal.value)
    assert "hush" not in str(refusal.value)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions")
def test_only_its_owner_can_read_the_password():
    settings = loaded(CLEAN)
    save_settings(settings)
    assert settings_path().stat().st_mode & 0o077 == 0
    assert "hush" not in f"{settings} {settings!r} {settings.model_dump_json()}"
    settings_path().chmod(0o644)  # as an editor leaves a new file
    load_settings()
    assert settings_path().stat().st_mode & 0o077 == 0


def test_saving_keeps_a_copy_of_an_unusable_file():
    settings_path().write_bytes(damaged := CLEAN.encode() + b"oops")
    save_settings(Settings())
    assert load_settings() == Settings()
    assert settings_path().with_suffix(".unusable.ini").read_bytes() == damaged


@tuned(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.text("a #;=[]%\n\r\t\u2028é", max_size=6))
def test_a_password_comes_back_exactly_or_is_refused(password):
    settings = settings_from({"mes": {"username": "aoi", "password": password}})
    try:
        save_settings(settings)
    except SettingsError:
        assert password != password.strip() or set(password) & set("\r\n")
    else:
        assert load_settings() == settings


def test_a_row_of_nines_is_a_limit_like_any_other():
    assert settings_from({"alarms": {"ng_in_a_row": "999999999"}}).alarms.ng_in_a_row == 999_999_999
