"""Key poses pinned to the points of a pad.

What only clips as keys, pins, takes and fitting need is imported on first use, to start scripts quickly.
"""

from __future__ import annotations

from collections.abc import Mapping, MutableMapping
from dataclasses import replace
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike

from morphpose._animation.blend import RotationMethod, check_rotation
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose, check_pose
from morphpose._animation.rig import Nodes, one_or_more
from morphpose._animation.sampler import KeyedPad
from morphpose._animation.take import Take
from morphpose._base.arguments import check_choice, check_flag, check_name
from morphpose._base.arrays import F64, finite, finite_number
from morphpose._base.display import Previewed
from morphpose._base.messages import counted, listed
from morphpose._geometry.camera import Camera, check_camera
from morphpose._model.model import Model, check_model
from morphpose._spaces.clips import Clips
from morphpose._spaces.keys import Keys
from morphpose._spaces.morph_range import MorphRange, OpenRange, checked_range
from morphpose._spaces.pipeline import Pipeline
from morphpose._spaces.state import State
from morphpose._spaces.store import Store
from morphpose._spaces.takes import LiveTakes, check_fit, warn_of_unfit_takes, with_takes
from morphpose.schemes._catalog import label, resolve
from morphpose.schemes._pad import Scheme

Layout = Literal["fitted", "neutral"]


class PoseSpace(Previewed):
    """Key poses or clips of a model, pinned to the points of a pad.

    Call a space to blend its K keys. The pad may have any dimension D, and the scheme is fitted on first use
    after an edit. Unlike models, poses and clips, a space is mutable. Any number of threads may evaluate and
    edit it at once. Its length is its number of keys.

    Parameters
    ----------
    model : Model
        What the keys pose.
    scheme : str or callable
        What gives the keys their weights. See `morphpose.schemes`.
    rotation : str or callable
        How rotations blend: "matrix", "nlerp", "geodesic" or a method of your own. See `blend`.

    Examples
    --------
    >>> import morphpose as mp
    >>> model = mp.Model.from_arrays([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)])
    >>> space = mp.PoseSpace(model)
    >>> space.add((0, 0), model.rest, name="low")
    'low'
    >>> space.add((1, 0), model.rest.translate("root", y=4), name="high")
    'high'
    >>> space((0.25, 0)).translation.round(3).tolist()
    [[0.0, 1.0, 0.0]]
    """

    _store: Store

    def __init__(
        self, model: Model, scheme: str | Scheme = "heightfield", rotation: RotationMethod = "matrix"
    ) -> None:
        check_model(model)
        check_rotation(rotation)
        self._store = Store(Pipeline(State(model, Keys(), {}, resolve(scheme), rotation, None)))

    @classmethod
    def from_clips(
        cls,
        model: Model,
        clips: Clips,
        *,
        keys: int = 12,
        dims: int = 2,
        scheme: str | Scheme = "heightfield",
        rotation: RotationMethod = "matrix",
        layout: Layout = "fitted",
        in_place: bool = True,
        refine: bool = True,
        seed: int = 0,
    ) -> Self:
        """Fit a pad that replays some clips.

        Keys with like poses lie near each other, and each clip gets a take with its name and time axis.

        Parameters
        ----------
        model : Model
            What the clips pose.
        clips : Clip, str, iterable or mapping
            A clip, several, names of the model's own, or a mapping from names to clips.
        keys : int
            How many keys to choose.
        dims : int
            The pad's dimension. Its widest axis runs from -1 to 1.
        scheme, rotation : str or callable
            As for a new `PoseSpace`.
        layout : {"fitted", "neutral"}
            "fitted" tunes the sites for `scheme`. "neutral" gives true frames, at sites that are the same for
            every scheme.
        in_place : bool
            Leave out travel and heading, as `motion.in_place` does. The space then does the same to whatever
            it tracks or locates.
        refine : bool
            Let the keys of a fitted layout become whatever poses replay the clips best. With False, each is a
            true frame.
        seed : int
            The same seed gives the same space.

        Returns
        -------
        PoseSpace
            An ordinary space, to play, edit, save or export.

        Raises
        ------
        ValueError
            If the clips stand still, or have fewer distinct poses than `keys`.

        Examples
        --------
        >>> import morphpose as mp
        >>> space = mp.PoseSpace.from_clips(mp.samples.character(), {"walk": mp.samples.walk()}, keys=6)
        >>> len(space), space.takes["walk"].duration
        (6, 0.9)
        """
        from morphpose._spaces.fitting.capture import fitted  # it needs SciPy, which is slow to import

        check_choice(layout, "layout", get_args(Layout))
        check_flag(in_place, "in_place")
        check_flag(refine, "refine")
        space = cls(model, scheme, rotation)
        empty = replace(space._state, is_in_place=bool(in_place))
        state = fitted(empty, clips, keys, dims, layout=layout, refine=bool(refine), seed=seed)
        space._store.update(lambda _: state)
        return space

    @property
    def model(self) -> Model:
        """The model that the keys pose."""
        return self._state.model

    @property
    def names(self) -> tuple[str, ...]:
        """The name of each key; a tuple of K strings."""
        return self._state.keys.names

    @property
    def sites(self) -> F64:
        """The point of each key, read-only; shape (K, D), or (0, 2) while there are none."""
        return self._state.keys.sites

    @property
    def poses(self) -> Pose:
        """The key poses, as a batch of shape (K,). A clip's is its pose at phase 0."""
        keys = self._state.keys
        return keys.batch if keys.names else self.model.rest[None][:0]

    @property
    def scheme(self) -> Scheme:
        """What gives the keys their weights. Assign a name or a callable; it reads as the callable."""
        return self._state.scheme

    @scheme.setter
    def scheme(self, scheme: str | Scheme) -> None:
        self._store.assign(scheme=resolve(scheme))

    @property
    def rotation(self) -> RotationMethod:
        """How rotations blend: "matrix", "nlerp", "geodesic" or a callable. It may be assigned."""
        return self._state.rotation

    @rotation.setter
    def rotation(self, rotation: RotationMethod) -> None:
        check_rotation(rotation)
        self._store.assign(rotation=rotation)

    @property
    def pins(self) -> tuple[str, ...]:
        """Nodes that are held through every blend, such as feet. Assign their names.

        After blending, `motion.reach` moves each to the weighted mean of its positions in the keys. So a
        foot that stands still in every key never slides.
        """
        return self._state.pins

    @pins.setter
    def pins(self, nodes: Nodes | None) -> None:
        rig = self.model.rig
        chosen = list(dict.fromkeys(map(rig.index, one_or_more(() if nodes is None else nodes))))
        if chosen:
            from morphpose.motion._limbs import Limbs

            Limbs.of(self.model._body, chosen)  # so that a node with no limb is refused now
        self._store.assign(pins=tuple(rig.names[node] for node in chosen))

    @property
    def morph_range(self) -> MorphRange:
        """The bounds of blended morphs, which negative weights would take past their targets.

        With "auto", the default, each morph stays between 0 and 1, widened to any value that a key gives it.
        Assign a pair for the least and greatest weight of all, of which either may be None or infinite; or
        None for no bounds.
        """
        return self._state.morph_range

    @morph_range.setter
    def morph_range(self, bounds: OpenRange) -> None:
        self._store.assign(morph_range=checked_range(bounds))

    @property
    def camera(self) -> Camera | None:
        """The `Camera` that is saved with the project, or None for the default one. It may be assigned."""
        return self._state.camera

    @camera.setter
    def camera(self, camera: Camera | None) -> None:
        check_camera(camera)
        self._store.assign(camera=camera and camera._for_axes(self.model._axes))

    @property
    def takes(self) -> MutableMapping[str, Take]:
        """Each `Take` by name, to assign or to edit like a dict. They are saved and exported too."""
        return LiveTakes(self._store)

    @takes.setter
    def takes(self, takes: Mapping[str, Take]) -> None:
        copied = dict(takes)
        self._store.update(lambda state: with_takes(state, copied))

    def add(
        self, point: ArrayLike, pose: Pose | Clip, name: str | None = None, *, phase: float | None = None
    ) -> str:
        """Pin a pose or a clip to a point.

        A key that has the same name or the same point is replaced, so a notebook cell can be run twice. If
        one key has the name and another has the point, both are replaced.

        Parameters
        ----------
        point : array_like (D,)
            The first key sets D. On a 1D pad, a number will do.
        pose : Pose or Clip
            A single pose of the model. Or a clip of one cycle, which loops in step with the others. One that
            travels plays in place, and keeps its speed and its turn for `motion.travel`.
        name : str, optional
            By default that of the key that is replaced, or else one such as "key.3".
        phase : float, optional
            Shifts a clip, in cycles. By default, a gait is lined up with the first key that is one, so that
            both put the same foot down together.

        Returns
        -------
        str
            The key's name.

        Raises
        ------
        LimitError
            If the space would have more than 4,096 keys.

        Examples
        --------
        >>> import morphpose as mp
        >>> gait = mp.PoseSpace(mp.samples.character())
        >>> gait.add(0, gait.model.rest), gait.add(1, mp.samples.walk(), "walk")
        ('key.0', 'walk')
        """
        shift, cycle = None if phase is None else finite_number(phase, "phase"), None
        if isinstance(pose, Clip):
            from morphpose._spaces.cycles import Cycle

            cycle = Cycle.of(self.model, pose, shift, self._state.keys.cycles) if pose.duration else None
            pose = cycle(np.zeros(())) if cycle else pose(pose.start)
        still = pose
        check_pose(still, self.model.rig)
        if still.shape:
            raise ValueError(f"a key must be a single pose, not a batch of shape {still.shape}")
        if name is not None:
            check_name(name, "key")
            name = str(name)  # a plain str, even if NumPy's was given
        given = ""

        def add_to(state: State) -> State:
            nonlocal given
            keys, given = state.keys.added(point, still, name, cycle)
            return replace(state, keys=keys)

        edited = self._store.update(add_to)
        if edited.keys.count == 1:  # the first key sets the pad's dimension
            warn_of_unfit_takes(edited)
        return given

    def move(self, key: str | int, point: ArrayLike) -> None:
        """Move a key to another point.

        Parameters
        ----------
        key : str or int
            A name or an index.
        point : array_like (D,)
            Its new point.

        Raises
        ------
        ValueError
            If another key is there.

        Examples
        --------
        >>> import morphpose as mp
        >>> space = mp.samples.dance()
        >>> space.move(0, (0.25, 0.125))
        >>> space.sites[0].tolist()
        [0.25, 0.125]
        """
        self._store.update(lambda state: replace(state, keys=state.keys.moved(key, point)))

    def rename(self, key: str | int, name: str) -> None:
        """Give a key another name.

        Parameters
        ----------
        key : str or int
            A name or an index.
        name : str
            Its new name.

        Raises
        ------
        ValueError
            If another key has that name.

        Examples
        --------
        >>> import morphpose as mp
        >>> space = mp.samples.dance()
        >>> space.rename("cheer", "hooray")
        >>> "hooray" in space.names
        True
        """
        check_name(name, "key")
        self._store.update(lambda state: replace(state, keys=state.keys.renamed(key, str(name))))

    def remove(self, key: str | int) -> None:
        """Remove a key. The others keep their names and their order.

        Parameters
        ----------
        key : str or int
            A name or an index.

        Examples
        --------
        >>> import morphpose as mp
        >>> space = mp.samples.dance()
        >>> space.remove("cheer")
        >>> "cheer" in space.names
        False
        """
        self._store.update(lambda state: replace(state, keys=state.keys.without(key)))

    def weights(self, points: ArrayLike) -> F64:
        """Weigh the keys at some points.

        Parameters
        ----------
        points : array_like (..., D)
            Points of the pad. On a 1D pad, numbers will do.

        Returns
        -------
        ndarray (..., K)
            The weights, as float64 and in the order of `names`. They aren't clamped.

        Examples
        --------
        >>> import morphpose as mp
        >>> space = mp.PoseSpace(mp.samples.character())
        >>> space.add(0, space.model.rest), space.add(4, space.model.rest.rotate("head", z=40))
        ('key.0', 'key.1')
        >>> space.weights(1).round(3).tolist()
        [0.75, 0.25]
        """
        return self._store.pipeline.weights(points)

    def __call__(self, points: ArrayLike, phase: ArrayLike = 0) -> Pose:
        """Blend the keys at some points.

        Parameters
        ----------
        points : array_like (..., D)
            Points of the pad. On a 1D pad, numbers will do.
        phase : array_like (...)
            The fraction of their cycles at which clip keys are sampled. It broadcasts with the points.

        Returns
        -------
        Pose
            A batch of shape (...), or a single pose for a single point.

        Examples
        --------
        >>> import morphpose as mp
        >>> space = mp.samples.dance()
        >>> space([(0, 0), (0.5, 0.5), (1, 0)]).shape
        (3,)
        """
        is_zero = type(phase) is int and not phase
        return self._store.pipeline.poses(points, None if is_zero else finite(phase, "phase", "..."))

    def gradients(self, points: ArrayLike) -> F64:
        """Find the gradients of the weights at some points.

        They are exact for `schemes.HeightField` and `schemes.InverseDistance`, and central differences for
        any other scheme.

        Parameters
        ----------
        points : array_like (..., D)
            Points of the pad.

        Returns
        -------
        ndarray (..., K, D)
            The change in each key's weight, per unit along each axis of the pad.

        Examples
        --------
        >>> import morphpose as mp
        >>> space = mp.samples.dance()
        >>> space.gradients((0.3, 0.2)).shape == space.sites.shape
        True
        """
        return self._store.pipeline.gradients(points)

    def locate(self, goal: Pose | Mapping[Any, ArrayLike]) -> F64:
        """Find the points whose poses come nearest to a goal.

        The whole pad is searched, up to a quarter of the keys' extent outside their box.

        Parameters
        ----------
        goal : Pose or mapping
            Poses (...), which are compared by their joints and vertices. Or a mapping from nodes to points of
            the world (..., 3), which is inverse kinematics by example.

        Returns
        -------
        ndarray (..., D)
            The points. Each is found on its own, so they may jump; `track` finds a continuous path.

        Examples
        --------
        >>> import morphpose as mp
        >>> space = mp.samples.dance()
        >>> space.locate(space((0.25, -0.5))).round(6).tolist()
        [0.25, -0.5]
        """
        from morphpose._spaces.fitting.locating import locate

        return locate(self._store.pipeline, goal)

    def track(self, clip: Clip) -> Take:
        """Find the continuous take that best replays a clip.

        The cursor never moves more than 0.3 of the keys' diameter in 1/30 s.

        Parameters
        ----------
        clip : Clip
            A motion of the space's model.

        Returns
        -------
        Take
            The cursor's path, on the clip's time axis. If some keys are clips, it also has the `phases` at
            which they match.

        Examples
        --------
        >>> import morphpose as mp
        >>> space = mp.samples.dance()
        >>> take = space.track(space.animate("dance").trim(0, 1))
        >>> take.duration
        1.0
        """
        from morphpose._spaces.fitting.tracking import Tracker, replayed

        pipeline = self._store.pipeline
        source = replayed(pipeline.state, clip)
        return Tracker(pipeline)(source)

    def animate(self, take: Take | str) -> Clip:
        """Make the clip of a cursor that follows a take.

        Keys that are clips start at phase 0, which advances at the weighted mean of their periods.

        Parameters
        ----------
        take : Take or str
            A take, or the name of one of `takes`.

        Returns
        -------
        Clip
            It starts at the take's first time and lasts its duration. Later edits to the space don't change
            it.

        Raises
        ------
        ValueError
            If the take and the pad differ in dimension.

        Examples
        --------
        >>> import morphpose as mp
        >>> take = mp.Take([(0, 0), (1, 0)], times=[0, 2], loop=None)
        >>> mp.samples.dance().animate(take).duration
        2.0
        """
        path = self.takes[take] if isinstance(take, str) else take
        if not isinstance(path, Take):
            raise TypeError(f"expected a Take or the name of one, not {type(path).__name__}")
        space = self.__copy__()
        space._pipeline.compiled()
        check_fit(path, space._state)
        from morphpose._spaces.playback import PlayedTake

        return Clip(PlayedTake.of(space, path), path.times[0], path.times[0] + path.duration)

    @property
    def _pipeline(self) -> Pipeline:
        return self._store.pipeline

    @property
    def _state(self) -> State:
        """A snapshot of the space, which later edits don't change."""
        return self._store.state

    def __len__(self) -> int:
        return self._state.keys.count

    def __bool__(self) -> bool:
        """True even with no keys, so that `space or default` keeps an empty space."""
        return True

    def __copy__(self) -> PoseSpace:
        duplicate = object.__new__(PoseSpace)
        duplicate._store = Store(self._store.pipeline)
        return duplicate

    def __getstate__(self) -> State:
        return self._state

    def __setstate__(self, state: State) -> None:
        self._store = Store(Pipeline(state))

    def __repr__(self) -> str:
        keys = f" on a {self.sites.shape[1]}D pad: {listed(self.names, 6)}" if self.names else ""
        takes = f"; takes {listed(self.takes, 4)}" if self.takes else ""
        methods = f"scheme {label(self.scheme)}, rotation {label(self.rotation)}"
        pins = f"; pins {listed(self.pins, 4)}" if self.pins else ""
        return f"<PoseSpace of {counted(len(self), 'key')}{keys}; {methods}{pins}{takes}>"


def blends_like(space: PoseSpace, pad: KeyedPad) -> bool:
    """Whether `pad`, from a clip's performance, gives the poses that `space` gives now."""
    return isinstance(pad, PoseSpace) and pad._state.blends_like(space._state)
