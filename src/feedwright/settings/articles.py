"""Settings of full text and the archive."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from typing import Any

from feedwright.model.errors import SettingsError
from feedwright.model.userfiles import read_text
from feedwright.settings.values import Seconds, convert, setting


@dataclass(frozen=True, kw_only=True)
class MongoSettings:
    mongodb_uri: str = setting(
        "", "A MongoDB that `crawl` takes feeds from and writes records to.", secret=True
    )
    mongodb_database: str = setting("", "Its database. Empty: the one in the URI, else `feedwright`.")
    mongodb_feeds_collection: str = setting("feeds", "Its collection of feeds.")
    mongodb_articles_collection: str = setting("articles", "Its collection of records.")

    def with_mongodb_variables(self) -> MongoSettings:
        """What is not set comes from a variable such as MONGODB_URI, else from `.env` in this folder."""
        variables = {**_dotenv(Path(".env")), **os.environ}
        chosen = {}
        for name, default in vars(MongoSettings()).items():
            own = getattr(self, name)
            chosen[name] = own if own != default else (variables.get(name.upper()) or "").strip() or default
        return MongoSettings(**chosen)


def _dotenv(path: Path) -> Mapping[str, str | None]:
    from dotenv import dotenv_values

    # Many people give this name to a virtual environment's folder.
    return dotenv_values(stream=StringIO(read_text(path, "file"))) if path.is_file() else {}


@dataclass(frozen=True, kw_only=True)
class ArticleSettings(MongoSettings):
    full_text: bool = setting(False, "Fetch each item's story and put its text in the feed.")
    full_text_workers: int = setting(4, "How many stories are fetched at once.", minimum=1)
    full_text_ttl: Seconds = setting(
        7 * 86400, "How long a fetched story is reused without asking its server."
    )
    extractor_order: tuple[str, ...] = setting(
        ("trafilatura", "newspaper", "custom", "basic"), "The extractors to try, until one finds the story."
    )
    extractors: Mapping[str, Mapping[str, Any]] = setting(
        {}, "Named extractors, each with a `type` (else its name is its type) and that type's options."
    )
    content_extractor: str = setting("", "An extractor, by name or type, to try before the others.")
    crawl_delay: Seconds = setting(1, "The least time between a crawl's requests to one host.")
    crawl_attempts: int = setting(3, "How many crawls try a story whose page fails.", minimum=1)
    crawl_concurrency: int = setting(8, "How many sources a crawl works on at once.", minimum=1)
    archive_max_chars: int = setting(0, "Cut an archived text at this many characters. 0: keep it whole.")
    archive_retention_days: int = setting(
        0, "Delete a story from the archive this many days after it was archived. 0: never."
    )

    def __post_init__(self) -> None:
        for name in self.extractors:
            self.extractor_definition(name)

    def extractor_definition(self, name: str) -> tuple[str, Any]:
        """The type that `name` stands for and its options: checked if it is built in, else a plain dict."""
        options = dict(self.extractors.get(name, {}))
        kind = str(options.pop("type", name))
        kind = kind.lower() if kind.lower() in _OPTIONS else kind
        try:
            return kind, convert(options, _OPTIONS.get(kind, Any))
        except ValueError as fault:
            raise SettingsError(
                f"In the extractor '{name}', {fault}" + ("" if "?" in str(fault) else ".")
            ) from None


@dataclass(frozen=True, kw_only=True)
class TrafilaturaOptions:
    favor_precision: bool = False
    favor_recall: bool = False
    include_tables: bool = True
    include_images: bool = True

    def __post_init__(self) -> None:
        if self.favor_precision and self.favor_recall:
            raise ValueError("favor_precision and favor_recall contradict each other: set only one")


@dataclass(frozen=True, kw_only=True)
class CustomOptions:
    """CSS selectors."""

    content: str = ""
    title: str = ""
    author: str = ""
    date: str = ""
    remove: str = ""


@dataclass(frozen=True)
class NoOptions:
    pass


_OPTIONS: dict[str, type] = {
    "trafilatura": TrafilaturaOptions,
    "newspaper": NoOptions,
    "custom": CustomOptions,
    "basic": NoOptions,
}
