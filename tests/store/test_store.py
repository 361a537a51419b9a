"""One suite for both databases."""

import asyncio
import itertools
import random
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from feedwright.model.delivery import ItemMessage, Notice
from feedwright.model.errors import SettingsError
from feedwright.model.source import Cursor, SourceEntry, SourceOptions
from feedwright.pipeline import history
from feedwright.query.filters import ItemFilter
from feedwright.settings import Settings
from feedwright.store import NewerStoreError, Store, StoreError, outbox, sources, tables, timeline
from feedwright.store import stories as stored
from feedwright.store.copying import all_tables
from feedwright.store.database import sqlite_file
from feedwright.store.schema import VERSION_TABLE
from feedwright.watch.novelty import find_changes, sight
from tests.support.postgres import new_database
from tests.support.stories import PAGE, START, items, stories, story

NOW = START + timedelta(days=10)
HOUR = timedelta(hours=1)
ROUTE = outbox.Route("chat", "telegram:1")
FEED = {"title": "Harbour", "link": PAGE, "description": "", "language": None}


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def new_settings(request, tmp_path_factory):
    if request.param == "sqlite":
        return lambda: Settings(database_url=str(tmp_path_factory.mktemp("store") / "store.db"))
    return lambda: Settings(database_url=new_database())


@pytest.fixture(scope="module")
def store(new_settings):
    with Store(new_settings()) as store:
        yield store


@pytest.fixture
def connection(store):
    with store.writing() as connection:
        yield connection
        connection.rollback()


def save(connection, url=PAGE, **entry):
    source = sources.ensure_source(connection, url, NOW)
    sources.save_entry(connection, source, SourceEntry(url=url, **entry))
    return sources.get_source(connection, source.id)


def poll(connection, source, drafts, now=NOW):
    source = sources.get_source(connection, source.id, lock=True)
    found = items(drafts)
    page = sight(found, {item["unique_id"] for item in found}, [PAGE])
    changes = find_changes(page, stored.known_stories(connection, source, [seen.traits for seen in page]))
    revision = source.state.revision + stored.apply_changes(connection, source, changes, now)
    sources.save_state(connection, source, replace(source.state, revision=revision, last_success_at=now))
    return numbers(stored.news_since(connection, source.id, source.state.revision))


def numbers(rows):
    return [int(row.item["link"].rpartition("-")[2]) for row in rows]


def queue(connection, *numbers, due_at=NOW, source_id=None):
    messages = [ItemMessage(items([story(number)])[0], FEED, f"key{number}") for number in numbers]
    return outbox.enqueue(connection, ROUTE, messages, source_id=source_id, now=NOW, due_at=due_at)


def test_migrations_build_the_declared_tables(connection):
    def is_declared(name, *_):
        return not (name or "").startswith("article_terms")

    options = {"version_table": VERSION_TABLE, "include_name": is_declared}
    context = MigrationContext.configure(connection, opts=options)
    assert all_tables()  # A table is declared once its module is imported.
    assert compare_metadata(context, tables.metadata) == []


def test_a_newer_database_is_refused_untouched(new_settings):
    settings = new_settings()
    with Store(settings) as store:
        with store.writing() as connection:
            connection.execute(text(f"UPDATE {VERSION_TABLE} SET version_num = '9999'"))
        with pytest.raises(NewerStoreError, match="newer release"):
            Store(settings)
        with store.reading() as connection:
            assert connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}")) == "9999"


def test_several_may_create_the_database_at_once(new_settings):
    settings = new_settings()
    with ThreadPoolExecutor(4) as pool:
        opened = list(pool.map(lambda _: Store(settings), range(4)))
    for store in opened:
        with store, store.reading() as connection:
            assert sources.saved_sources(connection) == []


def test_a_failed_transaction_leaves_nothing(store):
    with pytest.raises(ZeroDivisionError), store.writing() as connection:
        poll(connection, save(connection), stories(1))
        queue(connection, 1 // 0)
    with store.reading() as connection:
        assert sources.saved_sources(connection) == list(timeline.history(connection)) == []


def test_a_source_comes_back_as_it_was_saved(connection):
    options = SourceOptions(interval=60, include=("ferry",), headers={"X-Key": "k"}, channels=("chat",))
    source = save(connection, name="Hafen 港", tags=("sea", "local"), options=options)
    state = replace(source.state, next_poll_at=NOW, cursors={"a": Cursor(2, 1)}, post_times=(1, 2), feed=FEED)
    sources.save_state(connection, source, replace(state, error="bad\0 byte"))

    found = sources.find_by_slug(connection, source.slug)
    assert (found.name, found.options, found.saved) == ("Hafen 港", options, True)
    assert found.state == replace(state, error="bad byte")
    assert sources.tags_of(connection, [source.id])[source.id] == ("sea", "local")
    assert (
        sources.saved_sources(connection, tag="sea")
        == sources.find_by_name(connection, "hafen 港")
        == [found]
    )


def test_a_moved_source_answers_to_both_addresses(connection):
    source = save(connection)
    variant = sources.ensure_source(connection, PAGE, NOW, variant="filtered")
    for moved in (variant, source):
        sources.record_move(connection, moved, "https://port.example/")
    for url in (PAGE, "https://port.example/"):
        assert sources.ensure_source(connection, url, NOW).id == source.id
    assert sources.find_by_address(connection, PAGE, "filtered").id == variant.id


def test_a_tag_keeps_its_address(connection):
    source = save(connection, tags=("sea",))
    (tag,) = sources.list_tags(connection)
    sources.delete_source(connection, source.id)
    assert sources.list_tags(connection) == []
    save(connection, tags=("sea",))
    assert sources.list_tags(connection) == [tag]
    assert sources.tag_by_slug(connection, tag.slug) == "sea"


def test_only_unsaved_sources_that_nobody_wants_expire(connection):
    kept, wanted, _ = (sources.ensure_source(connection, f"{PAGE}/{n}", NOW) for n in range(3))
    save(connection, kept.url)
    sources.keep_until(connection, [kept.id, wanted.id], NOW + 5 * HOUR)
    sources.keep_until(connection, [wanted.id], NOW)
    assert sources.delete_expired(connection, NOW + HOUR, 10) == 1
    assert sources.delete_expired(connection, NOW + 9 * HOUR, 10) == 1
    assert sources.get_source(connection, kept.id)


def test_due_sources_come_longest_overdue_first(connection):
    ids = []
    for url, hours in (("a.example/1", -1), ("b.example/", -3), ("a.example/2", -2), ("c.example/", 1)):
        source = save(connection, f"https://{url}")
        sources.save_state(connection, source, replace(source.state, next_poll_at=NOW + hours * HOUR))
        ids.append(source.id)
    assert sources.due_hosts(connection, NOW) == ["b.example", "a.example"]
    assert [due.id for due in sources.due_sources(connection, NOW, host="a.example")] == [ids[2], ids[0]]
    assert len(sources.due_sources(connection, None)) == 4


def test_history_tells_when_each_version_was_seen(connection):
    source = save(connection)
    poll(connection, source, stories(2, 1), NOW)
    poll(connection, source, stories(2, 1), NOW + HOUR)
    poll(connection, source, [story(2, title="Corrected")], NOW + 2 * HOUR)
    poll(connection, source, [story(2, title="Corrected")], NOW + 3 * HOUR)

    rows = list(timeline.history(connection, source.id))
    assert [(row.title[-9:], row.version, row.first_seen, row.last_seen) for row in rows] == [
        (" number 1", 1, NOW, NOW + HOUR),
        (" number 2", 1, NOW, NOW + HOUR),
        ("Corrected", 2, NOW + 2 * HOUR, NOW + 3 * HOUR),
    ]
    assert rows[1].uid == rows[2].uid
    assert list(timeline.history(connection, since=NOW + HOUR)) == rows[2:]


def test_a_pruned_story_does_not_return_as_new(connection):
    source = save(connection)
    assert poll(connection, source, stories(2, 1)) == [1, 2]
    assert poll(connection, source, stories(3, 2), NOW + HOUR) == [3]
    assert stored.prune_items(connection, NOW + 9 * HOUR, 100) == 1
    assert numbers(timeline.newest_items(connection, [source.id], 9)) == [3, 2]
    assert poll(connection, source, stories(1, 3, 2), NOW + 10 * HOUR) == []
    assert numbers(stored.on_page(connection, source.id)) == [1, 2, 3]


def test_an_item_keeps_its_id_when_its_guid_changes(connection):
    source = save(connection)
    poll(connection, source, [story(1, native_id="old")])
    (before,) = timeline.newest_items(connection, [source.id], 9)
    assert poll(connection, source, [story(1, native_id="new")]) == []
    (after,) = timeline.newest_items(connection, [source.id], 9)
    assert after.item == before.item | {"native_id": "new"}


def test_a_tag_merges_its_sources_newest_first(connection):
    for index, listed in enumerate([(7, 4, 1), (8, 7, 2), (9, 6, 5), (3,)]):
        poll(connection, save(connection, f"{PAGE}/{index}", tags=("sea",)), stories(*listed))
    poll(connection, save(connection), stories(10))
    ids = timeline.tagged_source_ids(connection, "sea")

    for limit in range(1, 11):
        assert numbers(timeline.newest_items(connection, ids, limit)) == [9, 8, 7, 6, 5, 4, 3, 2, 1][:limit]
    assert numbers(timeline.newest_items(connection, ids, 9, since=START + 8 * HOUR)) == [9, 8]
    assert timeline.newest_items(connection, ids, 3)[2].source_id == min(ids)


def test_filters_reach_the_whole_history_and_read_it_once(connection, monkeypatch):
    def ferries(**more):
        judged.clear()
        wanted = ItemFilter.parse(query="ferry", **{"limit": 9} | more)
        return numbers(history.newest_wanted(connection, [source.id], wanted, Settings()))

    def page(*listed, ferries=()):
        return [story(number, title="Ferry" if number in ferries else "Bus") for number in listed]

    source, judged, verdict = save(connection), set(), history.verdict
    monkeypatch.setattr(history, "verdict", lambda *args: judged.add(args[1]["link"]) or verdict(*args))
    poll(connection, source, page(*range(1, -2010, -1), ferries=(-2009, -5)))
    poll(connection, source, page(3, 2, ferries=[2]), NOW + HOUR)
    poll(connection, source, page(4, 3), NOW + 2 * HOUR)
    assert ferries(limit=1) == [2]
    assert ferries() == ferries() == [2, 5, 2009]
    assert len(judged) == 5

    # An old story returns with another title, and leaves again, as does a new one.
    poll(connection, source, page(5, -9, ferries=(5, -9)), NOW + 3 * HOUR)
    poll(connection, source, page(6), NOW + 4 * HOUR)
    assert ferries(since=START) == [5, 2]
    assert ferries() == [5, 2, 5, 9, 2009]
    assert len(judged) < 10


def test_a_filter_finds_what_was_imported_after_it_searched(connection):
    source, wanted = save(connection), ItemFilter.parse(["ferry"])
    poll(connection, source, stories(3, 1))
    assert history.newest_wanted(connection, [source.id], wanted, Settings()) == []
    (change,) = find_changes(sight(items([story(2, title="Ferry")]), [], [PAGE]), []).on_page
    stored.insert_past(connection, source, [stored.Unseen(change, NOW - HOUR, NOW - HOUR)])
    assert numbers(history.newest_wanted(connection, [source.id], wanted, Settings())) == [2]


@pytest.mark.parametrize("full_text", [False, True])
def test_a_remembered_search_gives_what_a_fresh_one_does(connection, monkeypatch, full_text):
    monkeypatch.setattr(history, "_MOST_CANDIDATES", 4)
    monkeypatch.setattr(history, "_OUTDATED_BY", 6)
    chance, options = random.Random(1), SourceOptions(full_text=full_text)
    both = [save(connection, f"{PAGE}/{name}", options=options) for name in "ab"]
    ids = [source.id for source in both]
    for hour in range(40):
        side = chance.randrange(2)
        listed = {2 * number + side for number in (hour, *chance.choices(range(-9, hour), k=2))}
        page = [story(number, title=chance.choice(["Ferry", "Bus", "Tram"])) for number in listed]
        poll(connection, both[side], page, NOW + hour * HOUR)
        one = chance.choice(timeline.newest_items(connection, ids, 999))
        if full_text and one.text.is_pending:
            stored.save_text(connection, one.id, one.item | {"content": "Ferry"}, replace(one.text, tries=1))

        since = chance.choice([None, START + hour * HOUR])
        wanted = ItemFilter.parse(["ferry"], since=since, limit=chance.choice([1, 3, 99]))
        remembered = history.newest_wanted(connection, ids, wanted, Settings())
        with monkeypatch.context() as patch:
            patch.setattr(history, "_memo", lambda _: {})
            assert remembered == history.newest_wanted(connection, ids, wanted, Settings())


def test_a_filter_finds_a_text_that_came_after_its_story_left_the_page(connection):
    source, wanted = save(connection, options=SourceOptions(full_text=True)), ItemFilter.parse(["ferry"])
    for hour in range(3):
        poll(connection, source, stories(hour), NOW + hour * HOUR)
    assert history.newest_wanted(connection, [source.id], wanted, Settings()) == []
    first = timeline.newest_items(connection, [source.id], 9)[-1]
    stored.save_text(connection, first.id, first.item | {"content": "A ferry."}, replace(first.text, tries=1))
    assert numbers(history.newest_wanted(connection, [source.id], wanted, Settings())) == [0]


def test_undated_and_future_items_are_listed_when_first_seen(connection):
    source = save(connection)
    poll(connection, source, [story(3, pubdate=None), story(2, pubdate=NOW + HOUR), story(1, pubdate=None)])
    found = timeline.newest_items(connection, [source.id], 9)
    assert numbers(found) == [3, 2, 1]
    assert {row.listed_at for row in found} == {NOW}


def test_a_key_is_queued_once_until_it_is_pruned(connection):
    assert queue(connection, 1, 2) == 2
    first, second = outbox.due_messages(connection, ROUTE, NOW, 9)
    assert first.message == ItemMessage(items([story(1)])[0], FEED, "key1")
    outbox.finish(connection, [first.id], "sent", NOW)
    assert queue(connection, 1, 2) == 0
    assert outbox.requeue(connection, [first.id]) == 0
    assert outbox.prune_finished(connection, NOW + HOUR, 9) == 1
    assert outbox.list_messages(connection) == [second]


def test_failures_park_and_requeue(connection):
    notice = Notice("Title", "Text", "key")
    outbox.enqueue(connection, ROUTE, [notice], source_id=None, now=NOW, due_at=NOW)
    queue(connection, 1, due_at=NOW + HOUR)
    (entry,) = outbox.due_messages(connection, ROUTE, NOW, 9)
    outbox.record_failure(connection, [entry.id], "503", NOW, NOW + HOUR)
    outbox.record_failure(connection, [entry.id], "403", NOW + HOUR, None)

    (parked,) = outbox.list_messages(connection, ["parked"])
    assert (parked.attempts, parked.failing_since, parked.error, parked.message) == (2, NOW, "403", notice)
    assert outbox.backlogs(connection, NOW) == []
    outbox.requeue(connection, [entry.id])
    assert outbox.backlogs(connection, NOW + HOUR) == [(ROUTE, 2, NOW)]


def test_a_scope_of_thousands_of_sources(connection):
    source = save(connection)
    queue(connection, 1, source_id=source.id)
    others = tuple(range(source.id + 1, source.id + 40_000))
    for scope, count in ((others, 0), ((source.id, *others), 1), ("saved", 1)):
        assert len(outbox.sources_due(connection, ROUTE, NOW, scope)) == count


def test_queued_messages_outlive_their_source(connection):
    mine, other = save(connection), save(connection, f"{PAGE}/other")
    queue(connection, 1, source_id=other.id)
    assert outbox.sources_due(connection, ROUTE, NOW, (mine.id,)) == []
    sources.delete_source(connection, other.id)
    assert len(outbox.sources_due(connection, ROUTE, NOW, (mine.id,))) == 1


async def test_a_lock_has_one_holder(store):
    async with store.exclusively("a") as first, store.exclusively("a") as second:
        async with store.exclusively("b") as other:
            assert (bool(first), second, bool(other)) == (True, None, True)
        await first()
    async with store.exclusively("a") as again:
        assert again


async def test_locked_updates_are_not_lost(store):
    def bump(connection, source_id):
        source = sources.get_source(connection, source_id, lock=True)
        sources.save_state(connection, source, replace(source.state, revision=source.state.revision + 1))

    source = await store.write(sources.ensure_source, PAGE, NOW)
    await asyncio.gather(*itertools.starmap(store.write, [(bump, source.id)] * 20))
    assert (await store.read(sources.get_source, source.id)).state.revision == 20
    await store.write(sources.delete_source, source.id)


async def test_a_deadlock_between_two_polls_is_resolved():
    both_begun, waiting = threading.Barrier(2), {1, 2}

    def queue_both(connection, first, second):
        connection.execute(text("SET LOCAL deadlock_timeout = '20ms'"))
        queued = queue(connection, first)
        if first in waiting:
            waiting.remove(first)
            both_begun.wait(20)
        return queued + queue(connection, second)

    with Store(Settings(database_url=new_database())) as store:
        counts = await asyncio.gather(store.write(queue_both, 1, 2), store.write(queue_both, 2, 1))
    assert sorted(counts) == [0, 2]


def test_the_default_database_is_private_and_opens_without_alembic(home):
    Store(Settings()).close()
    assert (home / ".feedwright/feedwright.db").stat().st_mode & 0o077 == 0
    code = "import sys, feedwright.store as s, feedwright.settings as t; s.Store(t.Settings()); "
    subprocess.run([sys.executable, "-c", code + "assert 'alembic' not in sys.modules"], check=True)


def test_a_damaged_file_is_named_and_left_alone(tmp_path):
    path = tmp_path / "notes.db"
    path.write_text("These are my notes. " * 100)
    with pytest.raises(StoreError, match=r"notes\.db.*not a database"):
        Store(Settings(database_url=str(path)))
    assert path.read_text() == "These are my notes. " * 100


def test_a_refused_login_is_explained_without_the_password():
    url = new_database().replace("feedwright@", "nobody:hunter2@")
    with pytest.raises(StoreError, match="nobody") as raised:
        Store(Settings(database_url=url))
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("password", ["a@hunter2", "a@b/hunter2", "a@b?hunter2"])
def test_a_password_with_a_bare_at_sign_is_not_taken_for_the_host(password):
    with pytest.raises(SettingsError, match="%40") as raised:
        sqlite_file(Settings(database_url=f"postgresql://me:{password}@127.0.0.1/news"))
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("rest", ["me@site:a%40b@127.0.0.1/news", "me:a@127.0.0.1/news?application_name=a@b"])
def test_an_at_sign_may_stand_elsewhere(rest):
    assert sqlite_file(Settings(database_url=f"postgresql://{rest}")) is None


@pytest.mark.parametrize("url", ["mysql://me:hunter2@db/x", "sqlite://", "://hunter2"])
def test_an_unusable_address_is_refused(url):
    with pytest.raises(SettingsError, match="database_url") as raised:
        Store(Settings(database_url=url))
    assert "hunter2" not in str(raised.value)
