"""Finds the feeds of local sites, beside feedsearch-crawler and newsworker, and of the saved listings.

    python benchmarks/discovery.py [--feedsearch PYTHON] [--newsworker PYTHON] [--details] [--check]

Every tool verifies what it finds and may read sitemaps. Pauses between requests are turned off, and time is
taken inside the tool's process, after its imports. Requests are counted by the server.
"""

from __future__ import annotations

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urljoin

import lxml.html

from feedwright import Settings
from feedwright.api.newsworker import FeedsFinder
from feedwright.model.links import clean_link

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.support.feed_sites import SITES, install  # noqa: E402
from tests.support.origin import Origin  # noqa: E402

LISTINGS = ROOT.parent / "shared" / "listings"
FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json", "application/rdf+xml")
# What feedsearch-crawler 2.1.7 asks of these sites, for when it is not run.
RECORDED_PEER_REQUESTS = 1102

SEARCH = """
from {package} import search
{setup}
def find(url):
    feeds = search(url, try_urls=True, delay=0, requests_per_host_per_sec=10000, **extra)
    return [str(feed.url) for feed in feeds]
"""
SCAN = """
from {finder} import FeedsFinder
from {settings} import Settings
def find(url):
    finder = FeedsFinder(Settings(block_private_hosts=False))
    result = finder.find_feeds(url, noverify=False, include_sitemap=True)
    return [item["url"] for item in result["items"] if item["verification"] == "valid"]
"""
DRIVER = """
import json, sys, time
results = []
for url in sys.argv[1:]:
    start = time.perf_counter()
    results.append([find(url), time.perf_counter() - start])
print(json.dumps(results))
"""
OUR_SETUP = "from feedwright import Settings\nextra = {'settings': Settings(block_private_hosts=False)}"
OUR_SEARCH, OUR_SCAN, FEEDSEARCH = "Feedwright search", "Feedwright scan", "feedsearch-crawler"


@dataclass
class Tally:
    found: set = field(default_factory=set)
    """Pairs of a site and one of its feeds."""
    false: list = field(default_factory=list)
    repeated: int = 0
    ranked_right: int = 0
    requests: int = 0
    seconds: float = 0


def measure(python, program):
    tally = Tally()
    with ExitStack() as stack:
        origins = [stack.enter_context(Origin()) for _ in SITES]
        for origin, site in zip(origins, SITES.values(), strict=True):
            install(origin, site.routes)
        urls = [origin.url(site.start) for origin, site in zip(origins, SITES.values(), strict=True)]
        home = stack.enter_context(tempfile.TemporaryDirectory())
        command = [python, "-c", program + DRIVER, *urls]
        done = subprocess.run(command, stdout=subprocess.PIPE, env={"HOME": home}, check=True, timeout=600)
        tally.requests = sum(len(origin.requests) for origin in origins)
    for (name, site), (offered, seconds) in zip(SITES.items(), json.loads(done.stdout), strict=True):
        feeds = [feed for url in offered if (feed := site.feed_at(url))]
        tally.found |= {(name, feed) for feed in feeds}
        tally.false += [(name, url) for url in offered if not site.feed_at(url)]
        tally.repeated += len(feeds) - len(set(feeds))
        tally.ranked_right += bool(site.first) and feeds[:1] == [site.first]
        tally.seconds += seconds
    return tally


def compare(arguments):
    """Prints the table, and returns what falls short."""
    tools = {
        OUR_SEARCH: (sys.executable, SEARCH.format(package="feedwright.api.feedsearch", setup=OUR_SETUP)),
        OUR_SCAN: (sys.executable, SCAN.format(finder="feedwright.api.newsworker", settings="feedwright")),
        FEEDSEARCH: (arguments.feedsearch, SEARCH.format(package="feedsearch_crawler", setup="extra = {}")),
        "newsworker": (
            arguments.newsworker,
            SCAN.format(finder="newsworker.finder", settings="newsworker.settings"),
        ),
    }
    tallies = {name: measure(python, program) for name, (python, program) in tools.items() if python}
    every_feed = {(name, feed) for name, site in SITES.items() for feed in site.feeds}
    rankings = sum(bool(site.first) for site in SITES.values())
    print(f"{len(SITES)} sites with {len(every_feed)} feeds\n")
    print("| Tool | Found | False | Repeated | Right one first | Requests | Seconds |\n" + "|---" * 7 + "|")
    for name, tally in tallies.items():
        first = f"{tally.ranked_right} of {rankings}"
        cells = (
            len(tally.found),
            len(tally.false),
            tally.repeated,
            first,
            tally.requests,
            f"{tally.seconds:.2f}",
        )
        print(f"| {name} | {' | '.join(map(str, cells))} |")
    if arguments.details:
        for name, tally in tallies.items():
            print(f"\n{name} misses {sorted(every_feed - tally.found)}\nand wrongly offers {tally.false}")
    return shortfalls(tallies, every_feed, rankings)


def shortfalls(tallies, every_feed, rankings):
    budget = tallies[FEEDSEARCH].requests if FEEDSEARCH in tallies else RECORDED_PEER_REQUESTS
    # A scan guesses only where nothing has turned up.
    beyond_scan = {("unlinked beside a declared one", "Atom")}
    faults = []
    for name, wanted in ((OUR_SEARCH, every_feed), (OUR_SCAN, every_feed - beyond_scan)):
        tally = tallies[name]
        faults += [f"{name} misses {feed} on: {site}" for site, feed in wanted - tally.found]
        faults += [f"{name} wrongly offers {url} on: {site}" for site, url in tally.false]
        if tally.repeated or tally.ranked_right < rankings:
            faults.append(f"{name} repeats a feed or ranks the wrong one first")
        if tally.requests > budget:
            faults.append(f"{name} makes {tally.requests} requests, against feedsearch-crawler's {budget}")
    return faults


def declared_feeds(content, url):
    """Read with another parser than the product's."""
    root = lxml.html.fromstring(content)
    base = urljoin(url, next(iter(root.xpath("//base/@href")), ""))
    return {
        urljoin(base, link.get("href").strip())
        for link in root.xpath("//link[normalize-space(@href)]")
        if "alternate" in link.get("rel", "").lower().split()
        and link.get("type", "").strip().lower().startswith(FEED_TYPES)
    }


def check_listings():
    """Serves each `tune` listing. Its links are real, so every host but the server's is refused."""
    finder, faults, pages, declared = FeedsFinder(Settings(allowed_hosts=["127.0.0.1"])), [], 0, 0
    for path in sorted((LISTINGS / "labels").glob("*.json")):
        labels = json.loads(path.read_text())
        if labels["split"] != "tune":
            continue
        content = gzip.decompress((LISTINGS / "pages" / f"{path.stem}.html.gz").read_bytes())
        with Origin() as origin:
            url = origin.serve("/", content, content_type=labels["content_type"])
            candidates = {plain(item["url"]) for item in finder.find_feeds(url)["items"]}
        wanted = set(map(plain, declared_feeds(content, url)))
        faults += [f"{path.stem}: {feed} is no candidate" for feed in wanted - candidates]
        pages, declared = pages + 1, declared + len(wanted)
    print(f"\n{pages} listings declare {declared} feeds, and {declared - len(faults)} became candidates")
    return faults


def plain(url):
    return unquote(clean_link(url)).partition("#")[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--feedsearch", metavar="PYTHON", help="an interpreter that has feedsearch-crawler")
    parser.add_argument("--newsworker", metavar="PYTHON", help="an interpreter that has newsworker")
    parser.add_argument("--details", action="store_true", help="list each tool's misses")
    parser.add_argument("--check", action="store_true", help="exit with 1 if Feedwright falls short")
    arguments = parser.parse_args()
    faults = compare(arguments)
    if LISTINGS.is_dir():
        faults += check_listings()
    else:
        print(f"\nThe saved listings were not checked: {LISTINGS} is missing.")
    print(*faults, sep="\n")
    return bool(faults and arguments.check)


if __name__ == "__main__":
    sys.exit(main())
