"""The address behind a link that calls a script, where the script only joins strings. Nothing is run."""

from __future__ import annotations

import re
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote, unquote

from feedwright.page import Page

_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`\\]*+`"""
_TOKEN = re.compile(rf"//[^\n]*+|/\*.*?(?:\*/|\Z)|({_STRING}|[\w$]++(?:\.[\w$]++)*+|\+=|\S)", re.DOTALL)
_DEFINITION = re.compile(
    r"\bfunction\s++([\w$]++)\s*+\(([\w$,\s]*+)\)\s*+\{"
    r"|(?<![\w$])([\w$]++)\s*+[=:]\s*+(?:function\s*+)?\(([\w$,\s]*+)\)\s*+(?:=>\s*+)?\{"
)
_LOCATION = r"(?:(?:window|document|self|top|parent)\.){0,2}location"
_is_location = re.compile(rf"{_LOCATION}(?:\.href)?").fullmatch
_is_opener = re.compile(rf"(?:window\.)?open|{_LOCATION}\.(?:assign|replace)").fullmatch
_is_harmless = re.compile(r"void|console\.log|\w+\.(?:preventDefault|stopPropagation)").fullmatch
# In code that cannot be followed: a whole address that is opened, or that is all that a function is given.
_PLAIN_JUMP = re.compile(
    r"""(?:location(?:\.href)?\s*=|(?:open|assign)\s*\()\s*['"]([^'"]+)['"](?!\s*\+)"""
    r"""|\(\s*['"]((?:https?:|\.{0,2})/[^'"\s]+)['"](?:\s*,\s*(?:''|""))*\s*\)"""
)
_PLACEHOLDER = re.compile(r"\$\{\s*([^}]*?)\s*\}")
_ENCODERS = {"encodeURIComponent": "!*'()", "encodeURI": "!*'();/?:@&=+$,#"}
_LONGEST_CODE = 1500
_LONGEST_ADDRESS = 2000
_DEEPEST_CALL = 3

Value = str | None
"""None is whatever only running the script would tell."""


class _Function(NamedTuple):
    parameters: list[str]
    body: str


class ScriptLinks:
    def __init__(self, page: Page) -> None:
        self._page = page

    def address(self, handler: str) -> str | None:
        """Where an `onclick` or a `javascript:` address leads, as the page spells it."""
        code = unquote(handler[11:]) if handler[:11].lower() == "javascript:" else handler
        try:
            address = _Reader(code, {}, self, 0).destination()
        except (_NotPlainError, RecursionError):
            address = None
        if address and not set(address).isdisjoint("/?."):
            return address
        jump = _PLAIN_JUMP.search(code)
        return jump and (jump[1] or jump[2])

    @cached_property
    def functions(self) -> dict[str, _Function]:
        return {
            found[1] or found[3]: _Function(
                (found[2] or found[4] or "").replace(",", " ").split(),
                script.text[found.end() : found.end() + _LONGEST_CODE],
            )
            for script in self._page.scripts
            if "location" in script.text or "open" in script.text
            for found in _DEFINITION.finditer(script.text)
        }


class _NotPlainError(Exception):
    """The code decides or computes something."""


class _Reader:
    def __init__(self, code: str, variables: dict[str, Value], links: ScriptLinks, depth: int) -> None:
        self._tokens = (found[1] for found in _TOKEN.finditer(code[:_LONGEST_CODE]) if found[1])
        self._token = next(self._tokens, "")
        self._variables = variables
        self._links = links
        self._depth = depth

    def destination(self) -> Value:
        """Follows the statements up to the first that leaves the page."""
        while (name := self._take()) not in ("", "}"):
            if self._accept("="):
                value = self._variables[name] = self._sum()
                if _is_location(name):
                    return value
            elif self._accept("+="):
                self._variables[name] = _joined(self._variables.get(name), self._sum())
            elif name not in ("var", "let", "const", "return", "false", "true", ";"):
                arguments = self._arguments()
                if not _is_harmless(name):
                    return self._call(name, arguments)
        return None

    def _call(self, name: str, arguments: list[Value]) -> Value:
        if _is_opener(name):
            return arguments[0] if arguments else None
        function = self._links.functions.get(name.rpartition(".")[2]) if arguments else None
        if function is None or self._depth >= _DEEPEST_CALL:
            return None
        variables = dict(zip(function.parameters, arguments, strict=False))
        return _Reader(function.body, variables, self._links, self._depth + 1).destination()

    def _arguments(self) -> list[Value]:
        if not self._accept("("):
            raise _NotPlainError
        values = []
        while not self._accept(")"):
            values.append(self._sum())
            if self._token != ")" and not self._accept(","):
                raise _NotPlainError
        return values

    def _sum(self) -> Value:
        value = self._operand()
        while self._accept("+"):
            addend = self._operand()
            # Two numbers may be added, not joined.
            value = None if f"{value}{addend}".isdecimal() else _joined(value, addend)
        if self._token[:1] in (*"?*/-%|&[.<>",):
            raise _NotPlainError
        return value

    def _operand(self) -> Value:
        token = self._take()
        if token[:1] == "`":
            pieces = _PLACEHOLDER.split(token[1:-1])
            names = [self._variables.get(name) for name in pieces[1::2]]
            pieces[1::2] = [name or "" for name in names]
            return None if None in names else _joined("", "".join(pieces))
        if len(token) > 1 and token[0] in "'\"":
            text = token[1:-1].replace("\\/", "/")
            return None if "\\" in text else text
        if self._token != "(":
            return token if token.isdecimal() else self._variables.get(token)
        first, *_ = *self._arguments(), None
        return quote(first, _ENCODERS[token], errors="replace") if first and token in _ENCODERS else None

    def _take(self) -> str:
        token, self._token = self._token, next(self._tokens, "")
        return token

    def _accept(self, token: str) -> bool:
        return self._token == token and bool(self._take())


def _joined(first: Value, second: Value) -> Value:
    if first is None or second is None or len(first) + len(second) > _LONGEST_ADDRESS:
        return None
    return first + second
