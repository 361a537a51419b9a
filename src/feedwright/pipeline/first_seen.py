"""When undated items were first seen, for a caller that writes Atom and has no store to ask."""

from __future__ import annotations

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from feedwright.formats.atom import entry_times
from feedwright.formats.view import view_item
from feedwright.model.feed import MOST_ITEMS, Feed
from feedwright.pipeline.cache import DiskCache
from feedwright.settings import Settings


def with_first_seen(
    feed: Feed, fmt: str, settings: Settings | None = None, output: Path | None = None
) -> Feed:
    """Atom demands a time for every entry. `output` is the file that this feed replaces, if any.

    That file tells the times where the cache is new at each run, as in a scheduled job.
    """
    if fmt != "atom":
        return feed
    items = [item.copy() for item in feed.get("items", ())]
    # A program's own feed may lack any key.
    undated = [
        (view_item(one, "").id, one) for one in items if not (one.get("pubdate") or one.get("revised"))
    ]
    if not undated:
        return feed
    provenance = feed.get("provenance")
    address = (provenance and provenance.get("effective_url")) or feed.get("link") or ""
    cache = DiskCache((settings or Settings.resolve()).cache_path / "seen")
    stored = entry.facts if (entry := cache.get(address)) else {}
    known = stored | _written(output)
    now = datetime.now(UTC).replace(microsecond=0)
    # A second apart, so that a reader that sorts by time keeps the order of the page.
    new = (name for name, _ in undated if name not in known)
    known |= {name: (now - timedelta(seconds=place)).isoformat() for place, name in enumerate(new)}
    times = {name: known[name] for name, _ in undated}
    if any(stored.get(name) != time for name, time in times.items()):
        earlier = [(name, time) for name, time in stored.items() if name not in times]
        cache.put(address, address, dict(earlier[-MOST_ITEMS:]) | times, b"")
    for name, item in undated:
        item["revised"] = datetime.fromisoformat(times[name])
    return {**feed, "items": items}


def _written(output: Path | None) -> dict[str, str]:
    with suppress(OSError):
        if output and output.is_file():
            return entry_times(output.read_bytes())
    return {}
