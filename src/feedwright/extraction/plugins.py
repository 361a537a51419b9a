"""Extractor plugins: which are there, and which one reads a page."""

from __future__ import annotations

import logging
import os
import re
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time
from functools import cache
from pathlib import Path
from typing import Any

from feedwright.formats.view import in_utc, item_image
from feedwright.model.errors import InputError
from feedwright.model.feed import Draft, Enclosure, Feed, Item, Provenance
from feedwright.model.identity import finish_items
from feedwright.model.links import join_link, resolve_link
from feedwright.model.plugins import GROUP_PREFIXES, Plugin, load_plugins
from feedwright.model.response import Response
from feedwright.model.secrets import redact
from feedwright.settings import Settings

log = logging.getLogger(__name__)

_GROUPS = re.compile(rf"(?:{'|'.join(GROUP_PREFIXES)})\.extractors".encode())
_METHODS = ("matches", "extract")


def feed_from(result: Any, url: str) -> Feed:
    if not isinstance(result, Mapping) or not isinstance(result.get("items"), list | tuple):
        raise TypeError("extract() must return a dict with a list under 'items'")
    title, own = _text(result.get("title")) or f"News from {url}", result.get("provenance") or {}
    return Feed(
        title=title,
        language=_text(result.get("language")),
        link=_address(url, result.get("link")) or url,
        description=_text(result.get("description")) or title,
        items=_items(result["items"], url),
        provenance=Provenance(
            source="prefetched",
            strategy="plugin",
            confidence=float(own.get("confidence", 1)),
            warnings=list(map(str, own.get("warnings", ()))),
            effective_url=url,
        ),
        next_url=_address(url, result.get("next_url")),
    )


def _items(entries: Iterable[Any], url: str) -> list[Item]:
    """An id that the plugin gave is kept, since its subscribers know the item by it."""
    drafts = [_draft(entry, url) for entry in entries]
    items = finish_items(drafts, url)
    for item in items:
        item["unique_id"] = item.get("native_id", item["unique_id"])
    return list({item["unique_id"]: item for item in items}.values())


def _draft(entry: Any, url: str) -> Draft:
    if not isinstance(entry, Mapping):
        raise TypeError(f"an item must be a dict, not {type(entry).__name__}")
    link, title, moment = _text(entry.get("link")), _text(entry.get("title")), entry.get("pubdate")
    if not (title or link):
        raise ValueError("an item has neither title nor link")
    if isinstance(moment, date) and not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    categories, fields = entry.get("categories") or [], dict[str, Any](entry)
    return Draft(
        title=title or link or "",
        link=join_link(url, link) if link else None,
        description=_text(entry.get("description")),
        pubdate=in_utc(moment),
        image=_address(url, item_image(fields)),  # type: ignore[arg-type]
        author=_text(entry.get("author")),
        categories=[categories] if isinstance(categories, str) else list(map(str, categories)),
        enclosures=[
            Enclosure(url=address, type=_text(one.get("type")), length=int(one.get("length") or 0) or None)
            for one in entry.get("enclosures") or ()
            if (address := _address(url, one.get("url")))
        ],
        content=_text(entry.get("content")),
        content_kind="html" if entry.get("content_kind") == "html" else "text",
        native_id=_text(entry.get("unique_id")),
        raw_html=_text(entry.get("raw_html")),
    )


def _text(value: object) -> str | None:
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    return None if value is None else str(value).strip() or None


def _address(base: str, value: object) -> str | None:
    href = _text(value)
    return resolve_link(base, href) if href else None


@dataclass(slots=True)
class PluginRun:
    feed: Feed | None = None
    winner: str | None = None
    failures: dict[str, str] = field(default_factory=dict)
    """The cause, by the plugin's name."""
    warnings: list[str] = field(default_factory=list)


def given_plugins(plugins: Iterable[Any]) -> tuple[Plugin, ...]:
    """From a caller's instances, or classes that take no arguments."""
    instances = [plugin() if isinstance(plugin, type) else plugin for plugin in plugins]
    for instance in instances:
        if not all(callable(getattr(instance, method, None)) for method in _METHODS):
            raise InputError(f"The plugin {type(instance).__name__} needs the methods matches and extract.")
    return tuple(Plugin(type(instance).__name__, instance) for instance in instances)


def run_plugins(
    plugins: Iterable[Plugin] | None, url: str, response: Response, settings: Settings
) -> PluginRun:
    """The first that matches `url` and does not fail gives the feed. None stands for the installed ones."""
    if plugins is None:
        plugins = load_plugins("extractors", _METHODS) if _is_any_declared(tuple(sys.path)) else ()
    run = PluginRun()
    for plugin in plugins:
        try:
            if plugin.instance.matches(url):
                result = plugin.instance.extract(url, data=response.body, user_agent=settings.user_agent)
                run.feed, run.winner = feed_from(result, response.url), plugin.name
                break
        except (Exception, SystemExit) as error:  # The boundary that isolates one plugin.
            log.debug("The plugin '%s' raised:", plugin.name, exc_info=True)
            cause = run.failures[plugin.name] = redact(f"{type(error).__name__}: {error}", settings.secrets())
            run.warnings.append(f"Skipped the plugin '{plugin.name}', which failed: {cause}")
    return run


@cache
def _is_any_declared(search_path: tuple[str, ...]) -> bool:
    """A look at the files themselves spares a plain run the 30 ms that importlib.metadata takes."""
    for folder in map(Path, search_path):
        if folder.is_file():
            return True
        with suppress(OSError):
            for name in os.listdir(folder):  # noqa: PTH208 - a Path for each of some hundred names is slow
                if name.lower().endswith("-info"):
                    with suppress(OSError):
                        if _GROUPS.search(Path(folder, name, "entry_points.txt").read_bytes()):
                            return True
    return False
