import pytest

from feedwright.model.feed import empty_feed
from feedwright.model.report import Cluster
from feedwright.web.pages.offers import other_lists


def cluster(*samples, dates=0, weaknesses=()):
    facts = {"number": 2, "container": "ul", "links": 6, "score": 0.1, "chosen": False, "strengths": []}
    return Cluster(
        **facts, dates=dates, weaknesses=[*weaknesses], samples=[*samples], example="https://port.example/a"
    )


@pytest.mark.parametrize(
    "junk",
    [
        cluster("Download", "Download", "Download", dates=6),
        cluster(
            "Herunterladen als PDF (2 MB)", "Herunterladen als PDF (5 MB)", "Herunterladen als PDF (1 MB)"
        ),
        cluster("More in this section: ships", "More in this section: tides", "More in this section: jobs"),
        cluster("2", "3", "4"),
        cluster("Opinion", "Press release", "Shipping", dates=6),
        cluster("Home", "About us", "Contact"),
        cluster(
            "Services for shipowners",
            "Working at the harbour",
            "Our history and heritage",
            weaknesses=["in a menu"],
        ),
        cluster("https://port.example/a.jpg", "https://port.example/b.jpg"),
    ],
)
def test_what_is_no_list_of_stories_is_not_offered(junk):
    assert other_lists([junk], empty_feed()) == []


@pytest.mark.parametrize(
    "stories",
    [
        cluster("Harbour newsletter 41", "Harbour newsletter 40", "Harbour newsletter 39"),
        cluster("Version 2.1", "Version 2.0", "Version 1.9", dates=6),
        cluster("港の橋が予定より早く再開", "島への最終便が一時間遅くなる", "灯台の階段を一般に公開"),
    ],
)
def test_a_list_of_stories_is_offered_once(stories):
    assert other_lists([stories, stories], empty_feed()) == [stories]
