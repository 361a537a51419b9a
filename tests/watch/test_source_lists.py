import pytest
from lxml import etree

from feedwright.model.errors import InputError
from feedwright.model.source import SourceEntry, SourceOptions
from feedwright.watch.lists import parse_source_list
from feedwright.watch.lists.export import SOURCE_LIST_WRITERS

A, B = "https://harbour.example/news", "https://ferry.example/"
OPML = f"""<?xml version="1.0" encoding="UTF-8"?>
<opml version="2.0"><head><title>Mine</title></head><body>
  <outline text="Sea"><outline text="Local">
    <outline type="rss" text="Häfen &amp; Kais" xmlUrl="{A}" htmlUrl="{A}.html"/>
  </outline></outline>
  <outline type="rss" text="Ferry" xmlUrl="{B}" category="/Boats"/>
</body></opml>"""


def parse(text, name="list.txt", **options):
    return parse_source_list(text if isinstance(text, bytes) else text.encode(), name, **options)


def urls(text, **options):
    return [entry.url for entry in parse(text, **options)]


@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}",
        f"\ufeff{A}\r\n\r\n# mine, all mine\r\n  {B}  \r\n",
        f"{A}\n{B}\n".encode("utf-16"),
        f'"{A}"\n<{B}>',
        f"My sources, spring 2026\n\nURL\n{A}\n{B}\n{A}",
        "HARBOUR.example/news\nfeed://ferry.example",
        f"{A} # daily, or so\n{B}\t# rarely, if ever",
        f"- {A}\n- {B}",
        f"1. {A}\n2. {B}",
        f"{A},\n{B},",
        f"\ufeff{A}\n\ufeff{B}",
        f"#,Website,Feed\n1,a.example,{A}\n2,b.example,{B}",
        OPML.replace("<body>", "<body><![unknown[ ]>"),
        f"name,url\nHarbour,{A}\nFerry,{B}",
        f'sep=;\nMy list;;\nNr;Feed URL;Website\n1;{A};a.example\n;;\n2;"{B}";b.example',
        f"Name,Website,News URL\nHarbour,a.example,{A}\nFerry,b.example,{B}",
        f"Homepage,Press room,Twitter\na.example,{A},x.example/a\nb.example,{B},x.example/b",
        f"Source,News page\nHarbour.com,{A}\nFerry,{B}",
        f"URL,RSS Feed URL\na.example,{A}\nb.example,{B}",
        f"Name,Website,RSS\nHarbour,a.example,{A}\nFerry,{B},",
        f"Amt,Seite,Kontakt\nHafen,{A},ann@a.example\nFähre,{B},bo@b.example",
        f"Quelle\tAdresse\nHafen, Nord\t{A}\nFähre\t{B}",
        f"Harbour,{A}\nFerry.com,{B}",
        f"{A},Harbour\n{B},Ferry",
        f"{A};Harbour news\n{B};Ferry 2",
        f'url,notes\n{A},"two\nlines"\n{B},',
        f"sources:\n  - {A}\n  - URL: {B}",
        f'[{{"url": "{A}"}}, "{B}"]',
        f"```csv\nname,url\nHarbour,{A}\nFerry,{B}\n```",
        f'[\n\t// mine\n\t"{A}",\n\t"{B}"\n]',
        OPML,
        OPML.encode("utf-16"),
        OPML.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        "\n" + OPML.replace("&amp;", "& <").replace("xmlUrl", "XMLURL").replace('"', "'"),
    ],
)
def test_every_spelling_gives_the_same_addresses(text):
    assert urls(text) == [A, B]


@pytest.mark.parametrize(
    "listed",
    [
        ["https://a.example/0,7340,L-2,00.html"],
        ["https://a.example/?t=a,b;c", B],
        [f"{A}/1,2.html", f"{B}3,4"],
    ],
)
def test_commas_and_semicolons_in_addresses_are_kept(listed):
    assert urls("\n".join(listed)) == urls("\n".join(["url", *listed])) == listed


def test_international_and_local_hosts():
    assert urls("bücher.example/neu\nlocalhost:8080/a\n127.0.0.1") == [
        "https://xn--bcher-kva.example/neu",
        "http://localhost:8080/a",
        "http://127.0.0.1/",
    ]


def test_a_table_gives_names_and_tags():
    assert parse(f'Title,Link,Tags\nHarbour,{A},"sea, local"') == [
        SourceEntry(url=A, name="Harbour", tags=("sea", "local"))
    ]


def test_opml_gives_folders_as_tags_and_pages_on_request():
    assert parse(OPML) == [
        SourceEntry(url=A, name="Häfen & Kais", tags=("Sea", "Local")),
        SourceEntry(url=B, name="Ferry", tags=("Boats",)),
    ]
    assert urls(OPML, opml_pages=True) == [f"{A}.html", B]


def test_yaml_values_are_read_as_written():
    [entry] = parse(f'- url: {A}\n  name: 1.10\n  language: no\n  tags: ["\\ud83d\\udea2", "Cafe\u0301"]')
    assert (entry.name, entry.options.language, entry.tags) == ("1.10", "no", ("🚢", "Café"))


def test_repeats_join_their_names_and_tags():
    assert parse(f"url,name,tags\n{A},,sea\n{A},Harbour,local\n{A},Port,sea") == [
        SourceEntry(url=A, name="Harbour", tags=("sea", "local"))
    ]


def test_opml_may_name_characters_as_html_does():
    assert parse(OPML.replace("Häfen", "H&auml;fen"))[0].name == "Häfen & Kais"


def test_bare_ampersands_in_opml_are_not_entities():
    address = f"{A}?a=1&copy=2&section=3&amp;b=4"
    assert urls(OPML.replace(f'"{A}"', f'"{address}"'))[0] == address.replace("&amp;", "&")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{A}\nnot an address", "line 2: 'not an address' is not one web address"),
        (f"htps//harbour.example\n{B}", "line 1"),
        (f"{A}\nftp://ferry.example", "line 2: .*only http"),
        (f"{A} {B}", "line 1: .* is not one web address"),
        (f"{A},{B}", "line 1: several columns"),
        (f"name,url\nHarbour,{A}\nFerry,", "line 3: the row has no address"),
        (f"source,url\nHarbour,{A}\nFerry.com,", "line 3: the row has no address"),
        (f"name,url\nHarbour,{A}?a=1,2", "line 2: the row has more cells"),
        (f"name,url\nHarbour,\nFerry,{B}", "line 2: the row has no address"),
        (f"name,url\nHarbour,harbour\nQuay,n/a\nFerry,{B}", "line 2: 'harbour' is not one web address"),
        (f'url,note\n{A},"open\n{B},shut', "line 2: a quote is never closed"),
        (f"harbourexample/news\n{B}", "line 1: .* is not one web address"),
        (f"{B},{A}\n{B}", "line 1: .* is not one web address"),
        (f"https://ferry.example{A}", "line 1: .*runs into a second"),
        (f"{A}\nann@ferry.example", "line 2: .*email address"),
        (b"PK\x03\x04\x14\0", "is a workbook"),
        (f"- url: {A}\n  URL: {B}", "line 2: the key 'URL' appears twice"),
        ("# nothing\n", "lists no address"),
        (OPML.replace("</outline></outline>", "<!-- </outline></outline>"), "line 5: .*never closed"),
        (OPML[:-40], "breaks off"),
        (OPML.replace(B, "mailto:a@b.example"), "line 6: "),
        (OPML.replace(f'xmlUrl="{B}"', ""), "line 6: the feed 'Ferry' has no xmlUrl"),
        ("<html><body>Sign in</body></html>", "is not OPML"),
        (f"- url: {A}\n  intervall: 5m", "line 2: .*Did you mean 'interval'"),
        (f"- url: {A}\n  interval: often", "line 2: for interval, expected seconds"),
        (f"- url: {A}\n  language: German", "line 2: 'German' is no language code"),
        ("- name: Harbour", "line 1: the source has no url"),
    ],
)
def test_what_is_wrong_or_ambiguous_names_its_line(text, message):
    with pytest.raises(InputError, match=f"list.txt.*{message}"):
        parse(text)


def test_exports_read_back_and_hold_no_secret():
    public = {"interval": 900, "include": ("a, b",), "render": False, "spec": "version: 1\n"}
    options = SourceOptions(**public, headers={"X-Key": "hunter2"}, proxy="http://me:hunter2@proxy.example")
    described = {"name": 'Häfen <&> "Kais"', "tags": ("Sea", "A/B")}
    entries = [
        SourceEntry(url=A.replace("//", "//me:hunter2@"), **described, paused=True, options=options),
        SourceEntry(url=B),
    ]
    written = {kind: write(entries) for kind, write in SOURCE_LIST_WRITERS.items()}

    assert "hunter2" not in "".join(written.values())
    assert urls(written["urls"]) == [A, B]
    assert parse(written["opml"]) == [SourceEntry(url=A, **described), entries[1]]
    assert etree.fromstring(written["opml"].encode()).xpath("body/outline[@text='Sea']/outline/@xmlUrl") == [
        A
    ]
    assert parse(written["yaml"]) == [
        SourceEntry(url=A, **described, paused=True, options=SourceOptions(**public)),
        entries[1],
    ]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1252", "Süddeutsche – Politik"),
        ("cp1251", "Новости города"),
        ("shift_jis", "市立図書館のお知らせ"),
    ],
)
def test_a_table_as_excel_saves_it(encoding, name):
    [entry] = parse_source_list(f"Name;URL\r\n{name};{A}\r\n".encode(encoding), "sources.csv")
    assert (entry.name, entry.url) == (name, A)
