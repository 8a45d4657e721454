"""CSV that a spreadsheet opens as it was meant."""

import codecs
import csv
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import BinaryIO

from pcb_inspector.store.errors import ExportError
from pcb_inspector.store.search import local_text

SEPARATORS = (",", ";")

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_FORMULA = re.compile(r"\s*[-=+@'\uff1d\uff0b\uff0d\uff20]|[\t\r\n]")
# What a spreadsheet would turn into a number, a date, a time, a truth value or an error value.
_CONVERTED = re.compile(
    rf"(?=.*\d)([\d\s.,:/%()+$€£¥-]|(?<=[\d.])e(?=[-+]?\d)|{_MONTH}+|[ap]m$|(?<= )[ap]$)++|\s*(true|false)\s*|#.*", re.I
)


def write_csv(file: BinaryIO, rows: Iterable[Sequence[object]], separator: str = ",") -> None:
    """Where a spreadsheet expects semicolons, it also expects decimal commas."""
    if separator not in SEPARATORS:
        raise ExportError(f"the separator is {' or '.join(SEPARATORS)} and not {separator!r}")
    # Excel takes a file for UTF-8 only if it begins with the byte-order mark.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file, "backslashreplace"), delimiter=separator)
    writer.writerows([_cell(value, decimal_comma=separator == ";") for value in row] for row in rows)


def _cell(value: object, *, decimal_comma: bool) -> object:
    if isinstance(value, str):
        # A spreadsheet that expects the other separator would start a cell after it.
        hides_formula = re.compile(rf"(?<={',' if decimal_comma else ';'})(?=[\s\"]*[=+@-])")
        return ("'" if _FORMULA.match(value) or _CONVERTED.fullmatch(value) else "") + hides_formula.sub("'", value)
    if isinstance(value, datetime):
        return local_text(value)
    if isinstance(value, float) and decimal_comma:
        return str(value).replace(".", ",")
    return value
