"""Reconstructing a clip with a fitted pad."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import get_args

from morphpose._animation.blend import RotationMethod, check_rotation
from morphpose._animation.clip import Clip
from morphpose._base.arguments import check_choice, check_count
from morphpose._base.blas import one_blas_thread
from morphpose._model.model import Model
from morphpose._spaces.space import Layout, PoseSpace
from morphpose.methods._replay import replay
from morphpose.schemes._catalog import resolve
from morphpose.schemes._pad import Scheme


@dataclass(frozen=True)
class Pad:
    """Fits a pad to the training clips, and replays a clip with the cursor's best path.

    The clip is tracked in place, and its root path is then put back.

    Parameters
    ----------
    scheme, keys, dims, rotation
        As for `PoseSpace.from_clips`.
    layout : {"neutral", "fitted"}
        With "neutral", every scheme gets the same keys at the same sites for a seed. With "fitted", each gets
        those that suit it.

    Examples
    --------
    >>> import morphpose as mp
    >>> panda, walk = mp.samples.character(), mp.samples.walk()
    >>> reconstruct = mp.methods.Pad("barycentric", keys=8)(panda, {"walk": walk}, 0)
    >>> reconstruct(walk)
    <Clip of 0.9 s, from 0 to 0.9>
    """

    scheme: str | Scheme
    _: KW_ONLY
    keys: int = 12
    dims: int = 2
    rotation: RotationMethod = "matrix"
    layout: Layout = "neutral"

    def __post_init__(self) -> None:
        resolve(self.scheme)
        check_count(self.keys, "keys", 2)
        check_count(self.dims, "dims", 1)
        check_rotation(self.rotation)
        check_choice(self.layout, "layout", get_args(Layout))

    def __call__(self, model: Model, train: Mapping[str, Clip], seed: int) -> Callable[[Clip], Clip]:
        """Fit the pad.

        Parameters
        ----------
        model, train, seed
            As for any method.

        Returns
        -------
        callable
            It replays a clip.
        """
        # A fit magnifies rounding, which depends on BLAS's threads, and an executor may set their number.
        with one_blas_thread():
            space = PoseSpace.from_clips(
                model,
                train,
                keys=self.keys,
                dims=self.dims,
                scheme=self.scheme,
                rotation=self.rotation,
                layout=self.layout,
                seed=seed,
            )
        return partial(replay, space)
