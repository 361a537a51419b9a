import pickle
from dataclasses import dataclass, fields
from typing import Literal

import pytest

from feedwright import Settings, SettingsError
from feedwright.settings import Seconds
from feedwright.settings.values import convert


@pytest.fixture
def config(home):
    path = home / ".feedwright/config.yaml"
    path.parent.mkdir()
    return path


def test_flag_then_variable_then_file_then_default(config, monkeypatch):
    assert Settings.resolve().content_ttl == 3600
    config.write_text("content_ttl: 1")
    assert Settings.resolve().content_ttl == 1
    monkeypatch.setenv("NEWSWORKER_CONTENT_TTL", "2")
    assert Settings.resolve().content_ttl == 2
    monkeypatch.setenv("FEEDWRIGHT_CONTENT_TTL", "3")
    assert Settings.resolve().content_ttl == 3
    assert Settings.resolve(content_ttl=4).content_ttl == 4
    assert Settings().content_ttl == 3600


def test_home_moves_everything(tmp_path, monkeypatch):
    (tmp_path / "config.yaml").write_text("redirect_limit: 9")
    monkeypatch.setenv("FEEDWRIGHT_HOME", str(tmp_path))
    settings = Settings.resolve()
    assert settings.redirect_limit == 9
    assert (settings.cache_path, settings.bridges_path) == (tmp_path / "cache", tmp_path / "bridges")


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("verify_tls", "Off", False),
        ("verify_tls", "", True),
        ("allowed_hosts", "a.test, b.test,", ["a.test", "b.test"]),
        ("allowed_hosts", '["a.test"]', ["a.test"]),
        ("extra_headers", '{"X-A": 1}', {"X-A": "1"}),
        ("content_ttl", "15m", 900),
        ("content_ttl", "1h 30min", 5400),
        ("content_ttl", "2 Hours", 7200),
        ("per_host_delay", " 0.5 ", 0.5),
    ],
)
def test_variables(monkeypatch, name, text, value):
    monkeypatch.setenv(f"FEEDWRIGHT_{name.upper()}", text)
    assert getattr(Settings.resolve(), name) == value


def test_a_newsworker_file_loads_without_a_warning(config, home, caplog):
    config.write_text(
        "cache_dir: ~/.newsworker/cache\nspec_ttl: 0\nproxy: null\nextra_headers: {}\nuse_async: true\n"
        "filtered_text_length: 200\nbridges_dir: ''\nallowed_hosts: []\n"
    )
    assert Settings.resolve().cache_path == home / ".newsworker/cache"
    assert not caplog.text


@pytest.mark.parametrize("name", ["undated_min_items", "undated_min_confidence"])
def test_a_setting_of_another_version_is_passed_over(config, monkeypatch, caplog, name):
    config.write_text(f"{name}: 1\nport: 9000")
    monkeypatch.setenv(f"FEEDWRIGHT_{name.upper()}", "1")
    assert Settings.resolve() == Settings.resolve(**{name: 1}) == Settings(port=9000, **{name: 1})
    assert f"{config}, line 1: there is no setting '{name}'." in caplog.messages
    assert f"There is no setting '{name}'." in caplog.messages


def test_yaml_values_are_taken_as_written(config):
    config.write_text("default_language: no\nUser-Agent: 1.10\nextra_headers: {X-Pin: 0123}\nverify_tls: no")
    settings = Settings.resolve()
    assert (settings.default_language, settings.user_agent) == ("no", "1.10")
    assert (settings.extra_headers, settings.verify_tls) == ({"X-Pin": "0123"}, False)


def test_an_unknown_name_warns_with_the_nearest(config, monkeypatch, caplog):
    config.write_text("# mine\nuser_agnet: x")
    monkeypatch.setenv("FEEDWRIGHT_CONTENT_TLL", "1")
    monkeypatch.setenv("FEEDWRIGHT_MY_OWN_THING", "1")
    Settings.resolve()
    assert caplog.messages == [
        "FEEDWRIGHT_CONTENT_TLL names no setting. Did you mean 'content_ttl'?",
        f"{config}, line 2: there is no setting 'user_agnet'. Did you mean 'user_agent'?",
    ]
    with pytest.raises(SettingsError, match="Did you mean 'user_agent'"):
        Settings(user_agnet="x")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\ncontent_ttl: soon", "line 2: content_ttl cannot take the value 'soon': expected seconds"),
        ("content_ttl: .nan", "expected seconds"),
        ("request_timeout: 0", "at least 0.001"),
        ("redirect_limit: -1", "at least 0"),
        ("redirect_limit: 1.5", "whole number"),
        ("verify_tls: maybe", "true or false"),
        ("default_timezone: Mars/Olympus", "line 1: There is no time zone"),
        ("default_timezone: new york", "Did you mean America/New_York"),
        ("default_language: English", "line 1: 'English' is no language code"),
        ("extra_headers: [hunter2]", "names with values"),
        ("proxy: hunter2: x", "line 1: invalid YAML"),
        ("- a", "holds no settings"),
    ],
)
def test_a_wrong_value_names_its_place_and_no_secret(config, text, message):
    config.write_text(text)
    with pytest.raises(SettingsError, match=message) as caught:
        Settings.resolve()
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("typed", "code"), [("DE", "de"), (" pt_BR ", "pt-BR"), ("zh-Hant", "zh-Hant"), ("", "")]
)
def test_a_language_is_spelled_as_feeds_spell_it(typed, code):
    assert Settings(default_language=typed).default_language == code


def test_a_file_of_nearly_the_right_name_is_not_passed_over_in_silence(config, caplog):
    config.with_suffix(".yml").write_text("port: 9000")
    assert Settings.resolve().port == 8787
    assert "config.yml is not read. Rename it to config.yaml." in caplog.text


def test_a_named_file_must_exist():
    with pytest.raises(SettingsError, match=r"missing\.yaml: No such file"):
        Settings.resolve("missing.yaml")


def test_secrets_and_copies():
    settings = Settings(proxy="http://a:hunter2@p", extra_headers={"X-Key": "hunter3", "Accept": "text/html"})
    assert "hunter" not in repr(settings)
    assert settings.secrets() == ["http://a:hunter2@p", "hunter3"]
    assert pickle.loads(pickle.dumps(settings)) == settings
    assert settings.replace(content_ttl="1m").replace(content_ttl=None) == settings


def test_every_setting_is_documented_and_accepts_its_own_default():
    assert all(field.metadata["doc"] for field in fields(Settings))
    assert Settings(**vars(Settings())) == Settings()


@dataclass
class Plan:
    kind: Literal["daily", "hourly"]
    pause: Seconds | None = None


def test_nested_types():
    assert convert({"a": {"kind": "Daily", "pause": "2m"}}, dict[str, Plan]) == {"a": Plan("daily", 120)}
    for wrong, message in (
        ({}, "'kind' is missing"),
        ({"kidn": 1}, "mean 'kind'"),
        ({"kind": 1}, "one of daily"),
    ):
        with pytest.raises(ValueError, match=f"under 'a', .*{message}"):
            convert({"a": wrong}, dict[str, Plan])
