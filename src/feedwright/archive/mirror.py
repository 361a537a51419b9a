"""Keep MongoDB in step with the archive. The archive is written first, so an outage loses nothing."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Sequence
from typing import ParamSpec, TypeVar

from feedwright.archive.export import as_plain
from feedwright.store import Store
from feedwright.store.archive import records
from feedwright.store.archive.mongodb import ListedFeed, Mongo, MongoError

log = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")

_RECORDS_AT_ONCE = 200


class Mirror:
    """For one crawl. After a failure MongoDB is left alone until `catch_up`, since each try takes seconds."""

    def __init__(self, store: Store, mongo: Mongo) -> None:
        self._store, self._mongo = store, mongo
        self._is_down = False
        self.error: MongoError | None = None
        """The crawl's first failure."""
        self.copied = 0

    async def feeds(self) -> list[ListedFeed] | None:
        """None while MongoDB is down."""
        return await self._try(self._mongo.active_feeds)

    async def links_with_content(self, links: Sequence[str]) -> set[str]:
        return await self._try(self._mongo.links_with_content, links) or set()

    async def copy(self, source_id: int | None = None) -> int:
        """Write what MongoDB lacks, and count the records that are still waiting."""
        ids = await self._store.read(records.uncopied_ids, self._mongo.key, source_id)
        waiting = len(ids)
        for start in range(0, len(ids), _RECORDS_AT_ONCE):
            batch = await self._store.read(records.by_ids, ids[start : start + _RECORDS_AT_ONCE])
            plain = await self._store.read(as_plain, batch)
            if (refused := await self._try(self._mongo.write, plain)) is None:
                break
            done = [record.id for record in batch if record.link not in refused]
            await self._store.write(records.mark_copied, done, self._mongo.key)
            self.copied += len(done)
            waiting -= len(done)
        return waiting

    async def catch_up(self) -> int:
        self._is_down = False
        return await self.copy()

    async def _try(self, call: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T | None:
        if self._is_down:
            return None
        try:
            return await asyncio.to_thread(call, *args, **kwargs)
        except MongoError as error:
            if self.error is None:
                extra = {"code": error.code, "hint": error.hint}
                log.warning("%s What is gathered will be written later.", error.message, extra=extra)
            self._is_down, self.error = True, self.error or error
            return None
