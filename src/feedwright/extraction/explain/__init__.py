"""A reading's report: what was tried, which lists were weighed, and what to do next."""

from feedwright.extraction.explain.report import explain

__all__ = ["explain"]
