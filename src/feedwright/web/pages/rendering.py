"""Templates, and the addresses of the app's own pages."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import quote, unquote, urlencode, urlsplit

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from feedwright.fetch.policy import AddressPolicy
from feedwright.model.addresses import host_of
from feedwright.model.fetch_errors import BlockedAddressError
from feedwright.model.links import resolve_link
from feedwright.model.secrets import redact
from feedwright.model.version import __version__
from feedwright.settings import Settings
from feedwright.settings.reading import find_zone
from feedwright.web.context import context_of
from feedwright.web.pages import wording

Pairs = Iterable[tuple[str, str]]
Tone = Literal["good", "warn"]

_BANNER_COOKIE = "feedwright_banner"
_LONGEST_BANNER = 300
"""Quoted, this many characters of any script fit in a cookie."""


class Banner(NamedTuple):
    tone: Tone
    text: str


def _outside(link: str) -> str:
    """A link from a page or a feed, if it is one that is safe to follow."""
    return resolve_link("http://unknown.invalid/", link) or "#"


_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parents[1] / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals["version"] = __version__
_TEMPLATES.tests["timed"] = wording.is_timed
_TEMPLATES.filters.update(
    counted=wording.counted,
    date_text=wording.date_text,
    distance=wording.distance,
    label=wording.label,
    plain=wording.plain,
    remedy=wording.remedy,
    redact=redact,
    outside=_outside,
    short_address=wording.short_address,
)


def render(request: Request, template: str, status: int = 200, /, **values: object) -> Response:
    context = context_of(request)
    tone, _, said = request.cookies.get(_BANNER_COOKIE, "").partition(":")
    html = _TEMPLATES.get_template(template).render(
        path=partial(path, request),
        may_load=partial(may_load, context.settings),
        zone=find_zone(context.settings.default_timezone),
        now=datetime.now(UTC),
        has_session=context.access.needs_token,
        banner=Banner("warn" if tone == "warn" else "good", unquote(said)) if said else None,
        **values,
    )
    response = HTMLResponse(html, status)
    if said:
        response.delete_cookie(_BANNER_COOKIE)
    return response


def saying(response: Response, text: str, tone: Tone = "good") -> Response:
    """Show `text` once, on the page that a redirect leads to.

    It travels in a cookie, so that no link can put words on a page and a reload does not repeat them.
    """
    text = text if len(text) <= _LONGEST_BANNER else f"{text[:_LONGEST_BANNER]}…"
    value = f"{tone}:{quote(text, safe='', errors='replace')}"
    response.set_cookie(_BANNER_COOKIE, value, max_age=60, httponly=True)
    return response


async def unconfirmed(
    request: Request, question: str, consequence: str, *, button: str, back: str
) -> Response | None:
    """The page that asks before a form does what cannot be undone, or None once the answer is yes.

    The page posts the same form again. `back` is where Cancel leads, as `path` gives it.
    """
    form = await request.form()
    if "confirmed" in form:
        return None
    return render(
        request,
        "confirm.html",
        question=question,
        consequence=consequence,
        button=button,
        back=back,
        fields=[(name, value) for name, value in form.multi_items() if isinstance(value, str)],
    )


def redirect(request: Request, target: str, /, **parameters: object) -> Response:
    return RedirectResponse(path(request, target, **parameters), 303)


def path(request: Request, target: str, pairs: Pairs = (), /, **parameters: object) -> str:
    """Relative to the request, so that the app also works under a reverse proxy's prefix."""
    root = "../" * (request.scope["path"].count("/") - 1) or "./"
    given = [*pairs, *((name, value) for name, value in parameters.items() if value)]
    query = urlencode(given, quote_via=quote, errors="replace")
    return root + target.lstrip("/") + (f"?{query}" if query else "")


def may_load(settings: Settings, address: str | None) -> bool:
    """Whether a page's picture or stylesheet may be shown: not from a host that is plainly private."""
    try:
        if not address or urlsplit(address).scheme not in ("http", "https"):
            return False
        host = host_of(address)
        if not AddressPolicy.from_settings(settings).allows_private(host):
            AddressPolicy().check_host(host)
    except (BlockedAddressError, ValueError):
        return False
    return True
