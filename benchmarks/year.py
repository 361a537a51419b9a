"""Watch sources for a year on a driven clock, with mishaps at random, against a record of what was published.

    python benchmarks/year.py [--days 365] [--sources 20] [--seed 1] [--cron-hours 12] [--mishaps 1.0]

The fetcher, the readers, the poll, the SQLite store, the sender and the webhook channel are the real ones.
A function stands in for the network, and a loop that runs twice a day for `watch --due` under cron.
Each site meets a mishap about every two weeks, and so does the machine or its channel. The last days are calm.

Exits with 1 if a story that a page listed is lost, an old item or an advert is sent, or a story repeats
without a kill, a full disk or a time-out at its delivery. Those whose title, link and text all changed at
once cannot be known again, and are counted apart.
"""

import argparse
import asyncio
import json
import logging
import random
import re
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlsplit

sys.path.insert(0, str(Path(__file__).parent.parent))

from benchmarks.year_of_sites import ADVERTS, MISHAPS, Site
from feedwright.deliver.outlets import Outlets
from feedwright.deliver.sender import Sender
from feedwright.model.fetch_errors import DnsError, FetchTimeoutError, HostBusyError
from feedwright.model.source import SourceEntry
from feedwright.pipeline.steps import Pipeline
from feedwright.settings import Settings
from feedwright.store import Store, StoreError, outbox, sources
from feedwright.watch.history import prune
from feedwright.watch.poll import Poller
from feedwright.watch.sources import add_source
from tests.support.wire import wired_fetcher

START, TICK = datetime(2025, 1, 6, tzinfo=UTC), timedelta(hours=1)
TICKS_A_DAY, CALM_DAYS, DAYS_PER_MISHAP = 24, 3, 14
RECEIVER, SLOW_HOST = "127.0.0.1", "127.0.1.1"
"""The last three sites share a host with a long Crawl-delay."""
OWN_MISHAPS = {
    "network down": (2, 48),
    "clock ahead": (6, 30),
    "upgrade": (0, 0),
    "overlapping runs": (12, 48),
    "channel down": (1, 72),
    "token refused": (1, 72),
    "address mistyped": (1, 72),
    "time-out": (0, 0),
    "kill": (0, 0),
    "full disk": (0, 0),
}
AT_NEXT_DELIVERY = ("time-out", "kill", "full disk")


class Killed(BaseException):
    """Nothing in the watcher catches it, so nothing more is written."""


class InlineExecutor(ThreadPoolExecutor):
    """Spares the threads, whose order no seed decides."""

    def submit(self, function, /, *args, **named):
        future = Future()
        try:
            future.set_result(function(*args, **named))
        except Exception as error:  # noqa: BLE001 - it is raised where the future is awaited
            future.set_exception(error)
        return future


class InlineStore(Store):
    is_full = staticmethod(lambda: False)

    async def read(self, query, *args, **named):
        with self.reading() as connection:
            return query(connection, *args, **named)

    async def write(self, work, *args, **named):
        with self.writing() as connection:
            result = work(connection, *args, **named)
            if self.is_full():
                raise StoreError("The disk is full.")
            return result


class DrivenPacer:
    """One run's pacing. A short wait takes no time."""

    def __init__(self):
        self.busy = Counter()

    @asynccontextmanager
    async def turn(self, host, pace):
        if pace.delay is not None:
            if self.busy[host] > pace.max_wait:
                raise HostBusyError(
                    f"{host} wants no request yet.", retry_after=self.busy[host], passing=True
                )
            self.busy[host] = pace.delay
        yield

    async def pause(self, host, seconds):
        self.busy[host] = seconds


class World:
    def __init__(self, count, seed):
        self.chance, self.now = random.Random(seed), START
        hosts = [SLOW_HOST if number >= count - 3 else f"127.0.2.{number + 1}" for number in range(count)]
        self.sites = [Site(number, host, self.chance, START) for number, host in enumerate(hosts)]
        self.until, self.armed, self.suffered = {}, [], Counter()
        self.received, self.excused, self.alerts = Counter(), Counter(), Counter()

    def has(self, mishap):
        return self.now < self.until.get(mishap, self.now)

    def clock(self):
        return self.now + timedelta(days=25 * self.has("clock ahead"))

    def advance(self, mishap_rate):
        self.now += TICK
        chance, odds = self.chance, mishap_rate / DAYS_PER_MISHAP / TICKS_A_DAY
        for site in self.sites:
            if chance.random() < site.per_day / TICKS_A_DAY:
                site.publish(self.now - timedelta(minutes=chance.uniform(2, 59)))
            if chance.random() < odds:
                site.suffer(mishap := chance.choice(list(MISHAPS)), self.now)
                self.suffered[mishap] += 1
        if chance.random() < 2 * odds:
            mishap = chance.choice(list(OWN_MISHAPS))
            self.until[mishap] = self.now + timedelta(hours=chance.uniform(*OWN_MISHAPS[mishap]))
            self.armed += [mishap] * (mishap in (*AT_NEXT_DELIVERY, "upgrade"))
            self.suffered[mishap] += 1

    def calm_down(self):
        for one in (self, *self.sites):
            one.until.clear()
        self.armed.clear()

    def answer(self, url, headers, body):
        parts = urlsplit(url)
        if self.has("network down"):
            raise DnsError(f"{parts.hostname} was not found.", passing=True)
        if parts.hostname == RECEIVER:
            return self.receive(parts.path, json.loads(body))
        if parts.path == "/robots.txt":
            return 200, {}, "User-agent: *\nCrawl-delay: 60" * (parts.hostname == SLOW_HOST)
        if parts.path == "/":
            return 200, {}, ADVERTS
        site = self.sites[int(parts.path.split("/")[1])]
        return site.answer(url.removeprefix(site.origin), headers, self.now)

    def receive(self, path, message):
        if path == "/alerts":
            self.alerts[
                re.sub(r"^Site \d+ |^http\S+ \(\w+\) | on [\d.]+", "", message["notice"]["title"])
            ] += 1
            return 200, {}, ""
        if path != "/news" or self.has("channel down") or self.has("token refused"):
            return 404 if path != "/news" else 503 if self.has("channel down") else 401, {}, ""
        (item,) = message["items"]
        found = re.search(r"s\d+n\d+", item["description"] or "")
        mark = found[0] if found else item["title"]
        self.received[mark] += 1
        if mishap := next((one for one in self.armed if one in AT_NEXT_DELIVERY), None):
            self.armed.remove(mishap)
            self.excused[mark] += 1
            if mishap == "time-out":
                raise FetchTimeoutError(f"{RECEIVER} did not finish answering.", passing=True)
            if mishap == "kill":
                raise Killed
            self.until["disk is full"] = self.now + timedelta(hours=self.chance.uniform(1, 24))
        return 200, {}, ""

    def settings(self, database):
        paths = {"news": "/nwes" if self.has("address mistyped") else "/news", "alerts": "/alerts"}
        return Settings(
            database_url=str(database),
            channels={
                name: {"type": "webhook", "url": f"http://{RECEIVER}{to}"} for name, to in paths.items()
            },
            watch_channels=["news"],
            alert_channel="alerts",
            request_retries=0,
        )


class Watcher:
    def __init__(self, world, store, database):
        self.world, self.store, self.database = world, store, database
        self.pacer, self.is_mistyped, self.polls = DrivenPacer(), None, 0
        self.fetcher = wired_fetcher(world.answer, world.clock, self.pacer)

    async def run(self):
        world, store, now = self.world, self.store, self.world.clock()
        self.pacer.busy.clear()
        if self.is_mistyped != world.has("address mistyped"):
            self.settings = world.settings(self.database)
            self.outlets = Outlets(self.settings, self.fetcher, store=store)
            self.poller = Poller(
                store, Pipeline(self.fetcher), self.settings, self.outlets, clock=world.clock
            )
            self.is_mistyped = world.has("address mistyped")
        if "upgrade" in world.armed:
            world.armed.remove("upgrade")
            await store.write(
                lambda connection: connection.exec_driver_sql("UPDATE sources SET reader = '0'")
            )
        await prune(store, self.settings, now)

        for due in await store.read(sources.in_turn, await store.read(sources.due_sources, now)):
            runs = 1 + world.has("overlapping runs")
            ended = await asyncio.gather(
                *(self.poller.poll(due.id, only_if_due=True) for _ in range(runs)), return_exceptions=True
            )
            self.polls += runs
            if error := next((one for one in ended if isinstance(one, Exception)), None):
                raise error
        for backlog in await store.read(outbox.backlogs, now):
            channel, alerts = self.outlets.for_route(backlog.route), self.outlets.alerts.route
            await Sender(store, channel, self.settings, clock=world.clock, alerts=alerts).deliver(eager=True)


async def simulate(days, count, seed, mishap_rate=1.0, cron_hours=12):
    """The figures of one run, and the world that they were counted in."""
    world = World(count, seed)
    asyncio.get_running_loop().set_default_executor(InlineExecutor())
    with tempfile.TemporaryDirectory() as folder:
        database = Path(folder, "feedwright.db")
        with InlineStore(world.settings(database)) as store:
            store.is_full = lambda: world.has("disk is full")
            for site in world.sites:
                await store.write(add_source, SourceEntry(url=site.url), START, typed=True)
            watcher, empty = Watcher(world, store, database), _size(store)
            for _ in range(3):  # Until the slow host's sources all have their baseline.
                await watcher.run()
                world.now += TICK
            for tick in range((days + CALM_DAYS) * TICKS_A_DAY):
                if tick < days * TICKS_A_DAY:
                    world.advance(mishap_rate)
                else:
                    world.calm_down()
                    world.now += TICK
                if tick % cron_hours == 0:
                    with suppress(Killed, StoreError):
                        await watcher.run()
            size = _size(store) - empty
    return _figures(world) | {"polls": watcher.polls, "bytes": size}, world


def _size(store):
    with store.reading() as connection:
        pages, free, size = (
            connection.exec_driver_sql(f"PRAGMA {name}").scalar()
            for name in ("page_count", "freelist_count", "page_size")
        )
    return (pages - free) * size


def _figures(world):
    for site in world.sites:
        site.note_listed(world.now)
    new = {story.mark: story for site in world.sites for story in site.stories if story.is_new}
    missing = [story for mark, story in new.items() if not world.received[mark]]
    rewrites = Counter({story.mark: story.rewrites for site in world.sites for story in site.stories})
    surplus = world.received - Counter(list(new))
    unexplained = surplus - world.excused - rewrites
    return {
        "published": len(new),
        "lost": [story.mark for story in missing if story.was_listed],
        "never listed": sum(not story.was_listed for story in missing),
        "flooded": [mark for mark in unexplained if mark not in new],
        "repeated": [mark for mark in unexplained if mark in new],
        "after a fault": (surplus & world.excused).total(),
        "after a rewrite": ((surplus - world.excused) & rewrites).total(),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--sources", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--mishaps", type=float, default=1.0, help="a factor on how often they come")
    parser.add_argument("--cron-hours", type=int, default=12)
    given = parser.parse_args()
    logging.disable()
    figures, world = asyncio.run(
        simulate(given.days, given.sources, given.seed, given.mishaps, given.cron_hours)
    )

    def tally(counts):
        return f"{counts.total()} ({', '.join(f'{name} {count}' for name, count in counts.most_common())})"

    print(f"mishaps: {tally(world.suffered)}")
    print(f"polls: {figures['polls']}, in {time.process_time():.0f} s of CPU")
    print(f"stories published: {figures['published']}")
    print(f"gone from every page before the site answered again: {figures['never listed']}")
    for name in ("lost", "flooded", "repeated"):
        print(f"{name}: {len(figures[name])}")
        for site in world.sites:
            for story in [one for one in site.stories if one.mark in figures[name]][:4]:
                near = [one for at, one in site.past if abs(at - story.published) < timedelta(days=10)]
                print(f"  {story.mark} of a {site.kind}, {story.published:%F %R}, near {near}")
    print(f"sent again after a kill, a full disk or a time-out: {figures['after a fault']}")
    print(f"sent again after title, link and text had all changed: {figures['after a rewrite']}")
    print(f"alerts: {tally(world.alerts)}")
    print(f"bytes stored for each story published: {figures['bytes'] / figures['published']:.0f}")
    return int(any(figures[name] for name in ("lost", "flooded", "repeated")))


if __name__ == "__main__":
    sys.exit(main())
