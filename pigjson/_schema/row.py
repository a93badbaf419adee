"""Row: a tuple that knows its field names."""

from __future__ import annotations

from collections import Counter, namedtuple
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, SupportsIndex

from pigjson._schema.types import Field, name_endings


class Row(tuple[Any, ...]):
    """A Pig tuple. It is a real tuple that also answers `row.id`, `row["id"]` and `row._asdict()`."""

    __slots__ = ()
    _fields: ClassVar[tuple[str, ...]] = ()
    _positions: ClassVar[dict[str, int]] = {}

    def __getitem__(self, key: SupportsIndex | slice | str) -> Any:
        return tuple.__getitem__(self, self._positions[key] if isinstance(key, str) else key)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def _asdict(self) -> dict[str, Any]:
        """Give the fields by name. Rows inside stay rows."""
        return dict(zip(self._fields, self, strict=False))

    def __repr__(self) -> str:
        if len(self._fields) != len(self):
            return f"Row({tuple(self)!r})"
        return f"Row({', '.join(f'{name}={value!r}' for name, value in self._asdict().items())})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Row._restore, (self._fields, tuple(self))

    @staticmethod
    def _restore(names: tuple[str, ...], values: Iterable[Any]) -> Row:
        return named_row_class(names)(values)


# Stored pickles name the public place, so that this module is free to move.
Row.__module__ = Row._restore.__module__ = "pigjson"


def row_class(fields: Iterable[Field]) -> type[Row]:
    return named_row_class(tuple(field.name for field in fields))


@lru_cache(maxsize=1024)
def named_row_class(names: tuple[str, ...]) -> type[Row]:
    """Give the class of rows with these field names.

    As in Pig, `a::b` also answers to `b` if only it does.
    """
    positions: dict[str, int] = {}
    ends = Counter(end for name in names for end in name_endings(name))
    for position, name in enumerate(names):
        positions.update({end: position for end in name_endings(name) if ends[end] == 1})
    positions.update({name: position for position, name in enumerate(names)})
    # namedtuple's getters are written in C, and work on any tuple.
    getters = namedtuple("getters", [""] * len(names), rename=True)  # type: ignore[misc]
    namespace: dict[str, Any] = {
        name: vars(getters)[f"_{position}"]
        for name, position in positions.items()
        if name not in vars(Row) and not (name.startswith("__") and name.endswith("__"))
    }
    namespace |= {"__slots__": (), "__module__": "pigjson", "_fields": names, "_positions": positions}
    return type("Row", (Row,), namespace)
