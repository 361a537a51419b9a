"""Small inputs that each show one fault. `pubdate` is a prefix of the UTC time, and null means none."""

import json
from datetime import datetime
from pathlib import Path

import pytest

import feedwright

FOLDER = Path(__file__).parent
NAMES = sorted(path.name.removesuffix(".expect.json") for path in FOLDER.glob("*.expect.json"))


def comparable(item, wanted):
    found = {key: item.get(key) for key in wanted}
    if found.get("pubdate") and wanted["pubdate"]:
        found["pubdate"] = found["pubdate"].isoformat()[: len(wanted["pubdate"])]
    return found


@pytest.mark.parametrize("name", NAMES)
def test_case(name):
    case = json.loads((FOLDER / f"{name}.expect.json").read_bytes())
    content = (FOLDER / case["file"]).read_bytes()

    items = feedwright.extract(content, case["url"], now=datetime.fromisoformat(case["now"]))["items"]

    assert len(items) == len(case["items"]), case["why"]
    assert list(map(comparable, items, case["items"])) == case["items"], case["why"]
    assert len({item["unique_id"] for item in items}) == len(items)
