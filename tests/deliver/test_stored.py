import asyncio
import re

import pytest
from click.testing import CliRunner

from feedwright.cli import main
from feedwright.deliver import stored
from feedwright.deliver.outlets import DeliveryError, Outlets, send_sample
from feedwright.fetch.fetcher import Fetcher
from feedwright.model.errors import FeedwrightError
from feedwright.model.fetch_errors import BlockedAddressError
from feedwright.model.source import SourceEntry, SourceOptions
from feedwright.run.dispatch import Dispatcher
from feedwright.settings import Settings
from feedwright.store import Store, outbox, sources
from feedwright.watch.sources import add_source
from tests.support.messages import story
from tests.support.postgres import new_database
from tests.support.server import serving
from tests.support.smtp import PASSWORD, USERNAME, MailServer
from tests.support.stories import START, rss, stories

LOOPBACK = {"private_hosts": ["127.0.0.1"]}


class Desk:
    def __init__(self, store, fetcher, settings):
        self.store, self.fetcher, self.settings = store, fetcher, settings
        self.outlets = Outlets(settings, fetcher, store=store)

    async def add(self, name, kind, **options):
        await self.store.write(stored.add_channel, name, kind, options, self.settings)

    async def edit(self, name, revision=None, **options):
        await self.store.write(stored.edit_channel, name, options, self.settings, revision)

    async def views(self):
        await self.outlets.refresh()
        return {view.name: view for view in await self.store.read(stored.list_channels, self.outlets)}

    async def queue(self, name, message):
        await self.outlets.refresh()
        route = self.outlets.get(name).route
        await self.store.write(outbox.enqueue, route, [message], source_id=None, now=START, due_at=START)


@pytest.fixture
async def desk(request, origin):
    settings = Settings(
        database_url=new_database() if getattr(request, "param", "") == "postgresql" else "",
        channels={"ops": {"type": "webhook", "url": origin.url("/ops?token=hunter22")}},
        telegram_token="1:inherited",
        **LOOPBACK,
    )
    with Store(settings) as store:
        async with Fetcher() as fetcher:
            yield Desk(store, fetcher, settings)


@pytest.mark.parametrize("kind", stored.KINDS)
def test_a_form_can_be_drawn_for_each_type(kind):
    options = {one.name: one for one in stored.describe_options(kind)}
    assert all(one.help for one in options.values())
    assert all(
        options[name].is_secret for name in options.keys() & {"url", "token", "password", "secret", "headers"}
    )
    assert next(iter(options.values())).is_required
    assert (options["digest"].choices, "ca_file" in options) == (("hourly", "daily"), False)


@pytest.mark.parametrize("desk", ["sqlite", "postgresql"], indirect=True)
async def test_a_channel_is_added_tried_edited_and_removed(desk, origin):
    await desk.add("news", "webhook", url=origin.serve("/hunter22"), headers="X-Key: hunter22\r\n", digest="")
    await desk.edit("news", url="", headers="", digest="Daily")
    views = await desk.views()
    assert (views["news"].options, views["news"].secrets) == ({"digest": "daily"}, ["url", "headers"])
    assert (views["news"].revision, views["ops"].revision) == (2, None)
    assert "hunter22" not in repr(views)
    await send_sample(desk.outlets.get("news"))
    assert origin.requests[0].headers["X-Key"] == "hunter22"

    entry = SourceEntry(url=origin.url("/feed"), options=SourceOptions(channels=("news", "ops")))
    source = await desk.store.write(add_source, entry, START, typed=True)
    await desk.queue("news", story())
    assert (await desk.views())["news"].waiting == 1
    assert await desk.store.write(stored.remove_channel, "news", desk.settings) == 1
    assert list(await desk.views()) == ["ops"]
    assert (await desk.store.read(sources.get_source, source.id)).options.channels == ("ops",)


async def test_mistakes_are_named(desk, origin):
    url = origin.url("/hook")
    await desk.add("news", "webhook", url=url, headers={"X-Key": "hunter22"})
    for attempt, words in [
        (desk.add("News", "webhook", url=url), "belongs to another"),
        (desk.add("smtp", "webhook", url=url), "belongs to another"),
        (desk.add("a b", "webhook", url=url), "one word"),
        (desk.add("a", "stdout"), "no type"),
        (desk.add("a", "telegram", chat_id="1", api_url=origin.url("")), "`token` is missing"),
        (desk.add("a", "smtp", host="127.0.0.1", to="a@example.org", ca_file="x.pem"), "no option 'ca_file'"),
        (desk.add("a", "apprise", url=f"json://127.0.0.1:{origin.port}"), "settings file"),
        (desk.edit("ops", digest="daily"), "settings file"),
        (desk.edit("news", revision=7, digest="daily"), "changed meanwhile"),
        (desk.edit("news", url=origin.url("/other"), headers=""), "`headers` must be entered again"),
    ]:
        with pytest.raises(FeedwrightError, match=words):
            await attempt


async def test_the_address_policy_holds_when_saving_and_when_sending(desk, origin, tmp_path):
    with MailServer(tmp_path) as server:
        desk.settings = desk.settings.replace(ca_file=server.ca_file)
        mail = {"host": "127.0.0.1", "port": str(server.port), "to": "ann@example.org"}
        drafts = {
            "smtp": mail | {"username": USERNAME, "password": PASSWORD},
            "webhook": {"url": origin.serve("/")},
        }
        strict = desk.settings.replace(private_hosts=[])
        for kind, options in drafts.items():
            await stored.try_draft("draft", kind, options, desk.settings, desk.fetcher)
            with pytest.raises(BlockedAddressError):
                await desk.store.write(stored.add_channel, "refused", kind, options, strict)
            await desk.add(f"my-{kind}", kind, **options)
            with pytest.raises(DeliveryError, match="private network"):
                await send_sample(Outlets(strict, desk.fetcher, store=desk.store).get(f"my-{kind}"))
    assert (len(server.mails), len(origin.requests)) == (1, 1)


async def test_an_edit_ends_the_rest_of_a_running_sender(desk, origin):
    async def until(condition):
        async with asyncio.timeout(30):
            while not condition((await desk.views())["news"]):  # noqa: ASYNC110
                await asyncio.sleep(0.05)

    stopping = asyncio.Event()
    own = Outlets(desk.settings, desk.fetcher, store=desk.store)
    running = asyncio.create_task(
        Dispatcher(desk.store, own, desk.settings, "all", stopping).run(bounded=False)
    )
    await desk.add("news", "webhook", url=origin.serve("/wrong", status=401))
    await desk.queue("news", story())
    await until(lambda view: view.health.is_refusing)
    await desk.edit("news", url=origin.serve("/right"))
    await until(lambda view: view.health.last_sent_at)
    stopping.set()
    await running
    assert [request.path for request in origin.requests] == ["/wrong", "/right"]


def test_commands_and_the_server_see_a_stored_channel(origin, tmp_path, monkeypatch):
    def run(*arguments):
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    database = str(tmp_path / "desk.db")
    monkeypatch.setenv("FEEDWRIGHT_DATABASE_URL", database)
    monkeypatch.setenv("FEEDWRIGHT_PRIVATE_HOSTS", "127.0.0.1")
    settings = Settings(database_url=database, **LOOPBACK)
    with Store(settings) as store, store.writing() as connection:
        stored.add_channel(
            connection, "news", "webhook", {"url": origin.serve("/hook", status=401)}, settings
        )
    assert run("sources", "add", origin.serve("/feed", rss(stories(1))), "--channel", "news").exit_code == 0
    run("watch", "--once", "--backfill", "all")
    assert re.search(r"news +webhook +failing .*HTTP 401", run("channels", "list").output)
    refused = run("outbox", "retry")
    assert (refused.exit_code, "news did not take them: HTTP 401" in refused.output) == (1, True)

    origin.serve("/hook")
    assert run("channels", "test", "news").exit_code == 0
    with serving(tmp_path, database_url=database, serve_polling=False) as server:
        retried = server.request("POST", "/api/outbox/retry").json()
    assert retried == {"queued": 1, "sent": 1, "reasons": [], "has_failed": False}
