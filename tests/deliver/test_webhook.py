import base64
import logging
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from feedwright.deliver.channels import ChannelFlags
from tests.support.messages import HARBOUR, alert, story
from tests.support.origin import Reply
from tests.support.webhook import SECRET, WebhookReceiver

OTHER_SECRET = "whsec_" + base64.b64encode(bytes(24)).decode()


async def test_payload_and_headers(build, origin):
    receiver, message = WebhookReceiver(origin), story(title="@ann <b> 港")
    channel = await build("webhook", ChannelFlags(webhook=receiver.url))
    assert (await channel.send(message)).status == "success"
    (request,) = receiver.accepted
    assert request.json() == {
        "feed": HARBOUR,
        "items": [message.item | {"pubdate": "2026-03-01T09:30:00+00:00"}],
    }
    assert request.headers["Content-Type"] == "application/json"
    assert request.headers["Idempotency-Key"] == message.idempotency_key
    assert "Feedwright" in request.headers["User-Agent"]
    assert "webhook-signature" not in request.headers


@pytest.mark.parametrize(
    ("secret", "status"),
    [(SECRET, "success"), ([OTHER_SECRET, SECRET], "success"), (OTHER_SECRET, "terminal")],
)
async def test_the_reference_verifier_judges_signatures(build, origin, secret, status):
    receiver = WebhookReceiver(origin, secret=SECRET)
    channel = await build({"type": "webhook", "url": receiver.url, "secret": secret})
    assert (await channel.send(story(title="Ünï 😀"))).status == status
    assert origin.requests[0].headers["webhook-id"] == story().idempotency_key


@pytest.mark.parametrize(
    ("status", "outcome"),
    [(204, "success")]
    + [(status, "retryable") for status in (404, 408, 425, 429, 500, 503)]
    + [(status, "terminal") for status in (301, 307, 400, 401, 410)],
)
async def test_each_status_is_one_attempt(build, origin, status, outcome):
    url = origin.serve("/hook", status=status, headers={"Location": "/elsewhere"})
    assert (await (await build({"type": "webhook", "url": url})).send(story())).status == outcome
    assert len(origin.requests) == 1


async def test_retry_after_as_seconds_date_or_nonsense(build, origin):
    date = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    url = origin.script(
        "/", *(Reply(status=503, headers={"Retry-After": wait}) for wait in ("120", date, "nan"))
    )
    channel = await build({"type": "webhook", "url": url})
    waits = [(await channel.send(story())).retry_after for _ in range(3)]
    assert waits == [120, pytest.approx(3600, abs=30), None]


@pytest.mark.parametrize("reply", [Reply(hang_up=True), Reply(delay=5)], ids=["hangs up", "silent"])
async def test_network_faults_are_retried_later(build, origin, reply, caplog):
    caplog.set_level(logging.DEBUG)
    url = origin.script("/in/path-secret", reply) + "?code=query-secret"
    result = await (await build({"type": "webhook", "url": url}, request_timeout=0.3)).send(story())
    assert result.status == "retryable"
    assert "secret" not in result.detail + caplog.text


async def test_a_huge_answer_does_not_undo_a_delivery(build, origin):
    url = origin.serve("/hook", "x" * 100_000)
    channel = await build({"type": "webhook", "url": url}, delivery_max_response_bytes=1000)
    assert (await channel.send(story())).status == "success"


async def test_own_credentials_go_and_the_sources_do_not(build, origin):
    url = WebhookReceiver(origin).url.replace("://", "://ann:pass%40word@")
    options = {"type": "webhook", "url": url, "headers": {"X-Team": "desk"}}
    channel = await build(options, extra_headers={"X-Source-Key": "for sources"})
    await channel.send(story())
    headers = origin.requests[0].headers
    assert headers["Authorization"] == "Basic " + base64.b64encode(b"ann:pass@word").decode()
    assert (headers["X-Team"], headers["X-Source-Key"]) == ("desk", None)
    assert "pass" not in channel.destination


async def test_a_digest_is_split_by_feed_and_size(build, origin):
    receiver, ferry = WebhookReceiver(origin), HARBOUR | {"title": "Ferry"}
    stories = [story(n, ferry if n % 2 else HARBOUR, description="é" * 900) for n in range(60)]
    channel = await build({"type": "webhook", "url": receiver.url, "digest": "hourly"})
    for digest in channel.pack(stories):
        await channel.send(digest)
    sent = {item["unique_id"]: r.json()["feed"] for r in receiver.accepted for item in r.json()["items"]}
    assert sent == {entry.item["unique_id"]: entry.feed for entry in stories}
    assert len(receiver.items) == 60
    assert 10_000 < max(len(request.body) for request in receiver.accepted) <= 20_000


async def test_an_alert_is_no_item(build, origin):
    receiver = WebhookReceiver(origin)
    await (await build("webhook", webhook_url=receiver.url)).send(alert())
    assert receiver.items == []
    assert receiver.accepted[0].json()["notice"]["title"] == "Harbour notices is failing"


@pytest.mark.parametrize(("status", "outcome"), [(200, "success"), (400, "terminal"), (503, "retryable")])
@pytest.mark.parametrize(
    "headers",
    [{"Content-Encoding": "gzip"}, {"Content-Length": "99", "Connection": "close"}, {"Content-Length": "99"}],
    ids=["garbled", "cut off", "endless"],
)
async def test_the_status_counts_although_the_body_cannot_be_read(build, origin, headers, status, outcome):
    url = origin.serve("/hook", "thanks", status=status, headers=headers)
    channel = await build({"type": "webhook", "url": url}, request_timeout=1)
    assert (await channel.send(story())).status == outcome
