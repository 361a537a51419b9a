"""Which of a page's lists are worth offering, and which are more likely a menu."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import median

from feedwright.extraction.listing.hints import Example
from feedwright.extraction.listing.phrases import is_link_filler
from feedwright.extraction.listing.tree import text_weight
from feedwright.model.feed import Feed
from feedwright.model.report import Cluster

_SHORTEST_HEADLINE = 16
_SHORTEST_IN_A_MENU = 30


def is_offered(cluster: Cluster, feed: Feed) -> bool:
    if cluster.chosen or cluster.links < 2 or not (cluster.example and cluster.selectable):
        return False
    texts = [text for text in cluster.samples if not (is_link_filler(text) or text.isdecimal())]
    if len({text.casefold() for text in texts}) < 2:
        return False
    if looks_like_menu(texts, is_dated=2 * cluster.dates > cluster.links):
        return False
    # An example that the feed has already, as in a box of its most read stories, would change nothing.
    example = Example(cluster.example, feed["link"])
    return not any(example.fit(item["title"], item["link"]) for item in feed["items"])


def looks_like_menu(titles: Sequence[str], *, is_dated: bool, in_menu: bool = False) -> bool:
    """Some sites mark up their stories as navigation, so the place alone does not decide."""
    least = _SHORTEST_IN_A_MENU if in_menu else _SHORTEST_HEADLINE
    return not is_dated and (median(map(text_weight, titles)) < least or 2 * len(set(titles)) <= len(titles))
