"""One pass over an input: decode each block, report its problems, and hand its rows on."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import attrs

from pigjson._decoding.base import Decoder, UnplacedProblem
from pigjson._decoding.columns import Columns, cells_of
from pigjson._errors import InputError, ProblemKind, SchemaError, UsageError, require
from pigjson._loading.absence import SAMPLE_SIZE, AbsenceWatch
from pigjson._loading.recipe import Recipe
from pigjson._loading.reporting import OnProblem, Reporter, check_within_limits
from pigjson._loading.straight_to_arrow import ArrowReader, in_larger_blocks, suits_pyarrow
from pigjson._pickles import opens_older_pickles
from pigjson._schema.row import Row
from pigjson._sources.blocks import Block
from pigjson._sources.cores import Jobs
from pigjson._sources.inputs import Input
from pigjson._sources.parallel import OnRead, processes_for, spread
from pigjson._sources.workers import Pool
from pigjson._writers.arrow import ToArrow

Step = Callable[[Any], Any]


class Batch(NamedTuple):
    source: str
    #: Rows, or what the steps made of them.
    output: Any
    #: For each record that has problems: the number of rows before it, its line, its text and its problems.
    problems: list[tuple[int, int, bytes, Sequence[UnplacedProblem]]]
    #: Some records from the start of the input, for the AbsenceWatch.
    sample: Sequence[bytes] = ()
    #: Whether at least one record could be read.
    has_read: bool = False


def decode_block(decoder: Decoder, block: Block) -> Batch:
    source, records, lines, problem, _ = block
    if problem:
        return Batch(source, list(decoder.refused_rows), [(0, lines[0], records[0], (problem,))])
    rows, by_record = decoder.decode_all(records)
    if not by_record and any(map(bytes.strip, records)):
        return Batch(source, rows, [], has_read=True)
    unreadable = {index for index, _, problems in by_record if any(map(_spoils_the_record, problems))}
    # Pig gets values even out of some lines that aren't valid JSON.
    has_read = any(record.strip() for index, record in enumerate(records) if index not in unreadable) or any(
        value is not None for row in rows for value in row
    )
    placed = [(position, lines[index], records[index], problems) for index, position, problems in by_record]
    return Batch(source, rows, placed, has_read=has_read)


def _spoils_the_record(problem: UnplacedProblem) -> bool:
    return problem.kind is ProblemKind.LIMIT or (not problem.path and problem.kind is not ProblemKind.LOSSY)


def runs_of(batch: Batch, reporter: Reporter, lines_before: int = 0) -> Iterator[list[Row]]:
    """Yield the rows in runs, so that no problem is reported before its record is asked for."""
    rows, done = batch.output, 0
    for position, line, record, problems in batch.problems:
        if position > done:
            yield rows[done:position]
            done = position
        reporter.report(batch.source, line + lines_before, record, problems)
    yield rows[done:] if done else rows


def _slices(block: Block, size: int = 48) -> Iterator[Block]:
    """Cut a block into small ones.

    Rows with bags are bulky. A few at a time are used and freed while still in the processor's cache.
    """
    source, records, lines, problem, in_document = block
    for start in range(0, len(records), size):
        yield Block(source, records[start : start + size], lines[start : start + size], problem, in_document)


@attrs.frozen
class _Work:
    """All that is done to a block before its problems are reported. It may be done in another process."""

    recipe: Recipe
    steps: tuple[Step, ...]
    strict: bool

    def __call__(self, blocks: Iterable[Block]) -> Iterator[Batch]:
        columns = self.recipe.columns
        wanted = SAMPLE_SIZE * 2 if self.recipe.method == "named" else 0  # some may be blank or broken
        if not self.steps and self.recipe.has_bags:
            blocks = chain.from_iterable(map(_slices, blocks))
        arrow_reader = None
        if len(self.steps) == 1 and isinstance(self.steps[0], ToArrow) and suits_pyarrow(self.recipe):
            arrow_reader, blocks = ArrowReader(self.recipe.schema), in_larger_blocks(blocks)
        for block in blocks:
            output = arrow_reader.read(block.records) if arrow_reader and not block.problem else None
            if output is not None:
                batch = Batch(block.source, output, [], has_read=True)
            else:
                batch = self._decoded(block)
            if wanted and not block.problem:
                sample = block.records[:wanted]
                wanted -= len(sample)
                if columns:
                    sample = [columns.json_in(cells_of(line)) for line in sample]
                batch = batch._replace(sample=sample)
            yield batch

    def _decoded(self, block: Block) -> Batch:
        source, output, problems, _, has_read = decode_block(self.recipe.decoder, block)
        # A document's lines are no records to Pig. Its nulls are the result, with a warning of their own.
        has_read |= block.in_document and self.recipe.method == "positional"
        if self.strict and problems:
            output = output[: problems[0][0]]
        for step in self.steps:
            output = step(output)
        return Batch(source, output, problems, has_read=has_read)


@attrs.frozen
class _Merged:
    """A worker's Arrow batches as one, which costs a fifth as much to send as many small ones."""

    work: _Work

    def __call__(self, blocks: Iterable[Block]) -> Iterator[Batch]:
        if batches := list(self.work(blocks)):
            output = require("pyarrow", "arrow").concat_batches([batch.output for batch in batches])
            problems = [each for batch in batches for each in batch.problems]
            sample = [each for batch in batches for each in batch.sample]
            yield Batch(batches[0].source, output, problems, sample, any(batch.has_read for batch in batches))


@opens_older_pickles
@attrs.define
class Reading:
    """What `load` was asked for."""

    _recipe: Recipe
    input: Input
    column: int | None
    jobs: Jobs
    strict: bool
    on_problem: OnProblem | None
    on_read: OnRead = None
    must_finish: bool = False
    pool: Pool | None = None
    #: The blocks of a stream that had to be started in order to count its columns.
    _started: Iterator[Block] | None = None

    @property
    def recipe(self) -> Recipe:
        if self.column and not self._recipe.columns:
            self._recipe = attrs.evolve(
                self._recipe, columns=Columns(self.column, self._count_columns(self.column))
            )
            names = [field.name for field in self._recipe.row_schema.fields]
            if len(set(names)) < len(names):
                raise SchemaError(
                    "the carried columns are called column_1, column_2 and so on; no field may be"
                )
        return self._recipe

    def to_the_end(self) -> Reading:
        """Give a reading that raises at its end if part of the input, or all of it, could not be read."""
        recipe = self.recipe
        started, self._started = self._started, None
        return attrs.evolve(self, recipe=recipe, must_finish=True, started=started)

    def _count_columns(self, column: int) -> int:
        blocks, seen, count = self.input.blocks(), [], column
        for block in blocks:
            seen.append(block)
            if first := next(
                (record for record in block.records if record.strip() and not block.problem), None
            ):
                count = len(cells_of(first))
                if count < column:
                    raise UsageError(
                        f"{block.source}: no column {column}: the first line has {count}, split at tabs"
                    )
                break
        if any(file.size() is None for file in self.input.files()):
            self._started = chain(seen, blocks)
        return count

    def runs(self) -> Iterator[list[Row]]:
        reporter = Reporter(self.strict, self.on_problem)
        for batch, lines_before in self._batches(()):
            yield from runs_of(batch, reporter, lines_before)

    def outputs(self, near: Sequence[Step], here: Sequence[Step]) -> Iterator[Any]:
        """Yield what the steps make of each whole block. The `near` steps run where the block is decoded."""
        reporter = Reporter(self.strict, self.on_problem)
        for batch, lines_before in self._batches(tuple(near)):
            output = batch.output
            for step in here:
                output = step(output)
            if self.strict:  # the rows before the first problem come first
                yield output
            for _, line, record, problems in batch.problems:
                reporter.report(batch.source, line + lines_before, record, problems)
            if not self.strict:
                yield output

    def _batches(self, steps: tuple[Step, ...]) -> Iterator[tuple[Batch, int]]:
        recipe = self.recipe
        work = _Work(recipe, steps, self.strict)
        watch = AbsenceWatch(recipe.schema.fields, dict(recipe.keys), self.input.in_job)
        started, self._started = self._started, None
        jobs = processes_for(self.input, self.jobs)
        merges = jobs > 1 and not self.strict and steps and isinstance(steps[-1], ToArrow)
        batches = (
            ((batch, 0) for batch in work(started))
            if started
            else spread(_Merged(work) if merges else work, self.input, jobs, self.on_read, self.pool)
        )
        has_read, first_with_problems, unfinished = False, None, None
        for batch, lines_before in batches:
            if self.input.in_job:
                for _, line, _, problems in batch.problems:
                    check_within_limits(f"{batch.source}:{line + lines_before}", problems)
            watch.watch(batch.sample)
            yield batch, lines_before
            has_read |= batch.has_read
            for *_, problems in batch.problems:
                first_with_problems = first_with_problems or batch.source
                if problems[-1].kind is ProblemKind.UNFINISHED:
                    unfinished = unfinished or batch.source
        watch.finish()
        if self.must_finish and unfinished:
            raise InputError(f"{unfinished} could not be read to its end")
        if self.must_finish and first_with_problems and not has_read:
            raise InputError(f"{first_with_problems}: not one record could be read")
