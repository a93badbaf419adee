"""Turns a job's actions into operators, and lists them in the order in which they are to finish.

Each input is read once, and its rows are pushed to all that use them. So an operator may be offered rows
before it is ready: before a scalar that it needs is known, say. There, and only there, a buffer goes in.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import assert_never

from pigjson._engine import holding, operators, outputs
from pigjson._engine.expressions import ScalarCell
from pigjson._engine.grouping import Grouping
from pigjson._engine.joining import Joining
from pigjson._engine.operators import Operator
from pigjson._engine.outputs import Action
from pigjson._engine.row_steps import RowStep
from pigjson._engine.sorting import Arrivals
from pigjson._engine.spilling import Budget
from pigjson._plan import nodes
from pigjson._plan.interfaces import UserCode
from pigjson._plan.nodes import Step
from pigjson._plan.origins import Origin
from pigjson._plan.usage import usages
from pigjson._plan.walking import in_order, scalars_of, users_in

_NOTHING = -1


class Loading(Operator):
    """A LOAD. The runner reads it, since that may involve other processes."""

    def __init__(self, step: nodes.Load) -> None:
        super().__init__(step.origin)
        self.step = step


class Wiring:
    def __init__(self, actions: Sequence[Action], budget: Budget, arrivals: Arrivals) -> None:
        self.operators: list[Operator] = []
        self._budget, self._arrivals = budget, arrivals
        self._of_step: dict[Step, Operator] = {}
        self._scalars: dict[Step, ScalarCell] = {}
        #: Each operator's place in the list.
        self._places: dict[Operator, int] = {}
        #: The place at which each operator's first rows may come out.
        self._starts: dict[Operator, int] = {}
        #: For each relation that is used as a scalar, the place from which its value is known.
        self._scalar_places: dict[Step, int] = {}
        #: The place of the latest DUMP or DESCRIBE. The next one has to wait for it.
        self._last_print = _NOTHING
        #: The place from which the earlier STOREs and file commands can be seen.
        self._caught_up = _NOTHING
        #: How many file commands come before the action that is being wired.
        self._turn = first_turn(actions)
        #: Whether there have been STOREs or commands since that place, and STOREs that aren't in theirs.
        self._is_behind = self._has_staged = False

        results = [action.step for action in actions if not isinstance(action, outputs.Show)]
        steps = in_order(results)
        self._users, self._results = users_in(steps), dict.fromkeys(results)
        remaining = iter(steps)
        for action in actions:
            if isinstance(action, outputs.Store | outputs.Dump) and action.turn != self._turn:
                self._turn, self._is_behind = action.turn, True
            while not isinstance(action, outputs.Show) and action.step not in self._of_step:
                self._add_step(next(remaining))
            self._add_action(action)

    @cached_property
    def _usages(self) -> dict[Step, nodes.Usage]:
        """What is used of each step's rows. Only a JOIN asks."""
        return usages(list(self._results), keeps_items=True)

    def _append(self, operator: Operator, inputs: Sequence[Operator] = (), after: int = _NOTHING) -> Operator:
        """Add an operator that must get no row until the one at the place `after` has finished."""
        for port, input in enumerate(inputs):
            if self._starts[input] <= after:
                input = self._append(holding.Buffer(input.origin, self._budget, self._arrivals), [input])
            input.consumers.append((operator, port))
            operator.inputs.append(input)
            if not operator.is_blocking:  # a union gives the rows of one input after another
                after = max(after, self._places[input])
        self._places[operator] = place = len(self.operators)
        self._starts[operator] = (
            place if operator.is_blocking else min(map(self._starts.__getitem__, operator.inputs))
        )
        self.operators.append(operator)
        return operator

    def _catch_up(self, origin: Origin, shows_outputs: bool) -> int:
        """Make the earlier STOREs and commands visible, and give the place from which they are."""
        if self._is_behind or (shows_outputs and self._has_staged):
            self._caught_up = self._places[
                self._append(outputs.CatchingUp(origin, self._turn, shows_outputs))
            ]
            self._is_behind, self._has_staged = False, self._has_staged and not shows_outputs
        return self._caught_up

    def _scalar_place(self, relation: Step) -> int:
        if relation not in self._scalars:
            scalar = operators.Scalar(relation.origin)
            self._scalars[relation] = scalar.cell
            self._scalar_places[relation] = self._places[self._append(scalar, [self._of_step[relation]])]
        return self._scalar_places[relation]

    def _add_step(self, step: Step) -> None:
        after = max(map(self._scalar_place, scalars_of(step)), default=_NOTHING)
        readers = [each for value in step.expressions for each in value.functions if each.reads_files]
        is_users = _is_a_program(step) or any(function.code for function in readers)
        if readers or is_users:
            after = max(after, self._catch_up(step.origin, shows_outputs=is_users))
        inputs = [self._of_step[input] for input in step.inputs]
        if isinstance(step, RowStep) and isinstance(run := inputs[0], operators.Steps):
            is_only_user = len(self._users[step.input]) == 1 and step.input not in self._results
            if is_only_user and run.has_room and self._starts[run] > after:
                run.add(step)
                self._of_step[step] = run
                return
        self._of_step[step] = self._append(self._operator_for(step), inputs, after)

    def _operator_for(self, step: Step) -> Operator:
        scalars, budget, arrivals = self._scalars, self._budget, self._arrivals
        match step:
            case nodes.Load():
                return Loading(step)
            case nodes.Values():
                return operators.Constants(step)
            case nodes.Select() | nodes.Filter() | nodes.Assert() | nodes.Sample() | nodes.WithoutSchema():
                return operators.Steps(step, scalars)
            case nodes.Limit():
                return operators.Limiting(step, scalars)
            case nodes.Union():
                return operators.Passing(step.origin)
            case nodes.Rank(keys=()):
                return operators.Numbering(step.origin)
            case nodes.Rank():
                return holding.Ranking(step, scalars, budget, arrivals)
            case nodes.Order():
                return holding.Sorting(step, scalars, budget, arrivals)
            case nodes.Group() | nodes.Distinct() | nodes.Lowered():
                return Grouping(step, scalars, budget, arrivals)
            case nodes.Join():
                return Joining(step, self._usages[step], scalars, budget, arrivals)
            case nodes.Cross():
                return operators.Crossing(step, budget)
            case nodes.Stream():
                return holding.Streaming(step, budget, arrivals)
            case nodes.BagRows():
                raise AssertionError("the rows of a bag belong inside an expression")
        assert_never(step)

    def _add_action(self, action: Action) -> None:
        if isinstance(action, outputs.Show):
            line = action.text.encode(errors="replace") + b"\n"
            self._last_print = self._places[self._append(outputs.Printing(action.origin, line))]
            return
        rows = self._of_step[action.step]
        if isinstance(action, outputs.Collect):
            self._append(outputs.Collecting(action.origin), [rows])
        elif isinstance(action, outputs.Dump):
            lines = self._append(operators.Passing(action.origin, outputs.dump_lines), [rows])
            self._last_print = self._places[
                self._append(outputs.Printing(action.origin), [lines], self._last_print)
            ]
        elif isinstance(action.storer, UserCode):
            self._catch_up(action.origin, shows_outputs=True)
            self._append(outputs.StoringByUser(action, action.storer, self._budget, self._arrivals), [rows])
            self._is_behind = self._has_staged = True
        else:
            encoded = self._append(
                operators.Passing(action.origin, action.storer.encoder(action.step.fields)), [rows]
            )
            self._append(outputs.Storing(action, action.storer), [encoded])
            self._is_behind = self._has_staged = True


def first_turn(actions: Sequence[Action]) -> int | None:
    """Give the number of file commands that come before every output."""
    return next((each.turn for each in actions if isinstance(each, outputs.Store | outputs.Dump)), None)


def _is_a_program(step: Step) -> bool:
    return isinstance(step, nodes.Stream) or (isinstance(step, nodes.Load) and step.loader.is_users)
