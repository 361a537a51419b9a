"""From an empty home to a topic that alerts a webhook and a mailbox, with nothing but the screens."""

import re
import time
from datetime import UTC, datetime

from feedwright.model.feed import Draft
from tests.support.chromium import press
from tests.support.server import serving
from tests.support.smtp import PASSWORD, USERNAME, MailServer
from tests.support.stories import PAGE, rss
from tests.support.webhook import WebhookReceiver

NEWS = "Council meets about the winter"


class Outlet:
    def __init__(self, origin, number):
        self.origin, self.name, self._path, self._drafts = origin, f"Outlet {number}", f"/{number}", []
        self.url = self.publish(f"Ferry calls at pier {number}" if number % 2 else f"Market day {number}")

    def publish(self, title, text=""):
        path = f"{self._path}/story-{len(self._drafts)}"
        filler = (
            f"<p>This report, which is filed as {path}, was read out on the quay to all who would listen.</p>"
        )
        link = self.origin.serve(
            path, f'<html lang="en"><title>{title}</title><article>{filler * 3}<p>{text}</p>'
        )
        self._drafts.insert(0, Draft(title=title, link=link, pubdate=datetime.now(UTC)))
        return self.origin.serve(f"{self._path}.xml", rss(self._drafts).replace(PAGE, self.origin.url("/")))


def until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.3)


def import_sources(page, outlets):
    rows = "".join(f"{one.name},{one.url},coast\n" for one in outlets)
    press(page, "Sources", "link")
    page.get_by_label("A file").set_input_files(
        {"name": "outlets.csv", "mimeType": "text/csv", "buffer": f"name,url,tags\n{rows}".encode()}
    )
    press(page, "Import")
    assert f"Added {len(outlets)} sources" in page.locator("main").inner_text()


def add_channel(page, kind, **fields):
    press(page, "Channels", "link")
    if page.get_by_role("link", name="Add a channel").count():
        press(page, "Add a channel", "link")
    press(page, re.compile(f"^{kind}"), "link")
    for name, value in fields.items():
        page.locator(f"[name={name}]").fill(str(value))
    press(page, "Save")


def add_topic(page, matches):
    def shows_every_match():
        press(page, "Show matches")
        return page.locator("#matches h2").inner_text().startswith(f"{matches} stories match")

    press(page, "Topics", "link")
    press(page, "New topic", "link")
    page.get_by_label("Query").fill("ferry")
    until(shows_every_match)
    for channel in ("hook", "inbox"):
        page.get_by_label(channel).check()
    press(page, "Save topic")


def poll(page, outlet):
    press(page, "Sources", "link")
    page.get_by_label("Name or address").fill(outlet.url)
    press(page, "Find")
    press(page, "Poll now")


def test_a_topic_alerts_a_webhook_and_a_mailbox(page, home, origin, other_origin, tmp_path):
    outlets, hook = [Outlet(origin, number) for number in range(4)], WebhookReceiver(other_origin)
    with (
        MailServer(tmp_path) as mail,
        serving(home, serve_polling=True, per_host_delay=0, ca_file=mail.ca_file) as server,
    ):
        page.goto(server.url)
        import_sources(page, outlets)
        add_channel(page, "Webhook", name="hook", url=hook.url)
        account = {"host": "127.0.0.1", "port": mail.port, "username": USERNAME, "password": PASSWORD}
        add_channel(page, "Email", name="inbox", to="ann@example.org", **account)
        add_topic(page, matches=2)
        outlets[1].publish(NEWS, sentence := "Members asked whether the ferries could sail more often.")
        poll(page, outlets[1])
        until(lambda: hook.accepted and mail.mails)

    assert [(item["title"], item["match"]["sentence"]) for item in hook.items] == [(NEWS, sentence)]
    assert [NEWS in one["Subject"] for one in mail.mails] == [True]
