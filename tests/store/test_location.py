import pytest

from feedwright import Settings
from feedwright.store.address import database_url, location_of


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("postgresql://me:secret@127.0.0.1:5433/news", "postgresql://me:***@127.0.0.1:5433/news"),
        ("postgresql:///news?host=sockets&password=secret", "postgresql:///news?host=sockets"),
    ],
)
def test_a_database_is_named_as_given_but_for_its_password(given, shown):
    assert location_of(database_url(Settings(database_url=given))) == shown
