import pytest

from feedwright.page import Page

URL = "https://example.org/"
RUSSIAN = "Городская библиотека будет работать по выходным дольше"


@pytest.mark.parametrize(
    ("meta", "content_type"), [("<meta charset=cp1251>", None), ("", "text/html; charset=cp1251"), ("", None)]
)
def test_a_page_in_a_legacy_encoding_is_read(meta, content_type):
    assert Page(f"{meta}<title>{RUSSIAN}</title>".encode("cp1251"), URL, content_type).title == RUSSIAN


@pytest.mark.parametrize("label", ["x-user-defined", "hz-gb-2312", "macintosh", "iso-8859-8-i", "hex"])
def test_a_charset_that_python_cannot_write_fails_no_page(label):
    assert Page(b'<a href="/?q=\xe9">', URL, f"text/html; charset={label}").source


@pytest.mark.parametrize(
    ("charset", "word", "quoted"),
    [
        ("windows-1251", "новость", "%ED%EE%E2%EE%F1%F2%FC"),
        ("windows-1252", "café&#26085;", "caf%E9%26%2326085%3B"),
        ("shift_jis", "日本", "%93%FA%96%7B"),
        ("euc-kr", "뉴스", "%B4%BA%BD%BA"),
        ("gb2312", "新闻", "%D0%C2%CE%C5"),
        ("utf-8", "é", "%C3%A9"),
    ],
)
def test_a_query_is_quoted_in_the_charset_of_its_page_and_the_rest_in_utf8(charset, word, quoted):
    page = Page(f'<meta charset={charset}><a href="/&eacute;?q={word}#&eacute;">'.encode(charset), URL)
    assert page.resolve(page.document.select_one("a").attr("href")).endswith(f"/%C3%A9?q={quoted}#%C3%A9")
