"""A story's pictures and their captions, which belong in its markup but not in its text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator

from feedwright.article.blocks import HEADINGS, Block, Container, Layout
from feedwright.page import Element, Page
from feedwright.page.images import image_address

_LONGEST_CAPTION = 300
_ITALIC_SHARE = 0.9
# A picture, its caption and its credit.
_BLOCKS_IN_A_FIGURE = 3
_VIDEO_MARK = "data-video-link"
_HOLDERS = (
    "picture, amp-img, amp-anim, svg:has(image), :is(object, embed)[type^='image/'], object[data$='.svg'], "
    "embed[src$='.svg'], :is(div, span, figure, a):is([style*='url('], [data-src], [data-bg], [data-image], "
    "[data-original], [data-background-image], [data-img-url])"
)
_PICTURE_FILE = re.compile(r"\.(?:jpe?g|png|webp|gif|avif|svg)(?:$|[?#])", re.IGNORECASE)
_BACKGROUND = re.compile(r"url\([^)]*\)")
_MOST_USES = 2
_ZOOM = re.compile(r"zoom|lightbox|enlarge|expand|full.?screen|image|photo", re.IGNORECASE)


def settle_images(root: Element, page: Page) -> None:
    """Make an `img` of each picture, however it is marked up, and remove those that show nothing."""
    for image in root.select("img:not(noscript *)"):
        if image_address(image, page) is None and image.closest("picture") is None:
            image.extract()
    for fallback in root.select("noscript:has(img)"):
        if not _has_picture_beside(fallback, page):
            for image in fallback.select("img"):
                fallback.insert_before(image)
    _fill_holders(root, page)
    for image in root.select("img:not(noscript *)"):
        if image_address(image, page) is None:
            image.extract()
    _free_from_buttons(root)
    _settle_players(root)


def _fill_holders(root: Element, page: Page) -> None:
    """Give an `img` to each element that shows a picture by other means. One that recurs is an ornament."""
    empty = (holder for holder in root.select(_HOLDERS) if not _shows_picture(holder, page))
    held = [(holder, address) for holder in empty if (address := _held_address(holder, page))]
    if not held:
        return
    uses = Counter(address for holder, address in held if holder.select_one(_HOLDERS) is None)
    shown = {image_address(image, page) for image in root.select("img:not(noscript *)")}
    for holder, address in reversed(held):
        holder.attrs["style"] = _BACKGROUND.sub("", holder.attr("style") or "")
        if uses[address] > _MOST_USES or address in shown or _shows_picture(holder, page):
            continue
        shown.add(address)
        image = Element("img", {"src": address, "alt": holder.attr("alt") or holder.attr("aria-label") or ""})
        if holder.tag in ("svg", "object", "embed", "amp-img"):
            holder.replace_with(image)
        else:
            holder.insert(0, image)


def _settle_players(root: Element) -> None:
    """A player's text is for browsers that cannot play it, and a loop in a header is decoration."""
    for player in root.select("video, audio"):
        sources = player.select("source[src]")
        player.clear()
        player.extend(sources)
        if not (sources or player.attr("src")) or player.matches("header [autoplay][loop]"):
            player.extract()


def _free_from_buttons(root: Element) -> None:
    """A button around a story's picture enlarges it."""
    for button in root.select("button:has(img)"):
        if button.closest("figure") is not None or _ZOOM.search(
            f"{button.attr('class')} {button.attr('aria-label')}"
        ):
            for image in button.select("img")[:1]:
                button.replace_with(image.extract())


def _shows_picture(element: Element, page: Page) -> bool:
    return any(image_address(image, page) for image in element.select("img:not(noscript *)"))


def _has_picture_beside(fallback: Element, page: Page) -> bool:
    """Whether this is a copy, for readers without scripts, of a lazy picture next to it."""
    for siblings in (fallback.previous_siblings, fallback.next_siblings):
        near = next((node for node in siblings if isinstance(node, Element) or node.text.strip()), None)
        is_picture = isinstance(near, Element) and near.tag != "noscript" and not near.text.strip()
        if isinstance(near, Element) and is_picture and (near.tag == "img" or _shows_picture(near, page)):
            return True
    return False


def _held_address(holder: Element, page: Page) -> str | None:
    if holder.tag == "svg":
        drawn = holder.select("image")[0]
        href = drawn.attr("href") or drawn.attr("xlink:href")
    elif holder.tag in ("object", "embed"):
        href = holder.attr("data") or holder.attr("src")
    elif holder.tag == "picture":
        return next(filter(None, (image_address(source, page) for source in holder.select("source"))), None)
    else:
        # Behind a text, a background is decoration.
        is_bare = holder.tag in ("figure", "amp-img", "amp-anim") or not holder.text.strip()
        address = image_address(holder, page) if is_bare else None
        if address and (holder.tag == "amp-img" or _PICTURE_FILE.search(address) or holder.attr("style")):
            return address
        href = holder.attr("src") if is_bare and "-" in holder.tag else None
    return page.resolve(href) if href else None


def link_to_videos(root: Element, page: Page) -> None:
    """A player cannot be kept safely, so a link to it stands in, as a caption of its own."""
    for frame in root.select("iframe[allowfullscreen], iframe[src*='/embed']"):
        if address := page.resolve(frame.attr("data-src") or frame.attr("src") or "about:blank"):
            link = Element("a", {"href": address})
            link.text = frame.attr("title") or address
            caption = Element("figcaption", {_VIDEO_MARK: ""})
            caption.append(link)
            frame.replace_with(caption)


def find_captions(layout: Layout, home: Container, is_story_style: Callable[[Block], bool]) -> set[Block]:
    """The marked captions, and those that only their place under a picture gives away."""
    captions = {block for block in layout.blocks if block.text and block.within("figcaption")}
    for index in range(max(home.start, 1), home.end):
        block = layout.blocks[index]
        is_short_paragraph = (
            0 < block.weight <= _LONGEST_CAPTION and block.container.end - block.container.start == 1
        )
        if not is_short_paragraph or layout.blocks[index - 1].text:
            continue
        if block.tag in HEADINGS or block.is_notation or block.within("td, th, li, blockquote"):
            continue
        frame = next(container for container in block.container.lineage() if container.start < index)
        is_framed = frame.end - frame.start <= _BLOCKS_IN_A_FIGURE and frame is not home
        if block.italic_weight > _ITALIC_SHARE * block.weight or (is_framed and not is_story_style(block)):
            captions.add(block)
    return captions


def tag_captions(root: Element, captions: set[Block]) -> None:
    """Make `figcaption` stand around these blocks. With none given, captions count as text."""
    if not captions:
        for element in root.select("figcaption"):
            element.tag = "div"
    for block in captions:
        if not block.within("figcaption"):
            block.container.element.tag = "figcaption"


def pictures_among(
    layout: Layout, home: Container, story: list[Block], captions: set[Block], page: Page
) -> Iterator[Block]:
    """The pictures that open the story, stand between its blocks or close it, each with its caption."""
    blocks = layout.blocks
    start = min(home.start, blocks.index(story[0]))
    end = blocks.index(story[-1]) + 1
    while end < home.end and (not blocks[end].text or blocks[end] in captions):
        end += 1
    after_picture = False
    said: set[str] = set()
    for block in blocks[start:end]:
        if not block.text:
            after_picture = not _leads_elsewhere(block, page)
        elif block.within(f"[{_VIDEO_MARK}]"):
            after_picture = True
        elif block not in captions:
            after_picture = False
        if after_picture and block.letters not in said:
            yield block
        if block.letters:
            said.add(block.letters)


def _leads_elsewhere(picture: Block, page: Page) -> bool:
    """A picture that links to another page is a teaser or a banner, unless it is set as a figure."""
    link = picture.nodes[0].closest("a[href]")
    if link is None or picture.within("figure"):
        return False
    address = (page.resolve(link.attr("href") or "") or page.url).partition("#")[0]
    is_attachment = address.startswith(page.url.rstrip("/") + "/") or link.matches(
        "[rel~=attachment], :has(img[class*=wp-image-])[href*=attachment]"
    )
    return address != page.url and not is_attachment and not _PICTURE_FILE.search(address.partition("?")[0])
