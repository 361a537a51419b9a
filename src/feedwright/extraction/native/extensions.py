"""The elements that pass through unread: a podcast's, and a few others that readers use."""

from __future__ import annotations

from feedwright.extraction.native.values import address
from feedwright.extraction.native.xmltree import Element, Fields, text_of
from feedwright.model.feed import EXTENSION_NAMESPACES, Extension

# These name the feed that was read. They would lead an app back to it, and tell its address.
_OF_THE_ORIGINAL = frozenset({"itunes:new-feed-url", "googleplay:new-feed-url", "podcast:guid"})
_DEEPEST = 4


def read_extensions(fields: Fields) -> list[Extension]:
    return [
        _extension(name.partition(":")[0], element, fields.base, 1)
        for name in fields.names()
        if name.partition(":")[0] in EXTENSION_NAMESPACES and name not in _OF_THE_ORIGINAL
        for element in fields.all(name)
    ]


def _extension(prefix: str, element: Element, base: str, depth: int) -> Extension:
    # Apps mind the case of a name such as `episodeType`.
    extension = Extension(name=f"{prefix}:{str(element.tag).rpartition('}')[2].rpartition(':')[2]}")
    attributes = {
        str(key): (address(base, str(value)) or "") if key in ("href", "url") else str(value)
        for key, value in element.items()
    }
    if attributes:
        extension["attributes"] = attributes
    own = [child for child in element if child.prefix == element.prefix] if depth < _DEEPEST else []
    if own:
        extension["children"] = [_extension(prefix, child, base, depth + 1) for child in own]
    elif text := text_of(element):
        extension["text"] = text
    return extension
