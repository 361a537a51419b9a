"""Turns messages into text that fits a service's limit."""

from __future__ import annotations

import hashlib
import logging
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from feedwright.deliver.story import entry_link, entry_title, match_lines
from feedwright.deliver.template import MAX_VALUE, BadTemplateError, MessageTemplate
from feedwright.deliver.text import Dialect, clip, count_stories, web_link
from feedwright.formats.text import one_line, printable
from feedwright.model.delivery import Digest, Document, ItemMessage, Message, Notice

log = logging.getLogger(__name__)

SEPARATOR = "\n\n"
SHORTEST_FIELD = 20
"""A title cut shorter than this says nothing."""
MAX_DIGEST_ENTRIES = 50
"""Telegram makes links of only the first 100 addresses and marks in a message."""
MAX_PARTS = 10
"""More messages for one document would flood a chat."""


class Composer:
    """Shortens the page's words before they are escaped, so no link and no escape is ever cut."""

    def __init__(self, dialect: Dialect, limit: int, template: str = "") -> None:
        self._dialect = dialect
        self._limit = limit
        self._template = MessageTemplate(template, dialect) if template else None

    def text(self, message: Message) -> str:
        if isinstance(message, Document) and self._fits(whole := self._whole(message)):
            return whole
        if isinstance(message, Notice):
            return self._fit_plain(message.title, message.link, message.text)
        if isinstance(message, ItemMessage):
            return self._entry(message)
        blocks = [self._entry(entry) for entry in message.entries]
        return SEPARATOR.join([count_stories(len(blocks)), *blocks]) if len(blocks) > 1 else blocks[0]

    def pack(self, entries: Sequence[ItemMessage]) -> list[Digest]:
        measure = self._dialect.measure
        room = self._limit - measure(count_stories(MAX_DIGEST_ENTRIES))
        return pack_by_size(entries, lambda entry: measure(SEPARATOR + self._entry(entry)), room)

    def split(self, document: Document) -> list[Document]:
        """Break between paragraphs where they fit, else between lines, else between words."""
        document = replace(document, html="")
        if self._fits(self._whole(document)):
            return [document]
        title = clip(one_line(document.title), self._limit // 8)

        def fits(text: str) -> bool:
            longest = f"{title} ({MAX_PARTS}/{MAX_PARTS})"
            return self._fits(self._whole(replace(document, title=longest, text=f"{text}\n…", link=None)))

        texts = list(islice(_pieces(document.text, fits, ("\n\n", "\n", " ")), MAX_PARTS + 1))
        if len(texts) > MAX_PARTS:
            texts[MAX_PARTS - 1 :] = [f"{texts[MAX_PARTS - 1]}\n…"]
        keys = (f"{document.idempotency_key} {number}".encode() for number in range(len(texts)))
        return [
            Document(f"{title} ({number}/{len(texts)})", text, hashlib.sha256(key).hexdigest())
            for number, (text, key) in enumerate(zip(texts, keys, strict=True), 1)
        ]

    def _whole(self, document: Document) -> str:
        head = "\n".join(filter(None, (one_line(document.title), web_link(document.link))))
        return self._dialect.words(f"{head}\n\n{printable(document.text)}").strip()

    def _fits(self, text: str) -> bool:
        return self._dialect.measure(text) <= self._limit

    def _templated(self, template: MessageTemplate, entry: ItemMessage, length: int) -> str:
        text = template.render(entry, length)
        lines = match_lines(entry) if text and not template.shows("match") else []
        return self._dialect.line_break.join(
            [text, *(self._dialect.words(clip(one, length)) for one in lines)]
        )

    def _entry(self, entry: ItemMessage) -> str:
        if self._template:
            try:
                if text := self._fit(partial(self._templated, self._template, entry)):
                    return text
                problem = "The template gives nothing, or too much for this service."
            except BadTemplateError as error:
                problem = error.message
            log.warning("%s %s goes out in the standard layout.", problem, web_link(entry.item["link"]))
        return self._fit_plain(
            entry_title(entry, whole=True), entry_link(entry), "\n".join(match_lines(entry))
        )

    def _fit_plain(self, title: str, link: str | None, body: str = "") -> str:
        title, address = one_line(title), self._dialect.escape_link(web_link(link))
        body = "\n".join(one_line(line) for line in body.splitlines())

        def render(shown_link: str, length: int) -> str:
            head = self._dialect.words(clip(title, length))
            if shown_link:
                head = self._dialect.headline(head, shown_link) if head else shown_link
            return f"{head}\n{self._dialect.words(clip(body, length))}".strip()

        # The link goes only where it is longer than a whole message may be.
        return self._fit(partial(render, address)) or self._fit(partial(render, "")) or "Untitled"

    def _fit(self, render: Callable[[int], str]) -> str | None:
        """What `render` gives for the longest field length that fits, if any does."""
        measure = self._dialect.measure
        text = render(MAX_VALUE)
        if measure(text) > self._limit:
            lengths = range(SHORTEST_FIELD, MAX_VALUE)
            fitting = bisect_right(lengths, self._limit, key=lambda length: measure(render(length)))
            text = render(lengths[max(fitting - 1, 0)])
        return text if measure(text) <= self._limit else None


def _pieces(text: str, fits: Callable[[str], bool], separators: Sequence[str]) -> Iterator[str]:
    """`text` in runs that each fit, broken at the first of `separators` that allows it."""
    if not separators:
        yield text  # One word that is longer than a message. Sending shortens it.
        return
    run = ""
    for block in text.strip().split(separators[0]):
        if fits(joined := f"{run}{separators[0]}{block}" if run else block):
            run = joined
            continue
        if run:
            yield run
        run = block
        if not fits(block):
            *full, run = _pieces(block, fits, separators[1:])
            yield from full
    yield run


def pack_by_size(
    entries: Iterable[ItemMessage],
    size_of: Callable[[ItemMessage], int],
    room: int,
    most: int = MAX_DIGEST_ENTRIES,
) -> list[Digest]:
    """Fill digests in order. An entry larger than `room` gets one to itself."""
    groups: list[list[ItemMessage]] = []
    used = 0
    for entry in entries:
        size = size_of(entry)
        if not groups or used + size > room or len(groups[-1]) == most:
            groups.append([])
            used = 0
        groups[-1].append(entry)
        used += size
    return [Digest(tuple(group)) for group in groups]


def by_feed(entries: Iterable[ItemMessage]) -> list[list[ItemMessage]]:
    groups: dict[tuple[str, str], list[ItemMessage]] = {}
    for entry in entries:
        groups.setdefault((entry.feed["link"], entry.feed["title"]), []).append(entry)
    return list(groups.values())


def entries_of(message: ItemMessage | Digest) -> tuple[ItemMessage, ...]:
    return message.entries if isinstance(message, Digest) else (message,)


def subject_of(message: Message) -> str:
    """One line that says what the message is."""
    if isinstance(message, Notice):
        return one_line(message.title)
    entries = entries_of(message)
    if len(entries) == 1:
        return entry_title(entries[0]) or count_stories(1)
    sources = by_feed(entries)
    origin = one_line(entries[0].feed["title"]) if len(sources) == 1 else f"{len(sources)} sources"
    return f"{count_stories(len(entries))} from {origin}"


def notice_as_item(notice: Notice) -> ItemMessage:
    """For receivers that know only items."""
    link, key = notice.link or "", notice.idempotency_key
    return ItemMessage(
        item={
            "title": notice.title,
            "description": notice.text,
            "pubdate": None,
            "link": link,
            "unique_id": key,
            "content_hash": key,
            "raw_html": None,
            "extra": {"links": [], "images": []},
            "image": None,
            "enclosures": [],
        },
        feed={"title": "Feedwright", "link": link, "description": "", "language": "en"},
        idempotency_key=key,
    )


def notice_as_document(notice: Notice) -> dict[str, object]:
    """The JSON of a notice. `feed` and `items` keep a receiver written for items from failing."""
    fields = {"title": notice.title, "text": notice.text, "link": notice.link}
    if isinstance(notice, Document):
        fields["html"] = notice.html
    return {"feed": notice_as_item(notice).feed, "items": [], "notice": fields}
