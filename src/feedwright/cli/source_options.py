"""Options that name or describe sources."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from feedwright.cli.options import Header, combine
from feedwright.cli.query_option import query_option
from feedwright.model.source import LONGEST_INTERVAL, SourceEntry, SourceOptions
from feedwright.model.userfiles import MAX_YAML_BYTES, read_text


def parse_interval(text: str) -> float:
    """Seconds, or a time such as `15m`."""
    from feedwright.settings.values import parse_seconds

    seconds = parse_seconds(text)
    if not 0 <= seconds <= LONGEST_INTERVAL:
        raise ValueError("expected a time between 0 and a year")
    return seconds


opml_pages_option = click.option(
    "--opml-pages", is_flag=True, help="From OPML, take each page, not its feed."
)

list_options = combine(
    click.option(
        "--urls-file", type=click.Path(), help="An address on each line, or a CSV with a URL column."
    ),
    click.option("--from-opml", type=click.Path(), help="An OPML file of subscriptions."),
    opml_pages_option,
)

filter_options = combine(
    click.option(
        "--include", multiple=True, metavar="RULE", help="Keep items that match: word, /regex/, title:word."
    ),
    click.option(
        "--exclude", multiple=True, metavar="RULE", help="Drop items that match. Both are repeatable."
    ),
)

source_options = combine(
    click.option("--name", help="What to call it."),
    click.option("--tag", "tags", multiple=True, help="A tag; repeatable."),
    click.option(
        "-i",
        "--interval",
        type=parse_interval,
        metavar="TIME",
        help="Time between polls: 15m, 2h. Unset, it adapts.",
    ),
    click.option(
        "--channel", "channels", multiple=True, metavar="NAME", help="Where its items go; repeatable."
    ),
    filter_options,
    query_option,
    click.option("-s", "--spec", type=click.Path(), help="A spec file, which is copied into the database."),
    click.option("--max-pages", type=click.IntRange(1), help="Pages to read per poll."),
    click.option("--render/--no-render", default=None, help="Load the page in a browser."),
    click.option("--full-text/--no-full-text", default=None, help="Fetch each new item's article."),
    click.option("--content-extractor", metavar="NAME", help="The extractor for its articles."),
    click.option("--language", metavar="CODE", help="The page's language."),
    click.option("--timezone", metavar="ZONE", help="The zone of dates that name none."),
    click.option(
        "--header",
        "headers",
        type=Header(),
        metavar='"NAME: VALUE"',
        multiple=True,
        help="A header; repeatable.",
    ),
    click.option(
        "--cookies", "cookies_file", type=click.Path(exists=True, dir_okay=False), help="A cookie file."
    ),
    click.option("--proxy", metavar="URL", help="An HTTP or SOCKS proxy."),
    click.option("--ignore-robots/--obey-robots", default=None, help="Do not consult robots.txt for it."),
)

_FIELD_OF_FLAG = {"tag": "tags", "channel": "channels", "header": "headers", "cookies": "cookies_file"}
CLEARABLE = (
    *("name", "interval", "include", "exclude", "query", "spec", "max-pages", "render", "full-text"),
    *("content-extractor", "language", "timezone", "proxy", "ignore-robots", *_FIELD_OF_FLAG),
)


def described(entry: SourceEntry, given: dict[str, Any], clear: Sequence[str] = ()) -> SourceEntry:
    """`entry` without what `clear` names, and with what was given to `source_options`."""
    from feedwright.settings.reading import language_code

    conversions: dict[str, Callable[[Any], object]] = {
        "headers": dict,
        "language": language_code,
        "tags": lambda tags: tuple(tag for listed in tags for tag in listed.split(",")),
        "spec": lambda path: read_text(path, "spec", limit=MAX_YAML_BYTES),
        "cookies_file": lambda path: str(Path(path).resolve()),
    }
    values: dict[str, Any] = {}
    for flag in clear:
        name = _FIELD_OF_FLAG.get(flag, flag.replace("-", "_"))
        values[name] = getattr(SourceOptions(), name, () if name == "tags" else None)
    for name, value in given.items():
        if value not in (None, ()):
            values[name] = conversions[name](value) if name in conversions else value
    if "spec" in values:
        values["chosen_list"] = None
    own = {name: values.pop(name) for name in ("name", "tags") if name in values}
    return replace(entry, **own, options=replace(entry.options, **values))


def listed_addresses(
    urls: Sequence[str], urls_file: str | None, from_opml: str | None, opml_pages: bool
) -> list[str]:
    """The addresses given as arguments and through `list_options`, normalised and once each."""
    from feedwright.model.addresses import normalize_address
    from feedwright.watch.lists import read_source_list

    addresses = list(map(normalize_address, urls))
    for path in (urls_file, from_opml):
        if path is not None:
            addresses += (entry.url for entry in read_source_list(path, opml_pages=opml_pages))
    return list(dict.fromkeys(addresses))
