import asyncio
from dataclasses import replace
from datetime import timedelta

import pytest

from feedwright.model.source import SourceEntry, SourceOptions
from feedwright.pipeline import steps
from feedwright.store import outbox, timeline
from feedwright.watch.history import export_history, prune
from feedwright.watch.poll import Poller
from feedwright.watch.sources import edit_source
from tests.support.stories import rss, stories, story

both_databases = pytest.mark.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)

CHALLENGE = """<html><head><title>Just a moment...</title></head><body>Checking your browser.
<script src="/cdn-cgi/challenge-platform/h/b/orchestrate/chl_page/v1"></script></body></html>"""


async def watched(rig, *numbers, **options):
    rig.publish(*numbers)
    source = await rig.add(**options)
    await rig.poll(source)
    return source


async def edit(rig, source, path="/feed", **options):
    entry = SourceEntry(url=rig.site.url(path), options=SourceOptions(**options))
    await rig.store.write(edit_source, source, entry, rig.now, typed=True)


async def test_the_first_poll_is_a_baseline_and_says_so(rig, caplog):
    source = await watched(rig, 2, 1)
    assert "recorded 2 items as the baseline and sent none to a" in caplog.text
    rig.publish(4, 3, 2)
    await rig.poll(source)
    assert await rig.queued() == "3 4"


async def test_a_new_channel_has_its_own_baseline(rig):
    source = await watched(rig, 1)
    await edit(rig, source, channels=("a", "b"))
    rig.publish(2, 1)
    assert (await rig.poll(source)).baselines == ["b"]
    rig.publish(3, 2, 1)
    await rig.poll(source)
    assert (await rig.queued("a"), await rig.queued("b")) == ("2 3", "3")


async def test_backfill_sends_the_newest_of_the_baseline_once(rig):
    source = await watched(rig, 3, 2, 1)
    rig.publish(4, 3, 2, 1)
    await rig.poll(source, backfill=2)
    await rig.poll(source, backfill=99)
    assert await rig.queued() == "2 3 4"


async def test_a_channel_catches_up_on_what_another_process_stored(rig):
    source = await watched(rig, 1)
    due = (await rig.source(source)).state.next_poll_at
    rig.configure(watch_channels=["b"])
    for numbers in ((2, 1), (3, 2)):
        rig.publish(*numbers)
        await rig.poll(source, scheduled=False)
    assert (await rig.source(source)).state.next_poll_at == due

    rig.configure(watch_channels=["a"])
    await rig.poll(source)
    assert await rig.queued() == "2 3"


async def test_a_channel_that_was_off_for_weeks_gets_what_the_page_shows_and_an_alert(rig):
    source = await watched(rig, 1)
    for numbers in ((3, 2, 1), (4, 3)):
        rig.publish(*numbers)
        await Poller(rig.store, steps.Pipeline(rig.fetcher), rig.settings, clock=lambda: rig.now).poll(source)
        rig.wait(days=20)
    rig.publish(5, 4, 3)
    assert (await rig.poll(source)).held_back == 1
    assert await rig.queued() == "3 4 5"
    (alert,) = await rig.waiting("alerts")
    assert "not sent: 1. List them with: feedwright history" in alert.message.text


async def test_a_broken_channel_fails_the_poll_and_catches_up_when_mended(rig):
    source = await watched(rig, 1, channels=("a", "b"))
    url = rig.settings.channels["b"]["url"]
    rig.configure_channel("b", url="")
    rig.publish(2, 1)
    assert (await rig.poll(source)).failed
    rig.configure_channel("b", url=url)
    await rig.poll(source)
    assert await rig.queued("a") == await rig.queued("b") == "2"


@both_databases
async def test_overlapping_polls_and_sources_queue_a_story_once(rig):
    first, second = await watched(rig, 1), await rig.add("/other")
    rig.publish(1, path="/other")
    await rig.poll(second)
    rig.publish(2, 1)
    mention = story(2, link=story(2).link.replace("https", "http") + "/?utm_source=other", native_id="x")
    rig.site.serve("/other", rss([mention]))
    await asyncio.gather(*(rig.poll(source) for source in (first, second) * 3))
    assert await rig.queued() == "2"


async def test_items_deliveries_and_the_next_poll_commit_together(rig, monkeypatch):
    source = await watched(rig, 1)
    rig.publish(2, 1)
    with monkeypatch.context() as patch:
        patch.setattr(outbox, "enqueue", lambda *_, **__: 1 / 0)
        assert (await rig.poll(source)).failed
    assert len(await rig.store.read(timeline.newest_items, [source], 9)) == 1
    await rig.poll(source)
    assert await rig.queued() == "2"


@pytest.mark.parametrize(
    ("validator", "header"),
    [
        ({"etag": '"v1"'}, "If-None-Match"),
        ({"last_modified": "Mon, 02 Mar 2026 09:00:00 GMT"}, "If-Modified-Since"),
    ],
)
async def test_validators_are_sent_back_and_outlast_an_error(rig, validator, header):
    rig.publish(1, **validator)
    source = await rig.add()
    await rig.poll(source)
    rig.site.serve("/feed", status=500)
    await rig.poll(source)
    rig.publish(1, **validator)
    assert (await rig.poll(source)).source.status == "ok"
    assert [hit.headers[header] for hit in rig.site.hits("/feed")] == [None, *[*validator.values()] * 2]


async def test_unchanged_bytes_are_not_extracted_again(rig, monkeypatch):
    source = await watched(rig, 1)
    monkeypatch.setattr(steps.Pipeline, "read", None)
    assert not (await rig.poll(source)).failed
    rig.publish(2, 1)
    assert (await rig.poll(source)).failed


async def test_only_edits_are_delivered_as_updates_and_only_on_request(rig):
    source = await watched(rig, 2, 1)
    rig.site.serve("/feed", rss([story(2, title="Unasked"), story(1)]))
    await rig.poll(source)
    rig.configure(deliver_updates=True)
    rig.site.serve(
        "/feed", rss([story(2, title="Asked"), story(1, link=f"{story(1).link}/", pubdate=rig.now)])
    )
    await rig.poll(source)
    (entry,) = await rig.waiting()
    item = entry.message.item
    assert (item["title"], item["updated"], item["version"], item["unique_id"][32:]) == (
        "Asked",
        True,
        3,
        "@v3",
    )


async def test_a_source_has_its_own_filters_headers_and_interval(rig):
    source = await watched(rig, 1, exclude=("/number [23]/",), headers={"X-Key": "k"}, interval=120)
    rig.publish(4, 3, 2, 1)
    polled = await rig.poll(source, interval=5)
    assert polled.source.state.next_poll_at == rig.now + timedelta(seconds=120)
    assert rig.site.hits("/feed")[-1].headers["X-Key"] == "k"
    await edit(rig, source)
    await rig.poll(source)
    assert await rig.queued() == "4"
    assert len(await rig.store.read(timeline.newest_items, [source], 9)) == 4


async def test_a_poll_that_is_not_due_is_skipped_on_request(rig):
    source = await watched(rig, 1)
    assert await rig.poller().poll(source, only_if_due=True) is None
    rig.wait(hours=7)
    assert await rig.poller().poll(source, only_if_due=True)


async def test_retry_after_holds_off_every_poll(rig):
    source = await watched(rig, 1)
    rig.site.serve("/feed", status=429, headers={"Retry-After": "86400"})
    assert (await rig.poll(source)).wait == 86400
    assert (await rig.poll(source)).failed
    assert len(rig.site.hits("/feed")) == 2


@pytest.mark.parametrize(("status", "old_hits"), [(301, 3), (308, 3), (302, 4)])
async def test_only_permanent_redirects_that_last_move_a_source(rig, status, old_hits):
    source = await watched(rig, 1)
    rig.site.redirect("/feed", rig.publish(2, 1, path="/new"), status=status)
    for _ in range(3):
        await rig.poll(source)
        rig.wait(days=15)
    assert (len(rig.site.hits("/feed")), await rig.queued()) == (old_hits, "2")


async def test_a_move_never_takes_a_sources_headers_to_another_origin(rig):
    source = await watched(rig, 1, headers={"X-Key": "hunter2"})
    rig.site.redirect("/feed", rig.receiver.serve("/new", rss(stories(1))), status=301)
    await rig.poll(source)
    await rig.poll(source)
    assert [hit.headers["X-Key"] for hit in rig.receiver.hits("/new")] == [None, None]


async def test_a_source_that_the_user_did_not_type_may_not_be_private(rig):
    source = await watched(rig, 1, typed=False)
    assert (await rig.source(source)).status == "failing"
    assert rig.site.requests == []


async def test_a_source_that_was_gone_is_polled_on(rig):
    source = await watched(rig, 1)
    rig.site.serve("/feed", status=410)
    assert (await rig.poll(source)).source.status == "gone"
    rig.publish(1)
    rig.wait(hours=6)
    await rig.poller().poll(source, only_if_due=True)
    assert await rig.queued("alerts") == "gone recovered"


@pytest.mark.parametrize(
    ("reply", "headline"),
    [
        ({"status": 500}, "keeps failing"),
        ({"body": rss([])}, "has gone empty"),
        ({"body": CHALLENGE, "status": 403}, "shows a challenge page"),
        ({"body": "<div id='root'></div><script src='/app.js'></script>"}, "keeps failing"),
    ],
)
async def test_trouble_is_announced_once_and_so_is_its_end(rig, reply, headline):
    source = await watched(rig, 1)
    rig.site.serve("/feed", **reply)
    alerts = [(await rig.poll(source)).alerts for _ in range(5)]
    rig.publish(1)
    await rig.poll(source)
    await rig.poll(source)
    await rig.deliver("alerts")

    assert [bool(alert) for alert in alerts] == [False, False, True, False, False]
    titles = [post.json()["notice"]["title"] for post in rig.receiver.hits("/alerts")]
    assert titles == [f"Harbour news {headline}", "Harbour news has recovered"]
    assert await rig.queued() == ""


async def test_a_long_silence_is_announced(rig):
    source = await watched(rig, 6, 5, 4, 3, 2, 1)
    for _ in range(3):
        rig.wait(days=4)
        await rig.poll(source)
    rig.publish(7, 6)
    await rig.poll(source)
    assert await rig.queued("alerts") == "silent recovered"


@pytest.mark.parametrize(
    ("empty", "listed", "sent"),
    [
        (rss([]), range(1, 8), True),
        ("<p>No notices.</p>", range(1, 8), True),
        ("<p>No notices.</p>", range(73, 103), True),
        ("<p>Back soon.</p>", range(1, 31), False),
        (rss([]), range(1, 31), False),
    ],
)
async def test_a_source_that_starts_empty_loses_no_first_post(rig, empty, listed, sent):
    rig.site.serve("/feed", empty)
    source = await rig.add()
    await rig.poll(source)
    rig.wait(days=2)
    rig.publish(*reversed(listed))
    await rig.poll(source)
    assert await rig.queued() == (" ".join(map(str, listed)) if sent else "")
    assert len(await rig.waiting("alerts")) == (not sent)


async def test_mending_a_source_that_never_showed_an_item_floods_nothing(rig):
    rig.site.serve("/feed", "<p>Nothing here.</p>")
    source = await rig.add()
    await rig.poll(source)
    rig.publish(3, 2, 1, path="/elsewhere")
    await edit(rig, source, "/elsewhere")
    assert (await rig.poll(source)).held_back == 3


@pytest.mark.parametrize(
    "hint",
    ["<ttl>240</ttl>", "<sy:updatePeriod>daily</sy:updatePeriod><sy:updateFrequency>6</sy:updateFrequency>"],
)
async def test_a_feeds_own_hint_lengthens_only_an_adapted_wait(rig, hint):
    rig.site.serve("/feed", rss(stories(1)).replace("<item>", f"{hint}<item>"), etag='"v1"')
    source = await rig.add()
    for _ in ("read", "not modified"):
        assert 4 <= (await rig.poll(source)).wait / 3600 <= 4.4
    assert (await rig.poll(source, interval=60)).wait == 60


async def test_a_sources_token_reaches_no_channel_or_history(rig):
    entries = [story(2, link=None), story(1, link="#one")]
    rig.site.serve("/feed?token=hunter2", rss(entries).replace("<title>Harbour news</title>", ""))
    source = await rig.add("/feed?token=hunter2")
    await rig.poll(source, backfill=9)
    await rig.deliver()
    assert rig.received() == ["1", "2"]
    for post in rig.receiver.hits("/a"):
        assert b"hunter2" not in post.body
        assert list(post.json()["feed"]) == ["title", "link", "description", "language"]
    with rig.store.reading() as connection:
        assert "hunter2" not in "".join(export_history(connection, "csv", None, None))


async def test_how_the_page_was_read_is_kept_for_its_served_feed(rig):
    head = (await rig.source(await watched(rig, 1))).state.feed
    assert (head["provenance"]["confidence"], head["native_format"]) == (1, "rss20")


async def test_a_new_address_floods_nothing(rig):
    source = await watched(rig, 1)
    rig.publish(13, 12, 11, path="/elsewhere")
    await edit(rig, source, "/elsewhere")
    assert (await rig.poll(source)).held_back == 3
    assert await rig.queued() == ""


async def test_nothing_is_sent_again_after_everything_was_pruned(rig):
    source = await watched(rig, 1)
    for numbers in ((2, 1), (3,)):
        rig.publish(*numbers)
        await rig.poll(source)
    await rig.deliver()
    rig.wait(days=400)
    assert await prune(rig.store, rig.settings.replace(history_retention_days=0), rig.now) == 2
    assert await prune(rig.store, rig.settings, rig.now) == 2
    rig.site.serve("/feed", rss([replace(one, native_id=one.title) for one in stories(3, 2, 1)]))
    await rig.poll(source)
    assert await rig.queued() == ""


async def test_an_address_that_changes_during_a_poll_floods_nothing(rig, monkeypatch):
    source = await watched(rig, 1)
    rig.publish(2, 1)
    rig.publish(13, 12, 11, path="/elsewhere")
    fetch = rig.fetcher.fetch

    async def edit_meanwhile(*arguments):
        await edit(rig, source, "/elsewhere")
        return await fetch(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(rig.fetcher, "fetch", edit_meanwhile)
        assert await rig.poll(source) is None
    await rig.poll(source)
    assert await rig.queued() == ""


async def test_a_failure_names_its_source_once(rig, caplog):
    await rig.poll(await rig.add("/missing"))
    assert caplog.messages[-1].count("/missing") == 1
