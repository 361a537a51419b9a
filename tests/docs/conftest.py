"""What a reader of the manual is taken to have: a site, some files and some channels."""

import shutil
import socket
from datetime import UTC, datetime, timedelta

import pytest

from feedwright import extract, format_feed
from tests.support.manual import ROOT
from tests.support.news import STORIES, news_page
from tests.support.origin import Reply

HEADLINES = {slug: title for slug, title, _ in STORIES} | {"a-headline": "A headline on that page"}
NOTICES = {f"berth-{number}": f"Berth {number} is closed for repairs this week" for number in range(1, 6)}


@pytest.fixture
def site(only_origin):
    """Stands in for every example host."""
    origin = only_origin
    listing = _listing(HEADLINES)
    origin.serve("/notices", _listing(NOTICES))
    origin.handle("*", lambda request: Reply({"ok": True} if request.method == "POST" else listing))
    origin.serve("/robots.txt", status=404)
    feed = format_feed(extract(listing, origin.url("/news")), "rss")
    origin.serve("/feed.xml", feed, content_type="application/rss+xml")
    for slug, title in (HEADLINES | {"ferry-returns": "The night ferry returns"}).items():
        origin.serve(f"/news/{slug}", _story(title))
    return origin


@pytest.fixture
def sample_site(only_origin, home, monkeypatch):
    """What the tutorial's "Start the sample site" leaves: its files, served from the current folder."""
    monkeypatch.chdir(home)
    monkeypatch.setenv("FEEDWRIGHT_HOME", str(home))
    monkeypatch.setenv("FEEDWRIGHT_CRAWL_DELAY", "0")
    for name in ("harbour", "harbour-later"):
        shutil.copytree(ROOT / "examples" / name, name)

    def answer(request):
        file = home / f"harbour{request.path}{'index.html' * request.path.endswith('/')}"
        return Reply(file.read_bytes()) if file.is_file() else Reply(status=404)

    only_origin.handle("*", answer)
    return only_origin


@pytest.fixture
def only_origin(origin, monkeypatch):
    """The local server, as all that an example can reach."""
    look_up, connect = socket.getaddrinfo, socket.socket.connect

    def look_up_site(host, *arguments, **keywords):
        assert host == origin.host, f"An example looked up {host}"
        return look_up(host, *arguments, **keywords)

    def connect_to_site(self, address):
        assert isinstance(address, str) or address == (origin.host, origin.port), (
            f"An example called {address}"
        )
        return connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", look_up_site)
    monkeypatch.setattr(socket.socket, "connect", connect_to_site)
    return origin


@pytest.fixture
def desk(site, home, monkeypatch):
    """The current folder, which is also the home folder."""
    monkeypatch.chdir(home)
    shutil.copytree(ROOT / "examples", "examples")
    opml = f'<opml version="2.0"><body><outline xmlUrl="{site.url("/feed.xml")}"/></body></opml>'
    files = {
        "saved.html": _story("The night ferry returns"),
        "sources.txt": site.url("/news"),
        "sources.csv": f"name,url,tags\nHarbour,{site.url('/news')},local",
        "my.opml": opml,
        "subscriptions.opml": opml,
        ".feedwright/config.yaml": f"channels: {{mail: {{type: webhook, url: '{site.url('/hook')}'}}}}",
    }
    (home / ".feedwright").mkdir()
    for name, text in files.items():
        (home / name).write_text(text)
    settings = {
        "crawl_delay": "0",
        "telegram_api_url": site.url(""),
        "telegram_token": "123456:token",
        "telegram_chat_id": "42",
    }
    for name, value in settings.items():
        monkeypatch.setenv(f"FEEDWRIGHT_{name.upper()}", value)
    return home


def _listing(headlines):
    return news_page(
        (slug, title, (datetime.now(UTC) - timedelta(days=age)).isoformat(timespec="seconds"))
        for age, (slug, title) in enumerate(headlines.items())
    )


def _story(title):
    text = "".join(
        f"<p>{title}, the {who} said on {day}, and added that more would be known about {title} in a week.</p>"
        for who, day in [("mayor", "Monday"), ("harbour master", "Tuesday"), ("clerk", "Friday")]
    )
    return f'<html lang="en"><title>{title}</title><article><h1>{title}</h1>{text}</article></html>'
