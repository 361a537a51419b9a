"""Run the async services from ordinary code, also where a loop is already running, as in a notebook."""

from __future__ import annotations

import asyncio
import os
import threading
import weakref
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from typing import Any, Generic, Protocol, TypeVar


class Closable(Protocol):
    async def close(self) -> None: ...


Service = TypeVar("Service", bound=Closable)
T = TypeVar("T")


class Blocking(Generic[Service]):
    """Keeps an async service on a thread of its own, from first use until closed or collected."""

    def __init__(self, make_service: Callable[[], Service]) -> None:
        self._make_service = make_service
        self._lock = threading.Lock()
        self._worker: _Worker[Service] | None = None

    def run(self, call: Callable[[Service], Coroutine[Any, Any, T]]) -> T:
        with self._lock:
            # A forked process inherits the worker, but not its thread.
            if self._worker is None or self._worker.process != os.getpid():
                self._worker = _Worker(self._make_service())
                self._stop = weakref.finalize(self, self._worker.stop)
            worker = self._worker
        future = asyncio.run_coroutine_threadsafe(call(worker.service), worker.loop)
        try:
            return future.result()
        finally:
            # After Ctrl-C, the work must not go on unseen.
            future.cancel()

    def iterate(self, start: Callable[[Service], AsyncGenerator[T]]) -> Generator[T]:
        """The values of an async generator, which is closed when this one is."""

        async def begin(service: Service) -> AsyncGenerator[T]:
            return start(service)

        async def advance(_: Service) -> list[T]:
            async with turn:
                return [] if (value := await anext(values, None)) is None else [value]

        async def end(_: Service) -> None:
            # After Ctrl-C, the step that was cancelled has yet to wind up.
            async with turn:
                await values.aclose()

        values, turn, worker = self.run(begin), asyncio.Lock(), self._worker
        try:
            while arrived := self.run(advance):
                yield arrived[0]
        finally:
            # A worker that has stopped has closed its generators.
            if worker and worker.can_be_waited_for():
                self.run(end)

    def close(self) -> None:
        with self._lock:
            if self._worker is not None:
                self._worker = None
                self._stop()


class _Worker(Generic[Service]):
    def __init__(self, service: Service) -> None:
        self.service = service
        self.process = os.getpid()
        self.loop = asyncio.new_event_loop()
        self._stopping = asyncio.Event()
        self._thread = threading.Thread(target=self._work, name="feedwright", daemon=True)
        self._thread.start()

    def can_be_waited_for(self) -> bool:
        return self._thread.is_alive() and threading.current_thread() is not self._thread

    def stop(self) -> None:
        if self.process == os.getpid():
            self.loop.call_soon_threadsafe(self._stopping.set)
            # The collector may call this on any thread, even one that the worker is waiting for.
            if threading.current_thread() is not self._thread:
                self._thread.join(timeout=5)

    def _work(self) -> None:
        self.loop.run_until_complete(self._serve())
        self.loop.close()

    async def _serve(self) -> None:
        await self._stopping.wait()
        unfinished = asyncio.all_tasks() - {asyncio.current_task()}
        for task in unfinished:
            task.cancel()
        await asyncio.gather(*unfinished, return_exceptions=True)
        await self.loop.shutdown_asyncgens()
        await self.service.close()
