"""When undated items were first seen, for a command that writes Atom and has no store to ask."""

from __future__ import annotations

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from feedwright.formats.atom import entry_times
from feedwright.model.feed import MOST_ITEMS, Feed
from feedwright.pipeline.cache import DiskCache
from feedwright.settings import Settings


def with_first_seen(feed: Feed, fmt: str, settings: Settings, output: Path | None = None) -> Feed:
    """Atom demands a time for every entry. `output` is the file that this feed replaces, if any.

    That file tells the times where the cache is new at each run, as in a scheduled job.
    """
    undated = [item["unique_id"] for item in feed["items"] if not (item["pubdate"] or item.get("revised"))]
    if fmt != "atom" or not undated:
        return feed
    address, cache = feed["provenance"]["effective_url"], DiskCache(settings.cache_path / "seen")
    stored = entry.facts if (entry := cache.get(address)) else {}
    known = stored | _written(output)
    now = datetime.now(UTC).replace(microsecond=0)
    # A second apart, so that a reader that sorts by time keeps the order of the page.
    new = (name for name in undated if name not in known)
    known |= {name: (now - timedelta(seconds=place)).isoformat() for place, name in enumerate(new)}
    times = {name: known[name] for name in undated}
    if any(stored.get(name) != time for name, time in times.items()):
        earlier = [(name, time) for name, time in stored.items() if name not in times]
        cache.put(address, address, dict(earlier[-MOST_ITEMS:]) | times, b"")
    items = [item.copy() for item in feed["items"]]
    for item in items:
        if time := times.get(item["unique_id"]):
            item["revised"] = datetime.fromisoformat(time)
    return {**feed, "items": items}


def _written(output: Path | None) -> dict[str, str]:
    with suppress(OSError):
        if output and output.is_file():
            return entry_times(output.read_bytes())
    return {}
