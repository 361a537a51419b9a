import pytest

from feedwright.model import fetch_errors
from feedwright.model.errors import InputError, MissingExtraError
from feedwright.model.fetch_errors import HostBusyError, StatusError

KINDS = [*fetch_errors.FetchError.__subclasses__(), *fetch_errors.ObstacleError.__subclasses__()]
ERRORS = [kind("It failed.") for kind in KINDS] + [StatusError.of("", n, None) for n in (401, 403, 404, 429)]


@pytest.mark.parametrize("error", [*ERRORS, MissingExtraError.for_feature("Rendering", "browser")])
def test_every_failed_fetch_has_a_remedy_in_plain_words(error):
    assert error.remedy
    assert not any(word in error.remedy for word in ("--", "_", "setting", "feedwright ", "pip "))


def test_a_hint_in_plain_words_is_the_remedy():
    assert InputError("No zone.", "Did you mean Europe/Paris?").remedy == "Did you mean Europe/Paris?"


@pytest.mark.parametrize(
    "hint", ["Add --unheard-of.", "Raise max_host_wait.", "Run: feedwright outbox retry"]
)
def test_a_hint_for_the_terminal_never_reaches_a_screen(hint):
    assert InputError("It failed.", hint).remedy == ""


def test_a_pause_that_a_host_asks_for_is_a_wait():
    waits = [StatusError.of("", 429, 60), StatusError.of("", 503, 60), HostBusyError("", retry_after=60)]
    failures = [StatusError.of("", 429, None), StatusError.of("", 503, None), StatusError.of("", 404, 60)]

    assert [error.is_wait for error in waits + failures] == [True] * 3 + [False] * 3
