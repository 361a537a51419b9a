"""What a briefing says: for each topic its events, the most covered first."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import zip_longest

from feedwright.archive.events import folded
from feedwright.archive.groups import Groups
from feedwright.archive.selection import query_of, topic_scope
from feedwright.archive.snippets import matching_sentence
from feedwright.article.summary import summarize
from feedwright.article.words import letters_of, sentences_of
from feedwright.deliver.text import clip
from feedwright.formats.text import one_line
from feedwright.model.article import Record, Scope
from feedwright.model.delivery import ItemMessage
from feedwright.model.errors import InputError
from feedwright.model.story import link_of_entry
from feedwright.model.topic import Tone, Topic
from feedwright.query.matching import StoryText
from feedwright.query.periods import parse_period
from feedwright.settings import Settings
from feedwright.store import Connection, Store, topics
from feedwright.store.archive import finding, groups, records
from feedwright.store.archive.groups import Heading
from feedwright.store.outbox import QueuedMessage
from feedwright.topics.feed import Origins
from feedwright.topics.language_model import LanguageModel

MOST_STORIES = 2000
"""In one section."""
_SUMMARISED = 20
"""A section's further events are only headlines."""
_REPORTS_READ = 3
_LONGEST_SUMMARY = 320
_LATE_ARRIVAL = timedelta(days=1)
"""A story may come this long after its date, which is often only a day, and still be the period's news."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Story:
    id: int | None
    """Of its record. None if the archive no longer has it."""
    title: str
    link: str
    outlet: str
    published_at: datetime
    tone: Tone | None = None
    """As the language model rated it."""


@dataclass(slots=True, kw_only=True)
class Event:
    title: str
    link: str
    summary: str = ""
    summary_by: str | None = None
    """The name of the language model that wrote the summary. None if it was taken from a story."""
    sentence: str = ""
    """The one that matches the topic, where neither title nor summary shows why the event is here."""
    outlets: int
    stories: list[Story]
    """Oldest first."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Section:
    topic: str
    stories: int
    """How many matched. Beyond `MOST_STORIES`, only the newest are in the events."""
    events: list[Event]


@dataclass(frozen=True, slots=True, kw_only=True)
class Briefing:
    since: datetime
    until: datetime
    sections: list[Section]


@dataclass(slots=True)
class _Draft:
    sections: list[Section] = field(default_factory=list)
    reports: list[list[tuple[Event, list[Record]]]] = field(default_factory=list)
    """For each section, the events that have a summary, with the records that it may be written from."""


async def write_briefing(
    store: Store,
    settings: Settings,
    names: Sequence[str] = (),
    since: str = "24h",
    model: LanguageModel | None = None,
) -> Briefing:
    """Of the topics with these names or ids, or else of all."""
    now = datetime.now(UTC)
    start = parse_period(since, None, settings.read_options(now))[0] or now
    await Groups(store).catch_up()
    draft = await store.read(_draft_of_period, names, start)
    return await _finished(draft, start, now, model)


async def digest_briefing(
    store: Store, entries: Sequence[QueuedMessage], model: LanguageModel | None = None
) -> Briefing:
    """Of exactly the matches that wait for a daily digest."""
    await Groups(store).catch_up()
    draft = await store.read(_draft_of_messages, entries)
    since, until = min(one.created_at for one in entries), max(one.due_at for one in entries)
    return await _finished(draft, since, until, model)


async def _finished(draft: _Draft, since: datetime, until: datetime, model: LanguageModel | None) -> Briefing:
    if model:
        # Each topic's top event comes before any topic's second, since the time may run out.
        in_turn = [one for rank in zip_longest(*draft.reports) for one in rank if one]
        distinct = list({_ids(reports): reports for _, reports in in_turn}.items())
        written = await model.summaries([reports for _, reports in distinct])
        by_ids = {distinct[index][0]: summary for index, summary in written.items()}
        for event, reports in in_turn:
            if summary := by_ids.get(_ids(reports)):
                event.summary, event.summary_by = summary, model.name
    return Briefing(since=since, until=until, sections=draft.sections)


def _ids(reports: Sequence[Record]) -> tuple[int, ...]:
    return tuple(one.id for one in reports)


def _draft_of_period(connection: Connection, names: Sequence[str], since: datetime) -> _Draft:
    named = {topic.id: topic for topic in (topics.find_topic(connection, name) for name in names)}
    if not (chosen := list(named.values()) or topics.all_topics(connection)):
        raise InputError("There is no topic to brief on.", "Add one with: feedwright topics add NAME QUERY")
    draft, origins = _Draft(), Origins(connection)
    for topic in chosen:
        scope = topic_scope(connection, topic, Scope(since=since, is_news=True))
        ids = finding.ids_in(connection, scope)
        if arrived := topics.matched_since(connection, topic.id, since) - set(ids):
            earlier = finding.ids_in(connection, replace(scope, since=since - _LATE_ARRIVAL, until=since))
            ids = [one for one in earlier if one in arrived] + ids
        headings = groups.headings(connection, ids[-MOST_STORIES:])
        shown = [one._replace(source=origins.name(one.source_id, one.source)) for one in headings]
        _add_section(connection, draft, topic.name, topic, shown, len(ids))
    return draft


def _draft_of_messages(connection: Connection, entries: Sequence[QueuedMessage]) -> _Draft:
    """A message outlives its topic and its record, so it has the last word."""
    known = {topic.name: topic for topic in topics.all_topics(connection)}
    by_topic: dict[str, list[Heading]] = {name: [] for name in known}
    items = [(one, one.message.item) for one in entries if isinstance(one.message, ItemMessage)]
    ids = records.ids_of(
        connection, [link for _, item in items for link in (link_of_entry(item), item["link"])]
    )
    group_of = {one.id: one.group_id for one in groups.headings(connection, list(ids.values()))}
    for entry, item in items:
        record_id = ids.get(link_of_entry(item)) or ids.get(item["link"]) or -entry.id
        heading = Heading(
            id=record_id,
            group_id=group_of.get(record_id),
            title=item["title"],
            summary=item["description"],
            link=item["link"],
            source=item["match"]["outlet"],
            source_id=entry.source_id or 0,
            dated_at=item["pubdate"] or entry.created_at,
        )
        by_topic.setdefault(item["match"]["topic"], []).append(heading)
    draft = _Draft()
    for name, headings in by_topic.items():
        if headings:
            headings.sort(key=lambda one: one.dated_at)
            _add_section(connection, draft, name, known.get(name), headings, len(headings))
    return draft


def _add_section(
    connection: Connection, draft: _Draft, name: str, topic: Topic | None, headings: list[Heading], total: int
) -> None:
    tones = topics.tones_of(connection, topic.id, [one.id for one in headings]) if topic else {}
    told = sorted(
        folded(headings), key=lambda all_: (_outlets(all_), len(all_), all_[-1].dated_at), reverse=True
    )
    events, reports = [], []
    for rank, members in enumerate(told):
        stories = [
            Story(
                id=one.id if one.id > 0 else None,
                title=one_line(one.title) or one.link,
                link=one.link,
                outlet=one_line(one.source),
                published_at=one.dated_at,
                tone=tones.get(one.id),
            )
            for one in members
        ]
        event = Event(
            title=stories[0].title, link=stories[0].link, outlets=_outlets(members), stories=stories
        )
        if rank < _SUMMARISED and (
            read := records.in_order(connection, [one.id for one in members[:_REPORTS_READ]])
        ):
            lead = next((one for one in read if one.full_content), read[0])
            story = next(one for one in stories if one.id == lead.id)
            event.title, event.link, event.summary = story.title, story.link, _summary(lead)
            event.sentence = _sentence(topic, lead, event) if topic else ""
            reports.append((event, read))
        events.append(event)
    draft.sections.append(Section(topic=name, stories=total, events=events))
    draft.reports.append(reports)


def _outlets(members: Sequence[Heading]) -> int:
    return len({one.source for one in members})


def _summary(record: Record) -> str:
    text = summarize(record.title, record.full_content)[1] if record.full_content else record.summary or ""
    sentences = [one for one in sentences_of(one_line(text)) if letters_of(one) != letters_of(record.title)]
    while len(sentences) > 1 and len(" ".join(sentences)) > _LONGEST_SUMMARY:
        sentences.pop()
    return clip(" ".join(sentences), _LONGEST_SUMMARY)


def _sentence(topic: Topic, record: Record, event: Event) -> str:
    query = query_of(topic.entry)
    if StoryText({"title": event.title, "description": event.summary}, record.language).matches(query):
        return ""
    found = matching_sentence(StoryText.of_record(record), query)
    return clip(found.text, _LONGEST_SUMMARY) if found and found.text not in event.summary else ""
