"""A briefing as Markdown, as a page that also serves as a mail, and as a message for a channel."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from datetime import tzinfo
from html import escape

from feedwright.formats.markdown import escape_markdown, linked
from feedwright.model.delivery import Document
from feedwright.topics.briefing import Briefing, Event, Section, Story

_NOTHING = "Nothing new."
_MUTED = "color:#5c6470;font-size:14px"
_PAGE = """<!DOCTYPE html>
<html><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title><style>a {{ color: #14539a }} h3 a {{ text-decoration: none }}
h2 {{ font-size: 21px; margin: 32px 0 2px; padding-top: 12px; border-top: 2px solid #d5d9de }}
h3 {{ font-size: 17px; line-height: 1.3; margin: 20px 0 4px }} p {{ margin: 4px 0 }}
blockquote {{ margin: 6px 0; padding-left: 10px; border-left: 3px solid #d5d9de; font-size: 15px }}
ul {{ margin: 4px 0; padding-left: 20px; font-size: 14px }} small {{ {muted} }}</style></head>
<body><div style="max-width:40em;margin:auto;padding:0 8px;font:16px/1.5 sans-serif;overflow-wrap:anywhere">
{body}
</div></body></html>
"""


def title_of(briefing: Briefing, zone: tzinfo) -> str:
    day = briefing.until.astimezone(zone)
    return f"Briefing, {day.day} {day:%B %Y}"


def to_markdown(briefing: Briefing, zone: tzinfo) -> str:
    blocks = [f"# {title_of(briefing, zone)}", _period(briefing, zone)]
    for section in briefing.sections:
        blocks += [f"## {escape_markdown(section.topic)}", _tally(section)]
        for event in section.events:
            blocks += [f"### {linked(event.title, _safe(event.link))}", escape_markdown(_summary(event))]
            blocks.append(event.sentence and f"> {escape_markdown(event.sentence)}")
            lines = (
                linked(one.outlet, _safe(one.link)) + escape_markdown(_rest(event, one))
                for one in event.stories
            )
            blocks.append("\n".join(f"- {line}" for line in lines))
    return "\n\n".join(filter(None, blocks)) + "\n"


def to_html(briefing: Briefing, zone: tzinfo) -> str:
    title = title_of(briefing, zone)
    parts = [f'<h1 style="font-size:26px;margin:16px 0 0">{title}</h1>', _small(_period(briefing, zone))]
    for section in briefing.sections:
        parts += [f"<h2>{escape(section.topic)}</h2>", _small(_tally(section))]
        parts += (piece for event in section.events for piece in _event_html(event))
    return _PAGE.format(title=title, muted=_MUTED, body="\n".join(parts))


def to_text(briefing: Briefing, zone: tzinfo) -> str:
    """A blank line parts the events, so that a chat's messages end between them."""
    blocks = [_period(briefing, zone)]
    for section in briefing.sections:
        blocks.append(f"{section.topic.upper()}\n{_tally(section)}")
        for event in section.events:
            lines = [event.title, _summary(event), event.sentence and f"“{event.sentence}”"]
            lines += (f"- {one.outlet}{_rest(event, one)} {one.link}" for one in event.stories)
            blocks.append("\n".join(filter(None, lines)))
    return "\n\n".join(blocks) + "\n"


def to_document(briefing: Briefing, zone: tzinfo) -> Document:
    """With a key of its own, so that it is sent even if the same has been before."""
    names = [section.topic for section in briefing.sections if section.events]
    subject = title_of(briefing, zone) + (f": {', '.join(names)}" if 0 < len(names) <= 5 else "")
    return Document(subject, to_text(briefing, zone), secrets.token_hex(32), html=to_html(briefing, zone))


def _event_html(event: Event) -> Iterator[str]:
    yield f'<h3 dir="auto">{_anchor(event.title, event.link)}</h3>'
    if event.summary:
        credit = f" <small>{escape(_credit(event))}</small>" if event.summary_by else ""
        yield f'<p dir="auto">{escape(event.summary)}{credit}</p>'
    if event.sentence:
        yield f'<blockquote dir="auto">{escape(event.sentence)}</blockquote>'
    lines = [_anchor(one.outlet, one.link) + escape(_rest(event, one)) for one in event.stories]
    if len(lines) == 1:
        yield f"<p><small>{lines[0]}</small></p>"
        return
    if event.outlets > 1:
        yield _small(f"In {event.outlets:,} outlets")
    yield f"<ul><li>{'</li><li>'.join(lines)}</li></ul>"


def _anchor(text: str, link: str) -> str:
    return f'<a href="{escape(link)}">{escape(text)}</a>' if _safe(link) else escape(text)


def _safe(link: str) -> str | None:
    return link if link.lower().startswith(("http://", "https://")) else None


def _small(text: str) -> str:
    return f"<p><small>{escape(text)}</small></p>"


def _rest(event: Event, story: Story) -> str:
    """Grouping errs, so each story shows its own headline."""
    tone = f" (model's tone: {story.tone})" if story.tone else ""
    return tone if story.title == event.title else f": {story.title}{tone}"


def _summary(event: Event) -> str:
    return f"{event.summary} {_credit(event)}" if event.summary_by else event.summary


def _credit(event: Event) -> str:
    return f"(Written by the language model {event.summary_by}.)"


def _period(briefing: Briefing, zone: tzinfo) -> str:
    return f"Stories since {briefing.since.astimezone(zone):%Y-%m-%d %H:%M %Z}."


def _tally(section: Section) -> str:
    if not section.events:
        return _NOTHING
    stories = [story for event in section.events for story in event.stories]
    outlets = _count(len({story.outlet for story in stories}), "outlet")
    tally = f"{_count(len(section.events), 'event')} in {_count(len(stories), 'story', 'stories')} from {outlets}."
    left_out = section.stories - len(stories)
    return f"{tally} {left_out:,} older are left out." if left_out > 0 else tally


def _count(number: int, one: str, several: str = "") -> str:
    return f"1 {one}" if number == 1 else f"{number:,} {several or one + 's'}"
