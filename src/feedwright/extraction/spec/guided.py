"""A reading under guidance: taught, by a spec or a bridge, or checked against a memory."""

from __future__ import annotations

from feedwright.extraction.spec.applying import Subject
from feedwright.extraction.spec.checking import read_with
from feedwright.extraction.spec.guidance import Guidance
from feedwright.extraction.spec.healing import heal
from feedwright.extraction.spec.lessons import follow_lesson
from feedwright.extraction.spec.outcome import Outcome
from feedwright.model.options import ReadOptions


def read_guided(guidance: Guidance, subject: Subject, options: ReadOptions) -> Outcome:
    if guidance.hint:
        outcome = follow_lesson(guidance.hint, subject, options)
        outcome.to_remember = outcome.spec(subject, options) if guidance.learn else None
        return outcome
    if guidance.spec:
        return read_with(guidance.spec, subject, options, "spec")
    if guidance.bridge:
        return read_with(guidance.bridge, subject, options, "bridge")
    return heal(guidance.memory, subject, options)
