"""What the readers of every kind of list share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NoReturn

from feedwright.model.addresses import AddressError, normalize_address
from feedwright.model.errors import InputError
from feedwright.model.source import SourceEntry

OnBadEntry = Callable[[str, InputError], None]
"""Gets what stands in the place of an entry's address, and the fault. If it returns, the reading goes on."""


def refuse(_written: str, error: InputError) -> NoReturn:
    raise error


@dataclass(slots=True)
class Remarks:
    """What a reader has to say of a list, besides its entries."""

    on_bad: OnBadEntry = refuse
    unused_columns: list[str] = field(default_factory=list)
    exact: set[str] = field(default_factory=set)
    """The addresses that the list says are the very ones to poll."""
    is_whole: bool = False
    """The file is plainly a list, so that it is no fault if it is empty, as an export may be."""


def entry_at(written: str, place: str, remarks: Remarks) -> SourceEntry | None:
    try:
        return SourceEntry(url=normalize_address(written), written=written)
    except AddressError as error:
        fault = AddressError(f"{place}: {error.message}", "An address looks like example.org/news.")
    remarks.on_bad(written, fault)
    return None
