"""What a page's data says about the stories that its markup lists."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import islice
from typing import Any
from urllib.parse import unquote

from feedwright.dates import DateReader
from feedwright.extraction.embedded.fields import choose_fields, find_tables, language_of
from feedwright.extraction.embedded.recipe import DataRow, Path, is_address_part, read_rows, value_at
from feedwright.extraction.embedded.schema import SchemaReader
from feedwright.extraction.embedded.states import page_states
from feedwright.extraction.embedded.vocabulary import Role, is_modification
from feedwright.model.feed import Draft
from feedwright.model.links import clean_link
from feedwright.page import Page
from feedwright.page.structured import json_ld_objects

_PARTS = re.compile(r"[/?&=#]|\.(?:s?html?|php|aspx?|cms)\b")
_NUMBER = re.compile(r"\d{5,}")
_IDENTIFYING: tuple[Role, ...] = ("link", "slug", "id")
_SHORTEST_NAME = 4
_MOST_PROBES = 8
_MOST_NAMES = 100
_LONG_SCRIPT = 4000


def facts_by_link(page: Page, dates: DateReader, links: Collection[str], *, deep: bool) -> dict[str, Draft]:
    """A draft for each of `links` that JSON-LD or, if `deep`, embedded state knows."""
    objects = json_ld_objects(page)
    if not objects and not deep:
        return {}
    finder = _LinkFinder(links)
    facts: dict[str, Draft] = {}
    modified: list[Draft] = []
    if objects:
        reader = SchemaReader(objects, page)
        matched = ((finder.by_address(link), story) for link, story in reader.stories().items())
        stories = {
            link: story for link, story in matched if link and ("headline" in story or "name" in story)
        }
        for (link, story), draft in zip(stories.items(), reader.drafts(stories, dates), strict=True):
            is_published = story.get("datePublished") or story.get("dateCreated")
            _add(facts, link, draft, None if is_published else modified)
    if deep and (undated := {link for link in links if link not in facts or not facts[link].pubdate}):
        for draft, is_modified in _state_drafts(page, dates, finder, undated):
            _add(facts, draft.link or "", draft, modified if is_modified else None)
    for draft in modified:
        if (known := facts[draft.link or ""]).pubdate is None:
            known.pubdate, known.date_text = draft.pubdate, draft.date_text
    return facts


def _add(facts: dict[str, Draft], link: str, draft: Draft, postponed: list[Draft] | None) -> None:
    """Fill the gaps in what is known. A draft whose date is that of a change waits in `postponed`."""
    known = facts.setdefault(link, Draft(title="", link=link))
    known.title = known.title or draft.title
    known.description = known.description or draft.description
    known.image = known.image or draft.image
    known.author = known.author or draft.author
    known.categories = known.categories or draft.categories
    if postponed is not None:
        postponed.append(draft)
    elif known.pubdate is None:
        known.pubdate, known.date_text = draft.pubdate, draft.date_text


def _state_drafts(
    page: Page, dates: DateReader, finder: _LinkFinder, undated: set[str]
) -> Iterator[tuple[Draft, bool]]:
    """Drafts for `undated` links, each with whether its date is only that of a change."""
    for roots in page_states(page, finder.is_mentioned_in).values():
        for table in find_tables(roots, skips_other_lists=False):
            fields = choose_fields(table, language_of(page))
            records = {finder.of_record(record, fields): record for record in reversed(table.records)}
            rows = [DataRow(record, link) for link, record in records.items() if link in undated]
            is_modified = bool(is_modification("".join(fields.get("date", ()))))
            for draft in read_rows(
                rows, {str(role): path for role, path in fields.items()}, page.base_url, dates
            ):
                yield draft, is_modified
                if draft.pubdate and not is_modified:
                    undated.discard(draft.link or "")
            if not undated:
                return


class _LinkFinder:
    """Finds a listed link by its path, since data may name another host, or by a part that it alone has."""

    def __init__(self, links: Collection[str]) -> None:
        # The same path on two hosts names two stories, and a path alone cannot tell which is meant.
        paths = {link: _path(link) for link in links}
        counts = Counter(paths.values())
        self._by_path = {path: link for link, path in paths.items() if path and counts[path] == 1}

    def by_address(self, address: str) -> str | None:
        path = _path(address)
        if link := self._by_path.get(path):
            return link
        name = _last_part(path)
        return self._by_part.get(name) if "?" not in path and name.count("-") > 1 else None

    def of_record(self, record: Any, fields: dict[Role, Path]) -> str | None:
        for role in _IDENTIFYING:
            value = value_at(record, fields[role]) if role in fields else None
            name = str(value) if type(value) is int else value
            if is_address_part(name):
                link = self.by_address(name) if role == "link" else self._by_part.get(_last_part(name))
                if link:
                    return link
        return None

    def is_mentioned_in(self, text: str) -> bool:
        # A long script that holds the list holds most of it, so a few names are enough to look for.
        step = 1 if len(text) < _LONG_SCRIPT else len(self._names) // _MOST_PROBES + 1
        return any(name in text for names in self._names[::step] for name in names)

    @cached_property
    def _names(self) -> list[list[str]]:
        """For each link, the slug or number by which a script would know it."""
        slugs = [max(_PARTS.split(path)[-3:], key=len) for path in islice(self._by_path, _MOST_NAMES)]
        return [[slug, *_NUMBER.findall(slug)[-1:]] for slug in slugs if len(slug) >= _SHORTEST_NAME]

    @cached_property
    def _by_part(self) -> dict[str, str | None]:
        links: dict[str, str | None] = {}
        for path, link in self._by_path.items():
            for part in {*_PARTS.split(path), *_NUMBER.findall(path)}:
                if len(part) >= _SHORTEST_NAME:
                    links[part] = None if part in links else link
        return links


def _path(address: str) -> str:
    address = clean_link(address)
    if address.startswith(("http:", "https:", "//")):
        address = address.partition("//")[2].partition("/")[2]
    return unquote(address).replace("/?", "?").strip("/")


def _last_part(text: str) -> str:
    return next((part for part in reversed(_PARTS.split(unquote(text))) if part), "")
