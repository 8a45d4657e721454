"""Plain text as ReportLab's markup, each character in a font that has it."""

import unicodedata
from contextlib import suppress
from functools import cache
from html import escape
from itertools import groupby
from pathlib import Path

from matplotlib import get_data_path
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont

REGULAR, BOLD = "DejaVuSans", "DejaVuSans-Bold"
# PDF's standard East Asian fonts, which readers supply; and a character set that each one covers.
_EAST_ASIAN = {"HeiseiKakuGo-W5": "shift_jis", "HYGothic-Medium": "cp949", "STSong-Light": "gbk"}


def markup(text: str) -> str:
    """A character that no font has is written as its code, such as \\u0e01, and never as an empty box."""
    runs = []
    for font, run in groupby(unicodedata.normalize("NFC", text), key=_font_for):
        part = "".join(run)
        if font is None:
            part = part.encode("unicode_escape").decode()
        runs.append(escape(part) if font in (None, REGULAR) else f'<font name="{font}">{escape(part)}</font>')
    return "".join(runs)


@cache
def register_fonts() -> frozenset[int]:
    """Returns the characters that both embedded fonts have."""
    for name in _EAST_ASIAN:
        registerFont(UnicodeCIDFont(name))
    fonts = [TTFont(name, Path(get_data_path(), "fonts", "ttf", f"{name}.ttf")) for name in (REGULAR, BOLD)]
    for font in fonts:
        registerFont(font)
    return frozenset(fonts[0].face.charToGlyph) & frozenset(fonts[1].face.charToGlyph)


@cache
def _font_for(character: str) -> str | None:
    if not character.isprintable() and not character.isspace():
        return None
    if ord(character) in register_fonts() or character.isspace():
        return REGULAR
    for font, character_set in _EAST_ASIAN.items():
        with suppress(UnicodeError):
            character.encode(character_set)
            return font
    return None
