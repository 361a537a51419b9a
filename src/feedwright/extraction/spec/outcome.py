"""What a guided reading found, before its drafts become a feed."""

from __future__ import annotations

from dataclasses import dataclass, field

from feedwright.dates import DateReader
from feedwright.extraction.embedded import DataList, json_lists
from feedwright.extraction.listing.analysis import Analysis, analyse
from feedwright.extraction.spec.applying import Applied, JsonResponse, Subject
from feedwright.extraction.spec.deriving import derive_spec
from feedwright.extraction.spec.model import Spec
from feedwright.model.feed import Draft
from feedwright.model.options import ReadOptions


@dataclass(slots=True)
class Outcome:
    drafts: list[Draft] = field(default_factory=list)
    strategy: str = "none"
    confidence: float = 0.0
    language: str | None = None
    next_url: str | None = None
    warnings: list[str] = field(default_factory=list)
    found: Analysis | DataList | None = None
    """The automatic or taught reading that gave the drafts."""
    used: Spec | None = None
    """The spec that gave them instead."""
    repair: Spec | None = None
    to_remember: Spec | None = None

    @classmethod
    def of(cls, found: Analysis | DataList | None) -> Outcome:
        if found is None:
            return cls()
        outcome = cls(found.drafts, found.strategy, found.confidence, found=found)
        if isinstance(found, Analysis):
            outcome.language = found.survey.language
        else:
            outcome.next_url = found.next_url
        return outcome

    @classmethod
    def of_spec(cls, spec: Spec, applied: Applied, strategy: str, confidence: float = 1.0) -> Outcome:
        confidence = confidence if applied.drafts else 0.0
        return cls(applied.drafts, strategy, confidence, applied.language, applied.next_url, used=spec)

    def spec(self, subject: Subject, options: ReadOptions) -> Spec | None:
        return self.used or (
            derive_spec(self.found, subject, options) if self.found and self.drafts else None
        )


def read_automatically(subject: Subject, options: ReadOptions) -> Outcome:
    if isinstance(subject, JsonResponse):
        return Outcome.of(next(iter(response_lists(subject, options)), None))
    return Outcome.of(analyse(subject, options))


def response_lists(response: JsonResponse, options: ReadOptions) -> list[DataList]:
    dates = DateReader(
        now=options.now, zone=options.zone, language=options.language or options.header_language
    )
    return json_lists(response.content, response.url, dates)
