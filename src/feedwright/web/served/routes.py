"""The routes that feed readers call. They are plain Starlette routes, which cost half of FastAPI's."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import parse_qsl

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from feedwright.formats.opml import Outline, write_opml
from feedwright.model.errors import InputError
from feedwright.store import Connection, sources
from feedwright.watch.head import public_head
from feedwright.web.access import client_of, is_loopback
from feedwright.web.context import Context, context_of
from feedwright.web.problems import UnauthorizedError
from feedwright.web.served.links import Links, is_signed
from feedwright.web.served.query import FeedQuery, is_on
from feedwright.web.served.rendered import (
    Kind,
    Order,
    RenderedFeed,
    accepts_gzip,
    has_current_copy,
    is_browser,
)

_FOR_READERS = ("atom", "rss", "jsonfeed")
_SWITCHES = ("sig", "refresh", "raw", "diagnostics")
_LONGEST_QUERY = 8192
_NOT_FOR_A_HEADER = re.compile(r"[^ -~]+")


async def address_feed(request: Request) -> Response:
    context, (query, switches) = context_of(request), _parsed(request.scope["query_string"])
    signature = switches.get("sig", "")
    if not (signature and is_signed(context.settings, query, signature)):
        signature = ""
        guarded = context.access.needs_token or context.settings.feed_signing_key
        if guarded and not context.access.has_credentials(request):
            raise UnauthorizedError(
                "This feed's address has no valid signature, and the request has no token.",
                "Copy the address from the web app, or from: feedwright feed-url URL",
            )
    # Never a fresh signature, which would outlive the key or token that this caller holds.
    self_link = context.links(request).feed(query, signature)
    return await _serve(request, "address", query, self_link, switches)


async def source_feed(request: Request) -> Response:
    query, switches = _parsed(request.scope["query_string"])
    self_link = context_of(request).links(request).source(request.path_params["slug"], query)
    return await _serve(request, "source", query, self_link, switches)


async def tag_feed(request: Request) -> Response:
    query, switches = _parsed(request.scope["query_string"])
    self_link = context_of(request).links(request).tag(request.path_params["slug"], query)
    return await _serve(request, "tag", query, self_link, switches)


async def topic_feed(request: Request) -> Response:
    query, switches = _parsed(request.scope["query_string"])
    self_link = context_of(request).links(request).topic(request.path_params["slug"], query)
    return await _serve(request, "topic", query, self_link, switches)


async def subscriptions(request: Request) -> Response:
    """Every saved source under its short address, in its tag's folder. With `tags=1`, the tags' feeds."""
    context, given = context_of(request), request.query_params
    context.access.require(request)
    links = context.links(request)
    if is_on("tags", given.get("tags")):
        tags = await context.store.read(sources.list_tags)
        outlines = [Outline(links.tag(tag.slug), tag.name) for tag in tags]
    else:
        outlines = await context.store.read(_outlines, links, given.get("tag") or None)
    headers = {"Content-Disposition": 'attachment; filename="feeds.opml"'}
    return Response(await asyncio.to_thread(write_opml, outlines, "Feedwright"), 200, headers, "text/x-opml")


def _outlines(connection: Connection, links: Links, tag: str | None) -> list[Outline]:
    found = sources.saved_sources(connection, tag=tag)
    tags = sources.tags_of(connection, [source.id for source in found])
    return [
        Outline(links.source(one.slug), head["title"], head["link"], tags=tags[one.id])
        for one, head in zip(found, map(public_head, found), strict=True)
    ]


@lru_cache(maxsize=4096)
def _parsed(query_string: bytes) -> tuple[FeedQuery, Mapping[str, str]]:
    if len(query_string) > _LONGEST_QUERY:
        raise InputError(f"The address is longer than {_LONGEST_QUERY} characters.")
    pairs = parse_qsl(query_string.decode(errors="replace"))
    return FeedQuery.parse(pairs), {name: value for name, value in pairs if name in _SWITCHES}


async def _serve(
    request: Request, kind: Kind, query: FeedQuery, self_link: str, switches: Mapping[str, str]
) -> Response:
    context, given = context_of(request), request.headers
    if refresh := is_on("refresh", switches.get("refresh")):
        _allow_refresh(context, request)
    as_page = query.format in _FOR_READERS and is_browser(given) and not is_on("raw", switches.get("raw"))
    order = Order(kind, request.path_params.get("slug", ""), query, self_link, as_page)
    rendered = await context.feed_cache.get(order, refresh=refresh)

    headers = rendered.headers
    if is_on("diagnostics", switches.get("diagnostics")):
        headers = headers | _diagnostics(rendered)
    if has_current_copy(given, rendered.etag, rendered.modified):
        return Response(status_code=304, headers=headers)
    if accepts_gzip(given):
        return Response(rendered.gzipped, 200, headers | {"Content-Encoding": "gzip"}, rendered.media_type)
    return Response(rendered.body, 200, headers, rendered.media_type)


def _allow_refresh(context: Context, request: Request) -> None:
    if context.access.needs_token:
        context.access.require(request)
        return
    # Behind a proxy that is not trusted, every client seems to be on loopback.
    relayed = not context.settings.trust_proxy_client_ip and (
        "x-forwarded-for" in request.headers or "forwarded" in request.headers
    )
    if relayed or not is_loopback(client_of(request)):
        raise UnauthorizedError("refresh needs a token, or a request from the server's own machine.")


def _diagnostics(rendered: RenderedFeed) -> dict[str, str]:
    provenance = rendered.provenance
    values = {"Warnings": _NOT_FOR_A_HEADER.sub("?", "; ".join(provenance["warnings"]))[:1000].strip()}
    if provenance["strategy"] != "stored":
        values["Confidence"] = f"{provenance['confidence']:.2f}"
    return {f"X-Feedwright-{name}": text for name, text in values.items()}


routes = [
    Route("/feed", address_feed),
    Route("/s/{slug}", source_feed),
    Route("/t/{slug}", tag_feed),
    Route("/q/{slug}", topic_feed),
    Route("/feeds.opml", subscriptions),
]
