"""Fit every listing model, print end-to-end figures under cross-validation by site, and write weights.json.

Each page is read by `feedwright.extract` with models that saw nothing of its site, and judged by the shared
scorer. Needs the `fit` dependency group.
"""

from __future__ import annotations

import argparse
import gc
import json
import pickle
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock
from zlib import crc32

from listing_corpus import Example, Sample, articles, listings, score
from listing_fields import Question, field_questions
from listing_training import RECIPES, Table
from listing_variants import variants
from threadpoolctl import threadpool_limits

import feedwright
from feedwright.extraction.listing.analysis import IS_LISTING
from feedwright.extraction.listing.entries import Entries, link_entries
from feedwright.extraction.listing.features import measure_relation
from feedwright.extraction.listing.models import WEIGHTS_FILE, Model, Models
from feedwright.extraction.listing.ranking import HOPELESS, Choice, join, judge_stories, measure_doubt, rank
from feedwright.extraction.listing.readings import Reading, find_readings

FOLDS = 5
SURE = 0.8
# New sites fail about three times as often as those whose pages the features were chosen on.
UNSEEN_FAILURES = 3
FIELDS = ("title", "date", "teaser", "picture", "author")
# How much a page of each variant counts, for the choice of list and for the fields.
WEIGHTS = {
    "original": (1.0, 1.0),
    "anonymous": (0.5, 0.4),
    "undated": (0.3, 0),
    "uneven": (0.4, 0),
    "short": (0.4, 0),
    "unnamed": (0.3, 0.3),
    "home": (0.3, 0),
    "empty": (0.15, 0),
    "article": (0.2, 0),
    "cards": (0.04, 0.08),
    "lines": (0.08, 0.13),
    "table": (0.07, 0.13),
    "notices": (0.13, 0.13),
    "front": (0.13, 0),
    "essays": (0.08, 0),
    "blocks": (0.10, 0.08),
    "entries": (0.13, 0.08),
    "data": (0.13, 0),
    "story": (0.08, 0),
    "text": (0.08, 0),
    "form": (0.13, 0),
    "hub": (0.07, 0),
    "submissions": (0.3, 0),
}


class Fitting:
    """Holds each model once for every fold, and last as fitted to all sites."""

    def __init__(self, samples: list[Sample], seed: int) -> None:
        self.folds = {sample.site: crc32(f"{sample.site}{seed}".encode()) % FOLDS for sample in samples}
        self.fitted: dict[str, list[dict[str, float]]] = {}
        self._models: dict[tuple[str, int], Model] = {}

    def fit(self, name: str, questions: list[Question]) -> None:
        table = Table(questions, RECIPES[name])
        held_out = [{site for site, own in self.folds.items() if own == fold} for fold in range(FOLDS + 1)]
        self.fitted[name] = [table.fit(sites) for sites in held_out]

    def model(self, name: str, sample: Sample) -> Model:
        """One that has seen nothing of the sample's site."""
        key = name, self.folds[sample.site]
        if key not in self._models:
            self._models[key] = Model.of(self.fitted[name][key[1]])
        return self._models[key]

    def write(self) -> None:
        shipped = {name: own[-1] for name, own in self.fitted.items()}
        WEIGHTS_FILE.write_text(json.dumps(shipped, indent=1) + "\n")


def yes_or_no(example: Example, features: dict[str, float], is_right: bool, weight: float = 1) -> Question:
    return Question(example.sample.site, [features], [is_right], weight * WEIGHTS[example.sample.variant][0])


def story_questions(example: Example) -> Iterator[Question]:
    """The stories in a sidebar are stories too. A page with no listing does not say which of its links are."""
    for group in example.groups if example.wanted or example.sample.variant == "hub" else ():
        links = example.links[group]
        share = len(links & (example.wanted | example.optional)) / len(links)
        yield yes_or_no(example, group.features, share > 0.5, 1 if group in example.cover else 0.5)


def main_questions(example: Example) -> Iterator[Question]:
    for group in example.groups:
        links = example.links[group]
        if group in example.cover:
            share = len(links & example.wanted) / len(example.links[example.cover[0]] & example.wanted)
            yield yes_or_no(example, group.features, True, 2 * max(share, 0.1))
        else:
            yield yes_or_no(
                example, group.features, False, 0.5 if links <= example.wanted | example.optional else 1
            )


def join_questions(example: Example) -> Iterator[Question]:
    # These copies have one list by construction, and would only teach the model to join nothing.
    if not example.cover or example.sample.variant in ("unnamed", "short"):
        return
    main = max(example.cover, key=lambda group: group.score)
    for group in example.groups:
        if group is not main and group.score >= HOPELESS:
            links, belongs = example.links[group], group in example.cover
            at_stake = len(links & example.wanted if belongs else links - example.wanted - example.optional)
            weight = 0.15 + 2 * min(at_stake / len(example.wanted), 1) ** 0.5
            features = group.features | measure_relation(group, main)
            question = yes_or_no(example, features, belongs, weight)
            # A sidebar or a tag costs little in the score, but a reader would rather not have it.
            is_box = features["in_margin"] or features["other_widget"] or features["label_in_main"] > 0.8
            yield question._replace(weight=max(question.weight, 1.0 * is_box))


def f1_of(reading: Reading, example: Example) -> float:
    """Less a handicap, so that links win where entries or data give the same items."""
    found = reading.found
    if isinstance(found, Choice):
        return example.f1(set().union(*(example.links[group] for group in found.members)))
    if isinstance(found, Entries):
        cards = link_entries(found, example.page_index)
        counts = len(cards), len(example.sample.labels["items"])
        return example.f1({example.key(card.link.url) for card in cards}) * min(counts) / max(counts) - 0.1
    return example.f1({example.key(draft.link) for draft in found.drafts}) - 0.2


def fit_lists(examples: list[Example], fitting: Fitting) -> None:
    """A later model learns from what the earlier ones answer for sites that they have not seen."""
    fitting.fit("story", [question for example in examples for question in story_questions(example)])
    for example in examples:
        judge_stories(example.groups, fitting.model("story", example.sample))
    fitting.fit("main", [question for example in examples for question in main_questions(example)])
    ranked = [rank(example.groups, fitting.model("main", example.sample)) for example in examples]
    fitting.fit("joins", [question for example in examples for question in join_questions(example)])
    questions, chosen = [], []
    for example, groups in zip(examples, ranked, strict=True):
        joins = fitting.model("joins", example.sample)
        choice = join(groups[0], groups, joins) if groups else None
        readings = find_readings(choice, example.page_index)
        scores = [f1_of(reading, example) if example.wanted else 0 for reading in readings]
        for reading, f1 in zip(readings, scores, strict=True):
            is_best = f1 >= max(0.3, max(scores) - 0.03)
            questions.append(yes_or_no(example, reading.features, is_best, 1 if example.wanted else 1.5))
        if choice:
            chosen.append((example, choice, readings[0].features, scores[0]))
    fitting.fit("reading", questions)
    doubts = [
        yes_or_no(example, measure_doubt(choice, verdict), f1 >= 0.9, 1 if f1 >= 0.9 else UNSEEN_FAILURES)
        for example, choice, features, f1 in chosen
        if (verdict := fitting.model("reading", example.sample).probability(features)) >= IS_LISTING
    ]
    fitting.fit("right", doubts)


def fit_fields(examples: list[Example], fitting: Fitting) -> None:
    questions = defaultdict(list)
    for example in examples:
        weight = WEIGHTS[example.sample.variant][1]
        for field, question in field_questions(example, weight) if weight else ():
            questions[field].append(question)
    for field in FIELDS:
        fitting.fit(field, questions[field])


def cross_validate(samples: list[Sample], fitting: Fitting, details: bool) -> None:
    results, confidences = [], {}

    def extract(*args: Any, **options: Any) -> Any:
        feed = feedwright.extract(*args, **options)
        confidences[sample.name] = feed["provenance"]["confidence"]
        return feed

    for sample in samples:
        models = Models(**{name: fitting.model(name, sample) for name in RECIPES})
        with mock.patch("feedwright.extraction.listing.index.shipped_models", return_value=models):
            results.append(score.run(sample.name, sample.labels, sample.labels["content"], extract))
    score.report(results, None, details)
    for split in ("tune", "extra"):
        print(split, json.dumps(score.summary([own for own in results if own.labels["split"] == split])))
    sure = [own.right for own in results if own.labels["items"] and confidences.get(own.name, 0) >= SURE]
    print(f"Confidence of {SURE} or more: {sum(sure)} of {len(sure)} right")


def made_samples(originals: list[Sample], cache: Path | None) -> list[Sample]:
    if cache and cache.exists():
        return list(pickle.loads(cache.read_bytes()))
    samples = [*(copy for sample in originals for copy in variants(sample)), *articles()]
    if cache:
        cache.write_bytes(pickle.dumps(samples))
    return samples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="deals the sites into other folds")
    parser.add_argument("--details", action="store_true", help="say what went wrong on each page")
    parser.add_argument(
        "--cache", type=Path, help="a file that keeps the altered and made-up pages between runs"
    )
    args = parser.parse_args()
    originals = list(listings())
    samples = originals + made_samples(originals, args.cache)
    # Millions of objects stay alive until the end, and collecting would walk them again and again.
    gc.disable()
    examples, fitting = list(map(Example, samples)), Fitting(samples, args.seed)
    with threadpool_limits(1):
        fit_lists(examples, fitting)
        fit_fields(examples, fitting)
    fitting.write()
    cross_validate(originals, fitting, args.details)


if __name__ == "__main__":
    main()
