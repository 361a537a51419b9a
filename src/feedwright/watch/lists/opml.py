"""OPML as readers export it, which is often not well-formed XML."""

from __future__ import annotations

import re
from dataclasses import replace
from html.entities import html5
from html.parser import HTMLParser

from feedwright.formats.text import one_line
from feedwright.model.errors import InputError
from feedwright.model.source import SourceEntry, clean_tags
from feedwright.watch.lists.fields import Remarks, entry_at

# HTML's rules would read the "&copy" of "?a=1&copy=2" as a sign.
_AMPERSAND = re.compile(r"&(?!#\d{1,7};|#[xX][\da-fA-F]{1,6};)(\w{1,32};)?")
_DEEPEST = 50
"""Folders below this depth give no tags."""


def parse_opml(
    text: str, name: str, *, prefer_pages: bool = False, remarks: Remarks | None = None
) -> list[SourceEntry]:
    """Each outline with an address. The folders around it and its categories become its tags."""
    if not re.search(r"<opml[\s>]", text, re.IGNORECASE):
        raise InputError(f"{name} is not OPML.", "Export the subscriptions from your reader as OPML.")
    if not re.search(r"</opml\s*>", text, re.IGNORECASE):
        last_line = text.count("\n") + 1
        raise InputError(f"{name}, line {last_line}: the file breaks off before </opml>.", "Export it again.")
    outlines = _Outlines(name, prefer_pages, remarks or Remarks())
    # The tokenizer fails on a marked section that it does not know, and no outline is in one.
    outlines.feed(_AMPERSAND.sub(_escaped_if_bare, text).replace("<![", "<!?"))
    if "<outline" in outlines.rawdata.lower():
        raise InputError(f"{name}, line {outlines.getpos()[0]}: a tag, quote or comment is never closed.")
    return outlines.entries


def _escaped_if_bare(ampersand: re.Match[str]) -> str:
    return ampersand[0] if ampersand[1] in html5 else f"&amp;{ampersand[1] or ''}"


class _Outlines(HTMLParser):
    """HTML's tokenizer forgives letter case and quoting, knows its line, and expands no entity."""

    def __init__(self, name: str, prefer_pages: bool, remarks: Remarks) -> None:
        super().__init__()
        self.entries: list[SourceEntry] = []
        self._name = name
        self._remarks, self._prefer_pages = remarks, prefer_pages
        self._address_attributes = (
            ("htmlurl", "xmlurl", "url") if prefer_pages else ("xmlurl", "htmlurl", "url")
        )
        remarks.is_whole = True
        self._folders: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag != "outline":
            return
        place = f"{self._name}, line {self.getpos()[0]}"
        values = {key: one_line(value) for key, value in attrs}
        title = values.get("title") or values.get("text") or ""
        address = next(filter(None, map(values.get, self._address_attributes)), None)
        kind = values.get("type", "").lower()
        # Some readers give a folder the type of a feed.
        is_folder = not (self.get_starttag_text() or "").endswith("/>")
        if kind == "include":
            cause = f"{place}: '{title}' only points to another list."
            self._remarks.on_bad(title or place, InputError(cause, "Download that list, and import it."))
        elif address:
            categories = [path.strip(" /") for path in values.get("category", "").split(",")]
            tags = clean_tags(self._folders[:_DEEPEST] + categories)
            name = title if title not in ("", address) else None
            if entry := entry_at(address, place, self._remarks):
                self.entries.append(replace(entry, name=name, tags=tags))
                if self._prefer_pages or values.get("xmlurl"):
                    self._remarks.exact.add(entry.url)
        elif kind in ("rss", "atom") and not is_folder:
            cause = f"{place}: the feed '{title}' has no xmlUrl."
            self._remarks.on_bad(title or place, InputError(cause, "Add it, or remove the outline."))
        self._folders.append("" if address else title)

    def handle_endtag(self, tag: str) -> None:
        if tag == "outline":
            del self._folders[-1:]
