"""Reading the test pages under guidance."""

from feedwright.extraction.content import read_content
from feedwright.extraction.spec import Guidance, parse_spec
from feedwright.model.options import ReadOptions
from tests.support.listings import NOW, URL


def guided(html, url=URL, **guidance):
    return read_content(html.encode(), url, None, ReadOptions(now=NOW), Guidance(**guidance))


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
