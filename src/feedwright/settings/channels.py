"""Settings of delivery channels."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from feedwright.settings.values import setting

SmtpSecurity = Literal["auto", "starttls", "tls", "none"]
MastodonVisibility = Literal["public", "unlisted", "private", "direct"]


@dataclass(frozen=True, kw_only=True)
class ChannelSettings:
    channels: dict[str, dict[str, Any]] = setting(
        {}, "Named channels: each has a `type` and that type's options.", secret=True
    )
    delivery_max_response_bytes: int = setting(1_048_576, "The most that is read of a service's answer.")
    webhook_url: str = setting("", "Where the webhook channel posts, unless --webhook says.", secret=True)
    webhook_secret: str = setting("", "Signs webhooks: `whsec_` and 24 or more bytes in base64.", secret=True)
    smtp_host: str = setting("", "The mail server.")
    smtp_port: int = setting(587, "The mail server's port.")
    smtp_security: SmtpSecurity = setting("auto", "`auto` is `tls` on port 465, else `starttls`; or `none`.")
    smtp_username: str = setting("", "The login at the mail server.")
    smtp_password: str = setting("", "The password at the mail server.", secret=True)
    smtp_from: str = setting("", "The sender's address. Empty means `smtp_username`.")
    smtp_recipient: str = setting("", "Who gets the mail, unless --smtp-recipient says.")
    telegram_token: str = setting("", "The Telegram bot's token.", secret=True)
    telegram_chat_id: str = setting("", "The Telegram chat, unless --telegram-chat-id says.")
    telegram_api_url: str = setting("https://api.telegram.org", "The Bot API server.")
    slack_webhook_url: str = setting("", "A Slack incoming webhook.", secret=True)
    discord_webhook_url: str = setting("", "A Discord webhook.", secret=True)
    matrix_homeserver: str = setting("", "The address of the Matrix homeserver.")
    matrix_token: str = setting("", "The Matrix access token.", secret=True)
    matrix_room: str = setting("", "The Matrix room's id, which begins with `!`.")
    mastodon_instance: str = setting("", "The address of the Mastodon server.")
    mastodon_token: str = setting("", "A Mastodon access token with `write:statuses`.", secret=True)
    mastodon_visibility: MastodonVisibility = setting("unlisted", "Who sees the posts.")
