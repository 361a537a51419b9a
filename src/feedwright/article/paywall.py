"""Whether the text of a page is only the teaser before a paywall.

That a page declares a paywall proves nothing: many send the whole story all the same, and all do to a
subscriber. So there must also be a sign that the rest is missing.
"""

from __future__ import annotations

import re
from contextlib import suppress
from itertools import groupby

from feedwright.article.blocks import BLOCK_TAGS
from feedwright.article.clutter import name_of
from feedwright.article.metadata import Declared, is_about_another
from feedwright.article.words import count_words, letters_of, weight_of
from feedwright.page import Element, Text

# What Substack, Ghost, Paid Memberships Pro and MemberPress put in the place of what they leave out.
_GATES = ".paywall > .paywall-title, .gh-post-upgrade-cta, .pmpro_content_message, .mepr-unauthorized-message"
_GATE_NAME = re.compile(r"\b(?:pay|reg) ?wall\b")
# A whole story may well end by pointing to "the full report".
_STORY = r"(?:\w+ )?(?:article|story|post|text|content|piece|column|interview|review)"
_THE_REST = rf"the (?:rest(?! of)|(?:rest of th(?:e|is)|full|whole) {_STORY})"
_NOTICE = re.compile(
    r"\b(?:subscribe|(?:log|sign) ?(?:in|up)|register|subscriber|member|account|trial)\b[^.!?]{0,40}"
    rf" to (?:(?:continue|keep) reading|(?:read|unlock) (?:{_THE_REST}|this (?:article|story|post)))"
    rf"|\bto (?:continue reading|read {_THE_REST})\b[^.!?]{{0,40}}\b(?:subscri|(?:log|sign) ?(?:in|up)|regist)"
    r"|\bthis (?:\w+ )?(?:article|story|post|content) is (?:\w+ ){0,3}(?:for|to) (?:\w+ ){0,2}(?:subscrib|memb)ers"
    r"|weiterlesen mit\b|(?:um|jetzt) [^.!?]{0,30}weiter(?:zu)?lesen[^.!?]{0,40}\babo"
    r"|\babo[^.!?]{0,40}weiter(?:zu)?lesen"
    r"|(?:cet article|la suite)[^.!?]{0,30} réservée? aux abonnés|il vous reste [\d.,]+ ?% de cet article"
    r"|suscr[ií]b\w+[^.!?]{0,30} seguir leyendo|abbonati per (?:continuare|leggere)|assine para continuar"
    r"|この記事は(?:有料)?会員限定|有料会員になると続き",
    re.IGNORECASE,
)
_UNSEEN = (
    "script, style, template, noscript, nav, dialog, blockquote, q, [role=dialog], [hidden], .hidden, "
    "[aria-hidden=true], [style*='display:none'], [style*='display: none']"
)
_BESIDE_THE_STORY = f"{_UNSEEN}, aside, footer, #sidebar"
_BLOCK = ", ".join(sorted(BLOCK_TAGS))
_CUT_OFF = re.compile(r"(?:\.\.\.|…)\]?$")
# In words. A longer text needs a count or a platform's gate against it, since scripts show notices to some only.
_LONGEST_TEASER = 300
# Sites count captions and boxes too, so only a text far below the stated count is short of it.
_TEASER_SHARE = 0.5
_WHOLE_SHARE = 0.8
# In characters of one run of text.
_SHORTEST_PROSE = 60
_LONGEST_NOTICE = 200
_LINES_AFTER = 15


def is_teaser(declared: Declared, text: str, words: int, *, is_opening: bool = True) -> bool:
    """`text` was extracted from the page. Its length tells nothing on a story's later pages."""
    if any(map(_is_the_storys, declared.page.document.select(_GATES))):
        return True
    is_locked, stated = _is_locked(declared), _stated_words(declared, text)
    if is_opening and is_locked and words < _TEASER_SHARE * stated:
        return True
    if words > _LONGEST_TEASER:
        return False
    story, around = _lines(declared, text)
    # Elsewhere "Log in" and "Read the full story" are two links that happen to be neighbours.
    if _NOTICE.search((" " if is_locked else ". ").join(_paragraphs(around))):
        return True
    if not (is_opening and is_locked):
        return False
    if _CUT_OFF.search(text):
        return True
    if stated and words >= _WHOLE_SHARE * stated:
        return False
    if (parts := _locked_parts(declared)) is not None:
        # A meter lets most visitors in, and its script often adds the marked part's name only later.
        is_metered = declared.meta("article:content_tier") == ["metered"]
        if story and not is_metered and all(parts.isdisjoint(line.ancestors) for line in story):
            return True
    return any(_is_in_offer(line, story) for line in around)


def _is_the_storys(gate: Element) -> bool:
    """The same gates close comments, widgets and the excerpts of other posts. Ghost's is itself an aside."""
    is_beside = any(one.matches(_BESIDE_THE_STORY) for one in gate.ancestors if isinstance(one, Element))
    return not (is_beside or gate.matches(_UNSEEN) or is_about_another(gate))


def _paragraphs(lines: list[Text]) -> list[str]:
    blocks = groupby(lines, lambda line: line.closest(_BLOCK))
    return [" ".join(word for line in block for word in line.data.split()) for _, block in blocks]


def _is_locked(declared: Declared) -> bool:
    microdata = declared.page.document.select("[itemprop=isAccessibleForFree]")
    parts = declared.values("hasPart")
    answers = [
        *declared.values("isAccessibleForFree"),
        *(part.get("isAccessibleForFree") for part in parts if isinstance(part, dict)),
        *(element.attr("content") for element in microdata),
        *declared.meta("article:content_tier"),
    ]
    return any(str(one).lower().endswith(("false", "locked", "metered")) for one in answers)


def _stated_words(declared: Declared, text: str) -> int:
    """The length that the page gives for the whole story, or 0."""
    counts = [str(value).replace(",", "") for value in declared.values("wordCount")]
    stated = next((int(count) for count in counts if count.isdecimal() and len(count) < 7), 0)
    # Some sites give the number of characters, with or without spaces.
    if any(abs(stated - size) < 0.05 * size for size in (len(text), len("".join(text.split())))):
        return 0
    return stated or max(map(count_words, declared.texts("articleBody")), default=0)


def _locked_parts(declared: Declared) -> set[Element] | None:
    """The elements that the page says are for subscribers. None if it names none."""
    parts = None
    for part in declared.values("hasPart"):
        if isinstance(part, dict) and str(part.get("isAccessibleForFree")).lower().endswith("false"):
            selectors = part.get("cssSelector") or []
            with suppress(ValueError):
                for selector in selectors if isinstance(selectors, list) else [selectors]:
                    parts = {*(parts or ()), *declared.page.document.select(str(selector))}
    return parts


def _lines(declared: Declared, text: str) -> tuple[list[Text], list[Text]]:
    """The page's runs of the story's prose, and the short ones from there to just after the story."""
    letters, body = letters_of(text), declared.page.document.select_one("body")
    nodes = (node for node in body.descendants if isinstance(node, Text)) if body is not None else ()
    lines = [node for node in nodes if not node.data.isspace() and node.closest(_UNSEEN) is None]
    places = [
        at
        for at, line in enumerate(lines)
        if weight_of(line.data.strip()) >= _SHORTEST_PROSE
        and letters_of(line.data)[:_SHORTEST_PROSE] in letters
        and line.closest("h1, a") is None
    ]
    if not places:
        return [], []
    # A badge above the story is shown to subscribers too.
    near = lines[places[0] + 1 : places[-1] + 1 + _LINES_AFTER]
    return [lines[at] for at in places], [
        line for line in near if len(line.data.strip()) <= _LONGEST_NOTICE and not is_about_another(line)
    ]


def _is_in_offer(line: Text, story: list[Text]) -> bool:
    """In any language: a link or button in a box that is named for the wall, and holds none of the story."""
    boxes = (box for box in line.ancestors if isinstance(box, Element) and _GATE_NAME.search(name_of(box)))
    # The extractor may have taken the offer's pitch for the last paragraph.
    prose = story[:-1] or story
    return line.closest("a, button") is not None and any(
        all(box not in each.ancestors for each in prose) for box in boxes
    )
