"""Runs pytest as another project would, so the plugin must be found through its entry point."""

import os
import subprocess
import sys

PICTURES = """
import os, numpy as np, pytest
from morphpose.testing import assert_frame_matches

FRAME = np.full((4, 4, 3), int(os.environ["GREY"]), np.uint8)

@pytest.mark.parametrize("side", ["left"])
def test_fixture(morphpose_golden, side):
    morphpose_golden.assert_frame(FRAME)

def test_plain_call():
    assert_frame_matches(FRAME, "plain.png")
"""

BYSTANDER = """
import sys

def test_nothing_heavy_is_loaded():
    loaded = {name for name in sys.modules if name.startswith(("morphpose", "numpy", "PIL"))}
    assert not loaded
    assert "_morphpose_pytest" in sys.modules
"""


def pytest_in(folder, *options, grey=0):
    environment = os.environ | {"GREY": str(grey), "MORPHPOSE_UPDATE_GOLDEN": "", "PYTEST_ADDOPTS": ""}
    command = [sys.executable, "-m", "pytest", "-q", *options]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True).stdout


def test_golden_images_are_missing_then_written_then_compared(tmp_path):
    (tmp_path / "test_pictures.py").write_text(PICTURES)
    assert "2 failed" in pytest_in(tmp_path)
    assert "2 passed" in pytest_in(tmp_path, "--morphpose-update")
    written = sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.png"))
    assert written == ["golden/test_pictures/test_fixture[left].png", "plain.png"]
    assert "2 passed" in pytest_in(tmp_path, grey=1)
    failure = pytest_in(tmp_path, grey=9)
    assert "2 failed" in failure
    assert "test_fixture[left].diff.png" in failure


def test_other_projects_pay_nothing(tmp_path):
    (tmp_path / "test_other.py").write_text(BYSTANDER)
    assert "1 passed" in pytest_in(tmp_path)
