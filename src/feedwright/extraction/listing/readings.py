"""The ways to read a page, measured alike so that one model ranks them: links, whole entries and embedded data."""

from __future__ import annotations

import re
from bisect import bisect_right
from itertools import pairwise
from math import log1p
from typing import TYPE_CHECKING, NamedTuple

from feedwright.extraction.listing import vocabulary as v
from feedwright.extraction.listing.entries import Entries, anchor_of, find_entries, names_entry
from feedwright.extraction.listing.index import PageIndex
from feedwright.extraction.listing.models import Features, spread
from feedwright.extraction.listing.phrases import NEWS_WORDS, names_version
from feedwright.extraction.listing.ranking import Choice
from feedwright.extraction.listing.tree import HEADINGS

if TYPE_CHECKING:
    from feedwright.extraction.embedded import DataList

# Beside a list of headlines that scores this, no other way of reading the page is looked for.
_CONVINCING = 0.8
_STORY_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(?:\w*Article|BlogPosting|Recipe|Product)"')
# WordPress and its imitators mark such pages in every theme.
_ONE_PAGE = frozenset({"single", "single-post", "error404", "post-template", "page-node", "view-article"})
# A text this long is part of a paragraph.
_PROSE_WEIGHT = 120
# Words of an address, and the field that a page so named is about.
_FORMS = [
    (re.compile(words, re.IGNORECASE), f"{field}:not(header *, nav *, footer *, aside *)")
    for words, field in (
        (
            r"log[-_]?[io]n|sign[-_]?(?:in|up)|regist(?:er|ra|ro)|(?:auth|account)\b|anmeld|connexion|inscription",
            "input[type=password i]",
        ),
        (r"(?:lost|forgot|reset|remind|recover).{0,4}passw|^password\b", "form input"),
        (r"[ck]onta[ck]?t|feedback", "form textarea"),
    )
]


class Reading(NamedTuple):
    found: Choice | Entries | DataList
    features: Features


def is_convincing(choice: Choice | None) -> bool:
    if choice is None or choice.main.score < _CONVINCING or len(choice.main.links) <= 3:
        return False
    features = choice.main.features
    headlined = features["in_heading"] > 0.5 or (features["headlines"] > 0.5 and features["in_prose"] < 0.3)
    return headlined and max(features[name] for name in ("unnamed", "in_margin", "cites", "asset")) < 0.5


def find_readings(choice: Choice | None, page_index: PageIndex) -> list[Reading]:
    runs = [] if is_convincing(choice) else find_entries(page_index)
    page = measure_page(choice, page_index)
    measured: list[tuple[Choice | Entries | DataList, Features]] = []
    if choice:
        measured.append((choice, _of_links(choice, runs, page_index)))
    measured += [(run, _of_entries(run, runs, choice, page_index)) for run in runs]
    is_dated = choice and choice.main.score >= _CONVINCING and choice.main.features["dated"] > 0.5
    if page_index.options.structured_data and not is_convincing(choice) and not is_dated:
        from feedwright.extraction.embedded import data_lists

        measured += [
            (data, _of_data(data, choice)) for data in data_lists(page_index.page, page_index.dates)[:1]
        ]
    return [Reading(found, page | own) for found, own in measured]


def measure_page(choice: Choice | None, page_index: PageIndex) -> Features:
    tree, page, own, heading = page_index.tree, page_index.page, page_index.address, page_index.main_heading
    linked_data = "".join(element.text for element in page.document.select('script[type*="ld+json"]'))
    body = page.document.select_one("body")
    names = ((body and body.attr("class")) or "").split()
    start = choice.main.start if choice else len(tree.words)
    own_date = heading and page_index.date_spans.between(
        heading.text_start - 4, min(heading.text_end + 8, start)
    )
    signs: Features = {
        "front_page": own.is_front,
        "says_published": "article:published_time" in page.meta,
        "styled_as_one": not _ONE_PAGE.isdisjoint(names),
        "long_heading": min(max(tree.weight(heading) - 20, 0) / 30, 1) if heading else 0,
        "heading_dated": bool(own_date),
        "heading_in_article": bool(heading and heading.zone & v.ARTICLE),
        "own_slug_words": min(own.slug_words, 8),
        "own_digits": min(own.digits, 8),
        "own_dated": own.dated and not own.is_index,
        "own_index": own.is_index,
        "named_news": NEWS_WORDS.search(own.path.rstrip("/").rpartition("/")[2][:30].lower()) is not None
        or bool(heading and tree.weight(heading) < 30 and NEWS_WORDS.search(tree.text_of(heading).lower())),
        "form_page": _is_form_page(choice, page_index),
    }
    # Many themes call every page an article, so signs of a single story count only where they agree.
    votes = [
        signs["says_published"]
        or signs["styled_as_one"]
        or page.meta.get("og:type", "").lower() in ("article", "product")
        or len(_STORY_TYPE.findall(linked_data)) == 1,
        signs["own_dated"] or own.slug_words >= 2 or own.digits >= 4,
        signs["heading_dated"],
        signs["heading_in_article"] or signs["long_heading"] > 1 / 3,
    ]
    return signs | {"story_signs": max(sum(map(bool, votes)) - 1, 0)}


def _is_form_page(choice: Choice | None, page_index: PageIndex) -> bool:
    """Whether the page is there to sign in or to write a message, whatever lists its template puts around that."""
    path, _, query = page_index.page.url.partition("//")[2].partition("/")[2].partition("?")
    name = f"{path.rstrip('/').rpartition('/')[2]}?{query}"
    fields = [field for words, field in _FORMS if words.search(name)]
    field = page_index.page.document.select_one(", ".join(fields)) if fields else None
    if field is None or choice is None:
        return field is not None
    # A "public register" is a listing all the same. It has pages, or stands under the heading with the form after it.
    main, form = choice.main, field.parent
    leads = main.features["after_heading"] > 0.5 and any(
        node.element == form for node in page_index.tree.nodes[main.cards[0].index :]
    )
    return not (leads or main.features["pager_follows"])


def _of_links(choice: Choice, runs: list[Entries], page_index: PageIndex) -> Features:
    tree, main, features = page_index.tree, choice.main, choice.main.features
    listed = sum(sum(group.card_weights(tree)) for group in choice.members)
    before, elsewhere = _prose_outside(sorted((each.start, each.end) for each in choice.members), page_index)
    holders = [run for run in runs if 2 * sum(run.holds(link.node) for link in main.links) > len(main.links)]
    return features | {
        "links": 1,
        "score": main.score,
        "prose_before": log1p(before / 100),
        "prose_share": (before + elsewhere) / (before + elsewhere + listed or 1),
        "mentioned_in_entries": any(not 0.6 <= len(main.links) / len(run.cards) <= 1.1 for run in holders)
        * (1 - features["in_heading"]),
        "cited_by_entries": any(names_version(run.cards[0].link.text) for run in holders)
        * (1 - features["same_site"]),
        "beside_entries": max((run.weight for run in runs if run not in holders), default=0)
        / tree.weights[-1]
        if runs
        else 0,
    }


def _prose_outside(spans: list[tuple[int, int]], page_index: PageIndex) -> tuple[int, int]:
    """The weight of the paragraphs before the chosen lists, and of those between and after them."""
    weights = page_index.tree.weights
    starts = [start for start, _ in spans]
    before = elsewhere = 0
    for index, weight in enumerate(map(int.__sub__, weights[1:], weights)):
        if weight >= _PROSE_WEIGHT:
            at = bisect_right(starts, index)
            if not at:
                before += weight
            elif not any(index < end for _, end in spans[:at]):
                elsewhere += weight
    return before, elsewhere


def _of_entries(run: Entries, runs: list[Entries], choice: Choice | None, page_index: PageIndex) -> Features:
    tree, between, cards = page_index.tree, page_index.date_spans.between, run.cards
    sample = [cards[at] for at in spread(len(cards), 8)]
    openers = [card.link for card in sample]
    spans = [next(iter(between(card.start, min(card.end, card.start + 40))), None) for card in sample]
    days = [day for day in page_index.dates.settle([span and span.match for span in spans]) if day]
    overlapping = [
        other for other in runs if other is not run and other.holds(cards[len(cards) // 2].link.node)
    ]
    main = choice.main.links if choice else []
    inside = [link for link in main if run.holds(link.node)]
    is_own = max(choice.main.features["same_site"] - choice.main.features["asset"], 0.3) if choice else 0
    main_score = choice.main.score * is_own if choice else 0
    return {
        "entries": 1,
        "entry_share": min(run.weight / tree.weights[-1], 1),
        "entry_versions": sum([names_version(link.text) for link in openers]) / len(sample),
        "entry_named": sum([names_entry(link.node, page_index) for link in openers]) / len(sample),
        "entry_distinct": len({card.link.text for card in cards}) / len(cards),
        "entry_oldest_first": sum(one < other for one, other in pairwise(days)) / max(len(sample) - 1, 2),
        "entry_newest_first": sum(one > other for one, other in pairwise(days)) / max(len(sample) - 1, 2),
        "entry_anchors": sum([anchor_of(card, page_index)[0] is not None for card in sample]) / len(sample),
        "entry_prose_before": log1p(_prose_outside([(cards[0].start, cards[-1].end)], page_index)[0] / 100),
        "entry_holds_finer": _is_monthly(run, page_index)
        and any(len(other.cards) > len(cards) for other in overlapping),
        "entry_in_coarser": any(
            _is_under(run, other) and not _is_monthly(other, page_index) for other in overlapping
        ),
        "entry_skips": any(
            len(other.cards) > 1.5 * len(cards) and not _is_under(other, run) for other in overlapping
        ),
        "entry_linked": min(sum([tree.weight(link.node) for link in inside]) / run.weight, 1) * is_own,
        "entry_one_link": main_score * (0.6 <= len(inside) / len(cards) <= 1.1),
        "entry_holds_list": main_score * (2 * len(inside) > len(main)),
        "entry_beside_list": main_score * (2 * len(inside) <= len(main)),
    }


def _is_under(run: Entries, other: Entries) -> bool:
    """Whether the headings of `run` are sub-headings of the other's."""
    own, above = (each.cards[len(each.cards) // 2].link.node.tag for each in (run, other))
    return HEADINGS.issuperset([own, above]) and own > above and other.weight > 0.7 * run.weight


def _is_monthly(run: Entries, page_index: PageIndex) -> bool:
    opener = run.cards[0].link.node
    return any(
        not span.match.has_day for span in page_index.date_spans.between(opener.text_start, opener.text_end)
    )


def _of_data(data: DataList, choice: Choice | None) -> Features:
    shown = {link.url for group in choice.members for link in group.links} if choice else set()
    return {
        "data": 1,
        "data_confidence": data.confidence,
        "data_guessed": data.links_guessed,
        "data_shown": sum([draft.link in shown for draft in data.drafts]) >= min(3, len(data.drafts) / 2),
        "data_longer": len(data.drafts) > len(shown),
        "data_beside_list": choice.main.score if choice else 0,
    }
