"""Who may use the server: tokens in headers, and the web app's session cookie."""

from __future__ import annotations

import hmac
import secrets
import time
from datetime import UTC, datetime
from ipaddress import IPv6Address, ip_address
from typing import NamedTuple

from starlette.requests import Request
from starlette.responses import Response

from feedwright.model.errors import SettingsError
from feedwright.settings import Settings
from feedwright.store import Store, StoreError, sessions
from feedwright.web.limits import RateLimit
from feedwright.web.problems import UnauthorizedError

SESSION_COOKIE = "feedwright_session"
_SESSION_SECONDS = 30 * 86400
_GUESSES_PER_MINUTE = 10
_GUESSES_AT_ONCE = 30


class Session(NamedTuple):
    expiry: int
    id: str

    def signed(self, token: bytes) -> str:
        text = f"{self.expiry}.{self.id}"
        return f"{text}.{hmac.digest(token, f'session {text}'.encode(), 'sha256').hex()}"


class Access:
    """Sessions are signed with the token that opened them, so they hold in every process and end with it.

    The store knows those that were signed out of.
    """

    def __init__(self, settings: Settings, store: Store) -> None:
        self._store = store
        self._tokens = [token.strip().encode() for token in settings.api_tokens]
        self._guesses = RateLimit(_GUESSES_PER_MINUTE, _GUESSES_AT_ONCE)

    @property
    def needs_token(self) -> bool:
        return bool(self._tokens)

    async def look_up_session(self, request: Request) -> None:
        """Once for each request, before its route asks whether it has credentials."""
        if session := self._session_of(request):
            try:
                request.scope["has_session"] = not await self._store.read(sessions.has_ended, session.id)
            except StoreError as error:
                # Only a route that needs the answer fails.
                request.scope["session_error"] = error

    def admits(self, request: Request) -> bool:
        """Whether the request may use the web app and the API."""
        return not self._tokens or self.has_credentials(request)

    def require(self, request: Request) -> None:
        if not self.admits(request):
            raise UnauthorizedError(
                "This needs a valid token.", "Send it as 'Authorization: Bearer TOKEN' or 'X-API-Key: TOKEN'."
            )

    def has_credentials(self, request: Request) -> bool:
        """Whether it carries a valid token or session. Never so on a server without tokens."""
        if not self._tokens:
            return False
        if request.scope.get("has_session"):
            return True
        if error := request.scope.get("session_error"):
            raise error
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        given = (bearer if scheme.lower() == "bearer" else "", request.headers.get("x-api-key", ""))
        return any(self._is_token(request, text.strip().encode("latin-1")) for text in given if text)

    async def sign_in(self, request: Request, response: Response, token: str) -> bool:
        """Set the session cookie on `response` if `token` is right. Raises after many wrong ones."""
        given = token.strip().encode(errors="replace")
        if not self._is_token(request, given):
            return False
        await self._end_session(request)
        response.set_cookie(
            SESSION_COOKIE,
            Session(int(time.time()) + _SESSION_SECONDS, secrets.token_hex(16)).signed(given),
            max_age=_SESSION_SECONDS,
            httponly=True,
            samesite="lax",
            secure=request.scope["scheme"] == "https"
            or request.headers.get("origin", "").startswith("https:"),
        )
        return True

    async def sign_out(self, request: Request, response: Response) -> None:
        await self._end_session(request)
        response.delete_cookie(SESSION_COOKIE, httponly=True, samesite="lax")

    async def _end_session(self, request: Request) -> None:
        if session := self._session_of(request):
            expires_at = datetime.fromtimestamp(session.expiry, UTC)
            await self._store.write(sessions.end_session, session.id, expires_at, datetime.now(UTC))

    def _is_token(self, request: Request, given: bytes) -> bool:
        client = client_of(request)
        self._guesses.check(client)
        if any(hmac.compare_digest(token, given) for token in self._tokens):
            return True
        self._guesses.spend(client)
        return False

    def _session_of(self, request: Request) -> Session | None:
        """The one in its cookie, if that is rightly signed and has not expired."""
        cookie = request.cookies.get(SESSION_COOKIE, "") if self._tokens else ""
        expiry, _, rest = cookie.partition(".")
        if not (expiry.isdecimal() and len(expiry) < 13 and int(expiry) > time.time()):
            return None
        session = Session(int(expiry), rest.partition(".")[0])
        signed = (session.signed(token).encode() for token in self._tokens)
        return session if any(hmac.compare_digest(one, cookie.encode()) for one in signed) else None


def client_of(request: Request) -> str:
    return request.client.host if request.client else ""


def is_loopback(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host.lower() == "localhost"
    return ((isinstance(address, IPv6Address) and address.ipv4_mapped) or address).is_loopback


def check_exposure(settings: Settings) -> None:
    """Refuse to face a network with no token, unless that was asked for."""
    if not (is_loopback(settings.host) or settings.api_tokens or settings.open_access):
        raise SettingsError(
            f"On {settings.host or 'every interface'}, anyone who reaches the server could use and change it.",
            "Set FEEDWRIGHT_API_TOKENS to a long random token, or pass --open if the network is trusted.",
        )
