"""Pages that release 0.1.0 read otherwise than later ones.

`store.sql` is the store that its `watch --once` left for stories 9 to 1 of each, served at ORIGIN.
"""

ORIGIN = "http://127.0.0.1:47613"
MATTERS = [
    "berth",
    "ferry",
    "crane",
    "dredging",
    "pilots",
    "lighthouse",
    "fees",
    "moorings",
    "slipway",
    "regatta",
    "fuel",
    "customs",
]


def _page(body):
    return f'<!doctype html><html lang="en"><title>Harbour board</title><main><h1>Board</h1>{body}</main>'


def script_links(numbers):
    rows = "".join(
        f"<tr><td>{n}</td><td><a href=\"javascript:goView('{n}')\">Notice about the {MATTERS[n]} for all users</a>"
        f"</td><td>2025-03-{n:02}</td></tr>"
        for n in numbers
    )
    script = "<script>function goView(id) { location.href = '/view?id=' + id; }</script>"
    return _page(f"{script}<table>{rows}</table>")


def table(numbers):
    rows = "".join(
        f'<tr><td><a href="/case/{n}">HB/2025/{n:04}</a></td><td>Application to change the {MATTERS[n]} at the '
        f"north quay</td><td>{n} March 2025</td></tr>"
        for n in numbers
    )
    return _page(f"<table><tr><th>Reference</th><th>Summary</th><th>Date</th></tr>{rows}</table>")


def changelog(numbers):
    return _page(
        "".join(
            f'<h2 id="v1-{n}"><a href="https://code.example/compare/1.{n}">1.{n}.0</a> - 2025-03-{n:02}</h2>'
            f"<h3>Fixed</h3><ul><li>The {MATTERS[n]} report no longer counts a visit twice.</li></ul>"
            for n in numbers
        )
    )


def podcast(numbers):
    entries = "".join(
        f"<item><title>On the {MATTERS[n]} &amp;amp; more</title><pubDate>{n:02} Mar 2025 08:00:00 GMT</pubDate>"
        f'<description>First line\nSecond line on the {MATTERS[n]}</description><enclosure url="{ORIGIN}/{n}.mp3"'
        ' type="audio/mpeg" length="1"/></item>'
        for n in numbers
    )
    return f'<rss version="2.0"><channel><title>Quay talk</title>{entries}</channel></rss>'


PAGES = {f"{ORIGIN}/{page.__name__}": page for page in (script_links, table, changelog, podcast)}
