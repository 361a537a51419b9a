import json
import os
import subprocess
import sys

import feedparser
import pytest
from click.testing import CliRunner

from feedwright import __version__
from feedwright.cli import main
from feedwright.formats import FORMATS
from tests.support.news import STORIES, TITLES, news_page, titles


def run(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def shown(result):
    assert result.exit_code == 0, result.stderr
    return titles(json.loads(result.stdout))


@pytest.fixture
def url(origin):
    return origin.serve("/news", news_page())


@pytest.fixture
def saved(tmp_path):
    (tmp_path / "page.html").write_text(news_page(), "utf-8")
    return "extract", "--file", str(tmp_path / "page.html"), "--base-url", "town.example/news"


@pytest.mark.parametrize("fmt", ["rss", "ATOM"])
def test_a_bare_address_gives_a_feed_that_a_reader_reads(url, origin, fmt):
    result = run("extract", url.removeprefix("http://"), "-f", fmt)
    entries = feedparser.parse(result.stdout_bytes).entries
    assert [(e.title, e.link) for e in entries] == [(title, f"{url}/{slug}") for slug, title, _ in STORIES]
    assert (result.exit_code, result.stderr) == (0, "")


@pytest.mark.parametrize("fmt", FORMATS)
def test_a_file_gets_the_same_bytes_as_standard_output(saved, tmp_path, fmt):
    assert run(*saved, "-f", fmt, "-o", tmp_path / "out").stdout == ""
    assert (tmp_path / "out").read_bytes() == run(*saved, "-f", fmt).stdout_bytes


def test_standard_input():
    assert shown(run("extract", "--file", "-", "--base-url", "town.example", input=news_page())) == TITLES


@pytest.mark.parametrize(
    ("flags", "numbers"),
    [
        ("-n 2", [0, 1]),
        ("--since 2026-03-04", [0, 1]),
        ("--since 2026-03-01 --until 2026-03-05", [0, 1, 2, 3, 4]),
        ("--until 2026-03-05 --timezone europe/paris", [1, 2, 3, 4]),
        ("--include harbour --include /^youth/", [0, 3, 4]),
        ("--query harbours|yout*", [0, 3, 4]),
        ("--exclude title:harbour -n 2", [1, 2]),
    ],
)
def test_filters(saved, flags, numbers):
    assert shown(run(*saved, *flags.split())) == [TITLES[number] for number in numbers]


def test_undated_listings(origin, monkeypatch):
    url = origin.serve("/", news_page([(slug, title, None) for slug, title, _ in STORIES]))
    assert shown(run("extract", url)) == TITLES
    assert shown(run("extract", url, "--no-undated")) == []
    assert "for want of a date" in run("extract", url, "--since", "2026-01-01").stderr
    monkeypatch.setenv("FEEDWRIGHT_UNDATED_FALLBACK", "no")
    assert (shown(run("extract", url)), shown(run("extract", url, "--undated"))) == ([], TITLES)


def test_several_addresses_merge_and_a_failure_loses_no_other(origin):
    urls = origin.serve("/a", news_page(STORIES[1:])), origin.serve("/b", news_page(STORIES[:4]))
    assert shown(run("extract", *urls, urls[0])) == TITLES
    result = run("extract", origin.url("/missing"), *urls)
    assert (result.exit_code, titles(json.loads(result.stdout))) == (1, TITLES)
    assert "/missing answered 404" in result.stderr


def test_network_flags_outrank_the_file(url, origin, tmp_path):
    origin.serve("/robots.txt", "User-agent: *\nDisallow: /")
    (tmp_path / "c.yaml").write_text("user_agent: File/1\nextra_headers: {X-A: file, X-B: file}")
    (tmp_path / "jar").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tseen\t1")
    assert "--ignore-robots" in run("extract", url).stderr
    flags = ["--ignore-robots", "--user-agent", "Flag/1", "--header", "x-b: flag", "--language", "nl"]
    result = run(
        "extract", url, *flags, "--timeout", "1m", "-c", tmp_path / "c.yaml", "--cookies", tmp_path / "jar"
    )
    sent = origin.hits("/news")[0].headers
    assert [sent[name] for name in ("User-Agent", "X-A", "X-B", "Cookie")] == [
        "Flag/1",
        "file",
        "flag",
        "seen=1",
    ]
    assert json.loads(result.stdout)["language"] == "nl"


@pytest.mark.parametrize(
    ("flags", "code", "message"),
    [
        ("", 1, "No address was given"),
        ("page.html", 1, "--file"),
        ("--file page.html", 1, "--base-url"),
        ("--file page.html --base-url a.example", 1, "No such file"),
        ("{url} --file page.html", 1, "not both"),
        ("{url} --since soon", 1, "not a date"),
        ("{url} --since 2026-03-02 --until 2026-03-01", 1, "later than"),
        ("{url} --timeout never", 1, "request_timeout"),
        ("{url} --include /(/", 1, "regex"),
        ("{url} -o .", 1, "Cannot write"),
        ("{url} -f docx", 2, "jsonfeed"),
        ("{url} --header hunter2", 2, "Name: value"),
        ("{url} --unknown", 2, "--unknown"),
    ],
)
def test_exit_codes(url, flags, code, message):
    result = run("extract", *flags.format(url=url).split())
    assert (result.exit_code, result.stdout) == (code, "")
    assert message in result.stderr


def test_fail_on_empty_spares_the_last_good_file(saved, tmp_path):
    flags = *saved, "--include", "nothing", "--fail-on-empty"
    result = run(*flags)
    assert (result.exit_code, json.loads(result.stdout)["items"]) == (3, [])
    assert "None of the 5 items" in result.stderr
    (tmp_path / "out").write_text("last good")
    assert (run(*flags, "-o", tmp_path / "out").exit_code, (tmp_path / "out").read_text()) == (3, "last good")


def test_json_logs_carry_the_code_and_no_secret(origin):
    url = origin.url("/missing?token=hunter2").replace("//", "//ann:hunter2@")
    result = run("extract", url, "-v", "--json-logs")
    lines = [json.loads(line) for line in result.stderr.splitlines()]
    assert [line["level"] for line in lines] == ["info", "info", "error"]
    assert lines[-1]["code"] == "http_status"
    assert "hunter2" not in result.stderr


def test_the_cache_and_its_commands(url, origin, home):
    for flags, requests in (("--no-cache", 1), ("", 2), ("", 2), ("--refresh", 3), ("--no-cache", 4)):
        assert shown(run("extract", url, *flags.split())) == TITLES
        assert len(origin.hits("/news")) == requests
    assert "content: 1 entries" in run("cache", "stats").stdout
    assert run("cache", "list").stdout.endswith(f"\t{url}\n")
    assert run("cache", "clear", "--specs").stdout == "Cleared 1 specs entries\n"
    assert run("cache", "clear", "--content").stdout == "Cleared 1 content entries\n"
    assert run("cache", "list").stdout == ""


def test_version_help_and_a_mistyped_command():
    assert run("--version").stdout == f"feedwright {__version__}\n"
    assert "Make a feed of a news page" in run("--help").stdout
    assert "Did you mean 'extract'?" in run("extarct").stderr
    assert "feedwright extract URL" in run("example.org").stderr


def test_completion(home):
    words = {
        "_FEEDWRIGHT_COMPLETE": "bash_complete",
        "COMP_WORDS": "feedwright extract -f r",
        "COMP_CWORD": "3",
    }
    assert run(env=words).stdout == "plain,rss\n"
    assert "_FEEDWRIGHT_COMPLETE" in run("--show-completion", env={"SHELL": "/bin/fish"}).stdout
    for _ in range(2):
        assert run("--install-completion", "zsh", env={"ZDOTDIR": ""}).exit_code == 0
    script = home / ".local/share/feedwright/completion.zsh"
    assert (script.exists(), (home / ".zshrc").read_text().count(str(script))) == (True, 1)


def test_a_closed_pipe_ends_quietly(saved):
    reader, writer = os.pipe()
    os.close(reader)
    process = subprocess.run(
        [sys.executable, "-m", "feedwright", *saved], stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (process.returncode, process.stderr) == (141, b"")


@pytest.mark.parametrize("asks_help", [False, True])
def test_heavy_libraries_stay_unloaded_and_output_is_utf8_in_any_locale(saved, asks_help):
    script = (
        "import sys, feedwright.cli as c; c.main(standalone_mode=False); print(*sys.modules, file=sys.stderr)"
    )
    process = subprocess.run(
        [sys.executable, "-c", script, *(["--help"] if asks_help else saved)],
        capture_output=True,
        check=True,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
    )
    heavy = {
        "aiohttp",
        "asyncio",
        "fastapi",
        "feedwright.extraction.spec",
        "importlib.metadata",
        "feedparser",
        "re2",
        "rich",
        "sqlalchemy",
        "trafilatura",
        "yaml",
    }
    assert heavy & set(process.stderr.decode().split()) == set()
    assert asks_help or titles(json.loads(process.stdout.decode())) == TITLES
