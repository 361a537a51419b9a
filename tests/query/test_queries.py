import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedwright.model.query import terms_of
from feedwright.query.filters import ItemFilter
from feedwright.query.matching import StoryText, spans_in
from feedwright.query.syntax import QueryError, parse_query


def item(title, **more):
    return {"title": title, "description": None, "link": "https://harbour.example/a", "pubdate": None, **more}


@pytest.mark.parametrize(
    ("query", "language", "fits", "misses"),
    [
        ("ferry", "en-GB", "Two FERRIES return", "A ferryman"),
        ("ferries", None, "The ferry's crew", "Ferrari"),
        ('"ferry"', "en", "A ferry", "Two ferries"),
        ("AI", "en", "New AI rules", "Ukraine said"),
        ("NASA OR SpaceX", "en", "SpaceX flies", "This or that"),
        ("NASA -Europa", "en", "NASA flies", "NASA to Europa"),
        ("NASA AND NOT Europa", "en", "NASA flies", "NASA to Europa"),
        ("-Europa", "en", "Mars", "Europa"),
        ("tram OR bridge strike", "en", "A tram", "A bridge"),
        ("(tram | bridge) strike", "en", "Tram strikes", "A tram"),
        ("-(tram OR bridge) strike", "en", "A strike", "Bridge strike"),
        ("brid*", "en", "Bridges", "Hybrid"),
        ("„night fer“*", "en", "The night ferry", "Ferry at night"),
        ("covid-19 - news", "en", "News of Covid 19", "News of 19 Covid cases"),
        ("Haus", "de", "Neue Häuser", "Hausarzt"),
        ("greve", "fr", "Les grèves", "Le gravier"),
        ("arrivée", "fr", "Il est arrivé", "La rive"),
        ("eleccion", "es", "Las elecciones", "La lección"),
        ("новый мост", None, "О новом мосте", "Новая мостовая"),
        ("donaudampfer ai lodz", "de", "Donau\xaddampfer ＡＩ Łódź", "Donau dampfer AI Lodz"),
        ("acme", "en", "Acme™ grows", "Acmeist"),
        ("東京 ガス", "ja", "東京都のｶﾞｽ", "京東のガス"),
        ("5g網", "zh", "5G網絡", "5G的網"),
    ],
)
def test_what_a_query_finds(query, language, fits, misses):
    wanted = ItemFilter.parse(query=query).in_language(language)
    assert (wanted.accepts(item(fits)), wanted.accepts(item(misses))) == (True, False)


def test_a_word_is_sought_in_the_story_unless_it_names_a_field():
    story = StoryText.of_item(item("Ferry", content="<p>Tides &amp; gulls</p>", author="Ann Quay"))
    asked = "gull", "title:gull", "text:(tide gull)", "quay", "Author: quay", "harbour", "url:harbour", "amp"
    assert [story.matches(parse_query(one)) for one in asked] == [1, 0, 1, 0, 1, 0, 1, 0]


@pytest.mark.parametrize(
    ("query", "place", "cause"),
    [
        ('night "ferry', 7, "never closed"),
        ("a (b OR c", 3, "never closed"),
        ("a b) c", 4, "closes nothing"),
        ("ferry OR", 7, "must follow 'OR'"),
        ("OR ferry", 1, "must come before"),
        ("a ()", 3, "must follow"),
        ("a title:", 3, "must follow"),
        ("a titel:ferry", 3, "no field 'titel'"),
        ("fe*ry", 3, "star"),
        ("ferry *", 7, "star"),
        ("f*", 1, "two letters"),
        ('a ""', 3, "no word"),
        ("?!", 1, "no word"),
        ("(" * 400 + "a", 11, "nested"),
    ],
)
def test_a_query_that_cannot_be_read_is_refused_with_the_place(query, place, cause):
    with pytest.raises(QueryError, match=f"at character {place},.*{cause}"):
        parse_query(query)


@pytest.mark.parametrize(
    ("query", "verdict"),
    [
        ("ferry", True),
        ("tide", None),
        ("title:tide", False),
        ("ferry -tide", None),
        ("tide -ferry", False),
        ("tide OR ferry", True),
        ("ferry -title:tide", True),
    ],
)
def test_a_verdict_waits_for_the_text_only_if_that_could_change_it(query, verdict):
    assert ItemFilter.parse(query=query).before_text(item("Ferry")) is verdict


@pytest.mark.parametrize(
    ("query", "passage", "marked"),
    [
        ("ferry -tide", "Fer\xadries, tides, a ferry.", ["Fer\xadries", "ferry"]),
        ('"night ferry" night str*', "ﬁne Night, ferry Straße", ["Night, ferry", "Straße"]),
        ("cafe", "Un cafe\u0301 noir", ["cafe\u0301"]),
        ("猫 ガス ai", "黒猫がｶﾞｽとＡＩ", ["猫", "ｶﾞｽ", "ＡＩ"]),
    ],
)
def test_matches_are_marked_as_they_were_written(query, passage, marked):
    spans = spans_in(passage, list(terms_of(parse_query(query))), "en")
    assert [passage[start:end] for start, end in spans] == marked


@pytest.mark.parametrize(
    ("rule", "fits", "misses"),
    [
        ("ecol", "L'ÉCO\xadLE", "Eco"),
        (r"/\bмост\b/", "Новый Мост.", "Мостовую"),
        (r"/\bÖl\b.*\bsteigt\b/", "Öl steigt", "Öl\xadmühle steigt"),
        (r"/\bcaf\b/", "Un caf à", "Un café"),
        (r"/^мост\w+$/", "Мостовую", "Мост"),
        (r"/\b[\w-]{5}\b/", "Да, из-за", "Да, из"),
        (r"/\bAI\b/", "新ＡＩ技術", "新MAIL技術"),
        (r"/\b東京\b/", "東京都", "京都"),
        (r"/\b\Qé.\E(?P<n>\x{e9}|\pN)/", "é.é", "ééé"),
    ],
)
def test_a_rule_holds_in_any_script(rule, fits, misses):
    wanted = ItemFilter.parse([f"title:{rule}"])
    assert (wanted.accepts(item(fits)), wanted.accepts(item(misses))) == (True, False)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(
        st.sampled_from(["a", "ö", "я+", " ", ".", r"\w", r"\W?", "[^a]", "(a|ö){2}", r"\b"]), max_size=4
    ),
    st.text("aöя -", max_size=6),
)
def test_word_boundaries_are_those_of_pythons_own_regexes(parts, middle):
    pattern, title = r"\b" + "".join(parts), f"ö{middle}я"
    assert ItemFilter.parse([f"title:/{pattern}/"]).accepts(item(title)) == bool(re.search(pattern, title))
