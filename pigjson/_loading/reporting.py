"""Where problems go: to a warning, a callback or an exception."""

from collections.abc import Callable, Sequence

from pigjson._decoding.base import UnplacedProblem
from pigjson._errors import FieldOrderError, Problem, ProblemKind, RecordError, warn

OnProblem = Callable[[Problem], object]


class Reporter:
    """For one pass over the data."""

    def __init__(self, strict: bool, on_problem: OnProblem | None) -> None:
        self._strict, self._on_problem = strict, on_problem
        self._warned: set[tuple[ProblemKind, str]] = set()

    def report(self, source: str, line: int, record: bytes, found: Sequence[UnplacedProblem]) -> None:
        raw = None
        for kind, path, message, misplaced in found:
            if self._on_problem is None and (kind, path) in self._warned:
                continue
            if raw is None:
                raw = record.removesuffix(b"\n").decode(errors="surrogateescape")
            problem = Problem(kind, source, line, path, message, raw)
            if self._strict:
                raise (FieldOrderError if misplaced else RecordError)(problem)
            if self._on_problem is None:
                self._warned.add((kind, path))
                warn(str(problem))
            else:
                self._on_problem(problem)
