import io
import json
import sqlite3
from contextlib import closing, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from feedwright.model.errors import InputError
from feedwright.model.source import SourceEntry, clean_tags
from feedwright.watch.lists import parse_entries, parse_source_list
from feedwright.watch.lists.export import SOURCE_LIST_WRITERS
from feedwright.watch.lists.fields import Remarks
from tests.support.stories import rss, stories
from tests.watch.test_commands import listed, run

A, B = "https://harbour.example/news", "https://ferry.example/feed"
CONFIG = {
    "extractors": {"quay": {"type": "custom", "content": ".text"}, "plain": {"type": "basic"}},
    "sources": {"rss": [{"name": "Harbour", "url": A, "content_extractor": "quay", "priority": 1}]},
}


@pytest.fixture
def imported(tmp_path, monkeypatch):
    monkeypatch.setenv("FEEDWRIGHT_REQUEST_RETRIES", "0")

    def import_text(content, *flags, name="list", exits=0):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return run("sources", "import", tmp_path / name, *flags, exits=exits)

    return import_text


def saved(*keys):
    return [tuple(source.get(key) for key in keys) for source in listed("sources")]


def workbook(**sheets):
    book, file = Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (f"{A}\nask Ann\n{B}", "line 2: 'ask Ann'"),
        (f"name,url\nHarbour,{A}\nQuay,\nFerry,{B}", "line 3: the row has no address"),
        (f"name,url\nHarbour,{A}\nQuay, North,{A}/2\nFerry,{B}", "line 3: the row has more cells"),
        (f"- {A}\n- url: {A}/2\n  interval: often\n- {B}", "line 3: for interval"),
        (f"- {A}\n- url: {A}/2\n  include: /(/\n- {B}", "/news/2: The regex"),
        (
            f'<opml><outline type="rss" text="Sea"><outline xmlUrl="{A}"/></outline>'
            f'<outline xmlUrl="query:Unread:unread = 1"/><outline xmlUrl="{B}"/></opml>',
            "query:Unread",
        ),
    ],
)
def test_an_odd_entry_is_named_and_the_rest_are_saved(imported, text, named):
    result = imported(text)
    assert named in result.stderr
    assert "Added 2. Already saved: 0. Skipped: 1." in result.stdout
    assert saved("url") == [(A,), (B,)]


def test_a_file_with_nothing_usable_fails(imported):
    assert "only http" in imported("ftp://harbour.example", exits=1).stderr


def test_a_workbook_gives_names_tags_and_its_unused_columns(imported):
    header = ["Outlet", "Country", "Website", "RSS", "Owner"]
    rows = [
        ["Media list"],
        [],
        header,
        ["Häfen", "Korea, South", None, A, "Ann"],
        [1843, None, B, "n/a", 2.5],
    ]
    result = imported(workbook(Notes=[["Kept by Ann"]], Media=[*rows, ["Quay", "Chile"]]))
    assert saved("url", "name", "tags") == [(A, "Häfen", ["Korea South"]), (B, "1843", [])]
    assert "not used: Owner." in result.stdout
    assert "sheet 'Media', row 6: the row has no address" in result.stderr


def test_a_workbook_too_large_to_hold_is_refused():
    book, file = Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = A
    book.save(file)
    with pytest.raises(InputError, match="too large"):
        parse_source_list(file.getvalue(), "list.xlsx")


def test_a_home_page_gets_its_feed_and_importing_again_changes_nothing(imported, origin):
    feed = origin.serve("/rss", rss(stories(2, 1)), content_type="application/rss+xml")
    home = origin.serve("/", '<link rel="alternate" type="application/rss+xml" href="/rss"><p>Welcome')
    table = f"Outlet,Website\nHarbour,{home}"
    assert f"is read at {feed}" in imported(table).stdout
    run("sources", "edit", "Harbour", "--name", "My harbour")
    assert "Added 0. Already saved: 1" in imported(table).stdout
    origin.stop()
    assert "Added 0. Already saved: 1" in imported(table).stdout
    assert saved("url", "name") == [(feed, "My harbour")]


def test_a_config_file_s_extractor_stays_with_its_source(imported):
    assert "not used: priority" in imported(json.dumps(CONFIG, indent="\t"), name="config.json").stdout
    assert saved("content_extractor", "extractors") == [("quay", {"quay": CONFIG["extractors"]["quay"]})]


@pytest.mark.parametrize("name", ["all.opml", "all.yaml", "all.txt"])
def test_an_export_says_what_it_lacks_and_imports_anywhere(tmp_path, monkeypatch, name):
    run("sources", "add", f"{A}?token=Zx81kQ0aLm3", "--as-is")
    run("sources", "add", f"{B}?sortkey=date&key=1042", "--as-is", "--ignore-robots")
    said = run("sources", "export", "-o", tmp_path / name).stderr
    assert f"token of {A}?token=***" in said
    assert ("left out: ignore_robots" in said) == (name != "all.yaml")
    assert "Added 0. Already saved: 2" in run("sources", "import", tmp_path / name).stdout
    assert saved("status") == [("new",), ("new",)]

    monkeypatch.setenv("FEEDWRIGHT_DATABASE_URL", str(tmp_path / "other.db"))
    assert "left out its token" in run("sources", "import", tmp_path / name).stdout
    assert saved("url", "status") == [(f"{A}?token=***", "paused"), (f"{B}?sortkey=date&key=1042", "new")]


def test_an_empty_export_imports(tmp_path):
    for name in ("all.opml", "all.yaml"):
        run("sources", "export", "-o", tmp_path / name)
        assert "Added 0" in run("sources", "import", tmp_path / name).stdout


def test_a_tag_in_any_case_chooses_sources(imported):
    imported(f"url,tags\n{A},École\n{B},école;ÉCOLE;sea\n{B}/2,")
    run("sources", "edit", "--tag", "école", "--interval", "1h", "--add-tag", "Local", "--remove-tag", "SEA")
    run("sources", "pause", "--tag", "local")
    changed = (["École", "Local"], 3600, "paused")
    assert saved("tags", "interval", "status") == [changed, changed, ([], None, "new")]
    assert "Did you mean 'Local'" in run("sources", "remove", "--tag", "Locl", exits=1).stderr
    run("sources", "remove", exits=2)
    run("sources", "remove", "--tag", "LOCAL")
    assert saved("url") == [(f"{B}/2",)]


def test_the_upgrade_merges_tags_and_keeps_their_feeds(imported, tmp_path, monkeypatch):
    from importlib import import_module

    from alembic.migration import MigrationContext
    from alembic.operations import Operations

    from feedwright import Settings
    from feedwright.store import Store, sources

    monkeypatch.setenv("FEEDWRIGHT_DATABASE_URL", str(tmp_path / "old.db"))
    imported(f"url,tags\n{A},News\n{B},")
    with closing(sqlite3.connect(tmp_path / "old.db")) as old:
        old.executescript(
            "INSERT INTO tags VALUES ('news', 'lower');"
            "INSERT INTO source_tags VALUES (1, 'news', 1), (2, 'news', 0)"
        )
    with Store(Settings.resolve()) as store, store.writing() as connection:
        with Operations.context(MigrationContext.configure(connection)):
            import_module("feedwright.store.migrations.versions.0009_crawls")._merge_tags()
        assert sources.tag_by_slug(connection, "lower") == "News"
    assert saved("tags") == [(["News"],), (["News"],)]


PIECES = [
    *(
        A,
        B,
        "a.example",
        "url",
        "name",
        "tags",
        "sources",
        "rss",
        "extractors",
        "enabled",
        "spec",
        "null",
        "é",
    ),
    *("<opml>", "</opml>", "<outline ", "</outline>", "xmlUrl=", "<!", "<![", "&#", "&#x110000;", "/>", ">"),
    *("http://[", "sep=", "- ", ": ", "  ", "&a ", "*a", "!!", "? ", *"\n\n\n\t,;\"'#[]{}@\0\ufeff"),
]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(["", "<opml>", "sources:\n", "name,url\n"]),
    st.lists(st.sampled_from(PIECES), max_size=25),
)
def test_any_text_gives_addresses_or_a_clear_error(start, pieces):
    text = start + "".join(pieces) + ("</opml>" if start == "<opml>" else "")
    with suppress(InputError):
        entries = parse_entries(text.encode(), "list", Remarks(lambda *_: None))
        assert all(entry.url.startswith(("http://", "https://")) for entry in entries)


WORDS = st.text(st.characters(categories=("L", "N", "P", "S")), min_size=1, max_size=12)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(WORDS, st.lists(WORDS, max_size=3), st.sampled_from(["opml", "yaml"]))
def test_any_name_and_tags_survive_an_export(name, tags, kind):
    entry = SourceEntry(url=A, name=name, tags=clean_tags(tags))
    assert parse_source_list(SOURCE_LIST_WRITERS[kind]([entry]).encode(), "list") == [entry]
