"""How the cost of `feedwright.extract` grows with size, over shapes that are legal but hostile.

Each shape is read at two sizes in a process of its own, under caps on memory and CPU time. Growth is the ratio
of the two CPU times, divided by the ratio of the sizes: 1 is in step with size, and 4 is quadratic.
"""

from __future__ import annotations

import argparse
import itertools
import resource
import subprocess
import sys
import time
from collections.abc import Callable

import feedwright
from feedwright.model.errors import TooHeavyError
from feedwright.page import Page

STEP = 4
WORST_GROWTH = 2.0
# Shorter times are mostly noise.
SHORTEST_JUDGED = 0.2
MEMORY_CAP = 4 * 1024**3
CPU_CAP = 60

PAGE = "<!doctype html><html lang=en><title>News</title><body>"
RSS = '<rss version="2.0"><channel><title>News</title>'
Shape = Callable[[int], str]


def link(n: int) -> str:
    return f'<a href="/news/story-{n}">The council decides on matter number {n}</a>'


def day(n: int) -> str:
    return f"{n % 28 + 1} March {2000 + n % 26}"


def word(n: int) -> str:
    return "".join(chr(ord("a") + int(digit)) for digit in str(n))


def repeated(piece: Callable[[int], str], start: str = PAGE, end: str = "") -> Shape:
    def shape(size: int) -> str:
        pieces = []
        for n in itertools.count():
            pieces.append(piece(n))
            if (size := size - len(pieces[-1])) <= 0:
                break
        return start + "".join(pieces) + end

    return shape


def within_a_card(piece: Callable[[int], str], start: str, end: str) -> Shape:
    others = "".join(f"<li>{link(n)} <time>{day(n)}</time></li>" for n in range(1, 9))
    return repeated(piece, f"{PAGE}<ul><li>{start}", f"{end}</li>{others}</ul>")


SHAPES: dict[str, Shape] = {
    "links": repeated(link),
    "same-link": repeated(lambda _: link(1)),
    "cards": repeated(lambda n: f"<article><h2>{link(n)}</h2><time>{day(n)}</time><p>Text.</p></article>"),
    "nested": repeated(lambda n: f"<div>{link(n)}"),
    "nested-bare": repeated(lambda _: "<div>"),
    "unclosed": repeated(lambda n: f"<p><b class=c{n}><i>{link(n).removesuffix('</a>')}"),
    "dates": repeated(lambda n: f"<p>{day(n)}</p>"),
    "date-headings": repeated(lambda n: f"<h3>{day(n)}</h3>{link(n)}<br>"),
    "headings": repeated(lambda n: f"<h2>The council decides on matter number {n}</h2><p>{day(n)}</p>"),
    "class-names": within_a_card(lambda n: f"{word(n)} ", '<div class="', f'">{link(0)}</div>'),
    "attributes": within_a_card(lambda n: f"{word(n)}=1 ", "<div ", f">{link(0)}</div>"),
    "table-rows": repeated(lambda n: f"<tr><td>{day(n)}<td>{link(n)}<td>{n}", f"{PAGE}<table>"),
    "table-cells": repeated(lambda n: f"<td>{day(n)}<td>{link(n)}", f"{PAGE}<table><tr>"),
    "huge-text": within_a_card(lambda n: f"{day(n)} ", f"{link(0)}<p>", "</p>"),
    "huge-title": within_a_card(lambda _: "word ", '<a href="/news/story-0">', "</a>"),
    "huge-spaces": within_a_card(lambda _: " " * 100, f"{link(0)}<p>1", "x</p>"),
    "huge-href": within_a_card(lambda n: f"{n}-a/", '<a href="/news/', '">The council decides</a>'),
    "huge-srcset": within_a_card(lambda n: f"/{n}.jpg {n}w, ", f'{link(0)}<img srcset="', '">'),
    "unlike-groups": repeated(
        lambda n: f"<ul class={word(n)}>{''.join(f'<li>{link(n * 3 + k)}' for k in range(3))}</ul>"
    ),
    "unlike-tags": repeated(lambda n: f"<x-{word(n)}>{link(n)}</x-{word(n)}>"),
    "scripts": repeated(lambda n: f'<script>var a{n} = [{{"title": "Story {n}", "url": "/{n}"}}]</script>'),
    "json": repeated(lambda n: f'{{"title": "The council decides on {n}", "url": "/news/{n}"}},', "[", "{}]"),
    "rss": repeated(
        lambda n: f"<item><title>Story {n}</title><link>/{n}</link><pubDate>{day(n)}</pubDate></item>",
        RSS,
        "</channel></rss>",
    ),
    "rss-ill-formed": repeated(lambda n: f"<item><title>A & <b>{n}</title><link>/{n}</link></item>", RSS),
    "rss-nested-html": repeated(
        lambda _: "&lt;div>text",
        f"{RSS}<item><title>A</title><description>",
        "</description></item></channel></rss>",
    ),
}


def is_refused(content: str) -> bool:
    """A shape that would pass the limit on elements is measured just below it."""
    try:
        Page(content, "")
    except TooHeavyError:
        return True
    return False


def measure(name: str, size: int) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_CAP, CPU_CAP))
    while is_refused(SHAPES[name](size)):
        size = size * 3 // 4
    seconds = []
    # The first reading pays for the imports.
    for part in (2000, size // STEP, size):
        content = SHAPES[name](part).encode()
        start = time.process_time()
        feed = feedwright.extract(content, "https://town.example/news/")
        seconds.append(time.process_time() - start)
    print(*seconds[1:], len(feed["items"]), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)


def report(name: str, megabytes: float) -> bool:
    command = [sys.executable, __file__, name, "--megabytes", str(megabytes), "--here"]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode:
        print(f"{name:16} failed: {run.stderr.strip().rpartition(chr(10))[2] or 'over the cap on time'}")
        return False
    small, large, items, memory = map(float, run.stdout.split())
    growth = large / small / STEP
    print(f"{name:16} {small:8.2f} {large:8.2f} {growth:7.1f} {items:7.0f} {memory:8.0f}", flush=True)
    return growth <= WORST_GROWTH or large < SHORTEST_JUDGED


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--megabytes", type=float, default=10, help="the larger size")
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.here:
        measure(options.shapes[0], int(options.megabytes * 1e6))
        return
    print(f"{'shape':16} {'small s':>8} {'large s':>8} {'growth':>7} {'items':>7} {'peak MB':>8}")
    in_step = [report(name, options.megabytes) for name in options.shapes or SHAPES]
    sys.exit(0 if all(in_step) else 1)


if __name__ == "__main__":
    main()
