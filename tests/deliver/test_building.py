import sys

import pytest

from feedwright.deliver.channels import ChannelFlags
from feedwright.model.errors import MissingExtraError, SettingsError

MAIL = {"type": "smtp", "host": "mail.example.org", "to": "ann@example.org", "from": "desk@example.org"}
HOOK = {"type": "webhook", "url": "https://hooks.example/hunter2"}


async def test_two_telegram_chats_share_one_token(build):
    flags = ChannelFlags(telegram_chat_id="1")
    person = await build({"type": "Telegram", "chat-id": 42}, flags, telegram_token="7:hunter2")
    group = await build({"type": "telegram", "chat_id": -42}, flags, telegram_token="7:hunter2")
    renewed = await build("telegram", ChannelFlags(telegram_chat_id="42"), telegram_token="7:renewed")
    assert person.destination == renewed.destination != group.destination
    assert (person.min_interval, group.min_interval) == (1, 3)


async def test_the_interval_can_be_chosen(build):
    assert (await build(HOOK | {"min_interval": "2m"})).min_interval == 120


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("telegarm", "Did you mean 'telegram'"),
        ("https://hooks.example/hunter2", "by name"),
        ("webhook", "pass --webhook"),
        ("slack", "set slack_webhook_url"),
        ({"url": "hunter2"}, "has no `type`"),
        ({"type": "slak"}, "Did you mean 'slack'"),
        ({"type": "slack", "uri": "hunter2"}, "Did you mean 'url'"),
        ({"type": "slack", "url": "ftp://hooks.example/hunter2"}, "http"),
        ({"type": "slack", "url": "https://[hunter2"}, "http"),
        (HOOK | {"digest": "weekly"}, "hourly, daily"),
        (HOOK | {"secret": "hunter2"}, "24 bytes"),
        (HOOK | {"headers": {"A": "hunter2\r\nB: c"}}, "line break"),
        ({"type": "telegram", "token": "7:hunter2\nX", "chat_id": 1}, "`token`"),
        (
            {"type": "matrix", "homeserver": "m.example", "token": "hunter2", "room": "#news:m.example"},
            "no room id",
        ),
        ({"type": "stdout", "template": "{{ nope }}"}, "Channel 'desk'.*undefined"),
        ({"type": "stdout", "format": "pdf"}, "no format"),
        ({"type": "apprise", "url": "nothing://hunter2"}, "does not accept"),
        (MAIL | {"to": "ann"}, "email address"),
        (MAIL | {"to": "ann@"}, "email address"),
        (MAIL | {"from": ""}, "smtp_from"),
        (MAIL | {"host": "mail.example.org:587"}, "bare host"),
        (MAIL | {"port": 99999}, "no port"),
        (MAIL | {"ca_file": "missing.pem"}, "missing.pem"),
        (MAIL | {"security": "none", "password": "hunter2"}, "unencrypted"),
    ],
)
async def test_a_mistake_names_its_cause_and_no_secret(build, options, cause):
    with pytest.raises(SettingsError, match=cause) as raised:
        await build(options)
    assert "hunter2" not in str(raised.value)


async def test_another_server_does_not_get_the_usual_token(build):
    with pytest.raises(SettingsError, match="`token` is missing"):
        await build(
            {"type": "mastodon", "instance": "b.example"}, mastodon_instance="a.example", mastodon_token="t"
        )


async def test_apprise_names_its_extra(build, monkeypatch):
    monkeypatch.setitem(sys.modules, "apprise", None)
    with pytest.raises(MissingExtraError, match="'apprise' extra"):
        await build({"type": "apprise", "url": "json://localhost"})
