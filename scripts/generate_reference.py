"""Write commands.md and settings.md in docs/reference, from the commands' help and the settings' descriptions.

python scripts/generate_reference.py
"""

from __future__ import annotations

import inspect
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import Field, fields
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

import click

from feedwright import Settings, __version__
from feedwright.cli import main
from feedwright.settings import Seconds

DOCS = Path(__file__).resolve().parents[1] / "docs" / "reference"
NOTICE = "<!-- Written by scripts/generate_reference.py. Change the source, then run it. -->"

# Flags that several commands have alike are explained once. These stand for the whole set.
FLAG_SETS = {
    "Common flags": ("--config", "--verbose", "--json-logs"),
    "Locale flags": ("--language", "--timezone"),
    "Network flags": (
        "--user-agent",
        "--proxy",
        "--timeout",
        "--header",
        "--cookies",
        "--insecure",
        "--ignore-robots",
    ),
}
COMMAND_WITH_ALL_SETS = "extract"

AREAS = {
    "FolderSettings": "Folders and the cache",
    "FetchSettings": "Fetching",
    "ReadSettings": "Reading pages",
    "BrowserSettings": "Rendering",
    "ArticleSettings": "Full text and the archive",
    "WatchSettings": "Watching",
    "ChannelSettings": "Channels",
    "LanguageModelSettings": "A language model",
    "ServerSettings": "The server",
}
COMMANDS_INTRODUCTION = """\
`--help` after any command prints its flags in full. Here, a flag that several commands share is explained once, at the
end. Every command but `languages` and `spec` takes the [common flags](#common-flags). A flag outranks a
[setting](settings.md)."""
SETTINGS_INTRODUCTION = """\
The first of these that gives a value wins:

1. A flag.
2. A variable: `FEEDWRIGHT_` and the setting's name in capitals.
3. The YAML file named by `-c` or `FEEDWRIGHT_CONFIG`, else `config.yaml` in the `home` folder.
4. The default.

```yaml
default_timezone: Europe/Paris
content_ttl: 15m
extra_headers: {Accept-Language: fr}
```

A time is seconds, or text such as `90s`, `15m`, `2h` or `1d`. In a variable, a list is comma-separated or JSON, and a
map is JSON. A wrong value is an error that names its line. An unknown key is a warning that names the nearest setting.
A setting marked *secret* is [masked in messages](security.md#secrets)."""

Row = tuple[str, ...]


def pages() -> dict[Path, str]:
    return {
        DOCS / name: "\n\n".join([f"# {title}", NOTICE, *filter(None, blocks)]) + "\n"
        for name, title, blocks in [
            ("commands.md", "Commands", _commands_page()),
            ("settings.md", "Settings", _settings_page()),
        ]
    }


def _commands_page() -> Iterator[str]:
    root = click.Context(main, info_name="feedwright")
    commands = {context.info_name: context for context in _subcommands(root)}
    model = _flags(commands[COMMAND_WITH_ALL_SETS])
    sets = {title: [model[name] for name in names] for title, names in FLAG_SETS.items()}
    uses = Counter(row for context in _all_commands(root) for row in _own_flags(context, sets))
    shared = sorted((row for row, count in uses.items() if count > 1), key=_long_name)
    # Where one name has two meanings, the commoner is the shared one.
    shared = [max(rows, key=uses.__getitem__) for _, rows in groupby(shared, key=_long_name)]

    yield COMMANDS_INTRODUCTION
    yield " · ".join(f"[{name}](#{name})" for name in commands)
    yield "Before any command:"
    yield _table(("Flag", "Meaning"), _flags(root).values())
    for context in _all_commands(root):
        yield from _command(context, sets, shared)
    for title, rows in {"Shared flags": shared, **sets}.items():
        yield f"## {title}"
        yield _table(("Flag", "Meaning"), rows)


def _subcommands(context: click.Context) -> Iterator[click.Context]:
    group = context.command
    for name in group.list_commands(context) if isinstance(group, click.Group) else ():
        command = group.get_command(context, name)
        if command and not command.hidden:
            yield click.Context(command, info_name=name, parent=context)


def _all_commands(context: click.Context) -> Iterator[click.Context]:
    for subcommand in _subcommands(context):
        yield subcommand
        yield from _all_commands(subcommand)


def _command(context: click.Context, sets: dict[str, list[Row]], shared: list[Row]) -> Iterator[str]:
    name = context.command_path.split()[1:]
    yield f"#{'#' * len(name)} {' '.join(name)}"
    if not isinstance(context.command, click.Group):
        yield f"`{' '.join([context.command_path, *context.command.collect_usage_pieces(context)])}`"
    yield from map(_paragraph, inspect.cleandoc(context.command.help or "").split("\n\n"))

    rows = _own_flags(context, sets)
    yield _table(("Flag", "Meaning"), [row for row in rows if row not in shared])
    links = [f"[`{_long_name(row)}`](#shared-flags)" for row in rows if row in shared]
    links += [
        f"the [{title.lower()}](#{title.lower().replace(' ', '-')})"
        for title in _sets_of(context, sets)
        if title != "Common flags"
    ]
    if links:
        yield f"It takes {' and '.join(filter(None, [', '.join(links[:-1]), links[-1]]))}."


def _sets_of(context: click.Context, sets: dict[str, list[Row]]) -> list[str]:
    rows = set(_flags(context).values())
    return [title for title, members in sets.items() if set(members) <= rows]


def _own_flags(context: click.Context, sets: dict[str, list[Row]]) -> list[Row]:
    in_sets = {row for title in _sets_of(context, sets) for row in sets[title]}
    return [row for row in _flags(context).values() if row not in in_sets]


def _long_name(row: Row) -> str:
    return str(re.findall(r"--[\w-]+", row[0])[0])


def _flags(context: click.Context) -> dict[str, Row]:
    rows = {}
    for parameter in context.command.params:
        if isinstance(parameter, click.Option) and (record := parameter.get_help_record(context)):
            usage = re.sub("INTEGER( RANGE)?", "N", record[0])
            meaning = _prose(parameter.help or "") + _notes(parameter.get_help_extra(context))
            rows[max(parameter.opts, key=len)] = (f"`{usage}`", meaning)
    return rows


def _notes(extra: Mapping[str, Any]) -> str:
    default = f" Default: `{extra['default']}`." if "default" in extra else ""
    return default + (" Required." if "required" in extra else "")


def _paragraph(text: str) -> str:
    """click keeps the lines of a paragraph that opens with a backspace, such as a list of examples."""
    if text.startswith("\b"):
        return f"```\n{inspect.cleandoc(text[1:])}\n```"
    return _prose(text)


def _settings_page() -> Iterator[str]:
    yield SETTINGS_INTRODUCTION
    kinds, defaults = get_type_hints(Settings, include_extras=True), Settings()
    for area in sorted(Settings.__bases__, key=lambda area: list(AREAS).index(area.__name__)):
        yield f"## {AREAS[area.__name__]}"
        # Those that only keep another tool's files loading are on switching.md.
        used = [field for field in fields(area) if not field.metadata["doc"].startswith("No effect")]
        rows = [_setting(field, kinds[field.name], getattr(defaults, field.name)) for field in used]
        yield _table(("Setting", "Type", "Default", "Meaning"), rows)


def _setting(field: Field[Any], kind: Any, default: Any) -> Row:
    secret = ", *secret*" if field.metadata["secret"] else ""
    return f"`{field.name}`", _kind(kind) + secret, _default(default, kind), _prose(field.metadata["doc"])


def _kind(kind: Any) -> str:
    if get_origin(kind) is Literal:
        return ", ".join(f"`{choice}`" for choice in get_args(kind))
    if get_origin(kind) in (list, tuple):
        return "list"
    return {Seconds: "time", bool: "switch", int: "number", float: "number", str: "text"}.get(kind, "map")


def _default(value: Any, kind: Any) -> str:
    if isinstance(value, bool):
        return f"`{str(value).lower()}`"
    if isinstance(value, int | float):
        return _quantity(value, kind)
    text = value if isinstance(value, str) else ", ".join(value)
    # Otherwise each release would change the page.
    return f"`{text.replace(f'/{__version__}', '/VERSION')}`" if text else ""


def _quantity(value: float, kind: Any) -> str:
    if value and kind == Seconds:
        units = [("d", 86400), ("h", 3600), ("m", 60)]
        unit, length = next(((unit, length) for unit, length in units if value % length == 0), ("s", 1))
        return f"`{value / length:g}{unit}`"
    mebibytes, rest = divmod(value, 2**20)
    return f"`{value}` ({mebibytes} MiB)" if mebibytes and not rest else f"`{value:g}`"


def _prose(text: str) -> str:
    """Help is plain text with some `code`. Flags and addresses become code too, and the rest is escaped."""
    parts = re.split(r"(`[^`]*`|(?<![\w-])--[a-z][a-z-]*|\w+://\S*[\w/])", text)
    return "".join(
        f"`{part.strip('`')}`" if index % 2 else re.sub(r"([*<~\\])", r"\\\1", part)
        for index, part in enumerate(parts)
    )


def _table(heading: Row, rows: Iterable[Row]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in (heading, *rows)]
    return "\n".join([lines[0], "|---" * len(heading) + "|", *lines[1:]]) if lines[1:] else ""


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
