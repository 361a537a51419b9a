from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from feedwright.model.options import ReadOptions
from feedwright.query.filters import FilterError
from feedwright.query.periods import parse_period

PARIS = ZoneInfo("Europe/Paris")
OPTIONS = ReadOptions(now=datetime(2026, 3, 20, 11, tzinfo=UTC), zone=PARIS)
THE_14TH = "2026-03-14 00:00", "2026-03-14 23:59"


@pytest.mark.parametrize(
    ("text", "span"),
    [
        *[(text, THE_14TH) for text in ("2026-03-14", "20260314", "2026/3/14", "14.03.2026", "3/14/2026")],
        *[(text, THE_14TH) for text in ("14 March 2026", "Mar 14, 2026", "14. März 2026", "14 March")],
        ("yesterday", ("2026-03-19 00:00", "2026-03-19 23:59")),
        ("1 June 2030", ("2030-06-01 00:00", "2030-06-01 23:59")),
        ("2026-02", ("2026-02-01 00:00", "2026-02-28 23:59")),
        ("February 2026", ("2026-02-01 00:00", "2026-02-28 23:59")),
        ("2025", ("2025-01-01 00:00", "2025-12-31 23:59")),
        ("2026-03-14T08:00Z", ("2026-03-14 09:00",) * 2),
        ("2026-03-14 08:00", ("2026-03-14 08:00",) * 2),
        ("3d", ("2026-03-17 12:00",) * 2),
        ("2 hours ago", ("2026-03-20 10:00",) * 2),
    ],
)
def test_spellings(text, span):
    assert (
        tuple(f"{bound.astimezone(PARIS):%Y-%m-%d %H:%M}" for bound in parse_period(text, text, OPTIONS))
        == span
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/02/2026", "more than one way"),
        ("2026-02-30", "not a date"),
        ("soon", "not a date"),
        ("", "not a date"),
    ],
)
def test_what_is_wrong_or_ambiguous(text, cause):
    with pytest.raises(FilterError, match=cause):
        parse_period(text, None, OPTIONS)


def test_a_period_that_ends_before_it_starts_is_refused():
    with pytest.raises(FilterError, match="later than"):
        parse_period("2026-03-14", "2026-03-13", OPTIONS)
