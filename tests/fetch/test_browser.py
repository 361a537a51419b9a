"""Real Chromium on local pages. One browser serves them all, since starting it is the slow part."""

import asyncio
import os
import select
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import pytest_asyncio

import feedwright
from feedwright import Settings
from feedwright.fetch.browser import Renderer
from feedwright.fetch.browser.chromium import BrowserMissingError, Chromium
from feedwright.fetch.fetcher import Fetcher
from feedwright.fetch.options import FetchOptions
from feedwright.model import fetch_errors
from feedwright.model.errors import MissingExtraError
from tests.support.chromium import browser_settings
from tests.support.origin import Origin

pytestmark = pytest.mark.asyncio(loop_scope="module")

TITLES = [f"Le café du port rouvre, épisode {number}" for number in range(1, 6)]
SCRIPT = "text/javascript"


def page(script, body=""):
    """`show(text)` adds a link."""
    show = "const show = text => list.insertAdjacentHTML('beforeend', `<a href='/${text}'>[${text}]</a>`);"
    return f"<!doctype html><body><main id=list></main>{body}<script>{show}\n{script}</script>"


def options_for(url, settings):
    return FetchOptions.from_settings(settings).for_source(url, typed=True)


def shown(response):
    return response.body.decode().partition("<script>")[0]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def chromium():
    chromium = Chromium(browser_settings())
    yield chromium
    await chromium.aclose()


@pytest.fixture
def render(chromium):
    from feedwright.fetch.browser.tab import render_in

    async def render(url, **values):
        settings = Settings(**{"render_timeout": 40} | values)
        async with Fetcher() as fetcher:
            return await render_in(
                await chromium.running(), fetcher, url, options_for(url, settings), settings
            )

    return render


@pytest.fixture
def elsewhere():
    """A host that the user did not type, so the policy counts it as private."""
    with Origin("127.0.0.2") as server:
        yield server


async def test_a_listing_built_by_scripts_becomes_a_feed(render, origin):
    app = """
        await new Promise(done => setTimeout(done, 900));
        const {titles} = await (await fetch("/api", {method: "POST", body: "é"})).json();
        list.innerHTML = titles.map((title, n) => `<article><h2><a href="/story/${n}">${title}</a></h2>
            <img src="/${n}.jpg" onerror="this.src='/broken.png'"><time>2026-03-1${n}</time></article>`
        ).join("");
    """
    origin.serve("/app.js", app, content_type=SCRIPT)
    origin.redirect("/api", "/api/v2", status=307)
    origin.serve("/api/v2", {"titles": TITLES}, delay=0.8)
    shell = "<main id=list></main><script type=module src=/app.js></script><noscript>Turn it on</noscript>"
    origin.serve("/news", shell, etag='"1"', headers={"Set-Cookie": "visit=1"})

    response = await render(origin.redirect("/", "/news"))

    items = feedwright.extract(response.body, response.url)["items"]
    assert [item["title"] for item in items] == TITLES
    assert items[0]["image"] == origin.url("/0.jpg")
    assert response.url == origin.url("/news")
    assert not any(response.validators)
    (call,) = origin.hits("/api/v2")
    assert (call.body.decode(), call.headers["Cookie"]) == ("é", "visit=1")
    assert {hit.path for hit in origin.requests} == {
        "/robots.txt",
        "/",
        "/news",
        "/app.js",
        "/api",
        "/api/v2",
    }


async def test_clocks_and_polling_do_not_keep_a_page_open_and_components_unfold(render, origin):
    script = """
        host.attachShadow({mode: "open"}).innerHTML = "<a href=/inner><slot></slot></a>";
        (function tick() { list.textContent = Date.now(); fetch("/poll"); setTimeout(tick, 100) })();
    """
    url = origin.serve("/", page(script, "<div id=host>Slotted</div>"))
    assert '<a href="/inner"><slot>Slotted</slot></a>' in shown(await render(url))
    assert 0 < len(origin.hits("/poll")) < 100


async def test_nothing_reaches_a_refused_host(render, origin, elsewhere):
    origin.redirect("/bounce", elsewhere.url("/bounced"))
    origin.serve("/worker.js", f"fetch('{elsewhere.url()}').catch(() => postMessage(1))", content_type=SCRIPT)
    with socket.create_server(("127.0.0.2", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(tcp.getsockname())
        raw = "{}:{}".format(*tcp.getsockname())
        links = "".join(
            f"<link rel={rel} href=http://{raw}/>" for rel in ("preconnect", "prefetch", "stylesheet")
        )
        body = f"""{links}<iframe src=http://{raw}/></iframe><video autoplay src=http://{raw}/></video>
            <a id=popup target=_blank href=http://{raw}/></a><iframe id=blank></iframe>"""
        script = f"""
            fetch("{elsewhere.url()}").catch(() => show("fetch"));
            fetch("/bounce").catch(() => show("redirect"));
            new Worker("/worker.js").onmessage = () => show("worker");
            new WebSocket("ws://{raw}/").onerror = () => show("socket");
            navigator.sendBeacon("http://{raw}/");
            popup.click();
            if (!window.RTCPeerConnection && !blank.contentWindow.RTCPeerConnection) show("webrtc");
            setTimeout(() => {{}}, 1000);
        """
        response = await render(origin.serve("/", page(script, body)))
        assert not select.select([tcp, udp], [], [], 0)[0]
    assert not elsewhere.requests
    for refusal in ("fetch", "redirect", "worker", "socket", "webrtc"):
        assert f"[{refusal}]" in shown(response)


async def test_the_browser_has_no_network_without_the_relay(chromium, origin):
    from playwright.async_api import Error

    call = """async server => {
        const peer = new RTCPeerConnection({iceServers: [{urls: `stun:${server}`}]});
        peer.createDataChannel("");
        await peer.setLocalDescription();
        await new Promise(done => setTimeout(done, 500));
    }"""
    async with await (await chromium.running()).new_context() as context:
        tab = await context.new_page()
        with socket.socket(type=socket.SOCK_DGRAM) as udp:
            udp.bind(("127.0.0.1", 0))
            await tab.evaluate(call, "{}:{}".format(*udp.getsockname()))
            assert not select.select([udp], [], [], 0)[0]
        with pytest.raises(Error, match="ERR_NAME_NOT_RESOLVED"):
            await tab.goto(origin.url())
    assert not origin.requests


async def test_the_page_itself_fails_as_in_a_plain_fetch(render, origin, elsewhere):
    origin.serve("/robots.txt", "User-agent: *\nDisallow: /closed", content_type="text/plain")
    failures = {
        origin.redirect("/to-closed", "/closed"): fetch_errors.RobotsError,
        origin.url("/missing"): fetch_errors.StatusError,
        origin.serve("/leave", page(f"location = '{elsewhere.url()}'")): fetch_errors.BlockedAddressError,
        origin.serve("/loop", page("location.reload()")): fetch_errors.RedirectError,
    }
    for url, error in failures.items():
        with pytest.raises(error):
            await render(url)
    assert not origin.hits("/closed")
    assert not elsewhere.requests


async def test_credentials_stay_with_their_site(render, origin, elsewhere, tmp_path):
    cookies = tmp_path / "cookies.txt"
    cookies.write_text(
        "#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tours\t1\n127.0.0.2\tFALSE\t/\tFALSE\t0\ttheirs\t2\n"
    )
    elsewhere.serve("/private", "secret")
    elsewhere.redirect("/back", origin.url("/chosen"))
    elsewhere.serve("/open", headers={"Access-Control-Allow-Origin": "*"})
    script = f"""
        show("cookies:" + document.cookie);
        fetch("/own");
        fetch("{elsewhere.url("/back")}", {{mode: "no-cors"}});
        fetch("{elsewhere.url("/private")}", {{credentials: "include"}}).catch(() => show("unreadable"));
        fetch("{elsewhere.url("/open")}").then(() => show("readable"));
    """
    url = origin.serve("/", page(script)).replace("//", "//ann:pass@")

    response = await render(
        url, block_private_hosts=False, cookies_file=cookies, extra_headers={"X-Key": "k"}
    )

    for text in ("cookies:", "unreadable", "readable"):
        assert f"[{text}]" in shown(response)
    assert response.url == origin.url()
    own = origin.hits("/own")[0].headers
    assert (own["X-Key"], own["Cookie"], own["Authorization"]) == ("k", "ours=1", "Basic YW5uOnBhc3M=")
    for hit in (*elsewhere.requests, *origin.hits("/chosen")):
        assert not {"X-Key", "Authorization"} & set(hit.headers)
    assert not any(hit.headers["Cookie"] for hit in elsewhere.requests)


async def test_requests_are_counted_and_paced(render, origin):
    origin.serve("/part", delay=0.05)
    url = origin.serve("/", page("show('x'); for (let n = 0; n < 30; n++) fetch('/part?' + n)"))
    assert "[x]" in shown(await render(url, render_max_requests=10))
    assert len(origin.hits("/part")) == 10
    assert origin.most_at_once <= 2


@pytest.mark.parametrize("script", ["fetch('/big').then(() => show('x'))", "show('x'.repeat(9000))"])
async def test_bytes_are_bounded(render, origin, script):
    origin.serve("/big", "x" * 9000)
    with pytest.raises(fetch_errors.TooLargeError, match="render_max_bytes"):
        await render(origin.serve("/", page(script)), render_max_bytes=5000)


async def test_a_page_that_hangs_times_out_and_spoils_no_other(render, origin):
    with pytest.raises(fetch_errors.FetchTimeoutError, match="render_timeout"):
        await render(origin.serve("/stuck", page("for (;;);")), render_timeout=1)
    assert "[fine]" in shown(await render(origin.serve("/", page("show('fine')"))))


async def test_a_feed_comes_as_it_is(render, origin):
    feed = b'<?xml version="1.0"?><rss version="2.0"><channel><title>Port</title></channel></rss>'
    assert (await render(origin.serve("/", feed, content_type="application/rss+xml"))).body == feed


async def test_a_renderer_takes_pages_in_turn_and_outlives_its_browser(origin):
    settings = browser_settings(render_timeout=40, respect_robots=False)
    url = origin.serve("/", page("show('fine')"), delay=0.3)
    async with Fetcher() as fetcher:
        renderer = Renderer(fetcher, settings)
        try:
            await (await renderer._chromium.running()).close()
            responses = await asyncio.gather(
                *(renderer.render(url, options_for(url, settings)) for _ in "ab")
            )
        finally:
            await renderer.aclose()
    assert all("[fine]" in shown(response) for response in responses)
    assert origin.most_at_once == 1


async def test_what_is_missing_is_named(origin, monkeypatch, tmp_path):
    async def render(**values):
        renderer = Renderer(Fetcher(), Settings(**values))
        try:
            await renderer.render(origin.url(), options_for(origin.url(), Settings()))
        finally:
            await renderer.aclose()

    with pytest.raises(BrowserMissingError, match="did not start as a browser"):
        await render(chromium_path=sys.executable)
    with pytest.raises(BrowserMissingError, match=r"is not a program.*apt-get install chromium"):
        await render(chromium_path=str(tmp_path / "chrome"))
    monkeypatch.setitem(sys.modules, "playwright.async_api", None)
    with pytest.raises(MissingExtraError, match=r"\[browser\]"):
        await render()


def parent_of(process):
    return int(Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[1])


@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
@pytest.mark.parametrize("mishap", ["browser freezes", "driver dies"])
async def test_a_browser_that_no_longer_answers_is_replaced(origin, monkeypatch, mishap):
    from feedwright.fetch.browser.tab import render_in

    url, settings = origin.serve("/", page("show('news')")), browser_settings(render_timeout=40)
    options, chromium = options_for(url, settings), Chromium(settings)
    browser = await chromium.running()
    listing = await (await browser.new_browser_cdp_session()).send("SystemInfo.getProcessInfo")
    (process,) = (one["id"] for one in listing["processInfo"] if one["type"] == "browser")
    driver = parent_of(process)
    assert parent_of(driver) == os.getpid()
    os.kill(*((process, signal.SIGSTOP) if mishap == "browser freezes" else (driver, signal.SIGKILL)))
    try:
        async with Fetcher() as fetcher:
            with monkeypatch.context() as impatient:
                impatient.setattr("feedwright.fetch.browser.chromium.ANSWER_SECONDS", 1)
                with pytest.raises(fetch_errors.FetchError):
                    await render_in(browser, fetcher, url, options, settings)
                browser = await chromium.running()
            assert "[news]" in shown(await render_in(browser, fetcher, url, options, settings))
    finally:
        if mishap == "browser freezes":
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGCONT)
        await chromium.aclose()
