"""Data on stdout. A terminal gets it as text, never as commands."""

import io
import sys
from collections.abc import Iterable
from itertools import islice
from typing import IO, Any, cast

from pigjson._errors import printable
from pigjson._schema.types import Field, TupleType
from pigjson._writers.pig_text import dump_text, with_floats_marked
from pigjson._writers.stdout import write_to_stdout

_ROWS_PER_TABLE = 200


class ClosedPipe(Exception):
    """Whoever reads stdout has seen enough, as `head` does. A command that only prints is then done."""


class _StandardOutput(io.RawIOBase):
    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if not write_to_stdout(bytes(data)):
            raise ClosedPipe
        return len(data)


def standard_output() -> IO[bytes]:
    """Give stdout as a file that raises ClosedPipe when nobody reads it any more."""
    return cast(IO[bytes], _StandardOutput())


def show(text: str) -> None:
    """Print a report. A closed pipe is ignored, so that the exit code still gives the verdict."""
    write_to_stdout(text.encode(errors="backslashreplace") + b"\n")


def write_tables(output: IO[bytes], rows: Iterable[Any], fields: tuple[Field, ...]) -> None:
    """A table has to be held whole to be laid out, so long output is a series of them."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(color_system=None, width=None if sys.stdout.isatty() else 10_000)
    remaining, is_first = iter(with_floats_marked(rows, TupleType(fields))), True
    while True:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for field in fields:
            table.add_column(Text(printable(field.name)), overflow="fold")
        try:
            for row in islice(remaining, _ROWS_PER_TABLE):
                table.add_row(*(Text(printable(dump_text(value))) for value in row))
        finally:  # the rows before a fault are shown too
            if table.row_count or is_first:
                with console.capture() as captured:
                    console.print(table)
                output.write("".join(f"{line.rstrip()}\n" for line in captured.get().splitlines()).encode())
        if table.row_count < _ROWS_PER_TABLE:
            return
        is_first = False
