import signal
from itertools import pairwise

from click.testing import CliRunner

from feedwright.cli import main
from feedwright.settings import Settings
from feedwright.store import Store, outbox, overview
from tests.support.cluster import Process, run_trial, save_sources, wait_until
from tests.support.origin import Origin, Reply
from tests.support.postgres import Postgres, new_database
from tests.support.stories import rss, stories


def test_a_killed_worker_and_a_crashed_database_lose_nothing():
    outcome = run_trial(["kill", "immediate"], hosts=3, feeds_per_host=3)
    assert (outcome.published, outcome.unstored, outcome.undelivered) == (27, 0, 0), outcome.log
    assert outcome.repeated <= 2
    assert outcome.under_another_key == 0
    assert outcome.exit_codes == [0, 0]
    assert "Traceback" not in outcome.log


def test_two_workers_keep_a_hosts_pace_and_a_channels_rate_and_drain(origin, other_origin):
    """Each source is on a host of its own, so in a job of its own, and redirects to the one shared host."""
    database_url, shared, receiver = new_database(), origin, other_origin
    hook = receiver.serve("/hook", "ok")
    with Origin("127.0.1.1") as a, Origin("127.0.1.2") as b, Origin("127.0.1.3") as c:
        for number in range(3):
            pages = rss(stories(number)), rss(stories(20 + number, 10 + number, number))
            shared.script(f"/{number}", *(Reply(page, delay=0.1) for page in pages))
        urls = [site.redirect("/", shared.url(f"/{n}")) for n, site in enumerate((a, b, c))]
        save_sources(database_url, urls)
        settings = {"database_url": database_url, "respect_robots": False, "block_private_hosts": False}
        settings |= {"per_host_concurrency": 1, "watch_concurrency": 1, "watch_channels": "chat"}
        settings["channels"] = f'{{"chat": {{"type": "slack", "url": "{hook}"}}}}'
        arguments = "worker", "--processes", 1, "--interval", 0.1
        with (
            Process(*arguments, **settings) as first,
            Process(*arguments, **settings) as second,
            Store(Settings(database_url=database_url)) as store,
        ):

            def read(query):
                with store.reading() as connection:
                    return query(connection)

            wait_until(lambda: read(overview.count_workers) == 2, "both workers")
            wait_until(lambda: len(receiver.requests) == 5, "five of the six messages")
            receiver.serve("/hook", "ok", delay=1)
            wait_until(lambda: len(receiver.requests) == 6, "the last message to be in flight")
            for worker in (first, second):
                worker.send_signal(signal.SIGTERM)
            assert [first.wait(15), second.wait(15)] == [0, 0]
            assert read(outbox.list_messages) == []
    assert shared.most_at_once == 1
    assert min(later.at - earlier.at for earlier, later in pairwise(receiver.requests)) > 0.99


def test_a_worker_refuses_sqlite_and_makes_no_file(home):
    result = CliRunner().invoke(main, ["worker"])
    assert result.exit_code == 1
    assert "needs PostgreSQL" in result.stderr
    assert not list(home.rglob("*.db"))


def test_a_worker_that_starts_before_its_database_waits_and_can_be_stopped():
    with Postgres() as server:
        url = server.new_database()
        server.stop()
        with Process("worker", database_url=url) as patient, Process("worker", database_url=url) as stopped:
            wait_until(lambda: all("cannot be used" in one.log() for one in (patient, stopped)), "the errors")
            stopped.terminate()
            assert stopped.wait(30) == 0
            server.start()
            wait_until(lambda: "taking jobs" in patient.log(), "the connection")
