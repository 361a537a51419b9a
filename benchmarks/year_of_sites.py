"""The sites that `year.py` watches: what each publishes, what befalls it, and what it answers."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from email.utils import format_datetime

from feedwright.model.fetch_errors import ConnectError

PAGE_SIZE, PAGES, FEED_SIZE, PAST = 10, 15, 20, 400
VOCABULARY = """harbour council ferry bridge school market library railway festival budget river museum clinic
airport theatre garden quarry lighthouse orchard reservoir opens closes delays approves repairs expands
reviews rejects funds moves plan report route contract survey season permit timetable"""
WORDS = VOCABULARY.split()
KINDS = ("paged feed", "feed", "dated page", "undated page", "pinned page", "downward page")
# The shortest and longest hours that each lasts.
MISHAPS = {
    "down": (1, 120),
    "burst": (0, 0),
    "later pages down": (2, 48),
    "passing 301": (2, 72),
    "move": (0, 0),
    "410": (2, 72),
    "stuck 304": (24, 24 * 30),
    "429": (1, 20),
    "archive opened": (24, 240),
    "retitle": (0, 0),
    "tokens": (24, 24 * 8),
    "counter": (24, 24 * 6),
    "parked": (24, 24 * 10),
}
ADVERTS = "<title>This domain is for sale</title><main><ul>{}</ul></main>".format(
    "".join(
        f'<li><h3><a href="/offer/{offer}">Compare cheap {offer} online today</a></h3></li>'
        for offer in ("flights", "loans", "hosting", "insurance", "windows", "boilers")
    )
)


@dataclass(eq=False)
class Story:
    mark: str
    """Ends its text, so that a message can be traced to it whatever became of its title and link."""
    title: str
    text: str
    published: datetime
    is_new: bool
    """False for one from before the watch began."""
    was_listed: bool = False
    """Some page listed it at a moment when the site answered the watcher."""
    served: tuple[str, str] | None = None
    rewrites: int = 0
    """How often title, link and text all changed between two answers, which left nothing to know it by."""

    @property
    def path(self):
        return "/story/" + self.title.lower().replace(" ", "-")


class Site:
    def __init__(self, number, host, chance, now):
        self.kind, self.chance = KINDS[number % len(KINDS)], chance
        self.number, self.origin, self.path = number, f"http://{host}", f"/{number}/news"
        self.url = self.origin + self.path
        self.per_day = chance.choice((0.1, 0.15, 0.25, 0.5, 1))
        self.stories, self.until, self.past = [], {}, []
        self.old_address_ends = self.stuck_etag = None
        self.edition = self.requests = 0
        for age in range(PAST, 0, -1):
            self.publish(now - timedelta(days=age / self.per_day), is_new=False)

    def words(self, count):
        return " ".join(self.chance.sample(WORDS, count)).capitalize()

    def publish(self, now, is_new=True):
        mark = f"s{self.number}n{len(self.stories)}"
        self.stories.append(Story(mark, self.words(6), f"{self.words(14)} {mark}.", now, is_new))
        self.edition += 1

    def suffer(self, mishap, now):
        self.past.append((now, f"{mishap} {now:%m-%d %H}h"))
        if mishap == "burst":
            for second in range(self.chance.randint(12, 16 if self.kind == "feed" else 40)):
                self.publish(now - timedelta(seconds=60 - second))
        elif mishap == "retitle":
            self.stories[-self.chance.randint(1, 3)].title = self.words(6)
        elif mishap == "move" and not self.old_address_ends:
            self.old_address_ends = now + timedelta(days=self.chance.uniform(12, 40))
        elif mishap == "stuck 304" and not self.has(mishap, now):
            self.stuck_etag = self.etag(now)
        self.until[mishap] = now + timedelta(hours=self.chance.uniform(*MISHAPS[mishap]))
        self.edition += 1

    def has(self, mishap, now):
        return now < self.until.get(mishap, now)

    def etag(self, now):
        restless = self.has("tokens", now) or self.has("counter", now)
        return f'"{self.edition}-{self.has("archive opened", now)}-{restless and self.requests}"'

    def pages(self, now):
        newest = self.stories[::-1]
        if self.kind == "downward page":
            return [self.stories[PAST - 5 :][-80:]]
        if self.kind == "feed":
            return [newest[: PAST if self.has("archive opened", now) else FEED_SIZE]]
        pages = [newest[start : start + PAGE_SIZE] for start in range(0, PAGES * PAGE_SIZE, PAGE_SIZE)]
        if self.kind == "pinned page":
            pages[0].insert(0, self.stories[0])
        return pages

    def note_listed(self, now):
        for page in self.pages(now):
            for story in page:
                story.was_listed = True

    def answer(self, path, headers, now):
        self.requests += 1
        path, _, number = path.partition("?page=")
        if self.has("down", now):
            if self.requests % 2:
                raise ConnectError(f"{self.origin} refused the connection.", passing=True)
            return 503, {}, ""
        if self.has("parked", now) and "feed" in self.kind:
            return 200, {}, ADVERTS
        if self.has("passing 301", now):
            return 301, {"location": "/"}, ""
        if self.has("410", now):
            return 410, {}, ""
        if self.has("429", now):
            return 429, {"retry-after": "3600"}, ""
        if self.old_address_ends and path == self.path:
            return (301, {"location": f"{path}/moved"}, "") if now < self.old_address_ends else (404, {}, "")
        if number and self.has("later pages down", now):
            return 502, {}, ""

        self.note_listed(now)
        etag = self.stuck_etag if self.has("stuck 304", now) else self.etag(now)
        if headers.get("If-None-Match") == etag:
            return 304, {}, ""
        pages, number = self.pages(now), int(number or 1)
        following = f"{self.origin}{path}?page={number + 1}" if number < len(pages) else None
        write = self.as_feed if "feed" in self.kind else self.as_page
        return 200, {"etag": etag}, write(pages[number - 1], following, now)

    def shown(self, story, now):
        has_token = self.has("tokens", now) and len(story.title) % 2
        link = self.origin + story.path + (f"?tk={self.requests:x}" if has_token else "")
        text = story.text + (f" Read {self.requests} times." if self.has("counter", now) else "")
        if story.served and story.served[0] != story.title and story.served[1] != text:
            story.rewrites += 1
        story.served = story.title, text
        return link, text

    def as_feed(self, page, following, now):
        entries = "".join(
            f"<item><title>{story.title}</title><link>{link}</link><description>{text}</description>"
            f"<pubDate>{format_datetime(story.published)}</pubDate></item>"
            for story in page
            for link, text in [self.shown(story, now)]
        )
        more = (
            f'<link xmlns="http://www.w3.org/2005/Atom" rel="next" href="{following}"/>' if following else ""
        )
        return f'<rss version="2.0"><channel><title>Site {self.number}</title>{more}{entries}</channel></rss>'

    def as_page(self, page, following, now):
        cards = "".join(
            f'<li class="story"><h3><a href="{link}">{story.title}</a></h3><p>{text}</p>{date}</li>'
            for story in page
            for link, text in [self.shown(story, now)]
            for date in [f"<time>{story.published:%Y-%m-%d}</time>" * (self.kind == "dated page")]
        )
        more = f'<a rel="next" href="{following}">Next</a>' if following else ""
        return f'<html lang="en"><title>Site {self.number}</title><main><ul>{cards}</ul>{more}</main>'
