"""Compares two outputs, record by record."""

from __future__ import annotations

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

import attrs

from pigjson._decoding.checks import MAX_DEPTH
from pigjson._errors import InputError, printable, shorten
from pigjson._sources.files import find_files, normalized
from pigjson._sources.inputs import Input

_MOST_SHOWN = 5
_CLOSERS = {"(": ")", "{": "}", "[": "]"}


class Record(NamedTuple):
    place: str
    text: bytes
    #: The subfolder that it is in.
    folder: str

    def __str__(self) -> str:
        return printable(
            f"{self.place}: {shorten(self.text.decode(errors='backslashreplace'), 200)}", keep="\t"
        )


@attrs.define
class Side:
    path: str
    records: int = 0
    #: Its records that the other side lacks, and the first few of them.
    unmatched: int = 0
    examples: list[Record] = attrs.Factory(list)

    def add_unmatched(self, record: Record) -> None:
        self.unmatched += 1
        if len(self.examples) < _MOST_SHOWN:
            self.examples.append(record)


@attrs.define
class Difference:
    left: Side
    right: Side
    #: Pairs that differ only in the order inside a bag or map.
    reordered: int = 0

    def __bool__(self) -> bool:
        return bool(self.left.unmatched or self.right.unmatched)

    def __str__(self) -> str:
        left, right = self.left, self.right
        counts = [
            (left.records - left.unmatched - self.reordered, "the same"),
            (self.reordered, "the same but for the order inside a bag or map"),
            *((side.unmatched, f"only in {printable(side.path)}") for side in (left, right)),
        ]
        width = len(f"{max(left.records, right.records):,}")
        verdict = "differ" if self else "are equal"
        lines = [f"The outputs {verdict}: {left.records:,} and {right.records:,} records."]
        lines += [f"  {count:>{width},} {what}" for count, what in counts if count]
        examples = [
            f"{mark} {record}" for mark, side in (("<", left), (">", right)) for record in side.examples
        ]
        return "\n".join([*lines, *[""] * bool(examples), *examples])


def diff(left: str, right: str, ordered: bool) -> Difference:
    result = Difference(Side(left), Side(right))
    (_in_order if ordered else _as_multisets)(result)
    return result


def _records(side: Side) -> Iterator[Record]:
    for file in find_files(normalized(side.path)):
        folder = posixpath.dirname(file.name).removeprefix(side.path.rstrip("/")).strip("/")
        if not file.name.startswith(side.path.rstrip("/") + "/"):
            folder = ""
        for block in Input(file, layout="lines", like_pig=True).blocks():
            if block.fault:
                raise InputError(f"{block.source}:{block.lines[0]}: {block.fault.message}")
            side.records += len(block.records)
            for line, text in zip(block.lines, block.records, strict=True):
                yield Record(f"{block.source}:{line}", text.removesuffix(b"\n"), folder)


def _in_order(result: Difference) -> None:
    for left, right in zip_longest(_records(result.left), _records(result.right)):
        if left and right and left[1:] == right[1:]:
            continue
        if left and right and _identity(left) == _identity(right):
            result.reordered += 1
            continue
        for side, record in ((result.left, left), (result.right, right)):
            if record:
                side.add_unmatched(record)


def _as_multisets(result: Difference) -> None:
    """Reads each side once, since it may be a pipe."""
    waiting: defaultdict[tuple[str, str], list[Record]] = defaultdict(list)
    for record in _records(result.left):
        waiting[_identity(record)].append(record)
    for record in _records(result.right):
        if partners := waiting.get(_identity(record)):
            result.reordered += partners.pop().text != record.text
        else:
            result.right.add_unmatched(record)
    for records in waiting.values():
        for record in records:
            result.left.add_unmatched(record)


def _identity(record: Record) -> tuple[str, str]:
    return record.folder, _canonical(record.text)


def _canonical(record: bytes) -> str:
    """The record with the inside of each bag and map sorted."""
    text = record.decode(errors="surrogateescape")
    try:
        if text.startswith('{"'):
            number = "\0{}".format  # 1.0 stays apart from 1, 1.00 and "1.0"
            return _sorted_json(json.loads(text, parse_int=number, parse_float=number))
    except (ValueError, RecursionError):
        pass
    return _sorted_text(text)


def _sorted_json(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(sorted(f"{key!r}:{_sorted_json(each)}" for key, each in value.items())) + "}"
    return "[" + ",".join(sorted(map(_sorted_json, value))) + "]" if isinstance(value, list) else repr(value)


def _sorted_text(text: str) -> str:
    """Only what looks like Pig's own printing is sorted: `{(..),(..)}`, `[k#v,k#v]` and `{k=v, k=v}`."""
    opened: list[tuple[str, list[str]]] = [("", [""])]
    for piece in re.findall(r"[^][(){},]+|.", text, re.DOTALL):
        opener, parts = opened[-1]
        if piece in _CLOSERS:
            if len(opened) > 2 * MAX_DEPTH:  # deeper than any value that is read, so it is only text
                return text
            opened.append((piece, [""]))
        elif piece == _CLOSERS.get(opener):
            opened.pop()
            if opener == "{" and all("=" in part and part[0] != "(" for part in parts):
                parts = sorted(part.removeprefix(" ") for part in parts)
            elif all(part[:1] == "(" if opener == "{" else "#" in part for part in parts) and opener != "(":
                parts = sorted(parts)
            opened[-1][1][-1] += opener + ",".join(parts) + piece
        elif piece == ",":
            parts.append("")
        else:
            parts[-1] += piece
    return "".join(opener + ",".join(parts) for opener, parts in opened)
