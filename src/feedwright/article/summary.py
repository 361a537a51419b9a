"""Keywords and a summary, from how words are spread through a text. No language needs a model."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from math import log, sqrt

from feedwright.article.words import ends_sentence, is_unspaced, sentences_of, weight_of, words_of

_FUNCTION_WORD_LISTS = """
about after again against also always among another around back because been before being best better
between both come could does doing down during each even every first from going good have here however into
just know last like made make many might more most much need never next only other over really said same
says should since some still such take than that their them then there these they thing things this those
though through time told under until used using very want well were what when where whether which while will
with within without would year years your

aber alle auch dann dass diese diesem diesen dieser doch durch eine einem einen einer eines etwa gegen gibt
habe haben hatte ihre immer kann keine können mehr nach nicht noch oder sagt sagte schon sehr sein seine
seit sich sind über unter viele weil wenn werden wieder wird wurde wurden zwischen

alors après aussi autres avait avec avoir cette comme dans depuis elle encore entre était être fait faire
leur leurs mais même nous plus pour sans selon sont tous tout très vous

ahora ainda além años como cuando depois desde dijo donde esta está están este esto foram hasta isso mais
mesmo muito otros para pela pelo pero porque puede quando según sido sobre también também tiene todo todos

alla anche come dalla degli della delle dopo essere hanno nella perché questa questo sono stato sulla

alleen deze door geen hebben heeft maar meer naar niet voor werd worden wordt zijn

efter eller etter från hade ikke inte också også siger sier skal säger till vara være

более будет было были быть время года если есть когда которые который может очень после также того только
чтобы этого этом

jest jego oraz przez tylko które który
"""
_FUNCTION_WORDS = frozenset(_FUNCTION_WORD_LISTS.split())

_MOST_KEYWORDS = 10
_MOST_SENTENCES = 3
_LONGEST_SUMMARY = 600
_SENTENCE_WEIGHTS = range(40, 400)
# Most function words of any language are shorter than this.
_SHORTEST_TERM = 4
# Hiragana spells endings and particles, so what lies between it is a word.
_UNSPACED_TERM = re.compile("[\u30a1-\u30ff]{2,}|[\u3400-\u9fff]{2,}|[\u0e00-\u17ff]{2,}")
_LONGEST_HAN_TERM = 4
_HAN_PARTICLES = frozenset("的了是在和与與也就都这這那我你他她们們不有为為个個")
_WORD_PAIR = re.compile(r"\b([^\W\da-z]\w+) (?=([^\W\da-z]\w+))")
_FIXED_PAIR_SHARE = 0.7
_ELIDED = re.compile(r"^\w{1,2}['’]|['’]\w{1,2}$")


def summarize(title: str, text: str) -> tuple[list[str], str]:
    """The keywords of `text`, best first, and the few sentences that say the most, in their own order."""
    sentences = sentences_of(text)
    terms = [list(_terms(sentence)) for sentence in sentences]
    counts = Counter(term.lower() for found in terms for term in found)
    # Past the start of a sentence, a capital marks a name.
    spellings = Counter(term for found in terms for term in found[1:])
    in_title = {term.lower() for term in _terms(title)}
    scores = {}
    spelled: dict[str, str] = {}
    for spelling, _ in spellings.most_common():
        spelled.setdefault(spelling.lower(), spelling)
    for term, count in counts.items():
        if count > 1 or term in in_title:
            is_name = spelled.get(term, term) != term
            scores[term] = (
                sqrt(count) * log(2 + min(weight_of(term), 9)) * (1 + (term in in_title)) * (1 + is_name / 3)
            )
    ranked = (spelled.get(term, term) for term in sorted(scores, key=scores.__getitem__, reverse=True))
    return _keywords(ranked, text), _summary(sentences, terms, scores)


def _keywords(ranked: Iterator[str], text: str) -> list[str]:
    pairs = Counter(pair for pair in _WORD_PAIR.findall(text) if all(word[0].isupper() for word in pair))
    chosen: list[str] = []
    for term in ranked:
        stem = term.lower()[: max(len(term) - 2, _SHORTEST_TERM)]
        # "bank" adds nothing to "banks", nor "Kong" to "Hong Kong".
        if not any(word.startswith(stem) for keyword in chosen for word in keyword.lower().split()):
            name = _whole_name(term, text, pairs)
            chosen = [keyword for keyword in chosen if keyword not in name.split()] + [name]
        if len(chosen) == _MOST_KEYWORDS:
            break
    return chosen


def _whole_name(term: str, text: str, pairs: Counter[tuple[str, str]]) -> str:
    """`term` with the capitalised word that it nearly always stands beside, if there is one."""
    pair = max((pair for pair in pairs if term in pair), key=pairs.__getitem__, default=None)
    if (
        pair
        and pairs[pair] > max(1, _FIXED_PAIR_SHARE * text.count(term))
        and min(map(len, pair)) >= _SHORTEST_TERM
    ):
        return " ".join(pair)
    return term


def _terms(text: str) -> Iterator[str]:
    for word in words_of(text):
        if is_unspaced(word):
            yield from _unspaced_terms(word)
            continue
        term = word if word.isalpha() else _ELIDED.sub("", word)
        # Acronyms, and words in syllables such as Hangul, say much in few characters.
        is_long_enough = len(term) >= _SHORTEST_TERM or (len(term) > 1 and (term.isupper() or term >= "가"))
        if is_long_enough and not term[0].isdigit() and term.lower() not in _FUNCTION_WORDS:
            yield term


def _unspaced_terms(run: str) -> Iterator[str]:
    for term in _UNSPACED_TERM.findall(run):
        if term < "\u3400" or (len(term) <= _LONGEST_HAN_TERM and _HAN_PARTICLES.isdisjoint(term)):
            yield term
        else:
            pairs = (term[start : start + 2] for start in range(len(term) - 1))
            yield from (pair for pair in pairs if _HAN_PARTICLES.isdisjoint(pair))


def _summary(sentences: list[str], terms: list[list[str]], scores: dict[str, float]) -> str:
    sized = [index for index, sentence in enumerate(sentences) if weight_of(sentence) in _SENTENCE_WEIGHTS]
    usable = [index for index in sized if ends_sentence(sentences[index])] or sized
    if not usable:
        return " ".join(sentences[:_MOST_SENTENCES])[:_LONGEST_SUMMARY]

    def worth(rank: int) -> float:
        found = dict.fromkeys(term.lower() for term in terms[usable[rank]])
        # News puts its gist first.
        return sum(scores.get(term, 0) for term in found) / sqrt(len(found) + 1) * (1 + 2 / (1 + rank))

    chosen: list[int] = []
    room = _LONGEST_SUMMARY
    for rank in sorted(range(len(usable)), key=worth, reverse=True):
        if len(chosen) < _MOST_SENTENCES and weight_of(sentences[usable[rank]]) < room:
            chosen.append(usable[rank])
            room -= weight_of(sentences[usable[rank]]) + 1
    return " ".join(sentences[index] for index in sorted(chosen))
