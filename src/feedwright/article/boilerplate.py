"""What one page cannot show: a passage that recurs across a site's stories is boilerplate.

Each story that is read yields its fingerprints, a list of short strings. The caller stores those of a site's
latest stories and passes them in with the next one.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable
from hashlib import blake2b

from feedwright.article.blocks import HEADINGS, Block

STORIES_TO_REMEMBER = 20
"""How many of a site's latest stories are worth storing and passing in."""

# Two texts with this share of their blocks in common may be one story, edited or at another address.
_SAME_STORY_SHARE = 0.5
# A follow-up repeats its background paragraphs, so a block must recur in a fair share of the stories.
_FEWEST_RECURRENCES = 2
_RECURRING_SHARE = 0.25


def fingerprints(blocks: list[Block]) -> list[str]:
    return list(dict.fromkeys(_fingerprint(block) for block in blocks if _is_passage(block)))


def recurring_blocks(blocks: list[Block], other_stories: Iterable[Collection[str]]) -> set[Block]:
    """Those of `blocks` that the site's other stories also have, with any heading that is left bare."""
    marks = {block: _fingerprint(block) for block in blocks if _is_passage(block)}
    total = sum(block.weight for block in marks)
    distinct: list[set[str]] = []
    for story in map(set, other_stories):
        shared = sum(block.weight for block, mark in marks.items() if mark in story)
        if shared < _SAME_STORY_SHARE * total:
            distinct.append(story)
    counts = _recurrences(distinct, set(marks.values()))
    enough = max(_FEWEST_RECURRENCES, _RECURRING_SHARE * len(distinct))
    recurring = {block for block, mark in marks.items() if counts[mark] >= enough}
    for block in reversed(blocks if recurring else []):
        if block.tag in HEADINGS:
            recurring.add(block)
        elif block not in recurring:
            break
    return recurring


def _recurrences(stories: list[set[str]], own: set[str]) -> Counter[str]:
    """In how many stories each of `own` occurs. Versions of one story count once."""
    counts: Counter[str] = Counter()
    seen: list[set[str]] = []
    for story in stories:
        rest = story - own
        if not any(len(rest & other) >= _SAME_STORY_SHARE * max(len(rest), len(other)) for other in seen):
            seen.append(rest)
            counts.update(story & own)
    return counts


def _is_passage(block: Block) -> bool:
    """Headings, cells, list items and code recur by nature: "Ingredients", "1 egg"."""
    is_short_item = block.tag == "li" and not block.link_weight and block.weight < 80
    return (
        bool(block.letters)
        and block.tag not in HEADINGS
        and not is_short_item
        and not block.within("td, th")
        and not block.is_notation
    )


def _fingerprint(block: Block) -> str:
    return blake2b(block.letters.encode(), digest_size=8).hexdigest()
