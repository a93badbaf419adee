"""Lists what is there when some scripts have run, which is what `verify` has to check."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence

import attrs

from pigjson._plan.walking import in_order
from pigjson._script.planning.actions import Action, Dump, FileCommand, Refusal, Store
from pigjson._script.planning.products import Follower, Maker, Original
from pigjson._script.planning.script import Script
from pigjson._sources import globs


@attrs.frozen(eq=False)
class Lasting:
    """A DUMP, or a file or folder that the scripts leave."""

    script: Script
    #: The action that its data comes from. For a file that merges several outputs, the last of theirs.
    action: Store | Dump | FileCommand
    #: None for a DUMP.
    path: str | None
    #: Where it is instead, if a command's target turns out to be a folder that was there before.
    path_in_folder: str | None = None
    #: Whether all its records come from `action`.
    has_one_source: bool = True
    #: The command that wasn't carried out, though it may decide what is in this output.
    skipped_command: str | None = None

    @property
    def name(self) -> str:
        return f"DUMP {self.alias}" if self.path is None else self.path

    @property
    def alias(self) -> str:
        return "" if isinstance(self.action, FileCommand) else self.action.alias


def lasting_outputs(scripts: Sequence[Script]) -> list[Lasting]:
    """List the outputs in the order in which their data is made."""
    script_of = {action: script for script in scripts for action in script.actions}
    shell = _SkippedCommands(scripts)
    outputs = [
        Lasting(script, action, None, skipped_command=shell.before.get(action))
        for action, script in script_of.items()
        if isinstance(action, Dump)
    ]
    paths = _final_paths(scripts, are_folders=False)
    has_commands = any(isinstance(action, FileCommand) for action in script_of)
    paths_in_folders = _final_paths(scripts, are_folders=True) if has_commands else paths
    found: dict[tuple[str, str], list[Maker]] = defaultdict(list)
    for maker, own in paths.items():
        others = paths_in_folders[maker] if len(paths_in_folders[maker]) == len(own) else own
        for pair in zip(own, others, strict=True):
            found[pair].append(maker)

    covers = scripts[0].options.paths().covers
    for (path, path_in_folder), makers in found.items():
        is_only_a_folder_of_outputs = all(isinstance(maker, Original) for maker in makers) and any(
            other != path and covers(path, other) and isinstance(others[-1], Store)
            for (other, _), others in found.items()
        )
        if not is_only_a_folder_of_outputs:
            actions = [maker.action if isinstance(maker, Original) else maker for maker in makers]
            assert isinstance(actions[-1], Store | FileCommand)
            commands = (shell.deciding(action, path) for action in actions)
            skipped = next(filter(None, commands), None)
            script = script_of[actions[-1]]
            outputs.append(Lasting(script, actions[-1], path, path_in_folder, len(makers) == 1, skipped))
    order = {action: position for position, action in enumerate(script_of)}
    return sorted(outputs, key=lambda output: order[output.action])


def removed_stores(scripts: Sequence[Script]) -> Iterator[tuple[Script, str]]:
    """Yield the path of each STORE of which nothing is left."""
    left = _final_paths(scripts, are_folders=False)
    return ((script, path) for script in scripts for path, store in script.stores() if store not in left)


def _final_paths(scripts: Sequence[Script], are_folders: bool) -> dict[Maker, list[str]]:
    """Say where the data is in the end, if every unknown target of a command is a folder, or if none is."""
    follower = Follower(scripts[0].options.paths(), lambda path: are_folders)
    for script in scripts:
        for action in script.actions:
            follower.follow(action, script.parameters.filled)
    paths: dict[Maker, list[str]] = defaultdict(list)
    for product in follower.products.all:
        if product.path not in paths[product.store]:
            paths[product.store].append(product.path)
    return paths


class _SkippedCommands:
    """Knows which outputs depend on a command such as `sh`, which a check never runs.

    Nothing shows what a program writes, so all that comes after it in its script may depend on it. An output
    that is there before it does so if the command names it.
    """

    def __init__(self, scripts: Sequence[Script]) -> None:
        #: For an action, a command that may have made its inputs.
        self.before: dict[Action, str] = {}
        #: Each action, and each command as its text, in their order.
        self._order: list[Action | str] = []
        self._stored_at = {store: path for script in scripts for path, store in script.stores()}
        for script in scripts:
            self._follow(script)

    def _follow(self, script: Script) -> None:
        last = None
        for statement, actions in script.statements.items():
            for action in actions:
                if isinstance(action, Refusal) and action.may_change_data:
                    last = script.parameters.filled(" ".join(token.text for token in statement.tokens))
                    last = last.rstrip(" ;")
                    self._order.append(last)
                elif command := last or self._by_way_of_feeders(action, script):
                    self.before[action] = command
                self._order.append(action)

    def _by_way_of_feeders(self, action: Action, script: Script) -> str | None:
        if not isinstance(action, Store | Dump):
            return None
        steps = set(in_order([action.step]))
        stores = (store for load, feeders in script.feeders.items() if load in steps for store in feeders)
        return next(filter(None, map(self.deciding, stores)), None)

    def deciding(self, action: Action, *paths: str) -> str | None:
        """Give a command on which an action's output depends. `paths` are where it has been taken."""
        if action in self.before:
            return self.before[action]
        if isinstance(action, Store):
            paths = (*paths, self._stored_at[action])
        names = set(map(_last_plain_name, paths))
        later = (each for each in self._order[self._order.index(action) :] if isinstance(each, str))
        return next((command for command in later if any(name in command for name in names)), None)


def _last_plain_name(path: str) -> str:
    folder, name = posixpath.split(path.rstrip("/"))
    return _last_plain_name(folder) if globs.is_wild(name) else name
