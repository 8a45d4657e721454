"""The settings dialog."""

from pcb_inspector.gui.settings.dialog import SettingsDialog
from pcb_inspector.store.settings import save_settings, settings_from, settings_path


def scenes(stage):
    mes = {"enabled": True, "host": "mes.example", "username": "aoi", "password": "example", "tls": True}
    save_settings(settings_from({"station": {"id": "AOI-2"}, "mes": mes}))
    dialog = SettingsDialog(stage.window)
    settings_path().unlink()  # no other scene's run may look for that broker
    dialog.sections.setCurrentRow(list(dialog.pages).index("mes"))
    dialog.show()
    yield "settings", dialog
    dialog.reject()
