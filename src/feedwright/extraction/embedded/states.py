"""The JSON that a page embeds, unpacked from each framework's form. Results may share parts and hold cycles.

| Name | Place |
|---|---|
| `#ID`, `script` | A JSON script, with or without an id, or a `template` or `textarea` of JSON with one |
| `NAME` | A value that a script assigns to `NAME` or passes to it |
| `@NAME` | An attribute |
| `next-flight`, `turbo-stream` | The streams of the Next.js app router and of React Router |

One name may stand for several values.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any
from urllib.parse import unquote

from feedwright.extraction.embedded.javascript import read_expression, read_json
from feedwright.extraction.embedded.vocabulary import is_rich_text
from feedwright.page import Page

_ROW = re.compile(rb"([0-9a-f]{0,8}):(?:T([0-9a-f]{1,8}),)?")
_REFERENCE = re.compile(r"\$[L@]?([0-9a-f]{1,8})((?::[^:]{1,100}){0,40})")
_ELEMENT_PROPS = 3
_LONGEST_CHAIN = 8

_DEEPEST = 40
_DATE_TAGS = ("Date", "D")
_ASTRO_OBJECT, _ASTRO_ARRAY = 0, 1
_CACHE_ROOTS = ("ROOT_QUERY", "client:root")

Wanted = Callable[[str], object]
States = dict[str, list[Any]]

# JavaScript literals are read in Python, at a few megabytes a second.
_LONGEST_CODE = 3_000_000
_MOST_LITERALS = 150
_MOST_ATTRIBUTE_NAMES = 12

_LITERAL = re.compile(
    r"""=\s*+(?=\[|\{|JSON\.parse\(|Object\.freeze\(|\(function\s*\(\w)"""
    r"""|[(:]\s*+(?=\[\s*(?:\{|null)|JSON\.parse\()|\(\s*+(?=\{)"""
)
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_NAME_BEFORE = re.compile(r"([\w$]+)[\"'\]\s]*$")
_STREAMS = {
    "next-flight": re.compile(r'__next_f\.push\(\[1,\s*(?=")'),
    "turbo-stream": re.compile(r'streamController\.enqueue\((?=")'),
}
_JSON_ATTRIBUTE = re.compile(r"""=["'](?:\[\{|\{)(?:"|&quot;|&#0?34;|&#x22;)""")
_ATTRIBUTE_BEFORE = re.compile(r"\s([\w:.-]+)$", re.ASCII)
_ANGULAR_ESCAPES = {"&q;": '"', "&s;": "'", "&l;": "<", "&g;": ">", "&a;": "&"}


def component_props(stream: str, is_wanted: Callable[[str], object]) -> list[Any]:
    """The props of the client components in the wanted rows, with their references followed."""
    flight = _Flight(stream)
    rows = [name for name, text in flight.sources.items() if is_wanted(text)]
    props: list[Any] = []
    pending = [flight.row(name) for name in reversed(rows)]
    seen = set()
    while pending:
        value = pending.pop()
        if type(value) not in (dict, list) or id(value) in seen:
            continue
        seen.add(id(value))
        if _is_element(value):
            if value[1].startswith("$"):
                props.append(value[_ELEMENT_PROPS])
                pending.append(value[_ELEMENT_PROPS])
            else:
                pending.append(value[_ELEMENT_PROPS].get("children"))
        elif type(value) is list or not is_rich_text(value):
            pending += reversed(flight.link_children(value))
    return [{key: value for key, value in each.items() if key != "children"} for each in props]


def _is_element(value: Any) -> bool:
    return (
        type(value) is list
        and len(value) > _ELEMENT_PROPS
        and value[0] == "$"
        and type(value[1]) is str
        and type(value[_ELEMENT_PROPS]) is dict
    )


class _Flight:
    def __init__(self, stream: str) -> None:
        self.sources: dict[str, str] = {}
        self.values: dict[str, Any] = {}
        # A text row gives its length in bytes and has no line end.
        data, position = stream.encode(errors="replace"), 0
        while position < len(data):
            row = _ROW.match(data, position)
            if row and row[2]:
                position = row.end() + int(row[2], 16)
                self.values[row[1].decode()] = data[row.end() : position].decode(errors="replace")
                continue
            position = data.find(b"\n", position) + 1 or len(data)
            if row:
                self.sources[row[1].decode()] = data[row.end() : position].decode(errors="replace")

    def row(self, name: str) -> Any:
        if name not in self.values:
            self.values[name] = read_json(self.sources.get(name, ""))
        return self.values[name]

    def link_children(self, parent: Any) -> list[Any]:
        """Replace the references in `parent`, and return the containers that it then holds."""
        containers = []
        for key, child in parent.items() if type(parent) is dict else enumerate(parent):
            if type(child) is str:
                if child[:1] != "$":
                    continue
                child = parent[key] = self._follow(child, _LONGEST_CHAIN)
            if type(child) is dict or type(child) is list:
                containers.append(child)
        return containers

    def _follow(self, text: str, allowance: int) -> Any:
        if text.startswith(("$$", "$D")):
            return text[1:] if text[1] == "$" else text[2:]
        reference = _REFERENCE.fullmatch(text)
        if not reference or not allowance:
            return text if text == "$" else None
        value = self.row(reference[1])
        for step in reference[2].split(":")[1:]:
            if step == "props" and _is_element(value):
                value = value[_ELEMENT_PROPS]
            elif isinstance(value, list) and step.isdecimal() and len(step) < 8 and int(step) < len(value):
                value = value[int(step)]
            else:
                value = value.get(step) if isinstance(value, dict) else None
        is_reference = isinstance(value, str) and _REFERENCE.fullmatch(value)
        return self._follow(value, allowance - 1) if is_reference else value


def unpack(value: Any) -> Any:
    """A flat table of values (devalue, turbo-stream) as a tree; other values as they are."""
    return _Table(value).root() if _is_table(value) else value


def unpack_stream(text: str) -> Any:
    """React Router's turbo-stream: a table, then a line that extends it for each promise."""
    first, *later = text.split("\n")
    table = read_json(first)
    if not isinstance(table, list):
        return None
    promises = {}
    for line in later:
        name, _, payload = line.partition(":")
        if name.startswith("P") and isinstance(rows := read_json(payload), list):
            promises[name[1:]] = len(table)
            table += rows
    return _Table(table, promises).root()


def _is_table(value: Any) -> bool:
    if not isinstance(value, list) or len(value) < 2:
        return False
    root = value[0]
    if isinstance(root, list):
        return len(root) == 2 and isinstance(root[0], str) and root[1] == 1
    return isinstance(root, dict) and bool(root) and all(type(index) is int for index in root.values())


class _Table:
    def __init__(self, rows: list[Any], promises: dict[str, int] | None = None) -> None:
        self.rows = rows
        self.promises = promises or {}
        self.values: list[Any] = [
            {} if type(row) is dict else [] if type(row) is list else row for row in rows
        ]

    def root(self) -> Any:
        for index, row in enumerate(self.rows):
            if type(row) is list and row and type(row[0]) is str:
                self.values[index] = self._unwrapped(row)
        at = self._at
        for row, value in zip(self.rows, self.values, strict=True):
            if type(row) is dict:
                for key, index in row.items():
                    value[self._key(key) if key[:1] == "_" else key] = at(index)
            elif type(row) is list and row and type(row[0]) is not str:
                value.extend(map(at, row))
        return at(0)

    def _at(self, index: Any) -> Any:
        return self.values[index] if type(index) is int and 0 <= index < len(self.values) else None

    def _key(self, key: str) -> str:
        name = self._at(int(key[1:])) if key[1:].isdecimal() and len(key) < 10 else key
        return name if isinstance(name, str) else key

    def _unwrapped(self, row: list[Any]) -> Any:
        """What a tagged row such as `["Reactive", 7]` or `["Date", "..."]` holds."""
        for _ in range(_LONGEST_CHAIN):
            if len(row) != 2:
                break
            tag, index = row
            if tag in _DATE_TAGS or type(index) is not int:
                return index
            index = self.promises.get(str(index), -1) if tag == "P" else index
            inner = self.rows[index] if 0 <= index < len(self.rows) else None
            if not (type(inner) is list and inner and type(inner[0]) is str):
                return self._at(index)
            row = inner
        return None


def unpack_astro(props: Any, depth: int = 0) -> Any:
    """An Astro island's props, where each value is a pair of its kind and itself."""
    if not isinstance(props, dict):
        return props
    return {key: _astro_value(pair, depth + 1) for key, pair in props.items()}


def _astro_value(pair: Any, depth: int) -> Any:
    if not isinstance(pair, list) or len(pair) != 2 or depth > _DEEPEST:
        return None
    kind, value = pair
    if kind == _ASTRO_ARRAY:
        members = read_json(value) if isinstance(value, str) else value
        return [_astro_value(member, depth + 1) for member in members] if isinstance(members, list) else None
    return unpack_astro(value, depth) if kind == _ASTRO_OBJECT else value


def link_caches(state: Any) -> Any:
    """Replace the references in each Apollo or Relay cache with the records that they name."""
    pending, seen = [state], set()
    while pending:
        value = pending.pop()
        if type(value) not in (dict, list) or id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, dict) and any(root in value for root in _CACHE_ROOTS):
            _link_cache(value)
        else:
            pending.extend(value.values() if isinstance(value, dict) else value)
    return state


def _link_cache(cache: dict[str, Any]) -> None:
    pending, seen = list(cache.values()), set()
    referenced: set[int] = set()
    while pending:
        value = pending.pop()
        if type(value) not in (dict, list) or id(value) in seen:
            continue
        seen.add(id(value))
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            if (target := _referent(child, cache)) is not None:
                value[key] = target
                referenced.update(map(id, target if isinstance(target, list) else [target]))
            else:
                pending.append(child)
    # A record's key holds its id, which no lasting path can name, so those that no query
    # leads to are filed by type instead.
    by_type = defaultdict(list)
    for key in [key for key in cache if key not in _CACHE_ROOTS]:
        record = cache.pop(key)
        name = record.get("__typename") if isinstance(record, dict) else None
        if isinstance(name, str) and id(record) not in referenced:
            by_type[name].append(record)
    cache["__records"] = dict(by_type)


def _referent(value: Any, cache: dict[str, Any]) -> Any:
    if not isinstance(value, dict):
        return None
    if isinstance(keys := value.get("__refs"), list):
        return [cache.get(key) for key in keys if isinstance(key, str)]
    key = value.get("id") if value.get("type") == "id" else value.get("__ref")
    return cache.get(key) if isinstance(key, str) else None


def page_states(page: Page, is_wanted: Wanted) -> States:
    """The states whose source text `is_wanted` accepts; the rest are not parsed."""
    states: States = defaultdict(list)
    for reader in (_script_states, _holder_states, _attribute_states):
        for name, value in reader(page, is_wanted):
            if isinstance(value, dict | list) and value:
                states[name].append(value)
    return dict(states)


def decode_state(text: str) -> Any:
    """JSON text as a tree, whichever way it was escaped or packed."""
    if "&q;" in text[:20]:
        for escape, character in _ANGULAR_ESCAPES.items():
            text = text.replace(escape, character)
    elif text.startswith(("%7B", "%5B")):
        text = unquote(text)
    return _linked(unpack(read_json(text.strip().removeprefix("<!--"))), text)


def _linked(value: Any, text: str) -> Any:
    return link_caches(value) if "ROOT_QUERY" in text or "client:root" in text else value


def _script_states(page: Page, is_wanted: Wanted) -> Iterator[tuple[str, Any]]:
    streams: dict[str, list[str]] = defaultdict(list)
    code = []
    for script in page.scripts:
        if script.type and "script" not in script.type and script.type != "module":
            if "ld+json" not in script.type and is_wanted(script.text):
                yield f"#{script.id}" if script.id else "script", decode_state(script.text)
        elif chunk := _stream_chunk(script.text):
            streams[chunk[0]].append(chunk[1])
        elif is_wanted(script.text):
            code.append(script.text)
    # Where a page has more code than the bound, state is likelier in the long scripts.
    allowance = _LONGEST_CODE
    for text in sorted(code, key=len, reverse=True):
        if len(text) <= allowance:
            allowance -= len(text)
            yield from islice(_literals(text), _MOST_LITERALS)
    for props in component_props("".join(streams["next-flight"]), is_wanted):
        yield "next-flight", props
    if is_wanted(stream := "".join(streams["turbo-stream"])):
        yield "turbo-stream", unpack_stream(stream)


def _holder_states(page: Page, is_wanted: Wanted) -> Iterator[tuple[str, Any]]:
    for element in page.document.select("template[id], textarea[id]"):
        if _JSON_START.match(text := element.text) and is_wanted(text):
            yield f"#{element.attr('id')}", decode_state(text)


def _stream_chunk(text: str) -> tuple[str, str] | None:
    for name, opening in _STREAMS.items():
        if found := opening.search(text, 0, 200):
            chunk = read_json(text[found.end() :])
            return name, chunk if isinstance(chunk, str) else ""
    return None


def _literals(code: str) -> Iterator[tuple[str, Any]]:
    position = 0
    while found := _LITERAL.search(code, position):
        value, end = read_expression(code, found.end())
        name = _NAME_BEFORE.search(code[max(0, found.start() - 60) : found.start()])
        yield name[1] if name else "script", _linked(value, code[found.end() : end])
        position = max(end, found.end())


def _attribute_states(page: Page, is_wanted: Wanted) -> Iterator[tuple[str, Any]]:
    # No selector can ask for any attribute by its value, and the source is quicker to search than the tree.
    openings = islice(_JSON_ATTRIBUTE.finditer(page.source), 1000)
    before = (_ATTRIBUTE_BEFORE.search(page.source[max(0, at.start() - 50) : at.start()]) for at in openings)
    names = dict.fromkeys(found[1].lower() for found in before if found)
    for name in islice(names, _MOST_ATTRIBUTE_NAMES):
        escaped = "".join(
            character if character.isalpha() else f"\\{ord(character):x} " for character in name
        )
        for element in page.document.select(f"[{escaped}]"):
            if is_wanted(text := element.attr(name) or ""):
                is_astro = element.tag == "astro-island"
                yield f"@{name}", unpack_astro(read_json(text)) if is_astro else decode_state(text)
