"""The commands that save and export."""

import os
from collections.abc import Callable
from copy import copy
from functools import partial
from pathlib import Path
from typing import Any

from morphpose._base.files import is_same_file
from morphpose._editor.jobs import Completion, Job
from morphpose._editor.modes.mode import ModeSwitcher
from morphpose._editor.storage.project_file import ProjectFile, unused_path
from morphpose._editor.ui.controls import Button, Control, Menu, TextField
from morphpose._editor.ui.state import Message
from morphpose._export.export import export
from morphpose._project.missing_methods import with_missing_methods_from
from morphpose._project.reading import read_project
from morphpose._video.record import record

Report = Callable[[str, bool], None]  # shows and logs a message; the flag is True for a failure


class FileCommands:
    def __init__(self, switcher: ModeSwitcher, project: ProjectFile, report: Report) -> None:
        self._switcher, self._session, self._project, self._report = (
            switcher,
            switcher.session,
            project,
            report,
        )
        self._newer_copy = project.newer_copy()

    def save_button(self) -> Button:
        return Button("Save", self._save_in_place, "Ctrl+S", is_unsaved=self._project.unsaved)

    def _save_in_place(self) -> None:
        if self._project.has_changed_on_disk:
            self._ask_to_replace(f"{self._project.name} has been changed from elsewhere.", None)
        else:
            self._save(None)

    def _ask_to_replace(self, reason: str, path: Path | None) -> None:
        self._session.ui.say(
            reason, Button("Replace it", partial(self._save, path)), Button("Keep it", lambda: None)
        )

    def _save(self, path: Path | None) -> None:
        self._switcher.end_recording()
        try:
            self._report(f"Saved {self._project.save(path)}", False)
        except (OSError, ValueError) as error:
            self._report(f"Not saved: {error}", True)

    def save_as_menu(self) -> Menu:
        def items() -> list[Control]:
            path = self._project.path or unused_path(self._project.stem, ".json")
            return [
                TextField(
                    "File name", str(path), self._save_as, "Save as", takes_focus=True, needs_enter=True
                )
            ]

        return Menu("save as", items)

    def _save_as(self, name: str) -> None:
        if not name.strip():
            raise ValueError("A project needs a name")
        path = Path(name.strip() + ("" if name.strip().lower().endswith(".json") else ".json")).expanduser()
        if self._project.path and is_same_file(path, self._project.path):
            self._save_in_place()
        elif os.path.lexists(path):
            self._ask_to_replace(f"{path} already exists.", path)
        else:
            self._save(path)

    def offer(self) -> Message | None:
        """The offer to open a rescued copy that is newer than the project, until it is answered."""
        if not (path := self._newer_copy):
            return None
        answers = Button("Open it", partial(self._open, path)), Button("Not now", self._drop_offer)
        return Message(f"{path.name} has work that is newer than this project.", answers=answers)

    def _drop_offer(self) -> None:
        self._newer_copy = None

    def _open(self, path: Path) -> None:
        """Load the copy as an edit that can be undone. Ctrl+S still saves to the project, not to the copy."""
        self._drop_offer()
        self._session.restore(with_missing_methods_from(read_project(path)._state, self._session.state))

    def exports(self) -> list[Button]:
        return [
            Button("The take, as a video", self.export_video, "Ctrl+E"),
            Button(
                "Everything, as GLB", partial(self._export, ".glb"), detail="For Blender and game engines"
            ),
            Button(
                "Everything, as a page", partial(self._export, ".html"), detail="One file, for any browser"
            ),
        ]

    @property
    def _picture_options(self) -> dict[str, Any]:
        display = self._session.state.display
        return {"shading": display.shading, "ground": self._session.has_ground, "skeleton": display.bones}

    def export_video(self) -> None:
        self._switcher.end_recording()
        session, space, name = self._session, copy(self._session.space), self._session.selection.take_name
        if not session.take:
            session.ui.say("There is no take to export yet. Press R, and move the mouse among the keys.")
            return
        options: dict[str, Any] = {**self._picture_options, "camera": space.camera}
        self._start(".mp4", lambda path: record(space.model, space.animate(name), path, **options))

    def _export(self, suffix: str) -> None:
        self._switcher.end_recording()
        options = self._picture_options if suffix == ".html" else {}
        self._start(suffix, partial(export, copy(self._session.space), **options))

    def _start(self, suffix: str, write: Callable[[Path], Path]) -> None:
        path = unused_path(self._project.stem, suffix).absolute()

        def work() -> Completion:
            write(path)
            return lambda: f"Exported {path}"

        self._session.ui.start_job(
            lambda: Job(f"Exporting {path.name}", f"{path.name} was not exported", work)
        )
