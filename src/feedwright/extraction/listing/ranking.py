"""Which groups of links make the feed, and how sure that is."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from math import exp
from zlib import crc32

from feedwright.extraction.listing.features import measure_relation
from feedwright.extraction.listing.groups import Group, own_markup
from feedwright.extraction.listing.models import WEIGHTS_FILE, Features, Model

# Below this score a group is not even asked whether it continues the main list.
HOPELESS = 0.002
# A story left out is a greater loss than a related one let in.
BELONGS = 0.25
# In log odds. Beyond this, more signs of stories add nothing.
_SUREST = 5


@dataclass(slots=True)
class Choice:
    main: Group
    ranked: list[Group]
    """Every group, best first."""

    @property
    def members(self) -> list[Group]:
        return [group for group in self.ranked if group.belongs >= BELONGS]


def judge_stories(groups: list[Group], model: Model) -> None:
    """Tiles of services look like a list of stories, until they are seen beside one."""
    for group in groups:
        odds = min(max(model.log_odds(group.features), -_SUREST), _SUREST)
        group.features |= {"story": 1 / (1 + exp(-odds)), "story_odds": odds / _SUREST}
    best = max([own["story"] for group in groups if not (own := group.features)["in_margin"]], default=0)
    for group in groups:
        group.features["behind_best"] = max(best - group.features["story"], 0)


def rank(groups: list[Group], model: Model) -> list[Group]:
    for group in groups:
        group.score = model.probability(group.features)
    return sorted(groups, key=lambda group: -group.score)


def join(main: Group, ranked: list[Group], model: Model) -> Choice:
    for group in ranked:
        if group is main or group.score < HOPELESS:
            group.belongs = float(group is main)
        else:
            group.belongs = model.probability(group.features | measure_relation(group, main))
    return Choice(main, ranked)


def measure_doubt(choice: Choice, is_listing: float) -> Features:
    members, main = choice.members, choice.main
    others = [group for group in choice.ranked if group.belongs < BELONGS]
    chosen = sum(len(group.links) for group in members)
    expected_wrong = sum(min(group.belongs, 1 - group.belongs) * len(group.links) for group in choice.ranked)
    return {
        "score": main.score,
        "is_listing": is_listing,
        "rival": max((group.score for group in others), default=0),
        "expected_wrong": min(expected_wrong / chosen, 1) ** 0.5,
        "least_story": min(group.features["story_odds"] for group in members),
        "dated": main.features["dated"],
        "front_page": main.features["front_page"],
    }


@cache
def _weights_checksum() -> int:
    return crc32(WEIGHTS_FILE.read_bytes())


def layout_of(groups: list[Group]) -> int:
    """A checksum of the markup of a page's groups, and of the models that would rank them."""
    marks = sorted((own_markup(group.links[0].node), len(group.links).bit_length()) for group in groups)
    return crc32(repr(marks).encode(), _weights_checksum())
