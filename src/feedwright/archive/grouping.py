"""Tell which stories are about one event, from their headlines and teasers, in one pass."""

from __future__ import annotations

from array import array
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from heapq import nlargest
from itertools import repeat
from math import hypot, log
from operator import mul
from sys import intern
from typing import NamedTuple

from feedwright.query.words import fold, words_in

SPAN = timedelta(days=3)
"""The longest gap between the stories of one event."""
REMEMBERED = 5000
_LONGEST_TEXT = 400
_THRESHOLD = 0.2
_TELLING, _POSTINGS, _CANDIDATES, _COMPARED = 40, 20, 8, 8


class Headline(NamedTuple):
    title: str
    teaser: str | None
    moment: datetime | None


class _Seen(NamedTuple):
    group: int
    moment: datetime | None
    features: tuple[str, ...]
    weights: array[float]
    telling: tuple[str, ...]


class Grouper:
    def __init__(self) -> None:
        self._seen: deque[_Seen] = deque()
        self._uses = Counter[str]()
        self._members: defaultdict[int, list[_Seen]] = defaultdict(list)
        self._postings: defaultdict[str, list[int]] = defaultdict(list)

    def place(self, story: Headline, own_group: int) -> int:
        """The group that the story joins, or `own_group` if it starts one."""
        vector = self._vector(story)
        telling = nlargest(_TELLING, vector, key=vector.__getitem__)
        votes = Counter(group for one in vector for group in self._postings.get(one, ())[-_POSTINGS:])
        best, most = own_group, _THRESHOLD
        for group, _ in votes.most_common(_CANDIDATES):
            members = self._members[group][-_COMPARED:]
            last = members[-1].moment
            if last and story.moment and abs(last - story.moment) > SPAN:
                continue
            likeness = sum(
                sum(map(mul, map(vector.get, one.features, repeat(0.0)), one.weights)) for one in members
            )
            if (likeness := likeness / len(members)) > most:
                best, most = group, likeness
        self._keep(_Seen(best, story.moment, tuple(vector), array("f", vector.values()), tuple(telling)))
        return best

    def recall(self, story: Headline, group: int) -> None:
        """Take in a story whose group is known."""
        vector = self._vector(story)
        telling = nlargest(_TELLING, vector, key=vector.__getitem__)
        self._keep(_Seen(group, story.moment, tuple(vector), array("f", vector.values()), tuple(telling)))

    def _vector(self, story: Headline) -> dict[str, float]:
        words = words_in(fold(f"{story.title} {story.teaser or ''}"[:_LONGEST_TEXT]))
        counts, total = Counter(run for word in words for run in _runs(word)), len(self._seen) + 20
        vector = {
            run: (1 + log(count)) * (1 + log(total / (1 + self._uses[run]))) for run, count in counts.items()
        }
        length = hypot(*vector.values())
        return {run: weight / length for run, weight in vector.items()}

    def _keep(self, seen: _Seen) -> None:
        self._seen.append(seen)
        self._uses.update(seen.features)
        self._members[seen.group].append(seen)
        for one in seen.telling:
            self._postings[one].append(seen.group)
        if len(self._seen) > REMEMBERED:
            old = self._seen.popleft()
            for one in old.features:
                self._uses[one] -= 1
                if not self._uses[one]:
                    del self._uses[one]
            for lists, keys in ((self._members, [old.group]), (self._postings, old.telling)):
                for key in keys:
                    del lists[key][0]
                    if not lists[key]:
                        del lists[key]


def group_headlines(stories: Sequence[Headline]) -> list[list[int]]:
    """The indexes of each event's stories. Those with a time are taken in its order, after those without."""
    grouper, groups = Grouper(), defaultdict[int, list[int]](list)
    earliest = datetime.min.replace(tzinfo=UTC)
    for index in sorted(range(len(stories)), key=lambda at: stories[at].moment or earliest):
        groups[grouper.place(stories[index], index)].append(index)
    return sorted(map(sorted, groups.values()))


@lru_cache(maxsize=20_000)
def _runs(word: str) -> tuple[str, ...]:
    padded = f" {word} "
    return tuple(intern(padded[at : at + 4]) for at in range(max(1, len(padded) - 3)))
