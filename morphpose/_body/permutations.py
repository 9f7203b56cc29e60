"""The 48 matrices that take axes to axes, and the 24 of them that are rotations."""

import itertools

import numpy as np

SIGNED_PERMUTATIONS = np.array(
    [
        np.eye(3)[list(order)] * signs
        for order in itertools.permutations(range(3))
        for signs in itertools.product((1, -1), repeat=3)
    ]
)
AXIS_ROTATIONS = SIGNED_PERMUTATIONS[np.linalg.det(SIGNED_PERMUTATIONS) > 0]
