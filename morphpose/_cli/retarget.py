"""morphpose retarget: one file's motion on another's model, as a video or an export."""

import argparse
from pathlib import Path

from morphpose._base.messages import one_line
from morphpose._cli.choosing import chosen
from morphpose._cli.inputs import add_load_options, open_file
from morphpose._cli.output import OK
from morphpose._cli.picture import export_options
from morphpose._cli.video import add_video_options, record_video
from morphpose._export.export import SUFFIXES, export
from morphpose._formats.load import load
from morphpose._model.model import Model
from morphpose._video.write import video_suffix
from morphpose.motion import retarget


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "The output may also be a .glb, .bvh, .html or .npz. The options for reading a model are for TARGET."
    )
    parser.add_argument("source", metavar="SOURCE", help="a file with a skeleton and its motion")
    parser.add_argument("file", metavar="TARGET", help="the model, or a project's, that is to move")
    add_video_options(parser)
    parser.add_argument(
        "--clip",
        action="append",
        metavar="NAME",
        help="of SOURCE, by name or number; may be repeated (default: all, or the first for a video or BVH)",
    )
    parser.add_argument(
        "--name",
        action="append",
        default=[],
        metavar="FROM=TO",
        help="a node of SOURCE and that of TARGET which follows it; may be repeated",
    )
    add_load_options(parser)


def run(arguments: argparse.Namespace) -> int:
    suffix = Path(arguments.output).suffix.lower()
    is_video = suffix not in SUFFIXES
    if is_video:
        video_suffix(arguments.output)
    source, opened = load(arguments.source, encoding=arguments.encoding), open_file(arguments.file, arguments)
    if not source.clips:
        raise ValueError(f"{arguments.source} has no clip to retarget")
    target, names = opened if isinstance(opened, Model) else opened.model, dict(map(_pair, arguments.name))
    words = arguments.clip or ([None] if is_video or suffix == ".bvh" else source.clips)
    wanted = [chosen(word, source.clips, "clip") for word in words]
    clips = {name: retarget(source, source.clips[name], target, names) for name in wanted}
    camera = None if isinstance(opened, Model) else opened.camera
    if not is_video:
        path = export(
            target, arguments.output, clips=clips, fps=arguments.fps, **export_options(arguments, camera)
        )
        print(f"wrote {one_line(str(path))}")
        return OK
    if len(clips) > 1:
        raise ValueError("a video plays one clip")
    return record_video(target, clips[wanted[0]], arguments, overlay=False, camera=camera)


def _pair(word: str) -> tuple[str, str]:
    source, equals, target = word.partition("=")
    if not equals:
        raise ValueError(f"--name {word}: give a node of the source and one of the target, as FROM=TO")
    return source, target
