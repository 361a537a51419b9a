"""The feeds found on one or more sites, as a document."""

from __future__ import annotations

from collections.abc import Sequence

from feedwright.formats import UnknownFormatError, render_feed
from feedwright.model.feed import Draft, Feed, Provenance
from feedwright.model.identity import finish_items
from feedwright.model.scan import ScanItem, ScanResult

SCAN_FORMATS = ("json", "rss", "atom", "csv", "opml")
_COLUMNS = ("title", "url", "feedtype", "num_entries", "language", "confidence")
_SUMMARY = {"feedtype": "type", "num_entries": "entries", "language": "language", "confidence": "confidence"}


def render_scan(results: ScanResult | Sequence[ScanResult], fmt: str, public_url: str | None = None) -> str:
    """Several results are an array in JSON, and one list of feeds in the other formats."""
    from feedwright.formats.csv import to_csv
    from feedwright.formats.json import to_json
    from feedwright.formats.opml import Outline, write_opml

    scans = list(results) if isinstance(results, Sequence) else [results]
    items = list({item["url"]: item for scan in scans for item in scan["items"]}.values())
    title = f"Feeds found on {', '.join(scan['url'] for scan in scans)}"
    match name := fmt.strip().lower():
        case "json":
            return to_json(results, indent=2) + "\n"
        case "csv":
            return to_csv(_COLUMNS, (map(item.get, _COLUMNS) for item in items))
        case "opml":
            outlines = (Outline(i["url"], i["title"], i.get("site_url"), i.get("description")) for i in items)
            return write_opml(outlines, title)
        case "rss" | "atom":
            return render_feed(
                _as_feed(items, title, scans[0]["url"] if scans else ""), name, public_url=public_url
            )
    raise UnknownFormatError(
        f"There is no format {fmt!r} for a scan.", f"Use one of: {', '.join(SCAN_FORMATS)}."
    )


def _as_feed(items: list[ScanItem], title: str, url: str) -> Feed:
    drafts = [Draft(title=item["title"], link=item["url"], description=_summary(item)) for item in items]
    entries = finish_items(drafts, url)
    for entry in entries:
        entry["unique_id"] = entry["link"]
    return Feed(
        title=title,
        language="en",
        link=url,
        description=title,
        items=entries,
        provenance=Provenance(source=url, strategy="scan", confidence=1, warnings=[], effective_url=url),
        next_url=None,
    )


def _summary(item: ScanItem) -> str:
    return "; ".join(f"{label}: {item.get(key)}" for key, label in _SUMMARY.items() if key in item)
