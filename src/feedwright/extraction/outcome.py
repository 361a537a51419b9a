"""What a strategy is given and what it finds. Both hold the parsed page, so neither leaves the process."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from feedwright.dates import DateReader
from feedwright.extraction.listing.analysis import Analysis, analyse
from feedwright.extraction.request import ReadRequest
from feedwright.model.errors import FeedwrightError
from feedwright.model.feed import Draft, Feed
from feedwright.model.options import ReadOptions
from feedwright.model.response import Response
from feedwright.page import Page

if TYPE_CHECKING:
    from feedwright.extraction.embedded import DataList
    from feedwright.extraction.spec import Memory, Spec
    from feedwright.extraction.spec.applying import Applied
    from feedwright.extraction.spec.memory import Corrected

_JSON_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:\{\s*[\"}]|\[\s*[\[{\]])")


class JsonResponse(NamedTuple):
    content: bytes
    url: str


Subject = Page | JsonResponse


class Job:
    """One response to read."""

    def __init__(self, request: ReadRequest, response: Response) -> None:
        self.request = request
        self.response = response
        self.options = request.settings.read_options(
            response.fetched_at, response.headers.get("content-language")
        )
        self.warnings: list[str] = []
        self.passed_over: list[tuple[str, str]] = []
        """Each plugin or bridge that was tried in vain, and what came of it."""

    @cached_property
    def subject(self) -> Subject:
        response = self.response
        if _JSON_START.match(response.body):
            return JsonResponse(response.body, response.url)
        return Page(response.body, response.url, response.content_type)

    @cached_property
    def memory(self) -> Memory | None:
        """What was learned automatically can expire or be refreshed. What the user chose cannot."""
        request, ttl = self.request, self.request.settings.spec_ttl
        if request.learned is None:
            return None
        has_expired = ttl and self.response.fetched_at.timestamp() - request.learned.since > ttl
        if (request.refresh or has_expired) and not request.is_directed:
            return None
        from feedwright.extraction.spec import Memory

        return Memory.from_json(request.learned.memory)


@dataclass(slots=True)
class Outcome:
    drafts: list[Draft] = field(default_factory=list)
    strategy: str = "none"
    confidence: float = 0.0
    language: str | None = None
    next_url: str | None = None
    warnings: list[str] = field(default_factory=list)
    feed: Feed | None = None
    """In place of drafts, where no page had to be read."""
    by: str = ""
    """The name of the plugin or bridge."""
    failure: FeedwrightError | None = None
    found: Analysis | DataList | None = None
    """The automatic or taught reading that gave the drafts."""
    used: Spec | None = None
    """The spec that gives them."""
    repair: Spec | None = None
    """A spec that fits the page, where the user's or the bridge's no longer seems to."""
    to_remember: Spec | None = None
    """None where the memory should stay as it is."""
    layout: int | None = None
    """To remember with it, where the ranking's own choice gave the drafts."""
    corrections: dict[str, Corrected] | None = None
    """To remember with it, for a list that the user chose."""

    @classmethod
    def of(cls, found: Analysis | DataList | None) -> Outcome:
        if found is None:
            return cls()
        outcome = cls(found.drafts, found.strategy, found.confidence, found=found)
        if isinstance(found, Analysis):
            outcome.language = found.page_index.language
        else:
            outcome.next_url = found.next_url
        return outcome

    @classmethod
    def of_spec(cls, spec: Spec, applied: Applied, strategy: str, confidence: float = 1.0) -> Outcome:
        confidence = confidence if applied.drafts else 0.0
        return cls(applied.drafts, strategy, confidence, applied.language, applied.next_url, used=spec)

    @property
    def analysis(self) -> Analysis | None:
        return self.found if isinstance(self.found, Analysis) else None

    def spec(self, job: Job) -> Spec | None:
        """Deriving one takes longer than the reading did."""
        if self.used is None and self.found and self.drafts:
            from feedwright.extraction.spec.deriving import derive_spec

            self.used = derive_spec(self.found, job.subject, job.options)
        return self.used


def read_automatically(subject: Subject, options: ReadOptions) -> Outcome:
    if isinstance(subject, JsonResponse):
        return Outcome.of(next(iter(response_lists(subject, options)), None))
    return Outcome.of(analyse(subject, options))


def response_lists(response: JsonResponse, options: ReadOptions) -> list[DataList]:
    from feedwright.extraction.embedded import json_lists

    language = options.language or options.header_language
    dates = DateReader(now=options.now, zone=options.zone, language=language)
    return json_lists(response.content, response.url, dates)
