"""A text reduced to digits, punctuation and one symbol per word, so that one grammar serves all languages.

"Posted 4 de marzo, 10:30" has the calendar view "x 4 c M, 10:30" and the context view
"L 4 c x, 10:30". `vocabulary` lists the symbols; "x" is any other word.
"""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from feedwright.dates.vocabulary import UNKNOWN, WORD, Vocabulary, Word

_HAN_DIGITS = dict(zip("〇○零元一二两兩三四五六七八九", "000112223456789", strict=True))
_HAN_TENS = {"十": "", "廿": "二", "卅": "三"}
_DIGITS = re.compile(r"(\d+)")
_DIGITS_OR_HAN = re.compile(
    r"(\d+|(?:一百)?[〇○零一二两兩三四五六七八九十廿卅]{1,4}(?=[年月日号號天周週个個分秒]|小[时時])|(?<!公)元(?=年))"
)
_PUNCTUATION = {
    character: symbol
    for symbol, characters in {
        "-": "-‐‑‒–—―−－~～〜־",
        ".": ".．׳॰۔",
        ",": ",，、،՝၊፣",
        ":": ":：∶։፡",
        "/": "/／⁄\\؍",
        "'": "'’‘`´ʼʻ°״",
        "(": "([（【［〔",
        ")": ")]）】］〕",
        "+": "+",
        "&": "&",
        "$": "$€£¥₽₹₩₺₴%％",
        "#": "#№§",
        " ": "\u200b\u200e\u200f\u061c\u202a\u202b\u202c\u2066\u2067\u2068\u2069\ufeff་",
    }.items()
    for character in characters
}
# Russian forms leave a blank for the day: «15» ноября.
_QUOTED_DAY = re.compile(r"«(\d\d?)»")
# The texts of two elements, joined without a space: "by JoMarch 4".
_GLUED = re.compile("(.*[a-z])([A-Z][a-z]{2,})")
_INSIDE_PHRASE = frozenset({"", " ", ".", ". ", "-", "'", "' ", ")"})
# Words further than this many characters from every number cannot be part of a date or its label.
_REACH_AFTER, _REACH_BEFORE = 32, 44


class _Stretch(NamedTuple):
    """The text between two numbers."""

    cells: list[str]
    words: list[Word]
    calendar: str
    context: str
    age: str


class Shape:
    """Position n of each view stands for the text `cells[n]`, which means `words[n]`."""

    __slots__ = ("age", "calendar", "cells", "context", "numbers", "vocabulary", "words")

    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.cells: list[str] = []
        self.words: list[Word] = []
        calendar = context = age = ""
        text = _QUOTED_DAY.sub(r" \1 ", text) if "»" in text else text
        parts = (_DIGITS if text.isascii() else _DIGITS_OR_HAN).split(text)
        last = len(parts) - 1
        self.numbers = last // 2
        for index, part in enumerate(parts):
            if index % 2:
                digits = part if part.isascii() else _ascii_digits(part)
                self.cells += part if len(part) == len(digits) else [part, *[""] * (len(digits) - 1)]
                self.words += [UNKNOWN] * len(digits)
                calendar, context, age = calendar + digits, context + digits, age + digits
            elif part:
                stretch = _stretch(part, vocabulary, index > 0 or not last, index < last or not last)
                self.cells += stretch.cells
                self.words += stretch.words
                calendar += stretch.calendar
                context += stretch.context
                age += stretch.age
        self.calendar, self.context, self.age = calendar, context, age

    def offset(self, position: int) -> int:
        """The place in the text where the cell at `position` begins."""
        return len("".join(self.cells[:position]))


def _ascii_digits(number: str) -> str:
    if number.isdecimal():
        return "".join(str(unicodedata.decimal(digit)) for digit in number)
    if number.startswith("一百"):
        return "1" + _ascii_digits(number[2:]).zfill(2)
    for sign, times in _HAN_TENS.items():
        tens, found, ones = number.partition(sign)
        if found:
            return _HAN_DIGITS.get(tens or times, "1") + _HAN_DIGITS.get(ones, "0")
    return "".join(_HAN_DIGITS[digit] for digit in number)


@lru_cache(maxsize=4096)
def _stretch(text: str, vocabulary: Vocabulary, read_head: bool, read_tail: bool) -> _Stretch:
    head, tail = _REACH_AFTER * read_head, _REACH_BEFORE * read_tail
    if len(text) <= head + tail or len(" ".join(text.split())) <= head + tail:
        cells = _cells(text, vocabulary)
    else:
        cut = len(text) - tail
        skipped = (text[head:cut], UNKNOWN, UNKNOWN.symbols)
        cells = [*_cells(text[:head], vocabulary), skipped, *_cells(text[cut:], vocabulary)]
    texts, words, symbols = zip(*cells, strict=True)
    views = "".join(symbols)
    return _Stretch(list(texts), list(words), views[0::3], views[1::3], views[2::3])


def _cells(text: str, vocabulary: Vocabulary) -> list[tuple[str, Word, str]]:
    parts = WORD.split(text)
    cells = list(_gap_cells(parts[0]))
    index = 1
    while index < len(parts):
        spelling = parts[index]
        word = vocabulary[spelling]
        if word is UNKNOWN and index == len(parts) - 2 and (glued := _GLUED.fullmatch(spelling)):
            parts[index : index + 1] = glued[1], "", glued[2]
            continue
        if word.starts_phrase:
            last, word = _longest_phrase(parts, index, word, vocabulary)
            spelling, index = "".join(parts[index : last + 1]), last
        cells.append((spelling, word, word.symbols))
        cells += _gap_cells(parts[index + 1])
        index += 2
    return cells


def _longest_phrase(parts: list[str], index: int, word: Word, vocabulary: Vocabulary) -> tuple[int, Word]:
    longest = index, word
    spelling = parts[index]
    while word.starts_phrase and index + 2 < len(parts):
        if "".join(symbols[0] for _, _, symbols in _gap_cells(parts[index + 1])) not in _INSIDE_PHRASE:
            break
        index += 2
        spelling += " " + parts[index]
        word = vocabulary[spelling]
        if word.senses:
            longest = index, word
    return longest


@lru_cache(maxsize=1024)
def _gap_cells(gap: str) -> tuple[tuple[str, Word, str], ...]:
    """One cell for each run of white space or of signs with no meaning in a date, which become "|"."""
    cells: list[tuple[str, Word, str]] = []
    for character in gap:
        symbols = (" " if character.isspace() else _PUNCTUATION.get(character, "|")) * 3
        if cells and cells[-1][2] == symbols and symbols[0] in " |":
            cells[-1] = (cells[-1][0] + character, UNKNOWN, symbols)
        else:
            cells.append((character, UNKNOWN, symbols))
    return tuple(cells)
