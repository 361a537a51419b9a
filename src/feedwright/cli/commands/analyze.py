"""feedwright analyze"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from feedwright.cli.logs import log
from feedwright.cli.options import local_options, net_options, output_option, pass_settings
from feedwright.cli.output import EXIT_FAILURE, write_output
from feedwright.cli.reading_options import reading_options, report_on

if TYPE_CHECKING:
    from feedwright.model.report import Problem, Report
    from feedwright.settings import Settings


@click.command()
@click.argument("url", required=False)
@output_option
@reading_options
@local_options
@net_options
@pass_settings
def command(settings: Settings, output: Path | None, **given: Any) -> None:
    """Write a page's spec, to edit and pass to --spec."""
    report = report_on(settings, given, from_scratch=True)
    if report.spec_yaml is None:
        problem = report.error or _no_spec(report)
        log.error("%s", problem.message, extra={"code": problem.code, "hint": problem.hint})
        raise click.exceptions.Exit(EXIT_FAILURE)
    for warning in report.warnings:
        log.warning("%s", warning)
    write_output(report.spec_yaml, output)


def _no_spec(report: Report) -> Problem:
    from feedwright.extraction.spec import NoListingError
    from feedwright.model.report import Problem, Suggestion

    if report.attempts[-1].strategy == "native":
        message, hint = (
            f"{report.url} is a feed already, and needs no spec.",
            Suggestion("Read it with", "extract"),
        )
    elif report.items:
        message, hint = (
            f"No spec can describe the list at {report.url}.",
            Suggestion("Read it with", "extract"),
        )
    else:
        message, hint = (
            f"No list of stories was found at {report.url}.",
            Suggestion("See why with", "explain"),
        )
    return Problem(NoListingError.code, message, f"{hint.reason}: {report.command(hint)}")
