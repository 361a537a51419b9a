import socket
import ssl

import pytest
import trustme

from feedwright import Settings
from feedwright.fetch.fetcher import Fetcher
from feedwright.fetch.options import FetchOptions
from tests.support.origin import Origin


@pytest.fixture(autouse=True)
def _test_names(monkeypatch):
    """A name server in which every name under .test is 127.0.0.1, and no other name exists."""
    real = socket.getaddrinfo

    def getaddrinfo(host, port, family=0, type=0, proto=0, flags=0):  # noqa: A002
        host = "127.0.0.1" if host.endswith(".test") else host
        return real(host, port, family, type, proto, flags | socket.AI_NUMERICHOST)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)


@pytest.fixture
async def fetcher():
    async with Fetcher() as fetcher:
        yield fetcher


@pytest.fixture
def get(fetcher):
    """Fetch an address as the command would, with these settings. robots.txt is off unless asked for."""

    def get(url, *, typed=True, validators=None, **settings):
        options = FetchOptions.from_settings(Settings(**{"respect_robots": False} | settings))
        return fetcher.fetch(url, options.for_source(url, typed=typed), validators)

    return get


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture
def ca_file(authority, tmp_path):
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    return tmp_path / "ca.pem"


@pytest.fixture
def secure_origin(authority):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1", "news.test").configure_cert(context)
    with Origin(tls=context) as server:
        yield server
