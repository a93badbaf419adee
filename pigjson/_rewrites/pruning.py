"""Values that nothing uses are left null, so they are neither decoded, worked out nor held.

Rows keep their width, which spares every later step a change of positions.
"""

import attrs

from pigjson._plan import lowered, nodes
from pigjson._plan.expressions import column
from pigjson._plan.nodes import Constant, Item, Step, Usage
from pigjson._plan.usage import of_inputs, usages, used_items
from pigjson._plan.walking import rebuilt


def drop_unused_values(outputs: list[Step]) -> list[Step]:
    used = usages(outputs)

    def rewrite(old: Step, new: Step) -> Step:
        if isinstance(new, nodes.Load):
            return attrs.evolve(new, needed=used[old])
        if isinstance(new, nodes.Select):
            items = zip(new.items, used_items(new, used[old]), strict=True)
            return attrs.evolve(new, items=tuple(item if found else _null_for(item) for item, found in items))
        return new

    return rebuilt(outputs, rewrite)


def hold_only_used_values(outputs: list[Step]) -> list[Step]:
    """Null what a step would hold of its inputs without using it."""
    used = usages(outputs)

    def rewrite(old: Step, new: Step) -> Step:
        if not _holds_whole_rows(new):
            return new
        given = [used[input] if _gives_only_used_values(input) else None for input in old.inputs]
        inputs = iter(map(_with_only, new.inputs, given, of_inputs(old, used[old])))
        return nodes.with_parts(new, lambda part: next(inputs) if isinstance(part, Step) else part)

    return rebuilt(outputs, rewrite)


def _holds_whole_rows(step: Step) -> bool:
    """Whether a step keeps its inputs' rows as they are. A JOIN takes just the used columns out of them."""
    if isinstance(step, lowered.Aggregate):
        return any(fold.values is None and (fold.is_distinct or not fold.call) for fold in step.folds)
    return isinstance(step, nodes.Group | nodes.Cross | nodes.Order | nodes.Rank | nodes.Lowered)


def _gives_only_used_values(step: Step) -> bool:
    if isinstance(step, nodes.Load):
        return step.loader.skips_unneeded
    return isinstance(step, nodes.Select)


def _null_for(item: Item) -> Item:
    return attrs.evolve(item, value=Constant(item.value.type, None))


def _with_only(input: Step, given: Usage, used: Usage) -> Step:
    """Null the columns that only earlier steps, or other users of the input, have needed."""
    if used is None or input.fields is None or len(used) == len(input.fields if given is None else given):
        return input
    items = [Item(column(input, position), (field,)) for position, field in enumerate(input.fields)]
    kept = tuple(item if position in used else _null_for(item) for position, item in enumerate(items))
    return nodes.Select(input.fields, input, kept, origin=input.origin)
