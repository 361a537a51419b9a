import sqlite3
import stat
import zipfile
from contextlib import closing

import pytest
import yaml
from sqlalchemy import inspect

from feedwright.settings import Settings
from feedwright.settings.carrying import carried_settings
from feedwright.store import Store
from feedwright.store.copying import all_tables
from tests.store.test_copy import contents, run, watch  # noqa: F401
from tests.support.postgres import new_database

CONFIG = "# Mine.\nuser_agent: Harbour reader\n"
TOKEN = "0123456789abcdef0123456789abcdef"


@pytest.fixture
def backup(watch, home, tmp_path, monkeypatch):  # noqa: F811
    """Made while the store is open elsewhere. Afterwards, `home` is another folder and no token is set."""
    folder = home / ".feedwright"
    (folder / "config.yaml").write_text(CONFIG)
    (folder / "bridges").mkdir()
    (folder / "bridges/harbour.yaml").write_text("# Häfen\n")
    monkeypatch.setenv("FEEDWRIGHT_API_TOKENS", TOKEN)
    with Store(Settings()):
        assert "1 saved source, the settings and 1 bridge" in run("backup", tmp_path / "all.zip").output
    monkeypatch.delenv("FEEDWRIGHT_API_TOKENS")
    monkeypatch.setenv("FEEDWRIGHT_HOME", str(tmp_path / "new"))
    return tmp_path / "all.zip"


def test_every_table_of_the_store_is_copied():
    with Store(Settings()) as store, store.reading() as connection:
        names = {name for name in inspect(connection).get_table_names() if "article_terms" not in name}

    assert names - {"feedwright_version"} == {table.name for table in all_tables()}


def test_a_backup_brings_everything_to_another_machine(backup, tmp_path):
    run("restore", backup)

    assert contents(str(tmp_path / "new/feedwright.db")) == contents("")
    assert (tmp_path / "new/bridges/harbour.yaml").read_text() == "# Häfen\n"
    assert "# Mine." in (tmp_path / "new/config.yaml").read_text()
    assert (Settings.resolve().user_agent, list(Settings.resolve().api_tokens)) == ("Harbour reader", [TOKEN])
    assert {stat.S_IMODE(path.stat().st_mode) for path in (backup, tmp_path / "new/config.yaml")} == {0o600}


def test_a_backup_goes_into_postgresql_and_out_again(backup, origin, tmp_path, monkeypatch):
    url = new_database()
    (tmp_path / "new").mkdir()
    (tmp_path / "new/config.yaml").write_text(f"database_url: {url}\n")

    run("restore", backup)
    assert Settings.resolve().database_url == url
    assert contents(url) == contents("")
    run("backup", tmp_path / "second.zip")
    run("sources", "add", origin.url("/later"), "--as-is")
    assert "--replace" in run("restore", backup, exits=1).output
    run("restore", backup, "--replace")
    assert contents(url) == contents("")
    (kept,) = (tmp_path / "new").glob("feedwright.db.before-restore-*")
    assert len(contents(str(kept))["sources"]) == 2

    monkeypatch.setenv("FEEDWRIGHT_HOME", str(tmp_path / "third"))
    run("restore", tmp_path / "second.zip")
    assert Settings.resolve().database_url == ""
    assert contents(str(tmp_path / "third/feedwright.db")) == contents("")
    run("sources", "add", origin.url("/later"), "--as-is")
    assert [row.id for row in contents(str(tmp_path / "third/feedwright.db"))["sources"]] == [1, 3]


def test_what_is_there_is_replaced_only_on_request_and_is_kept(backup, origin, tmp_path):
    run("sources", "add", origin.url("/mine"), "--as-is")
    (tmp_path / "new/config.yaml").write_text("user_agent: Mine\n")
    before = contents(str(tmp_path / "new/feedwright.db"))

    refusal = run("restore", backup, exits=1).output
    assert "feedwright.db" in refusal and "config.yaml" in refusal
    with Store(Settings.resolve()):
        assert "Another process" in run("restore", backup, "--replace", exits=1).output
    assert contents(str(tmp_path / "new/feedwright.db")) == before
    run("restore", backup, "--replace")

    config, database = sorted((tmp_path / "new").glob("*.before-restore-*"))
    assert (config.read_text(), contents(str(database))) == ("user_agent: Mine\n", before)
    assert contents(str(tmp_path / "new/feedwright.db")) == contents("")


def test_a_damaged_store_is_replaced_and_a_running_empty_one_is_filled(backup, tmp_path, monkeypatch):
    with Store(Settings.resolve()) as running:
        run("restore", backup)
        with running.reading() as connection:
            assert connection.exec_driver_sql("SELECT count(*) FROM sources").scalar() == 1
    (tmp_path / "new/feedwright.db").write_bytes(b"noise" * 1000)

    assert "restore --replace" in run("sources", "list", exits=1).output
    run("backup", backup, exits=1)
    run("restore", backup, "--replace")

    assert contents(str(tmp_path / "new/feedwright.db")) == contents("")


def test_a_file_that_is_no_whole_backup_changes_nothing_and_is_not_written_over(backup, tmp_path):
    (tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:-200])
    with zipfile.ZipFile(backup) as old, zipfile.ZipFile(tmp_path / "newer.zip", "w") as new:
        with closing(sqlite3.connect(old.extract("feedwright.db", tmp_path))) as database, database:
            database.execute("UPDATE feedwright_version SET version_num = '9999'")
        new.write(tmp_path / "feedwright.db", "feedwright.db")
        new.writestr("feedwright-backup.json", old.read("feedwright-backup.json"))

    for name, cause in {"cut.zip": "damaged", "newer.zip": "newer release", "none.zip": "No such"}.items():
        assert cause in run("restore", tmp_path / name, exits=1).output
    assert not list((tmp_path / "new").iterdir())
    run("restore", backup)
    assert "is no backup" in run("backup", tmp_path / "new/feedwright.db", exits=1).output


@pytest.mark.parametrize(
    "old",
    [
        "api_tokens:\n- old\n- older\ndatabase_url: postgresql://old/db  # There.\nport: 1\n",
        "  Database-URL: old.db\n  api_tokens:\n    - old\n  port: 1",
        "{port: 1, api_tokens: [old]}",
        "---\napi_tokens:\nport: 1\n",
    ],
)
def test_carried_settings_keep_this_installations_database(old):
    carried = yaml.safe_load(carried_settings(old, {"api_tokens": "a,b"}, "database_url: here.db\n"))

    named = {key.lower().replace("-", "_"): value for key, value in carried.items()}
    assert named == {"api_tokens": "a,b", "database_url": "here.db", "port": 1}
