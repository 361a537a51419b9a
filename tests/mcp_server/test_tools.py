"""The real command, through the SDK's own client. Starting it is slow, so each test makes many calls."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from feedwright.cli import main
from tests.support.gazette import HEADLINES, front_page, serve_gazette

mcp = pytest.importorskip("mcp")

TOOLS = ["extract_news", "find_feeds", "explain_page", "read_article", "search_archive"]
TOOLS += ["list_sources", "list_topics", "get_briefing"]


def client(home, **settings):
    file = home / "settings.yaml"
    file.write_text(json.dumps(settings))
    arguments = ["-m", "feedwright", "mcp", "-c", str(file)]
    return mcp.Client(
        mcp.StdioServerParameters(command=sys.executable, args=arguments, env={"HOME": str(home)})
    )


async def answer(session, tool, **arguments):
    result = await session.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def refusal(session, tool, **arguments):
    result = await session.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


@pytest.fixture
def news(origin):
    """The sample site, with its stories in the archive."""
    url = serve_gazette(origin)
    for arguments in (["sources", "add", url, "--as-is", "--name", "Gazette"], ["crawl"]):
        result = CliRunner().invoke(main, arguments, env={"FEEDWRIGHT_CRAWL_DELAY": "0"})
        assert result.exit_code == 0, result.output
    return url


async def test_the_tools(home, origin, news):
    many = [
        (f"Ship number {'x' * n} enters the harbour", f"Ship {n} came. " + "It was long. " * 60)
        for n in range(120)
    ]
    async with client(home, allowed_hosts=["127.0.0.1"], private_hosts=["127.0.0.1"]) as session:
        tools = (await session.list_tools()).tools
        assert [tool.name for tool in tools] == TOOLS
        assert all(
            tool.annotations.read_only_hint and tool.output_schema and tool.description for tool in tools
        )

        found = await answer(session, "extract_news", url=news)
        assert list(found) == ["source", "title", "language", "strategy", "confidence", "warnings", "items"]
        assert list(found["items"][0]) == [
            "title",
            "link",
            "published",
            "description",
            "author",
            "categories",
        ]
        assert [item["title"] for item in found["items"]] == HEADLINES
        long_page = origin.serve("/ships", front_page(many))
        for limit, count in ((0, 1), (1000, 100)):
            items = (await answer(session, "extract_news", url=long_page, limit=limit))["items"]
            assert len(items) == count
            assert 400 < len(items[0]["description"]) <= 500

        (feed,) = (await answer(session, "find_feeds", url=news))["feeds"]
        assert (feed["url"], feed["feedtype"], feed["num_entries"]) == (origin.url("/notices.xml"), "rss", 3)
        assert HEADLINES[0] in (await answer(session, "explain_page", url=news))["result"]

        link = found["items"][0]["link"]
        whole = await answer(session, "read_article", url=link)
        start = await answer(session, "read_article", url=link, max_chars=50)
        rest = await answer(session, "read_article", url=link, offset=start["next_offset"])
        assert (whole["title"], whole["next_offset"], len(start["text"])) == (HEADLINES[0], None, 50)
        assert start["text"] + rest["text"] == whole["text"]
        assert whole["text"].endswith("from Sundays.")

        (hit,) = (await answer(session, "search_archive", query='"first container"', source="Gazette"))[
            "results"
        ]
        assert (hit["title"], hit["source"]) == (HEADLINES[5], "Gazette")
        assert (await answer(session, "search_archive", limit=4))["next_offset"] == 4
        assert "is not a date" in await refusal(session, "search_archive", since="whenever")
        assert "404" in await refusal(session, "extract_news", url=origin.url("/missing"))


async def test_private_addresses_and_files_are_refused(home, origin):
    url, file = serve_gazette(origin), home / "page.html"
    file.write_text(front_page())
    async with client(home) as session:
        for tool in ("extract_news", "explain_page", "read_article"):
            assert "private network" in await refusal(session, tool, url=url)
            for name in (file.as_uri(), str(file)):
                assert "is not a web address" in await refusal(session, tool, url=name)
        assert "private network" in (await answer(session, "find_feeds", url=url))["error"]
    assert origin.requests == []


def test_without_the_extra_it_exits_with_2():
    code = "import sys; sys.modules['mcp'] = None; from feedwright.cli import main; main(['mcp'])"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout) == (2, "")
    assert "pip install '.[mcp]'" in result.stderr
