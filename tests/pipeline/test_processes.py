import asyncio
import logging
import os
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from feedwright.fetch.limiter import by_turns
from feedwright.model.addresses import AddressError, normalize_address
from feedwright.model.errors import TooHeavyError
from feedwright.pipeline.processes import Limits, ProcessPool, WorkerError


def test_a_worker_that_dies_loses_its_own_call_only():
    with ProcessPool(2) as pool:
        running, fatal = pool.submit(time.sleep, 0.5), pool.submit(os._exit, 9)
        waiting = [pool.submit(pow, 2, power) for power in range(5)]
        with pytest.raises(WorkerError, match="status 9"):
            fatal.result()
        assert running.result() is None
        assert [future.result() for future in waiting] == [1, 2, 4, 8, 16]


def test_a_worker_that_hangs_is_ended():
    with ProcessPool(1, Limits(0.2)) as pool, pytest.raises(TooHeavyError, match=r"0\.2 seconds"):
        pool.submit(time.sleep, 60).result()


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the limit.")
def test_a_call_that_takes_too_much_memory_is_ended_and_the_next_is_served():
    with ProcessPool(1, Limits(memory=100 << 20)) as pool:
        with pytest.raises(TooHeavyError, match="100 MB"):
            pool.submit(bytearray, 200 << 20).result()
        assert pool.submit(abs, -3).result() == 3


def test_a_slow_call_holds_up_neither_the_others_nor_the_end(monkeypatch):
    monkeypatch.setattr("feedwright.pipeline.processes._SLOW_AFTER_SECONDS", 0.1)
    with ProcessPool(1, Limits(3600)) as pool:
        slow = pool.submit(time.sleep, 3600)
        assert pool.submit(abs, -3).result() == 3
    assert isinstance(slow.exception(), WorkerError)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux tells a process's size.")
def test_a_process_is_replaced_for_its_size_and_not_for_being_slow(monkeypatch):
    monkeypatch.setattr("feedwright.pipeline.processes._SLOW_AFTER_SECONDS", 0)
    with ProcessPool(1) as pool:
        assert pool.submit(os.getpid).result() == pool.submit(os.getpid).result()
        monkeypatch.setattr("feedwright.pipeline.processes._MOST_IDLE_BYTES", 1)
        assert pool.submit(os.getpid).result() != pool.submit(os.getpid).result()


def test_no_process_starts_before_it_is_needed_and_an_idle_one_is_used_again(monkeypatch):
    with ProcessPool(4) as pool:
        assert len({pool.submit(os.getpid).result() for _ in range(5)}) == 1
    monkeypatch.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("A process was started."))
    ProcessPool(4).shutdown()


def test_errors_and_logs_come_back_and_printing_does_no_harm(caplog):
    with ProcessPool(1) as pool:
        pool.submit(print, "noise", flush=True).result()
        pool.submit(logging.getLogger("feedwright.test").warning, "%d things", 3).result()
        with pytest.raises(AddressError) as caught:
            pool.submit(normalize_address, "ftp://example.org").result()
        worker = pool.submit(os.getpid).result()
    assert caught.value.hint
    assert caplog.messages == ["3 things"]
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from feedwright.pipeline.processes import ProcessPool\n"
        "with ProcessPool(1) as pool: print(pool.submit(abs, -3).result())"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("3\n", "")


@pytest.mark.parametrize(("per_host", "most"), [(2, 2), (0, 4)])
async def test_a_list_sorted_by_host_starves_no_other_host(per_host, most):
    hosts = ["big"] * 50 + [f"small{number}" for number in range(6)]
    begun, under_way, peaks = [], Counter(), []

    async def work(position):
        begun.append(position)
        under_way[hosts[position]] += 1
        peaks.append((under_way["big"], under_way.total()))
        await asyncio.sleep(0)
        under_way[hosts[position]] -= 1

    await by_turns(hosts, work, at_once=4, per_host=per_host)

    assert begun[:7] == [0, *range(50, 56)]
    assert sorted(begun) == list(range(56))
    assert tuple(map(max, zip(*peaks, strict=True))) == (most, 4)


def test_processes_that_are_slow_to_start_do_not_replace_each_other_without_end(monkeypatch):
    monkeypatch.setattr("feedwright.pipeline.processes._SLOW_AFTER_SECONDS", 0.02)
    with ProcessPool(1) as pool, ThreadPoolExecutor(3) as callers:
        assert len(set(callers.map(lambda _: pool.submit(os.getpid).result(), range(30)))) <= 8


def test_waiting_for_a_core_starts_no_spare_process(monkeypatch):
    monkeypatch.setattr("feedwright.pipeline.processes._SLOW_AFTER_SECONDS", 0.02)
    monkeypatch.setattr("feedwright.pipeline.processes._Worker.seconds_queued", lambda _: time.monotonic())
    with ProcessPool(1) as pool:
        calls = [
            pool.submit(eval, "__import__('time').sleep(0.2) or __import__('os').getpid()") for _ in "ab"
        ]
        assert len({call.result() for call in calls}) == 1


def test_a_gradual_pool_takes_a_second_process_once_its_work_has_added_up(monkeypatch):
    def processes_of_a_burst():
        call = "__import__('time').sleep(0.02) or __import__('os').getpid()"
        return len({one.result() for one in [pool.submit(eval, call) for _ in range(6)]})

    monkeypatch.setattr("feedwright.pipeline.processes._EARNS_A_PLACE", 3600)
    with ProcessPool(2, is_gradual=True) as pool:
        assert processes_of_a_burst() == 1
        monkeypatch.setattr("feedwright.pipeline.processes._EARNS_A_PLACE", 0)
        assert processes_of_a_burst() == 2
