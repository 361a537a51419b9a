"""What the headings of a table's columns mean."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

# Headings without their spaces and punctuation, the likeliest first.
ADDRESSES = (
    "(?:rss|atom|xml|feed){1,2}(?:url|uri|link|address)",
    "rssfeed|atomfeed|feed",
    "rss|atom",
    "urls?|uri",
    "links?",
    "address|pageurl|sourceurl",
    # A site's list of stories says more than its home page.
    "(?:news|press|blog|media)(?:room|releases?|cent(?:er|re))?(?:page|feed|section)?(?:url|link|address)?",
    "htmlurl|siteurl|websiteurl",
    "website",
    "site",
    "page",
    "homepage",
    "domain",
    "source",
)
NAMES = (
    "name|nom|nombre|nome|naam|nazwa|название|名前|名称",
    "title|titel|titre|t[ií]tulo|titolo",
    "(?:feed|source|site|display)(?:name|title)",
    "(?:news|media)?(?:outlet|publication|publisher|newspaper|paper|magazine|journal|medium|media|station)"
    "(?:name|title)?",
    "(?:organi[sz]ation|company|institution|agency|authority|council|ministry|brand|blog)(?:name)?",
    "source|quelle|fuente|fonte|источник|zeitung|feed|site|website|label",
)
TAG_LISTS = (
    "tags?|folders?|categor(?:y|ies|ia|ía)|cat[ée]gories?|kategorien?|groups?|topics?|labels|keywords",
)
"""A cell may hold several tags."""
TAGS = (
    "country|region|state|province|county|city|continent|land|pays|pa[ií]s|страна",
    "section|sector|industry|beat|theme|subject|(?:media|outlet|source)?type",
)


def columns_headed(header: Sequence[str], patterns: Iterable[str]) -> list[int]:
    headings = [re.sub(r"[\W_]", "", cell).lower() for cell in header]
    return [n for pattern in patterns for n, heading in enumerate(headings) if re.fullmatch(pattern, heading)]
