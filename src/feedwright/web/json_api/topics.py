"""Topics and the briefing."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from feedwright.model.topic import Topic, TopicEntry
from feedwright.store import topics
from feedwright.topics.briefing import Briefing, write_briefing
from feedwright.topics.editing import add_topic, describe_topic, edit_topic, remove_topic
from feedwright.topics.language_model import LanguageModel
from feedwright.web.context import ServerContext
from feedwright.web.json_api.shapes import Given, Text
from feedwright.web.served.query import MOST_RULES

router = APIRouter(tags=["topics"])

_MOST_LISTED = 5000


class _Choices(BaseModel):
    tags: tuple[Text, ...] = Field((), max_length=MOST_RULES, description="It covers the sources with these.")
    sources: tuple[Text, ...] = Field(
        (), max_length=_MOST_LISTED, description="And these. With neither, it covers all saved sources."
    )
    channels: tuple[Text, ...] = Field((), max_length=MOST_RULES)
    full_text: bool = True


class NewTopic(_Choices, Given):
    name: Text
    query: Text


class TopicChange(_Choices, Given):
    """What is left out stays as it is."""

    name: Text = ""
    query: Text = ""


class TopicBody(_Choices):
    id: str
    name: str
    query: str
    feed_url: str


@router.get("/topics")
async def list_topics(request: Request, context: ServerContext) -> list[TopicBody]:
    """In the order they were added. A topic's stories are at /api/search?topic=ID."""
    return [_body(request, context, topic) for topic in await context.store.read(topics.all_topics)]


@router.post("/topics", status_code=201)
async def create_topic(request: Request, context: ServerContext, given: NewTopic) -> TopicBody:
    topic = await context.store.write(add_topic, TopicEntry(**given.model_dump()), context.settings)
    return _body(request, context, topic)


@router.get("/topics/{topic}")
async def get_topic(request: Request, context: ServerContext, topic: str) -> TopicBody:
    """By its id or name."""
    return _body(request, context, await context.store.read(topics.find_topic, topic))


@router.patch("/topics/{topic}")
async def change_topic(request: Request, context: ServerContext, topic: str, given: TopicChange) -> TopicBody:
    def change(entry: TopicEntry) -> TopicEntry:
        return replace(entry, **given.model_dump(exclude_unset=True))

    return _body(request, context, await context.store.write(edit_topic, topic, change, context.settings))


@router.delete("/topics/{topic}", status_code=204)
async def delete_topic(context: ServerContext, topic: str) -> None:
    await context.store.write(remove_topic, topic)


@router.get("/briefing")
async def get_briefing(
    context: ServerContext,
    topic: Annotated[list[str] | None, Query(max_length=MOST_RULES)] = None,
    since: Annotated[str, Query(description="Such as 2026-03-01, yesterday or 3d.")] = "24h",
) -> Briefing:
    """Each topic's events, the most covered first. `summary_by` names a language model that wrote a summary."""
    model = LanguageModel.of(context.settings, context.fetcher)
    return await write_briefing(context.store, context.settings, topic or (), since, model)


def _body(request: Request, context: ServerContext, topic: Topic) -> TopicBody:
    return TopicBody.model_validate(
        describe_topic(topic) | {"feed_url": context.links(request).topic(topic.slug)}
    )
