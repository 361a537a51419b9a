import pytest

from feedwright.extraction.embedded import facts_by_link
from feedwright.page import Page
from tests.support.embedded import (
    DAYS,
    EXPECTED,
    LINKS,
    POSTS,
    STORIES,
    TITLES,
    URL,
    date_reader,
    json_ld,
    lists_of,
    script,
    summary,
)

ARTICLES = [
    {
        "@type": "NewsArticle",
        "headline": title,
        "url": link,
        "dateModified": "2026-03-30",
        "datePublished": day,
    }
    for title, link, day in EXPECTED
]


def item_list(members):
    return {"@type": "ItemList", "itemListElement": [{"@type": "ListItem", **member} for member in members]}


def repeated(template):
    return "".join(template.format(title=title, link=link, day=day) for title, link, day in EXPECTED)


@pytest.mark.parametrize(
    "markup",
    [
        json_ld(item_list({"item": article} for article in ARTICLES)),
        json_ld({"@type": "Blog", "blogPost": ARTICLES}),
        json_ld({"@type": "CollectionPage", "mainEntity": item_list({"item": each} for each in ARTICLES)}),
        json_ld(
            {
                "@graph": [
                    item_list({"item": {"@id": f"{link}#article"}} for link in LINKS),
                    *(each | {"@id": f"{each['url']}#article", "url": None} for each in reversed(ARTICLES)),
                ]
            }
        ),
        "".join(map(json_ld, ARTICLES)),
    ],
)
def test_json_ld(markup):
    best = lists_of(markup)[0]
    assert (best.strategy, summary(best.drafts)) == ("json-ld", EXPECTED)


def test_an_item_list_of_addresses_takes_its_titles_from_the_links():
    markup = json_ld(item_list({"url": link} for link in LINKS)) + repeated('<a href="{link}">{title}</a>')
    assert [draft.title for draft in lists_of(markup + json_ld({"@type": "WebSite"}))[0].drafts] == TITLES


def test_microdata():
    best = lists_of(
        repeated(
            """<div itemscope itemtype="https://schema.org/BlogPosting">
            <p itemprop="author" itemscope><a itemprop="url" href="/desk"><b itemprop="name">Desk</b></a></p>
            <a itemprop="headline" href="{link}">{title}</a>
            <time itemprop="datePublished" datetime="{day}"></time>
            </div>"""
        )
    )[0]
    assert (best.strategy, summary(best.drafts), best.drafts[0].author) == ("microdata", EXPECTED, "Desk")


H_ENTRY = """<div class="h-entry">
    <a class="p-author h-card" href="/desk"><b class="p-name">Desk</b></a>
    <a class="u-url p-name" href="{link}">{title}</a>
    <time class="dt-published" datetime="{day}"></time></div>"""
HENTRY = """<div class="hentry"><h2 class="entry-title"><a href="{link}">{title}</a></h2>
    <abbr class="updated" title="2026-03-30"></abbr><abbr class="published" title="{day}">Then</abbr>
    <span class="author vcard"><b class="fn">Desk</b></span></div>"""


@pytest.mark.parametrize("template", [H_ENTRY, HENTRY])
def test_microformats(template):
    best = lists_of(repeated(template))[0]
    assert (best.strategy, summary(best.drafts), best.drafts[0].author) == ("microformats", EXPECTED, "Desk")


@pytest.mark.parametrize(
    "markup",
    [
        json_ld(item_list({"item": each} for each in ARTICLES) | {"@type": "BreadcrumbList"}),
        json_ld(item_list({"item": each | {"@type": "Product"}} for each in ARTICLES)),
        json_ld(item_list({"name": name, "url": f"/{name}"} for name in ("Home", "Sport", "Weather"))),
        json_ld(ARTICLES[0]),
        f"<aside>{repeated(HENTRY)}</aside>",
    ],
)
def test_what_is_no_news_list(markup):
    assert lists_of(markup) == []


def facts_of(markup, *, deep, links=LINKS):
    return facts_by_link(Page(markup, URL), date_reader(), links, deep=deep)


def test_facts_are_keyed_by_the_links_as_given():
    links = [f"{link}/?utm_source=list" for link in LINKS[:2]]
    facts = facts_of(json_ld(ARTICLES), deep=False, links=links)
    assert list(facts) == links
    assert summary(facts.values()) == list(zip(TITLES, links, DAYS, strict=False))


def test_only_a_deep_look_reads_state():
    markup = script(
        {"trending": [{"title": title, "slug": slug, "date": day} for title, slug, day in STORIES]}
    )
    assert facts_of(markup, deep=False) == {}
    assert sorted(summary(facts_of(markup, deep=True).values())) == sorted(EXPECTED)


def test_a_modified_date_counts_only_where_no_published_one_is_known():
    markup = json_ld([each | {"datePublished": None} for each in ARTICLES]) + script({"posts": POSTS[:2]})
    assert [day for _, _, day in summary(facts_of(markup, deep=True).values())] == [*DAYS[:2], "2026-03-30"]
