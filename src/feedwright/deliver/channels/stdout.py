"""Standard output, for a pipeline or a terminal."""

from __future__ import annotations

import asyncio
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from feedwright.deliver.channels.base import BaseChannel, TextOptions
from feedwright.deliver.compose import Composer, by_feed, entries_of, notice_as_document, notice_as_item
from feedwright.deliver.story import match_lines
from feedwright.deliver.template import MAX_OUTPUT
from feedwright.deliver.text import VERBATIM
from feedwright.formats import FORMATS, find_format
from feedwright.formats.json import to_json
from feedwright.model.delivery import (
    STDOUT,
    DeliveredItem,
    DeliveryResult,
    Digest,
    DigestSchedule,
    Document,
    ItemMessage,
    Message,
    Notice,
)
from feedwright.model.feed import Feed


@dataclass(frozen=True, kw_only=True, repr=False)
class StdoutOptions(TextOptions):
    format: str = "json"


class StdoutChannel(BaseChannel[StdoutOptions]):
    """JSON and templates give a line for each item. Other formats give a document for each feed."""

    options_type = StdoutOptions
    destination = STDOUT

    def _prepare(self, options: StdoutOptions) -> None:
        self._format = find_format(options.format)
        self._documents = self._format is not FORMATS["json"] and not options.template
        self._composer = Composer(VERBATIM, MAX_OUTPUT, options.template)

    @property
    def digest(self) -> DigestSchedule | None:
        return self._options.digest or ("poll" if self._documents else None)

    def pack(self, entries: Sequence[ItemMessage]) -> list[Digest]:
        return [Digest(tuple(group)) for group in by_feed(entries)]

    def split(self, document: Document) -> list[Document]:
        return [document]

    async def _attempt(self, message: Message) -> DeliveryResult:
        try:
            # In a thread, since a slow reader at the pipe's other end must not stop the polling.
            await asyncio.to_thread(_print, self._text(message))
        except OSError as error:
            return DeliveryResult("retryable", f"Cannot write to standard output: {error.strerror}.")
        return DeliveryResult("success")

    def _text(self, message: Message) -> str:
        if self._documents:
            entries = (notice_as_item(message),) if isinstance(message, Notice) else entries_of(message)
            feed = {**entries[0].feed, "items": [_with_match(entry) for entry in entries]}
            return self._format.write(cast(Feed, feed), None)
        if self._options.template:
            parts = (message,) if isinstance(message, Notice) else entries_of(message)
            return "\n".join(self._composer.text(part) for part in parts)
        if isinstance(message, Notice):
            return to_json(notice_as_document(message))
        return "\n".join(to_json(entry.item) for entry in entries_of(message))


def _with_match(entry: ItemMessage) -> DeliveredItem:
    """A feed has no place for a topic's match but the description."""
    item = entry.item.copy()
    if lines := match_lines(entry):
        item["description"] = " ".join([*lines, item["description"] or ""]).strip()
    return item


def _print(text: str) -> None:
    line = text if text.endswith("\n") else f"{text}\n"
    # Bytes, so that the output is UTF-8 in any locale. A notebook's stream takes only text.
    if binary := getattr(sys.stdout, "buffer", None):
        sys.stdout.flush()
        binary.write(line.encode())
    else:
        sys.stdout.write(line)
    sys.stdout.flush()
