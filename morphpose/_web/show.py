"""The interactive page of a model, a space or a stage, as a notebook's output."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from morphpose._animation.pose import Pose
from morphpose._export.export import model_and_space
from morphpose._export.motions import Clips, chosen_motions
from morphpose._export.page.contents import PageContents, resting_in
from morphpose._export.page.options import PageOptions
from morphpose._export.page.write import page_html
from morphpose._model.model import Model
from morphpose._rendering.settings import checked_size
from morphpose._spaces.space import PoseSpace
from morphpose._stage.stage import Stage
from morphpose._web.previews import page_still, png_of


@dataclass(frozen=True, repr=False)
class InlinePage:
    """What `show` returns. At the end of a notebook's cell, or given to `display`, it shows the page."""

    _page: str
    _still: bytes  # for wherever a notebook's scripts don't run, as on GitHub or in a PDF
    _size: tuple[int, int]

    def _repr_html_(self) -> str:
        width, height = self._size
        style = f"width: {width}px; max-width: 100%; height: {height}px; border: 1px solid #8884"
        return f'<iframe title="morphpose" style="{style}" srcdoc="{html.escape(self._page)}"></iframe>'

    def _repr_png_(self) -> bytes:
        return self._still

    def __repr__(self) -> str:
        return f"<A page of {len(self._page) / 1000:,.0f} kB for a notebook>"


def show(
    thing: Model | PoseSpace | Stage,
    motion: Clips | Pose | None = None,
    *,
    size: Sequence[int] = (800, 480),
    **options: Any,
) -> InlinePage:
    """Make the interactive page of a model, a space or a stage, as a notebook's output.

    The output holds all that it needs, so it plays in a saved notebook with no kernel, and after `nbconvert`.

    Parameters
    ----------
    thing : Model, PoseSpace or Stage
        What to show.
    motion : Clip, Take, str, Pose, or several clips, optional
        What to open with: anything that `export` takes as `clips`, or for a model one pose. By default, the
        page is the one that `export` writes.
    size : (int, int)
        The width and the height in pixels. A narrower notebook gets a narrower page.
    **options
        `ground`, `skeleton`, `shading`, `background` and `camera`, as for `export`; and `values`, `cmap`,
        `value_range` and `colorbar`, as for `record`.

    Returns
    -------
    object
        End a cell with it, or give it to IPython's `display`.

    Examples
    --------
    >>> import morphpose as mp
    >>> page = mp.show(mp.samples.fish(), mp.samples.swim(), ground=True)
    """
    if unknown := options.keys() - PageOptions.__dataclass_fields__:
        raise TypeError(f"show() got an unexpected keyword argument {min(unknown)!r}")
    width, height = checked_size(size)
    contents = _contents(thing, motion, PageOptions(**options))
    return InlinePage(
        page_html(contents, "morphpose"), png_of(page_still(contents, (width, height))), (width, height)
    )


def _contents(
    thing: Model | PoseSpace | Stage, motion: Clips | Pose | None, options: PageOptions
) -> PageContents:
    if isinstance(thing, Stage):
        if motion is not None:
            raise ValueError("a stage's motions are those of its actors, so motion doesn't apply")
        return PageContents.of_stage(thing, None, options)
    model, space = model_and_space(thing)
    if isinstance(motion, Pose):
        if shape := model._pose_or_rest(motion).shape:
            raise ValueError(
                f"motion must be a single pose, not a batch of shape {shape}; see Clip.from_keys"
            )
        return PageContents.of_space(PoseSpace(resting_in(model, motion)), {}, None, options)
    motions = chosen_motions(model, space, motion)
    contents = PageContents.of_space(PoseSpace(model) if space is None else space, motions, None, options)
    return contents if motion is None else replace(contents, opens_playing=True)
