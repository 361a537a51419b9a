"""Accuracy on the labelled listings, by their own scorer, and how far `confidence` can be trusted.

Only figures for a whole split are printed, so that no `check` page is ever singled out.
"""

from __future__ import annotations

import argparse
import gzip
import json
import sys
from pathlib import Path

import feedwright

LISTINGS = Path(__file__).resolve().parents[2] / "shared" / "listings"
sys.dont_write_bytecode = True
sys.path.append(str(LISTINGS))
import score  # noqa: E402

# The models were fitted to these pages, so the floors only guard against breakage.
# `scripts/fit_listing_model.py` prints the figures for unseen sites.
_EVERYWHERE = {"f1": 0.98, "titles": 0.99, "dates": 0.99, "next": 0.98, "quiet": 0.99}
FLOORS = {
    "tune": _EVERYWHERE | {"right": 0.97},
    "extra": _EVERYWHERE | {"right": 0.98, "teasers": 0.85, "images": 0.93, "authors": 0.95},
}
CEILINGS = {"unasked": 0.03, "crashes": 0}
SURE = 0.8


def run(split: str) -> tuple[list[score.Result], list[float]]:
    results, confidences = [], []

    def extract(*args, **options):
        confidences.append(0.0)
        feed = feedwright.extract(*args, **options)
        confidences[-1] = feed["provenance"]["confidence"]
        return feed

    for path in sorted((LISTINGS / "labels").glob("*.json")):
        labels = json.loads(path.read_bytes())
        if labels["split"] == split:
            page = gzip.decompress((LISTINGS / "pages" / f"{path.stem}.html.gz").read_bytes())
            results.append(score.run(path.stem, labels, page, extract))
    return results, confidences


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail on a crash, or below the floors")
    parser.add_argument("--publish", action="store_true", help="score the held-out `check` pages instead")
    args = parser.parse_args()
    faults = []
    for split, floors in ({"check": {}} if args.publish else FLOORS).items():
        results, confidences = run(split)
        figures = score.summary(results)
        print(split, json.dumps(figures))
        for name, sure in ((f"{SURE} or more", True), (f"below {SURE}", False)):
            pairs = zip(results, confidences, strict=True)
            rights = [
                result.right for result, level in pairs if result.labels["items"] and (level >= SURE) == sure
            ]
            print(f"  confidence {name}: {sum(rights)} of {len(rights)} right")
        faults += [
            f"{split} {name} is below {floor}" for name, floor in floors.items() if figures[name] < floor
        ]
        faults += [
            f"{split} {name} is above {most}" for name, most in CEILINGS.items() if figures[name] > most
        ]
    print(*faults, sep="\n", end="\n" * bool(faults))
    return int(args.check and bool(faults))


if __name__ == "__main__":
    sys.exit(main())
