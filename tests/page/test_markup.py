import pytest

from feedwright.page.markup import html_to_markdown, html_to_text, read_fragment, readable_text, sanitize_html

BASE = "https://example.org/news/"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>One</p><p>t<b>w</b>o<br>three</p>", "One two three"),
        ("Fish &amp;\n chips", "Fish & chips"),
        ("<style>p{}</style>a &lt;b&gt;<script>x()</script>", "a <b>"),
        ("<table><tr><td>1<td>2</table>", "1 2"),
    ],
)
def test_text(html, text):
    assert html_to_text(html) == text


@pytest.mark.parametrize(
    ("html", "safe"),
    [
        ('<a href="a b" onclick="x()">A</a>', '<a href="https://example.org/news/a%20b">A</a>'),
        ('<a href="java\nscript:x()">A</a>', "<a>A</a>"),
        ('<img src="data:," data-src="/p.jpg" onerror="x()">', '<img src="https://example.org/p.jpg">'),
        (
            '<img data-src="/p.jpg"><noscript><img src="/p.jpg"></noscript>',
            '<img src="https://example.org/p.jpg">',
        ),
        ('A<img src="/count.gif" width="1" height="1">', "A"),
        ('<img class="emoji" src="/e.png" alt="🎉">', "🎉"),
        ("<script>x()</script><form><font style='color:red'>A</font><input></form>", "A"),
        ("<article>A</article><article>B</article>", "<div>A</div><div>B</div>"),
        ('<iframe src="/v" title="Film"></iframe>', '<a href="https://example.org/v">Film</a>'),
        ("<svg><script>x()</script></svg><base href='https://other.example/'>&lt;b&gt;", "&lt;b&gt;"),
    ],
)
def test_sanitising(html, safe):
    assert sanitize_html(html, BASE) == safe


def test_a_fragment_has_its_html_text_and_first_picture():
    fragment = read_fragment('<p>A<img src="/1x1.gif"><img src="p.jpg"></p><p>B</p>', BASE)

    assert (fragment.text, fragment.image) == ("A B", "https://example.org/news/p.jpg")
    assert fragment.html == '<p>A<img src="https://example.org/news/p.jpg"></p><p>B</p>'


def test_markdown_keeps_structure_and_drops_what_could_run():
    html = '<h2>Hi</h2><p><b>A</b> <a href="https://example.org/">B</a> <a href="javascript:x()">C</a></p>'

    assert html_to_markdown(html) == "## Hi\n\n**A** [B](https://example.org/) C"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<b>Note:</b>text", "**Note**:text"),
        ("<b>Note:&nbsp;</b>text", "**Note:** text"),
        ("<p>&nbsp;One&nbsp;</p><p>&nbsp;</p><p>Two</p>", "One\n\nTwo"),
        ("“<i>Ulysses</i>”", "“*Ulysses*”"),
        ("彼は<b>「東京」</b>へ", "彼は「**東京**」へ"),
        ("<b>on</b><strong>e</strong> <b><b>two</b></b><i> </i>", "**one** **two**"),
        ("<b>one<br></b>two", "**one**  \ntwo"),
        ("<table><tr><td><ul><li><b>a</b></ul></table>", "| * **a** |\n| --- |"),
        ("<code>&lt;strong&gt;</code>", "`<strong>`"),
    ],
)
def test_markdown_has_no_raw_html(html, markdown):
    assert html_to_markdown(html) == markdown


POWER = "<msup><mi>x</mi><mn>2</mn></msup>"
KATEX = (
    f'<span class="katex"><math><semantics>{POWER}<annotation encoding="application/x-tex">x^2</annotation>'
    '</semantics></math><span class="katex-html">x2</span></span>'
)
NUMBERED = (
    '<table><tr><td class="gutter"><pre>1<br>2</pre></td><td><pre class="lang-py">'
    "<div>if a:</div><div>    b()</div></pre></td></tr></table>"
)


@pytest.mark.parametrize(
    ("html", "text", "markdown"),
    [
        ("10<sup>3</sup> H<sub>2</sub>O", "10³ H₂O", "10<sup>3</sup> H<sub>2</sub>O"),
        ('10<span style="vertical-align: super">3</span>', "10³", "10<sup>3</sup>"),
        ("<ruby>漢<rp>(</rp><rt>かん</rt><rp>)</rp></ruby>", "漢(かん)", "漢(かん)"),
        (f"<math>{POWER}</math>", "x²", "x²"),
        (f"<section><font><b><math>{POWER}</math></b></font></section>", "x²", "**x²**"),
        (KATEX, "x^2", "$x^2$"),
        ('<script type="math/tex; mode=display">a_1<b</script>', "a_1<b", "$$a_1\\lt b$$"),
        (NUMBERED, "if a: b()", "```py\nif a:\n    b()\n```"),
    ],
)
def test_notation_keeps_its_meaning_and_the_words_that_ids_are_made_from(html, text, markdown):
    kept = read_fragment(html, BASE)

    assert (kept.text, readable_text(sanitize_html(html, BASE))) == (text, text)
    assert html_to_markdown(kept.html) == html_to_markdown(sanitize_html(html, BASE)) == markdown
    assert kept.words == html_to_text(html)


@pytest.mark.parametrize(
    "html",
    [
        '<picture><source srcset="/p.jpg 2x"></picture>',
        '<picture><source srcset="/p.jpg"><img src="data:,"></picture>',
        '<amp-img src="/p.jpg"><noscript><img src="/p.jpg"></noscript></amp-img>',
        '<div style="background-image: url(/p.jpg)"></div>',
        '<img class="latex" src="/p.jpg" width="12" height="9">',
    ],
)
def test_a_picture_is_kept_once_however_it_is_marked_up(html):
    assert sanitize_html(html, BASE).count('<img src="https://example.org/p.jpg"') == 1


@pytest.mark.parametrize(
    "html",
    [
        '<math href="javascript:x()"><mi onclick="x()">a</mi><maction>b</maction></math>',
        '<math><mtext><table><mglyph><style><img src=a onerror="x()">',
        '<math><annotation-xml encoding="text/html"><script>a</script><p onclick="x()">',
        '<code class="x()">a</code>',
    ],
)
def test_formulas_and_code_carry_nothing_that_runs(html):
    assert "x()" not in sanitize_html(html, BASE)
