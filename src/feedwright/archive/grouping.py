"""Tell which stories are about one event, from their headlines and teasers, in one pass.

A story is a vector of its words' runs of four characters. It joins the group whose members it is most like on
average, if that is enough. The numbers below were chosen on labelled streams in English, French and German.
"""

from __future__ import annotations

from array import array
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import chain, islice, repeat
from math import hypot, log, sqrt
from operator import mul
from sys import intern
from typing import NamedTuple, TypeVar

from feedwright.query.words import fold, words_in

K = TypeVar("K")
V = TypeVar("V")

SPAN = timedelta(days=3)
"""The longest gap between the stories of one event."""
REMEMBERED = 5000
"""The stories that a new one is compared with. It bounds memory, at some 30 MB."""

_THRESHOLD, _BARE_THRESHOLD = 0.25, 0.22
"""The second is for a headline with no teaser."""
_RUN = 4
_LONGEST_TITLE, _LONGEST_TEASER = 300, 400
_TITLE_WEIGHT = 1.25
_FADING = 0.02
"""A teaser's later words say less of the event."""
_PULL = 0.1
"""A group's likeness grows with this power of its size. With more, as by a centroid, groups snowball."""
_UNSEEN_STORIES = 20
"""Added to the number seen, so that the first stories do not take every word for a common one."""

# These bound the work for one story. Its rarest runs lead to a few groups, whose latest members it is held against.
_TELLING, _POSTINGS, _CANDIDATES, _COMPARED = 100, 12, 8, 8


class Headline(NamedTuple):
    title: str
    teaser: str | None
    moment: datetime | None


class _Seen(NamedTuple):
    group: int
    moment: datetime | None
    runs: tuple[str, ...]
    """The weightiest first."""
    weights: array[float]


class Grouper:
    def __init__(self) -> None:
        self._seen: deque[_Seen] = deque()
        self._uses = Counter[str]()
        self._members: defaultdict[int, list[_Seen]] = defaultdict(list)
        self._groups_with: defaultdict[str, list[int]] = defaultdict(list)

    def place(self, story: Headline, own_group: int) -> int:
        """The group that the story joins, or `own_group` if it starts one."""
        vector = self._vector(story)
        votes = Counter(
            chain.from_iterable(
                groups[-_POSTINGS:] for groups in filter(None, map(self._groups_with.get, vector))
            )
        )
        timely = (group for group, _ in votes.most_common() if self._is_open(group, story.moment))
        likeness = {group: self._likeness(vector, group) for group in islice(timely, _CANDIDATES)}
        best = max(likeness, key=likeness.__getitem__, default=own_group)
        enough = _THRESHOLD if story.teaser else _BARE_THRESHOLD
        group = best if likeness.get(best, 0) > enough else own_group
        self._keep(story, vector, group)
        return group

    def recall(self, story: Headline, group: int) -> None:
        """Take in a story whose group is known."""
        self._keep(story, self._vector(story), group)

    def _vector(self, story: Headline) -> dict[str, float]:
        """TF-IDF of length 1, with the frequencies of the stories that came before."""
        title = words_in(fold(story.title[:_LONGEST_TITLE]))
        teaser = words_in(fold((story.teaser or "")[:_LONGEST_TEASER]))
        worths = chain(
            zip(title, repeat(_TITLE_WEIGHT**2)),
            ((word, (1 + _FADING * place) ** -2) for place, word in enumerate(teaser)),
        )
        squares: defaultdict[str, float] = defaultdict(float)
        for word, worth in worths:
            runs = _runs(word)
            # A long word has many runs, and must not outweigh a short name by all of them.
            share = worth / sqrt(len(runs))
            for run in runs:
                squares[run] += share
        rarest, uses = 1 + log(len(self._seen) + _UNSEEN_STORIES), self._uses.get
        vector = {run: sqrt(square) * (rarest - log(1 + uses(run, 0))) for run, square in squares.items()}
        length = hypot(*vector.values())
        return {run: vector[run] / length for run in sorted(vector, key=vector.__getitem__, reverse=True)}

    def _is_open(self, group: int, moment: datetime | None) -> bool:
        last = self._members[group][-1].moment
        return not (last and moment and abs(last - moment) > SPAN)

    def _likeness(self, vector: dict[str, float], group: int) -> float:
        members = self._members[group][-_COMPARED:]
        cosines = (sum(map(mul, map(vector.get, one.runs, repeat(0.0)), one.weights)) for one in members)
        return sum(cosines) / float(len(members) ** (1 - _PULL))

    def _keep(self, story: Headline, vector: dict[str, float], group: int) -> None:
        seen = _Seen(group, story.moment, tuple(vector), array("f", vector.values()))
        self._seen.append(seen)
        self._uses.update(seen.runs)
        self._members[group].append(seen)
        for run in seen.runs[:_TELLING]:
            self._groups_with[run].append(group)
        if len(self._seen) > REMEMBERED:
            self._forget(self._seen.popleft())

    def _forget(self, oldest: _Seen) -> None:
        for run in oldest.runs:
            if uses := self._uses.pop(run) - 1:
                self._uses[run] = uses
        _drop_first(self._members, oldest.group)
        for run in oldest.runs[:_TELLING]:
            _drop_first(self._groups_with, run)


def group_headlines(stories: Sequence[Headline]) -> list[list[int]]:
    """The indexes of each event's stories. Those with a time are taken in its order, after those without."""
    grouper, groups = Grouper(), defaultdict[int, list[int]](list)
    earliest = datetime.min.replace(tzinfo=UTC)
    for index in sorted(range(len(stories)), key=lambda at: stories[at].moment or earliest):
        groups[grouper.place(stories[index], index)].append(index)
    return sorted(map(sorted, groups.values()))


def _drop_first(lists: dict[K, list[V]], key: K) -> None:
    del lists[key][0]
    if not lists[key]:
        del lists[key]


@lru_cache(maxsize=20_000)
def _runs(word: str) -> tuple[str, ...]:
    """They let a word find its other forms and its compounds, in any language."""
    padded = f" {word} "
    return tuple(intern(padded[at : at + _RUN]) for at in range(max(1, len(padded) - _RUN + 1)))
