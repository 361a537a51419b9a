"""Applying a spec that a user wrote. It is never replaced, but signs of decay bring a warning and a repair."""

from __future__ import annotations

from dataclasses import replace

from feedwright.extraction.addresses import read_address
from feedwright.extraction.outcome import Job, Outcome, read_automatically
from feedwright.extraction.spec.applying import Applied, apply_spec
from feedwright.extraction.spec.healing import agreement, shows_trouble
from feedwright.extraction.spec.model import Items, ListSpec, Spec
from feedwright.extraction.spec.rows import Row, link_fits

_MARGINS = "aside, nav, footer, [role=complementary], #sidebar, .sidebar"
_SAMPLE = 5
_DOUBTFUL_CONFIDENCE = 0.6


def read_with(spec: Spec, job: Job, origin: str) -> Outcome:
    """`origin` is "spec" or "bridge". Only a symptom is worth the cost of an analysis."""
    subject, options = job.subject, job.options
    applied = apply_spec(spec, subject, options)
    outcome = Outcome.of_spec(spec, applied, origin)
    if not (symptom := _symptom(spec, applied)):
        return outcome
    fresh = read_automatically(subject, options)
    if applied.drafts and (not fresh.drafts or agreement(applied.drafts, fresh.drafts) >= 0.9):
        return outcome
    warning = f"The {origin} may no longer fit the page: {symptom}."
    if not applied.drafts and shows_trouble(subject):
        warning = f"The {origin} finds nothing on what looks like an error or maintenance page."
    elif repaired := fresh.spec(job):
        outcome.repair = replace(spec, lists=repaired.lists, version=repaired.version, source=repaired.source)
        warning += f" A repaired spec finds {len(fresh.drafts)} items: 'feedwright analyze' writes it."
    outcome.warnings.append(warning)
    outcome.confidence = min(outcome.confidence, _DOUBTFUL_CONFIDENCE)
    return outcome


def _symptom(spec: Spec, applied: Applied) -> str | None:
    # Lesser lists come and go, so the first speaks for the spec.
    in_markup = (each for each in spec.lists if not each.items.data)
    first, rows = next(zip(in_markup, applied.lists, strict=False), (None, []))
    if first and rows and (symptom := _list_symptom(first, rows)):
        return symptom
    if not applied.drafts:
        return "it finds no items"
    return "its first list is gone" if first and not rows else None


def _list_symptom(spec: ListSpec, rows: list[Row]) -> str | None:
    rows = [row for row in rows if link_fits(row.draft.link, spec.items.link_pattern)]
    drafts = [row.draft for row in rows if row.draft.title]
    if 2 * len(drafts) < len(rows):
        return f"{len(rows) - len(drafts)} of the {len(rows)} elements that it selects have no title"
    links = [draft.link for draft in drafts if draft.link]
    if "link" in spec.fields and 2 * len(links) < len(drafts):
        return "most items have no link"
    if "date" in spec.fields and 2 * sum(row.shown_date is not None for row in rows) < len(drafts):
        return "most items have no date"
    if len(links) > 2 and len(set(links)) < 0.7 * len(links):
        return "many items share one link"
    if len(drafts) > 2 and len({draft.title for draft in drafts}) < 0.7 * len(drafts):
        return "many items share one title"
    if links and all(read_address(link).is_index for link in links[:_SAMPLE]):
        return "its links lead to categories or authors"
    return None if spec.items.link_pattern else _misplacement(spec.items, rows)


def _misplacement(items: Items, rows: list[Row]) -> str | None:
    first, last = (row.element.closest(_MARGINS) is not None for row in (rows[0], rows[-1]))
    if first != last:
        return "some of its items are in a sidebar"
    # Only a container's first match is searched, so a box that is put before the list takes its place.
    is_meant = not items.container or any(word in items.container for word in ("side", "nav", "footer"))
    return "its items are in a sidebar" if first and not is_meant else None
