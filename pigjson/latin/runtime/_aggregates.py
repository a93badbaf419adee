"""COUNT, SUM and their kin: of a bag, or folded into a group's totals as its rows go by."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial, reduce
from typing import Any, NamedTuple

import attrs

from pigjson._schema.types import Scalar, Type
from pigjson.latin.runtime._relations import Keyed, OfRow, Relation
from pigjson.latin.runtime._values import hashable, row_maker
from pigjson.relations._functions import aggregates
from pigjson.relations._plan.interfaces import Folding
from pigjson.relations._values.operators import as_bag
from pigjson.relations._values.rows import item


class Fold(NamedTuple):
    of_row: OfRow
    start: Any
    step: Callable[[Any, Any], Any]
    finish: Callable[[Any], Any]


@attrs.frozen
class Aggregate:
    """Nulls are left out. `type` is the field's, where that is bytearray or biginteger."""

    _folding: Callable[[Type], Folding]

    def __call__(self, bag: list[Any] | None, field: int | str = 0, *, type: str = "") -> Any:
        if bag is None:
            return None
        if self._folding is aggregates.counting_rows:
            return len(as_bag(bag))
        fold = self.of(partial(item, field=field), type=type)
        values = [value for value in map(fold.of_row, as_bag(bag)) if value is not None]
        return fold.finish(reduce(fold.step, values, fold.start))

    def of(self, of_row: OfRow, *, type: str = "") -> Fold:
        """Give the aggregate of a value, for `summarize`."""
        folding = self._folding(Scalar(type or "long"))
        return Fold(of_row, folding.start, folding.step, folding.finish)


COUNT, COUNT_STAR = Aggregate(aggregates.counting), Aggregate(aggregates.counting_rows)
SUM, AVG = Aggregate(aggregates.summing), Aggregate(aggregates.averaging)
MIN, MAX = Aggregate(aggregates.least), Aggregate(aggregates.greatest)


def summarize(input: Keyed, key_names: str | None = None, /, **folds: Fold) -> Relation:
    """Group rows and aggregate them, without holding any bag. A row has `group` and the totals."""

    def summaries() -> Iterator[Any]:
        steps = [(at, fold.of_row, fold.step) for at, fold in enumerate(folds.values(), 1)]
        starts, of_key = [fold.start for fold in folds.values()], input.key
        groups: dict[Any, list[Any]] = {}
        for row in input.relation:
            key = of_key(row)
            hashed = hashable(key)
            if (state := groups.get(hashed)) is None:
                state = groups[hashed] = [key, *starts]
            for at, of_row, step in steps:
                if (value := of_row(row)) is not None:
                    state[at] = step(state[at], value)
        make_row = row_maker(("group", *folds))
        for key, *totals in groups.values():
            finished = [fold.finish(total) for fold, total in zip(folds.values(), totals, strict=True)]
            yield make_row((row_maker(key_names)(key) if key_names else key, *finished))

    return Relation(summaries)
