import json
from datetime import UTC, datetime

from feedwright.article.extraction import KnownFacts, read_article, without_boilerplate
from feedwright.article.extractors import build_chain
from feedwright.settings import Settings
from tests.support.articles import PARAGRAPHS, TEXT, URL, paragraphs, story_page

ABOUT = "Harbour Post has reported from the quay since 1904 and belongs to its readers."


def reading(texts, earlier=(), closing=f"<h2>Who we are</h2><p>{ABOUT}</p>"):
    settings = Settings()
    stored = json.loads(json.dumps([story.fingerprints for story in earlier]))
    page = story_page(paragraphs(texts) + closing)
    options = settings.read_options(datetime(2026, 1, 1, tzinfo=UTC))
    found = read_article(page, URL, None, build_chain(settings), options, KnownFacts())
    return found._replace(article=without_boilerplate(found.article, stored))


def about(topic):
    return [
        f"Part {part} of a report on {topic}, which the whole town has talked about this week."
        for part in "ABCD"
    ]


def test_a_passage_in_the_sites_other_stories_is_removed_with_its_heading():
    assert ABOUT in reading(PARAGRAPHS).article["content"]
    article = reading(PARAGRAPHS, [reading(about("herring")), reading(about("gulls"))]).article
    assert article["content"] == TEXT
    assert article["content_html"] == paragraphs()


def test_a_removed_passage_is_still_remembered():
    earlier = [reading(about("herring")), reading(about("gulls"))]
    cleaned = [reading(about(topic), earlier) for topic in ("tides", "nets")]
    assert reading(PARAGRAPHS, cleaned).article["content"] == TEXT


def test_the_same_story_again_is_not_wiped():
    versions = [reading(PARAGRAPHS), reading(PARAGRAPHS[:3]), reading([*PARAGRAPHS, *about("fares")[:1]])]
    assert reading(PARAGRAPHS, versions).article["content"].startswith(TEXT)


def test_a_story_that_grew_keeps_its_first_paragraphs():
    drafts = [reading(PARAGRAPHS[:1]), reading(PARAGRAPHS[:1]), reading(PARAGRAPHS[:2])]
    grown = [*PARAGRAPHS, *about("fares"), *about("piers")]
    assert reading(grown, drafts).article["content"].startswith(TEXT)


def test_versions_of_one_other_story_count_once():
    quoting = [*about("herring"), PARAGRAPHS[0]]
    versions = [reading(quoting), reading([*quoting, "A correction was added on Friday."])]
    assert reading(PARAGRAPHS, versions).article["content"].startswith(TEXT)


def test_background_shared_by_a_few_follow_ups_is_kept():
    follow_ups = [reading([*about(topic), PARAGRAPHS[0]]) for topic in ("fares", "piers")]
    others = [reading(about(f"topic {number}")) for number in range(10)]
    assert reading(PARAGRAPHS, follow_ups + others).article["content"] == TEXT
