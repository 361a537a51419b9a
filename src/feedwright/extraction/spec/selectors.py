"""Finding a spec's elements by CSS or XPath.

Some of newsworker's specs count on the tree of its parser, libxml2, which adds no `tbody` and repairs bad
nesting in its own way. They are applied to that tree.
"""

from __future__ import annotations

import re
from contextlib import suppress
from functools import lru_cache
from typing import Any, cast

from feedwright.extraction.spec.model import NEWSWORKER_VERSION, STRAYS, Items, Spec, SpecError
from feedwright.page import Element, Node, Page, Text

Run = list[Element]
"""The elements of one item."""

_LONGEST_SELECTOR = 4000
# The engine cannot be interrupted, and a search within a condition runs once for each element that is tested.
_XPATH_TOKEN = re.compile(
    r"""'[^']*'|"[^"]*"|[\[\]]|(?P<below>(?<!\.)\.//|descendant[-\w]*\s*::)"""
    r"|(?P<afar>//|\.\./|(?<=[\s\[(,|=<>])/|(?:following|preceding|ancestor|parent)[-\w]*\s*::)"
)
# How many conditions may enclose each kind of search.
_DEEPEST_SEARCH = {"below": 2, "afar": 1}


def is_xpath(selector: str) -> bool:
    return selector == "." or selector.startswith(("/", "./", "..", "("))


def select(scope: Element, selector: str) -> list[Any]:
    """Elements, or texts where XPath asks for them. CSS can match `scope` itself."""
    try:
        if not selector:
            return [scope]
        if is_xpath(selector):
            found = scope.xpath(selector)
            return found if isinstance(found, list) else [str(found)]
        below = scope.select(selector)
        return [scope, *below] if scope.matches(selector) else below
    except (ValueError, TypeError, RecursionError) as error:
        raise SpecError(f"The selector '{selector}' is not valid: {error}.") from None


def select_in_runs(runs: list[Run], selector: str) -> list[list[Any]]:
    """`select` for each item."""
    return [[found for element in run for found in select(element, selector)] for run in runs]


def select_elements(scope: Element, selector: str) -> list[Element]:
    return [found for found in select(scope, selector) if type(found) is Element]


def check_selector(selector: str) -> None:
    if len(selector) > _LONGEST_SELECTOR:
        raise SpecError(f"The selector is longer than the limit of {_LONGEST_SELECTOR:,} characters.")
    if is_xpath(selector):
        _check_cost(selector)
    select(root_of(_blank_page()), selector)


def _check_cost(xpath: str) -> None:
    depth = 0
    for token in _XPATH_TOKEN.finditer(xpath):
        depth += (token[0] == "[") - (token[0] == "]")
        if token.lastgroup and depth > _DEEPEST_SEARCH[token.lastgroup]:
            raise SpecError(
                f"The selector searches with '{token[0]}' inside {depth} nested conditions, "
                "which can take hours on a large page.",
                "Use fewer nested [ ], or CSS with :has().",
            )


@lru_cache(maxsize=1)
def _blank_page() -> Page:
    return Page("", "")


def root_of(page: Page) -> Element:
    return page.document.root or Element("html")


def in_page_order(elements: list[Element]) -> list[Element]:
    found = elements[0].xpath("$elements", elements=elements) if elements else []
    return cast("list[Element]", found)


def find_runs(items: Items, root: Element) -> list[Run]:
    scopes = select_elements(root, items.container or "")
    matches = select_elements(scopes[0], items.selector) if scopes else []
    if items.group:
        starts = set(matches)
        runs = [with_siblings(match, starts) for match in matches]
    else:
        runs = [matches[at : at + items.stride] for at in range(0, len(matches), items.stride)]
    if (exclude := items.exclude) and exclude != STRAYS:
        return [run for run in runs if not any(select(element, exclude) for element in run)]
    return runs


def with_siblings(first: Element, starts: set[Element]) -> Run:
    run = [first]
    node: Node | None = first.next_sibling
    while node is not None and node not in starts:
        if type(node) is Element:
            run.append(node)
        node = node.next_sibling
    return run


def counts_on_libxml2(spec: Spec) -> bool:
    selectors = [
        selector or "" for each in spec.lists for selector in (each.items.container, each.items.selector)
    ]
    return spec.version == NEWSWORKER_VERSION and any(is_xpath(text) or ">" in text for text in selectors)


def libxml2_root(page: Page) -> Element:
    from lxml import etree

    root = root_of(Page("", page.url))
    root.clear()
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    tree = etree.fromstring(page.source.encode(errors="replace") or b" ", parser)
    pending = [(tree, root)] if tree is not None else []
    while pending:
        original, copy = pending.pop()
        if original.text:
            copy.append(Text(original.text))
        for child in original:
            element = _element(child.tag, {str(name): str(value) for name, value in child.items()})
            copy.append(element)
            pending.append((child, element))
            if child.tail:
                copy.append(Text(child.tail))
    return root


def _element(tag: str, attributes: dict[str, str]) -> Element:
    """Broken markup gives names that an element cannot be made with."""
    try:
        element = Element(tag)
    except ValueError:
        element = Element("unknown")
    for name, value in attributes.items():
        with suppress(ValueError):
            element.attrs[name] = value
    return element
