"""Workers in processes of their own, and a trial that kills one and restarts PostgreSQL under them."""

import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from feedwright.model.source import SourceEntry
from feedwright.settings import Settings
from feedwright.store import Store, timeline
from feedwright.watch.sources import import_sources
from tests.support.origin import Origin, Reply
from tests.support.postgres import Postgres
from tests.support.stories import rss, stories


def wait_until(condition, what, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} seconds for {what}.")
        time.sleep(0.01)


def save_sources(database_url, urls):
    with Store(Settings(database_url=database_url)) as store, store.writing() as connection:
        import_sources(connection, [SourceEntry(url=url) for url in urls], datetime.now(UTC), typed=True)


class Process(subprocess.Popen):
    """A `feedwright` command with only these settings. Leaving the block kills it."""

    def __init__(self, *arguments, **settings):
        environment = {
            name: value for name, value in os.environ.items() if not name.startswith("FEEDWRIGHT_")
        }
        environment |= {f"FEEDWRIGHT_{name.upper()}": str(value) for name, value in settings.items()}
        self._home = tempfile.TemporaryDirectory()
        self._log = Path(self._home.name, "log")
        with self._log.open("w") as log:
            command = [sys.executable, "-m", "feedwright", *map(str, arguments)]
            super().__init__(command, env=environment | {"HOME": self._home.name}, stdout=log, stderr=log)

    def __exit__(self, *exception):
        self.kill()
        super().__exit__(*exception)
        self._home.cleanup()

    def log(self):
        return self._log.read_text()


@dataclass
class Outcome:
    published: int
    unstored: int
    undelivered: int
    repeated: int
    under_another_key: int
    exit_codes: list[int]
    """Of the workers that were left, after SIGTERM."""
    log: str


class _Press:
    """Feeds on hosts of their own, and the webhook that should get each of their stories."""

    def __init__(self, sites, feeds_per_host, receiver):
        self.urls = [
            site.url(f"/{n * feeds_per_host + k}")
            for n, site in enumerate(sites)
            for k in range(feeds_per_host)
        ]
        self.editions = 1
        self.polled_again = set()
        self.keys = defaultdict(list)
        self.hook = receiver.handle("/hook", self._receive)
        for site in sites:
            site.handle("*", self._feed)

    def titles(self):
        """All but the first edition, which is the baseline."""
        return {one.title for one in stories(*range(len(self.urls), self.editions * len(self.urls)))}

    def _feed(self, request):
        if request.headers["If-None-Match"]:
            self.polled_again.add(request.path)
        own = range(int(request.path[1:]), self.editions * len(self.urls), len(self.urls))
        return Reply(rss(stories(*reversed(own))), etag=f'"{len(own)}"', delay=0.05)

    def _receive(self, request):
        self.keys[request.json()["items"][0]["title"]].append(request.headers["Idempotency-Key"])
        # The answer takes a moment, so that a fault often falls between acceptance and its record.
        return Reply(delay=0.02)


def run_trial(faults, hosts, feeds_per_host):
    """Two workers poll while `faults` strike, each amid the deliveries of a new story in every feed.

    A fault is "kill", for a worker that is then replaced, or a way to stop PostgreSQL: "fast", "immediate".
    """
    with ExitStack() as stack:
        server = stack.enter_context(Postgres(durable=True))
        sites = [stack.enter_context(Origin(f"127.0.1.{number + 1}")) for number in range(hosts)]
        press = _Press(sites, feeds_per_host, stack.enter_context(Origin()))
        database_url = server.new_database()
        save_sources(database_url, press.urls)
        settings = {"database_url": database_url, "worker_takeover": 3, "respect_robots": False}
        arguments = "worker", "--processes", 1, "--interval", 1, "--webhook", press.hook

        def start():
            return stack.enter_context(Process(*arguments, **settings))

        def wait_for_workers():
            wait_until(lambda: all("taking jobs" in one.log() for one in workers), "the workers to start")

        workers = [start(), start()]
        wait_until(lambda: len(press.polled_again) == len(press.urls), "the baselines")
        for fault in faults:
            # A worker that finds the database down as it starts exits, and nothing here would replace it.
            wait_for_workers()
            amid = len(press.titles()) + len(press.urls) // 3
            press.editions += 1
            wait_until(lambda amid=amid: len(press.keys) >= amid, f"deliveries before the fault '{fault}'")
            if fault == "kill":
                workers.pop(0).kill()
                workers.append(start())
            else:
                server.stop(fault)
                server.start()
        # This edition can only be delivered by workers that have come back.
        press.editions += 1
        with suppress(TimeoutError):
            wait_until(
                lambda: len(press.keys) == (press.editions - 1) * len(press.urls), "the last deliveries"
            )
        wait_for_workers()
        for worker in workers:
            worker.terminate()
        exit_codes = [worker.wait(15) for worker in workers]
        with Store(Settings(database_url=database_url)) as store, store.reading() as connection:
            stored = {row.title for row in timeline.history(connection)}
        return Outcome(
            published=len(press.titles()),
            unstored=len(press.titles() - stored),
            undelivered=len(press.titles() - press.keys.keys()),
            repeated=sum(len(keys) - 1 for keys in press.keys.values()),
            under_another_key=sum(len(set(keys)) > 1 for keys in press.keys.values()),
            exit_codes=exit_codes,
            log="".join(worker.log() for worker in workers),
        )
