"""A PDF as a web page: its lines joined into paragraphs and headings, without running heads and page numbers."""

from __future__ import annotations

import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from html import escape
from itertools import pairwise
from statistics import median_low
from typing import Any, NamedTuple

from feedwright.article.words import ends_sentence, is_unspaced, letters_of
from feedwright.model.errors import ContentError

MOST_PAGES = 300
_MOST_CHARACTERS = 1_500_000

# PDFium may be used by only one thread at a time, even for different documents.
_PDFIUM = threading.Lock()
# PDFium joins a word that a hyphen split at the end of a line, and leaves a mark in the hyphen's place.
_UNPRINTED = re.compile("[\x00-\x08\x0e-\x1f\xad\ufffe\uffff]")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_PAGE_NUMBER = re.compile(r"\W*(?:[^\W\d]+ )?\d{1,4}(?: ?(?:/|[^\W\d]+) ?\d{1,4})?\W*|[ivx]{1,5}")
_BULLET = re.compile(r"[•▪◦●■\uf0b7]")
_NUMBERED = re.compile(r"[(\[]?(?:\d{1,3}|[a-z]|[ivx]{1,4})[.)\]] |[–-] ")
_FILE_NAME = re.compile(r"\.\w{3,4}$|^untitled|^microsoft |^\S*$", re.IGNORECASE)
_MARGIN_SHARE = 0.12
_HEADING_SCALE = 1.15
_LONGEST_HEADING = 250
_BLOCKS_ABOVE_TITLE = 8


class PdfError(ContentError):
    """Its message completes "The address is a PDF that …"."""


class Pdf(NamedTuple):
    title: str | None
    author: str
    html: str
    is_cut: bool


class _Line(NamedTuple):
    text: str
    page: int
    left: float
    right: float
    top: float
    bottom: float
    size: float
    is_in_margin: bool


def is_pdf(content: bytes | str) -> bool:
    """By its first bytes, since servers send PDFs under any media type."""
    return isinstance(content, bytes) and content[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"%PDF-")


def read_pdf(content: bytes, title_hint: str | None) -> Pdf:
    pages, stated, is_cut = _load(content)
    lines = _without_running_heads(pages)
    if not lines:
        raise PdfError("holds no text, as a scan does")
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    body_size = sizes.most_common(1)[0][0]
    blocks = [(_joined(block), block[0]) for block in _paragraphs(lines)]
    headings = {
        index
        for index, (text, line) in enumerate(blocks)
        if line.size >= _HEADING_SCALE * body_size and len(text) <= _LONGEST_HEADING
    }
    opening = [index for index in sorted(headings) if index < _BLOCKS_ABOVE_TITLE]
    largest = max(opening, key=lambda index: blocks[index][1].size, default=None)
    title = " ".join(stated.get("Title", "").split())
    title = "" if _FILE_NAME.search(title) else title
    # A file's properties often keep the title of the template that it was made from.
    if not (title and letters_of(title) in letters_of("".join(line.text for line in pages[0]))):
        title = title_hint or (title if largest is None else blocks[largest][0])
    html = "".join(
        f"<h2>{escape(text)}</h2>" if index in headings else f"<p>{escape(text)}</p>"
        for index, (text, _) in enumerate(blocks)
        if index >= _BLOCKS_ABOVE_TITLE or letters_of(text) != letters_of(title) or not title
    )
    return Pdf(title or None, stated.get("Author", ""), html, is_cut)


def _load(content: bytes) -> tuple[list[list[_Line]], dict[str, str], bool]:
    """Each page's lines, the file's properties, and whether pages were left unread."""
    import pypdfium2

    pages: list[list[_Line]] = []
    room = _MOST_CHARACTERS
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(content)) as document:
            for number in range(min(len(document), MOST_PAGES)):
                with closing(document[number]) as page, closing(page.get_textpage()) as text:
                    room -= text.count_chars()
                    if room < 0 and not pages:
                        raise PdfError(f"has more than {_MOST_CHARACTERS:,} characters on one page")
                    if room < 0:
                        break
                    pages.append(_rejoined(_lines(text, number, page.get_bbox(), pypdfium2.raw)))
            return pages, document.get_metadata_dict(), len(pages) < len(document)
    except (pypdfium2.PdfiumError, UnicodeDecodeError) as error:
        raise PdfError("needs a password" if "password" in str(error) else "is damaged") from None


def _lines(text: Any, page: int, bounds: tuple[float, ...], raw: Any) -> Iterator[_Line]:
    def box(position: int) -> tuple[float, float, float, float]:
        index = raw.FPDFText_GetCharIndexFromTextIndex(text, position)
        left, bottom, right, top = text.get_charbox(min(max(index, 0), count - 1), loose=True)
        return left, bottom, right, top

    count, start = text.count_chars(), 0
    margin = _MARGIN_SHARE * (bounds[3] - bounds[1])
    for line in text.get_text_range(errors="replace").split("\r\n"):
        length = len(line.encode("utf-16-le")) // 2
        if words := " ".join(_UNPRINTED.sub("", line).translate(_LIGATURES).split()):
            first, last = len(line) - len(line.lstrip()), length - 1 - (len(line) - len(line.rstrip()))
            boxes = [box(start + place) for place in (first, (first + last) // 2, last)]
            # A space that PDFium put in has no height, and a footnote's mark has little.
            size = round(median_low(top - bottom for _, bottom, _, top in boxes) or boxes[0][3] - boxes[0][1])
            # A bullet's font may be much taller than the text's.
            top, bottom = min(boxes[0][3], max(boxes[0][1], boxes[1][1]) + size), boxes[2][1]
            is_in_margin = top < bounds[1] + margin or bottom > bounds[3] - margin
            yield _Line(words, page, boxes[0][0], boxes[2][2], top, bottom, size, is_in_margin)
        start += length + 2


def _rejoined(pieces: Iterator[_Line]) -> list[_Line]:
    """PDFium starts a new line at raised and lowered text."""
    rows: list[list[_Line]] = []
    for piece in pieces:
        before = rows[-1][-1] if rows else None
        is_level = (
            before and piece.top > before.bottom and piece.top - piece.size < before.bottom + before.size
        )
        if before and is_level and abs(piece.left - before.right) < before.size:
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [
        max(row, key=lambda piece: len(piece.text))._replace(
            text=" ".join(piece.text for piece in row), left=row[0].left, right=row[-1].right
        )
        for row in rows
    ]


def _without_running_heads(pages: list[list[_Line]]) -> list[_Line]:
    def key(line: _Line) -> str:
        return re.sub(r"\d+", "0", line.text)

    outliers = {line for lines in pages for line in _set_apart(lines)}
    counts = Counter(text for text, _ in {(key(line), line.page) for line in outliers})
    enough = max(2, min(3, len(pages) // 2))
    heads = {line for line in outliers if counts[key(line)] >= enough or _PAGE_NUMBER.fullmatch(line.text)}
    # Where margins are wide, a page's number lies further in.
    last = [lines[-1] for lines in pages if lines and lines[-1].text.isdecimal() and len(lines[-1].text) < 5]
    heads |= {one for two in pairwise(last) for one in two if int(two[1].text) == int(two[0].text) + 1}
    return [line for lines in pages for line in lines if line not in heads]


def _set_apart(lines: list[_Line]) -> Iterator[_Line]:
    """The lines in a page's top and bottom margins that a gap parts from its body."""
    body = [line for line in lines if not line.is_in_margin]
    if body:
        top, bottom = max(line.top for line in body), min(line.bottom for line in body)
        for line in sorted(set(lines) - set(body), key=lambda line: abs(2 * line.top - top - bottom)):
            if max(line.bottom - top, bottom - line.top) > line.size:
                yield line
            else:
                top, bottom = max(top, line.top), min(bottom, line.bottom)


def _paragraphs(lines: list[_Line]) -> Iterator[list[_Line]]:
    gaps = sorted(gap for one, two in pairwise(lines) if (gap := one.bottom - two.top) > -one.size / 2)
    # Courts set their text double-spaced, so a gap is wide only beside the usual one.
    usual_gap = gaps[len(gaps) // 4] if gaps else 0
    block = [lines[0]]
    for before, line in pairwise(lines):
        is_below = line.page == before.page and line.top < before.top
        is_short = before.right < max(line.right, *(each.right for each in block[-3:])) - 4 * line.size
        is_indented = is_below and line.left > before.left + line.size / 2
        is_closed = ends_sentence(before.text) or before.text.endswith((":", ";"))
        if (
            max(line.size, before.size) >= _HEADING_SCALE * min(line.size, before.size)
            or (is_below and before.bottom - line.top > min(usual_gap, 2 * line.size) + 0.4 * line.size)
            or (is_closed and (is_short or is_indented or _NUMBERED.match(line.text)))
            or (is_below and _is_label(before, line))
            or _BULLET.match(line.text)
        ):
            yield block
            block = []
        block.append(line)
    yield block


def _is_label(line: _Line, following: _Line) -> bool:
    """A heading in the body's size, or an entry of a table of contents."""
    is_half = 2 * (line.right - line.left) < following.right - following.left
    return (is_half and following.text[0].isupper()) or "....." in line.text.replace(" ", "")


def _joined(lines: list[_Line]) -> str:
    pieces = [lines[0].text]
    for before, line in pairwise(lines):
        is_one_word = re.search(r"\w-$", before.text[-2:]) or is_unspaced(line.text)
        pieces.append(line.text if is_one_word else f" {line.text}")
    return "".join(pieces)
