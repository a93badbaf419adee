"""Writes PySpark that needs nothing of pigjson's. Its comments say where it can differ from Pig."""

from __future__ import annotations

import textwrap

import attrs

from pigjson._plan import nodes
from pigjson._plan.interfaces import UserCode
from pigjson._plan.nodes import Load
from pigjson._schema.types import BagType, Scalar, TupleType, walk
from pigjson._script.planning.actions import Action, Dump, FileCommand, Read, Show, Store
from pigjson._script.planning.script import Script, code_in
from pigjson._script.syntax.parameters import as_marked
from pigjson._script.syntax.places import Message, Place, script_error
from pigjson._storages.json import JsonInput
from pigjson._targets.formatting import Line, indented
from pigjson._targets.function import Declaration, FunctionText
from pigjson._targets.module import main_lines
from pigjson._targets.package import Package
from pigjson._targets.python.user_code import declare_files, declare_stub
from pigjson._targets.spark.printing import tables
from pigjson._targets.spark.printing.casts import HELD_OTHERWISE
from pigjson._targets.spark.printing.columns import Frame
from pigjson._targets.spark.printing.copied import copies_of, with_their_needs
from pigjson._targets.spark.printing.dialects import PLAIN, PORTABLE
from pigjson._targets.spark.printing.module import SparkPrinter
from pigjson._targets.spark.printing.plain_files import PlainFiles
from pigjson._targets.spark.printing.target import Target
from pigjson._targets.spark.shapes import Shape, Struct, ddl, keys_shape, plain_shape, struct_of
from pigjson._targets.text import call, long_string, string
from pigjson._usercode.functions import result_of
from pigjson._usercode.jython.schemas import LIKE_ARGUMENTS
from pigjson.relations import CSVExcelStorage, MultiStorage, PigStorage

_DOCSTRING_WIDTH = 88
_BUILTINS_IN_HELPERS = (
    "OSError",
    "any",
    "bool",
    "dict",
    "enumerate",
    "isinstance",
    "len",
    "list",
    "map",
    "max",
    "range",
    "reversed",
    "vars",
    "zip",
)


class PlainPrinter(SparkPrinter):
    dialect = PLAIN
    error_class = "ValueError"
    reserved = (
        "spark",
        "parser",
        "given",
        "argparse",
        "runpy",
        "sys",
        "print",
        *with_their_needs(PORTABLE),
        "operator",
        *with_their_needs(tables.HELPERS),
        *_BUILTINS_IN_HELPERS,
    )
    imports = (
        {
            "": ["argparse", "operator", "re", "runpy", "sys"],
            "collections": ["Counter"],
            "collections.abc": ["Iterator"],
            "contextlib": ["contextmanager"],
            "functools": ["partial", "reduce"],
            "itertools": ["accumulate", "product"],
            "pathlib": ["Path"],
            "types": ["ModuleType", "SimpleNamespace"],
            "typing": ["Any"],
            "urllib.parse": ["unquote"],
        },
        {
            "pyspark.sql": ["Column", "DataFrame", "SparkSession", "Window", "functions as F"],
            "pyspark.sql.types": ["ArrayType", "MapType", "StringType", "StructType"],
        },
    )

    def __init__(self, script: Script, location: str | Package | None) -> None:
        super().__init__(script, location)
        self._files = PlainFiles(self)
        self._general: set[str] = set()

    def target(self, text: FunctionText) -> Target:
        return attrs.evolve(super().target(text), general=self._general)

    def details(self) -> list[str]:
        lines = ["In general, this job differs from Pig in these ways:", ""] if self._general else []
        for difference in sorted(self._general):
            lines += textwrap.wrap(f"- {difference}.", _DOCSTRING_WIDTH, subsequent_indent="  ")
        return lines

    def blocks(self) -> list[list[Line]]:
        blocks = super().blocks()
        if settings := self.script.configuration.arguments():
            what = ", ".join(f"{name}={value!r}" for name, value in settings.items())
            self.gaps[Place(self.script.path)] = f"the settings of this job ({what})"
        if self.gaps:
            errors = [
                Message(place, f"plain PySpark can't express {what}; rewrite it, or leave --plain out")
                for place, what in self.gaps.items()
            ]
            raise script_error(errors, f"{self.script.path} can't be written as plain PySpark")
        return blocks

    def declare(self) -> None:
        steps = [step for step in self.outline.steps if not isinstance(step, Load | nodes.Stream)]
        codes = list(dict.fromkeys(code for step in steps for code in code_in(step)))
        namespaces = declare_files(self, codes, "read_udfs")
        if set(namespaces.values()) - self.user_modules.keys():
            self.needs.add("read_udfs")
        self.declared = {code: self._declare_udf(code, namespaces) for code in codes}
        self._build_in_delimiters()

    def _declare_udf(self, code: UserCode, namespaces: dict[str, str]) -> Declaration:
        if code.is_java:
            return lambda text: self._without(f"the Java function {code.class_name}", text)
        if code.language:
            return lambda text: self._without(f"{code.class_name}, which is Python 2", text)
        if code.schema == LIKE_ARGUMENTS:
            return lambda text: self._without(f"the @outputSchemaFunction of {code.class_name}", text)
        function = (
            f"{namespaces[code.file]}.{code.attribute}" if code.file else declare_stub(self, code, code.name)
        )

        # `F.udf` needs a session to read its type, so it is written where it is used and not as a constant.
        def udf(text: FunctionText) -> str:
            made, arguments = function, text.class_arguments(code.arguments)
            if code.is_class:
                made = call(function, *arguments)
            elif code.arguments:
                made = call("partial", function, *arguments)
            return call("F.udf", made, string(ddl(plain_shape(result_of(code).type))))

        return udf

    def _without(self, what: str, text: FunctionText) -> str:
        assert text.place
        self.gaps.setdefault(text.place, what)
        return "None"

    def _build_in_delimiters(self) -> None:
        """Spark spells a delimiter differently from Pig, so it has to be known now."""
        loaders = [step.loader for step in self.outline.steps if isinstance(step, Load)]
        for storage in [*loaders, *(store.storer for _, store in self.script.stores())]:
            if isinstance(storage, PigStorage | CSVExcelStorage | MultiStorage):
                self.script.parameters.built_in(*as_marked([storage.delimiter]))

    def shape_of(self, load: Load) -> Shape:
        if keys := self.keys_of(load):
            return struct_of(load.fields or (), [keys_shape(keys)])
        return plain_shape(TupleType(load.fields or ()))

    def stream(self, step: nodes.Stream, frame: Frame, target: Target) -> Frame:
        return target.without("STREAM or MAPREDUCE", step.fields)

    def action(self, action: Action, relation: str, text: FunctionText) -> str:
        match action:
            case _ if tables.uses_table(action):
                return tables.table_code(action, relation, self.script, self.target(text), is_exact=False)
            case Read(step=Load() as load):
                _remark_on_types(load, self.target(text))
                self._check_order(load, text)
                return self._files.read(action, load, self.target(text))
            case Store():
                return self._files.write(action, Frame(relation, self.shapes[action.step]), self.target(text))
            case Dump():
                shape, target = self.shapes[action.step], self.target(text)
                if "map<" in ddl(shape):
                    target.differs("a map's entries are printed in the order in which they were read")
                if ddl(Scalar.BIGDECIMAL) in ddl(shape):
                    target.differs("a bigdecimal is printed without zeros at its end, so 1.50 is 1.5")
                is_packed = None if isinstance(shape, Struct) else "True"
                return call(target.helper("dump_rows"), relation, is_packed=is_packed)
            case Show():
                return call("print", long_string(action.text))
            case FileCommand():
                return self._files.command(action, self.target(text))
        raise AssertionError(f"{action} has no code")

    def _check_order(self, load: Load, text: FunctionText) -> None:
        """Spark reads the largest file first, so a sorted output that is loaded again is no longer sorted."""
        if not any(self._order.is_sorted(store.step) for store in self.script.feeders.get(load, ())):
            return
        if self._order.is_cut_or_numbered(load):
            self._without("a LIMIT or RANK of a sorted output that is loaded again, with no new ORDER", text)
        elif self._order.matters_for(load):
            self.target(text).differs("these rows lose the order in which they were stored")

    def main(self, signature: list[str], body: list[Line]) -> list[Line]:
        body = [*body, *self.releases()]
        if any(line.text and not line.text.startswith("#") for line in body):
            self.needs.add("pig_settings")
            body = [Line("with pig_settings(spark):"), *indented(body)]
        self.helpers += copies_of(self.needs)
        parameters = ["spark: SparkSession | None = None", *(["*", *signature] if signature else [])]
        start = Line("spark = spark or SparkSession.builder.getOrCreate()")
        return main_lines(parameters, [start, *body], self._command())

    def _command(self) -> list[str]:
        if not self.main_arguments:
            return ["main()"]
        values = {}
        for argument, name in self.main_arguments.items():
            default, key = self.script.parameters.filled(argument.value or ""), string(argument.name)
            value = f"given[{key}]"
            if self.has_default(argument):
                value = call("given.get", key, string(default))
            if argument.is_number:
                value = call("float" if "." in default else "int", value)
            values[name] = f"{value} if {key} in given else None" if argument.is_derived else value
        return [
            "parser = argparse.ArgumentParser()",
            'parser.add_argument("-p", "--param", action="append", default=[], metavar="NAME=VALUE")',
            'given = dict(pair.split("=", 1) for pair in parser.parse_args().param)',
            call("main", **values),
        ]


def _remark_on_types(load: Load, target: Target) -> None:
    """Say which of the types that a LOAD declares can make its rows differ from Pig's."""
    for _, field in walk(load.fields or ()):
        match field.type:
            case Scalar() if field.type in HELD_OTHERWISE:
                target.differs(HELD_OTHERWISE[field.type])
            case BagType([only]) if isinstance(load.loader, JsonInput) and not isinstance(only.type, Scalar):
                target.differs(f"each item of {field.name} has to be an object with the member {only.name}")
