"""Sources with all their options, as `sources export -f yaml` writes them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, get_type_hints

from feedwright.formats.json import to_json
from feedwright.model.errors import InputError, SettingsError
from feedwright.model.source import SourceEntry, SourceOptions, clean_tags
from feedwright.model.userfiles import parse_yaml
from feedwright.settings import Seconds
from feedwright.settings.reading import language_code
from feedwright.settings.values import convert, suggest
from feedwright.watch.lists.fields import OnBadAddress, entry_at

_OPTION_KINDS = get_type_hints(SourceOptions) | {"interval": Seconds}
_KINDS = {"url": str, "name": str, "tags": list[str], "paused": bool} | _OPTION_KINDS
# Room for tens of thousands of sources with options. YAML is read at well under a megabyte a second.
_LONGEST = 8 * 1024 * 1024


def parse_yaml_sources(text: str, name: str, on_bad: OnBadAddress) -> list[SourceEntry]:
    """A list, alone or under `sources`, of addresses or of mappings with a `url`."""
    document = parse_yaml(text, name, limit=_LONGEST)
    listed, path = document.data, []
    if isinstance(listed, Mapping) and [str(key).lower() for key in listed] == ["sources"]:
        path = list(listed)
        listed = listed[path[0]]
    if not isinstance(listed, list | None):
        raise InputError(f"{document.place(*path)}: expected a list of sources.", "Start each with '- url:'.")

    entries = []
    for index, given in enumerate(listed or []):
        values: dict[str, Any] = {}
        for key, value in (given if isinstance(given, Mapping) else {"url": given}).items():
            # YAML reads the language `no` as false and the name `1.10` as 1.1.
            spelled = None if value is None else document.spelling(*path, index, key)
            try:
                values |= _typed(str(key).lower().replace("-", "_"), spelled or value)
            except ValueError as fault:
                raise InputError(f"{document.place(*path, index, key)}: {fault}".rstrip(".") + ".") from None
        if entry := _entry(values, document.place(*path, index), on_bad):
            entries.append(entry)
    return entries


def _typed(key: str, value: object) -> dict[str, Any]:
    if key not in _KINDS:
        raise ValueError(f"a source has no key '{key}'.{suggest(key, _KINDS)}")
    if key in ("include", "exclude") and isinstance(value, str):
        value = [value]  # A comma may be part of a pattern.
    if key == "spec" and isinstance(value, Mapping):
        value = to_json(value, indent=2)  # JSON is YAML.
    if value is None:
        return {}
    try:
        typed = convert(value, _KINDS[key])
        return {key: language_code(typed) if key == "language" else typed}
    except SettingsError as error:
        raise ValueError(f"{error.message} {error.hint}") from None
    except ValueError as fault:
        raise ValueError(f"for {key}, {fault}") from None


def _entry(values: dict[str, Any], place: str, on_bad: OnBadAddress) -> SourceEntry | None:
    if "url" not in values:
        raise InputError(f"{place}: the source has no url.")
    entry = entry_at(values["url"], place, on_bad)
    return entry and replace(
        entry,
        name=values.get("name"),
        tags=clean_tags(values.get("tags", ())),
        paused=values.get("paused", False),
        options=SourceOptions(**{key: value for key, value in values.items() if key in _OPTION_KINDS}),
    )
