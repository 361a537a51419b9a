"""Whether a page's article is better than what the feed's item says itself."""

from __future__ import annotations

import re

from feedwright.article.blocks import layout_of, plain_text, text_blocks
from feedwright.article.words import is_unspaced, words_of
from feedwright.model.article import Article
from feedwright.model.feed import Item
from feedwright.page import Element

_MEDIA = "img[src], video, audio"
_SMALL_PRINT = re.compile(
    r"©|copyright|all rights reserved|licen[sc]ed under|creative commons|trademark|privacy policy|cookies"
    r"|terms of (?:use|service)|best viewed|powered by|alle rechte|datenschutz|tous droits|todos los derechos",
    re.IGNORECASE,
)
# In words. A longer text is no small print.
_LONGEST_SMALL_PRINT = 300
# In characters. An item that says no more than this is its picture.
_LONGEST_CAPTION = 200
_ON_TOPIC_SHARE = 0.3
# Words are compared by their first letters, which leaves out most endings. Shorter ones say little.
_STEM = 4
_SIZE_IN_NAME = re.compile(r"[-_@](?:\d+x\d*|scaled|thumb\w*|small|medium|large)$")


def is_worse(article: Article, item: Item) -> bool:
    """Whether the page shows a paywall's teaser, less than the feed did, or only what stands around a picture."""
    if article["metadata"].get("paywalled"):
        return True
    own, text = own_text(item), article["content"]
    if len(" ".join(text.split())) < len(" ".join(own.split())):
        return True
    lacks_media = bool(_lacking(_own_media(item), article["content_html"]))
    is_picture = lacks_media and len(own) <= _LONGEST_CAPTION
    if article["word_count"] > _LONGEST_SMALL_PRINT:
        return is_picture and not own and not _is_about(text, item["title"], article["title"])
    paragraphs = text.split("\n\n")
    rest = " ".join(paragraph for paragraph in paragraphs if not _SMALL_PRINT.search(paragraph))
    if _is_about(text, own):
        return False
    if 2 * len(rest) < len(text):
        # A notice often names the site or the series, as the title does.
        return is_picture or (bool(own) and not _is_about(text, item["title"]))
    return is_picture and not _is_about(rest, item["title"], article["title"])


def with_own_media(html: str, item: Item) -> str:
    """`html` after the item's own pictures and players, where it would otherwise lose them.

    Beside a text, a feed's picture is mostly a small copy of one that the article has under another name.
    """
    own = _own_media(item)
    lacking = _lacking(own, html)
    if lacking and own_text(item) and layout_of(html).root.element.select_one("img") is not None:
        lacking = [element for element in lacking if element.tag != "img"]
    return "".join(f"<p>{element.html}</p>" for element in lacking) + html


def own_text(item: Item) -> str:
    """The most that the feed itself says of the story, as plain text."""
    content = item.get("content", "")
    text = plain_text(text_blocks(layout_of(content))) if item.get("content_kind") == "html" else content
    return max(text, item["description"] or "", key=len)


def _own_media(item: Item) -> list[Element]:
    is_html = item.get("content_kind") == "html"
    return layout_of(item.get("content", "")).root.element.select(_MEDIA) if is_html else []


def _lacking(media: list[Element], html: str) -> list[Element]:
    shown = set(map(_file_name, layout_of(html).root.element.select(_MEDIA))) if media else set()
    return [element for element in media if _file_name(element) not in shown]


def _file_name(element: Element) -> str:
    """Without what differs between the sizes of one picture."""
    address = (element.select_one("source[src]") or element).attr("src") or ""
    name = address.partition("?")[0].rpartition("/")[2]
    return _SIZE_IN_NAME.sub("", name.rpartition(".")[0] or name)


def _is_about(text: str, *subjects: str) -> bool:
    stems = _stems(text)
    return any(len(stems & own) > _ON_TOPIC_SHARE * len(own) for own in map(_stems, subjects))


def _stems(text: str) -> set[str]:
    words = words_of(text.casefold())
    pairs = {word[at : at + 2] for word in words if is_unspaced(word) for at in range(len(word) - 1)}
    return pairs | {word[:_STEM] for word in words if len(word) >= _STEM and not is_unspaced(word)}
