"""A spec as YAML: checked against the shipped JSON Schema when read, and without its defaults when written."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass, replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from feedwright.extraction.spec.model import (
    EVERY_LINK,
    NEWSWORKER_VERSION,
    RESPONSE,
    STANDARDS,
    STRAYS,
    Field,
    Items,
    ListSpec,
    Spec,
    SpecError,
)
from feedwright.extraction.spec.selectors import check_selector
from feedwright.model.errors import FeedwrightError, InputError, SettingsError
from feedwright.model.userfiles import MAX_YAML_BYTES, FilePath, parse_yaml, read_text
from feedwright.query.filters import compile_regex
from feedwright.settings.reading import find_zone

if TYPE_CHECKING:
    from feedwright.model.safe_yaml import YamlDocument

_TYPES: dict[str, tuple[type, str]] = {
    "string": (str, "text"),
    "integer": (int, "a whole number"),
    "boolean": (bool, "true or false"),
    "array": (list, "a list"),
    "object": (dict, "a map of keys"),
    "null": (type(None), ""),
}

_MARKUP_KEYS = ("container", "selector", "exclude", "stride", "group")

_NEVER_FOLD = 100_000


@cache
def schema_text() -> str:
    """The JSON Schema of a spec."""
    return Path(__file__).with_name("schema.json").read_text(encoding="utf-8")


@cache
def spec_schema() -> dict[str, Any]:
    return dict(json.loads(schema_text()))


@dataclass(frozen=True, slots=True)
class Spot:
    """A key in a user's file."""

    document: YamlDocument | None = None
    keys: tuple[object, ...] = ()

    def __truediv__(self, key: object) -> Spot:
        return replace(self, keys=(*self.keys, key))

    def fault(self, cause: str, hint: str = "") -> SpecError:
        place = self.document.place(*self.keys) if self.document else "The spec"
        key = ".".join(map(str, self.keys))
        return SpecError(f"{place}: {key}: {cause}" if key else f"{place}: {cause}", hint)


def checked(value: Any, schema: dict[str, Any], spot: Spot, *, lenient: bool) -> Any:
    """`value` as the schema wants it.

    `lenient` is for newsworker's files: it lets a text be null, and passes over keys that look like no slip.
    """
    if "$ref" in schema:
        schema = spec_schema()["$defs"][schema["$ref"].rpartition("/")[2]]
    value = _typed(value, schema, spot, lenient)
    if "enum" in schema and not (value is None and None in schema["enum"]):
        choices = {str(choice): choice for choice in schema["enum"] if choice is not None}
        if (choice := choices.get(str(value).lower())) is None:
            raise spot.fault(f"must be {' or '.join(choices)}, not '{value}'.")
        return choice
    if isinstance(value, str) and not re.search(schema.get("pattern", ""), value):
        raise spot.fault(f"'{value}' is not known.", schema["description"])
    if "minimum" in schema and value < schema["minimum"]:
        raise spot.fault(f"must be {schema['minimum']} or more.")
    if isinstance(value, list):
        if len(value) < schema.get("minItems", 0):
            raise spot.fault("is empty.")
        return [checked(each, schema["items"], spot / at, lenient=lenient) for at, each in enumerate(value)]
    if isinstance(value, dict) and "properties" in schema:
        return _checked_keys(value, schema, spot, lenient)
    return value


def _typed(value: Any, schema: dict[str, Any], spot: Spot, lenient: bool) -> Any:
    names = schema.get("type", [])
    kinds = dict(_TYPES[name] for name in ([names] if isinstance(names, str) else names))
    if str in kinds and not lenient:
        kinds.pop(type(None), None)
    if not kinds or type(value) in kinds:
        return value
    # YAML reads the language `no` as false and the title `1984` as a number.
    if str in kinds and value is not None and spot.document and (text := spot.document.spelling(*spot.keys)):
        return text
    if isinstance(value, str):
        if int in kinds and re.fullmatch("[0-9]{1,9}", value):
            return int(value)
        if bool in kinds and value.lower() in ("true", "false"):
            return value.lower() == "true"
    hint = (
        "Put a value that starts with # in quotes, or YAML takes it for a comment." if value is None else ""
    )
    if isinstance(value, list) and str in kinds:
        hint = "Put a selector that starts with [ in quotes."
    raise spot.fault(f"must be {' or '.join(filter(None, kinds.values()))}.", hint)


def _checked_keys(value: dict[Any, Any], schema: dict[str, Any], spot: Spot, lenient: bool) -> dict[str, Any]:
    known, result = schema["properties"], {}
    for key, child in value.items():
        if key in known:
            result[key] = checked(child, known[key], spot / key, lenient=lenient)
        elif not lenient or (not schema["additionalProperties"] and _nearest(key, known, 0.8)):
            near = _nearest(key, known, 0.6)
            hint = f"Did you mean '{near}'?" if near else f"The keys here are {', '.join(known)}."
            raise (spot / key).fault("this key is not known.", hint)
    for key in schema.get("required", ()):
        if key not in value:
            raise spot.fault(f"the key '{key}' is missing.")
    return result


def _nearest(key: object, known: Collection[str], cutoff: float) -> str | None:
    return next(iter(get_close_matches(str(key).lower(), known, 1, cutoff)), None)


def load_spec(path: FilePath) -> Spec:
    """The spec in a file, which may be a bridge."""
    return parse_spec(read_text(path, "spec", limit=MAX_YAML_BYTES), str(path))


def parse_spec(text: str, name: str = "The spec") -> Spec:
    return spec_within(*parse_document(text, name))


def parse_document(text: str, name: str) -> tuple[dict[Any, Any], Spot]:
    try:
        document = parse_yaml(text, name)
    except InputError as error:
        raise SpecError(error.message, error.hint) from None
    if not isinstance(document.data, dict):
        raise Spot(document).fault("this is no map of keys.", "'feedwright analyze URL' writes a spec.")
    return _with_lower_keys(document.data), Spot(document)


def _with_lower_keys(data: Any) -> Any:
    if isinstance(data, dict):
        return {str(key).lower(): _with_lower_keys(value) for key, value in data.items()}
    return list(map(_with_lower_keys, data)) if isinstance(data, list) else data


def spec_within(data: dict[Any, Any], spot: Spot) -> Spec:
    """The spec of a whole file: at its top, or under the key that a bridge keeps it in."""
    for key in ("spec", "bridge"):
        if key in data:
            return spec_from_data(data[key], spot / key)
    return spec_from_data({key: value for key, value in data.items() if key != "match"}, spot)


def spec_from_data(data: Any, spot: Spot | None = None) -> Spec:
    spot = spot or Spot()
    named = data.get("version", NEWSWORKER_VERSION) if isinstance(data, dict) else NEWSWORKER_VERSION
    # A later version has keys that this one does not know, and its number is the fault to name.
    version = checked(named, spec_schema()["properties"]["version"], spot / "version", lenient=True)
    data = checked(data, spec_schema(), spot, lenient=version == NEWSWORKER_VERSION)
    feed = data.get("feed") or {}
    if feed.get("timezone"):
        feed = feed | {"timezone": _zone_name(feed["timezone"], spot / "feed" / "timezone")}
    lists = _lists(data, version, spot)
    is_response = lists[0].items.data == RESPONSE
    return Spec(
        lists=lists,
        version=version,
        source={str(key): str(value) for key, value in (data.get("source") or {}).items() if value},
        next=_field(data["next"], "auto", spot / "next", is_path=is_response) if "next" in data else None,
        **{key: value or None for key, value in feed.items()},
    )


def default_source(version: int) -> str:
    return "text" if version == NEWSWORKER_VERSION else "auto"


def infers_by_default(items: Items, fields: dict[str, Field], version: int) -> bool:
    return version != NEWSWORKER_VERSION and "title" not in fields and not items.data


def _lists(data: dict[str, Any], version: int, spot: Spot) -> tuple[ListSpec, ...]:
    if "lists" not in data:
        if not data.get("items") and not data.get("fields"):
            raise spot.fault("the key 'items' is missing.", "It says which elements are the stories.")
        return (_list(data, version, spot),)
    for key in data.keys() & {"items", "fields", "infer"}:
        raise (spot / key).fault("cannot stand beside 'lists'.", "Move it into one of the lists.")
    return tuple(_list(each, version, spot / "lists" / at) for at, each in enumerate(data["lists"]))


def _list(data: dict[str, Any], version: int, spot: Spot) -> ListSpec:
    items = _items(data.get("items", {}), spot / "items")
    fields = {
        name: _field(value, default_source(version), spot / "fields" / name, is_path=bool(items.data))
        for name, value in (data.get("fields") or {}).items()
    }
    if items.data in STANDARDS and fields:
        raise (spot / "fields").fault(f"has no use here, since {items.data} names its own fields.")
    if items.path and "title" not in fields:
        raise (spot / "fields").fault("the key 'title' is missing.", "A list in JSON needs its path.")
    infer = data.get("infer", infers_by_default(items, fields, version))
    if items.exclude == STRAYS and not infer:
        raise (spot / "items" / "exclude").fault(f"'{STRAYS}' needs 'infer: true'.")
    return ListSpec(items, fields, infer and not items.data)


def _items(data: dict[str, Any], spot: Spot) -> Items:
    values = {key: value for key, value in data.items() if key != "selector_type"}
    _check(compile_regex, values.get("link_pattern"), spot / "link_pattern")
    if "data" in values:
        for key in values.keys() & _MARKUP_KEYS:
            raise (spot / key).fault("cannot stand beside 'data'.", "Name the records with 'path'.")
        if values["data"] not in STANDARDS and not values.get("path"):
            raise spot.fault("the key 'path' is missing.", "It says where the records are in the JSON.")
    elif "path" in values:
        raise spot.fault("the key 'data' is missing.", "It says which JSON the path leads into.")
    elif "link_pattern" in values:
        values.setdefault("selector", EVERY_LINK)
    for key in ("container", "selector", "exclude"):
        _check(check_selector, values.get(key), spot / key)
    path = values.pop("path", ())
    return Items(path=(path,) if isinstance(path, str) else tuple(path), **values)


def _field(data: str | dict[str, Any], source: str, spot: Spot, *, is_path: bool = False) -> Field:
    values = {"selector": data} if isinstance(data, str) else {k: v for k, v in data.items() if v is not None}
    if not is_path:
        _check(check_selector, values.get("selector"), spot if isinstance(data, str) else spot / "selector")
    _check(compile_regex, values.get("regex"), spot / "regex")
    if is_path and (keys := values.keys() & {"source", "place"}):
        raise (spot / min(keys)).fault("has no use in a list in JSON.")
    if "template" in values and ("{" if is_path else "{}") not in values["template"]:
        raise (spot / "template").fault("has no braces to put a value in.")
    return Field(**{"source": source, **values, "patterns": tuple(values.get("patterns", ()))})


def _check(check: Callable[[str], object], value: str | None, spot: Spot) -> None:
    try:
        if value:
            check(value)
    except FeedwrightError as error:
        raise spot.fault(error.message[0].lower() + error.message[1:], error.hint) from None


def _zone_name(typed: str, spot: Spot) -> str:
    try:
        return str(find_zone(typed))
    except SettingsError as error:
        raise spot.fault(f"'{typed}' is no time zone.", error.hint) from None


def dump_spec(spec: Spec) -> str:
    import yaml

    return yaml.safe_dump(spec_to_data(spec), sort_keys=False, allow_unicode=True, width=_NEVER_FOLD)


def spec_to_data(spec: Spec) -> dict[str, Any]:
    feed = {
        key: value for key in ("title", "language", "timezone", "date_order") if (value := getattr(spec, key))
    }
    lists = [_list_data(each, spec.version) for each in spec.lists]
    data: dict[str, Any] = {"version": spec.version}
    data |= {key: dict(value) for key, value in (("source", spec.source), ("feed", feed)) if value}
    data |= lists[0] if len(lists) == 1 else {"lists": lists}
    if spec.next:
        data["next"] = _field_data(spec.next, "auto", is_short=True)
    return data


def _list_data(spec: ListSpec, version: int) -> dict[str, Any]:
    items = _changed(spec.items, Items())
    if not spec.items.data:
        items["selector"] = spec.items.selector
    if len(spec.items.path) == 1:
        items["path"] = spec.items.path[0]
    data: dict[str, Any] = {"items": items}
    if spec.fields:
        source, is_short = default_source(version), version != NEWSWORKER_VERSION
        data["fields"] = {name: _field_data(field, source, is_short) for name, field in spec.fields.items()}
    if spec.infer != infers_by_default(spec.items, spec.fields, version):
        data["infer"] = spec.infer
    return data


def _field_data(field: Field, source: str, is_short: bool) -> str | dict[str, Any]:
    data = _changed(field, Field(source=source))
    return field.selector if is_short and data.keys() <= {"selector"} else data


def _changed(value: Items | Field, default: Items | Field) -> dict[str, Any]:
    changed = {key: own for key, own in asdict(value).items() if own != getattr(default, key)}
    return {key: list(own) if isinstance(own, tuple) else own for key, own in changed.items()}
