import pytest

from feedwright.model.errors import InputError
from feedwright.run.batch import read_lists
from feedwright.run.batch_names import SourceName


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "list").write_text(text)
        return read_lists([], [str(tmp_path / "list")])

    return read


@pytest.mark.parametrize(
    "text",
    [
        "https://A.example\r\nhttps://b.example?x=1&y=2\r\n",
        '<opml><outline xmlUrl="https://A.example"/><outline xmlUrl="https://b.example?x=1&amp;y=2"/></opml>',
        "url,name\nhttps://A.example,A\nhttps://b.example?x=1&y=2,B\n",
    ],
)
def test_addresses_keep_the_spelling_that_names_their_files(read, text):
    assert read(text) == {"https://A.example": None, "https://b.example?x=1&y=2": None}


@pytest.mark.parametrize(
    "text",
    [
        "https://a.example/\nftp://b.example/\nhttps://c.example/",
        "https://a.example/,A one\n,B two\nhttps://c.example/,C three",
        "- https://a.example/\n- url: ftp://b.example/\n- url: https://c.example/",
        '<opml>\n<outline xmlUrl="https://a.example/"/><outline xmlUrl="ftp://b.example/"/>'
        '<outline xmlUrl="https://c.example/"/></opml>',
        '<opml><outline xmlUrl="https://a.example/"/>\n<outline xmlUrl="ftp://b.example/"/>\n'
        '<outline xmlUrl="https://c.example/"/></opml>',
    ],
)
def test_a_bad_line_costs_only_itself(read, text):
    listed = read(text)
    assert list(listed)[:2] == ["https://a.example/", "https://c.example/"]
    assert ["line 2" in error.message for error in listed.values() if error] == [True]


@pytest.mark.parametrize(
    "text",
    [
        'url,note\nhttps://a.example/,"open\nhttps://b.example/,shut',
        "\nftp://b.example/",
        "https://a.example/\n" + "some prose\n" * 100,
    ],
)
def test_a_file_that_cannot_be_read_for_certain_is_refused(read, text):
    with pytest.raises(InputError, match="line 2"):
        read(text)


def test_readable_names_are_short_distinct_and_stay_in_their_folder(tmp_path):
    def readable_name(url):
        path = SourceName(url, link=url).readable_file(lambda stem: tmp_path / stem)
        return str(path.relative_to(tmp_path))

    assert readable_name("https://ann:pw@www.example.org/%D0%BC%D0%B8%D1%80/?key=1")[:-9] == "example.org-мир"
    odd = [
        f"https://example.org/{path}" for path in ("a/b", "a-b", "A/b", "a/b?2", "..%2F..%5Cx", "新" * 500)
    ]
    names = set(map(readable_name, odd))
    assert len(names) == len(odd)
    assert all(len(name.encode()) < 140 and not set(name) & set("/\\") for name in names)
