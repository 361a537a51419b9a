"""The data in a JavaScript expression, read without running it. Whatever would need running reads as None."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from typing import Any

_DEEPEST = 120

_STRING = r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'|`(?:[^`\\]++|\\.)*+`"""
_COMMENT = r"//[^\n]*+|/\*.*?(?:\*/|\Z)"
_TOKEN = re.compile(
    rf"(?:\s++|{_COMMENT})*+({_STRING}|-?\.?\d[\w.]*+(?:(?<=e)[-+]\d+)?|[\w$]++|.|\Z)", re.DOTALL
)
_STRUCTURE = re.compile(rf"{_STRING}|{_COMMENT}|[][(){{}},;\"'`]", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "", "f": "", "v": "", "0": "", "\n": ""}
_CONSTANTS = {"true": True, "false": False}
_QUOTES = ('"', "'", "`")
_ENDS = (",", ";", "]", "}", ")", "")
_DECODER = json.JSONDecoder(strict=False)


def read_json(text: str) -> Any:
    """The JSON value at the start of `text`, or None."""
    try:
        return _DECODER.raw_decode(text.lstrip("\ufeff \t\r\n"))[0]
    except (ValueError, RecursionError):
        return None


def read_expression(source: str, start: int = 0) -> tuple[Any, int]:
    """The value of the expression at `start`, and how far reading it went."""
    with suppress(ValueError, RecursionError):
        return _DECODER.raw_decode(source, start)
    parser = _Parser(source, start)
    try:
        parser.seek(start)
        return parser.operand(0), parser.start
    except _NoDataError:
        return None, parser.end


class _NoDataError(Exception):
    """The source is code, or is cut off."""


class _Parser:
    def __init__(self, source: str, start: int) -> None:
        self.source = source
        self.variables: dict[str, Any] = {}
        self.inside_function = False
        # One variable can be used many times, so the text that is made from variables is bounded.
        self.allowance = 10 * len(source)
        self.token, self.start, self.end = "", start, start

    def seek(self, position: int) -> None:
        found = _TOKEN.match(self.source, position)
        assert found, "the pattern matches anywhere"
        self.token, (self.start, self.end) = found[1], found.span(1)
        if self.token in _QUOTES:
            self.end = len(self.source)
            raise _NoDataError

    def take(self) -> str:
        token = self.token
        self.seek(self.end)
        return token

    def accept(self, token: str) -> bool:
        return self.token == token and bool(self.take())

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise _NoDataError

    def spend(self, text: str) -> str:
        self.allowance -= len(text)
        if self.allowance < 0:
            raise _NoDataError
        return text

    def value(self, depth: int) -> Any:
        value = self.operand(depth)
        while isinstance(value, str) and self.accept("+"):
            addend = self.operand(depth)
            value = self.spend(value + addend) if isinstance(addend, str) else None
        if self.token in _ENDS:
            return value
        self.skip()
        return None

    def operand(self, depth: int) -> Any:
        if depth > _DEEPEST:
            raise _NoDataError
        if self.token in _ENDS:
            return None
        token = self.take()
        if token[0] in _QUOTES:
            return None if token[0] == "`" and "${" in token else _unescape(token)
        if token == "{":
            return self.members(depth + 1)
        if token == "[":
            return self.sequence("]", depth + 1)
        if token == "(":
            return self.parenthesised(depth + 1)
        if token == "!":
            return not self.operand(depth + 1)
        if token[-1].isdigit() and not token[0].isalpha():
            return read_json(token)
        return self.named(token, depth + 1)

    def named(self, name: str, depth: int) -> Any:
        if name == "new":
            name = self.take()
        if name in ("JSON", "Object") and self.accept("."):
            name = self.take()
        if not self.accept("("):
            return self.variables.get(name, _CONSTANTS.get(name))
        arguments = self.sequence(")", depth)
        if name == "Array":
            return arguments if len(arguments) > 1 else []
        only = arguments[0] if len(arguments) == 1 else None
        if name == "parse":
            return read_json(self.spend(only)) if isinstance(only, str) else None
        return only if name in ("Date", "freeze", "Set") else None

    def members(self, depth: int) -> dict[str, Any]:
        members = {}
        while not self.accept("}"):
            if self.token in _ENDS or self.token in ("[", "(", "{"):
                raise _NoDataError
            key = self.take()
            if self.accept(":"):
                members[_unescape(key) if key[0] in _QUOTES else key] = self.value(depth)
            else:
                self.skip()
            if self.token != "}":
                self.expect(",")
        return members

    def sequence(self, closer: str, depth: int) -> list[Any]:
        values = []
        while not self.accept(closer):
            values.append(self.value(depth))
            if self.token != closer:
                self.expect(",")
        return values

    def parenthesised(self, depth: int) -> Any:
        if not self.inside_function and self.accept("function"):
            return self.called_function(depth)
        values = self.sequence(")", depth)
        return values[-1] if values else None

    def called_function(self, depth: int) -> Any:
        """Nuxt 2 and SvelteKit pass repeated values as arguments: `(function(a){return {x:a}}(1))`."""
        self.inside_function = True
        self.expect("(")
        names = []
        while self.token not in (")", ""):
            names.append(self.take())
            self.accept(",")
        self.expect(")")
        self.expect("{")
        body = self.start
        self.skip(stops="")
        self.expect("}")
        is_closed = self.accept(")")
        self.expect("(")
        self.variables = dict(zip(names, self.sequence(")", depth), strict=False))
        if not is_closed:
            self.expect(")")
        end = self.start
        self.seek(body)
        while self.token not in ("return", "}", ""):
            self.assignment(depth)
        value = self.value(depth) if self.accept("return") else None
        self.seek(end)
        self.variables, self.inside_function = {}, False
        return value

    def assignment(self, depth: int) -> None:
        """Carry out `a.key = value` or `a[0] = value`, and pass over any other statement."""
        target = self.variables.get(self.take())
        key: Any = None
        if self.accept("."):
            key = self.take()
        elif self.accept("["):
            key = next(iter(self.sequence("]", depth)), None)
        if self.accept("="):
            value = self.value(depth)
            if isinstance(target, dict) and isinstance(key, str):
                target[key] = value
            elif isinstance(target, list) and key == len(target):
                target.append(value)
        self.skip(stops=";")
        self.accept(";")

    def skip(self, stops: str = ",;") -> None:
        """Move to the next of `stops` at this level, or to the bracket that closes it."""
        depth = 0
        for found in _STRUCTURE.finditer(self.source, self.start):
            token = found[0]
            if token in ("[", "(", "{"):
                depth += 1
            elif depth and token in ("]", ")", "}"):
                depth -= 1
            elif token in _QUOTES or token in ("]", ")", "}") or (not depth and token in stops):
                self.seek(found.start())
                return
        self.seek(len(self.source))


def _unescape(literal: str) -> str:
    text = literal[1:-1]
    if "\\" not in text:
        return text
    if literal[0] == '"' and isinstance(decoded := read_json(literal), str):
        return decoded
    text = _ESCAPE.sub(_character, text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _character(escape: re.Match[str]) -> str:
    code = escape[1] or escape[2] or escape[3]
    return chr(int(code, 16)) if code else _ESCAPED.get(escape[4], escape[4])
