"""Tells JSON Lines from a document."""

from collections.abc import Iterator
from itertools import chain
from typing import Literal

from pigjson._decoding.records import values_on
from pigjson._sources.blocks import ReadFailure
from pigjson._sources.documents import starts_a_document

Layout = Literal["lines", "document"]

_WINDOW = 2**20


def sniff(chunks: Iterator[bytes]) -> tuple[Layout, Iterator[bytes]]:
    """Give the layout, and all the chunks again.

    A whole first line decides at once, so that pipes don't wait.
    """
    seen: list[bytes] = []
    head, first_line_was_judged, is_all = b"", False, False
    try:
        while len(head) < _WINDOW and not is_all:
            chunk = next(chunks, b"")
            is_all = not chunk
            seen += [chunk] if chunk else []
            head = (head + chunk).lstrip()
            if not first_line_was_judged and (is_all or b"\n" in head):
                first_line_was_judged = True
                if _is_short_and_whole(head.partition(b"\n")[0]):
                    return "lines", chain(seen, chunks)
            if len(seen) > 64 and not head:  # nothing but white space so far
                break
    except ReadFailure as failure:
        chunks = _failing(failure)
    head = head[:_WINDOW]
    is_document = head and (starts_a_document(head, is_all) or _is_a_damaged_document(head))
    return "document" if is_document else "lines", chain(seen, chunks)


def _is_short_and_whole(line: bytes) -> bool:
    return len(line) < _WINDOW and bool(values_on(line)[0])


def _is_a_damaged_document(head: bytes) -> bool:
    """Tell a document with a syntax error from JSON Lines whose first line is damaged."""
    lines = [line.rstrip() for line in head.split(b"\n") if line.strip()]
    if not head.startswith((b"{", b"[")):
        return False
    if len(lines) == 1:
        return head.startswith(b"[") or len(head) == _WINDOW
    # After an opening bracket, lines that end in a comma are the elements of an array.
    in_array = head.startswith(b"[") or lines[0].endswith(b"[")
    outlines = [b"{}", b"[]"]
    records = sum(line[:1] + (line if in_array else line.rstrip(b","))[-1:] in outlines for line in lines)
    return 2 * records < len(lines)


def _failing(failure: ReadFailure) -> Iterator[bytes]:
    """Raise when iterated over, which puts a failure off until the records before it have been read."""
    yield from ()
    raise failure
