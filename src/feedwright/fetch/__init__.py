"""HTTP for every feature. Only `fetcher` and `transport` import aiohttp, which is slow to load."""
