"""A pool of worker processes, for extraction on every core.

`ProcessPoolExecutor` either forks a process that has threads or runs the caller's main module again, and
one worker's death fails all of its calls. These workers are fresh interpreters that share nothing.
"""

from __future__ import annotations

import logging
import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from logging.handlers import QueueHandler
from queue import LifoQueue, SimpleQueue
from typing import Any, ParamSpec, TypeVar

from feedwright.model.errors import FeedwrightError

P = ParamSpec("P")
T = TypeVar("T")

# Hundreds of times what the largest pages take.
_LONGEST_CALL_SECONDS = 120
_own_log = logging.getLogger("feedwright")


class WorkerError(FeedwrightError):
    code = "worker_failed"


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class ProcessPool(Executor):
    """Calls and results must pickle. Workers start at once, and import `preload` while they wait."""

    def __init__(
        self, size: int, preload: Sequence[str] = (), time_limit: float = _LONGEST_CALL_SECONDS
    ) -> None:
        self._threads = ThreadPoolExecutor(size, "feedwright-worker")
        self._workers = [_Worker(preload, time_limit) for _ in range(size)]
        self._idle: LifoQueue[_Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        return self._threads.submit(self._call, (fn, args, kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Always waits for the calls that have begun."""
        self._threads.shutdown(cancel_futures=cancel_futures)
        for worker in self._workers:
            worker.stop()

    def _call(self, call: object) -> Any:
        worker = self._idle.get()
        try:
            answer = worker.ask(pickle.dumps(call))
        finally:
            self._idle.put(worker)
        result, error, records = pickle.loads(answer)
        for record in records:
            logging.getLogger(record.name).handle(record)
        if error is not None:
            raise error
        return result


class _Worker:
    """Messages are pickled twice, so that one which cannot be read does not garble those after it."""

    def __init__(self, preload: Sequence[str], time_limit: float) -> None:
        self._preload = preload
        self._time_limit = time_limit
        self._start()

    def ask(self, message: bytes) -> bytes:
        if self._process.poll() is not None:
            self.stop()
            self._start()
        process = self._process
        assert process.stdin and process.stdout
        watchdog = threading.Timer(self._time_limit, process.kill)
        watchdog.start()
        try:
            pickle.dump(message, process.stdin)
            process.stdin.flush()
            answer: bytes = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.stop()
            raise WorkerError(
                f"The process that read this source ended with status {process.returncode}.",
                f"It crashed, ran out of memory or took more than {self._time_limit:g} seconds.",
            ) from None
        finally:
            watchdog.cancel()
        return answer

    def stop(self) -> None:
        # Leaving the block closes the pipes and reaps the process.
        with suppress(OSError), self._process:
            self._process.kill()

    def _start(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(_own_log.getEffectiveLevel()), *self._preload],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            # Ctrl-C is for the parent to act on. A worker ends when its pipe closes.
            process_group=0 if os.name == "posix" else None,
        )


def _serve(log_level: int, preload: Sequence[str]) -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    # What a plugin prints must not get among the answers.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    records: SimpleQueue[logging.LogRecord] = SimpleQueue()
    _own_log.addHandler(QueueHandler(records))
    _own_log.setLevel(log_level)
    for module in preload:
        import_module(module)
    with suppress(EOFError, BrokenPipeError), answers:
        while True:
            pickle.dump(_answer(pickle.load(sys.stdin.buffer), records), answers)
            answers.flush()


def _answer(message: bytes, records: SimpleQueue[logging.LogRecord]) -> bytes:
    result = failure = None
    try:
        function, args, kwargs = pickle.loads(message)
        result = function(*args, **kwargs)
    except Exception as error:  # noqa: BLE001  # It is raised again in the parent.
        error.add_note("".join(traceback.format_tb(error.__traceback__)))
        failure = error
    return pickle.dumps((result, failure, [records.get() for _ in range(records.qsize())]))


if __name__ == "__main__":
    _serve(int(sys.argv[1]), sys.argv[2:])
