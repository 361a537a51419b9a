"""Who wrote a story."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise, takewhile

from feedwright.article.metadata import Declared, is_about_another
from feedwright.article.words import letters_of
from feedwright.page import Element, Page, Text

_BY = (
    r"(?:(?:written|posted|words|story|text|article|reporting|published) )?by|authors?|autor(?:in|a|en)?"
    r"|auteure?|(?:ein (?:artikel|beitrag) )?von|(?:écrit )?par|(?:escrito )?por|door|av|af|di|автор|текст"
)
_OPENING = re.compile(rf"^\W*(?:{_BY})(?:\s*:\s*|\s+|$)", re.IGNORECASE)
_BETWEEN_NAMES = re.compile(r"\s*[,;&、，]\s*(?:and\s+)?|\s+(?:and|und|et|og|och|и|with)\s+")
_AFTER_NAMES = re.compile(
    r"\s*[|•·(@]|\s+[–—/-](?:\s|$)|\s+(?:on|in|for|at|am|updated|published|posted)\b|\s+\S*\d", re.IGNORECASE
)
_NOT_A_NAME = re.compile(
    r"https?:|www\.|^\w+\.\w+\.\w+$|[!?:{}<>]"
    r"|\b(?:admin(?:istrator)?|unknown|null|none|undefined|authors?|about|follow|share|more|posts|articles?"
    r"|view|read more|profile|comments?|twitter|facebook|e-?mail|updated|published)\b",
    re.IGNORECASE,
)
_ROLE = re.compile(
    r"\b(?:editor|writer|reporter|correspondent|contributor|columnist|director|manager|founder|ceo|expert"
    r"|head of|ph\.?d)\b",
    re.IGNORECASE,
)
_MARKED_AUTHOR = (
    "[itemprop~=author], [rel~=author], [class*=author i], [class*=byline i], [class*=autor i], "
    "a[href*='/author/'], a[href*='/authors/'], a[href*='/autor/']"
)
_MARKED_NAME = "a, [class*=name i], [class*=byline i], [itemprop]"
_MOST_MARKED = 30
_LONGEST_BYLINE = 200
_MOST_WORDS_IN_A_NAME = 5


def find_author(declared: Declared, lines: list[Text]) -> str | None:
    """The authors' names. The publisher's own name counts only where no person is named."""
    sites = {letters_of(name) for name in declared.site_names()}
    shown = list(_shown_bylines(lines))
    fallback = None
    for names in chain(
        _declared_names(declared), shown, _marked_bylines(declared.page), _signatures(declared.page)
    ):
        if people := [name for name in names if letters_of(name) not in sites]:
            # Metadata often has room for the first author only.
            return ", ".join(next((fuller for fuller in shown if set(people) < set(fuller)), people))
        fallback = fallback or ", ".join(names) or None
    return fallback


def names_in(bylines: Iterable[str]) -> list[str]:
    """The names in lines such as "By Ann Lee and Bo Ek | 3 May", each once."""
    names: dict[str, str] = {}
    for byline in bylines:
        listed = _AFTER_NAMES.split(_OPENING.sub("", " ".join(byline.split())), maxsplit=1)[0]
        # What follows a job title is an employer, not another author.
        first, *others = _BETWEEN_NAMES.split(listed)
        for name in (first, *takewhile(lambda other: not _ROLE.search(other), others)):
            is_name = len(name.split()) <= _MOST_WORDS_IN_A_NAME and not _NOT_A_NAME.search(name)
            if is_name and len(letters_of(name)) > 1:
                names.setdefault(letters_of(name), name.strip())
    return list(names.values())


def _declared_names(declared: Declared) -> Iterator[list[str]]:
    yield names_in(declared.texts("author"))
    meta = declared.page.meta
    for key in sorted(meta, key=lambda key: key != "author"):
        if key.endswith(("author", "authors", "dc.creator", "byl")):
            yield names_in([meta[key]])
    if _OPENING.fullmatch(meta.get("twitter:label1", "")):
        yield names_in(declared.meta("twitter:data1"))


def _shown_bylines(lines: list[Text]) -> Iterator[list[str]]:
    for line, following in pairwise([*lines, None]):
        if line is not None and _OPENING.match(line.data.strip()) and _opens_its_line(line):
            yield _shown_names(line, following)


def _opens_its_line(node: Text) -> bool:
    """Not the "by" of a sentence, as after the linked title of a book."""
    block = node.closest("p, li, h2, h3, h4")
    before = block.text.partition(node.data)[0] if block is not None else ""
    return not before.strip() or any(map(str.isdigit, before)) or not node.data.strip()[0].islower()


def _marked_bylines(page: Page) -> Iterator[list[str]]:
    marked = islice(page.document.select(f"body :is({_MARKED_AUTHOR})"), _MOST_MARKED)
    innermost = [element for element in marked if not _holds_a_byline(element)]
    for element in sorted(innermost, key=lambda element: not element.matches(_MARKED_NAME)):
        if element.closest("nav, figcaption") is None and not is_about_another(element):
            yield _marked_names(element)


def _signatures(page: Page) -> Iterator[list[str]]:
    """ "Written by" is plain enough to be believed anywhere on the page."""
    for node in page.document.descendants if "ritten by" in page.source else ():
        if isinstance(node, Text) and "ritten by" in node.data and _OPENING.match(node.data.strip()):
            yield _name_like(names_in([node.data]))


def _shown_names(opening: Text, following: Text | None) -> list[str]:
    parent = opening.parent
    whole = " ".join(parent.stripped_strings) if parent is not None else ""
    if not whole.startswith(opening.data.strip()) or len(whole) > _LONGEST_BYLINE:
        whole = opening.data
    names = names_in([whole])
    if not names and following is not None and not _OPENING.sub("", opening.data.strip()):
        names = names_in([following.data])
    return _name_like(names)


def _holds_a_byline(element: Element) -> bool:
    return any(inner.text.strip() for inner in element.select(_MARKED_AUTHOR))


def _marked_names(element: Element) -> list[str]:
    """The names in `element` and in the siblings that are marked just like it."""
    kind = (element.tag, element.attr("class"))
    twins = (s for s in element.next_siblings if isinstance(s, Element) and (s.tag, s.attr("class")) == kind)
    lines = []
    for marked in (element, *(twin for twin in twins if twin.matches(_MARKED_AUTHOR))):
        texts = (text for text in marked.stripped_strings if _OPENING.sub("", text))
        lines.append(next(texts, ""))
    return _name_like(names_in(line for line in lines if len(line) <= _LONGEST_BYLINE))


def _name_like(names: list[str]) -> list[str]:
    """Visible text can be anything, so it must look like names. A lone word after the first is a place."""
    return [
        name for position, name in enumerate(names) if _is_name_like(name) and (" " in name or not position)
    ]


def _is_name_like(name: str) -> bool:
    words = name.split()
    in_lower_case = sum(word.islower() for word in words)
    return (
        name[0].isalpha()
        and not name[0].islower()
        and in_lower_case * 2 <= len(words)
        and not _ROLE.search(name)
    )
