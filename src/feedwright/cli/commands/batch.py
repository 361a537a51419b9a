"""feedwright batch"""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from feedwright.cli.logs import log
from feedwright.cli.options import Decorator, format_option, net_options, pass_settings, setting_option
from feedwright.cli.output import write_output
from feedwright.cli.source_options import list_options
from feedwright.formats import FORMATS

if TYPE_CHECKING:
    from feedwright.settings import Settings

_EXIT_SOME_FAILED = 2
_EXIT_ALL_FAILED = 3


def _choice(flag: str, *choices: str, **attributes: Any) -> Decorator:
    """An option whose first choice is its default."""
    kind = click.Choice(choices, case_sensitive=False)
    return click.option(flag, type=kind, default=choices[0], show_default=True, **attributes)


@click.command()
@click.argument("urls", nargs=-1, metavar="[URL]...")
@list_options
@click.option(
    "-d",
    "--output-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default=".",
    help="The folder for the feeds. Default: the current one.",
)
@format_option(*FORMATS, default="json")
@_choice("--names", "hash", "readable", help="Name files by the address's hash, or by its host and path.")
@click.option(
    "--manifest", type=click.Path(dir_okay=False, path_type=Path), help="Write each source's outcome here."
)
@click.option(
    "--manifest-format",
    type=click.Choice(["json", "csv"], case_sensitive=False),
    help="Default: csv for a manifest named *.csv, else json.",
)
@_choice("--failure-policy", "strict", "partial-success", help="Whether one failed source fails the command.")
@click.option(
    "--max-workers", type=click.IntRange(1), default=64, show_default=True, help="Sources under way at once."
)
@click.option("--async", is_flag=True, expose_value=False, help="No effect: fetching is always asynchronous.")
@setting_option("--full-text", setting="full_text", is_flag=True, help="Fetch each item's article.")
@setting_option("--render", setting="render", is_flag=True, help="Load each page in a browser.")
@click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
@click.option("--refresh", is_flag=True, help="Fetch anew, and update the cache.")
@net_options
@pass_settings
def command(settings: Settings, **given: Any) -> None:
    """Make a feed file for each source of a list.

    Exits with 3 if all sources failed, and with 2 if some did under the strict policy.
    """
    import asyncio

    from feedwright.run.batch import Batch, ManifestRow, open_manifest, read_lists, run_batch
    from feedwright.run.batch_names import masked_source

    files = [path for path in (given["urls_file"], given["from_opml"]) if path is not None]
    if not (given["urls"] or files):
        raise click.UsageError("No source was given. Use --urls-file or --from-opml, or give addresses.")
    sources = read_lists(given["urls"], files, opml_pages=given["opml_pages"])
    if not sources:
        raise click.UsageError("The list holds no address. Put one on each line.")
    batch = Batch(
        sources=sources,
        folder=given["output_dir"].absolute(),
        fmt=given["fmt"],
        names=given["names"],
        at_once=given["max_workers"],
        use_cache=not given["no_cache"],
        refresh=given["refresh"],
    )
    counts, addresses = Counter[str](), list(sources)
    with ExitStack() as stack:
        manifest = None
        if path := given["manifest"]:
            fmt = given["manifest_format"] or ("csv" if path.suffix.lower() == ".csv" else "json")
            manifest = stack.enter_context(open_manifest(path, fmt, len(sources)))
        advance = stack.enter_context(_progress(len(sources)))

        def record(position: int, outcome: ManifestRow) -> None:
            counts[outcome.status] += 1
            if manifest:
                manifest.add(position, outcome)
            source = masked_source(addresses[position])
            if outcome.error:
                log.warning("Skipped %s: %s", source, outcome.error)
            for warning in outcome.warnings:
                log.info("%s: %s", source, warning)
            advance(counts["failure"])

        asyncio.run(run_batch(batch, settings, record))

    written, failed = counts["success"] + counts["partial"], counts["failure"]
    notes = [f"{n} {what}" for n, what in ((counts["partial"], "with warnings"), (failed, "failed")) if n]
    summary = f"Wrote {written} feed file(s) to {given['output_dir']}"
    write_output(f"{summary} ({', '.join(notes)})" if notes else summary)
    if not written:
        raise click.exceptions.Exit(_EXIT_ALL_FAILED)
    if failed and given["failure_policy"] == "strict":
        raise click.exceptions.Exit(_EXIT_SOME_FAILED)


@contextmanager
def _progress(total: int) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal. Call what it gives after each source, with the failures so far."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.description}"),
        console=Console(stderr=True, soft_wrap=True, markup=False, highlight=False),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda failed: bar.update(task, advance=1, description=f"{failed} failed" if failed else "")
