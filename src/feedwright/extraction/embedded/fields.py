"""Where titled records repeat in a state, and which path holds each part of a story, by a vote."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from feedwright.extraction.embedded import vocabulary as words
from feedwright.extraction.embedded.recipe import EVERY, Path, is_address_part, opened, value_at
from feedwright.extraction.embedded.vocabulary import (
    Role,
    is_other_entity,
    is_other_list,
    is_record_wrapper,
    is_rich_text,
    plain,
    roles_of,
)
from feedwright.page import Page

_DEEPEST_TABLE = 24
_MOST_VALUES = 400_000
_MOST_TABLES = 200
# How far below a list's member its title may sit: `node.frontmatter.title`.
_DEEPEST_OWNER = 2
_is_id = re.compile(r"\d+|[0-9a-fA-F-]{16,}|\w{1,30}[:_-]\d+|/.+|(?:\w+-){2,}\w+").fullmatch

_SAMPLE = 8
_DEEPEST = 6
_MOST_LEAVES = 300
_LONGEST_TITLE = 500
_UNNAMED = 0.5

_ADDRESS = re.compile(r"(?:https?://|\.{0,2}/|\?|[\w%.-]+[/?]|[\w%-]+\.(?:s?html?|php|aspx?|pdf)$)[^\s<>]*$")
_NOT_A_PAGE = re.compile(
    r"\.(?:jpe?g|png|webp|gif|svg|avif|json|js|css|mdx?|mp[34]|m4a|m3u8)(?:$|\?)|/api/|//api\.|/wp-json/",
    re.I,
)
_NOT_A_PICTURE = re.compile(r"\.(?:s?html?|mp[34]|m3u8|pdf|webm)(?:$|\?)|/$|^(?:image|video)/|/wp-json/|[{}]")
_DATE_TEXT = re.compile(r"(?:19|20)\d\d|\d\W\d\d?\W\d|^1\d{9}|\d\s?[^\W\d]|[^\W\d]{3}\.? \d")
_FULL_DATE = re.compile(
    r"(?:20\d\d[-./年]\d\d?[-./月]\d\d?日?|\d\d\.\d\d\.20\d\d|\d\d? \w{3,9},? 20\d\d|\w{3,9} \d\d?, 20\d\d)"
    r"(?:[T ,].{4,22})?"
)
_SLUG = re.compile(r"[\w%./~-]{1,200}")
_PICTURE_PART = re.compile(r"alt|caption|credit|title|link$|avatar|icon|logo|blur|placeholder")
_LEAF_OF_PERSON_OR_TOPIC = ("name", "displayname", "fullname", "title", "label")


class Table(NamedTuple):
    path: Path
    records: list[Any]
    owner: Path
    """The path from a record to the object that holds its title."""


def find_tables(roots: list[Any], *, skips_other_lists: bool = True) -> Iterator[Table]:
    """Shallowest first. Members of sibling lists count as one table, since a path names no position."""
    pending: deque[tuple[Path, list[Any], Table]] = deque([((), roots, Table((), roots, ()))])
    titled: set[Path] = set()
    # Holds each value, so that no other takes its id.
    seen: dict[int, Any] = {}
    allowance = _MOST_VALUES
    while pending and allowance > 0 and len(titled) < _MOST_TABLES:
        path, values, table = pending.popleft()
        children: dict[str, list[Any]] = defaultdict(list)
        keys: set[str] = set()
        for value in values:
            if type(value) is dict:
                keys.update(value)
            if id(value) not in seen:
                seen[id(value)] = value
                _collect_children(value, children, seen)
            allowance -= len(value)
            if allowance < 0:
                return
        # Within a titled record another title is that of a part, unless the record only wraps a story.
        # The values that share a state's name have nothing else in common.
        is_wrapped = all(is_record_wrapper(plain(key)) for key in table.owner)
        is_part = bool(table.path) and table.path in titled and not is_wrapped
        if not is_part and _is_list_of_titled(table, keys):
            titled.add(table.path)
            yield table
        for key, members in children.items() if len(path) < _DEEPEST_TABLE else ():
            if key == EVERY:
                pending.append(((*path, key), members, Table((*path, key), members, ())))
            elif not (skips_other_lists and is_other_list(plain(key))):
                pending.append(((*path, key), members, table._replace(owner=(*table.owner, key))))


def _collect_children(value: Any, children: dict[str, list[Any]], seen: dict[int, Any]) -> None:
    if type(value) is list or (len(value) > 1 and all(map(_is_id, value))):
        members = value if type(value) is list else value.values()
        if containers := [member for member in members if type(member) in (dict, list)]:
            children[EVERY] += containers
        return
    if is_rich_text(value):
        return
    for key, child in value.items():
        if type(child) is str and child[:1] in "{[" and id(child) not in seen:
            seen[id(child)] = child
            child = opened(child)
        if (type(child) is dict or type(child) is list) and child:
            children[key].append(child)


def _is_list_of_titled(table: Table, keys: set[str]) -> bool:
    if len(table.owner) > _DEEPEST_OWNER or not (table.path or len(table.records) > 1):
        return False
    if any(is_other_entity(plain(key)) for key in table.owner):
        return False
    roles = [roles_of(key) for key in keys]
    title = max((each.get("title", 0) for each in roles), default=0)
    # Everything has a name, so a name is a title only beside a date.
    return title > 1 or (title == 1 and any("date" in each for each in roles))


def choose_fields(table: Table, language: str) -> dict[Role, Path]:
    """Empty where the records have no title after all."""
    titled = [record for record in table.records if _has_title_key(value_at(record, table.owner))]
    sample = titled[:: max(1, len(titled) // _SAMPLE)][:_SAMPLE]
    columns: dict[Path, list[Any]] = defaultdict(list)
    for record in sample:
        for path, value in leaves(record):
            columns[path].append(value)
    best: dict[Role, tuple[float, Path]] = {}
    for path, values in columns.items():
        for role, weight in _weights(path, table.owner, language):
            fits = _is_plainly_date if role == "date" and weight <= _UNNAMED else _FITS[role]
            if fitting := list(filter(fits, values)):
                score = (weight + _merit(role, fitting)) * (len(fitting) / len(sample)) ** 0.5
                if score > best.get(role, (0, ()))[0]:
                    best[role] = (score, path)
    fields = {role: path for role, (_, path) in best.items()}
    for role in ("categories", "author"):
        if role in fields:
            fields[role] = tuple(EVERY if step == "0" else step for step in fields[role])
    return fields if "title" in fields else {}


def language_of(page: Page) -> str:
    """The language to choose where a value is given in several."""
    root = page.document.select_one("html")
    return ((root and root.attr("lang")) or "en")[:2].lower()


def _has_title_key(owner: Any) -> bool:
    return isinstance(owner, dict) and any("title" in roles_of(key) for key in owner)


def leaves(record: Any) -> list[tuple[Path, Any]]:
    """The record's nearest texts and numbers. The first member of a list stands for all."""
    found: list[tuple[Path, Any]] = []
    containers: list[tuple[Path, Any]] = [((), record)]
    allowance = _MOST_LEAVES
    for path, container in containers:
        if allowance <= 0:
            break
        allowance -= len(container) if type(container) is dict else 1
        for key, value in container.items() if type(container) is dict else [("0", container[0])]:
            if type(value) is str or type(value) is int or type(value) is float:
                found.append(((*path, key), value))
            elif value and type(value) is not bool and len(path) < _DEEPEST:
                containers.append(((*path, key), value))
    return found


@lru_cache(maxsize=4096)
def _weights(path: Path, owner: Path, language: str) -> list[tuple[Role, float]]:
    """The roles that a path's names suggest."""
    is_inside = path[: len(owner)] == owner
    steps = path[len(owner) :] if is_inside else path
    named = [step for step in steps if not words.is_record_wrapper(plain(step))] or list(steps[-1:])
    bonus = 0.0
    while len(named) > 1 and (words.is_value_wrapper(named[-1]) or words.is_locale(named[-1])):
        step = named.pop()
        bonus += 0.3 if step[:2] == language and words.is_locale(step) else -0.1 * (step in ("raw", "html"))
    if not named:
        return []
    bonus -= 0.05 * len(steps) + 0.2 * (not is_inside)
    *holders, key = named
    weights = _own_weights(holders, key) | _entity_weights(named)
    if not is_inside or (steps and "title" not in roles_of(steps[0])):
        weights.pop("title", None)
    return [(role, weight + bonus) for role, weight in weights.items()]


def _own_weights(holders: list[str], key: str) -> dict[Role, float]:
    """Roles that the story's own keys play."""
    if len(holders) > 1 or any(words.is_other_entity(plain(step)) for step in (*holders, key)):
        return {}
    if any(step.isdecimal() for step in holders):
        return {}
    name = plain(key)
    # Under a name that says nothing, an address is still an address and a date a date.
    weights: dict[Role, float] = {} if holders else {"link": _UNNAMED, "date": _UNNAMED}
    weights |= roles_of(key)
    if words.is_not_publication(name):
        weights.pop("date", None)
    elif "date" in weights and name.endswith(("gmt", "utc")):
        weights["date"] += 0.2
    if holders:
        weights.pop("title", None)
        weights.pop("id", None)
        if roles_of(holders[0]).get("date") == 1:
            weights.pop("date", None)
    return {role: weight / (1 + 0.5 * len(holders)) for role, weight in weights.items()}


def _entity_weights(named: list[str]) -> dict[Role, float]:
    """Roles played by a picture, person or topic, which may be a text or an object of its own."""
    named = [step for step in named if not step.isdecimal() and step not in ("embedded", "_embedded")]
    if not named:
        return {}
    roles, rest = roles_of(named[0]), [plain(step) for step in named[1:]]
    if "image" in roles and not _PICTURE_PART.search(" ".join([plain(named[0]), *rest])):
        is_small = any("thumb" in step or "small" in step for step in [named[0].lower(), *rest])
        return {"image": roles["image"] - 0.5 * is_small}
    rest = [step for step in rest if step not in ("edges", "nodes", "items")]
    if not rest or (len(rest) == 1 and rest[0] in _LEAF_OF_PERSON_OR_TOPIC):
        return {role: roles[role] for role in ("author", "categories") if role in roles}
    return {}


def _merit(role: Role, values: list[Any]) -> float:
    """What the values add to or take from their name."""
    if role in ("title", "link", "slug", "id", "description") and len(set(values)) * 2 <= len(values):
        return -1.5 if role == "title" else -10
    if role == "link":
        return 0.3 * all(value.startswith(("http", "/")) for value in values)
    if role == "date":
        # A moment is worth more than the same date worded for display.
        return 0.3 * all(not isinstance(value, str) or value[:4].isdecimal() for value in values)
    return 0


def _is_name(value: Any) -> bool:
    return (
        isinstance(value, str)
        and 0 < len(value) < 100
        and any(map(str.isalpha, value))
        and not re.search(r"/\S*/|^[\w-]*\d[\w-]{12,}$|^\w+:\w+$", value)
    )


def _is_date(value: Any) -> bool:
    if isinstance(value, str):
        return len(value) < 60 and bool(_DATE_TEXT.search(value))
    return bool(5e8 < value < 5e9 or 5e11 < value < 5e12)


def _is_plainly_date(value: Any) -> bool:
    return isinstance(value, str) and bool(_FULL_DATE.fullmatch(value))


def _is_address(value: Any, unless: re.Pattern[str]) -> bool:
    return is_address_part(value) and bool(_ADDRESS.match(value)) and not unless.search(value)


_FITS: dict[Role, Callable[[Any], bool]] = {
    "title": lambda value: isinstance(value, str) and 1 < len(value) < _LONGEST_TITLE,
    "link": lambda value: _is_address(value, unless=_NOT_A_PAGE) and not value.replace("/", "").isdecimal(),
    "date": _is_date,
    "description": lambda value: isinstance(value, str) and (" " in value or not value.isascii()),
    "image": lambda value: _is_address(value, unless=_NOT_A_PICTURE),
    "author": _is_name,
    "categories": _is_name,
    "slug": lambda value: isinstance(value, str) and bool(_SLUG.fullmatch(value)),
    "id": lambda value: type(value) is int or (isinstance(value, str) and bool(_SLUG.fullmatch(value))),
}
