"""A response to its feed, by the first strategy that takes it.

Plain data goes in and comes out, so `read_response` can run in a thread or in another process.
The spec package is imported late, since a plain reading needs none of it.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from feedwright.extraction.bridges import bridge_for, find_bridge, is_bundled
from feedwright.extraction.collector import collector_paused
from feedwright.extraction.feeds import LOW_CONFIDENCE, NotHtmlError, bare_feed, feed_from, obstacle_on
from feedwright.extraction.native import looks_like_feed, looks_like_sitemap, read_feed
from feedwright.extraction.outcome import Job, Outcome, read_automatically
from feedwright.extraction.plugins import run_plugins
from feedwright.extraction.request import ReadRequest
from feedwright.model.addresses import without_credentials
from feedwright.model.errors import FeedwrightError
from feedwright.model.feed import Feed
from feedwright.model.response import Response
from feedwright.model.source import Learned
from feedwright.page import Page
from feedwright.page.relations import header_links, related

if TYPE_CHECKING:
    from feedwright.extraction.spec import Bridge, Spec
    from feedwright.model.report import Report

# Servers often give a wrong Content-Type, so the bytes decide.
_SIGNATURES = {
    b"%PDF-": "a PDF",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"GIF8": "an image",
    b"RIFF": "a media file",
    b"ID3": "a sound file",
    b"PK\x03\x04": "a ZIP archive or an office document",
    b"\x1f\x8b": "a gzip archive",
    b"bplist": "a Safari web archive",
}


@dataclass(frozen=True, slots=True)
class Extraction:
    feed: Feed
    failure: FeedwrightError | None = None
    """Why there are no items, where the page is not merely without a list."""
    needs_script: bool = False
    """There are no items, and the page's scripts might bring some."""
    learned: Learned | None = None
    """None says to keep what is stored."""
    spec: Spec | None = None
    """What gives these items. It is derived only for a hint, a report or a next page."""
    report: Report | None = None


def read_response(request: ReadRequest, response: Response) -> Extraction:
    # Resumed only once the page is freed, the collector has nothing of it to walk.
    with collector_paused():
        return _read(Job(request, response))


def _read(job: Job) -> Extraction:
    request, response = job.request, job.response
    outcome = next(found for strategy in STRATEGIES if (found := strategy(job)))
    feed = outcome.feed or feed_from(outcome, job)
    feed["provenance"]["source"] = request.origin
    feed["provenance"]["warnings"][:0] = job.warnings
    needs_script = False
    if feed["items"]:
        sequels = related(header_links(response.headers.get("link", ""), response.url), "next")
        feed["next_url"] = feed["next_url"] or next(iter(sequels), None)
    elif not outcome.feed and isinstance(page := job.subject, Page):
        obstacle = obstacle_on(page, job)
        outcome.failure = obstacle or outcome.failure
        needs_script = obstacle.code == "javascript_shell" if obstacle else "<script" in page.source.lower()
    needs_spec = request.is_directed or request.explain or (request.max_pages > 1 and feed["next_url"])
    spec = outcome.spec(job) if needs_spec else None
    report = None
    if request.explain:
        from feedwright.extraction.explain import explain

        report = explain(job, outcome, feed, needs_script=needs_script and request.origin != "rendered")
    return Extraction(feed, outcome.failure, needs_script, _learned(job, outcome, feed), spec, report)


def _learned(job: Job, outcome: Outcome, feed: Feed) -> Learned | None:
    spec, earlier = outcome.to_remember, job.request.learned
    if not (job.request.learn and spec and feed["items"]):
        return None
    # An unsure reading may be of an error page, and replaces nothing that is stored.
    if earlier and not job.memory and outcome.confidence < LOW_CONFIDENCE:
        return None
    from feedwright.extraction.spec import Memory

    is_same = job.memory and job.memory.spec.lists == spec.lists
    since = earlier.since if earlier and is_same else job.response.fetched_at.timestamp()
    learned = Learned(Memory.of(spec, feed, outcome.layout, outcome.corrections).to_json(), since)
    return None if learned == earlier else learned


def _native_feed(job: Job) -> Outcome | None:
    body, content_type = job.response.body, job.response.content_type
    if job.request.is_directed or not job.options.native_feeds:
        return None
    if not (looks_like_feed(body, content_type) or looks_like_sitemap(body)):
        return None
    return Outcome(feed=read_feed(body, job.response.url, content_type, job.options))


def _plugin(job: Job) -> Outcome | None:
    request = job.request
    if request.plugins == ():
        return None
    run = run_plugins(request.plugins, without_credentials(request.address), job.response, request.settings)
    job.warnings += run.warnings
    job.passed_over += [("plugin", f"'{name}' raised {cause}") for name, cause in run.failures.items()]
    if not (run.feed and run.winner):
        return None
    if request.is_directed:
        job.warnings.append(f"The plugin '{run.winner}' outranks your spec or example.")
    return Outcome(feed=run.feed, by=run.winner)


def _no_page(job: Job) -> Outcome | None:
    for signature, kind in _SIGNATURES.items():
        if job.response.body.startswith(signature):
            return Outcome(feed=bare_feed(Outcome(), job), failure=NotHtmlError.of(job.response, kind))
    return None


def _chosen_list(job: Job) -> Outcome | None:
    """An example only points at a list. Once that is remembered, the example has done its work."""
    request = job.request
    memory = job.memory if request.chosen_list or (request.hint and not request.hint.is_rule) else None
    if not (spec := memory.spec if memory else request.chosen_list):
        return None
    from feedwright.extraction.spec.healing import read_chosen

    return read_chosen(spec, job)


def _hint(job: Job) -> Outcome | None:
    if not (hint := job.request.hint):
        return None
    from feedwright.extraction.spec import NoListingError
    from feedwright.extraction.spec.hints import follow_hint

    try:
        outcome = follow_hint(hint, job.subject, job.options)
    except NoListingError as error:
        return Outcome(failure=error)
    outcome.to_remember = None if hint.is_rule else outcome.spec(job)
    return outcome


def _spec(job: Job) -> Outcome | None:
    return _read_with(job.request.spec, job, "spec") if job.request.spec else None


def _later_page(job: Job) -> Outcome | None:
    """A fresh reading fits this page best. But a short last page loses to a sidebar, and the spec tells."""
    if not (spec := job.request.first_page_spec):
        return None
    fresh, by_spec = read_automatically(job.subject, job.options), _read_with(spec, job, "spec")
    found, expected = ({draft.link for draft in one.drafts} for one in (fresh, by_spec))
    return fresh if 2 * len(found & expected) >= len(expected) else by_spec


def _bridge(job: Job) -> Outcome | None:
    request = job.request
    if request.bridges == ():
        return None
    bridge = _bridge_at(without_credentials(request.address), request) or _bridge_at(
        job.response.url, request
    )
    if bridge is None:
        return None
    outcome = _read_with(bridge.spec, job, "bridge")
    outcome.by = bridge.name
    if outcome.drafts or not is_bundled(bridge):
        return outcome
    # The user never asked for a bundled bridge, and cannot repair it.
    job.passed_over.append(("bridge", f"{bridge.name} gave none."))
    return None


def _automatic(job: Job) -> Outcome:
    if not job.request.learn:
        return read_automatically(job.subject, job.options)
    from feedwright.extraction.spec.healing import read_and_learn

    return read_and_learn(job)


STRATEGIES: tuple[Callable[[Job], Outcome | None], ...] = (
    _native_feed,
    _plugin,
    _no_page,
    _chosen_list,
    _hint,
    _spec,
    _later_page,
    _bridge,
    _automatic,
)
"""In the order in which they are tried. Each gives None for a response that is not its to read."""


def _bridge_at(url: str, request: ReadRequest) -> Bridge | None:
    return bridge_for(url, request.settings) if request.bridges is None else find_bridge(request.bridges, url)


def _read_with(spec: Spec, job: Job, origin: str) -> Outcome:
    from feedwright.extraction.spec.checking import read_with

    return read_with(spec, job, origin)
