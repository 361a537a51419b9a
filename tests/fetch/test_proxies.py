import pytest

from feedwright import SettingsError
from feedwright.model import fetch_errors
from tests.support.proxies import Proxy

each_kind = pytest.mark.parametrize("scheme", ["http", "socks5h"])


@each_kind
async def test_plain_and_secure_pages_through_a_proxy(get, origin, secure_origin, ca_file, scheme):
    with Proxy(scheme, "ann:p@ss") as proxy:
        for site in (origin, secure_origin):
            url = site.serve("/", "Hello").replace("127.0.0.1", "news.test")
            assert (await get(url, proxy=proxy.url("ann:p%40ss"), ca_file=ca_file)).body == b"Hello"
            assert "Proxy-Authorization" not in site.requests[0].headers
        assert proxy.asked_for == ["news.test", "news.test"]
        with pytest.raises(fetch_errors.TlsError):
            await get(url, proxy=proxy.url("ann:p%40ss"))


@each_kind
async def test_a_failing_proxy_is_named_without_its_password(get, origin, secure_origin, scheme):
    async def fails(url):
        with pytest.raises(fetch_errors.ProxyError) as caught:
            await get(url, proxy=proxy.url("ann:hunter2"))
        assert "hunter2" not in str(caught.value)

    with Proxy(scheme, "ann:other") as proxy:
        await fails(origin.url())
        await fails(secure_origin.url())
    await fails(origin.url())


@each_kind
async def test_the_policy_holds_behind_a_proxy(get, origin, scheme):
    origin.serve("/", "Hello")
    with Proxy(scheme) as proxy:
        settings = {"typed": False, "proxy": proxy.url()}
        with pytest.raises(fetch_errors.BlockedAddressError):
            await get(f"http://inner.test:{origin.port}/", **settings)
        with pytest.raises(fetch_errors.BlockedAddressError):
            await get(origin.url(), **settings, trusted_proxy=True)
        assert not proxy.asked_for
        response = await get(f"http://only-the-proxy.invalid:{origin.port}/", **settings, trusted_proxy=True)
        assert response.body == b"Hello"


@pytest.mark.parametrize(("scheme", "asked_for"), [("socks4", "127.0.0.1"), ("socks4a", "news.test")])
async def test_socks4_sends_an_address_and_socks4a_the_name(get, origin, scheme, asked_for):
    url = origin.serve("/", "Hello").replace("127.0.0.1", "news.test")
    with Proxy(scheme) as proxy:
        assert (await get(url, proxy=proxy.url())).body == b"Hello"
        assert proxy.asked_for == [asked_for]


async def test_proxy_variables_count_only_when_trusted(get, origin, monkeypatch):
    url = origin.serve("/")
    with Proxy("socks5") as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.url())
        await get(url)
        assert not proxy.asked_for
        await get(url, trust_env_proxy=True)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        await get(url, trust_env_proxy=True)
        assert proxy.asked_for == ["127.0.0.1"]


@pytest.mark.parametrize("proxy", ["ftp://ann:hunter2@proxy.test", "http://ann:hunter2@proxy.test:port"])
async def test_a_wrong_proxy_address(get, origin, proxy):
    with pytest.raises(SettingsError, match="socks5") as caught:
        await get(origin.url(), proxy=proxy)
    assert "hunter2" not in str(caught.value)
