"""The first polls of a store that release 0.1.0 wrote."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
from alembic import command

from feedwright.deliver.outlets import Outlets
from feedwright.extraction.spec import Hint
from feedwright.model.source import SourceOptions
from feedwright.pipeline.definition import FeedDefinition
from feedwright.pipeline.steps import Pipeline, _spec_key
from feedwright.settings import Settings
from feedwright.store import Store, outbox, sources, stories
from feedwright.watch.poll import Poller
from feedwright.watch.reading import _options_digest
from tests.support.wire import wired_fetcher
from tests.watch.upgrade.pages import ORIGIN, PAGES

NOW = datetime(2030, 1, 1, tzinfo=UTC)


@pytest.fixture
def settings(tmp_path, monkeypatch):
    settings, upgrade = Settings(database_url=str(tmp_path / "store.db")), command.upgrade
    with monkeypatch.context() as patch:
        patch.setattr(command, "upgrade", lambda config, _: upgrade(config, "0004"))
        Store(settings).close()
    with closing(sqlite3.connect(settings.database_url)) as connection:
        connection.executescript(Path(__file__).with_name("upgrade").joinpath("store.sql").read_text())
    return settings.replace(webhook_url=f"{ORIGIN}/hook", deliver_updates=True, respect_robots=False)


@pytest.mark.parametrize("newest", [9, 11])
async def test_nothing_is_sent_again_no_id_changes_and_no_new_story_is_lost(settings, newest):
    fetcher = wired_fetcher(lambda url, *_: (200, {}, PAGES[url](range(newest, newest - 9, -1))), lambda: NOW)
    with Store(settings) as store:
        outlets = Outlets(settings, fetcher, ["webhook"], store=store)
        poller = Poller(store, Pipeline(fetcher), settings, outlets, clock=lambda: NOW)
        for url in PAGES:
            source = await store.read(sources.find_by_address, url)
            before = [one.item["unique_id"] for one in await store.read(stories.on_page, source.id)]
            polled = await poller.poll(source.id)
            after = [one.item["unique_id"] for one in await store.read(stories.on_page, source.id)]
            assert (polled.queued, polled.baselines, polled.alerts) == (newest - 9, [], []), url
            assert after[: 18 - newest] == before[newest - 9 :], url
        assert not any(one.message.item.get("updated") for one in await store.read(outbox.list_messages))


def test_a_source_that_a_410_had_ended_is_scheduled_again(settings):
    with closing(sqlite3.connect(settings.database_url)) as connection, connection:
        connection.execute("UPDATE sources SET saved = 1, trouble = 'gone' WHERE id = 1")
    with Store(settings) as store, store.reading() as connection:
        assert [due.id for due in sources.due_sources(connection, NOW)] == [1]


def test_a_bridged_source_has_the_options_digest_that_is_stored():
    definition = FeedDefinition("https://news.ycombinator.com/", Settings())
    assert _options_digest(SourceOptions(), definition).startswith("434fc935f039-")


def test_a_list_chosen_by_example_has_the_key_that_is_in_the_cache():
    definition = FeedDefinition("https://a.example/news#top", Settings(), hint=Hint(examples=("It's open",)))
    assert _spec_key(definition) == (
        "('https://a.example/news', "
        """Lesson(examples=("It's open",), link_pattern=None, selector=None, group=None), """
        "(False, '', []), ('', 'UTC', True))"
    )
