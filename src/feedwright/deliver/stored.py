"""Add, edit, try, remove and list the channels that are kept in the store.

Whoever writes one is a caller of the server: the address policy holds, and no secret is given back.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import MISSING, Field, dataclass, fields
from datetime import UTC, datetime
from typing import Any, Literal, get_args, get_origin, get_type_hints

from feedwright.deliver.channels import BUILT_IN, build_stored, channel_types
from feedwright.deliver.channels.base import BaseChannel
from feedwright.deliver.outlets import Outlets, send_sample
from feedwright.fetch.fetcher import Fetcher
from feedwright.fetch.policy import AddressPolicy
from feedwright.model.errors import InputError
from feedwright.settings import Settings
from feedwright.settings.values import convert, suggest
from feedwright.store import Connection, channels, outbox
from feedwright.store.channel_roles import clear_roles
from feedwright.store.channels import Health, StoredChannel

KINDS = tuple(kind for kind in BUILT_IN if kind != "stdout")
MAX_OPTIONS_LENGTH = 20_000

_NAME = re.compile(r"\w[\w.-]{0,59}")
_HEADER_LINE = re.compile(r"\s*([^\s:{]+)\s*:\s*(.*?)\s*")


class UnknownChannelError(InputError):
    code = "no_such_channel"


class ChannelConflictError(InputError):
    code = "channel_conflict"


@dataclass(frozen=True, slots=True, kw_only=True)
class OptionInfo:
    """What a form needs to draw one field."""

    name: str
    help: str
    shape: Literal["text", "number", "flag", "choice", "list", "headers", "template"]
    """A list is typed with commas, and headers as lines of `Name: value`."""
    choices: tuple[str, ...]
    default: object
    is_required: bool
    is_secret: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class ChannelView:
    name: str
    kind: str
    problem: str | None
    """Why it cannot be built."""
    recipient: str | None
    revision: int | None
    """None for a channel of the settings file, which is read-only."""
    options: dict[str, Any]
    """Of a stored channel, less its secrets."""
    secrets: list[str]
    """The names of the secret options that are set."""
    health: Health
    waiting: int
    parked: int


def describe_options(kind: str) -> list[OptionInfo]:
    """The type's own options come first."""
    if kind not in KINDS:
        raise InputError(
            f"There is no type '{kind}'.{suggest(kind, KINDS)}", f"The types are: {', '.join(KINDS)}."
        )
    hints = get_type_hints(BUILT_IN[kind].options_type)
    described = [_describe(one, hints[one.name]) for one in _offered(kind).values()]
    return sorted(
        described, key=lambda one: (one.name in ("digest", "min_interval"), one.shape == "template")
    )


def list_channels(connection: Connection, outlets: Outlets) -> list[ChannelView]:
    """The channels of the settings, then the stored ones. Call `outlets.refresh` first."""
    stored, counts = channels.list_stored(connection), outbox.count_by_route(connection)
    views = []
    for state in outlets.describe(named_only=True):
        own = None if outlets.is_in_settings(state.name) else stored.get(state.name)
        given = own.options if own else {}
        hidden = [key for key in given if _offered(state.kind)[key].metadata["secret"]]
        channel = outlets.get(state.name) if state.state == "ready" else None
        sizes = {
            status: size for (route, status), size in counts.items() if route == outlets.route_for(state.name)
        }
        views.append(
            ChannelView(
                name=state.name,
                kind=state.kind,
                problem=None if channel else state.detail,
                recipient=channel.destination if channel else None,
                revision=own.revision if own else None,
                options={key: value for key, value in given.items() if key not in hidden},
                secrets=hidden,
                health=channels.health_of(connection, outlets.route_for(state.name)),
                waiting=sizes.get("pending", 0),
                parked=sizes.get("parked", 0),
            )
        )
    return views


def add_channel(
    connection: Connection, name: str, kind: str, options: Mapping[str, Any], settings: Settings
) -> None:
    name = name.strip()
    if not _NAME.fullmatch(name):
        raise InputError("A channel's name is one word of up to 60 letters, digits, dots or dashes.")
    values = _cleaned(kind, options)
    channel = _vetted(name, kind, values, settings, Fetcher())
    taken = [*settings.channels, *channel_types(), *channels.stored_names(connection)]
    if name.casefold() in map(str.casefold, taken) or not channels.add_stored(connection, name, kind, values):
        raise ChannelConflictError(
            f"The name '{name}' belongs to another channel or to a type.", "Choose another."
        )
    channels.settle_route(connection, name, channel.destination, shared_with_flags=False)


def edit_channel(
    connection: Connection,
    name: str,
    options: Mapping[str, Any],
    settings: Settings,
    revision: int | None = None,
) -> None:
    """An option that is left out stays, and so does a secret that is empty. None clears either.

    `revision` is the one that the caller saw. The channel keeps its queue and its place in each source.
    """
    stored = _stored(connection, name, settings)
    values = _edited(stored, options)
    channel = _vetted(name, stored.kind, values, settings, Fetcher())
    if not channels.change_stored(
        connection, name, values, stored.revision if revision is None else revision
    ):
        raise ChannelConflictError(f"The channel '{name}' was changed meanwhile.", "Load it again.")
    channels.settle_route(connection, name, channel.destination, shared_with_flags=False)


def remove_channel(connection: Connection, name: str, settings: Settings) -> int:
    """Take it off its sources and drop its waiting messages. Gives their number."""
    _stored(connection, name, settings)
    if name in (*settings.watch_channels, settings.alert_channel):
        raise InputError(f"The settings send stories or alerts to '{name}', so it cannot be removed.")
    channels.delete_stored(connection, name)
    clear_roles(connection, name)
    return outbox.drop_channel(connection, name, datetime.now(UTC))


async def try_draft(
    name: str, kind: str, options: Mapping[str, Any], settings: Settings, fetcher: Fetcher
) -> str:
    """As `send_sample`, for a channel that is not saved yet."""
    return await send_sample(_vetted(name, kind, _cleaned(kind, options), settings, fetcher))


def _stored(connection: Connection, name: str, settings: Settings) -> StoredChannel:
    if name in settings.channels:
        raise InputError(f"The channel '{name}' is in the settings file, and can be changed only there.")
    if stored := channels.list_stored(connection).get(name):
        return stored
    raise UnknownChannelError(f"There is no channel '{name}'.")


def _offered(kind: str) -> dict[str, Field[Any]]:
    """An option with no help, such as a file on the server, is only for the settings file."""
    return {one.name: one for one in fields(BUILT_IN[kind].options_type) if "doc" in one.metadata}


def _describe(option: Field[Any], hint: Any) -> OptionInfo:
    literal = next((one for one in (hint, *get_args(hint)) if get_origin(one) is Literal), None)
    shapes: dict[Any, Any] = {bool: "flag", int: "number", list: "list", dict: "headers"}
    shape: Any = "template" if "template" in option.name else shapes.get(get_origin(hint) or hint, "text")
    return OptionInfo(
        name=option.name,
        help=option.metadata["doc"],
        shape="choice" if literal else shape,
        choices=get_args(literal),
        default=None if option.default is MISSING else option.default,
        is_required=option.default is MISSING and option.default_factory is MISSING,
        is_secret=option.metadata["secret"],
    )


def _cleaned(kind: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """What was typed into a form, in the types of the options and less the empty ones."""
    known, values = {one.name: one for one in describe_options(kind)}, {}
    if len(repr(dict(options))) > MAX_OPTIONS_LENGTH:
        raise InputError(f"A channel's options may hold at most {MAX_OPTIONS_LENGTH:,} characters.")
    hints = get_type_hints(BUILT_IN[kind].options_type, include_extras=True)
    for key, value in options.items():
        if key not in known:
            raise InputError(f"A {kind} channel has no option '{key}'.", f"It takes: {', '.join(known)}.")
        if isinstance(value, str) and key != "password":
            value = _headers(value) if known[key].shape == "headers" else value.strip()
        if value not in (None, "", [], {}):
            try:
                values[key] = convert(value, hints[key])
            except ValueError as fault:
                raise InputError(f"`{key}`: {fault}.") from None
    return values


def _headers(typed: str) -> dict[str, str]:
    lines = [_HEADER_LINE.fullmatch(line) for line in typed.splitlines() if line.strip()]
    if not all(lines):
        raise InputError("`headers` takes one header on each line, as in Authorization: Bearer abc.")
    return {line[1]: line[2] for line in lines if line}


def _edited(stored: StoredChannel, options: Mapping[str, Any]) -> dict[str, Any]:
    offered, given = _offered(stored.kind), _cleaned(stored.kind, options)
    kept = {
        key: value
        for key, value in stored.options.items()
        if key not in given
        and (key not in options or (offered[key].metadata["secret"] and options[key] is not None))
    }
    values = kept | given
    servers = (one for one in offered.values() if one.metadata["server"])
    has_moved = any(
        values.get(one.name, one.default) != stored.options.get(one.name, one.default) for one in servers
    )
    if has_moved and (secret := next((key for key in kept if offered[key].metadata["secret"]), None)):
        # Else anyone who may edit a channel could have its secret sent to a server of their own.
        raise InputError(f"The address has changed, so `{secret}` must be entered again or cleared.")
    return values


def _vetted(
    name: str, kind: str, values: dict[str, Any], settings: Settings, fetcher: Fetcher
) -> BaseChannel[Any]:
    for one in describe_options(kind):
        if one.is_required and one.name not in values:
            raise InputError(f"`{one.name}` is missing.", one.help)
    channel = build_stored(name, kind, values, settings, fetcher)
    if channel.host:
        AddressPolicy.from_settings(settings).check_host(channel.host)
    return channel
