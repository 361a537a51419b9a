import asyncio
import time

import pytest

from feedwright import Settings
from feedwright.fetch.limiter import HostPace, LocalPacer
from feedwright.fetch.options import FetchOptions
from feedwright.fetch.robots import Robots, RobotsCache
from feedwright.model import fetch_errors
from tests.support.origin import Reply

RULES = """\ufeffUser-agent: *
Disallow: /

User-agent: feed
User-agent: Mozilla
Disallow: /news

User-agent: FeedWright
Disallow: /private
Allow: /private/open
Disallow: /*.pdf$
Disallow: /tie
Allow: /tie
Disallow: /café
Sitemap: https://news.test/map.xml
"""


@pytest.fixture
def politely(get):
    return lambda url, **settings: get(url, respect_robots=True, **{"request_retries": 0} | settings)


@pytest.mark.parametrize(
    ("path", "allowed"),
    [
        ("/news", True),
        ("/private/a", False),
        ("/private/open/a", True),
        ("/a.pdf", False),
        ("/a.pdf?page=2", True),
        ("/tie", True),
        ("/caf%C3%A9", False),
    ],
)
def test_robots_rules(path, allowed):
    assert Robots(RULES.encode(), Settings().user_agent).allows(f"https://news.test{path}") is allowed


async def test_a_forbidden_page_is_not_requested_even_by_redirect(politely, get, origin, other_origin):
    origin.serve("/robots.txt", RULES)
    url = origin.serve("/private")
    for start in (url, other_origin.redirect("/", url)):
        with pytest.raises(fetch_errors.RobotsError, match="--ignore-robots"):
            await politely(start)
    assert not origin.hits("/private")
    assert (await get(url)).status == 200


async def test_robots_is_fetched_once_for_many(politely, fetcher, origin):
    origin.serve("/robots.txt", RULES, delay=0.05)
    await asyncio.gather(*(politely(origin.serve(f"/{n}")) for n in range(5)))
    options = FetchOptions.from_settings(Settings()).for_source(origin.url(), typed=True)
    assert (await fetcher.robots(origin.url(), options)).sitemaps == ["https://news.test/map.xml"]
    assert len(origin.hits("/robots.txt")) == 1


@pytest.mark.parametrize(
    "reply",
    [Reply(RULES, status=403), Reply(status=301, headers={"Location": "/robots.txt"}), Reply(b"\xff\0")],
)
async def test_missing_robots_allow_everything(politely, origin, reply):
    origin.script("/robots.txt", reply)
    assert (await politely(origin.serve("/private"))).status == 200


@pytest.mark.parametrize("status", [429, 500])
async def test_failing_robots_forbid_everything_until_they_recover(politely, origin, status):
    origin.script("/robots.txt", Reply(status=status), Reply(""))
    results = await asyncio.gather(*(politely(origin.serve("/")) for _ in range(3)), return_exceptions=True)
    assert [(error.code, error.status, error.passing) for error in results] == [("robots", status, True)] * 3
    assert (await politely(origin.url())).status == 200


async def test_redirected_and_huge_robots_still_count(politely, origin, other_origin):
    origin.redirect("/robots.txt", other_origin.serve("/rules", RULES + f"# {'x' * 1000}\n" * 700))
    with pytest.raises(fetch_errors.RobotsError):
        await politely(origin.serve("/private"))


async def test_rules_expire_after_a_day_but_outlast_an_outage():
    now = 0
    cache = RobotsCache(lambda: now)

    async def download():
        return Robots(b"", "a")

    async def fail():
        raise fetch_errors.FetchError("Down.")

    first = await cache.get("site", download)
    assert await cache.get("site", download) is first
    now += 86400
    assert await cache.get("site", fail) is first
    now += 3600
    assert await cache.get("site", download) is not first


@pytest.mark.parametrize(("rules", "delay"), [("", 0.1), ("User-agent: *\nCrawl-delay: 0.1", 0)])
async def test_visits_are_spaced(politely, origin, rules, delay):
    origin.serve("/robots.txt", rules)
    start = time.monotonic()
    await asyncio.gather(*(politely(origin.serve("/"), per_host_delay=delay) for _ in range(3)))
    assert origin.hits("/")[-1].at - start >= 0.2


async def test_a_long_crawl_delay_allows_one_visit_with_its_redirect(politely, origin):
    origin.serve("/robots.txt", "User-agent: *\nCrawl-delay: 600")
    url = origin.redirect("/news", origin.serve("/news/"))
    assert (await politely(url)).status == 200
    with pytest.raises(fetch_errors.HostBusyError) as caught:
        await politely(url)
    assert 500 < caught.value.retry_after <= 600


@pytest.mark.parametrize(("cap", "most"), [(2, 2), (0, 5)])
async def test_requests_at_once_to_a_host(get, origin, cap, most):
    url = origin.serve("/", delay=0.25 if cap == 0 else 0.1)
    await asyncio.gather(*(get(url, per_host_concurrency=cap) for _ in range(5)))
    assert origin.most_at_once == most


async def test_waiting_for_a_turn_does_not_use_up_the_deadline(get, origin):
    url = origin.serve("/", delay=0.1)
    responses = await asyncio.gather(
        *(get(url, per_host_concurrency=1, request_timeout=0.9) for _ in range(10))
    )
    assert [response.status for response in responses] == [200] * 10


async def test_a_short_retry_after_is_waited_out(get, origin):
    await get(origin.script("/", Reply(status=429, headers={"Retry-After": "0.5"}), Reply()))
    assert origin.requests[1].at - origin.requests[0].at >= 0.5


async def test_a_long_retry_after_holds_that_host_and_no_other(get, origin):
    with pytest.raises(fetch_errors.StatusError, match="600 seconds") as caught:
        await get(origin.serve("/", status=503, headers={"Retry-After": "600"}))
    assert caught.value.retry_after == 600
    with pytest.raises(fetch_errors.HostBusyError):
        await get(origin.serve("/other"))
    assert len(origin.requests) == 1
    assert (await get(f"http://news.test:{origin.port}/other")).status == 200


async def test_the_pacer_forgets_hosts_and_survives_cancelling():
    pacer = LocalPacer()

    async def visit(host, delay=0, seconds=0):
        async with pacer.turn(host, HostPace(1, delay, 30)):
            await asyncio.sleep(seconds)

    stuck = [asyncio.create_task(visit("a", seconds=60)) for _ in range(3)]
    await asyncio.sleep(0)
    for task in stuck:
        task.cancel()
    await visit("a")
    assert len(pacer) == 0
    for number in range(3000):
        await visit(str(number), delay=1e-4)
    assert len(pacer) < 1000


async def test_a_broken_robots_request_says_that_it_was_one(politely, origin):
    origin.serve("/robots.txt", hang_up=True)
    with pytest.raises(fetch_errors.BrokenResponseError, match="--ignore-robots"):
        await politely(origin.serve("/"))
