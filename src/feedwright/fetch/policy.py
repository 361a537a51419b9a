"""Which hosts and addresses may be reached by HTTP, the browser's requests included."""

from __future__ import annotations

import asyncio
import socket
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from feedwright.model.addresses import ascii_host, host_of
from feedwright.model.fetch_errors import BlockedAddressError, DnsError
from feedwright.settings import Settings

# Ranges that some versions of `ipaddress` call global.
_ALSO_PRIVATE = tuple(map(ip_network, ("192.0.0.0/24", "fec0::/10", "64:ff9b:1::/48")))
# IPv6 ranges whose last 32 bits are an IPv4 address: mapped, compatible, translated and NAT64.
_CARRY_IPV4 = tuple(map(ip_network, ("::ffff:0:0/96", "::/96", "::ffff:0:0:0/96", "64:ff9b::/96")))
# Apart from asyncio's few shared threads, which a handful of dead name servers would occupy.
_LOOKUP_THREADS = 32


@dataclass(frozen=True, slots=True, kw_only=True)
class AddressPolicy:
    block_private: bool = True
    allowed_hosts: tuple[str, ...] = ()
    private_hosts: tuple[str, ...] = ()
    typed_hosts: frozenset[str] = frozenset()
    """Hosts that the user named on the command line or in code. These may be private."""

    @classmethod
    def from_settings(cls, settings: Settings) -> AddressPolicy:
        allowed, private = (
            tuple(map(_pattern, hosts)) for hosts in (settings.allowed_hosts, settings.private_hosts)
        )
        return cls(
            block_private=settings.block_private_hosts,
            allowed_hosts=allowed,
            private_hosts=private + allowed if settings.allow_private_hosts else private,
        )

    def trusting(self, *hosts: str) -> AddressPolicy:
        return replace(self, typed_hosts=self.typed_hosts | {_plain(host) for host in hosts})

    def allows_private(self, host: str) -> bool:
        return not self.block_private or _plain(host) in self.typed_hosts or _lists(self.private_hosts, host)

    def check_host(self, host: str) -> None:
        """Refuse what can be told from the name alone."""
        if self.allowed_hosts and not _lists(self.allowed_hosts, host):
            raise BlockedAddressError(f"{host} is not among the allowed hosts.", "Add it to allowed_hosts.")
        if address := _literal_address(_plain(host)):
            self.check_addresses(host, [address])

    def check_addresses(self, host: str, addresses: Iterable[str]) -> None:
        if not self.allows_private(host) and not all(map(is_public, addresses)):
            raise private_address_error(host)

    async def resolve(self, host: str) -> list[str]:
        """The host's addresses, all allowed. Connect to one of these, since a second look-up may differ."""
        self.check_host(host)
        addresses = await look_up(host)
        self.check_addresses(host, addresses)
        return addresses


def _lists(patterns: tuple[str, ...], host: str) -> bool:
    host = _plain(host)
    return any(host == one or (one.startswith("*.") and f".{host}".endswith(one[1:])) for one in patterns)


def private_address_error(host: str) -> BlockedAddressError:
    return BlockedAddressError(f"{host} is on a private network, so it was not contacted.")


@lru_cache(maxsize=4096)
def is_public(text: str) -> bool:
    address = ip_address(text.partition("%")[0])
    if isinstance(address, IPv6Address):
        if any(address in network for network in _CARRY_IPV4):
            address = IPv4Address(address.packed[-4:])
        else:
            address = address.sixtofour or address
    return address.is_global and not address.is_multicast and not any(address in n for n in _ALSO_PRIVATE)


async def look_up(host: str) -> list[str]:
    """The host's addresses, unchecked."""
    loop = asyncio.get_running_loop()
    try:
        found = await loop.run_in_executor(
            _lookup_pool(loop), socket.getaddrinfo, host, None, socket.AF_UNSPEC, socket.SOCK_STREAM
        )
    except (OSError, UnicodeError) as error:
        # A name also fails to resolve while our own network is down, so every such failure may pass.
        raise DnsError(f"The host {host} could not be found.", passing=True) from error
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


@lru_cache(maxsize=1)
def _lookup_pool(_: asyncio.AbstractEventLoop) -> ThreadPoolExecutor:
    """Made anew for a new loop, because a forked process inherits a pool but not its threads."""
    return ThreadPoolExecutor(_LOOKUP_THREADS, "feedwright-dns")


def _plain(host: str) -> str:
    return ascii_host(host.strip("[]")).rstrip(".")


def _pattern(entry: str) -> str:
    """An entry of a list of hosts, which people also write as a URL or with a port."""
    entry = entry.strip()
    if entry.startswith("*."):
        return f"*.{_pattern(entry[2:])}"
    try:
        if "://" in entry:
            return host_of(entry)
        return _plain(entry.partition(":")[0] if entry.count(":") == 1 else entry)
    except ValueError:
        return entry


def _literal_address(host: str) -> str | None:
    """The address that a host spells out, in any of the forms that resolvers accept, such as `0x7f.1`."""
    if host == "localhost" or host.endswith(".localhost"):
        return "127.0.0.1"
    try:
        return str(ip_address(host)) if ":" in host else socket.inet_ntoa(socket.inet_aton(host))
    except (OSError, ValueError):
        return None
