"""The public `Stage` class."""

from collections.abc import Iterable
from concurrent.futures import Executor
from itertools import islice
from pathlib import Path
from typing import TypeVar, Unpack

import numpy as np
from numpy.typing import ArrayLike

from morphpose._animation.clip import Clip
from morphpose._base.arguments import check_flag
from morphpose._base.arrays import F64, U8, finite
from morphpose._base.display import Previewed
from morphpose._base.errors import LimitError
from morphpose._base.files import PathLike
from morphpose._base.messages import counted
from morphpose._rendering.camera_path import CameraPath, MovingCamera
from morphpose._rendering.settings import PictureOptions, Settings, takes_picture_options
from morphpose._stage.actor import Actor
from morphpose._stage.joined_stage import JoinedStage
from morphpose._stage.mark_meshes import capacity_for
from morphpose._stage.marks import MAX_POINTS, Marks
from morphpose._video.record import record_scene, settings_for_format
from morphpose._video.stream import sampled_frame_times

MAX_ACTORS = 1000

Member = TypeVar("Member", Actor, Marks)


class Stage(Previewed):
    """Figures that share a floor, and hide and shadow each other.

    A stage is immutable. It is Y-up and in metres, and so are its cameras. Its time starts at 0, where each
    actor's clip starts.

    Parameters
    ----------
    actors : Actor or iterable of Actor
        From 1 to 1,000 of them.
    ground : bool
        Stand them on a floor, with shadows.
    marks : Marks or iterable of Marks
        Up to 1,000 sets of dots or lines to draw among them.

    Examples
    --------
    >>> import morphpose as mp
    >>> dance = mp.samples.dance()
    >>> ghost = mp.Actor(dance.model, dance.poses[1], offset=(0.7, 0, 0), color="tomato", opacity=0.5)
    >>> stage = mp.Stage([mp.Actor(dance.model, dance.animate("dance"), label="dance"), ghost])
    >>> stage.duration, stage.render(1.5, size=(160, 90)).shape
    (6.0, (90, 160, 4))
    """

    def __init__(
        self, actors: Actor | Iterable[Actor], *, ground: bool = True, marks: Marks | Iterable[Marks] = ()
    ) -> None:
        self._actors = _members(actors, Actor, "actors", "an Actor", "Actor(model, motion)")
        self._marks = _members(marks, Marks, "sets of marks", "Marks", "Marks(points)")
        self._latest: JoinedStage | None = None
        if not self._actors:
            raise ValueError("a stage needs at least one actor")
        check_flag(ground, "ground")
        self._ground = bool(ground)

    @property
    def actors(self) -> tuple[Actor, ...]:
        """Each `Actor`, in the order given."""
        return self._actors

    @property
    def marks(self) -> tuple[Marks, ...]:
        """Each set of `Marks`, in the order given."""
        return self._marks

    @property
    def ground(self) -> bool:
        """Whether there is a floor."""
        return self._ground

    @property
    def duration(self) -> float:
        """The length of the longest clip, in seconds. A shorter one holds its last pose."""
        return max((clip.duration for clip in self._clips), default=0.0)

    @takes_picture_options(ground=None)
    def render(
        self,
        t: ArrayLike = 0,
        *,
        camera: MovingCamera = None,
        **options: Unpack[PictureOptions],
    ) -> U8:
        """Draw the stage at one time or at several.

        `ground` defaults to `Stage.ground`, and `skeleton` shows the bones of every actor.

        Parameters
        ----------
        t : array_like (...)
            Times in seconds.
        camera : Camera or callable, optional
            As for `morphpose.record`. By default, it frames the actors at those times.
        **options
            The picture options: see `morphpose.render`.

        Returns
        -------
        ndarray (..., H, W, 4)
            uint8 sRGB with straight alpha, top row first.

        Examples
        --------
        >>> import morphpose as mp
        >>> stage = mp.Stage(mp.Actor(mp.samples.fish(), mp.samples.swim()))
        >>> stage.render([0, 1], size=(64, 48)).shape
        (2, 48, 64, 4)
        """
        times, settings = finite(t, "t", "..."), self._settings(options)
        joined = self._joined(drawn := np.unique(times))
        scene = joined.scene(ground=settings.ground, skeleton=settings.skeleton, times=drawn)
        bars = scene.color_bars(settings)
        inset = bars.width / settings.width if bars else 0
        view_at = CameraPath(scene, camera, settings.aspect, [joined.clip], drawn, inset)
        return scene.pictures(joined.clip(times), lambda index: view_at(times[index]), settings, times, bars)

    @takes_picture_options(ground=None)
    def record(
        self,
        path: PathLike,
        *,
        fps: float = 30,
        camera: MovingCamera = None,
        overlay: bool = False,
        executor: Executor | None = None,
        **options: Unpack[PictureOptions],
    ) -> Path:
        """Write a video of the stage's whole `duration`.

        `ground` defaults to `Stage.ground`, and `skeleton` shows the bones of every actor.

        Parameters
        ----------
        path, fps, camera, executor
            As for `morphpose.record`.
        overlay : bool
            Show the pad of the first actor whose clip comes from `PoseSpace.animate`.
        **options
            The picture options: see `morphpose.render`.

        Returns
        -------
        pathlib.Path
            The path that was given.

        Raises
        ------
        ValueError
            If no actor has a clip.

        Examples
        --------
        >>> import morphpose as mp
        >>> import tempfile
        >>> stage = mp.Stage(mp.Actor(mp.samples.fish(), mp.samples.swim()))
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     stage.record(f"{folder}/swim.gif", fps=1, size=(64, 48)).name
        'swim.gif'
        """
        settings = settings_for_format(self._settings(options), path)
        if not self._clips:
            raise ValueError("no actor has a clip, so there is nothing to record; stage.render draws a still")
        on_pads = (clip for clip in self._clips if clip._sampler.performance)
        overlaid = next(on_pads, self._clips[0]) if overlay else None
        longest = max(self._clips, key=lambda clip: clip.duration)
        joined = self._joined(times := sampled_frame_times(Clip(longest, 0, longest.duration), fps))
        scene = joined.scene(ground=settings.ground, skeleton=settings.skeleton, times=times)
        return record_scene(scene, joined.clip, path, fps, settings, camera, overlaid, executor)

    @property
    def _clips(self) -> list[Clip]:
        return [actor.motion for actor in self._actors if isinstance(actor.motion, Clip)]

    def _joined(self, times: F64) -> JoinedStage:
        """The joined stage, with room for as many marks as there are at any of the `times`."""
        needed = np.array([capacity_for(marks, times) for marks in self._marks], int)
        joined = self._latest
        if joined is None or (needed > joined.capacities).any():
            # Room at least doubles, so that a growing path isn't joined again for each picture.
            had = np.array(joined.capacities, int) if joined else np.zeros_like(needed)
            room = np.where(needed > had, np.maximum(needed, np.minimum(2 * had, MAX_POINTS)), had)
            joined = self._latest = JoinedStage(self._actors, self._marks, room.tolist())
        return joined

    def _settings(self, options: PictureOptions) -> Settings:
        if options["ground"] is None:
            options["ground"] = self._ground
        return Settings.of(**options)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_latest": None}

    def __repr__(self) -> str:
        marks = f" and {counted(len(self._marks), 'set')} of marks" if self._marks else ""
        return f"<Stage of {counted(len(self._actors), 'actor')}{marks}, {self.duration:g} s>"


def _members(
    given: Member | Iterable[Member], kind: type[Member], plural: str, singular: str, call: str
) -> tuple[Member, ...]:
    members = tuple(islice(given if isinstance(given, Iterable) else [given], MAX_ACTORS + 1))
    if len(members) > MAX_ACTORS:
        raise LimitError(f"a stage holds at most {MAX_ACTORS:,} {plural}")
    if wrong := [member for member in members if not isinstance(member, kind)]:
        raise TypeError(f"expected {singular}, not {type(wrong[0]).__name__}; {call} makes one")
    return members
