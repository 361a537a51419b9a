import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedwright.extraction.embedded.javascript import read_expression
from feedwright.extraction.embedded.recipe import format_path, parse_path
from tests.support.embedded import EXPECTED, POSTS, lists_of, script, summary

JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(st.text(), values, max_size=3),
    max_leaves=10,
)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "{a: 1, 'b': [!0, !1, void 0, undefined,], 3: -2.5e+1}",
            {"a": 1, "b": [True, False, None, None], "3": -25},
        ),
        (r"['it\'s', '\x41\u{42}\ud83d\ude00', 'a' + 'b']", ["it's", "AB😀", "ab"]),
        ("{f: function () { return '}' }, g(x) {}, h: a.b(1, 2) * 3, i: 1}", {"f": None, "h": None, "i": 1}),
        ("[`plain`, `${code}`] // done", ["plain", None]),
        ("(function (a, b) { b[0] = a; return {x: b} })('v', Array(1))", {"x": ["v"]}),
        ("{a: 'cut off", None),
        ("'cut off", None),
    ],
)
def test_javascript_values(source, expected):
    assert read_expression(source)[0] == expected


@settings(max_examples=40, deadline=None)
@given(JSON_VALUES)
def test_json_is_javascript(value):
    assert read_expression(f"{{key: {json.dumps(value)}}}")[0] == {"key": value}


@settings(max_examples=40, deadline=None)
@given(st.lists(st.text("a.\\ ", min_size=1), max_size=4).map(tuple))
def test_paths_survive_being_written(path):
    assert parse_path(format_path(path)) == path


HOSTILE = {
    "deep-literal": "<script>title = " + "[" * 50_000 + "</script>",
    "deep-json": '<script type="application/json">' + '{"title":' * 50_000 + "</script>",
    "many-openings": "<script>title" + "={a" * 50_000 + "</script>",
    "open-strings": "<script>title = {a: x " + "\\'" * 50_000 + "</script>",
    "table-cycle": script([{"title": 0, "posts": 1}, [0, 1, 2, 99, -1], ["Ref", 2]]),
    "table-fan-out": script([{"title": 1}, *([index + 2] * 50 for index in range(30)), {"title": 0}]),
    "cache-cycle": script({"ROOT_QUERY": {"title": [{"__ref": "a"}]}, "a": {"title": {"__ref": "a"}}}),
    "flight-cycle": r'<script>self.__next_f.push([1,"1:[\"$1\",\"$2\",\"title\"]\n2:\"$2\""])</script>',
    "reused-variable": "<script>title = (function (a) {{ return [{}] }}('{}'))</script>".format(
        "JSON.parse(a)," * 20_000, [1] * 50_000
    ),
    "reused-string": script(
        [{"title": 1}, list(range(2, 5002)), *[{"title": 5002}] * 5000, json.dumps({"a": [1] * 50_000})]
    ),
    "deep-microdata": "<div itemscope itemprop=item>" * 3000,
}


@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_state_costs_no_other_its_list(name):
    assert summary(lists_of(script({"posts": POSTS}) + HOSTILE[name])[0].drafts) == EXPECTED
