"""A printed function or constant, which can be moved to another module and given another name."""

from __future__ import annotations

import ast
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pigjson._targets.formatting import Line


class MacroUse(NamedTuple):
    """What a macro's function has been printed for."""

    name: str
    #: The file that defines the macro.
    file: str
    #: What the macro calls those of its results that are used.
    results: tuple[str, ...]
    #: The aliases that the script's own statement assigns, in whose course the macro is called.
    aliases: tuple[str, ...]


class Definition:
    """Some lines that define one name. Whatever follows the first statement is only carried along."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = list(lines)
        statement = ast.parse("\n".join(line.text for line in lines)).body[0]
        self._names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
        assigned = [node.id for node in self._names if isinstance(node.ctx, ast.Store)]
        self.is_function = isinstance(statement, ast.FunctionDef)
        self.name = statement.name if isinstance(statement, ast.FunctionDef) else assigned[0]
        #: The names that mean something else inside it than in its module.
        self.variables = {node.arg for node in ast.walk(statement) if isinstance(node, ast.arg)}
        self.variables.update(assigned if self.is_function else ())
        loaded = (node.id for node in self._names if isinstance(node.ctx, ast.Load))
        #: The names that it takes from its module.
        self.uses = [name for name in dict.fromkeys(loaded) if name not in self.variables]

    def renamed(self, name: str, uses: Mapping[str, str]) -> list[Line]:
        """Give the lines with another name for what they define, and for some of what they use."""
        names_itself = not self.is_function or self.name in self.uses
        changes = {**uses, self.name: name} if names_itself else uses
        # Python counts columns in bytes.
        texts = [line.text.encode() for line in self.lines]
        for node in sorted(self._names, key=lambda node: node.col_offset, reverse=True):
            if node.id in changes:
                old = texts[node.lineno - 1]
                new = changes[node.id].encode()
                texts[node.lineno - 1] = old[: node.col_offset] + new + old[node.end_col_offset :]
        lines = [line._replace(text=text.decode()) for line, text in zip(self.lines, texts, strict=True)]
        header = f"def {self.name}("
        return [
            line._replace(text=f"def {name}({line.text.removeprefix(header)}")
            if line.text.startswith(header)
            else line
            for line in lines
        ]
