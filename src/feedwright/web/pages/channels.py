"""Where stories are sent: add, edit, test and remove channels, and choose the default and alert ones."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Request
from starlette.datastructures import FormData
from starlette.responses import Response

from feedwright.deliver import stored
from feedwright.deliver.outlets import send_sample
from feedwright.deliver.stored import ChannelConflictError, ChannelView, UnknownChannelError
from feedwright.model.errors import FeedwrightError, InputError
from feedwright.store import Connection, StoreError, sources, topics
from feedwright.store.channel_roles import Roles, read_roles, save_roles
from feedwright.web.context import Context, ServerContext
from feedwright.web.pages.rendering import path, redirect, render, saying, unconfirmed
from feedwright.web.pages.wording import counted, interval_text, plain
from feedwright.web.problems import Problem

router = APIRouter(prefix="/channels")

Text = Annotated[str, Form()]


async def _views(context: Context) -> list[ChannelView]:
    await context.outlets.refresh()
    return await context.store.read(stored.list_channels, context.outlets)


async def _named(name: str, context: ServerContext) -> ChannelView:
    # The name is a parameter, since one from the settings file may hold any character.
    if view := next((one for one in await _views(context) if one.name == name), None):
        return view
    raise UnknownChannelError(f"There is no channel “{name:.80}”.")


Named = Annotated[ChannelView, Depends(_named)]


@router.get("")
async def show(request: Request, context: ServerContext) -> Response:
    settings, views = context.settings, await _views(context)
    roles = await context.store.read(read_roles)
    return render(
        request,
        "channels.html",
        channels=views,
        kinds=stored.KINDS,
        users=await context.store.read(_count_users),
        roles=roles,
        fixed=Roles(tuple(settings.watch_channels), settings.alert_channel),
    )


def _count_users(connection: Connection) -> dict[str, str]:
    """For each channel that has any, the sources and topics that name it, in words."""
    named = {
        "source": Counter(name for one in sources.saved_sources(connection) for name in one.options.channels),
        "topic": Counter(name for one in topics.all_topics(connection) for name in one.entry.channels),
    }
    return {
        name: " and ".join(counted(counts[name], noun) for noun, counts in named.items() if counts[name])
        for name in named["source"] | named["topic"]
    }


@router.post("/roles")
async def choose_roles(
    request: Request,
    context: ServerContext,
    channels: Annotated[list[str], Form(default_factory=list)],
    seen_channels: Annotated[list[str], Form(default_factory=list)],
    alerts: Text = "",
    seen_alerts: Text = "",
) -> Response:
    """Only what was changed in this form is applied, so that an older tab undoes nothing."""
    await context.outlets.refresh()
    added, dropped = set(channels) - set(seen_channels), set(seen_channels) - set(channels)

    def change(connection: Connection) -> None:
        now = read_roles(connection)
        if gone := {*added, alerts if alerts != seen_alerts else ""} - {"", *context.outlets.names}:
            raise UnknownChannelError(f"The channel “{min(gone):.80}” has been removed.")
        if alerts != seen_alerts and now.alerts not in (seen_alerts, alerts):
            raise ChannelConflictError("The alert channel was changed elsewhere.")
        defaults = tuple({*now.defaults, *added} - dropped)
        save_roles(connection, Roles(defaults, now.alerts if alerts == seen_alerts else alerts))

    try:
        await context.store.write(change)
    except InputError as error:
        return saying(redirect(request, "/channels"), f"Nothing is saved. {error.message}", "warn")
    return saying(redirect(request, "/channels"), "Your choices are saved.")


@router.get("/new")
async def new(request: Request, kind: str = "") -> Response:
    if not kind:
        return render(request, "channel_kinds.html", kinds=stored.KINDS)
    return _form(request, kind, {})


@router.post("/new")
async def add(request: Request, context: ServerContext, kind: str, name: Text = "") -> Response:
    form = await request.form()
    options = _options_in(form, kind)
    try:
        await context.store.write(stored.add_channel, name, kind, options, context.settings)
    except StoreError:
        raise
    except FeedwrightError as error:
        return _form(request, kind, options, name=name, error=error)
    return await _saved(request, context, name.strip(), form)


@router.get("/edit")
async def edit(request: Request, channel: Named) -> Response:
    if channel.revision is None:
        return saying(redirect(request, "/channels"), f"“{channel.name}” is read-only here.", "warn")
    return _form(request, channel.kind, channel.options, channel=channel, revision=channel.revision)


@router.post("/edit")
async def save(
    request: Request, context: ServerContext, channel: Named, revision: Annotated[int, Form()]
) -> Response:
    if channel.revision is None:
        return await edit(request, channel)
    form = await request.form()
    options = _options_in(form, channel.kind)
    try:
        await context.store.write(stored.edit_channel, channel.name, options, context.settings, revision)
    except StoreError:
        raise
    except FeedwrightError as error:
        return _form(request, channel.kind, options, channel=channel, revision=revision, error=error)
    return await _saved(request, context, channel.name, form)


@router.post("/test")
async def test(request: Request, context: ServerContext, channel: Named) -> Response:
    return await _tested(request, context, channel.name)


@router.post("/remove")
async def remove(request: Request, context: ServerContext, channel: Named) -> Response:
    users, unsent = (
        (await context.store.read(_count_users)).get(channel.name),
        channel.waiting + channel.parked,
    )
    losses = [
        f"It is taken off {users}." if users else "No source or topic names it.",
        f"The outbox drops {counted(unsent, 'message')} for it." if unsent else "",
        "Its secrets are forgotten." if channel.secrets else "",
    ]
    if ask := await unconfirmed(
        request,
        f"Remove the channel “{channel.name}”?",
        " ".join(filter(None, losses)),
        button="Remove for good",
        back=path(request, "/channels"),
    ):
        return ask
    await context.store.write(stored.remove_channel, channel.name, context.settings)
    return saying(redirect(request, "/channels"), f"The channel “{channel.name}” is removed.")


def _options_in(form: FormData, kind: str) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for one in stored.describe_options(kind):
        typed = str(form.get(one.name, "false" if one.shape == "flag" else "")).replace("\r\n", "\n")
        options[one.name] = None if not typed and one.name in form.getlist("clear") else typed
    return options


def _form(
    request: Request,
    kind: str,
    values: Mapping[str, Any],
    *,
    name: str = "",
    channel: ChannelView | None = None,
    revision: int | None = None,
    error: FeedwrightError | None = None,
) -> Response:
    """No secret is written into the page, not even one that was just typed."""
    options = stored.describe_options(kind)
    problem = Problem.of(error) if error else None
    return render(
        request,
        "channel.html",
        problem.status if problem else 200,
        kind=kind,
        name=name,
        channel=channel,
        revision=revision,
        options=options,
        values={
            one.name: _as_typed(values.get(one.name, one.default)) for one in options if not one.is_secret
        },
        cleared=[option for option, value in values.items() if value is None],
        has_lost_secret=any(one.is_secret and values.get(one.name) for one in options),
        problem=problem,
    )


def _as_typed(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(value)
    if isinstance(value, float):
        return interval_text(value)
    return str(value).lower() if isinstance(value, bool) else "" if value is None else str(value)


async def _saved(request: Request, context: Context, name: str, form: FormData) -> Response:
    await context.outlets.refresh()
    news = f"The channel “{name}” is saved."
    if "test" in form:
        return await _tested(request, context, name, f"{news} ")
    return saying(redirect(request, "/channels"), news)


async def _tested(request: Request, context: Context, name: str, before: str = "") -> Response:
    response = redirect(request, "/channels")
    try:
        await send_sample(context.outlets.get(name))
    except FeedwrightError as error:
        return saying(response, before + plain(error.message), "warn")
    return saying(response, f"{before}A test went out to “{name}”.")
