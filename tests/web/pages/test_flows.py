"""What a person does in the web app, in a real Chromium."""

from urllib.parse import urlencode

import feedparser

from feedwright.extraction.spec import parse_spec
from feedwright.store import sources
from tests.support.chromium import press
from tests.support.gazette import HEADLINES, NEWS, NOTICES, front_page
from tests.support.server import serving


def preview(page, server, url, **choices):
    page.goto(f"{server.url}/?{urlencode({'url': url, **choices})}")


def cards(page):
    return page.locator(".card h2")


def served_titles(server, page):
    address = page.get_by_label("Feed address").input_value()
    return sorted(entry.title for entry in feedparser.parse(server.get(address).body).entries)


def is_wider_than_the_window(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def test_paste_an_address_filter_it_and_copy_the_feed(page, expect, server, origin, news):
    page.goto(server.url)
    page.get_by_label("Address of a news page").fill(news)
    page.keyboard.press("Enter")
    expect(cards(page)).to_have_text(HEADLINES)
    expect(page.locator("#site-feeds a")).to_have_text("Harbour news")
    expect(page.locator(".card img").first).not_to_have_js_property("naturalWidth", 0)
    assert origin.hits("/pictures/0")[0].headers["Referer"] is None

    with page.expect_navigation():
        page.get_by_label("Format").select_option("Atom")
    expect(page.get_by_label("Format")).to_be_focused()
    page.get_by_text("Filters", exact=True).click()
    page.get_by_label("Only stories with").fill("ferries OR regatta")
    press(page, "Apply filters")
    expect(cards(page)).to_have_text([HEADLINES[1], HEADLINES[4]])
    page.get_by_label("Add each story's full text").click()
    expect(page.get_by_text("Full text: ")).to_have_count(2)

    page.get_by_role("button", name="Copy").click()
    expect(page.locator("#announcer")).to_have_text("Copied")
    feed = feedparser.parse(server.get(page.evaluate("navigator.clipboard.readText()")).body)
    assert feed.version == "atom10"
    assert [entry.title for entry in feed.entries] == [HEADLINES[1], HEADLINES[4]]
    assert "open meetings" in feed.entries[0].content[0].value


def test_a_click_in_the_snapshot_teaches_the_list_and_watching_keeps_it(page, expect, home, origin, news):
    with serving(home, api_tokens=["the-right-token"]) as server:
        preview(page, server, news)
        page.get_by_label("Token").fill("a-wrong-one")
        press(page, "Sign in")
        expect(page.get_by_role("alert")).to_contain_text("not right")
        page.get_by_label("Token").fill("the-right-token")
        press(page, "Sign in")
        expect(cards(page)).to_have_text(HEADLINES)

        page.get_by_role("link", name="Wrong list?").click()
        page.frame_locator("iframe").get_by_role("link", name=NOTICES[1]).click()
        expect(cards(page)).to_have_text(NOTICES)
        assert served_titles(server, page) == sorted(NOTICES)

        press(page, "Watch this")
        with server.context.store.reading() as connection:
            (source,) = sources.saved_sources(connection)
        assert parse_spec(source.options.chosen_list).lists
        later = "Pilots now board at the outer buoy"
        origin.serve("/news", front_page().replace(NOTICES[1], later).replace("/notices/40", "/notices/42"))
        press(page, "Poll now")
        assert served_titles(server, page) == sorted([*NOTICES, later])

        press(page, "Sign out")
        expect(page.get_by_label("Token")).to_be_visible()


def test_the_list_can_be_chosen_by_keyboard_on_a_phone_without_scripts(browser, expect, server, news):
    with browser.new_context(java_script_enabled=False, viewport={"width": 340, "height": 640}) as context:
        page = context.new_page()
        page.goto(f"{server.url}/pick?{urlencode({'url': news})}")
        page.get_by_role("link", name="Use this list").press("Enter")
        expect(cards(page)).to_have_text(NOTICES)
        assert not is_wider_than_the_window(page)
        page.get_by_role("link", name="Wrong list?").press("Enter")
        page.frame_locator("iframe").get_by_role("link", name=HEADLINES[2]).press("Enter")
        expect(cards(page)).to_have_text(HEADLINES)
        page.get_by_role("link", name="Look for them").press("Enter")
        expect(page.get_by_role("link", name="Harbour news")).to_be_visible()


def test_nothing_in_a_page_runs_and_its_text_stays_text(page, expect, server, origin, news):
    marked = "<img src=/ran> & <b>bold</b> claims about the harbour"
    arabic = "افتتاح الجسر الجديد في الميناء بعد الشتاء"
    active = """<script>fetch('/ran')</script><img src="/none" onerror="fetch('/ran')"><iframe src="/ran"></iframe>
        <meta http-equiv="refresh" content="0;url=/ran"><object data="/ran"></object>"""
    origin.serve("/news", front_page([(marked, marked), (arabic, arabic), *NEWS], active))
    preview(page, server, news)
    expect(cards(page)).to_have_text([marked, arabic, *HEADLINES])
    expect(cards(page).nth(1)).to_have_css("direction", "rtl")
    page.goto(f"{server.url}/pick?{urlencode({'url': news})}")
    expect(page.frame_locator("iframe").get_by_role("link", name=marked)).to_be_visible()
    assert origin.hits("/style.css")
    assert origin.hits("/ran") == []


def test_search_the_archive_and_read_a_story(page, expect, server, news):
    page.goto(f"{server.url}/archive")
    expect(page.get_by_text("The archive is empty")).to_be_visible()
    preview(page, server, news, full_text=1)
    press(page, "Watch this")
    page.get_by_role("link", name="Archive", exact=True).click()
    page.get_by_label("Search the archive").fill('"first container"')
    press(page, "Search")
    expect(page.locator("mark")).to_have_text(["first container"])
    page.get_by_role("link", name=HEADLINES[5]).click()
    expect(page.locator(".prose")).to_contain_text("at 7 open meetings")
    page.get_by_role("link", name="The Harbour Gazette").click()
    expect(page.locator("li .headline")).to_have_count(6)
