"""A translated job's dealings with its session and its files."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from os import fspath
from types import TracebackType
from typing import Any, Self

from pyspark.sql import DataFrame, SparkSession

from pigjson._engine.outputs import dump_lines
from pigjson._errors import JobError
from pigjson._jobs.catalog import AnyLoader, Catalog
from pigjson._jobs.commands import Command, Remove
from pigjson._jobs.configuration import Configuration
from pigjson._jobs.state import JobState, Settings
from pigjson._plan import nodes
from pigjson._plan.expressions import constant
from pigjson._plan.interfaces import Storer
from pigjson._plan.parts import Phase, part_name
from pigjson._plan.types import Fields, fields_in
from pigjson._relations.file_commands import FileCommands, Path
from pigjson._relations.functions import UserFunction, user_code
from pigjson._relations.job import ending_for, paths_for
from pigjson._relations.main import call_main, job_parser, reporting_errors
from pigjson._schema.parser import as_schema
from pigjson._schema.types import Schema
from pigjson._storages.base import in_batches
from pigjson._storages.text import PigStorage
from pigjson._targets.spark.running import tables
from pigjson._targets.spark.running.converting import pig_type
from pigjson._targets.spark.running.filesystems import files_of, is_connect
from pigjson._targets.spark.running.frames import rows_on_driver
from pigjson._targets.spark.running.inputs import read
from pigjson._targets.spark.running.lines import WITHOUT_SPLITS
from pigjson._targets.spark.running.outputs import write
from pigjson._targets.spark.running.problems import problem_counts
from pigjson._targets.spark.running.sessions import with_settings
from pigjson._usercode.programs import run_shell
from pigjson._usercode.storages import UserLoader, store_by_user
from pigjson._writers.stdout import write_to_stdout

# Pig's integers wrap. Times in another zone than UTC are worked out in Python.
SETTINGS = {"spark.sql.ansi.enabled": "false", "spark.sql.session.timeZone": "UTC"}


def session() -> SparkSession:
    """Give the active session, or start one."""
    if "PYSPARK_GATEWAY_PORT" not in os.environ:  # without spark-submit, the executors are on this machine
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    return SparkSession.builder.getOrCreate()


class Job(FileCommands):
    """LOAD, STORE and DUMP on Spark. Each runs at once. File commands take effect when the block ends.

    If the block fails, its STOREs are taken back.

    Inside its `with` block ANSI mode is off and the time zone is UTC. Afterwards both are as they were.

    Args:
        spark: The session. By default, the active one or a new one.
        map_path: For the start of a path, what to put in its place.
        output_dir: A folder under which every `store` and file command goes. Nothing outside it changes.
        overwrite: Whether a `store` replaces a folder that the job hasn't removed.
        remove_inputs: Whether the job may remove or move a file that it loads.
        timezone: As for `pigjson.relations.Job`, and so are `jvm_timezone`, `record_delimiter` and
            `max_line_length`. It holds for loads and for what runs in Python. Spark's functions stay in UTC.
    """

    def __init__(
        self,
        spark: SparkSession | None = None,
        *,
        map_path: Mapping[str, Path] | None = None,
        output_dir: Path | None = None,
        overwrite: bool = False,
        remove_inputs: bool = False,
        timezone: str | None = None,
        jvm_timezone: str | None = None,
        record_delimiter: str | None = None,
        max_line_length: int | None = None,
    ) -> None:
        configuration = Configuration(timezone, jvm_timezone, record_delimiter, max_line_length)
        self._settings = Settings(configuration=configuration)
        self.spark = spark or session()
        self._paths = paths_for(map_path, output_dir, overwrite, remove_inputs, files_of(self.spark).locate)
        self._catalog = Catalog(self._paths)
        self._undoing = ExitStack()
        self._is_open = False

    def __enter__(self) -> Self:
        self._undoing.enter_context(with_settings(self.spark, SETTINGS))
        if self._settings.configuration.max_line_length:
            self._undoing.enter_context(with_settings(self.spark, WITHOUT_SPLITS))
        self._undoing.enter_context(JobState(self._settings, self._paths).active())
        self._undoing.callback(self._paths.discard)
        self._is_open = True
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._is_open = False
        with self._undoing:
            if kind is None:
                self._paths.publish()
        if is_connect(self.spark):
            problem_counts(self.spark)  # which warns of them

    def load(
        self,
        path: Path,
        loader: AnyLoader | UserFunction | Callable[..., Any] | None = None,
        schema: Schema | str | None = None,
        *,
        columns: Sequence[str] | None = None,
        keys: Mapping[str, Any] | None = None,
        in_order: bool = False,
    ) -> DataFrame:
        """LOAD, with the arguments of `pigjson.relations.Job.load`.

        Args:
            columns: The only columns to give, which makes JSON much quicker to read. The problems of the
                others are still reported.
            keys: For Elephant Bird's loader, the keys to look up, each with those inside it or with None. The
                map is then a struct of just these.
            in_order: Whether the rows of several files come in the order in which `path` names them. It
                costs a shuffle.
        """
        declared = None if schema is None else as_schema(schema).fields
        ours = UserLoader(user_code(loader)) if callable(loader) else loader or PigStorage()
        load = self._catalog.load(constant(fspath(path)), ours, declared)
        return read(self.spark, load, keys, columns, in_order)

    def store(
        self,
        frame: DataFrame,
        path: Path,
        storer: Storer | UserFunction | Callable[..., Any] | None = None,
        *,
        schema: Schema | str | None = None,
        packed: bool = False,
        compression: str | None = None,
        phase: Phase = "map",
    ) -> None:
        """STORE, with the arguments of `pigjson.relations.Job.store`.

        A storer of your own runs on the driver.

        Args:
            schema: The names and types that Pig has for the columns, where Spark's own don't tell.
            packed: Whether the rows are in one column, `row`, since they have no fixed width.
            phase: `reduce` names the files `part-r-00000`, as Pig does after a GROUP, and not `part-m-00000`.
        """
        fields = _fields_of(frame, schema, packed)
        if callable(storer):
            with self._paths.writing_by_user(self._paths.store_by_user(fspath(path))) as location:
                store_by_user(user_code(storer), rows_on_driver(frame, fields, packed), fields, location)
        else:
            storer = storer or PigStorage()
            output = self._catalog.store(fspath(path), storer, nodes.Values(fields, is_unchecked=True))
            folder = self._paths.stage(output, ending_for(compression), part_name(phase))
            try:
                write(frame, fields, packed, storer, folder, phase)
                self._paths.finish(output, folder)
            except BaseException:
                folder.discard()
                raise
        self._catch_up()

    def load_table(self, name: str, schema: str) -> DataFrame:
        """LOAD with HCatLoader. The table has to fit `schema`, which is written as Spark writes schemas."""
        try:
            return tables.read_table(self.spark, name, schema, decimals_as_text=True)
        except ValueError as error:
            raise JobError(str(error)) from None

    def store_table(
        self,
        frame: DataFrame,
        name: str,
        schema: str,
        partition: str = "",
        *,
        fail_out_of_range: bool = False,
    ) -> None:
        """STORE with HCatStorer. The rows stay even if the job fails later. `output_dir` forbids it.

        Args:
            schema: The columns of `frame` with the types that they have for Pig, as Spark writes schemas.
            partition: Fixed values, such as `day=1, region=eu`. Other partition columns come from the rows.
            fail_out_of_range: Whether a value that its column can't hold is an error, and not null.
        """
        self._paths.check_table_may_change(name)
        try:
            tables.insert_into(frame, name, schema, partition, fail_out_of_range=fail_out_of_range)
        except ValueError as error:
            raise JobError(str(error)) from None

    def _add_command(self, command: Command) -> None:
        self._paths.add(command)
        self._paths.advance()
        # A removal waits for the STORE that replaces it. Outside a `with` block, there is no end to wait for.
        if not (self._is_open or isinstance(command, Remove)):
            self._paths.publish()

    def _catch_up(self) -> None:
        self._paths.advance()
        if self._is_open:
            self._paths.show_outputs()
        else:
            self._paths.publish()

    def shell(self, command: str, *, env: Mapping[str, str] | None = None) -> None:
        """sh: finish the outputs and file commands so far, and then run a command. Load again afterwards.

        Args:
            env: Further environment variables. They are the safe way to hand a value to the command.
        """
        self._paths.check_shell_may_run()
        self._paths.publish()
        run_shell(command, env)
        self._paths.look_afresh()

    def dump(self, frame: DataFrame, *, packed: bool = False) -> None:
        """DUMP: print the rows as Pig does."""
        for batch in in_batches(rows_on_driver(frame, _fields_of(frame, None, packed), packed)):
            if not write_to_stdout(dump_lines(batch)):
                return

    def show(self, text: str) -> None:
        """Print a line, as DESCRIBE does."""
        write_to_stdout(text.encode(errors="replace") + b"\n")


def _fields_of(frame: DataFrame, schema: Schema | str | None, is_packed: bool) -> Fields:
    if schema is not None:
        return as_schema(schema).fields
    return None if is_packed else fields_in(pig_type(frame.schema))


def run_main(main: Callable[..., object]) -> None:
    """Call `main` as a command, which takes `-p NAME=VALUE` and the other flags that `--help` lists.

    An error of pigjson's is printed as one line.
    """
    parser = job_parser(main)
    with reporting_errors():
        call_main(main, parser, parser.parse_args(), Settings())
