import json

import jsonschema
import pytest
import yaml

from tests.support.news import titles
from tests.support.stories import rss, stories
from tests.support.town import NOTICES, SPEC, extracted, headline, headlines, output, run, town_page

MAINTENANCE = "<title>Down for maintenance</title><h1>Maintenance</h1><p>We will be back within the hour.</p>"


@pytest.fixture
def url(origin, monkeypatch):
    monkeypatch.setenv("FEEDWRIGHT_CONTENT_TTL", "0")
    return origin.serve("/news", town_page())


@pytest.fixture
def bridges(home):
    folder = home / ".feedwright" / "bridges"
    folder.mkdir(parents=True)
    return folder


def learned_specs():
    return len(run("cache", "list", "--specs").stdout.splitlines())


def test_the_spec_from_analyze_is_valid_and_gives_the_same_items(url, tmp_path):
    path = tmp_path / "spec.yaml"
    assert run("analyze", url, "-o", path).exit_code == 0
    assert run("spec", "validate", path).stdout == f"{path}: a valid spec\n"
    jsonschema.validate(yaml.safe_load(path.read_text()), output("spec", "schema"))
    by_spec = output("extract", url, "--spec", path)
    assert by_spec["provenance"]["strategy"] == "spec"
    assert by_spec["items"] == output("extract", url)["items"]


@pytest.mark.parametrize(
    "flags", [("--example", NOTICES[2]), ("--link-pattern", "/notices/"), ("--selector", "aside li")]
)
def test_teaching_picks_another_list_and_analyze_keeps_it(url, tmp_path, flags):
    assert extracted(url, *flags) == NOTICES
    run("analyze", url, *flags, "-o", tmp_path / "spec.yaml")
    assert extracted(url, "-s", tmp_path / "spec.yaml") == NOTICES
    assert extracted(url) == headlines(range(6))


def test_an_example_goes_on_working_after_it_has_left_the_page(url, origin):
    extracted(url, "--example", NOTICES[0])
    later = [f"Notice about the {thing} in the old town" for thing in ("dam", "mill", "canal")]
    origin.serve("/news", town_page(notices=later))
    assert extracted(url, "--example", NOTICES[0]) == later
    result = run("extract", url, "--example", NOTICES[0], "--no-cache")
    assert (result.exit_code, result.stdout) == (1, "")
    assert NOTICES[0] in result.stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--example", " "), "--example is empty"),
        (("--link-pattern", "("), "not valid"),
        (("--selector", "li["), "li["),
        (("--selector", "li", "--spec", "x.yaml"), "does not go with"),
        (("--spec", "missing.yaml"), "Cannot read the spec missing.yaml"),
    ],
)
def test_wrong_teaching_names_its_cause(url, flags, cause):
    result = run("extract", url, *flags)
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("body", "cause"), [(MAINTENANCE, "No list of stories"), (rss(stories(1, 2)), "is a feed already")]
)
def test_analyze_writes_nothing_where_there_is_no_listing(origin, tmp_path, body, cause):
    result = run("analyze", origin.serve("/", body), "-o", tmp_path / "spec.yaml")
    assert (result.exit_code, (tmp_path / "spec.yaml").exists()) == (1, False)
    assert cause in result.stderr


def test_validate_checks_every_file_and_names_the_line_and_key(bridges):
    (bridges / "a.yaml").write_text(SPEC.replace("source: content", "source: contents"))
    (bridges / "b.yml").write_text(f"match: {{host: town.example}}\n{SPEC}")
    result = run("spec", "validate", bridges)
    assert result.exit_code == 1
    assert "a.yaml, line 5" in result.stderr
    assert "fields.title.source" in result.stderr
    assert "b.yml: a valid bridge for town.example" in result.stdout


def test_a_redesign_is_noticed_once_and_ids_stay(url, origin):
    before = output("extract", url)
    origin.serve("/news", MAINTENANCE)
    assert extracted(url) == extracted(url, "--refresh") == []
    origin.serve(
        "/news", town_page(card="div", heading="h4").replace('"story"', '"teaser"').replace("main>", "div>")
    )
    after = output("extract", url)
    assert [item["unique_id"] for item in after["items"]] == [item["unique_id"] for item in before["items"]]
    assert "learned again" in " ".join(after["provenance"]["warnings"])
    assert output("extract", url)["provenance"]["warnings"] == []


def test_learned_specs_obey_the_cache_settings(url, origin, monkeypatch):
    extracted(url, "--no-cache")
    assert learned_specs() == 0
    monkeypatch.setenv("FEEDWRIGHT_SPEC_CACHE_MAX_ENTRIES", "2")
    for path in ("/a", "/b", "/c"):
        extracted(origin.serve(path, town_page()))
    assert learned_specs() == 2


def test_a_users_spec_that_no_longer_fits_is_kept_and_a_repair_is_offered(url, tmp_path):
    path = tmp_path / "spec.yaml"
    path.write_text(text := SPEC.replace("aside li", "div.gone"))
    assert output("extract", url, "-s", path)["provenance"]["warnings"]
    assert path.read_text() == text
    path.write_text(output("explain", url, "-s", path, "-f", "json")["repair_yaml"])
    assert extracted(url, "-s", path) == headlines(range(6))


def test_the_first_bridge_that_matches_wins_and_a_broken_one_is_skipped(url, bridges):
    (bridges / "0.yaml").write_text("match: [")
    (bridges / "1.yaml").write_text(
        f"match: {{host: 127.0.0.1, path: /sport*}}\n{SPEC}".replace("Town", "No")
    )
    (bridges / "2.yaml").write_text(f"match: {{host: 127.0.0.1}}\n{SPEC}")
    (bridges / "3.yaml").write_text(f"match: {{host: 127.0.0.1}}\n{SPEC}".replace("Town", "No"))
    result = run("extract", url)
    feed = json.loads(result.stdout)
    assert (feed["title"], titles(feed), feed["provenance"]["strategy"]) == (
        "Town notices",
        NOTICES,
        "bridge",
    )
    assert "0.yaml, line 1" in result.stderr


def test_a_bridge_yields_to_a_native_feed_a_lesson_and_analyze(url, origin, bridges):
    (bridges / "town.yaml").write_text(f"match: {{host: 127.0.0.1}}\n{SPEC}")
    assert extracted(origin.serve("/feed", rss(stories(1)))) == ["Harbour story number 1"]
    assert extracted(url, "--example", headline(2)) == headlines(range(6))
    assert "aside" not in run("analyze", url).stdout
