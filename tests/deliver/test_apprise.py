import logging

import pytest

from tests.support.messages import story
from tests.support.origin import Reply


async def test_apprise_delivers_and_reports_failure(build, origin, caplog):
    caplog.set_level(logging.INFO)
    origin.script("/hunter2", Reply("ok"), Reply("hunter2", status=500))
    channel = await build({"type": "apprise", "url": f"json://127.0.0.1:{origin.port}/hunter2"})
    sent, failed = await channel.send(story(title="@everyone")), await channel.send(story())
    assert (sent.status, failed.status) == ("success", "retryable")
    assert origin.requests[0].json()["message"].split() == ["@\u200beveryone", story().item["link"]]
    assert "hunter2" not in f"{failed} {channel.destination} {caplog.text}"


@pytest.mark.parametrize(("status", "outcome"), [(403, "terminal"), (503, "retryable")])
async def test_a_target_that_has_the_message_does_not_get_it_again(build, origin, status, outcome):
    origin.handle("*", lambda post: Reply("{}", status=status if post.json()["topic"] == "bad" else 200))
    channel = await build({"type": "apprise", "url": f"ntfy://127.0.0.1:{origin.port}/good/bad?mode=private"})
    first = await channel.send(story())
    again = await channel.send(story(), first.reached)
    assert (first.status, first.blames_channel, again.status) == (outcome, False, outcome)
    assert f"HTTP {status}" in first.detail
    assert sorted(post.json()["topic"] for post in origin.requests) == ["bad", "bad", "good"]
