"""A space's takes: editing them like a dict, and checking that they fit its pad."""

from collections.abc import Iterator, Mapping, MutableMapping
from dataclasses import replace

from morphpose._animation.take import Take
from morphpose._base.arguments import check_name
from morphpose._base.errors import warn
from morphpose._base.messages import listed, unknown
from morphpose._spaces.state import State
from morphpose._spaces.store import Store


class LiveTakes(MutableMapping[str, Take]):
    """A live view of a space's takes, through which a change is an edit like any other."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def __getitem__(self, name: str) -> Take:
        takes = self._store.state.takes
        _check_known(name, takes)
        return takes[name]

    def __setitem__(self, name: str, take: Take) -> None:
        self._store.update(lambda state: with_takes(state, {**state.takes, name: take}))

    def __delitem__(self, name: str) -> None:
        def without(state: State) -> State:
            _check_known(name, state.takes)
            return replace(state, takes={other: take for other, take in state.takes.items() if other != name})

        self._store.update(without)

    def __contains__(self, name: object) -> bool:
        return name in self._store.state.takes

    def __iter__(self) -> Iterator[str]:
        return iter(self._store.state.takes)

    def __len__(self) -> int:
        return len(self._store.state.takes)

    def __repr__(self) -> str:
        return repr(dict(self._store.state.takes))


def with_takes(state: State, takes: Mapping[str, Take]) -> State:
    """`state` with these takes in place of its own. Those that are new are checked."""
    for name, take in takes.items():
        check_name(name, "take")
        if not isinstance(take, Take):
            raise TypeError(f"take {name!r} must be a Take, not {type(take).__name__}")
        if take is not state.takes.get(name):
            check_fit(take, state)
    return replace(state, takes=takes)


def check_fit(take: Take, state: State) -> None:
    if misfit := _misfit(take, state):
        raise ValueError(f"the take {misfit}")


def warn_of_unfit_takes(state: State) -> None:
    """Warn of takes that were added before the first key, and don't fit the pad that it set."""
    for name, take in state.takes.items():
        if misfit := _misfit(take, state):
            warn(f"take {name!r} {misfit}, so it can't be played")


def _misfit(take: Take, state: State) -> str:
    """Why the take can't be played in this state, as the end of a sentence; or "" if it can."""
    dims, pad, rig = take.points.shape[1], state.keys.sites.shape[1], state.model.rig
    if gone := sorted(
        {name for layer in take.layers for name in layer.nodes} - {*rig.names, *rig.morph_names}
    ):
        return f"has a second pass for {listed(gone)}, which the model lacks"
    return f"is {dims}D, but the keys are on a {pad}D pad" if state.keys.names and dims != pad else ""


def _check_known(name: str, takes: Mapping[str, Take]) -> None:
    if name not in takes:
        raise KeyError(unknown("take", str(name), takes))
