"""The state that all the editor's modes share."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from morphpose._animation.pose import Pose
from morphpose._animation.take import Take
from morphpose._base.arrays import F64
from morphpose._editor.blending import GuardedBlender
from morphpose._editor.clock import PlayClock
from morphpose._editor.events import Pixel
from morphpose._editor.pad import MARKER_HIT_RADIUS, Pad, Pointer
from morphpose._editor.selection import Selection
from morphpose._editor.ui.controls import Button
from morphpose._editor.ui.state import UiState
from morphpose._editor.view3d.camera import EditorCamera
from morphpose._editor.view3d.picking import first_visible_node
from morphpose._model.model import Model
from morphpose._spaces.cycles import Cycle
from morphpose._spaces.space import PoseSpace
from morphpose._spaces.state import State
from morphpose.motion._reach import reach


@dataclass
class Options:
    """The switches of one editor. They are not edits, so they are neither saved nor undone."""

    field: bool = False  # show the selected key's weight field
    thumbnails: bool = True
    count_in: bool = False  # the R key counts down before it records
    changes_all: bool = False  # posing one key changes the others in the same way

    def toggle_button(self, label: str, option: str, shortcut: str = "") -> Button:
        is_on: bool = getattr(self, option)
        return Button(label, lambda: setattr(self, option, not is_on), shortcut, is_on)


class Session:
    """The space that is being edited, and one object for each part of the editor's state."""

    def __init__(self, space: PoseSpace, size: Pixel) -> None:
        self.space = space
        self.model: Model = space.model  # as of the last `reconcile`
        self.selection = Selection(
            first_visible_node(self.model), is_shown=not self.model._asset.is_morphs_only
        )
        self.options = Options()
        self.clock = PlayClock()
        self.camera = EditorCamera(space)
        self.pad = Pad(space, self.camera, size)
        self.pointer = Pointer(self.pad, self.selection)
        self.blender = GuardedBlender(space)
        self.ui = UiState(self.clock)
        self.reconcile()

    @property
    def state(self) -> State:
        return self.space._state

    @property
    def has_ground(self) -> bool:
        """By default, the shadows of a 3D pad's markers and the steps of a gait get a floor."""
        chosen = self.state.display.ground
        return self.pad.dims == 3 or self.blender.is_gait if chosen is None else chosen

    def set_display(self, **members: Any) -> None:
        self.space._store.assign(display=self.state.display._replace(**members))

    @property
    def takes(self) -> dict[str, Take]:
        """The takes that have as many dimensions as the pad, and so can be played."""
        takes = self.state.takes
        return {name: take for name, take in takes.items() if take.points.shape[1] == self.pad.dims}

    @property
    def take(self) -> Take | None:
        """The selected take, if there is one and it can be played."""
        return self.takes.get(self.selection.take_name)

    @property
    def selected_take(self) -> Take:
        """As `take`, for the modes and menus that exist only while there is one. Assign to replace it."""
        return self.state.takes[self.selection.take_name]

    @selected_take.setter
    def selected_take(self, take: Take) -> None:
        self.space.takes[self.selection.take_name] = take

    def pose_of(self, key: str) -> Pose:
        return self.state.keys.poses[self.space.names.index(key)]

    def cycle_of(self, key: str) -> Cycle | None:
        """The key's clip and phase, or None if the key is a still pose."""
        return self.state.keys.cycles[self.space.names.index(key)]

    def led_to(self, point: F64, pose: Pose) -> tuple[F64, Pose]:
        """The site and the pose for a key at `point`.

        If the cursor leads a node, inverse kinematics pulls that node toward `point`, and the site is where
        the node ends up. Otherwise both are returned unchanged.
        """
        if (leader := self.pad.leader) is None:
            return point, pose
        pose = reach(self.model, pose, {leader: point})
        return self.model.positions(pose)[leader], pose

    def add_key(self, point: F64, content: Pose | Cycle, name: str | None) -> str:
        """Add a key, or replace the key called `name`, and return its name.

        If another key is already at `point`, the new key is shifted sideways.
        """
        if isinstance(content, Pose):
            point, content = self.led_to(point, content)
        keys, pixel = self.state.keys, self.pad.mapping.pixels(point)
        taken = {site for key, site in zip(keys.names, keys.points, strict=True) if key != name}
        step = 2 * MARKER_HIT_RADIUS * (1 if pixel[0] < self.pad.size[0] / 2 else -1)
        while tuple(point) in taken:
            pixel = np.add(pixel, (step, 0))
            point = self.pad.mapping.points(pixel)
        if isinstance(content, Cycle):
            return self.space.add(point, content.source, name, phase=content.phase)
        return self.space.add(point, content, name)

    def set_key(self, key: str, point: F64, pose: Pose) -> None:
        """Give a key a new pose, and move it to `point` unless another key is there.

        If the cursor leads a node, that node's position in `pose` replaces `point`.
        """
        keys, old_site = self.state.keys, self.pad.site_of(key)
        if self.pad.leader is not None:
            point = self.model.positions(pose)[self.pad.leader]
        site = old_site if tuple(point) in keys.points else point
        if pose != self.pose_of(key) or (site != old_site).any():
            self.space._store.assign(keys=keys.added(site, pose, key, self.cycle_of(key))[0])

    def restore(self, state: State) -> None:
        """Replace the space's whole state, as an edit that can be undone."""
        self.space._store.update(lambda _: state)

    def reconcile(self, *, may_refit: bool = True) -> None:
        """Update the pad and the selection to match the space, which undo or other code may have changed."""
        selection, model, names = self.selection, self.space.model, self.space.names
        if model is not self.model:
            node, nodes = self.model.rig.names[selection.node], model.rig.names
            selection.node = nodes.index(node) if node in nodes else first_visible_node(model)
            self.model = model
        self.pad.update(may_refit=may_refit)
        selection.key = selection.key if selection.key in names else next(iter(names), "")
        selection.take_name = selection.take_name if self.take else next(iter(self.takes), "")
