import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from feedwright.cli import main
from feedwright.fetch.fetcher import Fetcher
from feedwright.fetch.options import FetchOptions
from feedwright.model.fetch_errors import RedirectError
from feedwright.pipeline.full_text import fetch_article
from feedwright.pipeline.pages import PageLoader
from feedwright.settings import Settings
from tests.support.articles import PARAGRAPHS, TEXT, TITLE, paragraphs, story_page
from tests.support.origin import Origin, Reply

OPENING, ENDING = paragraphs(PARAGRAPHS[:2]), paragraphs(PARAGRAPHS[2:])
FIRST_HALF = "\n\n".join(PARAGRAPHS[:2])
LEAVING = (
    "<p>You are now leaving our website. We are not responsible for the content of other sites, "
    "and their privacy rules may differ from ours.</p>"
)


def run(url, *arguments):
    return CliRunner().invoke(main, ["article", url, *arguments])


def fetched(url, *arguments):
    result = run(url, *arguments)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize(
    ("first", "second", "pager"),
    [
        ("/ferry/", "/ferry/2/", '<p>Pages: 1 <a href="{}">2</a></p>'),
        ("/ferry?utm_source=rss", "/ferry?page=2", '<link rel="next" href="{}">'),
        ("/ferry/page/1", "/ferry/page/2", '<p><a href="{}">Next »</a></p>'),
        ("/ferry-17.html", "/ferry-17-2.html", '<nav><a href="{}">Nächste Seite</a></nav>'),
        ("/ferry", "/ferry/seite-2", '<nav><a href="{}">Was die Karten kosten</a></nav>'),
        ("/show.php?id=7", "/show.php?id=7&p=2", '<nav><a href="{}">次へ</a></nav>'),
        ("/ferry", "/ferry?page=1", '<ul class="pager"><li>1<li><a href="{}">2</a></ul>'),
        ("/a/81f", "/a/c07", '<p><a href="{}">Next page</a></p>'),
    ],
)
def test_a_storys_pages_are_joined(origin, first, second, pager):
    pages = {
        first: story_page(OPENING + pager.format(second), title=f"{TITLE} (1/2)"),
        second: story_page(paragraphs(PARAGRAPHS[:1]) + ENDING, title=f"{TITLE} - Page 2"),
    }
    serve(origin, pages)
    article = fetched(origin.url(first))
    assert (article["title"], article["content"]) == (TITLE, TEXT)
    assert article["word_count"] == len(TEXT.split())


def serve(origin, pages):
    for path in {address.partition("?")[0] for address in pages}:
        origin.handle(path, lambda request: Reply(pages[request.target]))


@pytest.mark.parametrize(
    ("first", "second", "link"),
    [
        ("/story/1", "/story/2", '<a rel="next" href="{}">Next</a>'),
        ("/story/1", "/story/2", '<a href="{}">Next page</a>'),
        ("/ferry/", "/ferry-2/", '<a rel="next" href="{}">Next</a>'),
        ("/?p=1", "/?p=2", '<a rel="next" href="{}">Next</a>'),
        ("/ferry/", "/ferry/2/", '<a rel="next" href="{}">Next story</a>'),
        ("/ferry/", "/ferry/?page=2", '<div class="comments"><a href="{}">2</a></div>'),
    ],
)
def test_the_next_story_is_no_next_page(origin, first, second, link):
    other = story_page(ENDING, title="Herring are back")
    serve(origin, {first: story_page(OPENING, after=link.format(second)), second: other})
    assert fetched(origin.url(first))["content"] == FIRST_HALF


def test_a_last_page_may_be_one_sentence(origin):
    origin.serve("/ferry/2", story_page("<p>The first boat leaves at nine.</p>"))
    url = origin.serve("/ferry", story_page(after='<a href="/ferry/2">2</a>'))
    assert fetched(url)["content"] == f"{TEXT}\n\nThe first boat leaves at nine."


def test_a_page_that_fails_is_named_and_linked(origin):
    result = run(origin.serve("/ferry", story_page(after='<a href="/ferry/2">2</a>')))
    article = json.loads(result.stdout)
    assert article["content"] == TEXT
    assert article["content_html"].endswith(f'<a href="{origin.url("/ferry/2")}">[…]</a></p>')
    assert "404" in result.stderr


def test_endless_pages_end(origin):
    for number in range(1, 33):
        body = f"<p>Day {number}. {PARAGRAPHS[0]}</p>"
        origin.serve(f"/log/page/{number}", story_page(body, after=f'<a href="{number + 1}">Next</a>'))
    assert fetched(origin.url("/log/page/1"))["content"].count("Day ") == 30
    assert not origin.hits("/log/page/31")


@pytest.mark.parametrize(
    ("wrapper", "headers"),
    [
        ("", {"Refresh": "0; url={}"}),
        ('<noscript><meta http-equiv="refresh" content="0;URL=\'{}\'"></noscript>', {}),
        ('<meta http-equiv="refresh" content="10; url={}">' + LEAVING * 2, {}),
        ('<script>window.location.href = "{}";</script>', {}),
        ("<script>var to = '{}'; setTimeout(function () {{ location.replace(to) }}, 900)</script>", {}),
        (LEAVING + '<a href="{}">Go on</a>', {}),
        ('<frameset><frame src="{}"></frameset>', {}),
    ],
)
def test_a_redirect_page_is_followed(origin, wrapper, headers):
    story = origin.serve("/story", story_page())
    headers = {name: value.format(story) for name, value in headers.items()}
    article = fetched(origin.serve("/out", wrapper.format(story), headers=headers) + f"?to={story}")
    assert (article["url"], article["content"]) == (story, TEXT)


@pytest.mark.parametrize(
    "head",
    [
        '<noscript><meta http-equiv="refresh" content="0; url=/away"></noscript>',
        '<meta http-equiv="refresh" content="600; url=/away">',
        "<script>if (innerWidth < 500) location.href = '/away'</script>",
        "<script>function leave() { location.href = '/away' }</script>",
    ],
)
def test_a_short_story_is_no_redirect_page(origin, head):
    assert fetched(origin.serve("/story", story_page(OPENING, head=head)))["content"] == FIRST_HALF
    assert not origin.hits("/away")


def test_a_ring_of_redirect_pages_is_named(origin):
    origin.serve("/b", "<script>location = '/a'</script>")
    result = run(origin.serve("/a", "<script>location = '/b'</script>"))
    assert (result.exit_code, "one redirect page to another" in result.stderr) == (1, True)


def test_a_redirect_page_cannot_lead_to_another_private_host(origin):
    with Origin("127.0.0.2") as other:
        story = other.serve("/story", story_page())
        assert run(origin.serve("/out", f"<script>location = '{story}'</script>")).exit_code == 1
        assert not other.requests


async def test_a_redirect_page_does_not_lead_a_crawl_astray(origin):
    url, settings = origin.serve("/out", "<script>location = '/away'</script>"), Settings()
    options = FetchOptions.from_settings(settings).for_source(url, typed=True)
    options = replace(options, may_redirect_to=lambda address: False)
    async with Fetcher() as fetcher:
        with pytest.raises(RedirectError, match="outside the crawl"):
            await fetch_article(PageLoader(fetcher), url, options, settings)
    assert not origin.hits("/away")


def test_credentials_do_not_come_back_from_another_origin(origin):
    story = origin.serve("/story", story_page())
    with Origin() as other:
        back = other.serve("/back", f"<script>location = '{story}'</script>")
        url = origin.serve("/out", f"<script>location = '{back}'</script>")
        assert fetched(url.replace("//", "//ann:secret@"))["content"] == TEXT
    sent = {r.path for r in origin.requests + other.requests if "authorization" in map(str.lower, r.headers)}
    assert sent - {"/robots.txt"} == {"/out"}
