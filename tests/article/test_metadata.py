import json
from datetime import UTC, datetime

import pytest

from feedwright.article.extraction import KnownFacts, read_article
from feedwright.article.extractors import build_chain
from feedwright.article.summary import summarize
from feedwright.article.words import count_words, sentences_of
from feedwright.settings import Settings
from tests.support.articles import TEXT, TITLE, URL, paragraphs, read, story_page

MAY_3 = datetime(2024, 5, 3, tzinfo=UTC)
COMMENTS = (
    '<div class="comments"><b class="author">Bo Ek</b> <time datetime="2024-06-01">1 June 2024</time></div>'
)


def linked_data(*objects):
    return f'<script type="application/ld+json">{json.dumps({"@graph": objects})}</script>'


def story_data(**values):
    return linked_data({"@type": "NewsArticle", **values})


def meta(name, content):
    return f'<meta property="{name}" content="{content}">'


@pytest.mark.parametrize(
    ("markup", "hint", "title"),
    [
        (f"<title>Ferry returns: all times - Post</title><h1>{TITLE}</h1>", None, TITLE),
        (f"<title>{TITLE}</title><h1>Voice of the quay</h1><h2>{TITLE}</h2>", None, TITLE),
        (f"<title>{TITLE} – Harbour</title>", None, TITLE),
        ("<title>Ferry returns – at last</title>", None, "Ferry returns – at last"),
        (story_data(headline="Fish &amp; ships"), None, "Fish & ships"),
        (f"<title>{TITLE}</title><h1>{TITLE}</h1>", "Ferry is back", TITLE),
        (f"<title>News</title><h1>Menu</h1><h1>{TITLE}</h1>", "Night ferry returns", TITLE),
        (
            "<title>Harbours: Ferry back</title><h1><b>Harbours</b>Ferry back</h1>",
            None,
            "Harbours: Ferry back",
        ),
        ("<title>Ferry is back</title><h1>Ferry is back<a href='#top'>¶</a></h1>", None, "Ferry is back"),
        ("<title>Why C#</title><h1>Why C#</h1>", None, "Why C#"),
        (
            meta("application-name", TITLE) + meta("og:site_name", "Post") + f"<title>{TITLE} | Post</title>",
            None,
            TITLE,
        ),
        ("<title>News</title>", "Ferry is back", "Ferry is back"),
        ("", None, ""),
        (f"<title>{TITLE}</title><ol><li><h1>Night ferry returns</h1></ol><h2>{TITLE}</h2>", None, TITLE),
        (meta("application-name", TITLE) + meta("og:title", TITLE) + f"<h1>{TITLE}</h1>", None, TITLE),
        (f"<title>{TITLE}</title><h1><span class='badge'>Premium</span> {TITLE}</h1>", None, TITLE),
        (f"<title>{TITLE}</title><h1>{TITLE}<small>Boats sail from March</small></h1>", None, TITLE),
        (
            "<title>Ferry returns to Kelp</title><h1>Night <em>ferry returns to Kelp</em> Island</h1>",
            None,
            TITLE,
        ),
        (f"<title>{TITLE}</title><h1>Night fer&shy;ry returns to Kelp Island</h1>", None, TITLE),
        (
            "<title>Ferry is back</title><h1><span>Ferry</span><span>is back</span></h1>",
            None,
            "Ferry is back",
        ),
        (f"<title>{TITLE} | Local news | Harbour</title>", None, TITLE),
        (story_data(headline=f"{TITLE} - Transport") + meta("og:title", TITLE), None, TITLE),
        (meta("og:site_name", "港报") + "<title>夜间渡轮恢复_港报</title>", None, "夜间渡轮恢复"),
    ],
)
def test_title(markup, hint, title):
    assert read(markup + paragraphs(), title_hint=hint)["title"] == title


@pytest.mark.parametrize(
    ("parts", "author"),
    [
        ({"head": story_data(author=[{"name": "Ann Lee"}, {"name": "Bo Ek"}])}, "Ann Lee, Bo Ek"),
        (
            {
                "head": linked_data(
                    {"@type": "Article", "author": {"@id": "#a"}}, {"@id": "#a", "name": "Ann Lee"}
                )
            },
            "Ann Lee",
        ),
        ({"head": story_data(author="Harbour Post"), "masthead": "<p>By Ann Lee</p>"}, "Ann Lee"),
        ({"head": story_data(author="Harbour Post")}, "Harbour Post"),
        ({"head": story_data(author="Ann Lee"), "masthead": "<p>By Ann Lee and Bo Ek</p>"}, "Ann Lee, Bo Ek"),
        ({"head": story_data(author=[7, None, {"name": {}}])}, None),
        ({"head": meta("article:author", "https://social.example/ann")}, None),
        ({"head": meta("author", "Ann Lee")}, "Ann Lee"),
        ({"masthead": "<p>Von <a href='/j'>Jörg Maß</a>, Kiel | 3. Mai 2024</p>"}, "Jörg Maß"),
        ({"masthead": "<p>By Ann Lee, Transport Editor, Harbour Group</p>"}, "Ann Lee"),
        ({"masthead": "<a rel='author' href='/m'>松岡大地</a>"}, "松岡大地"),
        ({"masthead": "<p>By the time you read this, it has sailed.</p>"}, None),
        ({"after": COMMENTS}, None),
    ],
)
def test_author(parts, author):
    assert read(story_page(**parts))["author"] == author


@pytest.mark.parametrize(
    ("parts", "date"),
    [
        ({"head": story_data(datePublished="2024-05-03T09:30:00+02:00")}, MAY_3.replace(hour=7, minute=30)),
        (
            {"head": meta("article:published_time", "2024-05-03") + story_data(dateModified="2024-06-01")},
            MAY_3,
        ),
        ({"head": story_data(datePublished="0001-01-01T00:00:00Z"), "masthead": "3 May 2024"}, MAY_3),
        ({"masthead": "<p>Updated 1 June 2024</p><p>Published 3 May 2024</p>"}, MAY_3),
        ({"masthead": "<time datetime='2024-05-03'>Friday</time>"}, MAY_3),
        ({"masthead": "<p>3. Mai 2024</p>", "language": "de"}, MAY_3),
        ({"head": '<script>load({"publishedAt": "2024-05-03"})</script>'}, MAY_3),
        ({"after": f"<p>{TEXT}</p><p class='meta'><b>Posted on 3 May 2024</b>{' ferries' * 20}</p>"}, MAY_3),
        ({"masthead": "<p>2 hours ago</p>"}, None),
        ({"body": paragraphs([TEXT]), "after": "<time>1 May 2024</time><time>2 May 2024</time>"}, None),
        (
            {
                "body": "<p>The old pier was opened on 3 May 2004 by the mayor of the day, in heavy rain.</p>"
                + paragraphs()
            },
            None,
        ),
        ({"body": "<p>It sank on 3 May 2004.</p>" + paragraphs()}, None),
        ({"after": COMMENTS + "<p>© 2024</p>"}, None),
    ],
)
def test_date(parts, date):
    assert read(story_page(**parts))["published_date"] == date


def test_a_day_with_no_zone_is_midnight_in_the_default_zone():
    article = read(story_page(masthead="<p>3 May 2024</p>"), default_timezone="Asia/Tokyo")
    assert article["published_date"] == datetime(2024, 5, 2, 15, tzinfo=UTC)


def test_an_address_gives_a_date_only_if_it_names_the_day():
    assert read(story_page(), "https://harbour.example/2024/05/03/ferry")["published_date"] == MAY_3
    assert read(story_page(), "https://harbour.example/2024/05/ferry")["published_date"] is None


def test_the_listings_date_is_a_fallback():
    listed = datetime(2024, 5, 4, 8, tzinfo=UTC)

    def date_of(page):
        options = Settings().read_options(listed)
        reading = read_article(page, URL, None, build_chain(Settings()), options, KnownFacts(date=listed))
        return reading.article["published_date"]

    assert date_of(story_page()) == listed
    assert date_of(story_page(head=story_data(datePublished="2024-05-03"))) == MAY_3


def test_data_about_a_linked_story_is_passed_over():
    other = {"@type": "NewsArticle", "url": "https://harbour.example/other", "author": "Bo Ek"}
    own = {"@type": "NewsArticle", "url": URL, "author": "Ann Lee", "image": {"url": "/a.jpg?w=9&copy=1"}}
    article = read(story_page(head=linked_data(other, own)))
    assert article["author"] == "Ann Lee"
    assert article["metadata"]["top_image"] == "https://harbour.example/a.jpg?w=9&copy=1"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (TEXT, {"ferry", "Kelp Island", "pier"}),
        (
            "Паром снова будет ходить. Этот паром ждали два года, и причал будет готов. Новый причал шире.",
            {"паром", "причал"},
        ),
        ("夜のフェリーが三月に再開する。フェリーは桟橋から出る。新しい桟橋は広い。", {"フェリー", "桟橋"}),
        ("夜间渡轮将在三月恢复。居民等待渡轮已经两年。新的码头比旧码头更宽。", {"渡轮", "码头"}),
        ("नौका सेवा मार्च में फिर शुरू होगी। यात्री दो साल से नौका का इंतज़ार कर रहे थे।", {"नौका"}),
    ],
)
def test_keywords_in_any_script(text, expected):
    keywords, _ = summarize("", text)
    assert expected <= set(keywords)
    assert not {"will", "будет"} & set(keywords)


def test_the_summary_is_a_few_of_the_storys_sentences_in_order():
    summary = sentences_of(read(story_page())["metadata"]["summary"])
    assert len(summary) == 3
    assert summary == [sentence for sentence in sentences_of(TEXT) if sentence in summary]
    assert summary[0].startswith("The night ferry")


def test_titles_and_initials_end_no_sentence():
    assert sentences_of('Dr. A. Lee met Mrs. Ek. "Why?" she asked. It was May. 船が来た。乗る。') == [
        "Dr. A. Lee met Mrs. Ek.",
        '"Why?" she asked.',
        "It was May.",
        "船が来た。",
        "乗る。",
    ]


@pytest.mark.parametrize(
    ("text", "count"), [("It's a well-kept pier", 4), ("渡轮恢复 today", 5), ("नौका सेवा", 2)]
)
def test_word_count(text, count):
    assert count_words(text) == count


@pytest.mark.parametrize(
    "parts",
    [
        {"head": meta("published-time", "2026-01-09T08:00:00Z") + meta("published-date", "2024-05-03")},
        {"masthead": '<div data-props="{&quot;datePublished&quot;:&quot;2024-05-03&quot;}"></div>'},
    ],
)
def test_a_date_is_found_past_a_republication_and_escaping(parts):
    assert read(story_page(**parts))["published_date"] == MAY_3


@pytest.mark.parametrize("shown", ["03/05/2024", "05/03/2024"])
def test_the_address_settles_day_and_month(shown):
    page = story_page(masthead=f"<p>{shown}</p>")
    assert read(page, "https://harbour.example/2024/05/03/ferry")["published_date"] == MAY_3
