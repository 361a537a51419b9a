from datetime import timedelta

import pytest

from feedwright.deliver.outlets import Outlets
from feedwright.deliver.sender import Sender
from feedwright.fetch.fetcher import Fetcher
from feedwright.model.source import SourceEntry, SourceOptions
from feedwright.pipeline.steps import Pipeline
from feedwright.settings import Settings
from feedwright.store import Store, outbox, sources
from feedwright.watch.poll import Poller, PollPlan
from feedwright.watch.sources import add_source
from tests.support.postgres import new_database
from tests.support.stories import START, rss, stories


class Rig:
    """The watcher's services between two real servers, with a clock that the test moves."""

    def __init__(self, site, receiver, fetcher, database_url):
        self.site, self.receiver, self.fetcher = site, receiver, fetcher
        self.now = START + timedelta(days=3)
        hooks = {
            name: {"type": "webhook", "url": receiver.serve(f"/{name}")} for name in ("a", "b", "alerts")
        }
        self.settings = Settings(
            database_url=database_url,
            channels=hooks,
            watch_channels=["a"],
            alert_channel="alerts",
            request_retries=0,
            respect_robots=False,
        )
        self.store = Store(self.settings)

    def configure(self, **changes):
        self.settings = self.settings.replace(**changes)

    def configure_channel(self, name, **options):
        self.configure(channels=self.settings.channels | {name: self.settings.channels[name] | options})

    def wait(self, **span):
        self.now += timedelta(**span)

    def publish(self, *numbers, path="/feed", **reply):
        return self.site.serve(path, rss(stories(*numbers)), **reply)

    async def add(self, path="/feed", typed=True, **options):
        entry = SourceEntry(url=self.site.url(path), options=SourceOptions(**options))
        return (await self.store.write(add_source, entry, self.now, typed=typed)).id

    async def source(self, source_id):
        return await self.store.read(sources.get_source, source_id)

    def poller(self, **plan):
        outlets = Outlets(self.settings, self.fetcher, store=self.store)
        pipeline = Pipeline(self.fetcher)
        return Poller(self.store, pipeline, self.settings, outlets, PollPlan(**plan), lambda: self.now)

    async def poll(self, source_id, **plan):
        self.wait(minutes=1)
        return await self.poller(**plan).poll(source_id)

    async def deliver(self, name="a", **how):
        channel = Outlets(self.settings, self.fetcher, store=self.store).get(name)
        return await Sender(self.store, channel, self.settings, clock=lambda: self.now).deliver(**how)

    async def waiting(self, name="a"):
        return await self.store.read(outbox.list_messages, channel=name)

    async def queued(self, name="a"):
        """The last word of each waiting title, which for a story is its number."""
        return " ".join(entry.title.split()[-1] for entry in await self.waiting(name))

    def received(self, name="a"):
        posts = self.receiver.hits(f"/{name}")
        return ["+".join(item["title"].split()[-1] for item in post.json()["items"]) for post in posts]


@pytest.fixture
def database_url(request):
    """SQLite, unless a test asks for "postgresql" by indirect parametrisation."""
    return new_database() if getattr(request, "param", "") == "postgresql" else ""


@pytest.fixture
async def rig(origin, other_origin, database_url):
    async with Fetcher() as fetcher:
        rig = Rig(origin, other_origin, fetcher, database_url)
        with rig.store:
            yield rig
