"""Rows in aligned columns, for a person to read."""

from collections.abc import Iterable
from itertools import islice
from typing import IO, Any

from pigjson._errors import printable
from pigjson._schema.types import Field, TupleType
from pigjson._writers.pig_text import dump_text, with_floats_marked

_ROWS_PER_TABLE = 200


def write_tables(output: IO[bytes], rows: Iterable[Any], fields: tuple[Field, ...]) -> None:
    """Print rows in aligned columns.

    A table has to be held whole to be laid out, so long output is a series of them.
    """
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(color_system=None, width=None if output.isatty() else 10_000)
    remaining, is_first = iter(with_floats_marked(rows, TupleType(fields))), True
    while True:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for field in fields:
            table.add_column(Text(printable(field.name)), overflow="fold")
        try:
            for row in islice(remaining, _ROWS_PER_TABLE):
                table.add_row(*(Text(printable(dump_text(value))) for value in row))
        finally:  # the rows before an error are shown too
            if table.row_count or is_first:
                with console.capture() as captured:
                    console.print(table)
                output.write("".join(f"{line.rstrip()}\n" for line in captured.get().splitlines()).encode())
        if table.row_count < _ROWS_PER_TABLE:
            return
        is_first = False
