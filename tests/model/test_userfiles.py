import os

import pytest

from feedwright import InputError
from feedwright.model.userfiles import WriteError, atomic_writer, parse_yaml, read_text, write_atomically


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_text_as_editors_save_it(tmp_path, encoding, newline):
    (tmp_path / "list").write_bytes(f"café{newline}b{newline}".encode(encoding))
    assert read_text(tmp_path / "list") == "café\nb\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a\0b\0", "is not text"),
        (b"x" * 11, "limit of 10 bytes"),
    ],
)
def test_what_is_not_text(tmp_path, content, message):
    (tmp_path / "list").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_text(tmp_path / "list", limit=10)


def test_yaml_knows_its_lines():
    document = parse_yaml("base: &b {x: 1}\nitems:\n  - a\n  - <<: *b\n    y: 12:30\n", "f")
    assert document.data["items"] == ["a", {"x": 1, "y": "12:30"}]
    assert (document.place("items", 1, "y"), document.line("items", 7)) == ("f, line 5", 2)


LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LAUGHS, "aliases repeat"),
        ("a: &a [*a]", "nested"),
        ("- " * 2000, "nested"),
        ("a: 1\na: 2", "line 2: the key 'a' appears twice"),
        ("a: !!python/name:os.getcwd ''", "line 1: invalid YAML"),
        ("a:\n\tb: 1", "line 2: invalid YAML"),
        ("a: 2026-13-45", "impossible value"),
        ("\na: \x01", "line 2"),
    ],
    ids=range(8),
)
def test_bad_yaml(text, message):
    with pytest.raises(InputError, match=message):
        parse_yaml(text, "f")


def test_a_write_keeps_links_and_permissions(tmp_path):
    target, link = tmp_path / "new/feed.xml", tmp_path / "link"
    write_atomically(target, "old")
    target.chmod(0o640)
    link.symlink_to(target)
    write_atomically(link, "new")
    assert (link.is_symlink(), target.read_text(), target.stat().st_mode & 0o777) == (True, "new", 0o640)


def test_a_failed_write_leaves_the_old_file_alone(tmp_path):
    write_atomically(tmp_path / "feed", "old")
    with pytest.raises(WriteError, match="No space"), atomic_writer(tmp_path / "feed") as file:
        file.write(b"half")
        raise OSError(28, os.strerror(28))
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"feed": "old"}


def test_an_address_in_place_of_a_file():
    with pytest.raises(InputError, match="The list must be a file, not a web address"):
        read_text("https://ann:hunter2@a.example/feeds.opml", "list")
