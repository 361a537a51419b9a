"""Sources, channels and the outbox, as a person manages them in a real Chromium."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from feedwright.deliver import stored
from feedwright.model.source import SourceEntry, SourceOptions
from feedwright.store import sources
from feedwright.watch.sources import add_source, entries_of
from tests.support.chromium import press
from tests.support.gazette import NEWS, front_page
from tests.support.origin import Reply
from tests.support.server import serving
from tests.support.smtp import PASSWORD, USERNAME, MailServer
from tests.support.webhook import SECRET, WebhookReceiver

PHONE = {"width": 340, "height": 640}


def fill(page, **values):
    for label, value in values.items():
        page.get_by_label(label.replace("_", " "), exact=True).fill(value)


def banner(page):
    return page.locator("main [role=status]")


def names(page):
    return page.locator(".source .name")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def add(server, url, **fields):
    with server.context.store.writing() as connection:
        return add_source(connection, SourceEntry(url=url, **fields), datetime.now(UTC), typed=False)


def saved(server):
    with server.context.store.reading() as connection:
        return entries_of(connection, sources.saved_sources(connection))


def add_webhook(server, name, url):
    with server.context.store.writing() as connection:
        stored.add_channel(connection, name, "webhook", {"url": url}, server.context.settings)


def reload_until(page, address, text):
    for _ in range(100):
        page.goto(address)
        if page.get_by_text(text, exact=True).count():
            return
        page.wait_for_timeout(200)
    pytest.fail(f"{address} never showed {text!r}.")


def test_import_mend_export_and_remove_on_a_phone(page, expect, server, origin, news):
    page.set_viewport_size(PHONE)
    page.goto(f"{server.url}/sources")
    rows = f"Name;URL;Tags;Owner\nGazette;{origin.url('/old')};News;Ann\nRouter;http://10.0.0.1/a;;\n"
    page.get_by_label("A file").set_input_files({"name": "a.csv", "mimeType": "", "buffer": rows.encode()})
    press(page, "Import")
    expect(banner(page)).to_contain_text("Added 1 source. Skipped: 1.")
    expect(banner(page).get_by_role("listitem")).to_contain_text("10.0.0.1")
    press(page, "Poll now")
    expect(page.locator(".source .notice")).to_contain_text("404 Not Found. Check the address")
    poll, pause = (page.get_by_role("button", name=name).bounding_box() for name in ("Poll now", "Pause"))
    assert poll["y"] == pause["y"] and fits(page)

    page.get_by_role("link", name="Gazette").click()
    fill(page, Address=news, Tags="news, local", Poll_every="often")
    press(page, "Save changes")
    expect(page.get_by_role("alert")).to_contain_text("The interval is not valid")
    fill(page, Poll_every="90 minutes")
    press(page, "Save changes")
    expect(page.get_by_label("Tags")).to_have_value("News, local")
    press(page, "Poll now")
    expect(page.locator(".badge")).to_have_text("Healthy")
    assert fits(page)

    page.goto(f"{server.url}/sources/export")
    expect(page.get_by_text("This format has left out: interval.")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download YAML").click()
    before = saved(server)
    page.get_by_role("link", name="Back to the sources").click()
    page.get_by_role("link", name="Gazette").click()
    press(page, "Remove this source")
    press(page, "Remove for good")
    expect(page.get_by_text("Nothing is watched yet")).to_be_visible()
    page.get_by_label("A file").set_input_files(download.value.path())
    press(page, "Import")
    assert saved(server) == before


def test_find_sort_and_stay_in_place(page, expect, server, origin, news):
    for number in range(52):
        add(server, origin.url(f"/{number}"), name=f"Новости {number:02}", tags=("World",))
    add(server, origin.url("/school"), name="L'École", tags=("world",))
    add(server, news)
    page.goto(f"{server.url}/sources?tag=WORLD")
    for typed, count in (("école", 1), ("ecole", 1), ("новости", 50)):
        fill(page, Name_or_address=typed)
        press(page, "Find")
        expect(names(page)).to_have_count(count)
    with page.expect_navigation():
        page.get_by_label("Sort by").select_option("By name")
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".tag[aria-current]")).to_have_text("World · 53")
    press(page.locator(".source").last, "Pause")
    expect(banner(page)).to_contain_text("“Новости 51” is paused.")
    expect(names(page)).to_have_text(["Новости 50", "Новости 51"])
    page.get_by_role("link", name="Paused · 1").click()
    expect(names(page)).to_have_text(["Новости 51"])

    page.goto(f"{server.url}/sources")
    press(page.locator(".source").first, "Poll now")
    fill(page, Name_or_address="harbour gazette")
    press(page, "Find")
    expect(names(page)).to_have_text(["The Harbour Gazette"])


@pytest.mark.parametrize("scripts", [True, False])
def test_act_on_many_sources(browser, expect, server, origin, news, scripts):
    def apply(action, tick, tag=None):
        page.get_by_role("checkbox", name=tick).check()
        page.get_by_label("Action").select_option(action)
        if tag:
            fill(page, Tag=tag)
        press(page, "Apply")

    add_webhook(server, "desk", origin.url("/hook"))
    for number in range(51):
        add(server, origin.url(f"/{number}"), tags=("News",))
    add(server, news, name="Gazette")
    with browser.new_context(java_script_enabled=scripts) as context:
        page = context.new_page()
        page.goto(f"{server.url}/sources")
        apply("Poll now", "Gazette")
        expect(banner(page)).to_have_text("Polled “Gazette”: 1 changed.")
        apply("Add a tag", "All 52", "news")
        apply("Send to desk", "Gazette")
        apply("Fetch full text", "Gazette")
        assert {entry.tags for entry in saved(server)} == {("News",)}
        assert saved(server)[-1].options == SourceOptions(channels=("desk",), full_text=True)
        apply("Pause", "This page" if scripts else "All 52")
        assert sum(entry.paused for entry in saved(server)) == (50 if scripts else 52)
        apply("Remove", "All 52")
        assert len(saved(server)) == 52
        press(page, "Remove for good")
        assert saved(server) == []


def test_an_older_tab_undoes_nothing(page, expect, server, news):
    address = f"{server.url}/sources/{add(server, news).slug}"
    old, older = page.context.new_page(), page.context.new_page()
    for tab in (page, old, older):
        tab.goto(address)
    fill(page, Name="First", Tags="ports")
    press(page, "Save changes")
    fill(old, Poll_every="2h")
    press(old, "Save changes")
    fill(older, Name="Second")
    press(older, "Save changes")
    expect(older.get_by_role("alert")).to_contain_text("“Name” is now “First”")
    both = SourceEntry(url=news, name="First", tags=("ports",), options=SourceOptions(interval=7200))
    assert saved(server) == [both]
    press(older, "Save changes")
    assert saved(server) == [replace(both, name="Second")]


def test_a_wait_robots_and_a_replaced_page_are_settled_on_screen(
    browser, expect, server, origin, other_origin, news
):
    with browser.new_context(timezone_id="Asia/Tokyo") as context:
        page = context.new_page()
        origin.serve("/robots.txt", "User-agent: *\nDisallow: /")
        page.goto(f"{server.url}/sources/{add(server, news).slug}")
        press(page, "Poll now")
        press(page, "Ignore robots.txt")
        press(page, "Ignore robots.txt")
        expect(page.locator(".badge")).to_have_text("Healthy")
        expect(page.get_by_label("Ignore robots.txt")).to_be_checked()

        offers = (
            f'<li><a href="/offer/{n}">The best casino bonus, number {n} of six</a></li>' for n in range(6)
        )
        origin.serve("/news", f"<title>Lucky spins</title><ul>{''.join(offers)}</ul>")
        press(page, "Poll now")
        fill(page, Poll_every="2h")
        press(page, "Save changes")
        press(page, "Poll now")
        expect(page.locator(".badge")).to_have_text("Replaced")
        press(page, "It is the right page")
        expect(page.locator(".badge")).to_have_text("Healthy")

        busy = add(server, other_origin.serve("/busy", "", status=429, headers={"Retry-After": "7200"}))
        page.goto(f"{server.url}/sources/{busy.slug}")
        press(page, "Poll now")
        expect(page.locator(".badge")).to_have_text("Waiting")
        expect(page.locator(".notice time")).to_contain_text("GMT+9")
        assert " UTC</time>" in server.get(page.url).text


def test_a_webhook_from_its_form_through_the_outbox_to_its_removal(
    page, expect, home, origin, other_origin, news
):
    hook = WebhookReceiver(other_origin, "/hook/hidden-path", SECRET)
    with serving(home, serve_polling=True, channels={"fixed": {"type": "slack", "url": hook.url}}) as server:
        page.goto(f"{server.url}/channels")
        expect(page.locator(".channel")).to_contain_text("read-only")
        expect(page.get_by_role("link", name="Edit")).to_have_count(0)
        page.get_by_role("link", name="Add a channel").first.click()
        page.get_by_role("link", name="Webhook Each").click()
        fill(page, Name="team", Address="http://10.0.0.1/hidden-path")
        press(page, "Save")
        expect(page.get_by_role("alert")).to_be_visible()
        assert "hidden-path" not in page.content()
        fill(page, Address=hook.url, Signing_secret=SECRET)
        press(page, "Save and send a test")
        expect(banner(page)).to_contain_text("A test went out")
        page.get_by_role("checkbox", name="team").check()
        page.get_by_label("Send alerts to").select_option("team")
        press(page, "Save choices")

        page.get_by_role("link", name="Edit").click()
        assert "hidden-path" not in page.content() and SECRET not in page.content()
        older = page.context.new_page()
        older.goto(page.url)
        press(page, "Save")
        press(older, "Save")
        expect(older.get_by_role("alert")).to_contain_text("changed meanwhile")
        assert server.context.outlets.alerts.name == "team"

        source = f"{server.url}/sources/{add(server, news).slug}"
        page.goto(source)
        press(page, "Poll now")
        hook.outage = Reply("Too long", status=400)
        origin.serve(
            "/news", front_page([("Harbour master retires", "A."), ("A new pilot boat", "B."), *NEWS])
        )
        press(page, "Poll now")
        reload_until(page, f"{server.url}/outbox", "Parked")
        press(page, "Retry all")
        expect(banner(page)).to_contain_text("Nothing was sent.")
        expect(page.locator(".message .notice").first).to_contain_text("400")
        page.get_by_role("link", name="The Harbour Gazette").first.click()
        expect(page.locator(".notice.bad")).to_contain_text(
            "2 messages from this source did not reach “team”"
        )
        page.get_by_role("link", name="Open the outbox").click()
        press(page.locator(".message", has_text="pilot boat"), "Drop")
        press(page, "Drop it")
        hook.outage = None
        press(page, "Retry")
        reload_until(page, f"{server.url}/outbox", "Nothing is waiting")
        assert [item["title"] for item in hook.items] == ["A test from Feedwright", "Harbour master retires"]

        page.goto(source)
        page.get_by_role("checkbox", name="team").check()
        press(page, "Save changes")
        server.request("POST", "/api/topics", data={"name": "Boats", "query": "boat", "channels": ["team"]})
        page.goto(f"{server.url}/channels")
        press(page, "Remove")
        expect(page.get_by_text("It is taken off 1 source and 1 topic.")).to_be_visible()
        press(page, "Remove for good")
        expect(page.get_by_label("Send alerts to")).to_have_value("")
        assert saved(server)[0].options.channels == ()
        assert "team" not in server.get("/api/topics").text


def test_a_mailbox_and_every_other_form_without_scripts(browser, expect, home, tmp_path):
    with (
        MailServer(tmp_path) as mail,
        serving(home, ca_file=mail.ca_file) as server,
        browser.new_context(java_script_enabled=False, viewport=PHONE) as context,
    ):
        page = context.new_page()
        page.goto(f"{server.url}/channels")
        page.get_by_role("link", name="Email").press("Enter")
        fill(page, Name="inbox", Mail_server="127.0.0.1", Port=str(mail.port), To="ann@example.org")
        fill(page, Username=USERNAME, Password="a wrong one", Sender="news@example.org")
        press(page, "Save and send a test")
        expect(banner(page)).to_contain_text("did not deliver the test")
        page.get_by_role("link", name="Edit").click()
        fill(page, Password=PASSWORD)
        press(page, "Save and send a test")
        assert mail.recipients == [["ann@example.org"]] and fits(page)

        here, token = "http://127.0.0.1:9/a", "123:hidden-token"
        for kind, values in {
            "telegram": {"Token": token, "Chat": "42", "Bot API server": here},
            "slack": {"Address": here},
            "discord": {"Address": here},
            "matrix": {"Homeserver": here, "Token": token, "Room": "!a:example.org"},
            "mastodon": {"Server": here, "Token": token},
        }.items():
            page.goto(f"{server.url}/channels/new?kind={kind}")
            page.get_by_text("More options").click()
            fill(page, Name=f"my-{kind}", Time_between_messages="5s", **values)
            press(page, "Save")
            page.goto(f"{server.url}/channels/edit?name=my-{kind}")
            assert "hidden-token" not in page.content() and fits(page)
            press(page, "Save")
            expect(banner(page)).to_have_text(f"The channel “my-{kind}” is saved.")
