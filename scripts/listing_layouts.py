"""Made-up lists in many layouts, with their labels. They teach what few of the real pages show."""

from __future__ import annotations

import random
import re
from datetime import date, timedelta
from html import escape
from itertools import groupby
from typing import NamedTuple
from urllib.parse import urljoin

from listing_corpus import Labels

from feedwright.extraction.listing.tree import text_weight

_NAMES = (
    "Ines Marwick|Tom Okafor|Lea van Dorn|Piotr Zaleski|Ana Ruiz Soto|M. Haddad|Press Office|admin|webmaster"
    "|kestrel42|blue_heron|editor|Ольга Ветрова|王小明|佐藤 花|김하늘|총무과|Jonas|Mira Lind|Desk One"
)
_TOPICS = "News|Politics|Local news|Press Release|Science and technology|Events|Sport|Opinion|General|公告|Wirtschaft"
_SERVICES = "our care plan support areas fees parking waste study visit permits water housing grants"
_CHANGES = "Added|Fixed|Changed|Bug fixes|Features|Security|Improvements|Breaking changes|Deprecated"
_DAY_FORMS = "%Y-%m-%d|%d %B %Y|%B %d, %Y|%d.%m.%Y|%Y.%m.%d|%Y/%m/%d|%d %b %Y|%b %d, %Y|%Y年%m月%d日"
_MORE = "Read more|Continue reading|More|Weiterlesen|Details|»|Learn more →|View"
_CLASSES = {
    "title": "title entry-title headline card__title name",
    "date": "date post-date time published meta",
    "teaser": "excerpt summary description text teaser",
    "author": "author byline writer post-author",
    "topic": "category tag label kicker section",
    "card": "card post item news-item story teaser entry",
    "length": "duration length time video-time badge",
    "count": "views comments count reading-time",
}
_HEADS = {
    "number": ["No.", "Number", "ID", "Reference", "번호"],
    "title": ["Title", "Subject", "Summary", "Description", "Titel", "제목", "标题"],
    "date": ["Date", "Published", "Datum", "작성일"],
    "later": ["Deadline", "Closing date", "Updated", "Period"],
    "author": ["Author", "Posted by", "작성자"],
    "topic": ["Category", "Type", "Office", "Severity"],
    "codes": ["Packages", "Affected", "Products", "Versions"],
    "count": ["Views", "Replies", "조회"],
    "file": ["File", "Download", ""],
}


class Story(NamedTuple):
    href: str
    title: str
    day: date
    teaser: str
    author: str
    number: int


class Maker:
    """Writes the lists of one page, from the words of real headlines, and gathers their labels in `items`."""

    def __init__(self, chance: random.Random, url: str, today: date, texts: list[str]) -> None:
        self.chance, self.url, self.today, self.texts = chance, url, today, texts
        self.items: list[Labels] = []
        self._newest: list[Story] = []
        self._count = chance.randrange(1000, 90000)
        self._day_form = self.pick(_DAY_FORMS)
        self._naming = self.pick("telling|telling|none|hashed")
        self._longest_title = 22 if self.maybe(0.1) else 95
        self._lead_date = self.opening("date", "span|time|div|p")
        self._address = self.pick("/news/{slug}|/news/{slug}|/{n}/{slug}.html|/view?id={n}|/a/{n}|/{slug}/")
        if self.maybe(0.05):
            self._address = "https://paper{n}.example/2025/{slug}"

    def pick(self, choices: str) -> str:
        return self.chance.choice(choices.split("|"))

    def maybe(self, share: float) -> bool:
        return self.chance.random() < share

    def headline(self) -> str:
        first, second = self.chance.choices(self.texts, k=2)
        return f"{first[: len(first) * 2 // 3]}{second[len(second) // 2 :]}"[:95].strip()

    def prose(self, sentences: int = 2) -> str:
        return " ".join(f"{self.headline().rstrip('.')}." for _ in range(sentences))

    def stories(self, count: int, days_apart: tuple[int, ...] = (0, 1, 2, 5, 20)) -> list[Story]:
        day, stories, names = self.today - timedelta(1), [], [self.pick(_NAMES) for _ in range(3)]
        names = names[: self.chance.choice([1, 3])]
        for _ in range(count):
            self._count += 1
            title, day = (
                self.headline()[: self._longest_title].strip(),
                day - timedelta(self.chance.choice(days_apart)),
            )
            slug = "-".join([*re.findall("[a-z]+", title.lower())[:6], f"{self._count % 997:x}"])
            href, teaser = (
                self._address.format(slug=slug, n=self._count),
                self.prose(self.chance.randint(1, 3)),
            )
            stories.append(Story(href, title, day, teaser, self.chance.choice(names), self._count))
        self._newest = stories
        return stories

    def shown(self, day: date) -> str:
        return day.strftime(self._day_form)

    def label(self, href: str, title: str, day: date | None, **details: str | None) -> None:
        self.items.append(
            {"link": urljoin(self.url, href), "title": title, "date": day and str(day), **details}
        )

    def opening(self, role: str, tags: str) -> tuple[str, str]:
        """A tag and its attributes, for every such field of one list."""
        name = self.chance.choice(_CLASSES[role].split())
        if self._naming == "hashed" or (self._naming == "telling" and self.maybe(0.25)):
            name = "".join(self.chance.choices("bcdfgjkqxz", k=6))
        return self.pick(tags), "" if self._naming == "none" else f' class="{name}"'

    def cards(self, stories: list[Story], *, rich: float = 0.6, dating: str = "") -> str:
        style = _CardStyle(self, rich, dating)
        if style.dating == "own" and self.maybe(0.2):
            stories = self.chance.sample(stories, len(stories))
        html = []
        for _, own in groupby(stories, lambda story: story.day):
            first, *others = own
            block = "".join(style.card(story, story is first) for story in (first, *others))
            heading = _wrap(style.tags["day"], self.shown(first.day)) if style.dating == "heading" else ""
            html.append(f"<div>{heading}{block}</div>" if heading and style.wraps_days else heading + block)
        holder = "ul" if style.tags["card"][0] == "li" else "div"
        return f"<{holder}>{''.join(html)}</{holder}>"

    def lines(self, stories: list[Story]) -> str:
        """Bare links, each with a date before or after it, or with none."""
        holder, layout = self.pick(
            "ul:<li>{link}</li>|ul:<li>{link}</li>|ul:<li>{link} <span>{day}</span></li>"
            "|dl:<dt>{day}</dt><dd>{link}</dd>"
            "|dl:<dt>{link}</dt><dd>{day}</dd>|p:{day} - {link}<br>|p:{link} ({day})<br>|div:<p>{day} {link}</p>"
        ).split(":")
        html, names_days = "", self.maybe(0.3)
        if not names_days and self.maybe(0.2):
            self._day_form = self.pick("%m-%d|%m/%d")
        for story in stories:
            event = f"{self.shown(story.day + timedelta(9))} " * (names_days and self.maybe(0.3))
            title = event + story.title[: 24 if event else 95]
            self.label(story.href, title, story.day if "day" in layout else None)
            html += layout.format(
                link=f'<a href="{story.href}">{escape(title)}</a>', day=self.shown(story.day)
            )
        masthead = f"<p>{self.today:%A, %d %B %Y}</p>" * ("day" not in layout and names_days)
        return f"{masthead}<{holder}>{html}</{holder}>"

    def lead_with_links(self, stories: list[Story]) -> str:
        """One dated story, and undated ones that are listed under it."""
        lead, *others = stories
        self.label(lead.href, lead.title, lead.day)
        for story in others:
            self.label(story.href, story.title, None)
        links = "".join(f'<li><a href="{story.href}">{escape(story.title)}</a></li>' for story in others)
        return (
            f'<div class="block"><div class="first"><h3><a href="{lead.href}">{escape(lead.title)}</a></h3>'
            f"<p>{escape(lead.teaser)}</p>{_wrap(self._lead_date, self.shown(lead.day))}</div><ul>{links}</ul></div>"
        )

    def tiles(self) -> str:
        """The site's services, products or coming events, set out like stories. They get no labels."""
        chance, folder = (
            self.chance,
            self.pick("/|/|/services/|/products/|/what-we-do/|/site/topics/|/events/"),
        )
        layout = self.pick(
            "<div{style}><img><h3><a href='{href}'>{name}</a></h3>{note}<p>{text}</p></div>"
            "|<li{style}><a href='{href}'>{note}<h2>{name}</h2><p>{text}</p></a></li>"
            "|<article{style}><a href='{href}'><img><h4>{name}</h4>{note}</a></article>"
            "|<div{style}><h3>{name}</h3>{note}<p>{text}</p><a href='{href}'>Find out more</a></div>"
            "|<li>{note}<a href='{href}'>{name}</a></li>"
        )
        style, words, html = self.pick('| class="col"| class="card"| class="item"'), chance.randint(2, 6), ""
        is_numbered, are_events = self.maybe(0.15), "events" in folder or self.maybe(0.1)
        for number in range(chance.randint(3, 9)):
            slug = "-".join(chance.sample(_SERVICES.split(), chance.randint(max(words - 3, 1), words)))
            headline, href = self.headline(), folder + (f"{number + 7}.html" if is_numbered else slug)
            name = headline[: max(len(slug) * len(headline) // max(text_weight(headline), 1), 2)]
            note = self.shown(self.today + timedelta(3 + 4 * number)) * are_events
            note = f"<span>{f'€{number}9.00' if 'products' in folder else note}</span>"
            html += layout.format(
                style=style, href=href, name=escape(name), note=note, text=escape(self.prose(1))
            )
        return f"<ul>{html}</ul>" if layout.startswith("<li") else f"<div>{html}</div>"

    def submissions(self, stories: list[Story]) -> str:
        """An aggregator: headlines that lead to other sites, each above a line that leads to its discussion."""
        html = ""
        for story in stories:
            href = (
                f"https://paper{story.number % 9}.example{story.href}" if story.href[0] == "/" else story.href
            )
            self.label(href, story.title, story.day)
            html += f"<tr><td class=a><a href='{href}'>{escape(story.title)}</a></td></tr><tr><td class=b>"
            html += (
                f"{self.shown(story.day)} <a href='/item?id={story.number}'>{story.number % 90} comments</a>"
            )
        return f"<table>{html}</table>"

    def essays(self, count: int) -> str:
        """Short titles with no dates, as on a plain personal site or a tag's page."""
        folder, html = self.pick("/|/notes/|/blog/|/posts/"), ""
        for story in self.stories(count):
            href = folder + "-".join(self.chance.sample(_SERVICES.split(), self.chance.randint(1, 3)))
            self.label(
                f"{href}{story.number % 7}", title := story.title[: self.chance.randint(8, 30)].strip(), None
            )
            html += f'<li><a href="{href}{story.number % 7}">{escape(title)}</a></li>'
        return f"<ul>{html}</ul>"

    def slider(self, stories: list[Story]) -> str:
        """Lead stories, named by a caption or only by their pictures."""
        layout = self.pick("<img alt='{title}'>|<img><p>{title}</p>|<img><h2>{title}</h2>")
        for story in stories:
            self.label(story.href, story.title, None)
        slides = (
            f"<div class=slide><a href='{own.href}'>{layout.format(title=escape(own.title))}</a></div>"
            for own in stories
        )
        return f"<div class=slider>{''.join(slides)}</div>"

    def notices(self, stories: list[Story]) -> str:
        """Headlines in plain text, each with several links of which the first is the story's."""
        own = self.pick("View|Details|Release Notes|PDF (2 pages, {n} KB)|notice_{n}.pdf|here")
        other = self.pick(
            "<a class=b href='/download/{n}'>PDF Version</a>"
            "|<a class=b href='/dist/tool-{n}.tar.gz'>tool-{n}.tar.gz</a>"
            "|<a class=b href='/comments?id={n}'>2 comments</a>"
            "|<a class=b href='https://registry.example/CVE-2025-{n}'>CVE-2025-{n}</a>|"
        )
        layout = self.pick(
            "<tr><td>{day}</td><td>{title}</td><td>{own}</td><td>{other}</td></tr>"
            "|<tr><td>{other}</td><td>{title}</td><td>{day}</td><td>{own}</td></tr>"
            "|<li><p>{title}</p><p>{day}</p>{own} {other}</li>|<li>{day}<br><b>{title}</b><br>{other} {own}</li>"
        )
        html = ""
        for story in stories:
            self.label(story.href, story.title, story.day, author=None)
            row = layout.replace("{own}", f"<a href='{story.href}'>{own}</a>").replace("{other}", other)
            html += row.format(n=story.number, day=self.shown(story.day), title=escape(story.title))
        return f"<table>{html}</table>" if layout.startswith("<tr") else f"<ul>{html}</ul>"

    def table(self, stories: list[Story]) -> str:
        linked = self.pick("title|title|number|number|file")
        extra = [
            name
            for name in ("number", "later", "author", "topic", "codes", "count", "file")
            if self.maybe(0.35)
        ]
        columns = list(
            dict.fromkeys([linked, "title", *extra, *["date"] * ("later" in extra or self.maybe(0.8))])
        )
        self.chance.shuffle(columns)
        heads = {name: self.chance.choice(_HEADS[name]) for name in columns} if self.maybe(0.7) else {}
        prefix, file, is_period = (
            self.pick("PN-2025-|26-|#|R/|"),
            self.pick("PDF|View|Download"),
            self.maybe(0.5),
        )
        has_annexes = linked == "title" and self.maybe(0.3)
        rows = ["".join(f"<th>{head}</th>" for head in heads.values())] if heads else []
        for story in stories:
            later = self.shown(story.day + timedelta(self.chance.randint(3, 60)))
            packages = [f"@pkg/{self.pick('core|io|net|cli')}-{n}" for n in range(self.chance.randint(1, 7))]
            cells = {
                "number": f"{prefix}{story.number}",
                "title": escape(story.title),
                "date": self.shown(story.day),
                "later": f"{self.shown(story.day + timedelta(2))} ~ {later}" if is_period else later,
                "author": story.author,
                "topic": self.pick(_TOPICS),
                "codes": (", " if is_period else ",").join(packages),
                "count": str(self.chance.randint(0, 3000)),
                "file": file,
            }
            href = f"/files/{story.number}.pdf" if linked == "file" else story.href
            cells[linked] = f'<a href="{href}">{cells[linked]}</a>'
            if linked != "file":
                name = escape(story.title) + ".pdf" if is_period else file
                cells["file"] = (
                    f'<a href="/files/{story.number}-{len(story.title)}-final-copy.pdf">{name}</a>'
                )
            if has_annexes and self.maybe(0.5):
                cells["title"] += f' <a href="{href}-annex">Annex</a>'
            rows.append("".join(f"<td>{cells[name]}</td>" for name in columns))
            author = {"author": story.author if "author" in columns else None} if heads else {}
            day = story.day if "date" in columns else None
            self.label(href, story.title, day, teaser=None, image=None, **author)
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"

    def entries(self, stories: list[Story]) -> str:
        """A changelog, a list of advisories or a notice board."""
        kind, level = (
            self.pick("version|version|day|day|advisory|notice|line|line"),
            self.chance.randint(2, 3),
        )
        wrapper, opener = self.pick("||section|div|article"), self.pick(f"h{level}|h{level}|h{level}|div")
        has_anchors, has_sections, has_links = (
            self.maybe(0.75),
            self.maybe(0.6),
            self.pick("none|issues|docs|docs"),
        )
        dating = (
            self.pick("heading|heading|line|line|some|none") if kind in ("version", "advisory") else "line"
        )
        opener = f"h{level}" if kind == "notice" or (kind != "version" and not wrapper) else opener
        prefix, by_month, html = self.pick("|v|Version |Tool "), kind == "day" and self.maybe(0.25), []
        line = self.pick(
            "<p{anchor}>{day}: {title}</p>|<p{anchor}>{day}<br>{title}</p>|<h3{anchor}>{day}</h3><p>{title}</p>"
            "|<dt{anchor}>{day}</dt><dd>{title}</dd>"
        )
        downloads = self.chance.choice([0, 0, 1, 3])
        cites = kind in ("version", "advisory") and opener != "div" and self.maybe(0.3)
        for at, story in enumerate(stories):
            day, anchor = self.shown(story.day), f' id="e{story.number}"' * has_anchors
            title = {
                "version": f"{prefix}{1 + (len(stories) - at) // 9}.{(len(stories) - at) % 9}.{at % 3}",
                "advisory": f"CVE-{story.day.year}-{story.number} {story.title}",
                "day": day,
            }.get(kind, story.title)
            is_undated = dating == "none" or (dating == "some" and not 0 < at < 4)
            self.label(f"#e{story.number}" * has_anchors, title, None if is_undated else story.day)
            if kind == "line":
                html.append(line.format(anchor=anchor, day=day, title=escape(title)))
                continue
            if by_month and (not at or stories[at - 1].day.month != story.day.month):
                html.append(f"<h{level - 1}>{story.day:%B %Y}</h{level - 1}>")
            head = f"<{opener}{anchor}>{escape(title)}{f' - {day}' * (dating == 'heading')}</{opener}>"
            if cites and has_anchors and kind == "advisory" and has_sections:
                number, _, rest = escape(title).partition(" ")
                head = f'<{opener}{anchor}>{rest} (<a href="https://registry.example/{story.number}">{number}</a>)</{opener}>'
                self.items[-1] |= {
                    "title": f"{story.title} ({number})",
                    "date": str(story.day) * (dating != "heading" and not is_undated),
                }
            elif cites and has_anchors:
                number, _, rest = escape(title).partition(" ")
                head = (
                    f'<{opener}{anchor}><a href="https://registry.example/{story.number}">{number}</a> {rest}'
                )
                head += f'{f" - {day}" * (dating == "heading")}<a href="#e{story.number}"></a></{opener}>'
            head += f"<p>{day}</p>" * (dating in ("line", "some") and not is_undated and kind != "day")
            if kind in ("notice", "advisory"):
                body = f"<p>{escape(story.teaser)}{self._mention(has_links)}</p>"
            else:
                names = self.chance.sample(_CHANGES.split("|"), self.chance.randint(1, 3))
                if kind == "day" and has_links == "docs":
                    names = [f"{self.pick('Client|Server|SDK')} v{at}.{n}.0" for n in range(len(names))]
                body = "".join(
                    f"<h{level + 1}>{name}</h{level + 1}>" * has_sections + self._changes(has_links)
                    for name in names
                )
            body += "".join(
                f'<p><a href="/dist/tool-{story.number}-{system}.zip">tool-{story.number}-{system}.zip</a></p>'
                for system in ("linux", "windows", "macos")[: downloads * (kind == "version")]
            )
            html.append(f"<{wrapper}>{head}{body}</{wrapper}>" if wrapper else head + body)
        return "".join(html)

    def _changes(self, links: str) -> str:
        lines = (escape(self.headline()) + self._mention(links) for _ in range(self.chance.randint(1, 3)))
        return f"<ul>{''.join(f'<li>{line}</li>' for line in lines)}</ul>"

    def _mention(self, kind: str) -> str:
        number = self.chance.randrange(100, 9999)
        if kind == "issues":
            return f' (<a href="https://code.example/tool/pull/{number}">#{number}</a>)'
        words = escape(self.headline()[: self.chance.randint(8, 40)])
        return f' See <a href="/docs/guide-{number}">{words}</a>.' * (kind == "docs" and self.maybe(0.6))

    def story(self) -> str:
        """The text of one story, and what may follow it: comments, its neighbours, or related stories."""
        sections = self.maybe(0.3)
        paragraphs = [
            f'<h2 id="s{n}">{escape(self.headline()[:30])}</h2>' * sections
            + f"<p>{escape(self.prose(self.chance.randint(1, 6)))}{self._mention(self.pick('none|docs'))}</p>"
            for n in range(self.chance.choice([1, 1, 2, 4, 8]))
        ]
        html = f"<time>{self.shown(self.today - timedelta(400))}</time>" * self.maybe(0.7) + "".join(
            paragraphs
        )
        if self.maybe(0.4):
            name = self.pick("comment|comment|answer|c")
            html += "".join(
                f'<div class="{name}" id="c{own.number}"><h4>{own.author}</h4><span>{self.shown(own.day)}</span>'
                f"<p>{escape(own.teaser)}</p></div>"
                for own in self.stories(self.chance.randint(3, 9))[::-1]
            )
        if self.maybe(0.4):
            neighbours = zip(("Previous", "Next"), self.stories(self.chance.randint(1, 2)), strict=False)
            html += "".join(
                f'<div>{way} <a href="{own.href}">{escape(own.title)}</a></div>' for way, own in neighbours
            )
        return html + (self.box() if self.maybe(0.6) else "")

    def box(self) -> str:
        """Stories that are not the page's own. They get no labels."""
        stories = self._newest[:2] * self.maybe(0.4) + self.stories(self.chance.randint(3, 6))
        html = self.cards(stories, rich=0.3)
        del self.items[-len(stories) :]
        tag, name = self.pick(
            "aside:|aside:|div:sidebar|div:widget|section:related|div:card widget|div:widget"
        ).split(":")
        heading = self.pick(
            "Recent posts|Most read|Related stories|Popular|Latest|Recent|Spotlight|From the archive"
        )
        return f'<{tag} class="{name}"><h3>{heading}</h3>{html}</{tag}>'


def _wrap(tag: tuple[str, str], html: str) -> str:
    return f"<{tag[0]}{tag[1]}>{html}</{tag[0]}>" if tag[0] else html


class _CardStyle:
    def __init__(self, maker: Maker, rich: float, dating: str) -> None:
        self.maker = maker
        pick, maybe = maker.pick, maker.maybe
        self.dating = dating or pick(
            "own|own|own|own|own|some|none|none|heading|carried|in title|in teaser|clock"
        )
        self.linking = pick("title|title|title|title|title|whole|more|overlay")
        is_flat = self.linking == "title" and self.dating in ("own", "some") and maybe(0.3)
        self.tags = {
            "card": ("", "") if is_flat else maker.opening("card", "div|div|article|li"),
            "title": maker.opening("title", "h2|h3|h3|h4|div|p|span|strong"),
            "date": maker.opening("date", "span|div|p|time|small"),
            "day": maker.opening("date", "h2|h2|h3|div|p"),
            "teaser": maker.opening("teaser", "p|p|div"),
            "author": maker.opening("author", "span|div|p"),
            "topic": maker.opening("topic", "span|div|p|h5"),
            "length": maker.opening("length", "span|div"),
            "count": maker.opening("count", "span|div"),
        }
        shares = {"teaser": 1.0, "image": 0.9, "author": 0.6, "topic": 0.6, "count": 0.3, "updated": 0.15}
        shares |= {
            "length": 0.2,
            "portrait": 0.5,
            "mention": 0.1,
            "event": 0.1,
            "kicker": 0.15,
            "stock": 0.15,
        }
        shares |= {"long byline": 0.15, "head": 0.3, "figure": 0.3}
        self.has = {name for name, share in shares.items() if maybe(share * rich)}
        self.byline = pick("by|by|linked|plain|plain|with date|with date|by with date")
        self.order = pick("topic title date author teaser|date title teaser author|topic title teaser author date"
                          "|title author date teaser topic|date topic title author teaser").split()  # fmt: skip
        if self.dating == "carried":
            self.order.sort(key=lambda name: name != "date")
        self.more, self.wraps_days, self.has_clock = pick(_MORE), maybe(0.4), maybe(0.4)
        self.stock = pick(
            "Subscribe to our newsletter for more like this|This story is for members only. Sign in to read it."
        )
        self.minutes = 23 * 60

    def card(self, story: Story, opens_day: bool) -> str:
        maker, tags, has, dating = self.maker, self.tags, self.has, self.dating
        day, title = maker.shown(story.day), escape(story.title)
        shows_day = (
            dating == "own" or (dating == "some" and maker.maybe(0.3)) or (dating == "carried" and opens_day)
        )
        has_teaser = dating == "in teaser" or ("teaser" in has and maker.maybe(0.9))
        teaser = f"{day} – {story.teaser}" if dating == "in teaser" else story.teaser
        if "mention" in has and maker.maybe(0.3):
            teaser = f"{teaser[:40]} on {maker.shown(story.day - timedelta(40))} {teaser[40:]}"
        title = f"{day}: {title}" if dating == "in title" else title
        if "kicker" in has and tags["title"][0][0] == "h":
            title = (
                f"<span>{escape(maker.headline()[: maker.chance.randint(8, 22)])}</span> <span>{title}</span>"
            )
        fields = {
            "title": _wrap(
                tags["title"], f'<a href="{story.href}">{title}</a>' if self.linking == "title" else title
            ),
            "topic": _wrap(tags["topic"], maker.pick(_TOPICS)) * ("topic" in has),
            "teaser": _wrap(tags["teaser"], escape(teaser)) * has_teaser,
            "date": _wrap(tags["date"], day * shows_day) * (shows_day or dating == "carried"),
            "author": "",
        }
        if dating == "clock" and self.has_clock:
            fields["date"] = _wrap(
                tags["date"], f"{maker.chance.randint(1, 11)}:{story.number % 60:02}am UTC"
            )
        elif dating == "clock" or (dating == "heading" and self.has_clock):
            self.minutes = max(self.minutes - maker.chance.randint(5, 70), 0)
            fields["date"] = _wrap(tags["date"], f"{self.minutes // 60:02}:{self.minutes % 60:02}")
        elif shows_day and dating == "own" and "long byline" in has and "author" not in has:
            fields["date"] = f"<p>{maker.pick(_TOPICS)} | Office of Public Information | {day} | Portsea</p>"
        if "author" in has:
            fields |= self._byline(story, day if shows_day else "")
        if shows_day and dating == "own":
            later = maker.shown(min(story.day + timedelta(maker.chance.randint(2, 9)), maker.today))
            fields["date"] += f"<span> Updated {later}</span>" * ("updated" in has)
            event = maker.shown(maker.today + timedelta(maker.chance.randint(9, 90)))
            fields["title"] += f"<p>{event}</p>" * ("event" in has)
        if "figure" in has and maker.maybe(0.3):
            fields["title"] += f"<div>{maker.pick('1/2|3/10|4/5|10.12|01-02')}</div>"
        fields["teaser"] += f"<p>{self.stock}</p>" * ("stock" in has)
        image = f"/img/{story.number}.jpg" if "image" in has and maker.maybe(0.9) else None
        if "head" in has and self.order[self.order.index("title") + 1] in ("author", "date"):
            line = fields.pop(self.order[self.order.index("title") + 1])
            fields["title"] = f'<div class="item-heading">{fields["title"]}{line}</div>'
        html = self._picture(story, image) + "".join(fields.get(name, "") for name in self.order)
        html += _wrap(
            tags["count"], f"{story.number % 40} {(self.byline == 'by' and 'comments') or 'min read'}"
        ) * ("count" in has)
        unseen = f'<span class="sr-only"> about {title}</span>' * self.has_clock
        html = {
            "whole": f'<a href="{story.href}">{html}</a>',
            "more": f'{html}<a href="{story.href}">{self.more}{unseen}</a>',
            "overlay": f'{html}<a href="{story.href}"></a>',
        }.get(self.linking, html)
        is_dated = shows_day or dating in ("heading", "carried", "in title", "in teaser")
        maker.label(
            story.href,
            story.title,
            maker.today if dating == "clock" else story.day if is_dated else None,
            teaser=teaser if has_teaser else None,
            image=image and urljoin(maker.url, image),
            author=story.author if "author" in has else None,
        )
        return _wrap(tags["card"], html)

    def _byline(self, story: Story, day: str) -> dict[str, str]:
        name = story.author
        if self.byline == "linked" and self.linking != "whole":
            name = f'<a href="/author/{len(name)}">{name}</a>'
        name = f"By {name}" if self.byline.startswith("by") else name
        portrait = f'<img class="avatar" src="/people/{len(name)}.jpg" width="48">' * ("portrait" in self.has)
        if day and self.byline.endswith("with date"):
            line = (
                f"{day} • {name}"
                if self.has_clock
                else f"{name} <b>{day}</b>"
                if self.wraps_days
                else f"{name} | {day}"
            )
            return {"date": "", "author": _wrap((self.tags["author"][0], ""), portrait + line) + " "}
        return {"author": _wrap(self.tags["author"], portrait + name) + " "}

    def _picture(self, story: Story, image: str | None) -> str:
        chance = self.maker.chance
        html = f'<img src="{image}" alt="">' if image else ""
        if "length" in self.has and self.dating != "clock":
            html += _wrap(self.tags["length"], f"{chance.randint(1, 23):02}:{chance.randint(0, 59):02}")
        is_linked = self.linking == "title" and self.has_clock
        return html and (f'<a href="{story.href}">{html}</a>' if is_linked else f"<div>{html}</div>")
