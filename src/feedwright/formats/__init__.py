"""Writing a feed in each output format. The same feed always gives the same bytes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from feedwright.model.errors import InputError
from feedwright.model.feed import Feed
from feedwright.model.public import public_feed

Writer = Callable[[Feed, str | None], str]
"""Takes a feed and the address at which the result will be published, if there is one."""

_WITHOUT_VIEW = ("json", "yaml", "csv")


class UnknownFormatError(InputError, ValueError):
    code = "bad_format"


@dataclass(frozen=True, slots=True)
class Format:
    write: Writer
    media_type: str
    """Without a charset. Every format is UTF-8."""
    extension: str
    """Without the dot."""


def _built_in(module: str) -> Writer:
    """The writer in `module`, imported on first use so that a command pays for one format only."""

    def write(feed: Feed, public_url: str | None) -> str:
        writer: Writer = import_module(f"{__name__}.{module}").write
        # The other formats are written from a view, which is public already.
        return writer(public_feed(feed) if module in _WITHOUT_VIEW else feed, public_url)

    return write


FORMATS: dict[str, Format] = {
    "json": Format(_built_in("json"), "application/json", "json"),
    "jsonfeed": Format(_built_in("jsonfeed"), "application/feed+json", "json"),
    "rss": Format(_built_in("rss"), "application/rss+xml", "rss"),
    "atom": Format(_built_in("atom"), "application/atom+xml", "atom"),
    "csv": Format(_built_in("csv"), "text/csv", "csv"),
    "html": Format(_built_in("html"), "text/html", "html"),
    "markdown": Format(_built_in("markdown"), "text/markdown", "md"),
    "yaml": Format(_built_in("yaml"), "application/yaml", "yaml"),
}


def find_format(name: str) -> Format:
    try:
        return FORMATS[name.strip().lower()]
    except KeyError:
        raise UnknownFormatError(
            f"There is no format {name!r}.", f"Use one of: {', '.join(FORMATS)}."
        ) from None


def render_feed(feed: Feed, fmt: str, *, public_url: str | None = None) -> str:
    """`feed` as a document in the format `fmt`. `public_url` becomes its link to itself."""
    return find_format(fmt).write(feed, public_url)
