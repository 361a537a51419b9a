"""Failures as `application/problem+json` (RFC 9457)."""

from __future__ import annotations

import logging
import math
from dataclasses import dataclass, field
from http import HTTPStatus

from starlette.responses import JSONResponse, Response

from feedwright.model.errors import ContentError, FeedwrightError, InputError, MissingExtraError
from feedwright.model.fetch_errors import FetchError
from feedwright.model.secrets import redact
from feedwright.store import StoreError

log = logging.getLogger(__name__)

_STATUS_BY_CODE = {
    "blocked_address": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "no_such_source": 404,
    "no_such_message": 404,
    "no_such_channel": 404,
    "channel_conflict": 409,
    "edit_conflict": 409,
    "no_such_topic": 404,
    "duplicate_topic": 409,
    "duplicate_source": 409,
    "crawl_running": 409,
    "body_too_large": 413,
    "rate_limited": 429,
    "source_failed": 502,
    "busy": 503,
}
_STATUS_BY_KIND = (
    (InputError, 400),
    (MissingExtraError, 501),
    (FetchError, 502),
    (ContentError, 502),
    (StoreError, 503),
)
_RETRY_SECONDS = 15


class UnauthorizedError(FeedwrightError):
    code = "unauthorized"


class ForbiddenError(FeedwrightError):
    code = "forbidden"


class NotFoundError(FeedwrightError):
    code = "not_found"


class UnknownHostError(InputError):
    code = "unknown_host"


class BodyTooLargeError(InputError):
    code = "body_too_large"


class RateLimitedError(FeedwrightError):
    code = "rate_limited"

    def __init__(self, wait: float) -> None:
        self.seconds = math.ceil(wait)
        super().__init__("This client has made too many requests.", f"Try again in {self.seconds} s.")


@dataclass(frozen=True, slots=True)
class Problem:
    status: int
    code: str
    detail: str
    hint: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    is_wait: bool = False
    """A site has only asked to be left alone for a while."""

    @classmethod
    def of(cls, error: FeedwrightError) -> Problem:
        by_kind = (status for kind, status in _STATUS_BY_KIND if isinstance(error, kind))
        status = _STATUS_BY_CODE.get(error.code) or next(by_kind, 500)
        headers = {}
        if isinstance(error, RateLimitedError):
            headers["Retry-After"] = str(error.seconds)
        elif status == HTTPStatus.SERVICE_UNAVAILABLE:
            headers["Retry-After"] = str(_RETRY_SECONDS)
        elif status == HTTPStatus.UNAUTHORIZED:
            headers["WWW-Authenticate"] = "Bearer"
        if isinstance(error, StoreError):
            # Its message names the database's file or host, and any reader may be asking.
            log.error("%s", error.message, extra={"code": error.code, "hint": error.hint})
            return cls(status, error.code, "The database failed.", "The server's log says why.", headers)
        is_wait = isinstance(error, FetchError) and error.is_wait
        return cls(status, error.code, redact(error.message), error.remedy, headers, is_wait)

    @property
    def title(self) -> str:
        return HTTPStatus(self.status).phrase

    def response(self, request_id: str) -> Response:
        body = {
            "type": "about:blank",
            "title": self.title,
            "status": self.status,
            "detail": self.detail,
            "code": self.code,
            "hint": self.hint,
            "request_id": request_id,
        }
        return JSONResponse(body, self.status, self.headers, media_type="application/problem+json")
