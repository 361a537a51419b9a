from contextlib import AsyncExitStack

import pytest

from feedwright.deliver.channels import build_channel
from feedwright.fetch.fetcher import Fetcher
from feedwright.settings import Settings


@pytest.fixture
async def build():
    """`await build(options, **settings)` gives the channel "desk". A name for `options` gives that one."""
    async with AsyncExitStack() as stack:

        async def build(options, flags=None, **values):
            name, named = (
                (options, {}) if isinstance(options, str) else ("desk", {"channels": {"desk": options}})
            )
            settings = Settings(**values | named)
            return build_channel(name, settings, await stack.enter_async_context(Fetcher()), flags)

        yield build
