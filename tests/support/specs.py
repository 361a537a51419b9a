"""Reading the test pages with a spec, a hint or a memory."""

from feedwright.extraction.request import ReadRequest
from feedwright.extraction.spec import Bridge, Memory, parse_spec
from feedwright.extraction.strategies import read_response
from feedwright.model.response import Response
from feedwright.settings import Settings
from tests.support.listings import NOW, URL


def guided(html, url=URL, *, bridge=None, settings=None, **told):
    bridges = (Bridge("own", (url.split("/")[2],), "*", bridge),) if bridge else ()
    request = ReadRequest(
        url, settings or Settings(), plugins=(), bridges=bridges, **{"learn": "learned" in told} | told
    )
    return read_response(request, Response(url=url, body=html.encode(), fetched_at=NOW))


def memory_of(learned):
    return Memory.from_json(learned.memory)


def repair_of(html, text):
    return parse_spec(guided(html, spec=parse_spec(text), explain=True).report.repair_yaml)


def with_spec(html, text, url=URL):
    return guided(html, url, spec=parse_spec(text))


def column(extraction, name):
    return [item.get(name) for item in extraction.feed["items"]]


def warnings(extraction):
    return " ".join(extraction.feed["provenance"]["warnings"])


def card(s):
    return (
        f'<article class="card"><img src="/img/{s.number}.jpg" alt=""><h2>{s.anchor}</h2>'
        f'<span class="date">{s.shown}</span><p>{s.teaser}</p></article>'
    )
