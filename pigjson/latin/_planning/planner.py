"""Plans a script, statement by statement, and lists all that is in the way."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from lark import Token

from pigjson._errors import UsageError
from pigjson._schema.grammar import KEYWORDS
from pigjson._schema.types import Scalar
from pigjson.latin._planning import plan
from pigjson.latin._planning.commands import resolve_command
from pigjson.latin._planning.context import Broken, Context, Options
from pigjson.latin._planning.expressions import condition
from pigjson.latin._planning.hooks import Hooks
from pigjson.latin._planning.operators import Operators, without_hints
from pigjson.latin._planning.plan import Action, Assign, Call, LoadSite, Plan
from pigjson.latin._planning.storage import resolve_store
from pigjson.latin._syntax.parameters import Parameters
from pigjson.latin._syntax.parser import Node, offset_of, parse
from pigjson.latin._syntax.statements import Expander, Statement
from pigjson.latin._syntax.text import COMMENT, STRING, Refusal, Remark, read_script

_WORDS = re.compile(rf"{COMMENT}|{STRING}|(\w+)", re.DOTALL)
_MADE = re.compile(r"^(\w+)\s*=|(\w+)\s+(?:if|otherwise)\b", re.IGNORECASE)


def make_plan(path: str, options: Options) -> Plan:
    """What can't be translated is in the plan's `errors`."""
    script = read_script(path)
    result = Plan(path, Parameters(options.params))
    context = Context(result, options, Hooks(options.udfs), script)
    feeders: dict[str, list[LoadSite]] = {}
    for statement in Expander(result.parameters, result.errors).statements(script):
        if re.fullmatch(r"quit\s*;?", statement.text.text, re.IGNORECASE):
            break
        context.statement, known_sites = statement.text, len(result.sites)
        actions = _attempt(statement, context)
        result.steps.append(plan.Step(statement.text.as_written, statement.text.place(), actions or []))
        _trace_use(statement, actions, list(result.sites.values())[known_sites:], feeders)
    aliases = {
        site.alias
        for site in result.sites.values()
        if not site.load or getattr(site.load.loader, "name", "") == "JsonLoader"
    }
    for name in options.keys:
        if name.partition(".")[0] not in aliases or "." not in name:
            known = ", ".join(sorted(aliases)) or "none"
            raise UsageError(f"--key {name}: write ALIAS.FIELD=KEY; the aliases of JsonLoaders are {known}")
    return result


def _attempt(statement: Statement, context: Context) -> list[Action] | None:
    text = statement.text
    try:
        if statement.kind != "latin":
            return resolve_command(context) if statement.kind == "command" else []
        if re.match(r"define\s+\w+\s*`", text.text, re.IGNORECASE):
            return [plan.Skip("a program for STREAM is never run")]
        return list(_actions(parse(text.text, context.plan.parameters), context))
    except Refusal as refusal:
        context.plan.errors.append(Remark(text.place(refusal.offset), refusal.message))
    except RecursionError:
        context.plan.errors.append(Remark(text.place(), "the statement nests too deep; split it in two"))
    except Broken:
        pass
    # What uses these isn't blamed as well. A missing semicolon may have run several statements together.
    made = [
        *map("".join, _MADE.findall(text.text)),
        *re.findall(r"^\s*(\w+)\s*=[^=]", text.text, re.MULTILINE),
    ]
    context.relations.update(dict.fromkeys(made))
    return None


def _actions(tree: Node, context: Context) -> Iterator[Action]:
    operators = Operators(context)

    def assign(alias: Token, relation: plan.Relation) -> Assign:
        if alias.lower() in KEYWORDS:
            raise Refusal(offset_of(alias), f"{alias} is a keyword, so it can't be an alias")
        context.relations[str(alias)] = relation
        return Assign(str(alias), relation)

    match tree.data, without_hints(tree.children):
        case "assignment", [_, operator] if operator.data == "store":
            yield resolve_store(operator, operators.resolve(operator.children[0]), context)
        case "assignment", [None, operator]:
            raise Refusal(0, "this relation needs an alias")
        case "assignment", [alias, operator]:
            yield assign(alias, operators.resolve(operator, str(alias)))
        case "realias", [alias, other]:
            yield assign(alias, context.relation(str(other), offset_of(other)))
        case "define", [alias, function]:
            context.defined[str(alias)] = context.function(function)._replace(name=str(alias))
        case "assertion", [input, test, message]:
            scope = operators.scope(input)
            checked = plan.Assert(
                scope.input.fields,
                scope.input,
                condition(test, scope),
                context.text(message) if message else "",
            )
            if input.data != "alias":
                raise Refusal(offset_of(input), "ASSERT takes an alias")
            yield assign(input.children[0], checked)
        case "split", [input, *branches]:
            scope, tests = operators.scope(input), list[plan.Expression]()
            for branch in branches:
                alias, detail = branch.children
                tests.append(
                    condition(detail, scope)
                    if branch.data == "branch"
                    else _otherwise(tests, keeps_nulls=detail is not None)
                )
                yield assign(alias, plan.Filter(scope.input.fields, scope.input, tests[-1]))


def _otherwise(tests: list[plan.Expression], keeps_nulls: bool) -> plan.Expression:
    taken = Call(Scalar.BOOLEAN, "or_", tuple(tests)) if len(tests) > 1 else tests[0]
    left = Call(Scalar.BOOLEAN, "not_", (taken,))
    return (
        Call(Scalar.BOOLEAN, "or_", (left, plan.IsNull(Scalar.BOOLEAN, taken, False)))
        if keeps_nulls
        else left
    )


def _trace_use(
    statement: Statement,
    actions: list[Action] | None,
    new: list[LoadSite],
    feeders: dict[str, list[LoadSite]],
) -> None:
    """Marks the LOADs that reach a STORE or DUMP. For a statement that was refused, its words have to do."""
    text = statement.text.text
    if actions is None:
        words, made = _WORDS.findall(text), list(map("".join, _MADE.findall(text)))
        words = list((Counter(words) - Counter(made)).elements())
        sites = [*new, *(site for word in set(words) for site in feeders.get(word, ()))]
        feeders.update({alias: list({site.place: site for site in sites}.values()) for alias in made})
        used = sites if {"store", "dump"} & {word.lower() for word in words} else []
    else:
        known = {site.load: site for sites in (new, *feeders.values()) for site in sites}
        used = []
        for action in actions:
            sites = [known[part] for part in plan.walk(action) if part in known]
            if isinstance(action, Assign):
                feeders[action.alias] = sites
            else:
                used += sites
    for site in used:
        site.is_used = True
