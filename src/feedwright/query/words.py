"""Text as filters, queries and the archive's index see it: folded, cut into words, and stemmed.

The index keeps what this module gives. A change to that needs a migration that builds the index anew.
"""

from __future__ import annotations

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

# Thai, Lao, Myanmar, Khmer, kana and Han have no spaces. Korean has, but joins particles to its words.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3"
    "\U00020000-\U0003134f"
)
_ASCII_WORD = re.compile("[a-z0-9]+")
_INVISIBLE = re.compile("[\0\xad\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufe0f\ufeff]")
# Normalised, these would become the last letters of the name before them.
_TRADE_MARKS = re.compile("[™℠]")
# With the vowel signs of Hebrew and Arabic.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u065f\u0670]")
_PLAIN = {"ł": "l", "ø": "o", "đ": "d", "ı": "i", "œ": "oe", "æ": "ae", "’": "'", "\u2010": "-"}
_LONGEST_WORD = 60

ANY_LANGUAGE = "xx"
"""Stands for a language that is unknown or has no stemmer. Each word is then stemmed by its script."""
_LANGUAGE_OF_SCRIPT = {
    "LATIN": "en",
    "CYRILLIC": "ru",
    "GREEK": "el",
    "ARABIC": "ar",
    "DEVANAGARI": "hi",
    "TAMIL": "ta",
    "ARMENIAN": "hy",
}
_ALGORITHMS = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "el": "greek",
    "en": "english", "eo": "esperanto", "es": "spanish", "et": "estonian", "eu": "basque", "fa": "persian",
    "fi": "finnish", "fr": "french", "ga": "irish", "hi": "hindi", "hu": "hungarian", "hy": "armenian",
    "id": "indonesian", "it": "italian", "lt": "lithuanian", "ne": "nepali", "nl": "dutch",
    "no": "norwegian", "pl": "polish", "pt": "portuguese", "ro": "romanian", "ru": "russian",
    "sr": "serbian", "st": "sesotho", "sv": "swedish", "ta": "tamil", "tr": "turkish", "yi": "yiddish",
}  # fmt: skip
_STEMMING = threading.Lock()
"""A stemmer works in a buffer of its own."""


def visible(text: str) -> str:
    """`text` without soft hyphens and other characters that are not shown."""
    return _INVISIBLE.sub("", text)


def fold(text: str) -> str:
    """`text` without case, accents, width and invisible characters."""
    return unaccented(lowered(text))


def lowered(text: str) -> str:
    """As `fold`, but with the accents, which stemmers need."""
    if text.isascii():
        return text.lower().replace("\0", "")
    return unicodedata.normalize("NFKC", _TRADE_MARKS.sub(" ", visible(text))).casefold()


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    text = _ACCENTS.sub("", unicodedata.normalize("NFD", text))
    for letter, plain in _PLAIN.items():
        text = text.replace(letter, plain)
    return unicodedata.normalize("NFC", text)


def is_unspaced(word: str) -> bool:
    return word >= "\u0e00" and _patterns()[1].match(word) is not None


def words_in(text: str) -> list[str]:
    """The words of `lowered` text. In a script without spaces, each character with the one after it."""
    if text.isascii():
        return [word[:_LONGEST_WORD] for word in _ASCII_WORD.findall(text)]
    word_or_run, run = _patterns()
    if run.search(text):
        return [word for word, _ in placed_words(text)]
    return [word[:_LONGEST_WORD] for word in word_or_run.findall(text)]


def placed_words(text: str) -> Iterator[tuple[str, tuple[int, int]]]:
    """`words_in`, each with its start and end."""
    for found in _patterns()[0].finditer(text):
        if is_unspaced(found[0]):
            ends = ((at, min(at + 2, found.end())) for at in range(*found.span()))
            yield from ((text[start:end], (start, end)) for start, end in ends)
        else:
            yield found[0][:_LONGEST_WORD], found.span()


@lru_cache(maxsize=50_000)
def forms_of(word: str, language: str) -> tuple[str, tuple[str, ...]]:
    """A word of `words_in` as it is folded, and its stems in a language that `stemming_language` gave.

    A stemmer knows endings by their accents, and people type without them. So both spellings are stemmed.
    """
    plain = unaccented(word) or word
    if is_unspaced(word):
        return plain, ()
    if language == ANY_LANGUAGE:
        language = _LANGUAGE_OF_SCRIPT.get(unicodedata.name(plain[0], "").partition(" ")[0], "en")
    with _STEMMING:
        stems = _stemmer(language).stemWords([plain] if plain == word else [plain, word])
    return plain, tuple(dict.fromkeys(unaccented(stem) or plain for stem in stems))


@lru_cache(maxsize=256)
def stemming_language(tag: str | None) -> str:
    """`de` for `de-AT`, and `ANY_LANGUAGE` where no stemmer fits."""
    code = re.split("[-_]", (tag or "").strip().lower())[0]
    code = "no" if code in ("nb", "nn") else code
    return code if code in _ALGORITHMS else ANY_LANGUAGE


@cache
def _stemmer(language: str) -> Any:
    # It takes PyStemmer's compiled form of the same algorithms where that is installed.
    import snowballstemmer

    return snowballstemmer.stemmer(_ALGORITHMS[language])


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """A word or a run of an unspaced script, and such a run. They take milliseconds to compile."""
    # `\w` leaves out combining marks, which would cut Indic and vowelled Arabic words apart.
    marks = "".join(char for char in map(chr, range(0x300, 0xE00)) if unicodedata.category(char)[0] == "M")
    letters, run = rf"[^\W_{_UNSPACED}]", f"[{_UNSPACED}]+"
    return re.compile(rf"{letters}+(?:[{marks}]+{letters}*)*|{run}"), re.compile(run)
