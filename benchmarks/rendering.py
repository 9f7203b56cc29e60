"""A textured 720p frame of morphing triangles, read back, against moderngl on llvmpipe."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial

import morphpose as mp
from benchmarks.llvmpipe import CAMERA, SIZE, Ball, Peer, psnr
from benchmarks.timing import Row, best_times


def rows() -> Iterator[Row]:
    for triangles, targets in ((5_000, (None, None)), (50_000, (3, 6)), (500_000, (None, None))):
        ball = Ball.of(triangles)
        pose = ball.model.rest.morph(ripple=0.7, stretch=0.5)
        for antialias, target in zip((False, True), targets, strict=True):
            with closing(Peer(ball, antialias=antialias)) as peer:
                ours = partial(mp.render, ball.model, pose, size=SIZE, camera=CAMERA, antialias=antialias)
                theirs = partial(peer.draw, pose.morphs)
                if (likeness := psnr(ours(), theirs())) < 40:
                    raise AssertionError(f"the two frames agree to only {likeness:.1f} dB")
                work = f"720p frame, {triangles // 1000}k triangles{', 4× anti-aliased' * antialias}"
                our_time, their_time = best_times(ours, theirs)
                flops, traffic = ball.work(ours())
                yield Row(
                    work, "moderngl on llvmpipe", our_time, their_time, target, flops=flops, traffic=traffic
                )
