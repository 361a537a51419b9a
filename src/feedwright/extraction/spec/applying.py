"""Reading a page, or a JSON response, with a spec."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from feedwright.dates import DateReader
from feedwright.extraction.embedded import JsonRecipe, data_lists, read_page_recipe, read_response_recipe
from feedwright.extraction.embedded.lists import next_of_response
from feedwright.extraction.embedded.recipe import parse_path, value_at
from feedwright.extraction.embedded.states import decode_state
from feedwright.extraction.listing.gaps import fill_gaps
from feedwright.extraction.listing.hints import cards_of_lists, links_by_place
from feedwright.extraction.listing.index import PageIndex
from feedwright.extraction.listing.items import CardItem, read_stories, without_strays
from feedwright.extraction.listing.phrases import is_link_filler
from feedwright.extraction.outcome import JsonResponse, Subject
from feedwright.extraction.spec.model import (
    EVERY_LINK,
    FIELD_NAMES,
    NEWSWORKER_VERSION,
    RESPONSE,
    STANDARDS,
    STRAYS,
    Items,
    ListSpec,
    Spec,
)
from feedwright.extraction.spec.rows import (
    FieldReader,
    OrderedDates,
    PageContext,
    Row,
    find_field,
    has_fields,
    link_fits,
    read_fields,
    readable_text,
    refined,
    rows_of,
    with_link,
)
from feedwright.extraction.spec.selectors import (
    Run,
    counts_on_libxml2,
    find_runs,
    in_page_order,
    libxml2_root,
)
from feedwright.model.feed import Draft
from feedwright.model.links import clean_link, join_link, resolve_link
from feedwright.model.options import ReadOptions
from feedwright.page import Page
from feedwright.page.folded import with_folded_markup


def infer_rows(lists: list[ListSpec], context: PageContext) -> list[list[Row]]:
    """The rows of each list. They are read together, so that no card reaches into a story of another."""
    page_index = PageIndex(context.page, context.options)
    page_index.dates = context.dates
    parts = [
        (at, runs) for at, spec in enumerate(lists) for runs in _like_runs(spec.items, context, page_index)
    ]
    found: list[list[Row]] = [[] for _ in lists]
    for (at, runs), cards in zip(parts, cards_of_lists([runs for _, runs in parts], page_index), strict=True):
        spec = lists[at]
        stories = read_stories(cards, page_index) if cards else []
        if spec.items.exclude == STRAYS:
            stories = without_strays(stories, page_index)
        if _takes_links(spec.items):
            _title_by_link_text(stories)
        rows = [_row(story) for story in stories]
        given = {run[0]: run for run in runs}
        cards_runs = [given.get(story.card.node.element, [story.card.node.element]) for story in stories]
        read_fields(rows, cards_runs, spec.fields, context)
        found[at] += rows or _plain_rows(runs, context)
    return [
        _once_each(rows) if _takes_links(spec.items) else rows
        for spec, rows in zip(lists, found, strict=True)
    ]


def _takes_links(items: Items) -> bool:
    return bool(items.link_pattern) and items.selector == EVERY_LINK


def _like_runs(items: Items, context: PageContext, page_index: PageIndex) -> list[list[Run]]:
    """The fields of a list are chosen by a vote, so links from all over the page are first sorted by place."""
    runs = find_runs(items, context.root)
    if not _takes_links(items):
        return [runs]
    base = context.page.base_url
    fitting = [
        run for run in runs if link_fits(join_link(base, run[0].attr("href") or ""), items.link_pattern)
    ]
    places = links_by_place([run[0] for run in fitting], page_index)
    return [[[link.node.element] for link in links] for links in places] or [fitting]


def _title_by_link_text(stories: list[CardItem]) -> None:
    for story in stories:
        link, title = story.card.link, story.card.title
        if link.text and not is_link_filler(link.text) and not (title and link.node.holds(title.node)):
            story.draft.title = link.text


def _row(story: CardItem) -> Row:
    return Row(story.draft, story.card.link.node.element, story.shown_date)


def _plain_rows(runs: list[Run], context: PageContext) -> list[Row]:
    """For items in a part of the page that the automatic reading passes over, such as a large menu."""
    rows = rows_of(runs)
    for row in rows:
        if anchor := row.element.closest("a[href]") or row.element.select_one("a[href]"):
            row.draft.title = " ".join(readable_text(anchor).split())
            row.draft.link = join_link(context.page.base_url, anchor.attr("href") or "")
    return rows


def _once_each(rows: list[Row]) -> list[Row]:
    firsts: dict[str | None, Row] = {}
    for row in rows:
        if row.draft.title:
            firsts.setdefault(row.draft.link, row)
    return list(firsts.values())


@dataclass(slots=True)
class Applied:
    drafts: list[Draft]
    language: str | None
    lists: list[list[Row]] = field(default_factory=list)
    """For each list in the markup, all that its selector matched, with a title or not."""
    next_url: str | None = None


def apply_spec(spec: Spec, subject: Subject, options: ReadOptions) -> Applied:
    options = replace(
        options,
        zone=ZoneInfo(spec.timezone) if spec.timezone else options.zone,
        language=options.language or spec.language,
    )
    if isinstance(subject, JsonResponse):
        language = options.language or options.header_language
        dates = OrderedDates(options, language, spec.date_order)
        drafts = _data_drafts(spec, subject, dates)
        return Applied(drafts, language, next_url=_next_response(spec, subject) if drafts else None)
    context = PageContext(subject, options, spec.date_order)
    if counts_on_libxml2(spec) and not any(each.infer for each in spec.lists):
        own_root, context.root = context.root, libxml2_root(subject)
        if (applied := _apply(spec, context)).drafts:
            return applied
        context.root = own_root
    applied = _apply(spec, context)
    if not applied.drafts and (unfolded := with_folded_markup(subject)):
        return _apply(spec, PageContext(unfolded, options, spec.date_order))
    return applied


def _apply(spec: Spec, context: PageContext) -> Applied:
    lists = [each for each in spec.lists if not each.items.data]
    inferring = [each for each in lists if each.infer]
    inferred = iter(infer_rows(inferring, context) if inferring else ())
    matched = [next(inferred) if each.infer else _read_rows(each, spec.version, context) for each in lists]
    kept = [_kept(own, each, spec.version) for own, each in zip(matched, lists, strict=True)]
    rows = kept[0] if len(kept) == 1 and not inferring else _joined(kept)
    if spec.version != NEWSWORKER_VERSION:
        fill_gaps(rows, context)
    drafts = [row.draft for row in rows] + _data_drafts(spec, context.page, context.dates)
    return Applied(drafts, context.language, matched, _next_url(spec, context))


def _read_rows(spec: ListSpec, version: int, context: PageContext) -> list[Row]:
    runs = find_runs(spec.items, context.root)
    rows = rows_of(runs)
    read_fields(rows, runs, spec.fields if version == NEWSWORKER_VERSION else with_link(spec.fields), context)
    if version == NEWSWORKER_VERSION:
        for row in rows:
            _complete_as_newsworker(row)
    return rows


def _complete_as_newsworker(row: Row) -> None:
    """It keeps an item that has only a link, which here needs some title."""
    draft = row.draft
    if not draft.title and (draft.link or draft.description):
        anchor = row.element.select_one("a[href]") or row.element
        draft.title = (
            " ".join(readable_text(anchor).split()) or draft.description or unquote(draft.link or "")
        )
    draft.description = draft.description or draft.title


def _kept(rows: list[Row], spec: ListSpec, version: int) -> list[Row]:
    names = ("date",) if version == NEWSWORKER_VERSION else FIELD_NAMES
    required = [name for name in names if name in spec.fields and spec.fields[name].required]
    pattern = spec.items.link_pattern
    if not required and not pattern:
        return [row for row in rows if row.draft.title]
    return [row for row in rows if has_fields(row.draft, required) and link_fits(row.draft.link, pattern)]


def _joined(lists: list[list[Row]]) -> list[Row]:
    """All rows in page order. A story that several lists show is taken from the first of them."""
    kept: list[Row] = []
    earlier: dict[str, Draft] = {}
    for rows in lists:
        links = [clean_link(row.draft.link or "") for row in rows]
        for row, link in zip(rows, links, strict=True):
            if link and link in earlier:
                earlier[link].fill_gaps(row.draft)
            else:
                kept.append(row)
        earlier = {link: row.draft for row, link in zip(rows[::-1], links[::-1], strict=True)} | earlier
    places = {element: at for at, element in enumerate(in_page_order([row.element for row in kept]))}
    return sorted(kept, key=lambda row: places[row.element])


def _data_drafts(spec: Spec, subject: Subject, dates: DateReader) -> list[Draft]:
    drafts = []
    for each in spec.lists:
        required = [name for name in FIELD_NAMES if name in each.fields and each.fields[name].required]
        for draft in _read_data(each, subject, dates) if each.items.data else ():
            _refine(draft, each)
            if has_fields(draft, required) and link_fits(draft.link, each.items.link_pattern):
                drafts.append(draft)
    return drafts


def _read_data(spec: ListSpec, subject: Subject, dates: DateReader) -> list[Draft]:
    source = spec.items.data or ""
    if source in STANDARDS:
        found = data_lists(subject, dates) if isinstance(subject, Page) else []
        return next((each.drafts for each in found if each.strategy == source), [])
    link = spec.fields.get("link")
    recipe = JsonRecipe(
        source=source,
        items=spec.items.path,
        fields={
            name: own.selector for name, own in spec.fields.items() if name in FIELD_NAMES and own.selector
        },
        link_template=link.template.replace("{}", f"{{{link.selector}}}") if link and link.template else None,
    )
    if isinstance(subject, Page):
        return read_page_recipe(recipe, subject, dates)
    return read_response_recipe(recipe, subject.content, subject.url, dates) if source == RESPONSE else []


def _refine(draft: Draft, spec: ListSpec) -> None:
    for name in ("title", "link", "description", "image", "author"):
        if (own := spec.fields.get(name)) and own.regex:
            setattr(draft, name, refined(getattr(draft, name) or "", replace(own, template=None)) or None)


def _next_url(spec: Spec, context: PageContext) -> str | None:
    if spec.next is None or spec.lists[0].items.data == RESPONSE:
        return None
    [matches] = find_field([[context.root]], spec.next, context.root)
    link = FieldReader(context.page, context.dates).link(matches, spec.next)
    address = link and context.page.resolve(link)
    return address if address != context.page.url else None


def _next_response(spec: Spec, response: JsonResponse) -> str | None:
    root = decode_state(response.content.decode("utf-8-sig", errors="replace"))
    if spec.next is None:
        return next_of_response(root, response.url) if isinstance(root, dict | list) else None
    value = value_at(root, parse_path(spec.next.selector))
    text = refined(str(value), spec.next) if type(value) in (str, int) else ""
    return resolve_link(response.url, text) if text else None
