"""What the functions of one PySpark module share, and the printing of what has been chosen."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, assert_never

import attrs

from pigjson._plan.nodes import Expression, Select, Step
from pigjson._plan.types import Fields
from pigjson._schema.types import Scalar, TupleType, Type
from pigjson._script.syntax.places import Place
from pigjson._targets.code import Code, chained
from pigjson._targets.function import FunctionText
from pigjson._targets.python.expressions import Declared
from pigjson._targets.spark.printing import in_python
from pigjson._targets.spark.printing.choices import (
    Chain,
    Choice,
    Gap,
    General,
    InPython,
    Native,
    NotNative,
    Parameter,
    Variable,
)
from pigjson._targets.spark.printing.columns import Col, Frame, Scope, col, literal_col, reads_of
from pigjson._targets.spark.shapes import Shape


class Dialect(NamedTuple):
    """All that exact and plain PySpark do differently in a step. The two tables are in `dialects`."""

    #: Whether it may use some code, going by what that needs and how it differs from Pig.
    accepts: Callable[[Native], bool]
    #: What comes before the name of a helper.
    helper_prefix: str
    #: The shape that Spark's own functions give for a type.
    shape_of: Callable[[Type], Shape]
    #: Casts a value from one type to a scalar one.
    scalar_cast: Callable[[Choice, Type, Scalar], Choice]
    #: What becomes of a value, and of a FOREACH, that Spark can't do. The text says what it can't.
    other_value: Callable[[Expression, Scope, str], Choice]
    other_select: Callable[[Select, Frame, str, Target], Frame]
    #: Makes columns of one type fit to be compared, or to be in one column.
    in_one_shape: Callable[[Sequence[Col], Type], list[Col]]
    #: Puts a DataFrame's row in one column, in a shape that doesn't depend on its fields.
    packed_row: Callable[[Scope], Col]
    #: Gives what a GROUP goes by, if its one key is a tuple.
    tuple_key: Callable[[Expression, Target], Expression]
    #: Gives a field of a relation's only row, from the code of the DataFrame and of the field's name.
    only_value: Callable[[str, str, Shape], Choice]

    def first(self, what: str, *options: Native | None) -> Native:
        """Choose the first of some ways to do a thing that this dialect accepts."""
        for option in options:
            if option and self.accepts(option):
                return option
        raise NotNative(what)

    def require(self, what: str, difference: str, value: Choice) -> Native:
        """Keep a value that can differ from Pig's, if this dialect accepts that."""
        return self.first(what, Native(value.shape, [value], lambda same: same, difference=difference))


@attrs.frozen
class Target:
    """The function that is being written, and what is known of the whole module."""

    text: FunctionText
    dialect: Dialect
    declared: Declared
    shapes: dict[Step, Shape]
    #: What the module's code needs of `pigjson.spark.pig`.
    needs: set[str]
    #: For each statement that can't be written, the first thing in it that can't.
    gaps: dict[Place, str]
    #: Whether the job's default zone is UTC, which Spark's own timestamps are taken to be in.
    is_in_utc: bool
    #: The differences from Pig that the module's docstring lists.
    general: set[str] = attrs.Factory(set)
    _printed: dict[Choice, Col] = attrs.field(factory=dict, init=False)

    def helper(self, name: str) -> str:
        self.needs.add(name)
        return self.dialect.helper_prefix + name

    def differs(self, difference: str) -> None:
        """Say how the statement at hand can differ: above it or, if that is General, in the docstring."""
        if isinstance(difference, General):
            self.general.add(difference)
        else:
            self.text.note(f"Differs from Pig: {difference}.")

    def add_gap(self, what: str) -> None:
        assert self.text.place
        self.gaps.setdefault(self.text.place, what)

    def without(self, what: str, fields: Fields) -> Frame:
        """Record a step that can't be written. The stand-in lets the later steps be looked at too."""
        self.add_gap(what)
        return Frame("None", self.dialect.shape_of(TupleType(fields or ())))

    def column(self, choice: Choice) -> Col:
        """Print a choice, with the variables and comments that come before it."""
        if isinstance(choice, Col):
            return choice
        if choice not in self._printed:
            self._printed[choice] = self._column(choice)
        return self._printed[choice]

    def _column(self, choice: Native | Parameter | Variable | InPython | Gap) -> Col:
        match choice:
            case Native():
                return self._native(choice)
            case Parameter():
                return literal_col(self.text.text(choice.value), choice.shape)
            case Variable():
                value = self.column(choice.value)
                if value.path or value.code.is_literal:
                    return value
                return col(self.text.let(choice.name, value.column), value.shape, value)
            case InPython():
                return in_python.Printer([choice.value], self.text, self.declared, self.shapes).apply(choice)
            case Gap():
                self.add_gap(choice.what)
                return col("None", choice.shape)
        assert_never(choice)

    def _native(self, choice: Native) -> Col:
        parts = list(map(self.column, choice.parts))
        self.needs.update(choice.needs)
        if choice.difference:
            self.differs(choice.difference)
        match code := choice.write(*parts):
            case Col():
                return code._replace(shape=choice.shape)
            case Chain():
                code = chained(code.start, code.links, code.level, self.text)
            case str():
                code = Code(code)
        return Col(code, choice.shape, reads=reads_of(parts))
