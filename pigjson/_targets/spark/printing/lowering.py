"""Gives a script the lowered plan that Spark is going to run."""

from __future__ import annotations

from collections import defaultdict
from itertools import groupby

import attrs

from pigjson._plan.expressions import operation
from pigjson._plan.lowered import Aggregate, Fold
from pigjson._plan.nodes import Call, Constant, Expression, Group, Load, Nested, Operation, Projection, Step
from pigjson._plan.origins import Origin
from pigjson._plan.parts import Phase, phases_of
from pigjson._plan.walking import expressions_under, in_order, needs_of, rebuilt, replace_inside, users_in
from pigjson._rewrites.folds import as_nested_distinct, counted_distinct_column
from pigjson._rewrites.lowering import lower
from pigjson._script.planning.actions import Action, Dump, Read, Show, Store
from pigjson._script.planning.script import Script
from pigjson._script.syntax.expansion import Statement
from pigjson._storages.text import LineStorer
from pigjson._targets.spark.printing.functions import forms_of
from pigjson._targets.spark.printing.naming import with_telling_names


def lowered_script(script: Script) -> Script:
    results = script.results()
    new = dict(zip(results, _in_turn(_lowered(results)), strict=True))
    showing_names = {
        new[each.step] for each in script.actions if isinstance(each, Store) and _shows_names(each)
    }
    new = dict(zip(new, with_telling_names(list(new.values()), showing_names), strict=True))
    phases = _phases(script)

    def lowered(action: Action) -> Action:
        if isinstance(action, Store):
            return attrs.evolve(action, step=new[action.step], phase=phases[action])
        return attrs.evolve(action, step=new[action.step]) if isinstance(action, Dump) else action

    statements = {statement: list(map(lowered, actions)) for statement, actions in script.statements.items()}
    used = set(in_order(results))
    unchanged = [step for step in script.relations if step not in used or isinstance(step, Load)]
    relations = list(dict.fromkeys([*unchanged, *new.values()]))
    local_names = _local_names(script, in_order(new.values()))
    return attrs.evolve(script, statements=statements, relations=relations, local_names=local_names)


def _shows_names(store: Store) -> bool:
    return not isinstance(store.storer, LineStorer) or store.storer.writes_names


def _phases(script: Script) -> dict[Store, Phase]:
    """Say which phase writes each STORE. Pig plans those between two commands together."""
    found: dict[Store, Phase] = {}
    for _, batch in groupby(script.actions, lambda action: isinstance(action, Store | Read | Show)):
        stores = [action for action in batch if isinstance(action, Store)]
        phases = phases_of([store.step for store in stores])
        found |= {store: phases[store.step] for store in stores}
    return found


def _local_names(script: Script, steps: list[Step]) -> dict[Expression, str]:
    """Let the copy of a nested operator keep the alias that its block gives it."""
    names = {
        value.relation.origin: name for value, name in script.local_names.items() if isinstance(value, Nested)
    }
    values = expressions_under(value for step in steps for value in step.expressions)
    nested = (value for value in values if isinstance(value, Nested) and value.relation.origin in names)
    return {value: names[value.relation.origin] for value in nested} | script.local_names


def absorbed_statements(script: Script, lowered: Script) -> defaultdict[Statement, list[Statement]]:
    """For each statement, list the earlier ones whose work lowering has made a part of it."""
    kept = set(map(lowered.statement_of, in_order(lowered.results())))
    steps = in_order(script.results())
    users, heirs = users_in(steps), dict[Step, set[Statement]]()
    absorbed: defaultdict[Statement, list[Statement]] = defaultdict(list)
    for step in reversed(steps):
        statement = script.statement_of(step)
        heirs[step] = {statement}
        if statement not in kept:
            heirs[step] = {heir for user in users[step] for heir in heirs[user]}
            for heir in heirs[step]:
                absorbed[heir].append(statement)
    return absorbed


def _in_turn(results: list[Step]) -> list[Step]:
    """Adjust the origins of lowered steps, since steps are written in the order of their statements.

    None may come before what it needs. Of several with one origin, only the last has its aliases.
    """
    last = {step.origin: step for step in in_order(results)}

    def adjusted(old: Step, new: Step) -> Step:
        latest = max((each.origin for each in (new, *needs_of(new))), key=lambda each: each.statement or 0)
        if latest is new.origin and last[new.origin] is old:
            return new
        return attrs.evolve(new, origin=Origin(latest.place, latest.statement))

    return rebuilt(results, adjusted)


def _lowered(results: list[Step]) -> list[Step]:
    """Lower a plan. Whether Spark can take a fold also depends on the node that it ends up in."""
    keeping_bags: set[Origin] = set()

    def can_fold(fold: Fold, group: Group) -> bool:
        if fold.call:
            return forms_of(fold.call.function, in_agg=True).exact is not None
        return not fold.is_distinct and group.origin not in keeping_bags

    trial = lower(results, can_fold, may_reorder=True)
    keeping_bags |= {step.origin for step in in_order(trial) if _needs_whole_bags(step)}
    lowered = lower(results, can_fold, may_reorder=True)
    return rebuilt(lowered, lambda _, step: _with_nested_distincts(step))


def _with_nested_distincts(step: Step) -> Step:
    """Spark has a form for the nested DISTINCT, and none for the function, whose result has no schema."""
    changes: dict[Expression, Expression] = {}
    for value in expressions_under(step.expressions):
        match value:
            case Call() if counted_distinct_column(value):
                pass  # which has a shorter form of its own
            case Call(arguments=[Call(arguments=[bag]) as inner]) if value.function.counts is not None:
                if bag.is_pure and (distinct := as_nested_distinct(inner)):
                    whole = bag.bag if isinstance(bag, Projection) else bag
                    count = attrs.evolve(value, arguments=(distinct,))
                    operands = operation("is not null", [whole]), count, Constant(value.type, None)
                    changes[value] = Operation(value.type, "case", operands)
    return replace_inside(step, changes.get) if changes else step


def _needs_whole_bags(step: Step) -> bool:
    if not isinstance(step, Aggregate):
        return False
    # An input is collected at most once, and no aggregate of Spark's takes a group's first rows.
    sides = [fold.side for fold in step.folds if not fold.call]
    return len(set(sides)) < len(sides) or any(fold.limit for fold in step.folds)
