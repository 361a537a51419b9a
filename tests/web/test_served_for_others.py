"""What a served feed tells a reader, and what it keeps from them."""

import pytest

from feedwright.formats import FORMATS
from tests.support.origin import Origin
from tests.support.server import entries, feed, save, serving

SHOW = """<rss version="2.0"><channel><title>Bees</title><itunes:image href="https://example.org/cover.jpg"/>
<item><title>Bonus</title><itunes:duration>90</itunes:duration></item></channel></rss>"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Origin() as origin, serving(tmp_path_factory.mktemp("others")) as server:
        source = save(server, origin.serve("/heron/rss", SHOW), tags=["shows"])
        server.get(source["feed_url"])
        yield origin, server, source["feed_url"], server.get("/api/tags").json()[0]["feed_url"]


def test_no_document_names_the_polled_feed(served):
    origin, server, source, tag = served
    direct = feed(origin.serve("/heron/7c1e90aa42f3", SHOW))
    paths = [f"{path}?format={name}" for path in (source, tag) for name in FORMATS]

    for answer in map(server.get, [*paths, "/feeds.opml", direct]):
        assert "Bees" in answer.text or "Bonus" in answer.text
        assert "heron" not in answer.text


def test_a_podcast_survives_the_store_and_a_tag_names_its_sources(served):
    _, server, source, tag = served

    assert '<itunes:image href="https://example.org/cover.jpg"/>' in server.get(f"{source}?format=rss").text
    assert [(one.source.title, one.itunes_duration) for one in entries(server.get(tag))] == [("Bees", "90")]


def test_the_page_offers_the_address_and_invents_no_date(served):
    _, server, source, _ = served

    page = server.get(source, {"Accept": "text/html"}).text

    assert f'value="{source}"' in page
    assert "<time" not in page
