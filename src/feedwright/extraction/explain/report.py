"""A reading's report: what was tried, which lists were weighed, and what to do next."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from feedwright.extraction.explain.lists import clusters_of, verdict_on
from feedwright.extraction.feeds import listing_for_story
from feedwright.extraction.listing.analysis import IS_LISTING, Analysis, analyse
from feedwright.extraction.outcome import Job, Outcome
from feedwright.extraction.request import ReadRequest
from feedwright.extraction.spec import Hint, dump_spec
from feedwright.formats.text import one_line
from feedwright.model.addresses import host_of
from feedwright.model.feed import Feed
from feedwright.model.report import Attempt, DeclaredFeed, Problem, Report, Sample, Suggestion
from feedwright.model.response import Response
from feedwright.model.secrets import redact
from feedwright.page import Page
from feedwright.page.relations import element_links, header_links

_DATA_NAMES = {
    "json-ld": "its JSON-LD",
    "microdata": "its microdata",
    "microformats": "its microformats",
    "embedded-json": "the JSON in its scripts",
}
_MOST_OTHER_LISTS = 3
_MOST_EXAMPLES = 4
_MOST_FEEDS = 5
_WORTH_A_TRY = 0.1
_SURE = 0.8
_PAGES_SUGGESTED = "3"


def explain(job: Job, outcome: Outcome, feed: Feed, *, needs_script: bool) -> Report:
    page = job.subject if not outcome.feed and isinstance(job.subject, Page) else None
    provenance, url, failure = feed["provenance"], redact(job.request.address), outcome.failure
    # Where a spec gave the items, the other lists are still what a user would choose from.
    analysis = outcome.analysis or (analyse(page, job.options) if page else None)
    attempts = list(_attempts(job, outcome, feed, analysis))
    clusters = clusters_of(analysis, feed) if analysis else []
    spec = outcome.spec(job)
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
        repair_yaml=dump_spec(outcome.repair) if outcome.repair else None,
        declared_feeds=_declared_feeds(page, job.response) if page else [],
        warnings=list(provenance["warnings"]),
        hints=[],
        error=Problem(failure.code, failure.message, failure.hint) if failure else None,
        source_arguments=(url,),
    )
    if not outcome.drafts and (listing := listing_for_story(outcome)):
        report.hints.append(
            Suggestion("Read the listing that this story belongs to.", "extract", url=redact(listing))
        )
    report.hints.extend(_suggestions(report, job.request, needs_script=needs_script))
    return report


def _declared_feeds(page: Page, response: Response) -> list[DeclaredFeed]:
    feeds: dict[str, DeclaredFeed] = {}
    for link in element_links(page) + header_links(response.headers.get("link", ""), response.url):
        if link.declares_feed:
            feeds.setdefault(link.url, DeclaredFeed(link.url, one_line(link.title)))
    # A section's page often declares the whole site's feed before its own.
    own = set(urlsplit(response.url).path.split("/")) - {""}
    ranked = sorted(feeds.values(), key=lambda feed: -len(own.intersection(re.split(r"[/.?=&]", feed.url))))
    return ranked[:_MOST_FEEDS]


def _attempts(job: Job, outcome: Outcome, feed: Feed, analysis: Analysis | None) -> Iterator[Attempt]:
    request, count, strategy = job.request, len(feed["items"]), feed["provenance"]["strategy"]
    if native := feed.get("native_format"):
        yield Attempt("native", "success", f"This is a feed already ({native}).", count)
        return
    if not request.is_directed:
        reason = "This is no RSS, Atom or JSON feed." if job.options.native_feeds else "native_feeds is off."
        yield Attempt("native", "skipped", reason)
    for name, reason in job.passed_over:
        yield Attempt(name, "failure" if name == "plugin" else "empty", reason)
    if strategy == "plugin":
        yield Attempt("plugin", "success", f"The plugin '{outcome.by}' reads this address.", count)
    elif outcome.feed:
        yield Attempt("links", "skipped", "This is no page.")
    elif request.chosen_list or (request.hint and job.memory and not request.hint.is_rule):
        yield _outcome("chosen", count, "You chose this list.", "The list that you chose is not on the page.")
    elif request.hint:
        yield _outcome("hint", count, "You pointed at this list.", "Nothing fits what you pointed at.")
    elif request.spec:
        yield _outcome("spec", count, "Your spec gave the items.", "Your spec matches nothing.")
    elif strategy == "bridge":
        yield _outcome(
            "bridge", count, f"The bridge {outcome.by} gave the items.", f"{outcome.by} gave none."
        )
    elif strategy == "remembered":
        reason = "The spec that was learned earlier fits better than a new one."
        yield Attempt("remembered", "success", reason, count)
    else:
        yield from _remembered(job, outcome)
        found = "The response's JSON holds a list of stories."
        yield from (
            _automatic(analysis, count)
            if analysis
            else [_outcome("json", count, found, "It holds no stories.")]
        )


def _remembered(job: Job, outcome: Outcome) -> Iterator[Attempt]:
    if job.memory and outcome.to_remember and outcome.to_remember.lists == job.memory.spec.lists:
        yield Attempt(
            "remembered", "skipped", "The spec that was learned earlier agrees with a fresh reading."
        )
    elif job.memory:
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
    if strategy == "entries" and count:
        return
    if strategy in _DATA_NAMES:
        found = f"The page lists its stories in {_DATA_NAMES[strategy]}."
        yield _outcome(strategy, count, found, "The stories in its data have no dates.")
    elif analysis.page_index.options.structured_data:
        yield Attempt("data", "empty", "No JSON-LD, microdata, microformats or script lists stories.")
    else:
        yield Attempt("data", "skipped", "structured_data is off.")


def _outcome(strategy: str, count: int, if_found: str, if_empty: str) -> Attempt:
    return Attempt(strategy, "success", if_found, count) if count else Attempt(strategy, "empty", if_empty)


def _suggestions(report: Report, request: ReadRequest, *, needs_script: bool) -> Iterator[Suggestion]:
    for feed in report.declared_feeds[:1]:
        yield Suggestion(
            "The page declares a feed of its own, which no redesign will break.", "extract", url=feed.url
        )
    if needs_script:
        yield Suggestion(
            "Its scripts may bring the stories. Run them in a browser.", "explain", ("--render",)
        )
    yield from _other_lists(report)
    taught = _hint_arguments(request.hint, report)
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


def _hint_arguments(hint: Hint | None, report: Report) -> tuple[str, ...]:
    if not hint:
        return ()
    examples = hint.examples
    if hint.group is not None or report.attempts[-1].strategy == "chosen":
        # Neither a position nor an example that has left the page can be given to a command.
        examples = tuple(item.link for item in report.items[:1] if item.link)
    pairs = [("--example", example) for example in examples]
    pairs += [("--link-pattern", hint.link_pattern or ""), ("--selector", hint.selector or "")]
    return tuple(word for pair in pairs if pair[1] for word in pair)
