import json

from click.testing import CliRunner

from feedwright.cli import main
from tests.support.feed_sites import SITES, declare, install, page, rss


def add(*arguments):
    result = CliRunner().invoke(main, ["sources", "add", *arguments], catch_exceptions=False)
    (source,) = json.loads(CliRunner().invoke(main, ["sources", "list", "-f", "json"]).stdout)
    return source["url"], result.output


def test_a_bare_host_becomes_its_feed(origin):
    install(origin, SITES["link element"].routes)
    url, said = add(f"{origin.host}:{origin.port}")
    assert url == origin.url("/news.xml")
    assert "own feed" in said


def test_a_site_with_no_feed_is_watched_at_its_news_page(origin):
    install(origin, SITES["no feed, but a news page"].routes)
    url, said = add(origin.url())
    assert url == origin.url("/stadt/neuigkeiten")
    assert "news page" in said
    assert len(CliRunner().invoke(main, ["watch", "--once"]).stdout.splitlines()) == 5


def test_as_is_makes_no_request(origin):
    assert (add(origin.url(), "--as-is")[0], origin.requests) == (origin.url(), [])


def test_an_address_that_fails_is_saved_with_a_warning(origin):
    url, said = add(origin.url("/gone"))
    assert url == origin.url("/gone")
    assert "404" in said


def test_headers_do_not_move_to_another_origin(origin, other_origin):
    install(origin, {"/": page(head=declare(other_origin.url("/a")))})
    install(other_origin, {"/a": rss("Main")})
    assert add(origin.url(), "--header", "X-Key: 1")[0] == origin.url()


def test_a_feed_that_robots_txt_forbids_is_named_and_left_alone(origin):
    install(origin, SITES["link element"].routes)
    origin.serve("/robots.txt", "User-agent: *\nDisallow: /news.xml\n")

    scanned = CliRunner().invoke(main, ["scan", origin.url()]).output
    url, added = add(origin.url())

    assert (url, origin.hits("/news.xml")) == (origin.url(), [])
    for said in (scanned, added):
        assert f"robots.txt forbids its feed {origin.url('/news.xml')}" in said
        assert "--ignore-robots" in said
        assert "has no feed" not in said and "No feed was found" not in said
