import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from feedwright.archive.search import search
from feedwright.archive.snippets import matching_sentence
from feedwright.model.article import Record, Scope
from feedwright.query import words
from feedwright.query.matching import StoryText
from feedwright.query.syntax import parse_query
from feedwright.settings import Settings
from feedwright.store import Store
from feedwright.store.archive import finding, records
from tests.support.postgres import new_database

START = datetime(2026, 1, 1, 12, tzinfo=UTC)
FILLER = "Nothing much happened on the quay that day, and people went home early. "
STORIES = {
    "title": ("Night ferry returns", FILLER),
    "often": ("Harbour board meets", "The ferry is late. The ferry is old. A ferry costs money."),
    "once": ("Weather", f"{FILLER}\n\n{FILLER * 9}At night the <b>Ferry</b> was late. {FILLER * 9}"),
    "accents": ("Café in Łódź", "Die Straße über den Fluss. Ёлка у моря. Covid-19 isn’t over."),
    "japanese": ("新しい路線", "東京都の大学で猫が見つかった。ＡＩ技術と5G網絡。"),
    "reversed": ("京都", "京東の店と東の京。"),
    "thai": ("ข่าว", "นายกรัฐมนตรีเดินทางไปเชียงใหม่วันนี้"),
    "korean": ("소식", "대통령이 서울에서 말했다"),
    "hindi": ("समाचार", "दिल्ली में बारिश हुई"),
    "hamlet": ("Play", "To be, or not to be, that is it."),
    "pairs apart": ("Prose", "It has to be so. May it be or may it end, or not."),
    "long": ("Transcript", "gull tern " * 9000 + "gull puffin tern"),
}


def record(link, title, text, day=0, source_id=1):
    published = START + timedelta(days=day)
    return Record(
        title=title,
        link=f"https://harbour.example/{link}",
        summary=None,
        full_content=text,
        content_html=None,
        word_count=1,
        source=f"Source {source_id}",
        source_id=source_id,
        published_at=published,
        crawled_at=published,
        created_at=published,
    )


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def store(request, tmp_path_factory):
    url = new_database() if request.param == "postgresql" else str(tmp_path_factory.mktemp("archive") / "db")
    with Store(Settings(database_url=url)) as store:
        with store.writing() as connection:
            for name, (title, text) in STORIES.items():
                records.save(connection, record(name, title, text))
            records.save(connection, record("old", "Tide tables", "A tide came."))
            for day in range(1, 601):
                records.save(
                    connection, record(day, "Report", "The tide came in.", day, source_id=2 + day % 3)
                )
        yield store


def hits(store, query, scope=None, **page):
    with store.reading() as connection:
        return search(connection, (scope or Scope()).narrowed(parse_query(query)), **page).hits


def found(store, query, scope=None, **page):
    return [hit.record.link.split("/")[-1] for hit in hits(store, query, scope, **page)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("FERRY", "title often once"),
        ("ferry late", "often once"),
        ('"night ferry"', "title"),
        ('"to be or not"', "hamlet"),
        ('"or not to be, that"', "hamlet"),
        ('"be to"', ""),
        ("“ferry is late”", "often"),
        ("ferries -late", "title"),
        ("title:ferr*", "title"),
        ('gull -"puffin gull"', "long"),
        ('"returns nothing"', ""),
        ("ferr", ""),
        ("cafe lodz strasse uber елка", "accents"),
        ("covid-19 isn't", "accents"),
        ("東京", "japanese"),
        ("東京都の大学", "japanese"),
        ("猫", "japanese"),
        ("ai技術 5g網", "japanese"),
        ("5g猫", ""),
        ("เชียงใหม่", "thai"),
        ("서울 대통령", "korean"),
        ("दिल्ली", "hindi"),
        ("दिल", ""),
        ('"gull puffin tern"', "long"),
        ('"puffin gull"', ""),
    ],
)
def test_words_and_phrases_are_found_in_any_script_best_first(store, query, expected):
    assert found(store, query) == expected.split()


@pytest.mark.parametrize(
    "query", ["NEAR(ferry tide)", "x'; DROP TABLE articles; --x", "x!&\\", "_all", "x\0\ud800", "_xx_ferri"]
)
def test_a_query_is_only_text(store, query):
    assert found(store, query) == []


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("ferry weather", ["Ferry"]),
        ("strasse", ["Straße"]),
        ("ai 大学", ["大学", "ＡＩ"]),
        ("서울", ["서울"]),
    ],
)
def test_a_snippet_marks_the_matches_as_they_were_written(store, query, marked):
    snippet = hits(store, query)[0].snippet
    assert [piece for piece, is_match in snippet.pieces() if is_match] == marked
    assert len(snippet.text) < 230


def test_an_old_title_outranks_hundreds_of_newer_mentions(store):
    assert found(store, "tide", limit=3) == ["old", "600", "599"]
    assert found(store, "tide", limit=2, offset=2) == ["599", "598"]
    assert len(found(store, "tide", limit=1000)) == 601


@pytest.mark.parametrize("query", ["tide", ""])
@pytest.mark.parametrize(("first", "last"), [(3, 3), (5, 70), (60, 590), (700, 800)])
def test_a_source_and_dates_narrow_the_search(store, query, first, last):
    period = {"since": START + timedelta(first), "until": START + timedelta(last + 1, hours=-1)}
    days = [day for day in range(600, 0, -1) if first <= day <= last and day % 3 == 0]
    for source in ({"source_ids": {2}}, {"source_names": {"Source 2"}}, {"among": {2}}):
        assert found(store, query, Scope(**source, **period), limit=30) == list(map(str, days[:30]))


@pytest.mark.parametrize(("query", "total"), [("tide", 601), ("-tide", 12), ("", 613), ("nowhere", 0)])
@pytest.mark.parametrize("offset", [0, 5000])
def test_the_total_counts_every_match_on_any_page(store, query, total, offset):
    with store.reading() as connection:
        assert search(connection, Scope(query=parse_query(query)), 5, offset).total == total


@pytest.mark.parametrize(
    ("query", "sentence"),
    [("ferries cost", "A ferry costs money."), ("board", "Harbour board meets"), ("-tide", None)],
)
def test_the_matching_sentence_has_the_most_of_the_query(query, sentence):
    shown = matching_sentence(StoryText.of_record(record("a", *STORIES["often"])), parse_query(query))
    assert (shown and shown.text) == sentence


WORDS = """ferry Ferries fer\xadries ferryman night nights the Haus Häuser grève greves arrivée arrivé мост мосты
новый ＡＩ 5g covid-19 d'école 東京 東京都 京 大学 서울에서 เชียงใหม่ दिल्ली مَدرسة"""
VOCABULARY = WORDS.split()


def random_query(chance, depth=0):
    if depth < 3 and chance.random() < 0.55:
        parts = [random_query(chance, depth + 1) for _ in range(chance.randint(2, 3))]
        body = f"({chance.choice([' ', ' OR ', ' OR ']).join(parts)})"
    else:
        one, other = chance.choices(VOCABULARY, k=2)
        body = chance.choice(
            [one, one, f'"{one}"', f'"{one} {other}"', f'"{one} {other[:3]}"*', f"{one[:4]}*"]
        )
    field = chance.choice(
        ["", "", "", "", "", "title:", "text:", "summary:", "author:", "category:", "link:"]
    )
    return chance.choice(["", "", "", "-"]) + field + body


@pytest.fixture(params=["sqlite", "postgresql"])
def connection(request, tmp_path):
    url = new_database() if request.param == "postgresql" else str(tmp_path / "db")
    with Store(Settings(database_url=url)) as store, store.writing() as connection:
        yield connection


def test_the_database_finds_what_the_matcher_finds(connection):
    chance = random.Random(7)

    def text(length):
        return "".join(
            word + chance.choice([" ", " ", " ", ", ", ""]) for word in chance.choices(VOCABULARY, k=length)
        )

    for number in range(70):
        # Some texts are longer than a tsvector has places.
        content = "the " * 17_000 * (number % 23 == 0) + text(chance.randrange(25))
        more = {"summary": text(3), "author": text(1), "categories": (text(1), text(1))}
        language = chance.choice(["en", "de-AT", "fr", "ru", "ja", None])
        story = record(f"{number % 60}/ferry-{number % 3}", text(3), content)
        records.save(connection, replace(story, language=language, **more), correcting=True)
    records.delete_records(connection, [3, 4, 5])
    stories = {one.id: StoryText.of_record(one) for one in records.by_ids(connection, range(100))}
    telling = 0
    for typed in (random_query(chance) for _ in range(200)):
        query = parse_query(typed)
        expected = {key for key, story in stories.items() if story.matches(query)}
        scores, total = finding.ranked(connection, Scope(query=query), 100, 0)
        assert (set(scores), total) == (expected, len(expected)), typed
        telling += 0 < total < len(stories)
    assert telling > 100


def test_a_record_is_deleted_safely_after_its_stems_have_changed(connection, monkeypatch):
    for name in ("a", "b"):
        records.save(connection, record(name, "Ferries", "Ferries sail."))
    with monkeypatch.context() as patch:
        patch.setattr("feedwright.query.matching.forms_of", lambda word, _: words.forms_of(word, "fi"))
        assert records.delete_records(connection, [2]) == 1
    records.save(connection, record("c", "Tides", "Tides turn."))
    assert finding.ids_in(connection, Scope(query=parse_query("ferry"))) == [1]


def test_a_text_with_more_words_than_a_tsvector_holds_is_still_archived(connection):
    records.save(connection, record("a", "Register", " ".join(f"{n:030}" for n in range(20_000))))
    assert finding.count(connection, Scope(query=parse_query(f"register {7:030}"))) == 1


def test_the_whole_archive_streams_oldest_first(store):
    with store.reading() as connection:
        dates = [
            one.published_at for one in records.in_order(connection, finding.ids_in(connection, Scope()))
        ]
    assert dates == sorted(dates)
    assert len(dates) == len(STORIES) + 601
