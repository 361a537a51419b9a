"""Why a page gave what it gave. The command, the web app and MCP all show this one report."""

from __future__ import annotations

import shlex
from dataclasses import dataclass
from datetime import datetime
from typing import Literal


@dataclass(frozen=True, slots=True)
class Attempt:
    strategy: str
    status: Literal["success", "empty", "failure", "skipped"]
    reason: str
    item_count: int = 0


@dataclass(frozen=True, slots=True)
class Sample:
    title: str
    link: str | None
    pubdate: datetime | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Cluster:
    """A list of links that was weighed."""

    number: int
    """From 1, best first. One less is the `group` of a hint that picks it."""
    container: str
    """Where it is, for a person to find it."""
    links: int
    dates: int
    score: float
    chosen: bool
    selectable: bool = True
    """Whether a spec can tell it from the other lists, so that it can be offered on its own."""
    strengths: list[str]
    weaknesses: list[str]
    samples: list[str]
    example: str | None
    """A headline or address that tells it from the other lists."""


@dataclass(frozen=True, slots=True)
class DeclaredFeed:
    url: str
    title: str


@dataclass(frozen=True, slots=True)
class Suggestion:
    reason: str
    subcommand: str
    arguments: tuple[str, ...] = ()
    url: str | None = None
    """Another address than the report's own."""


@dataclass(frozen=True, slots=True)
class Problem:
    code: str
    message: str
    hint: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    url: str
    strategy: str
    confidence: float
    verdict: str
    """Why the winner won."""
    attempts: list[Attempt]
    clusters: list[Cluster]
    items: list[Sample]
    next_url: str | None
    spec_yaml: str | None
    repair_yaml: str | None
    """A spec that fits the page, where the user's or the bridge's no longer seems to."""
    declared_feeds: list[DeclaredFeed]
    warnings: list[str]
    hints: list[Suggestion]
    error: Problem | None
    source_arguments: tuple[str, ...]
    """What names the page in a command: its address, or --file and --base-url."""
    flags: tuple[str, ...] = ()
    """What a command needs in order to get the page as this run did."""

    def command(self, hint: Suggestion) -> str:
        """Quoted for a POSIX shell."""
        source = (hint.url,) if hint.url else self.source_arguments
        flags = self.flags if hint.subcommand in ("extract", "analyze", "explain") else ()
        return shlex.join(("feedwright", hint.subcommand, *source, *flags, *hint.arguments))
