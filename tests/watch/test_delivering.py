import asyncio
from datetime import UTC, datetime
from itertools import pairwise

import pytest

from feedwright.deliver.outlets import Outlets
from feedwright.pipeline.steps import Pipeline
from feedwright.run.local import LocalRunner
from feedwright.store import StoreError, outbox, sources
from feedwright.watch.poll import Poller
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
    rig.receiver.script("/a", Reply("Not allowed", status=403), Reply())
    progress = await rig.deliver()
    (parked,) = await rig.waiting()
    assert (progress.sent, progress.parked, parked.status) == (1, 1, "parked")
    assert "403" in parked.error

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
    outlets = Outlets(rig.settings, rig.fetcher)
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


async def test_a_410_rests_the_channel_until_the_user_retries(rig):
    await queue(rig, 3, 2, 1)
    rig.receiver.script("/a", Reply(status=410), Reply())
    for _ in range(2):
        assert (await rig.deliver(eager=True)).state == "waiting"
    waiting = await rig.waiting()
    assert [entry.status for entry in waiting] == ["parked", "pending", "pending"]
    await rig.store.write(outbox.requeue, [waiting[0].id])
    await rig.deliver()
    assert rig.received() == ["1", "1", "2", "3"]
