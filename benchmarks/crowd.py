"""What watch_scale.py and cluster.py share: thousands of sources on loopback hosts, and meters. Linux only."""

import asyncio
import os
import resource
import secrets
import signal
import socket
import threading
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import bindparam, select, update

from feedwright.run.status import read_status
from feedwright.store import sources, tables
from tests.support.cluster import Process, save_sources

INTERVAL = 900
STORIES_ON_A_PAGE = 20
FAR = timedelta(days=1)


class Web:
    """Listings on many hosts, and a webhook. Every listing shows the same edition, with links of its own."""

    def __init__(self, hosts, delay, etags=True):
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        self.delay, self.etags = delay, etags
        self.edition = self.polls = self.delivered = 0
        self.at_once, self.overlapped = Counter(), set()
        addresses = (f"127.{1 + n // 62500}.{n // 250 % 250}.{1 + n % 250}" for n in range(hosts))
        self._sockets = [socket.create_server((address, 0)) for address in addresses]
        self.hosts = [listener.getsockname() for listener in self._sockets]
        self.hook = "http://{}:{}/hook".format(*self.hosts[0])
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        async def listen():
            return [
                await self._loop.create_server(lambda: _Connection(self), sock=one) for one in self._sockets
            ]

        self._servers = self._loop.run_until_complete(listen())
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        for server in self._servers:
            server.close()

    def url(self, number):
        return "http://{}:{}/{}/news".format(*self.hosts[number % len(self.hosts)], number)

    def listing(self):
        cards = "".join(
            f'<article><h2><a href="story-{n}">The ferry timetable changes, part {n}</a></h2>'
            f'<time datetime="{datetime(2026, 1, 1, tzinfo=UTC) + timedelta(n):%F}"></time>'
            f"<p>What the harbour office has to say about the winter crossings in notice {n}.</p></article>"
            for n in range(self.edition + STORIES_ON_A_PAGE, self.edition, -1)
        )
        return f"<html lang=en><title>Harbour news</title><main>{cards}</main>"


class _Connection(asyncio.Protocol):
    """HTTP at the least cost, since it shares the cores with what is measured."""

    def __init__(self, web):
        self.web, self.received = web, b""

    def connection_made(self, transport):
        self.transport, self.host = transport, transport.get_extra_info("sockname")[0]

    def data_received(self, data):
        web, self.received = self.web, self.received + data
        head, blank_line, body = self.received.partition(b"\r\n\r\n")
        length = head.lower().partition(b"content-length:")[2].split()[:1]
        if not blank_line or len(body) < int(*length):
            return
        self.received = b""
        if head.startswith(b"POST"):
            web.delivered += 1
            self.send(200)
            return
        web.at_once[self.host] += 1
        if web.at_once[self.host] > 1:
            web.overlapped.add(self.host)
        asyncio.get_running_loop().call_later(web.delay, self.answer, head.decode())

    def answer(self, head):
        web, etag = self.web, f'"edition {self.web.edition}"'
        web.at_once[self.host] -= 1
        if head.startswith("GET /robots.txt"):
            self.send(404)
            return
        web.polls += 1
        if etag in head:
            self.send(304)
        else:
            self.send(200, web.listing(), f"ETag: {etag}\r\n" if web.etags else "")

    def send(self, status, body="", headers=""):
        head = f"HTTP/1.1 {status} \r\nContent-Type: text/html\r\nContent-Length: {len(body)}\r\n{headers}"
        self.transport.write(f"{head}\r\n{body}".encode())


class Crowd:
    """The first `real` sources are added and polled as a user's are. The rest copy their state, without items."""

    def __init__(self, store, database_url, web, count, real):
        self.store, self.web, self.count, self.real = store, web, count, real
        self.arguments = "--interval", INTERVAL, "--webhook", web.hook
        save_sources(database_url, map(web.url, range(real)))
        with Process("watch", "--once", *self.arguments, database_url=database_url) as first_poll:
            if first_poll.wait(300):
                raise SystemExit(first_poll.log())
        with store.writing() as connection:
            connection.execute(update(tables.sources).values(next_poll_at=datetime.now(UTC) + FAR))
            model = dict(connection.execute(select(tables.sources).limit(1)).mappings().one())
            del model["id"]
            for start in range(real, count, 5000):
                rows = [model | self._identity(number) for number in range(start, min(start + 5000, count))]
                connection.execute(tables.sources.insert(), rows)
            if store.is_shared:
                connection.exec_driver_sql("ANALYZE")  # Autovacuum would soon do this.

    def _identity(self, number):
        host = self.web.hosts[number % len(self.web.hosts)][0]
        keys = {"slug": secrets.token_hex(6), "address_key": secrets.token_hex(16)}
        return keys | {"url": self.web.url(number), "host": host}

    def make_due(self, count):
        self._schedule(count, datetime.now(UTC))

    def rest(self):
        """Put off every source, and wait for the polls under way."""
        self._schedule(self.count, datetime.now(UTC) + FAR)
        polls = None
        while polls != self.web.polls:
            polls = self.web.polls
            time.sleep(2)

    def _schedule(self, count, moment):
        with self.store.writing() as connection:
            first = update(tables.sources).where(tables.sources.c.id <= count)
            connection.execute(first.values(next_poll_at=moment))

    def spread(self):
        """Evenly over one interval, as a long run leaves them."""
        now, step = datetime.now(UTC), timedelta(seconds=INTERVAL / self.count)
        with self.store.writing() as connection:
            ids = [due.id for due in sources.due_sources(connection, None)]
            statement = update(tables.sources).where(tables.sources.c.id == bindparam("which"))
            rows = [
                {"which": id_, "next_poll_at": now + timedelta(seconds=2) + n * step}
                for n, id_ in enumerate(ids)
            ]
            connection.execute(statement, rows)

    def status(self):
        with self.store.reading() as connection:
            return read_status(connection, datetime.now(UTC))


@dataclass
class Stretch:
    polls: int
    seconds: float
    cpu_seconds: dict[str, float]

    def milliseconds(self, name):
        return 1000 * self.cpu_seconds[name] / self.polls

    def __str__(self):
        costs = ", ".join(f"{name} {self.milliseconds(name):.2f} ms" for name in self.cpu_seconds)
        return f"{self.polls:,} polls, {self.polls / self.seconds:.0f} a second; CPU per poll: {costs}"


def measure(web, pids, is_done, seconds):
    """Until `is_done` or for `seconds`. `pids` maps a name to processes, whose children count too."""

    def sample():
        used = {name: sum(cpu for cpu, _ in usage(own)) for name, own in pids.items()}
        return web.polls, time.monotonic(), used

    polls, began, before = sample()
    while not is_done() and time.monotonic() < began + seconds:
        time.sleep(0.2)
    polls_after, ended, after = sample()
    if polls_after == polls:
        raise SystemExit("Nothing was polled in the time given.")
    return Stretch(polls_after - polls, ended - began, {name: after[name] - before[name] for name in pids})


def usage(pids):
    """The CPU seconds and peak megabytes of each of these processes and their descendants."""
    children, ticks = defaultdict(list), {}
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            fields = (folder / "stat").read_text().rpartition(")")[2].split()
        except OSError:
            continue
        children[int(fields[1])].append(int(folder.name))
        ticks[int(folder.name)] = sum(map(int, fields[11:15]))
    family = list(pids)
    for pid in family:
        family += children[pid]
        yield ticks[pid] / os.sysconf("SC_CLK_TCK"), _peak_megabytes(pid)


def _peak_megabytes(pid):
    try:
        return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
    except (OSError, IndexError):
        return 0


def clean_up_on_sigterm():
    """As on Ctrl-C. Else the database would outlive the benchmark."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def print_load():
    print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
