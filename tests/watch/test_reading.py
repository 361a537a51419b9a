import json

import pytest

from feedwright.deliver.outlets import Outlets
from feedwright.fetch.fetcher import Fetcher
from feedwright.pipeline.steps import Pipeline
from feedwright.store.hosts import pacer_for
from feedwright.watch.poll import Poller
from tests.support.chromium import require_chromium
from tests.support.origin import Reply
from tests.support.town import NOTICES, SPEC, headline, town_page


async def waiting(rig):
    return [entry.title for entry in await rig.waiting()]


async def test_a_source_is_read_by_its_spec(rig):
    rig.site.serve("/news", town_page(range(1, 7)))
    source = await rig.add("/news", spec=SPEC)
    await rig.poll(source)
    rig.site.serve("/news", town_page(notices=["Bins are emptied a day later", *NOTICES]))
    await rig.poll(source)
    assert await waiting(rig) == ["Bins are emptied a day later"]


@pytest.mark.parametrize("chosen_by", ["source", "settings"])
async def test_stories_that_are_already_on_the_second_page_are_not_missed(rig, chosen_by):
    def publish(first):
        rig.site.serve("/news", town_page(range(first, first + 4), next_href="/news?page=2"))
        rig.site.serve("/news?page=2", town_page(range(first + 4, first + 8)))

    publish(6)
    rig.configure(watch_max_pages=2 if chosen_by == "settings" else 1)
    source = await rig.add("/news", max_pages=2 if chosen_by == "source" else None)
    await rig.poll(source)
    publish(0)
    await rig.poll(source)
    assert await waiting(rig) == [headline(number) for number in range(5, -1, -1)]


@pytest.mark.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)
async def test_the_learned_spec_lives_in_the_store_and_outlasts_an_error_page(rig, caplog):
    rig.site.serve("/news", town_page(range(1, 7)))
    source = await rig.add("/news")
    await rig.poll(source)
    learned = (await rig.source(source)).state.learned
    assert learned
    assert not rig.settings.cache_path.exists()
    rig.site.serve("/news", "<title>Maintenance</title><h1>Maintenance</h1><p>Back within the hour.</p>")
    await rig.poll(source)
    assert (await rig.source(source)).state.learned == learned
    redesign = town_page(card="div", heading="h4").replace('"story"', '"teaser"').replace("main>", "div>")
    rig.site.serve("/news", redesign)
    await rig.poll(source)
    assert "learned again" in caplog.text
    assert await waiting(rig) == [headline(0)]


@pytest.mark.parametrize("way", ["render", "render_fallback"])
async def test_a_shell_that_never_changes_is_rendered_at_every_poll(rig, way):
    script = "fetch('/data').then(r => r.json()).then(data => root.innerHTML = data.html)"
    rig.site.serve("/app", f"<div id=root></div><script>{script}</script>", etag='"shell"')
    rig.configure(
        chromium_path=str(require_chromium()),
        chromium_sandbox=False,
        render_fallback=way == "render_fallback",
    )
    source = await rig.add("/app", render=way == "render" or None)
    async with Pipeline(rig.fetcher) as pipeline:
        poller = Poller(
            rig.store, pipeline, rig.settings, Outlets(rig.settings, rig.fetcher, store=rig.store)
        )
        for first in (1, 0):
            rig.site.serve("/data", json.dumps({"html": town_page(range(first, 6))}))
            await poller.poll(source)
    assert await waiting(rig) == [headline(0)]


async def test_a_new_bridge_counts_at_once_and_floods_nothing(rig):
    rig.site.serve("/news", town_page(), etag='"same"')
    source = await rig.add("/news")
    await rig.poll(source)
    rig.settings.bridges_path.mkdir(parents=True)
    (rig.settings.bridges_path / "town.yaml").write_text(f"match: {{host: 127.0.0.1}}\n{SPEC}")
    assert (await rig.poll(source)).held_back == len(NOTICES)
    rig.site.serve("/news", town_page(notices=["Bins are emptied a day later", *NOTICES]))
    await rig.poll(source)
    assert await waiting(rig) == ["Bins are emptied a day later"]


def two_pages(rig, first, second_page=None):
    rig.site.serve("/news", town_page(range(first, first + 4), next_href="/news?page=2"), etag=f'"{first}"')
    rig.site.script("/news?page=2", second_page or Reply(town_page(range(first + 4, first + 8))))


async def test_a_later_page_that_was_down_is_read_although_the_first_is_unchanged(rig):
    two_pages(rig, 6)
    source = await rig.add("/news", max_pages=2)
    await rig.poll(source)
    two_pages(rig, 0, Reply(status=503))
    await rig.poll(source)
    two_pages(rig, 0)
    await rig.poll(source)
    assert sorted(await waiting(rig)) == sorted(map(headline, range(6)))


async def test_a_baseline_waits_for_a_later_page_that_is_down(rig):
    two_pages(rig, 1, Reply(status=503))
    source = await rig.add("/news", max_pages=2)
    await rig.poll(source)
    two_pages(rig, 1)
    await rig.poll(source)
    two_pages(rig, 0)
    await rig.poll(source)
    assert await waiting(rig) == [headline(0)]


@pytest.mark.parametrize(("status", "failures"), [(404, 0), (503, 2)])
async def test_a_later_page_that_stays_down_holds_up_no_baseline(rig, status, failures):
    two_pages(rig, 1, Reply(status=status))
    source = await rig.add("/news", max_pages=2)
    assert sum([(await rig.poll(source)).failed for _ in range(4)]) == failures
    two_pages(rig, 0, Reply(status=status))
    await rig.poll(source)
    assert await waiting(rig) == [headline(0)]


async def test_the_date_of_one_page_says_nothing_of_another_that_the_address_now_leads_to(rig):
    built = "Sun, 01 Mar 2026 06:00:00 GMT"
    rig.publish(1, path="/march", last_modified=built)
    rig.publish(2, 1, path="/april", last_modified=built)
    rig.site.redirect("/feed", "/march")
    source = await rig.add()
    await rig.poll(source)
    rig.site.redirect("/feed", "/april")
    await rig.poll(source)
    assert await rig.queued() == "2"
    before = len(rig.site.hits("/april"))
    await rig.poll(source)
    assert len(rig.site.hits("/april")) == before + 1


@pytest.mark.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)
@pytest.mark.parametrize("delay", ["31536000", "1e30", "inf", "nan", "-5"])
async def test_a_mistaken_crawl_delay_silences_no_source_for_good(rig, delay):
    rig.site.serve("/robots.txt", f"User-agent: *\nCrawl-delay: {delay}")
    rig.publish(1)
    rig.configure(respect_robots=True)
    source = await rig.add()
    with pacer_for(rig.store) as pacer:
        async with Fetcher(pacer) as rig.fetcher:
            assert not (await rig.poll(source)).failed
            assert (await rig.poll(source)).wait <= 86400


async def test_a_token_beside_a_tracking_parameter_reaches_no_channel(rig):
    def publish(*numbers):
        entries = (f"<item><title>Note {n}</title><link>#note-{n}</link></item>" for n in numbers)
        rig.site.serve("/feed", f"<rss><channel><title>Notes</title>{''.join(entries)}</channel></rss>")

    publish(1)
    source = await rig.add("/feed?token=hunter2&utm_source=mail")
    await rig.poll(source)
    publish(2, 1)
    await rig.poll(source)
    await rig.deliver()
    (post,) = rig.receiver.hits("/a")
    assert b"hunter2" not in post.body


async def test_a_header_in_latin_1_fails_no_poll(rig):
    rig.publish(1, headers={"Content-Language": "français"}, etag='"é"')
    assert not (await rig.poll(await rig.add())).failed
