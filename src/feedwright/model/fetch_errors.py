"""Why a fetch failed, and what to try."""

from __future__ import annotations

from http import HTTPStatus
from typing import ClassVar

from feedwright.model.errors import FeedwrightError
from feedwright.model.secrets import redact

PASSING_STATUSES = frozenset({408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524})


class FetchError(FeedwrightError):
    """An address gave no page. `passing` says that a later try may work; `retry_after` is in seconds."""

    code = "fetch_failed"
    advice: ClassVar[str] = ""
    plain_hint = "Try again later."

    def __init__(
        self,
        message: str,
        hint: str = "",
        *,
        status: int | None = None,
        retry_after: float | None = None,
        passing: bool = False,
    ) -> None:
        super().__init__(redact(message), hint or self.advice)
        self.status = status
        self.retry_after = retry_after
        self.passing = passing

    @property
    def is_wait(self) -> bool:
        """The host is well, and only wants no request for `retry_after` seconds."""
        return bool(self.retry_after) and (self.code == "host_busy" or self.status in (429, 503))


class DnsError(FetchError):
    code = "dns"
    advice = "Check the address's spelling and your connection."


class ConnectError(FetchError):
    code = "cannot_connect"
    advice = "Check the address and whether the site is up. A site without HTTPS needs http:// in front."


class BrokenResponseError(FetchError):
    code = "broken_response"
    advice = "Try again later."


class TlsError(FetchError):
    code = "tls"
    advice = "If you trust the site, name its authority in the ca_file setting, or use --insecure."
    plain_hint = "The site's owner has to mend its certificate, or whoever runs Feedwright has to trust it."


class ProxyError(FetchError):
    code = "proxy"
    advice = "Check the proxy's address, port and password."


class FetchTimeoutError(FetchError):
    code = "timeout"
    advice = "Try again, or allow more time with --timeout."
    plain_hint = "The site may be slow or down. Try again later."


class TooLargeError(FetchError):
    code = "too_large"
    advice = "If this is the page that you meant, raise the max_content_bytes setting."
    plain_hint = "Use a shorter page of the site, or its feed."


class RedirectError(FetchError):
    code = "bad_redirect"
    advice = "Open the address in a browser and use the one where it ends up."
    plain_hint = advice


class BlockedAddressError(FetchError):
    code = "blocked_address"
    advice = "To allow it, add the host to the private_hosts setting."
    plain_hint = "Whoever runs Feedwright can allow this host."


class RobotsError(FetchError):
    code = "robots"
    advice = "If the site is yours or you have its permission, use --ignore-robots."
    plain_hint = "The site does not want robots there. Try another of its pages, or ask its owner."


class HostBusyError(FetchError):
    code = "host_busy"
    advice = "Try again later, or raise the max_host_wait setting."
    plain_hint = "Try again later."


class RenderError(FetchError):
    code = "render_failed"
    advice = "Try again, or try without --render."
    plain_hint = "Try again later, or try the site's feed."


class StatusError(FetchError):
    """The server answered with an error. `status` says which."""

    code = "http_status"

    @classmethod
    def of(cls, url: str, status: int, retry_after: float | None) -> StatusError:
        passing = status in PASSING_STATUSES
        hint = _STATUS_HINTS.get(status, "Try again later." if passing else "Check the address in a browser.")
        pause = f"It asks for a pause of {retry_after:.0f} seconds. " if retry_after else ""
        message = f"{url} answered {_status_name(status)}."
        error = cls(message, pause + hint, status=status, retry_after=retry_after, passing=passing)
        error.plain_hint = pause + _PLAIN_STATUS_HINTS.get(status, hint)
        return error


_STATUS_HINTS = {
    401: "It wants a login: pass --cookies, or --header 'Authorization: ...'.",
    403: "The site may refuse robots or want a login. Try --user-agent, or --cookies from your browser.",
    404: "Check the address: the page may have moved.",
    410: "The page is gone for good.",
    429: "Ask less often, or raise the per_host_delay setting.",
    451: "The site is not offered in your region.",
}
_PLAIN_STATUS_HINTS = {
    401: "It wants a login. A name and password can go in the address: https://name:password@example.org/feed.",
    403: "The site may refuse robots or want a login. Try its feed, if it has one.",
    429: "Ask this site less often.",
}


def _status_name(status: int) -> str:
    try:
        return f"{status} {HTTPStatus(status).phrase}"
    except ValueError:
        return str(status)


class ObstacleError(FetchError):
    """Something stands where the page should be."""

    cause: ClassVar[str]


class BotChallengeError(ObstacleError):
    code = "bot_challenge"
    cause = "shows a check against robots in place of the page"
    advice = "Pass it in your browser, then give that browser's --cookies and --user-agent."
    plain_hint = "The site keeps robots out. Try its feed, if it has one."


class ConsentWallError(ObstacleError):
    code = "consent_wall"
    cause = "asks for consent to cookies in place of the page"
    advice = "Answer in your browser, export its cookies and pass them with --cookies."
    plain_hint = "Try the site's feed, or a page of it that opens without the question."


class LoginWallError(ObstacleError):
    code = "login_wall"
    cause = "asks for a login"
    advice = "Sign in with your browser, export its cookies and pass them with --cookies."
    plain_hint = "Use a public page, or a private feed's address if the site offers one."


class ScriptShellError(ObstacleError):
    code = "javascript_shell"
    cause = "is empty until JavaScript fills it"
    advice = (
        "Use --render (in watch, the render setting), or give the address of the JSON that the page loads."
    )
    plain_hint = "Try the site's feed, or the address of the JSON that the page loads."


def obstacle_error(obstacle: str, url: str, status: int | None = None) -> ObstacleError:
    """The error for what `page.obstacles.find_obstacle` found."""
    kind = next(kind for kind in ObstacleError.__subclasses__() if kind.code == obstacle)
    return kind(f"{url} {kind.cause}.", status=status)
