"""`morphpose.view`: the editor in a desktop window."""

from collections.abc import Sequence
from pathlib import Path

from morphpose._base.files import PathLike
from morphpose._editor.editor import Cursor, space_to_edit
from morphpose._editor.storage.project_file import ProjectFile
from morphpose._model.model import Model
from morphpose._rendering.settings import checked_size
from morphpose._spaces.space import PoseSpace
from morphpose._viewer.viewer import Viewer


def view(
    model_or_space: Model | PoseSpace,
    *,
    size: Sequence[int] | None = None,
    project: PathLike | None = None,
    cursor: Cursor | None = None,
) -> PoseSpace:
    """Pose, record and play in a window, until it is closed or interrupted.

    Call it from the main thread.

    Parameters
    ----------
    model_or_space : Model or PoseSpace
        A space is edited in place. With no `cursor`, its pad may have up to three dimensions.
        A model gets a new space.
    size : (int, int), optional
        The window's width and height.
    project : str or path, optional
        Where Ctrl+S saves. If it exists and a model is given, it is opened with that model. By default, the
        file that the space was opened from or saved to, or else a new one in the current folder. Work that is
        unsaved when the window closes is written too, beside this or else in a temporary folder, and its path
        is printed.
    cursor : callable, optional
        Drives the editor in place of the pointer, as from a gamepad. It is called for each frame, with no
        arguments, and returns a point of the pad, or None to leave that frame to the pointer.

    Returns
    -------
    PoseSpace
        The space that was edited.

    Raises
    ------
    GraphicsError
        If there is no display or no OpenGL 3.3. The message says what to install.

    Examples
    --------
    >>> import morphpose as mp
    >>> space = mp.view(mp.samples.character())  # doctest: +SKIP
    """
    if not (cursor is None or callable(cursor)):
        raise TypeError(f"cursor must be a function that returns a point, not {type(cursor).__name__}")
    path = None if project is None else Path(project)
    space = space_to_edit(model_or_space, path)
    viewer = Viewer(space, ProjectFile(space, path, in_memory=True), cursor)
    viewer.run(None if size is None else checked_size(size))
    return space
