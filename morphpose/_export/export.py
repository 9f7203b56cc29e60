"""Writing models and spaces for other programs."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._base.arrays import positive_number
from morphpose._base.colors import Color
from morphpose._base.files import PathLike, write_bytes
from morphpose._base.messages import listed
from morphpose._export.common import resampled
from morphpose._export.motions import Clips, chosen_motions, playable
from morphpose._export.overwriting import check_not_source, check_rewrite
from morphpose._export.page.contents import PageContents
from morphpose._export.page.options import PageOptions
from morphpose._geometry.camera import Camera
from morphpose._geometry.materials import Shading
from morphpose._model.model import Model
from morphpose._spaces.space import PoseSpace
from morphpose._stage.mark_meshes import key_times
from morphpose._stage.stage import Stage

SUFFIXES = (".glb", ".html", ".obj", ".npz", ".bvh")
STAGE_SUFFIXES = (".glb", ".html")
POSED_SUFFIXES = (".obj", ".npz")


def export(
    model_or_space: Model | PoseSpace | Stage,
    path: PathLike,
    *,
    clips: Clips | None = None,
    pose: Pose | None = None,
    fps: float | None = None,
    ground: bool | None = None,
    skeleton: bool | None = None,
    shading: Shading | None = None,
    background: Color = None,
    camera: Camera | None = None,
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
    ground, skeleton, shading, background, camera : optional
        For a page, as for `morphpose.render`. By default, only a gait or a stage has a floor, the background
        follows the reader's light or dark mode, and the camera is the space's.

    Returns
    -------
    pathlib.Path
        The file that was written.

    Raises
    ------
    ValueError
        If the suffix is unknown, or the format can't hold what is asked of it. Also if `path` is a file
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
    file = Path(path)
    options = _page_options(
        file, ground=ground, skeleton=skeleton, shading=shading, background=background, camera=camera
    )
    if isinstance(model_or_space, Stage):
        return _export_stage(model_or_space, file, clips, pose, fps, options)
    model, space = model_and_space(model_or_space)
    suffix = _checked_suffix(file, clips, pose, fps)
    if (shown := model._pose_or_rest(pose)).shape:
        raise ValueError(f"pose must be a single pose, not a batch of shape {shown.shape}")
    motions = {} if suffix == ".obj" else chosen_motions(model, space, clips)
    if suffix == ".html":
        check_not_source(file, [model])
        _write_page(
            PageContents.of_space(PoseSpace(model) if space is None else space, motions, fps, options), file
        )
        return file
    chosen = {name: playable(name, motion, space) for name, motion in motions.items()}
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
    else:
        from morphpose._export.npz import write_npz

        write_npz(model, file, shown, chosen, space, fps)
    return file


def model_and_space(given: object) -> tuple[Model, PoseSpace | None]:
    if isinstance(given, PoseSpace):
        return given.model, given
    if not isinstance(given, Model):
        raise TypeError(f"expected a Model or a PoseSpace, or a Stage, not {type(given).__name__}")
    return given, None


def _page_options(path: Path, **options: Any) -> PageOptions:
    given = {name: value for name, value in options.items() if value is not None}
    if given and path.suffix.lower() != ".html":
        raise ValueError(f"{next(iter(given))} is for a page (.html), and {path.name!r} can't hold it")
    return PageOptions(**given)


def _write_page(contents: PageContents, path: Path) -> None:
    from morphpose._export.page.write import page_html

    write_bytes(path, page_html(contents, path.stem).encode())


def _export_stage(
    stage: Stage, path: Path, clips: Clips | None, pose: Pose | None, fps: float | None, options: PageOptions
) -> Path:
    if (suffix := path.suffix.lower()) not in STAGE_SUFFIXES:
        raise ValueError(
            f"can't export a stage to {path.name!r}: the name must end in one of {listed(STAGE_SUFFIXES)}"
        )
    if clips is not None or pose is not None:
        raise ValueError("a stage's poses and clips are those of its actors, so clips= and pose= don't apply")
    check_not_source(path, (actor.model for actor in stage.actors))
    if suffix == ".glb":
        from morphpose._export.glb.write import write_glb

        joined = stage._joined(key_times(stage.duration))
        write_glb(joined.exported_model(), path, resampled(joined.baked_clips(), fps))
    else:
        _write_page(PageContents.of_stage(stage, fps, options), path)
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


def _only_clip(clips: Mapping[str, Clip]) -> Clip:
    if len(clips) != 1:
        raise ValueError(f".bvh holds one clip, and there are {listed(clips)}; choose with clips= or --clip")
    return next(iter(clips.values()))
