from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from feedwright.deliver.schedule import digest_time, retry_wait
from feedwright.model.source import PollState
from feedwright.watch.alerts import due_alert
from feedwright.watch.health import Fault, after_fault, after_success
from feedwright.watch.schedule import Pace, note_posts, poll_wait

NOW = datetime(2026, 3, 28, 12, 30, tzinfo=UTC)
ADAPTING = Pace(fixed=None, shortest=300, longest=21600)


def posting(every, until=NOW):
    return PollState(post_times=note_posts((), (until - every * n for n in range(30))), last_new_at=until)


def test_the_wait_follows_the_posting_rate_within_bounds():
    rates = (timedelta(seconds=10), timedelta(hours=1), timedelta(hours=8), timedelta(days=30))
    waits = [poll_wait(posting(rate), ADAPTING, NOW, seed=3) for rate in rates]
    assert 300 <= waits[0] < waits[1] < waits[2] < waits[3] <= 21600
    assert 600 < waits[1] < 1200


def test_an_old_pinned_story_or_a_quiet_past_does_not_slow_the_polls_of_a_busy_source():
    busy = [NOW - timedelta(minutes=12 * n) for n in range(9)]
    for old in (1, 11):
        past = [NOW - timedelta(days=300 + 10 * n) for n in range(old)]
        assert poll_wait(PollState(post_times=note_posts((), busy + past)), ADAPTING, NOW) == 300


def test_a_servers_hint_lengthens_only_an_adapted_wait():
    busy = posting(timedelta(minutes=1))
    assert poll_wait(busy, ADAPTING, NOW, max_age=3600) == 3600
    assert poll_wait(busy, ADAPTING, NOW, max_age=10**9) <= 21600
    assert poll_wait(busy, replace(ADAPTING, fixed=60), NOW, max_age=3600) == 60


def test_failures_back_off_and_retry_after_outranks_the_bound():
    pace = replace(ADAPTING, fixed=600)
    waits = [poll_wait(PollState(failures=n, trouble="failing"), pace, NOW) for n in (1, 2, 3, 5000)]
    assert waits == [600, 630, 661.5, 21600]
    assert poll_wait(PollState(failures=9, trouble="empty"), pace, NOW) == 600
    held = after_fault(PollState(), Fault("failing", "429", retry_after=86400), NOW)
    assert poll_wait(held, pace, NOW) == 86400


def test_a_source_is_read_soon_after_an_outage_of_hours():
    down, failures = 0, 0
    while down < 3 * 3600:
        failures += 1
        wait = poll_wait(PollState(failures=failures, trouble="failing"), replace(ADAPTING, fixed=300), NOW)
        down += wait
    assert wait < 15 * 60


def test_retries_double_up_to_a_quarter_of_an_hour():
    assert [retry_wait(attempts, 1) for attempts in (1, 2, 3, 5000)] == [1, 2, 4, 900]


@pytest.mark.parametrize(
    ("schedule", "zone", "hour", "expected"),
    [
        ("poll", "UTC", 8, "03-28T12:30"),
        ("hourly", "UTC", 8, "03-28T13:00"),
        ("hourly", "Asia/Kolkata", 8, "03-28T13:30"),
        ("daily", "UTC", 18, "03-28T18:00"),
        ("daily", "UTC", 12, "03-29T12:00"),
        ("daily", "Europe/Berlin", 8, "03-29T06:00"),  # Summer time begins that night.
    ],
)
def test_digest_times(schedule, zone, hour, expected):
    assert digest_time(schedule, NOW, ZoneInfo(zone), hour) == datetime.fromisoformat(f"2026-{expected}Z")


def test_an_outage_is_announced_once_even_if_it_changes_its_form():
    state, headlines = PollState(), []
    for trouble in (
        "failing",
        None,
        "failing",
        "failing",
        "failing",
        "empty",
        "challenge",
        "gone",
        None,
        None,
    ):
        state = after_fault(state, Fault(trouble, "Cause."), NOW) if trouble else after_success(state, NOW)
        state, alert = due_alert(state, 3)
        headlines.append(alert and alert.headline)
    assert headlines == [*[None] * 4, "keeps failing", None, None, "is gone", "has recovered", None]


@pytest.mark.parametrize(
    ("habit", "quiet_days", "trouble"),
    [(1 / 24, 4, None), (1 / 24, 6, "silent"), (7, 30, None), (7, 80, "silent")],
)
def test_silence_is_measured_against_the_habit(habit, quiet_days, trouble):
    state = posting(timedelta(days=habit), until=NOW - timedelta(days=quiet_days))
    assert after_success(state, NOW).trouble == trouble
