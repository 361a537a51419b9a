"""Email: a message as text and HTML, handed to a mail server over verified TLS."""

# ruff: noqa: RUF009  # `option` makes a dataclass field.

from __future__ import annotations

import base64
import logging
import re
import smtplib
import socket
import ssl
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from email.errors import MessageError
from email.headerregistry import Address
from email.utils import getaddresses
from pathlib import Path
from typing import ClassVar

from feedwright.deliver.channels.base import BaseChannel, TextOptions, option
from feedwright.deliver.mail import MailWriter
from feedwright.fetch.policy import AddressPolicy
from feedwright.formats.text import one_line
from feedwright.model.addresses import ascii_host
from feedwright.model.delivery import DeliveryResult, Digest, ItemMessage, Message
from feedwright.model.errors import FeedwrightError, SettingsError
from feedwright.model.fetch_errors import BlockedAddressError
from feedwright.settings.channels import SmtpSecurity

log = logging.getLogger(__name__)

IMPLICIT_TLS_PORT = 465
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True, kw_only=True, repr=False)
class SmtpOptions(TextOptions):
    host: str = option("The mail server.", server=True)
    to: list[str] = option("Who gets the mail, separated by commas.")
    port: int = option("The mail server's port.", 587, server=True)
    security: SmtpSecurity = option("auto is tls on port 465, else starttls.", "auto")
    ca_file: str = ""
    username: str = option("The login at the mail server.", "")
    password: str = option("The password at the mail server.", "", secret=True)
    sender: str = option("The sender's address. Empty means the login.", "")
    subject: str = option("A template for the subject, such as {{ item.title }}.", "")
    html_template: str = option("The layout of one story in HTML.", "")


class _Pinned(smtplib.SMTP):
    """Connects to addresses that the policy has allowed, since a second look-up of the name may differ."""

    addresses: Sequence[str] = ()

    def _get_socket(self, host: str, port: int, timeout: float) -> socket.socket:
        *others, last = self.addresses or [host]
        for address in others:
            with suppress(OSError):
                return socket.create_connection((address, port), timeout)
        return socket.create_connection((last, port), timeout)

    def connect_to(self, host: str, port: int, addresses: Sequence[str]) -> None:
        self.addresses, self._host = addresses, host  # The certificate is checked against `_host`.
        _expect_success(*self.connect(host, port))


class _PinnedTls(smtplib.SMTP_SSL, _Pinned):
    pass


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

    @property
    def host(self) -> str:
        return self._options.host

    def pack(self, entries: Sequence[ItemMessage]) -> list[Digest]:
        return [Digest(tuple(entries))] if entries else []

    async def _attempt(self, message: Message) -> DeliveryResult:
        server = f"{self._options.host}:{self._options.port}"

        def write_and_submit(addresses: Sequence[str]) -> DeliveryResult:
            return self._submit(
                self._writer.write(message, self._sender, self._recipients).as_bytes(), addresses
            )

        try:
            policy = AddressPolicy.from_settings(self._surroundings.settings)
            addresses = [] if self._surroundings.is_trusted else await policy.resolve(self.host)
            return await self._threads.run(lambda: write_and_submit(addresses))
        except BlockedAddressError as error:
            return DeliveryResult("terminal", error.message, blame="channel")
        except FeedwrightError as error:
            return DeliveryResult("retryable", error.message)
        except smtplib.SMTPResponseException as error:
            # Until the server has seen the mail, it refuses the login or the sender.
            return replace(_refusal(server, error.smtp_code, error.smtp_error), blame="channel")
        except smtplib.SMTPNotSupportedError as error:
            return DeliveryResult(
                "terminal", f"{server}: {error} Check the port and `security`.", blame="channel"
            )
        except ssl.SSLCertVerificationError as error:
            hint = "For a private authority, set `ca_file`."
            return DeliveryResult(
                "retryable", f"{server} has a bad certificate: {error.verify_message}. {hint}"
            )
        except (OSError, UnicodeError) as error:
            return DeliveryResult("retryable", f"No mail went to {server}: {error}")

    def _submit(self, mail: bytes, addresses: Sequence[str]) -> DeliveryResult:
        options, timeout = self._options, self._surroundings.settings.request_timeout
        implicit = options.security == "tls" or (
            options.security == "auto" and options.port == IMPLICIT_TLS_PORT
        )
        connection = _PinnedTls(timeout=timeout, context=self._tls) if implicit else _Pinned(timeout=timeout)
        with closing(connection):
            connection.connect_to(options.host, options.port, addresses)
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
            return DeliveryResult("terminal", detail, blame="channel")
        code, text = connection.data(mail)
        if code >= 300:
            return _refusal(f"{self._options.host}:{self._options.port}", code, text)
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
