"""Measures specs: the round trip and its speed, healing on real and on changed pages, teaching and choosing.

    python benchmarks/specs.py [--check] [--details] [round-trip] [series] [mutations] [teaching] [choosing]

Only the `tune` pages are read. Of the series' sites there are figures, and no details.
"""

from __future__ import annotations

import argparse
import gzip
import hashlib
import json
import random
import re
import runpy
import sys
import time
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from statistics import fmean, median

import turbohtml

from feedwright.extraction.listing.analysis import analyse
from feedwright.extraction.request import ReadRequest
from feedwright.extraction.spec import Hint, Memory, parse_spec
from feedwright.extraction.spec.applying import apply_spec
from feedwright.extraction.strategies import read_response
from feedwright.model.identity import finish_items
from feedwright.model.links import clean_link
from feedwright.model.options import ReadOptions
from feedwright.model.response import Response
from feedwright.page import Page
from feedwright.settings import Settings

SHARED = Path(__file__).resolve().parents[2] / "shared"
SERIES = {
    "spiegel": "https://www.spiegel.de/wissenschaft/",
    "heise": "https://www.heise.de/security",
    "fr": "https://www.fr.de/wissen/",
    "volksstimme": "https://www.volksstimme.de/kultur",
}
FLOORS = {
    "round trip: same items": 0.97,
    "series: least share of a fresh reading's links": 0.95,
    "series: stories that keep their id": 1.0,
    "mutations: stay right": 0.95,
    "teaching, tune: F1 of 0.9 or more": 0.95,
    "choosing: offered lists that give exactly their links": 1.0,
}
# The aim is 5. This guards what is reached, of which decoding, dates and ids take the most.
CEILINGS = {"round trip: median time to the items, in bare parses": 14.0}
CORE = ("unique_id", "link", "title", "pubdate")
DETAILS = ("description", "image", "author", "categories")


@cache
def scorer():
    return runpy.run_path(str(SHARED / "listings" / "score.py"))


def read(content, url, now, content_type=None, **told):
    headers = {"content-type": content_type} if content_type else {}
    request = ReadRequest(url, Settings(), plugins=(), bridges=(), **{"learn": "learned" in told} | told)
    return read_response(request, Response(url=url, body=content, headers=headers, fetched_at=now))


@dataclass
class Listing:
    name: str
    labels: dict
    content: bytes

    @property
    def options(self):
        return ReadOptions(now=datetime.fromisoformat(self.labels["captured"]))

    def items(self, spec):
        """Less than a feed, which also has the page's title and next page, and the check for decay."""
        page = Page(self.content, self.labels["url"], self.labels["content_type"])
        return finish_items(apply_spec(spec, page, self.options).drafts, page.url)

    def read(self, content=None, **told):
        labels = self.labels
        return read(content or self.content, labels["url"], self.options.now, labels["content_type"], **told)

    def analysis(self):
        return analyse(Page(self.content, self.labels["url"], self.labels["content_type"]), self.options)

    def judge(self, feed):
        return scorer()["judge"](self.name, self.labels, feed, 0)


@cache
def listings(split):
    found = []
    for path in sorted((SHARED / "listings" / "labels").glob("*.json")):
        labels = json.loads(path.read_bytes())
        if labels["split"] == split and labels["items"]:
            page = SHARED / "listings" / "pages" / f"{path.stem}.html.gz"
            found.append(Listing(path.stem, labels, gzip.decompress(page.read_bytes())))
    return found


def best_seconds(work, *arguments):
    times = []
    for _ in range(2):
        start = time.process_time()
        work(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def columns(feed, names):
    return [[item.get(name) for name in names] for item in feed["items"]]


def links_of(extraction):
    return {item["link"] for item in extraction.feed["items"]}


def round_trip(note):
    same, whole, named, lines, ratios = [], [], [], [], defaultdict(list)
    for listing in listings("tune"):
        first = listing.read(explain=True)
        feed, text = first.feed, first.report.spec_yaml
        spec = text and parse_spec(text)
        again = listing.read(spec=spec).feed if spec else None
        same.append(bool(again) and columns(again, CORE) == columns(feed, CORE))
        whole.append(same[-1] and columns(again, DETAILS) == columns(feed, DETAILS))
        if not same[-1]:
            note(f"round trip: {listing.name}")
        if spec:
            named.append(not any(each.infer for each in spec.lists))
            lines.append(text.count("\n"))
            parse = best_seconds(turbohtml.parse, listing.content)
            ratios["to the items"].append(best_seconds(listing.items, spec) / parse)
            ratios["to the feed"].append(best_seconds(partial(listing.read, spec=spec)) / parse)
    return {
        "round trip: same items": fmean(same),
        "round trip: same teasers, images, authors and categories too": fmean(whole),
        "round trip: specs that name every field": fmean(named),
        "round trip: median lines": median(lines),
    } | {f"round trip: median time {name}, in bare parses": median(own) for name, own in ratios.items()}


def series(note):
    shares, ids, warned = [], defaultdict(list), 0
    for site, url in SERIES.items():
        memory = None
        for path in sorted((SHARED / "series" / site).glob("*.html.gz")):
            content = gzip.decompress(path.read_bytes())
            now = datetime.strptime(path.name[:15], "%Y-%m-%dT%H%M").replace(tzinfo=UTC)
            fresh = links_of(read(content, url, now))
            healed = read(content, url, now, learned=memory)
            memory = healed.learned or memory
            items = healed.feed["items"]
            shares.append(len(fresh & {item["link"] for item in items}) / len(fresh) if fresh else 0)
            warned += any("learned again" in text for text in healed.feed["provenance"]["warnings"])
            for item in items:
                ids[item["link"], item["title"]].append(item["unique_id"])
    return {
        "series: least share of a fresh reading's links": min(shares),
        "series: stories that keep their id": fmean(len(set(own)) == 1 for own in ids.values() if own[1:]),
        "series: readings that warn of a new layout": warned,
    }


def rename_classes(document, cards, chance):
    """As a build tool does: every name becomes a hash that says nothing."""
    salt = chance.randbytes(4)
    for element in document.select("[class]"):
        hashes = (
            hashlib.sha256(salt + name.encode()).hexdigest()[:6] for name in element.attr("class").split()
        )
        element.attrs["class"] = " ".join(f"css-{digits}" for digits in hashes)


def wrap_cards(document, cards, chance):
    for card in cards:
        wrapper = turbohtml.Element("div", {"class": "shell"})
        if card.tag in ("li", "dd", "dt", "td"):
            card.wrap_children(wrapper)
        elif card.tag in ("tr", "tbody"):
            for cell in card.select("td"):
                cell.wrap_children(turbohtml.Element("div", {"class": "shell"}))
        else:
            card.wrap(wrapper)


def change_heading_level(document, cards, chance):
    headings = [card for card in cards if re.fullmatch(r"h\d", card.tag)]
    headings += [heading for card in cards for heading in card.select("h1, h2, h3, h4, h5, h6")]
    # A lead story's card may hold the cards of its related stories.
    for heading in dict.fromkeys(headings):
        other = turbohtml.Element(
            f"h{int(heading.tag[1]) % 6 + 1}",
            {name: heading.attr(name) for name in ("class", "id") if heading.attr(name)},
        )
        other.extend(list(heading.children))
        heading.replace_with(other)


def insert_sidebar(document, cards, chance):
    """Five other stories in the list's own markup, before it: the hardest kind to tell from the list."""
    anchor = cards[0].closest("table, ul, ol, dl") or cards[0].parent
    if anchor.tag in ("body", "html"):
        anchor = cards[0]
    words = [word for card in cards for word in card.text.split() if word.isalpha()] or ["story"]
    copies = []
    for number, card in enumerate(cards[:5]):
        copy = re.sub(r'href="[^"]*"', f'href="/popular/another-story-{number}"', card.html)
        copies.append(re.sub(r">[^<>]{25,}<", lambda _: f">{' '.join(chance.choices(words, k=7))}<", copy))
    holder = {"tr": "table", "li": "ul"}.get(cards[0].tag, "div")
    block = f'<{holder} class="{anchor.attr("class") or ""}">{"".join(copies)}</{holder}>'
    anchor.insert_adjacent_html("beforebegin", f'<aside class="sidebar"><h2>Most read</h2>{block}</aside>')


def insert_category_link(document, cards, chance):
    for card in cards:
        name = chance.choice(["Politics", "Culture", "Science and technology", "Local news"])
        link = f'<a class="section-link" href="/section/{name.split()[0].lower()}/">{name}</a> '
        if card.tag == "a":
            card.insert_adjacent_html("beforebegin", link)
        else:
            (card.select_one("td") or card).insert_adjacent_html("afterbegin", link)


MUTATIONS = [rename_classes, wrap_cards, change_heading_level, insert_sidebar, insert_category_link]


def mutated(listing, mutation, chance):
    """The changed page, or None where the change does not apply to it."""
    analysis = listing.analysis()
    cards = list(dict.fromkeys(story.card.node.element for stories in analysis.lists for story in stories))
    document = analysis.page_index.page.document
    before = document.html
    if cards:
        mutation(document, cards, chance)
    return document.html.encode("utf-8-sig", "replace") if document.html != before else None


def outdated(learned):
    """As if every story had been replaced since, so that the look of the list is all that is left to go by."""
    memory = Memory.from_json(learned.memory)
    stories = (own._replace(id="", link=f"{own.link}#old", title=f"{own.title}.") for own in memory.stories)
    return replace(learned, memory=replace(memory, stories=tuple(stories)).to_json())


def mutations(note, per_page):
    results = defaultdict(list)
    for listing in listings("tune"):
        first = listing.read(learn=True)
        feed, memory = first.feed, first.learned
        if not (memory and listing.judge(feed).right):
            continue
        chance = random.Random(listing.name)
        for mutation in chance.sample(MUTATIONS, len(MUTATIONS))[:per_page]:
            if not (content := mutated(listing, mutation, random.Random(listing.name))):
                continue
            healed = listing.read(content, learned=memory).feed
            verdict = listing.judge(healed)
            results["stay right"].append(verdict.right)
            results[f"stay right, {mutation.__name__.replace('_', ' ')}"].append(verdict.right)
            if not verdict.right:
                note(f"{mutation.__name__}: {listing.name}: F1 {verdict.f1:.2f} {verdict.notes[:2]}")
            if per_page == len(MUTATIONS):
                for name, learned in (
                    ("with no story known", outdated(memory)),
                    ("with no memory", None),
                ):
                    results[f"stay right {name}"].append(
                        listing.judge(listing.read(content, learned=learned).feed).right
                    )
    figures = {f"mutations: {name}": fmean(own) for name, own in sorted(results.items())}
    return figures | {"mutations: changed pages": len(results["stay right"])}


def teaching(note, tries):
    taught = []
    for listing in listings("tune"):
        for item in random.Random(listing.name).choices(listing.labels["items"], k=tries):
            verdict = listing.judge(listing.read(hint=Hint(examples=(item["title"],))).feed)
            taught.append(verdict.f1 >= 0.9)
            if not taught[-1]:
                note(f"teaching: {listing.name}: F1 {verdict.f1:.2f} {item['title']!r:.70}")
    return {"teaching, tune: F1 of 0.9 or more": fmean(taught)}


def choosing(note, step):
    """Each list of the report is picked, by its number and by its example, and read from its spec."""
    exact, kept = [], []
    for listing in listings("tune")[::step]:
        choice = listing.analysis().choice
        for cluster in listing.read(explain=True).report.clusters:
            if cluster.links < 2 or not cluster.selectable:
                continue
            links = choice.ranked[cluster.number - 1].links
            # An item whose link only a script knows gets the address of its page.
            wanted = {clean_link(link.url or listing.labels["url"]) for link in links}
            spec = listing.read(hint=Hint(group=cluster.number - 1)).spec
            got = set(map(clean_link, links_of(listing.read(chosen_list=spec)))) if spec else set()
            exact.append(got == wanted)
            if not exact[-1]:
                note(f"choosing: {listing.name}: list {cluster.number}: {len(got)} links for {len(wanted)}")
            if cluster.example and not cluster.chosen:
                taught = listing.read(hint=Hint(examples=(cluster.example,)))
                kept.append(links_of(listing.read(chosen_list=taught.spec)) == links_of(taught))
    return {
        "choosing: offered lists": len(exact),
        "choosing: offered lists that give exactly their links": fmean(exact),
        "choosing: examples whose spec gives the links that they gave": fmean(kept),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help="default: all")
    parser.add_argument(
        "--check", action="store_true", help="fail below the floors; try fewer changes and examples"
    )
    parser.add_argument("--details", action="store_true", help="name the tune pages that fail")
    args = parser.parse_args()
    note = print if args.details else lambda _: None
    parts = {
        "round-trip": lambda: round_trip(note),
        "series": lambda: series(note),
        "mutations": lambda: mutations(note, 2 if args.check else len(MUTATIONS)),
        "teaching": lambda: teaching(note, 1 if args.check else 3),
        "choosing": lambda: choosing(note, 4 if args.check else 1),
    }
    if unknown := set(args.parts) - parts.keys():
        parser.error(f"no such part: {', '.join(unknown)}")
    missed = []
    for part in args.parts or parts:
        for name, value in parts[part]().items():
            print(f"{name:66}{value:8.3f}" if isinstance(value, float) else f"{name:66}{value:8}", flush=True)
            if not FLOORS.get(name, value) <= value <= CEILINGS.get(name, value):
                missed.append(name)
    if args.check and missed:
        sys.exit(f"Missed: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
