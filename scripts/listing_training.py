"""Fitting one model to its questions."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from listing_fields import Question
from scipy.optimize import minimize


class Recipe(NamedTuple):
    penalty: float
    rising: str = ""
    """More of these features never speaks against a candidate, and more of the next never for it. With few
    pages to learn from, such bounds keep a model from explaining one site's habits."""
    falling: str = ""
    either: str | None = None
    """The other features to use. None takes all that are measured."""


class Table:
    """Questions as arrays, with a row for each candidate."""

    def __init__(self, questions: list[Question], recipe: Recipe) -> None:
        self.recipe = recipe
        rows = [features for question in questions for features in question.candidates]
        signs = dict.fromkeys(recipe.rising.split(), 1) | dict.fromkeys(recipe.falling.split(), -1)
        others = (
            recipe.either.split() if recipe.either is not None else [name for own in rows for name in own]
        )
        self.names = list(dict.fromkeys([*signs, *others]))
        self.x = np.array([[features.get(name, 0) for name in self.names] for features in rows], dtype=float)
        self.y = np.array([right for question in questions for right in question.right], dtype=bool)
        self.question = np.repeat(np.arange(len(questions)), [len(question.right) for question in questions])
        self.weights = np.array([question.weight for question in questions])
        self.sites = [question.site for question in questions]
        self.directions = np.array([signs.get(name, 0) for name in self.names])

    def fit(self, held_out: set[str]) -> dict[str, float]:
        weights = self.weights * np.array([site not in held_out for site in self.sites])
        used = weights[self.question] > 0
        slopes, bias = self._linear(self.x[used], self.y[used], self.question[used], weights)
        named = sorted(zip(self.names, slopes.round(3).tolist(), strict=True))
        return {"bias": round(bias, 3)} | {name: slope for name, slope in named if slope}

    def _linear(self, x: Any, y: Any, question: Any, weights: Any) -> tuple[Any, float]:
        """A conditional logit in which "none" scores 0. With one candidate that is a logistic regression."""
        centres, scales = x.mean(axis=0), np.maximum(x.std(axis=0), 0.35)
        z = np.column_stack([(x - centres) / scales, np.ones(len(x))])
        penalties = np.append(np.full(x.shape[1], self.recipe.penalty), 0)
        is_none = np.bincount(question, y, len(weights)) == 0

        def loss(slopes: Any) -> tuple[float, Any]:
            odds = np.exp(np.clip(z @ slopes, -40, 40))
            total = 1 + np.bincount(question, odds, len(weights))
            right = is_none + np.bincount(question, odds * y, len(weights))
            errors = weights[question] * odds * (1 / total[question] - y / right[question])
            return weights @ np.log(
                total / right
            ) + penalties @ slopes**2 / 2, errors @ z + penalties * slopes

        bounds = [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in [*self.directions, 0]]
        best = minimize(loss, np.zeros(z.shape[1]), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-6).x
        slopes = best[:-1] / scales
        return slopes, float(best[-1] - slopes @ centres)


_NO_PROSE = (
    "marked_date marked_author marked_category marked_badge marked_unseen marked_caption marked_social"
)
RECIPES = {
    "story": Recipe(
        penalty=2,
        rising="""
            stories distinct_links link_length headlines in_heading anchors dated pictured same_site same_host
            below_page slug_words digits story_address date_in_address counts_down document news_folder
            card_is_article card_is_story in_stories
        """,
        falling="""
            unnamed linked_in_menu scripted link_is_date priced to_come in_prose after_headline index_address
            service_address lasting_folder asset cites shapes card_is_menu link_is_aside nested_list in_navigation
            in_footer second_best_link
        """,
        either="",
    ),
    "main": Recipe(
        penalty=4,
        rising="""
            story bulk_of_largest count_of_largest headline_text_of_largest after_heading pager_follows in_main
            dated in_heading document same_site below_page labelled_news
        """,
        falling="""
            behind_best same_words in_navigation in_aside in_footer in_header in_related in_advert in_hidden
            in_comments in_margin in_slider in_widget starts_at labelled_aside in_prose after_headline
            linked_elsewhere second_best_link index_address asset lasting_folder
        """,
        either="front_page in_article",
    ),
    "joins": Recipe(
        penalty=4,
        rising="""
            story more_story score headline_text_of_largest pager_follows in_main in_heading dated document same_shape
            same_style same_section same_markup more_story_address
        """,
        falling="""
            in_aside in_related in_margin in_slider in_widget labelled_aside after_headline linked_elsewhere asset
            lasting_folder to_come second_best_link unlike_address repeats_main inside_main_cards other_margins
            field_of_main label_in_main shares_title other_widget leaves_main tiles_by_news main_pager
        """,
        either="front_page after_main span",
    ),
    "reading": Recipe(
        penalty=1.5,
        rising="""
            story story_odds score stories dated after_heading pager_follows in_main below_page named_news own_index
            entry_share entry_versions entry_named entry_distinct entry_newest_first
            entry_oldest_first entry_anchors
            data_confidence data_longer
        """,
        falling="""
            in_margin in_widget in_prose labelled_aside in_advert priced asset beside_entries mentioned_in_entries
            cited_by_entries prose_before prose_share form_page heading_dated heading_in_article long_heading
            own_dated own_digits own_slug_words says_published styled_as_one story_signs entry_prose_before
            entry_skips entry_holds_finer entry_in_coarser entry_linked entry_one_link entry_holds_list
            entry_beside_list data_guessed data_shown data_beside_list
        """,
        either="links entries data front_page",
    ),
    "right": Recipe(
        penalty=0.5,
        rising="score is_listing dated least_story",
        falling="rival expected_wrong front_page",
    ),
    "title": Recipe(
        penalty=0.6,
        rising="""
            marked_heading within_heading marked_title within_title marked_summary_column length in_link in_named_link
            in_twin_link names_card bold version like_address coverage
        """,
        falling=f"""
            {_NO_PROSE} marked_teaser marked_more marked_hidden marked_meta within_hidden within_unseen within_author
            within_caption shortness excess in_other_link no_letters few_letters code only_date mostly_date
            sentence colon position repeated names_page
        """,
    ),
    "date": Recipe(
        penalty=0.12,
        rising="""
            own_plain_day declared published marked in_byline complete reach like_inside lone_heading
        """,
        either="above below carried coverage repeated bare_clock",
        falling="""
            updated other_label hidden position weak_tag running_time period mid_text
            mention of_other_story to_come disorder jumbled one_day other_side lone
        """,
    ),
    "teaser": Recipe(
        penalty=1.2,
        rising="marked_teaser within_teaser marked_summary_column length paragraph sentence coverage",
        falling=f"""
            {_NO_PROSE} within_author within_category within_caption within_social within_related within_meta
            shortness fields byline in_other_link before_title position repeated
        """,
    ),
    "picture": Recipe(
        penalty=0.6,
        rising="in_link portrait_in_link responsive named_like_card",
        falling="in_other_link portrait ornament drawing narrow position repeated",
    ),
    "author": Recipe(
        penalty=0.2,
        rising="""
            marked_author within_author labelled author_address full_name handle with_date beside_date by_portrait
            coverage
        """,
        falling="""
            marked_category within_category marked_badge marked_unseen marked_caption within_caption marked_social
            marked_more marked_updated within_updated category_address small_word phrase filler after_author
        """,
    ),
}
