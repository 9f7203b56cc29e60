import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from morphpose import _core
from morphpose._base.signals import ENDING_SIGNALS

PROCESSOR_LACKS = "the processor lacks"


@pytest.fixture(scope="session")
def corpus():
    """The folder of real files, which are other people's work and so not in this repository."""
    folder = os.environ.get("MORPHPOSE_CORPUS")
    if not folder:
        pytest.skip("MORPHPOSE_CORPUS is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def opengl():
    """Skip the test if OpenGL doesn't work. It is tried in a subprocess, so that this one can still fork."""
    script = "import morphpose as mp; mp.render(mp.samples.pyramid(), size=(1, 1), backend='gl')"
    errors = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=False
    ).stderr
    if "GraphicsError" in errors:
        pytest.skip(errors.splitlines()[-1])


@pytest.fixture
def rng():
    return np.random.default_rng(2005)


@pytest.fixture(params=["baseline", "avx2", "avx512"])
def simd(request, monkeypatch):
    """Runs a test at each SIMD level, and skips it at one that the processor lacks."""
    monkeypatch.setenv("MORPHPOSE_SIMD", request.param)
    if _core.runtime()[0] != request.param:
        pytest.skip(f"{PROCESSOR_LACKS} {request.param}")
    return request.param


@pytest.fixture
def plainest(monkeypatch):
    """A context manager that selects one thread and the baseline SIMD level, for a reference result."""

    @contextmanager
    def context():
        with monkeypatch.context() as patch:
            patch.setenv("MORPHPOSE_SIMD", "baseline")
            patch.setenv("MORPHPOSE_THREADS", "1")
            yield

    return context


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"browser", "desktop"} & set(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.slow)


def pytest_runtest_setup(item):
    if isinstance(item, pytest.DoctestItem):
        item.dtest.globs.clear()  # a reader who pastes an example doesn't have its module's globals
    if item.get_closest_marker("linux") and sys.platform != "linux":
        pytest.skip("this needs Linux")


def fail_if_skipped(report):
    """Turn a skip into a failure if skips are forbidden, unless the processor lacks an instruction set."""
    if (
        report.skipped
        and os.environ.get("MORPHPOSE_NO_SKIPS")
        and PROCESSOR_LACKS not in str(report.longrepr)
    ):
        report.outcome = "failed"
        report.longrepr = f"skipped, although MORPHPOSE_NO_SKIPS is set: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_if_skipped((yield))


def pytest_configure():
    # A background job inherits these signals as ignored, and so would the subprocesses that tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number in ENDING_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
