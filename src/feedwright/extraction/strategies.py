"""Which way a response is read.

The order is: a native feed (unless there is a spec or lesson), a plugin, a lesson or spec, a bridge,
the spec that was learned earlier, and automatic reading.
"""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from feedwright.extraction.bridges import bridge_for, is_bundled
from feedwright.extraction.content import Extraction, build_feed, read_content
from feedwright.extraction.native import looks_like_feed
from feedwright.extraction.plugins import PluginRun, run_plugins
from feedwright.extraction.request import ReadRequest
from feedwright.model.addresses import without_credentials
from feedwright.model.errors import ContentError, FeedwrightError
from feedwright.model.options import ReadOptions
from feedwright.model.response import Response
from feedwright.model.secrets import redact
from feedwright.model.source import Learned
from feedwright.page import Page

if TYPE_CHECKING:
    from feedwright.extraction.spec import Bridge, Guidance, Hint, Memory, Spec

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
# A fresh reading that is less sure than this may be of an error page, and replaces no stored spec.
_SURE = 0.5


class NotHtmlError(ContentError):
    code = "not_html"

    @classmethod
    def of(cls, response: Response, kind: str) -> NotHtmlError:
        return cls(
            f"The content of {redact(response.url)} is {kind}, not an HTML page or a feed.",
            "Give the page that lists the stories.",
        )


@dataclass(slots=True)
class Trail:
    """What a reading was given, and then how it went."""

    request: ReadRequest
    response: Response
    options: ReadOptions
    plugins: PluginRun = field(default_factory=PluginRun)
    bridge: Bridge | None = None
    memory: Memory | None = None
    lesson_lapsed: bool = False
    """The examples have left the page, and the spec that was learned from them stood in."""
    failure: FeedwrightError | None = None


def read_by_priority(trail: Trail) -> Extraction:
    request, response = trail.request, trail.response
    is_directed = bool(request.spec or request.hint)
    if (
        not is_directed
        and trail.options.native_feeds
        and looks_like_feed(response.body, response.content_type)
    ):
        return _read(trail, None)
    url = without_credentials(request.address)
    plugins = trail.plugins = run_plugins(request.plugins, url, response, request.settings)
    if plugins.feed:
        if is_directed:
            plugins.warnings.append(f"The plugin '{plugins.winner}' outranks your spec or example.")
        return Extraction(plugins.feed)
    for signature, kind in _SIGNATURES.items():
        if response.body.startswith(signature):
            raise NotHtmlError.of(response, kind)
    if request.hint:
        return _read_by_lesson(trail, request.hint)
    if request.first_page_spec:
        return _read_later_page(trail, request.first_page_spec)
    if not request.spec:
        trail.bridge = _bridge(request, url) or _bridge(request, response.url)
    if trail.bridge and (extraction := _read_by_bridge(trail, trail.bridge)):
        return extraction
    return _read(trail, _guidance(trail) if request.spec or request.learn else None)


def newly_learned(trail: Trail, extraction: Extraction) -> Learned | None:
    """None where what is stored should stay."""
    if not trail.request.learn or (memory := extraction.memory or _taught(trail, extraction)) is None:
        return None
    earlier = trail.request.learned
    if earlier and not trail.memory and extraction.feed["provenance"]["confidence"] < _SURE:
        return None
    is_same = trail.memory is not None and trail.memory.spec.lists == memory.spec.lists
    learned = Learned(memory.to_json(), earlier.since if earlier and is_same else time.time())
    return None if learned == earlier else learned


def _taught(trail: Trail, extraction: Extraction) -> Memory | None:
    from feedwright.extraction.spec import Memory

    lesson, items = trail.request.hint, extraction.feed["items"]
    if lesson and lesson.examples and items and not trail.lesson_lapsed and extraction.spec:
        return Memory.of(extraction.spec, items)
    return None


def _bridge(request: ReadRequest, url: str) -> Bridge | None:
    if request.bridges is None:
        return bridge_for(url, request.settings)
    return next((bridge for bridge in request.bridges if bridge.matches(url)), None)


def _guidance(trail: Trail) -> Guidance:
    from feedwright.extraction.spec import Guidance

    if trail.request.spec:
        return Guidance(spec=trail.request.spec)
    trail.memory = None if trail.request.refresh else _remembered(trail)
    return Guidance(memory=trail.memory, learn=True)


def _read_by_bridge(trail: Trail, bridge: Bridge) -> Extraction | None:
    """None for a bundled bridge that finds nothing: the user never asked for it, and cannot repair it."""
    from feedwright.extraction.spec import Guidance

    extraction = _read(trail, Guidance(bridge=bridge.spec))
    return extraction if extraction.feed["items"] or not is_bundled(bridge) else None


def _read_by_lesson(trail: Trail, lesson: Hint) -> Extraction:
    """A command with an example goes on working after that story has left the page."""
    from feedwright.extraction.spec import Guidance, NoListingError

    try:
        return _read(trail, Guidance(hint=lesson))
    except NoListingError as error:
        if lesson.examples and (memory := _remembered(trail)):
            # What the user chose is theirs, like a spec that they wrote, and is never learned again.
            extraction = _read(trail, Guidance(spec=memory.spec))
            if extraction.feed["items"]:
                trail.lesson_lapsed = True
                return extraction
        response, trail.failure = trail.response, error
        page = Page(response.body, response.url, response.content_type)
        return Extraction(build_feed([], response.url, "none", 0, trail.options), page)


def _read_later_page(trail: Trail, spec: Spec) -> Extraction:
    """A fresh reading fits this page best. But a short last page loses to a sidebar, and the spec tells."""
    from feedwright.extraction.spec import Guidance

    fresh, by_spec = _read(trail, None), _read(trail, Guidance(spec=spec))
    found, expected = ({item["link"] for item in one.feed["items"]} for one in (fresh, by_spec))
    return fresh if 2 * len(found & expected) >= len(expected) else by_spec


def _remembered(trail: Trail) -> Memory | None:
    from feedwright.extraction.spec import Memory

    learned, ttl = trail.request.learned, trail.request.settings.spec_ttl
    if learned is None or (ttl and time.time() - learned.since > ttl):
        return None
    return Memory.from_json(learned.memory)


def _read(trail: Trail, guidance: Guidance | None) -> Extraction:
    response = trail.response
    return read_content(response.body, response.url, response.content_type, trail.options, guidance)
