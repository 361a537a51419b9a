"""A scan as the dict that the command prints and `FeedsFinder` returns."""

from __future__ import annotations

import shlex
from typing import cast

from feedwright.discover.candidates import Candidate, feedtype_of, strongest_first
from feedwright.discover.ranking import VerifiedFeed
from feedwright.discover.scan import Scan, Site, Substitute
from feedwright.model.links import clean_link
from feedwright.model.scan import ScanItem, ScanResult, Suggestion
from feedwright.model.secrets import redact


def scan_result(
    scan: Scan, *, entries: bool = False, substitute: bool = False, for_screen: bool = False
) -> ScanResult:
    """`entries` adds each feed's items. `substitute` lists the best substitute among the feeds.

    `for_screen` words an error for someone who has no terminal.
    """
    listed = [(_verified(found, scan.site), found.feed) for found in scan.feeds]
    if substitute:
        listed += [(_extracted(best), best.feed) for best in scan.substitutes[:1]]
    if entries:
        for item, feed in listed:
            item["entries"] = feed["items"]
    mentions: dict[str, list[Candidate]] = {}
    for candidate in scan.unverified:
        mentions.setdefault(clean_link(candidate.url), []).append(candidate)
    items = [item for item, _ in listed]
    verified = {item["url"] for item in items}
    # Where there are unverified ones, only the doubtful candidates were fetched, so those rank below them.
    place = sum(found.is_asked_for for found in scan.feeds)
    items[place:place] = [
        _unverified(url, candidates) for url, candidates in mentions.items() if url not in verified
    ]
    result = ScanResult(url=scan.url, items=items)
    if scan.substitutes:
        result["suggestions"] = list(map(_suggestion, scan.substitutes))
    if (
        warnings := [f"The site's robots.txt forbids its feed {redact(url)}." for url in scan.forbidden]
        + scan.warnings
    ):
        result["warnings"] = warnings
    if error := scan.error:
        result["error"] = f"{error.message} {error.remedy if for_screen else error.hint}".strip()
    return result


def _unverified(url: str, candidates: list[Candidate]) -> ScanItem:
    candidates = strongest_first(candidates)
    return ScanItem(
        title=next((candidate.title for candidate in candidates if candidate.title), url),
        url=url,
        feedtype=candidates[0].feedtype,
        source=list(dict.fromkeys(candidate.source for candidate in candidates)),
        confidence=candidates[0].confidence,
        verification="unverified",
    )


def _verified(found: VerifiedFeed, site: Site) -> ScanItem:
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
    return cast(ScanItem, {**_unverified(found.url, found.candidates), **stated})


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
