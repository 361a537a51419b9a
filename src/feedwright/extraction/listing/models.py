"""The fitted models, which `scripts/fit_listing_model.py` writes, and the vote that chooses a field of a card."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping
from functools import cache
from math import exp
from operator import itemgetter, mul
from pathlib import Path
from typing import Generic, NamedTuple, Protocol, TypeVar

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

Features = dict[str, float]

_VOTERS = 3
_MOST_VOTES = 8
# In log odds. A slot whose vote is this far from the others, and from giving nothing, is not questioned again.
_CLEAR = 2.0
# How much of a candidate's score is its own. The rest is the vote of its slot.
_OWN_SHARE = 0.4


class Model(NamedTuple):
    """A logistic regression. A feature that is left out counts as zero."""

    bias: float
    slopes: defaultdict[str, float]

    @classmethod
    def of(cls, fitted: Mapping[str, float]) -> Model:
        return cls(fitted["bias"], defaultdict(float, fitted))

    def log_odds(self, features: Features) -> float:
        # Many values are booleans, with which Python is far quicker when the float comes first.
        return self.bias + sum(map(mul, map(self.slopes.__getitem__, features), features.values()))

    def probability(self, features: Features) -> float:
        return 1 / (1 + exp(-max(self.log_odds(features), -30)))


class Models(NamedTuple):
    story: Model
    """Do this group's links lead to stories, wherever they stand?"""
    main: Model
    """Is this group the page's main list?"""
    joins: Model
    """Does this group continue the main list?"""
    reading: Model
    """Are these links, entries or data the page's feed?"""
    right: Model
    """Are the chosen links the right ones?"""
    title: Model
    date: Model
    teaser: Model
    picture: Model
    author: Model


@cache
def shipped_models() -> Models:
    return Models(**{name: Model.of(own) for name, own in json.loads(WEIGHTS_FILE.read_bytes()).items()})


def spread(count: int, size: int) -> list[int]:
    """At most `size` positions below `count`, evenly apart."""
    if count <= size:
        return list(range(count))
    return [step * (count - 1) // (size - 1) for step in range(size)]


class Candidate(Protocol):
    @property
    def slot(self) -> Hashable:
        """Equal for the same field of two cards."""

    @property
    def text(self) -> str: ...


C = TypeVar("C", bound=Candidate)


class Ballot(Generic[C]):
    """What could be one field of each card of a list. A few cards vote on the slot, and the rest mostly follow."""

    def __init__(self, candidates: list[list[C]], measure: Callable[[C, int, float], Features]) -> None:
        """`measure` is given a candidate, its card's position, and the share of cards that have its slot."""
        self.candidates = candidates
        self._measure = measure
        self._uses = Counter([candidate.slot for own in candidates for candidate in own])
        self._repeats = Counter([text for own in candidates for text in {each.text for each in own}])

    def features(self, candidate: C, at: int) -> Features:
        cards = len(self.candidates)
        coverage = min(self._uses[candidate.slot] / cards, 1)
        features = self._measure(candidate, at, coverage)
        features["coverage"] = coverage
        features["repeated"] = (self._repeats[candidate.text] - 1) / max(cards - 1, 2)
        return features

    def winners(self, model: Model) -> list[C | None]:
        return [candidate if score > 0 else None for score, candidate in self.best(model)]

    def best(self, model: Model) -> list[tuple[float, C | None]]:
        """Each card's best candidate, with its log odds against the card's having no such field."""
        candidates, votes = self.candidates, dict[Hashable, float]()
        by_slot: defaultdict[Hashable, list[float]] = defaultdict(list)

        def scored(own: list[C], at: int) -> list[tuple[float, C]]:
            scores = []
            for candidate in own:
                scores.append((score := model.log_odds(self.features(candidate, at)), candidate))
                if len(alike := by_slot[candidate.slot]) < _MOST_VOTES:
                    alike.append(score)
                    votes[candidate.slot] = sum(alike) / len(alike)
            return scores

        filled = [at for at, own in enumerate(candidates) if own]
        voters = {
            at: scored(candidates[at], at) for at in map(filled.__getitem__, spread(len(filled), _VOTERS))
        }
        is_shown = max(votes.values(), default=0) > 0
        best: list[tuple[float, C | None]] = [(-_CLEAR, None)] * len(candidates)
        for at in filled:
            own, top = candidates[at], 0.0
            for each in own:
                if (vote := votes.get(each.slot, top)) > top:
                    top = vote
            close = [each for each in own if votes.get(each.slot, top) > top - _CLEAR]
            if top >= _CLEAR and len(close) == 1:
                best[at] = top, close[0]
                continue
            # A card that lacks the list's slot may have the field in another.
            if scores := voters.get(at) or scored(own if is_shown and not top else close, at):
                mixed = [
                    (_OWN_SHARE * score + (1 - _OWN_SHARE) * votes[each.slot], each) for score, each in scores
                ]
                best[at] = max(mixed, key=itemgetter(0))
        return best
