"""Whatever text the hand-written parsers get, they answer and do not raise. Pieces of their own syntax get furthest."""

import json
import os
import random
import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from feedwright.dates import DateReader
from feedwright.extraction.embedded import data_lists
from feedwright.extraction.embedded.javascript import read_expression
from feedwright.extraction.embedded.states import component_props, decode_state, unpack_astro, unpack_stream
from feedwright.extraction.script_links import ScriptLinks
from feedwright.page import Page

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "600"))
NOW = datetime(2026, 3, 1, tzinfo=UTC)
ODD = ["²", "①", "٣", "\ud800", "\0", "İ", "😀", "9" * 5000, "\n", " ", " "]
DATE_PIECES = """
    0 00 1 2 02 4 12 13 24 29 30 31 60 99 115 0000 0001 1404 1447 1970 2024 2026 2569 9999 1773921600 20260229
    99999999999 - - / / . . : : , + T Z UTC GMT +25:00 -0000 +14 am pm March Feb févr. Monday ago in years hours
    yesterday today Updated 年 月 日 時 前 令和 民國 十 二十 元 一百 〇 월 일 назад رمضان فروردین st W h ' ( ) ~ /Date(
"""
DATE_FORMS = """
    #-#-#T#:#:#+#:# #/#/#_#:#_pm #.#.#_-_#.#.# #_years_ago #_March_#_#:#_GMT-# Feb_#,_# 令和#年#月#日_#時#分
    #_رمضان_# #_فروردین_# /#/#/#/ yesterday_#:# #_#-# #h #:#:# Monday_#/# #天前
"""
CODE_PIECES = r"""
    { } [ ] ( ) , , : : ; = + += ! . - ' " ` \ a b 0 1 -1 1e999 0x1f .5 'a' "b" `${a}` '\u{fffff}' '\ud83d' "\x" //
    /* */ function (function(a,b){ return new Date Array JSON.parse( Object.freeze( true null void a[0]= a.b= {a: })(
    location.href= open( view( encodeURI( '/x'
"""
JSON_LEAVES = [
    *(
        "$",
        "$1",
        "$L2",
        "$@0",
        "$1:props:title",
        "$2:0",
        "$1:²",
        "$D",
        "$$",
        "$undefined",
        "P",
        "Date",
        "Ref",
        "id",
    ),
    *(
        "_1",
        "title",
        "A headline about the harbour",
        "/news/a-b-c",
        "2026-01-02",
        "http://[",
        '{"a":',
        "\ud800",
    ),
    *(0, 1, 2, 3, -1, 10**30, 1.5, float("inf"), float("nan"), True, None),
]
JSON_KEYS = [
    "title",
    "url",
    "slug",
    "date",
    "children",
    "_0",
    "_²",
    "__ref",
    "__refs",
    "ROOT_QUERY",
    "type",
    "id",
]


def texts(pieces, longest):
    chance, pieces = random.Random(1), pieces.split() + ODD
    for _ in range(ROUNDS):
        yield chance.choice(["", "", " "]).join(chance.choices(pieces, k=chance.randint(1, longest)))


def date_texts():
    chance, numbers = random.Random(1), [piece for piece in DATE_PIECES.split() + ODD if piece.isdigit()]
    for text in texts(DATE_PIECES, 7):
        form = chance.choice(DATE_FORMS.split()).replace("_", " ")
        yield chance.choice([text, re.sub("#", lambda _: chance.choice(numbers), form)])


def json_value(chance, depth=3):
    shape = chance.randrange(5) if depth else 0
    members = [json_value(chance, depth - 1) for _ in range(chance.randrange(5) * (shape > 1))]
    if shape == 2:
        return {chance.choice(JSON_KEYS): member for member in members}
    if shape == 3:
        return ["$", chance.choice(["$L1", "div"]), None, dict(zip(JSON_KEYS, members, strict=False))]
    return members if shape == 4 else chance.choice(JSON_LEAVES)


@pytest.mark.parametrize("language", [None, "ja", "fa", "th"])
def test_dates(language):
    reader = DateReader(now=NOW, zone=ZoneInfo("Pacific/Kiritimati"), language=language)
    column = []
    for text in date_texts():
        match = reader.machine(text)
        assert match is None or 0 <= match.start < match.end <= len(text), text
        column = [*column[-4:], *filter(None, [match, reader.from_url(f"https://example.org/{text}")])]
        assert all(1970 <= day.year <= 2026 for day in reader.settle(column) if day), text


def test_javascript():
    for text in texts(CODE_PIECES, 14):
        assert 0 <= read_expression(text)[1] <= len(text), text
        script = f"<script>function view(a) {{{text}}} // location</script>".encode(errors="replace")
        links = ScriptLinks(Page(script, "https://example.org/"))
        assert all(address is None or address for address in map(links.address, [text, "view(1)"]))


def test_flight_data_and_packed_states():
    chance = random.Random(1)
    for _ in range(ROUNDS // 3):
        values = [json_value(chance) for _ in range(4)]
        rows = [
            f"{at}:{chance.choice(['', '', '', 'T3,', 'I'])}{json.dumps(own)}"
            for at, own in enumerate(values)
        ]
        stream, table = "\n".join(rows), json.dumps([{"title": 1, "_2": 3}, *values])
        assert all(type(props) is dict for props in component_props(stream, bool))
        assert "title" in decode_state(table) or "ROOT_QUERY" in table
        assert "title" in unpack_stream(f"{table}\nP1:{json.dumps(values[0])}")
        assert unpack_astro({"title": [chance.randrange(2), values[0]]}).keys() == {"title"}
        scripts = f"self.__next_f.push([1,{json.dumps(stream)}])</script><script>posts = {json.dumps(values)}"
        page = Page(f"<script>{scripts}</script>", "https://example.org/")
        assert all(draft.title for found in data_lists(page, DateReader(now=NOW)) for draft in found.drafts)
