import json

import pytest

from feedwright.api.articles import extract_article
from feedwright.article.body import cut_article
from feedwright.model.errors import InputError
from feedwright.page import Page
from tests.support.articles import PARAGRAPHS, TEXT, URL, paragraphs, read, story_page

OPENING, ENDING = paragraphs(PARAGRAPHS[:2]), paragraphs(PARAGRAPHS[2:])
OTHER = "A lighthouse keeper has retired after forty years on the rock, and the town gave her a dinner."


def test_a_story_is_its_paragraphs_and_nothing_around_them():
    article = read(story_page(masthead="<p>By Ann Lee</p>"))
    assert article["content"] == TEXT
    assert article["content_html"] == paragraphs()
    assert (article["source"], article["language"], article["word_count"]) == (
        "trafilatura",
        "en",
        len(TEXT.split()),
    )


@pytest.mark.parametrize(
    "intruder",
    [
        '<p>Read more: <a href="/news/keeper">Lighthouse keeper retires after forty years</a></p>',
        '<p><a href="/news/keeper">Lighthouse keeper retires after forty years</a></p>',
        '<ul><li><a href="/a">Keeper retires</a></li><li><a href="/b">Herring are back</a></li></ul>',
        '<p>Never miss a tide: <a href="/join">sign up for our newsletter</a> and get it daily.</p>',
        "<p>Advertisement</p>",
        f'<div class="relatedStories"><p>{OTHER}</p></div>',
        f"<aside><p>{OTHER}</p></aside>",
        f'<div style="display: none"><p>{OTHER}</p></div>',
        f"<div>{PARAGRAPHS[0]}</div>",
    ],
)
def test_what_interrupts_a_story_is_left_out(intruder):
    assert read(story_page(OPENING + intruder + ENDING))["content"] == TEXT


@pytest.mark.parametrize(
    "closing",
    ["Subscribe today to keep local news alive.", "© 2026 Harbour Post.", "Tags", "<h3>More news</h3>"],
)
def test_what_trails_a_story_is_left_out(closing):
    assert read(story_page(paragraphs([*PARAGRAPHS, closing])))["content"] == TEXT


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<h2 id='related-costs'>Related costs</h2>", "Related costs"),
        ("<ul><li>Mondays</li><li>Fridays</li></ul>", "Mondays\nFridays"),
        ("<table><tr><td>Adult<td>12<tr><td>Child<td>6</table>", "Adult | 12\nChild | 6"),
        ("<pre><code>if late:\n    <i class='comment'>wait()</i></code></pre>", "if late:\n    wait()"),
        ("<div class='social-embed'><blockquote><p>At last!</p></blockquote></div>", "At last!"),
        ("<p>Gulls above,<br>\n kelp below</p>", "Gulls above,\nkelp below"),
        ("<p><a href='https://county.example/plan'>The county's plan</a></p>", "The county's plan"),
    ],
)
def test_a_storys_other_matter_is_kept(markup, text):
    expected = "\n\n".join([*PARAGRAPHS[:2], text, *PARAGRAPHS[2:]])
    assert read(story_page(OPENING + markup + ENDING))["content"] == expected


def test_an_appeal_that_the_story_reports_is_kept():
    ending = "The board said that islanders should sign up for alerts."
    assert read(story_page(paragraphs([*PARAGRAPHS, ending])))["content"].endswith(ending)


def test_a_story_split_into_containers_named_like_furniture_is_whole():
    chunks = "".join(
        f'<div class="sidebar-grid"><p>{text}</p></div><div class="ad">Buy</div>' for text in PARAGRAPHS
    )
    assert read(story_page(chunks))["content"] == TEXT


def test_a_blurb_that_an_extractor_took_for_the_story_does_not_hide_it():
    assert paragraphs() in cut_article(Page(story_page(after=f"<p>{OTHER}</p>"), URL), OTHER)


def test_the_lead_above_the_body_opens_the_text():
    lead = "After two winters without it, islanders get their late crossing back."
    article = read(story_page(masthead=f'<header><div class="standfirst">{lead}</div></header>'))
    assert article["content"] == f"{lead}\n\n{TEXT}"


def test_a_list_without_sentences_is_not_trimmed_away():
    names = [f"Crossing number {number} leaves from berth {number + 1}" for number in range(12)]
    assert read(story_page(paragraphs([PARAGRAPHS[0], *names])))["content"].endswith(names[-1])


@pytest.mark.parametrize(
    "figure",
    [
        '<figure><img src="/pier.jpg"><figcaption>The new pier at dusk.</figcaption></figure>',
        '<div><img src="/blank.gif" data-src="/pier.jpg"><p class="caption">The new pier at dusk.</div>',
        '<p><img src="/pier.jpg"></p><p><em>The new pier at dusk.</em></p>',
        '<figure><img><noscript><img src="/pier.jpg"></noscript><figcaption>The new pier at dusk.</figure>',
    ],
)
def test_pictures_and_captions_are_in_the_markup_but_not_in_the_text(figure):
    article = read(story_page(OPENING + figure + ENDING))
    assert article["content"] == TEXT
    assert article["content_html"].count('<img src="https://harbour.example/pier.jpg">') == 1
    assert "The new pier at dusk." in article["content_html"].partition("<figcaption>")[2]
    assert article["metadata"]["top_image"] == "https://harbour.example/pier.jpg"


def test_the_captions_of_a_photo_essay_are_its_text():
    figures = (
        f'<div class="slide"><img src="/{n}.jpg"><p><em>{text}</em></p></div>'
        for n, text in enumerate(PARAGRAPHS)
    )
    assert read(story_page("".join(figures)))["content"] == TEXT


def test_an_embedded_video_stays_as_a_link_outside_the_text():
    frame = '<iframe src="https://video.example/embed/7" title="First crossing" allowfullscreen></iframe>'
    article = read(story_page(OPENING + frame + ENDING))
    assert article["content"] == TEXT
    assert '<a href="https://video.example/embed/7">First crossing</a>' in article["content_html"]


@pytest.mark.parametrize("extractor", ["trafilatura", "newspaper", "basic"])
def test_markup_is_safe_and_its_links_are_absolute(extractor):
    risky = (
        '<p onclick="steal()">See the <a href="times.pdf">timetable</a> or the '
        '<a href="javascript:steal()">map</a> '
        "for &lt;script&gt; tags and every crossing of the season.<script>steal()</script></p>"
    )
    page = story_page(OPENING + risky + ENDING, head='<base href="/files/">')
    article = read(page, extractor_order=[extractor])
    assert '<a href="https://harbour.example/files/times.pdf">timetable</a>' in article["content_html"]
    assert "steal" not in article["content_html"]
    assert "&lt;script&gt;" in article["content_html"]
    assert "for <script> tags" in article["content"]


def test_text_that_only_embedded_data_holds_is_used():
    data = json.dumps(
        {"@context": "https://schema.org", "@type": "NewsArticle", "articleBody": " ".join(PARAGRAPHS)}
    )
    article = read(story_page("", head=f'<script type="application/ld+json">{data}</script>'))
    assert PARAGRAPHS[2] in article["content"]


def test_a_legacy_encoding_is_read():
    text = "Ночной паром на остров снова будет ходить с марта, решил во вторник совет порта. " * 3
    page = f"<title>Паром</title><article><p>{text}</p></article>".encode("cp1251")
    article = extract_article(page, URL, content_type="text/html; charset=windows-1251")
    assert (article["title"], article["content"], article["language"]) == ("Паром", text.strip(), "ru")


def test_a_broken_address_is_refused():
    with pytest.raises(InputError, match="host or port"):
        extract_article(story_page(), "http://[harbour")


def test_very_deep_markup_is_read():
    assert PARAGRAPHS[1] in read(story_page("<div>" * 3000 + paragraphs()))["content"]


@pytest.mark.parametrize(
    ("content", "content_type"),
    [
        (b"", None),
        (b"<p>Log in to read on.</p>", None),
        (b"<frameset><frame src=a></frameset>", None),
        (b"%PDF-1.7\n" + TEXT.encode(), None),
        (TEXT.encode(), "application/pdf"),
        (bytes(range(256)) * 8, None),
    ],
)
def test_what_holds_no_story_gives_none(content, content_type):
    assert extract_article(content, URL, content_type=content_type) is None
