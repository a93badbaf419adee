"""Carries Pig Latin scripts across to Python, with the evidence. docs/migrating.md is the guide.

The functions share these arguments:

    project: A `pigjson.toml`, or its folder, whose jobs take the place of a script. If neither is given, it
        is `./pigjson.toml`. Its folder is the process's working folder during the call. See docs/project.md.
    job: The names of the jobs to pick from it. By default, all.
    params: The values of the script's `$parameters`, as a mapping or as pairs. Each may use an earlier one.
    param_files: Files with lines of `NAME = VALUE`, which come before `params`.
    mode: How the built-in JsonLoader reads. `positional`, the default, keeps Pig's results, and `named`
        corrects them.
    keys: The member that a field means, by `ALIAS.FIELD`, where the names differ.
    udfs: Python files with the functions, loaders and storers that Pig had in Java.
    classpath: Pig's jars and yours. A function or loader that `udfs` lacks is then called in a JVM.
    map_path: For the start of a path in the script, what to put in its place.
    replace: For the path of a LOAD or STORE, the path and the USING clause to take in its place.
    tables: The schema of each table in HCatalog, by its name.
    settings: Pig's and Hadoop's properties, as `pig -Dkey=value` gives them. A script's SET wins.
    timezone: The time zone of the cluster that Pig ran on, if it wasn't UTC.
    import_path: The folders in which IMPORT looks for macro files.
    overwrite: Let a STORE replace an output that is there already.
    remove_inputs: Let the script remove or move files that it loads.
    allow_shell: Let the script run programs, with STREAM, `sh` and backticks. `survey` runs none.
    output_dir: A folder under which every STORE goes.
    jobs: How many processes share the work, or `"auto"` for one on each core, if the input is large.

Each imports its own part when it is called, so that a translated script doesn't wait for the translator.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from os import fspath
from typing import TYPE_CHECKING, Any, Literal, Unpack, overload

from pigjson._relations.job import settings_for as _settings_for
from pigjson._schema.parser import as_schema
from pigjson._schema.types import Schema
from pigjson._script.planning.options import Mode as _Mode
from pigjson._script.planning.options import Options as _Options
from pigjson._script.planning.options import Path as _Path
from pigjson._script.planning.options import SharedOptions as _SharedOptions
from pigjson._script.planning.options import as_optional_path as _as_optional_path
from pigjson._script.syntax.places import ScriptError
from pigjson._sources.cores import Jobs as _Jobs

if TYPE_CHECKING:
    from pigjson._porting.report import PortReport
    from pigjson._project.importing.report import InitReport
    from pigjson._project.package.report import PackageReport
    from pigjson._signoff.audit.project_report import ProjectAuditReport
    from pigjson._signoff.audit.report import AuditReport
    from pigjson._signoff.diffing import DiffReport
    from pigjson._signoff.survey.surveying import SurveyReport
    from pigjson._signoff.verify.report import VerifyReport

__all__ = ["ScriptError", "audit", "diff", "init", "port", "replay", "run", "survey", "translate", "verify"]


def init(folder: _Path = ".") -> InitReport:
    """Find the jobs under a folder, and write its `pigjson.toml`, which must not be there yet.

    It executes nothing, and copies no password. docs/init.md says what it finds.
    """
    from pigjson._project import importing as _importing

    return _importing.init(folder)


@overload
def translate(
    script: _Path,
    *,
    mode: _Mode | None = None,
    output_dir: _Path | None = None,
    to: Literal["python", "pyspark"] = "python",
    plain: bool = False,
    saved_as: _Path | None = None,
    **options: Unpack[_SharedOptions],
) -> str: ...


@overload
def translate(
    *,
    saved_as: _Path | None,
    project: _Path | None = None,
    job: str | Iterable[str] = (),
    airflow: bool = False,
    mode: _Mode | None = None,
    to: Literal["python", "pyspark"] = "python",
    plain: bool = False,
    **options: Unpack[_SharedOptions],
) -> PackageReport: ...


def translate(
    script: _Path | None = None,
    *,
    project: _Path | None = None,
    job: str | Iterable[str] = (),
    airflow: bool = False,
    mode: _Mode | None = None,
    output_dir: _Path | None = None,
    to: Literal["python", "pyspark"] = "python",
    plain: bool = False,
    saved_as: _Path | None = None,
    **options: Unpack[_SharedOptions],
) -> str | PackageReport:
    """Give the Python for the script in a file, or raise a `ScriptError` that lists all its errors.

    Without a script, write the project's jobs as a package, and give a report. docs/package.md is the guide.
    The module's docstring explains the other arguments. A script's `params` become the defaults of `main()`.

    Args:
        to: The engine that does the work.
        plain: Write PySpark that needs nothing of pigjson's, and may differ from Pig.
        saved_as: The file that the code is going to be. It then finds `udfs` and the targets of `map_path`
            from there, and not by their absolute paths. For a project, the folder to write the package in.
        airflow: Add a DAG to the package.
    """
    from pigjson._errors import UsageError
    from pigjson._project.opening import opened
    from pigjson._project.package.writing import write_package
    from pigjson._targets import translating

    with opened(script, project, job, {"mode": mode, "output_dir": output_dir, **options}) as work:
        if work.project is None:
            if airflow:
                raise UsageError("--airflow is for a project; leave the script out")
            [(path, chosen)] = work.tasks
            return translating.translate(path, chosen, to, plain, work.path(saved_as))
        if not (folder := work.path(saved_as)):
            raise UsageError("a project becomes a package; name a folder for it with -o FOLDER")
        if output_dir is not None:
            raise UsageError("a package takes --output-dir when it runs, and not when it is translated")
        return write_package(work.project, work.tasks, folder, to, plain, airflow)


def run(
    script: _Path | Iterable[_Path] | None = None,
    *,
    project: _Path | None = None,
    job: str | Iterable[str] = (),
    mode: _Mode | None = None,
    output_dir: _Path | None = None,
    skip_shell: bool | None = None,
    jobs: _Jobs | None = None,
    memory: int | str | None = None,
    **options: Unpack[_SharedOptions],
) -> None:
    """Run a script. Several scripts run in the order of their feeds.

    If code or a parameter is missing, it refuses before it reads or writes anything. The module's docstring
    explains the other arguments.

    Args:
        skip_shell: Go on without `sh`, even with `allow_shell`, and without the commands that are refused.
        memory: As for `pigjson.relations.Job`.
    """
    from pigjson import _running
    from pigjson._project.opening import opened

    given = {"mode": mode, "output_dir": output_dir, "skip_shell": skip_shell, **options}
    with opened(script, project, job, given) as work:
        _running.run(work.tasks, _settings_for(jobs, memory))


def survey(
    folder: _Path | None = None,
    *,
    project: _Path | None = None,
    job: str | Iterable[str] = (),
    audit: bool = False,
    jobs: _Jobs = 1,
    **options: Unpack[_SharedOptions],
) -> SurveyReport:
    """Read every script under a folder, and report what blocks each and which feeds which. Nothing is run.

    The module's docstring explains the other arguments.

    Args:
        audit: Also audit each script whose data is within reach, and follow the damage along the feeds.
    """
    from pigjson._project.opening import check_no_project, opened
    from pigjson._signoff.survey import surveying

    if folder is not None:
        check_no_project(project, job)
        return surveying.survey(fspath(folder), _Options(**options), audit, jobs)
    with opened(None, project, job, options) as work:
        return surveying.survey_project(work.tasks, audit, jobs)


@overload
def audit(
    script: _Path, *, impact: bool = False, jobs: _Jobs = 1, **options: Unpack[_SharedOptions]
) -> AuditReport: ...
@overload
def audit(
    script: None = None,
    *,
    project: _Path | None = None,
    job: str | Iterable[str] = (),
    impact: bool = False,
    jobs: _Jobs = 1,
    **options: Unpack[_SharedOptions],
) -> ProjectAuditReport: ...
def audit(
    script: _Path | None = None,
    *,
    project: _Path | None = None,
    job: str | Iterable[str] = (),
    impact: bool = False,
    jobs: _Jobs = 1,
    **options: Unpack[_SharedOptions],
) -> AuditReport | ProjectAuditReport:
    """Audit the JSON that a script loads, and trace each misread field to the outputs that it reaches.

    The module's docstring explains the other arguments.

    Args:
        impact: Also run the job in both modes, and count the records that change in each output.
    """
    from pigjson._project.opening import opened
    from pigjson._signoff.audit import auditing

    with opened(None if script is None else fspath(script), project, job, options) as work:
        if work.project:
            return auditing.audit_project(work.tasks, impact, jobs)
        return auditing.audit_script(*work.tasks[0], impact, jobs)


def port(
    script: _Path | Iterable[_Path] | None = None,
    output: _Path | None = None,
    *,
    project: _Path | None = None,
    job: str | Iterable[str] = (),
    java_src: _Path | Iterable[_Path] = (),
    mode: _Mode | None = None,
    **options: Unpack[_SharedOptions],
) -> PortReport:
    """Add to a file of UDFs what some scripts still lack in Python. docs/porting.md is the guide.

    Nothing that a file already has is changed. The module's docstring explains the other arguments.

    Args:
        output: The file, such as `udfs.py`. The examples and their tests go beside it. For a project, it is
            by default the last of the `udfs` at its top, or else `udfs.py` in its folder.
        java_src: The folders with the Java source, which is copied above each stub as a comment.
    """
    from pigjson._porting import porting
    from pigjson._project.opening import opened

    with opened(script, project, job, {"mode": mode, "java_src": java_src, **options}) as work:
        return porting.port(work.tasks, work.path(output) or work.file_for_ports())


def replay(
    function: Callable[..., Any],
    examples: _Path,
    *,
    tolerance: float | None = None,
    absolute_tolerance: float | None = None,
) -> None:
    """Test a port with the calls that `port` has kept in a file. That needs no Java.

    It raises `AssertionError` if the function is marked `@unported`, or gives another result than the
    original did. Without any calls it raises `unittest.SkipTest`.

    Args:
        tolerance: By what share a double may differ. By default, not at all.
        absolute_tolerance: By what amount a double may differ.
    """
    from pigjson._porting import replaying
    from pigjson._signoff.comparing.values import Tolerance

    replaying.replay(function, fspath(examples), Tolerance(tolerance, absolute_tolerance))


def verify(
    script: _Path | Iterable[_Path] | None = None,
    *,
    project: _Path | None = None,
    job: str | Iterable[str] = (),
    mode: _Mode | None = None,
    new_output: _Path | None = None,
    pig_stdout: _Path | None = None,
    tolerance: float | None = None,
    absolute_tolerance: float | None = None,
    ignore_columns: str | Iterable[str] = (),
    accept: _Path | None = None,
    jobs: _Jobs | None = None,
    **options: Unpack[_SharedOptions],
) -> VerifyReport:
    """Compare what the translations of some scripts give with what Pig left at their STORE paths.

    None of your files is changed. The module's docstring explains the other arguments.

    Args:
        new_output: A folder that another run has filled, laid out as by `output_dir`. Without it, the
            translations are run into a temporary folder.
        pig_stdout: A file with what Pig printed, to compare the DUMPs with.
        tolerance: By what share any double may differ. By default, only one that Pig's own runs may disagree
            on, such as a sum, may differ, and by 1e-12.
        absolute_tolerance: By what amount any double may differ.
        ignore_columns: The columns to leave out, on whichever side has them.
        accept: A TOML file of differences that were agreed. docs/signoff.md describes it.
    """
    from pigjson._project.opening import opened
    from pigjson._signoff.comparing.allowances import allowances_for
    from pigjson._signoff.verify import verifying

    with opened(script, project, job, {"mode": mode, **options}) as work:
        agreed = work.project.accepted if work.project else []
        allowances = allowances_for(
            tolerance, absolute_tolerance, _names(ignore_columns), work.path(accept), agreed
        )
        return verifying.verify(
            work.tasks, work.path(new_output), work.path(pig_stdout), allowances, _settings_for(jobs, None)
        )


def diff(
    pig_output: _Path,
    new_output: _Path,
    *,
    ordered: bool = False,
    exact: bool = False,
    schema: Schema | str | None = None,
    by: str | Iterable[str] = (),
    tolerance: float | None = None,
    absolute_tolerance: float | None = None,
    ignore_columns: str | Iterable[str] = (),
    accept: _Path | None = None,
    jobs: _Jobs = 1,
) -> DiffReport:
    """Compare two outputs, each a file or a folder, record by record.

    Args:
        ordered: The records must also come in the same order.
        exact: The order inside a bag or a map counts too.
        schema: The names and types of the columns. By default, those of the first output's `.pig_schema`.
        by: The columns by which records that differ are paired, to show what has changed in them.
        tolerance: By what share a double may differ. By default, not at all.
        absolute_tolerance: As for `verify`, and so are `ignore_columns` and `accept`.
        jobs: How many processes may share the work. "auto" uses the cores, if the outputs are large enough.
    """
    from pigjson._signoff import diffing
    from pigjson._signoff.comparing.allowances import allowances_for

    fields = None if schema is None else as_schema(schema).fields
    allowances = allowances_for(
        tolerance, absolute_tolerance, _names(ignore_columns), _as_optional_path(accept)
    )
    return diffing.diff(
        [fspath(pig_output), fspath(new_output)], ordered, exact, fields, _names(by), allowances, jobs
    )


def _names(columns: str | Iterable[str]) -> list[str]:
    lists = [columns] if isinstance(columns, str) else columns
    return [name.strip() for each in lists for name in each.split(",")]
