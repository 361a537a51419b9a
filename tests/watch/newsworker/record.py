"""The pages that newsworker 1.4.0 watched when it wrote seen.sqlite3. To write that file again:

python -m tests.watch.newsworker.record PATH_OF_NEWSWORKER
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.origin import Origin, Reply
from tests.support.stories import rss, story

SEEN = Path(__file__).with_name("seen.sqlite3")
LISTING, FEED = "http://harbour.example/notices", "http://harbour.example/feed.xml"
HOOK = "http://hooks.example/hook"
EDITED = 3


def listing(*numbers, edited=False):
    def card(number):
        title = f"{'Corrected ferry' if edited and number == EDITED else 'Ferry'} timetable notice {number}"
        return (
            f'<article><h2><a href="/notices/ferry-{number}?utm_source=list">{title}</a></h2>'
            f'<time datetime="2026-03-{number:02}">{number} March 2026</time>'
            f"<p>What the harbour office has to say in notice {number}.</p></article>"
        )

    return f"<html lang=en><title>Harbour notices</title><main>{''.join(map(card, numbers))}</main>"


def feed(*numbers):
    return rss([story(number, native_id=f"harbour-{number}") for number in numbers])


def record(newsworker):
    """Three polls. In the second, stories come and go and one is edited. In the third, the webhook is down."""
    with Origin() as proxy, tempfile.TemporaryDirectory() as home:
        settings = {
            "proxy": proxy.url(""),
            "trusted_proxy": "true",
            "cache_dir": home,
            "delivery_retries": "1",
        }
        environment = os.environ | {f"NEWSWORKER_{name.upper()}": value for name, value in settings.items()}
        polls = [((4, 3, 2, 1), (22, 21), 200), ((5, 4, 3, 2), (23, 22), 200), ((6, 5, 4, 3), (23, 22), 503)]
        for number, (notices, entries, answer) in enumerate(polls):
            proxy.serve(LISTING, listing(*notices, edited=number > 0))
            proxy.serve(FEED, feed(*entries), content_type="application/rss+xml")
            proxy.script(HOOK, Reply(status=answer))
            for url in (LISTING, FEED):
                command = [newsworker, "watch", url, "--once", "--webhook", HOOK]
                subprocess.run(command, env=environment | {"HOME": home})
        shutil.copy(Path(home, SEEN.name), SEEN)


if __name__ == "__main__":
    record(sys.argv[1])
