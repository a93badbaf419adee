"""Finds the records on one line, for the readers that go by name."""

import re
from codecs import BOM_UTF8

from pigjson._decoding.base import Flaw, Refused
from pigjson._decoding.checks import NUL_BYTES, check_syntax
from pigjson._decoding.spans import SPACE, elements, value_end
from pigjson._errors import ProblemKind

_BETWEEN_RECORDS = re.compile(rb"[\s\0]*+,?[\s\0]*+")
_OPENERS = (b"{", b"[")


def values_on(line: bytes) -> tuple[list[bytes], list[Flaw]]:
    """Give the JSON values on a line, and what is wrong with it.

    Objects and arrays may follow one another, with or without a comma after each.
    """
    text = line.removeprefix(BOM_UTF8).strip(SPACE)
    if not text:
        return [], []
    try:
        check_syntax(text, allow_nan=True)
    except Refused as refused:
        if refused.flaw.kind is ProblemKind.LIMIT:
            return [], [refused.flaw]
        return _several_values(text, refused.flaw)
    return [text], []


def objects_on(line: bytes) -> list[bytes]:
    """Give the objects on a line, those of its arrays included."""
    objects = []
    for value in values_on(line)[0]:
        candidates = [element.text for element in elements(value)] if value.startswith(b"[") else [value]
        objects += [text for text in candidates if text.startswith(b"{")]
    return objects


def _several_values(text: bytes, flaw_of_line: Flaw) -> tuple[list[bytes], list[Flaw]]:
    values: list[bytes] = []
    flaws = [Flaw(ProblemKind.SYNTAX, "", NUL_BYTES)] if b"\0" in text else []
    start = len(text) - len(text.lstrip(b"\0"))
    while text.startswith(_OPENERS, start):
        end = value_end(text, start)
        try:
            check_syntax(text[start:end], allow_nan=True)
        except Refused as refused:
            if not values:
                return [], [flaw_of_line]
            message = (
                f"record {len(values) + 1} on this line: {refused.flaw.message}; "
                "the rest of the line was not read"
            )
            return values, [Flaw(ProblemKind.UNFINISHED, "", message)]
        values.append(text[start:end])
        gap = _BETWEEN_RECORDS.match(text, end)
        start = gap.end() if gap else end
    if start == len(text) and values:
        return values, flaws
    if len(values) > 1:
        return values, [Flaw(ProblemKind.UNFINISHED, "", f"record {len(values) + 1} on this line is no JSON")]
    # One object with other text after it may have been closed too early, so it can't be trusted.
    return [], [flaw_of_line]
