"""A reading's report as text, JSON or a web page."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from html import escape
from textwrap import wrap
from typing import Any

from feedwright.formats.text import printable
from feedwright.model.report import Cluster, Report, Sample

REPAIR_HEADING = "A spec that fits the page as it is now"

_WIDTH = 100
_MOST_ITEMS = 5

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
_ITEMS_OPEN = 8

_STYLE = """
:root { color-scheme: light dark; --quiet: #5c6370; --rule: #d9dce1; --link: #1650b5; --well: #f3f4f6;
  --good: #176b36; --bad: #a8321e; }
@media (prefers-color-scheme: dark) { :root { --quiet: #a3aab6; --rule: #383c44; --link: #93b8ff;
  --well: #202329; --good: #74d394; --bad: #ff9c8a; } }
body { font: 1rem/1.5 system-ui, sans-serif; max-width: 52rem; margin: 2rem auto; padding: 0 1rem;
  overflow-wrap: anywhere; }
a { color: var(--link); }
h1 { font-size: 1.6rem; line-height: 1.25; margin: .25rem 0; }
h2 { font-size: 1.15rem; margin: 2rem 0 .5rem; }
h3 { font-size: 1rem; margin: 0; display: flex; flex-wrap: wrap; gap: 0 .75rem; align-items: center; }
p, ul { margin: .35rem 0; }
ul { padding-inline-start: 1.2rem; }
table { border-collapse: collapse; width: 100%; }
td { border-top: 1px solid var(--rule); padding: .3rem .9rem .3rem 0; vertical-align: top; }
td:not(:last-child) { white-space: nowrap; width: 1%; }
summary { cursor: pointer; color: var(--link); padding: .3rem 0; }
pre { background: var(--well); border-radius: .35rem; margin: .25rem 0 .9rem; padding: .6rem .8rem;
  white-space: pre-wrap; font-size: .875rem; }
.command { user-select: all; }
.quiet, .skipped, .empty { color: var(--quiet); font-weight: normal; }
.success { color: var(--good); }
.failure { color: var(--bad); }
.notice { border-inline-start: .25rem solid var(--bad); background: var(--well); padding: .4rem .8rem; }
article { border: 1px solid var(--rule); border-radius: .35rem; margin: .6rem 0; padding: .6rem .9rem; }
article p { font-size: .875rem; margin: .15rem 0; }
.taken { border-color: var(--good); box-shadow: inset .25rem 0 var(--good); }
"""

__all__ = ["render_report", "report_data"]


def outcome(report: Report) -> str:
    if not report.items:
        return "No items"
    return f"{_counted(len(report.items), 'item')} by {report.strategy}, confidence {report.confidence:.2f}"


def size_of(cluster: Cluster) -> str:
    return f"{_counted(cluster.links, 'link')}, {cluster.dates} dated"


def day_of(item: Sample) -> str:
    return item.pubdate.date().isoformat() if item.pubdate else "no date"


def notices(report: Report) -> list[str]:
    advice = [report.error.hint] if report.error and report.error.hint else []
    return advice + report.warnings


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def report_data(report: Report) -> dict[str, Any]:
    return {
        "url": report.url,
        "strategy": report.strategy,
        "confidence": report.confidence,
        "verdict": report.verdict,
        "error": asdict(report.error) if report.error else None,
        "attempts": [
            {
                "strategy": one.strategy,
                "status": one.status,
                "item_count": one.item_count,
                "reasons": [one.reason],
            }
            for one in report.attempts
        ],
        "clusters": list(map(asdict, report.clusters)),
        "spec_yaml": report.spec_yaml,
        "repair_yaml": report.repair_yaml,
        "declared_feeds": list(map(asdict, report.declared_feeds)),
        "next_url": report.next_url,
        "warnings": report.warnings,
        "hints": [report.command(hint) for hint in report.hints],
        "hint_reasons": [hint.reason for hint in report.hints],
        "items": [
            {"title": item.title, "link": item.link, "pubdate": item.pubdate and item.pubdate.isoformat()}
            for item in report.items
        ],
    }


def report_text(report: Report) -> str:
    sections: dict[str, Iterable[str]] = {
        "Warnings": notices(report),
        "Items": _items_text(report),
        "Feeds that the page declares": (
            f"{feed.url}  {feed.title}".strip() for feed in report.declared_feeds
        ),
        "Tried": (f"{one.strategy:<13} {one.status:<8} {one.reason}" for one in report.attempts),
        "Lists considered": (line for cluster in report.clusters for line in _cluster_text(cluster)),
        "Spec": (report.spec_yaml or "").splitlines(),
        REPAIR_HEADING: (report.repair_yaml or "").splitlines(),
        "What to try": (line for hint in report.hints for line in (hint.reason, f"  {report.command(hint)}")),
    }
    lines = [report.url, f"{outcome(report)}.", *wrap(report.verdict, _WIDTH, break_long_words=False)]
    for heading, section in sections.items():
        if body := [f"  {line}" for line in section]:
            lines += ["", heading, *body]
    return printable("\n".join(lines)) + "\n"


def _items_text(report: Report) -> Iterator[str]:
    for item in report.items[:_MOST_ITEMS]:
        yield f"{day_of(item):<10}  {item.title}"
        yield f"{'':<10}  {item.link}"
    if len(report.items) > _MOST_ITEMS:
        yield f"and {len(report.items) - _MOST_ITEMS} more"
    if report.next_url:
        yield f"Next page: {report.next_url}"


def _cluster_text(cluster: Cluster) -> Iterator[str]:
    mark = "taken" if cluster.chosen else "left"
    yield f"{cluster.number:>2}. {mark:<5}  score {cluster.score:.2f}  {size_of(cluster)}  {cluster.container}"
    for label, reasons in (("for", cluster.strengths), ("against", cluster.weaknesses)):
        if reasons:
            yield f"    {label}: {', '.join(reasons)}"
    yield from (f"    - {sample}" for sample in cluster.samples)


def report_html(report: Report) -> str:
    return printable("\n".join(_page(report))) + "\n"


def _page(report: Report) -> Iterator[str]:
    yield '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield '<meta name="referrer" content="no-referrer">'
    yield f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    yield f"<title>How {escape(report.url)} was read</title>\n<style>{_STYLE}</style>\n</head>\n<body>\n<main>"
    yield f"<p>{_linked(report.url, report.url)}</p>\n<h1>{escape(outcome(report))}</h1>"
    yield f"<p>{escape(report.verdict)}</p>"
    yield from (f'<p class="notice">{escape(notice)}</p>' for notice in notices(report))
    sections: dict[str, Iterable[str]] = {
        "Items": _items(report),
        "Feeds that the page declares": (
            f"<p>{_linked(feed.url, feed.url)} <bdi>{escape(feed.title)}</bdi></p>"
            for feed in report.declared_feeds
        ),
        "What to try": (
            f'<p>{escape(hint.reason)}</p><pre class="command">{escape(report.command(hint))}</pre>'
            for hint in report.hints
        ),
        "Lists considered": map(_cluster, report.clusters),
        "Tried": _table(
            f'<td>{escape(one.strategy)}<td class="{one.status}">{one.status}<td>{escape(one.reason)}'
            for one in report.attempts
        ),
        "Spec": _code(report.spec_yaml),
        REPAIR_HEADING: _code(report.repair_yaml),
    }
    for heading, section in sections.items():
        if body := "\n".join(section):
            yield f"<h2>{heading}</h2>\n{body}"
    yield "</main>\n</body>\n</html>"


def _items(report: Report) -> Iterator[str]:
    rows = [f'<td class="quiet">{day_of(item)}<td>{_linked(item.title, item.link)}' for item in report.items]
    yield from _table(rows[:_ITEMS_OPEN])
    if rest := rows[_ITEMS_OPEN:]:
        yield f"<details><summary>{len(rest)} more</summary>{''.join(_table(rest))}</details>"
    if report.next_url:
        yield f"<p>Next page: {_linked(report.next_url, report.next_url)}</p>"


def _cluster(cluster: Cluster) -> str:
    reasons = (("success", "For", cluster.strengths), ("failure", "Against", cluster.weaknesses))
    return "".join(
        [
            '<article class="taken">' if cluster.chosen else "<article>",
            f"<h3>List {cluster.number}",
            ' <span class="success">taken</span>' if cluster.chosen else "",
            f' <meter value="{cluster.score}" aria-label="Score"></meter>',
            f' <span class="quiet">score {cluster.score:.2f} · {size_of(cluster)}</span></h3>',
            f'<p class="quiet"><code>{escape(cluster.container)}</code></p>',
            *(
                f'<p><span class="{tone}">{label}:</span> {escape(", ".join(phrases))}</p>'
                for tone, label, phrases in reasons
                if phrases
            ),
            "<ul>",
            *(f"<li><bdi>{escape(sample)}</bdi></li>" for sample in cluster.samples),
            "</ul></article>",
        ]
    )


def _table(rows: Iterable[str]) -> list[str]:
    body = "".join(f"<tr>{row}" for row in rows)
    return [f"<table>{body}</table>"] if body else []


def _code(text: str | None) -> list[str]:
    return [f"<pre>{escape(text)}</pre>"] if text else []


def _linked(text: str, url: str | None) -> str:
    label = f"<bdi>{escape(text)}</bdi>"
    return (
        f'<a href="{escape(url)}">{label}</a>' if url and url.startswith(("http://", "https://")) else label
    )


_WRITERS: dict[str, Callable[[Report], str]] = {
    "text": report_text,
    "html": report_html,
    "json": lambda report: json.dumps(report_data(report), ensure_ascii=False, indent=2) + "\n",
    "json-line": lambda report: json.dumps(report_data(report)) + "\n",
}


def render_report(report: Report, fmt: str = "text") -> str:
    return _WRITERS[fmt](report)
