"""The terms that both databases' indexes hold. No word has an underscore, so none is taken for a mark."""

from __future__ import annotations

from collections.abc import Sequence

from feedwright.model.query import Word
from feedwright.query.matching import StoryText
from feedwright.query.words import forms_of, unaccented

EVERY = "_all"
"""Each entry has it, so that a query can ask for all stories but some."""


def stem_terms(story: StoryText, field: str) -> list[str]:
    mark = f"_{story.language}_"
    return [mark + stem for stem in story.field(field).stems]


def word_terms(word: Word, languages: Sequence[str]) -> list[str]:
    """Any of these finds the word. Its own spelling is among them, which ranks that form above the others."""
    stems = (f"_{language}_{stem}" for language in languages for stem in forms_of(word.word, language)[1])
    return [unaccented(word.word) or word.word, *stems]
