"""The date words of all languages, as a page in one language should understand them."""

from __future__ import annotations

import json
import re
import unicodedata
from bisect import bisect_left
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

# Letters and their marks: `\w` leaves out the vowel signs of Indic scripts. Scripts that run words
# together (Thai, Han, Hangul...) are absent: each of their letters is a word, and their words are phrases.
_SPACED = (
    "a-zA-Z\xaa\xba\xc0-\xd6\xd8-\xf6\xf8-\u02b8\u0300-\u0559\u0560-\u0588\u0591-\u05bd\u05d0-\u05f2"
    "\u0610-\u061a\u0620-\u065f\u066e-\u06d3\u06d5-\u0963\u0966-\u0dff\u0f40-\u0fbc\u10a0-\u135f"
    "\u1380-\u177f\u1c50-\u1fff\u200c\u200d\u2c80-\u2dff\U00010400-\U0001e94b"
)
WORD = re.compile(f"([{_SPACED}]+|[^\\W\\d_]|[\u0e01-\u0eff\u102b-\u103e\u1056-\u109d\u17b4-\u17d3])")

_IGNORED = dict.fromkeys(
    [*range(0x300, 0x370), *range(0x591, 0x5BE), *range(0x64B, 0x660), 0x640, 0x93C, 0x9BC, 0x200C, 0x200D]
)
_VARIANTS = _IGNORED | str.maketrans("ıłđøيىكةە", "ildoییکهه")

TABLES = Path(__file__).with_name("tables")

# A word has one symbol in each of three views, so that "mar" can be both March and Tuesday, and
# "h" both a unit and the mark in "14h30". Within a view, the first role that fits wins.
_CALENDAR_SYMBOLS = {
    "month_mark": "m", "month_prefix": "t", "year_mark": "y", "day_mark": "d", "of": "c",
    "month": "M", "era": "E", "until": "u", "roman": "R",
}  # fmt: skip
_CONTEXT_SYMBOLS = {
    "label": "L", "day": "D", "hour_mark": "h", "minute_mark": "i", "period": "P", "zone": "Z",
    "weekday": "W", "not_date": "n", "by": "b", "at": "c", "of": "c", "year_mark": "c", "day_mark": "c",
}  # fmt: skip
_AGE_SYMBOLS = {
    "past_unit": "U", "unit": "U", "ago_before": "A", "ago_after": "A", "number": "N", "age": "J",
    "about": "c",
}  # fmt: skip

# Other languages' words count in these roles, because the grammar asks more proof of them.
_CHECKED_ROLES = frozenset({"month", "unit", "past_unit", "ago_before", "ago_after", "number", "about"})
# These only join the parts of a date, so even a single letter of a common language does no harm.
_JOINING_ROLES = frozenset({"of", "at", "year_mark", "day_mark", "hour_mark", "until"})
_OLD_CODES = {"no": "nb", "iw": "he", "in": "id", "tl": "fil", "mo": "ro", "sh": "sr", "jp": "ja", "cn": "zh"}
_MOST_CACHED_WORDS = 20_000


def is_unspaced(letter: str) -> bool:
    return (
        "\u0e01" <= letter <= "\u0eff"
        or "\u1000" <= letter <= "\u109f"
        or "\u1780" <= letter <= "\u17d3"
        or "\u3041" <= letter <= "\ud7a3"
    )


def fold(word: str) -> str:
    """A word less case, accents and the letter variants that sites use freely."""
    if word.isascii():
        return word.lower()
    if is_unspaced(word[0]):
        return word
    return unicodedata.normalize("NFKD", word.casefold()).translate(_VARIANTS)


def phrase_key(phrase: str) -> str:
    return " ".join(filter(None, map(fold, WORD.findall(phrase))))


class Sense(NamedTuple):
    value: str
    languages: tuple[str, ...]
    #: Belongs to the page's language or to English, which turns up on pages of every language.
    native: bool


class Word(NamedTuple):
    key: str
    #: By role, likeliest first.
    senses: dict[str, list[Sense]]
    #: In the calendar, context and age views.
    symbols: str = "xxx"
    starts_phrase: bool = False

    def value(self, role: str) -> str:
        return self.senses[role][0].value


UNKNOWN = Word("", {})


@cache
def _lines() -> list[str]:
    """Sorted, and searched by bisection: a dictionary of them would take five times as long to load."""
    return (TABLES / "words.tsv").read_bytes().decode().split("\n")[:-1]


@cache
def _facts() -> dict[str, Any]:
    facts: dict[str, Any] = json.loads((TABLES / "locales.json").read_bytes())
    return facts


@cache
def common_languages() -> frozenset[str]:
    """Those whose distinctive words count on a page of any language."""
    return frozenset(_facts()["common"].split())


@cache
def cues() -> frozenset[str]:
    """A date without digits holds one of these words or, in a script without spaces, ends in one."""
    return frozenset(_facts()["cues"].split())


class Vocabulary(dict[str, Word]):
    """Maps any word, or words joined by spaces, to its meanings. Fills as it is asked."""

    def __init__(self, language: str, region: str) -> None:
        self.language = language
        self._own_tags = (f"{language}-{region}", language, "en")
        facts = _facts()
        orders = facts["orders"]
        self.orders: list[str] = (orders.get(self._own_tags[0]) or orders.get(language) or orders[""]).split()
        #: How far the clocks of this language's readers can be ahead of UTC.
        self.hours_ahead: float = facts["hours_ahead"].get(language, 0)

    # Compared by identity, so that a vocabulary can be part of a cache's key.
    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__

    def __missing__(self, spelling: str) -> Word:
        if len(self) > _MOST_CACHED_WORDS:
            self.clear()
        word = self[spelling] = self._look_up(fold(spelling) if spelling else "")
        return word

    def _look_up(self, key: str) -> Word:
        lines = _lines()
        index = bisect_left(lines, key)
        line = lines[index] if index < len(lines) else ""
        if not line.startswith(key + "\t"):
            return Word(key, {}, starts_phrase=True) if line.startswith(key + " ") else UNKNOWN
        senses = self._senses(key, line.split("\t")[1:])
        # "d'ago" is a month in Asturian, but must not swallow the end of "3d ago".
        if (
            " " in key
            and not _is_native(senses)
            and all(_is_native(self[part].senses) for part in key.split())
        ):
            senses = {}
        symbols = "".join(
            _symbol(view, senses) for view in (_CALENDAR_SYMBOLS, _CONTEXT_SYMBOLS, _AGE_SYMBOLS)
        )
        following = "".join(lines[index + 1 : index + 2])
        return Word(key, senses, symbols, following.startswith(key + " "))

    def _senses(self, key: str, entries: list[str]) -> dict[str, list[Sense]]:
        ranked = []
        for entry in entries:
            role, value, tags = entry.split("=")
            languages = tuple(tags.split(","))
            rank = next((n for n, tag in enumerate(self._own_tags) if tag in languages), 3)
            if rank < 3 or self._is_safe_abroad(key, role, languages):
                ranked.append((rank, role, Sense(value, languages, rank < 3)))
        senses: dict[str, list[Sense]] = {}
        for _, role, sense in sorted(ranked, key=lambda entry: entry[0]):
            senses.setdefault(role, []).append(sense)
        return senses

    def _is_safe_abroad(self, key: str, role: str, languages: tuple[str, ...]) -> bool:
        if role in _CHECKED_ROLES:
            return True
        distinctive = len(key) > 3 or not key.isascii()
        return languages[0] in common_languages() and (distinctive or role in _JOINING_ROLES)


def _is_native(senses: dict[str, list[Sense]]) -> bool:
    return any(ranked[0].native for ranked in senses.values())


def _symbol(view: dict[str, str], senses: dict[str, list[Sense]]) -> str:
    """The symbol of the word's first native role, or else of the role with the commonest language."""
    roles = [role for role in view if role in senses]
    if len(roles) > 1:
        common = common_languages()
        roles.sort(key=lambda role: (not senses[role][0].native, senses[role][0].languages[0] not in common))
    return view[roles[0]] if roles else "x"


_shared_vocabulary = lru_cache(maxsize=16)(Vocabulary)


@lru_cache(maxsize=256)
def _language_and_region(tag: str) -> tuple[str, str]:
    language, *subtags = re.split("[-_]", tag.strip().lower())
    region = next((subtag.upper() for subtag in subtags if len(subtag) == 2), "")
    return _OLD_CODES.get(language, language), region


def vocabulary_for(tag: str | None) -> Vocabulary:
    """`tag` is BCP 47, or whatever a page gave in its place."""
    return _shared_vocabulary(*_language_and_region(tag or ""))
