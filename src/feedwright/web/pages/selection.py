"""One action on all the sources that are ticked in the list."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from time import monotonic
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request
from pydantic import BaseModel
from starlette.responses import RedirectResponse, Response

from feedwright.model.addresses import host_of
from feedwright.model.errors import InputError
from feedwright.model.source import Source, SourceEntry, clean_tags
from feedwright.settings import Settings
from feedwright.store import Connection, sources
from feedwright.store.tags import fold
from feedwright.watch.sources import set_paused
from feedwright.web.context import Context, ServerContext
from feedwright.web.pages.activity import title_of
from feedwright.web.pages.rendering import path, saying, unconfirmed
from feedwright.web.pages.source import poll_now
from feedwright.web.pages.source_view import SourceView
from feedwright.web.pages.wording import counted, plain
from feedwright.web.vetting import edit_vetted

router = APIRouter()

Change = Callable[[SourceEntry], SourceEntry]

_POLL_PATIENCE = 5.0
"""Seconds after which the request starts no more polls, and leaves them to the schedule."""
_NAMED = 3


class Selection(BaseModel):
    sources: list[str] = []
    """Each holds the id of one source, or of several parted by spaces."""
    action: str = ""
    """A verb, with a colon and a channel's name where it needs one."""
    tag: str = ""
    view: str = ""


@router.post("/sources/selected")
async def act(request: Request, context: ServerContext, form: Annotated[Selection, Form()]) -> Response:
    back = path(request, "/sources", **SourceView.unpacked(form.view).parameters())
    slugs = set(" ".join(form.sources).split())
    chosen = [one for one in await context.store.read(sources.saved_sources) if one.slug in slugs]
    if not chosen:
        return saying(RedirectResponse(back, 303), "Tick at least one source first.", "warn")
    if form.action == "remove" and (
        ask := await unconfirmed(
            request,
            f"Remove {counted(len(chosen), 'source')}?",
            f"This deletes the history and ends the feed of {_named(chosen)}. Pausing would keep both.",
            button="Remove for good",
            back=back,
        )
    ):
        return ask
    try:
        if form.action == "poll":
            news = await _poll(context, chosen)
        else:
            verb = await context.store.write(_apply, chosen, form, context.settings)
            news = f"{verb} {_named(chosen)}."
    except InputError as error:
        news = plain(f"Nothing is changed. {error.message} {error.remedy}")
        return saying(RedirectResponse(back, 303), news, "warn")
    if form.action.startswith("send:") and context.outlets.defaults:
        news += " A source with a channel of its own does not use the default channels."
    return saying(RedirectResponse(back, 303), news)


def _named(chosen: list[Source]) -> str:
    *first, last = (f"“{title_of(source):.40}”" for source in chosen[:_NAMED])
    if len(chosen) > _NAMED:
        last = counted(len(chosen) - len(first), "other source")
    return f"{', '.join(first)} and {last}" if first else last


def _apply(connection: Connection, chosen: list[Source], form: Selection, settings: Settings) -> str:
    """All or none. Gives the words that tell of it, up to the sources' names."""
    if form.action == "remove":
        for source in chosen:
            sources.delete_source(connection, source.id)
        return "Removed"
    if form.action in ("pause", "resume"):
        paused = form.action == "pause"
        for source in chosen:
            if source.paused != paused:
                set_paused(connection, source.id, paused, datetime.now(UTC))
        return "Paused" if paused else "Resumed"
    change, verb = _edit_of(form)
    for source in chosen:
        edit_vetted(connection, source.slug, change, settings)
    return verb


def _edit_of(form: Selection) -> tuple[Change, str]:
    verb, _, channel = form.action.partition(":")
    tags = clean_tags(form.tag.split(","))
    folded, shown = set(map(fold, tags)), ", ".join(tags)

    def with_options(entry: SourceEntry, **options: Any) -> SourceEntry:
        return replace(entry, options=replace(entry.options, **options))

    edits: dict[str, tuple[Change, str]] = {
        "tag": (lambda entry: replace(entry, tags=entry.tags + tags), f"Added the tag “{shown:.60}” to"),
        "untag": (
            lambda entry: replace(entry, tags=tuple(one for one in entry.tags if fold(one) not in folded)),
            f"Took the tag “{shown:.60}” off",
        ),
        "send": (
            lambda entry: with_options(entry, channels=(*entry.options.channels, channel)),
            f"“{channel}” now gets the new stories of",
        ),
        "unsend": (
            lambda entry: with_options(
                entry, channels=tuple(one for one in entry.options.channels if one != channel)
            ),
            f"Took the channel “{channel}” off",
        ),
        "full-text": (lambda entry: with_options(entry, full_text=True), "Full text is on for"),
        "no-full-text": (lambda entry: with_options(entry, full_text=False), "Full text is off for"),
    }
    if verb not in edits:
        raise InputError("Choose what to do with the ticked sources.")
    if verb in ("tag", "untag") and not tags:
        raise InputError("Type the tag's name.")
    return edits[verb]


async def _poll(context: Context, chosen: list[Source]) -> str:
    deadline = monotonic() + _POLL_PATIENCE
    late: list[Source] = []
    outcomes = Counter[str]()

    async def poll(source: Source) -> None:
        async with context.refresher.limiter.slot(host_of(source.url)):
            if monotonic() > deadline:
                late.append(source)
            else:
                outcomes.update([(await poll_now(context, source))[1]])

    await asyncio.gather(*map(poll, chosen))
    due = await context.store.write(_make_due, late)
    counts = {
        "changed": outcomes["changed"],
        "with nothing new": outcomes["unchanged"],
        "waiting for the site": outcomes["waiting"],
        "failed": outcomes["failed"],
        "next in line": due,
        "paused and not reached": len(late) - due,
    }
    return f"Polled {_named(chosen)}: {', '.join(f'{n} {words}' for words, n in counts.items() if n)}."


def _make_due(connection: Connection, late: list[Source]) -> int:
    locked = (sources.get_source(connection, source.id, lock=True) for source in late)
    scheduled = [source for source in locked if source and not source.paused]
    for source in scheduled:
        now = datetime.now(UTC)
        due = max(now, source.state.hold_until or now)
        sources.save_state(connection, source, replace(source.state, next_poll_at=due))
    return len(scheduled)
