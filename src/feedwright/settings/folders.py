"""Settings of where files live, and of the cache's bounds."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from feedwright.settings.values import Seconds, setting


@dataclass(frozen=True, kw_only=True)
class FolderSettings:
    home: str = setting("~/.feedwright", "The folder of config.yaml, the cache, bridges and the database.")
    cache_dir: str = setting("", "The cache's folder. Empty: `cache` in `home`.")
    bridges_dir: str = setting("", "The folder of your bridges. Empty: `bridges` in `home`.")
    content_ttl: Seconds = setting(3600, "How long a fetched page is reused without asking its server.")
    content_cache_max_entries: int = setting(0, "The most pages in the cache. 0: no limit.")
    content_cache_max_bytes: int = setting(
        256 * 1024 * 1024, "The most bytes of pages in the cache. 0: no limit."
    )
    spec_ttl: Seconds = setting(0, "How long a learned spec is kept. 0: no limit.")
    spec_cache_max_entries: int = setting(0, "The most learned specs in the cache. 0: no limit.")

    @property
    def home_path(self) -> Path:
        return expand_path(self.home)

    @property
    def cache_path(self) -> Path:
        return expand_path(self.cache_dir) if self.cache_dir else self.home_path / "cache"

    @property
    def bridges_path(self) -> Path:
        return expand_path(self.bridges_dir) if self.bridges_dir else self.home_path / "bridges"


def expand_path(path: str | os.PathLike[str]) -> Path:
    # Path.expanduser raises for an account with no home folder, as in some containers.
    return Path(os.path.expanduser(path))  # noqa: PTH111
