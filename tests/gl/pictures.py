"""Comparing what OpenGL draws with what the CPU renderer does."""

import numpy as np

import morphpose as mp

SIZE = (320, 240)


def decibels(one, other):
    """The peak signal-to-noise ratio of two RGBA pictures, as they look on white."""
    one, other = (255 - (255 - image[..., :3]) * (image[..., 3:] / 255) for image in (one, other))
    return 10 * np.log10(255**2 / max(np.mean((one - other) ** 2), 1e-6))


def agreement(model, pose=None, **options):
    """The PSNR between the two backends' pictures, which must not be blank."""
    cpu, gl = (mp.render(model, pose, **{"size": SIZE, **options}, backend=name) for name in ("cpu", "gl"))
    assert cpu.std(axis=(-3, -2)).max() > 0
    return decibels(cpu, gl)
