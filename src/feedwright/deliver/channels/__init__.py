"""The table of channel types, and how settings and flags become one channel."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass, fields
from typing import TYPE_CHECKING, Any

from feedwright.deliver.channels.apprise import AppriseChannel
from feedwright.deliver.channels.base import BaseChannel, Surroundings
from feedwright.deliver.channels.chats import (
    DiscordChannel,
    MastodonChannel,
    MatrixChannel,
    SlackChannel,
    TelegramChannel,
)
from feedwright.deliver.channels.plugin import PluginChannel, channel_plugins
from feedwright.deliver.channels.smtp import SmtpChannel
from feedwright.deliver.channels.stdout import StdoutChannel
from feedwright.deliver.channels.webhook import WebhookChannel
from feedwright.model.delivery import Channel
from feedwright.model.errors import InputError, SettingsError
from feedwright.settings import Settings
from feedwright.settings.values import convert, suggest

if TYPE_CHECKING:
    from feedwright.fetch.fetcher import Fetcher

BUILT_IN: dict[str, type[BaseChannel[Any]]] = {
    "stdout": StdoutChannel,
    "webhook": WebhookChannel,
    "smtp": SmtpChannel,
    "telegram": TelegramChannel,
    "slack": SlackChannel,
    "discord": DiscordChannel,
    "matrix": MatrixChannel,
    "mastodon": MastodonChannel,
    "apprise": AppriseChannel,
}

_FLAG_OPTIONS = {
    "webhook": ("url", "webhook"),
    "smtp": ("to", "smtp_recipient"),
    "telegram": ("chat_id", "telegram_chat_id"),
}
"""For a type, the option that a flag sets, and that flag's name in `ChannelFlags`."""


@dataclass(frozen=True, kw_only=True, repr=False)
class ChannelFlags:
    """The flags of `watch` that complete a channel called by its type's name."""

    webhook: str | None = None
    smtp_recipient: str | None = None
    telegram_chat_id: str | None = None
    format: str = "json"


def channel_types() -> list[str]:
    return list(BUILT_IN | channel_plugins())


def type_of_channel(name: str, settings: Settings) -> str:
    kind = str(_named_options(name, settings).get("type", name)).strip()
    return kind.lower() if kind.lower() in BUILT_IN else kind


def build_channel(
    name: str,
    settings: Settings,
    fetcher: Fetcher,
    flags: ChannelFlags | None = None,
    names: Sequence[str] = (),
) -> Channel:
    """The channel named in `settings.channels`, else the built-in type or the plugin called `name`.

    Nothing is sent. An unknown name or an incomplete channel raises `SettingsError`, which lists `names` too.
    """
    kind = type_of_channel(name, settings)
    if kind not in BUILT_IN and kind not in channel_plugins():
        raise _unknown(name, kind, settings, names)
    channel_class = BUILT_IN.get(kind, PluginChannel)
    given = _named_options(name, settings)
    given.pop("type", None)
    flagged = _flag_options(name, kind, given, flags or ChannelFlags())
    given |= flagged
    surroundings = Surroundings(
        name, kind, settings, fetcher, is_named=name in settings.channels and not flagged
    )
    return _build(channel_class, _defaults(channel_class, given, settings) | given, surroundings)


def build_stored(
    name: str, kind: str, options: Mapping[str, Any], settings: Settings, fetcher: Fetcher
) -> BaseChannel[Any]:
    """A channel that a caller of the server wrote: it inherits no login, and the address policy holds."""
    surroundings = Surroundings(name, kind, settings, fetcher, is_named=True, is_trusted=False)
    return _build(BUILT_IN[kind], dict(options), surroundings)


def _build(
    channel_class: type[BaseChannel[Any]], values: dict[str, Any], surroundings: Surroundings
) -> BaseChannel[Any]:
    name = surroundings.name
    try:
        return channel_class(_checked_options(channel_class, values, surroundings.kind), surroundings)
    except InputError as error:
        raise SettingsError(f"Channel '{name}': {error.message}", error.hint) from None


def _named_options(name: str, settings: Settings) -> dict[str, Any]:
    written = settings.channels.get(name, {})
    options = {key.strip().lower().replace("-", "_"): value for key, value in written.items()}
    if "from" in options:  # No field can have this name.
        options["sender"] = options.pop("from")
    return {key: value for key, value in options.items() if value is not None}


def _flag_options(name: str, kind: str, given: dict[str, Any], flags: ChannelFlags) -> dict[str, Any]:
    if kind == "stdout":
        return {} if "format" in given else {"format": flags.format}
    option, flag = _FLAG_OPTIONS.get(kind, ("", ""))
    value = getattr(flags, flag, None)
    return {option: value} if value and name.lower() == kind else {}


def _defaults(
    channel_class: type[BaseChannel[Any]], given: dict[str, Any], settings: Settings
) -> dict[str, Any]:
    defaults = {option: getattr(settings, setting) for option, setting in channel_class.defaults.items()}
    server = channel_class.server_option
    if server and defaults[server] and given.get(server, defaults[server]) != defaults[server]:
        return {}
    return defaults


def _checked_options(channel_class: type[BaseChannel[Any]], values: dict[str, Any], kind: str) -> Any:
    values = {key: value for key, value in values.items() if value != ""}
    known = {field.name: field for field in fields(channel_class.options_type)}
    # A misspelt key explains a missing one, so `convert` speaks first where there is one.
    if values.keys() <= known.keys():
        for key, field in known.items():
            if key not in values and field.default is MISSING and field.default_factory is MISSING:
                raise SettingsError(f"`{key}` is missing.", _ways_to_give(channel_class, kind, key))
    try:
        return convert(values, channel_class.options_type)
    except ValueError as fault:
        message = str(fault) if str(fault).endswith("?") else f"{fault}."
        raise SettingsError(message, f"A {kind} channel takes: {', '.join(known)}.") from None


def _ways_to_give(channel_class: type[BaseChannel[Any]], kind: str, key: str) -> str:
    ways = ["Write it in the channel's entry under `channels`"]
    if setting := channel_class.defaults.get(key):
        ways.append(f"set {setting}")
    option, flag = _FLAG_OPTIONS.get(kind, ("", ""))
    if option == key:
        ways.append(f"pass --{flag.replace('_', '-')} with the channel '{kind}'")
    return ", or ".join(ways) + "."


def _unknown(name: str, kind: str, settings: Settings, named: Sequence[str]) -> SettingsError:
    types = channel_types()
    if name not in settings.channels:
        names = list(dict.fromkeys([*settings.channels, *named, *types]))
        # An address given as a name may be a webhook, with its token.
        problem = (
            "A channel is called by name, not by address."
            if "/" in name
            else f"There is no channel '{name}'."
        )
        return SettingsError(problem + suggest(name, names), f"The channels are: {', '.join(names)}.")
    problem = "has no `type`." if kind == name else f"has the unknown type '{kind}'.{suggest(kind, types)}"
    return SettingsError(f"Channel '{name}' {problem}", f"The types are: {', '.join(types)}.")
