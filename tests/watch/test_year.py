import asyncio

from benchmarks.year import simulate


def test_two_weeks_of_mishaps_lose_flood_and_repeat_nothing():
    figures, world = asyncio.run(simulate(days=14, count=9, seed=3, mishap_rate=5))
    assert len(world.suffered) >= 15
    assert world.received.total() > 50
    assert (figures["lost"], figures["flooded"], figures["repeated"]) == ([], [], [])
