"""A spider file: where a crawl starts, which links it follows, and which pages are stories."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from typing import Any

from feedwright.archive.site.order import Patterns, Rule, SiteCrawl, domain_of
from feedwright.formats.text import one_line
from feedwright.model.addresses import normalize_address
from feedwright.model.errors import InputError
from feedwright.model.userfiles import FilePath, read_yaml
from feedwright.settings.values import convert, suggest

log = logging.getLogger(__name__)

_KEYS = ("name", "source_url", "allowed_domains", "start_urls", "rules", "settings")
_RULE_KEYS = ("allow", "deny", "callback", "follow", "priority")
_STORY_CALLBACK = "parse_article"


def read_spider(path: FilePath) -> SiteCrawl:
    """Its `settings` are read by `Settings`."""
    document = read_yaml(path, "spider")
    keys: tuple[object, ...] = ()

    def members(value: object, known: tuple[str, ...]) -> dict[str, Any]:
        if not isinstance(value, Mapping):
            raise InputError(f"expected an object with {', '.join(known)}.")
        given = {str(key).strip().lower(): one for key, one in value.items()}
        for key in sorted(given.keys() - known):
            log.warning("%s: '%s' is not used.%s", document.place(*keys, key), key, suggest(key, known))
        return given

    try:
        spider = members(document.data, _KEYS)
        keys = ("start_urls",)
        starts = _texts(spider.get("start_urls")) or _texts(spider.get("source_url"))
        if not starts:
            raise InputError("the spider has no start_urls.", "A file with only settings goes with -c.")
        start_urls = tuple(dict.fromkeys(map(normalize_address, starts)))
        keys = ("allowed_domains",)
        domains = tuple(map(domain_of, _texts(spider.get("allowed_domains"))))
        keys = ("rules",)
        if not isinstance(listed := spider.get("rules") or [], list):
            raise InputError("expected a list of rules.")
        rules = []
        for index, given in enumerate(listed):
            keys = ("rules", index)
            rules.append(_rule(members(given, _RULE_KEYS)))
        keys = ("rules",)
        if rules and not any(rule.is_story for rule in rules):
            raise InputError(f'no rule has "callback": "{_STORY_CALLBACK}", so nothing would be archived.')
    except (InputError, ValueError) as error:
        message, hint = (error.message, error.hint) if isinstance(error, InputError) else (f"{error}.", "")
        raise InputError(f"{document.place(*keys)}: {message}", hint) from None
    name = one_line(str(spider.get("name") or "")) or None
    return SiteCrawl(start_urls=start_urls, name=name, domains=domains, rules=tuple(rules), typed=True)


def _rule(given: dict[str, Any]) -> Rule:
    patterns = Patterns(_texts(given.get("allow")), _texts(given.get("deny")))
    follow = given.get("follow")
    is_story = str(given.get("callback")).strip().lower() == _STORY_CALLBACK
    return Rule(patterns, is_story, follow=follow is None or convert(follow, bool))


def _texts(value: object) -> tuple[str, ...]:
    """One text will do for a list. It is not split, since a regex may hold a comma."""
    listed = value if isinstance(value, list) else [] if value is None else [value]
    if not all(isinstance(one, str) for one in listed):
        raise InputError("expected a list of texts in quotes.")
    return tuple(str(one) for one in listed if one)
