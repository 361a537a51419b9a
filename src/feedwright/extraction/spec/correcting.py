"""Correcting one field of a list by pointing at the part of a card that holds it."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple

from feedwright.extraction.listing.hints import cards_of_lists
from feedwright.extraction.listing.index import PageIndex
from feedwright.extraction.spec.applying import apply_spec
from feedwright.extraction.spec.locating import POSITION_COST, ancestors_of, by_position, cheapest, names_of
from feedwright.extraction.spec.model import Field, ListSpec, NoListingError, Spec
from feedwright.extraction.spec.rows import FieldReader, PageContext, ShownDate, find_field, with_link
from feedwright.extraction.spec.selectors import Run, find_runs
from feedwright.model.options import ReadOptions
from feedwright.page import Element, Page, Text

FieldName = Literal["title", "date", "description", "image"]
FIELD_WORDS: dict[FieldName, str] = {
    "title": "title",
    "date": "date",
    "description": "teaser",
    "image": "picture",
}

_UNSEEN = "script, style, template, svg, select, textarea, noscript"
_EMPHASIS = frozenset({"b", "i", "em", "strong", "mark", "sup", "sub", "abbr", "code", "u"})
_MOST_CARDS = 60
_SAMPLES = 3
_MOST_OFFERS = 8
_MOST_TRIED = 30
_LONGEST_DATE = 80


class Offer(NamedTuple):
    part: str
    samples: list[str]
    """What the first cards would give."""
    is_current: bool


class Correction:
    """One field of the lists that `spec` reads on `page`."""

    def __init__(self, spec: Spec, name: FieldName, page: Page, options: ReadOptions) -> None:
        self._spec, self._name, self.page, self._options = spec, name, page, options
        self._context = PageContext(page, options, spec.date_order)
        self._reader = FieldReader(page, self._context.dates)
        self._cards = [self._cards_of(each) for each in spec.lists]

    @cached_property
    def parts(self) -> dict[Element, str]:
        """What can be pointed at, each with a name that fits no other element if the page changes."""
        cards = {element for runs in self._cards for run in runs for element in run}
        parts = {}
        for at, element in enumerate(self._context.root.iter_elements() if cards else ()):
            if self._shows_value(element) and not element.closest(_UNSEEN):
                is_within = not cards.isdisjoint([element, *ancestors_of(element)])
                if is_within or (self._name == "date" and self._heads_cards(element, cards)):
                    parts[element] = f"{at}-{zlib.crc32(self._value([element], Field()).encode()):x}"
        return parts

    def offers(self) -> list[Offer]:
        """The different values that the first cards of the longest list could give."""
        each, runs = max(zip(self._spec.lists, self._cards, strict=True), key=lambda pair: len(pair[1]))
        runs = runs[:_SAMPLES]
        current = self._values(runs, each.fields[self._name]) if self._name in each.fields else None
        # An inferred field has no selector, so only its values tell where it comes from.
        drafts = apply_spec(self._spec, self.page, self._options).drafts if current is None else []
        inferred = {getattr(draft, "date_text" if self._name == "date" else self._name) for draft in drafts}
        offers: dict[tuple[str, ...], Offer] = {}
        for element in [one for one in self.parts if _run_holding(one, runs)][:_MOST_TRIED]:
            if field := self._field_for(element, runs):
                values = self._values(runs, field)
                samples = [value for value in values if value]
                if len(set(samples)) > 1 or len(runs) == 1 or self._name == "date":
                    is_current = values == current or inferred.issuperset(samples)
                    offers.setdefault(tuple(values), Offer(self.parts[element], samples, is_current))
        return list(offers.values())[:_MOST_OFFERS]

    def spec_with(self, part: str) -> Spec:
        """The spec that takes the field from this part of every card, and gives the same stories."""
        element = next((element for element, name in self.parts.items() if name == part), None)
        if element is None:
            raise NoListingError("The page has changed since it was shown.", "Point at the part again.")
        return self.spec_from(element)

    def spec_from(self, element: Element) -> Spec:
        is_within = any(_run_holding(element, runs) for runs in self._cards)
        lists: list[ListSpec] = []
        for each, runs in zip(self._spec.lists, self._cards, strict=True):
            is_meant = _run_holding(element, runs) if is_within else runs
            lists += self._corrected(each, element, runs) if is_meant else [each]
        return self._checked(lists)

    def spec_using(self, field: Field) -> Spec:
        """The spec that reads the field so in each list where that finds anything."""
        lists: list[ListSpec] = []
        for each, runs in zip(self._spec.lists, self._cards, strict=True):
            lists += self._with_field(each, field, runs) if any(self._values(runs, field)) else [each]
        return self._checked(lists)

    def finds(self, field: Field) -> bool:
        return any(any(self._values(runs, field)) for runs in self._cards)

    def shown_by(self, element: Element) -> str:
        return self._value([element], Field())

    def _checked(self, lists: list[ListSpec]) -> Spec:
        spec = replace(self._spec, lists=tuple(lists))
        if self._links(spec) != self._links(self._spec):
            raise NoListingError("With that part, the feed would not keep its stories.", "Point at another.")
        return spec

    def _corrected(self, each: ListSpec, element: Element, runs: list[Run]) -> list[ListSpec]:
        field = self._field_for(element, runs)
        if field is None:
            raise NoListingError("That part cannot be told from those beside it.", "Point at another.")
        if (old := each.fields.get(self._name)) and (run := _run_holding(element, runs)):
            field = self._beside(old, field, run)
        return self._with_field(each, field, runs)

    def _with_field(self, each: ListSpec, field: Field, runs: list[Run]) -> list[ListSpec]:
        # The link would otherwise move with the title.
        fields = each.fields if each.infer or self._name != "title" else with_link(each.fields)
        corrected = replace(each, fields=fields | {self._name: field})
        # A card with no such part stays in the feed, under the title that it had.
        return [corrected, each] if self._name == "title" and "" in self._values(runs, field) else [corrected]

    def _beside(self, old: Field, new: Field, run: Run) -> Field:
        """Where this card had no value, the cards keep the field in two places, and both are read."""
        is_alike = old.selector and new.selector and replace(old, selector=new.selector) == new
        if is_alike and self._values([run], old) == [""]:
            return replace(new, selector=f"{old.selector}, {new.selector}")
        return new

    def _field_for(self, element: Element, runs: list[Run]) -> Field | None:
        """Of the fields that give the element's value in its card, one that suits most cards, and lasts."""
        run, wanted = _run_holding(element, runs), self._value([element], Field())
        line = [element, *ancestors_of(element)]
        line = line[: next(at for at, one in enumerate(line) if one in run) + 1] if run else line[:3]
        best, best_cost = None, float("inf")
        for selector, cost in sorted(_selectors(line), key=lambda pair: pair[1]):
            field = Field(selector, place="inside" if run else "above")
            if cost >= best_cost or (run and self._values([run], field) != [wanted]):
                continue
            values = self._values(runs[:_MOST_CARDS], field)
            # A name beats a position unless few cards have it: a card without a teaser should get none.
            cost += POSITION_COST * values.count("") / len(values)
            if cost < best_cost and (run or wanted in values):
                best, best_cost = field, cost
        return best

    def _cards_of(self, each: ListSpec) -> list[Run]:
        runs = [] if each.items.data else find_runs(each.items, self._context.root)
        if not (each.infer and runs):
            return runs
        given = {run[0]: run for run in runs}
        [cards] = cards_of_lists([runs], PageIndex(self.page, self._options))
        return [given.get(card.node.element, [card.node.element]) for card in cards]

    def _shows_value(self, element: Element) -> bool:
        if self._name == "image":
            is_picture = element.tag == "img" or "url(" in (element.attr("style") or "")
            return is_picture and bool(self._value([element], Field()))
        if self._name == "date":
            # The day and the month of a badge are elements of their own, and only together a date.
            inner = (child for child in element.children if isinstance(child, Element))
            return self._is_date(element) and (element.tag == "time" or not any(map(self._is_date, inner)))
        parent = element.parent
        is_stressed = element.tag in _EMPHASIS and isinstance(parent, Element) and _has_own_text(parent)
        return (
            _has_own_text(element)
            and element.tag != "time"
            and not (is_stressed and not element.attr("class"))
        )

    def _is_date(self, element: Element) -> bool:
        is_short = (
            len(element.children) < _LONGEST_DATE and len(" ".join(element.text.split())) < _LONGEST_DATE
        )
        return is_short and self._reader.date([element], Field()) is not None

    def _heads_cards(self, element: Element, cards: set[Element]) -> bool:
        """Whether it stands before cards, as the heading of a day does."""
        for above in [element, *ancestors_of(element)][:2]:
            after = next((node for node in above.next_siblings if isinstance(node, Element)), None)
            if after and (after in cards or not cards.isdisjoint(after.select(":scope > *, :scope > * > *"))):
                return True
        return False

    def _values(self, runs: list[Run], field: Field) -> list[str]:
        return [self._value(found, field) for found in find_field(runs, field, self._context.root)]

    def _value(self, found: list[Element | str], field: Field) -> str:
        value = getattr(self._reader, self._name)(found, field)
        if isinstance(value, ShownDate):
            shown = next((one for one in found if self._reader.date([one], field) == value), found[0])
            text = shown if isinstance(shown, str) else " ".join(shown.stripped_strings)
            return " ".join(text.split()) or value.spelling
        return value or ""

    def _links(self, spec: Spec) -> list[str]:
        return sorted(draft.link or "" for draft in apply_spec(spec, self.page, self._options).drafts)


def _has_own_text(element: Element) -> bool:
    return any(isinstance(node, Text) and any(map(str.isalnum, node.data)) for node in element.children)


def _run_holding(element: Element, runs: list[Run]) -> Run | None:
    line = {element, *ancestors_of(element)}
    return next((run for run in runs if not line.isdisjoint(run)), None)


def _selectors(line: list[Element]) -> Iterator[tuple[str, float]]:
    """For the first of `line`, whose ancestors follow, each with how likely it is to break."""

    def names(element: Element) -> list[tuple[str, float]]:
        named = {name: cost for name, cost in names_of(element).items() if name[0] != "#"}
        # A bare tag fits more cards than a class does, but often with another part.
        costs = {name: cost + 2 * (name == element.tag) for name, cost in named.items()}
        return [*cheapest(costs, 4), (by_position(element), POSITION_COST)]

    own = names(line[0])
    yield from own
    for level, above in enumerate(line[1:4], 1):
        for outer, outer_cost in names(above):
            for name, cost in own:
                yield f"{outer} {'> ' if level == 1 else ''}{name}", outer_cost + cost
    steps = [by_position(element) for element in reversed(line[:-1])]
    yield " > ".join([":scope", *steps]) if steps else "", 2 * POSITION_COST
