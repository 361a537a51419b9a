"""The processes that read pages, each under a limit on time and memory.

`ProcessPoolExecutor` either forks a process that has threads or runs the caller's main module again, and
one worker's death fails all of its calls. These workers are fresh interpreters that share nothing.
"""

from __future__ import annotations

import logging
import math
import mmap
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from logging.handlers import QueueHandler
from pathlib import Path
from queue import SimpleQueue
from time import monotonic
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, ParamSpec, TypeVar

from feedwright.model.errors import FeedwrightError, TooHeavyError

if TYPE_CHECKING:
    from feedwright.settings import Settings

P = ParamSpec("P")
T = TypeVar("T")

_USUAL_MOST_PROCESSES = 4
_SLOW_AFTER_SECONDS = 2.0
_PATIENCE_AT_START = 3
"""A first call also loads the modules, and more processes would only make that slower."""
_EARNS_A_PLACE = 3.0
"""Seconds of reading. A process takes about a fifth of that to start, which a short run never gets back."""
_SHORTEST_WAIT = 0.05
_SPARE_PROCESSES = 4
"""A slow call gives up its place to a spare process, so that a few heavy pages hold up no others."""
_MOST_IDLE_BYTES = 256 * 1024 * 1024
_OUT_OF_MEMORY = 86
_own_log = logging.getLogger("feedwright")


class WorkerError(FeedwrightError):
    code = "worker_failed"


class Limits(NamedTuple):
    seconds: float = 60
    memory: int = 0
    """In bytes, and 0 for none. Only Linux enforces it."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def reader_pool(settings: Settings, size: int | None = None) -> ProcessPool:
    """The pool of a run that nobody attends. Use it in a `with` block, as the executor of a `Pipeline`.

    Without a `size`, it begins with one process, and takes more cores as its work adds up.
    """
    limits = Limits(settings.parse_timeout, settings.parse_max_memory)
    return ProcessPool(size or min(usable_cores(), _USUAL_MOST_PROCESSES), limits, is_gradual=not size)


class ProcessPool(Executor):
    """Calls and results must pickle. A process starts only when a call finds none idle."""

    def __init__(self, size: int, limits: Limits | None = None, *, is_gradual: bool = False) -> None:
        self._threads = ThreadPoolExecutor(size + _SPARE_PROCESSES, "feedwright-worker")
        self._size = size
        self._unearned = size - 1 if is_gradual else 0
        self._places = threading.Semaphore(size - self._unearned)
        self._credit, self._earning = 0.0, threading.Lock()
        self._workers = [_Worker(limits or Limits()) for _ in range(size + _SPARE_PROCESSES)]
        # Those with a process are at the right. There is a worker for every thread.
        self._idle = deque(self._workers)

    def __exit__(self, *_: object) -> Literal[False]:
        self.shutdown(cancel_futures=True)
        return False

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        return self._threads.submit(self._call, (fn, args, kwargs))

    def warm_up(self) -> None:
        """Start one process now, so that the first page does not wait for it."""
        self.submit(_load_readers)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """`cancel_futures` also ends the calls that have begun, so a heavy page does not delay a stop."""
        self._threads.shutdown(wait=not cancel_futures, cancel_futures=cancel_futures)
        for worker in self._workers:
            worker.retire()
        self._threads.shutdown()
        for worker in self._workers:
            worker.stop()

    def _call(self, call: object) -> Any:
        message, done = pickle.dumps(call), threading.Event()
        self._places.acquire()
        worker = self._idle.pop()
        watchdog = threading.Thread(target=self._watch, args=(worker, done))
        watchdog.start()
        try:
            answer = worker.ask(message)
        finally:
            done.set()
            watchdog.join()
            was_slow = worker.is_slow
            # A start may itself be slow. To stop a worker for one that is still starting would never end.
            worker.has_answered = worker.is_running
            is_spare = sum(one.has_answered and one.is_running for one in self._workers) > self._size
            is_last_call = len(self._idle) == len(self._workers) - 1
            if worker.is_swollen() or (is_spare and (was_slow or is_last_call)):
                worker.has_answered = False
                worker.stop()
            (self._idle.append if worker.is_running else self._idle.appendleft)(worker)
            if not was_slow:
                self._places.release()
        result, error, records = pickle.loads(answer)
        for record in records:
            logging.getLogger(record.name).handle(record)
        if error is not None:
            raise error
        return result

    def _watch(self, worker: _Worker, done: threading.Event) -> None:
        worker.is_overdue = worker.is_slow = False
        began, queued = monotonic(), worker.seconds_queued()
        deadline = began + worker.limits.seconds
        slow_at = began + _SLOW_AFTER_SECONDS * (1 if worker.has_answered else _PATIENCE_AT_START)
        # Time spent waiting for a core is not the page's doing, and one more process would only add to it.
        while (left := min(slow_at + max(worker.seconds_queued() - queued, 0), deadline) - monotonic()) > 0:
            if done.wait(max(left, _SHORTEST_WAIT)):
                break
        if self._unearned:
            self._earn(monotonic() - began - max(worker.seconds_queued() - queued, 0))
        if done.is_set():
            return
        worker.is_slow = True
        self._places.release()
        if not done.wait(deadline - monotonic()):
            worker.is_overdue = True
            worker.kill()

    def _earn(self, seconds: float) -> None:
        with self._earning:
            self._credit += seconds
            if self._unearned and self._credit >= _EARNS_A_PLACE:
                self._credit, self._unearned = 0, self._unearned - 1
                self._places.release()


class _Worker:
    """Messages are pickled twice, so that one which cannot be read does not garble those after it."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.is_slow = self.is_overdue = self.has_answered = self._is_retired = False
        self._process: subprocess.Popen[bytes] | None = None
        self._starting = threading.Lock()

    @property
    def is_running(self) -> bool:
        return self._process is not None

    def is_swollen(self) -> bool:
        """Python seldom gives back the memory that a large page took. Only Linux tells."""
        return self._statistic("statm") * mmap.PAGESIZE > _MOST_IDLE_BYTES

    def seconds_queued(self) -> float:
        """How long the process has been ready to run while others had the cores. Only Linux tells."""
        return self._statistic("schedstat") / 1e9

    def _statistic(self, file: str) -> int:
        with suppress(OSError, IndexError):
            if (process := self._process) and sys.platform == "linux":
                return int(Path(f"/proc/{process.pid}/{file}").read_text().split()[1])
        return 0

    def ask(self, message: bytes) -> bytes:
        process = self._running()
        assert process.stdin and process.stdout
        try:
            pickle.dump(message, process.stdin)
            process.stdin.flush()
            answer: bytes = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.stop()
            raise self._failure(process.returncode) from None
        return answer

    def kill(self) -> None:
        with self._starting, suppress(OSError):
            if self._process:
                self._process.kill()

    def retire(self) -> None:
        self._is_retired = True
        self.kill()

    def stop(self) -> None:
        self.kill()
        # Leaving the block closes the pipes and reaps the process.
        if self._process:
            with suppress(OSError), self._process:
                self._process = None

    def _failure(self, status: int) -> FeedwrightError:
        if self.is_overdue:
            return TooHeavyError(
                f"Reading the page took more than {self.limits.seconds:g} seconds, and was stopped.",
                "Use a lighter page or a simpler selector, or raise the parse_timeout setting.",
            )
        if status == _OUT_OF_MEMORY:
            return TooHeavyError(
                f"Reading the page took more than {self.limits.memory >> 20:,} MB of memory, and was stopped.",
                "Use a lighter page, or raise the parse_max_memory setting.",
            )
        return WorkerError(
            f"The process that read the page ended with status {status}.", "It crashed or ran out of memory."
        )

    def _running(self) -> subprocess.Popen[bytes]:
        if self._process and self._process.poll() is not None:
            self.stop()
        with self._starting:
            if self._is_retired:
                raise WorkerError("The page was not read, because Feedwright is stopping.")
            self._process = self._process or self._start()
            return self._process

    def _start(self) -> subprocess.Popen[bytes]:
        arguments = _own_log.getEffectiveLevel(), math.ceil(self.limits.seconds), self.limits.memory
        try:
            return subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, *map(str, arguments)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                # If an extractor imports NumPy, its buffers for every core would use up the limit on memory.
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
                # Ctrl-C is for the parent to act on. A worker ends when its pipe closes.
                process_group=0 if os.name == "posix" else None,
            )
        except OSError as error:
            raise WorkerError(f"No process could be started to read the page: {error.strerror}.") from error


def _load_readers() -> None:
    import feedwright.extraction.strategies  # noqa: F401


def _serve(log_level: int, seconds: int, memory: int) -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    # What a plugin prints must not get among the answers.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    records: SimpleQueue[logging.LogRecord] = SimpleQueue()
    _own_log.addHandler(QueueHandler(records))
    _own_log.setLevel(log_level)
    # A service manager signals the whole group, and the parent gives work in flight time to finish.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    _limit_memory(memory)
    # The alarm ends a call whose parent was killed, and so cannot.
    alarm = getattr(signal, "alarm", lambda _: 0)
    try:
        with suppress(EOFError, BrokenPipeError), answers:
            while True:
                message = pickle.load(sys.stdin.buffer)
                alarm(seconds + 5)
                answer = _answer(message, records)
                alarm(0)
                pickle.dump(answer, answers)
                answers.flush()
    except MemoryError:
        os._exit(_OUT_OF_MEMORY)


def _limit_memory(limit: int) -> None:
    if sys.platform == "linux" and limit:
        import resource

        with suppress(ValueError):  # A lower limit is in force already.
            resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))


def _answer(message: bytes, records: SimpleQueue[logging.LogRecord]) -> bytes:
    result = failure = None
    try:
        function, args, kwargs = pickle.loads(message)
        result = function(*args, **kwargs)
    except MemoryError:
        os._exit(_OUT_OF_MEMORY)
    except Exception as error:  # noqa: BLE001  # It is raised again in the parent.
        error.add_note("".join(traceback.format_tb(error.__traceback__)))
        failure = error
    return pickle.dumps((result, failure, [records.get() for _ in range(records.qsize())]))


if __name__ == "__main__":
    _serve(*map(int, sys.argv[1:]))
