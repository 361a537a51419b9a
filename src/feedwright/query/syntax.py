"""Read a query: words, "phrases", OR, -not, brackets, prefix* and field:."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from feedwright.model.errors import InputError
from feedwright.model.query import FIELDS, STORY_FIELDS, And, Not, Or, Phrase, Query, Term, Word
from feedwright.query.words import is_unspaced, lowered, unaccented, words_in

FIELD_ALIASES = {"summary": "description", "categories": "category", "url": "link"}
LONGEST_QUERY = 1000

_NAMES = {name: name for name in FIELDS} | FIELD_ALIASES | {"teaser": "description", "text": "content"}
_DEEPEST = 10
_QUOTES = '"“”„«»「」＂'
_TOKEN = re.compile(
    rf"""(?P<open>[(（]) | (?P<close>[)）])
    | (?P<phrase>[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}]\*?) | (?P<quote>[{_QUOTES}])
    | (?P<not>[-−–－](?=[^\s)）]) | NOT(?![^\s(（{_QUOTES}]))
    | (?P<or>\|+ | OR(?![^\s()（）{_QUOTES}])) | (?P<and>AND(?![^\s()（）{_QUOTES}]))
    | (?P<field>(?ai:{"|".join(_NAMES)}): | [A-Za-z]{{2,}}:(?=[^\s/]))
    | (?P<word>[^\s|()（）{_QUOTES}]+)""",
    re.VERBOSE,
)


class QueryError(InputError):
    code = "bad_query"
    place: int | None = None
    """The index of the character at which reading failed."""


@lru_cache(maxsize=1024)
def parse_query(text: str | None) -> Query | None:
    """None for a blank one. Raises `QueryError`, which names the place."""
    if not text or not text.strip():
        return None
    if len(text) > LONGEST_QUERY:
        raise QueryError(f"The query is longer than the limit of {LONGEST_QUERY:,} characters.")
    return _Parser(text).whole()


class _Token(NamedTuple):
    kind: str
    text: str
    place: int


class _Parser:
    """From the loosest binding to the tightest: OR, then AND or a space, then a minus or a field."""

    def __init__(self, text: str) -> None:
        self._text = text
        tokens = (_Token(found.lastgroup or "", found[0], found.start()) for found in _TOKEN.finditer(text))
        # Punctuation that stands alone, as in a pasted headline, means nothing.
        kept = [one for one in tokens if one.kind != "word" or "*" in one.text or words_in(lowered(one.text))]
        self._ahead = [_Token("end", "", len(text)), *reversed(kept)]

    def whole(self) -> Query:
        query = self._either(STORY_FIELDS, _Token("start", "", 0), 0)
        if self._ahead[-1].kind == "close":
            raise self._fault(self._ahead[-1], "this bracket closes nothing")
        return query

    def _either(self, fields: tuple[str, ...], after: _Token, depth: int) -> Query:
        parts = [self._all(fields, after, depth)]
        while self._ahead[-1].kind == "or":
            parts.append(self._all(fields, self._ahead.pop(), depth))
        return Or(tuple(parts)) if len(parts) > 1 else parts[0]

    def _all(self, fields: tuple[str, ...], after: _Token, depth: int) -> Query:
        parts = [self._one(fields, after, depth)]
        while (kind := self._ahead[-1].kind) not in ("or", "close", "end"):
            parts.append(self._one(fields, self._ahead.pop() if kind == "and" else after, depth))
        return And(tuple(parts)) if len(parts) > 1 else parts[0]

    def _one(self, fields: tuple[str, ...], after: _Token, depth: int) -> Query:
        token = self._ahead.pop()
        if depth > _DEEPEST:
            raise self._fault(after, f"it is nested more than {_DEEPEST} deep")
        if token.kind in ("word", "phrase"):
            return self._term(fields, token)
        if token.kind == "not":
            return Not(self._one(fields, token, depth + 1))
        if token.kind == "field":
            if (name := _NAMES.get(token.text[:-1].lower())) is None:
                hint = f"The fields are {', '.join(FIELDS)}. To search for a colon's words, quote them."
                raise self._fault(token, f"there is no field '{token.text[:-1]}'", hint)
            return self._one((name,), token, depth + 1)
        if token.kind == "open":
            inner = self._either(fields, token, depth + 1)
            if self._ahead.pop().kind != "close":
                raise self._fault(token, "this bracket is never closed")
            return inner
        raise self._misplaced(token, after)

    def _misplaced(self, token: _Token, after: _Token) -> QueryError:
        if token.kind == "quote":
            return self._fault(token, "this quotation mark is never closed")
        if after.kind != "start":
            return self._fault(after, f"a word must follow '{after.text}'")
        if token.kind == "end":
            return self._fault(after, "it has no word")
        return self._fault(token, f"a word must come before '{token.text}'")

    def _term(self, fields: tuple[str, ...], token: _Token) -> Term:
        text = token.text.rstrip("*")
        is_prefix, words = text != token.text, words_in(lowered(text))
        if "*" in text or (is_prefix and not words):
            star = token._replace(place=token.place + token.text.index("*"))
            raise self._fault(star, "a star can only end a word, as in ferr*")
        if not words:
            raise self._fault(token, "these quotation marks hold no word")
        if is_unspaced(words[-1]):
            # In a story the run may go on, and its last character is then the start of a pair.
            is_prefix = len(words) == 1 or not (len(words[-2]) == 2 and is_unspaced(words[-2]))
            words = words if is_prefix else words[:-1]
        elif len(words) == 1 and token.kind == "word" and not is_prefix:
            return Word(fields, words[0])
        elif is_prefix and len(words) == len(words[0]) == 1:
            raise self._fault(token, "a star needs at least two letters before it")
        return Phrase(fields, tuple(unaccented(word) or word for word in words), is_prefix)

    def _fault(self, token: _Token, cause: str, hint: str | None = None) -> QueryError:
        rest = self._text[token.place :]
        shown = "".join(char if char.isprintable() else " " for char in rest[:20]) + "…" * (len(rest) > 20)
        error = QueryError(
            f"The query cannot be read at character {token.place + 1}, '{shown}': {cause}.",
            hint or 'A query looks like: (ferry OR "night boat") -title:strike harb*',
        )
        error.place = token.place
        return error
