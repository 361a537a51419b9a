"""Any service that Apprise reaches."""

from __future__ import annotations

import logging
from dataclasses import dataclass

from feedwright.deliver.channels.base import BaseChannel, TextOptions, fingerprint
from feedwright.deliver.compose import Composer
from feedwright.deliver.text import Dialect
from feedwright.model.delivery import DeliveryResult, Message
from feedwright.model.errors import MissingExtraError, SettingsError


@dataclass(frozen=True, kw_only=True, repr=False)
class AppriseOptions(TextOptions):
    url: str


class AppriseChannel(BaseChannel[AppriseOptions]):
    options_type = AppriseOptions

    def _prepare(self, options: AppriseOptions) -> None:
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
        self._notifier = apprise.Apprise(service)
        self._composer = Composer(Dialect(), service.body_maxlen, options.template)
        # Seconds between requests, despite its name.
        self.service_interval = float(service.request_rate_per_sec)
        self.destination = f"apprise:{self._service_name}#{fingerprint(url)}"

    async def _attempt(self, message: Message) -> DeliveryResult:
        text = self._composer.text(message)
        if await self._threads.run(lambda: self._notifier.notify(body=text, body_format="text")):
            return DeliveryResult("success")
        # Apprise does not tell a passing fault from a refusal, and a retry loses nothing.
        return DeliveryResult("retryable", f"Apprise could not deliver to {self._service_name}.")
