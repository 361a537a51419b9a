"""What befalls a source in a year: each story still comes once, and nothing else does."""

from datetime import timedelta
from email.utils import format_datetime

import pytest

from feedwright.fetch.fetcher import Fetcher
from feedwright.model.feed import EXTENSION_NAMESPACES
from feedwright.store import sources, timeline
from feedwright.store import stories as stored
from feedwright.store.archive import records
from feedwright.watch.archivist import name_of
from feedwright.watch.head import source_cover
from feedwright.watch.history import prune
from feedwright.watch.sources import set_paused
from tests.support.articles import PARAGRAPHS, TEXT, paragraphs, story_page
from tests.support.origin import Reply
from tests.support.stories import rss, stories, story

both_databases = pytest.mark.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)

ADVERTS = "<title>This domain is for sale</title><main><ul>{}</ul></main>".format(
    "".join(
        f'<li><h3><a href="/offer/{n}">Compare cheap {offer} online today</a></h3></li>'
        for n, offer in enumerate(["flights", "loans", "hosting", "insurance", "windows", "boilers"])
    )
)


def paged(rig, newest, *, dated=True, top=(), foot=(), without=()):
    """Eight pages of five."""
    numbers = [n for n in range(newest, newest - 40, -1) if n not in without]
    for page in range(8):
        listed = numbers[5 * page : 5 * page + 5]
        listed = [*top, *listed, *foot] if page == 0 else listed
        drafts = [story(n, **({} if dated else {"pubdate": None})) for n in listed]
        headers = {"Link": f'</feed?page={page + 2}>; rel="next"'}
        rig.site.serve(f"/feed?page={page + 1}" if page else "/feed", rss(drafts), headers=headers)


def run_of(first, last):
    return " ".join(map(str, range(first, last + 1)))


async def added(rig, path="/feed"):
    source = await rig.add(path)
    await rig.poll(source)
    return source


async def alerts(rig):
    return [one.message for one in await rig.waiting("alerts")]


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize("pins", [{}, {"top": [2, 1]}])
@pytest.mark.parametrize("newest", [55, 77])
async def test_later_pages_are_followed_to_the_known_stories_and_no_further(rig, dated, pins, newest):
    paged(rig, 50, dated=dated, **pins)
    source = await added(rig)
    paged(rig, newest, dated=dated, **pins)
    await rig.poll(source)
    paged(rig, newest + 1, dated=dated, **pins)
    await rig.poll(source)
    assert await rig.queued() == run_of(51, newest + 1)
    assert await alerts(rig) == []


async def test_a_story_pinned_to_the_foot_hides_no_gap(rig):
    paged(rig, 50, dated=False, foot=[1])
    source = await added(rig)
    paged(rig, 62, dated=False, foot=[1])
    await rig.poll(source)
    assert await rig.queued() == run_of(51, 62)


async def test_no_later_page_is_read_for_a_story_that_slides_in_at_the_end(rig):
    paged(rig, 50, dated=False)
    source = await added(rig)
    paged(rig, 50, dated=False, without=[49])
    await rig.poll(source)
    assert rig.site.hits("/feed?page=2") == []


@both_databases
async def test_catching_up_goes_on_after_a_later_page_was_down(rig):
    paged(rig, 50, dated=False)
    source = await added(rig)
    for newest in (77, 78):
        paged(rig, newest, dated=False)
        rig.site.serve("/feed?page=2", status=503)
        await rig.poll(source)
    paged(rig, 78, dated=False)
    await rig.poll(source)
    assert sorted((await rig.queued()).split()) == run_of(51, 78).split()
    assert await alerts(rig) == []


async def test_a_gap_beyond_the_bound_is_told_once_a_day(rig):
    rig.configure(watch_catch_up_pages=1)
    paged(rig, 50)
    source = await added(rig)
    for newest in (70, 90):
        paged(rig, newest)
        await rig.poll(source)
    assert await rig.queued() == f"{run_of(61, 70)} {run_of(81, 90)}"
    (alert,) = await alerts(rig)
    assert "watch_catch_up_pages" in alert.text


async def test_a_story_that_left_with_a_token_is_known_when_it_returns_without(rig):
    def publish(token, *numbers):
        rig.site.serve("/feed", rss([story(n, link=story(n).link + token) for n in numbers]))

    publish("?tk=a", 3, 2, 1)
    source = await added(rig)
    for page in (("?tk=b", 3, 2, 1), ("", 3, 2), ("", 3, 2, 1)):
        publish(*page)
        await rig.poll(source)
    assert await rig.queued() == ""


async def test_a_passing_redirect_to_another_page_sends_nothing_and_ends_nothing(rig):
    def listing(*numbers):
        cards = (f'<li><h3><a href="/news/{n}">{story(n).title}</a></h3></li>' for n in numbers)
        return f"<title>News</title><main><ul>{''.join(cards)}</ul></main>"

    rig.site.serve("/news", listing(5, 4, 3, 2, 1))
    source = await added(rig, "/news")
    rig.site.redirect("/news", rig.site.serve("/", ADVERTS), status=301)
    for _ in range(3):
        assert (await rig.poll(source)).source.status == "replaced"
        rig.wait(days=10)
    rig.site.serve("/news", listing(6, 5, 4, 3, 2))
    await rig.poll(source)
    assert await rig.queued() == "6"


async def test_a_source_that_has_moved_outlives_its_old_address(rig):
    rig.publish(1)
    source = await added(rig)
    rig.site.redirect("/feed", rig.publish(1, path="/new"), status=301)
    await rig.poll(source)
    rig.site.serve("/feed", status=404)
    rig.publish(2, 1, path="/new")
    assert not (await rig.poll(source)).failed
    assert await rig.queued() == "2"


async def test_a_parked_domain_is_announced_and_held_until_the_user_accepts_it(rig):
    rig.publish(2, 1)
    source = await added(rig)
    rig.site.serve("/feed", ADVERTS)
    for _ in range(4):
        assert (await rig.poll(source)).failed
    assert [one.title for one in await alerts(rig)] == ["Harbour news shows another site's page"]
    assert len(await rig.store.read(timeline.newest_items, [source], 99)) == 2
    await rig.store.write(set_paused, source, False, rig.now)
    assert (await rig.poll(source)).source.status == "ok"
    assert await rig.queued() == ""


async def test_a_server_that_always_says_304_is_found_out_and_then_never_believed(rig):
    rig.publish(1, etag='"stuck"')
    source = await added(rig)
    rig.publish(2, 1, etag='"stuck"')
    await rig.poll(source)
    assert await rig.queued() == ""
    rig.wait(days=1)
    await rig.poll(source)
    await rig.poll(source)
    rig.publish(3, 2, 1, etag='"stuck"')
    await rig.poll(source)
    assert await rig.queued() == "2 3"

    rig.publish(3, 2, 1, etag='"mended"')
    await rig.poll(source)
    await rig.poll(source)
    assert rig.site.hits("/feed")[-1].headers["If-None-Match"] == '"mended"'


async def test_a_last_modified_that_lies_ahead_is_not_sent_back(rig):
    ahead = format_datetime(rig.now + timedelta(days=9000), usegmt=True)
    rig.publish(1, last_modified=ahead)
    source = await added(rig)
    rig.publish(2, 1, last_modified=ahead)
    await rig.poll(source)
    assert await rig.queued() == "2"


@both_databases
async def test_a_clock_that_was_ahead_stalls_nothing_and_alarms_nobody(rig):
    rig.publish(6, 5, 4, 3, 2, 1)
    source = await added(rig)
    rig.wait(days=30)
    await rig.poll(source)
    rig.site.serve("/feed", rss([story(7, pubdate=None), *stories(6, 5)]))
    await rig.poll(source)
    rig.site.serve("/feed", status=429, headers={"Retry-After": "60"})
    await rig.poll(source)
    rig.wait(days=-30)

    await prune(rig.store, rig.settings, rig.now)
    assert [due.id for due in await rig.store.read(sources.due_sources, rig.now)] == [source]
    rig.site.serve("/feed", rss([story(8, pubdate=None), *stories(6, 5)]))
    async with Fetcher() as rig.fetcher:
        await rig.poller().poll(source, only_if_due=True)
    assert await rig.queued() == "7 8"
    assert (await rig.store.read(timeline.newest_items, [source], 1))[0].item["title"] == story(8).title
    assert await alerts(rig) == []


async def test_a_source_whose_turn_did_not_come_is_not_failing_and_goes_first_next_time(rig):
    rig.site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 600")
    rig.configure(respect_robots=True)
    paths = ["/one", "/two", "/three"]
    due = [sources.Due(await rig.add(path), "") for path in paths]
    for path in paths:
        rig.publish(1, path=path)
    for _ in paths:
        rig.wait(hours=1)
        async with Fetcher() as rig.fetcher:
            for one in await rig.store.read(sources.in_turn, due):
                assert (await rig.poll(one.id)).source.state.failures == 0
    assert [len(rig.site.hits(path)) for path in paths] == [1, 1, 1]


async def test_a_turn_that_was_missed_by_a_wrong_clock_stalls_nothing(rig):
    rig.site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 600")
    rig.configure(respect_robots=True)
    rig.publish(1)
    source = await added(rig)
    rig.wait(days=30)
    assert 600 <= (await rig.poll(source, interval=86400)).wait + 10 < 1300
    rig.wait(days=-30)
    await prune(rig.store, rig.settings, rig.now)
    async with Fetcher() as rig.fetcher:
        assert not (await rig.poller().poll(source, only_if_due=True)).failed


async def test_a_server_that_asks_for_pauses_fails_only_after_a_day(rig):
    rig.publish(1)
    source = await added(rig)
    rig.site.serve("/feed", status=429, headers={"Retry-After": "3600"})
    statuses = []
    for _ in range(3):
        rig.wait(hours=10)
        async with Fetcher() as rig.fetcher:
            statuses.append((await rig.poll(source)).source.status)
    assert statuses == ["ok", "ok", "failing"]


@both_databases
async def test_an_outage_of_all_sources_is_one_alert_and_one_that_stays_down_gets_its_own(rig):
    paths = [f"/{number}" for number in range(8)]
    for path in paths:
        rig.publish(1, path=path)
    ids = [await added(rig, path) for path in paths]

    async def rounds(count):
        for source in ids * count:
            await rig.poll(source)
        return [one.title for one in await alerts(rig)]

    for path in paths:
        rig.site.script(path, Reply(hang_up=True))
    assert await rounds(4) == ["Most sources keep failing"]
    for path in paths[1:]:
        rig.publish(1, path=path)
    assert (await rounds(2))[1:] == ["Most sources have recovered", "Harbour news keeps failing"]


@pytest.mark.parametrize("was_read", [True, False])
async def test_no_alert_holds_the_secret_in_a_feeds_path(rig, was_read):
    path = "/private/4f9c2b7e8a6d41f0b3c5.rss"
    rig.publish(1, path=path)
    source = await (added(rig, path) if was_read else rig.add(path))
    rig.site.serve(path, status=410)
    await rig.poll(source)
    await rig.deliver("alerts")
    (post,) = rig.receiver.hits("/alerts")
    assert b"410 Gone" in post.body
    assert b"4f9c2b7e" not in post.body


async def stored_items(rig, source):
    return [one.item for one in await rig.store.read(stored.on_page, source)]


@both_databases
async def test_a_clock_that_leaps_ahead_deletes_nothing_until_it_has_lasted(rig):
    rig.publish(1)
    source = await rig.add()
    await rig.poll(source)
    rig.publish(2)
    await rig.poll(source)
    # It leaps, runs on for days, is set right, and leaps again.
    for days in (0, 800, 0.1, 6, -800, 900, 6):
        rig.wait(days=days)
        assert await prune(rig.store, rig.settings, rig.now) == 0
    rig.wait(days=2)
    assert await prune(rig.store, rig.settings, rig.now) == 1


async def test_a_run_each_month_still_deletes(rig):
    source = await rig.add()
    for number in (1, 2):
        rig.publish(number)
        await rig.poll(source)
    rig.configure(history_retention_days=20)
    deleted = []
    for _ in range(3):
        deleted.append(await prune(rig.store, rig.settings, rig.now))
        rig.wait(days=30)
    assert deleted == [0, 0, 1]


async def test_a_story_whose_later_page_failed_is_completed(rig):
    opening = paragraphs(PARAGRAPHS[:2]) + '<p><a href="/ferry/2">Next page</a></p>'
    link = rig.site.serve("/ferry", story_page(opening))
    rig.site.serve("/ferry/2", status=503)
    rig.site.serve("/feed", rss([story(1, link=link)]))
    source = await rig.add(full_text=True)
    await rig.poll(source)
    rig.site.serve("/ferry", status=503)
    await rig.poll(source)
    (item,) = await stored_items(rig, source)
    assert "[…]" in item["content"]

    rig.site.serve("/ferry", story_page(opening))
    rig.site.serve("/ferry/2", story_page(paragraphs(PARAGRAPHS[2:])))
    for _ in range(2):
        rig.wait(hours=2)
        await rig.poll(source)
    (item,), (record,) = await stored_items(rig, source), await rig.store.read(records.by_links, [link])
    assert (record.full_content, record.error, record.content_html) == (TEXT, None, item["content"])
    assert len(rig.site.hits("/ferry")) == 3


async def test_a_change_to_an_episodes_details_is_stored_and_is_no_news(rig):
    def publish(minutes, cover="a"):
        more = f'<i:duration>{minutes}:00</i:duration><enclosure url="/{minutes}.mp3" type="audio/mpeg"/>'
        feed = rss(stories(1)).replace("</item>", f"{more}</item>")
        feed = feed.replace("<channel>", f'<channel><i:image href="https://harbour.example/{cover}.png"/>')
        rig.site.serve("/feed", feed.replace("<rss", f'<rss xmlns:i="{EXTENSION_NAMESPACES["itunes"]}"'))

    rig.configure(deliver_updates=True)
    source = await rig.add()
    for minutes in (10, 20, 10):
        publish(minutes)
        await rig.poll(source)
        (item,) = await stored_items(rig, source)
        assert item["extensions"] == [{"name": "itunes:duration", "text": f"{minutes}:00"}]
        assert item["enclosures"][0]["url"].endswith(f"/{minutes}.mp3")
    publish(10, cover="b")
    assert (await rig.poll(source)).source.state.changed_at == rig.now
    assert await rig.queued() == ""


async def test_no_message_tells_the_address_of_a_feed_that_was_never_read(rig):
    rig.site.serve("/members/correct-horse/feed", status=500)
    source = await rig.add("/members/correct-horse/feed")
    for _ in range(rig.settings.alert_after_failures):
        await rig.poll(source)
    await rig.deliver("alerts")
    (post,), unread = rig.receiver.hits("/alerts"), await rig.source(source)
    assert "keeps failing" in str(post.json())
    assert (
        "horse" not in f"{post.json()} {name_of(unread)} {source_cover(unread).warning(unread.state.error)}"
    )
