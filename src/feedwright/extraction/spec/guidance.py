"""What a reading is told besides the bytes. All of it is plain data, so it can go to another process."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from feedwright.extraction.spec.memory import Memory
    from feedwright.extraction.spec.model import Spec


@dataclass(frozen=True, slots=True, kw_only=True)
class Hint:
    """How a user points at the right list. It is false where it says nothing."""

    examples: tuple[str, ...] = ()
    """Headlines, or parts or addresses of them."""
    link_pattern: str | None = None
    selector: str | None = None
    group: int | None = None
    """A position in `Analysis.choice.ranked` of the same page, from 0."""

    def __bool__(self) -> bool:
        return bool(self.examples or self.link_pattern or self.selector or self.group is not None)


@dataclass(frozen=True, slots=True, kw_only=True)
class Guidance:
    """The first that is given decides: lesson, spec, a native feed, bridge, memory."""

    hint: Hint | None = None
    spec: Spec | None = None
    bridge: Spec | None = None
    memory: Memory | None = None
    """What `Extraction.memory` was at the last reading of this address."""
    learn: bool = False
    """Fill `Extraction.memory` even where there is no memory yet."""

    def __bool__(self) -> bool:
        return bool(self.hint or self.spec or self.bridge or self.memory or self.learn)
