import io
import json
import os

import feedparser

from feedwright.deliver.channels import ChannelFlags
from tests.support.messages import HARBOUR, alert, story


async def test_json_is_an_item_per_line(build, capsys):
    channel = await build("stdout")
    for message in (story(1, title="港\nline"), *channel.pack([story(2), story(3)]), alert()):
        assert (await channel.send(message)).status == "success"
    *items, notice = map(json.loads, capsys.readouterr().out.splitlines())
    assert channel.digest is None
    assert [item["title"] for item in items] == ["港\nline", "Berth 2 reopens", "Berth 3 reopens"]
    assert notice["notice"]["text"] == "HTTP 503, three times."


async def test_other_formats_are_a_document_per_feed(build, capsys):
    channel = await build("stdout", ChannelFlags(format="rss"))
    harbour, _ferry = channel.pack([story(1), story(2, HARBOUR | {"title": "Ferry"}), story(3)])
    await channel.send(harbour)
    parsed = feedparser.parse(capsys.readouterr().out)
    assert (channel.digest, parsed.feed.title) == ("poll", "Harbour notices")
    assert [entry.title for entry in parsed.entries] == ["Berth 1 reopens", "Berth 3 reopens"]


async def test_a_template_prints_no_terminal_codes(build, capsys):
    await (await build({"type": "stdout", "template": "* {{ item.title }}"})).send(story(title="a\x1b[2Jb"))
    assert capsys.readouterr().out == "* a[2Jb\n"


async def test_a_closed_pipe_keeps_the_item_pending(build, monkeypatch):
    reading, writing = os.pipe()
    os.close(reading)
    with io.TextIOWrapper(io.FileIO(writing, "w")) as pipe:
        monkeypatch.setattr("sys.stdout", pipe)
        result = await (await build("stdout")).send(story())
    assert result.status == "retryable"
