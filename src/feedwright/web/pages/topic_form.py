"""Trying out a query, and saving, changing and removing a topic."""

from __future__ import annotations

import hashlib
from typing import Annotated, Self

from fastapi import APIRouter, Form, Query, Request
from pydantic import AfterValidator, BaseModel
from starlette.responses import Response

from feedwright.archive.selection import query_of
from feedwright.formats.text import one_line
from feedwright.model.article import Scope
from feedwright.model.errors import InputError
from feedwright.model.topic import Topic, TopicEntry
from feedwright.query.syntax import QueryError, parse_query
from feedwright.store import Connection, sources, topics
from feedwright.topics.editing import LONGEST_NAME, add_topic, edit_topic, remove_topic
from feedwright.web.context import Context, ServerContext
from feedwright.web.pages.checklists import source_checklist, tag_checklist
from feedwright.web.pages.matches import Refusal, newest_matches, unarchived_matches
from feedwright.web.pages.rendering import redirect, render, saying
from feedwright.web.pages.topics import Saved
from feedwright.web.problems import Problem

router = APIRouter(prefix="/topics")

_SHOWN_EVENTS = 5
_Line = Annotated[str, AfterValidator(one_line)]


class TopicChangedError(InputError):
    code = "topic_changed"


class TopicForm(BaseModel):
    """As typed, so that a refused form is shown again with nothing lost."""

    name: str = ""
    q: str = ""
    source: list[_Line] = []
    tag: list[_Line] = []
    channels: list[_Line] = []
    full_text: bool = False
    version: str = ""
    """Of the topic that the form was filled from."""
    save: bool = False
    """Without it, the matches are only shown."""
    live: bool = False
    """The script wants only the matches."""

    @classmethod
    def of(cls, entry: TopicEntry) -> Self:
        return cls(
            name=entry.name,
            q=entry.query,
            source=list(entry.sources),
            tag=list(entry.tags),
            channels=list(entry.channels),
            full_text=entry.full_text,
            version=_version(entry),
        )

    def entry(self) -> TopicEntry:
        query = one_line(self.q)
        return TopicEntry(
            name=one_line(self.name) or query[:LONGEST_NAME] or "Topic",
            query=query,
            sources=tuple(self.source),
            tags=tuple(self.tag),
            channels=tuple(self.channels),
            full_text=self.full_text,
        )

    def replacing(self, saved: TopicEntry) -> TopicEntry:
        if self.version != _version(saved):
            raise TopicChangedError(
                "This topic was changed after you opened the form, so nothing is saved yet."
            )
        return self.entry()


def _version(entry: TopicEntry) -> str:
    """A topic's own revision does not count a change of name."""
    return hashlib.sha256(ascii(entry).encode()).hexdigest()[:16]


@router.get("/new")
async def start(request: Request, context: ServerContext, form: Annotated[TopicForm, Query()]) -> Response:
    """A search of the archive may lead here, and may name sources that a topic cannot cover."""
    saved = {one.slug for one in await context.store.read(sources.saved_sources)}
    form.source, form.full_text = [slug for slug in form.source if slug in saved], True
    return await _page(request, context, form)


@router.post("/new")
async def add(request: Request, context: ServerContext, form: Annotated[TopicForm, Form()]) -> Response:
    if not form.save:
        return await _page(request, context, form)
    try:
        topic = await context.store.write(add_topic, form.entry(), context.settings)
    except InputError as error:
        return await _page(request, context, form, error=error)
    said = "The topic is saved. It reports new stories from now on, and sends nothing old."
    return saying(redirect(request, f"/topics/{topic.slug}"), said)


@router.get("/{slug}/edit")
async def show(request: Request, context: ServerContext, topic: Saved) -> Response:
    return await _page(request, context, TopicForm.of(topic.entry), topic)


@router.post("/{slug}/edit")
async def edit(
    request: Request, context: ServerContext, topic: Saved, form: Annotated[TopicForm, Form()]
) -> Response:
    if not form.save:
        return await _page(request, context, form, topic)
    try:
        await context.store.write(edit_topic, topic.slug, form.replacing, context.settings)
    except TopicChangedError as error:
        # The page shows the other change, so saving from it is a choice.
        form.version = _version(topic.entry)
        return await _page(request, context, form, topic, error)
    except InputError as error:
        return await _page(request, context, form, topic, error)
    return saying(redirect(request, f"/topics/{topic.slug}"), "Your changes are saved.")


@router.post("/{slug}/remove")
async def remove(request: Request, context: ServerContext, topic: Saved) -> Response:
    await context.store.write(remove_topic, topic.slug)
    return saying(
        redirect(request, "/topics"), f"“{topic.name}” is removed. Its stories stay in the archive."
    )


async def _page(
    request: Request,
    context: Context,
    form: TopicForm,
    topic: Topic | None = None,
    error: InputError | None = None,
) -> Response:
    def lists(connection: Connection) -> dict[str, object]:
        if form.live:
            return {"sources": [], "tags": []}
        return {
            "sources": source_checklist(connection, form.source),
            "tags": tag_checklist(connection, form.tag),
        }

    await context.outlets.refresh()
    problem = error and Problem.of(error)
    return render(
        request,
        "topic_form.html",
        problem.status if problem else 200,
        form=form,
        topic=topic,
        channels=context.outlets.names,
        problem=None if isinstance(error, QueryError) else problem,
        **await context.store.read(lists),
        **await context.store.read(_trial, form.entry()),
    )


def _trial(connection: Connection, entry: TopicEntry) -> dict[str, object]:
    """What a topic like this would have matched."""
    covered = topics.covered_ids(connection, entry)
    shown: dict[str, object] = {"covered": len(covered), "refusal": None, "matches": None, "unarchived": None}
    try:
        if parse_query(entry.query) is None:
            return shown
    except QueryError as error:
        return shown | {"refusal": Refusal.of(error, entry.query)}
    query = query_of(entry)
    return shown | {
        "matches": newest_matches(connection, Scope(query=query, among=covered), _SHOWN_EVENTS),
        "unarchived": unarchived_matches(connection, query, covered, _SHOWN_EVENTS),
    }
