"""How long a search of a large archive takes.

    python benchmarks/archive_search.py [--size 1000000] [--words 60] [--postgres]

It archives 5,000 made-up stories whose words follow Zipf's law, and copies them within the database, each
copy with its own source and date. It then times each search, from the query to the total and twenty results
with snippets: the best of three, in CPU time, with that of PostgreSQL's process. That needs Linux.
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
from feedwright.model.query import FIELDS
from feedwright.query.matching import StoryText
from feedwright.query.syntax import parse_query
from feedwright.settings import Settings
from feedwright.store import Store
from feedwright.store.archive import fts5, index
from feedwright.store.archive.tables import articles
from tests.support.postgres import Postgres

DISTINCT = 5000
START = datetime(2020, 1, 1, tzinfo=UTC)
VOCABULARY = [f"w{rank}" for rank in range(1, 50_001)]
HAN = [chr(0x4E00 + rank) for rank in range(3000)]
WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, len(VOCABULARY) + 1)))
SEARCHES = {
    "word in 0.1% of stories": ("permille", Scope()),
    "word in 1%": ("percent", Scope()),
    "word in 10%": ("tenth", Scope()),
    "word in most stories": ("w1", Scope()),
    "absent word": ("nowhere", Scope()),
    "two common words": ("tenth w20", Scope()),
    "OR and a minus": ("(percent OR permille) -w20", Scope()),
    "prefix": ("perc*", Scope()),
    "in the title": ("title:w100", Scope()),
    "phrase": ('"w20 w30"', Scope()),
    "Chinese phrase": (HAN[0] + HAN[1] + HAN[0], Scope()),
    "word in 10%, one source": ("tenth", Scope(source_ids=frozenset([7]))),
    "word in 10%, one month": ("tenth", Scope(since=START + timedelta(20), until=START + timedelta(50))),
    "rare phrase of the commonest words": ('"w1 w3 w2 w4"', Scope()),
    "no query": ("", Scope()),
}


def record(number, words, chance):
    def text(length):
        if number % 10 != 1:
            return " ".join(chance.choices(VOCABULARY, cum_weights=WEIGHTS, k=length))
        return "".join(chance.choices(HAN, cum_weights=WEIGHTS[: len(HAN)], k=length))

    marks = [
        word for word, every in (("tenth", 10), ("percent", 100), ("permille", 1000)) if not number % every
    ]
    published, source = START + number * timedelta(minutes=3), chance.randrange(200)
    return Record(
        id=number,
        title=text(7),
        link=f"https://news.example/{number}",
        summary=None,
        full_content=" ".join([text(words), *marks]),
        content_html=None,
        word_count=words,
        source=f"Source {source}",
        source_id=source,
        language="en",
        published_at=published,
        crawled_at=published,
        created_at=published,
    )


def fill(connection, size, words):
    chance, run = random.Random(1), connection.exec_driver_sql
    batch = [record(number, words, chance) for number in range(1, DISTINCT + 1)]
    rows = [
        {name: getattr(one, name) for name in Record.__slots__}
        | {"entry": entry, "dated_at": one.dated_at, "attempts": 1, "host": "news.example"}
        for one, entry in zip(batch, index.add_entries(connection, batch), strict=True)
    ]
    connection.execute(articles.insert(), rows)
    is_sqlite, fields = connection.dialect.name == "sqlite", ", ".join(FIELDS)
    if is_sqlite:
        columns = f"{fields}, every"
        run(f"CREATE TEMP TABLE originals (entry, {columns})")
        terms = [(one.id, *fts5._row(StoryText.of_record(one)).values()) for one in batch]
        run(f"INSERT INTO originals VALUES ({', '.join('?' * len(terms[0]))})", terms)
        run("INSERT INTO article_terms (article_terms, rank) VALUES ('hashsize', 64000000)")
        run("PRAGMA cache_size = -200000")
    else:
        columns = f"terms, {fields}"
        run("CREATE TEMP TABLE originals AS SELECT * FROM article_terms; DROP INDEX article_terms_search")
    kept = "attempts, word_count, host, source, title, language, full_content, created_at"
    for copy in range(1, size // DISTINCT):
        shift, days = copy * DISTINCT, copy * 10
        date = f"datetime(dated_at, '+{days} days')" if is_sqlite else f"dated_at + interval '{days} days'"
        run(
            f"INSERT INTO articles (id, entry, link, source_id, dated_at, {kept}) SELECT id + {shift},"
            f" entry + {shift}, link || '/{copy}', (source_id + {copy}) - (source_id + {copy}) / 200 * 200,"
            f" {date}, {kept} FROM articles WHERE id <= {DISTINCT}"
        )
        key = "rowid" if is_sqlite else "entry"
        run(f"INSERT INTO article_terms ({key}, {columns}) SELECT entry + {shift}, {columns} FROM originals")
    if is_sqlite:
        run("PRAGMA cache_size = -2000")
    else:
        run("SET LOCAL maintenance_work_mem = '256MB'")
        run("CREATE INDEX article_terms_search ON article_terms USING gin (terms); ANALYZE")


def cpu_clock(connection):
    if connection.dialect.name == "sqlite":
        return time.process_time
    # A parallel worker's time would go uncounted.
    connection.exec_driver_sql("SET LOCAL max_parallel_workers_per_gather = 0")
    statistics = Path(f"/proc/{connection.exec_driver_sql('SELECT pg_backend_pid()').scalar()}/schedstat")
    return lambda: time.process_time() + int(statistics.read_text().split()[0]) / 1e9


def measure(store, query, scope):
    """Seconds of the CPU, and the number of matches. A slow search is run only once."""
    times = []
    while len(times) < 3 and sum(times) < 2:
        with store.reading() as connection:
            cpu_time = cpu_clock(connection)
            start = cpu_time()
            total = search(connection, scope.narrowed(parse_query(query))).total
            times.append(cpu_time() - start)
    return min(times), total


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--size", type=int, default=1_000_000, help="The number of stories.")
    parser.add_argument("--words", type=int, default=60, help="The length of a story.")
    parser.add_argument("--postgres", action="store_true", help="Start a server. Default: SQLite.")
    given = parser.parse_args()
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory())
        url = stack.enter_context(Postgres()).new_database() if given.postgres else ""
        store = stack.enter_context(Store(Settings(home=home, database_url=url)))
        with store.writing() as connection:
            cpu_time = cpu_clock(connection)
            start = cpu_time()
            fill(connection, given.size, given.words)
            print(f"Loaded in {cpu_time() - start:.0f} s of CPU.\n{'':36}{'CPU ms':>8}{'matches':>10}")
        for name, asked in SEARCHES.items():
            seconds, total = measure(store, *asked)
            print(f"{name:36}{1000 * seconds:8.0f}{total:10,}", flush=True)


if __name__ == "__main__":
    main()
