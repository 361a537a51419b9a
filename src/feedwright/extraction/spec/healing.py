"""Reading a page that was read before, whose layout may have changed since.

A list that the user chose is read by its spec, and looked for by its stories where that stops fitting.
Otherwise the fresh analysis wins, since it sees the page as it is, unless it has gone astray: it drops
stories that the page still lists, or it turns to a rival while the remembered list looks as it did.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from statistics import fmean

from feedwright.extraction.addresses import read_address
from feedwright.extraction.listing import vocabulary as v
from feedwright.extraction.listing.analysis import Analysis, analyse, analyse_groups, take_links
from feedwright.extraction.listing.groups import Group, find_groups
from feedwright.extraction.listing.hints import take_groups
from feedwright.extraction.listing.index import PageIndex
from feedwright.extraction.listing.ranking import Choice, layout_of
from feedwright.extraction.outcome import Job, Outcome, Subject, read_automatically, response_lists
from feedwright.extraction.spec.applying import apply_spec
from feedwright.extraction.spec.deriving import groups_selected_by, is_sketch_of, sketch_spec
from feedwright.extraction.spec.memory import Memory
from feedwright.extraction.spec.model import Spec
from feedwright.extraction.spec.refitting import with_corrections
from feedwright.model.feed import Draft
from feedwright.model.links import clean_link, resolve_link
from feedwright.page import Page
from feedwright.page.obstacles import find_obstacle

_TROUBLE = re.compile(
    r"\b(?:40[34]|50[0-4]|error|not found|maintenance|unavailable|be right back|access denied|went wrong"
    r"|fehler|wartung\w*|nicht gefunden|erreur|introuvable|mantenimiento|no encontrada|manutenzione|errore"
    r"|manutenção|não encontrada|onderhoud|błąd|ошибка|не найдена|технические работы)\b"
    r"|メンテナンス|見つかりません|维护|維護|页面不存在|점검|صيانة",
    re.IGNORECASE,
)
_REMEMBERED_CONFIDENCE = 0.8
_CREDIBLE = 0.5
# Front pages shuffle their blocks daily, which is no news. Below this share of common items a change is.
_UNREMARKABLE = 0.8
_COMPLETE = 0.95
# A list that the analysis gives less than this is no rival of the winner, whatever it used to be.
_PLAUSIBLE = 0.05
_BY_POSITION = re.compile(r":(?:nth|first|last)-")


def read_and_learn(job: Job) -> Outcome:
    """The automatic reading, checked against the last one."""
    memory, subject = job.memory, job.subject
    if not isinstance(subject, Page):
        return _checked(read_automatically(subject, job.options), job)
    page_index = PageIndex(subject, job.options)
    groups = find_groups(page_index)
    layout = layout_of(groups)
    is_unchanged = memory and memory.layout == layout and not job.request.explain
    if memory and is_unchanged and (same := _as_before(memory, groups, page_index)):
        return same
    fresh = Outcome.of(analyse_groups(groups, page_index))
    fresh.layout = layout if fresh.strategy == "links" and fresh.confidence >= _CREDIBLE else None
    return _checked(fresh, job)


def _as_before(memory: Memory, groups: list[Group], page_index: PageIndex) -> Outcome | None:
    """Among the same groups as last time, the ranking is not asked again while its choice goes on."""
    if not (members := groups_selected_by(memory.spec, groups, page_index)):
        return None
    choice = Choice(members[0], [replace(group, belongs=1.0) for group in members])
    analysis = Analysis(page_index, choice, is_listing=1.0)
    take_links(analysis, choice, memory.confidence)
    outcome = Outcome.of(analysis)
    outcome.to_remember, outcome.layout = memory.spec, memory.layout
    return outcome if _Past(memory).known_among(analysis.drafts) >= len(memory.stories) / 2 else None


def _checked(fresh: Outcome, job: Job) -> Outcome:
    memory, subject = job.memory, job.subject
    if memory is None:
        if not (fresh.confidence < _CREDIBLE and shows_trouble(subject)):
            fresh.to_remember = _sketch(fresh, subject)
        return fresh
    past = _Past(memory)
    analysis = fresh.analysis
    agree = analysis and is_sketch_of(memory.spec, analysis) and past.is_continued_by(fresh.drafts)
    # Both may have taken in a new sidebar that copies the list's markup.
    if analysis and agree and not _relocated(analysis, past, _links(fresh.drafts)):
        fresh.to_remember = memory.spec
        return fresh
    applied = apply_spec(memory.spec, subject, job.options)
    old = Outcome.of_spec(memory.spec, applied, "remembered", _REMEMBERED_CONFIDENCE)
    best = _best(fresh, old, past)
    agrees = best is not old and agreement(old.drafts, best.drafts) >= _COMPLETE
    if not (agrees or past.is_continued_by(best.drafts)):
        if shows_trouble(subject):
            return Outcome(
                warnings=["This looks like an error or maintenance page. The learned spec is kept."]
            )
        if best.confidence < _CREDIBLE or 3 * len(best.drafts) < min(past.count, 12):
            best.warnings.append("The list that was learned is not on the page. Its spec is kept for now.")
            return best
    best.to_remember = _sketch(best, subject)
    if best is old:
        best.warnings.append(
            "The page now seems to have another main list, or none. The learned one is kept."
        )
    elif not agrees and best.to_remember and best.to_remember.lists != memory.spec.lists:
        best.warnings += _notice_of_change(old.drafts, best.drafts)
    return best


def _sketch(outcome: Outcome, subject: Subject) -> Spec | None:
    return sketch_spec(outcome.found, subject) if outcome.found and outcome.drafts else outcome.used


def read_chosen(spec: Spec, job: Job) -> Outcome:
    """The list that the user chose, or no items. How the page's lists rank plays no part."""
    outcome = Outcome.of_spec(spec, apply_spec(spec, job.subject, job.options), "remembered")
    if job.memory:
        outcome = _followed(spec, outcome, _Past(job.memory), job)
    if outcome.drafts:
        outcome = with_corrections(outcome, job)
        outcome.to_remember = outcome.spec(job)
    else:
        outcome.warnings.append("The list that you chose is not on the page. It is kept in case it returns.")
    return outcome


def _followed(spec: Spec, old: Outcome, past: _Past, job: Job) -> Outcome:
    """Old stories often move on to another box, so they lead away only from a list that shows damage."""
    known, links = past.recall(old.drafts), _links(old.drafts)
    # A list that is told by its position gives way to any like one that is put before it.
    may_be_displaced = not known and any(_BY_POSITION.search(each.items.selector) for each in spec.lists)
    if past.looks_like(old.drafts) and not may_be_displaced:
        return old
    is_sound = past.is_of_a_kind_with(old.drafts)
    moved = _holder_of(past, job)
    if moved and _links(moved.drafts) != links and (may_be_displaced or links & _links(moved.drafts)):
        is_sound = is_sound and known > past.recall(moved.drafts)
    if moved and not is_sound:
        moved.warnings += _notice_of_change(old.drafts, moved.drafts)
        return moved
    is_ours = known or is_sound or past.has_size_of(old.drafts)
    return old if is_ours else Outcome(language=old.language, used=spec)


def _holder_of(past: _Past, job: Job) -> Outcome | None:
    """The list that is most nearly the remembered stories, if it has half of them and is about as long."""
    subject, known = job.subject, set(past.titles)
    if isinstance(subject, Page):
        analysis = analyse(subject, job.options)
        ranked = analysis.choice.ranked if analysis.choice else []
        groups = _groups_of(known, sorted(ranked, key=lambda group: -_likeness(_group_links(group), known)))
        found = [Outcome.of(take_groups(analysis, groups, with_sequels=False))] if groups else []
        found += [Outcome.of(analysis)] if analysis.strategy != "links" else []
    else:
        found = [Outcome.of(data) for data in response_lists(subject, job.options)]
    fitting = (
        one
        for one in found
        if past.known_among(one.drafts) >= past.count / 2 and past.has_size_of(one.drafts)
    )
    return max(fitting, key=lambda one: past.known_among(one.drafts), default=None)


def _likeness(some: set[str], others: set[str]) -> float:
    return len(some & others) / max(len(some | others), 1)


def _group_links(group: Group) -> set[str]:
    return {clean_link(link.url) for link in group.links if link.url}


def _notice_of_change(old: list[Draft], new: list[Draft]) -> list[str]:
    share = agreement(old, new)
    if share >= _UNREMARKABLE and len(old) <= len(new):
        return []
    return [
        "The page's layout has changed, so its spec was learned again. "
        f"The old one gave {len(old)} items and agreed {share:.0%} with these."
    ]


def shows_trouble(subject: Subject) -> bool:
    """Whether the page calls itself an error or a maintenance notice, or is a wall."""
    if not isinstance(subject, Page):
        return False
    headings = [
        subject.title,
        *(heading.text for heading in subject.document.select("h1:not(:has(a), a *)")[:2]),
    ]
    return any(_TROUBLE.search(text[:200]) for text in headings) or find_obstacle(subject) is not None


def agreement(some: list[Draft], others: list[Draft]) -> float:
    """The share of items that two readings have in common, with the same headline and both dated or neither."""
    ones, twos = ({(own.link, own.title, bool(own.pubdate)) for own in each} for each in (some, others))
    return 2 * len(ones & twos) / max(len(ones) + len(twos), 1)


def _links(drafts: Iterable[Draft]) -> set[str]:
    return {resolve_link("", clean_link(draft.link)) or "" for draft in drafts if draft.link}


class _Past:
    """The last good reading, as a measure for the next."""

    def __init__(self, memory: Memory) -> None:
        self.titles = {story.link: story.title for story in memory.stories}
        self.count = len(memory.stories)
        self._headlines = {story.title for story in memory.stories}
        self._dated = fmean([bool(story.day) for story in memory.stories] or [0])

    @cached_property
    def _shapes(self) -> set[tuple[object, ...]]:
        return {read_address(link).shape for link in self.titles}

    def is_continued_by(self, drafts: list[Draft]) -> bool:
        """An error page may show a few of the latest stories too, so half of them are asked for."""
        return self.known_among(drafts) >= self.count / 2 or self.looks_like(drafts)

    def known_among(self, drafts: list[Draft]) -> int:
        headlines = {draft.title for draft in drafts}
        return max(len(_links(drafts) & self.titles.keys()), len(headlines & self._headlines))

    def looks_like(self, drafts: list[Draft]) -> bool:
        return self.has_size_of(drafts) and self.is_of_a_kind_with(drafts)

    def has_size_of(self, drafts: list[Draft]) -> bool:
        return 0.6 * self.count <= len(drafts) <= 1.6 * self.count

    def is_of_a_kind_with(self, drafts: list[Draft]) -> bool:
        if not (drafts and self.count):
            return False
        links = _links(drafts)
        return (
            fmean(bool(draft.pubdate) for draft in drafts) >= self._dated - 0.25
            and len({draft.title for draft in drafts})
            >= 0.8 * len(self._headlines) / self.count * len(drafts)
            and len(links) >= 0.8 * len(self.titles) / self.count * len(drafts) - 1
            and sum(read_address(link).shape in self._shapes for link in links) >= 0.7 * len(links)
        )

    def recall(self, drafts: list[Draft]) -> float:
        """How many known stories are among `drafts`. One that has lost its headline counts half."""
        titles = {link: draft.title for draft in drafts for link in _links([draft]) if link in self.titles}
        return sum(1 if title == self.titles[link] else 0.5 for link, title in titles.items())


def _best(fresh: Outcome, old: Outcome, past: _Past) -> Outcome:
    analysis = fresh.analysis
    ranked = analysis.choice.ranked if analysis and analysis.choice else []
    relocated = analysis and _relocated(analysis, past, _links(old.drafts))
    old_is_healthy = past.looks_like(old.drafts)
    rivals = [*([Outcome.of(relocated)] if relocated else []), *([old] if old_is_healthy else [])]
    best = max(rivals, key=lambda rival: past.recall(rival.drafts), default=None)
    if best and (recall := past.recall(best.drafts)) >= past.count / 2:
        has_intruders = best is not old and _links(best.drafts) < _links(fresh.drafts)
        return best if has_intruders or past.recall(fresh.drafts) < _COMPLETE * recall else fresh
    # Most stories are new since the last reading, so only the look of the list can tell.
    links = _links(old.drafts)
    if old_is_healthy and 2 * len(links & _links(fresh.drafts)) < len(links):
        is_plausible = any(group.score >= _PLAUSIBLE for group in _groups_of(links, ranked))
        return old if is_plausible or not fresh.drafts else fresh
    return fresh


def _relocated(analysis: Analysis, past: _Past, matched: set[str]) -> Analysis | None:
    """The reading of the groups that now hold the known stories, if the analysis took others."""
    if analysis.choice is None:
        return None
    known = _groups_of(set(past.titles), analysis.choice.ranked)
    members = analysis.choice.members if analysis.drafts else []
    others = [group for group in members if group not in known] if set(members) & set(known) else []
    # A box of unknown stories at the margin is no part of the list, unless the spec has it and they are successors.
    has_turned_over = sum(len(group.links) for group in known) < _COMPLETE * len(past.titles)
    kept = _groups_of(matched, others) if has_turned_over else []
    others = [
        group for group in others if group in kept or not group.links[0].node.zone & (v.ASIDE | v.RELATED)
    ]
    if not known or {*known, *others} == set(members):
        return None
    return take_groups(analysis, known + others, with_sequels=False)


def _groups_of(links: set[str], ranked: list[Group]) -> list[Group]:
    """The best groups that consist mostly of `links`, and each add some."""
    groups, left = [], set(links)
    for group in ranked:
        own = _group_links(group)
        if 2 * len(own & left) >= len(group.links):
            groups.append(group)
            left -= own
    return groups
