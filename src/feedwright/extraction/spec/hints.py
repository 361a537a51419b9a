"""Following a hint, or saying why it fits nothing."""

from __future__ import annotations

from difflib import get_close_matches

from feedwright.extraction.listing.analysis import Analysis, analyse
from feedwright.extraction.listing.hints import Example, best_data, take_group, teach
from feedwright.extraction.outcome import JsonResponse, Outcome, Subject, read_automatically, response_lists
from feedwright.extraction.spec.applying import apply_spec
from feedwright.extraction.spec.deriving import notes_on
from feedwright.extraction.spec.model import EVERY_LINK, Hint, Items, ListSpec, NoListingError, Spec
from feedwright.extraction.spec.selectors import check_selector, root_of, select_elements
from feedwright.model.options import ReadOptions
from feedwright.page import Page
from feedwright.page.folded import with_folded_markup
from feedwright.query.filters import compile_regex

_SCRIPT_HINT = "If a script builds the list in the browser, add --render."


def follow_hint(hint: Hint, subject: Subject, options: ReadOptions) -> Outcome:
    """A selector or a link pattern decides, and examples beside one are only looked for."""
    examples = [Example(text, subject.url) for text in hint.examples]
    if hint.is_rule:
        outcome = _by_rule(hint, subject, options)
    elif hint.group is not None:
        outcome = _by_rank(hint.group, subject, options)
    else:
        outcome = _by_examples(examples, subject, options)
    missing = [example.text for example in examples if not example.fit_among(outcome.drafts)]
    outcome.warnings += [f"No item has the headline or address '{text}'." for text in missing]
    return outcome


def _by_rule(hint: Hint, subject: Subject, options: ReadOptions) -> Outcome:
    if hint.link_pattern:
        compile_regex(hint.link_pattern)
    check_selector(hint.selector or "")
    if isinstance(subject, JsonResponse):
        raise NoListingError("This is JSON, which has no elements or links to select.", "Give an --example.")
    items = Items(selector=hint.selector or EVERY_LINK, link_pattern=hint.link_pattern or None)
    spec = Spec(lists=(ListSpec(items, infer=True),), source=notes_on(subject))
    applied = apply_spec(spec, subject, options)
    if not applied.drafts:
        raise _rule_error(hint, subject)
    return Outcome.of_spec(spec, applied, "selector" if hint.selector else "link-pattern")


def _rule_error(hint: Hint, page: Page) -> NoListingError:
    if hint.selector and not select_elements(root_of(page), hint.selector):
        return NoListingError(f"The selector '{hint.selector}' matches nothing on the page.", _SCRIPT_HINT)
    if not hint.link_pattern:
        return NoListingError(f"What the selector '{hint.selector}' matches has no text to take as a title.")
    links = [
        link
        for anchor in page.document.select(EVERY_LINK)
        if (link := page.resolve(anchor.attr("href") or ""))
    ]
    advice = (
        f"It is matched against whole addresses, such as {links[len(links) // 2]}" if links else _SCRIPT_HINT
    )
    return NoListingError(f"No link with a text matches the pattern /{hint.link_pattern}/.", advice)


def _by_rank(rank: int, subject: Subject, options: ReadOptions) -> Outcome:
    if isinstance(subject, JsonResponse):
        lists = response_lists(subject, options)
        count = len(lists)
        if 0 <= rank < count:
            return Outcome.of(lists[rank])
    else:
        analysis = analyse(subject, options)
        ranked = analysis.choice.ranked if analysis.choice else []
        count = len(ranked)
        if 0 <= rank < count and (taught := take_group(analysis, ranked[rank])).drafts:
            return Outcome.of(taught)
    raise NoListingError(
        f"List {rank + 1} of the page's {count} gives no items.", "The page may have changed."
    )


def _by_examples(examples: list[Example], subject: Subject, options: ReadOptions) -> Outcome:
    if isinstance(subject, JsonResponse):
        outcome = Outcome.of(best_data(response_lists(subject, options), examples))
    else:
        taught = teach(analyse(subject, options), examples)
        if taught is None and (unfolded := with_folded_markup(subject)):
            taught = teach(analyse(unfolded, options), examples)
        outcome = Outcome.of(taught)
    if not outcome.drafts:
        raise _example_error(examples[0], read_automatically(subject, options))
    return outcome


def _example_error(example: Example, automatic: Outcome) -> NoListingError:
    texts = [draft.title for draft in automatic.drafts]
    if isinstance(automatic.found, Analysis):
        texts += [link.text for link in automatic.found.page_index.links]
    near = get_close_matches(example.text, texts, 1)
    advice = (
        f"The nearest is '{near[0]}'."
        if near
        else f"Copy a headline as the page shows it now. {_SCRIPT_HINT}"
    )
    return NoListingError(f"No list on the page has the headline or address '{example.text}'.", advice)
