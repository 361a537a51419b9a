"""The root of every error that Feedwright raises on purpose, and the kinds that all layers share."""

from __future__ import annotations

import re
from typing import ClassVar

# A flag, a setting or variable, or a command.
_TERMINAL_WORDS = re.compile(
    r"(?<!\S)--[a-z]|\b[a-zA-Z]+_[a-zA-Z_]+\b|\bsetting\b|\b(?:feedwright|pip) [a-z]"
)


class FeedwrightError(Exception):
    """A failure with a stable `code`, its cause in `message`, and what to try next in `hint`."""

    code: ClassVar[str] = "error"
    plain_hint: str = ""
    """Stands in for a hint that needs a terminal or the settings file. See `remedy`."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint

    @property
    def remedy(self) -> str:
        """What to try, for someone who has only a screen. It never names a flag, a setting or a command."""
        return self.hint if self.hint and not _TERMINAL_WORDS.search(self.hint) else self.plain_hint

    def __str__(self) -> str:
        return f"{self.message} {self.hint}".strip()


class InputError(FeedwrightError):
    """An argument or a file from the user is wrong."""

    code = "bad_input"


class SettingsError(InputError):
    code = "bad_settings"
    plain_hint = "Whoever runs Feedwright has to correct its configuration."


class MissingExtraError(FeedwrightError):
    code = "missing_extra"
    plain_hint = "Whoever runs Feedwright can install it."

    @classmethod
    def for_feature(cls, feature: str, extra: str) -> MissingExtraError:
        return cls(
            f"{feature} needs the '{extra}' extra.",
            f"In Feedwright's checkout, run: pip install '.[{extra}]'",
        )


class ContentError(FeedwrightError):
    """The bytes arrived, but they are no page or feed that can be read."""

    code = "unreadable_content"
    plain_hint = "Check that the address shows the stories in a browser, or try the site's feed."


class TooHeavyError(ContentError):
    """Reading it would take, or took, more time or memory than one page may."""

    code = "too_heavy"
    plain_hint = "Use a shorter page of the site, or its feed."
