import pytest

from feedwright.extraction.pager import next_page
from feedwright.page import Page

SITE = "https://example.org"


def next_of(markup, path="/news/", items=()):
    link = next_page(Page(f"<body><h1>News</h1>{markup}", SITE + path), items=[SITE + item for item in items])
    return link and link.removeprefix(SITE)


@pytest.mark.parametrize(
    "label",
    [
        *("Next", "Next page »", "Older posts", "Nächste Seite", "Suivant", "Próxima", "Следующая", "下一页"),
        *("次の20件", "다음", "التالي", "הבא", "Sonraki", "Trang sau", "»", "&gt;", "<img alt='Next'>"),
    ],
)
def test_labels(label):
    assert next_of(f'<a href="/news/list_2.html">{label}</a>', "/news/list.html") == "/news/list_2.html"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<link rel="next" href="/news/page/2/">', "/news/page/2/"),
        ('<a aria-label="Next page" href="?after=Zm9v"><svg></svg></a>', "/news/?after=Zm9v"),
        ('<li class="next"><a href="?start=20"></a></li>', "/news/?start=20"),
        ('<a href="/news/2"><i class="fa fa-angle-right"></i></a>', "/news/2"),
        ('<p class="load-more"><a href="/news/feed/pagina-2.html">Mais</a>', "/news/feed/pagina-2.html"),
        ('<a href="/news/sport/page/2">More</a>', None),
        ('<a href="?o=2">More</a>', None),
        ('<a href="/news/2/">Ver más</a>', "/news/2/"),
        ('<a href="?l=13&o=13">More articles</a>', "/news/?l=13&o=13"),
        (
            '<p><b>0</b> | <a href="?debut_articles=10">10</a> | <a href="?debut_articles=20">20</a></p>',
            "/news/?debut_articles=10",
        ),
        ('<p><b>1</b><a href="?page=2">2<i>페이지</i></a><a href="?page=11">다음</a></p>', "/news/?page=2"),
        ('<a href="?page=1">Load more</a>', "/news/?page=1"),
        ('<button data-url="/news/?offset=10">Show more</button>', "/news/?offset=10"),
        ('<button data-url="/news/cards?page=2">Load more</button>', "/news/cards?page=2"),
        ('<a href="#" data-ajax-url="/api/list?offset=12">Voir plus</a>', "/api/list?offset=12"),
        ('<div class="load-more" data-src="/cards?cursor=x9">More stories</div>', "/cards?cursor=x9"),
        ("<button onclick=\"location.href='?page=' + 2\">More</button>", "/news/?page=2"),
        (
            "<a href='javascript:go(2)'>Next</a><script>function go(n) { location = '?page=' + n }</script>",
            "/news/?page=2",
        ),
        ('<button hx-get="/news/?page=2">Mehr laden</button>', "/news/?page=2"),
        ('<a href="/news/page/2/">Eelmised kirjutised</a>', "/news/page/2/"),
        ('<a href="/news/page/2/#list">Next</a>', "/news/page/2/"),
        ('<a href="/news/feed-2.html">Próximo</a>', "/news/feed-2.html"),
    ],
)
def test_controls(markup, expected):
    assert next_of(markup) == expected


@pytest.mark.parametrize(
    ("path", "markup", "expected"),
    [
        ("/news/", '<b>1</b> <a href="/news/2">2</a> <a href="/news/3">3</a>', "/news/2"),
        ("/news/2", '<a href="/news/">1</a> <b>2</b> <a href="/news/3">3</a>', "/news/3"),
        ("/news/", '<a class="active" href="#">1</a> <a href="/news/2">2</a>', "/news/2"),
        ("/news/", '<b>1</b> <a href="?page=1">2</a> <a href="?page=2">3</a>', "/news/?page=1"),
        ("/news/", '<b>۱</b> <a href="/news/2">۲</a> <a href="/news/3">۳</a>', "/news/2"),
        ("/news/", '<b>1</b> <a href="?start=10">2</a> <a href="?start=50">Next</a>', "/news/?start=10"),
        ("/news/3", '<a href="/news/">1</a> <a href="/news/2">2</a> <b>3</b>', None),
    ],
)
def test_numbered_pagers(path, markup, expected):
    assert next_of(f"<div>{markup}</div>", path) == expected


def test_previous_leads_on_where_a_blog_counts_back_in_time():
    markup = '<a href="/blog/page/3/">« Previous Entries</a> <a href="/blog/">Next Entries »</a>'
    assert next_of(markup, "/blog/page/2/") == "/blog/page/3/"


@pytest.mark.parametrize(
    "markup",
    [
        '<div class="carousel"><a class="next" href="?slide=2">Next</a></div>',
        '<li class="disabled"><a href="?page=2">Next</a></li>',
        '<a aria-disabled="true" href="?page=2">Next</a>',
        '<a href="/news/">Next</a>',
        '<a href="#">Next</a>',
        '<a href="javascript:go(2)">Next</a>',
        '<a rel="next" href="/news/council-votes-on-new-budget-2">Council votes</a>',
        '<a href="/news/77">Next article</a>',
        '<a href="/news/2026/02/">»</a>',
        '<a href="https://elsewhere.example/?page=2">Next</a>',
        '<a href="/sport/?page=2">More</a>',
        '<button data-url="/comments?page=2">More comments</button>',
        '<button data-url="/share?id=12">More</button>',
        '<a href="?page_id=2">About</a> <a href="?per_page=2">Compact</a>',
        '<div><b>2024</b> <a href="/news/25">2025</a></div>',
    ],
)
def test_what_is_no_next_page(markup):
    assert next_of(markup) is None


def test_a_story_is_never_the_next_page():
    markup = '<a href="/news/2">Weiter</a>'
    assert next_of(markup) == "/news/2"
    assert next_of(markup, items=["/news/2"]) is None
