import pytest

from feedwright.model.secrets import mask_address


@pytest.mark.parametrize(
    ("rest", "masked"),
    [
        ("/feed/4f9c2b7e-8a6d-41f0-b3c5-9d2e7a1c6b80.rss", "/feed/***.rss"),
        ("/u/Xk3pQ9vTz_Lm/rss", "/u/***/rss"),
        ("/private/heron.xml", "/private/***.xml"),
        ("/rss?u=d41f0b3c54f9c2b7&page=2", "/rss?u=***&page=2"),
        ("/rss?key=Zx81kQ&api_key=12&pass=abc", "/rss?key=***&api_key=***&pass=***"),
        ("/rss?jwt=abc", "/rss?jwt=***"),
        ("/eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl9/feed", "/***/feed"),
    ],
)
def test_tokens_are_masked_wherever_they_stand(rest, masked):
    assert mask_address(f"No answer from https://example.org{rest} yet").endswith(f".org{masked} yet")


@pytest.mark.parametrize(
    "rest",
    [
        "/news/2025/12/covid19-and-the-21st-century.html?page=12",
        "/list?sortkey=published&key=1042&bypass=1&design=x",
        "/Politik/WorldNews/rss2.xml",
        "/%D0%BD%D0%BE%D0%B2%D0%BE%D1%81%D1%82%D0%B8/",
        "/videos.xml?channel_id=UCx9Tq2Lk3pQ9vTzLm4",
    ],
)
def test_words_and_public_names_stay(rest):
    assert mask_address(f"https://example.org{rest}") == f"https://example.org{rest}"
