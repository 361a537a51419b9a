"""How a setting is declared, and how what a user wrote in a flag, a variable or YAML becomes its type."""

from __future__ import annotations

import json
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import MISSING, field, fields, is_dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

T = TypeVar("T")

Seconds = Annotated[float, "seconds"]
"""A length of time. Users may also write `90s`, `15m`, `2h`, `1d` or `1h30m`."""

_TRUTH = {"1": True, "true": True, "yes": True, "on": True}
_TRUTH |= {"0": False, "false": False, "no": False, "off": False}
_UNIT_SECONDS = {
    name: seconds
    for seconds, names in (
        (0.001, "ms"),
        (1, "s sec secs second seconds"),
        (60, "m min mins minute minutes"),
        (3600, "h hr hrs hour hours"),
        (86400, "d day days"),
        (604800, "w week weeks"),
    )
    for name in names.split()
}
_SPAN = r"(\d++(?:\.\d++)?|\.\d++)\s*+([a-z]++)\s*+"


def setting(default: T, doc: str, *, secret: bool = False, minimum: float = 0) -> T:
    """A dataclass field whose `doc` feeds the generated reference.

    A secret stays out of `repr` and of error messages. `minimum` bounds a number from below.
    """
    return field(
        default_factory=lambda: copy(default),
        repr=not secret,
        metadata={"doc": doc, "secret": secret, "minimum": minimum},
    )


def convert(value: object, kind: Any) -> Any:
    """`value` as the type `kind`. Raises ValueError, saying what was expected and never echoing the value."""
    origin, arguments = get_origin(kind), get_args(kind)
    if kind in (Any, object):
        return value
    if origin is Annotated:
        return parse_seconds(value) if kind == Seconds else convert(value, arguments[0])
    if origin is Literal:
        return _choice(value, arguments)
    if origin in (Union, UnionType):
        return _first_fit(value, arguments)
    if origin in (list, tuple, set, frozenset):
        return origin(convert(member, arguments[0]) for member in _members(value))
    if origin in (dict, Mapping):
        return {convert(k, arguments[0]): _nested(k, v, arguments[1]) for k, v in _mapping(value).items()}
    if isinstance(kind, type) and is_dataclass(kind):
        return value if isinstance(value, kind) else _record(_mapping(value), kind)
    return _SCALARS[kind](value)


def parse_seconds(value: object) -> float:
    """A number of seconds, or text such as `15m`, `2 hours` or `1h30m`."""
    text = value.strip(" \t\r\n\"'").lower() if isinstance(value, str) else ""
    if re.fullmatch(f"(?:{_SPAN})+", text):
        spans = re.findall(_SPAN, text)
        if all(unit in _UNIT_SECONDS for _, unit in spans):
            return sum(float(count) * _UNIT_SECONDS[unit] for count, unit in spans)
    try:
        return _number(value)
    except ValueError:
        raise ValueError("expected seconds, or a time such as 90s, 15m, 2h or 1d") from None


def suggest(name: str, known: Iterable[str], likeness: float = 0.6) -> str:
    """A sentence that names the nearest of `known`, with a space before it; empty if none is near."""
    from difflib import get_close_matches

    nearest = get_close_matches(name, list(known), n=1, cutoff=likeness)
    return f" Did you mean '{nearest[0]}'?" if nearest else ""


def _text(value: object) -> str:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError("expected text (in YAML, put it in quotes)")
    return str(value)


def _truth(value: object) -> bool:
    try:
        return _TRUTH[str(value).strip().lower()]
    except KeyError:
        raise ValueError("expected true or false") from None


def _number(value: object) -> float:
    try:
        number = float(_text(value))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError("expected a number")
    return number


def _whole_number(value: object) -> int:
    number = _number(value)
    if not number.is_integer():
        raise ValueError("expected a whole number")
    return value if isinstance(value, int) else int(number)


_SCALARS: dict[type, Callable[[object], object]] = {
    str: _text,
    bool: _truth,
    float: _number,
    int: _whole_number,
}


def _choice(value: object, choices: tuple[object, ...]) -> object:
    for choice in choices:
        if str(choice).lower() == str(value).strip().lower():
            return choice
    raise ValueError(f"expected one of {', '.join(map(str, choices))}")


def _first_fit(value: object, kinds: tuple[Any, ...]) -> object:
    if NoneType in kinds and value in (None, ""):
        return None
    faults = []
    for kind in kinds:
        if kind is not NoneType:
            try:
                return convert(value, kind)
            except ValueError as fault:
                faults.append(str(fault))
    raise ValueError(", or ".join(faults))


def _json(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise ValueError("expected valid JSON") from None


def _members(value: object) -> Iterable[object]:
    if isinstance(value, str):
        if not value.lstrip().startswith("["):
            return [member.strip() for member in value.split(",") if member.strip()]
        value = _json(value)
    if not isinstance(value, list | tuple | set | frozenset):
        raise ValueError("expected a list")
    return value


def _mapping(value: object) -> Mapping[Any, Any]:
    if isinstance(value, str) and value.lstrip().startswith("{"):
        value = _json(value)
    if not isinstance(value, Mapping):
        raise ValueError('expected names with values, such as {"name": "value"}')
    return value


def _nested(key: object, value: object, kind: Any) -> object:
    try:
        return convert(value, kind)
    except ValueError as fault:
        raise ValueError(f"under '{key}', {fault}") from None


def _record(values: Mapping[Any, Any], kind: Any) -> object:
    kinds = get_type_hints(kind, include_extras=True)
    for key in values:
        if key not in kinds:
            raise ValueError(f"there is no key '{key}'.{suggest(str(key), kinds)}".rstrip("."))
    for one in fields(kind):
        if one.name not in values and one.default is MISSING and one.default_factory is MISSING:
            raise ValueError(f"the key '{one.name}' is missing")
    return kind(**{key: _nested(key, value, kinds[key]) for key, value in values.items()})
