"""A source's form, and how it is saved when another tab has changed the source meanwhile."""

from __future__ import annotations

from dataclasses import replace
from typing import Self

from pydantic import BaseModel, ValidationError, field_validator

from feedwright.formats.text import one_line
from feedwright.model.errors import InputError
from feedwright.model.secrets import redact
from feedwright.model.source import SourceEntry
from feedwright.settings import Settings
from feedwright.settings.values import parse_seconds
from feedwright.web.pages.choices import lines_of
from feedwright.web.pages.wording import interval_text, label

_LABELS = {"q": "Only stories with", "interval": "Poll every", "channels": "Send new stories to"}


class EditConflictError(InputError):
    code = "edit_conflict"


class SourceForm(BaseModel):
    """As typed, so that a refused form is shown again with nothing lost."""

    url: str = ""
    name: str = ""
    tags: str = ""
    interval: str = ""
    q: str = ""
    include: str = ""
    exclude: str = ""
    channels: list[str] = []
    full_text: bool = False
    ignore_robots: bool = False
    spec: str = ""
    seen: str = ""
    """The other fields, in JSON, as they were when the page was drawn."""

    @field_validator("include", "exclude", "spec")
    @classmethod
    def _with_plain_line_ends(cls, text: str) -> str:
        return text.replace("\r\n", "\n")

    @classmethod
    def of(cls, entry: SourceEntry, settings: Settings) -> Self:
        options = entry.options
        form = cls(
            url=redact(entry.url),
            name=entry.name or "",
            tags=", ".join(entry.tags),
            interval=interval_text(options.interval),
            q=options.query or "",
            include="\n".join(options.include),
            exclude="\n".join(options.exclude),
            channels=list(options.channels),
            full_text=_chosen(options.full_text, settings.full_text),
            ignore_robots=_chosen(options.ignore_robots, not settings.respect_robots),
            spec=options.own_spec or "",
        )
        return form.model_copy(update={"seen": form.model_dump_json(exclude={"seen"})})

    def rebased(self, entry: SourceEntry, settings: Settings) -> tuple[Self, list[str]]:
        """The form of `entry` with what was changed in this one, and the fields that were changed in both."""
        current = self.of(entry, settings)
        try:
            seen = self.model_validate_json(self.seen or current.seen)
        except ValidationError:
            raise InputError("The form did not arrive whole.", "Load the page again.") from None
        mine, theirs = self._changes(seen), current._changes(seen)
        clashes = [name for name in self._changes(current) if name in mine and name in theirs]
        return current.model_copy(update={name: getattr(self, name) for name in mine}), clashes

    def applied_to(self, entry: SourceEntry, settings: Settings) -> SourceEntry:
        form, clashes = self.rebased(entry, settings)
        if clashes:
            current = self.of(entry, settings)
            now = "; ".join(
                f"“{_LABELS.get(name, label(name))}” is now {current._shown(name)}" for name in clashes
            )
            raise EditConflictError(
                f"Nothing is saved, because this source was changed elsewhere: {now}.",
                "What you typed is still below. Save again to use it.",
            )
        before, spec = entry.options, form.spec if form.spec.strip() else None
        is_as_chosen = (spec or "").strip() == (before.chosen_list or "").strip()
        options = replace(
            before,
            interval=_seconds(form.interval),
            query=one_line(form.q) or None,
            include=lines_of(form.include),
            exclude=lines_of(form.exclude),
            channels=tuple(filter(None, form.channels)),
            full_text=_own_choice(form.full_text, before.full_text, settings.full_text),
            ignore_robots=_own_choice(form.ignore_robots, before.ignore_robots, not settings.respect_robots),
            spec=None if is_as_chosen else spec,
            chosen_list=before.chosen_list if is_as_chosen else None,
        )
        tags = tuple(form.tags.split(","))
        return replace(entry, url=form.url.strip(), name=form.name, tags=tags, options=options)

    def _changes(self, other: Self) -> list[str]:
        def essence(value: object) -> object:
            return set(value) if isinstance(value, list) else str(value).strip()

        before = dict(other)
        return [name for name, value in self if name != "seen" and essence(value) != essence(before[name])]

    def _shown(self, name: str) -> str:
        value = getattr(self, name)
        text = one_line(", ".join(value) if isinstance(value, list) else str(value))
        return f"“{text:.80}”" if text else "empty"


def _chosen(own: bool | None, usual: bool) -> bool:
    return usual if own is None else own


def _own_choice(ticked: bool, own: bool | None, usual: bool) -> bool | None:
    """A source that follows the settings goes on doing so until its box says otherwise."""
    return None if own is None and ticked == usual else ticked


def _seconds(typed: str) -> float | None:
    # Whoever types 15 here means minutes or hours, and would flood the site with seconds.
    if (number := typed.strip()).replace(".", "", 1).isdecimal():
        raise InputError("The interval needs a unit.", f"Write {number}m for minutes or {number}h for hours.")
    try:
        return parse_seconds(typed) if number else None
    except ValueError:
        raise InputError("The interval is not valid.", "Write it like 15m, 2h or 1d.") from None
