"""Bridges: specs that apply by themselves, to the addresses that they name."""

from __future__ import annotations

from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import unquote, urlsplit

from feedwright.extraction.spec.files import Spot, checked, parse_document, spec_within
from feedwright.extraction.spec.model import Spec
from feedwright.model.links import quote_link
from feedwright.model.userfiles import MAX_YAML_BYTES, FilePath, read_text

_HOSTS = {"type": ["string", "array"], "items": {"type": "string"}}
_MATCH = {
    "type": "object",
    "additionalProperties": False,
    "properties": {"host": _HOSTS, "hosts": _HOSTS, "path": {"type": ["string", "null"]}},
}


@dataclass(frozen=True, slots=True)
class Bridge:
    name: str
    hosts: tuple[str, ...]
    path: str
    spec: Spec

    def matches(self, url: str) -> bool:
        address = urlsplit(quote_link(url) or "")
        host = (address.hostname or "").rstrip(".")
        covered = any(
            host == own.removeprefix("*.") or (own.startswith("*.") and host.endswith(own[1:]))
            for own in self.hosts
        )
        return covered and fnmatchcase(unquote(address.path), unquote(self.path))


def bridge_files(folder: FilePath) -> list[Path]:
    """In the order in which they are tried. Hidden files, which editors leave behind, are none."""
    return sorted(
        path
        for path in Path(folder).glob("[!.]*")
        if path.suffix.lower() in (".yaml", ".yml") and path.is_file()
    )


def load_bridge(path: FilePath) -> Bridge:
    return parse_bridge(read_text(path, "bridge", limit=MAX_YAML_BYTES), str(path))


def parse_bridge(text: str, name: str) -> Bridge:
    data, spot = parse_document(text, name)
    if "match" not in data:
        raise spot.fault("the key 'match' is missing.", "It names the hosts that the bridge is for.")
    return _bridge(data, spot, name)


def parse_spec_or_bridge(text: str, name: str) -> Spec | Bridge:
    """For checking a file of either kind."""
    data, spot = parse_document(text, name)
    return _bridge(data, spot, name) if "match" in data else spec_within(data, spot)


def _bridge(data: dict[str, object], spot: Spot, name: str) -> Bridge:
    match = checked(data["match"], _MATCH, spot / "match", lenient=True)
    hosts = tuple(
        _host(host, spot / "match" / key)
        for key in ("host", "hosts")
        for host in ([match[key]] if isinstance(match.get(key), str) else match.get(key, []))
    )
    if not hosts:
        raise (spot / "match").fault("the key 'host' is missing.")
    return Bridge(name, hosts, match.get("path") or "*", spec_within(data, spot))


def _host(pattern: str, spot: Spot) -> str:
    name = pattern.strip().removeprefix("*.")
    address = urlsplit(quote_link(f"http://{name}") or "")
    if not address.hostname or "/" in name or "*" in name or ":" in name.rpartition("]")[2]:
        raise spot.fault(
            f"'{pattern}' is no host name.", "Write news.example or *.news.example, with no port."
        )
    return "*." * (name != pattern.strip()) + address.hostname.rstrip(".")
