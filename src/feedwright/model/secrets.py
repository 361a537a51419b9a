"""Keep credentials out of messages and logs."""

from __future__ import annotations

import re
from collections.abc import Iterable

MASK = "***"
# Masking a shorter value would garble ordinary words.
_SHORTEST_SECRET = 6
_USER_INFO = re.compile(r"(?<=://)[^/?#\s]*@")
_SECRET_PARAMETER = re.compile(
    r"([?&;][\w.-]{0,40}?(?:token|key|secret|passw(?:or)?d|pass|sig|signature|auth|jwt)=)([^&#\s'\"]+)",
    re.IGNORECASE,
)
# `sortkey=date`, `key=1042` and `bypass=1` are no secrets, though `api_key` and `pass` always are.
_ORDINARY_PARAMETER = re.compile(
    r".(?!(?i:[\w.-]*(?:api|access|auth|secret|private|feed|user|license)[_.-]?key)=)"
    r"(?i:[\w.-]*key|[\w.-]*[a-z](?:pass|sig|auth))=(?:\d{1,5}|[a-z]{1,5}|(?<=(?i:sortkey)=)[a-z_]+)"
)
_ADDRESS = re.compile(r"""(https?://[^/?#\s]*)([^\s'"<>]*)""", re.IGNORECASE)
# A path segment or a parameter's value. One named like `channel_id` is a public name.
_PIECE = re.compile(r"(?<=[/=?])(?<!_id=)[\w%+~-]++(?:\.[\w-]{8,}+)*+", re.ASCII)
_AFTER_TELLING_SEGMENT = re.compile(
    r"(/(?:private|secret|token|key|auth)/)(?!(?:feeds?|rss|atom|index)\b)[\w%+~-]+", re.IGNORECASE
)
_WORD_OR_NUMBER = re.compile(
    r"(?:[a-z]{1,24}|(?:[A-Z]?[a-z]{2,24}+)++|[A-Z]{1,8})\d{0,4}|\d{0,14}|\d{1,4}[a-z]+"
)
_SHORTEST_TOKEN = 8


def redact(text: str, secrets: Iterable[str] = ()) -> str:
    """`text` without the given secrets, and without the passwords and tokens of any address in it."""
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, MASK)
    return _SECRET_PARAMETER.sub(_without_value, _USER_INFO.sub("", text))


def _without_value(parameter: re.Match[str]) -> str:
    return parameter[0] if _ORDINARY_PARAMETER.fullmatch(parameter[0]) else parameter[1] + MASK


def mask_address(text: str) -> str:
    """Like `redact`, and also without any part of an address that reads as a token and not as words.

    It cannot see a secret made of words, so what is made for others names no polled feed at all.
    """
    return _ADDRESS.sub(lambda address: address[1] + _masked(address[2]), redact(text))


def _masked(path_and_query: str) -> str:
    rest = _AFTER_TELLING_SEGMENT.sub(rf"\1{MASK}", path_and_query)
    return _PIECE.sub(lambda piece: MASK if _is_token(piece[0]) else piece[0], rest)


def _is_token(piece: str) -> bool:
    parts = re.split(r"[-_+~.]|%[0-9a-fA-F]{2}", piece)
    odd = sum(len(part) for part in parts if not _WORD_OR_NUMBER.fullmatch(part))
    return odd >= _SHORTEST_TOKEN
