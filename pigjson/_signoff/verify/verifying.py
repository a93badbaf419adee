"""`verify`: does the new job give Pig's output?"""

from __future__ import annotations

import os
import posixpath
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import attrs

from pigjson._errors import JobError, PigJsonError, UsageError, counted, warn
from pigjson._jobs.commands import Touch
from pigjson._jobs.paths import Paths
from pigjson._jobs.state import Settings
from pigjson._plan.interfaces import UserCode
from pigjson._running import refuse_jobs
from pigjson._script.planning.actions import Dump, FileCommand, Store, paths_of, with_markers
from pigjson._script.planning.feeds import find_feeds, plan_in_order
from pigjson._script.planning.options import Task
from pigjson._script.planning.script import Script
from pigjson._script.planning.warnings import skipped_in, warnings_about
from pigjson._script.syntax.places import Message
from pigjson._signoff.comparing.allowances import Allowances
from pigjson._signoff.comparing.freedom import Freedoms
from pigjson._signoff.comparing.listing import Listing, list_output, shared_file
from pigjson._signoff.comparing.pair import BOTH_EMPTY, PASSING, Judgement
from pigjson._signoff.comparing.planless import compared
from pigjson._signoff.verify.both_forms import compare_forms
from pigjson._signoff.verify.dumps import Printed, write_rows
from pigjson._signoff.verify.judging import judge
from pigjson._signoff.verify.lasting import Lasting, lasting_outputs, removed_stores
from pigjson._signoff.verify.report import VerifiedOutput, VerifyReport
from pigjson._signoff.verify.trial import Trial, is_file_path
from pigjson._sources.files import matches_of
from pigjson._sources.filesystems import SUCCESS, File, locate


def verify(
    tasks: Sequence[Task],
    new_output: str | None,
    pig_stdout: str | None,
    allowances: Allowances,
    settings: Settings,
) -> VerifyReport:
    if new_output is not None and not locate(new_output).exists():
        raise UsageError(f"{new_output}: no such folder")
    if pig_stdout is not None:
        list_output(pig_stdout)  # a wrong path shouldn't wait for the job
    with tempfile.TemporaryDirectory(prefix="pigjson-") as folder:
        new = os.path.join(folder, "new")
        scripts = plan_in_order([task.with_options(output_dir=new, skip_shell=True) for task in tasks])
        errors = {script.name: [*script.errors, *_lacking_in_paths(script)] for script in scripts}
        refuse_jobs(scripts, errors, "the outputs can't be verified")
        for warning in sorted(warning for script in scripts for warning in warnings_about(script)):
            warn(str(warning))
        # An output that is made here comes from the printed Python. Otherwise the run only serves the traces.
        trial = Trial(scripts, folder, settings, is_translated=new_output is None or pig_stdout is not None)
        check = _Check(scripts, folder, trial, allowances)
        functions, not_compared = compare_forms(scripts, folder, settings, allowances.tolerance)
        try:
            results = check.judgements(new_output, pig_stdout)
        except JobError as error:
            # The calls that differ say more about the cause than the failure does.
            if not any(function.differing for function in functions):
                raise
            failure = Judgement("unchecked", [f"the new job has failed: {error}"])
            results = dict.fromkeys(lasting_outputs(scripts), failure)

    if all(result.pig_records is not None for result in results.values()):
        found = [name for result in results.values() for name in result.ignored]
        allowances.check_ignored(found, [name for result in results.values() for name in result.columns])
    outputs = [_reported(output, result, folder) for output, result in results.items()]
    notes = [
        *(
            f"Ignored in {output.name}: {', '.join(names)}."
            for output, result in results.items()
            for names in result.ignored.values()
        ),
        *allowances.notes(result.accepted for result in results.values() if result.accepted),
        *check.notes,
        *not_compared,
    ]
    feeds = [
        (scripts[source].name, scripts[target].name, path) for source, target, path in find_feeds(scripts)
    ]
    is_ok = bool(outputs) and all(output.verdict in PASSING for output in outputs)
    is_ok = is_ok and not any(function.differing for function in functions)
    return VerifyReport(is_ok, outputs, functions, notes, [script.name for script in scripts], feeds)


def _lacking_in_paths(script: Script) -> list[Message]:
    return [error for path in _changed_paths(script) for error in script.parameters.lacking(path)]


def _changed_paths(script: Script) -> Iterator[str]:
    """Yield the paths of the STOREs and file commands, in their order and with their markers."""
    for action in script.actions:
        if isinstance(action, Store):
            yield with_markers(action.path)
        elif isinstance(action, FileCommand):
            yield from paths_of(action.command)


def _reported(output: Lasting, result: Judgement, folder: str) -> VerifiedOutput:
    def shown(examples: list[str]) -> list[str]:
        # The temporary folder is gone before anyone reads the report.
        return [each.removeprefix(folder + os.sep) for each in examples]

    evidence = result.evidence
    return VerifiedOutput(
        output.script.path,
        output.alias,
        output.path,
        result.verdict,
        result.pig_records,
        result.new_records,
        result.columns,
        result.reasons,
        result.pig_digest,
        result.new_digest,
        evidence._replace(
            changes=[each._replace(key=shown([each.key])[0]) for each in evidence.changes],
            only_left=shown(evidence.only_left),
            only_right=shown(evidence.only_right),
        ),
        output.script.options.job_name,
    )


class _Check:
    """Finds both sides of each output, and has them judged."""

    def __init__(self, scripts: Sequence[Script], folder: str, trial: Trial, allowances: Allowances) -> None:
        self._scripts, self._folder, self._trial, self._allowances = scripts, folder, trial, allowances
        self._freedoms = Freedoms(scripts)
        self.notes = [f"Skipped: {message}" for script in scripts for message, _ in skipped_in(script)]
        self.notes += [str(message) for script in scripts for message in script.replaced]

    def judgements(self, new_output: str | None, pig_stdout: str | None) -> dict[Lasting, Judgement]:
        if new_output is None:
            self._trial.run()
        new_paths = Paths(None, new_output or self._scripts[0].options.output_dir)
        # Where two paths would share a place under that folder, it goes to the one that is asked for first.
        for script in self._scripts:
            for path in _changed_paths(script):
                new_paths.of_output(script.parameters.filled(path))
        outputs = lasting_outputs(self._scripts)
        self.notes += [
            f"Skipped: {path} in {script.name}, which a later step removes."
            for script, path in removed_stores(self._scripts)
        ]
        dumps = [output for output in outputs if output.path is None]
        if pig_stdout is not None and not dumps:
            raise UsageError(f"there is no DUMP to compare {pig_stdout} with")
        if pig_stdout is not None and new_output is not None:
            self.notes.append(f"The DUMPs were run here, since {new_output} doesn't hold them.")
        printed = self._printed(dumps, pig_stdout)
        results = {}
        for output in outputs:
            if output.path is None:
                sides = next(printed)
            else:
                output = _where_pig_left_it(output)
                sides = _stored(output, new_paths)
            if output.skipped_command:
                sides = Judgement(
                    "unchecked", [f"it may depend on `{output.skipped_command}`, which was not run"]
                )
            results[output] = sides if isinstance(sides, Judgement) else self._judged(output, sides)
        return results

    def _judged(self, output: Lasting, sides: Sequence[Listing]) -> Judgement:
        if isinstance(output.action, FileCommand) or not output.has_one_source:
            # No one relation says what these records are. A copy keeps their order, and a STORE may not.
            is_a_copy = isinstance(output.action, FileCommand)
            allowances = attrs.evolve(self._allowances, ignored=())
            result, _ = compared(sides, is_a_copy, True, None, (), allowances, self._trial.jobs)
        else:
            result, notes = judge(output.action, sides, self._trial, self._freedoms, self._allowances)
            self.notes += [f"In {output.name}, {note}." for note in notes]
        return result.under(self._allowances, output.name)

    def _printed(
        self, dumps: Sequence[Lasting], pig_stdout: str | None
    ) -> Iterator[list[Listing] | Judgement]:
        """Yield the two sides of each DUMP, or the verdict on one that can't be compared."""
        if pig_stdout is None:
            for _ in dumps:
                yield Judgement("unchecked", ["--pig-stdout can name a file with what Pig printed"])
            return
        pigs_rows, counts, is_whole = Printed(pig_stdout), [], []
        pigs, new = (
            [Path(self._folder, f"{side}-dump-{number}") for number in range(1, len(dumps) + 1)]
            for side in ("pig", "new")
        )
        for dump, target in zip(dumps, new, strict=True):
            assert isinstance(dump.action, Dump)
            rows = Printed(self._trial.run()[dump.action].output.location)
            counts.append(write_rows(rows, target))
            is_whole.append(not rows.other_lines)
        # Nothing marks where a DUMP ends. Each takes as many rows as the new one has, and the last the rest.
        remaining = iter(pigs_rows)
        for count, target in zip([*counts[:-1], None], pigs, strict=True):
            write_rows(islice(remaining, count), target)
        if pigs_rows.other_lines:
            self.notes.append(
                f"Skipped: {counted(pigs_rows.other_lines, 'line')} of {pig_stdout} outside any row."
            )
        for left, right, can_be_told in zip(pigs, new, is_whole, strict=True):
            if can_be_told:
                yield [list_output(str(left)), list_output(str(right))]
            else:
                yield Judgement(
                    "unchecked", ["its text has line breaks, so its rows can't be told from a log"]
                )


def _where_pig_left_it(output: Lasting) -> Lasting:
    """Take the path inside a command's target, if Pig has found that target to be a folder."""
    assert output.path and output.path_in_folder
    with suppress(PigJsonError):
        if matches_of(output.script.options.paths().mapped(output.path_in_folder)):
            return attrs.evolve(output, path=output.path_in_folder)
    return output


def _stored(output: Lasting, new_paths: Paths) -> list[Listing] | Judgement:
    """Give the two sides of an output that is in files, or the verdict on one that can't be compared."""
    path, action = output.name, output.action
    if isinstance(action, Store) and isinstance(action.storer, UserCode) and not is_file_path(path):
        return Judgement("unchecked", ["it goes to something other than files"])
    pigs, new = output.script.options.paths().mapped(path), new_paths.of_output(path)
    try:
        is_there = any(file.is_file() or file.entries() for file in _files_at(pigs))
    except PigJsonError as error:
        return Judgement(
            "unchecked", [f"Pig's output is out of reach ({error}); --map-path can point to a copy"]
        )
    if not is_there:
        return Judgement(
            "unchecked", [f"Pig's output is missing from {pigs}; --map-path can point to a copy"]
        )
    if not _files_at(new):
        return Judgement("differs", [f"the new output is missing from {new}"])
    if locate(new).real_path == locate(pigs).real_path:
        return Judgement("unchecked", [f"Pig's output and the new one are both {new}"])
    if isinstance(action, FileCommand) and isinstance(action.command, Touch):
        return _judged_as_empty(pigs, new)
    sides = [list_output(pigs), list_output(new)]
    if shared := shared_file(*sides):
        return Judgement("unchecked", [f"Pig's output and the new one hold the very same file, {shared}"])
    if sides[0].is_signed:
        return Judgement(
            "unchecked", [f"pigjson wrote {pigs}, so it isn't Pig's; --map-path can point to Pig's"]
        )
    if sides[0].is_unfinished:
        return Judgement("unchecked", [f"{pigs} was left by a job that failed or is still running"])
    if sides[1].is_unfinished:
        return Judgement("differs", [f"{new} was left by a job that failed or is still running"])
    return sides


def _files_at(path: str) -> list[File]:
    """List what is at a path, even if it is hidden. After a command, the path may be a pattern."""
    return [locate(path)] if locate(path).exists() else matches_of(path)


def _judged_as_empty(pigs: str, new: str) -> Judgement:
    """Judge a file that a command has touched. A `_SUCCESS` is only a mark, whatever is in it."""
    for path in (pigs, new):
        if not locate(path).is_file() or (locate(path).size() and posixpath.basename(path) != SUCCESS):
            return Judgement("differs", [f"{path} is not an empty file"])
    return Judgement("equal", [BOTH_EMPTY])
