"""Photograph the web app on sample sites. Run it from the checkout: python -m scripts.screenshot"""

import argparse
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import sync_playwright

from feedwright.fetch.browser.chromium import find_chromium
from feedwright.model.delivery import Notice
from feedwright.store import outbox
from tests.support.coast import Coast, archive_all
from tests.support.gazette import serve_gazette
from tests.support.origin import Origin
from tests.support.server import save, serving

IMAGES = Path(__file__).parents[1] / "docs" / "images"
WIDTHS = {"desktop": 1200, "phone": 390}


def add_topic(server, origin):
    """A month of five outlets' stories, and a topic on them. Returns its page."""
    coast = Coast(origin)
    coast.save_sources(server)
    archive_all(server)
    topic = {"name": "Ferries", "query": '(ferry OR "night boat") -museum', "channels": ["newsroom"]}
    return "/topics/" + server.request("POST", "/api/topics", data=topic).json()["id"]


def add_trouble(server, origin):
    """A failing source and a refused message."""
    failing = save(server, origin.url("/tides.xml"), name="Tide tables", tags=["local"])
    server.request("POST", f"/sources/{failing['id']}/poll")
    with server.context.store.writing() as connection:
        now = datetime.now(UTC)
        notice = Notice(
            title="Tide tables is failing", text="", link=failing["url"], idempotency_key="0" * 64
        )
        outbox.enqueue(
            connection, outbox.Route("team", "chat"), [notice], source_id=None, now=now, due_at=now
        )
        outbox.record_failure(connection, [1], "The chat answered 404: no such channel.", now, None)


def photograph_all(page, server, origin, news, folder):
    folder.mkdir(parents=True, exist_ok=True)
    source = "/sources/" + save(server, news)["id"]
    topic = add_topic(server, origin)
    add_trouble(server, origin)
    addresses = {
        "start": "/",
        "preview": f"/?{urlencode({'url': news})}",
        "failure": f"/?{urlencode({'url': origin.url('/missing')})}",
        "pick": f"/pick?{urlencode({'url': news})}",
        "sources": "/sources",
        "source": source,
        "catalogue": f"{source}/catalogue",
        "topics": "/topics",
        "topic": topic,
        "topic-form": f"{topic}/edit",
        "briefing": "/briefing",
        "archive": "/archive?q=ferry",
        "story": "/archive/1",
        "channels": "/channels",
        "outbox": "/outbox",
    }
    for name, address in addresses.items():
        for device, width in WIDTHS.items():
            page.set_viewport_size({"width": width, "height": 760})
            page.goto(server.url + address, wait_until="networkidle")
            for scheme in ("light", "dark"):
                page.emulate_media(color_scheme=scheme)
                page.screenshot(path=folder / f"{name}-{device}-{scheme}.png", full_page=True)


def photograph_for_docs(page, server, origin, news):
    page.goto(f"{server.url}/?{urlencode({'url': news})}", wait_until="networkidle")
    page.screenshot(path=IMAGES / "preview.png", full_page=True)
    page.goto(server.url + add_topic(server, origin))
    page.locator(".also summary").first.click()
    page.evaluate("scrollTo(0, 0)")
    first_event = page.locator(".events > li").first.bounding_box()
    page.set_viewport_size(
        {"width": WIDTHS["desktop"], "height": int(first_event["y"] + first_event["height"])}
    )
    page.screenshot(path=IMAGES / "topic.png")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--all", type=Path, metavar="FOLDER", help="every page, at each width, light and dark"
    )
    folder = parser.parse_args().all
    with tempfile.TemporaryDirectory() as home, Origin() as origin, sync_playwright() as playwright:
        channels = {"newsroom": {"type": "webhook", "url": origin.serve("/hook")}}
        with serving(home, crawl_delay=0, per_host_delay=0, channels=channels) as server:
            news = serve_gazette(origin)
            browser = playwright.chromium.launch(executable_path=find_chromium())
            page = browser.new_page(viewport={"width": WIDTHS["desktop"], "height": 830})
            if folder:
                photograph_all(page, server, origin, news, folder)
            else:
                photograph_for_docs(page, server, origin, news)


if __name__ == "__main__":
    main()
