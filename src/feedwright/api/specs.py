"""A spec, as the library hands it out."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from feedwright.extraction.spec import Spec, dump_spec, load_spec, parse_spec, spec_from_data, spec_to_data
from feedwright.model.errors import InputError
from feedwright.model.userfiles import FilePath, write_atomically


@dataclass(frozen=True, slots=True, repr=False)
class FeedSpec:
    """Where a page keeps its stories. Always valid: a wrong one raises `SpecError` with the key at fault."""

    _spec: Spec

    @classmethod
    def load(cls, path: FilePath) -> FeedSpec:
        return cls(load_spec(path))

    @classmethod
    def from_yaml(cls, text: str) -> FeedSpec:
        return cls(parse_spec(text))

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> FeedSpec:
        return cls(spec_from_data(dict(data)))

    def save(self, path: FilePath) -> None:
        write_atomically(path, self.to_yaml())

    def to_yaml(self) -> str:
        return dump_spec(self._spec)

    def to_dict(self) -> dict[str, Any]:
        return spec_to_data(self._spec)

    def __repr__(self) -> str:
        return f"FeedSpec.from_dict({self.to_dict()!r})"


def unwrapped(spec: FeedSpec | Mapping[str, Any]) -> Spec:
    if isinstance(spec, Mapping):
        spec = FeedSpec.from_dict(spec)
    if not isinstance(spec, FeedSpec):
        raise InputError(
            f"A spec must be a FeedSpec or a dict, not {type(spec).__name__}.",
            "Make one with FeedSpec.load(path) or FeedSpec.from_yaml(text).",
        )
    return spec._spec
