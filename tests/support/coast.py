"""Five made-up outlets of one coast, and a month of their news. Most of it is about the ferries."""

from datetime import UTC, datetime, timedelta
from html import escape
from urllib.parse import urlsplit

from feedwright.archive.crawl import Crawl, Crawler
from feedwright.model.feed import Draft
from tests.support.stories import PAGE, rss

OUTLETS = {
    "The Harbour Gazette": "local",
    "Skerry Courier": "local",
    "Northern Herald": "national",
    "Radio Sound": "national",
    "Île Express": "local",
}
# Days ago, the teaser, and each outlet's headline, in the order of OUTLETS. A dash is an outlet that was silent.
EVENTS = [
    (0, "Crews of the Skerry ferry walk out on Friday over night shifts, and the union warns of a long strike.",
     "Skerry ferry crews to strike over night shifts | Strike over night shifts will halt Skerry ferries"
     " | Union calls Skerry ferry crews out on strike | Night shifts push Skerry ferry crews to strike"),
    (0, "The canvas shows the first ferry of 1890 in a gale, and goes on view in spring.",
     "- | - | - | - | Museum buys a long-lost painting"),
    (0, "Volunteers will staff the reading room from ten until four.", "Library opens on Sundays"),
    (1, "The electric ferry Tern crossed the sound in 19 minutes on her first sea trial.",
     "Electric ferry Tern passes her sea trial | - | Sea trial success for electric ferry Tern"),
    (2, "Islanders will pay a tenth less for a ferry season ticket from April.",
     "- | Ferry season tickets get cheaper for islanders | - | - | Islanders win cheaper ferry season tickets"),
    (4, "A grey seal slept on the slipway and held up the morning ferry.", "Sleeping seal delays the first boat"),
    (6, "Divers found a fishing net wound round the ferry's propeller.",
     "Net fouls ferry propeller | Divers cut net from ferry propeller"),
    (8, "The ferry company will pay for hotel rooms and taxis.",
     "Stranded passengers promised refunds | Refunds for stranded passengers | Stranded passengers get refunds"),
    (9, "Storm Hilde tore the ferry ramp from the north quay in the night.",
     "Storm Hilde wrecks ferry ramp | Ferry ramp lost to Storm Hilde | Storm Hilde cuts off the islands"
     " | No ferries after Storm Hilde | Storm Hilde smashes the ramp"),
    (9, "Pupils stayed at home because no ferry could land.", "Island school shuts | School shut as boats stay in"),
    (10, "Gusts of 60 knots are forecast, and late ferries are cancelled.",
     "Gale warning for the sound | Gale warning stops late boats | - | Forecasters issue gale warning"),
    (13, "Dogs may now travel in the ferry's forward lounge.", "- | Dogs allowed indoors at last"),
    (15, "Auditors say that the ferry subsidy has doubled in six years.",
     "Auditors query ferry subsidy | - | Ferry subsidy doubles, auditors find | Subsidy under fire from auditors"),
    (16, "A vote on the ferry terminal's café was put off again.", "Café lease still undecided"),
    (19, "Captain Moe retires after 31 years at the ferry's wheel.", "Moe signs off | Captain Moe retires"),
    (22, "The ferry has room for twenty more bicycles.", "- | - | - | - | New racks for cyclists"),
    (23, "The winter timetable drops the ferry at noon.", "Winter timetable begins | Noon boat goes in winter"),
    (27, "Ferry bookings can now be changed by phone.", "Booking line opens"),
]  # fmt: skip
STRIKE = "Skerry ferry crews to strike over night shifts"

_MORE = (
    "The harbour office confirmed it to {outlet} in a short statement, and promised more details next week.",
    "People on the quay, asked about “{title}”, had heard of it already and did not agree on what it would mean.",
    "Councillors are due to take up “{title}” when they next meet, although no day has been set for that yet.",
)


class Coast:
    def __init__(self, origin):
        self.origin, self._listed = origin, {outlet: [] for outlet in OUTLETS}
        self.paths = {}
        """Of each story's page, by its headline."""
        for days, teaser, headlines in reversed(EVENTS):
            for turn, (outlet, title) in enumerate(zip(OUTLETS, headlines.split(" | "), strict=False)):
                if title != "-":
                    self.publish(outlet, title, teaser, timedelta(days=days, seconds=9 - 2 * turn))

    def feed(self, outlet):
        return self.origin.url(f"/outlet-{list(OUTLETS).index(outlet)}.xml")

    def publish(self, outlet, title, teaser, age=timedelta(0)):
        path = self.paths[title] = f"/news/story-{len(self.paths)}"
        link = self.serve_page(path, outlet, title, teaser)
        drafts = self._listed[outlet]
        drafts.insert(0, Draft(title=title, link=link, description=teaser, pubdate=datetime.now(UTC) - age))
        document = rss(drafts).replace(PAGE, self.origin.url("/"))
        self.origin.serve(urlsplit(self.feed(outlet)).path, document)

    def serve_page(self, path, outlet, title, teaser):
        texts = (teaser, *(one.format(outlet=outlet, title=title) for one in _MORE))
        body = "".join(f"<p>{escape(text)}</p>" for text in texts)
        return self.origin.serve(
            path,
            f'<html lang="en"><meta charset="utf-8"><title>{escape(title)}</title><article>{body}</article>',
        )

    def save_sources(self, server):
        for outlet, tag in OUTLETS.items():
            source = {"url": self.feed(outlet), "name": outlet, "tags": [tag]}
            assert server.request("POST", "/api/sources", data=source).status == 201


def archive_all(server):
    async def crawl(context):
        await Crawler(context.store, context.fetcher, context.settings, Crawl(limit=100)).run()

    server.run(crawl(server.context))
