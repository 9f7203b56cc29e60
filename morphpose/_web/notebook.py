"""The widget: it carries messages between browser/link.js and an editor for each place where it is shown."""

import base64
from collections import OrderedDict
from contextlib import suppress
from io import BytesIO
from typing import Any

import traitlets
from anywidget import AnyWidget
from PIL import Image

from morphpose._editor.editor import Editor
from morphpose._editor.events import Event
from morphpose._editor.saving import ProjectFile
from morphpose._editor.shapes import BACKGROUND
from morphpose._rendering.packing import Packable
from morphpose._rendering.render import render
from morphpose._rendering.scripts import script, stylesheet
from morphpose._spaces.space import PoseSpace, store_of
from morphpose._web.remote import RemoteEditor

MOST_VIEWS = 16  # a page that is reloaded never says that its views have gone


class Widget(AnyWidget):
    """What `morphpose.widget` returns. It goes wherever a Jupyter widget does."""

    _esm = script("_web/browser/widget.js")
    _css = stylesheet("_web/browser/widget.css")
    _size = traitlets.Tuple(traitlets.Int(), traitlets.Int()).tag(sync=True)
    _still = traitlets.Unicode().tag(sync=True)  # a PNG in base 64, for wherever no kernel answers

    def __init__(self, space: PoseSpace, size: tuple[int, int]) -> None:
        self._space, self._project = space, ProjectFile(space, None)
        self._editors = OrderedDict[str, RemoteEditor]()  # by view, the longest silent first
        self._current: set[str] = set()  # views that think that their frame is up to date
        super().__init__(_size=size)
        self.on_msg(self._receive)
        store_of(space).observers.append(self._announce_edit)

    @property
    def space(self) -> PoseSpace:
        """The space that is being edited."""
        return self._space

    def close(self) -> None:
        """Remove the widget from the notebook. The space keeps its edits."""
        with suppress(ValueError):
            store_of(self._space).observers.remove(self._announce_edit)
        for view in list(self._editors):
            self._forget(view)
        super().close()

    def __repr__(self) -> str:
        return f"<Widget for {self._space!r}>"

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]] | None:
        """A notebook keeps the picture, and shows it wherever widgets don't run."""
        if not (bundled := super()._repr_mimebundle_(**options)):
            return None
        pose = self._space.poses[0] if len(self._space) else None
        pixels = render(
            self._space.model, pose, size=self._size, camera=self._space.camera, background=BACKGROUND
        )
        Image.fromarray(pixels[..., :3]).save(png := BytesIO(), "PNG")
        self._still = base64.b64encode(png.getvalue()).decode()
        return {**bundled[0], "image/png": self._still}, bundled[1]

    def _announce_edit(self) -> None:
        """Tell each view once that it is out of date. It asks for a frame when it is ready for one."""
        for view in self._current.copy():
            self._current.discard(view)
            self.send({"view": view, "kind": "edited"})

    def _receive(self, _: object, request: Packable, _buffers: object) -> None:
        view = request["view"]
        if request.get("closed"):
            self._forget(view)
            return
        try:
            buffers = self._answer(view, request)
        except Exception as error:  # the view waits for an answer, and a traceback would only reach a log
            self.send({"view": view, "kind": "error", "message": f"{type(error).__name__}: {error}"})
        else:
            self.send({"view": view, "kind": "frame"}, buffers)

    def _answer(self, view: str, request: Packable) -> list[bytes]:
        self._current.discard(view)
        try:
            remote = self._editor_for(view)
            remote.resize(*request["size"])
            remote.handle([Event(**event) for event in request["events"]])
        finally:
            self._current.add(view)
        return remote.answer(request["time"], request["held"])

    def _editor_for(self, view: str) -> RemoteEditor:
        if view not in self._editors:
            self._editors[view] = RemoteEditor(Editor(self._space, self._size, self._project))
        self._editors.move_to_end(view)
        if len(self._editors) > MOST_VIEWS:
            self._forget(next(iter(self._editors)))
        return self._editors[view]

    def _forget(self, view: str) -> None:
        self._current.discard(view)
        if remote := self._editors.pop(view, None):
            remote.editor.finish(0)
