import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from feedwright.page import Page
from tests.support.chromium import require_chromium
from tests.support.listings import card, each
from tests.support.news import titles
from tests.support.stories import rss, stories
from tests.support.town import NOTICES, extracted, headline, headlines, output, run, town_page

FEED_LINK = '<link rel="alternate" type="application/rss+xml" title="All news" href="/feed?a=1&amp;b=2">'
SHELL = "<div id=root></div><script>root.innerHTML = %s</script>" % json.dumps(town_page())  # noqa: UP031


@pytest.fixture
def url(origin):
    origin.serve("/feed", rss(stories(1)))
    origin.serve("/news?page=2", town_page(range(6, 9)))
    return origin.serve("/news", town_page(head=FEED_LINK, next_href="/news?page=2"))


def report_on(*arguments):
    return output("explain", *arguments, "-f", "json")


def test_the_report_says_what_won_and_why(url, origin):
    report = report_on(url)
    winner, rival = report["clusters"][:2]
    assert (winner["chosen"], winner["links"], winner["dates"], rival["chosen"]) == (True, 6, 6, False)
    assert (winner["samples"][0], rival["samples"][0]) == (headline(0), NOTICES[0])
    assert winner["score"] > rival["score"]
    assert winner["strengths"][0] in report["verdict"]
    assert rival["weaknesses"][0] in report["verdict"]
    assert [(one["strategy"], one["status"]) for one in report["attempts"]] == [
        ("native", "skipped"),
        ("links", "success"),
    ]
    assert report["declared_feeds"] == [{"url": origin.url("/feed?a=1&b=2"), "title": "All news"}]
    assert report["spec_yaml"] == run("analyze", url).stdout
    assert titles(report) == extracted(url)
    text = run("explain", url).stdout
    assert all(part in text for part in (*report["hints"], NOTICES[0], "All news", "version: 2"))


def test_a_taught_list_is_the_one_marked_as_taken(url):
    report = report_on(url, "--example", NOTICES[0])
    assert [one["samples"][0] for one in report["clusters"] if one["chosen"]] == [NOTICES[0]]
    assert report["attempts"][-1]["strategy"] == "hint"


def test_every_hint_does_what_it_says(url, origin, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    origin.serve("/robots.txt", "User-agent: *\nDisallow: /", content_type="text/plain")
    report = report_on(url, "--ignore-robots", "--no-cache")
    results = {
        reason: run(*shlex.split(hint)[1:])
        for reason, hint in zip(report["hint_reasons"], report["hints"], strict=True)
    }
    assert [result.exit_code for result in results.values()] == [0] * len(results)

    def items_after(words):
        return titles(
            json.loads(next(result for reason, result in results.items() if words in reason).stdout)
        )

    assert items_after("feed of its own") == ["Harbour story number 1"]
    assert items_after("list 2 instead") == NOTICES
    assert items_after("next pages") == headlines(range(9))
    assert (tmp_path / "127.0.0.1.yaml").read_text() == report["spec_yaml"]


def test_a_shell_takes_a_hint_as_text_whatever_the_page_says(tmp_path):
    notices = ['--help it\'s "$(touch made)" `touch made`; !! \\ *', *NOTICES[2:]]
    saved = tmp_path / "my page's.html"
    saved.write_text(town_page(notices=notices).replace("/notices/", "/notices/x").replace('--he"', '"'))
    hint = next(
        one for one in report_on("--file", saved, "--base-url", "town.example")["hints"] if "touch" in one
    )
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        hint, shell=True, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, check=True
    )
    assert titles(json.loads(done.stdout)) == notices
    assert not (tmp_path / "made").exists()


def test_secrets_stay_out_of_a_report(url):
    result = run("explain", url.replace("//", "//ann:hunter2-long@"), "--header", "X-Key: open-sesame")
    assert headline(0) in result.stdout
    assert "hunter2" not in result.output
    assert "open-sesame" not in result.output


def test_page_text_stays_text_in_the_web_page_and_the_terminal(origin):
    attack = "&lt;script&gt;alert(1)&lt;/script&gt; &#27;[31m and more words"
    page = town_page(notices=[*NOTICES, attack]).replace(headline(0), attack)
    url = origin.serve("/", page.replace('class="story"', 'class="&lt;img&gt;"'))
    document = Page(run("explain", url, "-f", "html").stdout, url).document
    assert not document.select("script, img, link, [src]")
    assert "<script>alert(1)</script>" in document.select_one("td a").text
    assert "\x1b" not in run("explain", url, color=True).stdout


def test_extract_explains_on_standard_error(url):
    plain = run("extract", url, "--no-cache").stdout
    as_text, as_json = (run("extract", url, "--no-cache", flag) for flag in ("--explain", "--explain-json"))
    assert as_text.stdout == as_json.stdout == plain
    assert "Lists considered" in as_text.stderr
    assert titles(json.loads(as_json.stderr)) == headlines(range(6))


@pytest.mark.parametrize(
    ("body", "strategy"),
    [
        (rss(stories(1, 2)), "native"),
        (
            {"news": [{"title": headline(n), "url": f"/news/{n}", "date": "2026-03-01"} for n in range(4)]},
            "json",
        ),
        ("<title>About</title><p>We are a small town by the sea, and have been for some time.</p>", None),
    ],
)
def test_other_kinds_of_page_are_explained_too(origin, body, strategy):
    report = report_on(origin.serve("/", body))
    assert [one["strategy"] for one in report["attempts"] if one["status"] == "success"] == [strategy] * bool(
        strategy
    )
    assert bool(report["items"]) == bool(strategy)


def test_a_shell_is_explained_as_a_failure_and_rendered_on_request(origin, monkeypatch):
    url = origin.serve("/app", SHELL)
    result = run("explain", url, "-f", "json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["error"]["code"]) == (1, "javascript_shell")
    assert report["hints"][0] == f"feedwright explain {url} --render"
    assert run("extract", url, "--explain").exit_code == 1

    monkeypatch.setenv("FEEDWRIGHT_CHROMIUM_PATH", str(require_chromium()))
    monkeypatch.setenv("FEEDWRIGHT_CHROMIUM_SANDBOX", "no")
    assert extracted(url, "--render") == headlines(range(6))
    monkeypatch.setenv("FEEDWRIGHT_RENDER_FALLBACK", "yes")
    monkeypatch.setenv("FEEDWRIGHT_CHROMIUM_PATH", "/no/browser/is/needed")
    assert output("extract", url)["provenance"]["source"] == "rendered"
    assert output("extract", origin.serve("/plain", town_page()))["provenance"]["source"] == "url"


def test_a_lists_place_is_the_first_reason_against_it(origin):
    names = ("Services for residents", "Working at the harbour", "Our history and heritage")
    menu = "".join(f"<p><a href='/{name.replace(' ', '-')}'>{name}</a></p>" for name in names)
    report = report_on(origin.serve("/plain", f"<header><div>{menu}</div></header><div>{each(card)}</div>"))
    assert report["clusters"][1]["weaknesses"][0] == "in the header"
