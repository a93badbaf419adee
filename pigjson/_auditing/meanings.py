"""Which member a field means, when its name may be spelt another way."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from pigjson._decoding.bindings import fold
from pigjson._inference.shapes import Shape
from pigjson._schema.types import BagType, Field, TupleType, fields_directly_in, is_pig_name, walk


def pig_spelling(name: str) -> str | None:
    """Give a name that Pig accepts and that an audit takes for the same one, if there is any."""
    respelt = name.replace("-", "_").lstrip("_")
    return next(filter(is_pig_name, (name, respelt, f"{respelt}_")), None)


class Meanings:
    def __init__(self, fields: tuple[Field, ...], keys: Mapping[str, str]) -> None:
        self._keys = keys
        self._places: dict[str, int] = {}
        #: For each path, the names that fields of the same tuple ask for exactly.
        self._spoken_for: dict[str, set[str]] = {}
        tuples = [(f"{path}.", fields_directly_in(field.type)) for path, field in walk(fields)]
        for prefix, siblings in [("", fields), *tuples]:
            names = {self.exact_name(prefix + field.name, field) for field in siblings}
            for place, field in enumerate(siblings):
                self._places[prefix + field.name], self._spoken_for[prefix + field.name] = place, names

    def exact_name(self, path: str, field: Field) -> str:
        return self._keys.get(path, field.name)

    def __call__(self, field: Field, path: str, names: Collection[str]) -> str | None:
        if (exact := self.exact_name(path, field)) in names or path in self._keys:
            return exact
        if not field.named:  # it holds the place of a member that Pig has no way to name
            in_place = list(names)[self._places[path] :][:1]
            return in_place[0] if in_place and not pig_spelling(in_place[0]) else None
        folded = fold(field.name)
        alike = [name for name in names if fold(name) == folded and name not in self._spoken_for[path]]
        return alike[0] if len(alike) == 1 else None

    def keys_for(self, fields: tuple[Field, ...], shape: Shape, prefix: str = "") -> dict[str, str]:
        """Give the member for each path, as far as there is one in data of this shape."""
        keys = {}
        for field in fields:
            path = prefix + field.name
            name = self(field, path, shape.members)
            if name is not None and (member := shape.members.get(name)):
                keys[path] = name
                if isinstance(field.type, TupleType | BagType):
                    keys |= self.keys_for(field.type.fields, member.element or member, f"{path}.")
        return keys
