import logging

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
