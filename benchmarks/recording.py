"""A 720p clip of 50k morphing triangles to MP4, against moderngl on llvmpipe feeding PyAV."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from numpy.typing import NDArray

import morphpose as mp
from benchmarks.llvmpipe import CAMERA, SIZE, Ball, Peer, psnr
from benchmarks.timing import Row, best_times
from morphpose._video.movie import H264

FPS, SECONDS = 30, 2


def record_with_peer(peer: Peer, clip: mp.Clip, path: Path) -> None:
    """Record with morphpose's encoder settings. x264 is threaded, so here too encoding overlaps drawing."""
    reformatter = VideoReformatter()
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", FPS, dict(H264))
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height = SIZE
        stream.pix_fmt = "yuv420p"
        stream.codec_context.thread_type = "AUTO"
        stream.codec_context.colorspace = Colorspace.ITU709
        for morphs in clip(np.arange(FPS * SECONDS) / FPS).morphs:
            frame = reformatter.reformat(
                av.VideoFrame.from_numpy_buffer(peer.draw(morphs), "rgba"),
                format="yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
            )
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def some_frames(path: Path) -> NDArray[np.uint8]:
    with av.open(path) as container:
        frames = islice(container.decode(video=0), FPS - 1, None, FPS)
        return np.array([frame.to_ndarray() for frame in frames], np.uint8)


def rows() -> Iterator[Row]:
    ball = Ball.of(50_000)
    rest = ball.model.rest
    clip = mp.Clip.from_keys(
        [rest, rest.morph(ripple=1), rest.morph(stretch=1), rest], np.linspace(0, SECONDS, 4)
    )
    poses = clip(np.arange(FPS * SECONDS) / FPS)
    flops, traffic = np.sum(
        [ball.work(mp.render(ball.model, pose, size=SIZE, camera=CAMERA)) for pose in poses], axis=0
    )
    for antialias in (False, True):
        with closing(Peer(ball, antialias=antialias)) as peer, TemporaryDirectory() as folder:
            our_file, their_file = Path(folder, "ours.mp4"), Path(folder, "theirs.mp4")
            ours = partial(
                mp.record, ball.model, clip, our_file, size=SIZE, camera=CAMERA, antialias=antialias
            )
            times = best_times(ours, partial(record_with_peer, peer, clip, their_file), rounds=2)
            if (likeness := psnr(some_frames(our_file), some_frames(their_file))) < 38:
                raise AssertionError(f"the two videos agree to only {likeness:.1f} dB")
        work = f"{SECONDS} s of 720p, 50k triangles, to MP4{', 4× anti-aliased' * antialias}"
        yield Row(work, "moderngl and PyAV", times[0], times[1], 2, flops=flops, traffic=traffic)
