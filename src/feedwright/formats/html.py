"""A feed as one self-contained web page."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import replace
from hashlib import sha256
from html import escape

from feedwright.formats.view import (
    FeedView,
    ItemView,
    attachment_label,
    credits_of,
    date_label,
    display_html,
    view_feed,
)
from feedwright.model.feed import Feed

# The content is sanitised already. This is the second lock.
_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src http: https:; media-src http: https:; "
    "base-uri 'none'; form-action 'none'"
)

_STYLE = """
:root { color-scheme: light dark; --quiet: #5c6370; --rule: #d9dce1; --link: #1650b5; }
@media (prefers-color-scheme: dark) { :root { --quiet: #a3aab6; --rule: #383c44; --link: #93b8ff; } }
body { font: 1rem/1.55 system-ui, sans-serif; max-width: 46rem; margin: 2rem auto; padding: 0 1rem;
  overflow-wrap: anywhere; }
a { color: var(--link); }
header a, .title a { text-decoration: none; }
header a:hover, .title a:hover { text-decoration: underline; }
header h1 { font-size: 1.7rem; line-height: 1.25; margin: 0; }
header a { color: inherit; }
article { display: flow-root; border-top: 1px solid var(--rule); padding: 1.1rem 0; }
.title { font-size: 1.15rem; line-height: 1.35; margin: 0; }
.quiet { color: var(--quiet); font-size: .875rem; margin: .25rem 0; }
header { margin-bottom: 1.25rem; }
article p { margin: .5rem 0 0; }
.picture { float: inline-end; width: min(10rem, 30%); aspect-ratio: 3 / 2; object-fit: cover;
  border-radius: .35rem; margin-inline-start: 1rem; }
.content :is(img, video) { max-width: 100%; height: auto; }
.content :is(h1, h2, h3) { font-size: 1rem; }
.content figure { margin: 1rem 0; }
.content :is(pre, table) { display: block; overflow-x: auto; overflow-wrap: normal; }
"""

_ADDRESS_STYLE = """.address { display: flex; gap: .5rem; margin: .5rem 0; }
.address :is(input, button) { font: inherit; font-size: .875rem; padding: .35rem .6rem; }
.address input { flex: 1; min-width: 0; }
"""
# The clipboard's own interface is missing where the server speaks plain HTTP.
_COPY_SCRIPT = """
const field = document.querySelector(".address input"), button = field.nextElementSibling;
button.hidden = false;
field.onfocus = () => field.select();
button.onclick = () => {
  field.select();
  button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
};
"""
COPY_POLICY = f"script-src 'sha256-{b64encode(sha256(_COPY_SCRIPT.encode()).digest()).decode()}'"


def write(feed: Feed, public_url: str | None) -> str:
    return "\n".join(_page(view_feed(feed, public_url))) + "\n"


def write_with_address(feed: Feed, address: str) -> str:
    """The page for one who has opened a feed in a browser, and needs its address for a reader."""
    return "\n".join(_page(view_feed(feed, None), address)) + "\n"


def _page(view: FeedView, address: str = "") -> Iterator[str]:
    policy, style = (f"{_POLICY}; {COPY_POLICY}", _STYLE + _ADDRESS_STYLE) if address else (_POLICY, _STYLE)
    yield "<!DOCTYPE html>"
    yield f'<html lang="{view.language}">' if view.language else "<html>"
    yield '<head>\n<meta charset="utf-8">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    # The address of a served feed may be signed, and the sites that it links to should not learn it.
    yield '<meta name="referrer" content="no-referrer">'
    yield f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
    yield f"<title>{escape(view.title)}</title>\n<style>{style}</style>\n</head>\n<body>"
    yield f'<header dir="auto">\n<h1>{_linked(view.title, view.link)}</h1>'
    if view.description not in ("", view.title):
        yield f'<p class="quiet">{escape(view.description)}</p>'
    if address:
        field = f'<input readonly aria-label="Feed address" value="{escape(address)}">'
        yield f'<p class="address" lang="en" dir="ltr">{field}<button hidden aria-live="polite">Copy</button></p>'
        yield f"<script>{_COPY_SCRIPT}</script>"
    yield "</header>\n<main>"
    for item in view.items:
        yield from _article(item)
    if not view.items:
        yield '<p lang="en">This feed has no items.</p>'
    yield "</main>\n</body>\n</html>"


def _article(item: ItemView) -> Iterator[str]:
    yield '<article dir="auto">'
    if lead := item.lead_picture:
        yield f'<img class="picture" src="{escape(lead)}" alt="" loading="lazy">'
    yield f'<h2 class="title">{_linked(item.title, item.link)}</h2>'
    labels = [f"<bdi>{escape(label)}</bdi>" for label in credits_of(item)]
    if moment := item.published:
        labels.insert(0, f'<time dir="ltr" datetime="{moment.isoformat()}">{date_label(moment)}</time>')
    if labels:
        yield f'<p class="quiet">{" · ".join(labels)}</p>'
    if item.html or item.pictures:
        yield f'<div class="content">{display_html(item if item.pictures else replace(item, image=None))}</div>'
    elif item.summary:
        yield item.summary_html
    if item.comments:
        yield f'<p class="quiet" lang="en">{_linked("Comments", item.comments)}</p>'
    for attachment in item.attachments:
        yield f'<p class="quiet">{_linked(attachment_label(attachment), attachment.url)}</p>'
    yield "</article>"


def _linked(text: str, url: str | None) -> str:
    return f'<a href="{escape(url)}">{escape(text)}</a>' if url else escape(text)
