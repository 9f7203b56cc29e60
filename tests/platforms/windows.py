"""Tests for Windows only. pytest doesn't collect this file by itself, so `.ci/platforms` names it."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import morphpose as mp


def test_a_model_may_be_on_another_drive_than_its_project(tmp_path):
    with TemporaryDirectory(dir=Path(__file__).parent) as elsewhere:
        assert Path(elsewhere).drive != tmp_path.drive
        space = mp.PoseSpace(mp.load(mp.export(mp.samples.pyramid(), Path(elsewhere, "a.glb"))))
        mp.save_project(space, project := tmp_path / "a.json")
        assert Path(elsewhere).as_posix() in project.read_text("utf-8")
        assert mp.load_project(project).model.rig == space.model.rig


def test_drawing_without_a_window_says_what_to_use_instead():
    with pytest.raises(mp.GraphicsError, match=r'for Linux\. Use backend="cpu"'):
        mp.render(mp.samples.pyramid(), backend="gl")
