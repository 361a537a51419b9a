"""The values that every kind of list holds."""

from __future__ import annotations

from collections.abc import Callable
from typing import NoReturn

from feedwright.model.addresses import AddressError, normalize_address
from feedwright.model.errors import InputError
from feedwright.model.source import SourceEntry

OnBadAddress = Callable[[str, InputError], None]
"""Gets what stands in the place of an address, and its fault. If it returns, the reading goes on."""


def refuse(_written: str, error: InputError) -> NoReturn:
    raise error


def entry_at(written: str, place: str, on_bad: OnBadAddress) -> SourceEntry | None:
    try:
        return SourceEntry(url=normalize_address(written), written=written)
    except AddressError as error:
        fault = AddressError(f"{place}: {error.message}", "An address looks like example.org/news.")
    on_bad(written, fault)
    return None
