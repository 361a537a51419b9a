"""The spec for what the automatic reading found, checked by applying it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from feedwright.extraction.embedded import DataList
from feedwright.extraction.listing import details
from feedwright.extraction.listing.analysis import Analysis
from feedwright.extraction.listing.groups import Group
from feedwright.extraction.listing.index import PageIndex
from feedwright.extraction.listing.items import CardItem
from feedwright.extraction.listing.tree import Node
from feedwright.extraction.outcome import Subject
from feedwright.extraction.spec.applying import apply_spec
from feedwright.extraction.spec.locating import (
    POSITION_COST,
    Names,
    ancestors_of,
    by_position,
    cheapest,
    locate,
    names_of,
)
from feedwright.extraction.spec.model import FIELD_NAMES, RESPONSE, STRAYS, Field, Items, ListSpec, Spec
from feedwright.extraction.spec.rows import FieldReader, PageContext, ShownDate, find_field, with_link
from feedwright.extraction.spec.selectors import (
    Run,
    root_of,
    select_elements,
    with_siblings,
)
from feedwright.model.feed import Draft
from feedwright.model.identity import finish_items
from feedwright.model.options import ReadOptions
from feedwright.model.secrets import redact
from feedwright.page import Element

_MOST_STORIES = 60
_MOST_SOURCES = 3
_LONGEST_HEADING = 400
# A field that a selector gets right less often than this is better left out.
_LEAST_AGREEMENT = 0.6
# Looking through all of an item finds the field only until a headline mentions a date.
_WHOLE_ITEM_COST = 4.0
_TEXT_SOURCES = {"auto": 0.0, "own": 1.5, "text": 3.0}

# Named fields are quick and can be edited, which is worth a teaser or an author here and there.
_DETAILS_GOOD_ENOUGH = 0.9

Fingerprints = dict[tuple[object, ...], tuple[object, ...]]


class Finding(NamedTuple):
    value: Any
    node: Node | None
    attribute: str | None = None


def fit_fields(stories: list[CardItem], runs: list[Run], context: PageContext) -> dict[str, Field]:
    step = len(stories) // _MOST_STORIES + 1
    fields: dict[str, Field] = {}
    for name in FIELD_NAMES:
        findings = [_finding(name, story) for story in stories[::step]]
        fitting = _Fitting(name, findings, runs[::step], context)
        if name == "link" and fields and not fitting.misses(with_link(fields)["link"]):
            continue
        if field := fitting.best():
            fields[name] = field
    return fields


def _finding(name: str, story: CardItem) -> Finding:
    """What the card itself shows. The draft also has what was filled in from elsewhere."""
    draft, card, date_span = story.draft, story.card, story.date_span
    if name == "title":
        return Finding(draft.title, card.title.node if card.title else card.link.node)
    if name == "link":
        return Finding(draft.link, card.link.node)
    if name == "date" and date_span:
        return Finding(_day_key(ShownDate(date_span.match, "")), date_span.node, date_span.attribute)
    if name == "description" and story.teaser:
        return Finding(details.shortened(story.teaser.text), story.teaser.node)
    if name == "image" and story.image:
        return Finding(draft.image, story.image)
    if name == "author" and story.authors:
        return Finding(draft.author, story.authors[0].node)
    if name == "categories" and story.categories:
        return Finding(draft.categories, story.categories[0].node)
    return Finding(None, None)


def _day_key(shown: ShownDate | None) -> object:
    return shown and (shown.match.readings, shown.match.clock, shown.match.zone, shown.match.moment)


class _Fitting:
    def __init__(self, name: str, findings: list[Finding], runs: list[Run], context: PageContext) -> None:
        self._name = name
        self._findings = findings
        self._runs = runs
        self._root = context.root
        self._has_headings = name == "date" and any(
            finding.node and not {finding.node.element, *ancestors_of(finding.node.element)}.intersection(run)
            for finding, run in zip(findings, runs, strict=True)
        )
        read = getattr(FieldReader(context.page, context.dates), name)
        self._read: Callable[..., Any] = (lambda *given: _day_key(read(*given))) if name == "date" else read

    def best(self) -> Field | None:
        found = [at for at, finding in enumerate(self._findings) if finding.value]
        if not found:
            return None
        best, misses = self._improve(None, found, found, lambda field: field)
        # Cards of one list may keep a field in two places.
        if (first := best) and misses and first.place == "inside" and first.selector:
            best, misses = self._improve(best, misses, misses, lambda other: _either(first, other))
        is_needed = self._name in ("title", "link", "date")
        return best if is_needed or len(misses) <= (1 - _LEAST_AGREEMENT) * len(found) else None

    def _improve(
        self, best: Field | None, misses: list[int], sources: list[int], make: Callable[[Field], Field | None]
    ) -> tuple[Field | None, list[int]]:
        costs: dict[Field, tuple[float, int]] = {}
        for at in sources[:: len(sources) // _MOST_SOURCES + 1]:
            costs |= {
                field: (cost, at) for field, cost in self._candidates(self._findings[at], self._runs[at])
            }
        for candidate, (_, at) in sorted(costs.items(), key=lambda pair: pair[1]):
            field = make(candidate) if self._gives(candidate, at) else None
            if field and len(own := self.misses(field, len(misses))) < len(misses):
                best, misses = field, own
                if not misses:
                    break
        return best, misses

    def misses(self, field: Field, enough: int = 1) -> list[int]:
        """The positions of the stories that `field` gets wrong, up to `enough` of them."""
        misses = []
        for at, (finding, matches) in enumerate(
            zip(self._findings, find_field(self._runs, field, self._root), strict=True)
        ):
            if (self._read(matches, field) or None) != (finding.value or None):
                misses.append(at)
                if len(misses) >= enough:
                    break
        return misses

    def _gives(self, field: Field, at: int) -> bool:
        [matches] = find_field([self._runs[at]], field, self._root)
        return bool(self._read(matches, field) == self._findings[at].value)

    def _candidates(self, finding: Finding, run: Run) -> Iterator[tuple[Field, float]]:
        if finding.node is None:
            return
        for element, distance in self._around(finding.node.element):
            line = [element, *ancestors_of(element)]
            top = next((at for at, above in enumerate(line) if above in run), None)
            if top is None and (self._name != "date" or len(element.text.strip()) > _LONGEST_HEADING):
                continue
            selectors = _selectors(line[: 4 if top is None else top + 1], is_within=top is not None)
            is_whole = top == 0 and element is not finding.node.element
            for form, extra in self._forms(element, finding, is_within=top is not None):
                for selector, cost in selectors.items():
                    yield (
                        replace(form, selector=selector),
                        cost + extra + distance + is_whole * _WHOLE_ITEM_COST,
                    )

    def _around(self, element: Element) -> Iterator[tuple[Element, float]]:
        """The element, and those near it that may name the field better."""
        yield element, 0
        if self._name == "link":
            yield from ((inner, 1) for inner in element.select("a[href], a[name], [id]")[:2])
        if self._name in ("title", "date", "description"):
            yield from ((child, 2) for child in element.select(":scope > *")[:3])
        if self._name == "title":
            yield from ((image, 3) for image in element.select("img[alt]")[:1])
        for level, above in enumerate(ancestors_of(element)[: 1 if self._name == "image" else 2], 1):
            yield above, 0.4 * level + (self._name in ("link", "image"))

    def _forms(self, element: Element, finding: Finding, *, is_within: bool) -> Iterator[tuple[Field, float]]:
        sources = {"auto": 0.0} if self._name in ("link", "image") else dict(_TEXT_SOURCES)
        if self._name in ("title", "date", "description"):
            sources["tail"] = 4.0
        if self._name == "title":
            sources |= {f"attr:{name}": 2.0 for name in ("title", "aria-label") if element.attr(name)}
        if self._name == "date":
            sources |= {"content": 1.0} | ({f"attr:{finding.attribute}": 0.5} if finding.attribute else {})
        if self._name == "link":
            sources |= {
                f"attr:{name}": 1.0 for name in ("data-href", "data-url", "data-link") if element.attr(name)
            }
            for name in ("id", "name"):
                if element.attr(name):
                    yield Field(source=f"attr:{name}", template="#{}"), 1.0
        for source, cost in sources.items():
            if is_within:
                yield Field(source=source), cost
            if self._has_headings:
                yield Field(source=source, place="above"), cost + 5
            if not is_within:
                yield Field(source=source, place="below"), cost + 6


def _selectors(line: list[Element], *, is_within: bool) -> Names:
    """For the first of `line`, whose ancestors follow, up to the item if it is within one."""
    element = line[0]
    own = dict(cheapest(names_of(element), 4)) | dict([next(iter(names_of(element).items()))])
    own = {name: cost for name, cost in own.items() if name[0] != "#"}
    if is_within and len(line) == 1:
        return {"": 1.0} | {name: cost + 1 for name, cost in own.items()}
    # The first link of a card is its story's only until the site puts another before it.
    own = {name: cost + 1.5 * (name == "a") for name, cost in own.items()}
    selectors = own | {by_position(element): POSITION_COST}
    inner = line[1:-1] if is_within else line[1:]
    for level, above in enumerate(inner[:3], 1):
        names = [*cheapest(names_of(above), 2), (by_position(above), POSITION_COST)]
        for outer, outer_cost in (pair for pair in names if pair[0][0] != "#" or not is_within):
            for name, cost in own.items():
                plain = 0.4 if name == "a" or name == element.tag == "p" else cost
                selectors[f"{outer} {name}"] = outer_cost + plain + 0.2 * level
                if level == 1:
                    selectors[f"{outer} > {name}"] = outer_cost + plain + 1
            if level == 1:
                selectors[f"{outer} > {by_position(element)}"] = outer_cost + POSITION_COST
    if is_within and len(line) == 2:
        selectors |= {f":scope > {name}": cost + 2 for name, cost in own.items()}
        selectors[f":scope > {by_position(element)}"] = POSITION_COST + 1
    return selectors


def _either(first: Field, other: Field) -> Field | None:
    if not other.selector or replace(other, selector=first.selector) != first:
        return None
    return replace(first, selector=f"{first.selector}, {other.selector}")


def derive_spec(found: Analysis | DataList, subject: Subject, options: ReadOptions) -> Spec:
    """The first form of spec that gives the same items, or else the one that comes closest."""
    source = notes_on(subject)
    if isinstance(found, Analysis) and found.data:
        found = found.data
    if isinstance(found, DataList):
        return Spec(lists=(_data_list(found),), source=source)
    wanted = _fingerprints(found.drafts, subject.url)
    best, best_fit = None, (False, -1.0, 0.0)
    for lists in _forms(found):
        spec = Spec(lists=tuple(lists), source=source, language=found.page_index.language)
        fit = _fit(wanted, _fingerprints(apply_spec(spec, subject, options).drafts, subject.url))
        if fit > best_fit:
            best, best_fit = spec, fit
        if fit >= (True, 1, _DETAILS_GOOD_ENOUGH):
            break
    assert best is not None
    return best


def sketch_spec(found: Analysis | DataList, subject: Subject) -> Spec:
    """A spec that only says where the links are. It takes a fraction of the time, and is not tried out."""
    source = notes_on(subject)
    if isinstance(found, Analysis) and found.data:
        found = found.data
    if isinstance(found, DataList):
        return Spec(lists=(_data_list(found),), source=source)
    exclude = STRAYS if found.strategy == "links" else None
    lists = _inferred_lists(_heads(found), found.page_index, exclude)
    return Spec(lists=tuple(lists), source=source, language=found.page_index.language)


def is_sketch_of(spec: Spec, analysis: Analysis) -> bool:
    """Whether `spec` selects the very links that the analysis took, which is told without reading them."""
    if not all(each.infer for each in spec.lists):
        return False
    root, heads = root_of(analysis.page_index.page), _heads_by_anchor(analysis.page_index)
    matches = (match for each in spec.lists for match in select_elements(root, each.items.selector))
    return {heads.get(match, match) for match in matches} == {
        head for own in _heads(analysis) for head in own
    }


def groups_selected_by(spec: Spec, groups: list[Group], page_index: PageIndex) -> list[Group]:
    """The group that each list of a sketch selects. None at all unless every list selects just one."""
    root, heads = root_of(page_index.page), _heads_by_anchor(page_index)
    by_heads = {frozenset(link.node.element for link in group.links): group for group in groups}
    matches = (select_elements(root, each.items.selector) for each in spec.lists)
    selected = [frozenset(heads.get(match, match) for match in own) for own in matches]
    return [by_heads[own] for own in selected] if by_heads.keys() >= set(selected) else []


def can_be_selected(group: Group, page_index: PageIndex) -> bool:
    """Whether some selector matches the group's links and no others."""
    heads = [link.node.element for link in group.links]
    return not _locate_heads(heads, _heads_by_anchor(page_index), root_of(page_index.page))[1]


def notes_on(subject: Subject) -> dict[str, str]:
    """Specs are passed around, so the address loses its secrets."""
    return {"url": redact(subject.url)}


def _fingerprints(drafts: list[Draft], url: str) -> Fingerprints:
    """For each item, what must be the same, and the details that should be."""
    return {
        (item["link"], item["unique_id"], item["title"], item["pubdate"]): (
            item["description"],
            item["image"],
            item.get("author"),
            item.get("categories"),
        )
        for item in finish_items(drafts, url)
    }


def _fit(wanted: Fingerprints, got: Fingerprints) -> tuple[bool, float, float]:
    """Whether the links are the same, then how alike the items are, and then their details."""
    same = SequenceMatcher(None, list(wanted), list(got), autojunk=False).ratio()
    detailed = sum(got.get(key) == details for key, details in wanted.items()) / max(len(wanted), 1)
    return {key[0] for key in wanted} == {key[0] for key in got}, same, detailed


def _data_list(data: DataList) -> ListSpec:
    if not (recipe := data.recipe):
        return ListSpec(Items(data=data.strategy))
    fields = {name: Field(path) for name, path in recipe.fields.items()}
    if recipe.link_template:
        fields["link"] = Field(template=recipe.link_template)
    return ListSpec(Items(data=recipe.source or RESPONSE, path=recipe.items), fields)


def _forms(analysis: Analysis) -> Iterator[list[ListSpec]]:
    """Best first: every field named, then only the links, with the rest inferred."""
    page_index = analysis.page_index
    context = PageContext(page_index.page, page_index.options)
    taken = {id(draft) for draft in analysis.drafts}
    lists = [stories for stories in analysis.lists if any(id(story.draft) in taken for story in stories)]
    named = [_named_list(stories, context) for stories in lists]
    if len(merged := _merged(named)) < len(named):
        yield merged
    yield named
    yield _inferred_lists(_story_heads(analysis), page_index)
    if analysis.strategy == "links" and analysis.choice:
        yield _inferred_lists(_heads(analysis), page_index, STRAYS)


def _story_heads(analysis: Analysis) -> list[list[Element]]:
    return [[story.card.link.node.element for story in stories] for stories in analysis.lists]


def _heads(analysis: Analysis) -> list[list[Element]]:
    """For each list, the element that heads each of its cards, strays too."""
    if analysis.strategy == "links" and analysis.choice:
        return [[link.node.element for link in group.links] for group in analysis.choice.members]
    return _story_heads(analysis)


def _heads_by_anchor(page_index: PageIndex) -> dict[Element, Element]:
    return {anchor.element: link.node.element for link in page_index.links for anchor in link.anchors}


def _inferred_lists(
    lists: list[list[Element]], page_index: PageIndex, exclude: str | None = None
) -> list[ListSpec]:
    anchors, root = _heads_by_anchor(page_index), root_of(page_index.page)
    selectors = (_locate_heads(heads, anchors, root)[0] for heads in lists)
    return [ListSpec(Items(selector=selector, exclude=exclude), infer=True) for selector in selectors]


def _locate_heads(heads: list[Element], anchors: dict[Element, Element], root: Element) -> tuple[str, int]:
    own = set(heads)
    return locate(heads, root, lambda element: anchors.get(element) not in own)


def _named_list(stories: list[CardItem], context: PageContext) -> ListSpec:
    elements = [node.element for node in _item_nodes(stories)]
    starts = set(elements)
    is_flat = 2 * sum(map(_runs_on, stories)) > len(stories)

    def run_of(element: Element) -> Run:
        return with_siblings(element, starts) if is_flat else [element]

    fields = fit_fields(stories, [run_of(element) for element in elements], context)
    reader = FieldReader(context.page, context.dates)

    def is_rival(element: Element) -> bool:
        """An element without a title gives no item, so matching it does no harm."""
        title = fields.get("title")
        return is_flat or not title or bool(reader.title(find_field([[element]], title, element)[0], title))

    selector, _ = locate(elements, context.root, is_rival)
    items = Items(selector=selector, group="siblings" if is_flat else None)
    return ListSpec(items, fields, infer="title" not in fields)


def _runs_on(story: CardItem) -> bool:
    """Whether a field of the story stands in the siblings after its card's element."""
    node = story.card.node
    places = [part.node for part in (story.card.title, story.teaser) if part]
    places += [story.date_span.node] if story.date_span else []
    return any(place.index >= node.end for place in places)


def _item_nodes(stories: list[CardItem]) -> list[Node]:
    """A like ancestor of each link. Cards are as wide as they can be, so a row's only card is the row."""
    lines = [_line(story.card.link.node, story.card.node) for story in stories]
    level = min(map(len, lines)) - 1
    if len(stories) == 1:
        [story], [line] = stories, lines
        parts = [story.card.title, story.teaser, story.date_span, *story.authors, *story.categories]
        places = [part.node for part in parts if part] + ([story.image] if story.image else [])
        level = next((at for at, node in enumerate(line) if at and all(map(node.holds, places))), level)
    return [line[level] for line in lines]


def _line(node: Node, top: Node) -> list[Node]:
    line = [node]
    while node is not top and node.parent and top.holds(node.parent):
        line.append(node := node.parent)
    return line


def _merged(lists: list[ListSpec]) -> list[ListSpec]:
    """Lists whose fields do not contradict each other are one list with several selectors."""
    merged: list[ListSpec] = []
    for each in lists:
        for at, earlier in enumerate(merged):
            agree = all(earlier.fields.get(name, field) == field for name, field in each.fields.items())
            if agree and (earlier.items.group, earlier.infer) == (each.items.group, each.infer):
                selectors = dict.fromkeys([earlier.items.selector, each.items.selector])
                items = replace(earlier.items, selector=", ".join(selectors))
                merged[at] = replace(earlier, items=items, fields=earlier.fields | each.fields)
                break
        else:
            merged.append(each)
    return merged
