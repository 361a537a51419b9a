"""The preview and the picker, in a real Chromium."""

import re
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

import feedparser

from feedwright.web.pages import preview
from tests.support.chromium import press
from tests.support.gazette import HEADLINES, NEWS, NOTICES, front_page

PHONE = {"width": 360, "height": 700}
MENU = "".join(
    f'<li><a href="/{name.lower()}/">{name}</a></li>' for name in ("Port", "Ships", "Tides", "Jobs")
)
PAPERS = "".join(f'<li><a href="/files/paper-{n}.pdf">Download</a></li>' for n in range(5))
SECTIONS = "".join(
    f'<a class="s" href="/{name.lower()}-desk">{name}</a> ' for name in ("Sport", "Trade", "Arts")
)
# One banner is named as such. Only the stylesheet tells what the other one and the veil are.
BANNERS = """<style>.x1, .x2, #cookie-wall { position: fixed; inset: 0; background: #0008 }
.x2 { top: 60%; background: #fff }</style><div class="x1"></div>
<div class="x2"><p>We use cookies to count visits.</p><button>Agree</button></div>
<div id="cookie-wall"><p>We value your privacy.</p><a href="/privacy">Policy</a></div>"""


def busy_page():
    """Each card is one link, with two of everything."""
    cards = "".join(
        f'<a class="card" href="/news/story-of-the-day-{n}"><img class="lead" src="/pictures/{n}" alt="">'
        f'<h2>{title}</h2><span class="other">Port bulletin {n + 40}</span><p class="teaser">{teaser}</p>'
        f'<p class="note">Filed from berth {n + 1}</p><time datetime="2024-03-{20 - n}">{20 - n} March 2024</time> '
        f'<span class="until">{20 - n} May 2024</span><img class="second" src="/pictures/{5 - n}" alt=""></a>'
        for n, (title, teaser) in enumerate(NEWS)
    )
    return f"""<!doctype html><html lang="en"><title>Port news</title>
<style>.card {{ display: block; position: relative; margin: 1rem }} img {{ width: 8rem; height: 4.5rem }}
.card::after {{ content: ""; position: absolute; inset: 0 }} nav {{ height: 2500px }}</style>
<nav><ul>{MENU}</ul></nav><main>{cards}</main><aside><ul>{PAPERS}</ul><p>{SECTIONS}</p></aside>{BANNERS}"""


def visit(page, server, target, **choices):
    page.goto(f"{server.url}{target}?{urlencode(choices)}")


def cards(page):
    return page.locator(".card h2")


def served(server, address):
    return feedparser.parse(server.get(address).body).entries


def test_copy_gives_the_filters_that_are_on_screen(page, expect, server, news):
    visit(page, server, "/", url=news)
    page.get_by_text("Filters", exact=True).click()
    page.get_by_label("Only stories with").fill("regatta")
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert [entry.title for entry in served(server, copied)] == [HEADLINES[4]]
    expect(cards(page)).to_have_text([HEADLINES[4]])

    page.get_by_label("No older than").fill("whenever")
    expect(page.get_by_role("alert")).to_contain_text("is not a date")
    expect(page.get_by_label("Feed address")).to_have_value("")


def test_preview_keeps_the_choices_and_a_phone_keeps_the_link_in_sight(page, expect, server, origin, news):
    page.set_viewport_size(PHONE)
    visit(page, server, "/", url=news, example=NOTICES[0], limit=3)
    page.get_by_label("Only stories with").fill("buoy OR doubles")
    press(page, "Preview")
    expect(cards(page)).to_have_text([NOTICES[2]])
    expect(page.get_by_label("At most")).to_have_value("3")
    press(page, "Apply filters")
    expect(page.get_by_label("Feed address")).to_be_in_viewport(ratio=1)
    assert not page.evaluate("document.documentElement.scrollWidth > innerWidth")

    page.get_by_label("Address of a news page").fill(origin.serve("/other", front_page()))
    press(page, "Preview")
    expect(cards(page)).to_have_text([HEADLINES[5]])


def test_refresh_reads_the_page_for_the_preview_its_link_and_the_picker(page, expect, server, origin, news):
    visit(page, server, "/pick", url=news)
    visit(page, server, "/", url=news)
    expect(page.locator("#age")).to_have_text("Read just now.")
    latest = "Harbour master retires after thirty years"
    origin.serve("/news", front_page([(latest, "She leaves in May."), *NEWS]))
    press(page, "Refresh")
    expect(cards(page).filter(has_text=latest)).to_have_count(1)
    assert latest in [
        entry.title for entry in served(server, page.get_by_label("Feed address").input_value())
    ]
    page.get_by_role("link", name="Wrong list?").click()
    expect(page.frame_locator("iframe").get_by_role("link", name=latest)).to_be_visible()


def test_an_old_preview_is_read_again_and_says_when_that_fails(server, origin, news, monkeypatch):
    class Later(datetime):
        @classmethod
        def now(cls, zone=UTC):
            return datetime.now(zone) + timedelta(minutes=6)

    address = f"/?{urlencode({'url': news})}"
    assert "out of date" not in server.get(address, {"Accept": "text/html"}).text
    origin.serve("/news", "Gone", status=404)
    monkeypatch.setattr(preview, "datetime", Later)
    text = server.get(address, {"Accept": "text/html"}).text
    assert [words for words in ("out of date", "404", HEADLINES[0]) if words not in text] == []
    assert "Stale" not in text


def test_the_picker_opens_at_the_stories_under_banners_and_doubts_a_menu(page, expect, server, origin, news):
    origin.serve("/news", busy_page())
    visit(page, server, "/pick", url=news)
    frame = page.frame_locator("iframe")
    expect(frame.get_by_text(HEADLINES[0])).to_be_in_viewport()
    assert page.evaluate("scrollY") == 0
    expect(frame.get_by_text("We use cookies").or_(frame.get_by_text("We value"))).to_have_count(0)
    expect(frame.locator(".x1")).to_have_count(0)
    expect(page.locator("#lists .samples")).to_have_count(1)

    frame.get_by_role("link", name="Ships").click()
    expect(page.get_by_role("alert")).to_contain_text("a menu, not")
    frame.get_by_role("link", name="Trade").click()
    expect(page.get_by_role("alert")).to_contain_text("That looks like a menu")
    expect(page.locator("#lists .current")).to_contain_text("6 stories")
    page.get_by_role("link", name="Use it anyway").click()
    expect(cards(page)).to_have_text(["Sport", "Trade", "Arts"])


def test_clicks_correct_every_field_for_the_link_and_a_saved_source(page, expect, server, origin, news):
    origin.serve("/news", busy_page())
    visit(page, server, "/", url=news)
    press(page, "Watch this")
    visit(page, server, "/", url=news)
    clicks = {"Title": ".other a", "Date": ".until a", "Teaser": ".note a", "Picture": "img.second"}
    for tab, part in clicks.items():
        page.get_by_role("link", name="Wrong details?").click()
        page.get_by_role("link", name=tab, exact=True).click()
        expect(page.locator("h1")).to_contain_text(tab.lower())
        page.frame_locator("iframe").locator(part).nth(1).click()
        expect(page.get_by_text(f"Each {tab.lower()} now comes")).to_be_visible()
    link = page.get_by_label("Feed address").input_value()
    press(page, "Update the saved source")
    saved = page.get_by_label("Feed address").input_value()
    for address in (f"{link}&format=json", f"{saved}?format=json"):
        items = sorted(server.get(address).json()["items"], key=lambda item: item["link"])
        assert [(one["title"], one["pubdate"][:10], one["description"], one["image"]) for one in items] == [
            (
                f"Port bulletin {n + 40}",
                f"2024-05-{20 - n}",
                f"Filed from berth {n + 1}",
                origin.url(f"/pictures/{5 - n}"),
            )
            for n in range(6)
        ]
    assert "Port bulletin 40" in server.get(f"/pick?{urlencode({'url': news, 'saved': 1})}").text


def test_a_source_tells_of_a_lost_correction_until_it_is_made_again(page, expect, server, origin, news):
    def correct_teaser(part):
        page.get_by_role("link", name="Teaser", exact=True).click()
        page.frame_locator("iframe").locator(part).nth(1).click()

    origin.serve("/news", busy_page())
    visit(page, server, "/pick", url=news, field="title")
    page.frame_locator("iframe").locator(".other a").nth(1).click()
    page.get_by_role("link", name="Wrong details?").click()
    correct_teaser(".note a")
    press(page, "Watch this")
    press(page, "Poll now")
    origin.serve(
        "/news", re.sub(r'class="(\w+)"', r'class="\1-new"', busy_page()).replace("Filed from", "Sent by")
    )
    press(page, "Poll now")
    expect(page.get_by_text("chosen for each story's teaser")).to_be_visible()

    page.get_by_role("link", name="Wrong list or details?").click()
    correct_teaser(".note-new a")
    expect(cards(page).first).to_have_text("Port bulletin 40")
    press(page, "Update the saved source")
    press(page, "Poll now")
    expect(page.get_by_text("chosen for each story's")).to_have_count(0)


def test_the_picker_starts_from_a_correction_that_no_poll_has_used_yet(page, server, origin, news):
    def correct(field, part):
        visit(page, server, "/pick", url=news, field=field, saved=1)
        page.frame_locator("iframe").locator(part).nth(1).click()

    origin.serve("/news", busy_page())
    correct("description", ".note a")
    press(page, "Watch this")
    press(page, "Pause")
    correct("title", ".other a")
    press(page, "Update the saved source")
    assert "Port bulletin 40" in server.get(f"/pick?{urlencode({'url': news, 'saved': 1})}").text


def test_a_field_is_corrected_by_keyboard_without_scripts(browser, expect, server, origin, news):
    origin.serve("/news", busy_page())
    with browser.new_context(java_script_enabled=False, viewport=PHONE) as context:
        page = context.new_page()
        visit(page, server, "/pick", url=news, field="description")
        page.locator("#lists section", has_text="Filed from").get_by_role("link").press("Enter")
        expect(page.locator(".teaser").first).to_have_text("Filed from berth 1")
        page.get_by_role("link", name="Wrong details?").press("Enter")
        page.frame_locator("iframe").get_by_role("link", name="Port bulletin 42").press("Enter")
        expect(cards(page).first).to_have_text("Port bulletin 40")


def test_a_single_story_offers_its_listing(page, expect, server, origin, news):
    text = f"<p>{NEWS[0][1]} The harbour office said so in a statement that was read out on the quay.</p>" * 6
    story = f"""<title>{HEADLINES[0]}</title><meta property="og:type" content="article">
        <p class="breadcrumb"><a href="/news">News</a></p><article><h1>{HEADLINES[0]}</h1>{text}</article>"""
    visit(page, server, "/", url=origin.serve("/news/2024/05/swing-bridge-reopens", story))
    expect(page.locator("h1")).to_have_text("This page is a single story")
    page.get_by_role("link", name="Preview that page").click()
    expect(cards(page)).to_have_text(HEADLINES)
