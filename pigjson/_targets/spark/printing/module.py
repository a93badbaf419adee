"""What exact and plain PySpark share: the steps, and which relations are worked out only once."""

from __future__ import annotations

from abc import abstractmethod
from functools import cached_property
from typing import Any, ClassVar, assert_never

from pigjson._loading.loaders import ElephantBirdLoader
from pigjson._plan import lowered, nodes, usage
from pigjson._plan.nodes import Expression, Load, Step, Usage, uncast
from pigjson._plan.types import UNTYPED
from pigjson._plan.walking import needs_of
from pigjson._schema.types import MapType, TupleType
from pigjson._script.planning.script import Script
from pigjson._script.syntax.expansion import Statement
from pigjson._script.syntax.places import Place
from pigjson._storages.json import JsonInput
from pigjson._targets.code import SUM
from pigjson._targets.formatting import Line
from pigjson._targets.function import FunctionText
from pigjson._targets.module import ModulePrinter
from pigjson._targets.outline import Body
from pigjson._targets.package import Package
from pigjson._targets.python.expressions import Declared
from pigjson._targets.spark.printing import combining, grouping
from pigjson._targets.spark.printing.columns import Frame, Scope
from pigjson._targets.spark.printing.expressions import column_of
from pigjson._targets.spark.printing.keys import key_for, relation_sort_orders
from pigjson._targets.spark.printing.lowering import absorbed_statements, lowered_script
from pigjson._targets.spark.printing.row_order import RowOrder
from pigjson._targets.spark.printing.selecting import select
from pigjson._targets.spark.printing.target import Dialect, Target
from pigjson._targets.spark.shapes import Shape
from pigjson._targets.text import literal, string
from pigjson._values.rows import spark_names


class SparkPrinter(ModulePrinter):
    relation_type = "DataFrame"
    dialect: ClassVar[Dialect]

    def __init__(self, script: Script, location: str | Package | None) -> None:
        super().__init__(lowered_script(script), location)
        self._absorbed = absorbed_statements(script, self.script)
        self._numbers = {statement: number for number, statement in enumerate(script.statements)}
        self.declared: Declared = {}
        self.shapes: dict[Step, Shape] = {}
        #: The helpers that the code needs, and the columns that it names. See also Target.
        self.needs: set[str] = set()
        self.reads: set[str] = set()
        self.gaps: dict[Place, str] = {}
        self.usages = usage.usages(self.outline.outputs, keeps_items=True)
        self._cached: list[str] = []
        #: The relations that have to be kept, since they depend on chance and are used several times.
        self._checkpointed: set[Step] = set()
        self._sources: dict[Step, set[Step]] = {}
        by_chance: set[Step] = set()
        for step in self.outline.steps:
            needs = needs_of(step)
            self._sources[step] = {load for need in needs for load in self._sources[need]} or {step}
            if _is_by_chance(step) or by_chance.intersection(needs):
                uses = sum(2 if grouping.may_read_twice(user) else 1 for user in self.outline.users[step])
                uses += self.outline.outputs.count(step)
                (self._checkpointed if uses > 1 else by_chance).add(step)
            if isinstance(step, Load):
                self.shapes[step] = self.shape_of(step)

    @abstractmethod
    def shape_of(self, load: Load) -> Shape: ...

    @abstractmethod
    def stream(self, step: nodes.Stream, frame: Frame, target: Target) -> Frame: ...

    @cached_property
    def _order(self) -> RowOrder:
        return RowOrder(self.outline, self.script.actions)

    def target(self, text: FunctionText) -> Target:
        is_in_utc = self.script.configuration.timezone is None
        return Target(text, self.dialect, self.declared, self.shapes, self.needs, self.gaps, is_in_utc)

    def statements_of(self, steps: list[Step]) -> list[Statement]:
        own = super().statements_of(steps)
        absorbed = [each for statement in own for each in self._absorbed[statement]]
        return sorted([*own, *absorbed], key=self._numbers.__getitem__)

    def keys_of(self, load: Load) -> dict[str, Any] | None:
        """Give the keys that a job looks up in Elephant Bird's map, if it does nothing else with it."""
        loader, used = load.loader, self.usages[load]
        if (
            not (isinstance(loader, JsonInput) and isinstance(loader.loader, ElephantBirdLoader))
            or used is None
        ):
            return None
        is_untyped = [field.type for field in load.fields or ()] in ([MapType()], [UNTYPED])
        return _key_tree(used.get(0), loader.loader.nested) if is_untyped else None

    def pin(self, input: Step, text: FunctionText) -> str | None:
        frame = self._frame(input, text)
        self.reads.update(frame.names)
        return frame.then("select", *map(string, frame.names)).code if len(frame.names) > 1 else None

    def is_chained(self, step: Step, user: Step) -> bool:
        return isinstance(step, nodes.Lowered) and isinstance(user, nodes.Select) and user.input is step

    def macro_call(self, body: Body, caller: FunctionText) -> str:
        """In a package, the caller keeps a result that it needs twice, since other callers may not."""
        if not (self.package and len(body.results) == 1 and body.results[0] in self._checkpointed):
            return super().macro_call(body, caller)
        self._checkpointed.remove(body.results[0])
        code = super().macro_call(body, caller)
        self._checkpointed.add(body.results[0])
        return f"{code}.localCheckpoint()"

    def assigned_in_main(self, step: Step, text: FunctionText) -> None:
        uses = sum(step in body.inputs for body in self.outline.functions) + self.outline.outputs.count(step)
        if uses > 1 and step not in self._checkpointed:
            self._cached.append(text.variables[step])
            text.add(f"{text.variables[step]}.cache()")

    def before_shell(self, text: FunctionText) -> None:
        """Spark would answer a later load of the same path from its cache."""
        text.lines += self.releases()
        self._cached.clear()

    def releases(self) -> list[Line]:
        """Write the end of `main`, which leaves nothing behind in the caller's session."""
        return [Line(f"{name}.unpersist()") for name in self._cached]

    def step(self, step: Step, text: FunctionText) -> str:
        frame = self._frame(step, text)
        return frame.then("localCheckpoint").code if step in self._checkpointed else frame.code

    def _frame(self, step: Step, text: FunctionText) -> Frame:
        if step in text.variables:
            return Frame(text.variables[step], self.shapes[step])
        frame = self._write(step, [self._frame(input, text) for input in step.inputs], self.target(text))
        self.shapes[step] = frame.shape
        self.reads |= frame.reads
        return frame

    def _write(self, step: Step, frames: list[Frame], target: Target) -> Frame:
        frame, used = frames[0], self.usages[step]
        scope = frame.scope(step.inputs[0].fields)
        match step:
            case nodes.Select() if step.input not in target.text.variables and _changes_nothing(step):
                return frame
            case nodes.Select():  # an Unnest too
                return select(step, frame, target, self._may_pad(step))
            case nodes.Filter():
                return frame.then("filter", column_of(step.condition, scope, target).column)
            case nodes.Assert():
                message = f"assertion violated: {step.message}" if step.message else "assertion violated"
                test = column_of(step.condition, scope, target).column
                return frame.then("filter", f"F.assert_true({test}, {string(message)}).isNull()")
            case nodes.Sample():
                return frame.then("filter", f"F.rand() < {_share(step.share, target)}")
            case nodes.Limit():
                return frame.then("limit", limit_count(step.count, target))
            case nodes.Distinct():
                return _distinct(frame, scope, target)
            case nodes.WithoutSchema():
                return combining.packed(frame, step.input.fields, target)
            case nodes.Order():
                return frame.then("orderBy", *relation_sort_orders(step.keys, scope, target))
            case nodes.Rank():
                return combining.rank(step, frame, target)
            case nodes.Join() | nodes.Cross():
                are_related = not self._sources[step.inputs[0]].isdisjoint(self._sources[step.inputs[-1]])
                return combining.side_by_side(step, frames, target, are_related or bool(target.text.calls))
            case nodes.Union():
                return combining.union(step, frames, target)
            case nodes.Stream():
                return self.stream(step, frame, target)
            case nodes.Group():
                return grouping.with_bags(step, frames, used, target)
            case lowered.Aggregate():
                return grouping.aggregate(step, frames, used, target, self._is_only_selected_from(step))
            case lowered.Window():
                return grouping.window(step, frame, used, target)
            case lowered.FirstRows():
                return grouping.first_rows(step, frame, target, self._is_only_selected_from(step))
            case lowered.SemiJoin():
                return grouping.semi_join(step, frames, target)
            case nodes.Load() | nodes.Values() | nodes.BagRows() | nodes.Lowered():
                raise AssertionError("a function has no code for such a step")
        assert_never(step)

    def _is_only_selected_from(self, step: Step) -> bool:
        """Whether all that comes of a relation is what a `select` takes from it."""
        return step not in self.outline.outputs and all(
            isinstance(user, nodes.Select) and not _changes_nothing(user) for user in self.outline.users[step]
        )

    def _may_pad(self, step: Step) -> bool:
        """Whether every user of a relation takes its fields one by one, and never sees a row's length."""
        waiting = [step]
        while waiting:
            if (each := waiting.pop()) in self.outline.outputs:
                return False
            for user in self.outline.users[each]:
                if isinstance(user, nodes.Filter | nodes.Order | nodes.Limit | nodes.Sample):
                    waiting.append(user)
                elif not isinstance(user, nodes.Select):
                    return False
        return True


def _changes_nothing(step: nodes.Select) -> bool:
    """Whether a FOREACH just gives the columns of an Aggregate or a SemiJoin, under their own names."""
    values = [None if item.is_flattened else item.value for item in step.items]
    return (
        isinstance(step.input, lowered.Aggregate | lowered.SemiJoin)
        and spark_names(step.fields or ()) == spark_names(step.input.fields or ())
        and all(isinstance(value, nodes.Column) and value.position == at for at, value in enumerate(values))
    )


def _share(share: Expression, target: Target) -> str:
    written = uncast(share) if isinstance(uncast(share), nodes.Constant | nodes.Placeholder) else share
    return column_of(written, Scope((), {}), target).code.within(SUM)


def limit_count(count: Expression, target: Target) -> str:
    """Write the number of rows that a LIMIT keeps, as a Python integer."""
    text = target.text
    match uncast(count):
        case nodes.Constant(value=int(number)):
            return str(max(number, 0))
        case nodes.Placeholder() as parameter:
            return text.text(parameter)
    amount = column_of(count, Scope((), {}), target).column
    checked = f'F.coalesce({amount}, F.raise_error("the limit is null"))'
    return text.let("count", f"{text.inputs[0]}.sparkSession.range(1).select({checked}).collect()[0][0]")


def _distinct(frame: Frame, scope: Scope, target: Target) -> Frame:
    values = [scope.whole] if scope.whole else list(scope.columns.values())
    types = [TupleType(scope.fields or ())] if scope.whole else [field.type for field in scope.fields or ()]
    keys = [key_for(value, type_, target) for value, type_ in zip(values, types, strict=True)]
    names = [name if key.path else f"__{name}" for name, key in zip(frame.names, keys, strict=True)]
    helpers = {name: key for name, key in zip(names, keys, strict=True) if not key.path}
    if not helpers:
        return frame.then("distinct")
    distinct = frame.with_columns(helpers).then("dropDuplicates", literal(names))
    return distinct.then("drop", *map(string, helpers))


def _is_by_chance(step: Step) -> bool:
    """Whether Spark may give other rows each time that it works a step out."""
    is_free = isinstance(step, nodes.Limit | nodes.Sample | nodes.Stream)
    return is_free or not all(value.is_pure for value in step.expressions)


def _key_tree(used: Usage, is_nested: bool) -> dict[str, Any] | None:
    """Spark doesn't tell a struct's fields apart by case, so such keys are left in their map."""
    keys = [key for key in used or () if isinstance(key, str)]
    if not used or len({key.lower() for key in keys}) < len(used) or "" in keys:
        return None
    return {key: _key_tree(used[key], is_nested) if is_nested else None for key in sorted(keys)}
