"""The root of every error that Feedwright raises on purpose, and the kinds that all layers share."""

from __future__ import annotations

from typing import ClassVar


class FeedwrightError(Exception):
    """A failure with a stable `code`, its cause in `message`, and what to try next in `hint`."""

    code: ClassVar[str] = "error"
    remedy: ClassVar[str] = ""
    """What to try, for someone who has only a screen: it names no flag, setting or command."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message} {self.hint}".strip()


class InputError(FeedwrightError):
    """An argument or a file from the user is wrong."""

    code = "bad_input"


class SettingsError(InputError):
    code = "bad_settings"


class MissingExtraError(FeedwrightError):
    code = "missing_extra"

    @classmethod
    def for_feature(cls, feature: str, extra: str) -> MissingExtraError:
        return cls(
            f"{feature} needs the '{extra}' extra.",
            f"In Feedwright's checkout, run: pip install '.[{extra}]'",
        )


class ContentError(FeedwrightError):
    """The bytes arrived, but they are no page or feed that can be read."""

    code = "unreadable_content"


class TooHeavyError(ContentError):
    """Reading it would take, or took, more time or memory than one page may."""

    code = "too_heavy"
    remedy = "Use a shorter page of the site, or its feed."
