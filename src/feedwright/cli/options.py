"""Options that several commands share.

@click.command()
@net_options
@setting_option("-p", "--port", setting="port", help="...")
@output_option
@pass_settings
def command(settings: Settings, output: Path | None) -> None: ...
"""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from feedwright.cli.logs import configure_logging
from feedwright.cli.output import warn_if_misnamed

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

_OVERRIDES = "feedwright.overrides"


def combine(*decorators: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def setting_option(*flags: str, setting: str, **attributes: Any) -> Decorator:
    """A flag that, when given, overrides a setting. The command sees it only in its `settings`."""

    def remember(ctx: click.Context, parameter: click.Parameter, value: object) -> None:
        if ctx.get_parameter_source(parameter.name or "") is ParameterSource.COMMANDLINE:
            ctx.meta.setdefault(_OVERRIDES, {})[setting] = value

    return click.option(*flags, expose_value=False, callback=remember, **attributes)


def flagged_settings() -> set[str]:
    """The names of the settings that this command's flags have set."""
    return set(click.get_current_context().meta.get(_OVERRIDES, {}))


def pass_settings(command: Command) -> Command:
    """Adds -c, -v and --json-logs, sets up logging, and passes `settings`. Goes right above the function."""

    @click.option("-c", "--config", type=click.Path(), help="A YAML file of settings.")
    @click.option("-v", "--verbose", count=True, help="Say what is being done; twice for more.")
    @click.option("--json-logs", is_flag=True, help="Write messages as JSON lines.")
    @wraps(command)
    def with_settings(*args: Any, config: str | None, verbose: int, json_logs: bool, **kwargs: Any) -> Any:
        from feedwright.settings import Settings

        configure_logging(verbose, json_logs)
        overrides = dict(click.get_current_context().meta.get(_OVERRIDES, {}))
        headers = dict(overrides.pop("extra_headers", ()))
        settings = Settings.resolve(config, **overrides)
        if headers:
            settings = settings.replace(extra_headers=settings.extra_headers | headers)
        configure_logging(verbose, json_logs, settings.secrets())
        _check_output_name(click.get_current_context())
        return command(*args, settings=settings, **kwargs)

    return with_settings


def _check_output_name(ctx: click.Context) -> None:
    if ctx.params.get("fmt") and ctx.get_parameter_source("fmt") is ParameterSource.DEFAULT:
        (option,) = (option for option in ctx.command.params if option.name == "fmt")
        warn_if_misnamed(
            ctx.params.get("output"), ctx.params["fmt"], option.to_info_dict()["type"]["choices"]
        )


class Header(click.ParamType):  # type: ignore[type-arg]  # Only recent versions of click take a parameter.
    """A header's line as its name and value."""

    name = "header"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        name, colon, text = str(value).partition(":")
        if not colon or not name.strip():
            self.fail('write a header as "Name: value".', param, ctx)
        return name.strip(), text.strip()


def format_option(*formats: str, default: str) -> Decorator:
    """-f, passed as `fmt`."""
    choice = click.Choice(formats, case_sensitive=False)
    return click.option(
        "-f", "--format", "fmt", type=choice, default=default, show_default=True, help="The output's format."
    )


output_option: Decorator = click.option(
    "-o", "--output", type=click.Path(path_type=Path), help="Write to this file, not to standard output."
)

user_agent_option = setting_option("--user-agent", setting="user_agent", help="The User-Agent header.")
ignore_robots_option = setting_option(
    "--ignore-robots", setting="respect_robots", flag_value=False, help="Do not consult robots.txt."
)
undated_option = setting_option(
    "--undated/--no-undated", setting="undated_fallback", help="Accept a listing without dates (the default)."
)

net_options = combine(
    user_agent_option,
    setting_option("--language", setting="default_language", metavar="CODE", help="The page's language."),
    setting_option(
        "--timezone", setting="default_timezone", metavar="ZONE", help="The zone of dates that name none."
    ),
    setting_option("--proxy", setting="proxy", metavar="URL", help="An HTTP or SOCKS proxy."),
    setting_option(
        "--timeout", setting="request_timeout", metavar="SECONDS", help="The deadline for a page (30)."
    ),
    setting_option(
        "--header",
        setting="extra_headers",
        type=Header(),
        multiple=True,
        metavar='"NAME: VALUE"',
        help="A header; repeatable.",
    ),
    setting_option("--cookies", setting="cookies_file", type=click.Path(), help="A Netscape cookie file."),
    setting_option("--insecure", setting="verify_tls", flag_value=False, help="Do not check certificates."),
    ignore_robots_option,
)

local_options = combine(
    click.option("--file", type=click.Path(), help="Read a saved page; - is standard input."),
    click.option("--base-url", metavar="URL", help="The address that the saved page came from."),
)
