"""The fitted models: which groups make the feed, whether the page is a listing, and how sure that is."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from math import exp, log1p
from operator import itemgetter, mul
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from feedwright.extraction.listing.features import measure_relation
from feedwright.extraction.listing.groups import Group, own_markup
from feedwright.extraction.listing.index import PageIndex

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

# Below this score a group is not even asked whether it continues the main list.
_HOPELESS = 0.004
# A story left out is a greater loss than a related one let in.
BELONGS = 0.35
# A rival with this share of the best score is compared with it directly.
_CLOSE = 0.6
_MARGIN_HANDICAP = 0.4

_STORY_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(?:\w*Article|BlogPosting|Recipe|Product)"')
_LIST_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(?:CollectionPage|ItemList|Blog)"')
# A text this long is part of a paragraph.
_PROSE_WEIGHT = 120
_LONGEST_SECTION_NAME = 35
_OF_MAIN = (
    "stories", "dated", "dates_among", "in_heading", "card_length", "starts_at", "in_margin", "in_related", "in_main",
    "pager_follows", "under_heading", "after_heading", "in_prose", "same_site", "below_page", "story_address",
    "front_page", "card_is_story", "density", "headlines", "service_address", "in_advert", "nested_list", "link_length",
)  # fmt: skip

# WordPress marks such pages in every theme.
_ONE_POST_OR_NONE = "body:is(.single-post, .error404)"
# Words of an address, and the field that a page so named is about.
_FORMS = [
    (re.compile(words, re.IGNORECASE), field)
    for words, field in (
        (
            r"log[-_]?[io]n|sign[-_]?(?:in|up)|regist(?:er|ra|ro)|(?:auth|account)\b|anmeld|connexion|inscription",
            "input[type=password i]",
        ),
        (r"(?:lost|forgot|reset|remind|recover).{0,4}passw|^password\b", "form input"),
        (r"[ck]onta[ck]?t|feedback", "form textarea"),
    )
]


class Model:
    def __init__(self, fitted: Mapping[str, Any]) -> None:
        self._names: list[str] = list(fitted["linear"])
        self._values = itemgetter(*self._names)
        self._slopes: list[float] = list(fitted["linear"].values())
        self._centres: list[float] = fitted["centres"]
        self._bias: float = fitted["bias"]
        # A tree is a leaf's value, or [feature's position, threshold, tree for at most, tree for above].
        self._trees: list[Any] = fitted["trees"]

    def probability(self, features: Mapping[str, float]) -> float:
        values = self._values(features)
        total = self._bias + sum(map(mul, values, self._slopes))
        for node in self._trees:
            while type(node) is list:
                node = node[2] if values[node[0]] <= node[1] else node[3]
            total += node
        return 1 / (1 + exp(-max(total, -30)))

    def influences(self, features: Mapping[str, float]) -> dict[str, float]:
        """How far each measurement moves the linear part from where a typical value would leave it."""
        rows = zip(self._names, self._values(features), self._centres, self._slopes, strict=True)
        return {name: (value - centre) * slope for name, value, centre, slope in rows}


class Models(NamedTuple):
    main: Model
    """Is this group the page's main list?"""
    joins: Model
    """Does this group continue the main list?"""
    listing: Model
    """Is the page a listing at all?"""
    right: Model
    """Are the chosen links the right ones?"""


@cache
def _weights_checksum() -> int:
    return crc32(WEIGHTS_FILE.read_bytes())


def layout_of(groups: list[Group]) -> int:
    """A checksum of the markup of a page's groups, and of the models that would rank them."""
    marks = sorted((own_markup(group.links[0].node), len(group.links).bit_length()) for group in groups)
    return crc32(repr(marks).encode(), _weights_checksum())


@cache
def shipped_models() -> Models:
    return Models(**{name: Model(fitted) for name, fitted in json.loads(WEIGHTS_FILE.read_bytes()).items()})


@dataclass(slots=True)
class Choice:
    main: Group
    ranked: list[Group]
    """Every group, best first."""

    @property
    def members(self) -> list[Group]:
        return [group for group in self.ranked if group.belongs >= BELONGS]


def rank(groups: list[Group], model: Model) -> list[Group]:
    for group in groups:
        group.score = model.probability(group.features)
    ranked = sorted(groups, key=lambda group: -group.score)
    for rival in ranked[1:4]:
        if rival.score > _CLOSE * ranked[0].score and (
            _names_better(rival, ranked[0]) or _is_the_news(rival, ranked[0])
        ):
            ranked.remove(rival)
            return [rival, *ranked]
    return ranked


def _names_better(rival: Group, best: Group) -> bool:
    """Of two links in each row, the item is the one that names the story, and its page rather than its file."""
    ours, theirs = (
        (group.features["unnamed"] > 0.5, group.features["document"] > 0.5) for group in (rival, best)
    )
    return ours < theirs and rival.cards == best.cards


def _is_the_news(rival: Group, best: Group) -> bool:
    """On an organisation's home page, a small dated box is the news, and the tiles beside it are its services."""
    ours, theirs = rival.features, best.features
    undated = theirs["dated"] == 0 and theirs["date_near"] < 0.5
    timeless = undated and theirs["digits"] < 3 and theirs["slug_words"] < 5 and len(best.links) <= 12
    dated = ours["dated"] > 0.9 and len(rival.links) >= 3 and not ours["in_margin"]
    return timeless and dated and bool(ours["front_page"])


def join(main: Group, ranked: list[Group], page_index: PageIndex, model: Model) -> Choice:
    for group in ranked:
        group.belongs = 1.0 if group is main else _continues(group, main, page_index, model)
    return Choice(main, ranked)


def _continues(group: Group, main: Group, page_index: PageIndex, model: Model) -> float:
    if group.score < _HOPELESS:
        return 0
    own, other = group.features, main.features
    if own["in_widget"] > other["in_widget"] and own["in_main"] < other["in_main"] and not own["front_page"]:
        return 0
    relation = measure_relation(group, main, page_index)
    if relation["field_of_main"] or (not relation["same_section"] and _is_the_news(main, group)):
        return 0
    probability = model.probability(group.features | relation)
    # The labels neither want nor forbid sidebars, so the model is lax about them. Readers are not.
    is_beside = group.features["in_margin"] and relation["other_margins"]
    return max(probability - _MARGIN_HANDICAP * bool(is_beside), 0)


def measure_page(choice: Choice, page_index: PageIndex) -> dict[str, float]:
    tree, page, main, own = page_index.tree, page_index.page, choice.main, page_index.address
    spans = sorted((group.start, group.end) for group in choice.members)
    listed = sum(sum(group.card_weights(tree)) for group in choice.members)
    before, elsewhere = _prose_outside(spans, page_index)
    linked_data = "".join(element.text for element in page.document.select('script[type*="ld+json"]'))
    story_types = len(_STORY_TYPE.findall(linked_data))
    heading = page_index.main_heading
    own_date = heading and page_index.date_spans.between(
        heading.text_start - 4, min(heading.text_end + 8, main.start)
    )
    says_story = page.meta.get("og:type", "").lower() in ("article", "product")
    named_like_a_story = own.slug_words >= 3 or bool(heading and tree.weight(heading) > _LONGEST_SECTION_NAME)
    is_plain = not (says_story or story_types == 1 or named_like_a_story or main.features["in_margin"])
    return {name: main.features[name] for name in _OF_MAIN} | {
        "fills_plain_page": is_plain
        * min(len(main.links) / 5, 1)
        * max(main.features["under_heading"], main.features["span"]),
        "score": main.score,
        "listed_share": min(listed / (tree.weights[-1] or 1), 1),
        "prose_before": log1p(before / 100),
        "prose_share": (before + elsewhere) / (before + elsewhere + listed or 1),
        "says_article": says_story,
        "says_published": "article:published_time" in page.meta,
        "declares_story": story_types == 1,
        "declares_list": story_types > 2 or bool(_LIST_TYPE.search(linked_data)),
        "heading_length": log1p(tree.weight(heading)) if heading else 0,
        "heading_dated": bool(own_date),
        "own_slug_words": min(own.slug_words, 8),
        "own_digits": min(own.digits, 8),
        "own_index": own.is_index,
        "own_like_stories": sum(address.shape == own.shape for address in main.addresses)
        / len(main.addresses),
        "password": page.document.select_one("input[type=password]") is not None,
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


def measure_doubt(choice: Choice, is_listing: float) -> dict[str, float]:
    members, main = choice.members, choice.main
    chosen = sum(len(group.links) for group in members)
    expected_wrong = sum(min(group.belongs, 1 - group.belongs) * len(group.links) for group in choice.ranked)
    return {
        "score": main.score,
        "is_listing": is_listing,
        "rival": max((group.score for group in choice.ranked if group.belongs < BELONGS), default=0),
        "expected_wrong": min(expected_wrong / chosen, 1) ** 0.5,
        "outside_main": 1 - len(main.links) / chosen,
        "dated": main.features["dated"],
        "in_margin": main.features["in_margin"],
        "shapes": main.features["shapes"],
        "front_page": main.features["front_page"],
    }


def is_form_page(choice: Choice | None, page_index: PageIndex) -> bool:
    """Whether the page is there to sign in or to write a message, whatever lists its template puts around that."""
    path, _, query = page_index.page.url.partition("//")[2].partition("/")[2].partition("?")
    name = f"{path.rstrip('/').rpartition('/')[2]}?{query}"
    fields = [
        f"{field}:not(header *, nav *, footer *, aside *)" for words, field in _FORMS if words.search(name)
    ]
    field = page_index.page.document.select_one(", ".join(fields)) if fields else None
    if field is None:
        return False
    if choice is None:
        return True
    # A "public register" is a listing all the same. It has pages, or stands under the heading with the form after it.
    main, features = choice.main, choice.main.features
    if features["pager_follows"]:
        return False
    if main.score <= 0.9 or features["under_heading"] <= 0.5:
        return True
    form = field.parent
    return not any(node.element == form for node in page_index.tree.nodes[main.cards[0].index :])


def is_box_beside_a_story(choice: Choice, page_index: PageIndex) -> bool:
    """Whether the best list is the "recent posts" of a page that calls itself one story, or a missing one."""
    features, page = choice.main.features, page_index.page
    is_box = features["in_margin"] or features["in_widget"] > features["in_main"]
    is_subject = features["pager_follows"] or (choice.main.score > 0.9 and features["in_heading"] > 0.5)
    if not is_box or is_subject or features["front_page"]:
        return False
    return "article:published_time" in page.meta or bool(page.document.select_one(_ONE_POST_OR_NONE))


def is_front_with_news(choice: Choice) -> bool:
    """A home page is mostly welcome text, and yet whoever names it wants its small box of news."""
    main = choice.main
    is_news = main.score > 0.5 or (main.score > 0.2 and main.features["dated"] > 0.5)
    return bool(main.features["front_page"]) and len(main.links) > 2 and is_news
