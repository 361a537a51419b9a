"""Which of a page's lists are worth offering, and which are more likely a menu."""

from __future__ import annotations

import re
from collections.abc import Sequence
from statistics import median

from feedwright.extraction.listing.hints import Example
from feedwright.extraction.listing.phrases import is_link_filler
from feedwright.extraction.listing.tree import text_weight
from feedwright.model.feed import Feed
from feedwright.model.report import Cluster

_SHORTEST_HEADLINE = 16
_SHORTEST_IN_A_MENU = 30
_ASIDE = re.compile(r"[(\[][^)\]]*[)\]]")
_OPENING_WORDS = 3
# The report's words for where menus stand and what they lead to.
_MENU_SIGNS = frozenset(
    {"in a menu", "in the header", "in the footer", "leads to tags or sections", "bylines or categories"}
)


def other_lists(clusters: Sequence[Cluster], feed: Feed) -> list[Cluster]:
    """Those that could be stories and would change the feed. A page may show one list twice."""
    firsts: dict[tuple[object, ...], Cluster] = {}
    for cluster in clusters:
        if _is_alternative(cluster, feed):
            firsts.setdefault((cluster.links, *cluster.samples), cluster)
    return list(firsts.values())


def _name_stories(texts: Sequence[str]) -> bool:
    """Not so “Download (2 MB)” and “Download (5 MB)”, page numbers or bare addresses."""
    plain = [" ".join(_ASIDE.sub("", text).casefold().split()) for text in texts]
    if any(not text or is_link_filler(text) or text.isdecimal() or "://" in text for text in plain):
        return False
    openings = {tuple(text.split()[:_OPENING_WORDS]) for text in plain}
    if len(openings) == 1 and is_link_filler(plain[0].split()[0]):
        return False
    return len(set(plain)) >= max(2, len(plain))


def _is_alternative(cluster: Cluster, feed: Feed) -> bool:
    if cluster.chosen or cluster.links < 2 or not (cluster.example and cluster.selectable):
        return False
    # The tags of dated cards have dates too, so those excuse only numbered names, such as versions.
    is_dated = 2 * cluster.dates > cluster.links and any(map(str.isdigit, "".join(cluster.samples)))
    in_menu = not _MENU_SIGNS.isdisjoint(cluster.weaknesses)
    if not _name_stories(cluster.samples):
        return False
    if looks_like_menu(cluster.samples, is_dated=is_dated, in_menu=in_menu):
        return False
    # An example that the feed has already, as in a box of its most read stories, would change nothing.
    example = Example(cluster.example, feed["link"])
    return not any(example.fit(item["title"], item["link"]) for item in feed["items"])


def looks_like_menu(titles: Sequence[str], *, is_dated: bool, in_menu: bool = False) -> bool:
    """Some sites mark up their stories as navigation, so the place alone does not decide."""
    least = _SHORTEST_IN_A_MENU if in_menu else _SHORTEST_HEADLINE
    return not is_dated and (median(map(text_weight, titles)) < least or 2 * len(set(titles)) <= len(titles))
