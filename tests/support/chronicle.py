"""A whole small site: story N was published N weeks after the start of 2024."""

import random
from datetime import UTC, datetime, timedelta

from tests.support.origin import Reply

WORDS = [
    "ferry",
    "quay",
    "tide",
    "council",
    "harbour",
    "market",
    "school",
    "bridge",
    "winter",
    "budget",
    "choir",
    "library",
    "orchard",
    "railway",
]


def day(number):
    return datetime(2024, 1, 1, 12, tzinfo=UTC) + timedelta(weeks=number)


def path(number):
    return f"/news/report-from-week-{number}/"


def prose(seed):
    chance = random.Random(seed)
    sentences = (" ".join(chance.choices(WORDS, k=24)) for _ in range(4))
    return "".join(f"<p>The {sentence}, it was said.</p>" for sentence in sentences)


def page(title, body, head=""):
    menu = '<nav><a href="/">Home</a> <a href="/news/">News</a> <a href="/contact/">Contact</a></nav>'
    return f"<html lang=en><head><title>{title}</title>{head}</head><body>{menu}<main>{body}</main></body></html>"


def story(number, more="", head=""):
    title, when = f"Report from week {number}", day(number)
    time = f'<time datetime="{when.isoformat()}">{when:%d %B %Y}</time>'
    return page(title, f"<article><h1>{title}</h1>{time}{prose(number)}</article>{more}", head)


def cards(numbers):
    return "".join(
        f'<article><h2><a href="{path(n)}">Report from week {n}</a></h2><time>{day(n):%d %B %Y}</time>'
        f"<p>What the harbour did in week {n}, in a few words.</p></article>"
        for n in numbers
    )


def sitemap(entries, root="urlset", tag="url"):
    """`entries` are pairs of an address and a time or None."""
    rows = (
        f"<{tag}><loc>{url}</loc>{f'<lastmod>{when:%Y-%m-%d}</lastmod>' if when else ''}</{tag}>"
        for url, when in entries
    )
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{"".join(rows)}</{root}>'


class Chronicle:
    """Its news pages list four stories each. `home` is the markup of its front page."""

    def __init__(self, origin, count=12, home="<h1>Welcome</h1>", head=""):
        self.origin, self.url = origin, origin.serve("/", page("Chronicle", home, head))
        text = f"<h1>Contact</h1><time>3 May 2024</time>{prose('contact')}"
        origin.serve("/contact/", page("Contact", text))
        self.publish(count)

    def publish(self, count):
        numbers = list(range(count, 0, -1))
        for n in numbers:
            self.origin.serve(path(n), story(n, '<a href="/tag/harbour/">harbour</a>'))
        self.origin.serve("/tag/harbour/", page("Harbour", f"<h1>Harbour</h1>{cards(numbers[:1])}"))
        for at, start in enumerate(range(0, count, 4), 1):
            older = f'<a rel="next" href="/news/page/{at + 1}/">Older</a>' * (start + 4 < count)
            older += f'<a href="/news/page/{at - 1}/">Newer</a>' * (at > 2)
            listing = page("News", f"<h1>News</h1>{cards(numbers[start : start + 4])}{older}")
            self.origin.serve(f"/news/page/{at}/" if start else "/news/", listing)

    def endless(self, route, markup):
        self.origin.handle(route, lambda request: Reply(markup(request)))

    def links(self, numbers):
        return {self.origin.url(path(n)) for n in numbers}

    def asked(self):
        """The addresses asked for since the last call."""
        targets = [request.target for request in self.origin.requests]
        self.origin.requests.clear()
        return targets
