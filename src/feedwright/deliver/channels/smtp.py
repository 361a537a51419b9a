"""Email: a message as text and HTML, handed to a mail server over verified TLS."""

from __future__ import annotations

import base64
import html
import logging
import re
import smtplib
import ssl
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from email import policy
from email.errors import MessageError
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate, getaddresses
from pathlib import Path
from typing import ClassVar

from feedwright.deliver.channels.base import BaseChannel, TextOptions
from feedwright.deliver.compose import Composer, by_feed, entries_of, entry_title, pack_by_size, subject_of
from feedwright.deliver.template import MAX_OUTPUT
from feedwright.deliver.text import VERBATIM, ZERO_WIDTH_SPACE, Dialect, clip, web_link
from feedwright.formats.text import one_line
from feedwright.model.addresses import ascii_host
from feedwright.model.delivery import DeliveryResult, Digest, ItemMessage, Message, Notice
from feedwright.model.errors import SettingsError
from feedwright.settings.channels import SmtpSecurity

log = logging.getLogger(__name__)

MAX_SUBJECT = 200
MAX_TEASER = 600

HTML = Dialect(
    escape=html.escape,
    escape_link=html.escape,
    headline=lambda title, link: f'<a href="{link}">{title}</a>',
)
_SEVEN_BIT = policy.SMTP.clone(cte_type="7bit", refold_source="none")

IMPLICIT_TLS_PORT = 465
MAX_DIGEST_STORIES = 100
"""Keeps the HTML near 100 kB, where Gmail hides the rest."""
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


class MailWriter:
    def __init__(self, *, subject: str, text: str, markup: str) -> None:
        """Each argument is a template, or empty. A text template alone gives mail with no HTML part."""
        self._subject, self._text, self._markup = (
            Composer(dialect, MAX_OUTPUT, source) if source else None
            for source, dialect in ((subject, VERBATIM), (text, VERBATIM), (markup, HTML))
        )

    def write(self, message: Message, sender: Address, recipients: list[Address]) -> EmailMessage:
        mail = EmailMessage(policy=_SEVEN_BIT)
        mail["From"] = sender
        mail["To"] = recipients
        mail["Subject"] = self._subject_line(message)
        mail["Date"] = formatdate(usegmt=True)
        mail["Message-ID"] = f"<{message.idempotency_key[:32]}@{sender.domain}>"
        mail["Auto-Submitted"] = "auto-generated"
        # Raw, or it is folded onto a second line and filters read it with a leading space.
        mail.set_raw("X-Newsworker-Idempotency-Key", message.idempotency_key)
        if isinstance(message, Notice):
            mail.set_content(Composer(VERBATIM, MAX_OUTPUT).text(message))
            return mail
        feeds = by_feed(entries_of(message))
        mail.set_content("\n\n\n".join(self._feed_text(entries) for entries in feeds))
        if self._markup or not self._text:
            body = "\n".join(self._feed_html(entries) for entries in feeds)
            mail.add_alternative(f"<!DOCTYPE html>\n<html><body>\n{body}\n</body></html>", subtype="html")
        return mail

    def _subject_line(self, message: Message) -> str:
        templated = self._subject and isinstance(message, ItemMessage) and self._subject.text(message)
        subject = clip(one_line(templated or subject_of(message)), MAX_SUBJECT)
        # The email package decodes `=?...?=` in what it is given, line breaks included.
        return subject.replace("=?", f"={ZERO_WIDTH_SPACE}?")

    def _feed_text(self, entries: list[ItemMessage]) -> str:
        if self._text:
            return "\n\n".join(self._text.text(entry) for entry in entries)
        stories = ((entry_title(entry), web_link(entry.item["link"]), _teaser(entry)) for entry in entries)
        blocks = ["\n".join(filter(None, story)) for story in stories]
        return "\n\n".join([one_line(entries[0].feed["title"]), *blocks])

    def _feed_html(self, entries: list[ItemMessage]) -> str:
        if self._markup:
            return "\n".join(self._markup.text(entry) for entry in entries)
        feed = entries[0].feed
        parts = [f'<p dir="auto"><small>{_anchor(one_line(feed["title"]), feed["link"])}</small></p>']
        for entry in entries:
            parts.append(f'<h3 dir="auto">{_anchor(entry_title(entry), entry.item["link"])}</h3>')
            if teaser := _teaser(entry):
                parts.append(f'<p dir="auto">{html.escape(teaser)}</p>')
        return "\n".join(parts)


def _teaser(entry: ItemMessage) -> str:
    return clip(one_line(entry.item["description"] or ""), MAX_TEASER)


def _anchor(title: str, url: str) -> str:
    link = html.escape(web_link(url))
    return HTML.headline(html.escape(title) or link, link) if link else html.escape(title)


@dataclass(frozen=True, kw_only=True, repr=False)
class SmtpOptions(TextOptions):
    host: str
    to: list[str]
    port: int = 587
    security: SmtpSecurity = "auto"
    ca_file: str = ""
    username: str = ""
    password: str = ""
    sender: str = ""
    subject: str = ""
    html_template: str = ""


class SmtpChannel(BaseChannel[SmtpOptions]):
    options_type = SmtpOptions
    defaults: ClassVar = {
        "to": "smtp_recipient",
        **{key: f"smtp_{key}" for key in ("host", "port", "security", "username", "password")},
        "sender": "smtp_from",
    }
    server_option = "host"

    def _prepare(self, options: SmtpOptions) -> None:
        if not 0 < options.port < 2**16:
            raise SettingsError(f"{options.port} is no port.")
        if re.search(r"[\s/@]|^[^:]*:[^:]*$", options.host):
            raise SettingsError(
                "`host` takes a bare host name.", "The port and the login have their own keys."
            )
        if options.security == "none" and options.password and options.host not in _THIS_MACHINE:
            raise SettingsError(
                "With security 'none' the password would cross the network unencrypted.",
                "Use 'starttls' or 'tls', or leave out the login.",
            )
        self._secrets = [options.password]
        self._sender = _addresses(options.sender or options.username, "`sender` (or smtp_from)")[0]
        self._recipients = _addresses(", ".join(options.to), "`to`")
        authority = options.ca_file or self._surroundings.settings.ca_file
        self._tls = None if options.security == "none" else _verifying_context(authority)
        self._writer = MailWriter(
            subject=options.subject, text=options.template, markup=options.html_template
        )
        self.destination = "smtp:" + ",".join(sorted(to.addr_spec.lower() for to in self._recipients))

    def pack(self, entries: Sequence[ItemMessage]) -> list[Digest]:
        return pack_by_size(entries, lambda _: 1, MAX_DIGEST_STORIES, MAX_DIGEST_STORIES)

    async def _attempt(self, message: Message) -> DeliveryResult:
        mail = self._writer.write(message, self._sender, self._recipients).as_bytes()
        server = f"{self._options.host}:{self._options.port}"
        try:
            return await self._threads.run(lambda: self._submit(mail))
        except smtplib.SMTPResponseException as error:
            return _refusal(server, error.smtp_code, error.smtp_error)
        except smtplib.SMTPNotSupportedError as error:
            return DeliveryResult("terminal", f"{server}: {error} Check the port and `security`.")
        except ssl.SSLCertVerificationError as error:
            hint = "For a private authority, set `ca_file`."
            return DeliveryResult(
                "retryable", f"{server} has a bad certificate: {error.verify_message}. {hint}"
            )
        except (OSError, UnicodeError) as error:
            return DeliveryResult("retryable", f"No mail went to {server}: {error}")

    def _submit(self, mail: bytes) -> DeliveryResult:
        options, timeout = self._options, self._surroundings.settings.request_timeout
        implicit = options.security == "tls" or (
            options.security == "auto" and options.port == IMPLICIT_TLS_PORT
        )
        connection = (
            smtplib.SMTP_SSL(options.host, options.port, timeout=timeout, context=self._tls)
            if implicit
            else smtplib.SMTP(options.host, options.port, timeout=timeout)
        )
        with closing(connection):
            if self._tls and not implicit:
                connection.starttls(context=self._tls)
            connection.ehlo_or_helo_if_needed()
            if options.username and options.password:
                _log_in(connection, options.username, options.password)
            result = self._transfer(connection, mail)
            with suppress(OSError):  # The outcome is settled, however the server says goodbye.
                connection.quit()
        return result

    def _transfer(self, connection: smtplib.SMTP, mail: bytes) -> DeliveryResult:
        """Unlike `sendmail`, sends to nobody while a recipient is deferred, so that a retry reaches all."""
        _expect_success(*connection.mail(self._sender.addr_spec))
        replies = {to.addr_spec: connection.rcpt(to.addr_spec) for to in self._recipients}
        refusals = [_refusal(to, code, text) for to, (code, text) in replies.items() if code >= 300]
        detail = "; ".join(refusal.detail for refusal in refusals)
        if any(refusal.status == "retryable" for refusal in refusals):
            return DeliveryResult("retryable", detail)
        if len(refusals) == len(replies):
            return DeliveryResult("terminal", detail)
        _expect_success(*connection.data(mail))
        if refusals:
            log.warning("%s: a recipient was left out. %s", self.name, self._redact(one_line(detail)))
        return DeliveryResult("success", detail)


def _log_in(connection: smtplib.SMTP, username: str, password: str) -> None:
    if (username + password).isascii():
        connection.login(username, password)
    else:  # AUTH PLAIN is UTF-8, but smtplib sends only ASCII.
        credentials = base64.b64encode(f"\0{username}\0{password}".encode()).decode()
        _expect_success(*connection.docmd("AUTH", f"PLAIN {credentials}"))


def _expect_success(code: int, text: bytes) -> None:
    if not 200 <= code < 300:
        raise smtplib.SMTPResponseException(code, text)


def _refusal(subject: str, code: int, text: bytes | str) -> DeliveryResult:
    words = text.decode(errors="replace") if isinstance(text, bytes) else text
    return DeliveryResult("terminal" if code >= 500 else "retryable", f"{subject}: SMTP {code} {words}")


def _verifying_context(ca_file: str) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context()
        if ca_file:
            context.load_verify_locations(Path(ca_file).expanduser())
    except OSError as error:
        raise SettingsError(f"The `ca_file` {ca_file} cannot be read as PEM: {error.strerror}.") from error
    return context


def _addresses(typed: str, option: str) -> list[Address]:
    problem = SettingsError(
        f"{option} needs an email address, not {typed!r}.", "Write ann@example.org or Ann <ann@example.org>."
    )
    addresses = []
    for name, address in getaddresses([one_line(typed).replace(";", ",").strip(", ")]):
        local, _, domain = address.rpartition("@")
        try:
            addresses.append(Address(name, addr_spec=f"{local}@{ascii_host(domain)}"))
        except (ValueError, IndexError, MessageError):
            raise problem from None
    if not addresses:
        raise problem
    return addresses
