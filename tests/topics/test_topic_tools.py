import asyncio

from feedwright import Settings
from feedwright.fetch.fetcher import Fetcher
from feedwright.mcp.tools import Tools
from feedwright.pipeline.steps import Pipeline


def test_an_assistant_reads_topics_events_and_archived_stories_without_fetching(strike):
    async def ask():
        async with Fetcher() as fetcher:
            tools = Tools(Settings(**strike.settings), Pipeline(fetcher))
            assert [one.name for one in (await tools.list_sources("local")).sources] == ["gazette", "courier"]
            assert [one.query for one in (await tools.list_topics()).topics] == ["ferry"]
            (section,) = (await tools.get_briefing(limit=1)).sections
            assert (section.total_events, [event.outlets for event in section.events]) == (2, [3])
            found = await tools.search_archive("strike", topic="Ferries", grouped=True)
            assert (found.total, [len(one.also) for one in found.results]) == (3, [2])
            story = await tools.read_article(found.results[0].link)
            assert story.archived_at and "winter recess" in story.text
            tools.close()

    requests = len(strike.site.requests)
    asyncio.run(ask())
    assert len(strike.site.requests) == requests
