"""What is kept of a good reading, to check the next one against and to keep its ids."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from feedwright.extraction.spec.files import spec_from_data, spec_to_data
from feedwright.extraction.spec.model import Field, Spec, SpecError
from feedwright.model.feed import Feed, Item

_HOST_PREFIX = re.compile(r"^https?://(?:www\.)?")
_CLOSING_SLASH = re.compile(r"/+(?=[?#]|$)")


class Known(NamedTuple):
    id: str
    link: str
    title: str
    day: str
    """In ISO form, or empty."""

    @classmethod
    def of(cls, item: Item) -> Known:
        day = item["pubdate"].date().isoformat() if item["pubdate"] else ""
        return cls(item["unique_id"], item["link"], item["title"], day)

    def traits(self) -> Iterator[tuple[str, ...]]:
        """What may still tell the story after a redesign, surest first."""
        address = _CLOSING_SLASH.sub("", _HOST_PREFIX.sub("", self.link))
        path = re.split("[?#]", address)[0].partition("/")[2]
        yield address, self.title, self.day
        # Without a day, a like headline under another address may well be the next of a series.
        if self.day:
            yield path.rpartition("/")[2].partition(".")[0], self.title.casefold(), self.day, "moved"


class Corrected(NamedTuple):
    """A field that the user had read from another part of the cards."""

    field: Field
    values: dict[str, int]
    """By each story's link, a checksum of what the field gave. Empty while the page has no such part."""


@dataclass(frozen=True, slots=True)
class Memory:
    spec: Spec
    stories: tuple[Known, ...]
    layout: int | None = None
    """Of the groups among which the ranking chose these stories, if it did."""
    confidence: float = 0.0
    corrections: dict[str, Corrected] | None = None
    """By the field's name. None where none were looked for."""

    @classmethod
    def of(
        cls, spec: Spec, feed: Feed, layout: int | None, corrections: dict[str, Corrected] | None
    ) -> Memory:
        stories = tuple(map(Known.of, feed["items"]))
        return cls(spec, stories, layout, feed["provenance"]["confidence"], corrections)

    def keep_ids(self, items: list[Item]) -> None:
        """Gives a known story its old id where a change of the page's form would give it a new one."""
        current, known = {item["unique_id"] for item in items}, {story.id for story in self.stories}
        gone = [
            (trait, story) for story in self.stories if story.id not in current for trait in story.traits()
        ]
        new = [(item, Known.of(item)) for item in items if item["unique_id"] not in known]
        uses = Counter(trait for trait, _ in gone), Counter(trait for _, own in new for trait in own.traits())
        by_trait = dict(gone)
        for item, own in new:
            for trait in own.traits():
                story = by_trait.get(trait)
                if story and uses[0][trait] == uses[1][trait] == 1 and story.id not in current:
                    item["unique_id"] = story.id
                    current.add(story.id)
                    break

    def to_json(self) -> str:
        data: dict[str, object] = {
            "spec": spec_to_data(self.spec),
            "stories": self.stories,
            "layout": self.layout,
            "confidence": self.confidence,
        }
        if self.corrections is not None:
            data["corrections"] = [
                (name, field.selector, field.source, field.place, values)
                for name, (field, values) in self.corrections.items()
            ]
        return json.dumps(data)

    @classmethod
    def from_json(cls, text: str | bytes) -> Memory | None:
        """None where the text is damaged or of another version, so that the page is learned anew."""
        try:
            data = json.loads(text)
            stories = tuple(Known(*map(str, each)) for each in data["stories"])
            corrections = {
                name: Corrected(Field(selector, source, place), dict(values))
                for name, selector, source, place, values in data.get("corrections", ())
            }
            return cls(
                spec_from_data(data["spec"]),
                stories,
                data.get("layout"),
                float(data.get("confidence", 0)),
                corrections if "corrections" in data else None,
            )
        except (ValueError, KeyError, TypeError, SpecError):
            return None
