"""A scan as the dict that the command prints and `FeedsFinder` returns."""

from __future__ import annotations

import shlex
from typing import cast

from feedwright.discover.candidates import Lead, feedtype_of, strongest_first
from feedwright.discover.ranking import FoundFeed
from feedwright.discover.scan import Scan, Site, Substitute
from feedwright.model.links import clean_link
from feedwright.model.scan import ScanItem, ScanResult, Suggestion


def scan_result(scan: Scan, *, entries: bool = False, substitute: bool = False) -> ScanResult:
    """`entries` adds each feed's items. `substitute` lists the best substitute among the feeds."""
    listed = [(_verified(found, scan.site), found.feed) for found in scan.feeds]
    if substitute:
        listed += [(_extracted(best), best.feed) for best in scan.substitutes[:1]]
    if entries:
        for item, feed in listed:
            item["entries"] = feed["items"]
    mentions: dict[str, list[Lead]] = {}
    for lead in scan.unverified:
        mentions.setdefault(clean_link(lead.url), []).append(lead)
    items = [item for item, _ in listed]
    verified = {item["url"] for item in items}
    # Where there are unverified ones, only the doubtful leads were fetched, so those rank below them.
    place = sum(found.is_asked_for for found in scan.feeds)
    items[place:place] = [_unverified(url, leads) for url, leads in mentions.items() if url not in verified]
    result = ScanResult(url=scan.url, items=items)
    if scan.substitutes:
        result["suggestions"] = list(map(_suggestion, scan.substitutes))
    if scan.warnings:
        result["warnings"] = scan.warnings
    if scan.error:
        result["error"] = str(scan.error)
    return result


def _unverified(url: str, leads: list[Lead]) -> ScanItem:
    leads = strongest_first(leads)
    return ScanItem(
        title=next((lead.title for lead in leads if lead.title), url),
        url=url,
        feedtype=leads[0].feedtype,
        source=list(dict.fromkeys(lead.source for lead in leads)),
        confidence=leads[0].confidence,
        verification="unverified",
    )


def _verified(found: FoundFeed, site: Site) -> ScanItem:
    facts, updated = found.facts, found.last_updated
    known = {
        "title": found.title,
        "feedtype": feedtype_of(facts.version),
        "verification": "valid",
        "num_entries": len(found.feed["items"]),
        "language": found.feed["language"],
        "hubs": facts.hubs,
        "self_url": facts.self_url,
        "description": facts.description,
        "version": facts.version,
        "last_updated": updated and updated.isoformat(),
        "velocity": found.velocity,
        "is_podcast": facts.is_podcast,
        "site_name": site.name,
        "site_url": site.url,
        "favicon": site.favicon,
        "content_type": found.content_type,
        "content_length": found.content_length,
        "bozo": facts.bozo,
        "score": found.score,
    }
    stated = {key: value for key, value in known.items() if value not in (None, "", [])}
    return cast(ScanItem, {**_unverified(found.url, found.leads), **stated})


def _extracted(substitute: Substitute) -> ScanItem:
    feed = substitute.feed
    return ScanItem(
        title=feed["title"],
        url=substitute.url,
        feedtype="html" if substitute.kind in ("page", "news-page") else "undefined",
        source=["extraction"],
        confidence=feed["provenance"]["confidence"],
        verification="valid",
        num_entries=len(feed["items"]),
    )


def _suggestion(substitute: Substitute) -> Suggestion:
    return Suggestion(
        kind=substitute.kind,
        title=substitute.feed["title"],
        url=substitute.url,
        num_entries=len(substitute.feed["items"]),
        command=f"feedwright extract {shlex.quote(substitute.url)} -f rss",
    )
