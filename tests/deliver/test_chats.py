import logging
from itertools import count

import pytest

from feedwright.deliver.channels import ChannelFlags
from feedwright.model.delivery import Document
from tests.support.chats import SERVICES, TOKEN, Discord, Mastodon, Matrix, Slack, Telegram
from tests.support.messages import alert, story
from tests.support.origin import Reply

PINGS = "@everyone @here <!channel> <@U123> <@&42> @room @ann:harbour.example @ann@social.example @@ann_lee"


@pytest.fixture(params=SERVICES)
def service(request, origin):
    return request.param(origin)


async def send_paced(channel, service, *messages):
    for message in messages:
        result = await channel.send(message)
        assert result.status == "success", result.detail
        service.now += channel.min_interval


async def test_a_story_shows_as_title_and_link(build, service):
    title, link = "1. Q&A: <b>*5* > _4_</b> [a](b) `c` \\ 港", "https://harbour.example/@news/a_b?x=1&y=2"
    await send_paced(await build(service.options), service, story(title=title, link=link))
    assert service.posts == [f"{title}\n{link}"]


async def test_an_alert_and_an_edit_say_what_they_are(build, service):
    await send_paced(await build(service.options), service, alert(), story(updated=True, version=2))
    assert service.posts == [
        "Harbour notices is failing\nhttps://harbour.example/\nHTTP 503, three times.",
        "Updated: Berth 1 reopens\nhttps://harbour.example/notices/1",
    ]


@pytest.mark.parametrize("template", ["", "{{ item.title[:1] }}{{ item.title[1:] }} {{ item.link }}"])
async def test_page_text_pings_nobody(build, service, template):
    channel = await build(service.options | {"template": template})
    link = "https://harbour.example/?a&@ann@social.example> <!channel> @everyone"
    await send_paced(
        channel, service, story(title=PINGS, link=link), story(2, link="!channel"), alert(PINGS, PINGS)
    )
    assert service.pings == []
    assert all(PINGS in post.replace("\u200b", "") for post in service.posts[::2])


@pytest.mark.parametrize("unit", ["a", "😀", "&*", '"\\', "http://a.co "])
@pytest.mark.parametrize("template", ["", "{{ item.title }}\n{{ item.description }}\n{{ item.link }}"])
async def test_long_text_is_cut_and_the_link_is_not(build, service, unit, template):
    channel = await build(service.options | {"template": template})
    await send_paced(channel, service, story(title=unit * 70_000, description=unit * 70_000))
    assert service.posts[0].endswith("…\nhttps://harbour.example/notices/1")
    assert service.posts[0].startswith(unit * 3)


@pytest.mark.parametrize(
    "fields",
    [
        {"title": ""},
        {"title": "", "link": "javascript:x"},
        {"title": "a\ud800\x00"},
        {"link": "https://a/" + "b" * 70_000},
    ],
    ids=["no title", "nothing", "broken text", "endless link"],
)
async def test_odd_items_still_arrive(build, service, fields):
    await send_paced(await build(service.options), service, story(**fields))
    assert len(service.posts) == 1


async def test_a_large_digest_loses_no_item_and_keeps_the_rate(build, service):
    stories = [
        story(n, title="😀&" * (n * 7 % 300), link=f"https://harbour.example/{n}/") for n in range(120)
    ]
    channel = await build(service.options | {"digest": "daily"})
    digests = channel.pack(stories)
    await send_paced(channel, service, *digests)
    assert channel.digest == "daily"
    assert 1 < len(digests) < len(stories)
    lines = "\n".join(service.posts).splitlines()
    assert [line for line in lines if line.startswith("https")] == [entry.item["link"] for entry in stories]


async def test_the_declared_interval_keeps_within_the_rate(build, service):
    await send_paced(await build(service.options), service, *map(story, range(35)))
    assert len(service.posts) == 35


async def test_a_flood_is_told_how_long_to_wait(build, service):
    service.rates = ((2, 40),)
    channel = await build(service.options)
    for number in count():
        if (result := await channel.send(story(number))).status != "success":
            break
    assert (number, result.status, result.retry_after) == (2, "retryable", pytest.approx(40, abs=5))


async def test_a_wrong_token_is_final(build, service):
    options = {key: str(value).replace(TOKEN, "revoked-token") for key, value in service.options.items()}
    result = await (await build(options)).send(story())
    assert result.status == "terminal"
    assert "HTTP 40" in result.detail


async def test_the_token_shows_nowhere(build, service, origin, caplog):
    caplog.set_level(logging.DEBUG)
    channel = await build(service.options)
    origin.handle("*", lambda request: Reply(f"{request.target} {request.headers}", status=500))
    echoed = await channel.send(story())
    origin.stop()
    refused = await channel.send(story())
    assert (echoed.status, refused.status) == ("retryable", "retryable")
    assert TOKEN not in f"{echoed} {refused} {channel!r} {channel.destination} {caplog.text}"


@pytest.mark.parametrize("fake", [Matrix, Mastodon])
async def test_a_repeated_send_shows_once(build, origin, fake):
    service = fake(origin)
    await send_paced(await build(service.options), service, story(1), story(1), story(2))
    assert len(service.posts) == 2


@pytest.mark.parametrize(
    ("fake", "payload"),
    [
        (Slack, {"text": "<https://harbour.example/notices/1|Berth 1 reopens>"}),
        (
            Discord,
            {
                "content": "Berth 1 reopens\nhttps://harbour.example/notices/1",
                "allowed_mentions": {"parse": []},
            },
        ),
        (
            Mastodon,
            {
                "status": "Berth 1 reopens\nhttps://harbour.example/notices/1",
                "visibility": "unlisted",
                "language": "en",
            },
        ),
    ],
)
async def test_wire_formats(build, origin, fake, payload):
    service = fake(origin)
    await send_paced(await build(service.options), service, story())
    assert service.payloads == [payload]


async def test_telegram_html_template(build, origin):
    service = Telegram(origin)
    template = '<a href="{{ item.link }}"><b>{{ item.title }}</b></a>'
    channel = await build(service.options | {"html": True, "template": template, "thread_id": 9})
    await send_paced(
        channel, service, story(title="A<br>&B", link='https://a.example/"><p>?a&b'), alert("<p>")
    )
    assert service.posts[0] == "A<br>&B"
    assert service.payloads[0]["message_thread_id"] == 9


async def test_telegram_follows_a_group_that_became_a_supergroup(build, origin):
    service = Telegram(origin)
    flags = ChannelFlags(telegram_chat_id="-77")
    channel = await build("telegram", flags, telegram_token=f"4711:{TOKEN}", telegram_api_url=service.base)
    await send_paced(channel, service, story(1), story(2))
    assert [request.json()["chat_id"] for request in origin.requests] == ["-77", "-10077", "-10077"]


async def test_discord_escapes_markdown(build, origin):
    service = Discord(origin)
    channel = await build(service.options | {"forum": True})
    await send_paced(channel, service, story(title="# [win](x) ||a||"), story(title="😀" * 200))
    assert service.payloads[0]["content"].startswith(r"\# \[win\](x) \|\|a\|\|")
    assert service.payloads[0]["thread_name"] == "# [win](x) ||a||"


async def test_discord_pauses_before_it_is_refused(build, origin):
    channel = await build(Discord(origin).options)
    results = [await channel.send(story(number)) for number in range(5)]
    assert [(result.status, result.retry_after) for result in results[3:]] == [
        ("success", None),
        ("success", 2),
    ]


async def test_discord_leaves_a_deleted_webhook_alone(build, origin):
    channel = await build(Discord(origin).options | {"url": origin.url("/api/webhooks/4711/deleted-token")})
    result = await channel.send(story())
    assert (result.status, result.retry_after) == ("terminal", 86400)
    assert "Unknown Webhook" in result.detail


async def test_mastodon_counts_a_link_as_23_characters(build, origin):
    service = Mastodon(origin)
    title, link = "t" * 476, "https://harbour.example/" + "x" * 900
    await send_paced(await build(service.options), service, story(title=title, link=link))
    assert service.posts == [f"{title}\n{link}"]


POST = "The footbridge is shut until Friday, so walkers should go round by the church."
MATCH = {"topic": "Port", "outlet": "Gazette", "sentence": "Berths *all* reopen, says @ann."}


@pytest.mark.parametrize("template", ["", "{{ item.title }}\n{{ item.description }}\n{{ item.link }}"])
async def test_a_short_post_is_said_whole_and_once(build, service, template):
    channel = await build(service.options | {"template": template})
    await send_paced(channel, service, story(title=f"{POST[:22]}…", description=POST))
    assert service.posts == [f"{POST}\nhttps://harbour.example/notices/1"]


async def test_an_episode_without_a_page_leads_to_its_file(build, service):
    audio = [{"url": "https://harbour.example/1.mp3", "type": "audio/mpeg", "length": 1}]
    page = {"links": [story().item["link"]], "images": []}
    bare, linked = (
        story(link="https://harbour.example/feed", enclosures=audio),
        story(2, enclosures=audio, extra=page),
    )
    await send_paced(await build(service.options), service, bare, linked)
    assert [post.split()[-1] for post in service.posts] == [audio[0]["url"], linked.item["link"]]


async def test_an_address_in_the_text_stays_whole(build, service):
    address = "https://harbour.example/@desk/a_b_c~d"
    channel = await build(
        service.options | {"template": "{{ item.title }} {{ item.description | truncate(20) }}"}
    )
    await send_paced(channel, service, story(title=f"See {address}.", description=f"Apply at {address}"))
    assert address in str(service.payloads[0])
    assert service.posts[0].endswith(". Apply at…")


@pytest.mark.parametrize(
    "template", ["", "{{ item.link }}", "{{ match.topic }} {{ match.outlet }} {{ match.sentence }}"]
)
async def test_a_match_is_shown_once(build, service, template):
    await send_paced(await build(service.options | {"template": template}), service, story(match=MATCH))
    assert [service.posts[0].count(words) for words in ("Port", "Gazette", "Berths *all* reopen")] == [
        1,
        1,
        1,
    ]
    assert not service.pings


async def test_a_document_is_split_between_its_paragraphs(build, service):
    events = [f"Event {n} & more: {'word ' * 20}\nhttps://harbour.example/a_b/{n}" for n in range(2000)]
    channel = await build(service.options)
    parts = channel.split(Document("Briefing", "\n\n".join(events), "a" * 64, html="<p>"))
    await send_paced(channel, service, *parts)
    assert 1 < len({part.idempotency_key for part in parts}) == len(parts) <= 10
    shown = [block for post in service.posts for block in post.removesuffix("\n…").split("\n\n")[1:]]
    assert shown == events[: len(shown)]
    assert (len(shown) < len(events)) == service.posts[-1].endswith("…")
