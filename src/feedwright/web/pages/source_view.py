"""Which sources the list shows, and in what order."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Literal, Self
from unicodedata import combining, normalize
from urllib.parse import unquote

from pydantic import BaseModel, Field, ValidationError

from feedwright.model.secrets import redact
from feedwright.model.source import Source
from feedwright.web.pages.activity import standing_of, title_of

Order = Literal["added", "name", "trouble", "newest", "quietest"]

ORDER_LABELS: dict[Order, str] = {
    "added": "Latest added first",
    "name": "By name",
    "trouble": "Trouble first",
    "newest": "Newest story first",
    "quietest": "Longest quiet first",
}


class SourceView(BaseModel):
    """The list's address. Its forms carry it along, so that they lead back to the same place."""

    q: str = ""
    tag: str = ""
    troubled: bool = False
    paused: bool = False
    sort: Order = "added"
    page: int = Field(default=1, ge=1)

    @classmethod
    def unpacked(cls, packed: str) -> Self:
        try:
            return cls.model_validate_json(packed)
        except ValidationError:
            return cls()

    def packed(self) -> str:
        return self.model_dump_json(exclude_defaults=True)

    def parameters(self, **changes: object) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True) | changes

    def arrange(self, found: Sequence[Source]) -> list[Source]:
        """Those that pass every filter but the tag, in order."""
        words = _folded(self.q).split()
        kept = (
            source
            for source in found
            if (source.paused or not self.paused)
            and (not self.troubled or is_troubled(source))
            and (not words or _mentions(source, words))
        )
        return sorted(kept, key=_ORDERS[self.sort])


def is_troubled(source: Source) -> bool:
    return standing_of(source) not in ("ok", "new", "paused", "waiting")


def _mentions(source: Source, words: list[str]) -> bool:
    # Without its secrets, which could otherwise be guessed letter by letter.
    text = _folded(f"{source.title or ''} {unquote(redact(source.url))}")
    return all(word in text for word in words)


def _folded(text: str) -> str:
    """Without case or accents. The databases fold only ASCII, or each in its own way."""
    return "".join(letter for letter in normalize("NFKD", text.casefold()) if not combining(letter))


def _name(source: Source) -> str:
    return _folded(title_of(source))


def _last_story(source: Source) -> float:
    moment = source.state.last_new_at or source.state.changed_at
    return moment.timestamp() if moment else 0


_ORDERS: dict[Order, Callable[[Source], Any]] = {
    "added": lambda source: -source.id,
    "name": _name,
    "trouble": lambda source: (not is_troubled(source), standing_of(source) == "ok", _name(source)),
    "newest": lambda source: -_last_story(source),
    "quietest": _last_story,
}
