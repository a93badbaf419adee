"""Sets what Pig gave each field beside the member that the field means."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Iterator, Mapping

import attrs

from pigjson._decoding.pig import Cell
from pigjson._decoding.spans import Span, Token, elements, members
from pigjson._errors import SchemaError, quoted
from pigjson._schema.types import BagType, Field, Scalar, Schema, TupleType, walk

# From a field, its path and its object's members by name, to the name of the member that it means.
Meaning = Callable[[Field, str, Mapping[str, Span]], str | None]

_VALUES = (Token.STRING, Token.NUMBER, Token.BOOLEAN)


def check_keys(schema: Schema, keys: Mapping[str, str]) -> None:
    paths = [path for path, _ in walk(schema.fields)]
    for path, key in keys.items():
        if path not in paths:
            close = difflib.get_close_matches(str(path), paths, 1)
            hint = f"did you mean {close[0]}?" if close else f"the fields are {', '.join(paths)}"
            raise SchemaError(f"keys: the schema has no field {path!r}; {hint}")
        if not isinstance(key, str):
            raise SchemaError(f"keys: {path!r} needs a member's name, not {key!r}")


def fold(name: str) -> str:
    """Give what is left of a name when case, `_` and `-` are ignored."""
    return name.casefold().replace("_", "").replace("-", "")


@attrs.define
class Binding:
    """One field in one object."""

    path: str
    field: Field
    cell: Cell
    #: The member that the field means, and the member whose value Pig met; each of this same object.
    own: Span | None
    taken: Span | None
    #: All members of the object.
    siblings: list[Span]
    #: Whether a field of this object means the taken member.
    taken_is_meant: bool = True
    #: Whether the object has several members with the name of the field's own.
    is_duplicated: bool = False
    #: The bindings inside: one list for a tuple, and one for each element of a bag.
    inside: list[list[Binding]] = attrs.Factory(list)
    #: A token that is no member's value, which Pig took for one.
    stray: str | None = None

    @property
    def is_lost(self) -> bool:
        return self.cell.value is None and _has_value(self.own)

    @property
    def is_misplaced(self) -> bool:
        """Pig met another member's value, and it matters: one of the two isn't null."""
        if self.taken is self.own and (self.taken or self.cell.value is None):
            return False
        return self.cell.value is not None or _has_value(self.taken) or bool(self.taken and self.is_lost)

    @property
    def member(self) -> str | None:
        """The name of the member that Pig met, in this object or, if the value spilled over, in another."""
        if self.taken:
            return self.taken.name
        spilled = self.cell.value is not None and self.stray is None
        return self.cell.lexeme.member if self.cell.lexeme and spilled else None

    def describe_member(self) -> str:
        return f"member {quoted(self.member or '')}" + ("" if self.taken else " of another object")


def _has_value(member: Span | None) -> bool:
    return member is not None and member.token is not Token.NULL


def bind(
    fields: tuple[Field, ...], cells: list[Cell], holder: Span, meaning: Meaning, prefix: str = ""
) -> list[Binding]:
    siblings = members(holder.text, holder.start)
    by_start = {member.start: member for member in siblings}
    by_name = {member.name or "": member for member in siblings}
    names = [meaning(field, prefix + field.name, by_name) for field in fields]
    meant = set(names)
    repeated = {member.name for member in siblings if by_name[member.name or ""] is not member}
    bindings = []
    for field, cell, name in zip(fields, cells, names, strict=True):
        taken = by_start.get(cell.lexeme.start) if cell.lexeme else None
        own = None if name is None else by_name.get(name)
        is_meant = taken is None or taken.name in meant
        binding = Binding(prefix + field.name, field, cell, own, taken, siblings, is_meant, name in repeated)
        bindings.append(_look_inside(binding, meaning))
    return bindings


def _look_inside(binding: Binding, meaning: Meaning) -> Binding:
    cell, type_, taken = binding.cell, binding.field.type, binding.taken
    if cell.lexeme and cell.value is not None:
        is_value = cell.lexeme.token in _VALUES or not isinstance(type_, Scalar)
        in_an_array = taken is None and cell.lexeme.member is None
        binding.stray = cell.stray if is_value and not in_an_array else cell.lexeme.text
    if not (taken and cell.children):
        return binding
    prefix = binding.path + "."
    if isinstance(type_, TupleType):
        binding.inside = [bind(type_.fields, cell.children, taken, meaning, prefix)]
    elif isinstance(type_, BagType):
        spans = elements(taken.text, taken.start)
        for element, span in zip(cell.children, spans, strict=False):
            if element.lexeme is None or element.lexeme.start != span.start:
                break
            if span.token is Token.OBJECT:
                binding.inside.append(bind(type_.fields, element.children, span, meaning, prefix))
            else:
                first = Binding(
                    prefix + type_.fields[0].name, type_.fields[0], element.children[0], span, span, []
                )
                binding.inside.append([_look_inside(first, meaning)])
        if cell.value is not None and not len(spans) == len(cell.children) == len(binding.inside):
            binding.stray = "]"
    return binding


def all_bindings(bindings: list[Binding], *, in_nulled: bool = False) -> Iterator[Binding]:
    """Yield the bindings and those inside them, parents first.

    The inside of a tuple or bag that Pig nulled is left out, unless asked for.
    """
    for binding in bindings:
        yield binding
        if in_nulled or binding.cell.value is not None:
            for inner in binding.inside:
                yield from all_bindings(inner, in_nulled=in_nulled)
