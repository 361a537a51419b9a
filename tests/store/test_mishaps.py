import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from sqlalchemy import insert

import feedwright
from feedwright.run.jobs import open_queue
from feedwright.settings import Settings
from feedwright.store import Store, StoreError, sqlite, tables
from feedwright.store.errors import RefusedStoreError
from tests.support.postgres import new_database, shared_server


def ask(file, query):
    with closing(sqlite3.connect(file)) as connection:
        return connection.execute(query).fetchall()


def test_a_lock_of_another_program_is_named_while_it_is_waited_for(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(sqlite, "_QUIET_WAIT_SECONDS", 0.02)
    monkeypatch.setattr(sqlite, "_LONGEST_WAIT_SECONDS", 0.5)
    file = tmp_path / "store.db"
    with Store(Settings(database_url=str(file))) as store, closing(sqlite3.connect(file)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(StoreError, match="locked by another program"), store.writing():
            pass

    assert caplog.messages == [f"The database {file} is locked by another program. Waiting for it."]


@pytest.mark.parametrize("writer_ends", [True, False])
def test_a_plain_copy_of_the_file_has_what_was_written_a_moment_ago(tmp_path, monkeypatch, writer_ends):
    monkeypatch.setattr(sqlite, "_CHECKPOINT_AFTER_SECONDS", 3600 if writer_ends else 0.01)
    settings = Settings(database_url=str(tmp_path / "store.db"))
    Store(settings).close()
    with Store(settings), Store(settings) as writer:
        with writer.writing() as connection:
            connection.execute(insert(tables.tags), {"name": "harbour", "slug": "h"})
        if writer_ends:
            writer.close()
        for attempt in range(100):
            copy = shutil.copy(settings.database_url, tmp_path / f"copy{attempt}.db")
            if found := ask(copy, "SELECT name FROM tags"):
                break
            time.sleep(0.05)

    assert found == [("harbour",)]


def test_a_store_is_copied_before_it_is_migrated(tmp_path, monkeypatch, caplog):
    settings, upgrade = Settings(database_url=str(tmp_path / "store.db")), command.upgrade
    with monkeypatch.context() as patch:
        patch.setattr(command, "upgrade", lambda config, _: upgrade(config, "0004"))
        Store(settings).close()
    assert not caplog.messages

    for _ in range(2):
        Store(settings).close()

    copy = tmp_path / "store.db.before-upgrade-0004"
    assert ask(copy, "SELECT * FROM feedwright_version") == [("0004",)]
    assert caplog.messages == [f"Upgrading the database. A copy of it as it was is in {copy}"]


async def test_the_queue_connects_as_the_store_does():
    name, port = new_database().rpartition("/")[2], shared_server().port
    hosts = f"127.0.0.1:{port},127.0.0.1:{port}"
    url = f"postgresql://feedwright:two%20words%2B@{hosts}/{name}?options=-c%20statement_timeout%3D9s"

    with Store(Settings(database_url=url)) as store:
        async with open_queue(store) as queue:
            await queue.add("poll", ["harbour"])
            assert await queue.count("poll") == (1, 0)

    arguments = store.libpq_arguments()
    assert (arguments["password"], arguments["options"]) == ("two words+", "-c statement_timeout=9s")
    assert "words" not in store.location


@pytest.mark.parametrize("ending", ["no_such_database", "postgres?pasword=two%20words"])
def test_an_address_that_waiting_cannot_mend_is_told_apart(ending):
    with pytest.raises(RefusedStoreError) as caught:
        Store(Settings(database_url=shared_server().url(ending)))

    assert "words" not in str(caught.value)


def test_no_query_uses_returning_which_sqlite_3_34_lacks():
    files = Path(feedwright.__file__).parent.rglob("*.py")

    assert [file.name for file in files if ".returning(" in file.read_text("utf-8")] == ["columns.py"]
