"""The tokens that Jackson 1.9 gives Pig, up to the very token at which it fails."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from pigjson._decoding.spans import VALID_STRING, Token, token_of, unescape

_skip_space = re.compile(rb"[ \t\r\n]*+").match
_STRING = re.compile(VALID_STRING).match
_COLON = re.compile(rb"[ \t\r\n]*+:[ \t\r\n]*+").match
_NUMBER_OR_LITERAL = re.compile(
    rb"-?(?:0(?!\d)|[1-9]\d*+)(?:\.\d++|(?!\.))(?:[eE][-+]?\d++|(?![eE]))|true|false|null"
).match
_MULTIBYTE = re.compile(
    "[\xc0-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf7][\x80-\xbf]{3}|[\x80-\xff]"
)
_IDENTIFIER_CATEGORIES = ("L", "Nd", "Nl", "Sc", "Pc", "Mn", "Mc", "Cf", "Cc")


class JacksonError(Exception):
    """Bad syntax."""


class Lexeme(NamedTuple):
    """A token. `member` is Jackson's current name: None inside an array."""

    token: Token
    start: int
    text: str
    member: str | None


def lexemes(line: bytes) -> Iterator[Lexeme]:
    """Yield the line's tokens, and then END for ever, as Jackson does."""
    # The closing bracket and current name of each enclosing container.
    outer: list[tuple[bytes, str | None]] = []
    closer, name, needs_comma, position = b"", None, False, 0
    while True:
        position = _after_space(line, position)
        first = line[position : position + 1]
        if first == closer:
            if not outer:
                yield Lexeme(Token.END, position, "", None)
                continue
            closer, name = outer.pop()
            yield Lexeme(
                Token.END_OBJECT if first == b"}" else Token.END_ARRAY, position, first.decode(), name
            )
            needs_comma, position = True, position + 1
            continue
        if needs_comma and outer:
            if first != b",":
                raise JacksonError
            position = _after_space(line, position + 1)
        if closer == b"}":
            start = position
            name, position = _string(line, position)
            if not (colon := _COLON(line, position)):
                raise JacksonError
            position = colon.end()
            # Along with a name, Jackson scans its value, unless that is a string or a container.
            if line[position : position + 1] not in (b'"', b"{", b"["):
                _bare(line, position)
            yield Lexeme(Token.NAME, start, name, name)
        start, first = position, line[position : position + 1]
        if first in (b"{", b"["):
            yield Lexeme(token_of(first), start, first.decode(), name)
            outer.append((closer, name))
            closer, name, needs_comma, position = b"}" if first == b"{" else b"]", None, False, position + 1
        else:
            text, position = (_string if first == b'"' else _bare)(line, position)
            yield Lexeme(token_of(first), start, text, name)
            needs_comma = True


def _after_space(line: bytes, position: int) -> int:
    return space.end() if (space := _skip_space(line, position)) else position


def _bare(line: bytes, position: int) -> tuple[str, int]:
    if not (match := _NUMBER_OR_LITERAL(line, position)):
        raise JacksonError
    text, end = match[0].decode(), match.end()
    if text.isalpha() and line[end : end + 1] >= b"0":
        follower = _MULTIBYTE.match(line[end : end + 4].decode("latin-1"))
        character = _character(follower)[0] if follower else chr(line[end])
        if unicodedata.category(character).startswith(_IDENTIFIER_CATEGORIES):
            raise JacksonError
    return text, end


def _string(line: bytes, position: int) -> tuple[str, int]:
    if not (match := _STRING(line, position)):
        raise JacksonError
    try:
        return unescape(match[0].decode()), match.end()
    except UnicodeDecodeError:
        # Jackson checks only the shape of a sequence, so overlong forms and encoded surrogates pass.
        escaped = _MULTIBYTE.sub(_escaped_character, match[0].decode("latin-1"))
        return unescape(escaped), match.end()


def _character(sequence: re.Match[str]) -> str:
    """Give one UTF-16 unit, or two for a sequence of four bytes."""
    lead, *rest = map(ord, sequence[0])
    if not rest:
        raise JacksonError
    code = lead & (0x3F >> len(rest))
    for byte in rest:
        code = code << 6 | byte & 0x3F
    if len(rest) < 3:
        return chr(code)
    return chr((0xD800 | (code - 0x10000) >> 10) & 0xFFFF) + chr(0xDC00 | code & 0x3FF)


def _escaped_character(sequence: re.Match[str]) -> str:
    return "".join(f"\\u{ord(unit):04x}" for unit in _character(sequence))
