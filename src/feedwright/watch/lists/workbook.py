"""The cells of an Excel or OpenDocument workbook.

It is read in a process of its own: the library holds a sheet as a full grid, and aborts if that is too large.
"""

from __future__ import annotations

import io
import json
import subprocess
import sys
from contextlib import suppress

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
"""How workbooks start: as ZIP archives, and in Excel's older format."""

_SECONDS = 60
_MEMORY = 1024**3

Sheets = dict[str, list[tuple[int, list[str]]]]
"""By the name of each visible sheet, the rows that hold something, with their numbers."""


def read_workbook(content: bytes, name: str) -> Sheets:
    from feedwright.model.errors import InputError

    command = [sys.executable, "-P", __file__]
    try:
        done = subprocess.run(command, input=content, capture_output=True, timeout=_SECONDS, check=True)
    except subprocess.SubprocessError:
        raise InputError(
            f"{name} is a workbook or an archive that cannot be read: it is damaged, locked or too large.",
            "Save the sheet as CSV.",
        ) from None
    sheets: Sheets = json.loads(done.stdout)
    return sheets


def _sheets(content: bytes) -> Sheets:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    book, sheets = CalamineWorkbook.from_filelike(io.BytesIO(content)), {}
    for sheet in book.sheets_metadata:
        if sheet.visible == SheetVisibleEnum.Visible:
            rows = book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
            texts = ((number, list(map(_text, row))) for number, row in enumerate(rows, 1))
            sheets[sheet.name] = [(number, cells) for number, cells in texts if any(cells)]
    return sheets


def _text(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


if __name__ == "__main__":
    with suppress(ImportError, ValueError, OSError):  # Not every system has this limit.
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    json.dump(_sheets(sys.stdin.buffer.read()), sys.stdout)
