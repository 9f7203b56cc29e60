"""The public `Stage` class."""

from collections.abc import Iterable
from concurrent.futures import Executor
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from morphpose._animation.clip import Clip
from morphpose._base.arguments import check_flag
from morphpose._base.arrays import U8, finite
from morphpose._base.errors import LimitError
from morphpose._base.files import PathLike
from morphpose._base.messages import counted
from morphpose._rendering.camera_path import CameraPath, MovingCamera
from morphpose._rendering.settings import PictureOptions, Settings, takes_picture_options
from morphpose._stage.actor import Actor
from morphpose._stage.joined_stage import JoinedStage
from morphpose._video.record import record_scene, settings_for_format

MAX_ACTORS = 1000


class Stage:
    """Figures that share a floor, and hide and shadow each other.

    A stage is immutable. It is Y-up and in metres, and so are its cameras. Its time starts at 0, where each
    actor's clip starts.

    Parameters
    ----------
    actors : Actor or iterable of Actor
        From 1 to 1,000 of them.
    ground : bool
        Stand them on a floor, with shadows.

    Examples
    --------
    >>> import morphpose as mp
    >>> dance = mp.samples.dance()
    >>> ghost = mp.Actor(dance.model, dance.poses[1], offset=(0.7, 0, 0), color="tomato", opacity=0.5)
    >>> stage = mp.Stage([mp.Actor(dance.model, dance.animate("dance"), label="dance"), ghost])
    >>> stage.duration, stage.render(1.5, size=(160, 90)).shape
    (6.0, (90, 160, 4))
    """

    def __init__(self, actors: Iterable[Actor], *, ground: bool = True) -> None:
        self._actors = (actors,) if isinstance(actors, Actor) else tuple(islice(actors, MAX_ACTORS + 1))
        if len(self._actors) > MAX_ACTORS:
            raise LimitError(f"a stage holds at most {MAX_ACTORS:,} actors")
        if wrong := [actor for actor in self._actors if not isinstance(actor, Actor)]:
            raise TypeError(
                f"expected an Actor, not {type(wrong[0]).__name__}; Actor(model, motion) makes one"
            )
        if not self._actors:
            raise ValueError("a stage needs at least one actor")
        check_flag(ground, "ground")
        self._ground = bool(ground)

    @property
    def actors(self) -> tuple[Actor, ...]:
        """Each `Actor`, in the order given."""
        return self._actors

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
        scene = self._joined.scene(ground=settings.ground, skeleton=settings.skeleton)
        clip = self._joined.clip
        view_at = CameraPath(scene, camera, settings.aspect, [clip], np.unique(times))
        return scene.pictures(clip(times), lambda index: view_at(times[index]), settings)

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
        scene = self._joined.scene(ground=settings.ground, skeleton=settings.skeleton)
        return record_scene(scene, self._joined.clip, path, fps, settings, camera, overlaid, executor)

    @property
    def _clips(self) -> list[Clip]:
        return [actor.motion for actor in self._actors if isinstance(actor.motion, Clip)]

    @cached_property
    def _joined(self) -> JoinedStage:
        return JoinedStage(self._actors)

    def _settings(self, options: PictureOptions) -> Settings:
        if options["ground"] is None:
            options["ground"] = self._ground
        return Settings.of(**options)

    def __getstate__(self) -> dict[str, object]:
        return {"_actors": self._actors, "_ground": self._ground}

    def __repr__(self) -> str:
        return f"<Stage of {counted(len(self._actors), 'actor')}, {self.duration:g} s>"
