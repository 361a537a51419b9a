"""Carry the settings of one installation to another."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import fields

import yaml

from feedwright.settings import Settings

_PLACES = ("home", "database_url", "bridges_dir", "cache_dir")
"""They say where an installation keeps things. Carried over, they would lead away from what was restored."""
_OF_THE_MACHINE = (*_PLACES, "host", "port")


def settings_in_variables() -> dict[str, str]:
    """Less those that belong to the machine. A container has its tokens here, and signed links rest on them."""
    return {
        field.name: value.strip()
        for prefix in ("NEWSWORKER_", "FEEDWRIGHT_")
        for field in fields(Settings)
        if (value := os.environ.get(prefix + field.name.upper())) and field.name not in _OF_THE_MACHINE
    }


def carried_settings(old: str, old_variables: Mapping[str, str], present: str) -> str:
    """The text of the `old` settings file, for an installation whose file is now `present`.

    It gains what `old_variables` gave and no variable gives here, and keeps the places that `present` names.
    """
    here = settings_in_variables()
    wanted = {name: value for name, value in old_variables.items() if name not in here}
    before, now = _values(old), _values(present)
    for name in _PLACES:
        if (place := _text(now.get(name))) != _text(before.get(name)):
            wanted[name] = place
    for name, value in wanted.items():
        old = _with_value(old, name, value)
    return old


def is_only_places(text: str) -> bool:
    return _values(text).keys() <= set(_PLACES)


def _mapping(text: str) -> yaml.MappingNode | None:
    root = yaml.compose(text, yaml.SafeLoader)
    return root if isinstance(root, yaml.MappingNode) else None


def _values(text: str) -> dict[str, yaml.Node]:
    pairs = root.value if (root := _mapping(text)) else []
    return {str(key.value).strip().lower().replace("-", "_"): value for key, value in pairs}


def _text(node: yaml.Node | None) -> str:
    return str(node.value) if node and not node.tag.endswith(":null") else ""


def _with_value(text: str, name: str, value: str) -> str:
    """The rest stays as the user wrote it, comments included."""
    written = json.dumps(value, ensure_ascii=False) if value else "null"
    if node := _values(text).get(name):
        start, end = node.start_mark.index, node.end_mark.index
        # A block of several lines takes up the break before the next key.
        space = text[start + len(text[start:end].rstrip()) : end]
        return f"{text[:start].rstrip(' ')}{_gap(text, start)}{written}{space}{text[end:]}"
    root = _mapping(text)
    if not root or not root.value:
        return f"{name}: {written}\n"
    first = root.value[0][0].start_mark
    between = ", " if root.flow_style else "\n" + " " * first.column
    return f"{text[: first.index]}{name}: {written}{between}{text[first.index :]}"


def _gap(text: str, start: int) -> str:
    """A list may stand at its key's indentation, and a plain value may not."""
    indentation = text[:start].rpartition("\n")[2]
    return " " if indentation.strip() else f"{indentation}  "
