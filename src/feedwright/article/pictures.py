"""A story's pictures and their captions, which belong in its markup but not in its text."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from feedwright.article.blocks import HEADINGS, Block, Container, Layout
from feedwright.page import Element, Page
from feedwright.page.images import image_address

_LONGEST_CAPTION = 300
_ITALIC_SHARE = 0.9
# A picture, its caption and its credit.
_BLOCKS_IN_A_FIGURE = 3
_VIDEO_MARK = "data-video-link"


def settle_images(root: Element, page: Page) -> None:
    """Remove the images that show nothing. A copy for readers without scripts stands in for one of those."""
    shown = None
    for image in root.select("img"):
        address = image_address(image, page)
        fallback = image.closest("noscript")
        if address is None:
            image.extract()
        elif fallback is not None and shown is None:
            fallback.insert_before(image)
        shown = address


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
        if block.tag in HEADINGS or block.within("td, th, li, blockquote, pre"):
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
    is_larger_view = address.partition("?")[0].lower().endswith((".jpg", ".jpeg", ".png", ".webp", ".gif"))
    return address != page.url and not is_larger_view
