"""feedwright explain"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from feedwright.cli.options import format_option, local_options, net_options, output_option, pass_settings
from feedwright.cli.output import EXIT_FAILURE, write_output
from feedwright.cli.reading_options import reading_options, report_on, spec_option

if TYPE_CHECKING:
    from feedwright.settings import Settings


@click.command()
@click.argument("url", required=False)
@format_option("text", "json", "html", default="text")
@output_option
@spec_option
@reading_options
@local_options
@net_options
@pass_settings
def command(settings: Settings, fmt: str, output: Path | None, **given: Any) -> None:
    """Show why a page gives what it gives, and how to correct it."""
    from feedwright.extraction.explain.formats import render_report

    report = report_on(settings, given)
    write_output(render_report(report, fmt), output)
    if report.error:
        raise click.exceptions.Exit(EXIT_FAILURE)
