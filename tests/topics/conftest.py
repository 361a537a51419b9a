import json
from contextlib import nullcontext
from datetime import UTC, datetime, timedelta

import pytest
from click.testing import CliRunner

from feedwright.cli import main
from feedwright.model.feed import Draft
from tests.support.postgres import new_database
from tests.support.stories import rss

FILLER = [
    "The matter came up on Tuesday, when members met for the first time since the winter recess.",
    "Several residents spoke, and most of them asked for more time to read the papers.",
    "A further meeting is planned for the spring, although no day has been set for it yet.",
]


class Analyst:
    """Someone at the command line, with outlets and webhooks on loopback."""

    def __init__(self, site, receiver, home, database_url):
        self.site, self.receiver, self.home = site, receiver, home
        self.file = home / "settings.yaml"
        self.settings = {
            "home": str(home),
            "database_url": database_url,
            "channels": {
                name: {"type": "webhook", "url": receiver.serve(f"/{name}")} for name in ("own", "desk")
            },
            "watch_channels": ["own"],
            "request_retries": 0,
            "respect_robots": False,
            "per_host_delay": 0,
            "crawl_delay": 0,
        }
        self.listed = {}

    def run(self, *arguments, status=0):
        self.file.write_text(json.dumps(self.settings))
        result = CliRunner().invoke(main, [*arguments, "-c", str(self.file)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "-f", "json").stdout)

    def follow(self, outlet, *options):
        self.publish(outlet, f"{outlet} opens its doors", age=timedelta(days=30))
        self.run("sources", "add", self.site.url(f"/{outlet}"), "--as-is", "--name", outlet, *options)

    def publish(self, outlet, title, text="", teaser=None, age=timedelta(0), link=None, **reply):
        """Gives the path of the story's page."""
        drafts = self.listed.setdefault(outlet, [])
        path = f"/{outlet}/story-{len(drafts)}"
        body = "".join(f"<p>{line} ({path})</p>" for line in FILLER) + f"<p>{text}</p>"
        self.site.serve(path, f'<html lang="en"><title>{title}</title><article>{body}</article>', **reply)
        when = datetime.now(UTC) - age
        link = link or self.site.url(path)
        drafts.insert(0, Draft(title=title, link=link, description=teaser, pubdate=when, native_id=path))
        self.site.serve(f"/{outlet}", rss(drafts))
        return path

    def watch(self, status=0):
        return self.run("watch", "--once", status=status)

    def items(self, channel="desk"):
        return [item for post in self.receiver.hits(f"/{channel}") for item in post.json()["items"]]

    def titles(self, channel="desk"):
        return sorted(item["title"] for item in self.items(channel))


@pytest.fixture
def database_url(request):
    return new_database() if getattr(request, "param", "") == "postgresql" else ""


@pytest.fixture
def analyst(origin, other_origin, home, database_url, monkeypatch):
    # Pages are read in threads, since to start processes for each run takes most of a test's time.
    monkeypatch.setattr("feedwright.run.local.reader_pool", lambda _: nullcontext())
    return Analyst(origin, other_origin, home, database_url)


@pytest.fixture
def ferries(analyst):
    """Three outlets that have been polled once, and a topic on ferries."""
    for outlet in ("gazette", "courier", "herald"):
        analyst.follow(outlet, "--tag", "local" if outlet != "herald" else "national")
    analyst.run("topics", "add", "Ferries", "ferry", "--channel", "desk")
    analyst.watch()
    return analyst


@pytest.fixture
def strike(ferries):
    """One event in three outlets, another in one, and a story on something else."""
    teaser = "Crews of the Skerry ferry walk out over night shifts, and the union warns of a long strike."
    ferries.publish("gazette", "Skerry ferry crews strike over night shifts", teaser, teaser)
    ferries.publish("courier", "Strike over night shifts halts Skerry ferry", teaser, teaser)
    ferries.publish("herald", "Union calls Skerry ferry crews out on strike", teaser, teaser)
    ferries.publish("gazette", "Museum buys a painting", "It shows the first ferry of 1890 in a gale.")
    ferries.publish("herald", "Library opens on Sundays")
    ferries.watch()
    return ferries
