import html
import json

import pytest

from feedwright.extraction.embedded import JsonRecipe, read_page_recipe
from feedwright.page import Page
from tests.support import listings
from tests.support.embedded import (
    EXPECTED,
    LINKS,
    POSTS,
    SLUGS,
    STORIES,
    TITLES,
    URL,
    date_reader,
    lists_of,
    script,
    summary,
)

AS_JSON = json.dumps({"posts": POSTS})
AS_LITERAL = ",".join(
    f"{{title:'{t}', /* c */ url:`/news/{s}`, date:new Date('{d}'), top:!0,}}" for t, s, d in STORIES
)


def flight(*rows):
    stream = "".join(rows)
    middle = len(stream) // 2
    chunks = (json.dumps([1, chunk], separators=(",", ":")) for chunk in (stream[:middle], stream[middle:]))
    return "".join(f"<script>self.__next_f.push({chunk})</script>" for chunk in chunks)


def flattened(value, *, indexed_keys=False):
    """The value as devalue writes it, or as turbo-stream does."""
    rows = []

    def add(each):
        index = len(rows)
        rows.append(each)
        if isinstance(each, dict):
            rows[index] = {f"_{add(key)}" if indexed_keys else key: add(child) for key, child in each.items()}
        elif isinstance(each, list):
            rows[index] = [add(child) for child in each]
        elif isinstance(each, tuple):
            rows[index] = [each[0], add(each[1])]
        return index

    add(value)
    return rows


def apollo(reference):
    records = {f"Post:{index}": {"__typename": "Post", **post} for index, post in enumerate(POSTS)}
    edges = [{"node": reference(key)} for key in records]
    return {**dict(reversed(records.items())), "ROOT_QUERY": {'posts({"first":3.0})': {"edges": edges}}}


def astro_island():
    posts = [[0, {key: [0, value] for key, value in post.items()}] for post in POSTS]
    return f'<astro-island props="{html.escape(json.dumps({"posts": [1, posts]}))}"></astro-island>'


def nuxt_2():
    posts = ",".join(
        f'{{title:"{t}",url:"\\u002Fnews\\u002F{s}",date:{v},by:d}}'
        for (t, s, _), v in zip(STORIES, "abc", strict=True)
    )
    days = ",".join(f'"{day}"' for _, _, day in STORIES)
    function = f"function(a,b,c,d,e){{e.posts=[{posts}];return {{data:[e]}}}}"
    return f"<script>window.__NUXT__=({function}({days},void 0,{{}}));</script>"


FORMS = {
    "next-data": script(
        {"props": {"pageProps": {"posts": POSTS}}}, 'id="__NEXT_DATA__" type="application/json"'
    ),
    "next-flight": flight(
        '1:I[7,[],"List"]\n2:T7,día\nx:',
        f"3:{json.dumps([post | {'date': '$D' + post['date'], 'image': '$undefined'} for post in POSTS])}\n",
        '4:["$","main",null,{"title":"News","children":["$","$L1",null,{"posts":"$3"}]}]\n',
    ),
    "next-flight-cards": flight(f"4:{json.dumps([['$', '$L1', None, {'post': post}] for post in POSTS])}\n"),
    "nuxt-3": script(flattened(("ShallowReactive", {"data": ("Ref", ("Reactive", {"posts": POSTS}))}))),
    "nuxt-2": nuxt_2(),
    "apollo": f"<script>window.__APOLLO_STATE__ = {json.dumps(apollo(lambda key: {'__ref': key}))}</script>",
    "apollo-2": script(apollo(lambda key: {"type": "id", "id": key})),
    "relay": script({"client:root": {"posts": {"__refs": ["0", "1", "2"]}}} | dict(enumerate(POSTS))),
    "redux": script({"posts": {"byId": {str(100 + index): post for index, post in enumerate(POSTS)}}}),
    "json-parse": f"<script>window.__STATE__ = JSON.parse({json.dumps(AS_JSON)});</script>",
    "variable": f"<script>$(function () {{ var a = {{}}, list = [{AS_LITERAL}]; draw(list) }})</script>",
    "script-per-card": script({"title": "Site"}) + "".join(script({"card": post}) for post in POSTS),
    "by-category": script({"categories": [{"title": "Town", "slug": "town", "posts": POSTS}]}),
    "remix": f"<script>window.__remixContext = {{state: {{loaderData: {AS_JSON}}}}};</script>",
    "react-router": "<script>window.__reactRouterContext.streamController.enqueue({});</script>".format(
        json.dumps(json.dumps(flattened({"loaderData": {"posts": POSTS}}, indexed_keys=True)) + "\n")
    ),
    "sveltekit": f"<script>kit.start(app, root, {{data: [null, {{posts: [{AS_LITERAL}]}}]}})</script>",
    "sveltekit-fetched": script({"status": 200, "body": AS_JSON}),
    "angular": '<script id="app-state" type="application/json">{}</script>'.format(
        AS_JSON.replace('"', "&q;")
    ),
    "astro": astro_island(),
    "inertia": f'<div id="app" data-page="{html.escape(AS_JSON)}"></div>',
    "vue-prop": f"<news-list :items='{json.dumps(POSTS)}'></news-list>",
}


@pytest.mark.parametrize("form", FORMS)
def test_forms(form):
    best = lists_of(FORMS[form])[0]
    assert summary(best.drafts) == EXPECTED
    assert best.strategy == "embedded-json"


SHAPES = {
    "gatsby": lambda t, s, d: {
        "node": {"frontmatter": {"title": t, "date": d}, "fields": {"slug": f"/news/{s}"}}
    },
    "strapi": lambda t, s, d: {"id": len(s), "attributes": {"title": t, "slug": s, "publishedAt": d}},
    "contentful": lambda t, s, d: {
        "sys": {"createdAt": d},
        "fields": {"title": {"de": "Nein", "en": t}, "slug": s},
    },
    "sanity": lambda t, s, d: {
        "_updatedAt": "2026-03-30",
        "publishedOn": d,
        "title": t,
        "slug": {"current": s},
    },
    "prismic": lambda t, s, d: {"uid": s, "first_publication_date": d, "data": {"title": [{"text": t}]}},
    "storyblok": lambda t, s, d: {"name": t, "full_slug": f"news/{s}", "published_at": d},
    "others-first": lambda t, s, d: {
        "author": {"url": f"/by/{s}", "title": "Dr"},
        "headline": t,
        "slug": s,
        "date": d,
    },
}


@pytest.mark.parametrize("shape", SHAPES)
def test_nested_fields(shape):
    posts = [SHAPES[shape](*story) for story in STORIES]
    assert summary(lists_of(script({"posts": posts}))[0].drafts) == EXPECTED


def test_details():
    details = {
        "authors": [{"name": "A"}, {"name": "B"}],
        "cover": {"alt": "a/b", "url": "/a.jpg"},
        "tags": ["x", "y"],
    }
    posts = [post | details | {"excerpt": f"<p>On {post['date']} &amp; after</p>"} for post in POSTS]
    posts[0]["title"] = "Why Vec<T> grows &amp; shrinks"
    first = lists_of(script({"posts": posts}))[0].drafts[0]
    assert first.title == "Why Vec<T> grows & shrinks"
    assert first.description == "On 2026-03-20 & after"
    assert (first.author, first.image, first.categories) == ("A, B", "https://example.org/a.jpg", ["x", "y"])


def test_sections_of_one_kind_are_joined():
    found = lists_of(script({"posts": POSTS[1:], "featuredPosts": POSTS[:2]}))
    assert summary(found[0].drafts) == EXPECTED


SLUGGED = script({"posts": [{"id": 7000 + len(s), "title": t, "slug": s, "date": d} for t, s, d in STORIES]})


@pytest.mark.parametrize(
    ("evidence", "path"),
    [
        (f'<a href="/2026/03/{SLUGS[0]}/">x</a>', f"/2026/02/{SLUGS[2]}/"),
        (f'<a href="/p/7019/{SLUGS[0]}.html">x</a>', f"/p/7023/{SLUGS[2]}.html"),
        (
            '<script src="/_next/x.js"></script><script>routes = ["/story/[slug]"]</script>',
            f"/story/{SLUGS[2]}",
        ),
        ("<script>a.href = `/read/${post.slug}/`</script>", f"/read/{SLUGS[2]}/"),
        ("<script>a.href = 'view.php?id=' + row.id</script>", "/view.php?id=7023"),
        ('<a href="/news/an-older-story/">x</a>', f"/news/{SLUGS[2]}/"),
    ],
)
def test_addresses_from_evidence(evidence, path):
    best = lists_of(SLUGGED + evidence)[0]
    assert best.drafts[2].link == f"https://example.org{path}"
    assert not best.links_guessed


def test_a_guessed_address_lowers_the_confidence():
    guessed, known = lists_of(SLUGGED)[0], lists_of(script({"posts": POSTS}))[0]
    assert [draft.link for draft in guessed.drafts] == LINKS
    assert guessed.links_guessed
    assert guessed.confidence < 0.7 < known.confidence


def test_dated_entries_may_have_no_link():
    changes = [{"title": title, "date": day} for title, _, day in STORIES]
    drafts = lists_of(script({"changelog": changes}))[0].drafts
    assert [(draft.title, draft.link) for draft in drafts] == [(title, None) for title in TITLES]


@pytest.mark.parametrize(
    "state",
    [
        {"items": [{"title": title, "url": f"/{title}"} for title in ("Home", "News", "Contact")]},
        {"items": [{"title": title, "url": f"/docs/{slug}"} for title, slug, _ in STORIES]},
        {"items": [{"name": name, "url": f"/{name[:2]}"} for name in ("English", "Deutsch", "Suomi")]},
        {"items": [{"name": name, "slug": name, "createdAt": "2026-01-01"} for name in ("ai", "art", "law")]},
        {"items": [post | {"price": 12} for post in POSTS]},
        *({key: POSTS} for key in ("relatedPosts", "mainMenu", "authors", "breadcrumbs", "mostRead")),
    ],
)
def test_what_is_no_news_list(state):
    assert lists_of(script(state)) == []


@pytest.mark.parametrize(
    ("head", "url"),
    [
        ('<meta property="og:type" content="article">', "https://example.org/harbour-dredging-starts-soon"),
        ('<meta property="article:published_time" content="2026-01-01">', "https://example.org/a/dredging"),
        ("", f"{URL}/harbour-dredging-starts"),
    ],
)
def test_a_story_has_no_list(head, url):
    assert lists_of(head + script({"posts": POSTS}), url) == []


def test_a_written_recipe():
    recipe = JsonRecipe(
        source="#state", items=(r"a\.b.*",), fields={"title": "t"}, link_template="/n/{key.0}"
    )
    page = Page(
        script({"a.b": [{"t": "One", "key": ["é ?"]}, {"t": "No key"}]}, 'type="text/json" id="state"'), URL
    )
    assert summary(read_page_recipe(recipe, page, date_reader())) == [
        ("One", "https://example.org/n/%C3%A9%20%3F", None)
    ]
    assert read_page_recipe(recipe, Page("<p>Redesigned", URL), date_reader()) == []


@pytest.mark.parametrize("holder", ["template", "textarea"])
def test_json_that_an_element_holds_as_text(holder):
    posts = [
        {"title": s.title, "url": s.href, "dateLabel": f"{s.day.year}年{s.day.month}月{s.day.day}日"}
        for s in listings.STORIES[:6]
    ]
    html = listings.page(f"<p>Loading</p><{holder} id='data'>{json.dumps(posts)}</{holder}>")
    assert listings.rows(listings.read(html)) == listings.expected()
