r"""Make a regex's `\b` and `\w` hold for every script. RE2's know only ASCII, and it has no look-around.

Each character of the text is put between two marks that tell its kind, so `ö!` becomes `aöa ! `. Each
part of the pattern that takes one character then takes its marks too, and `\b` falls between two marks.
"""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from feedwright.query.words import is_unspaced

_PART = re.compile(
    r"""(?P<quoted>\\Q.*?(?:\\E|\Z))
    | (?P<kept>\(\?P?<\w+> | \(\?[a-zA-Z-]*[:)] | \{\d+(?:,\d*)?\} | \\[ABz] | [()|*+?^$])
    | \[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]
    | \\[pPx]\{[^}]*\} | \\[pP]. | \\x.. | \\[0-7]{1,3} | \\?.""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\.", re.DOTALL)
# A script without spaces is marked with line ends, because a word may end anywhere in it.
_REWRITTEN = {
    r"\b": r"(?:\b|(?m:^|$))",
    r"\w": r"(?:a.a|\n[^\n]\n)",
    r"\W": r"(?: . |\n\n\n)",
}


def speaks_of_words(pattern: str) -> bool:
    return any(escape[1] in "bBwW" for escape in _ESCAPE.findall(pattern))


def marked_text(text: str) -> str:
    return "".join(map(_marked, text))


def marked_pattern(pattern: str) -> str:
    """A valid `pattern`, rewritten to search `marked_text`."""
    return rf"\A(?s:...)*?(?:{_PART.sub(_rewritten, pattern)})"


@lru_cache(maxsize=16384)
def _marked(char: str) -> str:
    is_letter = char == "_" or unicodedata.category(char)[0] in "LNM"
    mark = "\n" if char == "\n" or is_unspaced(char) else "a" if is_letter else " "
    return mark + char + mark


def _rewritten(part: re.Match[str]) -> str:
    if part["kept"]:
        return part[0]
    if part["quoted"]:
        return "".join(rf"(?:\C\x{{{ord(char):x}}}\C)" for char in part[0][2:].removesuffix(r"\E"))
    widened = _ESCAPE.sub(lambda escape: r"\pL\pN\pM_" if escape[0] == r"\w" else escape[0], part[0])
    return _REWRITTEN.get(part[0]) or rf"(?:\C{widened}\C)"
