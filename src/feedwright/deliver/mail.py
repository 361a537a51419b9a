"""Write a message as a mail, in text and HTML."""

from __future__ import annotations

import html
from collections.abc import Callable, Sequence
from email import policy
from email.header import Header
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate
from typing import Literal

from feedwright.deliver.compose import Composer, by_feed, entries_of, subject_of
from feedwright.deliver.story import entry_link, entry_title, match_lines, post_text
from feedwright.deliver.template import MAX_OUTPUT, BadTemplateError, MessageTemplate
from feedwright.deliver.text import VERBATIM, ZERO_WIDTH_SPACE, Dialect, clip, web_link
from feedwright.formats.text import one_line
from feedwright.formats.view import ItemView, attachment_label, date_label, display_html, view_item
from feedwright.model.delivery import Document, ItemMessage, Message, Notice

MAX_SUBJECT = 200
MAX_TEASER = 600
MAX_DIGEST_BYTES = 95_000
"""Gmail hides the HTML beyond 102 kB."""

Depth = Literal["content", "teaser", "title"]
_DEPTHS: tuple[Depth, ...] = ("content", "teaser", "title")

HTML = Dialect(
    escape=html.escape,
    escape_link=html.escape,
    headline=lambda title, link: f'<a href="{link}">{title}</a>',
    line_break="<br>",
)
_SEVEN_BIT = policy.SMTP.clone(cte_type="7bit", refold_source="none")
_PAGE = """<!DOCTYPE html>
<html><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<style>
img, video {{ max-width: 100%; height: auto }} figure {{ margin: 1em 0 }} pre {{ white-space: pre-wrap }}
h2 {{ font-size: 1.25em; line-height: 1.25; margin: 1em 0 .3em }} h2 a {{ text-decoration: none }}
blockquote {{ margin: 1em 0; padding: 0 1em; border-left: 3px solid #bbb }} small, figcaption {{ color: #666 }}
</style></head>
<body><div style="max-width:40em;margin:auto;padding:0 .5em;font:16px/1.5 sans-serif;overflow-wrap:break-word">
{}
</div></body></html>"""


class MailWriter:
    def __init__(self, *, subject: str, text: str, markup: str) -> None:
        """Each argument is a template, or empty. A text template alone gives mail with no HTML part."""
        self._subject = MessageTemplate(subject, VERBATIM) if subject else None
        self._text, self._markup = (
            Composer(dialect, MAX_OUTPUT, source) if source else None
            for source, dialect in ((text, VERBATIM), (markup, HTML))
        )

    def write(self, message: Message, sender: Address, recipients: list[Address]) -> EmailMessage:
        mail = EmailMessage(policy=_SEVEN_BIT)
        mail["From"] = sender
        mail["To"] = recipients
        mail.set_raw("Subject", _header(self._subject_line(message)))
        mail["Date"] = formatdate(usegmt=True)
        mail["Message-ID"] = f"<{message.idempotency_key[:32]}@{sender.domain}>"
        mail["Auto-Submitted"] = "auto-generated"
        # Raw, or it is folded onto a second line and filters read it with a leading space.
        mail.set_raw("X-Newsworker-Idempotency-Key", message.idempotency_key)
        text, markup = self._bodies(message)
        mail.set_content(text)
        if markup:
            mail.add_alternative(markup, subtype="html")
        return mail

    def _subject_line(self, message: Message) -> str:
        if isinstance(message, Notice) or not self._subject:
            return subject_of(message)
        first, *others = entries_of(message)
        try:
            subject = self._subject.render(first, MAX_SUBJECT, count=1 + len(others))
        except BadTemplateError:
            subject = ""
        if subject and others and self._subject.shows("item") and not self._subject.shows("digest"):
            return f"{clip(subject, MAX_SUBJECT - 20)} (and {len(others)} more)"
        return subject or subject_of(message)

    def _bodies(self, message: Message) -> tuple[str, str]:
        if isinstance(message, Document):
            return message.text, message.html
        if isinstance(message, Notice):
            return Composer(VERBATIM, MAX_OUTPUT).text(message), ""
        entries = entries_of(message)
        text, markup = _standard_bodies(entries)
        if self._text:
            text, markup = _templated(self._text.text, entries, "\n\n"), ""
        if self._markup:
            markup = f"<!DOCTYPE html>\n<html><body>\n{_templated(self._markup.text, entries, chr(10))}\n</body></html>"
        return text, markup


def _header(subject: str) -> str:
    """Encoded whole, since `EmailMessage` loses and adds spaces where it folds between encoded words."""
    # A reader decodes `=?...?=` wherever it stands, line breaks included.
    subject = clip(one_line(subject), MAX_SUBJECT).replace("=?", f"={ZERO_WIDTH_SPACE}?")
    return subject if subject.isascii() else Header(subject, "utf-8", 76, "Subject").encode()


def _templated(render: Callable[[ItemMessage], str], entries: Sequence[ItemMessage], separator: str) -> str:
    return separator.join(render(entry) for group in by_feed(entries) for entry in group)


def _standard_bodies(entries: Sequence[ItemMessage]) -> tuple[str, str]:
    """One story is whole. A digest says as much of each as keeps it within the size that is shown."""
    groups = by_feed(entries)
    raw_size = sum(len(entry.item.get("content") or "") for entry in entries)
    # Sanitising thousands of texts that cannot fit would be wasted.
    for depth in _DEPTHS if len(entries) == 1 or raw_size < 4 * MAX_DIGEST_BYTES else _DEPTHS[1:]:
        feeds = [_feed_bodies(group, depth) for group in groups]
        markup = _PAGE.format("\n".join(markup for _, markup in feeds))
        if len(entries) == 1 or len(markup.encode()) <= MAX_DIGEST_BYTES:
            break
    return "\n\n\n".join(text for text, _ in feeds), markup


def _feed_bodies(entries: list[ItemMessage], depth: Depth) -> tuple[str, str]:
    feed = entries[0].feed
    title = one_line(feed["title"])
    stories = [(entry, _view(entry, depth)) for entry in entries]
    text = "\n\n".join([title, *(_story_text(*story, depth) for story in stories)])
    head = f'<p dir="auto"><small>{_anchor(title, feed["link"])}</small></p>'
    return text, "\n".join([head, *(_story_html(*story, depth) for story in stories)])


def _view(entry: ItemMessage, depth: Depth) -> ItemView:
    item = entry.item.copy()
    if depth != "content":
        item["content"], item["description"] = "", clip(item["description"] or "", MAX_TEASER)
    return view_item(item)


def _story_text(entry: ItemMessage, view: ItemView, depth: Depth) -> str:
    body = ""
    if depth == "content" and view.html:
        from feedwright.page.markup import html_to_markdown

        body = "\n" + (view.text or html_to_markdown(view.html))
    elif depth != "title" and not post_text(entry):
        body = view.summary
    link = entry_link(entry)
    files = [one.url for one in view.attachments if one.url != link and depth != "title"]
    return "\n".join(
        filter(None, [entry_title(entry, whole=not body), link, *match_lines(entry), body, *files])
    )


def _story_html(entry: ItemMessage, view: ItemView, depth: Depth) -> str:
    title, why = (
        _anchor(entry_title(entry), entry_link(entry)),
        "<br>".join(map(html.escape, match_lines(entry))),
    )
    if depth == "title":
        return f'<p dir="auto">{title}{why and f"<br><small>{why}</small>"}</p>'
    byline = [view.author, date_label(view.published) if view.published else ""]
    small_print = html.escape(" · ".join(filter(None, byline)))
    body = display_html(view)
    files = "<br>".join(_anchor(attachment_label(one), one.url) for one in view.attachments)
    # A short post's title is the start of its text, so its link stands in the small print.
    is_post = bool(post_text(entry))
    if is_post:
        mark = "Updated post" if entry.item.get("updated") else "Post"
        small_print = " · ".join(filter(None, [_anchor(mark, entry_link(entry)), small_print]))
    parts = [
        "" if is_post else f"<h2>{title}</h2>",
        small_print and f"<small>{small_print}</small>",
        why and f"<blockquote>{why}</blockquote>",
        body,
        files and f"<p>{files}</p>",
    ]
    return f'<div dir="auto" style="border-top:1px solid #ddd;padding:.5em 0">{"".join(parts)}</div>'


def _anchor(title: str, url: str) -> str:
    link = html.escape(web_link(url))
    return HTML.headline(html.escape(title) or link, link) if link else html.escape(title)
