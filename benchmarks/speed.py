"""CPU time from bytes to feed, as ratios within one run.

Each page is read by `feedwright.extract`, and twice by a `FeedService` with a cache: the first reading
learns the page, and the next is checked against what was learned.
"""

from __future__ import annotations

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from statistics import fmean, median

import turbohtml

import feedwright

ROOT = Path(__file__).resolve().parents[1]
LISTINGS = ROOT.parent / "shared" / "listings"
SAMPLE = ROOT / "examples" / "harbour-news.html"


def cpu_ms(action: Callable[..., object], *args: object, **options: object) -> float:
    start = time.process_time()
    action(*args, **options)
    return (time.process_time() - start) * 1000


def saved_pages(split: str) -> dict[str, tuple[dict, bytes]]:
    return {
        path.stem: (labels, gzip.decompress((LISTINGS / "pages" / f"{path.stem}.html.gz").read_bytes()))
        for path in sorted((LISTINGS / "labels").glob("*.json"))
        if (labels := json.loads(path.read_bytes()))["split"] == split
    }


def beside_newsworker(split: str, python: str) -> dict[str, float]:
    """Both through their services, with no cache. Feedwright's has no clock to set, so `extract` is what is scored."""
    sample = saved_pages(split)
    figures, times = {"pages": float(len(sample))}, []
    with feedwright.FeedService(use_cache=False) as service:
        for labels, content in sample.values():
            with suppress(feedwright.FeedwrightError):
                times.append(cpu_ms(service.get_feed, labels["url"], data=content))
    for name, command in (
        ("Feedwright", [sys.executable, LISTINGS / "score.py"]),
        ("newsworker", [python, LISTINGS / "score.py", "--extractor", "peer_newsworker:extract"]),
    ):
        scores = json.loads(subprocess.check_output([*command, "--split", split], text=True).splitlines()[-1])
        figures |= {
            f"{name}, {key}": scores[key] for key in ("right", "f1", "titles", "dates", "quiet", "median_ms")
        }
    return figures | {"Feedwright, median_ms": median(times)}


def pages(split: str, cache: str) -> dict[str, float]:
    saved = list(saved_pages(split).values())

    def extract(labels: dict, content: bytes) -> None:
        now = datetime.fromisoformat(labels["captured"])
        feedwright.extract(content, labels["url"], content_type=labels["content_type"], now=now)

    def serve(labels: dict, content: bytes) -> None:
        with suppress(feedwright.FeedwrightError):
            service.get_feed(labels["url"], data=content)

    with feedwright.FeedService(feedwright.Settings(cache_dir=cache)) as service:
        for _ in range(2):
            service.get_feed("https://harbour.example/news/", data=SAMPLE.read_bytes())
        parses, times = [], defaultdict(list)
        # One pass for each, so that no reading finds the words and addresses of its page still cached.
        for name, read in (("extract", extract), ("service, first", serve), ("service, next", serve)):
            for labels, content in saved:
                parses.append(cpu_ms(turbohtml.parse, content))
                times[name].append(cpu_ms(read, labels, content))
    figures = {"median parse, ms": median(parses), "median extract, ms": median(times["extract"])}
    figures |= {f"median {name} / parse": median(own) / median(parses) for name, own in times.items()}
    return figures | {f"all {name} / parse": fmean(own) / fmean(parses) for name, own in times.items()}


def growth() -> dict[str, float]:
    def listing(count: int) -> bytes:
        cards = "".join(
            f"<article><h2><a href='/news/{n}-berth-opens-today'>Berth {n} of the east basin opens</a></h2>"
            f"<time>{1 + n % 28} March {2025 - n // 200}</time><p>Berth {n} takes ships from noon on.</p></article>"
            for n in range(count)
        )
        return f"<title>News</title><main><h1>News</h1>{cards}</main>".encode()

    small, large = (
        min(cpu_ms(feedwright.extract, content, "https://harbour.example/news/") for _ in range(5))
        for content in (listing(200), listing(2000))
    )
    return {"2,000 items / 200 items": large / small}


def cold_start() -> dict[str, float]:
    command = [str(Path(sys.executable).with_name("feedwright")), "extract", "--file", str(SAMPLE)]
    command += ["--base-url", "https://harbour.example/news/", "-f", "rss"]
    runs = []
    with tempfile.TemporaryDirectory() as home:
        # An installed package has its bytecode, which the first run writes here.
        environment = {**os.environ, "HOME": home, "PYTHONPYCACHEPREFIX": home, "PYTHONDONTWRITEBYTECODE": ""}
        for _ in range(8):
            with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment) as process:
                _, status, usage = os.wait4(process.pid, 0)
            if status:
                raise SystemExit("The command failed.")
            runs.append(usage)
    return {
        "cold command, ms": median(1000 * (usage.ru_utime + usage.ru_stime) for usage in runs[1:]),
        "cold command, MB": median(usage.ru_maxrss / 1024 for usage in runs[1:]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["tune", "extra", "check"], default="tune")
    parser.add_argument(
        "--newsworker",
        metavar="PYTHON",
        help="compare instead with the one that it has installed; takes minutes",
    )
    args = parser.parse_args()
    # A child reports its parent's peak memory if that is higher, so this comes first.
    with tempfile.TemporaryDirectory() as cache:
        if args.newsworker:
            figures = beside_newsworker(args.split, args.newsworker)
        else:
            figures = cold_start() | pages(args.split, cache) | growth()
    for name, value in figures.items():
        print(f"{name:32}{value:8.2f}")


if __name__ == "__main__":
    main()
