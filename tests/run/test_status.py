import json
from datetime import UTC, datetime, timedelta

import pytest
from click.testing import CliRunner

from feedwright.cli import main
from feedwright.model.delivery import Notice
from feedwright.model.source import PollState, SourceEntry
from feedwright.settings import Settings
from feedwright.store import Store, outbox, sources
from feedwright.watch.sources import add_source
from tests.support.postgres import new_database


def status(*arguments, exits=0):
    result = CliRunner().invoke(main, ["status", *arguments], catch_exceptions=False)
    assert result.exit_code == exits, result.output
    return result.stdout


@pytest.fixture(params=["sqlite", "postgresql"])
def backend(request, monkeypatch):
    """Two sources overdue, one failing, one silent and one paused, and messages in every state."""
    monkeypatch.setenv("FEEDWRIGHT_DATABASE_URL", new_database() if request.param == "postgresql" else "")
    now, hour = datetime.now(UTC), timedelta(hours=1)
    states = [
        PollState(next_poll_at=now - 2 * hour),
        PollState(next_poll_at=now - hour),
        PollState(next_poll_at=now + hour, trouble="failing"),
        PollState(next_poll_at=now + hour, trouble="silent"),
        PollState(trouble="failing"),
    ]
    with Store(Settings.resolve()) as store, store.writing() as connection:
        for number, state in enumerate(states):
            entry = SourceEntry(url=f"https://harbour.example/{number}", paused=not state.next_poll_at)
            sources.save_state(connection, add_source(connection, entry, now, typed=True), state)
        for number, hours in enumerate((-9, -8, -3, -1, 5)):
            notice, route = Notice("Title", "Text", f"key{number}", ""), outbox.Route("mail", "somebody")
            outbox.enqueue(connection, route, [notice], source_id=None, now=now, due_at=now + hours * hour)
        outbox.finish(connection, [1], "sent", now)
        outbox.record_failure(connection, [2], "Refused.", now, retry_at=None)
    return request.param


def test_depths_lags_and_failures_are_counted(backend):
    found = json.loads(status("-f", "json"))
    assert found == {
        "sources": 5,
        "paused_sources": 1,
        "failing_sources": 1,
        "troubles": {"failing": 1, "silent": 1},
        "due_sources": 2,
        "polling_lag": pytest.approx(2 * 3600, abs=60),
        "due_messages": 2,
        "delivery_lag": pytest.approx(3 * 3600, abs=60),
        "held_messages": 1,
        "parked_messages": 1,
        "channels": [
            {
                "channel": "mail",
                "destination": "somebody",
                "due_messages": 2,
                "delivery_lag": found["delivery_lag"],
            }
        ],
        "workers": 0 if backend == "postgresql" else None,
    }
    assert status("--max-lag", "4h").splitlines()[-4:] == [
        "Sources   5 saved, 1 paused, 1 failing, 1 silent",
        "Polling   2 due, the oldest 2h ago",
        "Delivery  2 due, the oldest 3h ago, 1 waiting for a digest, 1 parked",
        "To mail   2 due, the oldest 3h ago",
    ]
    status("--max-lag", "150m", exits=1)


def test_an_empty_store_has_no_lag():
    assert status("--max-lag", "0").count("nothing due") == 2
