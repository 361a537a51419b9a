"""A reading's report: what was tried, which lists were weighed, and what to do next."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from feedwright.discover.candidates import PLAUSIBLE, strongest_first
from feedwright.discover.links import declared_leads, element_links, header_links
from feedwright.extraction.content import Extraction
from feedwright.extraction.explain.lists import clusters_of, verdict_on
from feedwright.extraction.listing.analysis import IS_LISTING, Analysis, analyse
from feedwright.extraction.request import ReadRequest
from feedwright.extraction.spec import Hint, dump_spec
from feedwright.extraction.strategies import Trail
from feedwright.formats.text import one_line
from feedwright.model.addresses import host_of
from feedwright.model.report import Attempt, DeclaredFeed, Problem, Report, Sample, Suggestion
from feedwright.model.response import Response
from feedwright.model.secrets import redact
from feedwright.page import Page

_DATA_NAMES = {
    "json-ld": "its JSON-LD",
    "microdata": "its microdata",
    "microformats": "its microformats",
    "embedded-json": "the JSON in its scripts",
}


def attempts_of(trail: Trail, extraction: Extraction, analysis: Analysis | None) -> list[Attempt]:
    attempts = []
    for attempt in _in_order(trail, extraction, analysis):
        attempts.append(attempt)
        if attempt.status == "success":
            break
    return attempts


def _in_order(trail: Trail, extraction: Extraction, analysis: Analysis | None) -> Iterator[Attempt]:
    feed, request, count = extraction.feed, trail.request, len(extraction.feed["items"])
    if native := feed.get("native_format"):
        yield Attempt("native", "success", f"This is a feed already ({native}).", count)
    elif not (request.spec or request.hint):
        reason = (
            "This is no RSS, Atom or JSON feed." if trail.options.native_feeds else "native_feeds is off."
        )
        yield Attempt("native", "skipped", reason)
    for name, cause in trail.plugins.failures.items():
        yield Attempt("plugin", "failure", f"'{name}' raised {cause}")
    if trail.plugins.winner:
        yield Attempt("plugin", "success", f"The plugin '{trail.plugins.winner}' reads this address.", count)
    yield from _guided(trail, extraction)
    if request.hint or request.spec or feed["provenance"]["strategy"] == "bridge":
        return
    if analysis:
        yield from _automatic(analysis, count)
    else:
        yield _outcome("json", count, "The response's JSON holds a list of stories.", "It holds no stories.")


def _guided(trail: Trail, extraction: Extraction) -> Iterator[Attempt]:
    request, count = trail.request, len(extraction.feed["items"])
    if trail.lesson_lapsed:
        yield Attempt("lesson", "empty", "Your example has left the page.")
        yield Attempt(
            "remembered", "success", "The spec that was learned from your example still fits.", count
        )
    elif request.hint:
        yield _outcome("lesson", count, "You pointed at this list.", "Nothing fits what you pointed at.")
    elif request.spec:
        yield _outcome("spec", count, "Your spec gave the items.", "Your spec matches nothing.")
    elif bridge := trail.bridge:
        own = count if extraction.feed["provenance"]["strategy"] == "bridge" else 0
        yield _outcome(
            "bridge", own, f"The bridge {bridge.name} gave the items.", f"{bridge.name} gave none."
        )
    if trail.memory is None:
        return
    if extraction.feed["provenance"]["strategy"] == "remembered":
        yield Attempt(
            "remembered", "success", "The spec that was learned earlier fits better than a new one.", count
        )
    elif count and extraction.used == trail.memory.spec:
        yield Attempt(
            "remembered", "skipped", "The spec that was learned earlier agrees with a fresh reading."
        )
    else:
        yield Attempt("remembered", "failure", "The spec that was learned earlier no longer fits.")


def _automatic(analysis: Analysis, count: int) -> Iterator[Attempt]:
    strategy = analysis.strategy
    if strategy == "links":
        yield _outcome("links", count, "The page repeats a pattern of links.", "Its links have no dates.")
        return
    if not analysis.choice:
        yield Attempt("links", "empty", "The page has no links that could be stories.")
    elif analysis.is_listing < IS_LISTING:
        yield Attempt("links", "empty", f"Its links do not look like a listing ({analysis.is_listing:.2f}).")
    else:
        yield Attempt("links", "empty", "Its best list of links is not convincing.")
    found = "The page holds whole entries, each under a date or version."
    yield _outcome("entries", count if strategy == "entries" else 0, found, "No dated entries stand on it.")
    if strategy in _DATA_NAMES:
        found = f"The page lists its stories in {_DATA_NAMES[strategy]}."
        yield _outcome(strategy, count, found, "The stories in its data have no dates.")
    elif analysis.survey.options.structured_data:
        yield Attempt("data", "empty", "No JSON-LD, microdata, microformats or script lists stories.")
    else:
        yield Attempt("data", "skipped", "structured_data is off.")


def _outcome(strategy: str, count: int, if_found: str, if_empty: str) -> Attempt:
    return Attempt(strategy, "success", if_found, count) if count else Attempt(strategy, "empty", if_empty)


_MOST_OTHER_LISTS = 3
_MOST_EXAMPLES = 4
_WORTH_A_TRY = 0.1
_SURE = 0.8
_PAGES_SUGGESTED = "3"


def hints_for(report: Report, request: ReadRequest, *, needs_script: bool) -> Iterator[Suggestion]:
    for feed in report.declared_feeds[:1]:
        yield Suggestion(
            "The page declares a feed of its own, which no redesign will break.", "extract", url=feed.url
        )
    if needs_script:
        yield Suggestion(
            "Its scripts may bring the stories. Run them in a browser.", "explain", ("--render",)
        )
    yield from _other_lists(report)
    taught = _lesson_arguments(request.hint, report)
    if report.next_url and not request.spec and request.max_pages == 1:
        yield Suggestion("Read the next pages too.", "extract", (*taught, "--max-pages", _PAGES_SUGGESTED))
    name = re.sub(r"[^\w.]+", "-", host_of(report.url)).strip("-.") or "spec"
    if report.repair_yaml:
        yield Suggestion(
            "Write a new spec for the page as it is now.", "analyze", ("-o", f"{name}.repaired.yaml")
        )
    elif report.spec_yaml and report.attempts[-1].strategy not in ("spec", "bridge"):
        yield Suggestion(
            "Save the spec, to edit it and pass it as --spec.", "analyze", (*taught, "-o", f"{name}.yaml")
        )
    if not (report.items or report.declared_feeds):
        yield Suggestion("Look for a feed or a news page elsewhere on the site.", "scan", url=report.url)


def _other_lists(report: Report) -> Iterator[Suggestion]:
    taken = [
        word for one in report.clusters if one.chosen and one.example for word in ("--example", one.example)
    ]
    others = [
        (one, one.example) for one in report.clusters if not one.chosen and one.links > 1 and one.example
    ]
    for position, (cluster, example) in enumerate(others[:_MOST_OTHER_LISTS]):
        if position and cluster.score < _WORTH_A_TRY and report.confidence >= _SURE:
            return
        reason = f"Take list {cluster.number}{' instead' if report.items else ''}."
        yield Suggestion(reason, "extract", ("--example", example))
        if 0 < len(taken) <= 2 * _MOST_EXAMPLES and not position and cluster.score >= _WORTH_A_TRY:
            yield Suggestion(
                f"Take list {cluster.number} as well.", "extract", (*taken, "--example", example)
            )


def _lesson_arguments(lesson: Hint | None, report: Report) -> tuple[str, ...]:
    if not lesson:
        return ()
    examples = lesson.examples
    if lesson.group is not None or report.attempts[-1].strategy == "remembered":
        # Neither a position nor an example that has left the page can be given to a command.
        examples = tuple(item.link for item in report.items[:1] if item.link)
    pairs = [("--example", example) for example in examples]
    pairs += [("--link-pattern", lesson.link_pattern or ""), ("--selector", lesson.selector or "")]
    return tuple(word for pair in pairs if pair[1] for word in pair)


_MOST_FEEDS = 5


def explain(trail: Trail, extraction: Extraction, *, needs_script: bool) -> Report:
    feed, page, failure = extraction.feed, extraction.page, trail.failure
    provenance, url = feed["provenance"], redact(trail.request.address)
    # Where a spec gave the items, the other lists are still what a user would choose from.
    analysis = extraction.analysis or (analyse(page, trail.options) if page else None)
    attempts = attempts_of(trail, extraction, analysis)
    clusters = clusters_of(analysis, feed) if analysis else []
    spec = extraction.spec
    report = Report(
        url=url,
        strategy=provenance["strategy"],
        confidence=provenance["confidence"],
        verdict=failure.message if failure else verdict_on(attempts, clusters),
        attempts=attempts,
        clusters=clusters,
        items=[Sample(one_line(item["title"]), item["link"], item["pubdate"]) for item in feed["items"]],
        next_url=feed["next_url"],
        spec_yaml=dump_spec(spec) if spec else None,
        repair_yaml=dump_spec(extraction.repair) if extraction.repair else None,
        declared_feeds=_declared_feeds(page, trail.response) if page else [],
        warnings=list(provenance["warnings"]),
        hints=[],
        error=Problem(failure.code, failure.message, failure.hint) if failure else None,
        source_arguments=(url,),
    )
    report.hints.extend(hints_for(report, trail.request, needs_script=needs_script))
    return report


def _declared_feeds(page: Page, response: Response) -> list[DeclaredFeed]:
    links = element_links(page) + header_links(response.headers.get("link", ""), response.url)
    feeds: dict[str, DeclaredFeed] = {}
    for lead in strongest_first(declared_leads(links)):
        if lead.confidence >= PLAUSIBLE:
            feeds.setdefault(lead.url, DeclaredFeed(lead.url, one_line(lead.title)))
    # A section's page often declares the whole site's feed before its own.
    own = set(urlsplit(response.url).path.split("/")) - {""}
    ranked = sorted(feeds.values(), key=lambda feed: -len(own.intersection(re.split(r"[/.?=&]", feed.url))))
    return ranked[:_MOST_FEEDS]
