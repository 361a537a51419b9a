"""Writes every real shared feed as RSS, Atom and JSON Feed, and reports by field what a reader loses.

    python benchmarks/round_trip.py [--details] [--check]

feedparser reads the original and the XML, and `json` the JSON Feed. A value counts where the original has
it, and survives if the written entry that is most like its entry has it too. Links are compared without
tracking parameters, and a click counter's link by the address that it names. Text survives if every word does.
Pictures that differ only in query are one, and a thumbnail counts where no larger picture is attached.
"""

from __future__ import annotations

import argparse
import html
import json
import re
import sys
from collections import Counter, defaultdict
from datetime import UTC, datetime
from urllib.parse import unquote, urljoin

import feedparser
import lxml.html
from native_feeds import OPTIONS, URL, real_feeds

from feedwright.extraction.native import read_feed
from feedwright.formats import render_feed
from feedwright.model.errors import ContentError
from feedwright.model.links import clean_link

FIELDS = ("links", "titles", "dates", "authors", "categories", "enclosures", "pictures", "text")
FORMATS = ("rss", "atom", "jsonfeed")
FLOOR = 0.99
TAG = re.compile(
    r"<(script|style|svg|iframe|button|select)\b.*?</\1>|<!--.*?-->|</?[a-zA-Z][^<>]*>", re.DOTALL
)


def words(markup):
    root = lxml.html.fragment_fromstring(re.sub("[\x00-\x08\x0b-\x1f]", " ", markup), create_parent=True)
    texts = root.xpath("//text()[not(ancestor::script|ancestor::style|ancestor::svg)] | //img/@alt")
    return set(re.findall(r"\w+", " ".join(texts)))


def letters(text):
    return "".join(re.findall(r"\w+", html.unescape(TAG.sub("", text))))


def address(href, base):
    return unquote(clean_link(urljoin(base, html.unescape(href.strip())))).partition("://")[2].rstrip("/")


def pictures_in(markup):
    """Counters and emoji are no pictures."""
    if "<img" not in markup:
        return []
    return [
        image.get("src")
        for image in lxml.html.fragment_fromstring(markup, create_parent=True).iter("img")
        if not image.get("src", "data:").startswith("data:")
        and image.get("width") not in ("0", "1")
        and not re.search("emoji|smiley", image.get("class", ""))
    ]


def entry_of(link, title, date, authors, categories, files, pictures, body):
    base = urljoin(URL, link or "")
    fields = {
        "links": {address(link, URL)} if link else set(),
        "titles": {letters(title)},
        "dates": {date},
        "authors": set(map(letters, authors)),
        "categories": set(map(letters, categories)),
        "enclosures": {address(file, URL) for file in files if file},
        "pictures": {
            address(picture, base).partition("?")[0] for picture in [*pictures, *pictures_in(body)] if picture
        },
        "text": words(body),
    }
    return {name: set(filter(None, values)) for name, values in fields.items()}


def from_xml(document):
    for entry in feedparser.parse(document, sanitize_html=False, resolve_relative_uris=False).entries:
        date = dict.get(entry, "published_parsed") or dict.get(entry, "updated_parsed")
        media = [each for each in entry.get("media_content", []) if "gravatar" not in each.get("url", "")]
        images = [each for each in media if "image" in each.get("medium", "") + each.get("type", "")]
        files = [each.get("href") for each in entry.get("enclosures", [])]
        thumbnails = sorted(entry.get("media_thumbnail", []), key=lambda each: -int(each.get("width") or 0))
        parts = entry.get("content") or [entry.get("summary_detail") or {"value": entry.get("summary", "")}]
        yield entry_of(
            entry.get("feedburner_origlink") or entry.get("link"),
            entry.get("title", ""),
            date and tuple(date[:6]),
            [each.get("name", "") for each in entry.get("authors", [])],
            [each.get("label") or each["term"] or "" for each in entry.get("tags", [])],
            [entry["feedburner_origenclosurelink"]] if "feedburner_origenclosurelink" in entry else files,
            [each.get("url") for each in images or thumbnails[:1]],
            " ".join(
                html.escape(part["value"]) if part.get("type") == "text/plain" else part["value"]
                for part in parts
            ),
        ) | {
            "summary": words(entry.get("summary", "")),
            "media": {address(m.get("url", ""), URL) for m in media},
        }


def from_json(document):
    for item in json.loads(document)["items"]:
        date = item.get("date_published")
        yield entry_of(
            item.get("url"),
            item.get("title", ""),
            date and datetime.fromisoformat(date).astimezone(UTC).timetuple()[:6],
            [each.get("name", "") for each in item.get("authors") or [item.get("author", {})]],
            item.get("tags", []),
            [each["url"] for each in item.get("attachments", [])],
            [item.get("image")],
            item.get("content_html") or html.escape(item.get("content_text", "")),
        ) | {"summary": words(html.escape(item.get("summary", ""))), "media": set()}


def lost(field, before, after):
    if field == "authors":
        return {name for name in before[field] if name not in "".join(after[field])}
    if field == "text":
        # Words in neighbouring spans are one run of letters once the spans are gone.
        kept = " ".join(after["text"] | after["summary"])
        return {word for word in before["text"] - after["text"] if word not in kept}
    also = {
        "pictures": {file.partition("?")[0] for file in after["enclosures"]},
        "enclosures": after["media"],
    }
    return before[field] - after[field] - also.get(field, set())


def measure(details):
    totals, losses = Counter(), defaultdict(Counter)
    for name, content in real_feeds().items():
        is_json = content.lstrip().startswith(b"{")
        originals = list(from_json(content) if is_json else from_xml(content))
        try:
            feed = read_feed(content, URL, None, OPTIONS)
        except ContentError:
            feed = {"items": []}
        for entry in originals:
            totals.update(
                {field: bool(entry[field]) if field == "text" else len(entry[field]) for field in FIELDS}
            )
        for fmt in FORMATS:
            document = render_feed(feed, fmt).encode()
            written = list(from_json(document) if fmt == "jsonfeed" else from_xml(document))
            for before in originals:
                after = max(
                    written,
                    key=lambda each: sum(bool(each[field] & before[field]) for field in FIELDS[:3]),
                    default=defaultdict(set),
                )
                for field in FIELDS:
                    if missing := lost(field, before, after):
                        losses[fmt][field] += 1 if field == "text" else len(missing)
                        if details:
                            print(name, fmt, field, sorted(missing)[:3])
    return totals, losses


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--details", action="store_true", help="print what is lost of each entry")
    parser.add_argument("--check", action="store_true", help=f"exit with 1 if a share is below {FLOOR}")
    arguments = parser.parse_args()
    totals, losses = measure(arguments.details)
    print(f"{'field':<12}{'values':>8}" + "".join(f"{fmt:>10}" for fmt in FORMATS))
    lowest = 1
    for field in FIELDS:
        shares = [1 - losses[fmt][field] / totals[field] for fmt in FORMATS]
        print(f"{field:<12}{totals[field]:>8}" + "".join(f"{share:>10.2%}" for share in shares))
        lowest = min(lowest, *shares)
    return int(arguments.check and lowest < FLOOR)


if __name__ == "__main__":
    sys.exit(main())
