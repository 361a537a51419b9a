"""`Settings`: one dataclass per area, joined and checked, from variables and a YAML file."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Container, Mapping
from dataclasses import Field, dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self, get_type_hints

from feedwright.model.errors import InputError, SettingsError
from feedwright.model.userfiles import read_yaml
from feedwright.settings.articles import ArticleSettings
from feedwright.settings.channels import ChannelSettings
from feedwright.settings.fetching import BrowserSettings, FetchSettings
from feedwright.settings.folders import FolderSettings, expand_path
from feedwright.settings.language_model import LanguageModelSettings
from feedwright.settings.reading import ReadSettings, find_zone, language_code
from feedwright.settings.server import ServerSettings
from feedwright.settings.spiders import spider_settings
from feedwright.settings.values import Seconds, convert, setting, suggest
from feedwright.settings.watching import WatchSettings

log = logging.getLogger(__name__)

_PREFIX = "FEEDWRIGHT_"
_NEWSWORKER_PREFIX = "NEWSWORKER_"
_FILE_NAME = "config.yaml"
_NEAR_NAMES = ("config.yml", "config.yaml.txt", "settings.yaml", "settings.yml")
# A spider and a config.json are settings files too.
_OTHER_KEYS = ("settings", "sources", "name", "source_url", "allowed_domains", "start_urls", "rules")
_SECRET_KEY = re.compile("auth|cookie|key|password|secret|token|url", re.IGNORECASE)
# An unknown name that is this much like a setting's is taken for a slip of the finger.
_TYPO_LIKENESS = 0.85
# Many settings share a word, so a name must have more than that in common to be suggested.
_HINT_LIKENESS = 0.7


class _Given(NamedTuple):
    value: object
    place: str = ""
    """Where the user wrote it, for error messages."""


@dataclass(frozen=True, kw_only=True, init=False)
class Settings(
    LanguageModelSettings,
    ChannelSettings,
    WatchSettings,
    ServerSettings,
    BrowserSettings,
    ArticleSettings,
    ReadSettings,
    FetchSettings,
    FolderSettings,
):
    """Immutable settings. `Settings(**values)` reads nothing else; `resolve` reads the file and variables.

    A value may be text, as in a variable: `Settings(content_ttl="15m")`. None means the default.
    A misspelt name is an error. Any other unknown name may be another version's, and is only warned of.
    """

    def __init__(self, **values: Any) -> None:
        checked = _check_all({name: _Given(value) for name, value in values.items()})
        for name in _declared():
            object.__setattr__(self, name, checked[name] if name in checked else _default(name))
        # Each area may check its own fields together.
        for area in Settings.__bases__:
            if check := vars(area).get("__post_init__"):
                check(self)

    @classmethod
    def resolve(cls, path: str | os.PathLike[str] | None = None, **overrides: Any) -> Self:
        """Settings from `overrides`, then variables, then the YAML file, then the defaults.

        The file is `path`, else $FEEDWRIGHT_CONFIG, else config.yaml in `home` if there is one.
        """
        given = _from_environment()
        given |= {name: _Given(value) for name, value in overrides.items() if value is not None}
        path = path or os.environ.get("FEEDWRIGHT_CONFIG")
        if not path:
            path = _file_in(expand_path(_check("home", given.get("home", _Given(None)))))
        if path:
            given = _from_file(expand_path(path)) | given
        return cls(**_check_all(given))

    def replace(self, **changes: Any) -> Self:
        changed = {name: value for name, value in vars(self).items() if value != _default(name)}
        return type(self)(**changed | changes)

    def secrets(self) -> list[str]:
        """The text of every secret that is set, for masking."""
        secret_names = [name for name, field in _declared().items() if field.metadata.get("secret")]
        return _texts([getattr(self, name) for name in secret_names])


def under_spider(settings: Settings, path: str, but: Container[str] = ()) -> Settings:
    """`settings` with those of a spider file on top."""
    document = read_yaml(path, "spider")
    found = spider_settings(document) if isinstance(document.data, dict) else ()
    own = _check_all({name: _Given(value, place) for name, value, place in found if name not in but})
    return settings.replace(**own | {"extractors": {**settings.extractors, **own.get("extractors", {})}})


def _from_environment() -> dict[str, _Given]:
    names, given = _declared(), {}
    for prefix in (_NEWSWORKER_PREFIX, _PREFIX):
        for name in names:
            if (variable := prefix + name.upper()) in os.environ:
                given[name] = _Given(os.environ[variable].strip(), variable)
    known = {_PREFIX + name.upper() for name in names}
    for variable in os.environ:
        # Only near misses: users also keep their own secrets, and Kubernetes its ports, under this prefix.
        if variable.startswith(_PREFIX) and variable not in known and variable != f"{_PREFIX}CONFIG":
            nearest = suggest(variable.removeprefix(_PREFIX).lower(), names, likeness=_TYPO_LIKENESS)
            if nearest:
                log.warning("%s names no setting.%s", variable, nearest)
    return given


def _file_in(home: Path) -> Path | None:
    """The settings file, if `home` has one."""
    # Path.is_file raises if home is closed.
    found = next(filter(os.path.isfile, (home / name for name in (_FILE_NAME, *_NEAR_NAMES))), None)
    if found and found.name != _FILE_NAME:
        log.warning("%s is not read. Rename it to %s.", found, _FILE_NAME)
        return None
    return found


def _from_file(path: Path) -> dict[str, _Given]:
    try:
        document = read_yaml(path, "settings file")
    except InputError as error:
        raise SettingsError(error.message, error.hint) from error
    if document.data is None:
        return {}
    if not isinstance(document.data, dict):
        raise SettingsError(f"{path} holds no settings.", "Write one 'name: value' on each line.")
    names = _declared()
    given = {name: _Given(value, place) for name, value, place in spider_settings(document)}
    for key, value in document.data.items():
        name = str(key).strip().lower().replace("-", "_")
        if name in names:
            written = None if value is None else document.spelling(key)
            given[name] = _Given(value if written is None else written, document.place(key))
        elif name not in _OTHER_KEYS:
            log.warning(
                "%s: there is no setting '%s'.%s",
                document.place(key),
                key,
                suggest(name, names, _HINT_LIKENESS),
            )
    return given


@cache
def _declared() -> dict[str, Field[Any]]:
    return {field.name: field for field in fields(Settings)}


@cache
def _kinds() -> dict[str, Any]:
    return get_type_hints(Settings, include_extras=True)


def _default(name: str) -> Any:
    field = _declared()[name]
    return field.default_factory() if callable(field.default_factory) else field.default


def _check_all(given: Mapping[str, _Given]) -> dict[str, Any]:
    for name in sorted(given.keys() - _declared().keys()):
        if nearest := suggest(name, _declared(), _TYPO_LIKENESS):
            raise SettingsError(f"There is no setting '{name}'.{nearest}")
        log.warning("There is no setting '%s'.%s", name, suggest(name, _declared(), _HINT_LIKENESS))
    return {name: _check(name, value) for name, value in given.items() if name in _declared()}


def _check(name: str, given: _Given) -> Any:
    field = _declared()[name]
    if given.value is None or (given.value == "" and _kinds()[name] is not str):
        return _default(name)
    place = f"{given.place}: " if given.place else ""
    try:
        value = convert(given.value, _kinds()[name])
        if isinstance(value, int | float) and value < field.metadata.get("minimum", 0):
            raise ValueError(f"expected at least {field.metadata.get('minimum', 0):g}")
        if name == "default_timezone":
            find_zone(value)
        elif name == "default_language":
            value = language_code(value)
    except SettingsError as error:
        raise SettingsError(place + error.message, error.hint) from None
    except ValueError as fault:
        shown = "" if field.metadata.get("secret") else f" {given.value!r:.80}"
        raise SettingsError(
            f"{place}{name} cannot take the value{shown}: {fault}".rstrip(".") + "."
        ) from None
    return value


def _texts(value: object) -> list[str]:
    if isinstance(value, dict):
        # A map also holds plain words, such as a channel's type, which messages must be able to say.
        value = [v for key, v in value.items() if isinstance(v, dict) or _SECRET_KEY.search(str(key))]
    if isinstance(value, list | tuple):
        return [text for member in value for text in _texts(member)]
    return [value] if isinstance(value, str) and value else []


__all__ = ["Seconds", "Settings", "setting"]
