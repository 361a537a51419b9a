"""feedwright sources"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from feedwright.cli.logs import log
from feedwright.cli.options import format_option, output_option, pass_settings
from feedwright.cli.output import warn_if_misnamed, write_output
from feedwright.cli.source_options import CLEARABLE, described, opml_pages_option, source_options
from feedwright.model.secrets import redact
from feedwright.model.source import Source, SourceEntry

if TYPE_CHECKING:
    from feedwright.settings import Settings
    from feedwright.store import Connection
    from feedwright.watch.importing import ImportReport

_EXPORT_FORMATS = {".yaml": "yaml", ".yml": "yaml", ".txt": "urls"}

_sources_argument = click.argument("references", nargs=-1, metavar="[SOURCE]...")
_tagged_option = click.option(
    "--tag", "tagged", multiple=True, help="All the sources with this tag; repeatable."
)
_tag_option = click.option("--tag", help="Only the sources with this tag.")


@click.group()
def command() -> None:
    """Save the sources that `watch` polls. A SOURCE is an id, a name or an address."""


@contextmanager
def _writing(settings: Settings) -> Iterator[Connection]:
    from feedwright.store import Store

    with Store(settings) as store, store.writing() as connection:
        yield connection


def _saved(settings: Settings, tag: str | None) -> list[tuple[Source, SourceEntry]]:
    from feedwright.store import Store
    from feedwright.store.sources import saved_sources
    from feedwright.watch.sources import entries_of

    with Store(settings) as store, store.reading() as connection:
        found = saved_sources(connection, tag=tag)
        return list(zip(found, entries_of(connection, found), strict=True))


def _chosen(
    connection: Connection,
    references: tuple[str, ...],
    tagged: tuple[str, ...],
    find: Callable[[Connection, str], Source],
) -> list[Source]:
    from feedwright.watch.sources import find_tagged

    if not (references or tagged):
        raise click.UsageError("Name a source, or choose several with --tag.")
    found = [find(connection, reference) for reference in references]
    found += (source for tag in tagged for source in find_tagged(connection, tag))
    return list({source.id: source for source in found}.values())


def _say(done: str, *sources: Source) -> None:
    write_output("\n".join(f"{done} {source.slug}  {redact(source.url)}" for source in sources))


@command.command()
@click.argument("url")
@click.option("--as-is", is_flag=True, help="Save this very address, without looking for the site's feed.")
@source_options
@pass_settings
def add(settings: Settings, url: str, as_is: bool, **given: Any) -> None:
    """Save a site, a page or a feed. The site's own feed is taken if it covers the page."""
    import asyncio

    from feedwright.store.channels import stored_names
    from feedwright.watch.discovery import Chosen, choose_entry
    from feedwright.watch.sources import add_source, checked

    with _writing(settings) as connection:
        channels = stored_names(connection)
    entry = checked(described(SourceEntry(url=url), given), settings, channels)
    chosen = Chosen(entry) if as_is else asyncio.run(choose_entry(entry, url, settings))
    with _writing(settings) as connection:
        source = add_source(connection, chosen.entry, datetime.now(UTC), typed=chosen.typed)
    _say("Added", source)
    write_output(chosen.reason)


@command.command()
@_sources_argument
@click.option("--url", metavar="URL", help="A new address. The source keeps its id and history.")
@source_options
@click.option("--add-tag", "added", multiple=True, help="A tag to add to those it has; repeatable.")
@click.option("--remove-tag", "removed", multiple=True, help="A tag to take off; repeatable.")
@click.option(
    "--clear", multiple=True, type=click.Choice(CLEARABLE), metavar="OPTION", help="Unset: interval, tag..."
)
@pass_settings
def edit(
    settings: Settings,
    references: tuple[str, ...],
    url: str | None,
    added: tuple[str, ...],
    removed: tuple[str, ...],
    clear: tuple[str, ...],
    **given: Any,
) -> None:
    """Change sources. A repeatable option replaces the whole list.

    With no SOURCE, --tag chooses the sources to change: edit --tag local --interval 1h
    """
    from feedwright.store.channels import stored_names
    from feedwright.store.tags import fold
    from feedwright.watch.sources import checked, edit_source, entries_of, find_saved

    tagged = () if references else given.pop("tags")
    if not (url or clear or added or removed) and all(value in (None, ()) for value in given.values()):
        raise click.UsageError("Say what to change, such as --name, --add-tag or --interval.")
    changed, unwanted = [], set(map(fold, removed))
    with _writing(settings) as connection:
        found = _chosen(connection, references, tagged, find_saved)
        if len(found) > 1 and (url or given["name"]):
            raise click.UsageError("--url and --name are for one source at a time.")
        for source, saved in zip(found, entries_of(connection, found), strict=True):
            entry = described(replace(saved, url=url or saved.url), given, clear)
            tags = tuple(tag for tag in (*entry.tags, *added) if fold(tag) not in unwanted)
            entry = checked(replace(entry, tags=tags), settings, stored_names(connection))
            changed.append(
                edit_source(connection, source.id, entry, datetime.now(UTC), typed=url is not None)
            )
    _say("Changed", *changed)


@command.command()
@_sources_argument
@_tagged_option
@pass_settings
def remove(settings: Settings, references: tuple[str, ...], tagged: tuple[str, ...]) -> None:
    """Forget sources, with their history."""
    from feedwright.store.sources import delete_source
    from feedwright.watch.sources import find_source

    with _writing(settings) as connection:
        found = _chosen(connection, references, tagged, find_source)
        for source in found:
            delete_source(connection, source.id)
    _say("Removed", *found)


@command.command()
@_sources_argument
@_tagged_option
@pass_settings
def pause(settings: Settings, references: tuple[str, ...], tagged: tuple[str, ...]) -> None:
    """Stop polling sources, and keep their history."""
    _say("Paused", *_set_paused(settings, references, tagged, paused=True))


@command.command()
@_sources_argument
@_tagged_option
@pass_settings
def resume(settings: Settings, references: tuple[str, ...], tagged: tuple[str, ...]) -> None:
    """Poll sources again at once, whether they were paused, failing or gone."""
    _say("Resumed", *_set_paused(settings, references, tagged, paused=False))


def _set_paused(
    settings: Settings, references: tuple[str, ...], tagged: tuple[str, ...], *, paused: bool
) -> list[Source]:
    from feedwright.watch.sources import find_saved, set_paused

    with _writing(settings) as connection:
        found = _chosen(connection, references, tagged, find_saved)
        for source in found:
            set_paused(connection, source.id, paused, datetime.now(UTC))
    return found


@command.command("list")
@_tag_option
@format_option("text", "json", default="text")
@pass_settings
def list_sources(settings: Settings, tag: str | None, fmt: str) -> None:
    """Show the saved sources and their health."""
    from feedwright.formats.json import to_json
    from feedwright.watch.sources import describe_source

    saved = _saved(settings, tag)
    if fmt == "json":
        write_output(to_json([describe_source(*pair) for pair in saved], indent=2))
    elif saved:
        write_output("\n".join(_health_lines(saved)))
    else:
        click.echo(
            "No source has this tag." if tag else "Save a source with: feedwright sources add URL", err=True
        )


def _health_lines(saved: list[tuple[Source, SourceEntry]]) -> Iterator[str]:
    from feedwright.cli.output import relative_time, text_table
    from feedwright.formats.text import one_line

    now = datetime.now(UTC)

    def row(source: Source, entry: SourceEntry) -> list[str]:
        state = source.state
        times = [relative_time(moment, now) for moment in (state.last_success_at, state.last_new_at)]
        due = (
            "now"
            if state.next_poll_at and state.next_poll_at <= now
            else relative_time(state.next_poll_at, now)
        )
        name = (source.title or "-")[:40]
        return [
            source.slug,
            source.status,
            *times,
            due,
            name,
            ",".join(entry.tags) or "-",
            redact(source.url),
        ]

    headings = ("ID", "STATUS", "LAST SUCCESS", "LAST NEW", "NEXT POLL", "NAME", "TAGS", "URL")
    head, *lines = text_table(headings, (row(*pair) for pair in saved))
    yield head
    for line, (source, _) in zip(lines, saved, strict=True):
        yield line
        if source.state.error:
            yield "    " + one_line(f"{source.state.error} {source.state.error_hint or ''}")


@command.command("import")
@click.argument("file", type=click.Path(allow_dash=True))
@opml_pages_option
@click.option("--tag", "tags", multiple=True, help="A tag for all of them; repeatable.")
@click.option("--as-is", is_flag=True, help="Save home pages as they are, without looking for their feeds.")
@pass_settings
def import_file(settings: Settings, file: str, opml_pages: bool, tags: tuple[str, ...], as_is: bool) -> None:
    """Save the sources of an OPML, YAML, JSON, CSV or text file, or of a workbook.

    An entry that cannot be used is named and skipped. A source that is saved already keeps its name.
    """
    import asyncio

    from feedwright.fetch.fetcher import Fetcher
    from feedwright.model.userfiles import read_bytes
    from feedwright.store import Store
    from feedwright.watch.importing import Importer

    async def run(content: bytes) -> ImportReport:
        with Store(settings) as store:
            async with Fetcher() as fetcher:
                importer = Importer(store, fetcher, settings)
                return await importer.import_file(
                    content, file, tags=tags, opml_pages=opml_pages, as_is=as_is
                )

    report = asyncio.run(run(read_bytes(file, "list of sources")))
    for _, error in report.skipped:
        log.warning("Skipped: %s", error)
    lines = list(report.notes)
    if report.unused_columns:
        lines.append(f"Columns that were not used: {', '.join(report.unused_columns)}.")
    skipped = f" Skipped: {len(report.skipped)}." if report.skipped else ""
    lines.append(f"Added {len(report.added)}. Already saved: {len(report.already_saved)}.{skipped}")
    write_output("\n".join(lines))


@command.command()
@click.option(
    "-f",
    "--format",
    "fmt",
    type=click.Choice(("opml", "yaml", "urls"), case_sensitive=False),
    help="Only yaml holds the options. Default: by the output's extension, else opml.",
)
@_tag_option
@output_option
@pass_settings
def export(settings: Settings, fmt: str | None, tag: str | None, output: Path | None) -> None:
    """Write the saved sources, less their passwords, headers and proxies."""
    from feedwright.watch.lists.export import SOURCE_LIST_WRITERS, left_out

    entries = [entry for _, entry in _saved(settings, tag)]
    if fmt is None:
        fmt = _EXPORT_FORMATS.get(output.suffix.lower() if output else "", "opml")
        warn_if_misnamed(output, fmt, SOURCE_LIST_WRITERS)
    write_output(SOURCE_LIST_WRITERS[fmt](entries), output)
    for line in left_out(entries, fmt):
        log.warning("%s", line)
