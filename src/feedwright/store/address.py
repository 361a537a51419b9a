"""Which database the settings name."""

from __future__ import annotations

import re
from pathlib import Path
from urllib.parse import unquote

from sqlalchemy import URL, exc, make_url

from feedwright.model.errors import SettingsError
from feedwright.settings import Settings
from feedwright.settings.folders import expand_path

# Each end gives up on a machine that has vanished after a minute, and not after the system's two hours.
# Until then, the server keeps that machine's locks.
KEEPALIVES = {"keepalives_idle": "30", "keepalives_interval": "10", "keepalives_count": "3"}
_CONNECTION_DEFAULTS = {"connect_timeout": "10", "tcp_user_timeout": "60000", **KEEPALIVES}
_HINT = "Give postgresql://user:password@host/name, sqlite:///path or the path of a file."
_HOSTS = re.compile(r"postgres[\w+]*://(?:[^:/]*(?::[^@]*)?@)?([^/?]*)")
_HOST_AND_PORT = re.compile(r"(?:\[(.+)\]|([^:@]+))(?::(\d+))?")


def sqlite_file(settings: Settings) -> Path | None:
    """Where the store is or would be made. None if it is PostgreSQL."""
    url = database_url(settings)
    return Path(url.database or "") if url.get_backend_name() == "sqlite" else None


def database_url(settings: Settings) -> URL:
    text = settings.database_url or str(settings.home_path / "feedwright.db")
    if re.match(r"postgres[^/]*//[^:/]*:[^@]*@(?![^?]*\?\w+=)[^@]*@", text):
        # The rest of the password would be taken for the host, which messages name.
        raise SettingsError("The setting database_url has one @ too many.", "In a password, write it as %40.")
    try:
        url = _parse(text) if "://" in text else URL.create("sqlite", database=text)
    except (exc.ArgumentError, ValueError):
        raise SettingsError("The setting database_url is no database address.", _HINT) from None
    kind = url.get_backend_name()
    if kind in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg", query={**_CONNECTION_DEFAULTS, **url.query})
    if kind != "sqlite":
        raise SettingsError(f"The setting database_url names {kind}, which is not supported.", _HINT)
    if not url.database or url.database == ":memory:":
        raise SettingsError("The setting database_url names no file, so nothing would be kept.", _HINT)
    return URL.create("sqlite", database=str(expand_path(url.database).resolve()))


def location_of(url: URL) -> str:
    """For messages: it holds no password."""
    if url.get_backend_name() == "sqlite":
        return url.database or ""
    hosts = {"host": url.query["host"]} if "host" in url.query else {}
    return str(url.set(drivername="postgresql", query=hosts))


def _parse(text: str) -> URL:
    """libpq takes several hosts, or a socket's folder, before the path. SQLAlchemy takes them in the query."""
    found = _HOSTS.match(text)
    if not found or not {",", "%"} & set(found[1]):
        return make_url(text)
    hosts = [host for part in found[1].split(",") if (host := _HOST_AND_PORT.fullmatch(part))]
    if len(hosts) <= found[1].count(","):
        raise ValueError
    query = {"host": ",".join(unquote(host[1] or host[2]) for host in hosts)}
    query["port"] = ",".join(host[3] or "5432" for host in hosts)
    return make_url(text[: found.start(1)] + text[found.end(1) :]).update_query_dict(query)
