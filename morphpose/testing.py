"""Assertions for test suites: poses against poses, and pictures against golden PNGs.

They raise `AssertionError`, and need no particular test runner.
"""

import hashlib
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from morphpose._analysis.golden import ClipNotes, mismatch, notes_in, wants_update
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose, check_pose
from morphpose._base.arguments import check_count
from morphpose._base.arrays import finite_number
from morphpose._base.files import PathLike
from morphpose._base.transforms import degrees_between
from morphpose._geometry.camera import Camera, check_camera
from morphpose._model.model import Model, check_model
from morphpose._rendering import framing
from morphpose._rendering.render import render
from morphpose._rendering.settings import checked_size

__all__ = ["Golden", "assert_clip_matches", "assert_frame_matches", "assert_poses_close"]


def assert_poses_close(actual: Pose, expected: Pose, *, degrees: float = 1e-4, atol: float = 1e-6) -> None:
    """Require two poses, or two batches, to agree.

    Parameters
    ----------
    actual, expected : Pose
        They must have the same rig and batch shape.
    degrees : float
        How far each rotation may be from the expected one. A quaternion equals its negative.
    atol : float
        How far each number of a translation, scale or morph may be from the expected one.

    Raises
    ------
    AssertionError
        If they differ. The message names the worst node or morph of each kind of difference.

    Examples
    --------
    >>> import morphpose as mp
    >>> pose = mp.Pose(mp.Rig(["arm"], [-1]))
    >>> mp.testing.assert_poses_close(pose.rotate("arm", z=360), pose)
    >>> mp.testing.assert_poses_close(pose.rotate("arm", z=2), pose, degrees=1)
    Traceback (most recent call last):
    AssertionError: the poses differ
      rotation of 'arm': by 2 degrees, where 1 is allowed (1 of 1 differ)
    """
    __tracebackhide__ = True
    for pose in (actual, expected):
        check_pose(pose, getattr(pose, "rig", None))
    if min(finite_number(degrees, "degrees"), finite_number(atol, "atol")) < 0:
        raise ValueError("degrees and atol must not be negative")
    if actual.rig != expected.rig:
        raise AssertionError(f"the poses have different rigs: {actual.rig!r} and {expected.rig!r}")
    if actual.shape != expected.shape:
        raise AssertionError(f"the poses have different batch shapes: {actual.shape} and {expected.shape}")
    nodes, morphs = actual.rig.names, actual.rig.morph_names
    channels = [
        ("translation of", nodes, abs(actual.translation - expected.translation).max(axis=-1), atol, ""),
        ("rotation of", nodes, degrees_between(actual.rotation, expected.rotation), degrees, " degrees"),
        ("scale of", nodes, abs(actual.scale - expected.scale).max(axis=-1), atol, ""),
        ("morph", morphs, abs(actual.morphs - expected.morphs), atol, ""),
    ]
    faults = []
    for channel, names, errors, allowed, unit in channels:
        if wrong := int((~(errors <= allowed)).sum()):
            *batch, index = map(int, np.unravel_index(errors.argmax(), errors.shape))
            location = f"{channel} {names[index]!r}" + (f" in pose {batch}" if batch else "")
            tally = f"{wrong:,} of {errors.size:,} differ"
            faults.append(f"{location}: by {errors.max():.6g}{unit}, where {allowed:g} is allowed ({tally})")
    if faults:
        raise AssertionError("\n  ".join(["the poses differ", *faults]))


def assert_frame_matches(
    frame: ArrayLike,
    golden: PathLike,
    *,
    tolerance: float = 2,
    share: float = 0.0,
    update: bool | None = None,
) -> None:
    """Require an image to match a golden one.

    Parameters
    ----------
    frame : ndarray (H, W, 4) or (H, W, 3)
        uint8, as `morphpose.render` returns it.
    golden : str or path
        A PNG file, which must exist.
    tolerance : float
        By how many levels of 255 a pixel's channels may differ.
    share : float
        The fraction of the pixels, from 0 to 1, that may differ by more than that.
    update : bool, optional
        Write `golden` instead of comparing with it. By default, this happens only under ``pytest
        --morphpose-update`` or ``MORPHPOSE_UPDATE_GOLDEN=1``.

    Raises
    ------
    AssertionError
        If they differ. That leaves NAME.expected.png, NAME.actual.png and NAME.diff.png beside NAME.png.

    Examples
    --------
    >>> import morphpose as mp
    >>> import numpy as np
    >>> import tempfile
    >>> grey = np.full((4, 4, 3), 128, np.uint8)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     mp.testing.assert_frame_matches(grey, f"{folder}/grey.png", update=True)
    ...     mp.testing.assert_frame_matches(grey + 1, f"{folder}/grey.png")
    """
    __tracebackhide__ = True
    image = np.asarray(frame)
    if image.dtype != np.uint8:
        raise TypeError(f"frame must hold uint8, not {image.dtype.name}")
    if image.ndim != 3 or image.shape[2] not in (3, 4) or not image.size:
        raise ValueError(f"frame must have shape (H, W, 4) or (H, W, 3), not {image.shape}")
    rgba = np.pad(image, [(0, 0), (0, 0), (0, 4 - image.shape[2])], constant_values=255)
    if message := mismatch(rgba[None], ["frame"], Path(golden), tolerance, share, wants_update(update)):
        raise AssertionError(message)


def assert_clip_matches(
    model: Model,
    clip: Clip,
    golden: PathLike,
    *,
    frames: int = 9,
    tolerance: float = 2,
    share: float = 0.0,
    update: bool | None = None,
    **options: Any,
) -> None:
    """Require pictures of a clip to match one golden sheet.

    The sheet also records the clip's duration, which must stay within 1%, and the camera, which is reused.
    A conversion of the model to other units and axes still matches.

    Parameters
    ----------
    model : Model
        What to draw.
    clip : Clip
        What to play.
    golden, tolerance, share, update
        As for `assert_frame_matches`. The limits hold for each picture.
    frames : int
        How many pictures to take. They are evenly spaced from the clip's start to its end.
    **options
        Passed to `morphpose.render`. `size` is (320, 240) by default.

    Raises
    ------
    AssertionError
        If any picture differs, or the duration does.

    Examples
    --------
    >>> import morphpose as mp
    >>> import tempfile
    >>> fish, swim = mp.samples.fish(), mp.samples.swim()
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     mp.testing.assert_clip_matches(fish, swim, f"{folder}/swim.png", update=True)
    ...     mp.testing.assert_clip_matches(fish, swim, f"{folder}/swim.png")
    """
    __tracebackhide__ = True
    if not isinstance(clip, Clip):
        raise TypeError(f"expected a Clip, not {type(clip).__name__}")
    check_count(frames, "frames", 1)
    times = np.linspace(clip.start, clip.end, frames)
    poses, update = clip(times), wants_update(update)
    width, height = checked_size(options.setdefault("size", (320, 240)))
    check_model(model)
    camera = _with_golden_framing(
        model, options.pop("camera", None), None if update else notes_in(Path(golden))
    )
    view = framing.frame(model, camera, width / height, poses)
    images = render(
        model, poses, camera=replace(view.camera, follow=camera.follow if camera else None), **options
    )
    x, y, z = (model.meters_per_unit * model._axes.matrix @ view.target).tolist()
    notes = ClipNotes(clip.duration, model.meters_per_unit * view.distance, (x, y, z), is_upright=True)
    labels = [f"frame {index} at {time:.4g} s" for index, time in enumerate(times)]
    if message := mismatch(images, labels, Path(golden), tolerance, share, update, notes):
        raise AssertionError(message)


def _with_golden_framing(model: Model, camera: Camera | None, notes: ClipNotes | None) -> Camera | None:
    """`camera`, with any unset distance and target taken from the golden's notes.

    Otherwise one changed pose would change the framing, and with it every picture.
    """
    check_camera(camera)
    if notes is None:
        return camera
    camera = camera or Camera()
    unit, axes = (model.meters_per_unit, model._axes.matrix) if notes.is_upright else (1, np.eye(3))
    distance, target = notes.distance / unit, tuple(notes.target @ axes / unit)
    return replace(camera, distance=camera.distance or distance, target=camera.target or target)


class Golden:
    """The assertions on pictures, with golden files that are named for a test.

    pytest's fixture ``morphpose_golden`` is one of these.

    Parameters
    ----------
    folder : str or path
        Where the files are kept.
    test : str
        The test's name, with which each file's name starts.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.testing.Golden("golden", "test_wave").path("side").as_posix()
    'golden/test_wave-side.png'
    """

    def __init__(self, folder: PathLike, test: str) -> None:
        self._folder = Path(folder)
        self._test = test

    def path(self, name: str = "") -> Path:
        """Find where a golden file is kept.

        Parameters
        ----------
        name : str
            Tells apart the images of a test that has several.

        Returns
        -------
        pathlib.Path
            The PNG file. A name that some file system would refuse is simplified, and gets a hash suffix.
        """
        wanted = f"{self._test}-{name}" if name else self._test
        stem = re.sub(r"[^A-Za-z0-9_.\[\]-]", "_", wanted)[:120]
        if stem != wanted:
            stem += "-" + hashlib.sha256(ascii(wanted).encode()).hexdigest()[:8]
        return self._folder / f"{stem}.png"

    def assert_frame(self, frame: ArrayLike, name: str = "", **options: Any) -> None:
        """Require an image to match the test's golden one.

        Parameters
        ----------
        frame : ndarray (H, W, 4) or (H, W, 3)
            uint8, as `morphpose.render` returns it.
        name : str
            As for `Golden.path`.
        **options
            Passed to `assert_frame_matches`.
        """
        __tracebackhide__ = True
        assert_frame_matches(frame, self.path(name), **options)

    def assert_clip(self, model: Model, clip: Clip, name: str = "", **options: Any) -> None:
        """Require pictures of a clip to match the test's golden sheet.

        Parameters
        ----------
        model, clip, **options
            Passed to `assert_clip_matches`.
        name : str
            As for `Golden.path`.
        """
        __tracebackhide__ = True
        assert_clip_matches(model, clip, self.path(name), **options)
