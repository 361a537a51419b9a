import pytest

from feedwright.article.document import format_article
from tests.support.articles import PARAGRAPHS, TEXT, paragraphs, read, story_page

OPENING, ENDING = paragraphs(PARAGRAPHS[:2]), paragraphs(PARAGRAPHS[2:])
FIRST, SECOND = "for day in days:  # share", "    log(day)"
POWER = "<math><mi>Q</mi><mo>=</mo><msup><mn>10</mn><mn>3</mn></msup></math>"
PIER = "https://harbour.example/pier.jpg"
BLANK = "data:image/gif;base64,R0lGOD"


def amid(markup, **settings):
    """The article with `markup` in its middle, and the text that this became."""
    article = read(story_page(OPENING + markup + ENDING), **settings)
    return article, article["content"].partition(PARAGRAPHS[1])[2].partition(PARAGRAPHS[2])[0].strip("\n")


@pytest.mark.parametrize(
    "markup",
    [
        f'<pre class="comment"><code>{FIRST}\n<span class="hljs-meta">{SECOND}</span></code></pre>',
        f'<pre><span class="line">{FIRST}</span><span class="line">{SECOND}</span></pre>',
        f'<pre><span class="line">{FIRST}</span>\n<span class="line">{SECOND}</span></pre>',
        f'<pre><div class="token-line">{FIRST}<br></div><div class="token-line">{SECOND}<br></div></pre>',
        f'<pre><button>Copy</button><span class="ln">1</span>{FIRST}\n<span class="ln">2</span>{SECOND}</pre>',
        f'<pre><span style="padding: 0 5px">1</span>{FIRST}\n<span style="padding: 0 5px">2</span>{SECOND}</pre>',
        f"<pre>{FIRST}<br><span>    </span><span>log(day)</span></pre>",
        f"<table><tr><td><pre>1\n2</pre></td><td><pre>{FIRST}\n{SECOND}</pre></td></tr></table>",
        f'<table><tr><td></td><td class="blob-code">{FIRST}</td><tr><td></td><td class="blob-code">{SECOND}</table>',
        f'<table><tr><td class="gutter">1 2<td class="code"><div><div class="line">{FIRST}</div>\n'
        '<div class="line"><code>&nbsp;&nbsp;&nbsp;&nbsp;</code><code>log(day)</code></div></div></table>',
        f'<div style="font-family: monospace; white-space: pre"><div>{FIRST}</div><div>{SECOND}</div></div>',
    ],
)
def test_code_keeps_its_lines_and_loses_their_numbers(markup):
    article, text = amid(markup)
    assert text == f"{FIRST}\n{SECOND}"
    assert f"```\n{FIRST}\n{SECOND}\n```" in format_article(article, "markdown")


def test_a_table_that_compares_code_stays_a_table():
    article, _ = amid("<table><tr><td><pre>old()</pre></td><td><pre>new()</pre></td></tr></table>")
    assert article["content_html"].count("<td>") == 2


def test_code_may_end_a_story():
    article = read(story_page(paragraphs() + '<div class="highlight"><pre>sail()  # © Ann</pre></div>'))
    assert article["content"] == f"{TEXT}\n\nsail()  # © Ann"


@pytest.mark.parametrize(
    "markup",
    [
        '<img src="{blank}" data-src="/pier.jpg"><noscript><img src="/pier.jpg"></noscript>',
        '<img src="{blank}"><noscript><img src="/pier.jpg"></noscript>',
        '<img src="/map.png"><p>The old pier stood on oak piles.</p><noscript><img src="/pier.jpg"></noscript>',
        '<picture><source srcset="/small.jpg 300w, /pier.jpg 900w"></picture>',
        '<amp-img src="/pier.jpg" width="800" height="600"></amp-img>',
        '<figure><div style="background-image: url(/pier.jpg)"></div><figcaption>The pier</figcaption></figure>',
        '<div><img src="/pier.jpg"><div style="background: url(/pier.jpg)"></div></div>',
        '<div class="lazy" data-src="/pier.jpg"></div>',
        '<figure><button><img src="/pier.jpg"></button></figure>',
        '<svg viewBox="0 0 8 6"><image href="/pier.jpg"/></svg>',
        '<object type="image/jpeg" data="/pier.jpg"></object>',
        '<a href="/news/ferry-returns/pier/"><img src="/pier.jpg"></a>',
        '<video src="/pier.mp4" poster="/pier.jpg">Your browser plays no video.</video>',
    ],
)
def test_a_picture_is_kept_once_however_it_is_marked_up(markup):
    article, _ = amid(markup.format(blank=BLANK))
    assert article["content_html"].count(f'"{PIER}"') == 1
    assert "browser" not in article["content"]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("10<sup>3</sup> m<sup>−2</sup> of H<sub>2</sub>O", "10³ m⁻² of H₂O"),
        ("2<sup>n+1</sup> x<sub>i</sub> x<sup>a</sup>", "2^(n+1) x_i x^a"),
        ("two <sub>Photo by Ann</sub>", "two Photo by Ann"),
        ("the 3<sup>rd</sup> tide<sup>[4]</sup>", "the 3rd tide[4]"),
        ("<ruby>渡船<rp>(</rp><rt>とせん</rt><rp>)</rp></ruby>場", "渡船場"),
    ],
)
def test_raised_and_lowered_text(markup, text):
    article, shown = amid(f"<p>The board counted {markup} in its report.</p>")
    assert shown == f"The board counted {text} in its report."
    assert markup in article["content_html"]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (POWER, "Q=10³"),
        (
            "<math><mfrac><mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow><msqrt><mn>2</mn></msqrt></mfrac>"
            "</math>",
            "(a+b)/(√2)",
        ),
        (f'<span class="katex"><span>{POWER}</span><span aria-hidden="true">Q=103</span></span>', "Q=10³"),
        (
            '<span class="katex"><span aria-hidden="true">Q=10<span class="msupsub">3</span></span></span>',
            "Q=10³",
        ),
        (
            f'<mjx-container><svg></svg><span aria-hidden="true">{POWER}</span></mjx-container>',
            "Q=10³",
        ),
        ('<span class="MathJax_Preview">Q</span><script type="math/tex">Q<10^3</script>', "Q<10^3"),
        (
            '<mjx-container><svg><g data-mml-node="math"><g data-mml-node="msubsup">'
            '<g data-mml-node="mi"><path data-c="1D465"/></g><g data-mml-node="mn"><use data-c="32"/></g>'
            '<g data-mml-node="mi"><path data-c="1D456"/></g></g></g></svg></mjx-container>',
            "x_i²",
        ),
        (
            '<mjx-container><mjx-math><mjx-msup><mjx-mi><mjx-c class="mjx-c1D465 TEX-I"></mjx-c></mjx-mi>'
            '<mjx-script><mjx-mn><mjx-c class="mjx-c33"></mjx-c></mjx-mn></mjx-script></mjx-msup></mjx-math>'
            "</mjx-container>",
            "x³",
        ),
        ('<span class="MathJax">Q=103</span><script type="math/tex">Q=10^3</script>', "Q=10^3"),
        (
            f'<span class="mwe-math-element"><i style="display: none">{POWER}</i><img src="/q.svg"></span>',
            "Q=10³",
        ),
        ('<img class="latex" src="/latex.php?latex=Q" alt="Q=10^3">', "Q=10^3"),
        (r"\(Q=10^3\)", r"\(Q=10^3\)"),
    ],
)
@pytest.mark.parametrize("extractor", ["trafilatura", "basic", "custom"])
def test_a_formula_stands_once_with_its_meaning(markup, text, extractor):
    settings = {"content_extractor": extractor, "extractors": {"custom": {"content": ".story-body"}}}
    _, shown = amid(f"<p>The stream carries {markup} litres a minute.</p>", **settings)
    assert shown == f"The stream carries {text} litres a minute."
