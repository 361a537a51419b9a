"""Failures of the database that a user can mend."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import exc

from feedwright.model.errors import FeedwrightError
from feedwright.store.sqlite import is_busy

_DEADLOCK_DETECTED = "40P01"
# libpq gives no code for a failure to connect.
_REFUSAL = re.compile(
    r'authentication failed|no password supplied|pg_hba|(?:role|database) ".*" does not exist|invalid connection option'
)


class StoreError(FeedwrightError):
    code = "store_unavailable"


class NewerStoreError(StoreError):
    code = "store_too_new"


class DamagedStoreError(StoreError):
    """The file is no database, or no longer a whole one."""


class RefusedStoreError(StoreError):
    """The login or the address is wrong, which waiting does not mend."""


class DeadlockError(StoreError):
    """As when two sources queue the same stories in opposite order."""


@contextmanager
def explaining_failures(location: str) -> Iterator[None]:
    """Turn a full disk, a lost server or a damaged file into `StoreError`, and let faulty SQL through."""
    try:
        yield
    except (exc.IntegrityError, exc.ProgrammingError, exc.DataError):
        raise
    except (exc.DBAPIError, OSError) as error:
        cause = error.orig if isinstance(error, exc.DBAPIError) else error
        if is_busy(cause):
            raise StoreError(
                f"The database {location} is locked by another program.",
                "Close that program, such as a database browser with unsaved changes.",
            ) from error
        if getattr(cause, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise DamagedStoreError(
                f"The database {location} cannot be used: {cause}.",
                "Check the setting database_url, or bring back a backup: feedwright restore --replace FILE",
            ) from error
        is_deadlock = getattr(cause, "sqlstate", None) == _DEADLOCK_DETECTED
        raise unusable(location, str(cause), DeadlockError if is_deadlock else StoreError) from error


def unusable(location: str, cause: str, kind: type[StoreError] = StoreError) -> StoreError:
    first_line = cause.strip().partition("\n")[0]
    return (RefusedStoreError if _REFUSAL.search(first_line) else kind)(
        f"The database {location} cannot be used: {first_line}.",
        "Check the setting database_url, and that the database is reachable, writable and has room.",
    )
