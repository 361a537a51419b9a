"""The bridge for an address: one of the user's, else a bundled one."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from feedwright.model.addresses import host_of
from feedwright.model.errors import InputError
from feedwright.settings import Settings

if TYPE_CHECKING:
    from feedwright.extraction.spec import Bridge

log = logging.getLogger(__name__)

BUNDLED_BRIDGES = Path(__file__).parent / "spec" / "bundled"


def bridge_for(url: str, settings: Settings) -> Bridge | None:
    """A file that is added or edited counts from the next call on."""
    return find_bridge(_candidates(url, settings), url)


def find_bridge(bridges: Iterable[Bridge], url: str) -> Bridge | None:
    return next((bridge for bridge in bridges if bridge.matches(url)), None)


def is_bundled(bridge: Bridge) -> bool:
    return Path(bridge.name).parent == BUNDLED_BRIDGES


def _candidates(url: str, settings: Settings) -> Iterator[Bridge]:
    """Most runs need no bridge, and should not wait for the spec format and YAML to be imported."""
    folder = settings.bridges_path
    with suppress(OSError):
        if next(folder.iterdir(), None):
            yield from _bridges_in(folder)
    if ".".join(host_of(url).split(".")[-2:]) in _bundled_text():
        yield from _bridges_in(BUNDLED_BRIDGES)


@cache
def _bundled_text() -> str:
    return "".join(path.read_text("utf-8") for path in BUNDLED_BRIDGES.glob("*.yaml"))


def _bridges_in(folder: Path) -> Iterator[Bridge]:
    from feedwright.extraction.spec import bridge_files

    for path in bridge_files(folder):
        with suppress(FileNotFoundError):
            status = path.stat()
            if bridge := _loaded(path, (status.st_mtime_ns, status.st_size)):
                yield bridge


@lru_cache(maxsize=4096)
def _loaded(path: Path, _version: tuple[int, int]) -> Bridge | None:
    from feedwright.extraction.spec import load_bridge

    try:
        return load_bridge(path)
    except InputError as error:
        log.warning("Skipped a bridge: %s", error.message, extra={"code": error.code, "hint": error.hint})
        return None
