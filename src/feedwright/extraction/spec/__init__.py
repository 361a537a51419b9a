"""Specs and bridges: their file format, and how they are derived, applied, remembered and healed."""

from feedwright.extraction.spec.bridges import (
    Bridge,
    bridge_files,
    load_bridge,
    parse_bridge,
    parse_spec_or_bridge,
)
from feedwright.extraction.spec.files import (
    dump_spec,
    load_spec,
    parse_spec,
    schema_text,
    spec_from_data,
    spec_to_data,
)
from feedwright.extraction.spec.memory import Memory
from feedwright.extraction.spec.model import Hint, NoListingError, Spec, SpecError

__all__ = [
    "Bridge",
    "Hint",
    "Memory",
    "NoListingError",
    "Spec",
    "SpecError",
    "bridge_files",
    "dump_spec",
    "load_bridge",
    "load_spec",
    "parse_bridge",
    "parse_spec",
    "parse_spec_or_bridge",
    "schema_text",
    "spec_from_data",
    "spec_to_data",
]
