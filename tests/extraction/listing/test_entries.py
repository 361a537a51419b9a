"""Entries that are anchors on one page, or have no link at all."""

import pytest

from tests.support.listings import STORIES, URL, each, page, read, rows, sidebar


def changes(s):
    issue = f"<a href='https://code.example/port/issues/{s.number}01'>#{s.number}01</a>"
    return f"<ul><li>{s.title} ({issue})</li><li>{s.teaser}</li></ul>"


def version(s):
    return f"Version 2.{9 - s.number}.0"


@pytest.mark.parametrize(
    "layout",
    [
        lambda s: f"<h2 id='v{s.number}'>{version(s)}</h2><p>{s.shown}</p>{changes(s)}",
        lambda s: (
            f"<section id='v{s.number}'><h2>{version(s)}</h2><time>{s.shown}</time>{changes(s)}</section>"
        ),
        lambda s: f"<h2>{version(s)}<a href='#v{s.number}'>¶</a></h2><p>{s.day}</p>{changes(s)}",
        lambda s: f"<a name='v{s.number}'></a><h2>{version(s)} - {s.day}</h2><h3>Fixed</h3>{changes(s)}",
    ],
)
@pytest.mark.parametrize("aside", ["", sidebar()], ids=["alone", "with sidebar"])
def test_changelog_with_anchors(layout, aside):
    feed = read(page(each(layout), heading="Changelog", aside=aside))
    assert rows(feed) == [(version(s), f"{URL}#v{s.number}", s.day) for s in STORIES[:6]]
    assert len({item["unique_id"] for item in feed["items"]}) == 6


def test_bare_versions_are_the_titles_and_unreleased_is_no_entry():
    html = f"<h2 id='next'>Unreleased</h2>{changes(STORIES[7])}" + each(
        lambda s: f"<h2 id='v{s.number}'>4.3.{9 - s.number} - {s.day}</h2>{changes(s)}"
    )
    assert rows(read(page(html))) == [
        (f"4.3.{9 - s.number}", f"{URL}#v{s.number}", s.day) for s in STORIES[:6]
    ]


def test_link_in_the_heading_is_the_entrys():
    html = each(
        lambda s: (
            f"<h2><a href='https://code.example/v{s.number}'>4.3.{s.number}</a> ({s.day})</h2>{changes(s)}"
        )
    )
    assert rows(read(page(html))) == [
        (f"4.3.{s.number}", f"https://code.example/v{s.number}", s.day) for s in STORIES[:6]
    ]


def test_accordion_keeps_its_anchors_over_links_in_its_text():
    html = each(
        lambda s: (
            f"<div><div><a href='#n{s.number}'>{s.title}</a><small>{s.shown}</small></div><div id='n{s.number}'>"
            f"<p>{s.teaser} See <a href='https://maps.example/{s.number}'>the map</a> for more.</p></div></div>"
        )
    )
    assert rows(read(page(html))) == [(s.title, f"{URL}#n{s.number}", s.day) for s in STORIES[:6]]


def test_changelog_without_dates():
    feed = read(page(each(lambda s: f"<h2 id='v{s.number}'>{version(s)}</h2>{changes(s)}")))
    assert rows(feed) == [(version(s), f"{URL}#v{s.number}", None) for s in STORIES[:6]]


@pytest.mark.parametrize(
    "html",
    [
        each(lambda s: f"<h3>{s.title}</h3><p>{s.shown}</p><p>{s.teaser}</p>"),
        f"<ul>{each(lambda s: f'<li>{s.day}: {s.title}</li>')}</ul>",
        f"<dl>{each(lambda s: f'<dt>{s.shown}</dt><dd>{s.title}</dd>')}</dl>",
        each(lambda s: f"<h3>{s.shown}</h3><p>{s.title}</p>"),
        "<table>"
        + each(
            lambda s: f"<tr><td><a href='javascript:view({s.number})'>{s.title}</a></td><td>{s.day}</td></tr>"
        )
        + "</table>",
    ],
)
def test_entries_without_links_point_at_the_page(html):
    feed = read(page(html))
    assert rows(feed) == [(s.title, URL, s.day) for s in STORIES[:6]]
    assert len({item["unique_id"] for item in feed["items"]}) == 6


@pytest.mark.parametrize(
    "layout",
    [
        lambda s: (
            f"<h2 id='v{s.number}'>{s.shown}</h2><h3>Tides v1.{s.number}.0</h3>{changes(s)}<h3>Berths</h3>{changes(s)}"
        ),
        lambda s: f"<h2 id='v{s.number}'>{s.shown}</h2>{changes(s)}",
        lambda s: (
            f"<div id='v{s.number}'><div>{s.shown}</div><h3>Added</h3>{changes(s)}<h3>Fixed</h3>{changes(s)}</div>"
        ),
    ],
    ids=["sub-headings", "lines", "date in the margin"],
)
def test_a_release_that_only_its_date_names(layout):
    feed = read(page(each(layout), heading="Release notes"))
    assert rows(feed) == [(s.shown, f"{URL}#v{s.number}", s.day) for s in STORIES[:6]]
    assert all(s.title in item["description"] for s, item in zip(STORIES, feed["items"], strict=False))


def test_a_version_in_a_badge_outranks_the_sub_headings():
    html = each(
        lambda s: (
            f"<div id='v{s.number}'><header><div>1.{9 - s.number}.0</div><div>{s.shown}</div></header>"
            f"<h2 id='fixes{s.number}'>Fixes</h2>{changes(s)}<h2 id='new{s.number}'>New</h2>{changes(s)}</div>"
        )
    )
    assert rows(read(page(html))) == [
        (f"1.{9 - s.number}.0", f"{URL}#v{s.number}", s.day) for s in STORIES[:6]
    ]


def test_releases_in_headings_of_several_sizes():
    html = each(
        lambda s: (
            "<h{0} id='v{1.number}'>{2}</h{0}><h3>Fixed</h3>".format(2 + s.number % 2, s, version(s))
            + changes(s)
        )
    )
    assert rows(read(page(html))) == [(version(s), f"{URL}#v{s.number}", None) for s in STORIES[:6]]


def test_advisories():
    html = each(
        lambda s: (
            f"<h2 id='a{s.number}'>PORT-2026-00{9 - s.number}: {s.title}</h2><p>{s.teaser}</p><h3>Mitigation</h3>"
            f"<table><tr><td>Affected</td><td>2.{s.number}.0</td><tr><td>Announced</td><td>{s.shown}</td></table>"
        )
    )
    assert rows(read(page(html, heading="Security"))) == [
        (f"PORT-2026-00{9 - s.number}: {s.title}", f"{URL}#a{s.number}", s.day) for s in STORIES[:6]
    ]


@pytest.mark.parametrize(
    "layout",
    [
        "<section id='v{n}'><h2><a href='#toc{n}'>{version}</a><a href='#v{n}'>¶</a></h2>{changes}</section>",
        "<div><h2>{version}</h2><a id='user-content-v{n}' href='#v{n}'></a></div>{changes}",
        "<h2 id='v{n}'><a href='https://code.example/{n}'>{version}</a><a href='#v{n}'>#</a></h2>{changes}",
        "<details id='v{n}'><summary>{version} <span>{day}</span></summary>{changes}</details>",
        "<p id='v{n}'><b>{version}</b></p>{changes}",
    ],
    ids=["link to the contents", "anchor beside it", "link to the code", "folded", "bold"],
)
def test_the_anchor_and_title_of_a_release(layout):
    html = each(lambda s: layout.format(n=s.number, version=version(s), day=s.day, changes=changes(s)))
    found = [row[:2] for row in rows(read(page(html, heading="Changelog")))]
    assert found == [(version(s), f"{URL}#v{s.number}") for s in STORIES[:6]]


def test_a_release_with_a_page_of_its_own_that_only_its_date_names():
    html = each(
        lambda s: f"<article><a href='/log/{s.day}'>{s.shown}</a><h3>Fixes</h3>{changes(s)}</article>"
    )
    assert [title for title, _, _ in rows(read(page(html)))] == [s.shown for s in STORIES[:6]]


@pytest.mark.parametrize("anchor", ["id{}", "section-{}", "_{}"])
def test_a_new_release_does_not_take_the_id_of_the_one_whose_anchor_it_takes(anchor):
    def ids(stories):
        html = "".join(
            f"<section id='{anchor.format(at + 1)}'><h2>{version(s)}</h2>{changes(s)}</section>"
            for at, s in enumerate(stories)
        )
        return [item["unique_id"] for item in read(page(html, heading="Changelog"))["items"]]

    before, after = ids(STORIES[1:5]), ids(STORIES[:5])
    assert len(before) == 4
    assert after[1:] == before
    assert after[0] not in before


@pytest.mark.parametrize("prefix", ["", "kit-"])
@pytest.mark.parametrize("patch_level", [2, 3])
def test_releases_of_any_level_and_number_of_parts(prefix, patch_level):
    numbers = ["21.2.1", "21.2", "21.1.2", "21.1.1", "21.1", "20.12"]

    def release(s):
        tag = f"h{patch_level if numbers[s.number].count('.') == 2 else 2}"
        head = f"<{tag} id='r{s.number}'>{prefix}{numbers[s.number]}<a href='#r{s.number}'>¶</a></{tag}>"
        return f"{head}<h3 id='f{s.number}'>Bug fixes</h3>{changes(s)}"

    assert rows(read(page(each(release), heading="Changelog"))) == [
        (prefix + number, f"{URL}#r{at}", None) for at, number in enumerate(numbers)
    ]


def test_a_post_is_linked_by_the_time_in_its_byline():
    html = each(
        lambda s: (
            f"<h2>{s.shown}</h2><div><h3>{s.title}</h3><p>{s.teaser}</p><div>Posted by Ann at "
            f"<a href='{s.href}'>10:1{s.number} AM</a> | "
            f"<a href='/comments.cgi?id={s.number}'>Comments (1)</a></div></div>"
        )
    )
    assert rows(read(page(html))) == [(s.title, s.link, s.day) for s in STORIES[:6]]


def test_notices_may_run_oldest_first():
    html = each(lambda s: f"<h2>{s.day}</h2><p>{s.title}. {s.teaser}</p>", STORIES[4::-1])
    assert [day for _, _, day in rows(read(page(html)))] == [s.day for s in STORIES[4::-1]]


def test_a_series_or_a_numbered_section_is_no_release():
    html = each(lambda s: f"<h2>2.{9 - s.number}.x</h2><h3>2.{9 - s.number}.0 ({s.day})</h3>{changes(s)}")
    assert [title for title, _, _ in rows(read(page(html)))] == [f"2.{9 - n}.0" for n in range(6)]


def test_other_news_among_releases_keeps_its_own_date():
    titles = [s.title if s.number % 2 else version(s) for s in STORIES[:6]]
    html = each(lambda s: f"<h2>{titles[s.number]}</h2><p>{s.shown}</p><p>{s.teaser}</p>")
    assert rows(read(page(html))) == [(titles[s.number], URL, s.day) for s in STORIES[:6]]


def test_a_linked_date_above_a_list_of_changes_is_the_title():
    html = each(
        lambda s: (
            f"<div><h2><a href='/news/{s.day}'>{s.shown}</a></h2><ul><li>{s.title}<li>{s.teaser}</ul></div>"
        )
    )
    assert rows(read(page(html))) == [(s.shown, f"{URL}{s.day}", s.day) for s in STORIES[:6]]
