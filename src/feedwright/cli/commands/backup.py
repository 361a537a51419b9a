"""feedwright backup"""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from feedwright.cli.options import pass_settings

if TYPE_CHECKING:
    from feedwright.run.backup import Contents
    from feedwright.settings import Settings


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, readable=False, path_type=Path))
@pass_settings
def command(settings: Settings, file: Path) -> None:
    """Write the database, the settings and the bridges to one file.

    The server may go on running. FILE is a ZIP archive that holds your tokens and passwords.
    """
    from feedwright.run.backup import back_up

    contents = back_up(file.expanduser(), settings, settings_file(settings))
    click.echo(f"Backed up {described(contents)} to {file}.", err=True)


def settings_file(settings: Settings) -> Path:
    """The one that was read, or would be."""
    named = click.get_current_context().params["config"] or os.environ.get("FEEDWRIGHT_CONFIG")
    return Path(named).expanduser() if named else settings.home_path / "config.yaml"


def described(contents: Contents) -> str:
    parts = [f"the database with {_counted(contents.sources, 'saved source')}"]
    parts += ["the settings"] * contents.has_settings
    parts += [_counted(contents.bridges, "bridge")] if contents.bridges else []
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
