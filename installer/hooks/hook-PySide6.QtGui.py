"""Only the Qt plugins in use. The others would bring GTK, QML and the graphics driver with them."""

import re
from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

WANTED = re.compile(
    r"(lib)?(qxcb|qwindows|qoffscreen|qjpeg|qico|qsvg|qsvgicon|(compose|ibus)platforminputcontextplugin)"
)

hiddenimports, found, datas = add_qt6_dependencies(__file__)
binaries = [(file, folder) for file, folder in found if WANTED.fullmatch(Path(file).stem)]
