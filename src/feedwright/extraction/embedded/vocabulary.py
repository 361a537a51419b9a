"""What programmers call the parts of a story. Patterns match a whole key, as `plain` spells it."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Literal

Role = Literal["title", "link", "date", "description", "image", "author", "categories", "slug", "id"]

_OF_STORY = (
    "(?:post|article|news|story|entry|item|blog|page|content|doc|topic|episode|teaser|display|main|field)?"
)
_CHANGE = "modif|updat|edited|chang|bump|last(?!pub)"
_WHEN = "(?:at|on|date|time|datetime|timestamp|ts)?(?:gmt|utc|iso)?"

# For each role, names from the surest to the least sure, with how sure.
_NAMES: dict[Role, list[tuple[str, float]]] = {
    "title": [
        (f"{_OF_STORY}(?:title|headline)(?:text|plain)?|titre|titel|titulo|titolo|tytul|baslik|judul", 3),
        ("(?:fancy|short|card|promo|list|seo|meta)(?:title|headline)|heading|subject|hed|hl", 2),
        (f"{_OF_STORY}name", 1),
    ],
    "link": [
        ("permalink(?:url)?|canonical(?:url|link|path)?|(?:html|web|website|public|full|absolute)url", 3.5),
        (
            f"{_OF_STORY}(?:url|link|href|uri|path)(?:url|path|alias)?|(?:relative|detail|share)(?:url|link|path)",
            3,
        ),
        (r"\w*(?:url|link|href|path)|route|alias|to", 1.5),
    ],
    "date": [
        (
            f"{_OF_STORY}(?:date|time)?(?:first|original)?(?:pub|publish|published|publication|publishing){_WHEN}",
            4,
        ),
        (f"{_OF_STORY}(?:date|datetime|(?:date)?(?:released?|posted|issued)){_WHEN}|fecha|datum|tarih", 3.5),
        (rf"{_OF_STORY}(?:date)?(?:created?|creation|add|added|input|reg|live){_WHEN}|\w*publish\w*", 2.5),
        (f"{_OF_STORY}(?:time|timestamp)|ctime|ptime", 2.5),
        (rf"\w*(?:{_CHANGE})\w*", 1),
        (r"\w*(?:date|time)(?:str|string|text|formatted|label|display)?", 2),
    ],
    "description": [
        (
            f"{_OF_STORY}(?:excerpt|summary|teaser|abstract|standfirst|lead|intro|dek|perex|snippet)(?:text)?",
            3,
        ),
        (
            f"(?:{_OF_STORY}|short|meta|seo|custom)(?:description|desc|excerpt)|brief|digest|blurb|resumen?",
            2.5,
        ),
        ("subtitle|subhead(?:line|ing)?|preview(?:text)?|selftext|text|body|content", 1),
    ],
    "image": [
        (r"\w*(?:image|img|thumb|cover|photo|picture|banner|poster|featuredmedia)\w*|pic|media|hero", 3)
    ],
    "author": [("authors?(?:name)?|byline|creators?|writers?|by", 3)],
    "categories": [("(?:primary)?categor(?:y|ies)(?:name)?", 3), ("tags|topics|subjects|section", 2)],
    "slug": [(f"(?:{_OF_STORY}|url|full)slug|urlkey|handle", 3), ("uid|alias|postname", 2)],
    "id": [(f"{_OF_STORY}id|uuid|nid|pk", 3)],
}
_PATTERNS = {
    role: [(re.compile(names).fullmatch, weight) for names, weight in ranked]
    for role, ranked in _NAMES.items()
}

# Keys that only wrap the value: `title.rendered`, `slug.current`, `headline.en-US`.
is_value_wrapper = re.compile(
    r"rendered|current|value|text|plain(?:text)?|html|label|basic|main|default|raw|processed|iso|\d+|_?seconds"
).fullmatch
is_locale = re.compile(r"(?!id$|to$|by$|hl$|pk$)[a-z]{2}(?:[-_][A-Za-z]{2,4})?").fullmatch
# Keys that only wrap the record: `edges.*.node`.
is_record_wrapper = re.compile(
    "node|attributes|fields|frontmatter|data|props|sys|meta(?:data)?|content|source|item|post|article|story|entry"
).fullmatch
# Keys under which a title, link or date is something else's.
is_other_entity = re.compile(
    r"\w*(?:author|categor|image|img|thumb|photo|picture|avatar|illustration|logo|icon|user|owner|publisher|sponsor|parent|"
    r"related|tracking|analytics|comment|audio|embed)\w*|tags?|topics|subjects|section|channel|series|media|"
    r"cover|creators?|site|brand|next|prev(?:ious)?|links|guid|asset|file|video|cta|button|api\w*|\w*apiurl|self"
).fullmatch
is_not_publication = re.compile(
    r"expir|unpub|^end|end(?:date|time|at)|deadline|(?<!th)read|delet|valid|cache|zone|birth"
).search
is_modification = re.compile(_CHANGE, re.IGNORECASE).search
is_price = re.compile(r"\w*price\w*|sku|variants|instock|currency(?:code)?|offers|salary\w*").fullmatch
is_news_list = re.compile(
    "post|article|news|stor(?:y|ies)|blog|entries|release|press|episode|teaser|feed|publication|update|changelog|"
    "announcement|notice|headline"
).search
# Parts of a page whose stories are not its listing.
is_other_list = re.compile(
    r"\w*(?:menu|navigation|breadcrumb|footer|sidebar|related|recommend|similar|popular|trending|mostread|"
    r"mostviewed|readnext|readmore|morefrom|(?:more|other)(?:stories|posts|articles)|suggest|translation|"
    r"cookie|consent|testimonial|faq|advert|dropdown)\w*|\w*nav(?:bar|items|links)?|"
    r"header(?:data|links|items)?|ads"
).fullmatch
# Things that are no stories, though each may have stories of its own: `categories.*.posts`.
is_list_of_things = re.compile(
    r"\w*(?:products?|authors?|users?|categories|tags|taxonomies|images|photos|assets?|comments|members|jobs|"
    r"plans|countries|languages|locales)(?:list|data|collection|connection)?|tabs|routes|attachments|gallery"
).fullmatch
# A look at a script's text before it is parsed.
may_hold_stories = re.compile(
    r"itle|itul|itel|itre|itol|ytul|eadline|eading|ubject|TITLE|[dD]ate|ublish"
).search


def is_rich_text(value: dict[str, object]) -> bool:
    """A story's body as Contentful and Portable Text store it: most of a state's size, and never a list."""
    return "nodeType" in value or "markDefs" in value


@lru_cache(maxsize=4096)
def plain(key: str) -> str:
    """A key without its case, separators or GraphQL arguments."""
    return re.sub(r"[\W_]+", "", key[:60].partition("(")[0].lower())


@lru_cache(maxsize=4096)
def roles_of(key: str) -> dict[Role, float]:
    """The roles that a key may play, and how surely its name says so."""
    name = plain(key)
    weights = {
        role: next((weight for matches, weight in ranked if matches(name)), 0)
        for role, ranked in _PATTERNS.items()
    }
    return {role: weight for role, weight in weights.items() if weight}
