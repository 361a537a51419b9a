"""Sources with all their options, as `sources export -f yaml` writes them, or as a `config.json` has them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, get_type_hints

from feedwright.formats.json import to_json
from feedwright.model.errors import InputError, SettingsError
from feedwright.model.source import SourceEntry, SourceOptions, clean_tags
from feedwright.model.userfiles import parse_yaml
from feedwright.settings import Seconds, Settings
from feedwright.settings.reading import language_code
from feedwright.settings.values import convert, suggest
from feedwright.watch.lists.fields import Remarks, entry_at

if TYPE_CHECKING:
    from feedwright.model.safe_yaml import YamlDocument

_OPTION_KINDS = get_type_hints(SourceOptions) | {
    "interval": Seconds,
    "extractors": dict[str, dict[str, Any]],
}
_KINDS = {"url": str, "name": str, "tags": list[str], "paused": bool, "as_is": bool} | _OPTION_KINDS
# Room for tens of thousands of sources with options. YAML is read at well under a megabyte a second.
_LONGEST = 8 * 1024 * 1024

_Keys = tuple[object, ...]


def parse_yaml_sources(text: str, name: str, remarks: Remarks) -> list[SourceEntry]:
    """A list of addresses or of mappings with a `url`: alone, under `sources`, or in groups under that."""
    document = parse_yaml(text, name, limit=_LONGEST)
    top = _lower_keys(document.data)
    # Such a file is another program's too, which has keys of its own.
    is_config = isinstance(top.get("sources"), Mapping)
    extractors = _extractors(top, document)
    remarks.is_whole = "sources" in top
    entries = []
    for keys, given in _listed(document):
        try:
            values = _values(given, keys, document, remarks if is_config else None)
        except InputError as error:
            remarks.on_bad(str(_lower_keys(given).get("url") or document.place(*keys)), error)
            continue
        if (chosen := values.get("content_extractor", "")) in extractors:
            values["extractors"] = {chosen: extractors[chosen]}
        if entry := entry_at(values["url"], document.place(*keys), remarks):
            entries.append(_described(entry, values))
            if values.get("as_is", is_config and str(keys[1]).lower() == "rss"):
                remarks.exact.add(entry.url)
    return entries


def _lower_keys(value: object) -> dict[str, Any]:
    return {str(key).lower(): one for key, one in value.items()} if isinstance(value, Mapping) else {}


def _extractors(top: dict[str, Any], document: YamlDocument) -> Mapping[str, Mapping[str, Any]]:
    try:
        return Settings(extractors=top.get("extractors")).extractors
    except SettingsError as error:
        raise InputError(f"{document.place('extractors')}: {error.message}", error.hint) from None


def _listed(document: YamlDocument) -> Iterator[tuple[_Keys, object]]:
    """Each entry, with the keys that lead to it."""
    groups: dict[_Keys, object] = {(): document.data}
    if "sources" in (top := _lower_keys(document.data)):
        named = _lower_keys(top["sources"]).items()
        groups = {("sources", kind): group for kind, group in named} or {("sources",): top["sources"]}
    for keys, group in groups.items():
        if not isinstance(group, list | None):
            raise InputError(
                f"{document.place(*keys)}: expected a list of sources.", "Start each with '- url:'."
            )
        yield from (((*keys, index), given) for index, given in enumerate(group or []))


def _values(given: object, keys: _Keys, document: YamlDocument, lenient: Remarks | None) -> dict[str, Any]:
    """With `lenient`, an unknown key is only remarked on."""
    values: dict[str, Any] = {}
    for key, value in (given if isinstance(given, Mapping) else {"url": given}).items():
        name = str(key).lower().replace("-", "_")
        # YAML reads the language `no` as false and the name `1.10` as 1.1.
        spelled = None if value is None else document.spelling(*keys, key)
        try:
            if name in ("enabled", "active"):
                values["paused"] = value is not None and not convert(spelled or value, bool)
            elif lenient and name not in _KINDS:
                lenient.unused_columns.append(str(key))
            else:
                values |= _typed(name, spelled or value)
        except ValueError as fault:
            raise InputError(f"{document.place(*keys, key)}: {fault}".rstrip(".") + ".") from None
    if "url" not in values:
        raise InputError(f"{document.place(*keys)}: the source has no url.")
    return values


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


def _described(entry: SourceEntry, values: dict[str, Any]) -> SourceEntry:
    return replace(
        entry,
        name=values.get("name"),
        tags=clean_tags(values.get("tags", ())),
        paused=values.get("paused", False),
        options=SourceOptions(**{key: value for key, value in values.items() if key in _OPTION_KINDS}),
    )
