"""The measurements that a group is scored on. `scripts/fit_listing_model.py` fits the weights."""

from __future__ import annotations

import re
from bisect import bisect_left
from datetime import timedelta
from itertools import pairwise
from math import log1p

from feedwright.extraction.listing import vocabulary as v
from feedwright.extraction.listing.date_spans import DateSpan
from feedwright.extraction.listing.groups import SAMPLE_SIZE, Group, own_markup
from feedwright.extraction.listing.index import PageIndex
from feedwright.extraction.listing.links import HEADLINE_WEIGHT, runs_in_prose
from feedwright.extraction.listing.models import Features
from feedwright.extraction.listing.phrases import (
    ASIDE_WORDS,
    LASTING_FOLDERS,
    NEIGHBOUR_WORDS,
    NEWS_WORDS,
    names_version,
)
from feedwright.extraction.listing.tree import common_ancestor, count_between, marks_between

_REGIONS = {
    "in_navigation": v.NAVIGATION,
    "in_aside": v.ASIDE,
    "in_footer": v.FOOTER,
    "in_header": v.HEADER,
    "in_related": v.RELATED,
    "in_advert": v.ADVERT | v.SHOP,
    "in_hidden": v.HIDDEN,
    "in_comments": v.COMMENTS,
    "in_margin": v.NAVIGATION | v.ASIDE | v.FOOTER | v.RELATED | v.COMMENTS,
    "in_main": v.MAIN,
    "in_article": v.ARTICLE,
    "in_stories": v.STORY,
    "in_slider": v.SLIDER,
    "in_widget": v.WIDGET,
}
_ROLES = {"card_is_article": v.ARTICLE, "card_is_story": v.STORY, "card_is_menu": v.NAVIGATION | v.PAGER}
_SIDE_ROLES = v.AUTHOR | v.CATEGORY | v.META | v.SOCIAL | v.COMMENTS | v.BADGE | v.CAPTION
_is_word = re.compile("[!-~]+").fullmatch
_is_price = re.compile(r".{0,8}(?:[$€£¥₹₩₺]\s?\d[\d.,]*|\d\s?(?:[€£₽₺円元원]|zł|kr|Kč|руб)).{0,12}").fullmatch


def measure(groups: list[Group], page_index: PageIndex) -> None:
    """Each group by itself, and then against the others."""
    for group in groups:
        features = group.features = _of_links(group, page_index) | _of_cards(group, page_index)
        features |= _of_addresses(group, page_index)
        features |= _of_place(group, page_index)
        card = log1p(sum(group.card_weights(page_index.tree)) / len(group.cards))
        features["bulk"] = features["count"] ** 0.5 * min(card, 5.5) ** 3
    for name in ("count", "headline_text", "bulk"):
        sizes = [group.features[name] * (1 - 0.8 * group.features["in_margin"]) for group in groups]
        largest = max(sizes, default=0) or 1
        for group, size in zip(groups, sizes, strict=True):
            group.features[f"{name}_of_largest"] = size / largest
    for group in groups:
        # Of two links in each row, the item is the one that names the story, and its page rather than its file.
        group.features["second_best_link"] = any(flaws := _flaws(group)) and any(
            other.cards == group.cards and _flaws(other) < flaws for other in groups
        )


def _flaws(group: Group) -> tuple[bool, ...]:
    own = group.features
    return own["asset"] > 0.5, own["unnamed"] > 0.5 or own["cites"] > 0.5, own["document"] > 0.5


def _of_links(group: Group, page_index: PageIndex) -> Features:
    links, count, menu = group.links, len(group.links), page_index.tree.menu_hrefs
    weights = [link.weight for link in links]
    # Such as "12 comments".
    wordings = [links[at].headline.strip("0123456789 ()") for at in group.sample]
    distinct = len({link.url or link.text for link in links})
    return {
        "count": distinct,
        "stories": log1p(min(distinct, 30)),
        "distinct_links": distinct / count,
        "unnamed": sum([link.headline is not link.text for link in links]) / count,
        "link_length": log1p(sum(weights) / count),
        "headline_text": sum([min(weight, 100) for weight in weights if weight >= HEADLINE_WEIGHT]),
        "headlines": sum([weight >= HEADLINE_WEIGHT for weight in weights]) / count,
        "in_heading": sum([link.in_heading for link in links]) / count,
        "anchors": sum([len(link.anchors) for link in links]) / count,
        "linked_elsewhere": sum([page_index.link_counts[link.url] > 1 for link in links]) / count,
        "linked_in_menu": sum([link.href in menu for link in links]) / count,
        "same_words": 1 - len(set(wordings)) / len(wordings) if not names_version(links[0].headline) else 0,
        "scripted": sum([link.url is None for link in links]) / count,
    }


def _of_cards(group: Group, page_index: PageIndex) -> Features:
    tree, between, headlines = page_index.tree, page_index.date_spans.between, page_index.headline_indexes
    size = len(group.sample)
    tomorrow = (page_index.options.now + timedelta(days=1)).timetuple()[:3]
    second = dated = to_come = images = prose = is_date = 0.0
    for position in group.sample:
        link, card = group.links[position], group.cards[position]
        node = link.node
        if inside := between(card.text_start, group.ends[position]):
            dated += (datedness := _datedness(inside, tomorrow))
            to_come += not datedness
            is_date += node.text_end - node.text_start == 1 and any(
                span.start == node.text_start and span.match.rest < 3 for span in inside
            )
        images += count_between(tree.image_indexes, card.index, card.end) > 0
        second += count_between(headlines, card.index, node.index) > 0
        prose += runs_in_prose(link, tree)
    return {
        "dated": dated / size,
        "to_come": to_come / size,
        "link_is_date": is_date / size,
        "pictured": images / size,
        "priced": any(map(_is_price, tree.words[group.start : min(group.ends[0], group.start + 12)])),
        "in_prose": prose / size,
        "after_headline": second / size,
    }


def _datedness(spans: list[DateSpan], tomorrow: tuple[int, ...]) -> float:
    """A day to come marks an event, not a story."""
    past = [
        span
        for span in spans
        if not span.match.has_year
        or span.match.moment
        or any((day.year or 0, day.month, day.day) <= tomorrow for day in span.match.readings)
    ]
    return 1 if any(span.stands_alone for span in past) else 0.5 * bool(past)


def _of_addresses(group: Group, page_index: PageIndex) -> Features:
    addresses, own, size = group.addresses, page_index.address, len(group.addresses)
    hosts, sites, paths, _, _, words, digits, dated, _, index, service, document, asset, shapes, numbers = (
        zip(*addresses, strict=True)
    )
    folder = own.path.rpartition("/")[0] if "." in own.path else own.path.strip("/")
    folders, link = addresses[size // 2].folder.lower(), group.links[len(group.links) // 2]
    is_headline = link.headline is link.text and link.weight >= HEADLINE_WEIGHT and not _is_word(link.text)
    return {
        "same_site": sites.count(own.site) / size,
        "cites": own.site not in sites and names_version(group.links[0].text),
        "news_folder": NEWS_WORDS.search(folders) is not None,
        "lasting_folder": any(word not in own.path.lower() for word in LASTING_FOLDERS.findall(folders)),
        "same_host": hosts.count(own.host) / size,
        "below_page": sum([path.startswith(folder) for path in paths]) / size if folder else 0,
        "slug_words": min(sum(words) / size, 8),
        "digits": min(sum(digits) / size, 8),
        "story_address": sum([w >= 3 or d >= 4 for w, d in zip(words, digits, strict=True)]) / size,
        "date_in_address": sum(dated) / size,
        "counts_down": sum([(one > other) - (one < other) for one, other in pairwise(numbers)]) / SAMPLE_SIZE,
        "index_address": sum(index) / size,
        "service_address": sum(service) / size,
        "asset": 0 if is_headline else sum(asset) / size,
        "document": sum(document) / size,
        "shapes": len(set(shapes)) / size,
        "front_page": own.is_front,
    }


def _of_place(group: Group, page_index: PageIndex) -> Features:
    tree, count = page_index.tree, len(group.links)
    node, card = group.links[count // 2].node, group.cards[count // 2]
    around = card.parent or card
    above = around.parent or around
    region = around.zone | (card.marks & (v.ADVERT | v.HIDDEN | v.SLIDER | v.ASIDE | v.RELATED))
    # Content systems give any list of links the class "menu". No real menu has a date on each entry.
    if group.features["dated"] > 0.8 and count > 1 and not above.zone & (v.NAVIGATION | v.HEADER | v.FOOTER):
        region &= ~v.NAVIGATION
    role, weights, start, end = marks_between(node, around), tree.weights, group.start, group.end
    span, total = weights[end] - weights[start], weights[-1] or 1
    labels = " ".join([text for text in tree.words[max(start - 2, 0) : start + 1] if len(text) < 40]).lower()
    heading = page_index.main_heading
    gap = weights[start] - weights[heading.text_start] if heading else -1
    features: Features = {name: bool(region & mark) for name, mark in _REGIONS.items()}
    features |= {name: bool(role & mark) for name, mark in _ROLES.items()}
    return features | {
        "link_is_aside": bool((node.marks | (node.parent or node).marks) & ~card.marks & _SIDE_ROLES),
        "nested_list": card.tag == above.tag == "li" and tree.weight(card) == tree.weight(node),
        "starts_at": weights[start] / total,
        "span": span / total,
        "pager_follows": count_between(page_index.pager_starts, end, end + 8) > 0,
        "labelled_aside": bool(ASIDE_WORDS.search(labels) or (count < 4 and NEIGHBOUR_WORDS.search(labels))),
        "labelled_news": NEWS_WORDS.search(labels) is not None,
        "after_heading": 1 / (1 + gap / 400) if gap >= 0 else -0.5 * bool(heading),
    }


def measure_relation(group: Group, main: Group) -> Features:
    """How a group stands to the main list, which decides whether it continues that list."""
    ours, theirs, own, other = group.addresses, main.addresses, group.features, main.features
    size = len(ours)
    shapes, sections = {a.shape for a in theirs}, {(a.host, a.section) for a in theirs}
    styles, main_links = {a.style for a in theirs}, {link.url for link in main.links}
    main_starts = [card.index for card in main.cards]
    inside = 0.0
    for position in group.sample:
        node = group.links[position].node
        at = bisect_left(main_starts, node.index + 1) - 1
        inside += (at >= 0 and main.cards[at].holds(node)) / size
    shared = common_ancestor(group.cards[0], main.cards[0])
    node, main_node = group.links[0].node, main.links[0].node
    steps = zip(own_markup(node), own_markup(main_node), strict=True)
    one_each = 0.6 <= len(group.links) / len(main.links) <= 1.4
    return {
        "score": group.score,
        "same_shape": sum([a.shape in shapes for a in ours]) / size,
        "same_style": sum([a.style in styles for a in ours]) / size,
        "same_section": sum([(a.host, a.section) in sections for a in ours]) / size,
        "unlike_address": abs(own["slug_words"] - other["slug_words"]) / 4
        + abs(own["digits"] - other["digits"]) / 3
        + abs(own["date_in_address"] - other["date_in_address"]),
        "repeats_main": sum([link.url in main_links for link in group.links]) / len(group.links),
        "inside_main_cards": inside,
        "after_main": group.start >= main.end,
        "other_margins": (marks_between(group.cards[0], shared) & ~main_node.zone & v.MARGINS).bit_count(),
        "same_markup": sum([(one[0] == two[0]) + (one == two) for one, two in steps]) / 6,
        "field_of_main": inside >= 0.8
        and (not own["in_heading"] or own["unnamed"] > 0.5)
        and (one_each or len({link.text for link in group.links}) <= len(group.links) / 2),
        "shares_title": inside * max(own["unnamed"], other["unnamed"] * one_each),
        "tiles_by_news": own["front_page"] * other["dated"] * (1 - own["dated"]) * (own["story_odds"] < 0.7),
        "main_pager": other["pager_follows"],
        "more_story": min(own["story_odds"] - other["story_odds"], 0),
        "label_in_main": inside * (1 - max(own["headlines"], own["in_heading"])),
        "other_widget": own["in_widget"] > other["in_widget"] and own["in_main"] < other["in_main"],
        "leaves_main": own["in_main"] < other["in_main"],
        "more_story_address": own["story_address"] - other["story_address"],
    }
