"""pigjson translate and run"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from pigjson import latin
from pigjson._cli import options, script_options
from pigjson._cli.outputs import check_not_an_input
from pigjson._cli.progress import job_progress
from pigjson._cli.terminal import show
from pigjson._errors import UsageError
from pigjson._jobs.state import JobState, Settings
from pigjson._project.opening import opened
from pigjson._running import checked
from pigjson._script.command_line import read_pig_command
from pigjson._sources.cores import Jobs
from pigjson._writers.atomic import replacing
from pigjson._writers.stderr import ProblemLog, say


@click.command()
@click.argument("script", required=False)
@script_options.of_project
@script_options.common
@script_options.keys
@script_options.mode
@script_options.output_dir
@click.option(
    "--to",
    type=click.Choice(["python", "pyspark"]),
    default="python",
    show_default=True,
    help="The engine that does the work.",
)
@click.option(
    "--plain", is_flag=True, help="Write PySpark that needs nothing of pigjson's, and may differ from Pig."
)
@click.option("--airflow", is_flag=True, help="Add an Airflow DAG to a project's package.")
@click.option(
    "-o",
    "--output",
    metavar="PATH",
    help="The file for a script's code, or the folder for a project's package.",
)
def translate(script: str | None, output: str | None, **given: Any) -> None:
    """Translate a Pig script, or a project, to Python or PySpark.

    If the script has errors, all of them are listed. A UDF that you haven't supplied becomes a stub.
    Without a script, the project's jobs become a package, with tests. An edited file is never overwritten.

    \b
    Example:
      pigjson translate jobs/orders.pig --udfs udfs.py -o orders.py
    """
    output = None if output == "-" else output
    if script is None:
        report = latin.translate(saved_as=output, **script_options.as_keywords(**given))
        show(str(report))
        sys.exit(0 if report.ok else 1)
    check_not_an_input(output, [script, *given["udfs"], *given["param_files"]])
    code = latin.translate(script, saved_as=output, **script_options.as_keywords(**given))
    if output is None:
        show(code.removesuffix("\n"))
    else:
        with replacing(output) as file:
            file.write(code.encode())


class _LikePig(click.Command):
    """A command that also takes the flags of `pig`, which click can't parse."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        own = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        command = read_pig_command(args, {flag: not each.is_flag for each in own for flag in each.opts})
        if command.refusals:
            raise UsageError("\n".join(command.refusals))
        words = [
            *(f"--param={name}={value}" for name, value in command.params),
            *(f"--param-file={file}" for file in command.param_files),
            *(f"-D{key}={value}" for key, value in command.settings.items()),
            *(f"--property-file={file}" for file in command.property_files),
            *command.others,
        ]
        if command.only_checks:
            words.append("--check")
        if command.statements is not None:
            words += ["--execute", command.statements]
        return super().parse_args(ctx, [*words, "--", *command.scripts])


@click.command(cls=_LikePig)
@click.argument("scripts", nargs=-1, metavar="[SCRIPT...]")
@script_options.of_project
@click.option("-e", "--execute", "statements", metavar="TEXT", help="Run this Pig Latin. It comes last.")
@click.option("-c", "--check", is_flag=True, help="Only list what would keep the scripts from starting.")
@script_options.common
@script_options.keys
@script_options.mode
@script_options.output_dir
@click.option("--skip-shell", is_flag=True, help="Go on without sh and the commands that are refused.")
@options.jobs
@click.option(
    "--memory", metavar="SIZE", help="Spill rows to disk beyond this much, such as 512MB. By default, 1GB."
)
def run(scripts: tuple[str, ...], statements: str | None, check: bool, **given: Any) -> None:
    """Run Pig scripts, or the jobs of a project.

    Several scripts go in the order of their feeds, and a later one reads the new output of an earlier one.
    It also takes Pig's own flags, such as -x, -f, -param and -param_file.

    \b
    Example:
      pigjson run jobs/orders.pig --udfs udfs.py --map-path /data=data \\
        --output-dir new
    """
    if scripts and statements is not None:
        raise UsageError("give either a script, or statements after -e")
    keywords = script_options.as_keywords(**given)
    with TemporaryDirectory() as folder:
        if statements is not None:
            scripts = (os.path.join(folder, "statements.pig"),)
            Path(scripts[0]).write_bytes(os.fsencode(statements))
        if check:
            _check(scripts, **keywords)
        else:
            _run(scripts, **keywords)


def _check(
    scripts: tuple[str, ...],
    project: str | None = None,
    job: tuple[str, ...] = (),
    jobs: Jobs = 1,
    memory: str | None = None,
    **keywords: Any,
) -> None:
    with opened(scripts or None, project, job, keywords) as work:
        has_run_commands = any(script.options.backtick_results for script in checked(work.tasks))
    what_ran = "Only the commands in backticks were run." if has_run_commands else "Nothing was run."
    say(f"No errors. {what_ran}")


def _run(scripts: tuple[str, ...], **keywords: Any) -> None:
    log = ProblemLog()
    with job_progress() as on_start, JobState(Settings(on_problem=log, on_start=on_start)).active():
        try:
            latin.run(scripts or None, **keywords)
        finally:
            log.summarize()
