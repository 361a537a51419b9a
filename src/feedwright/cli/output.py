"""Where a command's result goes, in what shape, and how the command ends."""

from __future__ import annotations

import os
import sys
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from pathlib import Path

import click

from feedwright.cli.logs import log
from feedwright.formats.text import one_line
from feedwright.model.userfiles import WriteError, atomic_writer, write_atomically

_UNITS = (("d", 86400), ("h", 3600), ("m", 60))


def text_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    """A line for the headings and one for each row."""
    cells = [list(headings), *([one_line(str(cell)) for cell in row] for row in rows)]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in cells
    ]


def relative_time(moment: datetime | None, now: datetime) -> str:
    if moment is None:
        return "-"
    seconds = abs((now - moment).total_seconds())
    span = next(
        (f"{seconds // size:.0f}{unit}" for unit, size in _UNITS if seconds >= size), f"{seconds:.0f}s"
    )
    return f"{span} ago" if moment <= now else f"in {span}"


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))


_FORMATS_BY_SUFFIX = {
    ".atom": ("atom",),
    ".csv": ("csv",),
    ".htm": ("html",),
    ".html": ("html",),
    ".json": ("json", "jsonfeed"),
    ".md": ("markdown",),
    ".opml": ("opml",),
    ".rss": ("rss",),
    ".xlsx": ("csv",),
    ".xml": ("rss", "atom", "opml"),
    ".yaml": ("yaml",),
    ".yml": ("yaml",),
}


def warn_if_misnamed(output: Path | None, default: str, formats: Collection[str]) -> None:
    """For a run without -f. The name does not choose the format, as scripts rely on the default."""
    promised = _FORMATS_BY_SUFFIX.get(output.suffix.lower(), ()) if output else ()
    if promised and default not in promised:
        meant = next((fmt for fmt in promised if fmt in formats), None)
        hint = f"For {meant}, add: -f {meant}" if meant else f"-f chooses among {', '.join(formats)}."
        log.warning("%s is written as %s, whatever its name.", output, default, extra={"hint": hint})


EXIT_FAILURE = 1
EXIT_USAGE = 2
EXIT_EMPTY = 3
# What a shell reports for a program that SIGPIPE ended.
EXIT_CLOSED_PIPE = 141


def write_output(content: str | bytes, output: Path | None = None) -> None:
    """Write a document, ending in a newline, to the file or else to standard output. Text is UTF-8."""
    if isinstance(content, str):
        content = (content if content.endswith("\n") or not content else f"{content}\n").encode(
            errors="replace"
        )
    if output is not None and str(output) != "-":
        write_atomically(output, content)
        return
    if not sys.stdout:
        raise WriteError("Cannot write the output: standard output is closed.")
    try:
        sys.stdout.flush()
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    except OSError as error:
        # Python would flush again on exit, and complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise click.exceptions.Exit(EXIT_CLOSED_PIPE) from None
        raise WriteError(f"Cannot write the output: {error.strerror}.") from error


def write_pieces(pieces: Iterable[str], output: Path | None) -> None:
    """As `write_output`, for a document that is too long to hold."""
    if output is None or str(output) == "-":
        for piece in pieces:
            write_output(piece)
    else:
        with atomic_writer(output) as file:
            file.writelines(piece.encode(errors="replace") for piece in pieces)
