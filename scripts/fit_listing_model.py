"""Fit the listing models, print their cross-validated figures, and write listing/weights.json.

Folds are split by site, so each figure is for sites that the models had not seen. Needs the `fit` dependency group.
"""

from __future__ import annotations

import argparse
import json
import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from statistics import mean
from typing import Any, NamedTuple

import numpy as np
from listing_corpus import Example, articles, listings
from listing_variants import variants
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from feedwright.extraction.listing.analysis import IS_LISTING
from feedwright.extraction.listing.features import measure_relation
from feedwright.extraction.listing.ranking import (
    WEIGHTS_FILE,
    Choice,
    Model,
    join,
    measure_doubt,
    measure_page,
    rank,
)

FOLDS = 5
VARIANT_WEIGHTS = {
    "original": 1.0,
    "anonymous": 0.5,
    "undated": 0.3,
    "uneven": 0.4,
    "short": 0.4,
    "unnamed": 0.3,
    "home": 0.12,
    "text": 0.15,
    "empty": 0.15,
    "article": 0.14,
}

# More of these never speaks against a list, and more of the next never for it. With few pages to learn from, such
# bounds keep the models from explaining one site's habits.
RISING = """
    after_heading anchors below_page beside_main_cards bulk bulk_of_largest card_heading card_is_article
    card_is_item card_is_story closeness date_in_address date_near dated dated_stories
    dated_stories_of_largest dates_among declares_list density digits distinct_links distinct_texts document
    fills_plain_page heading_level headline_text headline_text_of_largest headlines in_content in_featured
    in_heading in_main in_stories is_listing like_main link_is_title listed_share more_dated
    more_story_address own_index pager_follows pictured same_host same_marks same_markup same_section
    same_shape same_site same_style score slug_words stories stories_of_largest story_address text
    text_of_largest under_heading
"""
FALLING = """
    after_headline card_is_menu declares_story expected_wrong field_of_main gap heading_dated heading_length
    headlines_before in_advert in_aside in_comments in_footer in_hidden in_margin in_navigation in_prose
    in_related in_widget index_address inside_main_cards link_is_aside link_is_date nested_list
    other_headlines other_margins outside_main own_digits own_like_stories own_slug_words password
    prose_before prose_share repeats_main rival says_article says_published service_address shapes starts_at
    unlike_address unnamed
"""
DIRECTIONS = dict.fromkeys(RISING.split(), 1) | dict.fromkeys(FALLING.split(), -1)


class Row(NamedTuple):
    site: str
    features: dict[str, float]
    label: bool
    weight: float


class Recipe(NamedTuple):
    trees: int
    depth: int
    regularity: float


RECIPES = {
    "main": Recipe(trees=70, depth=3, regularity=0.1),
    "joins": Recipe(trees=70, depth=3, regularity=0.1),
    "listing": Recipe(trees=80, depth=3, regularity=0.3),
    "right": Recipe(trees=0, depth=0, regularity=0.5),
}


def fit(rows: list[Row], recipe: Recipe) -> dict[str, Any]:
    """The mean, in log odds, of a logistic regression and of boosted trees."""
    names = list(rows[0].features)
    x = np.array([[row.features[name] for name in names] for row in rows], dtype=float)
    y = np.array([row.label for row in rows])
    weights = np.array([row.weight for row in rows])
    directions = np.array([DIRECTIONS.get(name, 0) for name in names])
    share = 0.5 if recipe.trees else 1.0
    slopes, bias = _fit_linear(x, y, weights, directions, recipe.regularity)
    bias, trees = bias * share, []
    if recipe.trees:
        boosted = HistGradientBoostingClassifier(
            max_iter=recipe.trees,
            max_depth=recipe.depth,
            learning_rate=0.15,
            l2_regularization=1.0,
            min_samples_leaf=15,
            max_features=0.25,
            max_bins=32,
            monotonic_cst=directions,
            early_stopping=False,
            random_state=0,
        ).fit(x, y, sample_weight=weights)
        # scikit-learn has no public view of these trees.
        bias += share * boosted._baseline_prediction.item()
        trees = [_tree(stage[0].nodes, 0, share) for stage in boosted._predictors]
    return {
        "bias": round(bias, 4),
        "linear": {name: round(slope * share, 4) for name, slope in zip(names, slopes.tolist(), strict=True)},
        "centres": np.average(x, axis=0, weights=weights).round(3).tolist(),
        "trees": trees,
    }


def _fit_linear(x: Any, y: Any, weights: Any, directions: Any, regularity: float) -> tuple[Any, float]:
    centres, scales = x.mean(axis=0), np.maximum(x.std(axis=0), 0.25)
    used = np.ones(x.shape[1], dtype=bool)
    while True:
        model = LogisticRegression(C=regularity, max_iter=500)
        model.fit((x - centres) / scales * used, y, sample_weight=weights)
        backwards = used & (model.coef_[0] * directions < 0)
        if not backwards.any():
            slopes = model.coef_[0] * used / scales
            return slopes, float(model.intercept_[0] - slopes @ centres)
        used &= ~backwards


def _tree(nodes: Any, at: int, share: float) -> Any:
    node = nodes[at]
    if node["is_leaf"]:
        return round(float(node["value"]) * share, 3)
    branches = [_tree(nodes, int(node[side]), share) for side in ("left", "right")]
    return [int(node["feature_idx"]), round(float(node["num_threshold"]), 4), *branches]


def main_rows(example: Example) -> Iterator[Row]:
    cover = example.cover()
    weight = VARIANT_WEIGHTS[example.variant]
    for group in example.groups:
        links = example.links(group)
        if group in cover:
            share = len(links & example.wanted) / len(example.links(cover[0]) & example.wanted)
            yield Row(example.site, group.features, True, weight * 2 * max(share, 0.1))
        else:
            harmless = links <= example.wanted | example.optional
            yield Row(example.site, group.features, False, weight * (0.5 if harmless else 1))


def join_rows(example: Example) -> Iterator[Row]:
    cover = example.cover()
    # These copies have one list by construction, and would only teach the model to join nothing.
    if not cover or example.variant in ("home", "unnamed", "short"):
        return
    main = max(cover, key=lambda group: group.score)
    for group in example.groups:
        if group is main:
            continue
        links = example.links(group)
        features = group.features | measure_relation(group, main, example.page_index)
        at_stake = len(
            links & example.wanted if group in cover else links - example.wanted - example.optional
        )
        # A sidebar costs nothing in the score, but a reader would rather not have it.
        floor = 0.4 if group.features["in_margin"] else 0.15
        weight = floor + 2 * min(at_stake / len(example.wanted), 1) ** 0.5
        yield Row(example.site, features, group in cover, weight * VARIANT_WEIGHTS[example.variant])


def held_out(name: str, rows: list[Row], folds: dict[str, int]) -> Callable[[Example], Model]:
    """For any page, a model that has seen nothing of its site."""
    models = [Model(fit([row for row in rows if folds[row.site] != k], RECIPES[name])) for k in range(FOLDS)]
    return lambda example: models[folds[example.site]]


def cross_validate(examples: list[Example], seed: int, details: bool) -> dict[str, list[Row]]:
    """Each model's training rows. Those of a later model hold the earlier ones' answers for unseen sites."""
    sites = sorted({example.site for example in examples})
    random.Random(seed).shuffle(sites)
    folds = {site: position % FOLDS for position, site in enumerate(sites)}
    rows = {"main": [row for example in examples for row in main_rows(example)]}
    model_for = held_out("main", rows["main"], folds)
    ranked = [rank(example.groups, model_for(example)) for example in examples]

    rows["joins"] = [row for example in examples for row in join_rows(example)]
    model_for = held_out("joins", rows["joins"], folds)
    choices = [join(r[0], r, e.page_index, model_for(e)) for e, r in zip(examples, ranked, strict=True)]

    rows["listing"] = [
        Row(
            e.site,
            measure_page(c, e.page_index),
            bool(e.wanted),
            VARIANT_WEIGHTS[e.variant] * (1 if e.wanted else 2),
        )
        for e, c in zip(examples, choices, strict=True)
    ]
    model_for = held_out("listing", rows["listing"], folds)
    verdicts = [
        model_for(e).probability(row.features) for e, row in zip(examples, rows["listing"], strict=True)
    ]

    rows["right"] = [
        Row(e.site, measure_doubt(c, verdict), e.f1(c.members) >= 0.9, VARIANT_WEIGHTS[e.variant])
        for e, c, verdict in zip(examples, choices, verdicts, strict=True)
        if e.wanted or verdict >= IS_LISTING
    ]
    report(examples, choices, verdicts, details)
    return rows


def report(examples: list[Example], choices: list[Choice], verdicts: list[float], details: bool) -> None:
    scores, quiet = defaultdict(list), defaultdict(list)
    for example, choice, verdict in zip(examples, choices, verdicts, strict=True):
        if not example.wanted:
            quiet[example.variant].append(verdict < IS_LISTING)
            if details and verdict >= IS_LISTING and example.variant == "original":
                print(f"{example.name}: taken for a listing, {verdict:.2f}")
            continue
        f1 = example.f1(choice.members) if verdict >= IS_LISTING else 0.0
        scores[example.variant].append(f1)
        if details and f1 < 0.9 and example.variant == "original":
            print(f"{example.name}: F1 {f1:.2f}, listing {verdict:.2f}")
            cover = example.cover()
            for group in choice.ranked:
                if (group in cover) != (group in choice.members) and not example.links(
                    group
                ) <= example.optional:
                    link, kind = group.links[0], "missed" if group in cover else "extra"
                    print(f"  {kind} {len(group.links)} {group.score:.2f} {group.belongs:.2f}", end=" ")
                    print(link.text[:40], (link.url or "")[-50:])
    print("F1 (share at 0.9 or more):", end=" ")
    for variant, values in scores.items():
        print(
            f"{variant} {mean(values):.3f} ({mean(v >= 0.9 for v in values):.2f})",
            end="; ",
        )
    print("quiet:", ", ".join(f"{variant} {mean(values):.3f}" for variant, values in quiet.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=1, help="cross-validations, each with other folds")
    parser.add_argument("--details", action="store_true", help="say what went wrong on each page")
    args = parser.parse_args()
    examples = [copy for example in listings() for copy in (example, *variants(example))] + list(articles())
    examples = [example for example in examples if example.groups]
    for seed in reversed(range(args.repeats)):
        rows = cross_validate(examples, seed, args.details and not seed)
    compact = json.JSONEncoder(separators=(",", ":")).encode
    lines = [f"{json.dumps(name)}:{compact(fit(rows[name], RECIPES[name]))}" for name in RECIPES]
    WEIGHTS_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
