"""The names that planning shares with the converter, which is imported only for a file of Python 2."""

from typing import Literal, TypeAlias

Language: TypeAlias = Literal["jython", "streaming_python"]

HELPERS = "pigjson.python2"


def absolute_names(name: str, level: int, package: str) -> list[str]:
    """List what an import in a package may mean. Python 2 looks beside the importing module first."""
    if level:
        return [".".join(filter(None, [package.rsplit(".", level - 1)[0], name]))]
    return [f"{package}.{name}", name] if package else [name]
