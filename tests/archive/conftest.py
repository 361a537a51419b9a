from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.newsroom import Newsroom
from tests.support.postgres import new_database


@pytest.fixture(autouse=True)
def _no_waiting(home, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)  # Away from the developer's .env.
    monkeypatch.setenv("FEEDWRIGHT_CRAWL_DELAY", "0")
    monkeypatch.setenv("FEEDWRIGHT_REQUEST_RETRIES", "0")


@pytest.fixture(autouse=True)
def _reading_in_threads(monkeypatch):
    """Starting reader processes would take most of each test's time."""
    for module in ("cli.site_crawl", "archive.crawl"):
        monkeypatch.setattr(f"feedwright.{module}.reader_pool", lambda *_: ThreadPoolExecutor(2))


@pytest.fixture
def site(origin):
    return Newsroom(origin)


@pytest.fixture(params=["sqlite", "postgresql"])
def _each_database(request, home, monkeypatch):
    if request.param == "postgresql":
        monkeypatch.setenv("FEEDWRIGHT_DATABASE_URL", new_database())
