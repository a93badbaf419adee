"""Functions that are made from generated source."""

import linecache
from collections.abc import Callable
from typing import Any


def execute(source: str, kind: str, names: dict[str, Any]) -> None:
    """Run generated source with these globals. It is kept, for tracebacks to show."""
    filename = f"<pigjson {kind} {hash(source):x}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    exec(compile(source, filename, "exec"), names)


class Namespace:
    """The globals of some generated functions. Users' names stay here, and out of the source."""

    def __init__(self, **names: object) -> None:
        self._names: dict[str, Any] = names

    def constant(self, value: object) -> str:
        """Give a name by which the source can refer to a value."""
        name = f"constant_{len(self._names)}"
        self._names[name] = value
        return name

    def function(self, parameter: str, body: str) -> Callable[[Any], Any]:
        """Make a function from its indented body."""
        execute(f"def generated({parameter}):\n{body}", "decoder", self._names)
        function: Callable[[Any], Any] = self._names.pop("generated")
        return function
