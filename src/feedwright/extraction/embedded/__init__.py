"""Stories that a page gives as data: JSON-LD, microdata, microformats, embedded state, or a JSON response."""

from feedwright.extraction.embedded.facts import facts_by_link
from feedwright.extraction.embedded.lists import (
    data_lists,
    json_lists,
    read_page_recipe,
    read_response_recipe,
)
from feedwright.extraction.embedded.recipe import DataList, JsonRecipe

__all__ = [
    "DataList",
    "JsonRecipe",
    "data_lists",
    "facts_by_link",
    "json_lists",
    "read_page_recipe",
    "read_response_recipe",
]
