"""Reading a response that the caller holds."""

from __future__ import annotations

from feedwright.extraction.request import ReadRequest
from feedwright.extraction.strategies import Extraction as Result
from feedwright.extraction.strategies import read_response
from feedwright.model.addresses import without_credentials
from feedwright.model.feed import Feed
from feedwright.model.response import Response
from feedwright.settings import Settings

__all__ = ["Result", "feed_of", "held_response", "read_response"]


def held_response(content: bytes, url: str) -> Response:
    """For a page that the user saved or fetched."""
    return Response(url=without_credentials(url), body=content)


def feed_of(response: Response, settings: Settings) -> Feed:
    """Raises if the bytes are no page, or if they give no items and an obstacle explains that."""
    result = read_response(ReadRequest(response.url, settings), response)
    if result.failure:
        raise result.failure
    return result.feed
