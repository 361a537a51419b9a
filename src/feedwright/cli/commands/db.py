"""feedwright db"""

from __future__ import annotations

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from feedwright.cli.options import pass_settings
from feedwright.cli.output import write_output
from feedwright.model.errors import InputError

if TYPE_CHECKING:
    from feedwright.settings import Settings


@click.group()
def command() -> None:
    """Move the store to PostgreSQL, or bring in newsworker's history."""


@command.command()
@click.argument("target", required=False, metavar="[POSTGRESQL_URL]")
@click.option("--from", "source", metavar="FILE", help="The SQLite file. Default: the one in use until now.")
@pass_settings
def copy(settings: Settings, target: str | None, source: str | None) -> None:
    """Copy the SQLite store into an empty PostgreSQL database, whole or not at all.

    Stop `watch` and `serve` first. With no address, the setting database_url is the target.
    """
    from feedwright.cli.output import text_table
    from feedwright.store import Store
    from feedwright.store.address import sqlite_file
    from feedwright.store.copying import move_store

    new = settings.replace(database_url=target or settings.database_url)
    if sqlite_file(new):
        raise InputError("There is no PostgreSQL database to copy to.", "Give postgresql://user@host/name.")
    in_use = settings.database_url if sqlite_file(settings) else ""
    old = settings.replace(database_url=source or in_use)
    if not (file := sqlite_file(old)) or not file.is_file():
        raise InputError(
            f"There is no SQLite store at {file or 'that address'}.", "Name its file with --from."
        )
    with Store(old) as old_store, Store(new) as new_store:
        counts = move_store(old_store, new_store)
    write_output("\n".join(text_table(("TABLE", "ROWS"), counts.items())))
    click.echo(f"Copied {file}. Set database_url to the new database, and use this file no more.", err=True)


@command.command("import-newsworker")
@click.argument("file", type=click.Path(path_type=Path), default="~/.newsworker/cache/seen.sqlite3")
@pass_settings
def import_history(settings: Settings, file: Path) -> None:
    """Carry over what newsworker's `watch` has seen, so that nothing is delivered again.

    FILE is its seen.sqlite3, by default the one in ~/.newsworker/cache. It is only read.
    """
    from feedwright.store import Store
    from feedwright.watch.newsworker import import_newsworker

    with Store(settings) as store, store.writing() as connection:
        imported = import_newsworker(connection, file.expanduser(), datetime.now(UTC))
    write_output(f"Sources: {imported.sources}. Items added: {imported.items}.")
    if imported.unsent:
        write_output(f"Never delivered by newsworker, and sent at the next poll: {imported.unsent}.")
