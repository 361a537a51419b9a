"""Photograph the web app on a sample site. Run it from the checkout: python -m scripts.screenshot"""

import argparse
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import sync_playwright

from feedwright.fetch.browser.chromium import find_chromium
from feedwright.model.delivery import Notice
from feedwright.store import outbox
from tests.support.gazette import serve_gazette
from tests.support.origin import Origin
from tests.support.server import serving

README_IMAGE = Path(__file__).parents[1] / "docs" / "images" / "preview.png"
WIDTHS = {"desktop": 1200, "phone": 390}


def fill_store(page, server, origin, news):
    """A healthy source with an archive, a failing one and a refused message. Returns the first one's page."""
    page.goto(f"{server.url}/?{urlencode({'url': news, 'full_text': 1})}")
    page.get_by_role("button", name="Watch this").click()
    page.wait_for_url("**/sources/*")
    source = urlsplit(page.url).path
    outline = (
        f'<outline text="Tides"><outline text="Tide tables" xmlUrl="{origin.url("/tides.xml")}"/></outline>'
    )
    opml = {
        "name": "feeds.opml",
        "mimeType": "text/xml",
        "buffer": f"<opml><body>{outline}</body></opml>".encode(),
    }
    page.goto(f"{server.url}/sources")
    page.get_by_label("Import OPML").set_input_files(opml)
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_role("listitem").filter(has_text="Tide tables").get_by_role("button", name="Poll now").click()
    page.wait_for_url("**done=poll-failed")
    with server.context.store.writing() as connection:
        now = datetime.now(UTC)
        notice = Notice(title="Tide tables is failing", text="", link=news, idempotency_key="0" * 64)
        outbox.enqueue(
            connection, outbox.Route("team", "chat"), [notice], source_id=None, now=now, due_at=now
        )
        outbox.record_failure(connection, [1], "The chat answered 404: no such channel.", now, None)
    return source


def photograph_all(page, server, origin, news, folder):
    folder.mkdir(parents=True, exist_ok=True)
    addresses = {
        "start": "/",
        "preview": f"/?{urlencode({'url': news})}",
        "failure": f"/?{urlencode({'url': origin.url('/missing')})}",
        "pick": f"/pick?{urlencode({'url': news})}",
        "source": fill_store(page, server, origin, news),
        "sources": "/sources",
        "archive": "/archive?q=harbour+office",
        "story": "/archive/1",
        "outbox": "/outbox",
    }
    for name, address in addresses.items():
        page.goto(server.url + address, wait_until="networkidle")
        for device, width in WIDTHS.items():
            page.set_viewport_size({"width": width, "height": 760})
            for scheme in ("light", "dark"):
                page.emulate_media(color_scheme=scheme)
                page.screenshot(path=folder / f"{name}-{device}-{scheme}.png", full_page=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--all", type=Path, metavar="FOLDER", help="every page, at each width, light and dark"
    )
    folder = parser.parse_args().all
    with (
        tempfile.TemporaryDirectory() as home,
        Origin() as origin,
        serving(home) as server,
        sync_playwright() as playwright,
    ):
        news = serve_gazette(origin)
        browser = playwright.chromium.launch(executable_path=find_chromium())
        page = browser.new_page(viewport={"width": WIDTHS["desktop"], "height": 830})
        if folder:
            photograph_all(page, server, origin, news, folder)
        else:
            page.goto(f"{server.url}/?{urlencode({'url': news})}", wait_until="networkidle")
            page.screenshot(path=README_IMAGE)


if __name__ == "__main__":
    main()
