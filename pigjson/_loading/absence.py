"""Warns of fields that no record seems to have, since in named mode they are quietly null."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from pigjson._decoding.bindings import fold
from pigjson._decoding.records import objects_on
from pigjson._decoding.spans import Token, elements, members
from pigjson._errors import warn
from pigjson._schema.types import BagType, Field, TupleType, walk

SAMPLE_SIZE = 100

_DEEPEST_ENVELOPE = 4


class AbsenceWatch:
    """Looks at the first records of one pass over the data."""

    def __init__(self, fields: tuple[Field, ...], keys: Mapping[str, str], in_job: bool) -> None:
        self._fields, self._keys, self._in_job = fields, keys, in_job
        self._records, self._done = 0, False
        self._first_record = b""
        self._paths = {path for path, _ in walk(fields)}
        self._found: set[str] = set()
        #: The fields that were looked for, each with the members that it might have meant.
        self._sought: defaultdict[str, set[str]] = defaultdict(set)

    def watch(self, lines: Iterable[bytes]) -> None:
        if self._done:
            return
        for line in lines:
            for record in objects_on(line):
                self._first_record = self._first_record or record
                self._look(self._fields, "", record)
                self._records += 1
                if self._records == SAMPLE_SIZE or self._found >= self._paths:
                    self.finish()
                    return

    def _look(self, fields: tuple[Field, ...], prefix: str, text: bytes) -> None:
        values = {member.name or "": member.text for member in members(text)}
        for field in fields:
            path = prefix + field.name
            key = self._keys.get(path, field.name)
            if key in values or not (field.named or path in self._keys):
                self._found.add(path)
            else:
                self._sought[path].update(name for name in values if fold(name) == fold(key))
            if isinstance(field.type, TupleType | BagType) and (value := values.get(key)):
                is_bag = isinstance(field.type, BagType) and value.startswith(b"[")
                inner_values = [element.text for element in elements(value)] if is_bag else [value]
                for inner in inner_values:
                    if inner.startswith(b"{"):
                        self._look(field.type.fields, f"{path}.", inner)

    def finish(self) -> None:
        """Give the warning, if there is one to give."""
        if self._done:
            return
        self._done = True
        absent = {path: near for path, near in self._sought.items() if path not in self._found}
        if absent:
            sample = "the only record" if self._records == 1 else f"the first {self._records} records"
            warn(f"{', '.join(absent)}: absent from {sample}, and so null; {self._advice(absent)}")

    def _advice(self, absent: Mapping[str, set[str]]) -> str:
        wanted = {self._keys.get(field.name, field.name) for field in self._fields if field.name in absent}
        if 2 * len(wanted) >= len(self._fields) and (root := _root_of(self._first_record, wanted)):
            if self._in_job:
                return f"the records seem to be inside {root}: load that member, and flatten it"
            return f"the records seem to be inside {root}: try root={root!r} (--root {root})"
        keys = {path: min(near) for path, near in absent.items() if len(near) == 1}
        advice = []
        if keys and self._in_job:
            advice.append(f"did you mean keys={keys!r}? For a script, `pigjson audit` gives the flags.")
        elif keys:
            flags = " ".join(f"--key {path}={key}" for path, key in keys.items())
            advice.append(f"did you mean keys={keys!r} ({flags})?")
        if len(keys) < len(absent):
            advice.append("`pigjson audit` shows which member Pig read in its place")
        return " ".join(advice)


def _root_of(envelope: bytes, wanted: set[str]) -> str | None:
    """Find the dotted path of the array or object inside `envelope` that has the most wanted members."""
    best, most = None, 0
    level = [("", envelope)]
    for _ in range(_DEEPEST_ENVELOPE):
        inner = [(f"{prefix}{each.name}", each) for prefix, text in level for each in members(text)]
        for path, member in inner:
            candidates = elements(member.text)[:SAMPLE_SIZE] if member.token is Token.ARRAY else [member]
            objects = [each.text for each in candidates if each.token is Token.OBJECT]
            found = len(wanted & {each.name for text in objects for each in members(text)})
            if found > most:
                best, most = path, found
        level = [(f"{path}.", member.text) for path, member in inner if member.token is Token.OBJECT]
    return best
