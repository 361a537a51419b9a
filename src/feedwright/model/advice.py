"""An error's hint for someone who is not at the command line, and so can give no flags."""

from __future__ import annotations

import re

_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])")
_FLAG = re.compile(r"(?<= )--[a-z-]+")
_LOGIN = "To send cookies or headers, save the source on the command line: feedwright sources add"
_IN_PLACE_OF = {
    "--cookies": _LOGIN,
    "--user-agent": f"Try another user_agent in the settings. {_LOGIN}",
    "--file": "An address looks like example.org/news.",
    "--ignore-robots": "If the site is yours or you have its permission, turn off the respect_robots setting.",
    "--insecure": "If you trust the site, name its authority in the ca_file setting.",
    "--render": "Pages that need scripts are read with the 'browser' extra and the render_fallback setting.",
    "--timeout": "Try again, or raise the request_timeout setting.",
}


def without_flags(hint: str) -> str:
    """A sentence that names a flag gives way to one about the setting. Whole commands stay."""
    return " ".join(filter(None, map(_reworded, _SENTENCE_END.split(hint))))


def _reworded(sentence: str) -> str:
    flag = _FLAG.search(sentence)
    return _IN_PLACE_OF.get(flag[0], "") if flag and "feedwright " not in sentence else sentence
