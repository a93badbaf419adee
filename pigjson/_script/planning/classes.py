"""Decides what a class that a script names is: one of ours, or code of the user's."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import attrs

from pigjson._errors import MissingExtraError, PlanError, UsageError
from pigjson._functions import BY_CLASS
from pigjson._plan.interfaces import Function, Loader, Storer, UserCode
from pigjson._plan.types import Fields
from pigjson._script.planning.databases import (
    HCAT_LOADER,
    HCAT_STORER,
    NEEDS_CATALOG,
    how_to_replace,
    is_for_a_database,
)
from pigjson._script.planning.java import JYTHON_FUNCTION, absent_jars, full_class_name, jython_arguments
from pigjson._script.planning.script import CodeKind, Script
from pigjson._script.planning.supplied import Definition, Supplied
from pigjson._script.syntax.parameters import as_marked
from pigjson._script.syntax.places import Message, Place, StatementError
from pigjson._script.syntax.tokens import Token
from pigjson._storages import STORAGES
from pigjson._storages.json import ELEPHANT_BIRD, JSON_LOADER
from pigjson._storages.sequence import SequenceFileLoader
from pigjson._usercode.functions import user_function
from pigjson._usercode.java.functions import JavaFunction
from pigjson._usercode.java.jvm import JavaUnavailable
from pigjson._usercode.java.loaders import JavaLoader
from pigjson._usercode.java.planning import java_code, overloaded
from pigjson._usercode.storages import UserLoader

NO_JAVA = "Java can't be started"
_CALLED_IN_JAVA = ("function", "loader")

STORAGE_CLASSES: dict[str, type[Loader | Storer]] = {
    name: each for each in STORAGES for name in each.class_names
}
_OURS: Mapping[CodeKind, set[str]] = {
    "function": set(BY_CLASS),
    "loader": {name for name, each in STORAGE_CLASSES.items() if issubclass(each, Loader)}
    | {JSON_LOADER, ELEPHANT_BIRD},
    "storer": {name for name, each in STORAGE_CLASSES.items() if issubclass(each, Storer)},
    "stream": set(),
}
#: By the name of a built-in class, which of its arguments are only data. The others may decide a schema.
_DATA_ARGUMENTS = {
    "PigStorage": {0},
    "CSVExcelStorage": {0},
    "MultiStorage": {0, 3},
    "Bloom": {0},
}
_TO_SUPPLY: Mapping[CodeKind, str] = {
    "function": "a function",
    "loader": "a function of the path that yields rows",
    "storer": "a function of the rows and the path",
    "stream": "a function from rows to rows",
}


class Named(NamedTuple):
    """A class as a script names it: by an alias from DEFINE, or else by the class itself."""

    name: str
    class_name: str
    arguments: tuple[str, ...] = ()

    @property
    def short_class(self) -> str:
        return self.class_name.rpartition(".")[2]


class Classes:
    def __init__(self, script: Script) -> None:
        self._script = script
        self.supplied = Supplied(script.options.udfs)
        self.defined: dict[str, Named] = {}
        #: By its alias, the error of each DEFINE that has one.
        self.unfinished: dict[str, Message] = {}
        #: Where Pig looks for a class that has no package. `udf.import.list` adds to it.
        self.packages = ["", "org.apache.pig.builtin."]
        #: What to say about each piece of code that hasn't been supplied.
        self.missing: dict[UserCode, Message] = {}
        self._codes: dict[tuple[Named, CodeKind], UserCode] = {}
        self._functions: dict[UserCode, Function] = {}
        #: For the code that is on the classpath, its class's full name and the arguments of its constructor.
        self.in_java: dict[UserCode, Named] = {}

    def named(self, name: str, arguments: tuple[str, ...] = ()) -> Named:
        if name in self.unfinished:
            raise StatementError(*self.unfinished[name])
        defined = self.defined.get(name, Named(name, name))
        return defined._replace(arguments=arguments or defined.arguments)

    def resolve(self, named: Named, kind: CodeKind, place: Place) -> str | UserCode:
        """Give the full name of our class, or else the user's code. The user's definition wins."""
        in_packages = (package + named.class_name for package in self.packages)
        ours = next((name for name in in_packages if name in _OURS[kind]), None)
        definition = self._definition(named, kind)
        if ours and not (definition and definition.replaces_ours) and not self._is_left_to_java(ours, named):
            self._build_in_arguments(ours, named)
            return ours
        # Two parameters may have one value now, and different ones later.
        key = named._replace(arguments=as_marked(named.arguments)), kind
        if key not in self._codes:
            if self._script.options.prefers_originals and kind == "function" and not ours:
                definition = self._original_or(definition, named)
            self._codes[key] = self._new_code(named, kind, definition, place)
        return self._codes[key]

    def is_supplied(self, named: Named) -> bool:
        """Whether the user has written a loader or a storer of this name."""
        return self._definition(named, "loader") is not None

    def _is_left_to_java(self, ours: str, named: Named) -> bool:
        """Whether it is Elephant Bird's loader with a converter that only its jar has, such as Thrift's."""
        if ours not in SequenceFileLoader.class_names:
            return False
        try:
            SequenceFileLoader(*named.arguments[:2])
        except UsageError:
            return self._on_the_classpath(named, "loader") is not None
        return False

    def _original_or(self, port: Definition | None, named: Named) -> Definition | None:
        """Give what a function would be without its port, unless it would then be missing."""
        with suppress(JavaUnavailable, MissingExtraError):  # that is reported once the class is missing
            if not self._on_the_classpath(named, "function"):
                return port
        return None

    def _build_in_arguments(self, class_name: str, named: Named) -> None:
        """Build in the parameters that shape the plan. A built-in class checks the others' values too."""
        parameters, data = self._script.parameters, _DATA_ARGUMENTS.get(_attribute_for(class_name), set())
        for position, marked in enumerate(as_marked(named.arguments)):
            if position not in data or parameters.lacking(marked):
                parameters.built_in(marked)

    def function(self, name: str, place: Place) -> tuple[Function, tuple[str, ...]]:
        """Give the function that a call means, and the arguments of its DEFINE that the call has to pass."""
        named = self.named(name)
        found = self.resolve(named, "function", place)
        if isinstance(found, str):
            self._script.defined_names.setdefault((BY_CLASS[found], named.arguments), named.name)
            return BY_CLASS[found], named.arguments
        if found not in self._functions:
            is_java = found in self.in_java
            self._functions[found] = self._java_function(found) if is_java else user_function(found)
        return self._functions[found], ()

    def _java_function(self, code: UserCode) -> Function:
        script, (_, class_name, arguments) = self._script, self.in_java[code]

        def choose(given: Fields) -> UserCode:
            assert script.java
            try:
                function = JavaFunction.chosen(script.java, class_name, arguments, given)
            except PlanError:
                # Its constructor was given `$NAME` for each parameter that has no value.
                for error in script.parameters.lacking("".join(as_marked(arguments))):
                    raise StatementError(*error) from None
                raise
            chosen = java_code(
                code.name, function, code.class_name if class_name == JYTHON_FUNCTION else class_name
            )
            script.code_kinds[chosen] = "function"
            script.overloaded[chosen] = code
            return chosen

        return overloaded(code.name, choose)

    def loader(self, code: UserCode) -> UserLoader:
        """Give the loader for code of the user's, in Python or in Java."""
        if code not in self.in_java:
            return UserLoader(code)
        script, (_, class_name, arguments) = self._script, self.in_java[code]
        assert script.java
        # They may decide its schema.
        given = tuple(map(script.parameters.built_in, as_marked(arguments)))
        loader = JavaLoader.of(script.java, class_name, given)
        script.code_kinds[loader.code] = "loader"
        return loader

    def _definition(self, named: Named, kind: CodeKind) -> Definition | None:
        spellings = [named.name, named.class_name, named.class_name.replace(".", "_").replace("$", "_")]
        # Many libraries have a JsonLoader, so that name alone doesn't mean Elephant Bird's.
        if kind != "stream" and named.class_name != ELEPHANT_BIRD:
            spellings.append(_attribute_for(named.class_name))
        return self.supplied.find(spellings)

    def _new_code(
        self, named: Named, kind: CodeKind, definition: Definition | None, place: Place
    ) -> UserCode:
        code = UserCode(_attribute_for(named.name), None, named.arguments, None, named.class_name)
        if definition:
            code = _as_defined(code, definition, place)
        self._script.code_kinds[code] = kind
        if definition is None:
            try:
                if in_java := self._on_the_classpath(named, kind):
                    self.in_java[code] = in_java
                else:
                    self.missing[code] = self._not_supplied(named, kind, place)
            except (JavaUnavailable, MissingExtraError) as error:
                # It is the same for every class, so it is said once.
                self.missing[code] = Message(Place(self._script.path), str(error), NO_JAVA)
        return code

    def _on_the_classpath(self, named: Named, kind: CodeKind) -> Named | None:
        if self._script.java is None or kind not in _CALLED_IN_JAVA:
            return None
        if class_name := full_class_name(self._script.java, named.class_name, self.packages):
            return named._replace(class_name=class_name)
        if kind == "function" and (arguments := jython_arguments(self._script, named.class_name)):
            return Named(named.name, JYTHON_FUNCTION, arguments)
        return None

    def _not_supplied(self, named: Named, kind: CodeKind, place: Place) -> Message:
        supply = f"supply {_attribute_for(named.name)}, {_TO_SUPPLY[kind]}, with --udfs FILE.py"
        if kind == "stream":
            operator = "MAPREDUCE" if named.class_name.startswith("'") else "STREAM"
            why = "runs only with --allow-shell; or" if named.class_name.startswith("`") else "is never run;"
            text, cause = f"{named.class_name} {why} {supply}", f"{operator} {named.class_name}"
            return Message(place, text + self._hint(named, kind), cause)
        if kind != "function" and named.short_class in (HCAT_LOADER, HCAT_STORER):
            text = f"{named.class_name} is carried out only by a Spark job (translate --to pyspark)"
            advice = f"elsewhere, {how_to_replace(named.short_class, kind)}, or {supply}"
            return Message(place, f"{text}; {advice}{self._hint(named, kind)}", NEEDS_CATALOG)
        if self._script.java is None:
            why = "is not built in"
        elif kind == "storer":
            why = "is not built in, and a Java storer is never called, since it may write to a live system"
        else:
            absent = ", ".join(absent_jars(self._script))
            why = "is neither built in nor on the classpath" + (
                f" (nothing is at {absent})" if absent else ""
            )
            supply = f"add its jar to --classpath, or {supply}"
        if kind != "function" and is_for_a_database(named.short_class):
            supply = f"{how_to_replace(named.short_class, kind)}, or {supply}"
        elif kind == "storer":
            supply += ", or point it at files with --replace"
        return Message(
            place, f"{named.class_name} {why}; {supply}{self._hint(named, kind)}", named.class_name
        )

    def _hint(self, named: Named, kind: CodeKind) -> str:
        if why := self.supplied.unreadable.get(named.class_name.rpartition(".")[0]):
            return f" ({why})"
        alike = sorted(
            name for name in _OURS[kind] if name.rpartition(".")[2].lower() == named.class_name.lower()
        )
        return f" (or did you mean {min(alike, key=len)}?)" if alike else ""


def classes_seen_in(
    tokens: Sequence[Token], defined: Container[str]
) -> Iterator[tuple[str, CodeKind, Place]]:
    """Yield what is sure to name a class in a statement that has no tree: an alias, or a package's class."""
    is_load = any(token.word == "load" for token in tokens)
    for end, token in enumerate(tokens):
        if token.word == "(" and end and tokens[end - 1].kind == "name" and tokens[0].word != "define":
            start = end - 1
            while start > 1 and tokens[start - 1].word == "." and tokens[start - 2].kind == "name":
                start -= 2
            name = "".join(part.text for part in tokens[start:end])
            if "." in name or name in defined:
                storage: CodeKind = "loader" if is_load else "storer"
                yield name, storage if tokens[start - 1].word == "using" else "function", tokens[start].place


def _attribute_for(class_name: str) -> str:
    """Give the name of a class without its package, or the class around it."""
    return class_name.rpartition(".")[2].rpartition("$")[2]


def _as_defined(code: UserCode, definition: Definition, place: Place) -> UserCode:
    try:
        schema = definition.schema()
    except UsageError as error:
        raise StatementError(place, str(error), "an @outputSchema that can't be read") from None
    return attrs.evolve(
        code,
        schema=schema,
        file=definition.file,
        attribute=definition.attribute,
        is_class=definition.is_class,
        language=definition.language,
    )
