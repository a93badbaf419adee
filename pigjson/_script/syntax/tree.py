"""The syntax tree. Each node has the token at which an error in it is reported.

The nodes do without attrs' own `__eq__` and `__repr__`, since making those would slow every start.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, TypeAlias

import attrs

from pigjson._plan.nodes import Operator
from pigjson._schema.types import Field, Type
from pigjson._script.syntax.tokens import Token


@attrs.frozen(eq=False, repr=False)
class Node:
    token: Token

    def __repr__(self) -> str:
        return f"{type(self).__name__}{attrs.astuple(self, recurse=False)}"


class Column(Node):
    """A name or a position."""


class Constant(Node):
    """A number, a string, a parameter, `null`, `true` or `false`."""


@attrs.frozen(eq=False, repr=False)
class Range(Node):
    """`a .. b`. With neither end, it is `*`."""

    first: Column | None
    last: Column | None


@attrs.frozen(eq=False, repr=False)
class Projection(Node):
    holder: Expression
    columns: list[Column]


@attrs.frozen(eq=False, repr=False)
class Cast(Node):
    type: Type
    value: Expression


@attrs.frozen(eq=False, repr=False)
class Operation(Node):
    operator: Operator
    operands: list[Expression]


@attrs.frozen(eq=False, repr=False)
class Case(Node):
    """CASE, and `? :`. With a `subject`, each test is a value that it is compared with."""

    subject: Expression | None
    branches: list[tuple[Expression, Expression]]
    otherwise: Expression | None


@attrs.frozen(eq=False, repr=False)
class Function(Node):
    """A class, or an alias from DEFINE, with the strings for its constructor."""

    name: str
    arguments: list[Token] = attrs.Factory(list)


@attrs.frozen(eq=False, repr=False)
class Call(Node):
    function: Function
    arguments: list[Expression]


@attrs.frozen(eq=False, repr=False)
class Collection(Node):
    """`(a, b)`, `{a, b}` or `[a, b]`. A map that is written with `#` is untyped."""

    maker: Literal["TOTUPLE", "TOBAG", "TOMAP"]
    values: list[Expression]
    is_untyped: bool = False


Expression: TypeAlias = Column | Constant | Range | Projection | Cast | Operation | Case | Call | Collection


@attrs.frozen(eq=False, repr=False)
class Schema(Node):
    """An AS clause."""

    fields: tuple[Field, ...]


@attrs.frozen(eq=False, repr=False)
class Item(Node):
    value: Expression
    is_flattened: bool
    schema: Schema | None


@attrs.frozen(eq=False, repr=False)
class SortKey(Node):
    column: Column | Range
    is_descending: bool


@attrs.frozen(eq=False, repr=False)
class Keyed(Node):
    """An input of GROUP or JOIN. `keys` is None for ALL, and `side` is a word such as `left`, or empty."""

    input: Relation
    keys: list[Expression] | None
    side: str


@attrs.frozen(eq=False, repr=False)
class Local(Node):
    """An assignment in the block of a FOREACH. Its token is the alias."""

    value: Expression | Relation


class Alias(Node):
    """A relation's name, or `@`."""


@attrs.frozen(eq=False, repr=False)
class Bag(Node):
    """The input of a nested operator."""

    value: Expression


@attrs.frozen(eq=False, repr=False)
class Load(Node):
    path: Token
    loader: Function | None
    schema: Schema | None


@attrs.frozen(eq=False, repr=False)
class Foreach(Node):
    input: Relation
    locals: list[Local]
    items: list[Item]


@attrs.frozen(eq=False, repr=False)
class Filter(Node):
    input: Relation
    condition: Expression


@attrs.frozen(eq=False, repr=False)
class Distinct(Node):
    input: Relation


@attrs.frozen(eq=False, repr=False)
class Limit(Node):
    input: Relation
    count: Expression


@attrs.frozen(eq=False, repr=False)
class Sample(Node):
    input: Relation
    share: Expression


@attrs.frozen(eq=False, repr=False)
class Order(Node):
    input: Relation
    keys: list[SortKey]


@attrs.frozen(eq=False, repr=False)
class Rank(Node):
    input: Relation
    keys: list[SortKey]
    is_dense: bool


@attrs.frozen(eq=False, repr=False)
class Group(Node):
    sides: list[Keyed]


@attrs.frozen(eq=False, repr=False)
class Join(Node):
    sides: list[Keyed]
    strategy: Token | None


@attrs.frozen(eq=False, repr=False)
class Cross(Node):
    inputs: list[Relation]


@attrs.frozen(eq=False, repr=False)
class Union(Node):
    inputs: list[Relation]
    is_on_schema: bool


@attrs.frozen(eq=False, repr=False)
class Cube(Node):
    """Each of `dimensions` is `cube` or `rollup`, with its columns."""

    input: Relation
    dimensions: list[tuple[str, list[Expression]]]


@attrs.frozen(eq=False, repr=False)
class Stream(Node):
    """STREAM, through a program or its alias; or MAPREDUCE, through a jar."""

    input: Relation
    program: Token
    schema: Schema | None


Relation: TypeAlias = (
    Alias
    | Bag
    | Load
    | Foreach
    | Filter
    | Distinct
    | Limit
    | Sample
    | Order
    | Rank
    | Group
    | Join
    | Cross
    | Union
    | Cube
    | Stream
)


@attrs.frozen(eq=False, repr=False)
class Assign(Node):
    """Without an alias, only `@` can refer to the relation."""

    alias: Token | None
    relation: Relation


@attrs.frozen(eq=False, repr=False)
class Store(Node):
    input: Relation
    path: Token
    storer: Function | None


@attrs.frozen(eq=False, repr=False)
class Split(Node):
    input: Relation
    branches: list[tuple[Token, Expression]]
    otherwise: Token | None
    keeps_nulls: bool


@attrs.frozen(eq=False, repr=False)
class Assert(Node):
    input: Alias
    condition: Expression
    message: Token | None


@attrs.frozen(eq=False, repr=False)
class Channel(Node):
    """A part of an INPUT or OUTPUT clause. Its token is a file's name, `stdin` or `stdout`."""

    using: Function | None


@attrs.frozen(eq=False, repr=False)
class Program(Node):
    """A command in backticks, with the clauses of its DEFINE."""

    ship: list[Token] = attrs.Factory(list)
    cache: list[Token] = attrs.Factory(list)
    inputs: list[Channel] = attrs.Factory(list)
    outputs: list[Channel] = attrs.Factory(list)


@attrs.frozen(eq=False, repr=False)
class Define(Node):
    """`function` is None where the alias stands for a program."""

    alias: Token
    function: Function | None
    program: Program | None = None


@attrs.frozen(eq=False, repr=False)
class DefineMacro(Node):
    parameters: list[str]
    results: list[str]
    body: Token


@attrs.frozen(eq=False, repr=False)
class UseMacro(Node):
    arguments: list[Token]
    results: list[Token]


@attrs.frozen(eq=False, repr=False)
class Command(Node):
    """A line for Pig's shell."""

    words: list[Token]


Statement: TypeAlias = Assign | Store | Split | Assert | Define | DefineMacro | UseMacro | Command


def nodes_in(root: Node) -> Iterator[Node]:
    """Yield a node and all that are inside it."""
    waiting: list[object] = [root]
    while waiting:
        part = waiting.pop()
        if isinstance(part, Node):
            yield part
            waiting += reversed(attrs.astuple(part, recurse=False))
        elif isinstance(part, list | tuple):
            waiting += reversed(part)
