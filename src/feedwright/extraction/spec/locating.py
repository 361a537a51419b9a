"""The most lasting selector that matches some elements and none of their look-alikes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from feedwright.extraction.listing import vocabulary as v
from feedwright.page import Element

Names = dict[str, float]

POSITION_COST = 8.0
_LANDMARKS = frozenset(
    {"main", "article", "time", "img", "h1", "h2", "h3", "h4", "h5", "h6", "table", "aside"}
)
_TELLING_ATTRIBUTES = ("itemprop", "rel", "role", "data-testid", "data-test", "data-component", "data-type")
_is_identifier = re.compile(r"-?[^\W\d][\w-]*").fullmatch
_is_tag = re.compile(r"[a-z][a-z0-9-]*").fullmatch
# Build tools keep the author's name and add a hash, as in `Card_title__a1B2c`.
_STEM_AND_HASH = re.compile(r"(\w[\w-]{3,}?(?:__|--|_|-))_?(?=[\w-]*(?:\d|[a-z][A-Z]|[A-Z]{2}))[\w-]{5,8}")
_HASH = re.compile(
    r"^(?:css|sc|jsx|svelte|astro|emotion)-|\d{3}|\d[a-zA-Z]+\d|[a-zA-Z]\d+[a-zA-Z]{2}|[a-z][A-Z]{2}|[A-Z][a-z]?[A-Z]"
)
_LOOK = re.compile(
    r"^(?:[mp][trblxyse]?|[wh]|col|cols|gap|text|bg|font|flex|grid|border|rounded|items|justify|align|d|fs|fw|"
    r"leading|space|max|min|z|overflow|shadow|large|medium|small|uk|pull|float|order|line|position|object)-"
    r"|^(?:flex|grid|block|relative|absolute|hidden|row|col|container|left|right|border|group|clear|cf)$"
)
_MOST_CLASSES = 12

_MOST_ROUNDS = 6
_MOST_LEVELS = 14
_MOST_RIVALS = 8
_SAMPLE = 12
_FEW = 200
_CARD_LEVELS = 3
_PLAIN_NAME = 2.5
# A scope is added even where nothing needs one yet, if one this cheap is at hand.
_GOOD_SCOPE = 1.6
_SHEDS_ALL = 1.5
_LEAST_INTRICATE_COST = 1.9


def names_of(element: Element) -> Names:
    """Compound selectors that match the element."""
    tag = element.tag if _is_tag(element.tag) else "*"
    names = {tag: 1.0 if tag in _LANDMARKS else 3.0 if tag in ("div", "span", "*") else 2.0}
    for suffix, cost in marks_of(element).items():
        names[suffix if tag == "*" or suffix[0] == "#" else tag + suffix] = cost
    return names


def marks_of(element: Element) -> Names:
    """The element's classes, id and telling attributes, as simple selectors."""
    marks = dict(_class_marks(element.attr("class") or ""))
    if (name := element.attr("id")) and _is_identifier(name):
        marks[f"#{name}"] = 9.0 if _HASH.search(name) else 1.1 if not re.search(r"\d", name) else 4.0
    for attribute in _TELLING_ATTRIBUTES:
        if (value := element.attr(attribute)) and _is_identifier(value) and not _HASH.search(value):
            marks[f"[{attribute}={value}]"] = 1.6
    return marks


def shared(each: Iterable[Names]) -> Names:
    """The names that all have."""
    names: Names | None = None
    for own in each:
        names = own if names is None else {name: cost for name, cost in names.items() if name in own}
    return names or {}


def cheapest(names: Names, count: int) -> list[tuple[str, float]]:
    return sorted(names.items(), key=lambda pair: (pair[1], len(pair[0])))[:count]


def by_position(element: Element) -> str:
    """Counts like siblings only, so that an inserted element of another kind changes nothing."""
    if not _is_tag(element.tag):
        return "*"
    before = sum(isinstance(node, Element) and node.tag == element.tag for node in element.previous_siblings)
    return f"{element.tag}:nth-of-type({before + 1})"


def parent_of(element: Element) -> Element | None:
    parent = element.parent
    return parent if isinstance(parent, Element) else None


def ancestors_of(element: Element) -> list[Element]:
    """Nearest first, and short of the body, whose classes describe the day's page."""
    return [
        node for node in element.ancestors if isinstance(node, Element) and node.tag not in ("body", "html")
    ]


@lru_cache(maxsize=4096)
def _class_marks(classes: str) -> tuple[tuple[str, float], ...]:
    marks = []
    for position, name in enumerate(classes.split()[:_MOST_CLASSES]):
        if not _is_identifier(name):
            continue
        hashed = _STEM_AND_HASH.fullmatch(name)
        if hashed and _HASH.search(name[hashed.end(1) :]) and not _HASH.search(hashed[1]):
            marks.append((f'[class*="{hashed[1]}"]', _class_cost(hashed[1]) + 1))
        marks.append((f".{name}", _class_cost(name) + 0.02 * position))
    return tuple(marks)


def _class_cost(name: str) -> float:
    meaning, [stem] = v.read_names(name)
    if _HASH.search(name):
        return 9.0
    if not stem:
        return 6.0  # a state or a position, or the story's own terms
    if _LOOK.search(name) or re.search(r"\d", name):
        return 4.0
    return 0.9 if meaning else 1.5


@dataclass(frozen=True, slots=True)
class _Selector:
    own: str
    above: tuple[tuple[int, str], ...] = ()
    """Names of ancestors, each with how many levels up it is, or 0 where that varies."""
    cost: float = 0.0

    def __str__(self) -> str:
        text, below = self.own, 0
        for level, name in sorted(self.above, key=lambda step: step[0] or _MOST_LEVELS + 1):
            text = f"{name} > {text}" if level and level == below + 1 else f"{name} {text}"
            below = level
        return text

    def under(self, level: int, name: str, cost: float) -> _Selector:
        return _Selector(self.own, (*self.above, (level, name)), self.cost + cost)

    def narrowed(self, suffix: str, cost: float) -> _Selector:
        return replace(self, own=self.own + suffix, cost=self.cost + cost)


def locate(targets: list[Element], root: Element, is_rival: Callable[[Element], bool]) -> tuple[str, int]:
    """A selector that matches all `targets`, and how many rivals it could not be kept from matching."""
    search = _Search(targets, root, is_rival)
    starts = cheapest(shared(map(names_of, targets)), 2) or [(_any_tag(targets), 2.0)]
    results = []
    for name, cost in starts:
        start = _Selector(name, cost=cost)
        results.append(search.narrow(search.in_its_card(start) if name == "a" else start))
        if not search.rivals(results[-1]) and results[-1].cost < 5:
            break
    best = min(results, key=lambda selector: (len(search.rivals(selector) or ()), selector.cost))
    return str(search.scoped(best)), len(search.rivals(best) or ())


def _any_tag(targets: list[Element]) -> str:
    return f":is({', '.join(sorted({next(iter(names_of(target))) for target in targets}))})"


class _Search:
    def __init__(self, targets: list[Element], root: Element, is_rival: Callable[[Element], bool]) -> None:
        self._targets = set(targets)
        self._is_rival = cache(is_rival)
        self._sample = [*targets[:: len(targets) // _SAMPLE + 1], targets[-1]]
        self._lines = [ancestors_of(target) for target in self._sample]
        self._names = cache(names_of)
        self._select = cache(root.select)
        self._steps = sorted(self._ancestor_steps(), key=lambda step: step[2])

    def rivals(self, selector: _Selector) -> list[Element] | None:
        """None where the selector misses a target."""
        matches = self._select(str(selector))
        others = [match for match in matches if match not in self._targets]
        if len(matches) - len(others) < len(self._targets):
            return None
        return [match for match in others if self._is_rival(match)]

    def in_its_card(self, selector: _Selector) -> _Selector:
        """A bare link may be the only kind in its part of the page today, but hardly for long."""
        parent = next((step for step in self._steps if step[0] == 1), None)
        around = next((step for step in self._steps if 1 < step[0] <= _CARD_LEVELS and "." in step[1]), None)
        for step in (parent, around):
            if step and step[2] <= _PLAIN_NAME and self.rivals(option := selector.under(*step)) is not None:
                selector = option
        return selector

    def narrow(self, selector: _Selector) -> _Selector:
        for _ in range(_MOST_ROUNDS):
            if not (rivals := self.rivals(selector)):
                break
            best, worth = self._best(self._plain_options(selector), selector, rivals, 0.0)
            # The other options take far longer to think up, and cannot beat a cheap one that sheds every rival.
            if worth < _SHEDS_ALL / _LEAST_INTRICATE_COST:
                best = (
                    self._best(self._intricate_options(selector, rivals), selector, rivals, worth)[0] or best
                )
            if best is None:
                break
            selector = best
        return selector

    def _best(
        self, options: Iterator[_Selector], selector: _Selector, rivals: list[Element], best_worth: float
    ) -> tuple[_Selector | None, float]:
        best = None
        for option in options:
            cost = option.cost - selector.cost
            if _SHEDS_ALL / cost > best_worth and (left := self._left(option, rivals)) is not None:
                worth = (1 - len(left) / len(rivals) if left else _SHEDS_ALL) / cost
                if worth > best_worth:
                    best, best_worth = option, worth
        return best, best_worth

    def _left(self, option: _Selector, rivals: list[Element]) -> list[Element] | None:
        """As `rivals`, for a narrower selector. Asking a few elements is quicker than searching the page."""
        if len(rivals) + len(self._targets) > _FEW:
            return self.rivals(option)
        text = str(option)
        if not all(target.matches(text) for target in self._targets):
            return None
        return [rival for rival in rivals if rival.matches(text)]

    def scoped(self, selector: _Selector) -> _Selector:
        """Names the part of the page, so that a like list that is later put beside it is not taken too."""
        if any(len(self._select(name)) == 1 for name in (selector.own, *dict(selector.above).values())):
            return selector
        for level, name, cost in self._steps:
            if cost <= _GOOD_SCOPE and level not in dict(selector.above) and len(self._select(name)) == 1:
                option = selector.under(level, name, cost)
                if self.rivals(option) is not None:
                    return option
        return selector

    def _ancestor_steps(self) -> Iterator[tuple[int, str, float]]:
        seen: set[str] = set()
        for level, row in enumerate(zip(*(line[:_MOST_LEVELS] for line in self._lines), strict=False), 1):
            alike = dict.fromkeys(row)
            for name, cost in cheapest(shared(map(self._names, alike)), 4):
                seen.add(name)
                yield level, name, cost + 0.03 * level
            place = by_position(row[0])
            if all(by_position(other) == place for other in list(alike)[1:]):
                yield level, place, POSITION_COST + 0.03 * level
        anywhere = shared(self._names_along(line) for line in self._lines)
        for name, cost in cheapest({name: cost for name, cost in anywhere.items() if name not in seen}, 8):
            yield 0, name, cost + 0.2

    def _names_along(self, line: list[Element]) -> Names:
        names: Names = {}
        for element in line:
            names |= self._names(element)
        return names

    def _plain_options(self, selector: _Selector) -> Iterator[_Selector]:
        for level, name, cost in self._steps:
            if level not in dict(selector.above):
                yield selector.under(level, name, cost)
        for mark, cost in cheapest(shared(map(marks_of, self._sample)), 5):
            yield selector.narrowed(mark, cost)

    def _intricate_options(self, selector: _Selector, rivals: list[Element]) -> Iterator[_Selector]:
        for name, cost in cheapest(shared(map(self._names_within, self._sample)), 6):
            yield selector.narrowed(f":has({name})", cost + 1.5)
        for suffix, cost in cheapest(self._negations(rivals), 30):
            yield selector.narrowed(suffix, cost)
        if len(places := set(map(by_position, self._sample))) == 1 and ":" in (place := places.pop()):
            yield selector.narrowed(place[place.index(":") :], POSITION_COST)
        for suffix in (":not(:first-child)", ":not(:last-child)"):
            yield selector.narrowed(suffix, POSITION_COST)
        for level, name, _ in self._steps:
            if level and level not in dict(selector.above) and name.isalnum():
                # A bare tag says little until it is tied to the levels below it.
                yield self._chained(selector, level)

    def _chained(self, selector: _Selector, top: int) -> _Selector:
        for level, name, cost in self._steps:
            if 0 < level <= top and level not in dict(selector.above):
                selector = selector.under(level, name, cost)
        return selector

    def _names_within(self, element: Element) -> Names:
        return self._names_along(element.select("*")[:40])

    def _negations(self, rivals: list[Element]) -> Names:
        """What the rivals, their surroundings or their contents have, and the targets do not."""
        forms: list[tuple[str, float, Callable[[Element], Names]]] = [
            (":not({})", 1.0, marks_of),
            (":not({} *)", 1.5, lambda element: self._names_along(ancestors_of(element))),
            (":not(:has({}))", 2.5, self._names_within),
            (":not({} > *)", 4.0, lambda element: self._names(parent_of(element) or element)),
        ]
        negations: Names = {}
        for form, extra, names in forms:
            own = {name for target in self._sample for name in names(target)}
            for rival in rivals[:: len(rivals) // _MOST_RIVALS + 1]:
                foreign = {name: cost for name, cost in names(rival).items() if name not in own}
                negations |= {form.format(name): cost + extra for name, cost in cheapest(foreign, 3)}
        return negations
