import time

from tests.support.chronicle import Chronicle, path, story
from tests.support.server import serving


def ended(server, route):
    deadline = time.monotonic() + 60
    while (progress := server.get(route).json())["state"] == "running" and time.monotonic() < deadline:
        time.sleep(0.02)
    return progress


def test_a_source_s_back_catalogue_is_started_stopped_and_resumed(tmp_path, origin):
    Chronicle(origin, 6)
    origin.serve(path(1), story(1), delay=60)
    with serving(tmp_path, crawl_delay=0) as server:
        source = server.request("POST", "/api/sources", data={"url": origin.url("/news/")}).json()
        route = f"/api/crawler/site/{source['id']}"
        assert server.get(route).json()["state"] == "idle"
        assert server.request("POST", route, data={"limit": 2}).status == 202
        assert ended(server, route)["counts"]["archived"] == 2

        assert [server.request("POST", route).status for _ in range(2)] == [202, 409]
        assert server.request("DELETE", route).json()["state"] == "stopped"
        origin.serve(path(1), story(1))
        server.request("POST", route)
        assert ended(server, route)["state"] == "finished"
        assert len(origin.hits(path(6))) == 1
        assert origin.hits(path(1))


def test_the_address_policy_holds_even_for_a_source_that_its_owner_typed(tmp_path, origin):
    from datetime import UTC, datetime

    from feedwright.model.source import SourceEntry
    from feedwright.watch.sources import add_source

    entry = SourceEntry(url=Chronicle(origin, 1).url)
    with serving(tmp_path, allow_private_hosts=False, private_hosts=[]) as server:
        source = server.run(server.context.store.write(add_source, entry, datetime.now(UTC), typed=True))
        server.request("POST", route := f"/api/crawler/site/{source.slug}")
        assert "private network" in ended(server, route)["error"]
    assert origin.requests == []
