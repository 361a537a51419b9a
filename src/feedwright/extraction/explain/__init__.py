"""Explaining a reading: the report, its lists of links, and the formats that it is shown in."""

from feedwright.extraction.explain.report import explain

__all__ = ["explain"]
