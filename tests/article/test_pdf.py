import json
from datetime import UTC, datetime

import pytest
from click.testing import CliRunner

from feedwright.api.articles import extract_article
from feedwright.article import pdf as pdf_module
from feedwright.cli import main
from tests.support.articles import URL

FINDING = [
    "The board may raise the harbour dues once a year, provided that it has",
    "heard the owners of the boats and published its reasons in good",
    "time.",
]
ORDER = [
    "The appeal is dismissed, and the owners shall bear the costs of both",
    "hearings before this court.",
]


def shown(lines, top, size=11, leading=14):
    return f"BT /F1 {size} Tf 60 {top} Td {leading} TL " + " ".join(f"({line}) '" for line in lines) + " ET "


def pdf(*pages, title=""):
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 595 842]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        f"<</Title({title})>>",
    ]
    for text in pages:
        objects.append(
            f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R/Resources<</Font<</F1 3 0 R>>>>>>"
        )
        objects.append(f"<</Length {len(text)}>>\nstream\n{text}\nendstream")
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R/Info 4 0 R>>\n%%EOF\n".encode()


def margins(number):
    return shown(["Harbour Court, case 17"], 825) + shown([f"Page {number} of 2"], 50)


RULING = pdf(
    margins(1)
    + shown(["Dues <were> lawful"], 740, 20)
    + shown(["3 May 2024"], 700)
    + shown(FINDING + ORDER[:1], 660),
    margins(2) + shown(ORDER[1:], 740),
    title="Microsoft Word - ruling.docx",
)


def test_a_pdf_gives_its_paragraphs_title_and_date():
    article = extract_article(RULING, URL, content_type="application/octet-stream")
    assert article["content"].split("\n\n") == ["3 May 2024", " ".join(FINDING), " ".join(ORDER)]
    assert (article["title"], article["source"], article["language"]) == ("Dues <were> lawful", "pdf", "en")
    assert article["published_date"] == datetime(2024, 5, 3, tzinfo=UTC)


def test_double_spacing_parts_no_paragraph_and_text_stays_text():
    article = extract_article(pdf(shown([*FINDING, "<script> and <b> are words."], 700, leading=28)), URL)
    assert (
        article["content_html"] == f"<p>{' '.join(FINDING)}</p><p>&lt;script&gt; and &lt;b&gt; are words.</p>"
    )


def test_a_long_pdf_ends_with_a_link_to_the_rest(monkeypatch):
    monkeypatch.setattr(pdf_module, "MOST_PAGES", 1)
    article = extract_article(RULING, URL)
    assert ORDER[1] not in article["content"]
    assert article["content_html"].endswith(f'<a href="{URL}">[…]</a></p>')


@pytest.mark.parametrize(("content", "cause"), [(pdf(""), "holds no text"), (RULING[:40], "is damaged")])
def test_an_unreadable_pdf_is_named(content, cause):
    result = CliRunner().invoke(main, ["article", "--file", "-", "--base-url", URL], input=content)
    assert (result.exit_code, cause in result.stderr) == (1, True)


def test_a_page_that_only_shows_a_pdf_leads_to_it(origin):
    origin.serve("/ruling.pdf", RULING, content_type="application/pdf")
    url = origin.serve("/ruling", '<h1>Ruling</h1><iframe src="/viewer?file=/ruling.pdf"></iframe>')
    assert json.loads(CliRunner().invoke(main, ["article", url]).stdout)["content"].endswith(ORDER[1])
