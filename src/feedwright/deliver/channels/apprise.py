"""Any service that Apprise reaches."""

from __future__ import annotations

import logging
import re
from collections.abc import Collection
from dataclasses import dataclass

from feedwright.deliver.channels.base import BaseChannel, TextOptions, fingerprint, option
from feedwright.deliver.channels.http import is_passing
from feedwright.deliver.compose import Composer
from feedwright.deliver.text import Dialect
from feedwright.fetch.policy import AddressPolicy
from feedwright.model.delivery import DeliveryResult, Message
from feedwright.model.errors import MissingExtraError, SettingsError

_STATUS = re.compile(r"error=(\d{3})\b")
"""All that is taken from Apprise's log, whose words may hold a token."""


@dataclass(frozen=True, kw_only=True, repr=False)
class AppriseOptions(TextOptions):
    url: str = option("An Apprise address, such as ntfys://ntfy.sh/news.", secret=True, server=True)


class AppriseChannel(BaseChannel[AppriseOptions]):
    options_type = AppriseOptions

    def _prepare(self, options: AppriseOptions) -> None:
        policy = AddressPolicy.from_settings(self._surroundings.settings)
        if not self._surroundings.is_trusted and (policy.block_private or policy.allowed_hosts):
            raise SettingsError(
                "Apprise connects by itself, so the server cannot hold it to the address policy.",
                "Write this channel in the settings file.",
            )
        try:
            import apprise
        except ImportError as error:
            raise MissingExtraError.for_feature("An Apprise channel", "apprise") from error
        # Apprise logs addresses and answers, with the tokens in them.
        logging.getLogger("apprise").propagate = False
        url = options.url.strip()
        service = apprise.Apprise.instantiate(url)
        if service is None:
            raise SettingsError("Apprise does not accept its `url`.", "Try it with: apprise --dry-run -v URL")
        self._service_name = str(service.service_name)
        self._service = service
        self._notifier = apprise.Apprise(service)
        self._composer = Composer(Dialect(), service.body_maxlen, options.template)
        # Seconds between requests, despite its name.
        self.service_interval = float(service.request_rate_per_sec)
        self.destination = f"apprise:{self._service_name}#{fingerprint(url)}"

    async def _attempt(self, message: Message) -> DeliveryResult:
        return await self._attempt_rest(message, ())

    async def _attempt_rest(self, message: Message, reached: Collection[str]) -> DeliveryResult:
        text, taken = self._composer.text(message), set(reached)

        # A service asks before each of its targets, and tells after. Apprise remembers only within one call.
        def is_delivered(key: object, per_message: bool = False) -> bool:
            return fingerprint(repr(key)) in taken

        def mark_delivered(key: object, per_message: bool = False) -> None:
            if not per_message and type(key) is not object:  # A bare object marks the whole message.
                taken.add(fingerprint(repr(key)))

        vars(self._service).update(is_delivered=is_delivered, mark_delivered=mark_delivered)
        outcome = await self._threads.run(
            lambda: self._notifier.notify(body=text, body_format="text", log_level=logging.WARNING)
        )
        if outcome:
            return DeliveryResult("success")
        words = " ".join(entry.message for result in outcome.results for entry in result.logs())
        return self._failure(sorted(set(map(int, _STATUS.findall(words)))), frozenset(taken))

    def _failure(self, statuses: list[int], reached: frozenset[str]) -> DeliveryResult:
        whom = f"every target on {self._service_name}" if reached else self._service_name
        cause = f": HTTP {', '.join(map(str, statuses))}" if statuses else "."
        detail = f"Apprise could not deliver to {whom}{cause}"
        if not statuses or any(map(is_passing, statuses)):
            return DeliveryResult("retryable", detail, reached=reached)
        # Once a target has the message it is parked for the others, and holds up no later one.
        return DeliveryResult("terminal", detail, blame="message" if reached else "either", reached=reached)
