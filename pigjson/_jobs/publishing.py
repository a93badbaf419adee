"""Makes the real files what an overlay says they are: wholly, or not at all."""

from __future__ import annotations

from collections import Counter

import attrs

from pigjson._errors import OutputError
from pigjson._jobs.overlay import Change, Content, Draft, Overlay
from pigjson._jobs.places import Places, Spot, is_under
from pigjson._sources.filesystems import File, RealPath
from pigjson._writers.atomic import Transaction, hidden_beside


def scratch_for(spot: Spot, overlay: Overlay, places: Places) -> File:
    """Give a new hidden path near a spot's place, which no change of the overlay's takes away."""
    if places.output_dir is not None:
        return hidden_beside(places.locate(places.output_dir).child(spot.name))
    above = overlay.above(overlay.key(spot.home, follows_link=False))
    return hidden_beside(overlay.changes[above[0]].spot.place if above else spot.place)


def where(file: File) -> RealPath:
    """Give the real path of a file, or of a link itself."""
    return Overlay().key(file, follows_link=False)


def publish(overlay: Overlay, places: Places, shown: list[File], keeps_drafts: bool) -> None:
    """Carry out an overlay's changes. `shown` are the places that the job has filled already.

    All that is new is first gathered beside its place. Only then is the old moved aside, and it is deleted
    last of all. With `keeps_drafts` the new is copied, and the overlay goes on pointing at the originals.
    """
    changes = {key: each for key, each in sorted(overlay.changes.items()) if not each.is_published}
    filled = {where(place) for place in shown}
    with Transaction() as transaction:
        gathered = _gather(changes, overlay, places, transaction, only_copies=keeps_drafts)
        for key, change in changes.items():
            place = change.spot.place
            if gathered.get(key) == place:
                continue
            if change.replaces or where(place) in filled:
                if place.exists():
                    transaction.set_aside(place, scratch_for(change.spot, overlay, places))
            elif key in gathered and place.exists():
                raise OutputError(f"{place.name} has appeared while the job ran, and is not replaced")
            if key in gathered:
                transaction.move(gathered[key], place)
            elif change.is_new_folder or change.has_parents:
                transaction.make_folder(place if change.is_new_folder else place.parent)
    for key, change in changes.items():
        content, place = change.content, change.spot.place
        if content and not keeps_drafts:
            if isinstance(content.root, Draft) and not (content.inner or content.is_copy):
                content.root.file = place
            content = Content(place)
        overlay.changes[key] = attrs.evolve(change, content=content, replaces=False, is_published=True)


def _gather(
    changes: dict[RealPath, Change],
    overlay: Overlay,
    places: Places,
    transaction: Transaction,
    only_copies: bool,
) -> dict[RealPath, File]:
    """Bring each change's content to where no other change disturbs it, and say where that is."""
    changed = Counter(where(change.spot.place) for change in changes.values())

    def changed_around(file: File) -> int:
        """Count the changes at a file and at the folders above it."""
        path = where(file)
        return sum(changed[place] for place in (*_folders_above(path), path))

    copies: dict[RealPath, File] = {}
    moves: dict[RealPath, File] = {}
    for key, change in changes.items():
        # A storer of the user's need not have written a file.
        if change.content and (source := change.content.file) and source.exists():
            is_going = bool(changed_around(source))
            is_movable = not change.content.is_copy and (is_going or isinstance(change.content.root, Draft))
            (moves if is_movable and not only_copies else copies)[key] = source

    gathered = {}
    for key, source in copies.items():
        gathered[key] = scratch_for(changes[key].spot, overlay, places)
        if places.output_dir is None and is_under(gathered[key].real_path, source.real_path):
            gathered[key] = hidden_beside(source)  # a copy of a copy may go inside the original
        transaction.copy(source, gathered[key])
    sources = set(map(where, moves.values()))
    # A file that has been moved out of a folder must leave before the folder does.
    for key, source in sorted(moves.items(), key=lambda move: -len(where(move[1]))):
        disturbing = changed_around(source)
        stays = not disturbing or (source == changes[key].spot.place and disturbing == 1)
        if stays and not sources.intersection(_folders_above(where(source))):
            gathered[key] = source
        else:
            gathered[key] = scratch_for(changes[key].spot, overlay, places)
            transaction.move(source, gathered[key])
    return gathered


def _folders_above(path: RealPath) -> list[RealPath]:
    return [path[:length] for length in range(len(path))]
