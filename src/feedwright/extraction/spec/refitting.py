"""Keeping a user's corrections of a chosen list's fields when the page changes.

A correction is remembered by what it gave for each story. Where the stories now give something else, the
part of their cards that still shows those values is pointed at, as the user would do.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from feedwright.extraction.outcome import Job, Outcome
from feedwright.extraction.spec.applying import apply_spec
from feedwright.extraction.spec.correcting import FIELD_WORDS, Correction, FieldName
from feedwright.extraction.spec.hints import follow_hint
from feedwright.extraction.spec.memory import Corrected
from feedwright.extraction.spec.model import Hint, ListSpec, NoListingError, Spec
from feedwright.model.feed import Draft
from feedwright.model.links import clean_link
from feedwright.page import Page

# A derived spec departs from the automatic reading here and there, and editors reword a story now and then.
_AS_GOOD_AS_ALL = 0.8
_MOST_TRIED = 6
_MOST_PLACES = 3
# A bare tag or a position would find something in any layout.
_NAMED = re.compile(r"(?!.*:(?:nth|first|last)-).*[.\[]")


def with_corrections(outcome: Outcome, job: Job) -> Outcome:
    """`outcome` with each correction that the page still allows, and a warning for each other one."""
    memory, page, spec = job.memory, job.subject, outcome.spec(job)
    if not (spec and isinstance(page, Page)):
        return outcome
    known = memory.corrections if memory else None
    if known is None:
        known = _corrections_in(memory.spec if memory else spec, job)
    outcome.corrections = {}
    for name in (name for name in FIELD_WORDS if name in known):
        refit = _Refit(name, known[name], page, job)
        if fitting := refit.fitting(spec, outcome.drafts):
            if fitting != spec:
                spec = outcome.used = fitting
                outcome.drafts = apply_spec(spec, page, job.options).drafts
        else:
            outcome.warnings.append(
                f"The page no longer has the part that was chosen for each story's {FIELD_WORDS[name]}. "
                "If that is now wrong or missing, choose it again in the web app."
            )
        own = tuple(each for each in spec.lists if each.fields.get(name) == refit.field)
        drafts = outcome.drafts if own == spec.lists else _read(spec, own, job)
        outcome.corrections[name] = Corrected(refit.field, _values(drafts, name) if fitting else {})
    return outcome


def _read(spec: Spec, lists: tuple[ListSpec, ...], job: Job) -> list[Draft]:
    return apply_spec(replace(spec, lists=lists), job.subject, job.options).drafts


def _corrections_in(spec: Spec, job: Job) -> dict[str, Corrected]:
    """A spec does not say which fields were corrected. They are those that no fresh reading gives alike."""
    found: dict[str, Corrected] = {}
    for each in (each for each in spec.lists if each.fields and not each.items.data):
        own = _read(spec, (each,), job)
        values = {name: _values(own, name) for name in FIELD_WORDS if name in each.fields}
        for fresh in _fresh_readings(spec, each, own, job):
            values = {
                name: one for name, one in values.items() if _agreement(one, fresh, name) < _AS_GOOD_AS_ALL
            }
            if not values:
                break
        found = {name: Corrected(each.fields[name], one) for name, one in values.items()} | found
    return found


def _fresh_readings(spec: Spec, each: ListSpec, drafts: list[Draft], job: Job) -> Iterator[list[Draft]]:
    """The automatic reading of these cards, and then that of the spec that a click on them would give."""
    yield _read(spec, (ListSpec(each.items, infer=True),), job)
    examples = tuple(map(_link, drafts[:: len(drafts) // _MOST_TRIED + 1]))
    with suppress(NoListingError):
        if derived := follow_hint(Hint(examples=examples), job.subject, job.options).spec(job):
            yield _read(spec, derived.lists, job)


class _Refit:
    """One corrected field, on the page as it is now."""

    def __init__(self, name: FieldName, corrected: Corrected, page: Page, job: Job) -> None:
        self._name, self._page, self._job = name, page, job
        self.field, self._values = corrected

    def fitting(self, spec: Spec, drafts: list[Draft]) -> Spec | None:
        """`spec`, which gave `drafts`, changed as far as the correction needs. None if it cannot be kept."""
        wanted = self._wanted(drafts)
        is_in_spec = any(each.fields.get(self._name) == self.field for each in spec.lists)
        if is_in_spec and wanted and _agreement(wanted, drafts, self._name) >= _AS_GOOD_AS_ALL:
            return spec
        if wanted and (pointed := self._by_values(spec, wanted)):
            return pointed
        # The stories are new, or their values have changed, as when pictures move to another host.
        correction = self._correction(spec)
        if not correction.finds(self.field):
            return None
        if is_in_spec:
            return spec
        with suppress(NoListingError):
            return correction.spec_using(self.field) if _NAMED.match(self.field.selector) else None
        return None

    def _wanted(self, drafts: list[Draft]) -> dict[str, int]:
        """The remembered values of the stories that are still listed, by the links that they have now."""
        memory = self._job.memory
        earlier = {story.title: story.link for story in memory.stories} if memory else {}
        values = (
            (_link(draft), self._values.get(_link(draft)) or self._values.get(earlier.get(draft.title, "")))
            for draft in drafts
        )
        return {link: value for link, value in values if value}

    def _by_values(self, spec: Spec, wanted: dict[str, int]) -> Spec | None:
        """Cards may keep the field in several places, and each takes a round."""
        best, share, missing = spec, 0.0, set(wanted.values())
        for _ in range(_MOST_PLACES):
            correction, before = self._correction(best), share
            # A date has many spellings, and a card has few dates, so each is tried.
            parts = (
                part
                for part in correction.parts
                if self._name == "date" or _checksum(correction.shown_by(part)) in missing
            )
            for part in islice(parts, _MOST_TRIED):
                with suppress(NoListingError):
                    tried = correction.spec_from(part)
                    drafts = apply_spec(tried, self._page, self._job.options).drafts
                    if (own := _agreement(wanted, drafts, self._name)) > share:
                        best, share, given = tried, own, _values(drafts, self._name)
                        # Where the spec had the field there already, no list has changed.
                        changed = [each for each in tried.lists if each not in spec.lists] or tried.lists
                        field = next(each.fields[self._name] for each in changed if self._name in each.fields)
                if share == 1:
                    break
            if share in (before, 1):
                break
            missing = {value for link, value in wanted.items() if given.get(link) != value}
        if share <= 0.5:
            return None
        self.field = field
        return best

    def _correction(self, spec: Spec) -> Correction:
        return Correction(spec, self._name, self._page, self._job.options)


def _agreement(wanted: dict[str, int], drafts: list[Draft], name: FieldName) -> float:
    """Among the stories that both have, the share that gives the wanted value."""
    given = _values(drafts, name)
    same = [given.get(link) == wanted[link] for link in map(_link, drafts) if link in wanted]
    return sum(same) / len(same) if same else float(not wanted)


def _values(drafts: list[Draft], name: FieldName) -> dict[str, int]:
    return {_link(draft): _checksum(str(value)) for draft in drafts if (value := _value(draft, name))}


def _value(draft: Draft, name: FieldName) -> object:
    if name != "date":
        return getattr(draft, name)
    # "2 hours ago" has no text of its own, and its time moves with each reading.
    return draft.pubdate and (draft.pubdate if draft.date_text else draft.pubdate.date())


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def _link(draft: Draft) -> str:
    return clean_link(draft.link) if draft.link else draft.title
