"""Python source that the engine writes for itself.

No text of the user's gets into it, only names of constants.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

import attrs

from pigjson._decoding.generating import execute
from pigjson._errors import PlanError
from pigjson._plan.nodes import Expression
from pigjson._plan.origins import Origin

#: The global in which compiled code has the Origin of each of its lines.
ORIGINS = "__origins__"


class Routine:
    """One function, while it is being written."""

    def __init__(self, parameters: str, origin: Origin) -> None:
        #: The step that the next lines belong to.
        self.origin = origin
        self._lines, self._origins = [f"def compiled({parameters}):"], [origin]
        self._globals: dict[str, Any] = {}
        self._constant_names: dict[int, str] = {}
        self._numbers = count()
        #: A mark for each block that is open, outermost first.
        self.blocks: list[object] = [object()]

    def add(self, line: str) -> None:
        self._lines.append(" " * len(self.blocks) + line)
        self._origins.append(self.origin)

    def open(self, header: str) -> None:
        """Start a block, which stays open until an enclosing `block` ends."""
        self.add(header)
        self.blocks.append(object())

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        depth = len(self.blocks)
        self.open(header)
        yield
        del self.blocks[depth:]

    def variable(self) -> str:
        return f"v{next(self._numbers)}"

    def assign(self, source: str) -> str:
        """Put a value in a new variable, and give its name."""
        name = self.variable()
        self.add(f"{name} = {source}")
        return name

    def constant(self, value: object) -> str:
        if value is None:
            return "None"
        name = self._constant_names.setdefault(id(value), f"c{len(self._constant_names)}")
        self._globals[name] = value
        return name

    def compiled(self) -> Callable[..., Any]:
        source = "\n".join(self._lines) + "\n"
        namespace = {**self._globals, ORIGINS: self._origins, "__name__": "pigjson.compiled"}
        try:
            execute(source, "steps", namespace)
        except (SyntaxError, RecursionError):  # Python allows 20 loops, or 100 blocks, inside one another
            raise PlanError("the step nests too deep; split it in two").at(self.origin.place) from None
        function: Callable[..., Any] = namespace["compiled"]
        return function


def tuple_source(parts: Sequence[str]) -> str:
    return f"({''.join(f'{part}, ' for part in parts)})"


@attrs.define
class RowAtHand:
    """The row at hand: as a variable for each column, as one for the whole tuple, or both."""

    columns: list[str] | None
    whole: str | None
    #: Inside a nested operator, the row that holds the bag.
    outer: RowAtHand | None = None
    #: The variable of each expression that has been worked out, and the block in which it was.
    known: dict[Expression, tuple[str, object]] = attrs.Factory(dict)

    @property
    def row(self) -> str:
        return self.whole or tuple_source(self.columns or ())
