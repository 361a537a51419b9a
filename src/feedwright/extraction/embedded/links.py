"""The address of a record that has only a slug or an id, from what the page shows of its addresses."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from feedwright.extraction.embedded.fields import leaves
from feedwright.extraction.embedded.recipe import (
    Path,
    fill_template,
    format_path,
    placeholder_value,
    value_at,
)
from feedwright.extraction.embedded.vocabulary import Role
from feedwright.model.links import resolve_link
from feedwright.page import Page

_DATE_FORMS = ("/{$year}/{$month}/{$day}/", "/{$year}/{$month}/", "/{$year}/{$short_month}/", "/{$year}/")
_SAMPLE = 30
_MOST_LINKS = 3000
_SEPARATORS = re.compile(r"([/?&=#]|\.(?:s?html?|php|aspx?)\b)")
_PAGING = re.compile(r"/(?:page/\d+/?|index\.\w+)?$|\.\w{2,5}$")
_API_PART = re.compile(r"/(?:api|rest|json|v\d+|public|list|latest|all|index)(?=/|$)|\.json$")
_ROUTE_BEFORE = re.compile(
    r"""["'`]((?:https?:/)?[\w.-]*+[/?][\w./?&=-]*?)(?:\[(?:\.\.\.)?|:|\$?\{\{?\s*[\w.]*?|["']\s*\+\s*[\w.\[\]]*?)$"""
)
_ROUTE_AFTER = re.compile(r"""(?:\]|\s*\}\}?|\s*\+\s*["'])?(/(?=["'`])|\.s?html?)?""")
_NOT_A_STORY_ROUTE = re.compile(
    r"/(?:api|_next|static|assets|images?|tags?|categor\w+|authors?|users?|products?)/"
)


class Linking(NamedTuple):
    template: str | None
    """None where the records hold their own address, or nothing to make one from."""
    certainty: float


class Linker:
    def __init__(self, url: str, page: Page | None = None) -> None:
        self.url = url
        self.page = page
        self._routes = cache(self._find_routes)

    def linking(self, records: list[Any], fields: dict[Role, Path]) -> Linking:
        sample = records[:_SAMPLE]
        if "link" in fields:
            return self._own_address(sample, fields)
        keys = [fields[role] for role in ("slug", "id") if role in fields]
        if not keys:
            return Linking(None, 0.6)
        for key in keys:
            if template := self._from_links(sample, key, fields):
                return Linking(template, 1)
        for key in keys:
            if template := self._from_routes(key):
                return Linking(template, 0.85)
        return self._guess(sample, keys)

    def _own_address(self, records: list[Any], fields: dict[Role, Path]) -> Linking:
        path = fields["link"]
        value = next((found for record in records if isinstance(found := value_at(record, path), str)), "/")
        if value.startswith(("http:", "https:", "/", ".", "?")):
            return Linking(None, 1)
        # A router reads "news/x" from the root, where a browser would read it from the page's folder.
        first, slash, _ = value.partition("/")
        if slash and "?" not in value and f"{urlsplit(self.url).path}/".startswith(f"/{first}/"):
            return Linking(f"/{{{format_path(path)}}}", 0.9)
        return Linking(None, 0.9)

    @cached_property
    def _links(self) -> list[str]:
        if not self.page:
            return []
        hrefs = dict.fromkeys(
            link.attr("href") or "" for link in self.page.document.select("a[href]")[:_MOST_LINKS]
        )
        return [link for href in hrefs if len(href) < 500 and (link := self.page.resolve(href))]

    @cached_property
    def _links_by_part(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for link in self._links:
            for part in _SEPARATORS.split(link)[6::2]:
                index[unquote(part)].append(link)
        return index

    def _from_links(self, records: list[Any], key: Path, fields: dict[Role, Path]) -> str | None:
        """The template that explains most of the links that the page has to these records."""
        votes: Counter[str] = Counter()
        for record in records:
            value = unquote(placeholder_value(record, format_path(key), None) or "")
            date = value_at(record, fields["date"]) if "date" in fields else None
            for link in self._links_by_part.get(value.rpartition("/")[2], [])[:3] if value else []:
                # A short number is as likely that of a page.
                votes[self._generalised(link, record, key, date)] += 2 if len(value) > 3 else 1
        if short := [each for each in votes if "{$short_month}" in each]:
            # From October on both forms of the month look alike.
            votes[short[0]] += votes.pop(short[0].replace("short_", ""), 0)
        template, count = next(iter(votes.most_common(1)), ("", 0))
        return template if count >= 2 and "{" in template and not re.search(r"page[/=]\{", template) else None

    def _generalised(self, link: str, record: Any, key: Path, date: Any) -> str:
        names = [format_path(path) for path, value in leaves(record) if len(str(value)) < 200]
        values = {unquote(placeholder_value(record, name, None) or ""): name for name in reversed(names)}
        own = placeholder_value(record, format_path(key), None) or ""
        values[unquote(own)] = format_path(key)
        if "/" in own:
            link = link.replace(own, f"{{{format_path(key)}}}")
        for form in _DATE_FORMS:
            if spelled := fill_template(form, record, date):
                link = link.replace(spelled, form)
        parts = _SEPARATORS.split(link)
        shared = set(_SEPARATORS.split(self.url))
        for index in range(6, len(parts), 2):
            if parts[index] and parts[index] not in shared and (name := values.get(unquote(parts[index]))):
                parts[index] = f"{{{name}}}"
        return "".join(parts)

    def _from_routes(self, key: Path) -> str | None:
        """A route in the page's code: `/a/[slug]`, `/a/:slug`, `/a/${post.slug}`, `"?id=" + row.id`."""
        name = next((step for step in reversed(key) if step != "current"), "")
        prefixes = [
            (prefix, suffix) for prefix, suffix in self._routes(name) if not _NOT_A_STORY_ROUTE.search(prefix)
        ]
        if not self.page or not prefixes:
            return None
        section = _section(self.url)
        own = [route for route in prefixes if section and f"{section}/" in route[0]]
        if not own and len(prefixes) > 1:
            return None
        prefix, suffix = (own or prefixes)[0]
        link = self.page.resolve(f"{prefix}_")
        return link and f"{link[:-1]}{{{format_path(key)}}}{suffix}"

    def _find_routes(self, name: str) -> list[tuple[str, str]]:
        return list(dict.fromkeys(self._route_mentions(name)))

    def _route_mentions(self, name: str) -> Iterator[tuple[str, str]]:
        source = self.page.source if self.page else ""
        for count, found in enumerate(
            re.finditer(rf"{re.escape(name)}(?<=[.\[:{{ ]{re.escape(name)})\b(?!=)", source)
        ):
            if count > 300:
                return
            if before := _ROUTE_BEFORE.search(source[max(0, found.start() - 120) : found.start()]):
                after = _ROUTE_AFTER.match(source, found.end())
                yield before[1], (after and after[1]) or ""

    def _guess(self, records: list[Any], keys: list[Path]) -> Linking:
        key, names = keys[0], [f"{{{format_path(each)}}}" for each in keys]
        first = next((value for record in records if (value := value_at(record, key))), "")
        section = _section(self.url)
        if not self.page:
            if isinstance(records[0], dict) and "posts_count" in records[0] and len(keys) == 2:
                # Discourse, which many forums run, has one form of address.
                forum = re.sub(r"/(?:c|tags?)/.*|/[^/]*$", "", urlsplit(self.url).path)
                return Linking(f"{forum}/t/{names[0]}/{names[1]}", 1)
            section = _API_PART.sub("", section)
        if isinstance(first, str) and (
            first.startswith("/") or f"/{first}".startswith(f"{section or '//'}/")
        ):
            return Linking(f"/{names[0]}", 0.9)
        # Stories beneath the listing's own path are the convention, and a link of that form confirms it.
        prefix = resolve_link(self.url, f"{section}/") or ""
        sibling = re.compile(rf"{re.escape(prefix)}\w+(?:-\w+){{2,}}/?").fullmatch
        if isinstance(first, str) and (seen := next(filter(sibling, self._links), None)):
            return Linking(f"{section}/{names[0]}{'/' * seen.endswith('/')}", 0.85)
        slash = "/" * (bool(section) and urlsplit(self.url).path.endswith("/"))
        return Linking(f"{section}/{names[0]}{slash}", 0.65 if section and isinstance(first, str) else 0.5)


def _section(url: str) -> str:
    path = _PAGING.sub("", urlsplit(url).path).replace("{", "%7B")
    return "/" + path.strip("/") if path.strip("/") else ""
