"""Each pacer has a connection of its own, as those of separate processes do."""

import asyncio
from datetime import UTC, datetime, timedelta
from time import monotonic

import pytest
from sqlalchemy import select, text

from feedwright.fetch.limiter import HostPace
from feedwright.model.fetch_errors import HostBusyError
from feedwright.model.source import SourceEntry
from feedwright.settings import Settings
from feedwright.store import Store, hosts, sources, tables
from feedwright.store.hosts import pacer_for
from feedwright.watch.sources import add_source
from tests.support.postgres import new_database

HOST = "harbour.example"
ALONE = HostPace(concurrency=1, delay=0, max_wait=0.3)


@pytest.fixture(scope="module")
def store():
    with Store(Settings(database_url=new_database())) as store:
        yield store


@pytest.fixture
def pacers(store):
    with store.writing() as connection:
        connection.execute(tables.hosts.delete())
    with pacer_for(store) as one, pacer_for(store) as other:
        yield one, other


async def visit(pacer, pace=ALONE, host=HOST):
    async with pacer.turn(host, pace):
        return monotonic()


@pytest.mark.parametrize(("cap", "most"), [(1, 1), (3, 3), (0, 8)])
async def test_the_cap_on_a_host_holds_across_processes(pacers, cap, most):
    inside, counts, full = set(), [], asyncio.Event()

    async def request(number):
        async with pacers[number % 2].turn(HOST, HostPace(cap, 0, 30)):
            inside.add(number)
            counts.append(len(inside))
            if len(inside) == most:
                full.set()
            await full.wait()
            await asyncio.sleep(0.05)
            inside.remove(number)

    await asyncio.gather(*map(request, range(8)))
    assert max(counts) == most


async def test_a_delay_parts_visits_but_not_the_requests_of_one(pacers):
    await visit(pacers[0], HostPace(2, 60, 30))
    await visit(pacers[1], HostPace(2, None, 30))
    with pytest.raises(HostBusyError, match=r"another (60|5\d) seconds"):
        await visit(pacers[1], HostPace(2, 60, 30))


async def test_visits_that_race_each_get_their_own_gap(pacers):
    began = monotonic()
    starts = await asyncio.gather(*(visit(pacer, HostPace(4, 0.1, 30)) for pacer in pacers * 3))
    assert all(start - began >= 0.1 * number for number, start in enumerate(sorted(starts)))


async def test_retry_after_stops_every_process_at_that_host_only(pacers, store):
    await pacers[0].pause(HOST, 600)
    await pacers[1].pause("over.example", -1)
    with pytest.raises(HostBusyError) as refusal:
        await visit(pacers[1])
    assert refusal.value.retry_after == pytest.approx(600, abs=30)
    await visit(pacers[1], host="other.example")
    await store.write(hosts.forget_idle)
    assert await store.read(lambda connection: connection.scalars(select(tables.hosts.c.host)).all()) == [
        HOST
    ]


async def test_a_turn_that_is_never_given_up_ends_the_wait_of_others(pacers):
    async with pacers[0].turn(HOST, ALONE):
        with pytest.raises(HostBusyError, match="Other processes"):
            await visit(pacers[1])


async def test_a_cancelled_request_leaves_no_turn_behind(pacers):
    for naps in range(6):
        request = asyncio.create_task(visit(pacers[0]))
        for _ in range(naps):
            await asyncio.sleep(0.0002)
        request.cancel()
        await asyncio.wait([request])
        assert await visit(pacers[1], HostPace(1, 0, 10))


async def test_a_lost_connection_frees_its_turns_and_is_made_again(pacers, store):
    holders = "SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_database ON oid = database"
    holders += " WHERE locktype = 'advisory' AND datname = current_database()"
    async with pacers[0].turn(HOST, ALONE):
        assert await store.read(lambda connection: connection.scalars(text(holders)).all()) == [True]
        await visit(pacers[1], HostPace(1, 0, 10))
        await visit(pacers[0], host="other.example")


def test_a_host_with_a_long_backlog_hides_no_other_from_the_queue(store):
    now = datetime.now(UTC)
    with store.writing() as connection:
        for number, host in enumerate(["big.example"] * 5 + ["small.example", "last.example"]):
            entry = SourceEntry(url=f"https://{host}/{number}")
            add_source(connection, entry, now - timedelta(minutes=10 - number), typed=True)
        assert sources.due_hosts(connection, now, limit=2) == ["big.example", "small.example"]
