"""Finds the members and elements of JSON text without decoding them.

Parsers drop what pigjson has to see: order, duplicates, and how a value was written.
On invalid JSON these functions give the part before the damage.
"""

import json
import re
from enum import Enum
from typing import NamedTuple

from pigjson._errors import shorten

SPACE = b" \t\r\n"
STRING_BODY = rb'[^"\\]*+(?:\\(?s:.)[^"\\]*+)*+'
VALID_STRING = rb'"[^"\\\x00-\x1f]*+(?:\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})[^"\\\x00-\x1f]*+)*+"'
STRING = b'"' + STRING_BODY + b'"?'
BARE = rb'[^"\[\]{},: \t\r\n]++'

_VALUE = rb"(%s|%s|[\[{])" % (STRING, BARE)
_MEMBER = re.compile(rb"\s*+,?\s*+(%s)\s*+:\s*+%s" % (VALID_STRING, _VALUE)).match
_ELEMENT = re.compile(rb"\s*+,?\s*+" + _VALUE).match
_SCALAR = re.compile(STRING + b"|" + BARE).match
_TO_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|%s)*+([\[{]++|[\]}])?' % STRING).match


class Token(Enum):
    """The kinds of token, described as messages do."""

    STRING = "a string"
    NUMBER = "a number"
    BOOLEAN = "a boolean"
    NULL = "null"
    OBJECT = "an object"
    ARRAY = "an array"
    END_OBJECT = "the end of an object"
    END_ARRAY = "the end of an array"
    NAME = "a name"
    END = "the end of the line"


_BY_FIRST_BYTE = {
    b'"': Token.STRING,
    b"t": Token.BOOLEAN,
    b"f": Token.BOOLEAN,
    b"n": Token.NULL,
    b"{": Token.OBJECT,
    b"[": Token.ARRAY,
}


def token_of(value: bytes) -> Token:
    return _BY_FIRST_BYTE.get(value[:1], Token.NUMBER)


class Span(NamedTuple):
    """A value as written, with its offset in the record and, if it is a member, its name."""

    name: str | None
    start: int
    text: bytes

    @property
    def token(self) -> Token:
        return token_of(self.text)


def members(text: bytes, start: int = 0) -> list[Span]:
    """Give the members of the object `text`, which begins at offset `start` of its record."""
    found, position = [], 1
    while match := _MEMBER(text, position):
        begin, position = match.span(2)
        if text[begin] in b"[{":
            position = value_end(text, begin)
        found.append(
            Span(unescape(match[1].decode(errors="surrogateescape")), start + begin, text[begin:position])
        )
    return found


def elements(text: bytes, start: int = 0) -> list[Span]:
    found, position = [], 1
    while match := _ELEMENT(text, position):
        begin, position = match.span(1)
        if text[begin] in b"[{":
            position = value_end(text, begin)
        found.append(Span(None, start + begin, text[begin:position]))
    return found


def abridged(text: bytes, depth: int = 12) -> bytes:
    """Give a value like this one in which each array, down to some depth, has only its first few elements.

    It is spaced as no program does, so that nothing is learnt from its spacing.
    """
    if depth and text.startswith(b"["):
        return b"[%s]" % b" , ".join(abridged(each.text, depth - 1) for each in elements(text)[:3])
    if depth and text.startswith(b"{"):
        entries = [(json.dumps(each.name).encode(), abridged(each.text, depth - 1)) for each in members(text)]
        return b"{%s}" % b" , ".join(b"%s : %s" % entry for entry in entries)
    return text


def value_end(text: bytes, position: int) -> int:
    """Find where the value at `position` ends. If it is cut short, that is the end of `text`."""
    if text[position] not in b"[{":
        return scalar.end() if (scalar := _SCALAR(text, position)) else position
    depth = 0
    while (match := _TO_BRACKET(text, position)) and (brackets := match[1]):
        position = match.end()
        depth += len(brackets) if brackets[0] in b"[{" else -1
        if not depth:
            return position
    return len(text)


def unescape(literal: str) -> str:
    return json.decoder.scanstring(literal, 1)[0] if "\\" in literal else literal[1:-1]  # type: ignore[attr-defined]


def snippet(text: bytes) -> str:
    return shorten(text[:200].decode(errors="replace"))
