"""`mp.autodiff` forward and backward in PyTorch, against the usual ways to write the same in it."""

import sys
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from typing import Any

import numpy as np

import morphpose as mp
from benchmarks.timing import Row, best_times

VERTICES, SKINNED_POSES = 28_000, 128
BATCHES = 16, 256, 4096


def skinned_body() -> mp.Model:
    """Rings of vertices around each bone of a skeleton of 55, with four weights each."""
    rng, skeleton = np.random.default_rng(0), mp.samples.smpl(55)
    joints, parents = skeleton.positions(), skeleton.rig.parents.clip(0)
    bones = np.sort(rng.integers(len(joints), size=VERTICES))
    points = joints[bones] + rng.random((VERTICES, 1)) * (joints[parents] - joints)[bones]
    points += rng.normal(0, 0.02, points.shape)
    nearest = np.linalg.norm(points[:, None] - joints, axis=2).argsort(axis=1)[:, :4]
    return mp.Model.from_arrays(points, [], rest=skeleton.rest, skin=(nearest, rng.random(nearest.shape)))


def looped_transforms(torch: Any, parents: list[int], poses: mp.autodiff.Poses) -> Any:
    """A loop over the joints, with a batched 4×4 product for each."""
    x, y, z, w = torch.nn.functional.normalize(poses.rotation, dim=-1).unbind(-1)
    entries = (
        *(1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)),
        *(2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)),
        *(2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)),
    )
    linear = torch.stack(entries, -1).unflatten(-1, (3, 3)) * poses.scale[..., None, :]
    upper = torch.cat([linear, poses.translation[..., None]], -1)
    local = torch.cat([upper, torch.eye(4, device=x.device)[3:].expand(*x.shape, 1, 4)], -2)
    world: list[Any] = []
    for parent, matrix in zip(parents, local.unbind(1), strict=True):
        world.append(matrix if parent < 0 else world[parent] @ matrix)
    return torch.stack(world, 1)


def rows() -> Iterator[Row]:
    if not find_spec("torch"):
        print("PyTorch isn't installed, so mp.autodiff wasn't timed.", file=sys.stderr)
        return
    import torch

    model, rng = skinned_body(), np.random.default_rng(1)
    like, parents = (
        torch.zeros(1, device="cuda" if torch.cuda.is_available() else "cpu"),
        model.rig.parents.tolist(),
    )

    def row(
        work: str, peer: str, count: int, target: float, *functions: Callable[[mp.autodiff.Poses], Any]
    ) -> Row:
        batch = model.rest.with_rotations(rng.normal(0, 0.3, (count, len(parents), 3)), "axis-angle")
        poses = mp.autodiff.Poses(*(array.requires_grad_() for array in mp.autodiff.from_pose(batch, like)))
        upstream = torch.randn_like(functions[1](poses))

        def gradient(function: Callable[[mp.autodiff.Poses], Any]) -> Any:
            return torch.autograd.grad(function(poses), poses[:3], upstream)[1].cpu()  # which waits for a GPU

        ours, theirs = map(gradient, functions)
        np.testing.assert_allclose(ours, theirs, atol=1e-4 * float(theirs.abs().max()))
        seconds = best_times(lambda: gradient(functions[0]), lambda: gradient(functions[1]))
        return Row(work, peer, seconds[0], seconds[1], target)

    nodes, weights = model.skin
    dense = np.zeros((VERTICES, len(parents)))
    np.put_along_axis(dense, nodes, weights, axis=1)
    arrays = (
        dense,
        np.linalg.inv(model.transforms()),
        np.pad(model.vertices(), ((0, 0), (0, 1)), constant_values=1),
    )
    matrix, inverse_binds, points = (torch.tensor(array).to(like) for array in arrays)

    def by_vertex(poses: mp.autodiff.Poses) -> Any:
        bones = (looped_transforms(torch, parents, poses) @ inverse_binds)[:, :, :3]
        return ((matrix @ bones.flatten(2)).unflatten(-1, (3, 4)) * points[:, None]).sum(-1)

    work = f"`autodiff.vertices` and its gradient, {VERTICES // 1000}k vertices, {SKINNED_POSES} poses"
    yield row(
        work,
        "a matrix for each vertex",
        SKINNED_POSES,
        3,
        lambda poses: mp.autodiff.vertices(model, poses),
        by_vertex,
    )
    for count in BATCHES:
        yield row(
            f"`autodiff.transforms` and its gradient, {len(parents)} joints, {count:,} poses",
            "a loop over the joints",
            count,
            1,
            lambda poses: mp.autodiff.transforms(model, poses),
            lambda poses: looped_transforms(torch, parents, poses),
        )
