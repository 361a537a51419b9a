"""A fetcher whose requests are answered by a function, for addresses or clocks that no server could have."""

from feedwright.fetch.fetcher import Fetcher
from feedwright.fetch.transport import Answer
from feedwright.model.response import Response


class _Wire:
    def __init__(self, answer, clock):
        self._answer, self._clock = answer, clock

    async def exchange(self, method, url, headers, body, options, on_head=None):
        status, fields, text = self._answer(url, headers, body)
        response = Response(
            url=url, status=status, headers=fields, body=text.encode(), fetched_at=self._clock()
        )
        return Answer(response, [])

    async def close(self):
        pass


def wired_fetcher(answer, clock, pacer=None):
    """`answer(url, headers, body)` gives a status, headers in lower case and a text. No socket is opened."""
    fetcher = Fetcher(pacer)
    fetcher._transport = _Wire(answer, clock)
    return fetcher
