"""The shapes that functions and storages have. The built-in ones and the user's own both fit them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import IO, TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Protocol

import attrs

from pigjson._errors import PlanError, Problem
from pigjson._plan.types import UNTYPED, Fields
from pigjson._sources.filesystems import File
from pigjson._sources.workers import Pool
from pigjson._values.rows import Bag

if TYPE_CHECKING:
    from pigjson._plan.nodes import Call, Usage


class Folding(NamedTuple):
    """How an aggregate builds its result, a value at a time. Nulls are left out unless it `counts_rows`."""

    start: Any
    step: Callable[[Any, Any], Any]
    finish: Callable[[Any], Any]
    counts_rows: bool = False
    #: The source of an expression for the next state. It can spare the call of `step` in the common case.
    source: str = "{step}({state}, {value})"
    #: Joins two states, if neither the order nor the grouping of the values can show in the result.
    merge: Callable[[Any, Any], Any] | None = None


@attrs.frozen(eq=False)
class Function:
    """A function's signatures, traits and Python. `_functions.registry.function` makes the built-in ones."""

    #: Its name in `fn`.
    name: str
    #: The Java classes that a script may call it by.
    class_names: tuple[str, ...]
    #: Such as `chararray int? -> chararray`. The first that fits the arguments wins.
    signatures: tuple[str, ...]
    #: Gives the Python that does one call.
    implement: Callable[[Call], Callable[..., Any]]
    #: The least and the most arguments that its DEFINE takes.
    option_counts: tuple[int, int] = (0, 0)
    #: Checks a call further, and works out a type or name that depends on the arguments.
    refine: Callable[[Call], Call] | None = None
    #: Whether the Python is called with nulls. Otherwise a null argument makes the result null.
    takes_null: bool = False
    #: Whether two calls with the same arguments can differ: by chance, by the clock, or by its state.
    varies: bool = False
    #: Whether that is by chance or the clock, so that no two runs can be compared.
    is_chance: bool = False
    #: Whether the last digits of its result can differ from Pig's, by the order of a sum or by the library.
    is_inexact: bool = False
    #: Whether it adds its bag's values up, as SUM and AVG do. It is then exact for whole numbers.
    is_sum: bool = False
    #: What it counts in a bag, if its result is that count: the rows, or the first fields that aren't null.
    counts: Literal["rows", "values"] | None = None
    #: Whether it takes a count, a field and a bag, and gives that many of the bag's rows, as TOP does.
    picks_rows: bool = False
    #: Whether it is known to give no NaN for ordinary numbers.
    keeps_finite: bool = False
    #: Whether it parses JSON, which no audit of a LOAD sees.
    parses_json: bool = False
    #: What it puts its arguments into, if it changes none of them. `text` joins the values of a bag.
    packs: Literal["tuple", "bag", "map", "text"] | None = None
    #: Whether Pig leaves open the order of the bag that it gives.
    is_unordered: bool = False
    #: Whether its calls have to be made in one process, in order.
    keeps_state: bool = False
    #: Whether it reads files, which the job may have stored.
    reads_files: bool = False
    #: Whether its result depends on what its arguments are called, or on the order of the rows in a bag.
    reads_names: bool = False
    reads_order: bool = False
    #: Whether its result may not be what its type says.
    may_stray: bool = False
    #: For an aggregate, how to build it up without the bag.
    fold: Callable[[Call], Folding] | None = None
    #: For a function of the user's, where it comes from.
    code: UserCode | None = None

    @property
    def is_untyped(self) -> bool:
        """Whether it is the user's, and hasn't declared what it returns."""
        return self.code is not None and self.code.schema is None


@attrs.frozen(eq=False)
class UserCode:
    """A function, loader, storer or stream of the user's.

    While a script is only translated there is no `target`, just the file and the name under which it is.
    """

    name: str
    target: Callable[..., Any] | None
    #: The arguments of its DEFINE or USING.
    arguments: tuple[str, ...] = ()
    #: What it has declared with `@outputSchema`.
    schema: Fields = None
    #: The class or command that it stands for in the script.
    class_name: str = ""
    file: str | None = None
    attribute: str = ""
    is_class: bool = False
    #: Whether it is called in a JVM. It then has a `target` from the start.
    is_java: bool = False
    #: For a file of Python 2, the language that it is registered in.
    language: Literal["jython", "streaming_python"] | None = None


class StreamingProgram:
    """The target of a STREAM's code, if that is a program and no function."""

    @staticmethod
    def is_cast_to(declared: Fields) -> bool:
        """Pig fits a program's rows to an AS clause only if that has a type in it."""
        return any(field.type is not UNTYPED for field in declared or ())


class ReadRequest(NamedTuple):
    """What the engine asks of a loader."""

    files: list[File]
    #: The path as text, for a loader of the user's.
    location: str
    #: What the rows are to have. Values that aren't `needed` may be left null.
    fields: Fields
    needed: Usage = None
    #: To be applied to each batch of rows, in whichever process has read it.
    then: Callable[[Bag], Any] = list
    jobs: int = 1
    on_problem: Callable[[Problem], object] | None = None
    on_read: Callable[[int], object] | None = None
    #: What shares the reading among the `jobs` processes.
    pool: Pool | None = None


class StoredFiles(NamedTuple):
    """What a loader can know about its input before any row is read."""

    path: str
    #: The files that are there already.
    files: list[File]
    #: If the job itself is going to store the input, the storer and the fields.
    pending: tuple[Storer, Fields] | None = None


class FoundFiles(Protocol):
    """What one LOAD reads, as the job has found it."""

    @property
    def location(self) -> str:
        """The path as text, for a loader of the user's."""

    @property
    def existing(self) -> list[File]:
        """The files that are there already."""

    @property
    def outputs(self) -> Sequence[object]:
        """The STOREs that have to finish first."""

    def check(self) -> None:
        """Raise if a part of the path matches nothing."""

    def files(self) -> list[File]:
        """List all the files, once those STOREs have finished."""


class SchemaUnavailable(PlanError):
    """A loader takes its schema from files that aren't there."""


class Loader(ABC):
    """Reads rows from files."""

    #: The Java classes that a script may call it by.
    class_names: ClassVar[tuple[str, ...]] = ()
    is_users: ClassVar[bool] = False
    #: Whether it leaves the values that aren't needed null, as a rule.
    skips_unneeded: ClassVar[bool] = False

    @property
    def may_stray(self) -> bool:
        """Whether it gives values that aren't what their type says."""
        return False

    @abstractmethod
    def fields(self, input: StoredFiles, declared: Fields) -> Fields:
        """Give the fields of its rows, under an AS clause if there is one."""

    def loaded_fields(self, fields: Fields) -> Fields:
        """Give the fields of a LOAD as the loader itself names them, before any AS clause."""
        return fields

    @abstractmethod
    def read(self, request: ReadRequest) -> Iterator[Any]:
        """Yield what `request.then` makes of each batch of rows, in order."""


class OutputFolder(Protocol):
    """Where a storer puts its files. None of them can be seen until all are whole."""

    #: The output's path, as the script spells it.
    path: str
    #: The ending of the codec that the job asks for, such as `.gz`, or else empty.
    compression: str
    #: What Hadoop would call the first file, such as `part-r-00000`.
    part: str

    def create(self, name: str, *, append: bool = False) -> AbstractContextManager[IO[bytes]]:
        """Open a new file, which is compressed if its name says so."""


class Storer(ABC):
    """Writes rows to files."""

    class_names: ClassVar[tuple[str, ...]] = ()

    @property
    def overwrites(self) -> bool:
        """Whether it may replace an existing folder."""
        return False

    @property
    def writes_names(self) -> bool:
        """Whether the fields' names end up in the output."""
        return True

    def stored_fields(self, fields: Fields) -> Fields:
        """Give the fields that a loader will find in the files' `.pig_schema`, if it writes one."""
        return None

    def check(self, fields: Fields) -> None:  # noqa: B027
        """Refuse a relation that it can't write."""

    def encoder(self, fields: Fields) -> Callable[[Bag], Any]:
        """Give the work on a batch of rows that any process can do."""
        return lambda rows: rows

    @abstractmethod
    def writing(
        self, folder: OutputFolder, fields: Fields
    ) -> AbstractContextManager[Callable[[Any], object]]:
        """Open the output, and give a function that writes one encoded batch."""
