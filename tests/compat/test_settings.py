"""newsworker 1.4.0's settings: names, defaults and variables."""

import json
import re
import time
from dataclasses import fields
from pathlib import Path

import pytest
import yaml

import feedwright
from feedwright import Settings
from feedwright.deliver.channels import BUILT_IN
from tests.support.news import STORIES, news_page
from tests.support.origin import Reply
from tests.support.stories import rss, stories

# Each name has newsworker's default, and another value that it may take.
NEWSWORKER = yaml.safe_load("""
cache_dir: [~/.newsworker/cache, /srv/cache]
content_ttl: [3600, 60]
spec_ttl: [0, 60]
content_cache_max_entries: [0, 5]
content_cache_max_bytes: [0, 5000]
spec_cache_max_entries: [0, 5]
user_agent: [newsworker/1.4.0, Mine/1]
request_timeout: [30, 2.5]
max_content_bytes: [10485760, 5000]
verify_tls: [true, false]
respect_robots: [true, false]
redirect_limit: [5, 0]
proxy: ["", "http://proxy.example:3128"]
trust_env_proxy: [false, true]
extra_headers: [{}, {X-A: b}]
cookies_file: ["", jar.txt]
use_async: [false, true]
block_private_hosts: [true, false]
allowed_hosts: [[], [a.example, b.example]]
allow_private_hosts: [false, true]
trusted_proxy: [false, true]
per_host_concurrency: [2, 0]
per_host_delay: [0, 0.5]
max_host_wait: [30, 5]
filtered_text_length: [150, 200]
default_language: ["", de]
default_timezone: [UTC, Europe/Paris]
structured_data: [true, false]
native_feeds: [true, false]
full_text: [false, true]
full_text_workers: [4, 1]
bridges_dir: ["", /srv/bridges]
undated_fallback: [false, false]
render: [false, true]
render_fallback: [false, true]
render_timeout: [15, 5]
render_concurrency: [1, 2]
render_max_bytes: [10485760, 5000]
host: [127.0.0.1, localhost]
port: [8787, 80]
public_base_url: ["", "https://feeds.example"]
api_tokens: [[], [one, two]]
feed_signing_key: ["", sixteen-characters]
rate_limit_per_minute: [0, 60]
rate_limit_burst: [20, 5]
max_concurrent_builds: [8, 2]
cors_allowed_origins: [[], ["https://a.example"]]
trust_proxy_client_ip: [false, true]
metrics_enabled: [false, true]
watch_interval: [300, 60]
watch_max_pages: [1, 2]
delivery_retries: [3, 1]
delivery_backoff: [1, 0.5]
delivery_max_response_bytes: [1048576, 5000]
delivered_retention_days: [30, 0]
history_retention_days: [365, 0]
smtp_host: ["", mail.example]
smtp_port: [587, 25]
smtp_username: ["", me]
smtp_password: ["", secret]
smtp_from: ["", me@mail.example]
telegram_token: ["", "1:abc"]
slack_webhook_url: ["", "https://slack.example/hook"]
discord_webhook_url: ["", "https://discord.example/hook"]
matrix_homeserver: ["", "https://matrix.example"]
matrix_token: ["", secret]
matrix_room: ["", "!room:matrix.example"]
mastodon_instance: ["", "https://mastodon.example"]
mastodon_token: ["", secret]
mastodon_visibility: [unlisted, direct]
""")
OTHER_VALUES = {name: other for name, (_, other) in NEWSWORKER.items()}
PACKAGE = Path(feedwright.__file__).parent
SWITCHING = (Path(__file__).parents[2] / "docs/reference/switching.md").read_text("utf-8")


def values_of(settings):
    return {name: getattr(settings, name) for name in NEWSWORKER}


def test_the_defaults_that_differ_are_those_that_the_manual_names():
    differing = {name for name, value in values_of(Settings()).items() if value != NEWSWORKER[name][0]}
    assert differing == {"cache_dir", "content_cache_max_bytes", "user_agent", "undated_fallback"}
    assert [name for name in differing if f"`{name}`" not in SWITCHING] == []


@pytest.mark.parametrize("prefix", ["NEWSWORKER_", "FEEDWRIGHT_"])
def test_each_has_its_variable(monkeypatch, prefix):
    for name, value in OTHER_VALUES.items():
        monkeypatch.setenv(prefix + name.upper(), value if isinstance(value, str) else json.dumps(value))
    assert values_of(Settings.resolve()) == OTHER_VALUES


@pytest.mark.parametrize(("words", "value"), [("1 true yes on", True), ("0 false no off", False)])
def test_the_words_for_true_and_false(monkeypatch, words, value):
    for word in words.split():
        monkeypatch.setenv("NEWSWORKER_RENDER", word)
        assert Settings.resolve().render is value


def test_each_has_its_key(tmp_path, caplog):
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(OTHER_VALUES))
    assert values_of(Settings.resolve(tmp_path / "config.yaml")) == OTHER_VALUES
    assert not caplog.text


def test_each_setting_is_read_or_is_said_to_have_no_effect():
    code = "".join(path.read_text("utf-8") for path in PACKAGE.rglob("*.py"))
    # A channel names the settings that stand in for its options.
    channels = {setting for kind in BUILT_IN.values() for setting in kind.defaults.values()}
    read = {*re.findall(r"\.(\w+)", code), *channels}
    idle = {field.name for field in fields(Settings) if field.metadata["doc"].startswith("No effect")}
    assert {field.name for field in fields(Settings)} - read == idle
    assert [name for name in idle if f"`{name}`" not in SWITCHING] == []


def titles(result):
    return [item["title"] for item in json.loads(result.stdout)["items"]]


def test_native_feeds_and_structured_data_can_be_turned_off(run, origin, monkeypatch):
    listed = [
        {"@type": "NewsArticle", "headline": title, "url": f"/news/{slug}", "datePublished": moment}
        for slug, title, moment in STORIES
    ]
    origin.serve(
        "/data", f'<title>News</title><script type="application/ld+json">{json.dumps(listed)}</script>'
    )
    assert len(titles(run("extract SITE/data --no-cache"))) == len(STORIES)
    assert "native_format" in run("extract SITE/feed").stdout
    monkeypatch.setenv("NEWSWORKER_STRUCTURED_DATA", "off")
    monkeypatch.setenv("NEWSWORKER_NATIVE_FEEDS", "off")
    assert "JavaScript" in run("extract SITE/data --no-cache", exits=1).stderr
    assert "native_format" not in run("extract SITE/feed").stdout


def test_cache_dir_holds_specs_and_content_within_their_bounds(run, origin, monkeypatch):
    monkeypatch.setenv("NEWSWORKER_CACHE_DIR", "kept")
    monkeypatch.setenv("NEWSWORKER_CONTENT_CACHE_MAX_ENTRIES", "1")
    monkeypatch.setenv("NEWSWORKER_SPEC_CACHE_MAX_ENTRIES", "1")
    origin.serve("/more", news_page())
    run("extract SITE/news")
    run("extract SITE/more")
    assert {path.name for path in Path("kept").iterdir()} == {"specs", "content"}
    assert run("cache stats").stdout.count(": 1 entries") == 2


def test_watch_interval_is_the_time_between_polls(run, origin, monkeypatch):
    monkeypatch.setenv("NEWSWORKER_WATCH_INTERVAL", "0.3")
    start = time.monotonic()
    run("watch SITE/feed --max-iterations 2")
    assert origin.hits("/feed")[1].at - start > 0.2


def test_delivery_retries_counts_all_attempts_under_one_key(run, origin, monkeypatch):
    monkeypatch.setenv("NEWSWORKER_DELIVERY_RETRIES", "2")
    origin.script("/feed", Reply(rss(stories(1))))
    run("watch SITE/feed --once --webhook SITE/down --backfill all", exits=1)
    first, second = origin.hits("/down")
    assert first.headers["Idempotency-Key"] == second.headers["Idempotency-Key"]
