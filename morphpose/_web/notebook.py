"""The widget's kernel side. Each view of it in a browser (see browser/link.js) gets its own editor."""

import base64
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from io import StringIO
from pathlib import Path
from typing import Any
from weakref import WeakSet

import numpy as np
import traitlets
from anywidget import AnyWidget

from morphpose._base.arrays import finite
from morphpose._editor.blending import describe_error
from morphpose._editor.editor import Editor
from morphpose._editor.events import Event
from morphpose._editor.shapes import BACKGROUND
from morphpose._editor.storage.project_file import ProjectFile
from morphpose._editor.storage.recovery import RecoverableWork
from morphpose._rendering.packing import Packable
from morphpose._rendering.render import render
from morphpose._rendering.scripts import script, stylesheet
from morphpose._spaces.space import PoseSpace
from morphpose._web import cells, edited_spaces
from morphpose._web.previews import png_of
from morphpose._web.remote import RemoteEditor

MAX_VIEWS = 16  # a reloaded page never closes its views, so the least recently used are dropped
MAX_PRINTED = 300  # characters of a scheme's output that are sent with a frame
OUT_OF_DATE = "This widget is out of date: its cell has been run again since. Run the cell to see the latest."

# JupyterLab shows an error in place of a widget whose kernel has gone. This output is hidden except in that
# case, when it shows a still picture and hides the error.
_LOST = ".jp-NotebookPanel .jp-OutputArea:not(.morphpose-live)"
STAND_IN = f"""<style>
{_LOST} .morphpose-stand-in {{ display: block !important }}
{_LOST}:has(.morphpose-stand-in) .jp-OutputArea-output.jupyter-widgets {{ font-size: 0 }}
</style><img class="morphpose-stand-in" style="display: none" alt="The model"
src="data:image/png;base64,PICTURE">"""

_widgets: WeakSet["Widget"] = WeakSet()  # all that are alive, so that a new one can mark others out of date


class Widget(AnyWidget):
    """The editor in a notebook, as `morphpose.widget` returns it.

    It goes wherever a Jupyter widget does.

    Attributes
    ----------
    cursor : array_like (D,) or None
        A point of the pad, which drives the editor in place of the pointer. It is a trait, so other widgets
        can be linked to it. With None, the default, the pointer drives.

    Examples
    --------
    >>> import morphpose as mp
    >>> editor = mp.widget(mp.samples.dance())
    >>> editor.close()
    >>> len(editor.space)
    5
    """

    _esm = script("_web/browser/widget.js")
    _css = stylesheet("_web/browser/widget.css")
    cursor = traitlets.Any(None)
    _size = traitlets.Tuple(traitlets.Int(), traitlets.Int()).tag(sync=True)
    _still = traitlets.Unicode().tag(sync=True)  # a base64 PNG, shown until the kernel sends a frame

    def __init__(self, space: PoseSpace, size: tuple[int, int], project: Path | None) -> None:
        self._space, self._project = space, ProjectFile(space, project)
        self._work, self._recovery = (
            RecoverableWork(space, space._state),
            edited_spaces.recovery_for(space, project),
        )
        self._editors = OrderedDict[str, RemoteEditor]()  # by view id, least recently used first
        self._up_to_date: set[str] = set()  # views that haven't been told of an edit since their last frame
        self._first_run: cells.CellRun | None = None  # the run that first displayed this widget
        self._is_out_of_date = False
        super().__init__(_size=size)
        _widgets.add(self)
        self.on_msg(self._receive)
        space._store.observers.append(self._announce_edit)
        cells.watch(space)
        cells.listeners.append(self._after_cell)

    @property
    def space(self) -> PoseSpace:
        """The `PoseSpace` that is being edited."""
        return self._space

    @traitlets.validate("cursor")
    def _checked_cursor(self, proposal: dict[str, Any]) -> object:
        """It is kept as it was given, so that a two-way link to a slider gets a number back."""
        if (point := proposal["value"]) is not None:
            dims = self._space.sites.shape[1] if len(self._space) else "D"
            finite(np.atleast_1d(finite(point, "cursor", "...")), "cursor", dims)
        return tuple(point.ravel().tolist()) if isinstance(point, np.ndarray) else point

    @traitlets.observe("cursor")
    def _cursor_moved(self, _: object) -> None:
        self._announce_edit()

    def close(self) -> None:
        """Remove the widget from the notebook. The space keeps its edits."""
        with suppress(ValueError):
            self._space._store.observers.remove(self._announce_edit)
            cells.listeners.remove(self._after_cell)
        for view in reversed(list(self._editors)):
            self._forget(view)
        super().close()

    def __repr__(self) -> str:
        return f"<Widget for {self._space!r}>"

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]] | None:
        """Add a PNG, which a saved notebook keeps and shows wherever widgets don't run."""
        if not (bundled := super()._repr_mimebundle_(**options)):
            return None
        pose = self._space.poses[0] if len(self._space) else None
        pixels = render(
            self._space.model, pose, size=self._size, camera=self._space.camera, background=BACKGROUND
        )
        self._still = base64.b64encode(png_of(pixels[..., :3])).decode()
        return {**bundled[0], "image/png": self._still}, bundled[1]

    def _ipython_display_(self) -> None:
        from IPython.display import publish_display_data

        if not (bundled := self._repr_mimebundle_()):
            return
        publish_display_data(*bundled)  # type: ignore[no-untyped-call]
        stand_in = {"text/html": STAND_IN.replace("PICTURE", self._still), "text/plain": ""}
        publish_display_data(stand_in)  # type: ignore[no-untyped-call]
        if run := cells.running_cell():
            self._supersede(run)

    def _supersede(self, run: cells.CellRun) -> None:
        """Mark the widgets of this cell's earlier runs as out of date: a saved notebook may restore them."""
        self._is_out_of_date, self._first_run = False, self._first_run or run
        for other in _widgets:
            if (first := other._first_run) and first.cell_id == run.cell_id and first != run:
                other._is_out_of_date |= other.space is not self._space

    def _set_interrupted(self, scheme: object) -> None:
        for remote in self._editors.values():
            remote.editor.session.blender.interrupted = scheme

    def _after_cell(self) -> None:
        """A cell may fix a scheme without editing the space."""
        self._set_interrupted(None)
        self._announce_edit()

    def _announce_edit(self) -> None:
        """Tell each view, once, that its frame is stale. The view asks for a new one when it is ready."""
        for view in self._up_to_date.copy():
            self._up_to_date.discard(view)
            self.send({"view": view, "kind": "edited"})

    def _receive(self, _: object, request: Packable, _buffers: object) -> None:
        view = request["view"]
        if request.get("closed"):
            self._forget(view)
        elif self._is_out_of_date:
            self._up_to_date.add(view)
            self.send({"view": view, "kind": "stale", "message": OUT_OF_DATE})
        else:
            try:
                buffers = self._answer(view, request)
            # A raised error would only reach a log, and the view would keep waiting.
            except (Exception, SystemExit, KeyboardInterrupt) as error:
                self.send({"view": view, "kind": "error", "message": describe_error(error)})
            else:
                self.send({"view": view, "kind": "frame"}, buffers)

    def _answer(self, view: str, request: Packable) -> list[bytes]:
        self._up_to_date.discard(view)
        try:
            with self._registering_edits():
                remote = self._editor_for(view)
                remote.resize(*request["size"])
                with redirect_stdout(printed := StringIO()):
                    try:
                        remote.handle([Event(**event) for event in request["events"]])
                        frame = remote.editor.frame(request["time"])
                    except KeyboardInterrupt:  # the user has stopped a scheme that hangs, and it would again
                        self._set_interrupted(self._space.scheme)
                        frame = remote.editor.frame(request["time"])
        finally:
            self._up_to_date.add(view)
        return remote.answer(frame, request["lastSerial"], printed.getvalue()[-MAX_PRINTED:].strip())

    @contextmanager
    def _registering_edits(self) -> Iterator[None]:
        """If the block edits or saves the space, register it for recovery by later widgets."""
        store = self._space._store
        state, file = store.state, store.file
        try:
            yield
        finally:
            if not state.is_same_work(store.state) or file is not store.file:
                edited_spaces.register(self._work)

    def _editor_for(self, view: str) -> RemoteEditor:
        if view not in self._editors:
            self._editors[view] = RemoteEditor(
                Editor(
                    self._space,
                    self._size,
                    self._project,
                    recovery=self._recovery,
                    cursor=lambda: self.cursor,
                )
            )
        self._editors.move_to_end(view)
        if len(self._editors) > MAX_VIEWS:
            self._forget(next(iter(self._editors)))
        return self._editors[view]

    def _forget(self, view: str) -> None:
        self._up_to_date.discard(view)
        if remote := self._editors.pop(view, None):
            with self._registering_edits():
                remote.editor.finish(0)
