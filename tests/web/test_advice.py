import pytest

from feedwright.model import fetch_errors
from feedwright.model.advice import without_flags

KINDS = [*fetch_errors.FetchError.__subclasses__(), *fetch_errors.ObstacleError.__subclasses__()]
HINTS = [kind.advice for kind in KINDS] + [fetch_errors.StatusError.of("", n, None).hint for n in (401, 403)]


@pytest.mark.parametrize("hint", [hint for hint in HINTS if " --" in hint])
def test_every_flag_of_a_failed_fetch_has_other_words(hint):
    assert "--" not in without_flags(hint)
    assert without_flags(hint) not in hint


def test_other_sentences_and_whole_commands_stay():
    hint = "It has moved. Add --unheard-of. Run: feedwright outbox retry --to NAME"

    assert without_flags(hint) == "It has moved. Run: feedwright outbox retry --to NAME"
