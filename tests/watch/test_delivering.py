import asyncio
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest

from feedwright.deliver import backlog
from feedwright.deliver.channels import ChannelFlags
from feedwright.deliver.outlets import Outlets
from feedwright.deliver.sender import Sender
from feedwright.model.delivery import Document
from feedwright.pipeline.steps import Pipeline
from feedwright.run.local import LocalRunner
from feedwright.store import StoreError, outbox, sources
from feedwright.watch.poll import Poller, PollPlan
from tests.support.messages import story
from tests.support.origin import Origin, Reply
from tests.support.stories import rss, stories


async def queue(rig, *numbers):
    rig.publish(*numbers)
    source = await rig.add()
    await rig.poll(source, backfill=99)
    return source


def keys(rig):
    return [post.headers["Idempotency-Key"] for post in rig.receiver.hits("/a")]


async def test_an_outage_of_days_loses_nothing_and_keeps_the_order(rig):
    await queue(rig, 3, 2, 1)
    rig.receiver.serve("/a", status=503)
    for _ in range(12):
        assert (await rig.deliver()).state == "failed"
        rig.wait(hours=8)
    rig.receiver.serve("/a")
    assert (await rig.deliver()).sent == 3
    assert rig.received()[-3:] == ["1", "2", "3"]
    assert len(set(keys(rig))) == 3


async def test_an_eager_run_skips_backoff_but_not_retry_after(rig):
    rig.configure(delivery_backoff=100)
    await queue(rig, 1)
    rig.receiver.script("/a", Reply(status=500), Reply(status=429, headers={"Retry-After": "600"}), Reply())
    steps = [await rig.deliver(eager=eager) for eager in (False, False, True, True)]
    assert [(step.state, step.wait) for step in steps] == [
        ("failed", 0),
        ("waiting", 100),
        ("failed", 600),
        ("waiting", 600),
    ]
    rig.wait(seconds=600)
    assert (await rig.deliver()).sent == 1


async def test_a_refusal_is_parked_with_its_reason_and_blocks_nothing(rig):
    await queue(rig, 2, 1)
    rig.receiver.script("/a", Reply("Not allowed", status=422), Reply())
    progress = await rig.deliver()
    (parked,) = await rig.waiting()
    assert (progress.sent, progress.parked, parked.status) == (1, 1, "parked")
    assert "422" in parked.error

    await rig.store.write(outbox.requeue, [parked.id])
    await rig.deliver()
    assert rig.received() == ["1", "2", "1"]
    assert keys(rig)[0] == keys(rig)[2]


async def test_a_message_that_alone_keeps_failing_is_parked(rig):
    await queue(rig, 3, 2, 1)
    rig.receiver.handle("/a", lambda post: Reply(status=500 if b"number 1" in post.body else 200))
    while (await rig.deliver(eager=True)).state == "failed":
        assert set(rig.received()) == {"1"}
    assert rig.received()[-3:] == ["2", "1", "3"]
    assert [entry.status for entry in await rig.waiting()] == ["parked"]


async def test_a_message_is_parked_after_failing_for_a_week(rig):
    await queue(rig, 2, 1)
    rig.receiver.serve("/a", status=503)
    await rig.deliver()
    rig.wait(days=8)
    await rig.deliver()
    assert [entry.status for entry in await rig.waiting()] == ["parked", "pending"]


async def test_a_rate_holds_across_senders(rig):
    rig.configure_channel("a", min_interval=60)
    await queue(rig, 2, 1)
    assert [(await rig.deliver(eager=True)).sent for _ in range(2)] == [1, 0]
    rig.wait(seconds=60)
    assert (await rig.deliver()).sent == 1


@pytest.mark.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)
async def test_overlapping_senders_send_nothing_twice(rig):
    await queue(rig, 3, 2, 1)
    rig.receiver.serve("/a", delay=0.05)
    await asyncio.gather(*(rig.deliver() for _ in range(4)))
    assert rig.received() == ["1", "2", "3"]


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
async def test_a_sender_stops_when_the_server_ends_its_lock(rig):
    import psycopg

    def end_lock(_):
        with psycopg.connect(rig.settings.database_url) as connection:
            connection.execute(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_locks JOIN pg_database ON oid = database"
                " WHERE locktype = 'advisory' AND datname = current_database()"
            )
        return Reply()

    await queue(rig, 2, 1)
    rig.receiver.handle("/a", end_lock)
    with pytest.raises(StoreError):
        await rig.deliver()
    rig.receiver.serve("/a")
    await rig.deliver()
    assert rig.received() == ["1", "2"]


async def test_a_digest_waits_for_its_hour_and_is_retried_as_it_was(rig):
    rig.configure_channel("a", digest="hourly")
    source = await queue(rig, 2, 1)
    assert (await rig.deliver(eager=True)).state == "empty"
    rig.wait(hours=1)
    rig.receiver.script("/a", Reply(status=503), Reply())
    await rig.deliver()
    rig.publish(4, 3)
    await rig.poll(source)
    rig.wait(hours=1)
    await rig.deliver()
    assert rig.received() == ["1+2", "1+2", "3+4"]
    assert keys(rig)[0] == keys(rig)[1] != keys(rig)[2]


def runner(rig):
    rig.now = datetime.now(UTC)
    outlets = Outlets(rig.settings, rig.fetcher, store=rig.store)
    poller = Poller(rig.store, Pipeline(rig.fetcher), rig.settings, outlets)
    return LocalRunner(rig.store, poller, outlets, rig.settings)


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110 - the servers are in threads
            await asyncio.sleep(0.02)


async def test_a_slow_host_or_channel_holds_up_no_other(rig):
    rig.configure(watch_concurrency=3, watch_channels=["b", "a"])
    source = await queue(rig, 1)
    rig.receiver.serve("/b", delay=60)
    rig.publish(2, 1)
    with Origin("127.0.0.2") as slow:
        fast_site, rig.site = rig.site, slow
        slow.serve("*", rss(stories(9)), delay=60)
        for number in range(6):
            await rig.add(f"/{number}")
        running = asyncio.create_task(runner(rig).follow_schedule())
        await until(lambda: rig.received() == ["1", "2"] and slow.most_at_once == 2)
        running.cancel()
        await asyncio.wait([running])
    assert (len(slow.requests), len(fast_site.requests)) == (2, 2)
    assert (await rig.source(source)).status == "ok"


async def test_a_run_keeps_to_the_rate_and_delivers_while_the_source_is_down(rig):
    rig.configure_channel("a", min_interval=0.1)
    await queue(rig, 3, 2, 1)
    rig.site.serve("/feed", status=500)
    assert not await runner(rig).repeat(await rig.store.read(sources.due_sources, None), 1)
    assert rig.received() == ["1", "2", "3"]
    assert all(later.at - earlier.at >= 0.1 for earlier, later in pairwise(rig.receiver.requests))


async def test_a_stop_lets_the_message_in_flight_finish(rig):
    await queue(rig, 2, 1)
    rig.receiver.serve("/a", delay=0.3)
    local = runner(rig)
    running = asyncio.create_task(local.follow_schedule())
    await until(rig.received)
    local.stop()
    await running
    assert (rig.received(), await rig.queued()) == (["1"], "2")


async def retry(rig, *ids):
    outlets = Outlets(rig.settings, rig.fetcher, store=rig.store)
    return await backlog.retry(rig.store, outlets, rig.settings, ids)


async def test_a_410_rests_the_channel_until_the_user_retries(rig):
    rig.now = datetime.now(UTC) - timedelta(hours=1)
    await queue(rig, 3, 2, 1)
    rig.receiver.script("/a", Reply(status=410), Reply())
    assert [(await rig.deliver(eager=True)).state for _ in range(2)] == ["refused", "waiting"]
    assert [entry.status for entry in await rig.waiting()] == ["pending"] * 3
    assert (await retry(rig)).sent == 3
    assert rig.received() == ["1", "1", "2", "3"]


async def test_a_retry_that_cannot_send_says_why_and_keeps_the_reason(rig):
    rig.now = datetime.now(UTC) - timedelta(minutes=2)
    await queue(rig, 1)
    rig.receiver.serve("/a", "Slow down", status=429, headers={"Retry-After": "3600"})
    await rig.deliver()
    retried = await retry(rig)
    assert (retried.sent, len(rig.received())) == (0, 1)
    assert "takes no message for another" in retried.reasons[0]
    assert (await rig.waiting())[0].error == "HTTP 429: Slow down"


def sender(rig, name="a", **how):
    outlets = Outlets(rig.settings, rig.fetcher, store=rig.store)
    alerts = outlets.alerts.route
    return Sender(rig.store, outlets.get(name), rig.settings, clock=lambda: rig.now, alerts=alerts, **how)


@pytest.mark.parametrize(("status", "requests"), [(401, 1), (403, 2)])
async def test_a_refusing_channel_rests_keeps_its_queue_and_is_reported_once(rig, status, requests):
    source = await queue(rig, 3, 2, 1)
    rig.receiver.serve("/a", status=status)
    assert [(await sender(rig).deliver()).state for _ in range(2)] == ["refused", "waiting"]
    assert len(rig.received()) == requests
    for _ in range(3):
        rig.wait(days=5)
        await sender(rig).deliver()
    failing = await rig.store.read(outbox.failing_deliveries, source)
    assert failing == [("a", 3, 0, f"HTTP {status}")]
    rig.receiver.serve("/a")
    assert (await sender(rig).deliver(eager=True)).sent == 3
    assert [entry.title for entry in await rig.waiting("alerts")] == [
        "The channel 'a' does not deliver",
        "The channel 'a' works again",
    ]


async def test_a_403_for_one_story_blocks_no_other_and_alerts_nobody(rig):
    await queue(rig, 3, 2, 1)
    rig.receiver.handle("/a", lambda post: Reply(status=403 if b"number 1" in post.body else 200))
    report = await sender(rig).deliver()
    assert (report.sent, report.parked, await rig.waiting("alerts")) == (2, 1, [])


async def test_an_outage_is_reported_once_it_lasts(rig):
    await queue(rig, 1)
    rig.receiver.serve("/a", status=404)
    alerts = []
    for _ in range(6):
        await sender(rig).deliver()
        alerts.append(len(await rig.waiting("alerts")))
        rig.wait(minutes=8)
    assert alerts == [0, 0, 0, 0, 1, 1]


async def test_a_mended_channel_gets_what_waited_and_what_came_meanwhile(rig):
    right = rig.settings.channels["a"]["url"]
    rig.configure_channel("a", url=rig.receiver.serve("/typo", status=404))
    source = await queue(rig, 1)
    await rig.deliver()
    rig.configure_channel("a", url=right)
    rig.publish(2, 1)
    await rig.poll(source)
    await rig.deliver(eager=True)
    assert rig.received() == ["1", "2"]


@pytest.mark.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)
@pytest.mark.parametrize("is_mended_with_the_upgrade", [False, True])
async def test_what_was_keyed_by_recipient_carries_over(rig, is_mended_with_the_upgrade):
    async def poll(source, *, by_recipient):
        outlets = Outlets(rig.settings, rig.fetcher, store=None if by_recipient else rig.store)
        channel = outlets.get("a")
        if by_recipient:  # As release 0.1.0 did.
            channel.route = outbox.Route("a", channel.destination)
        rig.wait(minutes=1)
        plan = PollPlan(backfill=99)
        await Poller(rig.store, Pipeline(rig.fetcher), rig.settings, outlets, plan, lambda: rig.now).poll(
            source
        )
        return Sender(rig.store, channel, rig.settings, clock=lambda: rig.now)

    right = rig.settings.channels["a"]["url"]
    rig.configure_channel("a", url=rig.receiver.serve("/typo", status=404))
    rig.publish(1, path="/other")
    await poll(await rig.add("/other"), by_recipient=True)
    rig.configure_channel("a", url=right)
    rig.publish(2)
    source = await rig.add()
    await (await poll(source, by_recipient=True)).deliver()
    rig.publish(3, 2)
    await poll(source, by_recipient=True)

    if is_mended_with_the_upgrade:
        rig.configure_channel("a", url=f"{right}?v=2")
        rig.receiver.serve("/a?v=2")
    rig.publish(4, 3, 2)
    await poll(source, by_recipient=False)
    rig.publish(4, 3, 2, path="/mirror")
    await (await poll(await rig.add("/mirror"), by_recipient=False)).deliver()
    posts = [post for post in rig.receiver.requests if post.method == "POST"]
    assert [post.json()["items"][0]["title"][-1] for post in posts] == ["2", "1", "3", "4"]


async def test_a_channel_named_after_its_type_keeps_its_place_when_it_is_mended_with_the_upgrade(rig):
    rig.configure(channels=rig.settings.channels | {"webhook": {"url": rig.receiver.url("/typo")}})
    rig.configure(watch_channels=["webhook"])
    outlets = Outlets(rig.settings, rig.fetcher)
    outlets.get("webhook").route = outbox.Route("webhook", outlets.get("webhook").destination)
    rig.publish(1)
    source = await rig.add()
    await Poller(rig.store, Pipeline(rig.fetcher), rig.settings, outlets, clock=lambda: rig.now).poll(source)

    rig.configure_channel("webhook", url=rig.receiver.serve("/webhook"))
    rig.publish(2, 1)
    assert not (await rig.poll(source)).baselines
    await rig.deliver("webhook")
    assert rig.received("webhook") == ["2"]


async def test_flags_give_another_channel_for_another_recipient(rig):
    rig.configure(channels=rig.settings.channels | {"webhook": {"url": rig.receiver.url("/named")}})
    flags = (ChannelFlags(webhook=url) for url in (None, rig.receiver.url("/x"), rig.receiver.url("/y")))
    routes = {
        Outlets(rig.settings, rig.fetcher, (), one, store=rig.store).get("webhook").route for one in flags
    }
    assert len(routes) == 3


async def test_nothing_is_sent_while_the_store_cannot_record_it(rig, monkeypatch):
    async def full(*_):
        raise StoreError("The disk is full.")

    await queue(rig, 2, 1)
    rig.receiver.handle("/a", lambda _: monkeypatch.setattr(rig.store, "write", full) or Reply())
    first = sender(rig)
    for one in (first, first, sender(rig)):
        with pytest.raises(StoreError):
            await one.deliver()
    rig.receiver.serve("/a")
    monkeypatch.delattr(rig.store, "write")
    await first.deliver()
    assert rig.received() == ["1", "2"]


async def test_runs_that_share_a_source_print_it_once(rig, capsys):
    rig.configure(watch_channels=["stdout"])
    source = await queue(rig, *range(20, 0, -1))
    await asyncio.gather(*(sender(rig, "stdout", scope=one).deliver() for one in ((source,), (source, 99))))
    assert len(capsys.readouterr().out.splitlines()) == 20


async def test_a_clock_that_was_ahead_holds_no_message(rig):
    rig.configure_channel("a", min_interval=0.001)
    rig.wait(days=30)
    await queue(rig, 1)
    rig.receiver.script("/a", Reply(status=503), Reply())
    await rig.deliver()
    rig.wait(days=-30)
    assert (await rig.deliver()).sent == 1


@pytest.mark.parametrize("is_written", [True, False])
async def test_a_document_stands_for_the_matches_of_a_daily_digest(rig, is_written):
    async def write_digest(channel, entries):
        assert is_written
        return Document(f"Briefing on {len(entries)}", "Text", "", html="<p>Text</p>")

    rig.configure_channel("a", digest="daily")
    one = sender(rig, write_digest=write_digest)
    match = {"topic": "Port", "outlet": "Gazette", "sentence": "It opens."}
    messages = [story(1, match=match), story(2), story(3, match=match)]
    await rig.store.write(
        outbox.enqueue, one.channel.route, messages, source_id=None, now=rig.now, due_at=rig.now
    )
    await one.deliver()
    posts = [post.json() for post in rig.receiver.hits("/a")]
    if is_written:
        assert [len(post["items"]) for post in posts] == [1, 0]
        assert posts[1]["notice"] == {
            "title": "Briefing on 2",
            "text": "Text",
            "link": None,
            "html": "<p>Text</p>",
        }
    else:
        assert [item.get("match") for item in posts[0]["items"]] == [match, None, match]
    assert await rig.waiting() == []


@pytest.mark.parametrize(("minutes_late", "held_up"), [(0, [False] * 3), (1, [False, False, True])])
async def test_a_sender_asks_polls_to_make_way_only_while_it_is_late(rig, monkeypatch, minutes_late, held_up):
    monkeypatch.setattr("feedwright.deliver.sender._QUICK_ANSWER", 60)
    await queue(rig, 3, 2, 1)
    one, seen = sender(rig), []
    rig.receiver.handle("/a", lambda _: seen.append(one.is_held_up) or Reply())
    rig.wait(minutes=minutes_late)
    await one.deliver()
    assert (seen, one.is_held_up) == (held_up, False)
