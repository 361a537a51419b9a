import pytest

from feedwright import Settings
from feedwright.fetch.policy import AddressPolicy, is_public
from feedwright.model.fetch_errors import BlockedAddressError


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"),
        *("192.0.0.9", "224.0.0.1", "240.0.0.1", "::", "::1", "fe80::1%eth0", "fc00::1", "fec0::1"),
        *("ff02::1", "::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::7f00:1", "2002:7f00:1::"),
    ],
)
def test_private_addresses(address):
    assert not is_public(address)


@pytest.mark.parametrize(
    "address", ["93.184.216.34", "2606:2800::1", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"]
)
def test_public_addresses(address):
    assert is_public(address)


@pytest.mark.parametrize(
    "host", ["2130706433", "0x7f.1", "0177.0.0.1", "127.1", "[::1]", "LOCALHOST.", "a.localhost"]
)
def test_every_spelling_of_a_private_address_is_refused_by_name(host):
    with pytest.raises(BlockedAddressError):
        AddressPolicy().check_host(host)


def test_allowed_hosts():
    hosts = ["*.Example.org", "https://wiki.test/start", "münchen.test:8080"]
    policy = AddressPolicy.from_settings(Settings(allowed_hosts=hosts)).trusting("typed.test")
    for host in ("example.org", "a.b.example.org.", "wiki.test", "xn--mnchen-3ya.test"):
        policy.check_host(host)
        assert not policy.allows_private(host)
    for host in ("badexample.org", "a.wiki.test", "typed.test"):
        with pytest.raises(BlockedAddressError, match="allowed"):
            policy.check_host(host)


async def test_the_policy_resolves_for_other_protocols():
    assert await AddressPolicy().trusting("mail.test").resolve("mail.test") == ["127.0.0.1"]
    with pytest.raises(BlockedAddressError):
        await AddressPolicy().resolve("mail.test")


@pytest.mark.parametrize("host", ["127.0.0.1", "intranet.test"])
async def test_a_private_host_must_be_typed_or_allowed(get, origin, host):
    origin.serve("/", "Inside")
    url = f"http://{host}:{origin.port}/"
    assert (await get(url)).body == b"Inside"
    assert (await get(url, typed=False, allowed_hosts=[host], allow_private_hosts=True)).body == b"Inside"
    assert (await get(url, typed=False, block_private_hosts=False)).body == b"Inside"
    # The connection that those opened is still alive, and must not be lent out.
    for settings in ({}, {"allowed_hosts": [host]}, {"allow_private_hosts": True}, {"respect_robots": True}):
        with pytest.raises(BlockedAddressError, match=f"{host} is on a private network"):
            await get(url, typed=False, **settings)
    assert len(origin.requests) == 3


async def test_one_private_host_is_allowed_beside_the_public_web(get, origin):
    origin.serve("/", "Inside")
    listed = {"private_hosts": ["*.intranet.test"]}
    assert (await get(f"http://wiki.intranet.test:{origin.port}/", typed=False, **listed)).body == b"Inside"
    AddressPolicy.from_settings(Settings(**listed)).check_host("news.example")
    with pytest.raises(BlockedAddressError, match="the private_hosts setting"):
        await get(origin.url(), typed=False, **listed)


async def test_a_typed_host_cannot_redirect_to_another_private_one(get, origin, other_origin):
    with pytest.raises(BlockedAddressError):
        await get(origin.redirect("/", f"http://inner.test:{other_origin.port}/"), respect_robots=True)
    with pytest.raises(BlockedAddressError):
        await get(f"http://news.test:{origin.redirect('/b', other_origin.url()).rpartition(':')[2]}")
    assert not other_origin.requests
