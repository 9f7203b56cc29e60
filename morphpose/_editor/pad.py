"""The pad as the window shows it: where the keys' markers are, and which point the pointer is over."""

import math
from collections.abc import Sequence

import numpy as np

from morphpose._base.arrays import F64
from morphpose._editor.events import Pixel
from morphpose._editor.selection import Selection
from morphpose._editor.shapes import Box
from morphpose._editor.view3d.camera import EditorCamera
from morphpose._editor.view3d.pad_mappings import (
    FlatMapping,
    PadMapping,
    PadPlacement,
    ProjectedMapping,
    SpatialMapping,
)
from morphpose._spaces.easing import Easing
from morphpose._spaces.leading import leader_of
from morphpose._spaces.projection import PadProjection
from morphpose._spaces.space import PoseSpace

MARKER_HIT_RADIUS = 9  # pixels


class Pad:
    """The pad fills the window. Call `update` after changing the space, `size`, `dims` or `depth_offset`."""

    def __init__(self, space: PoseSpace, camera: EditorCamera, size: Pixel) -> None:
        self.space, self._camera = space, camera
        self.size = size  # of the window
        self.dims = 2  # the keys' dimensions; with no keys, those that the first key will get
        self.depth_offset = 0.0  # how far the cursor is behind a 3D pad's markers, in figure sizes
        self.covered: Sequence[Box] = ()  # the panels that markers must stay clear of
        self.leader: int | None = None  # the node that follows a 3D pad's cursor, if any
        self.mapping: PadMapping = FlatMapping.fitted_to(np.empty((0, 2)), size, None)
        self._update_inputs: tuple[object, ...] = ()
        self._marker_cache: tuple[object, F64] | None = None

    @property
    def sites(self) -> F64:
        return self.space.sites.reshape(-1, self.dims)

    def site_of(self, key: str) -> F64:
        return np.array(self.space.sites[self.space.names.index(key)])

    @property
    def markers(self) -> F64:
        """The pixel of each key's marker; shape (K, 2)."""
        inputs = self.mapping, self.space._state.keys.points, self.covered
        if not self._marker_cache or self._marker_cache[0] != inputs:
            self._marker_cache = inputs, self.mapping.markers(self.sites, self.covered)
        return self._marker_cache[1]

    def marker_of(self, key: str) -> Pixel:
        x, y = self.markers[self.space.names.index(key)].tolist()
        return x, y

    def key_at(self, pixel: Pixel, targets: F64 | None = None) -> str | None:
        """The key whose marker is under `pixel`. `targets` (K, 2) are pixels to test in place of markers."""
        distances = np.hypot(*((self.markers if targets is None else targets) - pixel).T)
        is_hit = distances.min(initial=np.inf) <= MARKER_HIT_RADIUS
        return self.space.names[distances.argmin()] if is_hit else None

    def update(self, *, may_refit: bool) -> None:
        """Without `may_refit`, a 1D or 2D pad keeps its scale, as it must during a drag or a recording."""
        state = self.space._state
        self.dims = self.space.sites.shape[1] if len(self.space) else 2 if self.dims > 3 else self.dims
        inputs = id(state), self.size, self.dims, self.depth_offset, may_refit
        if inputs != self._update_inputs[1:]:
            self._update_inputs = state, *inputs  # holding the state stops its id from being reused
            self.leader = leader_of(state)
            if may_refit or self.dims == 3 or self.dims != self.mapping.dims:
                self.mapping = self.mapping_for(self.sites)

    def mapping_for(self, sites: F64) -> PadMapping:
        """A mapping that shows `sites` (K, D). It keeps the current scale and position if they still fit."""
        if sites.shape[1] < 3:
            return FlatMapping.fitted_to(sites, self.size, self.mapping)
        if sites.shape[1] > 3:
            return ProjectedMapping(self.size, PadProjection(sites))
        is_free = (
            self.leader is None
        )  # a pad that leads a node is in world coordinates, wherever its keys are
        old = self.mapping.placement if isinstance(self.mapping, SpatialMapping) and is_free else None
        placement = PadPlacement.fitted_to(sites if is_free else sites[:0], self.space.model, old)
        return SpatialMapping(self._camera.viewport(self.size, None), placement, sites, self.depth_offset)


class Pointer:
    """The mouse or the finger. The *cursor* is the point of the pad that it selects."""

    def __init__(self, pad: Pad, selection: Selection) -> None:
        self._pad, self._selection = pad, selection
        self.pixel: Pixel = (pad.size[0] / 2, pad.size[1] / 2)
        self.on_pad = False  # True if it is in the window, and not over a control
        self.driven: F64 | None = None  # the point that a user's code gives in place of the pointer's
        self._easing_cache: tuple[F64, Easing] | None = None

    @property
    def is_active(self) -> bool:
        """Whether anything is moving the cursor."""
        return self.on_pad or self.driven is not None

    @property
    def cursor(self) -> F64:
        """The point of the pad under the pointer, or the selected key's site if the pointer is off it."""
        pad, selected = self._pad, self._selection.key
        if selected and not self.on_pad:  # as far out as the controls, a scheme may extrapolate wildly
            return pad.site_of(selected)
        key = pad.key_at(self.pixel)
        if key and math.dist(pad.mapping.pixels(pad.site_of(key)), pad.marker_of(key)) > 0.5:
            return pad.site_of(key)  # a marker that was moved clear of a panel still stands for its key
        return pad.mapping.points(self.pixel)

    @property
    def eased_cursor(self) -> F64:
        """The `driven` point; or else `cursor`, but slowing to a stop a little beyond the keys."""
        sites, mapping = self._pad.space.sites, self._pad.mapping
        if self.driven is not None and len(self.driven) == self._pad.dims:
            return self.driven
        cursor = self.cursor
        # With many dimensions, the pointer is on a surface that doesn't go far beyond the keys.
        if len(sites) < 2 or isinstance(mapping, ProjectedMapping):
            return cursor
        if not self._easing_cache or self._easing_cache[0] is not sites:
            self._easing_cache = sites, Easing(sites)
        return self._easing_cache[1](cursor)
