"""feedwright cache stats|list|clear"""

from __future__ import annotations

from datetime import UTC, datetime
from typing import TYPE_CHECKING

import click

from feedwright.cli.options import combine, pass_settings
from feedwright.cli.output import write_output

if TYPE_CHECKING:
    from feedwright.pipeline.cache import DiskCache
    from feedwright.settings import Settings

cache_options = combine(
    click.option("--specs", is_flag=True, help="Only the learned specs."),
    click.option("--content", is_flag=True, help="Only the fetched pages."),
    pass_settings,
)


def _chosen(settings: Settings, specs: bool, content: bool) -> dict[str, DiskCache]:
    from feedwright.pipeline.cache import content_cache, spec_cache

    caches = {"specs": (specs, spec_cache(settings)), "content": (content, content_cache(settings))}
    return {name: cache for name, (asked, cache) in caches.items() if asked or not (specs or content)}


@click.group()
def command() -> None:
    """Show or empty the cache of pages and learned specs."""


@command.command()
@cache_options
def stats(settings: Settings, specs: bool, content: bool) -> None:
    """Count the entries and their bytes."""
    for name, cache in _chosen(settings, specs, content).items():
        files = cache.files()
        write_output(f"{name}: {len(files)} entries, {sum(f.size for f in files)} bytes ({cache.folder})")


@command.command("list")
@cache_options
def list_entries(settings: Settings, specs: bool, content: bool) -> None:
    """Print each entry's kind, time, bytes and address, newest first."""
    for name, cache in _chosen(settings, specs, content).items():
        for file in cache.files():
            stored = datetime.fromtimestamp(file.stored_at, UTC).isoformat(timespec="seconds")
            write_output(f"{name}\t{stored}\t{file.size}\t{file.label}")


@command.command()
@cache_options
def clear(settings: Settings, specs: bool, content: bool) -> None:
    """Delete the entries. Sources and their history stay."""
    for name, cache in _chosen(settings, specs, content).items():
        write_output(f"Cleared {cache.clear()} {name} entries")
