"""What an earlier release wrote opens whole. `release.py` makes the folders."""

import gzip
import json
import shutil
from pathlib import Path

import psycopg
import pytest

from feedwright import Settings, __version__
from feedwright.extraction.spec import Memory
from feedwright.store import Store, sources
from tests.compat.release import FILES, RELEASES, answer, item_ids, run
from tests.support.postgres import new_database


@pytest.fixture(params=sorted(RELEASES.glob("[0-9]*")), ids=lambda folder: folder.name)
def folder(request):
    return request.param


@pytest.fixture(params=["sqlite", "postgresql"])
def expected(request, folder, tmp_path, monkeypatch):
    """Makes a copy of a release's files the working folder, and of its store the database."""
    monkeypatch.chdir(tmp_path)
    for name in FILES:
        shutil.copy(folder / name, name)
    if request.param == "sqlite":
        Path("feedwright.db").write_bytes(gzip.decompress((folder / "feedwright.db.gz").read_bytes()))
    else:
        with psycopg.connect(url := new_database()) as connection:
            connection.execute(gzip.decompress((folder / "postgresql.sql.gz").read_bytes()))
        with Path("config.yaml").open("a") as settings:
            settings.write(f"database_url: {url}\n")
    return json.loads((folder / "expected.json").read_text("utf-8"))


def cut_to(shape, value):
    """`value` without the keys that later releases have added."""
    if isinstance(shape, dict) and isinstance(value, dict):
        return {key: cut_to(shape[key], value[key]) for key in value if key in shape}
    if isinstance(shape, list) and isinstance(value, list) and len(shape) == len(value):
        return list(map(cut_to, shape, value))
    return value


def test_this_release_is_on_record():
    assert (RELEASES / __version__).is_dir(), "Run: python -m tests.compat.release"


def test_the_store_gives_the_same_answers(expected, origin):
    for question, recorded in expected["answers"].items():
        assert recorded
        assert cut_to(recorded, answer(question, origin)) == recorded, question


def test_the_settings_and_the_spec_load_and_ids_stay(expected, origin, caplog):
    for reading, ids in expected["ids"].items():
        assert item_ids(reading, origin) == ids, reading
    assert not caplog.text


def test_the_learned_spec_loads(expected):
    with Store(Settings.resolve("config.yaml").replace(home=".")) as store, store.reading() as connection:
        gazette = next(one for one in sources.saved_sources(connection) if one.name == "Gazette")
        assert Memory.from_json(gazette.state.learned.memory)


def test_the_next_poll_finds_nothing_new_and_sends_what_was_waiting(expected, origin):
    def versions(rows):
        return {(row["uid"], row["version"], row["first_seen"]) for row in rows}

    origin.serve("/news", Path("news.html").read_bytes())
    origin.serve("/notices.xml", Path("notices.xml").read_bytes())
    origin.serve("/hook")
    run("outbox retry --to webhook", origin)
    run("watch --once", origin)
    assert origin.hits("/news")
    assert versions(answer("history", origin)) == versions(expected["answers"]["history"])
    waiting = [message["title"] for message in expected["answers"]["outbox list -f json"]]
    assert [post.json()["items"][0]["title"] for post in origin.hits("/hook")] == waiting
