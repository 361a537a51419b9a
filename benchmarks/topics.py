"""What topics and grouping cost, as ratios of CPU time within one run.

    python benchmarks/topics.py alerts [--pages FOLDER]
    python benchmarks/topics.py grouping STREAM.jsonl

`alerts` polls and archives the same new stories with no topic and full text on, and with 100 topics that each have
a channel. The pages are made up, unless FOLDER holds saved ones. Their server is another process, and is not counted.
`grouping` repeats a stream of {"title", "teaser"} lines ten times, each time with its rarer words spelled otherwise.
"""

from __future__ import annotations

import argparse
import asyncio
import gzip
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from feedwright import Settings, group_stories
from feedwright.deliver.outlets import Outlets
from feedwright.fetch.fetcher import Fetcher
from feedwright.model.source import SourceEntry, SourceOptions
from feedwright.model.topic import TopicEntry
from feedwright.page.markup import html_to_text
from feedwright.pipeline.steps import Pipeline
from feedwright.run.topics import TopicRunner
from feedwright.store import Store, outbox
from feedwright.store.archive import records
from feedwright.topics.editing import add_topic
from feedwright.watch.poll import Poller
from feedwright.watch.sources import add_source

SOURCES, PER_POLL, ROUNDS, TOPICS = 5, 3, 6, 100
SYLLABLES = ("ba", "de", "fi", "go", "ku", "la", "me", "ni", "so", "tu")
STORIES = SOURCES * PER_POLL * (ROUNDS + 1)


def made_up_page(rng: random.Random) -> bytes:
    def sentence() -> str:
        ranks = (int(30_000 ** rng.random()) for _ in range(15))
        return " ".join("".join(SYLLABLES[int(d)] for d in str(rank)) for rank in ranks)

    text = "".join(f"<p>{sentence().capitalize()}. {sentence().capitalize()}.</p>" for _ in range(20))
    menu = "".join(f'<li><a href="/{n}">Section {n}</a></li>' for n in range(200))
    return (
        f'<html lang="en"><nav><ul>{menu}</ul></nav><article><h1>{sentence()}</h1>{text}</article>'.encode()
    )


def queries(pages: list[bytes], rng: random.Random) -> list[str]:
    """Of words that few stories have, as names are."""
    texts = (html_to_text(page.decode(errors="replace")).lower() for page in pages)
    uses = Counter(word for text in texts for word in set(re.findall(r"\b[a-z]{6,}\b", text)))
    rare = sorted(word for word, count in uses.items() if count <= 2)
    shapes = ["{0}", "{0} OR {1}", '"{0} {1}" OR {2}', "({0} OR {1}) -{2}", "{0}* -title:{1}"]
    return [shapes[n % len(shapes)].format(*rng.sample(rare, 3)) for n in range(TOPICS)]


def publish(site: Path, base: str, round_: int, pages: list[bytes]) -> None:
    for source in range(SOURCES):
        entries = []
        for number in range(
            (round_ * SOURCES + source) * PER_POLL, (round_ * SOURCES + source + 1) * PER_POLL
        ):
            (site / f"{number}.html").write_bytes(pages[number])
            entries.append(f"<item><title>Story {number}</title><link>{base}/{number}.html</link></item>")
        (site / f"{source}.xml").write_text(
            f"<rss><channel><title>Outlet {source}</title>{''.join(entries)}</channel></rss>"
        )


class Watcher:
    def __init__(self, home: Path, base: str, fetcher: Fetcher, wanted: list[str]) -> None:
        hook = {"desk": {"type": "webhook", "url": f"{base}/hook"}}
        settings = Settings(
            home=home,
            channels=hook,
            watch_channels=[],
            per_host_delay=0,
            respect_robots=False,
            allowed_hosts=["127.0.0.1"],
        )
        self.store, self.seconds = Store(settings), 0.0
        outlets = Outlets(settings, fetcher, store=self.store)
        self.poller = Poller(self.store, Pipeline(fetcher), settings, outlets)
        self.runner = TopicRunner(self.poller, outlets, "saved", lambda: None)
        self.runner.finish()
        with self.store.writing() as connection:
            options = SourceOptions(full_text=not wanted)
            entries = (SourceEntry(url=f"{base}/{n}.xml", options=options) for n in range(SOURCES))
            self.ids = [add_source(connection, one, datetime.now(UTC), typed=True).id for one in entries]
            for number, query in enumerate(wanted):
                add_topic(
                    connection, TopicEntry(name=f"Topic {number}", query=query, channels=("desk",)), settings
                )

    async def round(self) -> float:
        started = time.process_time()
        for source_id in self.ids:
            await self.poller.poll(source_id)
        await self.runner.run()
        return time.process_time() - started


def alerts(folder: Path | None) -> None:
    rng = random.Random(1)
    saved = sorted(folder.rglob("*.html*")) if folder else []
    pages = [
        gzip.decompress(one.read_bytes()) if one.suffix == ".gz" else one.read_bytes()
        for one in (rng.sample(saved, STORIES) if saved else [])
    ] or [made_up_page(rng) for _ in range(STORIES)]
    wanted = queries(pages, rng)
    with tempfile.TemporaryDirectory() as name:
        site = Path(name)
        command = [sys.executable, "-u", "-m", "http.server", "0", "--bind", "127.0.0.1", "-d", name]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server:
            try:
                base = re.findall(r"http://[\d.:]+", server.stdout.readline())[0]
                asyncio.run(compare(site, base, pages, wanted))
            finally:
                server.terminate()


async def compare(site: Path, base: str, pages: list[bytes], wanted: list[str]) -> None:
    async with Fetcher() as fetcher:
        plain, topical = Watcher(site / "a", base, fetcher, []), Watcher(site / "b", base, fetcher, wanted)
        for number in range(ROUNDS + 1):
            publish(site, base, number, pages)
            # Whichever goes second finds its words' stems cached, so they take turns.
            for watcher in (plain, topical)[:: -1 if number % 2 else 1]:
                seconds = await watcher.round()
                watcher.seconds += seconds if number else 0
    links = [f"{base}/{number}.html" for number in range(SOURCES * PER_POLL, STORIES)]
    for label, watcher in (("No topic", plain), (f"{TOPICS} topics", topical)):
        with watcher.store, watcher.store.reading() as connection:
            read = sum(one.crawled_at is not None for one in records.by_links(connection, links))
            queued = len(outbox.list_messages(connection))
        print(
            f"{label}: {1000 * watcher.seconds / len(links):.1f} ms a story, {read} archived, {queued} alerts"
        )
    print(f"Ratio: {topical.seconds / plain.seconds:.2f}")


def grouping(stream: Path) -> None:
    rows = [json.loads(line) for line in stream.read_text(encoding="utf-8").splitlines()]
    uses = Counter(
        word for row in rows for word in re.findall(r"\w+", f"{row['title']} {row['teaser']}".lower())
    )

    def respelled(text: str, shift: int) -> str:
        letters = {97 + n: 97 + (n + shift) % 26 for n in range(26)}
        return re.sub(
            r"\w+", lambda w: w[0] if uses[w[0]] > len(rows) / 20 else w[0].translate(letters), text.lower()
        )

    costs = []
    for copies in (1, 10, 1):
        items = [
            {"title": respelled(row["title"], shift), "description": respelled(row["teaser"], shift)}
            for shift in range(copies)
            for row in rows
        ]
        started = time.process_time()
        group_stories(items)
        costs.append(1000 * (time.process_time() - started) / len(items))
        print(f"{len(items):6} items: {costs[-1]:.2f} ms each")
    print(f"Ratio: {2 * costs[1] / (costs[0] + costs[2]):.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(dest="what", required=True)
    commands.add_parser("alerts").add_argument("--pages", type=Path)
    commands.add_parser("grouping").add_argument("stream", type=Path)
    arguments = parser.parse_args()
    if arguments.what == "alerts":
        alerts(arguments.pages)
    else:
        grouping(arguments.stream)
