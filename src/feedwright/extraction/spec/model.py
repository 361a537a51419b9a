"""A spec: where a page keeps its stories and each of their fields. docs/reference/specs.md has the format."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from feedwright.dates import Order
from feedwright.model.errors import InputError

NEWSWORKER_VERSION = 1
VERSION = 2
FIELD_NAMES = ("title", "link", "date", "description", "image", "author", "categories")
STANDARDS = ("json-ld", "microdata", "microformats")
EVERY_LINK = "a[href]"
STRAYS = "auto"
"""The `exclude` that leaves out what the automatic reading would: adverts and links to more."""
RESPONSE = "response"
"""The `data` of a list in a JSON response, as opposed to one in a page."""


class SpecError(InputError):
    code = "bad_spec"


class NoListingError(InputError):
    """The page has no list to write a spec for, or none that fits what the user pointed at."""

    code = "no_listing"


@dataclass(frozen=True, slots=True)
class Field:
    selector: str = ""
    """CSS or XPath, or a path for a list in JSON. Empty for the item itself."""
    source: str = "auto"
    place: Literal["inside", "above", "below"] = "inside"
    regex: str | None = None
    template: str | None = None
    required: bool = False
    # Without effect here, and kept so that a version 1 spec is saved as it was loaded.
    absolute: bool = False
    patterns: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Items:
    container: str | None = None
    selector: str = "./*"
    exclude: str | None = None
    stride: int = 1
    group: Literal["siblings"] | None = None
    link_pattern: str | None = None
    data: str | None = None
    """One of `STANDARDS`, `RESPONSE`, or the name of a page's embedded JSON."""
    path: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class ListSpec:
    items: Items
    fields: dict[str, Field] = field(default_factory=dict)
    infer: bool = False
    """The fields that are not named are found as the automatic reading finds them."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Spec:
    lists: tuple[ListSpec, ...]
    version: int = VERSION
    source: dict[str, str] = field(default_factory=dict)
    """Notes on where it came from, such as `url`."""
    title: str | None = None
    language: str | None = None
    timezone: str | None = None
    date_order: Order | None = None
    next: Field | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Hint:
    """How a user points at the right list. It is false where it says nothing."""

    examples: tuple[str, ...] = ()
    """Headlines, or parts or addresses of them."""
    link_pattern: str | None = None
    selector: str | None = None
    group: int | None = None
    """A position among the lists that were weighed on the same page, from 0."""

    def __bool__(self) -> bool:
        return bool(self.examples or self.is_rule or self.group is not None)

    @property
    def is_rule(self) -> bool:
        """Whether it holds for any day's page, so that nothing has to be remembered."""
        return bool(self.link_pattern or self.selector)
