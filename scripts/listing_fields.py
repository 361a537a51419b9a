"""The rows that the models of a card's fields learn from: each candidate, and whether the labels name it."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from listing_corpus import Example, Labels, score

from feedwright.extraction.listing import details
from feedwright.extraction.listing.cards import Card, Part, cut_cards, cut_parts
from feedwright.extraction.listing.dates import Dating, date_ballot
from feedwright.extraction.listing.entries import find_entries, link_entries, title_entries
from feedwright.extraction.listing.models import Ballot, Features, spread
from feedwright.extraction.listing.titles import attribute_titles, title_ballot

# Few of the shared labels name a teaser, picture or author. This file adds those of some cards of the other
# listings, model-labelled: for each page and item's position, three checksums. Null is none, "?" unsure.
DETAILS_FILE = Path(__file__).with_name("listing_details.json")
DETAILS = ("teaser", "image", "author")
_CARDS_OF_A_LIST = 6
_MOST_LISTS = 4


class Question(NamedTuple):
    """A choice of one candidate or none. Any that is right will do."""

    site: str
    candidates: list[Features]
    right: list[bool]
    weight: float


def checksum(field: str, value: str) -> str:
    return f"{crc32((score.letters(value)[:16] if field == 'teaser' else value).encode()):x}"


@cache
def _added_details() -> dict[str, dict[str, list[str | None]]]:
    return dict(json.loads(DETAILS_FILE.read_bytes()))


def labelled_lists(example: Example) -> Iterator[tuple[list[Card], list[Labels | None]]]:
    """The right cards, cut into parts, each with its item's labels."""
    page_index = example.page_index
    lists = cut_cards(example.cover, page_index)[:_MOST_LISTS]
    if example.sample.labels.get("kind") == "releases" and not example.cover:
        lists = [link_entries(run, page_index) for run in find_entries(page_index)]
        lists = [cards for cards in lists if example.f1({example.key(c.link.url) for c in cards}) > 0.8][:1]
    for cards in lists:
        cut_parts(cards := cards[:40], page_index)
        if cards[0].opener:
            title_entries(cards, page_index)
        yield cards, [example.items.get(example.key(card.link.url)) for card in cards]


def is_title(part: Part, item: Labels) -> bool:
    """Cut short, or with a date at its edge, it is still the right text."""
    own = score.letters(part.text)
    for title in map(score.letters, [item["title"], *item.get("other_titles", [])]):
        is_cut = len(own) > 12 and part.text[-1] in ".…" and title.startswith(own)
        if own == title or is_cut or (title in own and len(own) - len(title) < (20 if part.date_span else 3)):
            return bool(own)
    return False


def field_questions(example: Example, weight: float) -> Iterator[tuple[str, Question]]:
    for cards, items in labelled_lists(example):
        share = weight * min(len(cards) / len(example.wanted), 1) ** 0.5
        yield from _List(example, cards, items, share).questions()


class _List:
    def __init__(
        self, example: Example, cards: list[Card], items: list[Labels | None], weight: float
    ) -> None:
        self.example, self.cards, self.weight = example, cards, weight
        self.items = {at: item for at, item in enumerate(items) if item}
        added = _added_details().get(example.sample.name, {}) if "content" in example.sample.labels else {}
        shared = example.sample.labels["items"]
        self.added = {
            shared[int(at)]["link"]: dict(zip(DETAILS, own, strict=True)) for at, own in added.items()
        }

    def questions(self) -> Iterator[tuple[str, Question]]:
        cards, page_index = self.cards, self.example.page_index
        yield from self._ask("title", title_ballot(cards, page_index), self._titles)
        for at, item in self.items.items():
            card = cards[at]
            card.title = card.title or next((part for part in card.parts if is_title(part, item)), None)
        yield from self._ask("date", date_ballot(cards, page_index), self._dates)
        if cards[0].opener:
            return
        titles = [self.items.get(at, {}).get("title", "") for at in range(len(cards))]
        lines = details.teaser_ballot(cards, titles, page_index)
        yield from self._ask("teaser", lines, self._detail("teaser", score.same_teaser))
        pictures = details.picture_ballot(cards, page_index)
        yield from self._ask(
            "picture", pictures, self._detail("image", lambda a, b: score.same_image(a, b, set()))
        )
        is_teaser = self._detail("teaser", score.same_teaser)
        teasers = [
            next((line for line in own if at in self.items and is_teaser([line], at) == [True]), None)
            for at, own in enumerate(lines.candidates)
        ]
        names = details.author_ballot(cards, teasers, page_index)
        yield from self._ask("author", names, self._detail("author", lambda a, b: a in b.split(", ")))

    def _ask(
        self, field: str, ballot: Ballot[Any], judge: Callable[[list[Any], int], list[bool] | None]
    ) -> Iterator[tuple[str, Question]]:
        """`judge` gives None where the labels cannot tell."""
        verdicts = [(at, judge(ballot.candidates[at], at)) for at in self.items if ballot.candidates[at]]
        known = [(at, right) for at, right in verdicts if right is not None]
        asked = [known[step] for step in spread(len(known), _CARDS_OF_A_LIST)]
        for at, right in asked:
            candidates = [ballot.features(candidate, at) for candidate in ballot.candidates[at]]
            yield field, Question(self.example.sample.site, candidates, right, self.weight / len(asked))

    def _titles(self, parts: list[Part], at: int) -> list[bool] | None:
        item, card = self.items[at], self.cards[at]
        right = [is_title(part, item) for part in parts]
        is_known = any(right) or item["title"] in attribute_titles(card)
        return right if is_known and not card.title else None

    def _dates(self, datings: list[Dating], at: int) -> list[bool] | None:
        item, page_index = self.items[at], self.example.page_index
        if not item["date"]:
            # A label names a day, so a month is neither right nor wrong.
            return [False] * len(datings) if all(each.span.match.has_day for each in datings) else None
        day, right = datetime.fromisoformat(item["date"]), []
        for match in (each.span.match for each in datings):
            moment = page_index.dates.settle([match])[0]
            right.append(
                score.same_day(moment, item, page_index.options.now)
                or any(
                    own.year in (None, day.year)
                    and own.month == day.month
                    and (own.day == day.day or not match.has_day)
                    for own in match.readings
                )
            )
        # A clock time says less than the heading of its day.
        exact = [own and not each.span.match.weak for own, each in zip(right, datings, strict=True)]
        if any(right):
            return exact if any(exact) else right
        return None if any(each.span.match.relative for each in datings) else right

    def _detail(
        self, field: str, same: Callable[[str, str], bool]
    ) -> Callable[[list[Any], int], list[bool] | None]:
        def judge(candidates: list[Any], at: int) -> list[bool] | None:
            item = self.items[at]
            if field in item:
                wanted = item[field]
                right = [
                    bool(wanted) and (own.text == wanted or same(own.text, wanted)) for own in candidates
                ]
            elif item["link"] in self.added:
                wanted = self.added[item["link"]][field]
                right = [checksum(field, own.text) == wanted for own in candidates]
            else:
                return None
            return right if any(right) or not wanted else None

        return judge
