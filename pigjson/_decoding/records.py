"""Finds the records on one line, for the readers that go by name."""

import re
from codecs import BOM_UTF8

from pigjson._decoding.base import Refused, UnplacedProblem
from pigjson._decoding.checks import NUL_BYTES, check_syntax
from pigjson._decoding.spans import SPACE, elements, value_end
from pigjson._errors import ProblemKind

_BETWEEN_RECORDS = re.compile(rb"[\s\0]*+,?[\s\0]*+")
_OPENERS = (b"{", b"[")


def values_on(line: bytes) -> tuple[list[bytes], list[UnplacedProblem]]:
    """Give the JSON values on a line, and what is wrong with it.

    Objects and arrays may follow one another, with or without a comma after each.
    """
    text = line.removeprefix(BOM_UTF8).strip(SPACE)
    if not text:
        return [], []
    try:
        check_syntax(text, allow_nan=True)
    except Refused as refused:
        if refused.problem.kind is ProblemKind.LIMIT:
            return [], [refused.problem]
        return _several_values(text, refused.problem)
    return [text], []


def objects_on(line: bytes) -> list[bytes]:
    """Give the objects on a line, those of its arrays included."""
    objects = []
    for value in values_on(line)[0]:
        candidates = [element.text for element in elements(value)] if value.startswith(b"[") else [value]
        objects += [text for text in candidates if text.startswith(b"{")]
    return objects


def _several_values(
    text: bytes, problem_of_line: UnplacedProblem
) -> tuple[list[bytes], list[UnplacedProblem]]:
    values: list[bytes] = []
    problems = [UnplacedProblem(ProblemKind.SYNTAX, "", NUL_BYTES)] if b"\0" in text else []
    start = len(text) - len(text.lstrip(b"\0"))
    while text.startswith(_OPENERS, start):
        end = value_end(text, start)
        try:
            check_syntax(text[start:end], allow_nan=True)
        except Refused as refused:
            if not values:
                return [], [problem_of_line]
            message = (
                f"record {len(values) + 1} on this line: {refused.problem.message}; "
                "the rest of the line was not read"
            )
            return values, [UnplacedProblem(ProblemKind.UNFINISHED, "", message)]
        values.append(text[start:end])
        gap = _BETWEEN_RECORDS.match(text, end)
        start = gap.end() if gap else end
    if start == len(text) and values:
        return values, problems
    if len(values) > 1:
        return values, [
            UnplacedProblem(ProblemKind.UNFINISHED, "", f"record {len(values) + 1} on this line is no JSON")
        ]
    # One object with other text after it may have been closed too early, so it can't be trusted.
    return [], [problem_of_line]
