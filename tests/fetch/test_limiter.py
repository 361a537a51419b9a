import asyncio

import pytest

from feedwright.fetch.limiter import HostLimiter, HostPace, LocalPacer, by_turns


async def hold(limiter, host, started, end):
    async with limiter.slot(host):
        started.append(host)
        await end.wait()


async def settle():
    for _ in range(5):
        await asyncio.sleep(0)


async def test_a_job_that_waits_for_its_host_takes_no_slot():
    limiter, started, end = HostLimiter(at_once=3, per_host=2), [], asyncio.Event()
    jobs = [asyncio.create_task(hold(limiter, host, started, end)) for host in "aaaabc"]
    await settle()
    assert (started, limiter.active) == (list("aab"), 3)
    end.set()
    await asyncio.gather(*jobs)
    assert (started, limiter.active) == (list("aabcaa"), 0)


@pytest.mark.parametrize("host", ["a", "b"])
@pytest.mark.parametrize("as_its_turn_comes", [False, True])
async def test_a_cancelled_job_gives_up_its_turn(host, as_its_turn_comes):
    limiter, started, end = HostLimiter(at_once=1, per_host=1), [], asyncio.Event()
    end.set()
    async with limiter.slot("a"):
        leaving, staying = (asyncio.create_task(hold(limiter, host, started, end)) for _ in range(2))
        await settle()
        if not as_its_turn_comes:
            leaving.cancel()
    leaving.cancel()
    await asyncio.wait_for(staying, 5)
    assert (started, limiter.active) == ([host], 0)


@pytest.mark.parametrize("per_host", [0, 1, 2])
async def test_the_hosts_of_a_sorted_list_take_turns(per_host):
    hosts, order = "aaabbc", []

    async def work(position):
        order.append(position)

    await by_turns(hosts, work, at_once=1, per_host=per_host)
    assert order == [0, 3, 5, 1, 4, 2]


async def test_a_pause_leaves_a_host_all_its_slots():
    pacer, pace = LocalPacer(), HostPace(concurrency=2, delay=None, max_wait=5)
    await pacer.pause("a", 0.01)
    async with asyncio.timeout(5), pacer.turn("a", pace), pacer.turn("a", pace):
        assert len(pacer) == 1
