"""Whether the pages read so far reach back to the stories of the previous poll."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from feedwright.model.story import KnownStory
from feedwright.watch.novelty import Sighting

_DATE_SLACK = timedelta(days=1)
"""Many pages show only the day, in a zone of their own."""
_TAIL = 3


@dataclass(frozen=True)
class Overlap:
    """How the items read so far lie over the stories that were known at the previous poll."""

    page: Sequence[Sighting]
    previous: Sequence[KnownStory]
    """What that poll saw."""
    matches: dict[int, KnownStory]
    since: datetime
    """The time of that poll."""

    @property
    def has_gap(self) -> bool:
        """Whether new stories may lie beyond the last item. Known ones above it may be pinned."""
        if not (self.page and self.previous):
            return False
        met = [story for story in self.matches.values() if story.on_page]
        is_mostly_met = 2 * len(met) > len(self.previous)
        if last := self.matches.get(len(self.page) - 1):
            # The oldest story, where all that were above it have left, is pinned to the foot.
            is_oldest = last.id == min(story.id for story in self.previous)
            return is_oldest and len(met) == 1 and len(self.previous) > _TAIL
        tail = range(len(self.page))[-_TAIL:]
        if all(map(self._is_fresh, tail)):
            return True
        return not is_mostly_met and not all(map(self._is_before_known, tail))

    def without_old(self, own: int, *, only_dated: bool) -> list[Sighting]:
        """Beyond the `own` items of a regular poll lie some from before the first poll, which are no news."""
        end = len(self.page) if self.has_gap else max((at for at in self.matches if at >= own), default=None)
        end = own if only_dated else end
        return [
            sighting
            for at, sighting in enumerate(self.page)
            if at < own
            or at in self.matches
            or self._is_fresh(at)
            or ((end is None or at < end) and not self._is_before_known(at))
        ]

    @cached_property
    def _newest(self) -> datetime | None:
        return max(filter(None, (story.memory.traits.pubdate for story in self.previous)), default=None)

    def _is_fresh(self, position: int) -> bool:
        """On a page of coming events every date lies ahead, so it must be later than the known ones too."""
        date = self.page[position].traits.pubdate
        return bool(date and date > max(self.since, self._newest or self.since))

    def _is_before_known(self, position: int) -> bool:
        date = self.page[position].traits.pubdate
        return bool(date and self._newest and date < min(self._newest, self.since) - _DATE_SLACK)
