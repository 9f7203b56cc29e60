import shutil
import subprocess
import sys

import pytest

import morphpose as mp
from benchmarks.desktop import PROGRAMS, virtual_desktop
from tests.editor.driving import three_keys


@pytest.fixture(scope="session")
def new_desktop():
    if missing := [program for program in PROGRAMS if not shutil.which(program)]:
        pytest.skip(f"{missing[0]} is not installed")
    return virtual_desktop


@pytest.fixture(scope="session")
def desktop(new_desktop, opengl):
    with new_desktop() as started:
        yield started


@pytest.fixture
def project(tmp_path):
    mp.save_project(three_keys(), tmp_path / "arm.json")
    return tmp_path / "arm.json"


@pytest.fixture
def launch(desktop, tmp_path):
    """Starts Python with these arguments in `tmp_path`, and waits for its window."""
    processes = []

    def start(*arguments, on=desktop):
        options = {
            "cwd": tmp_path,
            "env": {**on.environment, "TMPDIR": str(tmp_path)},
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
        }
        processes.append(subprocess.Popen([sys.executable, *map(str, arguments)], text=True, **options))
        on.await_viewer()
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        with process:
            print(process.stdout.read() if not process.stdout.closed else "")
