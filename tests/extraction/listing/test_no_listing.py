"""Pages that are no listing give no items."""

import pytest

from tests.support.listings import MENU, SITE, STORIES, each, links, page, read, sidebar

PROSE = each(
    lambda s: f"<p>{s.teaser} {s.title}, the office said, and the rest will follow in spring.</p>", STORIES
)
RELATED = "<section class='related'><h2>Related stories</h2>{}</section>".format(
    each(lambda s: f"<div><h3>{s.anchor}</h3>{s.shown}</div>", STORIES[1:5])
)
COMMENTS = "<section id='comments'>{}</section>".format(
    each(lambda s: f"<div class='comment'><h4>Reader {s.number}</h4>{s.shown}<p>{s.teaser}</p></div>")
)
STORY = STORIES[0]


@pytest.mark.parametrize("below", ["", RELATED, COMMENTS], ids=["bare", "related", "comments"])
@pytest.mark.parametrize("aside", ["", sidebar()], ids=["alone", "with sidebar"])
def test_single_article(below, aside):
    html = page(f"<time>{STORY.shown}</time>{PROSE}{below}", heading=STORY.title, aside=aside)
    assert read(html, STORY.link)["items"] == []


@pytest.mark.parametrize(
    ("path", "main"),
    [
        (
            "login",
            "<form><input name=u><input type=password></form><a href='/reset'>Have you forgotten your password?</a>",
        ),
        ("app", "<div id='root'></div><script src='/app.js'></script>"),
        (
            "gone",
            f"<p>No such page.</p><ul>{links(['Go back to the home page', 'Search the site'], 'x')}</ul>",
        ),
        (
            "about",
            f"{PROSE}<p>See also <a href='/history'>the long history of the port and its people</a>.</p>",
        ),
        ("manual", each(lambda s: f"<h2 id='s{s.number}'>1.{s.number} {s.title}</h2><p>{s.teaser}</p>")),
        ("guide", each(lambda s: f"<h2 id='s{s.number}'>2.{s.number + 1}. Berths</h2><p>{s.teaser}</p>")),
        ("news/", "<p>There is no news at the moment.</p>"),
    ],
)
def test_other_pages(path, main):
    feed = read(page(main, heading=path.title()), f"{SITE}/{path}")
    assert feed["items"] == []
    assert feed["provenance"]["confidence"] == 0
    assert feed["provenance"]["warnings"] == ["No list of stories was found."]


@pytest.mark.parametrize(
    ("links", "listing"),
    [
        (
            "<p class='breadcrumbs'><a href='/'>Home</a> <a href='/town'>Town</a> <a href=''>This</a></p>",
            "/town",
        ),
        (
            "<a href='/news/2026/'>2026</a> <a href='/news/'>All</a> <a rel='category' href='/c/1'>Town</a>",
            "/news/",
        ),
        ("<a rel='category tag' href='/category/town/'>Town</a>", "/category/town/"),
        ("<a rel='up' href='https://elsewhere.example/news/'>News</a>", "/"),
    ],
)
def test_a_single_story_says_so_and_names_its_listing(links, listing):
    html = page(f"<time>{STORY.shown}</time>{PROSE}{links}", heading=STORY.title)
    feed = read(html, f"{SITE}/news/2026/harbour-bridge-reopens-today")
    assert (
        feed["provenance"]["warnings"][-1]
        == f"This page is a single story. Its listing may be {SITE}{listing}"
    )


@pytest.mark.parametrize(
    "html",
    [
        "",
        "plain text",
        "<frameset><frame src=a></frameset>",
        "<div>" * 50_000 + "<a href=/a>deep</a>",
        "<a href=/a>",
    ],
    ids=["empty", "text", "frames", "deep", "one link"],
)
def test_odd_input(html):
    assert read(html)["items"] == []


def test_shell_with_a_menu_that_nothing_marks_as_one():
    menu = "".join(
        f"<li><a href='/{top}/'>{top}</a><ul>{links([f'{text} for {top}' for text in MENU], top)}</ul></li>"
        for top in ("residents", "businesses", "visitors and guests")
    )
    assert read(f"<title>News</title><div><ul>{menu}</ul></div><div id='root'></div>")["items"] == []


LATEST = "<div class='box'><h2>Latest</h2>{}</div>".format(
    each(lambda s: f"<article><h3>{s.anchor}</h3><time>{s.shown}</time><p>{s.teaser}</p></article>")
)
PASSWORD = "<form><input name=user><input type=password></form>"


@pytest.mark.parametrize(
    ("path", "form"),
    [
        ("user/login?next=/news/", PASSWORD),
        ("index.php?action=register", PASSWORD),
        ("forgot-password", "<form><input name=mail></form>"),
        ("kontakt/", "<form><textarea></textarea></form>"),
    ],
)
def test_a_form_gives_none_of_the_stories_that_its_template_shows(path, form):
    assert read(page(form, heading="Welcome", aside=LATEST), f"{SITE}/{path}")["items"] == []


@pytest.mark.parametrize("path", ["register", "contact-tracing/news", "tag/login"])
def test_a_listing_that_is_named_like_a_form_gives_its_stories(path):
    assert len(read(page(LATEST, aside=PASSWORD), f"{SITE}/{path}")["items"]) == 6


def test_the_reply_buttons_of_an_article_are_no_stories():
    replies = each(
        lambda s: (
            f"<li><p>{s.shown}</p><p>{s.teaser}</p><a href='?replytocom={s.number}#respond'>Reply</a></li>"
        ),
        STORIES,
    )
    html = page(f"{PROSE * 2}<ol>{replies}</ol>", heading=STORY.title)
    assert not any("replytocom" in item["link"] for item in read(html, STORY.link)["items"])


@pytest.mark.parametrize(
    ("head", "body"),
    [('<meta property="article:published_time" content="2026-03-01">', ""), ("", "single single-post")],
)
def test_a_short_story_gives_none_of_the_recent_posts_beside_it(head, body):
    recent = each(lambda s: f"<li>{s.anchor} <time>{s.shown}</time></li>")
    html = page(
        f"<p>{STORY.teaser}</p>", heading="Hello", head=head, aside=f"<aside><ul>{recent}</ul></aside>"
    )
    assert read(html.replace("<body>", f"<body class='{body}'>"), f"{SITE}/hello/")["items"] == []
