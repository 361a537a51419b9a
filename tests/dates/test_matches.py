"""What a match tells its caller, and values from attributes and addresses."""

import random
from datetime import UTC, datetime

import pytest

from feedwright.dates import DateReader

NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)


def find(text, language="en"):
    return DateReader(now=NOW, language=language).find(text)


def settled(match):
    [moment] = DateReader(now=NOW).settle([match])
    return moment and moment.isoformat().removesuffix("+00:00").removesuffix("T00:00:00")


@pytest.mark.parametrize(
    ("language", "marked", "label", "rest"),
    [
        ("en", "Posted on [Wed, 4 March 2026 at 3:15 pm GMT]", "published", 0),
        ("en", "Published – [4 March 2026]", "published", 0),
        ("en", "Posted by Jo Smith on [4 March 2026]", "published", 9),
        ("en", "Updated 5 March 2026 | Published [4 March 2026]", "published", 0),
        ("en", "[4 March 2026] Updated 5 March 2026", None, 0),
        ("en", "Date updated: [5 March 2026]", "updated", 0),
        ("en", "Deadline: [5 March 2026]", "other", 0),
        ("en", "Closes 9 March 2026 · [4 March 2026]", None, 0),
        ("en", "Last reply by Jo, [3 hours ago]", "other", 4),
        ("en", "Event: [5 March 2026]", "other", 0),
        ("en", "Event [5 March 2026]", None, 0),
        ("en", "Reading time: [5 min]", "other", 0),
        ("en", "[March 4, 2026] · 5 min read", None, 7),
        ("en", "Minutes of 3 January 2026 meeting | [4 March]", None, 14),
        ("en", "Fair opens on [4 March] in the park", None, 18),
        ("en", "\n  [4   March\n 2026]\u00a0", None, 0),
        ("tr", "İİİ [4 Mart 2026]", None, 3),
        ("de", "Aktualisiert am [04.03.2026, 14:30 Uhr]", "updated", 0),
        ("ru", "Опубликовано: [4 марта 2026 г.]", "published", 0),
        ("zh", "发布时间：[2026-03-04] 来源：本站", "published", 4),
        ("zh", "[二〇二六年三月十四日]", None, 0),
        ("ja", "2026年3月5日 更新 [2026年3月4日] 公開", "published", 0),
        ("ko", "입력 [2026.03.04 10:00] 수정 2026.03.05 11:00", "published", 0),
    ],
)
def test_span_label_and_rest(language, marked, label, rest):
    text = marked.replace("[", "").replace("]", "")
    match = find(text, language)
    assert f"{text[: match.start]}[{text[match.start : match.end]}]{text[match.end :]}" == marked
    assert (match.label, match.rest) == (label, rest)


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("4 March 2026 10:00", "has_year has_day has_time"),
        ("4 March", "has_day"),
        ("March 2026", "has_year weak"),
        ("03/04", "has_day weak"),
        ("03/04 10:00", "has_day has_time"),
        ("1.2", "has_day weak"),
        ("Update 2.1", "has_day weak"),
        ("3.4.12", "has_year has_day weak"),
        ("03.04.12", "has_year has_day"),
        ("09:15", "relative has_day has_time weak"),
        ("5h", "relative has_day has_time weak"),
        ("Posted 5h", "relative has_day has_time"),
        ("3 days ago", "relative has_day"),
        ("yesterday", "relative has_day"),
        ("4 Okt", "has_day weak"),
    ],
)
def test_flags(text, flags):
    match = find(text)
    names = ("relative", "has_year", "has_day", "has_time", "weak")
    assert " ".join(name for name in names if getattr(match, name)) == flags


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("2026-03-04T15:30:00.123456789+01:00", "2026-03-04T14:30:00"),
        (" 2026-03-04 15:30Z ", "2026-03-04T15:30:00"),
        ("2026-03-04t15:30:00z", "2026-03-04T15:30:00"),
        ("2026-3-4T5:30:00-0330", "2026-03-04T09:00:00"),
        ("2026-03-04 15:30:00 +0100 CET", "2026-03-04T14:30:00"),
        ("2026-03-04CET15:30:00+01:00", "2026-03-04T14:30:00"),
        ("2026-03-04T15:30:00+01:00[Europe/Paris]", "2026-03-04T14:30:00"),
        ("2026-03-04T15:30:00+00:00Z", "2026-03-04T15:30:00"),
        ("2026-03-04-05:00", "2026-03-04T05:00:00"),
        ("2026-03-04+01:00", "2026-03-04"),
        ("20260304T153000Z", "2026-03-04T15:30:00"),
        ("202603041530", "2026-03-04T15:30:00"),
        ("Wed, 04 Mar 2026 15:30:00 +0545", "2026-03-04T09:45:00"),
        ("Wed, 04 Mar 26 15:30 PDT", "2026-03-04T22:30:00"),
        ("Thu, 04 Mar 99 15:30:00 GMT", "1999-03-04T15:30:00"),
        ("Mon, 04 Mar 2026 15:30:00 -0000", "2026-03-04T15:30:00"),
        ("Wed Mar 04 2026 15:30:00 GMT+0100 (Central European Standard Time)", "2026-03-04T14:30:00"),
        ("Wed Mar 04 15:30:00 +0100 2026", "2026-03-04T14:30:00"),
        (1772638200, "2026-03-04T15:30:00"),
        (1772638200.25, "2026-03-04T15:30:00"),
        ("1772638200000", "2026-03-04T15:30:00"),
        ("/Date(1772638200000+0100)/", "2026-03-04T15:30:00"),
        (20260304, "2026-03-04"),
        *((value, None) for value in (0, -5, 4711, True, float("nan"), float("inf"), 10**400, "", "PT5M")),
        ("0000-00-00 00:00:00", None),
        ("2026-02-30", None),
        ("99999999", None),
    ],
)
def test_machine_values(value, expected):
    assert settled(DateReader(now=NOW).machine(value)) == expected


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/2026/03/04/story", "2026-03-04"),
        ("/2026/3/4/", "2026-03-04"),
        ("/news/2026-03-04-story", "2026-03-04"),
        ("/story-2026-03-04/", "2026-03-04"),
        ("/world/2026/mar/04/story", "2026-03-04"),
        ("/news/20260304/story", "2026-03-04"),
        ("/news/20260304153000.html", "2026-03-04"),
        ("/202603/t20260304_1.html", "2026-03-04"),
        ("/202603/04/story.html", "2026-03-04"),
        ("/2026-03/04/content_1.htm", "2026-03-04"),
        ("/n1/2026/0304/c1001.html", "2026-03-04"),
        ("/2026/03-04/1.shtml", "2026-03-04"),
        ("/26/0304/10/story.html", "2026-03-04"),
        ("/press/260304.html", "2026-03-04"),
        ("/news/24-02-2026/story", "2026-02-24"),
        ("/fa/news/1404/12/13/story", "2026-03-04"),
        ("/show?date=2026-03-04", "2026-03-04"),
        ("/2026/02/10-things", "2026-02-01"),
        ("/story", None),
        ("/show?id=20260304", None),
        ("/news/120260304", None),
        ("/news/20261399", None),
        ("/news/20270304", None),
        ("/press/150304.html", None),
        ("/f/9c20260304ab17", None),
        ("/f/20260304-1a2b-4c3d-9e8f-0123456789ab", None),
        ("/cve-2025-0112", None),
    ],
)
def test_addresses(path, expected):
    assert settled(DateReader(now=NOW).from_url(f"https://2020-01-01.example.org{path}")) == expected


def test_a_month_in_an_address_has_no_day():
    assert not DateReader(now=NOW).from_url("https://example.org/2026/03/story").has_day


WORDS = """
0 1 4 12 29 31 60 99 115 1404 1447 2026 2082 2569 0000 9999 ٣ ² 十 廿 一百 元 〇 - . / : , ' ( ) + | $ T Z
Feb may III 年 月 日 令和 R tháng มี.ค. اسفند رمضان फागुन የካቲት h m pm ET ago vor
half a days years yesterday Monday now Updated by Event \u200c \u0301 \ud800 \x00 İ
"""
PIECES = WORDS.split() + [" "] * 25


@pytest.mark.parametrize("language", [None, "en", "zh-TW", "fa", "th", "ne", "", "x-?_ "])
def test_no_text_breaks_the_reader(language):
    rng = random.Random(str(language))
    reader = DateReader(now=NOW, language=language)
    texts = ["".join(rng.choices(PIECES, k=rng.randint(1, 12))) for _ in range(1500)]
    matches = [reader.machine(text) or reader.from_url(text) for text in texts]
    assert all(0 <= match.start < match.end for match in matches if match)
    moments = [moment for moment in reader.settle(matches) if moment]
    assert moments
    assert all(moment.tzinfo is UTC and 1970 <= moment.year <= NOW.year for moment in moments)
