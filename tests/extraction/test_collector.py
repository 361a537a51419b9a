import gc

import pytest

from feedwright import ContentError, extract
from tests.support.news import news_page

URL = "https://harbour.example/news/"


@pytest.mark.parametrize("was_enabled", [True, False])
def test_reading_leaves_the_collector_as_it_was(was_enabled):
    try:
        gc.enable() if was_enabled else gc.disable()
        assert extract(news_page(), URL)["items"]
        assert gc.isenabled() == was_enabled
    finally:
        gc.enable()


def test_a_failed_reading_resumes_the_collector():
    with pytest.raises(ContentError):
        extract("<?xml version='1.0'?><rss><chan", URL, content_type="application/rss+xml")
    assert gc.isenabled()
