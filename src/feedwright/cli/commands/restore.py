"""feedwright restore"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from feedwright.cli.commands.backup import described, settings_file
from feedwright.cli.options import pass_settings

if TYPE_CHECKING:
    from feedwright.settings import Settings


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Restore over what is here, and keep that under another name.")
@pass_settings
def command(settings: Settings, file: Path, replace: bool) -> None:
    """Bring back what `backup` wrote, with every feed at its old address.

    The data goes into the database that is in use here, be it SQLite or PostgreSQL.
    """
    from feedwright.run.backup import restore
    from feedwright.store.address import database_url, location_of

    contents = restore(file.expanduser(), settings, settings_file(settings), replace=replace)
    lines = [
        f"Restored {described(contents)}, as of {contents.made_at:%Y-%m-%d %H:%M} UTC.",
        f"The database is {location_of(database_url(settings))}.",
        *(f"Kept what was there before as {path}" for path in contents.set_aside),
        "If Feedwright is running, restart it.",
    ]
    click.echo("\n".join(lines), err=True)
