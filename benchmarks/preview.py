"""Whether the web app's preview is the feed that its link gives, on real listings served on loopback.

python benchmarks/preview.py [--sample N]

For each `tune` listing and each set of choices, the preview's cards are compared with the served feed's
items, in order. Then every list that the picker offers is chosen, and its feed must have that list's links.
Exits with 1 if anything differs.
"""

import argparse
import gzip
import random
import re
import sys
import tempfile
from collections import Counter
from html import unescape
from pathlib import Path
from urllib.parse import urlencode, urljoin

CHECKOUT = Path(__file__).resolve().parents[1]
sys.path.append(str(CHECKOUT))

from benchmarks.end_to_end import LISTINGS, tune_listings  # noqa: E402
from tests.support.origin import Origin  # noqa: E402
from tests.support.server import serving  # noqa: E402

CHOICES = [{}, {"limit": 3}, {"since": "2023-01-01"}, {"include": "e", "limit": 5}, {"exclude": "title:a"}]
AS_PAGE = {"Accept": "text/html"}
CARD = re.compile(r'class="headline"><a[^>]*>(.*?)</a>', re.DOTALL)
LINK = re.compile(r'value="([^"]*/feed\?[^"]*)"')
OFFER = re.compile(
    r'class="name">([\d,]+) links?(?:(?!</section>).)*?href="([^"]*)"[^>]*>Use this list', re.DOTALL
)
MOST_CARDS = 60


def preview_and_feed(server, address):
    """The titles on the page, and the items behind its link. None where it gives no link."""
    page = server.get(address, AS_PAGE).text
    if link := LINK.search(page):
        items = server.get(unescape(link[1]) + "&format=json").json().get("items", [])
        return list(map(unescape, CARD.findall(page))), items
    return None


def check(server, url, counts):
    for choices in CHOICES:
        if both := preview_and_feed(server, "/?" + urlencode({"url": url, **choices})):
            is_same = both[0] == [item["title"] for item in both[1][:MOST_CARDS]]
            counts["previews", is_same] += 1
            if not is_same:
                yield f"differs with {choices}"
    for size, address in OFFER.findall(server.get("/pick?" + urlencode({"url": url}), AS_PAGE).text):
        shown, items = preview_and_feed(server, urljoin("/", unescape(address))) or ([], [])
        expected = min(int(size.replace(",", "")), server.context.settings.feed_max_items)
        # A page may list one link under two titles, and an entry may have no link of its own.
        links = {item["unique_id"] if item["link"] == url else item["link"] for item in items}
        is_same = len(links) == expected and shown == [item["title"] for item in items[:MOST_CARDS]]
        counts["lists", is_same] += 1
        if not is_same:
            yield f"a list of {size} links gives {len(links)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, help="Take this many listings, the same each time.")
    listings, sample = tune_listings(), parser.parse_args().sample
    counts = Counter()
    # The server may reach only 127.0.0.1, so the pages' real addresses are never followed.
    with tempfile.TemporaryDirectory() as home, serving(home) as server, Origin() as origin:
        for name, label in random.Random(1).sample(listings, sample) if sample else listings:
            page = gzip.decompress((LISTINGS / "pages" / f"{name}.html.gz").read_bytes())
            url = origin.serve(f"/{name}", page, content_type=label["content_type"] or "text/html")
            for fault in check(server, url, counts):
                print(f"{name}: {fault}")
    for kind in ("previews", "lists"):
        print(f"{kind}: {counts[kind, True]} of {counts[kind, True] + counts[kind, False]} are the same")
    return not counts["previews", True] or any(count for (_, is_same), count in counts.items() if not is_same)


if __name__ == "__main__":
    sys.exit(main())
