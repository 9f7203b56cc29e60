"""The menu that edits the selected take as a whole, and chooses what a second pass drives."""

from collections.abc import Callable
from functools import partial

import numpy as np

from morphpose._animation.take import Take, rebuilt
from morphpose._base.arguments import check_name
from morphpose._base.labels import without_shared_start
from morphpose._base.messages import counted, listed
from morphpose._body.feet import stands_on_legs
from morphpose._editor.session import Session
from morphpose._editor.ui.controls import Button, Control, Menu, TextField, number_field
from morphpose._editor.ui.node_tree import node_buttons

SMOOTHING = 0.2  # the seconds of jitter that Smooth evens out
FASTER = 1.25


class TakeMenu:
    def __init__(
        self, session: Session, record_pass: Callable[[tuple[str, ...]], None], another: Button
    ) -> None:
        """`another` is the button that records another take."""
        self._session, self._record_pass, self._another = session, record_pass, another
        self._chosen_morphs: set[str] = set()

    @property
    def _name(self) -> str:
        return self._session.selection.take_name

    @property
    def _seconds(self) -> float:
        return self._session.clock.within(self._session.selected_take.duration)

    def items(self) -> list[Control]:
        session, take, edit, seconds = self._session, self._session.selected_take, self._edit, self._seconds
        now, first, last = take.times[0] + seconds, take.times[0], take.times[-1]
        trims = {"before": (now, last), "after": (first, now)}
        can_travel = take.travels or session.state.keys.has_clips or stands_on_legs(session.model._body)
        return [
            TextField("Name", self._name, self._rename, "Name"),
            *(
                Button(f"Trim off what comes {side}", partial(self._trim, *kept)).only_if(first < now < last)
                for side, kept in trims.items()
            ),
            Button("Smooth", lambda: edit(take.smooth(SMOOTHING), seconds)),
            Button("Faster", partial(self._retime, FASTER)),
            Button("Slower", partial(self._retime, 1 / FASTER)),
            number_field("Length", f"{take.duration:.2f}", self._set_length, "Length in seconds"),
            Button(
                "Loop", lambda: edit(rebuilt(take, loop=take.loop is None), 0), active=take.loop is not None
            ),
            *[Button("Travel over the ground", self._toggle_travel, active=take.travels)] * can_travel,
            Button("Record a second pass for", menu=Menu("parts", self._parts)).only_if(last > first),
            *(
                Button(f"Drop the pass for {listed(names, 2)}", partial(self._drop_pass, names))
                for _, names in take.layers
            ),
            self._another,
            Button("Delete the take", lambda: session.space.takes.pop(self._name)),
        ]

    def _parts(self) -> list[Button]:
        rig, record = self._session.model.rig, self._record_pass
        nodes = node_buttons(rig, self._session.selection.node, lambda node: record((rig.names[node],)))
        morphs = [
            Button("All the morphs", partial(record, tuple(rig.morph_groups))),
            Button(
                "Some of the morphs", menu=Menu("pass's morphs", self._morph_choices, self._record_chosen)
            ),
        ]
        return morphs[: len(rig.morph_groups)] + nodes

    def _morph_choices(self) -> list[Button]:
        """A toggle for each morph. A pass can move only those that differ between the keys."""
        groups, keys, chosen = (
            self._session.model.rig.morph_groups,
            self._session.state.keys,
            self._chosen_morphs,
        )
        extremes = [
            cycle.morph_extremes if cycle else pose.morphs
            for pose, cycle in zip(keys.poses, keys.cycles, strict=True)
        ]
        varies = np.ptp(np.vstack(extremes or [self._session.model.rest.morphs]), axis=0) > 0
        toggles = [
            Button(
                label,
                partial(chosen.symmetric_difference_update, [name]),
                active=name in chosen,
                keeps_menu=True,
            ).only_if(varies[list(members)].any())
            for (name, members), label in zip(groups.items(), without_shared_start(list(groups)), strict=True)
        ]
        return sorted(toggles, key=lambda toggle: not toggle.enabled)

    def _record_chosen(self) -> list[Control]:
        names = tuple(name for name in self._session.model.rig.morph_groups if name in self._chosen_morphs)
        title = f"Record {counted(len(names), 'morph')}" if names else "Choose the morphs below"
        return [Button(title, partial(self._record_pass, names)).only_if(names)]

    def _edit(self, take: Take, seconds: float) -> None:
        """Replace the take, and move the playback position to `seconds`."""
        clock = self._session.clock
        self._session.selected_take = take
        (clock.run_from if clock.is_running else clock.pause_at)(seconds)

    def _trim(self, start: float, end: float) -> None:
        self._edit(self._session.selected_take.trim(start, end), 0)

    def _drop_pass(self, names: tuple[str, ...]) -> None:
        take = self._session.selected_take
        layers = [layer for layer in take.layers if layer.nodes != names]
        self._edit(rebuilt(take, layers=layers), self._seconds)

    def _retime(self, speed: float) -> None:
        self._edit(self._session.selected_take.retime(speed), self._seconds / speed)

    def _set_length(self, seconds: float) -> None:
        duration = self._session.selected_take.duration
        if seconds <= 0 or not duration:
            raise ValueError("A take's length must be more than 0")
        self._retime(duration / seconds)

    def _toggle_travel(self) -> None:
        session, is_on = self._session, not self._session.selected_take.travels
        if is_on:
            session.space._pipeline.compiled(travels=True)  # raises now if nothing could carry the figure
            session.set_display(ground=True)
        self._edit(rebuilt(session.selected_take, travels=is_on), 0)
        session.camera.set_following(is_on)

    def _rename(self, name: str) -> None:
        session = self._session
        check_name(name, "take")
        if name != self._name and name in session.state.takes:
            raise ValueError(f"There is already a take named {name!r}")
        session.space.takes = {
            name if old == self._name else old: take for old, take in session.state.takes.items()
        }
        session.selection.take_name = name
