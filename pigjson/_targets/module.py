"""What every translation has, whichever engine it is for: its functions, the user's code, and `main`."""

from __future__ import annotations

import builtins
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import ClassVar

import attrs

from pigjson._errors import warn
from pigjson._plan.nodes import Load, Step
from pigjson._script.planning.actions import Action, Dump, Read, Refusal, Shell, Skip, Store
from pigjson._script.planning.script import Script
from pigjson._script.planning.starting import sample_arguments
from pigjson._script.planning.warnings import refused_in
from pigjson._script.syntax import tree
from pigjson._script.syntax.expansion import MacroCall, Statement
from pigjson._script.syntax.parameters import Argument
from pigjson._sources.urls import is_url
from pigjson._targets.commands import shell_code
from pigjson._targets.definitions import MacroUse
from pigjson._targets.formatting import Line, Translation, docstring, import_lines, indented, module_lines
from pigjson._targets.function import FunctionText
from pigjson._targets.outline import Body, Outline
from pigjson._targets.package import PACKAGE, Package
from pigjson._targets.text import Names, call, literal, long_string, string

# Names that the code uses without importing them.
_USED_NAMES = ("main", "job", "HERE", "str", "int", "float", "object", "tuple")
_USED_ERRORS = ("NotImplementedError", "ValueError")
# A function or a parameter with such a name gets an underscore. That is part of the signature of `main`.
_BUILT_IN_NAMES = frozenset(dir(builtins))


class ModulePrinter(ABC):
    """Writes a script as a module. A subclass writes the steps for one engine.

    Args:
        location: The file that the code is going to be. The user's files are then found from there. Or
            else the package that it is going to be in, which has what stands for those files.
    """

    #: The annotation of a relation.
    relation_type: ClassVar[str]
    #: See `import_lines`.
    imports: ClassVar[Sequence[Mapping[str, Iterable[str]]]]
    #: Further names that its code uses.
    reserved: ClassVar[tuple[str, ...]] = ()
    #: What `main` raises for a wrong argument.
    error_class: ClassVar[str] = "PigJsonError"

    def __init__(self, script: Script, location: str | Package | None) -> None:
        self.script, self.outline, self._location = script, Outline(script), location
        self.package = location if isinstance(location, Package) else None
        self.title = f"Translated from {os.path.basename(script.path)}."
        imported = [
            name.split()[-1] for section in self.imports for names in section.values() for name in names
        ]
        #: The names that no definition may have.
        self.taken_names = [*imported, *self.reserved, *_USED_NAMES, *_USED_ERRORS]
        self.names = Names([*self.taken_names, *([PACKAGE] if self.package else [])])
        self._main_arguments = {
            argument: self.names.new(
                f"{argument.name}_" if argument.name in _BUILT_IN_NAMES else argument.name
            )
            for argument in script.parameters.arguments.values()
            if argument.is_of_main
        }
        self._reads = {read.step: read for read in script.reads}
        self._aliases = set(map(self.alias, self.outline.steps))
        self._function_names = {body: self.names.new(self._name_for(body)) for body in self.outline.functions}
        self._macro_names = {name: [self.names.new(name)] for name in self._names_of_macros()}
        #: By a macro's name and the text of its function, that function's name.
        self._macro_functions: dict[tuple[str, str], str] = {}
        #: By the name of a macro's function, what it has been printed for.
        self.macro_uses: dict[str, MacroUse] = {}
        #: In a package, the full names of the user's modules, by what the code calls them.
        self.user_modules: dict[str, str] = {}
        #: Assignments at the top of the module.
        self.constants: list[Line] = []
        #: Functions that come before the constants, and those that come after them.
        self.helpers: list[list[Line]] = []
        self.definitions: list[list[Line]] = []
        self._uses_here = False
        self._quoted_in_functions: set[Statement] = set()

    @abstractmethod
    def declare(self) -> None:
        """Make the constants and definitions that the functions are going to use."""

    @abstractmethod
    def pin(self, input: Step, text: FunctionText) -> str | None:
        """Write an input with just the columns that it has in the script, in their order.

        None if it has only one.
        """

    @abstractmethod
    def is_chained(self, step: Step, user: Step) -> bool:
        """Whether a step that has an alias is written as part of its only user all the same."""

    @abstractmethod
    def step(self, step: Step, text: FunctionText) -> str:
        """Write a step. Those of its inputs that have no variable are written as part of it."""

    @abstractmethod
    def action(self, action: Action, relation: str, text: FunctionText) -> str:
        """Write an action. `relation` is the code for what it stores or dumps."""

    @abstractmethod
    def main(self, signature: list[str], body: list[Line]) -> list[Line]:
        """Write `main`, and the call of it."""

    def assigned_in_main(self, step: Step, text: FunctionText) -> None:  # noqa: B027
        """Add whatever has to follow when `main` has put a relation in a variable."""

    def before_shell(self, text: FunctionText) -> None:  # noqa: B027
        """Add whatever has to come before an `sh`, after which no relation in a variable is used again."""

    def statements_of(self, steps: list[Step]) -> list[Statement]:
        """List the statements to quote above the code for some steps."""
        return [self.script.statement_of(step) for step in steps]

    def details(self) -> list[str]:
        """Give the lines that follow the title in the module's docstring, once its code is written."""
        return []

    def translation(self) -> Translation:
        body = module_lines(self.blocks())
        return Translation([*docstring(self.title, self.details()), *import_lines(body, self.imports), *body])

    def blocks(self) -> list[list[Line]]:
        """Write each function and each constant of the module, in their order."""
        self.declare()
        texts = {body: self._output_function(body) for body in self.outline.functions}
        main = FunctionText(self.script, self.names.inside(), self._main_arguments)
        _MainPrinter(self, main, texts).write()
        start = self._start_of_main(main)
        signature = [self._parameter_of_main(argument, name) for argument, name in main.arguments.items()]
        self.main_arguments = main.arguments
        last = self.main(signature, [*self._refusals(), *start, *main.lines])

        here = [Line("HERE = Path(__file__).parent")] if self._uses_here else []
        return [*self.helpers, *([line] for line in [*here, *self.constants]), *self.definitions, last]

    def _start_of_main(self, main: FunctionText) -> list[Line]:
        """Work out the parameters that are made from others, and refuse new values for built-in ones."""
        parameters, lines = self.script.parameters, []
        built_in = [each for each in self._main_arguments if each.is_built_in]
        from_commands = [each for each in self._main_arguments if each.command]
        for argument in self._in_order_of_need([*from_commands, *main.arguments, *built_in]):
            name = main.argument(argument)
            if argument.command:
                value = shell_code("shell_output", argument.command, main)
                lines += within(f"if {name} is None:", [Line(f"{name} = {value}")])
            if argument.is_derived:
                value = main.value(argument.value or "", argument.is_number)
                lines += within(f"if {name} is None:", [Line(f"{name} = {value}")])
            if argument.is_built_in:
                value = parameters.filled(argument.marker)
                error = string(f"${argument.name} is built in; translate the script again to change it")
                lines += within(
                    f"if {name} != {value if argument.is_number else string(value)}:",
                    [Line(f"raise {self.error_class}({error})")],
                )
        return lines

    def _in_order_of_need(self, arguments: list[Argument]) -> list[Argument]:
        """List some arguments of `main`, each after those that its value is made from."""
        within_each = (reversed(self.script.parameters.arguments_in(each.marker)) for each in arguments)
        return list(dict.fromkeys(each for needed in within_each for each in needed if each.is_of_main))

    def _refusals(self) -> Iterator[Line]:
        """Stop `main` at its start for each command that has no translation, so that nothing is half done."""
        if self.script.options.skip_shell:
            return
        for place, text, _ in refused_in(self.script):
            where = f"{os.path.basename(place.source)}:{place.line}"
            message = f"{where}: {text}. Do its work some other way, and then delete this line."
            yield Line(f"raise {call('NotImplementedError', long_string(message))}", place)

    def file(self, path: str) -> str:
        """Write the path of a file of the user's, so that it is found from any working folder."""
        if self.package and (inside := self.package.stand_in(path)):
            return f"{PACKAGE} / {string(inside)}"
        if self.package and not is_url(path):
            warn(f"{self.script.name} needs {os.path.abspath(path)}, which is not part of the package")
        if os.path.isabs(path) or is_url(path):
            return string(path)
        if not isinstance(self._location, str):
            return string(os.path.abspath(path))
        self._uses_here = True
        relative = os.path.relpath(os.path.realpath(path), os.path.realpath(os.path.dirname(self._location)))
        return f"HERE / {string(PurePath(relative).as_posix())}"

    def path_options(self) -> dict[str, str | None]:
        """Write the options for a Job."""
        options = self.script.options
        mapped = ", ".join(f"{string(old)}: {self.file(new)}" for old, new in options.map_path.items())
        return {
            "map_path": f"{{{mapped}}}" if mapped else None,
            "output_dir": options.output_dir and string(options.output_dir),
            "overwrite": "True" if options.overwrite else None,
            "remove_inputs": "True" if options.remove_inputs else None,
        }

    def configuration_options(self) -> dict[str, str]:
        """Write the arguments of a Job that stand for the script's settings."""
        return {name: literal(value) for name, value in self.script.configuration.arguments().items()}

    def constant_name(self, alias: str) -> str:
        """Name the loader of a relation, without taking any relation's own name."""
        wanted = alias.upper()
        return self.names.new(f"{wanted}_LOADER" if wanted in self._aliases else wanted, "_LOADER")

    def alias(self, step: Step, calls: tuple[MacroCall, ...] = ()) -> str:
        """Give what the script, or the macro at hand, calls a relation."""
        aliases = [*step.origin.aliases, *([self._reads[step].alias] if isinstance(step, Load) else [])]
        for macro in calls[-1:]:
            for name, alias in macro.relations.items():
                if alias in aliases:
                    return name
        own = {
            outside: name
            for macro in self.script.statement_of(step).calls
            for name, outside in macro.own_aliases.items()
        }
        named = [own.get(alias, alias) for alias in aliases if alias.isidentifier()]
        return named[0] if named else "rows"

    def _name_for(self, body: Body) -> str:
        stored = {
            output.step: output.alias
            for output in reversed(self.script.outputs)
            if output.alias.isidentifier()
        }
        names = []
        for step in body.results:
            is_in_macro = bool(self.script.statement_of(step).calls)
            names.append(stored[step] if step in stored and not is_in_macro else self.alias(step))
        name = "_and_".join(names)
        return f"{name}_" if name in _BUILT_IN_NAMES else name

    def _names_of_macros(self) -> list[str]:
        statements = (self.script.statement_of(step) for step in self.outline.steps)
        return list(dict.fromkeys(macro.name for statement in statements for macro in statement.calls))

    def _output_function(self, body: Body) -> FunctionText:
        text = self._function_text(body)
        pins = {text.variables[input]: self.pin(input, text) for input in self.outline.used_whole(body)}
        if any(pins.values()):
            text.add_comment("These columns, in this order, whatever else is passed in.")
        for name, code in pins.items():
            if code:
                text.add(f"{name} = {code}")
        self._write_steps(body, text)
        self.definitions.append(self._definition(self._function_names[body], body, text))
        return text

    def _function_text(self, body: Body) -> FunctionText:
        hideable, main_arguments = list(self._function_names.values()), self._main_arguments
        if self._is_shared(body):
            hideable, main_arguments = [*hideable, *main_arguments.values()], {}
        names = self.names.inside(hideable)
        text = FunctionText(self.script, names, main_arguments, body.calls)
        text.variables = {input: names.new(self.alias(input, body.calls), "_rows") for input in body.inputs}
        text.inputs = list(text.variables.values())
        text.holders = {name: input for input, name in text.variables.items()}
        return text

    def _is_shared(self, body: Body) -> bool:
        """Whether other jobs may use a function too. It then depends as little as it can on this one."""
        return bool(self.package and body.calls)

    def _in_macros_order(self, body: Body) -> Body:
        """Order the inputs and the results as the macro does, and not as the script happens to make them."""
        positions = {argument.name: at for at, argument in enumerate(body.calls[-1].arguments)}

        def position(step: Step) -> int:
            return positions.get(self.alias(step, body.calls), len(positions))

        return attrs.evolve(
            body, inputs=sorted(body.inputs, key=position), results=sorted(body.results, key=position)
        )

    def _write_steps(self, body: Body, text: FunctionText) -> None:
        parts = self.outline.parts(body.steps, body.calls)
        own = {part for part in parts if not isinstance(part, Body)}
        unwritten = set(body.steps)
        #: By a step, the earlier ones that are written as part of it.
        chained: dict[Step, list[Step]] = {}
        for part in parts:
            if isinstance(part, Body):
                self._quote([part.calls[-1].statement], text)
                macro = self._in_macros_order(part) if self._is_shared(part) else part
                code, steps, results = self.macro_call(macro, text), macro.steps, macro.results
            else:
                steps, results, users = [*chained.pop(part, []), part], [part], self.outline.users[part]
                has_one_use = len(users) == 1 and users[0] in own and part not in body.results
                if has_one_use and (not part.origin.aliases or self.is_chained(part, users[0])):
                    chained.setdefault(users[0], []).extend(steps)
                    continue
                self._quote(self.statements_of(steps), text)
                code = self.step(part, text)
            if part is parts[-1] and results == body.results:
                text.add(f"return {code}")
                return
            unwritten.difference_update(steps)
            self._assign(results, code, body, text, unwritten)
        text.add(f"return {', '.join(text.variables[step] for step in body.results)}")

    def _quote(self, statements: list[Statement], text: FunctionText) -> None:
        self._quoted_in_functions.update(statements)
        text.quote(statements)

    def _assign(
        self, results: list[Step], code: str, body: Body, text: FunctionText, unwritten: set[Step]
    ) -> None:
        """As in the script, a name is used again once nothing needs the relation that had it."""
        for step in results:
            wanted = self.alias(step, body.calls)
            holder = text.holders.get(wanted)
            is_free = (
                holder and holder not in body.results and unwritten.isdisjoint(self.outline.users[holder])
            )
            text.variables[step] = (
                wanted if is_free else text.names.new(wanted, "_rows" if not holder else "")
            )
            text.holders[text.variables[step]] = step
        text.add(f"{', '.join(text.variables[step] for step in results)} = {code}")

    def macro_call(self, body: Body, caller: FunctionText) -> str:
        """Write a macro's call, and its function too unless an earlier use has given the same one."""
        macro, text = body.calls[-1], self._function_text(body)
        self._write_steps(body, text)
        key = macro.name, "\n".join(line.text for line in self._definition("", body, text))
        if key not in self._macro_functions:
            spare = self._macro_names[macro.name]
            self._macro_functions[key] = spare.pop() if spare else self.names.new(macro.name)
            self.definitions.append(self._definition(self._macro_functions[key], body, text))
            self.macro_uses[self._macro_functions[key]] = self._use_of_macro(body)
        return self.call_of(self._macro_functions[key], body, text, caller)

    def _use_of_macro(self, body: Body) -> MacroUse:
        macro = body.calls[-1]
        file = next(
            statement.place.source
            for statement in self.script.statements
            if isinstance(statement.syntax, tree.DefineMacro)
            and (statement.syntax.token.text, statement.namespace) == (macro.name, macro.statement.namespace)
        )
        results = tuple(self.alias(step, body.calls) for step in body.results)
        aliases = tuple(alias.text for alias in body.calls[0].statement.made_aliases)
        return MacroUse(Names(self.taken_names).new(macro.name), file, results, aliases)

    def call_of(self, name: str, body: Body, text: FunctionText, caller: FunctionText) -> str:
        """Write the call of a function that has been printed as `text`."""
        values = [
            f"{own}={caller.value(argument.marker, argument.is_number)}"
            for argument, own in text.arguments.items()
        ]
        return call(name, *(caller.variables[input] for input in body.inputs), *values)

    def function_name(self, body: Body) -> str:
        return self._function_names[body]

    def is_own_function(self, name: str) -> bool:
        """Whether a function is for the script's own statements."""
        return name == "main" or name in self._function_names.values()

    def is_quoted_in_a_function(self, statement: Statement) -> bool:
        return statement in self._quoted_in_functions

    def _definition(self, name: str, body: Body, text: FunctionText) -> list[Line]:
        parameters = [f"{input}: {self.relation_type}" for input in text.inputs]
        if text.arguments:
            write = self._annotated if self._is_shared(body) else self._parameter
            parameters += ["*", *(write(argument, own) for argument, own in text.arguments.items())]
        results = ", ".join(self.relation_type for _ in body.results)
        returns = results if len(body.results) == 1 else f"tuple[{results}]"
        return [Line(f"def {call(name, *parameters)} -> {returns}:"), *indented(text.lines)]

    def _annotated(self, argument: Argument, name: str) -> str:
        if not argument.is_number:
            return f"{name}: str"
        return f"{name}: {'float' if '.' in self.script.parameters.filled(argument.value or '') else 'int'}"

    def has_default(self, argument: Argument) -> bool:
        if argument.value is None or argument.is_of_macro or argument.is_derived:
            return False
        return not (self.package and argument in sample_arguments(self.script))

    def _parameter(self, argument: Argument, name: str) -> str:
        if not self.has_default(argument):
            return self._annotated(argument, name)
        value = self.script.parameters.filled(argument.marker)
        return f"{self._annotated(argument, name)} = {value if argument.is_number else string(value)}"

    def _parameter_of_main(self, argument: Argument, name: str) -> str:
        parameter = self._parameter(argument, name)
        return f"{parameter} | None = None" if argument.is_derived or argument.command else parameter


def within(header: str, body: list[Line]) -> list[Line]:
    """Put lines in a block, unless they are only comments."""
    if all(line.text.startswith("#") for line in body):
        return [*body, Line("pass")]
    return [Line(header), *indented(body)]


def main_lines(parameters: list[str], body: list[Line], command: list[str]) -> list[Line]:
    """Write `main`, and what calls it when the module is run as a command."""
    definition = [Line(f"def {call('main', *parameters)} -> None:"), *indented(body)]
    return [
        *definition,
        Line(""),
        Line(""),
        Line('if __name__ == "__main__":'),
        *indented(map(Line, command)),
    ]


class _MainPrinter:
    """Writes what the script does, in its order.

    Statements that have no code of their own are quoted here.
    """

    def __init__(
        self, module: ModulePrinter, text: FunctionText, functions: dict[Body, FunctionText]
    ) -> None:
        self._module, self._text, self._functions = module, text, functions
        self._makers = {step: body for body in functions for step in body.results}
        self._stores = [output.step for output in module.script.outputs]

    def write(self) -> None:
        script = self._module.script
        makers = set(map(script.statement_of, script.relations))
        for statement, actions in script.to_carry_out().items():
            if actions:
                self._text.quote([statement])
            elif not (statement.calls or self._module.is_quoted_in_a_function(statement)):
                if not (isinstance(statement.syntax, tree.DefineMacro) or self._belongs_to_macros(statement)):
                    self._text.quote([statement])
                if statement in makers and not self._is_loaded_later(statement):
                    self._text.add_comment("Not translated: no output uses it.")
            for action in actions:
                self._action(action)

    def _belongs_to_macros(self, statement: Statement) -> bool:
        """Whether a file of macros declares something for its own module, which each job needn't repeat."""
        script = self._module.script
        declares = statement.tokens[0].word in ("import", "register", "define")
        is_elsewhere = statement.place.source != script.path
        return bool(self._module.package and declares and is_elsewhere and not script.notes.get(statement))

    def _is_loaded_later(self, statement: Statement) -> bool:
        script = self._module.script
        reads = [action for action in script.statements[statement] if isinstance(action, Read)]
        return any(read.step in script.used_steps() for read in reads)

    def _action(self, action: Action) -> None:
        module, text = self._module, self._text
        if isinstance(action, Skip | Refusal):
            text.add_comment(f"Not translated: {action.why}.")
        elif isinstance(action, Shell):
            module.before_shell(text)
            text.add(shell_code("job.shell", action.text, text))
            text.variables.clear()
        elif isinstance(action, Read) and action.step:
            name = text.names.new(module.alias(action.step), "_rows")
            text.add(f"{name} = {module.action(action, '', text)}")
            text.variables[action.step] = name
            module.assigned_in_main(action.step, text)
        else:
            relation = self._relation(action.step) if isinstance(action, Store | Dump) else ""
            text.add(module.action(action, relation, text))

    def _relation(self, step: Step) -> str:
        """Call the functions that a relation comes from, and give its code."""
        text, needed, waiting = self._text, set[Body](), [step]
        while waiting:
            if (each := waiting.pop()) not in text.variables and self._makers[each] not in needed:
                needed.add(self._makers[each])
                waiting += self._makers[each].inputs
        for body in (body for body in self._functions if body in needed):
            code = self._module.call_of(self._module.function_name(body), body, self._functions[body], text)
            if (
                body.results == [step]
                and not self._module.outline.users[step]
                and self._stores.count(step) == 1
            ):
                return code
            text.variables |= {
                result: text.names.new(self._module.alias(result), "_rows") for result in body.results
            }
            text.add(f"{', '.join(text.variables[result] for result in body.results)} = {code}")
            for result in body.results:
                self._module.assigned_in_main(result, text)
        return text.variables[step]
