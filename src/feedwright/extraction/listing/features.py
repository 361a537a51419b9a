"""The measurements that a group is scored on. `scripts/fit_listing_model.py` fits the weights."""

from __future__ import annotations

from bisect import bisect_left
from datetime import timedelta
from math import log1p
from operator import attrgetter

from feedwright.extraction.listing import vocabulary as v
from feedwright.extraction.listing.date_spans import DateSpan
from feedwright.extraction.listing.groups import Group, own_markup
from feedwright.extraction.listing.index import PageIndex
from feedwright.extraction.listing.links import HEADLINE_WEIGHT, runs_in_prose
from feedwright.extraction.listing.phrases import ASIDE_WORDS, NEIGHBOUR_WORDS, NEWS_WORDS
from feedwright.extraction.listing.tree import Node, common_ancestor, count_between, marks_between

_REGIONS = {
    "in_navigation": v.NAVIGATION,
    "in_aside": v.ASIDE,
    "in_footer": v.FOOTER,
    "in_header": v.HEADER,
    "in_related": v.RELATED,
    "in_advert": v.ADVERT | v.SHOP,
    "in_hidden": v.HIDDEN,
    "in_comments": v.COMMENTS,
    "in_main": v.MAIN,
    "in_content": v.CONTENT,
    "in_article": v.ARTICLE,
    "in_stories": v.STORY,
    "in_featured": v.FEATURED,
    "in_slider": v.SLIDER,
    "in_widget": v.WIDGET,
}
_ROLES = {
    "card_is_article": v.ARTICLE,
    "card_is_story": v.STORY,
    "card_is_item": v.LIST,
    "card_is_menu": v.NAVIGATION | v.PAGER,
    "link_is_title": v.TITLE,
}
_SIDE_ROLES = v.AUTHOR | v.CATEGORY | v.META | v.SOCIAL | v.COMMENTS | v.BADGE | v.CAPTION
# Measured against the largest value among the page's groups.
_RIVALLED = ("stories", "text", "dated_stories", "headline_text", "bulk")


def measure(groups: list[Group], page_index: PageIndex) -> None:
    for group in groups:
        features = group.features = _of_links(group, page_index)
        features |= _of_cards(group, page_index)
        features |= _of_addresses(group, page_index)
        features |= _of_place(group, page_index)
        features["dated_stories"] = features["stories"] * features["dated"]
        features["bulk"] = features["stories"] ** 0.5 * min(features["card_length"], 5.5) ** 3
        features["bulk"] *= features["distinct_links"] * (0.2 if features["in_margin"] else 1)
    dated_box = any(_is_dated_box(group) for group in groups)
    for group in groups:
        features = group.features
        # On an organisation's home page a small dated box is the news, and the tiles beside it are its services.
        is_timeless = not features["date_near"] and features["digits"] < 3 and features["slug_words"] < 5
        features["tiles_by_news"] = dated_box and is_timeless and features["front_page"]
        # Of two links in each row, the item is the one that names the story, and its page rather than its file.
        features["second_best_link"] = (features["unnamed"] > 0.5 or features["document"] > 0.5) and any(
            other.cards == group.cards and _flaws(other) < _flaws(group) for other in groups
        )
    for name in _RIVALLED:
        largest = max((group.features[name] for group in groups), default=0) or 1
        for group in groups:
            group.features[f"{name}_of_largest"] = group.features[name] / largest
            group.features[name] = log1p(group.features[name])


def _is_dated_box(group: Group) -> bool:
    return group.features["dated"] > 0.9 and len(group.links) >= 3 and not group.features["in_margin"]


def _flaws(group: Group) -> tuple[bool, bool]:
    return group.features["unnamed"] > 0.5, group.features["document"] > 0.5


def _of_links(group: Group, page_index: PageIndex) -> dict[str, float]:
    links = group.links
    count = len(links)
    weights = [link.weight for link in links]
    distinct = len({link.url or link.text for link in links})
    return {
        "stories": distinct,
        "distinct_links": distinct / count,
        "unnamed": sum([link.headline is not link.text for link in links]) / count,
        "link_length": log1p(sum(weights) / count),
        "headline_text": sum([min(weight, 100) for weight in weights if weight >= HEADLINE_WEIGHT]),
        "headlines": sum([weight >= HEADLINE_WEIGHT for weight in weights]) / count,
        "in_heading": sum([link.in_heading for link in links]) / count,
        "anchors": sum([len(link.anchors) for link in links]) / count,
        "linked_elsewhere": sum([page_index.link_counts[link.url] > 1 for link in links]) / count,
        "scripted": sum([link.url is None for link in links]) / count,
    }


def _of_cards(group: Group, page_index: PageIndex) -> dict[str, float]:
    tree, date_spans = page_index.tree, page_index.date_spans
    weights = group.card_weights(tree)
    tomorrow = attrgetter("year", "month", "day")(page_index.options.now + timedelta(days=1))
    second = dated = near = images = headings = links = rivals = prose = level = length = is_date = 0.0
    for position in group.sample:
        link, card = group.links[position], group.cards[position]
        node = link.node
        inside = date_spans.between(card.text_start, group.ends[position])
        if inside:
            near += 1
            dated += _datedness(inside, tomorrow)
            is_date += node.text_end - node.text_start == 1 and any(
                date_span.start == node.text_start and date_span.match.rest < 3 for date_span in inside
            )
        else:
            near += bool(date_spans.between(card.text_start - 2, card.text_end + 2))
        images += count_between(tree.image_indexes, card.index, card.end) > 0
        titles = tree.headings_in(card)
        headings += len(titles) == 1 or 0.5 * bool(titles)
        level += 7 - int(titles[0].tag[1]) if titles else 0
        links += min(count_between(page_index.link_indexes, card.index, card.end) - 1, 12)
        own = count_between(page_index.headline_indexes, node.index, node.index + 1)
        rivals += min(count_between(page_index.headline_indexes, card.index, card.end) - own, 3)
        length += log1p(weights[position])
        second += count_between(page_index.headline_indexes, card.index, node.index) > 0
        prose += runs_in_prose(link, tree)
    size = len(group.sample)
    among = sum(
        [
            date_span.stands_alone
            for date_span in date_spans.between(group.start - 2, min(group.end, group.start + 24))
        ]
    )
    return {
        "dated": dated / size,
        "date_near": near / size,
        "link_is_date": is_date / size,
        "pictured": images / size,
        "card_heading": headings / size,
        "heading_level": level / size,
        "other_links": links / size,
        "other_headlines": rivals / size,
        "card_length": length / size,
        "in_prose": prose / size,
        "text": sum([min(weight, 600) for weight in weights]),
        "dates_among": min(among, 3),
        "after_headline": second / size,
        "card_parents": len({card.parent for card in group.cards}) / len(group.cards),
    }


def _datedness(date_spans: list[DateSpan], tomorrow: tuple[int, ...]) -> float:
    """A day to come marks an event, not a story."""
    past = [
        date_span
        for date_span in date_spans
        if not date_span.match.has_year
        or date_span.match.moment
        or any((day.year or 0, day.month, day.day) <= tomorrow for day in date_span.match.readings)
    ]
    return 1 if any(date_span.stands_alone for date_span in past) else 0.5 * bool(past)


def _of_addresses(group: Group, page_index: PageIndex) -> dict[str, float]:
    addresses, own = group.addresses, page_index.address
    size = len(addresses)
    _, _, _, _, depth, words, digits, dated, query, index, service, document, asset, shapes = zip(
        *addresses, strict=True
    )
    folder = own.path.rpartition("/")[0] if "." in own.path else own.path.strip("/")
    return {
        "same_site": sum([address.site == own.site for address in addresses]) / size,
        "same_host": sum([address.host == own.host for address in addresses]) / size,
        "below_page": sum([bool(folder) and address.path.startswith(folder) for address in addresses]) / size,
        "depth": sum(depth) / size,
        "slug_words": min(sum(words) / size, 8),
        "digits": min(sum(digits) / size, 8),
        "story_address": sum([w >= 3 or d >= 4 for w, d in zip(words, digits, strict=True)]) / size,
        "date_in_address": sum(dated) / size,
        "query": sum(query) / size,
        "index_address": sum(index) / size,
        "service_address": sum(service) / size,
        "asset": sum(asset) / size,
        "one_target": size > 2 and len({address.path for address in addresses}) == 1 and not any(query),
        "document": sum(document) / size,
        "shapes": len(set(shapes)) / size,
        "front_page": own.is_front,
    }


def _of_place(group: Group, page_index: PageIndex) -> dict[str, float]:
    tree = page_index.tree
    middle = len(group.links) // 2
    node, card = group.links[middle].node, group.cards[middle]
    around = card.parent or card
    region = around.zone | (card.marks & (v.ADVERT | v.HIDDEN | v.FEATURED | v.SLIDER | v.ASIDE | v.RELATED))
    if region & v.NAVIGATION and _is_news_styled_as_menu(group, around):
        region &= ~v.NAVIGATION
    role = marks_between(node, around)
    features: dict[str, float] = {name: bool(region & mark) for name, mark in _REGIONS.items()}
    features |= {name: bool(role & mark) for name, mark in _ROLES.items()}
    features["in_margin"] = bool(region & (v.NAVIGATION | v.ASIDE | v.FOOTER | v.RELATED | v.COMMENTS))
    features["link_is_aside"] = bool((node.marks | (node.parent or node).marks) & ~card.marks & _SIDE_ROLES)

    above = around.parent or around
    features["nested_list"] = card.tag == above.tag == "li" and tree.weight(card) == tree.weight(node)

    weights, total = tree.weights, tree.weights[-1] or 1
    start, end = group.start, group.end
    span = weights[end] - weights[start]
    features["starts_at"] = weights[start] / total
    features["span"] = span / total
    features["density"] = sum(group.card_weights(tree)) / (span or 1)
    features["headlines_before"] = log1p(bisect_left(page_index.headline_indexes, group.cards[0].index))
    pager = bisect_left(page_index.pager_starts, end)
    features["pager_follows"] = (
        pager < len(page_index.pager_starts) and page_index.pager_starts[pager] - end < 8
    )
    labels = " ".join([text for text in tree.words[max(start - 2, 0) : start + 1] if len(text) < 40]).lower()
    features["labelled_aside"] = bool(
        ASIDE_WORDS.search(labels) or (len(group.links) <= 2 and NEIGHBOUR_WORDS.search(labels))
    )
    features["labelled_news"] = NEWS_WORDS.search(labels) is not None
    features["after_heading"] = features["under_heading"] = 0
    if heading := page_index.main_heading:
        gap = weights[start] - weights[heading.text_start]
        features["after_heading"] = 1 / (1 + gap / 400) if gap >= 0 else -0.5
        shared = common_ancestor(heading, group.cards[0])
        features["under_heading"] = span / (tree.weight(shared) or 1) if gap >= 0 else 0
    return features


def _is_news_styled_as_menu(group: Group, around: Node) -> bool:
    """Content systems give any list of links the class "menu". No real menu has a date on each entry."""
    outer = around.parent.zone if around.parent else 0
    features = group.features
    is_news = len(group.links) > 2 and features["dated"] > 0.8 and features["headlines"] > 0.3
    return is_news and not outer & (v.NAVIGATION | v.HEADER | v.FOOTER)


def measure_relation(group: Group, main: Group, page_index: PageIndex) -> dict[str, float]:
    """How a group stands to the main list, which decides whether it continues that list."""
    tree = page_index.tree
    ours, theirs = group.addresses, main.addresses
    size = len(ours)
    shapes, sections = {a.shape for a in theirs}, {(a.host, a.section) for a in theirs}
    styles = {a.style for a in theirs}
    main_links = {link.url for link in main.links}
    main_starts = [card.index for card in main.cards]
    inside = 0
    for position in group.sample:
        node = group.links[position].node
        at = bisect_left(main_starts, node.index + 1) - 1
        inside += at >= 0 and main.cards[at].holds(node)
    first, main_first = group.cards[0], main.cards[0]
    shared = common_ancestor(first, main_first)
    main_span = tree.weights[main.end] - tree.weights[main.start]
    gap = max(
        tree.weights[group.start] - tree.weights[main.end],
        tree.weights[main.start] - tree.weights[group.end],
        0,
    )
    node, main_node = group.links[0].node, main.links[0].node
    own, other = group.features, main.features
    one_each = 0.6 <= len(group.links) / len(main.links) <= 1.4
    relation: dict[str, float] = {
        "score": group.score,
        "main_score": main.score,
        "same_shape": sum([a.shape in shapes for a in ours]) / size,
        "same_style": sum([a.style in styles for a in ours]) / size,
        "same_section": sum([(a.host, a.section) in sections for a in ours]) / size,
        "repeats_main": sum([link.url in main_links for link in group.links]) / len(group.links),
        "inside_main_cards": inside / size,
        "before_main": group.start < main.start,
        "after_main": group.start >= main.end,
        "gap": log1p(gap),
        "closeness": main_span / (tree.weight(shared) or 1),
        "other_margins": (marks_between(first, shared) & ~main_node.zone & v.MARGINS).bit_count(),
        "same_markup": _same_markup(group, main),
        "same_marks": (node.zone & main_node.zone).bit_count()
        / ((node.zone | main_node.zone).bit_count() or 1),
        "beside_main_cards": (main_first.parent or main_first).holds(first) and not inside,
        "like_main": (
            sum([a.shape in shapes for a in ours])
            / size
            * min(own["headlines"] + own["in_heading"], 1)
            * (not inside)
        ),
        "field_of_main": inside >= 0.8 * size
        and (not own["in_heading"] or own["unnamed"] > 0.5)
        and (one_each or len({link.text for link in group.links}) <= len(group.links) / 2),
        "label_in_main": inside / size * (1 - max(own["headlines"], own["in_heading"])),
        "other_widget": own["in_widget"] > other["in_widget"] and own["in_main"] < other["in_main"],
        "leaves_main": own["in_main"] < other["in_main"],
        "main_pager": other["pager_follows"],
        "main_share": other["span"] * other["density"],
        "main_dated": other["dated"],
    }
    for name in (
        "dated",
        "in_heading",
        "pictured",
        "card_length",
        "stories",
        "story_address",
        "heading_level",
    ):
        relation[f"more_{name}"] = own[name] - other[name]
    relation["unlike_address"] = (
        abs(own["slug_words"] - other["slug_words"]) / 4
        + abs(own["digits"] - other["digits"]) / 3
        + abs(own["date_in_address"] - other["date_in_address"])
    )
    return relation


def _same_markup(group: Group, main: Group) -> float:
    steps = list(zip(own_markup(group.links[0].node), own_markup(main.links[0].node), strict=True))
    return sum([(ours[0] == theirs[0]) + (ours == theirs) for ours, theirs in steps]) / (2 * len(steps))
