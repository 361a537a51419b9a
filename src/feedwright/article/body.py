"""Cut a story out of its page, guided by the plain text that an extractor picked.

A general extractor finds the right region of a page but errs at its edges: it keeps captions and teasers, and
loses embedded posts, lists and whatever follows an advert. So its text only locates the story. What stays is
then decided block by block in the page's own markup, which also keeps the links, images and tables whole.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice

from feedwright.article.blocks import HEADINGS, Block, Container, Layout
from feedwright.article.clutter import clear_furniture, is_aside, is_closing_appeal, name_of, readable_copy
from feedwright.article.pictures import find_captions, pictures_among, tag_captions
from feedwright.article.words import ends_sentence, letters_of, terms_of
from feedwright.page import Element, Node, Page

Style = tuple[tuple[str, str | None], ...]

# An element with this share of the picked text is no furniture, whatever it is called.
_SPARED_SHARE = 0.4
# With less of the picked text in sight, it came from embedded data and not from the markup.
_SHOWN_SHARE = 0.2
# The story's home is the innermost container with this share of the picked text.
_HOME_SHARE = 0.8
# The home widens to a container around it when this share of what that adds is styled like the story.
_KIN_SHARE = 0.3
_WIDENING_STEPS = 4
# No more than this share of the picked text may come before the headline.
_ABOVE_HEADLINE_SHARE = 0.3
# Shares of the words in the page's title and description: enough to trust a text, and to prefer another.
_ON_TOPIC_SHARE = 0.6
_CLOSER_SHARE = 0.2
_LINK_LIST_SHARE = 0.7
# With less of its text among sentences, a story is taken to be written without them.
_SENTENCES_SHARE = 0.75
_SENTENCE_WEIGHT = 50
_PARAGRAPH_WEIGHT = 100
# Two renderings of a paragraph are matched by this many letters at either end.
_MATCHED_LETTERS = 60
_FEWEST_MATCHED_LETTERS = 25
_LEAD_NAME = re.compile(r"\b(?:lead|lede|standfirst|intro|summary|excerpt|dek|deck|chapo|ingress|perex)\b")


def cut_article(page: Page, picked_text: str, *, fill_gaps: bool = True) -> str | None:
    """The markup of the story that `picked_text` came from. None if the page does not show that text."""
    root = readable_copy(page)
    picks = _Picks(_with_second_opinion(picked_text, root, page))
    clear_furniture(root, _story_holders(Layout(root), picks))
    layout = Layout(root)
    shown = sum(len(block.letters) for block in layout.blocks if block in picks)
    if shown <= len(picks.letters) * _SHOWN_SHARE:
        return None
    return _Cutter(page, layout, picks, fill_gaps).cut()


def _with_second_opinion(picked_text: str, root: Element, page: Page) -> str:
    """Text that has few of the words of the page's title and description may be a blurb beside the story."""
    topic = terms_of(f"{page.meta.get('og:title', page.title)} {_description(page)}")
    picked = len(topic & terms_of(picked_text))
    if picked > _ON_TOPIC_SHARE * len(topic):
        return picked_text
    densest = root.main_text()
    is_closer = len(topic & terms_of(densest)) > picked + _CLOSER_SHARE * len(topic)
    return f"{picked_text}\n{densest}" if is_closer else picked_text


def _description(page: Page) -> str:
    return page.meta.get("og:description") or page.meta.get("description", "")


class _Picks:
    """The blocks whose text the extractor picked."""

    def __init__(self, text: str) -> None:
        lines = [letters_of(line) for line in text.splitlines()]
        self.letters = "".join(lines)
        self._known = dict.fromkeys(lines, True) | {"": False}

    def __contains__(self, block: Block) -> bool:
        letters = block.letters
        if letters not in self._known:
            self._known[letters] = len(letters) > _FEWEST_MATCHED_LETTERS and (
                letters[:_MATCHED_LETTERS] in self.letters or letters[-_MATCHED_LETTERS:] in self.letters
            )
        return self._known[letters]

    def usual_style(self, blocks: list[Block]) -> Style:
        weights: Counter[Style] = Counter()
        for block in blocks:
            if block in self:
                weights[_style_of(block)] += block.weight
        return max(weights, key=weights.__getitem__, default=())


def _style_of(block: Block) -> Style:
    """The tags and classes from a block up to the nearest classed container around it."""
    style = []
    for container in islice(block.container.lineage(), 4):
        style.append((container.element.tag, container.element.attr("class")))
        if len(style) > 1 and style[-1][1]:
            break
    return tuple(style)


def _story_holders(layout: Layout, picks: _Picks) -> set[Node]:
    """The elements around much of the picked text, or around any paragraph styled like it."""
    held: Counter[Node] = Counter()
    for block in layout.blocks:
        if block in picks:
            held.update(dict.fromkeys(block.nodes[0].ancestors, block.weight))
    # Adverts may split a story into many containers of one kind.
    by_kind: Counter[tuple[str, str | None]] = Counter()
    classed = [(node, (node.tag, node.attr("class"))) for node in held if isinstance(node, Element)]
    for node, kind in classed:
        by_kind[kind] += held[node]
    enough = _SPARED_SHARE * held[layout.root.element]
    holders: set[Node] = {
        node for node, kind in classed if (by_kind[kind] if kind[1] else held[node]) > enough
    }
    style = picks.usual_style(layout.blocks)
    if any(classes for _, classes in style):
        for block in layout.blocks:
            if block.weight > _PARAGRAPH_WEIGHT and _style_of(block) == style:
                holders.update(block.container.element.ancestors)
    return holders


class _Cutter:
    def __init__(self, page: Page, layout: Layout, picks: _Picks, fill_gaps: bool) -> None:
        self.page = page
        self.layout = layout
        self.picks = picks
        self.fill_gaps = fill_gaps
        weights = (max(b.weight - b.link_weight, 1) if b in picks else 0 for b in layout.blocks)
        self.picked_before = [0, *accumulate(weights)]
        core = self._core()
        self.style = picks.usual_style(layout.inside(core))
        self.home = self._widened(core)
        self.start = self._after_headline()
        self.description = letters_of(_description(page))[:_MATCHED_LETTERS]

    def cut(self) -> str | None:
        layout = self.layout
        blocks = list(self._candidates())
        captions = find_captions(layout, self.home, lambda block: _style_of(block) == self.style)
        asides = {block for block in blocks if is_aside(block, self.page)}
        # In a photo essay the captions are the story, and in a list of links the links are.
        for dropped in (captions, asides):
            lost = _weight(block for block in blocks if block in dropped and block in self.picks)
            if lost > _SPARED_SHARE * _weight(blocks):
                dropped.clear()
        story = self._trimmed([block for block in blocks if block not in captions and block not in asides])
        if not story:
            return None
        tag_captions(layout.root.element, captions)
        pictures = pictures_among(layout, self.home, story, captions, self.page)
        layout.keep_only({*story, *pictures})
        return layout.root.element.inner_html

    def _candidates(self) -> Iterator[Block]:
        seen: set[str] = set()
        for index, block in enumerate(self.layout.blocks[self.start :], self.start):
            # Layouts for several screen sizes, and pull quotes, show a passage twice.
            is_repeat = block.letters in seen and block.weight > _SENTENCE_WEIGHT
            is_repeat = is_repeat and not (block.is_notation or block.within("td"))
            if block.text and not is_repeat and self._belongs(index, block):
                yield block
                if not block.within("figcaption"):
                    seen.add(block.letters)

    def _core(self) -> Container:
        before = self.picked_before
        for container in reversed(self.layout.containers):
            start, end = container.start, container.end
            if end - start > 1 and before[end] - before[start] >= _HOME_SHARE * before[-1]:
                return container
        return self.layout.root

    def _widened(self, core: Container) -> Container:
        """Adverts and pictures split many stories into several containers of one style."""
        home = core
        blocks = self.layout.blocks
        for container in islice(core.lineage(), _WIDENING_STEPS + 1):
            added = blocks[container.start : home.start] + blocks[home.end : container.end]
            kin = _weight(block for block in added if self._is_kin(block, container))
            if kin > max(_PARAGRAPH_WEIGHT, _KIN_SHARE * _weight(added)):
                home = container
            if container.element.tag in ("article", "main"):
                break
        return home

    def _is_kin(self, block: Block, container: Container) -> bool:
        is_own_paragraph = block.tag == "p" and block.container.parent is container and block in self.picks
        return block.link_share < _LINK_LIST_SHARE and (is_own_paragraph or _style_of(block) == self.style)

    def _after_headline(self) -> int:
        """The index of the block that follows the headline, or 0 where there is no headline."""
        title = letters_of(self.page.title + self.page.meta.get("og:title", ""))
        limit = _ABOVE_HEADLINE_SHARE * self.picked_before[-1]
        named = unnamed = 0
        for index, block in enumerate(self.layout.blocks[: self.home.end]):
            if block.tag not in HEADINGS or not block.letters or self.picked_before[index] >= limit:
                continue
            if block.letters in title and (block.tag == "h1" or len(block.letters) * 4 > len(title)):
                named = index + 1
            elif (
                block.tag == "h1"
                and self.picked_before[index] - self.picked_before[self.home.start] < _PARAGRAPH_WEIGHT
            ):
                unnamed = index + 1
        return named or unnamed

    def _belongs(self, index: int, block: Block) -> bool:
        picked = block in self.picks
        if self.home.start <= index < self.home.end:
            is_matter = block.link_share < _LINK_LIST_SHARE or block.tag in HEADINGS or block.within("li, td")
            return picked or (self.fill_gaps and (is_matter or _style_of(block) == self.style))
        if picked and _style_of(block) == self.style:
            return True
        if index >= self.home.end or not self.start:
            return False
        return self._is_lead(block) or (picked and block.tag == "p" and block.weight > _PARAGRAPH_WEIGHT)

    def _is_lead(self, block: Block) -> bool:
        """The opening summary, which many sites set apart between the headline and the body."""
        if block.weight < _SENTENCE_WEIGHT or block.link_share > _LINK_LIST_SHARE:
            return False
        if len(self.description) > _FEWEST_MATCHED_LETTERS and block.letters.startswith(self.description):
            return True
        return any(
            _LEAD_NAME.search(name_of(container.element))
            for container in islice(block.container.lineage(), 2)
        )

    def _trimmed(self, story: list[Block]) -> list[Block]:
        """Without the labels, bylines and appeals before the first real passage and after the last."""
        plain = [index for index, block in enumerate(story) if self._is_plain(block)]
        solid = [index for index in plain if _is_passage(story[index])]
        # Verse, timetables and lists of names have no full stops.
        spanned = _weight(story[solid[0] : solid[-1] + 1]) if solid else 0
        if spanned < _SENTENCES_SHARE * _weight(story[index] for index in plain):
            solid = plain
        last = next((index for index in reversed(solid) if not is_closing_appeal(story[index])), None)
        if last is None:
            return story
        first = solid[0]
        if (
            first
            and story[first - 1].tag in HEADINGS
            and story[first - 1].container.parent is story[first].container.parent
        ):
            first -= 1
        return story[first : last + 1]

    def _is_plain(self, block: Block) -> bool:
        if block.tag in HEADINGS:
            return False
        picked, styled = block in self.picks, _style_of(block) == self.style
        if block.link_share >= _LINK_LIST_SHARE:
            return picked and styled
        return picked or styled or block.is_notation or self._is_lead(block)


def _weight(blocks: Iterable[Block]) -> int:
    return sum(block.weight for block in blocks)


def _is_passage(block: Block) -> bool:
    is_prose = ends_sentence(block.text) or (
        block.weight > _PARAGRAPH_WEIGHT and not block.text.startswith("http")
    )
    return is_prose or block.is_notation or block.within("blockquote, li, td")
