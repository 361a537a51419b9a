"""Reads every shared feed, and compares titles, links, dates and speed with feedparser's.

    python benchmarks/native_feeds.py [--details] [--check] [--newsworker PYTHON]

No entry is set aside: where feedparser is the one that is wrong, that counts as a disagreement too.
"""

from __future__ import annotations

import argparse
import gzip
import html
import json
import re
import subprocess
import sys
import tarfile
import time
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import unquote, urljoin

import feedparser

from feedwright.extraction.native import looks_like_feed, read_feed
from feedwright.model.errors import ContentError
from feedwright.model.links import clean_link
from feedwright.model.options import ReadOptions

DATA = Path(__file__).resolve().parents[2] / "shared" / "feeds"
URL = "https://feeds.example/feed"
OPTIONS = ReadOptions(now=datetime(2026, 12, 25, tzinfo=UTC))
FLOORS = {"real": 0.99, "suite": 0.80}

NEWSWORKER_IDS = """
import gzip, json, sys, tempfile
from newsworker.service import FeedService
from newsworker.settings import Settings
with tempfile.TemporaryDirectory() as folder:
    service = FeedService(Settings(cache_dir=folder), use_cache=False)
    feeds = {path: service.get_feed(sys.argv[1], data=gzip.open(path).read()) for path in sys.argv[2:]}
print(json.dumps({p: [i["unique_id"] for i in f["items"]] for p, f in feeds.items() if "native_format" in f}))
"""


def real_feeds():
    return {path.name: gzip.decompress(path.read_bytes()) for path in sorted((DATA / "real").iterdir())}


def suite_feeds():
    with tarfile.open(DATA / "feedparser-suite.tar.gz") as archive:
        return {member.name: archive.extractfile(member).read() for member in archive if member.isfile()}


def their_fields(entry):
    """The title, link and date that feedparser found, each left out where it found none."""
    title = entry.get("title", "")
    if "html" in entry.get("title_detail", {}).get("type", ""):
        title = html.unescape(re.sub(r"<[^>]*>", "", title))
    # feedparser gives the story's own address beside FeedBurner's redirect.
    address = entry.get("feedburner_origlink") or entry.get("link")
    link = address and unquote(clean_link(urljoin(URL, address))).rstrip("/")
    date = dict.get(entry, "published_parsed") or dict.get(entry, "updated_parsed")
    fields = {"title": " ".join(title.split()), "link": link, "date": date and tuple(date[:6])}
    return {name: value for name, value in fields.items() if value}


def our_fields(item):
    date = item["pubdate"] and item["pubdate"].timetuple()[:6]
    return {"title": item["title"], "link": unquote(item["link"]).rstrip("/"), "date": date}


def disagreements(items, entries):
    """For each of feedparser's entries that has a title, a link or a date, how ours differs."""
    ours = [our_fields(item) for item in items]
    for theirs in filter(None, map(their_fields, entries)):
        # Matched by likeness and not by position, since repeated entries are given once.
        differences = [
            {name: (mine[name], value) for name, value in theirs.items() if mine[name] != value}
            for mine in ours
        ]
        yield min(differences, key=len, default={"missing": theirs})


def measure(feeds, details):
    counts = Counter(files=len(feeds))
    for name, content in feeds.items():
        started = time.process_time()
        try:
            items = read_feed(content, URL, None, OPTIONS)["items"]
            counts["unrecognised"] += not looks_like_feed(content, None)
        except ContentError as error:
            items = []
            counts["refused"] += 1
            if details:
                print(f"{name}: refused: {error.message}")
        between = time.process_time()
        try:
            entries = feedparser.parse(content).entries
        except (ValueError, LookupError):
            entries = []
        counts["our_seconds"] += between - started
        counts["their_seconds"] += time.process_time() - between
        for difference in disagreements(items, entries):
            counts["entries"] += 1
            counts["agreed"] += not difference
            if difference and details:
                print(f"{name}: (ours, feedparser's) {difference}")
    return counts


def compare_ids(python):
    paths = sorted(map(str, (DATA / "real").iterdir()))
    run = subprocess.run(
        [python, "-c", NEWSWORKER_IDS, URL, *paths], capture_output=True, check=True, timeout=600
    )
    kept = total = 0
    for path, ids in json.loads(run.stdout).items():
        items = read_feed(gzip.decompress(Path(path).read_bytes()), URL, None, OPTIONS)["items"]
        same = len(set(ids) & {item["unique_id"] for item in items})
        kept, total = kept + same, total + len(set(ids))
        if same < len(set(ids)):
            print(f"{Path(path).name}: {len(set(ids)) - same} ids differ")
    print(f"ids: {kept} of newsworker's {total} are ours too")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--details", action="store_true", help="print each disagreement and refusal")
    parser.add_argument("--check", action="store_true", help="exit with 1 if agreement is below its floor")
    parser.add_argument("--newsworker", metavar="PYTHON", help="also compare ids with this interpreter's")
    arguments = parser.parse_args()
    failed = False
    for name, feeds in (("real", real_feeds()), ("suite", suite_feeds())):
        counts = measure(feeds, arguments.details)
        share = counts["agreed"] / counts["entries"]
        print(
            f"{name}: {counts['files']} files, {counts['refused']} refused, "
            f"{counts['unrecognised']} read but not recognised; "
            f"{counts['agreed']} of {counts['entries']} entries agree ({share:.2%}); "
            f"{counts['their_seconds'] / counts['our_seconds']:.1f} times feedparser's speed"
        )
        failed |= share < FLOORS[name] or counts["unrecognised"] > 0
    if arguments.newsworker:
        compare_ids(arguments.newsworker)
    return int(failed and arguments.check)


if __name__ == "__main__":
    sys.exit(main())
