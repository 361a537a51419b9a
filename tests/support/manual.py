"""The manual's pages, as the examples, code spans, links and anchors that they hold."""

import re
import shlex
from collections import Counter
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]


class Excerpt(NamedTuple):
    text: str
    place: str
    language: str = ""


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page):
    return [
        Excerpt(token.content, f"{name_of(page)}:{token.map[0] + 1}", token.info.strip())
        for token in _tokens(page)
        if token.type in ("fence", "code_block")
    ]


def code_spans(page):
    return [Excerpt(token.content, place) for token, place in _inline(page) if token.type == "code_inline"]


def links(page):
    return [
        Excerpt(token.attrs.get("href") or token.attrs["src"], place)
        for token, place in _inline(page)
        if token.type in ("link_open", "image")
    ]


def anchors(page):
    """As GitHub makes them of the headings."""
    tokens, seen = _tokens(page), Counter()
    for opening, heading in pairwise(tokens):
        if opening.type == "heading_open":
            text = "".join(child.content for child in heading.children)
            slug = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            yield f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1


def shell_commands(line):
    """The words of each command in a line of shell, less redirections."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    commands, words = [[]], iter(lexer)
    for word in words:
        if word in ("|", "||", "&&", ";", "&", "(", ")"):
            commands.append([])
        elif word in (">", ">>", ">&", "<"):
            next(words, None)
            if commands[-1][-1:] == ["2"]:
                commands[-1].pop()
        else:
            commands[-1].append(word)
    return [command for command in commands if command]


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def _inline(page):
    for token in _tokens(page):
        for child in token.children or ():
            yield child, f"{name_of(page)}:{token.map[0] + 1}"
