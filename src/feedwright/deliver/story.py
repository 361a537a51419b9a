"""What a message says of one story, whatever the service."""

from __future__ import annotations

from feedwright.deliver.text import web_link
from feedwright.formats.text import one_line
from feedwright.model.delivery import ItemMessage


def entry_title(entry: ItemMessage, *, whole: bool = False) -> str:
    """The title, marked where it is an edit, which would otherwise look like a repeat.

    `whole` gives all of a short post, whose title is only the start of its text.
    """
    title = (whole and post_text(entry)) or one_line(entry.item["title"])
    return f"Updated: {title}" if entry.item.get("updated") else title


def post_text(entry: ItemMessage) -> str:
    """The text of a post that has no title of its own. Empty for any other item."""
    title, text = one_line(entry.item["title"]), one_line(entry.item["description"])
    is_cut = title.endswith("…") and text.startswith(title[:-1])
    return text if is_cut or title in ("", text) else ""


def entry_link(entry: ItemMessage) -> str:
    """The story's page or, for an episode that has none, its file."""
    item = entry.item
    has_page = item["link"].partition("#")[0] not in ("", entry.feed["link"]) and item.get("extra", {}).get(
        "links"
    )
    files = () if has_page else (web_link(one["url"]) for one in item.get("enclosures") or ())
    return next(filter(None, files), web_link(item["link"]))


def match_lines(entry: ItemMessage) -> list[str]:
    """Why a topic sends the story. A sentence that is the title is not said again."""
    if not (match := entry.item.get("match")):
        return []
    origin = " · ".join(filter(None, (f"Topic: {one_line(match['topic'])}", one_line(match["outlet"]))))
    sentence = one_line(match["sentence"])
    return [origin] if sentence in entry_title(entry, whole=True) else [origin, f"“{sentence}”"]
