"""What a reader wants of each record. A decoder may give more, and always finds the same problems."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import attrs


@attrs.frozen
class Wanted:
    """The wanted parts of a value: fields by their positions, and a map's entries by their keys."""

    #: None stands for all of the value.
    parts: frozenset[tuple[int | str, Wanted]] | None = None
    #: Whether tuples have to be Rows. Plain ones are quicker to make, to index and to pickle.
    has_names: bool = True

    @classmethod
    def without_names(cls, tree: Mapping[int | str, Any] | None) -> Wanted:
        """Want plain tuples with the parts in a tree of dicts, in which None stands for all of a value."""
        if tree is None:
            return cls(None, has_names=False)
        parts = frozenset((key, cls.without_names(inner)) for key, inner in tree.items())
        return cls(parts, has_names=False)

    def part(self, key: int | str) -> Wanted | None:
        """Give what is wanted of one part, or None if nothing is."""
        if self.parts is None:
            return self
        return dict(self.parts).get(key)


WHOLE_ROWS = Wanted()
