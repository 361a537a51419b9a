"""The lists of links that were weighed, with the model's reasons in words."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from feedwright.extraction.listing.analysis import Analysis
from feedwright.extraction.listing.groups import Group
from feedwright.extraction.listing.index import PageIndex
from feedwright.extraction.listing.models import shipped_models
from feedwright.extraction.listing.tree import Node
from feedwright.extraction.spec.deriving import can_be_selected
from feedwright.formats.text import one_line
from feedwright.model.feed import Feed
from feedwright.model.links import clean_link
from feedwright.model.report import Attempt, Cluster

_MOST_RIVALS = 5
_MOST_SAMPLES = 3
_MOST_REASONS = 4
_STEPS_SHOWN = 3
_LONGEST_SAMPLE = 110
# A shorter text may also be part of another list's headline.
_SHORTEST_EXAMPLE = 16
_LEAST_INFLUENCE = 0.02


class _Sign(NamedTuple):
    """What a measurement says at a value of a half or more, and below that."""

    high: str | None
    low: str | None = None
    is_good: bool = True


_SIGNS = {
    "dated": _Sign("dated", "its cards show few dates"),
    "headlines": _Sign("links read like headlines", "short link texts"),
    "in_heading": _Sign("links are headings", "links are not headings"),
    "story_address": _Sign("addresses look like stories", "addresses do not look like stories"),
    "below_page": _Sign("addresses lie under this page"),
    "same_site": _Sign(None, "links lead to other sites"),
    "count_of_largest": _Sign("among the longest lists", "few links beside the longest list"),
    "bulk_of_largest": _Sign("among the largest in text", "little text beside the largest list"),
    "pictured": _Sign("has pictures"),
    "pager_follows": _Sign("page numbers follow it"),
    "after_heading": _Sign("right after the page's heading"),
    "in_main": _Sign("in the main content"),
    "card_is_article": _Sign("marked up as articles"),
    "in_navigation": _Sign("in a menu", is_good=False),
    "in_aside": _Sign("in a sidebar", is_good=False),
    "in_footer": _Sign("in the footer", is_good=False),
    "in_header": _Sign("in the header", is_good=False),
    "in_related": _Sign("among related links", is_good=False),
    "in_advert": _Sign("in an advert", is_good=False),
    "in_hidden": _Sign("hidden", is_good=False),
    "in_comments": _Sign("among comments", is_good=False),
    "in_prose": _Sign("links stand inside sentences", is_good=False),
    "starts_at": _Sign("far down the page", is_good=False),
    "index_address": _Sign("leads to tags or sections", is_good=False),
    "service_address": _Sign("leads to service pages", is_good=False),
    "link_is_aside": _Sign("bylines or categories", is_good=False),
    "after_headline": _Sign("follows another headline in its card", is_good=False),
}
_MARGINS = ("in_navigation", "in_header", "in_aside", "in_footer", "in_related", "in_comments")


def clusters_of(analysis: Analysis, feed: Feed) -> list[Cluster]:
    """Those that gave items, and the best of the rest that a spec can tell from the others."""
    if not analysis.choice:
        return []
    page_index, clusters, rivals = analysis.page_index, [], 0
    untaken = {clean_link(item["link"]) for item in feed["items"]}
    dated = {clean_link(item["link"]) for item in feed["items"] if item["pubdate"]}
    texts = Counter(link.text for link in page_index.links)
    for number, group in enumerate(analysis.choice.ranked, 1):
        # A list that only repeats the links of a better one gave nothing.
        links = {clean_link(link.url) for link in group.links if link.url}
        chosen = bool(links) and len(links & untaken) >= len(links) / 2
        if chosen:
            untaken -= links
        selectable = (chosen or rivals < _MOST_RIVALS) and can_be_selected(group, page_index)
        if chosen or selectable:
            rivals += not chosen
            cluster = _cluster(number, group, page_index, chosen, texts)
            # An item's date may come from a heading, its address or the page's data, outside its card.
            clusters.append(
                replace(cluster, selectable=selectable, dates=max(cluster.dates, len(links & dated)))
            )
    return clusters


def _cluster(number: int, group: Group, page_index: PageIndex, chosen: bool, texts: Counter[str]) -> Cluster:
    strengths, weaknesses = _reasons(group)
    spans = zip(group.cards, group.ends, strict=True)
    return Cluster(
        number=number,
        container=_place(group.cards[0]),
        links=len({link.url or link for link in group.links}),
        dates=sum(bool(page_index.date_spans.between(card.text_start, end)) for card, end in spans),
        score=round(group.score, 3),
        chosen=chosen,
        strengths=strengths,
        weaknesses=weaknesses,
        samples=[_shortened(link.text or link.url or "") for link in group.links[:_MOST_SAMPLES]],
        example=_example(group, page_index, texts),
    )


def _reasons(group: Group) -> tuple[list[str], list[str]]:
    """The measurements that moved the score most, up and down, among those that can be put in words."""
    main, story = shipped_models().main.slopes, shipped_models().story.slopes
    # A probability moves by at most a quarter of its log odds.
    slopes = {name: main[name] + main["story"] * story[name] / 4 for name in _SIGNS}
    # Few lists have a bad sign, so all of its weight tells. A margin's weight is that of each region in it.
    slopes |= {name: slopes[name] + main["in_margin"] for name in _MARGINS}
    influences = {
        name: slope * (group.features[name] - _SIGNS[name].is_good / 2) for name, slope in slopes.items()
    }
    strengths, weaknesses = list[str](), list[str]()
    for name in sorted(_SIGNS, key=lambda name: (name not in _MARGINS, -abs(influences[name]), name)):
        sign, is_high, influence = _SIGNS[name], group.features[name] >= 0.5, influences[name]
        phrase, helps = sign.high if is_high else sign.low, is_high == sign.is_good
        if phrase and (influence if helps else -influence) > _LEAST_INFLUENCE:
            (strengths if helps else weaknesses).append(phrase)
    return strengths[:_MOST_REASONS], weaknesses[:_MOST_REASONS]


def _place(card: Node) -> str:
    steps: list[str] = []
    node: Node | None = card
    while node and node.tag != "html" and len(steps) < _STEPS_SHOWN:
        name, classes = node.element.attr("id"), (node.element.attr("class") or "").split()
        mark = f"#{name}" if name and node is not card else "".join(f".{first}" for first in classes[:1])
        steps.append(one_line(node.tag + mark)[:40])
        node = node.parent
    return " > ".join(reversed(steps))


def _example(group: Group, page_index: PageIndex, texts: Counter[str]) -> str | None:
    links = sorted(
        (link for link in group.links if link.url),
        key=lambda link: (page_index.link_counts[link.url] > 1, texts[link.text] > 1),
    )
    if not links:
        return None
    text = links[0].text
    is_telling = texts[text] == 1 and _SHORTEST_EXAMPLE <= len(text) <= _LONGEST_SAMPLE and text.isprintable()
    return text if is_telling else links[0].url


def _shortened(text: str) -> str:
    text = one_line(text)
    return text if len(text) <= _LONGEST_SAMPLE else text[: _LONGEST_SAMPLE - 1] + "…"


def verdict_on(attempts: list[Attempt], clusters: list[Cluster]) -> str:
    last = attempts[-1]
    if last.status != "success":
        return (
            last.reason
            if last.strategy in ("spec", "hint", "chosen", "bridge")
            else "No way of reading found a list."
        )
    chosen = [cluster for cluster in clusters if cluster.chosen]
    if last.strategy != "links" or not chosen or chosen[0] is not clusters[0]:
        return last.reason
    winner, *joined = chosen
    sentences = [f"List {winner.number} scored highest, {winner.score:.2f}{_because(winner.strengths)}."]
    if joined:
        numbers = ", ".join(str(cluster.number) for cluster in joined)
        sentences.append(f"Lists {numbers} continue it." if joined[1:] else f"List {numbers} continues it.")
    if rival := next((cluster for cluster in clusters if not cluster.chosen), None):
        rest = f"The best of the rest, list {rival.number}, scored {rival.score:.2f}"
        sentences.append(f"{rest}{_because(rival.weaknesses)}.")
    return " ".join(sentences)


def _because(reasons: list[str]) -> str:
    return f": {', '.join(reasons)}" if reasons else ""
