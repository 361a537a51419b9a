"""Every list of stories in a page's data or in a JSON response."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, urlencode

from feedwright.dates import DateReader
from feedwright.extraction.embedded import vocabulary as words
from feedwright.extraction.embedded.fields import Table, choose_fields, find_tables, language_of
from feedwright.extraction.embedded.links import Linker
from feedwright.extraction.embedded.recipe import (
    EVERY,
    DataList,
    JsonRecipe,
    Strategy,
    apply_recipe,
    format_path,
    value_at,
)
from feedwright.extraction.embedded.schema import (
    SchemaReader,
    are_neighbours,
    is_single_subject,
    is_story_link,
    is_story_type,
    link_key,
    microdata_objects,
    microformat_objects,
    news_likeness,
)
from feedwright.extraction.embedded.states import decode_state, page_states
from feedwright.extraction.embedded.vocabulary import may_hold_stories, plain
from feedwright.model.feed import Draft
from feedwright.model.links import resolve_link
from feedwright.page import Page
from feedwright.page.structured import JsonObject, json_ld_objects

# Below this a list is no news, however sure its links are.
LEAST_LIKENESS = 0.47
_CONFIRMED = 0.8
_MOST_TABLES = 60
# A list is judged by its first records, and read in full only once it has passed.
_SAMPLE = 25

_is_next = re.compile(r"(?:odata)?next(?:page)?(?:url|link|href|uri)?|more\w*url|older(?:url)?").fullmatch
_is_paging = re.compile(
    r"links|meta|paging|pagination|pager|page(?:info)?|data|results?|response|\w+list"
).fullmatch
# The key that holds a cursor or a number, and the parameter that takes it back.
_PARAMETERS = {
    "after": "after",
    "nextpagetoken": "pageToken",
    "nextcursor": "cursor",
    "nextpage": "page",
    "nextoffset": "offset",
}
_MOST_SECTIONS = 20

# A page that declares its stories in a standard's terms says more than a key's name does.
_DECLARED_BONUS = 0.1
_SUREST = 0.98


class StateReader:
    """Finds the lists in the states of one page or response."""

    def __init__(self, linker: Linker, base_url: str, language: str, dates: DateReader) -> None:
        self._linker = linker
        self._base_url = base_url
        self._language = language
        self._dates = dates
        self._allowance = _MOST_TABLES

    def lists(self, source: str, roots: list[Any]) -> Iterator[DataList]:
        # A page's lead stories and its sections are separate lists of one kind of record.
        alike: dict[object, list[DataList]] = defaultdict(list)
        if words.is_other_list(plain(source)):
            return
        for table in sorted(find_tables(roots), key=lambda table: -len(table.records))[: self._allowance]:
            self._allowance -= 1
            if (found := self._read(source, roots, table)) and (recipe := found.recipe):
                shape = (recipe.link_template, *map(recipe.fields.get, ("title", "link", "date")))
                alike[shape].append(found)
        for lists in alike.values():
            yield self._joined(lists, roots)

    def _read(self, source: str, roots: list[Any], table: Table) -> DataList | None:
        place = source or self._base_url.partition("?")[0].rstrip("/").rpartition("/")[2].removesuffix(
            ".json"
        )
        names = [plain(name) for name in (place, *table.path, *table.owner) if name != EVERY]
        if _holds_things(names) or _sells(table) or not (fields := choose_fields(table, self._language)):
            return None
        records = [record for record in table.records if value_at(record, fields["title"])]
        linking = self._linker.linking(records, fields)
        recipe = JsonRecipe(
            source=source,
            items=(format_path(table.path),),
            fields={role: format_path(path) for role, path in fields.items() if role not in ("slug", "id")},
            link_template=linking.template,
        )
        drafts = apply_recipe(recipe, roots, self._base_url, self._dates, limit=_SAMPLE)
        likeness = news_likeness(drafts, is_named_news=any(map(words.is_news_list, names[-3:])))
        has_links = any(draft.link and link_key(draft.link) != link_key(self._base_url) for draft in drafts)
        if len(drafts) == 1 and not table.path:
            return None
        if likeness < LEAST_LIKENESS or not (has_links or _is_log(drafts)):
            return None
        return DataList(
            drafts=drafts,
            strategy="embedded-json" if source else "json",
            confidence=round(likeness * linking.certainty, 3),
            recipe=recipe,
            links_guessed=has_links and linking.certainty < _CONFIRMED,
        )

    def _joined(self, lists: list[DataList], roots: list[Any]) -> DataList:
        best = max(lists, key=lambda found: found.confidence)
        if not best.recipe:
            return best
        newest_first = sorted(lists, key=_newest, reverse=True)
        items = dict.fromkeys(path for found in newest_first if found.recipe for path in found.recipe.items)
        recipe = replace(best.recipe, items=tuple(items))
        drafts = apply_recipe(recipe, roots, self._base_url, self._dates)
        return replace(best, recipe=recipe, drafts=drafts) if len(drafts) > len(best.drafts) else best


def _newest(found: DataList) -> float:
    return max((draft.pubdate.timestamp() for draft in found.drafts if draft.pubdate), default=0)


def _is_log(drafts: list[Draft]) -> bool:
    """Entries without links are a list only where each has its date, as in a changelog."""
    return len(drafts) > 2 and all(draft.pubdate for draft in drafts)


def _holds_things(names: list[str]) -> bool:
    """The innermost name that says anything decides."""
    for name in reversed(names):
        if words.is_list_of_things(name):
            return True
        if words.is_news_list(name):
            break
    return False


def _sells(table: Table) -> bool:
    owners = (value_at(record, table.owner) for record in table.records[:3])
    return any(
        value and words.is_price(plain(key))
        for owner in owners
        if isinstance(owner, dict)
        for key, value in owner.items()
    )


def next_of_response(root: Any, url: str) -> str | None:
    sections = [root] if isinstance(root, dict) else []
    for section in sections:
        for key, value in section.items():
            name = plain(key)
            if (link := _named_link(name, value, url)) and link != url:
                return link
            if isinstance(value, dict) and _is_paging(name) and len(sections) < _MOST_SECTIONS:
                sections.append(value)
    return None


def _named_link(name: str, value: Any, url: str) -> str | None:
    if isinstance(value, dict):
        value = value.get("href") or value.get("url")
    if _is_next(name) and isinstance(value, str) and value.startswith(("http", "/", "?")):
        link = resolve_link(url, value)
        return link and _in_same_format(link, url)
    if name in _PARAMETERS and value and type(value) in (str, int):
        address, _, query = url.partition("#")[0].partition("?")
        pairs = [pair for pair in parse_qsl(query, keep_blank_values=True) if pair[0] != _PARAMETERS[name]]
        return f"{address}?{urlencode([*pairs, (_PARAMETERS[name], value)], errors='replace')}"
    return None


def _in_same_format(link: str, url: str) -> str:
    """Rails applications such as Discourse name the HTML form of the next page."""
    address, mark, query = link.partition("?")
    return f"{address}.json{mark}{query}" if url.partition("?")[0] == f"{address}.json" else link


def data_lists(page: Page, dates: DateReader) -> list[DataList]:
    """Best first. None on the page of one story or product, whose lists are of related things."""
    if is_single_subject(page):
        return []
    found = [
        *_declared("json-ld", json_ld_objects(page), page, dates),
        *_declared("microdata", microdata_objects(page), page, dates),
        *_declared("microformats", microformat_objects(page), page, dates),
    ]
    reader = StateReader(Linker(page.url, page), page.base_url, language_of(page), dates)
    for source, roots in page_states(page, may_hold_stories).items():
        found += reader.lists(source, roots)
    return _ranked([each for each in found if not are_neighbours(each.drafts, page.url)])


def json_lists(content: bytes, url: str, dates: DateReader) -> list[DataList]:
    """Best first. None where the content is not JSON or holds no stories."""
    roots = _response_roots(content)
    found = _ranked(list(StateReader(Linker(url), url, "en", dates).lists("", roots)))
    return [replace(each, next_url=next_of_response(roots[0], url)) for each in found]


def read_page_recipe(recipe: JsonRecipe, page: Page, dates: DateReader) -> list[Draft]:
    """The list that `recipe` names in a page's embedded JSON. Empty where it is no longer there."""
    roots = page_states(page, bool).get(recipe.source, [])
    return apply_recipe(recipe, roots, page.base_url, dates)


def read_response_recipe(recipe: JsonRecipe, content: bytes, url: str, dates: DateReader) -> list[Draft]:
    """The list that `recipe` names in a JSON response. Empty where it is no longer there."""
    return apply_recipe(recipe, _response_roots(content), url, dates)


def _response_roots(content: bytes) -> list[Any]:
    text = content.decode(json.detect_encoding(content), errors="replace")
    # Some servers guard against inclusion as a script with a first line that is no JSON.
    root = decode_state(text.removeprefix(")]}'").removeprefix(","))
    return [root] if isinstance(root, dict | list) else []


def _declared(
    strategy: Strategy, objects: list[JsonObject], page: Page, dates: DateReader
) -> Iterator[DataList]:
    reader = SchemaReader(objects, page)
    stories = reader.stories()
    if len(stories) < 2:
        return
    drafts = reader.drafts(stories, dates)
    if not all(draft.title for draft in drafts):
        _title_from_links(drafts, page)
    drafts = [draft for draft in drafts if draft.title]
    is_typed = 2 * sum(map(is_story_type, stories.values())) > len(stories)
    is_linked = not is_typed and 2 * sum(is_story_link(draft.link or "") for draft in drafts) > len(drafts)
    likeness = news_likeness(drafts, is_named_news=is_typed or is_linked) + _DECLARED_BONUS * (1 + is_typed)
    if len(drafts) > 1 and likeness >= LEAST_LIKENESS:
        yield DataList(drafts=drafts, strategy=strategy, confidence=round(min(likeness, _SUREST), 3))


def _title_from_links(drafts: list[Draft], page: Page) -> None:
    """An ItemList may give only addresses, whose titles are then the texts of the page's links to them."""
    untitled = {link_key(draft.link or ""): draft for draft in drafts if not draft.title}
    for element in page.document.select("a[href]"):
        if draft := untitled.get(link_key(page.resolve(element.attr("href") or "") or "")):
            text = (element.select_one("h1,h2,h3,h4") or element).text
            draft.title = max(draft.title, " ".join(text[:500].split()), key=len)


def _ranked(found: list[DataList]) -> list[DataList]:
    """A short list that is as sure as a long one is a part of it, or a box beside it."""
    return sorted(found, key=lambda each: each.confidence + 0.015 * min(len(each.drafts), 20), reverse=True)
