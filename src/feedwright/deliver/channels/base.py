"""What all channels share: their options, their identity, and keeping secrets out of results."""

# ruff: noqa: RUF009  # `option` makes a dataclass field.

from __future__ import annotations

import asyncio
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future
from dataclasses import MISSING, dataclass, field, replace
from threading import Semaphore, Thread
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, TypeVar
from urllib.parse import quote

from feedwright.deliver.compose import Composer
from feedwright.deliver.text import clip
from feedwright.formats.text import one_line
from feedwright.model.delivery import (
    NAMED,
    STDOUT,
    DeliveryResult,
    Digest,
    DigestSchedule,
    Document,
    ItemMessage,
    Message,
    Route,
)
from feedwright.model.secrets import redact
from feedwright.settings import Seconds, Settings

if TYPE_CHECKING:
    from feedwright.fetch.fetcher import Fetcher

T = TypeVar("T")

_MOST_HANGING = 32

MAX_DETAIL = 300


class OwnThreads:
    """A call that hangs here holds up neither the reading of pages, as in the loop's threads, nor the exit."""

    def __init__(self) -> None:
        self._places = Semaphore(_MOST_HANGING)

    async def run(self, call: Callable[[], T]) -> T:
        """Raises `TimeoutError` at once while too many earlier calls have not returned."""
        if not self._places.acquire(blocking=False):
            raise TimeoutError
        outcome: Future[T] = Future()
        outcome.set_running_or_notify_cancel()

        def work() -> None:
            try:
                outcome.set_result(call())
            except BaseException as error:  # noqa: BLE001  # It is raised again in the caller.
                outcome.set_exception(error)
            finally:
                self._places.release()

        Thread(target=work, name="feedwright-channel", daemon=True).start()
        return await asyncio.wrap_future(outcome)


def option(
    doc: str, default: Any = MISSING, *, secret: bool = False, server: bool = False, factory: Any = MISSING
) -> Any:
    """A field that a form offers, with `doc` as its help. `server` marks those that say who gets the secrets."""
    return field(
        default=default, default_factory=factory, metadata={"doc": doc, "secret": secret, "server": server}
    )


@dataclass(frozen=True, kw_only=True, repr=False)
class Options:
    """A channel's entry in the `channels` setting. Each type adds its own."""

    digest: Literal["hourly", "daily"] | None = option("Gather stories and send them together.", None)
    min_interval: Seconds | None = option("The least time between two messages, such as 5s.", None)


@dataclass(frozen=True, kw_only=True, repr=False)
class TextOptions(Options):
    template: str = option("The layout of one story, such as {{ item.title }} {{ item.link }}.", "")


OptionsT = TypeVar("OptionsT", bound=Options)


@dataclass(frozen=True)
class Surroundings:
    """What a channel is built with, besides its own options."""

    name: str
    kind: str
    settings: Settings
    fetcher: Fetcher
    is_named: bool = False
    """It is the same channel whatever its recipient."""
    is_trusted: bool = True
    """Whoever runs the program wrote its address, which may therefore be private."""


class BaseChannel(ABC, Generic[OptionsT]):
    options_type: ClassVar[type[Any]]
    defaults: ClassVar[dict[str, str]] = {}
    """For an option, the setting that stands in where the channel leaves it out."""
    server_option: ClassVar[str | None] = None
    """A channel that names another server here takes no `defaults`: they hold the first one's login."""
    service_interval: float = 0.0
    destination: str
    _composer: Composer
    """Set by each channel whose messages are text. The others have their own `pack`, and split nothing."""

    def __init__(self, options: OptionsT, surroundings: Surroundings) -> None:
        self.name = surroundings.name
        self._options = options
        self._surroundings = surroundings
        self._secrets: list[str] = []
        self._threads = OwnThreads()
        self._prepare(options)
        is_named = surroundings.is_named and self.destination != STDOUT
        self.route = Route(self.name, NAMED if is_named else self.destination)

    @property
    def host(self) -> str:
        """The server that it connects to, where that is known."""
        return ""

    @property
    def min_interval(self) -> float:
        chosen = self._options.min_interval
        return self.service_interval if chosen is None else max(chosen, 0)

    @property
    def digest(self) -> DigestSchedule | None:
        return self._options.digest

    def pack(self, entries: Sequence[ItemMessage]) -> list[Digest]:
        return self._composer.pack(entries)

    def split(self, document: Document) -> list[Document]:
        return self._composer.split(document) if hasattr(self, "_composer") else [document]

    async def send(self, message: Message, reached: Collection[str] = ()) -> DeliveryResult:
        result = await self._attempt_rest(message, reached)
        return replace(result, detail=clip(one_line(self._redact(result.detail)), MAX_DETAIL))

    @abstractmethod
    def _prepare(self, options: OptionsT) -> None:
        """Check the options, raising `SettingsError`, and set `destination` and `_secrets`."""

    @abstractmethod
    async def _attempt(self, message: Message) -> DeliveryResult: ...

    async def _attempt_rest(self, message: Message, reached: Collection[str]) -> DeliveryResult:
        """For a channel with several targets to override."""
        return await self._attempt(message)

    def _redact(self, text: str) -> str:
        """Services echo requests in their errors, and so do network libraries."""
        return redact(text, [*self._secrets, *(quote(secret, safe="") for secret in self._secrets)])


def fingerprint(secret: str) -> str:
    """Tells destinations apart where only a secret does."""
    return hashlib.sha256(secret.encode()).hexdigest()[:16]
