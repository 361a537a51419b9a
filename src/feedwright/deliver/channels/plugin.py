"""Channels from installed plugins, in the entry-point group `feedwright.delivery`."""

from __future__ import annotations

import asyncio
import inspect
import traceback
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

from feedwright.deliver.channels.base import BaseChannel, Options, fingerprint
from feedwright.deliver.channels.http import seconds
from feedwright.deliver.compose import entries_of, notice_as_item, pack_by_size
from feedwright.model.delivery import DeliveryResult, DeliveryStatus, Digest, ItemMessage, Message, Notice
from feedwright.model.errors import SettingsError
from feedwright.model.plugins import load_plugins

MAX_BATCH = 100


def channel_plugins() -> dict[str, Any]:
    found = load_plugins("delivery", ("send",))
    return {str(getattr(plugin.instance, "name", "") or plugin.name): plugin.instance for plugin in found}


@dataclass(frozen=True, kw_only=True, repr=False)
class PluginOptions(Options):
    options: dict[str, Any] = field(default_factory=dict)


class PluginChannel(BaseChannel[PluginOptions]):
    """The boundary around a plugin: whatever it raises or returns becomes a result."""

    options_type = PluginOptions

    def _prepare(self, options: PluginOptions) -> None:
        kind = self._surroundings.kind
        self._plugin = channel_plugins()[kind]
        self._secrets = [str(value) for value in options.options.values()]
        try:
            if options.options:
                self._plugin = copy(self._plugin)  # Other channels may have the same type.
                self._plugin.configure(options.options)
            problems = self._plugin.validate_config() if hasattr(self._plugin, "validate_config") else None
            identity = getattr(self._plugin, "destination_identity", self.name)
            self.destination = f"{kind}#{fingerprint(str(identity() if callable(identity) else identity))}"
            self.service_interval = float(getattr(self._plugin, "min_interval", 0))
        except Exception as error:  # noqa: BLE001
            raise SettingsError(f"The plugin refuses its settings: {self._redact(str(error))}") from None
        if problems is False or (problems and isinstance(problems, str | list | tuple)):
            raise SettingsError(f"The plugin's validate_config gave {self._redact(repr(problems))}.")

    def pack(self, entries: Sequence[ItemMessage]) -> list[Digest]:
        most = MAX_BATCH if hasattr(self._plugin, "send_batch") else 1
        return pack_by_size(entries, lambda _: 1, most, most)

    async def _attempt(self, message: Message) -> DeliveryResult:
        payloads = [notice_as_item(message)] if isinstance(message, Notice) else list(entries_of(message))
        try:
            async with asyncio.timeout(self._surroundings.settings.request_timeout):
                if len(payloads) == 1:
                    return _result(await self._call(self._plugin.send, payloads[0]))
                return _result(await self._call(self._plugin.send_batch, payloads))
        except TimeoutError:
            return DeliveryResult("retryable", "The plugin did not answer in time.")
        except (Exception, SystemExit) as error:  # noqa: BLE001
            # The error's own words may quote a token that only the plugin knows to be one.
            frame = traceback.extract_tb(error.__traceback__)[-1]
            place = f"{Path(frame.filename).name}, line {frame.lineno}"
            return DeliveryResult("retryable", f"The plugin raised {type(error).__name__} in {place}.")

    async def _call(self, method: Callable[[Any], Any], argument: object) -> Any:
        outcome = await self._threads.run(lambda: method(argument))
        return await outcome if inspect.isawaitable(outcome) else outcome


def _result(outcome: Any) -> DeliveryResult:
    """Any object with a known `status` will do. Of a batch's results, the one that loses nothing counts."""
    if isinstance(outcome, list | tuple) and outcome:
        return min(
            map(_result, outcome), key=lambda one: ("retryable", "terminal", "success").index(one.status)
        )
    given = getattr(outcome, "status", None)
    status: Any = getattr(given, "value", given)
    if status not in get_args(DeliveryStatus):
        # It may have been sent, so retrying could repeat it for days.
        return DeliveryResult(
            "terminal", f"The plugin returned {type(outcome).__name__}, with no known status."
        )
    wait = seconds(getattr(outcome, "retry_after", None)) or None
    return DeliveryResult(status, str(getattr(outcome, "detail", "") or ""), wait)
