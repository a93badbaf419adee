"""JSON as json-simple 1.1, the parser under Elephant Bird, reads and prints it."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from pigjson._decoding.base import Refused
from pigjson._decoding.checks import (
    MAX_DEPTH,
    MAX_DIGITS,
    TOO_DEEP,
    TOO_MANY_DIGITS,
    has_adjacent_digits,
    is_utf8,
)
from pigjson._errors import ProblemKind, shorten
from pigjson._java.hashmap import hashmap_items
from pigjson._java.numbers import LONG_MAX, format_double

_TOKEN = re.compile(
    r"""[ \t\r\n]*+ (?: (?P<string>"[^"\\]*+(?:\\.[^"\\]*+)*+")
                      | (?P<number>-?[0-9]++(?P<fraction>(?:\.[0-9]++)?(?:[eE][-+]?[0-9]++)?))
                      | (?P<literal>true|false|null)
                      | (?P<end>(?:".*)?\Z)  # its lexer drops an unclosed string
                      | (?P<mark>.) )""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r'(?:\\u[0-9a-fA-F]{4})++|\\["\\/bfnrt]')
# Java replaces these three bytes with one character, where Python gives three.
_ENCODED_SURROGATE = re.compile(rb"\xed[\xa0-\xbf][\x80-\xbf]?")
_NEEDS_ESCAPE = re.compile('["\\\\/\x00-\x1f\x7f-\x9f\u2000-\u20ff]')
_SHORT_ESCAPES = dict(zip('"\\/\b\f\n\r\t', '"\\/bfnrt', strict=True))
# A number that is past either limit has at least so many digits in a row.
_DIGITS_OF_A_LONG = len(str(LONG_MAX))

_Tokens = Iterator[re.Match[str]]
_decode_standard = msgspec.json.Decoder().decode


def are_within_limits(lines: list[bytes]) -> bool:
    """Whether some lines are surely valid UTF-8, and have nothing too deep or too long for `parse`."""
    text = b" ".join(lines)
    if has_adjacent_digits(text, _DIGITS_OF_A_LONG) or not is_utf8(text):
        return False
    long_lines = [line for line in lines if len(line) > 2 * MAX_DEPTH]
    return all(line.count(b"[") + line.count(b"{") <= MAX_DEPTH for line in long_lines)


def parse(line: bytes) -> Any:
    """Parse a line, or raise Refused.

    Standard JSON that is safely inside every limit is left to msgspec, which agrees on it.
    """
    if line.count(b"[") + line.count(b"{") <= MAX_DEPTH and not has_adjacent_digits(line, _DIGITS_OF_A_LONG):
        try:
            return _decode_standard(line)
        except (msgspec.DecodeError, UnicodeDecodeError):
            pass
    return parse_exactly(_ENCODED_SURROGATE.sub(b"\xff", line).decode(errors="replace"))


def parse_exactly(text: str) -> Any:
    tokens = _TOKEN.finditer(text)
    value = _value(next(tokens), tokens, depth=0)
    if (last := next(tokens))["end"] is None:
        raise _unexpected(last)
    return value


def _value(token: re.Match[str], tokens: _Tokens, depth: int) -> Any:
    if token["string"]:
        return _ESCAPE.sub(lambda escape: json.loads(f'"{escape[0]}"'), token["string"][1:-1])
    if token["number"]:
        return _number(token["number"], is_double=bool(token["fraction"]))
    if token["literal"]:
        return json.loads(token["literal"])
    if token["mark"] not in ("[", "{"):
        raise _unexpected(token)
    if depth >= MAX_DEPTH:
        raise Refused(ProblemKind.LIMIT, TOO_DEEP)
    if token["mark"] == "[":
        array = []
        while (token := _after(",", tokens))["mark"] != "]":
            array.append(_value(token, tokens, depth + 1))
        return array
    entries = {}
    while (token := _after(",", tokens))["mark"] != "}":
        if not token["string"]:
            raise _unexpected(token)
        key = _value(token, tokens, depth)
        entries[key] = _value(_after(":", tokens), tokens, depth + 1)
    return entries


def _after(separator: str, tokens: _Tokens) -> re.Match[str]:
    """Give the next token that isn't a separator. Commas and colons are optional, and may repeat."""
    return next(token for token in tokens if token["mark"] != separator)


def _number(text: str, is_double: bool) -> float:
    if len(text) > MAX_DIGITS and sum(map(str.isdigit, text)) > MAX_DIGITS:
        raise Refused(ProblemKind.LIMIT, TOO_MANY_DIGITS)
    if is_double:
        return float(text)
    if not -LONG_MAX - 1 <= int(text) <= LONG_MAX:
        raise Refused(ProblemKind.LIMIT, f"the integer {shorten(text)} is beyond 64 bits", is_in_pig=True)
    return int(text)


def _unexpected(token: re.Match[str]) -> Refused:
    if token["end"] is not None:
        return Refused(ProblemKind.SYNTAX, "invalid JSON: it is cut short")
    found = token[0].lstrip(" \t\r\n")
    column = token.end() - len(found) + 1
    return Refused(ProblemKind.SYNTAX, f"invalid JSON: unexpected {shorten(found)!r} at column {column}")


def to_string(value: object) -> str | None:
    """Write a parsed value as Java's `toString` does."""
    if value is None or type(value) is str:
        return value
    return format_double(value) if type(value) is float else _to_json(value)


def _to_json(value: object) -> str:
    match value:
        case bool():
            return "true" if value else "false"
        case int():
            return str(value)
        case str():
            return f'"{_NEEDS_ESCAPE.sub(_escape, value)}"'
        case float() if math.isfinite(value):
            return format_double(value)
        case list():
            return f"[{','.join(map(_to_json, value))}]"
        case dict():
            return (
                f"{{{','.join([f'{_to_json(key)}:{_to_json(item)}' for key, item in hashmap_items(value)])}}}"
            )
    return "null"


def _escape(match: re.Match[str]) -> str:
    return "\\" + _SHORT_ESCAPES.get(match[0], f"u{ord(match[0]):04X}")
