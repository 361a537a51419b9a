"""What a hundred queries add to the CPU time of reading and archiving a story.

    python benchmarks/matching.py [--every 4]

It takes the real stories that `articles.py` scores. Each query has one of five usual shapes and a word
from some story's keywords, and each match is given its sentence. Polling and fetching are not counted.
"""

import argparse
import random
import sys
import tempfile
import time
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from benchmarks.articles import pages
from feedwright.api.articles import extract_article
from feedwright.archive.snippets import matching_sentence
from feedwright.model.article import Record
from feedwright.query.matching import StoryText
from feedwright.query.syntax import parse_query
from feedwright.settings import Settings
from feedwright.store import Store
from feedwright.store.archive import records

SHAPES = ("{0}", "{0} OR {1}", '"{0} {1}" OR {2}*', "({0} OR {1}) -{2}", "title:{0} OR ({1} {2})")


def archived(store, url, page):
    if not (article := extract_article(page, url, content_type="text/html; charset=utf-8")):
        return None
    now, about = datetime.now(UTC), article["metadata"]
    record = Record(
        **{name: article[name] for name in ("title", "content_html", "word_count", "source", "language")},
        **dict.fromkeys(("published_at", "crawled_at", "created_at"), now),
        link=url,
        summary=about["summary"],
        full_content=article["content"],
        keywords=tuple(about["keywords"]),
        source_id=1,
    )
    with store.writing() as connection:
        records.save(connection, record)
    return record


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--every", type=int, default=4, help="Take every Nth story.")
    chosen = [(labels["url"], page) for labels, page in islice(pages(), 0, None, parser.parse_args().every)]
    with tempfile.TemporaryDirectory() as home, Store(Settings(home=home)) as store:
        archived(store, *chosen.pop())  # This pays for the imports.
        start = time.process_time()
        stories = list(filter(None, (archived(store, *one) for one in chosen)))
        archiving = time.process_time() - start
    chance = random.Random(1)
    words = sorted({word.lower() for one in stories for word in one.keywords if word.isalpha() and word[2:]})
    queries = [parse_query(SHAPES[n % len(SHAPES)].format(*chance.sample(words, 3))) for n in range(100)]
    start = time.process_time()
    matches = [
        (text, one) for text in map(StoryText.of_record, stories) for one in queries if text.matches(one)
    ]
    matching, start = time.process_time() - start, time.process_time()
    for text, query in matches:
        matching_sentence(text, query)
    sentences = time.process_time() - start
    print(f"{len(stories)} stories, {len(matches)} matches. CPU ms a story:")
    for name, seconds in (
        ("reading and archiving", archiving),
        ("matching", matching),
        ("sentences", sentences),
    ):
        print(f"{name:24}{1000 * seconds / len(stories):7.2f}{seconds / archiving:7.0%}")


if __name__ == "__main__":
    main()
