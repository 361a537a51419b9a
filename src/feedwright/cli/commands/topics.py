"""feedwright topics"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from feedwright.cli.options import combine, format_option, pass_settings
from feedwright.cli.output import text_table, write_output

if TYPE_CHECKING:
    from feedwright.model.topic import Topic
    from feedwright.settings import Settings
    from feedwright.store import Connection

_CLEARABLE = {"tag": "tags", "source": "sources", "channel": "channels"}

_topic_options = combine(
    click.option("--tag", "tags", multiple=True, help="Cover the sources with this tag; repeatable."),
    click.option(
        "--source", "sources", multiple=True, help="Cover this source, by id, name or address; repeatable."
    ),
    click.option("--channel", "channels", multiple=True, help="Send each new match there; repeatable."),
    click.option(
        "--full-text/--no-full-text",
        default=None,
        help="Fetch new stories and match their text too (the default), or match only title and teaser.",
    ),
)


@click.group()
def command() -> None:
    """Save queries that are held against the new stories of all sources. A TOPIC is a name or an id."""


@command.command()
@click.argument("name")
@click.argument("query")
@_topic_options
@pass_settings
def add(settings: Settings, name: str, query: str, **given: Any) -> None:
    """Save a topic. It covers all saved sources, unless --tag or --source names some.

    A query has words, "phrases", OR, -not, (brackets), prefix* and title:word. Put it in single quotes.
    """
    from feedwright.model.topic import TopicEntry
    from feedwright.store import Store
    from feedwright.store.topics import covered_ids
    from feedwright.topics.editing import add_topic

    with Store(settings) as store, store.writing() as connection:
        topic = add_topic(connection, TopicEntry(name=name, query=query, **_set(given)), settings)
        covered = len(covered_ids(connection, topic.entry))
    write_output(f"Added {topic.slug}  {topic.name}\nIts feed: {_feed_url(topic, settings)}")
    whose = "1 saved source" if covered == 1 else f"{covered:,} saved sources"
    sending = "" if topic.entry.channels else " With no --channel, it sends nothing."
    click.echo(f"It follows {whose} while `watch`, `serve` or `worker` runs.{sending}", err=True)


@command.command()
@click.argument("topic")
@click.argument("new_query", metavar="[QUERY]", required=False)
@click.option("--name", help="A new name. Its feed keeps its address.")
@click.option("--query", help="A new query.")
@_topic_options
@click.option("--clear", multiple=True, type=click.Choice(list(_CLEARABLE)), help="Empty that list.")
@pass_settings
def edit(settings: Settings, topic: str, new_query: str | None, clear: tuple[str, ...], **given: Any) -> None:
    """Change a topic. A repeatable option replaces the whole list. Nothing old is sent."""
    from feedwright.store import Store
    from feedwright.topics.editing import edit_topic

    changes: dict[str, Any] = {_CLEARABLE[name]: () for name in clear}
    changes |= _set({"query": new_query}) | _set(given)
    if not changes:
        raise click.UsageError("Say what to change, such as --query, --tag or --channel.")
    with Store(settings) as store, store.writing() as connection:
        changed = edit_topic(connection, topic, lambda entry: replace(entry, **changes), settings)
    write_output(f"Changed {changed.slug}  {changed.name}")


@command.command()
@click.argument("references", nargs=-1, required=True, metavar="TOPIC...")
@pass_settings
def remove(settings: Settings, references: tuple[str, ...]) -> None:
    """Forget topics. Their stories stay in the archive."""
    from feedwright.store import Store
    from feedwright.topics.editing import remove_topic

    with Store(settings) as store, store.writing() as connection:
        removed = [remove_topic(connection, reference) for reference in dict.fromkeys(references)]
    write_output("\n".join(f"Removed {topic.slug}  {topic.name}" for topic in removed))


@command.command("list")
@format_option("table", "json", default="table")
@pass_settings
def list_topics(settings: Settings, fmt: str) -> None:
    """Show the topics, each with its feed's address."""
    from feedwright.formats.json import to_json
    from feedwright.store import Store
    from feedwright.store.topics import all_topics
    from feedwright.topics.editing import describe_topic

    with Store(settings) as store, store.reading() as connection:
        found = all_topics(connection)
        rows = [_row(connection, topic, settings) for topic in found]
    if fmt == "json":
        described = [describe_topic(one) | {"feed_url": _feed_url(one, settings)} for one in found]
        write_output(to_json(described, indent=2))
    elif rows:
        write_output("\n".join(text_table(("NAME", "QUERY", "COVERS", "MATCHES", "CHANNELS", "FEED"), rows)))
    else:
        click.echo("There is no topic. Add one with: feedwright topics add NAME QUERY", err=True)


def _set(given: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in given.items() if value not in (None, ())}


def _row(connection: Connection, topic: Topic, settings: Settings) -> tuple[str, ...]:
    from feedwright.store.sources import find_by_slug

    entry = topic.entry
    named = (find_by_slug(connection, slug) for slug in entry.sources)
    covers = [*(f"tag {tag}" for tag in entry.tags), *(one.label if one else "(removed)" for one in named)]
    depth = "full text" if entry.full_text else "headlines"
    channels = ", ".join(entry.channels) or "-"
    return entry.name, entry.query, ", ".join(covers) or "all", depth, channels, _feed_url(topic, settings)


def _feed_url(topic: Topic, settings: Settings) -> str:
    from feedwright.web.served.links import Links

    return Links(settings).topic(topic.slug)
