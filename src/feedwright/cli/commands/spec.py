"""feedwright spec validate|schema"""

from __future__ import annotations

from pathlib import Path

import click

from feedwright.cli.logs import report_error
from feedwright.cli.options import output_option
from feedwright.cli.output import EXIT_FAILURE, write_output
from feedwright.model.errors import InputError
from feedwright.model.userfiles import MAX_YAML_BYTES, read_text


@click.group()
def command() -> None:
    """Check specs and bridges."""


@command.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(), metavar="PATH...")
def validate(paths: tuple[str, ...]) -> None:
    """Check spec or bridge files, or folders of them, and name the line and key at fault."""
    from feedwright.extraction.spec import Bridge, bridge_files, parse_spec_or_bridge

    files = [file for path in paths for file in (bridge_files(path) if Path(path).is_dir() else [path])]
    if not files:
        raise InputError(f"There is no .yaml or .yml file in {', '.join(paths)}.")
    all_valid = True
    for file in map(str, files):
        try:
            parsed = parse_spec_or_bridge(read_text(file, "spec", limit=MAX_YAML_BYTES), file)
        except InputError as error:
            report_error(error)
            all_valid = False
        else:
            kind = f"bridge for {', '.join(parsed.hosts)}" if isinstance(parsed, Bridge) else "spec"
            write_output(f"{file}: a valid {kind}")
    if not all_valid:
        raise click.exceptions.Exit(EXIT_FAILURE)


@command.command()
@output_option
def schema(output: Path | None) -> None:
    """Print the JSON Schema of a spec, for an editor to check against."""
    from feedwright.extraction.spec import schema_text

    write_output(schema_text(), output)
