import asyncio
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from threading import Event
from types import SimpleNamespace

import pytest

from feedwright.model.errors import SettingsError
from feedwright.model.plugins import load_plugins
from tests.support.messages import alert, story
from tests.support.plugins import installed_plugin

SOURCE = """
from types import SimpleNamespace
from feedwright.model.delivery import DeliveryResult

sent = []

class Pager:
    name = "pager"
    capabilities = {}
    destination_identity = "pager:hunter2"

    def validate_config(self):
        pass

    def send(self, payload):
        if payload.item["title"] == "raise":
            raise RuntimeError("hunter2")
        if payload.item["title"] == "nothing":
            return None
        sent.append((payload.item["title"], payload.feed["title"], payload.idempotency_key))
        return SimpleNamespace(status="success")

class Board:
    key = None

    def configure(self, options):
        self.key = options["key"]

    def validate_config(self):
        if not self.key:
            raise ValueError("key is needed")

    async def send(self, payload):
        return DeliveryResult("terminal", f"{self.key} is refused")

    def send_batch(self, payloads):
        return [DeliveryResult("success"), DeliveryResult("retryable", "busy")]

board = Board()
"""
ENTRY_POINTS = """
[newsworker.delivery]
old = desk_plugins:Pager
board = desk_plugins:Board
[feedwright.delivery]
board = desk_plugins:board
absent = no_such_module:Thing
mute = desk_plugins:sent
"""


@pytest.fixture(autouse=True)
def plugins(tmp_path):
    with installed_plugin(tmp_path, "desk_plugins", SOURCE, ENTRY_POINTS):
        yield import_module("desk_plugins")


def test_both_groups_load_and_broken_plugins_are_reported_once(plugins, caplog):
    load_plugins("delivery", ("send",))
    board, pager = load_plugins("delivery", ("send",))
    assert board.instance is plugins.board
    assert isinstance(pager.instance, plugins.Pager)
    absent, mute = caplog.messages
    assert "no_such_module" in absent
    assert "no method send" in mute


async def test_a_newsworker_plugin_gets_items_digests_and_alerts(build, plugins):
    channel = await build("pager")
    for message in (*channel.pack([story(1), story(2)]), alert()):
        assert (await channel.send(message)).status == "success"
    assert plugins.sent[0] == ("Berth 1 reopens", "Harbour notices", story(1).idempotency_key)
    assert [title for title, *_ in plugins.sent[1:]] == ["Berth 2 reopens", "Harbour notices is failing"]
    assert "hunter2" not in channel.destination


@pytest.mark.parametrize(
    ("title", "status", "cause"),
    [("raise", "retryable", "RuntimeError"), ("nothing", "terminal", "NoneType")],
)
async def test_a_faulty_plugin_gives_a_result(build, title, status, cause):
    result = await (await build("pager")).send(story(title=title))
    assert result.status == status
    assert cause in result.detail
    assert "hunter2" not in result.detail


async def test_a_named_plugin_channel_has_its_own_options(build):
    channel = await build({"type": "board", "options": {"key": "hunter2"}})
    assert (await channel.send(story())).detail == "*** is refused"
    (digest,) = channel.pack([story(1), story(2)])
    assert (await channel.send(digest)).status == "retryable"
    with pytest.raises(SettingsError, match="key is needed"):
        await build("board")


async def test_a_plugin_that_hangs_takes_no_thread_from_the_polls_and_only_so_many_of_its_own(
    build, plugins, monkeypatch
):
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
    calls, released = [], Event()
    monkeypatch.setattr(plugins.Pager, "send", lambda _, payload: calls.append(payload) or released.wait())
    channel = await build("pager", request_timeout=1)
    try:
        results = await asyncio.gather(*(channel.send(story()) for _ in range(100)))
        assert {result.status for result in results} == {"retryable"}
        assert await asyncio.wait_for(asyncio.to_thread(lambda: "read"), 20) == "read"
        assert len(calls) < 100
    finally:
        released.set()


@pytest.mark.parametrize(
    ("given", "wait"), [(30, 30), (1e30, 2 * 86400), (float("inf"), None), ("soon", None)]
)
async def test_a_plugins_odd_pause_does_not_undo_its_success(build, plugins, monkeypatch, given, wait):
    monkeypatch.setattr(
        plugins.Pager, "send", lambda *_: SimpleNamespace(status="success", retry_after=given)
    )
    result = await (await build("pager")).send(story())
    assert (result.status, result.retry_after) == ("success", wait)
