"""What `extract`, `analyze` and `explain` share: the flags that steer a reading, and running one."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import click
from click.core import ParameterSource

from feedwright.cli.options import combine, setting_option, undated_option
from feedwright.model.errors import InputError
from feedwright.model.secrets import redact
from feedwright.model.userfiles import read_bytes

if TYPE_CHECKING:
    from feedwright.extraction.spec import Hint, Spec
    from feedwright.model.report import Report
    from feedwright.pipeline.definition import FeedDefinition
    from feedwright.pipeline.selection import FeedResult
    from feedwright.settings import Settings

_MHTML = re.compile(rb"(?:[\w-]++:.*+\n|[ \t].*+\n)*?Content-Type: *+multipart/related", re.IGNORECASE)
_LONGEST_HEADER = 8192


class LocalPage(NamedTuple):
    content: bytes
    url: str


def read_local(
    file: str | None, base_url: str | None, settings: Settings, *, has_url: bool
) -> LocalPage | None:
    """The page that `local_options` name, or None if the command has a URL to fetch instead."""
    from feedwright.model.addresses import normalize_address

    if file is None:
        if not has_url:
            raise InputError("No address was given.", "Give a URL, or --file with --base-url.")
        if base_url:
            raise InputError("--base-url goes with --file.")
        return None
    if has_url:
        raise InputError("Give a URL or --file, not both.", "A saved page's address goes in --base-url.")
    if not base_url:
        raise InputError("--file needs --base-url.", "Give the page's address, so that its links resolve.")
    content = read_bytes(file, "page", limit=settings.max_content_bytes)
    if _MHTML.match(content, 0, _LONGEST_HEADER):
        content = _page_within(content, file)
    return LocalPage(content, normalize_address(base_url))


def _page_within(mhtml: bytes, name: str) -> bytes:
    """A browser's "single file" looks enough like HTML to give garbled items if it were read as it is."""
    from email import message_from_bytes

    try:
        parts = list(message_from_bytes(mhtml).walk())
    except RecursionError:
        parts = []
    for part in parts:
        if part.get_content_type() == "text/html" and isinstance(
            page := part.get_payload(decode=True), bytes
        ):
            return page
    raise InputError(f"{name} is a web archive with no page in it.", "Save the page as HTML only.")


spec_option = click.option("-s", "--spec", type=click.Path(), help="Read the page by this spec file.")

reading_options = combine(
    click.option(
        "--example",
        "examples",
        multiple=True,
        metavar="TEXT",
        help="Take the list that holds this headline or address; repeatable.",
    ),
    click.option("--link-pattern", metavar="REGEX", help="Take the links whose address matches."),
    click.option("--selector", metavar="CSS", help="Take these elements as the items."),
    undated_option,
    setting_option("--render/--no-render", setting="render", help="Run the page's JavaScript first."),
    click.option("--no-cache", is_flag=True, help="Neither read nor write the cache."),
    click.option("--refresh", is_flag=True, help="Fetch and analyse anew, and update the cache."),
)

# A suggested command repeats these flags. It leaves out --header and --proxy, which may hold a secret.
_VALUE_FLAGS = {
    "user_agent": "user_agent",
    "language": "default_language",
    "timezone": "default_timezone",
    "timeout": "request_timeout",
    "cookies": "cookies_file",
}
_SWITCHES = ("insecure", "ignore_robots", "no_cache")


def hint_of(examples: tuple[str, ...], link_pattern: str | None, selector: str | None) -> Hint | None:
    given = {"--example": examples, "--link-pattern": [link_pattern], "--selector": [selector]}
    for flag, values in given.items():
        if any(value is not None and not value.strip() for value in values):
            raise InputError(f"{flag} is empty.")
    if not (examples or link_pattern or selector):
        return None
    from feedwright.extraction.spec import Hint

    return Hint(examples=examples, link_pattern=link_pattern, selector=selector)


def spec_of(path: str | None, hint: Hint | None) -> Spec | None:
    if path is None:
        return None
    if hint:
        raise InputError("--spec does not go with --example, --link-pattern or --selector.")
    from feedwright.extraction.spec import load_spec

    return load_spec(path)


def build_feed(
    definition: FeedDefinition, local: LocalPage | None, *, use_cache: bool, learn: bool = True
) -> FeedResult:
    """Without `learn`, no learned spec is used or kept."""
    from feedwright.extraction.strategies import read_response
    from feedwright.model.response import held_response
    from feedwright.pipeline.selection import FeedResult, select

    page, settings = held_response(*local) if local else None, definition.settings
    if page and definition.max_pages == 1 and not settings.full_text:
        # There is nothing to fetch, and the network's modules would double the time that this takes.
        return select(FeedResult.of_page(read_response(definition.read_request("file"), page)), definition)

    import asyncio

    from feedwright.fetch.fetcher import Fetcher
    from feedwright.pipeline.cache import content_cache, spec_cache
    from feedwright.pipeline.steps import Pipeline

    async def fetch() -> FeedResult:
        pages = content_cache(settings) if use_cache else None
        specs = spec_cache(settings) if use_cache and learn else None
        async with Fetcher() as fetcher, Pipeline(fetcher, pages, specs=specs) as pipeline:
            return await pipeline.build(definition, page, "file" if page else "url")

    return asyncio.run(fetch())


def report_on(settings: Settings, given: dict[str, Any], *, from_scratch: bool = False) -> Report:
    """On the one page that the flags name. `from_scratch` leaves out plugins, bridges and a learned spec."""
    from feedwright.pipeline.definition import FeedDefinition

    hint = hint_of(given["examples"], given["link_pattern"], given["selector"])
    local = read_local(given["file"], given["base_url"], settings, has_url=given["url"] is not None)
    request = FeedDefinition(
        local.url if local else given["url"],
        settings.replace(full_text=False),
        typed=True,
        refresh=given["refresh"],
        spec=spec_of(given.get("spec"), hint),
        hint=hint,
        plugins=() if from_scratch else None,
        bridges=() if from_scratch else None,
        explain=True,
    )
    report = build_feed(request, local, use_cache=not given["no_cache"], learn=not from_scratch).report
    assert report is not None
    return as_invoked(report, settings)


def as_invoked(report: Report, settings: Settings) -> Report:
    """The report with suggestions that get the page as the running command did."""
    ctx = click.get_current_context()
    given = {
        parameter.name
        for parameter in ctx.command.params
        if ctx.get_parameter_source(parameter.name or "") is ParameterSource.COMMANDLINE
    }
    flags = ["-c", ctx.params["config"]] if "config" in given else []
    for name, setting in _VALUE_FLAGS.items():
        if name in given:
            flags += (_flag(name), str(getattr(settings, setting)))
    flags += (_flag(name) for name in _SWITCHES if name in given)
    if "render" in given and settings.render:
        flags.append("--render")
    if (file := ctx.params["file"]) not in (None, "-"):
        report = replace(report, source_arguments=("--file", file, "--base-url", redact(report.url)))
    return replace(report, flags=tuple(flags))


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
