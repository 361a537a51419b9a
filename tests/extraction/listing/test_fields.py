"""Teaser, picture, author, categories, and dates that need their neighbours."""

import json
from datetime import UTC, date, datetime

import pytest

from tests.support.listings import NOW, SITE, STORIES, each, page, read, rows


def column(html, key, **options):
    return [item.get(key) for item in read(page(html, **options))["items"]]


def test_full_card():
    html = each(
        lambda s: (
            f"<article><a href='{s.href}'><img src='/img/{s.number}.jpg'></a>"
            f"<a href='/category/quay{s.number}'>Quay {s.number}</a><h2>{s.anchor}</h2>"
            f"<p>Posted on {s.shown} by <a href='/author/d{s.number}'>"
            f"<img class='avatar' src='/a.png'>Desk {s.number}</a></p>"
            f"<p>{s.teaser} See <a href='/map'>the map</a> too. <a href='{s.href}'>Read more</a></p></article>"
        )
    )
    for item, s in zip(read(page(html))["items"], STORIES[:6], strict=True):
        assert item["description"] == f"{s.teaser} See the map too."
        assert item["image"] == f"{SITE}/img/{s.number}.jpg"
        assert item["author"] == f"Desk {s.number}"
        assert item["categories"] == [f"Quay {s.number}"]
        assert item["raw_html"].startswith("<article>")


def test_teaser_is_never_the_title_again_or_a_stock_line():
    html = each(
        lambda s: (
            f"<div><h3>{s.anchor}</h3><p>{s.title}</p><p>Subscribe to our newsletter for more like this</p></div>"
        )
    )
    assert column(html, "description") == [None] * 6


def test_teaser_in_a_flat_run():
    html = each(lambda s: f"<p>{s.shown}</p><h3>{s.anchor}</h3><p>{s.teaser}</p>")
    assert column(html, "description") == [s.teaser for s in STORIES[:6]]


@pytest.mark.parametrize("byline", ["<p>By Press Office</p>", "<span class='author'>Press Office</span>"])
def test_author_without_a_link(byline):
    assert (
        column(each(lambda s: f"<div><h3>{s.anchor}</h3>{byline}{s.shown}</div>"), "author")
        == ["Press Office"] * 6
    )


@pytest.mark.parametrize(
    "picture",
    [
        "<img src='/loading.gif' data-lazy-src='/p.jpg?{n}'>",
        "<img srcset='/s.jpg?{n} 300w, /p.jpg?{n} 900w'>",
        "<picture><source srcset='/p.jpg?{n}'><img src='data:,'></picture>",
        "<img src='data:,'><noscript><img src='/p.jpg?{n}'></noscript>",
        "<img src='/dot.png' width=12 height=12><img src='/p.jpg?{n}'>",
        "<div style=\"background-image: url('/p.jpg?{n}')\"></div>",
        "<div data-bg='/p.jpg?{n}'></div>",
    ],
)
def test_picture(picture):
    html = each(lambda s: f"<div>{picture.format(n=s.number)}<h3>{s.anchor}</h3>{s.shown}</div>")
    assert column(html, "image") == [f"{SITE}/p.jpg?{n}" for n in range(6)]


@pytest.mark.parametrize(
    "text",
    ["Fares rise on 1 May 2026 says the board", "Home side wins 3-1 in the cup", "Version 2.10.4 is out now"],
)
def test_number_in_a_headline_is_no_date(text):
    html = each(
        lambda s: (
            f"<div><h3><a href='{s.href}'>{s.title.split()[0]}: {text}</a></h3><span>€ 12.03</span></div>"
        )
    )
    assert column(html, "pubdate") == [None] * 6


def test_todays_date_in_the_masthead_dates_nothing():
    html = f"<p>Friday, 20 March 2026</p><ul>{each(lambda s: f'<li>{s.anchor}</li>')}</ul>"
    assert column(html, "pubdate") == [None] * 6


def test_clock_times_join_their_date_heading():
    html = "".join(
        f"<h2>{day[0].shown}</h2>{each(lambda s: f'<div><span>1{6 - s.number}:30</span> {s.anchor}</div>', day)}"
        for day in (STORIES[:3], STORIES[3:6])
    )
    assert column(html, "pubdate") == [
        datetime(2026, 3, 19 if n < 3 else 10, 16 - n, 30, tzinfo=UTC) for n in range(6)
    ]


def test_year_headings_give_the_year():
    html = "".join(
        f"<h2>{year}</h2><ul>{each(lambda s: f'<li>{s.day:%b %d} {s.anchor}</li>', stories)}</ul>"
        for year, stories in ((2023, STORIES[:3]), (2019, STORIES[3:6]))
    )
    assert [day for _, _, day in rows(read(page(html)))] == [
        s.day.replace(year=2023 if s.number < 3 else 2019) for s in STORIES[:6]
    ]


@pytest.mark.parametrize(
    "shown", ["", "{day:%B %Y}", "May 2023", "{day:%d %B}", "2 years ago", "2 weeks ago"]
)
def test_address_gives_the_day_that_the_card_leaves_open(shown):
    days = [date(2024, 2, 20 - n) for n in range(6)]
    html = each(
        lambda s: (
            f"<div><h3><a href='/{days[s.number]:%Y/%m/%d}{s.href}'>{s.title}</a></h3>"
            f"<span class='date'>{shown.format(day=days[s.number])}</span></div>"
        )
    )
    assert [day for _, _, day in rows(read(page(html)))] == days


def test_exact_time_in_an_attribute_beats_a_relative_one():
    html = each(lambda s: f"<div><h3>{s.anchor}</h3><span title='{s.day} 08:15'>a while ago</span></div>")
    assert column(html, "pubdate") == [
        datetime(*s.day.timetuple()[:3], 8, 15, tzinfo=UTC) for s in STORIES[:6]
    ]


def test_ids_survive_ageing_dates_and_edited_titles():
    def ids(age, suffix):
        html = each(
            lambda s: (
                f"<div><h3><a href='{s.href}'>{s.title}{suffix}</a></h3>{age + s.number} hours ago</div>"
            )
        )
        return [item["unique_id"] for item in read(page(html), now=NOW)["items"]]

    assert len(set(ids(2, ""))) == 6
    assert ids(2, "") == ids(9, " (updated)")


@pytest.mark.parametrize(
    ("declared", "head", "language"),
    [("pt_br", "", "pt-BR"), ("", "<meta property='og:locale' content='nl_BE'>", "nl-BE"), ("", "", "en")],
)
def test_language(declared, head, language):
    html = page(each(lambda s: f"<h3>{s.anchor}</h3><p>{s.teaser}</p>"), language=declared, head=head)
    assert read(html)["language"] == language


@pytest.mark.parametrize(
    "block",
    [
        lambda day: (
            f"<div><h2>{day[0].shown}</h2>{each(lambda s: f'<div><h3>{s.anchor}</h3>{s.teaser}</div>', day)}</div>"
        ),
        lambda day: each(lambda s: f"<div><p>{s.shown * (s is day[0])}</p><h3>{s.anchor}</h3></div>", day),
    ],
    ids=["wrapped by day", "printed on the day's first story"],
)
def test_days_with_one_story_and_days_with_several(block):
    days = [STORIES[0:1], STORIES[1:2], STORIES[2:4], STORIES[4:5], STORIES[5:6]]
    assert rows(read(page(each(block, days)))) == [(s.title, s.link, day[0].day) for day in days for s in day]


def test_text_beats_an_attribute_that_the_theme_left_fixed():
    html = each(lambda s: f"<div><h3>{s.anchor}</h3><time datetime='2014-01-12'>{s.shown}</time></div>")
    assert [day for _, _, day in rows(read(page(html)))] == [s.day for s in STORIES[:6]]


def test_date_in_the_middle_of_a_long_byline():
    html = each(
        lambda s: (
            f"<div><h3>{s.anchor}</h3><p>Press release | Office of the Harbour Master | {s.shown} | Port Town</p></div>"
        )
    )
    assert [day for _, _, day in rows(read(page(html)))] == [s.day for s in STORIES[:6]]


def test_links_beside_the_fields_stay_out_of_them():
    html = each(
        lambda s: (
            f"<div><h3>{s.anchor}</h3><p class='byline'><a href='/author/d'>Desk One</a> in "
            f"<span class='tags'>Tags <a href='/tag/quays'>Quays</a></span></p>"
            f"<p>{s.teaser} <a href='{s.href}'>Carry on to the rest →</a></p></div>"
        )
    )
    first = read(page(html))["items"][0]
    assert (first["author"], first["categories"]) == ("Desk One", ["Quays"])
    assert first["description"] == STORIES[0].teaser


def test_undated_list_takes_no_date_from_the_list_above_it():
    dated = each(lambda s: f"<li>{s.anchor} <span>{s.shown}</span></li>")
    undated = each(lambda s: f"<div><h3>{s.anchor}</h3></div>", STORIES[6:12])
    days = {title: day for title, _, day in rows(read(page(f"<ul>{dated}</ul><section>{undated}</section>")))}
    assert days == {s.title: s.day if s.number < 6 else None for s in STORIES[:12]}


def test_a_byline_names_the_author_and_not_the_links_to_sign_in():
    html = each(
        lambda s: (
            f"<article><h2>{s.anchor}</h2><p class='submitted'>Submitted by <span class='username'>Desk</span>"
            f" on <time>{s.shown}</time></p><p>{s.teaser}</p>"
            "<p><a href='/user/login'>Log in</a> or <a href='/user/register'>register</a></p></article>"
        )
    )
    assert column(html, "author") == ["Desk"] * 6


def test_a_tooltip_on_every_card_is_no_title():
    html = each(
        lambda s: (
            f"<li>{s.shown} <a href='{s.href}' title='Open in a new window'>No. {s.number + 11}</a></li>"
        )
    )
    assert column(f"<ul>{html}</ul>", "title") == [f"No. {number + 11}" for number in range(6)]


def days(html):
    return [day for _, _, day in rows(read(page(html)))]


DAYS = [story.day for story in STORIES[:6]]


@pytest.mark.parametrize(
    "layout",
    [
        "<li><time>{day:%m-%d}</time> <a href='{href}'>2019 in review, part {number}</a></li>",
        "<li><h3><a href='{href}'>Hint {number} from May</a></h3><div><i>{day:%m/%d}</i> <i>10:30</i></div></li>",
        "<li data-date='{day:%m-%d}'><a href='{href}'>{title}</a></li>",
    ],
    ids=["year opens the headline", "month ends it", "only in an attribute"],
)
def test_a_day_without_a_year(layout):
    assert days(f"<ul>{each(lambda s: layout.format(**s._asdict()))}</ul>") == DAYS


def test_tabs_for_years_give_no_year_to_the_list():
    tabs = "<p><a href='?y=2026'>2026</a> <a href='?y=2025'>2025</a> <a href='?y=2024'>2024</a></p>"
    assert days(f"{tabs}<ul>{each(lambda s: f'<li>{s.day:%d %B} {s.anchor}</li>')}</ul>") == DAYS


def test_a_teaser_that_an_object_nests_in_a_link():
    html = each(lambda s: f"<a href='{s.href}'><h2>{s.title}</h2><object><p>{s.teaser}</p></object></a>")
    assert column(html, "description") == [s.teaser for s in STORIES[:6]]


TITLES = [story.title for story in STORIES[:6]]


@pytest.mark.parametrize("heads", ["", "<tr><th>Id</th><th>Affects</th><th>Description</th></tr>"])
def test_the_title_of_a_numbered_row_says_what_it_is_about(heads):
    titles = [*TITLES[:5], "Gate left open"] if heads else TITLES
    html = each(
        lambda s: (
            f"<tr><td><a href='/notice/{s.number}'>PN-2026-00{s.number}</a></td>"
            f"<td>port-tides-{s.number}, port-berths, port-pilots, port-dues</td><td>{titles[s.number]}</td></tr>"
        )
    )
    assert column(f"<table>{heads}{html}</table>", "title") == titles


@pytest.mark.parametrize(
    "template",
    [
        "Read more about {}",
        "Continue reading “{}”",
        "Weiterlesen: {}",
        "{} (opens in a new tab)",
        "{} - Read more",
    ],
)
def test_words_that_a_template_adds_to_every_link(template):
    html = each(lambda s: f"<li><a href='{s.href}'>{template.format(s.title)}</a> {s.day}</li>")
    assert column(f"<ul>{html}</ul>", "title") == TITLES


@pytest.mark.parametrize("template", ["Mayor says: {}", "New {}", "{} today"])
def test_words_that_every_headline_has_stay(template):
    html = each(lambda s: f"<li><a href='{s.href}'>{template.format(s.title)}</a> {s.day}</li>")
    assert column(f"<ul>{html}</ul>", "title") == [template.format(title) for title in TITLES]


@pytest.mark.parametrize("length", ["<span class='duration'>{}</span>", "<div>{}</div>"])
def test_a_running_time_is_no_date(length):
    html = each(
        lambda s: (
            f"<li><a href='{s.href}'><img src='/{s.number}.jpg'>{length.format(f'{s.number * 7 % 12 + 10}:15')}</a>"
            f"<h3>{s.anchor}</h3></li>"
        )
    )
    assert column(f"<ul>{html}</ul>", "pubdate") == [None] * 6


def test_the_links_under_a_lead_story_do_not_take_its_date():
    html = "".join(
        f"<section><div><h2>{lead.anchor}</h2><p>{lead.teaser}</p><time>{lead.shown}</time></div>"
        f"<ul>{each(lambda s: f'<li>{s.anchor}</li>', others)}</ul></section>"
        for lead, *others in (STORIES[:4], STORIES[4:8], STORIES[8:12])
    )
    assert days(html) == [None if s.number % 4 else s.day for s in STORIES[:12]]


def test_a_card_without_a_date_takes_none_from_a_neighbour():
    html = each(lambda s: f"<h3>{s.anchor}</h3>{f'<p>{s.shown}</p>' * (s.number % 2 == 0)}<p>{s.teaser}</p>")
    assert days(html) == [None if s.number % 2 else s.day for s in STORIES[:6]]


@pytest.mark.parametrize("shown", ["4 years ago", "March 2025"])
def test_the_pages_data_gives_the_day_that_the_card_leaves_open(shown):
    posts = [{"title": s.title, "url": s.href, "date": str(s.day)} for s in STORIES[:6]]
    html = each(lambda s: f"<div><h3>{s.anchor}</h3><span class='date'>{shown}</span></div>")
    assert days(f"{html}<script type='application/json'>{json.dumps({'posts': posts})}</script>") == DAYS


def test_the_month_in_an_address_gives_a_day_its_year():
    html = each(lambda s: f"<li>{s.day:%d %B} <a href='/2019/{s.day:%m}{s.href}'>{s.title}</a></li>")
    assert days(f"<ul>{html}</ul>") == [day.replace(year=2019) for day in DAYS]


@pytest.mark.parametrize("byline", ["{} • by Ines Marwick", "By Ines Marwick | {}", "Ines Marwick <b>{}</b>"])
def test_an_author_on_the_dates_line(byline):
    html = each(
        lambda s: f"<div><h3>{s.anchor}</h3><p>{s.teaser}</p><small>{byline.format(s.shown)}</small></div>"
    )
    assert column(html, "author") == ["Ines Marwick"] * 6


def test_a_table_names_its_authors_column():
    html = each(lambda s: f"<tr><td>Notice</td><td>{s.anchor}</td><td>총무과</td><td>{s.day}</td></tr>")
    assert (
        column(f"<table><tr><th>구분<th>제목<th>작성자<th>작성일</tr>{html}</table>", "author")
        == ["총무과"] * 6
    )


def test_a_lone_story_takes_neither_the_pages_heading_nor_the_footers_date():
    html = (
        f"<title>Posts tagged ships</title><article><h1 class='title'>Posts tagged ships</h1><li>{STORIES[0].anchor}"
        "</article><div><a href='/other'>Another headline of this site, far below</a></div>"
        "<footer>Built <time datetime='2026-01-02'>in January</time></footer>"
    )
    assert rows(read(html, f"{SITE}/tag/harbour"))[0] == (STORIES[0].title, STORIES[0].link, None)


def test_a_count_in_the_next_cell_is_no_year():
    html = each(lambda s: f"<tr><td>{s.anchor}</td><td>201{s.number}</td><td>{s.day:%m-%d}</td></tr>")
    assert [day for _, _, day in rows(read(page(f"<table>{html}</table>")))] == [s.day for s in STORIES[:6]]


def test_local_times_ahead_of_utc_are_not_taken_for_coming_events():
    html = each(lambda s: f"<li>{s.anchor} <span>2026-03-20 {20 - s.number}:05</span></li>")
    assert column(html, "pubdate") == [datetime(2026, 3, 20, 20 - n, 5, tzinfo=UTC) for n in range(6)]


def test_days_without_a_year_may_run_oldest_first():
    html = each(lambda s: f"<li>{s.anchor} <span class='date'>{s.day:%m/%d}</span></li>", STORIES[5::-1])
    assert [day for _, _, day in rows(read(page(html)))] == [s.day for s in STORIES[5::-1]]


@pytest.mark.parametrize(
    "layout",
    [
        "<div><span class=d>{0.day}</span><span class=m>{0:%b}</span><span>{0.year}</span><h2>{1}</h2></div>",
        "<li>{0:%b} {0.day}<sup>th</sup>, {0.year} {1}</li>",
        "<table><tr><td>{0.day}<td>{0:%b}<td>{0.year}<td>{1}</table>",
    ],
)
def test_a_date_in_pieces_with_no_element_of_its_own(layout):
    html = each(lambda s: layout.format(s.day.replace(year=2024), s.anchor))
    assert days(html) == [day.replace(year=2024) for day in DAYS]


@pytest.mark.parametrize("title", ["Go", "42", "Open"])
def test_a_headline_may_be_one_short_word(title):
    stories = [STORIES[0]._replace(title=title), *STORIES[1:6]]
    html = each(
        lambda s: f"<article><h2>{s.anchor}</h2><time>{s.shown}</time><p>{s.teaser}</p></article>", stories
    )
    assert column(html, "title") == [s.title for s in stories]


def test_terms_name_the_fields_beside_them():
    html = each(
        lambda s: (
            f"<div><h3>{s.anchor}</h3><dl><dt>Updated</dt><dd>2026-03-20</dd><dt>Published</dt><dd>{s.day}</dd>"
            f"<dt>Author</dt><dd>Ines{'ABCDEF'[s.number]}</dd></dl></div>"
        )
    )
    assert [day for _, _, day in rows(read(page(html)))] == [s.day for s in STORIES[:6]]
    assert column(html, "author") == [f"Ines{letter}" for letter in "ABCDEF"]


@pytest.mark.parametrize(
    ("byline", "name"),
    [
        (
            "<img class='rounded-full' src='/p.jpg'><div><p>Ines Marwick</p><p>Harbour Master</p></div>",
            "Ines Marwick",
        ),
        ("<a href='/@ines-marwick?from=list'>Ines Marwick</a>", "Ines Marwick"),
        ("<span class='byline'><em>정치</em><em>김하늘 기자</em></span>", "김하늘"),
        ("<div style='display:none'>Last post by Tom Okafor</div><div>by Ines Marwick</div>", "Ines Marwick"),
        ("<span>company</span>", None),
    ],
)
def test_bylines(byline, name):
    html = each(
        lambda s: (
            f"<article><h2>{s.anchor}</h2><p>{s.teaser}</p><time>{s.shown}</time><div>{byline}</div></article>"
        )
    )
    assert column(html, "author") == [name] * 6


@pytest.mark.parametrize("markup", ["<img src='/img/new.gif'>", "<div data-src='/sound/{}.mp3'></div>"])
def test_a_marker_or_a_recording_is_no_picture(markup):
    assert (
        column(each(lambda s: f"<li>{s.anchor}{markup.format(s.number)} {s.day}</li>"), "image") == [None] * 6
    )


def test_an_issue_number_beside_its_date_is_the_title():
    html = each(
        lambda s: (
            f"<li><a href='/news/issues/{40 - s.number}'>{40 - s.number}</a> <time>{s.shown}</time></li>"
        )
    )
    assert column(f"<ul>{html}</ul>", "title") == [str(40 - n) for n in range(6)]
