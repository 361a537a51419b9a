"""How the time of a search grows with the archive.

    python benchmarks/archive_search.py [--sizes 100000 1000000] [--words 60] [--postgres]

It fills an empty database with made-up stories whose words follow Zipf's law, and times the same searches at
each size: the best of nine, from the query to twenty results with snippets. CPU time, which other load on the
machine changes far less, includes that of PostgreSQL's process. That needs Linux.
"""

import argparse
import itertools
import random
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from feedwright.archive.search import search
from feedwright.model.article import Record, Scope
from feedwright.settings import Settings
from feedwright.store import Store
from feedwright.store.archive import index
from feedwright.store.archive.tables import articles
from tests.support.postgres import Postgres

START = datetime(2020, 1, 1, tzinfo=UTC)
BETWEEN_STORIES = timedelta(minutes=3)
VOCABULARY = [f"w{rank}" for rank in range(1, 50_001)]
HAN = [chr(0x4E00 + rank) for rank in range(3000)]
WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, len(VOCABULARY) + 1)))
SEARCHES = {
    "word in most stories": ("w1", Scope()),
    "common word": ("w100", Scope()),
    "uncommon word": ("w3000", Scope()),
    "rare word": ("w40000", Scope()),
    "absent word": ("nowhere", Scope()),
    "two words": ("w20 w150", Scope()),
    "phrase": ('"w2 w7"', Scope()),
    "Chinese phrase": (HAN[0] + HAN[1] + HAN[0], Scope()),
    "word in one source": ("w10", Scope(source_id=7)),
    "word in an early month": ("w10", Scope(since=START + timedelta(20), until=START + timedelta(50))),
    "no query": ("", Scope()),
    "common words that are a rare phrase": ('"w5 w3 w9 w4 w8"', Scope()),
}


def record(number, words, chance):
    def text(length):
        if number % 10:
            return " ".join(chance.choices(VOCABULARY, cum_weights=WEIGHTS, k=length))
        return "".join(chance.choices(HAN, cum_weights=WEIGHTS[: len(HAN)], k=length))

    published, source = START + number * BETWEEN_STORIES, chance.randrange(200)
    return Record(
        id=number,
        title=text(7),
        link=f"https://news.example/{number}",
        summary=None,
        full_content=text(words),
        content_html=None,
        word_count=words,
        source=f"Source {source}",
        source_id=source,
        published_at=published,
        crawled_at=published,
        created_at=published,
    )


def fill(store, numbers, words, chance):
    """As `records.save` would, but a thousand at a time."""
    for start in range(0, len(numbers), 1000):
        with store.writing() as connection:
            batch = [record(number, words, chance) for number in numbers[start : start + 1000]]
            entries = index.add_entries(connection, batch)
            rows = [
                {name: getattr(one, name) for name in Record.__slots__}
                | {"entry": entry, "dated_at": one.dated_at, "attempts": 1, "host": "news.example"}
                for one, entry in zip(batch, entries, strict=True)
            ]
            connection.execute(articles.insert(), rows)
    with store.writing() as connection:
        if connection.dialect.name == "postgresql":
            connection.exec_driver_sql("ANALYZE")  # Autovacuum would soon do this.


def cpu_clock(connection):
    if connection.dialect.name == "sqlite":
        return time.process_time
    # A parallel worker's time would go uncounted.
    connection.exec_driver_sql("SET LOCAL max_parallel_workers_per_gather = 0")
    statistics = Path(f"/proc/{connection.exec_driver_sql('SELECT pg_backend_pid()').scalar()}/schedstat")
    return lambda: time.process_time() + int(statistics.read_text().split()[0]) / 1e9


def measure(store, query, scope):
    """Milliseconds of the clock and of the CPU, and the number of results."""
    walls, cpus = [], []
    for _ in range(9):
        with store.reading() as connection:
            cpu_time = cpu_clock(connection)
            wall, cpu = time.perf_counter(), cpu_time()
            hits = search(connection, query, scope)
            walls.append(time.perf_counter() - wall)
            cpus.append(cpu_time() - cpu)
    return 1000 * min(walls), 1000 * min(cpus), len(hits)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", type=int, nargs=2, default=[100_000, 1_000_000])
    parser.add_argument("--words", type=int, default=60, help="The length of a story.")
    parser.add_argument("--postgres", action="store_true", help="Start a server. Default: SQLite.")
    given = parser.parse_args()
    chance, results = random.Random(1), []
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory())
        url = stack.enter_context(Postgres()).new_database() if given.postgres else ""
        store = stack.enter_context(Store(Settings(home=home, database_url=url)))
        for done, size in itertools.pairwise([0, *given.sizes]):
            fill(store, range(done + 1, size + 1), given.words, chance)
            results.append([measure(store, *asked) for asked in SEARCHES.values()])
    print(
        f"{'ms: clock, CPU (results)':36}", *(f"{size:>22,}" for size in given.sizes), "  ratios: clock, CPU"
    )
    for name, small, large in zip(SEARCHES, *results, strict=True):
        times = (f"{wall:8.1f} {cpu:8.1f} ({hits:2})" for wall, cpu, hits in (small, large))
        print(f"{name:36}", *times, f"{large[0] / small[0]:15.1f} {large[1] / small[1]:4.1f}")


if __name__ == "__main__":
    main()
