"""Loading, saving and refusing specs and bridges."""

import pickle
from dataclasses import fields

import jsonschema
import pytest
import yaml

import feedwright
from feedwright.extraction.bridges import BUNDLED_BRIDGES, find_bridge
from feedwright.extraction.spec import (
    Hint,
    SpecError,
    bridge_files,
    dump_spec,
    load_bridge,
    load_spec,
    parse_bridge,
    parse_spec,
    spec_to_data,
)
from feedwright.extraction.spec.files import spec_schema
from feedwright.extraction.spec.model import FIELD_NAMES, Field, Items

EVERYTHING = """\
version: 2
source: {url: "https://harbour.example/"}
feed: {title: Notices, language: de, timezone: Europe/Berlin, date_order: dmy}
lists:
  - items: {container: "#a", selector: h3, group: siblings, exclude: .ad, link_pattern: /news/}
    fields:
      title: {selector: a, source: own, regex: "^(.+) -"}
      date: {selector: h2, place: above, required: true}
    infer: true
  - items: {data: __STATE__, path: [a.*, b.*]}
    fields: {title: name, link: {template: "/p/{slug}"}}
next: a.older
"""
BODY = "items: {selector: li}\nfields: {title: {selector: a}}\n"


@pytest.mark.parametrize("text", [EVERYTHING, BODY, "version: 2\nitems: {selector: li}"])
def test_saved_spec_loads_the_same_and_fits_the_schema(text):
    spec = parse_spec(text)
    assert parse_spec(dump_spec(spec)) == spec
    jsonschema.validate(yaml.safe_load(dump_spec(spec)), spec_schema())


def test_schema_names_what_the_model_holds():
    jsonschema.Draft202012Validator.check_schema(spec_schema())
    keys = {name: set(part.get("properties", ())) for name, part in spec_schema()["$defs"].items()}
    assert keys["field"] == {field.name for field in fields(Field)}
    assert keys["items"] == {field.name for field in fields(Items)} | {"selector_type"}
    assert keys["fields"] == set(FIELD_NAMES)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version: 3\nshape: new", "line 1: version: must be 1 or 2, not '3'"),
        ("items:\n  selecter: li", "line 2: items.selecter: this key is not known. Did you mean 'selector'?"),
        ("version: 2\nitems: {selector: li}\nfields:\n  titel: a", "line 4: fields.titel: .*'title'"),
        ("items:\n  selector: li\n  stride: 0", "line 3: items.stride: must be 1 or more"),
        ("items:\n  stride: many", "line 2: items.stride: must be a whole number"),
        ("items:\n  selector: 'li['", r"line 2: items.selector: the selector 'li\[' is not valid"),
        ("items:\n  selector: './li['", "line 2: items.selector: the selector"),
        ("items:\n  selector: #list li", "line 2: items.selector: .*YAML takes it for a comment"),
        (
            "version: 2\nitems:\n  container: #list",
            "line 3: items.container: .*YAML takes it for a comment",
        ),
        ("items:\n  selector: [data-id]", "line 2: items.selector: .*in quotes"),
        ("fields:\n  title:\n    source: inner", "line 3: fields.title.source: 'inner' is not known"),
        ("fields:\n  title:\n    regex: '(?<=a)b'", "line 3: fields.title.regex: .*look-around"),
        (BODY + "feed:\n  timezone: Mars/Base", "line 4: feed.timezone: 'Mars/Base' is no time zone"),
        ("lists:\n- items: {selector: li}\n- fields: {}", "line 3: lists.1: the key 'items' is missing"),
        ("lists:\n- items: {selector: li}\nfields: {}", "line 3: fields: cannot stand beside 'lists'"),
        ("items: {data: response}", "line 1: items: the key 'path' is missing"),
        ("version: 1", "the key 'items' is missing"),
        ("", "no map of keys"),
        ("items:\n\tselector: li", "line 2: invalid YAML"),
        ("spec:\n  items:\n    group: all", "line 3: spec.items.group: must be siblings"),
    ],
)
def test_fault_is_named_with_its_line_and_key(text, message):
    with pytest.raises(SpecError, match=message):
        parse_spec(text, "mine.yaml")


def test_values_that_yaml_would_misread_stay_text():
    spec = parse_spec(BODY + "feed: {title: 1984, language: no}")
    assert (spec.title, spec.language) == ("1984", "no")


def test_choices_may_be_quoted_or_in_capitals():
    spec = parse_spec(BODY + "version: '2'\nfeed: {date_order: DMY}")
    assert (spec.version, spec.date_order) == (2, "dmy")


def test_keys_may_be_in_capitals_and_any_value_in_quotes():
    typed = (
        'Version: "1"\nITEMS: {Selector: li, stride: "2"}\nFields: {Date: {selector: b, required: "True"}}'
    )
    plain = "items: {selector: li, stride: 2}\nfields: {date: {selector: b, required: true}}"
    assert parse_spec(typed) == parse_spec(plain)
    with pytest.raises(SpecError, match=r"line 2: items\.stride: must be a whole number"):
        parse_spec(typed.replace('"2"', "two"))


@pytest.mark.parametrize(
    "xpath",
    [
        "//tr[preceding-sibling::tr[.//th]]",
        "//h2[following::p[1]]//a[@href]",
        "//ul[li[a[starts-with(@href, 'https://')]]]",
    ],
)
def test_the_conditions_that_people_write_are_within_the_limit(xpath):
    assert parse_spec(f'items: {{selector: "{xpath}"}}').lists[0].items.selector == xpath


@pytest.mark.parametrize("search", ["../a", "/html/body/a", "//a", "ancestor::*/a", "a[.//a]"])
def test_xpath_of_cubic_cost_is_refused(search):
    with pytest.raises(SpecError, match="nested conditions"):
        parse_spec(f"items:\n  selector: //a[count(../a[count({search}) > 1]) > 1]")


def test_a_next_path_into_json_is_no_selector_when_a_page_comes():
    items = {"data": "response", "path": "posts.*"}
    spec = {"version": 2, "items": items, "fields": {"title": "t"}, "next": "links.cursor:next"}
    assert feedwright.extract("<p>Down for repairs", "https://a.example/", spec=spec)["items"] == []


def test_version_1_passes_over_keys_of_its_own():
    assert parse_spec(
        "notes: mine\n" + BODY.replace("fields: {", "fields: {price: {selector: b}, ")
    ) == parse_spec(BODY)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_file_from_windows(tmp_path, encoding):
    (tmp_path / "spec.yaml").write_bytes(EVERYTHING.replace("\n", "\r\n").encode(encoding))
    assert load_spec(tmp_path / "spec.yaml") == parse_spec(EVERYTHING)


def test_spec_and_hint_can_go_to_another_process():
    told = parse_spec(EVERYTHING), Hint(examples=("a",))
    assert pickle.loads(pickle.dumps(told)) == told


@pytest.mark.parametrize(
    ("match", "url", "matches"),
    [
        ("{host: d.example}", "https://D.example:8443/any?x=1", True),
        ("{host: d.example}", "https://www.d.example/", False),
        ("{host: '*.d.example'}", "https://d.example/", True),
        ("{hosts: [a.example, '*.d.example']}", "https://x.y.d.example/", True),
        ("{host: '*.d.example'}", "https://bad.example/", False),
        ("{host: d.example, path: /news*}", "https://d.example/news/2?p=1", True),
        ("{host: d.example, path: /news}", "https://d.example/?/news", False),
        ("{host: bücher.example, path: /neu/ü*}", "https://xn--bcher-kva.example/neu/%C3%BCber", True),
    ],
)
def test_bridge_matches_by_host_and_path(match, url, matches):
    assert parse_bridge(f"match: {match}\n{BODY}", "b.yaml").matches(url) is matches


@pytest.mark.parametrize("key", ["spec", "bridge"])
def test_bridge_is_a_valid_spec_file(key):
    text = f"match: {{host: d.example}}\n{key}:\n  " + BODY.replace("\n", "\n  ")
    assert parse_spec(text) == parse_bridge(text, "b.yaml").spec == parse_spec(BODY)


@pytest.mark.parametrize(
    ("head", "message"),
    [
        ("", "the key 'match' is missing"),
        ("match: {path: /a}\n", "line 1: match: the key 'host' is missing"),
        ("match:\n  host: https://d.example/\n", "line 2: match.host: .* is no host name"),
    ],
)
def test_bridge_without_a_host(head, message):
    with pytest.raises(SpecError, match=message):
        parse_bridge(head + BODY, "b.yaml")


def test_first_bridge_by_file_name_wins(tmp_path):
    for name in ("b.yaml", "a.yml", ".a.yaml", "a.yaml.bak"):
        (tmp_path / name).write_text("match: {host: d.example}\n" + BODY)
    bridges = [load_bridge(path) for path in bridge_files(tmp_path)]
    assert len(bridges) == 2
    assert find_bridge(bridges, "https://d.example/").name.endswith("a.yml")
    assert bridge_files(tmp_path / "missing") == []


@pytest.mark.parametrize("path", bridge_files(BUNDLED_BRIDGES), ids=lambda path: path.name)
def test_bundled_bridge_fits_the_schema(path):
    jsonschema.validate(spec_to_data(load_bridge(path).spec), spec_schema())


def test_a_time_zone_may_have_any_letter_case():
    assert parse_spec(BODY + "feed:\n  timezone: europe/berlin").timezone == "Europe/Berlin"
