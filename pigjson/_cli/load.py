"""pigjson load"""

import os
import sys
from contextlib import ExitStack, nullcontext
from typing import Any

import attrs
import click

from pigjson._cli import options
from pigjson._cli.messages import ProblemLog, progress
from pigjson._cli.terminal import ClosedPipe, standard_output, write_tables
from pigjson._errors import InputError, OutputError, RecordError, UsageError
from pigjson._loading.loaders import JsonLoader
from pigjson._loading.rows import FILE_FORMATS, Rows, write_to
from pigjson._schema.types import Schema
from pigjson._sources.filesystems import File
from pigjson._writers.atomic import replacing


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@options.schema
@click.option(
    "--mode",
    type=click.Choice(["named", "positional"]),
    default="named",
    show_default=True,
    help="Bind members by name, or by position exactly as Pig does.",
)
@click.option("--strict", is_flag=True, help="Stop at the first problem, with exit code 1.")
@options.keys
@click.option("--unquote", is_flag=True, help="Decode once more a string that is itself a JSON string.")
@click.option("--flatten", metavar="FIELD", multiple=True, help="FLATTEN a bag, tuple or map. Repeatable.")
@click.option("--outer", is_flag=True, help="Keep a row whose flattened bag or map is empty.")
@click.option(
    "--column",
    type=click.IntRange(min=1),
    metavar="N",
    help="Read the JSON from the Nth tab-separated column, and carry the others in front.",
)
@options.root
@options.layout
@options.encoding
@click.option("--limit", type=click.IntRange(min=0), metavar="N", help="Stop after N rows.")
@options.jobs
@click.option("--rejects", metavar="FILE", help="Write a JSON line for each problem, with the raw record.")
@click.option(
    "--format", type=click.Choice([*FILE_FORMATS, "table"]), help="By default the ending of -o, else json."
)
@click.option(
    "--no-escape-formulas", is_flag=True, help="In CSV, leave alone text that a spreadsheet would run."
)
@click.option("-o", "--output", metavar="FILE", help="Write here, whole or not at all, instead of to stdout.")
def load(
    paths: tuple[str, ...],
    schema: Schema | None,
    mode: Any,
    strict: bool,
    keys: dict[str, str],
    unquote: bool,
    flatten: tuple[str, ...],
    outer: bool,
    limit: int | None,
    rejects: str | None,
    format: str | None,
    no_escape_formulas: bool,
    output: str | None,
    **reading: Any,
) -> None:
    """Read JSON by a Pig schema, and print or write its rows.

    A PATH is a file, a folder, a Hadoop glob, a URL, or - for stdin.
    """
    output = None if output == "-" else output
    failure: Exception | None = None
    with ExitStack() as stack:
        log = ProblemLog(stack.enter_context(replacing(rejects)) if rejects else None, takes_encoding=True)
        loader = JsonLoader(schema, mode=mode, strict=strict, keys=keys, unquote=unquote, on_problem=log)
        rows = loader.load(paths, **reading)
        _refuse_to_overwrite(rows, output, rejects)
        rows = attrs.evolve(rows.flatten(*flatten, outer=outer), limit=limit)
        rows = attrs.evolve(rows, reading=rows._reading.to_the_end())
        try:
            with progress(rows._reading.input, wanted=bool(output) or not sys.stdout.isatty()) as on_read:
                rows._reading.on_read = on_read
                _write(rows, output, format, escape_formulas=not no_escape_formulas)
        except (RecordError, InputError) as error:  # the rejects so far are worth keeping
            failure = error
            if isinstance(error, RecordError):
                log.reject(error.problem)
        except ClosedPipe:
            if rejects:
                raise OutputError(f"{rejects} was not written: the pipe was closed before the end") from None
            raise
    log.summarize()
    if failure:
        raise failure
    if log.input_was_unfinished:
        sys.exit(1)


def _refuse_to_overwrite(rows: Rows, *outputs: str | None) -> None:
    files = rows._reading.input.files()
    taken = {os.path.realpath(file.path) for file in files if isinstance(file, File) and file.is_local}
    for output in filter(None, outputs):
        if os.path.realpath(output) in taken and output != os.devnull:
            raise UsageError(f"{output} is already an input or an output of this command")
        taken.add(os.path.realpath(output))


def _write(rows: Rows, output: str | None, format: str | None, escape_formulas: bool) -> None:
    if format == "table":
        with replacing(output) if output else nullcontext(standard_output()) as file:
            write_tables(file, rows, rows._value_fields)
    elif output:
        rows.write(output, format, escape_formulas=escape_formulas)
    elif format == "parquet" and sys.stdout.isatty():
        raise UsageError("Parquet is not for a terminal; name a file with -o")
    else:
        write_to(standard_output(), rows, format or "json", escape_formulas)
