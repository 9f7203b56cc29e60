"""Writing models and spaces for other programs."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._animation.take import Take
from morphpose._base.arrays import positive_number
from morphpose._base.files import PathLike
from morphpose._base.messages import listed, unknown
from morphpose._base.names import unique_names
from morphpose._export.common import resampled
from morphpose._export.overwriting import check_not_source, check_rewrite
from morphpose._model.model import Model
from morphpose._rendering.scene import Scene
from morphpose._spaces.keys import Keys
from morphpose._spaces.space import PoseSpace
from morphpose._stage.stage import Stage

SUFFIXES = (".glb", ".html", ".obj", ".npz", ".bvh")
STAGE_SUFFIXES = (".glb", ".html")
POSED_SUFFIXES = (".obj", ".npz")

Clips = Mapping[str, Clip | Take] | Iterable[str | Clip] | str | Clip


def export(
    model_or_space: Model | PoseSpace | Stage,
    path: PathLike,
    *,
    clips: Clips | None = None,
    pose: Pose | None = None,
    fps: float | None = None,
) -> Path:
    """Write a model, a space with its model, or a stage, for other programs.

    A failed or interrupted export leaves existing files as they were.

    Parameters
    ----------
    model_or_space : Model, PoseSpace or Stage
        What to write. A stage goes to .glb or .html, with one clip that plays all its actors.
    path : str or path
        Its suffix chooses the format:

        - .glb: binary glTF, Y-up and in metres, with the hierarchy, skins, morphs, textures and clips. A
          space's layout goes into its `extras`.
        - .html: one offline page that plays the clips and blends a space's keys under the pointer.
        - .obj: one pose, in the model's vertex order, with an MTL file and its textures beside it.
        - .npz: plain arrays for `numpy.load`.
        - .bvh: one clip on its skeleton, Y-up and in the model's units.
    clips : mapping, iterable, str or Clip, optional
        By default, the model's clips, and the space's takes and clips. Otherwise give some of their names,
        an empty list for none, or a mapping from names to any clips or takes.
    pose : Pose, optional
        The single pose that .obj and .npz hold in place of the rest pose.
    fps : float, optional
        Sample every clip at this many frames a second. By default, a clip gets the keys that it needs.

    Returns
    -------
    pathlib.Path
        The file that was written.

    Raises
    ------
    ValueError
        If the suffix is unknown, or the format can't hold the `pose` or the `clips`. Also if `path` is a file
        that the model was read from, unless a model is rewritten in place with nothing lost.

    Warns
    -----
    MorphposeWarning
        For anything that the format can't keep.

    Examples
    --------
    >>> import morphpose as mp
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = mp.export(mp.samples.fish(), f"{folder}/fish.glb", clips={"swim": mp.samples.swim()})
    ...     list(mp.load(path).clips)
    ['swim']
    """
    fps = None if fps is None else positive_number(fps, "fps")
    if isinstance(model_or_space, Stage):
        return _export_stage(model_or_space, Path(path), clips, pose, fps)
    space = model_or_space if isinstance(model_or_space, PoseSpace) else None
    model = model_or_space.model if isinstance(model_or_space, PoseSpace) else model_or_space
    if not isinstance(model, Model):
        raise TypeError(f"expected a Model or a PoseSpace, or a Stage, not {type(model).__name__}")
    file = Path(path)
    suffix = _checked_suffix(file, clips, pose, fps)
    if (shown := model._pose_or_rest(pose)).shape:
        raise ValueError(f"pose must be a single pose, not a batch of shape {shown.shape}")
    chosen = {} if suffix == ".obj" else _chosen_clips(model, space, clips)
    is_rewrite = space is None and check_rewrite(file, model, () if fps else chosen.values(), shown)
    check_path = partial(check_not_source, models=[] if is_rewrite else [model])
    check_path(file)
    if suffix == ".obj":
        from morphpose._export.obj import write_obj

        write_obj(model._drawn_model, file, shown, check_path)
    elif suffix == ".glb":
        from morphpose._export.glb.pad import pad_layout
        from morphpose._export.glb.write import write_glb

        write_glb(
            model, file, resampled(chosen, fps), pad_layout(space, chosen) if space and len(space) else None
        )
    elif suffix == ".bvh":
        from morphpose._export.bvh import write_bvh

        write_bvh(model, file, _only_clip(chosen), fps)
    elif suffix == ".npz":
        from morphpose._export.npz import write_npz

        write_npz(model, file, shown, chosen, space, fps)
    else:
        from morphpose._export.page.write import write_page

        write_page(
            PoseSpace(model) if space is None else space, Scene.of(model), file, resampled(chosen, fps)
        )
    return file


def _export_stage(
    stage: Stage, path: Path, clips: Clips | None, pose: Pose | None, fps: float | None
) -> Path:
    if (suffix := path.suffix.lower()) not in STAGE_SUFFIXES:
        raise ValueError(
            f"can't export a stage to {path.name!r}: the name must end in one of {listed(STAGE_SUFFIXES)}"
        )
    if clips is not None or pose is not None:
        raise ValueError("a stage's poses and clips are those of its actors, so clips= and pose= don't apply")
    check_not_source(path, (actor.model for actor in stage.actors))
    joined = stage._joined
    if suffix == ".glb":
        from morphpose._export.glb.write import write_glb

        write_glb(joined.faded_model(), path, resampled(joined.baked_clips(), fps))
    else:
        from morphpose._export.page.write import write_page

        # A capture's rest pose may be below the floor, so the page uses the first frame as its rest pose.
        opening = Model(replace(joined.model._asset, rest=joined.clip(0)), "linear", joined.model._morphers)
        write_page(
            PoseSpace(opening),
            joined.scene(ground=stage.ground, skeleton=False),
            path,
            resampled(joined.baked_clips(), fps),
        )
    return path


def _checked_suffix(path: Path, clips: Clips | None, pose: Pose | None, fps: float | None) -> str:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise ValueError(f"can't export to {path.name!r}: the name must end in one of {listed(SUFFIXES)}")
    if pose is not None and suffix not in POSED_SUFFIXES:
        raise ValueError(f"{suffix} holds the rest pose and clips; a pose is for {listed(POSED_SUFFIXES)}")
    if (clips or fps) and suffix == ".obj":
        raise ValueError(".obj holds one pose and no clips; pass pose=clip(t)")
    return suffix


def motions_of(model: Model, space: PoseSpace | None) -> dict[str, Clip | Take]:
    """The model's clips, the space's keys that are other clips, and its takes, by name.

    If names collide, a take keeps its name and a clip gets a suffix.
    """
    takes, clips = space.takes if space else {}, list(model.clips.items())
    keys = space._state.keys if space else Keys()
    for name, cycle in zip(keys.names, keys.cycles, strict=True):
        if cycle and all(cycle.clip is not clip for _, clip in clips):
            clips.append((name, cycle.clip))
    names = unique_names([*takes, *(name for name, _ in clips)], "clip")[len(takes) :]
    return {**{name: clip for name, (_, clip) in zip(names, clips, strict=True)}, **takes}


def _chosen_clips(model: Model, space: PoseSpace | None, clips: Clips | None) -> dict[str, Clip]:
    available = motions_of(model, space)
    if clips is None or isinstance(clips, Mapping):
        named = list((available if clips is None else clips).items())
    else:
        named = [_named(item, available) for item in ([clips] if isinstance(clips, str | Clip) else clips)]
    names = unique_names((name for name, _ in named), "clip")
    return {name: playable(name, motion, space) for name, (_, motion) in zip(names, named, strict=True)}


def _only_clip(clips: Mapping[str, Clip]) -> Clip:
    if len(clips) != 1:
        raise ValueError(f".bvh holds one clip, and there are {listed(clips)}; choose with clips= or --clip")
    return next(iter(clips.values()))


def _named(item: str | Clip, available: Mapping[str, Clip | Take]) -> tuple[str, Clip | Take]:
    if not isinstance(item, str):
        return next((name for name, motion in available.items() if motion is item), ""), item
    if item not in available:
        raise KeyError(unknown("clip or take", item, available))
    return item, available[item]


def playable(name: str, motion: Clip | Take, space: PoseSpace | None) -> Clip:
    clip = space.animate(motion) if space and isinstance(motion, Take) else motion
    if not isinstance(clip, Clip):
        raise TypeError(f"clip {name!r} must be a Clip, or a Take for a space, not {type(clip).__name__}")
    return clip
