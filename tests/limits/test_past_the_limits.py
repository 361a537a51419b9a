"""Past each limit of docs/reference/limits.md the command says so, within caps on its memory and time."""

import json
import zlib

import pytest

from tests.support.capped import MEMORY_BYTES, extract_saved, run_capped
from tests.support.news import TITLES, news_page, titles
from tests.support.origin import Reply

MEBIBYTE = 1024 * 1024
ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


def rss(items, doctype=""):
    return f'<!DOCTYPE rss [{doctype}]><rss version="2.0"><channel>{items}</channel></rss>'


def assert_refused(result, cause):
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr
    assert len(result.stderr) < 1000


@pytest.fixture
def save(tmp_path):
    def save(text, name="file"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


def test_a_compression_bomb_larger_than_the_memory(origin):
    packer = zlib.compressobj(wbits=31)
    first, later = (packer.compress(bytes(MEBIBYTE)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    bomb = first + later * (5 * MEMORY_BYTES // MEBIBYTE)
    url = origin.serve("/", bomb, headers={"Content-Encoding": "gzip"})
    assert_refused(run_capped("extract", url), "max_content_bytes")


def test_endless_redirects(origin):
    origin.handle("*", lambda request: Reply(status=302, headers={"Location": f"{request.path}x"}))
    assert_refused(run_capped("extract", origin.url("/x"), "--ignore-robots"), "more than 5 redirects")
    assert len(origin.requests) == 6


def test_an_endless_file():
    assert_refused(extract_saved("/dev/zero"), "limit of 10,485,760 bytes")
    assert_refused(run_capped("batch", "--urls-file", "/dev/zero"), "limit of 67,108,864 bytes")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param(ALIASES, "aliases repeat more than 100,000 values", id="aliases"),
        pytest.param(f"a: &a {'x' * 50_000}\nb: [{'*a,' * 1000}]", "10,000,000 characters", id="long-alias"),
        pytest.param("[" * 100_000, "nested more than 50 deep", id="nesting"),
        pytest.param("#" * (MEBIBYTE + 1), "limit of 1,048,576 bytes", id="size"),
        pytest.param(f"items: {{selector: {'a ' * 3000}}}", "limit of 4,000 characters", id="selector"),
        pytest.param(
            "items:\n  selector: //a[count(following::a[count(following::a) > 1]) > 1]",
            "line 2: items.selector: the selector searches with 'following::' inside 2 nested conditions",
            id="xpath",
        ),
        pytest.param(f"items: {{link_pattern: {'a' * 1001}}}", "1,000", id="regex"),
    ],
)
def test_a_spec(save, text, cause):
    assert_refused(extract_saved(save(news_page(), "page"), "--spec", save(text)), cause)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param(
            rss(f"<title>{'&a;' * 10_000}</title>", f'<!ENTITY a "{"x" * 200}">'), "entities", id="entities"
        ),
        pytest.param(
            '{"version": "https://jsonfeed.org/version/1", "items": ' + "[" * 200_000, "nested", id="json"
        ),
    ],
)
def test_a_feed(save, text, cause):
    assert_refused(extract_saved(save(text)), cause)


def test_entities_that_would_multiply_stay_as_they_are_written(save):
    feed = save(rss("<item><title>&e12;</title></item>", f'<!ENTITY e0 "ha">{ENTITIES}'))
    assert titles(json.loads(extract_saved(feed).stdout)) == ["&e12;"]


def test_deep_markup_and_json_cost_no_story(save):
    deep_json = (
        f'<script type="application/ld+json">{"[" * 50_000}</script><script>a = {"[{a:" * 50_000}</script>'
    )
    page = save(news_page() + deep_json + "<div>" * 20_000)
    assert titles(json.loads(extract_saved(page).stdout)) == TITLES


def test_patterns_that_would_backtrack_for_years(save):
    stories = [(f"story-{n}", "a" * 200 + f"{n}!", None) for n in range(1000)]
    spec = "version: 2\nitems:\n  selector: article:not(:has(~ * ~ * ~ * ~ aside))\nfields: {title: h2}"
    result = extract_saved(save(news_page(stories), "page"), "-s", save(spec), "--exclude", "/^(a+)+$/")
    assert len(json.loads(result.stdout)["items"]) == len(stories)


def test_a_feed_with_too_many_items_keeps_the_newest(save):
    old = "".join(f"<item><title>{n}</title></item>" for n in range(10_000))
    result = extract_saved(save(rss(f"{old}<item><title>New</title><pubDate>2026-03-01</pubDate></item>")))
    assert titles(json.loads(result.stdout)) == [*map(str, range(9999)), "New"]
    assert "Of 10,001 items only the newest 10,000 were kept" in result.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param("\n" * 300_000 + "ab." * 200_000, "line 300001", id="lines"),
        pytest.param(f"<opml></opml>{'<outline ' * 50_000}", "never closed", id="open-tags"),
        pytest.param("sources:\n" + "- a.example\n" * 700_000, "limit of 8,388,608 characters", id="yaml"),
    ],
)
def test_a_list(save, tmp_path, text, cause):
    assert_refused(run_capped("batch", "--urls-file", save(text), "-d", tmp_path), cause)


def test_a_source_below_any_number_of_folders(save):
    opml = f"<opml>{'<outline>' * 100_000}<outline xmlUrl='https://example.org/feed.xml'/></opml>"
    assert run_capped("sources", "import", "--as-is", save(opml)).returncode == 0
    assert "example.org/feed.xml" in run_capped("sources", "list").stdout


def test_unclosed_tags_that_would_make_fifty_million_elements(origin):
    opened = "".join(f"<b class=c{n}>" for n in range(30))
    url = origin.serve("/", f"<!doctype html><p>{opened}" + "<p>x" * 2_400_000)

    assert_refused(run_capped("extract", url), "more than 250,000 elements")
