"""The passage of a story that shows why it matched a query."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from feedwright.article.words import sentences_of
from feedwright.formats.text import one_line
from feedwright.model.query import Query, Term
from feedwright.query.matching import Span, StoryText, spans_in

_LENGTH, _LEAD_IN = 220, 60
_LONGEST_SENTENCE = 500
_LONGEST_WORD = 25


@dataclass(frozen=True, slots=True)
class Snippet:
    text: str
    """Plain text on one line: escape it before it goes into a page."""
    highlights: list[Span]

    def pieces(self) -> Iterator[tuple[str, bool]]:
        """The text in order, each piece with whether it is a match."""
        done = 0
        for start, end in self.highlights:
            yield from ((self.text[done:start], False), (self.text[start:end], True))
            done = end
        yield self.text[done:], False


def snippet_of(story: StoryText, query: Query | None) -> Snippet:
    """Two lines of the first paragraph that has the most of the query."""
    terms = _terms_in_text(story, query) if query else []
    passage = _best(story, str.splitlines, terms) if terms else _text(story).partition("\n")[0]
    return _excerpt(passage, terms, story.language, _LENGTH)


def matching_sentence(story: StoryText, query: Query) -> Snippet | None:
    """The first sentence that has the most of the query, else the title. None if neither shows the match."""
    if terms := _terms_in_text(story, query):
        passage = _best(story, sentences_of, terms)
    elif terms := story.terms_found(query, "title"):
        passage = story.texts["title"] or ""
    else:
        return None
    return _excerpt(passage, terms, story.language, _LONGEST_SENTENCE)


def _text(story: StoryText) -> str:
    return "\n".join(filter(None, map(story.texts.get, ("description", "content"))))


def _terms_in_text(story: StoryText, query: Query) -> list[Term]:
    return list(dict.fromkeys(story.terms_found(query, "description") + story.terms_found(query, "content")))


@lru_cache(maxsize=2)
def _passages(story: StoryText, split: Callable[[str], list[str]]) -> dict[str, StoryText]:
    """Kept, because several queries often match one story."""
    return {passage: StoryText({"content": passage}, story.language) for passage in split(_text(story))}


def _best(story: StoryText, split: Callable[[str], list[str]], terms: list[Term]) -> str:
    """A subheading only if no other passage has as many of the terms."""
    terms = [replace(term, fields=("content",)) for term in terms]
    best, most = "", (-1, False)
    for passage, text in _passages(story, split).items():
        if (worth := (sum(map(text.matches, terms)), len(passage) > _LEAD_IN)) > most:
            best, most = passage, worth
        if most == (len(terms), True):
            break
    return best


def _excerpt(passage: str, terms: list[Term], language: str, length: int) -> Snippet:
    passage = one_line(passage)
    spans = spans_in(passage, terms, language) if terms else []
    is_late = spans and spans[0][1] > length - _LEAD_IN and len(passage) > length
    start = _word_start(passage, spans[0][0] - _LEAD_IN) if is_late else 0
    end = max(_word_start(passage, start + length), spans[0][1] if spans else 0)
    opening, shown = "…" if start else "", passage[start:end].rstrip()
    shift = len(opening) - start
    highlights = [(first + shift, last + shift) for first, last in spans if last <= end]
    return Snippet(opening + shown + ("…" if end < len(passage) else ""), highlights)


def _word_start(passage: str, near: int) -> int:
    """`near` itself in a script without spaces."""
    if not 0 < near < len(passage):
        return max(0, min(near, len(passage)))
    return passage.rfind(" ", max(0, near - _LONGEST_WORD), near) + 1 or near
