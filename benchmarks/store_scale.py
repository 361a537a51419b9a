"""How the time of a served feed, a search and the sources page grows with the stored items.

    python benchmarks/store_scale.py [--items 100000 1000000] [--postgres]

Two stores have the same 1,000 sources in ten tags, and every item is in the archive too. `feedwright serve`
runs on each, and they are asked in turn over HTTP, so that other load falls on both alike. No feed is asked
for twice, so none comes from memory. The figure is the median of 15. Exits with 1 if a ratio is over 3.
"""

import argparse
import http.client
import socket
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from sqlalchemy import text, update

from benchmarks import archive_search
from benchmarks.crowd import clean_up_on_sigterm, print_load
from feedwright.formats.json import to_json
from feedwright.model.source import SourceEntry
from feedwright.settings import Settings
from feedwright.store import Store, sources, tables
from feedwright.watch.sources import import_sources
from tests.support.cluster import Process, wait_until
from tests.support.origin import Origin
from tests.support.postgres import Postgres
from tests.support.stories import items, story

SOURCES, TAGS, REPEATS, MOST_GROWTH = 1000, 10, 15, 3
MINUTES_AGO = {
    "sqlite": "strftime('%Y-%m-%d %H:%M:%S.000000', 'now', (n - :count) || ' minutes')",
    "postgresql": "now() + (n - :count) * interval '1 minute'",
}
# The database makes the rows itself, as a million polls would take hours.
FILL = (
    """WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < :count)
    INSERT INTO stories (id, source_id, id_key, link_key, title_key, version, wordings, first_seen, last_seen)
    SELECT n, n % :sources + 1, n, n, n, 1, '[]', {at}, CASE WHEN n < :count - 20 * :sources THEN {at} END
    FROM numbers""",
    """INSERT INTO items (id, source_id, uid, link, shared_key, first_seen, listed_at, new_in, news_in, item)
    SELECT id, source_id, 'id-' || id, 'https://news.example/' || id, id, first_seen, first_seen, 1, 1,
    replace(:item, 'NUMBER', CAST(id AS text)) FROM stories""",
    """INSERT INTO item_versions (item_id, version, title, link, first_seen)
    SELECT id, 1, 'Harbour story', link, first_seen FROM items""",
)


def fill(store, site, count, words):
    """The slugs of the sources and of the tags."""
    now = datetime.now(UTC)
    entries = [SourceEntry(url=site.url(f"/{n}"), tags=(f"tag {n % TAGS}",)) for n in range(SOURCES)]
    [item] = items([story(0, title="Harbour story NUMBER", link="https://news.example/NUMBER")])
    values = {"count": count, "sources": SOURCES, "item": to_json(item | {"unique_id": "id-NUMBER"})}
    with store.writing() as connection:
        import_sources(connection, entries, now, typed=True)
        polled = {"last_poll_at": now, "last_success_at": now, "changed_at": now, "revision": 1}
        connection.execute(update(tables.sources).values(**polled, next_poll_at=now + timedelta(days=1)))
        for statement in FILL:
            connection.execute(text(statement.format(at=MINUTES_AGO[connection.dialect.name])), values)
        slugs = [
            [one.slug for one in found(connection)] for found in (sources.saved_sources, sources.list_tags)
        ]
    with store.writing() as connection:
        archive_search.fill(connection, count, words)
    return slugs


class Served:
    def __init__(self, stack, database_url, count, words):
        with Store(Settings(database_url=database_url)) as store:
            self.sources, self.tags = fill(store, stack.enter_context(Origin()), count, words)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        stack.enter_context(
            Process("serve", "--port", self.port, database_url=database_url, serve_polling=False)
        )
        wait_until(self._listens, "the server")

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def milliseconds(self, path, mark):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            began = time.perf_counter()
            connection.request("GET", path)
            body = connection.getresponse().read()
            elapsed = time.perf_counter() - began
        if mark not in body:
            raise SystemExit(f"{path} gave {body[:300]!r}")
        return 1000 * elapsed


REQUESTS = {
    "a source's feed": (lambda served, n: f"/s/{served.sources[n]}?limit=50", b"Harbour story"),
    "a tag's feed (100 sources)": (lambda served, n: f"/t/{served.tags[0]}?limit={50 + n}", b"Harbour story"),
    "search, a common word": (lambda served, n: f"/api/search?q=w{1 + n}", b"news.example"),
    "search, an uncommon word": (lambda served, n: f"/api/search?q=w{500 + n}", b"news.example"),
    "search, two words": (lambda served, n: f"/api/search?q=w{1 + n}+w150", b"news.example"),
    "the sources page": (lambda served, n: f"/sources?page={1 + n}", b"127.0.0.1"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--items", type=int, nargs=2, default=[100_000, 1_000_000])
    parser.add_argument("--words", type=int, default=12, help="the length of an archived story")
    parser.add_argument("--postgres", action="store_true", help="on a real PostgreSQL, not SQLite")
    given = parser.parse_args()
    clean_up_on_sigterm()
    ratios = []
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        server = given.postgres and stack.enter_context(Postgres())
        pair = [
            Served(stack, server.new_database() if server else f"{folder}/{count}.db", count, given.words)
            for count in given.items
        ]
        print(f"{'ms at so many items':28}", *(f"{count:>10,}" for count in given.items), "  ratio")
        for name, (path, mark) in REQUESTS.items():
            times = [[one.milliseconds(path(one, n), mark) for one in pair] for n in range(REPEATS)]
            small, large = map(statistics.median, zip(*times, strict=True))
            ratios.append(large / small)
            print(f"{name:28} {small:10.1f} {large:10.1f} {large / small:7.2f}")
    print_load()
    return int(max(ratios) > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
