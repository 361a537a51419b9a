"""What newcomers type, and what they are told."""

import json
import quopri

import pytest

from tests.support.town import headlines, run, town_page

MHTML = (
    b"From: <Saved by a browser>\r\nSubject: Town\r\n news\r\nMIME-Version: 1.0\r\n"
    b'Content-Type: multipart/related;\r\n\ttype="text/html";\r\n\tboundary="cut"\r\n\r\n'
    b"--cut\r\nContent-Type: %s\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n%s\r\n--cut--\r\n"
)


def extract(page, *flags):
    return run("extract", "--file", "-", "--base-url", "town.example/news", *flags, input=page)


def test_a_page_saved_as_a_single_file_reads_as_the_page():
    page = town_page().encode()
    items = json.loads(extract(MHTML % (b"text/html", quopri.encodestring(page))).stdout)["items"]
    assert [item["title"] for item in items] == headlines(range(6))
    assert items == json.loads(extract(page).stdout)["items"]
    assert "no page in it" in extract(MHTML % (b"image/png", b"")).stderr


@pytest.mark.parametrize(
    ("name", "flags", "said"),
    [
        ("a.xml", [], "-f rss"),
        ("a.CSV", [], "-f csv"),
        ("a.json", [], ""),
        ("a", [], ""),
        ("a.xml", ["-f", "json"], ""),
    ],
)
def test_a_file_name_that_promises_another_format(tmp_path, name, flags, said):
    result = extract(town_page(), "-o", tmp_path / name, *flags)
    assert result.stderr.strip().endswith(said) if said else not result.stderr
    assert json.loads((tmp_path / name).read_text())["items"]


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("add town.example", "Did you mean 'sources add' or 'topics add'?"),
        ("search ferry", "Did you mean 'archive search'?"),
        ("export", "'archive export' or 'sources export'"),
        ("help", "Did you mean '--help'?"),
        ("extrakt", "Did you mean 'extract'?"),
        ("-v status", "-v goes after the command's name."),
        ("--config=a.yaml status", "--config goes after"),
        ("sources edit Harbour", "Say what to change"),
        ("sources add sources.csv", "feedwright sources import FILE"),
        ("sources add town.example --as-is --language German", "no language code"),
        ("sources export -o a.csv", "a.csv is written as opml"),
        ("archive search ferry", "feedwright crawl"),
        ("archive export", "feedwright crawl"),
    ],
)
def test_a_slip_gets_the_way_on(typed, said, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert said in run(*typed.split()).stderr


def test_the_list_of_commands_cuts_no_sentence_short():
    assert "..." not in run("--help").stdout.partition("Commands:")[2]
