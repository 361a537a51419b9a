"""The `settings` of a spider file, under Feedwright's names."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import TYPE_CHECKING

from feedwright.settings.articles import CustomOptions
from feedwright.settings.values import suggest

if TYPE_CHECKING:
    from feedwright.model.safe_yaml import YamlDocument

log = logging.getLogger(__name__)

_NAMES = {
    "EXTRACTOR_ORDER": ("extractor_order",),
    "CUSTOM_SELECTORS": ("extractors",),
    "DOWNLOAD_DELAY": ("crawl_delay",),
    "CONCURRENT_REQUESTS": ("per_host_concurrency", "full_text_workers"),
}


def spider_settings(document: YamlDocument) -> Iterator[tuple[str, object, str]]:
    """Each setting's name and value, and the place where the file has it."""
    given = next((value for key, value in document.data.items() if str(key).lower() == "settings"), None)
    values = (
        {str(key).strip().upper(): one for key, one in given.items()} if isinstance(given, Mapping) else {}
    )
    for key, value in values.items():
        place = document.place("settings", key)
        if key not in _NAMES:
            log.warning("%s: the setting %s is not used.%s", place, key, suggest(key, _NAMES))
        elif key == "CUSTOM_SELECTORS" and isinstance(value, Mapping):
            yield "extractors", {"custom": _selectors(value, place)}, place
            if value and "EXTRACTOR_ORDER" not in values:
                yield "content_extractor", "custom", place
        else:
            yield from ((name, value, place) for name in _NAMES[key])


def _selectors(given: Mapping[object, object], place: str) -> dict[str, object]:
    known = {field.name for field in fields(CustomOptions)}
    selectors = {str(key).lower(): value for key, value in given.items() if value}
    for key in sorted(selectors.keys() - known):
        log.warning("%s: the selector '%s' is not used.", place, key)
    return {key: value for key, value in selectors.items() if key in known}
