"""The String methods that use Java's regular expressions."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from pigjson._java import automaton
from pigjson._java.pattern_syntax import respell
from pigjson._java.strings import utf16_units

if TYPE_CHECKING:
    import regex


class PatternError(ValueError):
    """Java would refuse a pattern, or a replacement."""


@lru_cache(maxsize=512)
def compile_pattern(pattern: str) -> regex.Pattern[str]:
    import regex  # slow to import, and most jobs do without it

    try:
        return regex.compile(respell(pattern))
    except (regex.error, ValueError, RecursionError) as error:
        reason = str(error).partition(" at position")[0]
        raise PatternError(f"bad regular expression {pattern!r}: {reason}") from None


@lru_cache(maxsize=512)
def full_matcher(pattern: str) -> Callable[[str], bool]:
    """Give the test that MATCHES makes with a constant pattern."""
    if (simple := automaton.as_python(pattern)) is None:
        java_match = compile_pattern(pattern).fullmatch
        return lambda text: java_match(text) is not None
    match = re.compile(simple).fullmatch
    return lambda text: match(text if text.isascii() else utf16_units(text)) is not None


def find_all(pattern: str, text: str) -> Iterator[regex.Match[str]]:
    """Yield the matches as `Matcher.find` does. After an empty one it moves on, where Python tries again."""
    search, position = compile_pattern(pattern).search, 0
    while position <= len(text) and (match := search(text, position)):
        yield match
        start, end = match.span()
        position = end if end > start else end + 1


def replace_all(text: str, pattern: str, replacement: str) -> str:
    pieces, done = [], 0
    for match in find_all(pattern, text):
        pieces += [text[done : match.start()], _replacer(replacement)(match)]
        done = match.end()
    return "".join(pieces) + text[done:]


@lru_cache(maxsize=512)
def _replacer(replacement: str) -> Callable[[regex.Match[str]], str]:
    """Give the function from a match to its replacement.

    `$1` and `${name}` are groups, and a backslash takes the next character as it is.
    """
    pieces = re.findall(r"\\(.)|\$(\d+|\{\w+\})|([^\\$]+)|(.)", replacement, re.DOTALL)
    if any(stray for *_, stray in pieces):
        raise PatternError(f"bad replacement {replacement!r}")

    def replace(match: regex.Match[str]) -> str:
        return "".join(
            [escaped or text or _group(match, reference) for escaped, reference, text, _ in pieces]
        )

    return replace


def _group(match: regex.Match[str], reference: str) -> str:
    try:
        if reference.startswith("{"):
            return match[reference[1:-1]] or ""
        length = 1  # as many digits count as still name a group
        while length < len(reference) and int(reference[: length + 1]) <= match.re.groups:
            length += 1
        return (match[int(reference[:length])] or "") + reference[length:]
    except IndexError:
        raise PatternError(f"the pattern has no group {reference}") from None


def split(text: str, pattern: str, limit: int) -> list[str]:
    """Split text as `String.split` does.

    That drops groups, an empty match at the start and, by default, empty parts at the end.
    """
    parts: list[str] = []
    start = 0
    for match in find_all(pattern, text):
        if len(parts) == limit - 1:
            break
        if match.end():
            parts.append(text[start : match.start()])
            start = match.end()
    if not parts:
        return [text]
    parts.append(text[start:])
    while limit == 0 and parts and not parts[-1]:
        parts.pop()
    return parts
