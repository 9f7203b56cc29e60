"""`morphpose.widget`: the editor in a notebook."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from morphpose._base.files import PathLike
from morphpose._model.model import Model
from morphpose._spaces.space import PoseSpace

if TYPE_CHECKING:
    from morphpose._web.notebook import Widget


def widget(
    model_or_space: Model | PoseSpace, *, size: Sequence[int] = (800, 520), project: PathLike | None = None
) -> Widget:
    """Make the editor for a notebook's cell, on a local kernel or a remote one.

    It needs the extra ``notebook``.

    Parameters
    ----------
    model_or_space : Model or PoseSpace
        A space is edited in place, and edits made in Python show at once. A model gets a new space.
    size : (int, int)
        The width and height in pixels. The widget is narrower if the cell is.
    project : str or path, optional
        Where Save writes. If it exists and a model is given, it is opened with that model. By default, the
        file that the space was opened from or saved to, or else a new one in the current folder.

    Returns
    -------
    Widget
        A Jupyter widget. Make it the last line of a cell to show it.

    Examples
    --------
    >>> import morphpose as mp
    >>> editor = mp.widget(mp.samples.character())
    >>> editor.space.add((0, 0), editor.space.model.rest, name="idle")
    'idle'
    """
    try:
        from morphpose._web.notebook import Widget
    except ImportError as error:
        raise ModuleNotFoundError(
            "the widget needs anywidget: pip install anywidget, then restart Jupyter and reload its page",
            name=error.name,
        ) from error
    from morphpose._editor.editor import space_to_edit
    from morphpose._rendering.settings import checked_size

    path = None if project is None else Path(project)
    return Widget(space_to_edit(model_or_space, path), checked_size(size), path)
