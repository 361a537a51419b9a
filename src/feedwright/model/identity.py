"""Turning drafts into items: clean links, no duplicates, and ids that last from one reading to the next.

The ids are newsworker's. Changing how one is made shows every subscriber their whole feed as unread.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from hashlib import md5
from typing import cast

from feedwright.model.feed import Draft, Item
from feedwright.model.links import clean_link, doubtful_parameters, resolve_link

# A draft with its cleaned link, spelled as the source spells it.
_Linked = tuple[Draft, str | None]
# Sphinx, DocBook, pandoc and MkDocs count off the headings whose words make no anchor.
_COUNTED_ANCHOR = re.compile(r"#(?:id[mp]?|section-?|_)(\d{0,15})$")


def finish_items(drafts: list[Draft], page_url: str, *, native: bool = False) -> list[Item]:
    """The items for `drafts`, in the same order. `native` says that they are the entries of a feed.

    A draft's link should come from `join_link`: newsworker hashes a link before any quoting.
    """
    linked = _without_repeats(list(zip(drafts, _clean_links(drafts), strict=True)))
    handles = [_native_handles(*pair) for pair in linked] if native else _page_handles(linked, page_url)
    uses = Counter(handle for own in handles for handle in set(own))
    items: dict[str, Item] = {}
    for (draft, link), own in zip(linked, handles, strict=True):
        content_hash = _content_hash(draft, link or "")
        handle = next((handle for handle in own if uses[handle] == 1), None)
        unique_id = _digest(handle) if handle else content_hash
        if unique_id not in items:
            link = clean_link(draft.shown_link) if draft.shown_link else link
            address = (link and resolve_link(page_url, link)) or page_url
            items[unique_id] = _item(draft, address, unique_id, content_hash)
    return list(items.values())


def fallback_id(link: str | None, title: str) -> str:
    """An id for an item that was made elsewhere and came without one."""
    return _digest(f"link:{clean_link(link)}" if link else title)


def _clean_links(drafts: list[Draft]) -> list[str | None]:
    """Each draft's link without tracking, but with any parameter that alone tells two stories apart."""
    links = [clean_link(draft.link) if draft.link else None for draft in drafts]
    if len(set(links)) == len(links):
        return links
    doubtful = [doubtful_parameters(draft.link or "") for draft in drafts]
    sharing: defaultdict[str | None, list[int]] = defaultdict(list)
    links_with: defaultdict[tuple[str, str], set[str | None]] = defaultdict(set)
    for index, link in enumerate(links):
        sharing[link].append(index)
        for pair in doubtful[index].items():
            links_with[pair].add(link)
    for indexes in sharing.values():
        if len({drafts[index].title for index in indexes}) == 1:
            continue
        pairs = {pair for index in indexes for pair in doubtful[index].items()}
        # A value that other links carry too, as in `ref=sidebar`, names a place on the page and no story.
        places = {key for key, value in pairs if len(links_with[key, value]) > 1 and not value.isdigit()}
        values = Counter(key for key, _ in pairs if key not in places)
        telling = {key for key, count in values.items() if count > 1}
        for index in indexes:
            if link := drafts[index].link:
                links[index] = clean_link(link, keep=telling)
    return links


def _without_repeats(linked: list[_Linked]) -> list[_Linked]:
    """The first showing of each story. A title and link that return on another day are another story."""
    firsts: dict[tuple[str | None, ...], Draft] = {}
    kept = []
    for draft, link in linked:
        first = firsts.setdefault((link, draft.title, draft.native_id), draft)
        if first is draft or not link or _days_differ(first, draft):
            kept.append((draft, link))
    return kept


def _days_differ(one: Draft, other: Draft) -> bool:
    if not (one.pubdate and other.pubdate and one.date_text and other.date_text):
        return False
    return abs(one.pubdate - other.pubdate).days > 0


def _page_handles(linked: list[_Linked], page_url: str) -> list[list[str]]:
    """An anchor that is counted from the top passes to each new entry in turn, so the title stands in for it."""
    handles = [[f"link:{link}"] if link and link != page_url else [] for _, link in linked]
    own = clean_link(page_url).partition("#")[0]
    counted = {
        at: int(anchor[1] or 0)
        for at, (_, link) in enumerate(linked)
        if link and link.startswith(own) and (anchor := _COUNTED_ANCHOR.fullmatch(link, len(own)))
    }
    if list(counted.values()) == sorted(counted.values()):
        for at in counted:
            handles[at] = [f"link:{own}#{linked[at][0].title}"]
    return handles


def _native_handles(draft: Draft, link: str | None) -> list[str]:
    """What may name an entry, best first. Some feeds give every entry the same id."""
    entry_id = draft.native_id
    if entry_id and entry_id.startswith(("http://", "https://")):
        entry_id = clean_link(entry_id)
    return [f"native:{name}" for name in (entry_id, link or draft.title) if name]


def _content_hash(draft: Draft, link: str) -> str:
    return _digest(draft.date_text + draft.title + (draft.description or draft.title) + link)


def _digest(text: str) -> str:
    return md5(text.encode(errors="replace"), usedforsecurity=False).hexdigest()


def _item(draft: Draft, link: str, unique_id: str, content_hash: str) -> Item:
    links = draft.links or ([link] if draft.link else [])
    images = draft.images or ([draft.image] if draft.image else [])
    item = Item(
        title=draft.shown_title or draft.title,
        description=draft.shown_description or draft.description,
        pubdate=draft.pubdate,
        link=link,
        unique_id=unique_id,
        content_hash=content_hash,
        raw_html=draft.raw_html,
        extra={"links": list(dict.fromkeys(map(clean_link, links))), "images": images},
        image=draft.image,
        enclosures=draft.enclosures,
    )
    item.update(cast(Item, draft.details))
    if draft.author:
        item["author"] = draft.author
    if draft.categories:
        item["categories"] = draft.categories
    if draft.content:
        item["content"] = draft.content
        item["content_kind"] = draft.content_kind
    if draft.native_id:
        item["native_id"] = draft.native_id
    return item
