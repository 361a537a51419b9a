"""The chat services: Slack, Discord, Telegram, Matrix and Mastodon."""

# ruff: noqa: RUF009  # `option` makes a dataclass field.

from __future__ import annotations

import html
import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, ClassVar
from urllib.parse import quote

import msgspec
from yarl import URL

from feedwright.deliver.channels.base import TextOptions, fingerprint, option
from feedwright.deliver.channels.http import HttpChannel, ServiceReply, checked_server, checked_token, seconds
from feedwright.deliver.compose import Composer, subject_of
from feedwright.deliver.text import Dialect, clip, defuse_mentions
from feedwright.model.addresses import host_of
from feedwright.model.delivery import DeliveryResult, ItemMessage, Message
from feedwright.model.errors import SettingsError
from feedwright.settings.channels import MastodonVisibility

SLACK_LENGTH = 4000
"""What Slack advises. It cuts text, without a word, at 40,000."""

MRKDWN = Dialect(
    escape=lambda text: html.escape(defuse_mentions(text), quote=False),
    escape_link=lambda link: html.escape(link, quote=False),
    headline=lambda title, link: f"<{link}|{title}>",
)


@dataclass(frozen=True, kw_only=True, repr=False)
class SlackOptions(TextOptions):
    url: str = option("The address of an incoming webhook.", secret=True, server=True)


class SlackChannel(HttpChannel[SlackOptions]):
    options_type = SlackOptions
    defaults: ClassVar = {"url": "slack_webhook_url"}
    service_interval = 1.0

    def _prepare(self, options: SlackOptions) -> None:
        self._use_secret_url(options.url)
        self._composer = Composer(MRKDWN, SLACK_LENGTH, options.template)

    async def _exchange(self, message: Message) -> DeliveryResult:
        answer = await self._request("POST", self._url, {"text": self._composer.text(message)})
        return answer.result()


DISCORD_LENGTH = 2000
DISCORD_THREAD_NAME = 50
"""Discord takes 100 UTF-16 units, and a character may need two."""

_MARKDOWN = re.compile(r"[\\*_~`|\[\]<>]|^[#-]|^(\d+)\.(?= )", re.MULTILINE)


def _escape_markdown(text: str) -> str:
    return _MARKDOWN.sub(lambda mark: f"{mark[1] or ''}\\{mark[0][-1]}", defuse_mentions(text))


MARKDOWN = Dialect(
    escape=_escape_markdown, escape_link=lambda link: link.replace("(", "%28").replace(")", "%29")
)


@dataclass(frozen=True, kw_only=True, repr=False)
class DiscordOptions(TextOptions):
    url: str = option("The address of a webhook, from the channel's Integrations.", secret=True, server=True)
    thread_id: str | None = option("The thread to post in.", None)
    forum: bool = option("Open a thread for each message, as a forum channel needs.", False)


class DiscordChannel(HttpChannel[DiscordOptions]):
    options_type = DiscordOptions
    defaults: ClassVar = {"url": "discord_webhook_url"}
    service_interval = 2.0
    """Webhooks post up to 30 messages a minute to a channel."""

    def _prepare(self, options: DiscordOptions) -> None:
        self._use_secret_url(options.url)
        # Without `wait`, Discord answers 204 even for a message that it then drops.
        url = URL(self._url).update_query(wait="true")
        if options.thread_id:
            url = url.update_query(thread_id=options.thread_id)
            self.destination += f"/{options.thread_id}"
        self._url = str(url)
        self._composer = Composer(MARKDOWN, DISCORD_LENGTH, options.template)

    async def _exchange(self, message: Message) -> DeliveryResult:
        payload: dict[str, Any] = {"content": self._composer.text(message), "allowed_mentions": {"parse": []}}
        if self._options.forum:
            payload["thread_name"] = clip(subject_of(message), DISCORD_THREAD_NAME)
        answer = await self._request("POST", self._url, payload)
        wait = seconds(answer.field("retry_after"))
        if wait is None and answer.allowance_spent:
            wait = seconds(answer.headers.get("x-ratelimit-reset-after"))
        # Discord blocks an address that goes on calling a deleted webhook.
        return answer.result(wait, gone=(401, 404, 410))


TELEGRAM_LENGTH = 4096
TELEGRAM_PRIVATE_INTERVAL = 1.0
TELEGRAM_GROUP_INTERVAL = 3.0
"""Groups and channels take 20 messages a minute."""

_TELEGRAM_CHAT_FAULT = re.compile(r"(?:chat|thread) not found|rights|topic_closed", re.IGNORECASE)
"""These come as 400, like a fault of the message."""

TELEGRAM_HTML = Dialect(escape=lambda text: html.escape(defuse_mentions(text)), escape_link=html.escape)


@dataclass(frozen=True, kw_only=True, repr=False)
class TelegramOptions(TextOptions):
    token: str = option("The bot's token, from BotFather.", secret=True)
    chat_id: str = option("The chat's number, or a public channel's @name.")
    api_url: str = option("The Bot API server.", "https://api.telegram.org", server=True)
    thread_id: int | None = option("The topic to post in.", None)
    html: bool = option("The template is written in Telegram's HTML.", False)
    link_preview: bool = option("Show a preview of the link.", True)


class TelegramChannel(HttpChannel[TelegramOptions]):
    options_type = TelegramOptions
    defaults: ClassVar = {
        "token": "telegram_token",
        "chat_id": "telegram_chat_id",
        "api_url": "telegram_api_url",
    }

    def _prepare(self, options: TelegramOptions) -> None:
        token = checked_token(options.token)
        bot, _, password = token.partition(":")
        self._secrets = [token, password]
        self._url = checked_server(options.api_url, "api_url") + f"/bot{token}/sendMessage"
        self._chat = options.chat_id.strip()
        self._composer = Composer(
            TELEGRAM_HTML if options.html else Dialect(), TELEGRAM_LENGTH, options.template
        )
        self.service_interval = TELEGRAM_PRIVATE_INTERVAL if self._chat.isdigit() else TELEGRAM_GROUP_INTERVAL
        # A person's chat has the same id with every bot.
        topic = f"/{options.thread_id}" if options.thread_id else ""
        self.destination = f"telegram:{self._chat}{topic}#{fingerprint(bot)}"

    async def _exchange(self, message: Message) -> DeliveryResult:
        payload: dict[str, Any] = {"chat_id": self._chat, "text": self._composer.text(message)}
        if self._options.html:
            payload["parse_mode"] = "HTML"
        if self._options.thread_id:
            payload["message_thread_id"] = self._options.thread_id
        if not self._options.link_preview:
            payload["link_preview_options"] = {"is_disabled": True}
        answer = await self._request("POST", self._url, payload)
        if supergroup := answer.field("parameters", "migrate_to_chat_id"):
            self._chat = str(supergroup)
            answer = await self._request("POST", self._url, payload | {"chat_id": self._chat})
        result = answer.result(wait=seconds(answer.field("parameters", "retry_after")))
        return replace(result, blame="channel") if _TELEGRAM_CHAT_FAULT.search(result.detail) else result


MATRIX_BYTES = 60_000
"""An event holds 65,536 bytes of JSON, with the hashes and signatures that the server adds."""

JSON_BYTES = Dialect(measure=lambda text: len(msgspec.json.encode(text)))


@dataclass(frozen=True, kw_only=True, repr=False)
class MatrixOptions(TextOptions):
    homeserver: str = option("The address of the homeserver.", server=True)
    token: str = option("The account's access token.", secret=True)
    room: str = option("The room's id, which begins with '!'.")


class MatrixChannel(HttpChannel[MatrixOptions]):
    options_type = MatrixOptions
    defaults: ClassVar = {"homeserver": "matrix_homeserver", "token": "matrix_token", "room": "matrix_room"}
    server_option = "homeserver"
    service_interval = 1.0
    """The specification sets no rate. A homeserver that wants less says so with 429."""

    def _prepare(self, options: MatrixOptions) -> None:
        room = options.room.strip()
        if not room.startswith("!"):
            raise SettingsError(
                f"'{room}' is no room id.", "An id begins with '!'; see the room's advanced settings."
            )
        self._use_bearer_token(checked_token(options.token))
        path = f"/_matrix/client/v3/rooms/{quote(room, safe='')}/send/m.room.message"
        self._url = checked_server(options.homeserver, "homeserver") + path
        self._composer = Composer(JSON_BYTES, MATRIX_BYTES, options.template)
        self.destination = f"matrix:{room}"

    async def _exchange(self, message: Message) -> DeliveryResult:
        # With `m.mentions` present, clients stop looking for names in the body.
        event = {"msgtype": "m.notice", "body": self._composer.text(message), "m.mentions": {}}
        answer = await self._request("PUT", f"{self._url}/{message.idempotency_key}", event)
        return answer.result(wait=seconds(answer.field("retry_after_ms"), per_second=1000))


MASTODON_LINK_LENGTH = 23
MASTODON_SMALLEST_LIMIT = 100

# Only what Mastodon surely takes for a link. A doubtful one counts both as a link and as text.
_MASTODON_LINK = re.compile(
    r"(?<![\w@$#])https?://(?:[a-z0-9-]+\.)+[a-z]{2,}\b(?:[/?][\w%&=?#/@+~.,:;!-]*[\w/=])?",
    re.ASCII | re.IGNORECASE,
)
_LANGUAGE = re.compile(r"[a-z]{2}\b")


def _mastodon_length(text: str) -> int:
    rest, links = _MASTODON_LINK.subn("", text)
    return len(rest) + MASTODON_LINK_LENGTH * (links + rest.count("://"))


COUNTED = Dialect(measure=_mastodon_length)


@dataclass(frozen=True, kw_only=True, repr=False)
class MastodonOptions(TextOptions):
    instance: str = option("The address of the Mastodon server.", server=True)
    token: str = option("An access token with write:statuses.", secret=True)
    visibility: MastodonVisibility = option("Who sees the posts.", "unlisted")
    max_characters: int = option("The longest post that the server takes.", 500)


class MastodonChannel(HttpChannel[MastodonOptions]):
    options_type = MastodonOptions
    defaults: ClassVar = {
        "instance": "mastodon_instance",
        "token": "mastodon_token",
        "visibility": "mastodon_visibility",
    }
    server_option = "instance"
    service_interval = 1.0
    """300 calls in five minutes. The longer allowance, 300 posts in three hours, shows in the headers."""

    def _prepare(self, options: MastodonOptions) -> None:
        if options.max_characters < MASTODON_SMALLEST_LIMIT:
            raise SettingsError(f"`max_characters` must be at least {MASTODON_SMALLEST_LIMIT}.")
        token = checked_token(options.token)
        self._use_bearer_token(token)
        self._url = checked_server(options.instance, "instance") + "/api/v1/statuses"
        self._composer = Composer(COUNTED, options.max_characters, options.template)
        self.destination = f"mastodon:{host_of(self._url)}#{fingerprint(token)}"

    async def _exchange(self, message: Message) -> DeliveryResult:
        status = {"status": self._composer.text(message), "visibility": self._options.visibility}
        if isinstance(message, ItemMessage) and (code := _LANGUAGE.match(message.feed["language"] or "")):
            status["language"] = code[0]
        answer = await self._request("POST", self._url, status, {"Idempotency-Key": message.idempotency_key})
        return answer.result(wait=_until_reset(answer) if answer.allowance_spent else None)


def _until_reset(answer: ServiceReply) -> float | None:
    try:
        reset = datetime.fromisoformat(answer.headers.get("x-ratelimit-reset", ""))
    except ValueError:
        return None
    return seconds((reset.replace(tzinfo=reset.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
