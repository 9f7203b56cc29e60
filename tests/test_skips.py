"""A skipped test must not be reported as passed."""

import shutil
from pathlib import Path

pytest_plugins = ["pytester"]

TESTS = """
import pytest
from morphpose import _core

@pytest.fixture(autouse=True)
def old_processor(monkeypatch):
    monkeypatch.setattr(_core, "runtime", lambda: ("baseline", 1))

def test_at_each_level(simd):
    pass

def test_with_a_missing_package():
    pytest.importorskip("no_such_package")
"""


def test_a_missing_simd_level_is_skipped_and_a_missing_package_fails(pytester, monkeypatch):
    monkeypatch.setenv("MORPHPOSE_NO_SKIPS", "1")
    shutil.copy(Path(__file__).with_name("conftest.py"), pytester.path)
    pytester.makepyfile(TESTS)
    pytester.runpytest_subprocess().assert_outcomes(passed=1, skipped=2, failed=1)
