"""An article as a document of its own."""

from __future__ import annotations

from collections.abc import Callable
from datetime import UTC, tzinfo
from html import escape

from feedwright.formats.json import to_json
from feedwright.model.addresses import host_of
from feedwright.model.article import Article
from feedwright.page.markup import html_to_markdown

_PAGE = """<!doctype html>
<html{language} dir="auto">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ max-width: 42rem; margin: 2rem auto; padding: 0 1rem; font: 1.1rem/1.6 system-ui, sans-serif }}
h1 {{ line-height: 1.2 }}
img, video {{ max-width: 100%; height: auto }}
figure {{ margin-inline: 0 }}
figcaption {{ font-size: smaller }}
pre {{ overflow-x: auto }}
</style>
<article>
{body}
</article>
</html>
"""


def format_article(article: Article, fmt: str, zone: tzinfo = UTC) -> str:
    """`fmt` is json, markdown, text or html. All but JSON show the day as it was in `zone`."""
    if fmt != "json" and article["published_date"]:
        article = {**article, "published_date": article["published_date"].astimezone(zone)}
    return _FORMATS[fmt](article)


def _text(article: Article) -> str:
    head = "\n".join(filter(None, [article["title"], " · ".join(_credits(article))]))
    return f"{head}\n\n{article['content']}".lstrip("\n")


def _html(article: Article) -> str:
    language = f' lang="{escape(article["language"])}"' if article["language"] else ""
    return _PAGE.format(language=language, title=escape(article["title"]), body=_body(article))


def _body(article: Article) -> str:
    heading = f"<h1>{escape(article['title'])}</h1>\n" if article["title"] else ""
    origin = f'<a href="{escape(article["url"])}">{escape(host_of(article["url"]))}</a>'
    credit = " · ".join([*map(escape, _credits(article)), origin])
    return f"{heading}<p>{credit}</p>\n{article['content_html']}"


def _credits(article: Article) -> list[str]:
    date = article["published_date"]
    wall = "Only the teaser before a paywall" if article["metadata"].get("paywalled") else None
    return [text for text in (article["author"], date.date().isoformat() if date else None, wall) if text]


_FORMATS: dict[str, Callable[[Article], str]] = {
    "json": lambda article: to_json(article, indent=2),
    "markdown": lambda article: html_to_markdown(_body(article)),
    "text": _text,
    "html": _html,
}
