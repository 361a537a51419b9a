"""What is not the story: page furniture by its tag, role or name, and asides by their shape or wording."""

from __future__ import annotations

import re
from copy import deepcopy

from feedwright.article.blocks import HEADINGS, Block
from feedwright.article.pictures import link_to_videos, settle_images
from feedwright.article.words import ends_sentence
from feedwright.model.addresses import host_of
from feedwright.page import Element, Node, Page
from feedwright.page.meaning import spell_out

PAGE_WORD = "pages?|seiten?|p[áa]ginas?|strona|sida|sayfa|страница"

_NEVER_TEXT = (
    "script, style, template, noscript, svg, canvas, iframe, object, embed, "
    "button:not([aria-expanded]), select, textarea, input, label, dialog, nav"
)
_FURNITURE = (
    "aside, footer, form, [hidden], [aria-hidden=true]:not(img, rt, rp), [role=navigation], [role=complementary], "
    "[role=contentinfo], [role=dialog], [role=banner], [role=search], [role=tooltip], [itemprop=author], "
    "[itemprop=publisher], [itemprop=keywords], [itemprop=datePublished], [itemprop=dateModified], "
    "[style*='display:none'], [style*='display: none'], .hidden:not([class*=':']), "
    ":not(h2, h3, h4, dt) > button"
)
_FURNITURE_NAME = re.compile(
    r"\b(?:ads?|advert\w*|sponsor\w*|promo|promotion|banner|newsletters?|subscribe|subscription|signup"
    r"|sign up|cta|call to action|related\w*|recommend\w*|read (?:more|also|next)|readmore|more stories"
    r"|popular|trending|teasers?|share|sharing|social|comments?|breadcrumbs?|pagination|pager|tags|byline"
    r"|page (?:links|numbers)"
    r"|author|bio|dateline|timestamp|meta|toc|table of contents|sidebar|footer|nav|navigation|menu|cookies?"
    r"|consent|modal|popup|tooltip|popover|disclaimer|disclosure|copyright|sr only|screen reader"
    r"|visually ?hidden|no ?print|nocontent|btn|button|player|donat\w+)\b"
)
_CAPTION_NAME = re.compile(r"\b(?:\w*caption|credits?|cutline)\b")
_NAME_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
# Publishing systems copy a story's topics and state into its classes, which then say nothing of its role.
_STATE_CLASS = re.compile(r"(?:^|\s)(?:(?:tag|category|has|with|no|is|not)[-_]|\S*[:\[])\S*")

_APPEAL = re.compile(
    r"\b(?:subscribe|sign up (?:for|to|now|here|today)|(?:our|my) (?:\w+ )?newsletters?"
    r"|follow (?:us|him|her|me)|click here|affiliate (?:links?|commissions?)|all rights reserved"
    r"|share (?:it with|this)|support (?:us|our)|contact us|free (?:demo|trial)"
    r"|abonnieren sie|unterstützen sie|folgen sie uns|abonnez-vous|réservée? aux abonnés"
    r"|suscr[ií]bete|síguenos|iscriviti|seguici|assine|siga-nos|abonneer|подписывайтесь)\b"
    r"|会員(?:限定|登録)|有料会員|[©ⓒ]",
    re.IGNORECASE,
)
_ADVERT_LABEL = re.compile(
    r"advertisement|advertising|ad|sponsored|anzeige|werbung|publicité|publicidade?|pubblicità|реклама"
    r"|reklama?|advertentie|annonse?|広告|广告|광고|إعلان"
    r"|(?:story|article)continuesbelow(?:this)?(?:advertisement|ad)?"
)
# A story may well tell of someone else's appeal.
_REPORTED = re.compile(r"\b(?:said|says|told|urged|asked|according to|sagte|déclaré|dijo)\b|^[“\"„«]")
_PAGER = re.compile(
    rf"(?:\W*(?:{PAGE_WORD}|\d{{1,2}}|of|von|next|prev|previous|continued?|on|nächste|weiter|zurück)\b)++\W*",
    re.IGNORECASE,
)
_LABELLED = re.compile(r"\W*(?:[^\W\d]+ ){0,3}[^\W\d]+ ?[:|：]")
_MOSTLY_LINK = 0.5
_WHOLLY_LINK = 0.85
_MOST_TEASER_LINKS = 2
_LONGEST_TEASER_LIST = 6
_LONGEST_APPEAL = 200
_LONGEST_CLOSING_APPEAL = 400


def readable_copy(page: Page) -> Element:
    """The page's body to cut at will: without scripts, controls, navigation and blank images."""
    body = page.document.select_one("body")
    root = deepcopy(body) if body is not None else Element("body")
    settle(root, page)
    link_to_videos(root, page)
    root.remove(_NEVER_TEXT)
    return root


def settle(root: Element, page: Page) -> None:
    """Give code, formulas and pictures their plain markup, whatever tool wrote them."""
    spell_out(root)
    settle_images(root, page)


def name_of(element: Element) -> str:
    """The words in an element's class and id, in lower case. An id made from a heading's text is left out."""
    classes = _STATE_CLASS.sub(" ", element.attr("class") or "")
    identifier = element.attr("id") or ""
    if element.tag in ("h2", "h3", "h4") or identifier.count("-") > 3:
        identifier = ""
    return _NAME_BREAK.sub(" ", f"{classes} {identifier}").lower()


def clear_furniture(root: Element, spared: set[Node]) -> None:
    """Remove the furniture under `root`, and give captions their proper tags."""
    doomed = set(root.select(_FURNITURE))
    for element in root.select(":is([class], [id]):not(pre *, code *, blockquote *, math *, img)"):
        if element in spared:
            continue
        name = name_of(element)
        if _CAPTION_NAME.search(name):
            element.tag = "figure" if element.select_one("img") is not None else "figcaption"
        elif _FURNITURE_NAME.search(name) and not _is_story_matter(element):
            doomed.add(element)
    for element in doomed - spared:
        element.extract()


def _is_story_matter(element: Element) -> bool:
    """A link within a sentence, or a quoted post, which is often named for the network that it came from."""
    return element.matches("p a, blockquote") or element.select_one("blockquote") is not None


def is_aside(block: Block, page: Page) -> bool:
    if block.tag in HEADINGS or block.within("td, th, blockquote, pre"):
        return False
    if _ADVERT_LABEL.fullmatch(block.letters) or _is_teaser(block, page):
        return True
    if block.link_weight and block.weight < _LONGEST_APPEAL and _PAGER.fullmatch(block.text):
        return True
    is_short_link = block.link_weight > 0 and block.weight < _LONGEST_APPEAL and block.tag != "li"
    return is_short_link and _appeals(block)


def is_closing_appeal(block: Block) -> bool:
    """After the story, a call to subscribe or a rights notice needs no link to give it away."""
    is_candidate = block.weight < _LONGEST_CLOSING_APPEAL and not block.within("td, blockquote, pre")
    return is_candidate and _appeals(block)


def _appeals(block: Block) -> bool:
    return _APPEAL.search(block.text) is not None and _REPORTED.search(block.text) is None


def _is_teaser(block: Block, page: Page) -> bool:
    """A link to another of the site's stories, standing alone or after a label such as "Read more:"."""
    if block.link_share <= _MOSTLY_LINK:
        return False
    if block.tag == "li":
        siblings = block.container.parent or block.container
        is_shaped = block.link_share > _WHOLLY_LINK and siblings.end - siblings.start <= _LONGEST_TEASER_LIST
    elif block.link_share > _WHOLLY_LINK:
        if block.text.isupper():
            return True
        is_shaped = True
    else:
        is_shaped = _LABELLED.match(block.text) is not None and not ends_sentence(block.text)
    links = {link for node in block.nodes if (link := node.closest("a[href]")) is not None}
    # A passage that links many of its words is still a passage.
    if not is_shaped or (len(links) > _MOST_TEASER_LINKS and block.link_share <= _WHOLLY_LINK):
        return False
    addresses = (page.resolve(link.attr("href") or "") for link in links)
    return any(site_of(address) == site_of(page.url) for address in addresses if address)


def site_of(url: str) -> str:
    return host_of(url).removeprefix("www.")
