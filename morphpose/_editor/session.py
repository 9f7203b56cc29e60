"""What all the modes share: the space, the selection, the pointer, the settings and the message."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from morphpose._animation.pose import Pose
from morphpose._animation.take import Take
from morphpose._base.arrays import F64
from morphpose._editor.blending import GuardedBlender
from morphpose._editor.clock import PlayClock
from morphpose._editor.events import Pixel
from morphpose._editor.jobs import Job
from morphpose._editor.shapes import Box
from morphpose._editor.ui.controls import Button, Menu
from morphpose._editor.view3d.camera import EditorCamera
from morphpose._editor.view3d.pads import FlatMapping, PadMapping, PadPlacement, SpatialMapping
from morphpose._editor.view3d.picking import sample_points, surface_fractions
from morphpose._geometry.model import Model
from morphpose._rendering.settings import Shading
from morphpose._spaces.cycles import Cycle
from morphpose._spaces.easing import Easing
from morphpose._spaces.leading import leader_of
from morphpose._spaces.space import PoseSpace
from morphpose._spaces.state import State
from morphpose.motion._reach import reach

MARKER_REACH = 9  # pixels from a marker's centre that count as on it
MESSAGE_SECONDS = 5
ERROR_SECONDS = 12
MOST_DIMS = 3


class Message(NamedTuple):
    text: str
    is_error: bool = False
    ends: float = 0.0
    answers: Sequence[Button] = ()


@dataclass
class Options:
    field: bool = False
    ground: bool = False
    bones: bool = False
    thumbnails: bool = True
    count_in: bool = False


class Session:
    pad: PadMapping

    def __init__(self, space: PoseSpace, size: Pixel) -> None:
        self.space, self.size = space, size
        self.model: Model = space.model  # as of the last `reconcile`
        self.history = space._store.history
        self.camera = EditorCamera(space)
        self.blender = GuardedBlender(space)
        self.clock = PlayClock()
        self.job: Job | None = None

        self.pointer: Pixel = (size[0] / 2, size[1] / 2)
        self.on_pad = False  # the pointer is in the window, and not on a control
        self.push = 0.0  # how far the cursor is behind a 3D pad's markers
        self.covered: Sequence[Box] = ()  # by controls

        self.key = ""  # the key that is being posed, or was last pointed at
        self.shares, self.outline = surface_fractions(self.model), sample_points(self.model)
        self.node = self._first_visible_node
        self.leader: int | None = None  # the node that a 3D pad's cursor leads
        self.take_name = ""
        self.clip_name, self.clip_seconds = "", 0.0  # where the model's clips were left
        self.dims = 2  # of the pad; until there is a key, it is only a wish

        self.shading: Shading = "smooth"
        self.options = Options()
        self.menu: tuple[Menu, Box] | None = None  # with what it hangs from
        self.searches: dict[str, str] = {}
        self.message = Message("")
        self._marked: tuple[object, F64] | None = None
        self._easing: tuple[F64, Easing] | None = None
        self._fitted: tuple[object, ...] = ()
        self.pad = FlatMapping.fitted_to(np.empty((0, 2)), size, None)
        self.reconcile()

    @property
    def state(self) -> State:
        return self.space._state

    @property
    def sites(self) -> F64:
        return self.space.sites.reshape(-1, self.dims)

    @property
    def takes(self) -> dict[str, Take]:
        return {name: take for name, take in self.state.takes.items() if take.points.shape[1] == self.dims}

    @property
    def take(self) -> Take | None:
        return self.takes.get(self.take_name)

    @property
    def cursor(self) -> F64:
        """The point of the pad that is under the pointer."""
        if self.key and not self.on_pad:  # so far out, on a button, a scheme may extrapolate wildly
            return self.site_of(self.key)
        key = self.key_at(self.pointer)
        is_displaced = key and math.dist(self.pad.pixels(self.site_of(key)), self.marker_of(key)) > 0.5
        return self.site_of(key) if key and is_displaced else self.pad.points(self.pointer)

    @property
    def eased_cursor(self) -> F64:
        """As `cursor`, but it comes to a stop a little beyond the keys."""
        sites = self.space.sites
        if len(sites) < 2:
            return self.cursor
        if not self._easing or self._easing[0] is not sites:
            self._easing = sites, Easing(sites)
        return self._easing[1](self.cursor)

    @property
    def markers(self) -> F64:
        inputs = self.pad, self.state.keys.points, self.covered
        if not self._marked or self._marked[0] != inputs:
            self._marked = inputs, self.pad.markers(self.sites, self.covered)
        return self._marked[1]

    def marker_of(self, key: str) -> Pixel:
        x, y = self.markers[self.space.names.index(key)].tolist()
        return x, y

    def site_of(self, key: str) -> F64:
        return np.array(self.space.sites[self.space.names.index(key)])

    def pose_of(self, key: str) -> Pose:
        return self.state.keys.poses[self.space.names.index(key)]

    def cycle_of(self, key: str) -> Cycle | None:
        return self.state.keys.cycles[self.space.names.index(key)]

    def key_at(self, pixel: Pixel, marks: F64 | None = None) -> str | None:
        """The key whose marker is there, or whose pixel among `marks`."""
        distances = np.hypot(*((self.markers if marks is None else marks) - pixel).T)
        return self.space.names[distances.argmin()] if distances.min(initial=np.inf) <= MARKER_REACH else None

    def say(self, text: str, *answers: Button, error: bool = False) -> None:
        """A message with answers stays until one is given, or another message comes."""
        seconds = np.inf if answers else ERROR_SECONDS if error else MESSAGE_SECONDS
        self.message = Message(text, error, self.clock.now + seconds, answers)

    def switch(self, label: str, name: str, shortcut: str = "") -> Button:
        """The button for one of `options`."""
        is_on: bool = getattr(self.options, name)
        return Button(label, lambda: setattr(self.options, name, not is_on), shortcut, is_on)

    def start_job(self, job: Callable[[], Job]) -> None:
        if self.job:
            raise ValueError(f"{self.job.title} isn't over yet")
        self.job = job()

    def led_to(self, point: F64, pose: Pose) -> tuple[F64, Pose]:
        """A key's site and pose. Where the cursor leads a node, that reaches for the point."""
        if self.leader is None:
            return point, pose
        pose = reach(self.model, pose, {self.leader: point})
        return self.model.positions(pose)[self.leader], pose

    def add_key(self, point: F64, held: Pose | Cycle, name: str | None) -> str:
        """It replaces no key but that of its `name`. If another is at `point`, it goes beside that."""
        if isinstance(held, Pose):
            point, held = self.led_to(point, held)
        keys, pixel = self.state.keys, self.pad.pixels(point)
        taken = {own for key, own in zip(keys.names, keys.points, strict=True) if key != name}
        step = 2 * MARKER_REACH if pixel[0] < self.size[0] / 2 else -2 * MARKER_REACH
        while tuple(point) in taken:
            pixel = np.add(pixel, (step, 0))
            point = self.pad.points(pixel)
        if isinstance(held, Cycle):
            return self.space.add(point, held.clip, name, phase=held.phase)
        return self.space.add(point, held, name)

    def set_key(self, key: str, point: F64, pose: Pose) -> None:
        """It stays where it is if another key is at `point`. Where the cursor leads a node, it is there."""
        keys = self.state.keys
        if self.leader is not None:
            point = self.model.positions(pose)[self.leader]
        site = self.site_of(key) if tuple(point) in keys.points else point
        if pose != self.pose_of(key) or (site != self.site_of(key)).any():
            self.space._store.assign(keys=keys.added(site, pose, key, self.cycle_of(key))[0])

    def reconcile(self, *, may_refit: bool = True) -> None:
        """Catch up with the space, which undo or other code may have changed."""
        check_dims(self.space)
        if self.space.model is not self.model:
            self._adopt_model(self.space.model)
        names = self.space.names
        self.dims = self.space.sites.shape[1] if names else self.dims
        self.key = self.key if self.key in names else next(iter(names), "")
        self.take_name = self.take_name if self.take else next(iter(self.takes), "")
        inputs = id(self.state), self.size, self.dims, self.push, may_refit
        if inputs != self._fitted[1:]:
            self._fitted, self.leader = (self.state, *inputs), leader_of(self.state)
            self.options.ground |= self.dims == MOST_DIMS != self.pad.dims
            if may_refit or self.dims == MOST_DIMS:
                self.pad = self.pad_for(self.sites)

    def pad_for(self, sites: F64) -> PadMapping:
        if sites.shape[1] < MOST_DIMS:
            return FlatMapping.fitted_to(sites, self.size, self.pad)
        viewport = self.camera.viewport(self.size, None)
        old = self.pad.placement if isinstance(self.pad, SpatialMapping) and self.leader is None else None
        placement = PadPlacement.fitted_to(
            sites if self.leader is None else sites[:0], self.model, self.outline, old
        )
        return SpatialMapping(viewport, placement, sites, self.push)

    def _adopt_model(self, model: Model) -> None:
        """Keep the selected node, by name, if the new model still has it."""
        selected, nodes = self.model.rig.names[self.node], model.rig.names
        self.model, self.shares, self.outline = model, surface_fractions(model), sample_points(model)
        self.node = nodes.index(selected) if selected in nodes else self._first_visible_node

    @property
    def _first_visible_node(self) -> int:
        """The node nearest the root that has enough of the surface for its highlight to be seen."""
        return int((self.shares >= self.shares.mean()).argmax())

    def restore(self, state: State) -> None:
        self.space._store.update(lambda _: state)


def check_dims(space: PoseSpace) -> None:
    if (dimensions := space.sites.shape[1]) > MOST_DIMS:
        raise ValueError(
            f"the editor's pad is 1D, 2D or 3D, but this space's keys are {dimensions}D; "
            "play it with morphpose.record(model, space.animate(take), path)"
        )
