"""A key's context menu, and the menu that changes the pad's dimensions."""

from functools import partial

import numpy as np

from morphpose._animation.take import with_points
from morphpose._base.arrays import F64
from morphpose._base.names import unique_names
from morphpose._editor.modes.mode import ModeSwitcher
from morphpose._editor.modes.placing import Placing
from morphpose._editor.session import Session
from morphpose._editor.ui.controls import Button, Control, Menu, TextField
from morphpose.motion._mirror import mirror


def key_menu(switcher: ModeSwitcher, key: str, *, renaming: bool = False) -> Menu:
    session = switcher.session

    def items() -> list[Control]:
        if key not in session.space.names:
            return []
        return [
            TextField("Name", key, partial(_rename, switcher, key), "Name", takes_focus=renaming),
            Button("Duplicate", partial(_duplicate, switcher, key)),
            Button("Mirror", partial(_mirror, session, key)),
            Button("Reset", lambda: session.add_key(session.pad.site_of(key), session.model.rest, key)),
            Button("Delete", partial(delete_key, session, key), "Delete"),
        ]

    return Menu("key", items)


def delete_key(session: Session, key: str) -> None:
    session.space.remove(key)
    session.ui.say(f"Deleted {key}. Undo brings it back.")


def _rename(switcher: ModeSwitcher, key: str, name: str) -> None:
    switcher.session.space.rename(key, name)
    if switcher.mode.posed_key == key:
        switcher.mode.posed_key = switcher.session.selection.key = name


def _duplicate(switcher: ModeSwitcher, key: str) -> None:
    session = switcher.session
    name = unique_names([*session.space.names, key], "key")[-1]
    switcher.enter(Placing(switcher, session.cycle_of(key) or session.pose_of(key), name))


def _mirror(session: Session, key: str) -> None:
    if cycle := session.cycle_of(key):
        session.space.add(
            session.pad.site_of(key), mirror(session.model, cycle.source), key, phase=cycle.phase
        )
    else:
        session.set_key(key, session.pad.site_of(key), mirror(session.model, session.pose_of(key)))


def pad_choices(session: Session) -> list[Button]:
    kinds = ("A line", "The window", "The figure's own space")
    return [
        Button(f"{dims}D", partial(_set_dims, session, dims), active=dims == session.pad.dims, detail=detail)
        for dims, detail in enumerate(kinds, 1)
    ]


def _set_dims(session: Session, dims: int) -> None:
    """Change the pad's dimensions, converting keys and takes so that they keep their screen positions."""
    if dims == session.pad.dims:
        return
    old, new, state = session.pad.mapping, session.pad.mapping_for(np.empty((0, dims))), session.state

    def converted(points: F64) -> F64:
        return new.points(old.pixels(points))

    points = tuple(map(tuple, converted(session.pad.sites).tolist()))
    if len(set(points)) < len(points):
        raise ValueError(f"Two keys would fall on one point of a {dims}D pad. Move one sideways first.")

    takes = {name: with_points(take, converted) for name, take in session.takes.items()}
    if points or takes:
        session.space._store.assign(keys=state.keys.at_points(points), takes={**state.takes, **takes})
    session.pad.dims = dims
