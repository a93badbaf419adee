"""Records travel in blocks, which keeps Python's overhead off each record."""

from collections.abc import Sequence
from typing import NamedTuple

from pigjson._decoding.base import UnplacedProblem
from pigjson._errors import ProblemKind

_KEPT_OF_REFUSED = 1024


class Block(NamedTuple):
    """Records, and the line on which each starts. With a `problem`, it is one record that was refused."""

    source: str
    records: list[bytes]
    lines: Sequence[int]
    problem: UnplacedProblem | None = None
    in_document: bool = False


class ReadFailure(Exception):
    """The bytes stopped coming. Whoever counts the lines adds the place."""


def refused(source: str, start: bytes, line: int, kind: ProblemKind, message: str) -> Block:
    return Block(source, [start[:_KEPT_OF_REFUSED]], [line], UnplacedProblem(kind, "", message))


def too_long(source: str, start: bytes, line: int, limit: int, hint: str = "") -> Block:
    size = f"{limit >> 20} MiB" if limit % 2**20 == 0 else f"{limit:,} bytes"
    return refused(
        source, start, line, ProblemKind.LIMIT, f"the record is longer than the limit of {size}{hint}"
    )
