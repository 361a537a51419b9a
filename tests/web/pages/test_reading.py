"""The archive, topics and the briefing, in a real Chromium."""

import csv
from contextlib import contextmanager

import pytest

from tests.support.chromium import press
from tests.support.chronicle import Chronicle, path, story
from tests.support.coast import STRIKE, Coast, archive_all
from tests.support.newsroom import Newsroom, text_of
from tests.support.origin import Origin, Reply
from tests.support.server import entries, save, serving

MARKUP = "<img src=x onerror=alert(1)> Zeppelin & co"


@pytest.fixture(scope="module")
def coast():
    with Origin() as origin:
        yield Coast(origin)


@pytest.fixture(scope="module")
def full(coast, tmp_path_factory):
    """A server with the coast's month in its archive, but for one page that failed."""
    coast.publish("Radio Sound", "Zeppelin <script>", "An airship.")
    coast.origin.serve(coast.paths["Library opens on Sundays"], status=503)
    reply = Reply({"choices": [{"message": {"content": MARKUP}, "finish_reason": "stop"}]})
    model = {"llm_url": coast.origin.script("/v1/chat/completions", reply), "llm_model": "tiny"}
    with serving(tmp_path_factory.mktemp("home"), crawl_delay=0, per_host_delay=0, **model) as server:
        coast.save_sources(server)
        archive_all(server)
        yield server


@contextmanager
def topic(server, **fields):
    slug = server.request("POST", "/api/topics", data={"name": "Ferries", "query": "ferry"} | fields).json()[
        "id"
    ]
    yield slug
    server.request("DELETE", f"/api/topics/{slug}")


def downloaded(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name, exact=True).click()
    with started.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_archive_is_searched_as_one_types_and_narrowed_from_lists(page, expect, full):
    page.goto(f"{full.url}/archive")
    total, query = page.locator("#matches h2"), page.get_by_label("Search the archive")
    query.fill("strikes")
    expect(total).to_have_text("4 stories, best match first")
    expect(page.locator(".headline mark")).to_have_text(["strike"], ignore_case=True)
    page.get_by_text("Also in 3 outlets").click()
    expect(page.locator(".mentions").get_by_role("link")).to_have_count(3)

    query.fill('strikes "night')
    expect(page.locator(".place")).to_have_text('strikes "night')
    expect(page.locator(".place mark")).to_have_text('"')
    expect(total).to_contain_text("4 stories")

    query.fill("strikes")
    page.get_by_label("national").check()
    expect(total).to_contain_text("2 stories")
    page.get_by_label("Radio Sound").check()
    expect(total).to_contain_text("1 story")
    expect(page.locator("#chosen")).to_have_text("(2 chosen)")
    page.reload()
    assert [row["source"] for row in downloaded(page, "CSV")] == ["Radio Sound"]

    press(page, "Night shifts push Skerry ferry crews to strike", "link")
    expect(page.get_by_role("complementary", name="Related stories").get_by_role("link")).to_have_count(3)


def test_a_failed_story_is_found_and_tried_again(page, expect, full, coast):
    page.goto(f"{full.url}/archive")
    page.get_by_label("Only stories whose page failed").check()
    expect(page.locator(".headline")).to_have_text([title := "Library opens on Sundays"])
    press(page, title, "link")
    press(page, "Try again")
    expect(page.get_by_role("alert")).to_contain_text("503")
    coast.serve_page(
        coast.paths[title], "the town", title, "Readers may borrow a telescope as well as books."
    )
    press(page, "Try again")
    expect(page.locator(".prose")).to_contain_text("telescope")
    assert [hit["title"] for hit in full.get("/api/search?q=telescope").json()] == [title]


def test_a_retry_needs_no_source_and_takes_no_cached_page(server, origin):
    room = Newsroom(origin)
    source = save(server, room.publish(1), name="Quay News")["id"]
    origin.serve("/story/1", "<title>Harbour story number 1</title><img src=picture.jpg>")
    archive_all(server)
    assert server.get("/api/articles/1").json()["error"]
    server.request("DELETE", f"/api/sources/{source}")
    room.publish(1)
    assert server.request("POST", "/archive/1").status == 303
    record = server.get("/api/articles/1").json()
    assert (record["full_content"], record["source"], record["error"]) == (text_of(1), "Quay News", None)
    assert 'name="source" value="Quay News"' in server.get("/archive").text


def test_a_topic_is_tried_saved_charted_and_exported(page, expect, full):
    page.goto(f"{full.url}/topics/new")
    page.get_by_label("Query").fill("storm OR strike")
    expect(page.locator("#matches h2")).to_contain_text("9 stories match in 5 sources")
    page.get_by_text("Only some sources").click()
    page.get_by_label("national").check()
    page.get_by_label("Île Express").check()
    expect(page.locator("#matches h2")).to_contain_text("5 stories match in 3 sources")
    page.get_by_label("Name").fill("Trouble")
    with page.expect_navigation():
        page.keyboard.press("Enter")

    expect(page.locator("figcaption")).to_contain_text("5 stories from 3 outlets")
    page.get_by_text("The figures as a table").click()
    assert page.get_by_role("columnheader").all_inner_texts()[2:] == [
        "Northern Herald",
        "Radio Sound",
        "Île Express",
    ]
    assert page.get_by_role("cell").all_inner_texts() == list("2110" + "3111")
    days = downloaded(page, "Coverage as CSV")
    assert (len(days), sum(int(day["Radio Sound"]) for day in days)) == (30, 2)
    assert len(downloaded(page, "CSV")) == 5
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert len(entries(full.get(page.evaluate("navigator.clipboard.readText()")))) == 5

    press(page, "Edit", "link")
    page.get_by_text("Remove this topic").click()
    press(page, "Remove for good")
    assert full.get("/api/topics").json() == []


def test_an_older_tab_does_not_undo_a_change_unasked(page, expect, full):
    with topic(full) as slug:
        page.goto(f"{full.url}/topics/{slug}/edit")
        full.request("PATCH", route := f"/api/topics/{slug}", data={"name": "Boats"})
        page.get_by_label("Query").fill("ferry -strike")
        press(page, "Show matches")
        press(page, "Save topic")
        expect(page.get_by_role("alert")).to_contain_text("now called “Boats”")
        assert full.get(route).json()["query"] == "ferry"
        press(page, "Save topic")
        assert full.get(route).json()["query"] == "ferry -strike"


def test_saving_does_not_widen_a_topic_whose_source_was_removed(page, full, coast):
    gone = save(full, coast.origin.url("/gone.xml"), paused=True)["id"]
    with topic(full, sources=[gone]) as slug:
        full.request("DELETE", f"/api/sources/{gone}")
        page.goto(f"{full.url}/topics/{slug}/edit")
        press(page, "Save topic")
        assert page.get_by_text("This topic covers no source").is_visible()


def test_the_briefing_marks_what_a_model_wrote_and_keeps_it_text(page, expect, full):
    with topic(full):
        page.goto(f"{full.url}/topics")
        press(page, "Today's briefing", "link")
        first = page.locator(".events > li").first
        expect(first.locator(".by-model p")).to_have_text(["Written by the language model tiny", MARKUP])
        expect(first).to_contain_text(STRIKE)
        expect(first).to_contain_text("Also in 3 outlets")


def test_a_phone_without_scripts_can_try_and_save_a_topic(browser, expect, full):
    with browser.new_context(java_script_enabled=False, viewport={"width": 360, "height": 700}) as context:
        page = context.new_page()
        page.goto(f"{full.url}/topics/new")
        page.get_by_label("Query").fill("zeppelin (")
        press(page, "Save topic")
        expect(page.locator(".place mark")).to_have_text("(")
        page.get_by_label("Query").fill("zeppelin")
        press(page, "Show matches")
        expect(page.locator(".headline")).to_contain_text("Zeppelin")
        press(page, "Save topic")
        expect(page.get_by_role("heading", level=1)).to_have_text("zeppelin")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    full.request("DELETE", "/api/topics/zeppelin")


def test_a_back_catalogue_is_started_followed_stopped_and_finished(page, expect, server, origin):
    Chronicle(origin, 3)
    origin.serve(path(1), story(1), delay=60)
    page.goto(f"{server.url}/sources/{save(server, origin.url('/news/'))['id']}/catalogue")
    page.get_by_label("From").fill("2001-01-01")
    press(page, "Start")
    expect(page.locator(".facts dd").first).to_have_text("2")
    press(page, "Stop")
    expect(page.get_by_label("From")).to_have_value("2001-01-01")
    origin.serve(path(1), story(1))
    press(page, "Go on")
    expect(page.get_by_role("heading", name="Finished")).to_be_visible()
    press(page, "See this source's 3 stories in the archive", "link")
    expect(page.locator("#matches h2")).to_contain_text("3 stories")


@pytest.mark.parametrize(
    ("address", "status", "cause"),
    [
        ("/archive?tag=nothing", 400, "No source has the tag"),
        ("/archive?source=nothing", 400, "There is no source"),
        ("/archive?page=9999", 400, "A search gives results"),
        ("/archive/export?q=(", 400, "cannot be read"),
        ("/topics/nothing", 404, "no such topic"),
        ("/sources/nothing/catalogue", 404, "There is no source"),
    ],
)
def test_a_wrong_address_names_its_cause_and_no_command(full, address, status, cause):
    answer = full.get(address, {"Accept": "text/html"})
    assert (answer.status, cause in answer.text, "feedwright " in answer.text) == (status, True, False)


@pytest.mark.parametrize("zone", ["Pacific/Auckland", "America/Lima"])
def test_the_widest_dates_that_a_date_field_takes_are_searched(home, zone):
    with serving(home, default_timezone=zone) as server:
        assert "No story was found" in server.get("/archive?since=0001-01-01&until=9999-12-31").text
