"""MongoDB as a list of feeds and as a sink for records. Every call blocks."""

from __future__ import annotations

import hashlib
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, select

from feedwright.model.article import PlainRecord
from feedwright.model.errors import FeedwrightError, MissingExtraError, SettingsError
from feedwright.model.secrets import redact
from feedwright.settings.articles import MongoSettings
from feedwright.store.archive.tables import mongodb_feeds
from feedwright.store.columns import upsert

log = logging.getLogger(__name__)

_TIME_LIMITS = {"serverSelectionTimeoutMS": 5000, "connectTimeoutMS": 5000, "socketTimeoutMS": 60000}
_FIELDS = (
    *("title", "link", "summary", "full_content", "word_count", "source"),
    *("published_at", "crawled_at", "created_at", "keywords", "tags", "group"),
)
_HAS_CONTENT = {"full_content": {"$nin": [None, ""]}}


class MongoError(FeedwrightError):
    code = "mongodb_unavailable"


class ListedFeed(NamedTuple):
    url: str
    name: str | None


class Mongo:
    def __init__(self, settings: MongoSettings) -> None:
        """Connects on first use."""
        try:
            import pymongo
        except ImportError:
            raise MissingExtraError.for_feature("MONGODB_URI is set, and MongoDB", "mongodb") from None
        uri = settings.mongodb_uri
        limits: dict[str, Any] = {k: ms for k, ms in _TIME_LIMITS.items() if k.lower() not in uri.lower()}
        try:
            if not uri.startswith(("mongodb://", "mongodb+srv://")):
                raise ValueError("it must begin with mongodb:// or mongodb+srv://")
            self._client: pymongo.MongoClient[dict[str, Any]] = pymongo.MongoClient(
                uri, connect=False, **limits
            )
        except (pymongo.errors.ConfigurationError, ValueError) as error:
            # The driver's own words may quote a part of the password.
            cause = "" if "@" in uri else f": {str(error).rstrip('.')}"
            hint = "Write it like mongodb://user:password@host:27017/name, with %40 for an @ in the password."
            raise SettingsError(f"MONGODB_URI is no MongoDB address{cause}.", hint) from None
        try:
            name = settings.mongodb_database
            database = self._client[name] if name else self._client.get_default_database("feedwright")
            self._feeds = database[settings.mongodb_feeds_collection]
            self._articles = database[settings.mongodb_articles_collection]
        except pymongo.errors.InvalidName as error:
            self.close()
            raise SettingsError(f"A MongoDB setting is wrong: {error}.") from None
        hosts = redact(uri).partition("?")[0].split("/")[2]
        self.key = hashlib.sha256(f"{hosts} {self._articles.full_name}".encode()).hexdigest()[:12]
        """Tells this collection from any other."""
        self._has_index = False

    def close(self) -> None:
        self._client.close()

    def active_feeds(self) -> list[ListedFeed]:
        with _explaining_failures():
            found = list(self._feeds.find({"active": {"$in": [True, 1, "true"]}}, ["name", "url"]))
        return [
            ListedFeed(str(one.get("url") or ""), str(one.get("name") or "").strip() or None) for one in found
        ]

    def links_with_content(self, links: Sequence[str]) -> set[str]:
        with _explaining_failures():
            return set(self._articles.distinct("link", {"link": {"$in": list(links)}, **_HAS_CONTENT}))

    def write(self, records: Sequence[PlainRecord]) -> list[str]:
        """Upsert those that have no content there yet. Gives the links of those that the server refused."""
        from pymongo import UpdateOne
        from pymongo.errors import BulkWriteError

        self._ensure_index()
        present = self.links_with_content([record["link"] for record in records])
        missing = [record for record in records if record["link"] not in present]
        updates = [UpdateOne({"link": record["link"]}, _changes(record), upsert=True) for record in missing]
        with _explaining_failures():
            try:
                if updates:
                    self._articles.bulk_write(updates, ordered=False)
            except BulkWriteError as error:
                if not (faults := error.details["writeErrors"]):
                    raise
                log.warning("MongoDB refused %d records: %s", len(faults), faults[0]["errmsg"])
                return [missing[fault["index"]]["link"] for fault in faults]
        return []

    def _ensure_index(self) -> None:
        from pymongo.errors import OperationFailure

        if self._has_index:
            return
        with _explaining_failures():
            self._client.admin.command("ping")
            try:
                self._articles.create_index("link", unique=True)
            except OperationFailure as error:
                # The collection has a link twice, or another index on links. Upserts still work.
                log.warning("MongoDB made no unique index on link: %s", _cause(error))
        self._has_index = True


def remember_feeds(connection: Connection, names: dict[int, str | None]) -> None:
    """Keep what MongoDB lists, as names by source id."""
    connection.execute(delete(mongodb_feeds))
    if names:
        # Another crawl may be writing the same rows.
        statement = upsert(connection, mongodb_feeds).on_conflict_do_nothing()
        connection.execute(statement, [{"source_id": key, "name": names[key]} for key in names])


def remembered_feeds(connection: Connection) -> dict[int, str | None]:
    return {source_id: name for source_id, name in connection.execute(select(mongodb_feeds))}  # noqa: C416


def _changes(record: PlainRecord) -> dict[str, Any]:
    document = {name: value for name, value in record.items() if name in _FIELDS}
    # An empty value does not replace what a document has.
    optional = ("summary", "published_at", "keywords", "tags", "group")
    first = {name: document.pop(name) for name in optional if not document[name]}
    first["created_at"] = document.pop("created_at")
    return {"$set": document, "$setOnInsert": first}


@contextmanager
def _explaining_failures() -> Iterator[None]:
    from pymongo.errors import PyMongoError

    try:
        yield
    except PyMongoError as error:
        raise MongoError(
            f"MongoDB cannot be used: {_cause(error)}.", "Check MONGODB_URI and the server."
        ) from error


def _cause(error: Exception) -> str:
    """The driver appends its whole view of the cluster."""
    return redact(
        str(error).partition(" (configured timeouts")[0].partition(", full error")[0][:300].rstrip(".")
    )
