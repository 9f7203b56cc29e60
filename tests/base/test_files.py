"""Every way of saving handles an existing file safely, and leaves no temporary file."""

import os
import signal
import subprocess
import sys
import time

import pytest

import morphpose as mp
from tests.video.videos import contents


def record(path):
    model = mp.samples.pyramid()
    clip = mp.Clip.from_keys([model.rest] * 2, [0, 0.1])
    mp.record(model, clip, str(path).replace("_0001", ""), size=(16, 16))


WRITERS = {
    "a.json": lambda path: mp.save_project(mp.PoseSpace(mp.samples.pyramid()), path),
    "a.glb": lambda path: mp.export(mp.samples.pyramid(), path),
    "a.obj": lambda path: mp.export(mp.samples.fish(), path),
    "a.mp4": record,
    "a_0001.png": record,
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_read_only_file_is_kept(tmp_path, name):
    path = tmp_path / name
    path.write_text("precious")
    path.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only") as caught:
        WRITERS[name](path)
    assert caught.value.filename == str(path)
    assert contents(tmp_path) == {name: b"precious"}


@pytest.mark.linux
@pytest.mark.parametrize("name", WRITERS)
def test_the_mode_and_owner_are_kept(tmp_path, name):
    path = tmp_path / name
    path.write_text("old")
    path.chmod(0o640)
    owner = (1234, 4321) if os.geteuid() == 0 else (os.geteuid(), max(os.getgroups(), default=os.getegid()))
    os.chown(path, *owner)
    WRITERS[name](path)
    status = path.stat()
    assert path.read_bytes() != b"old"
    assert (status.st_mode & 0o777, status.st_uid, status.st_gid) == (0o640, *owner)


@pytest.mark.linux
@pytest.mark.parametrize("name", ["a.mp4", "a.png"])
def test_sigterm_leaves_no_draft(tmp_path, name):
    script = (
        "import morphpose as mp; model = mp.samples.pyramid();"
        f"mp.record(model, mp.Clip.from_keys([model.rest] * 2, [0, 3000]), {name!r})"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as process:
        while process.poll() is None and not any(path.is_file() for path in tmp_path.rglob("*")):
            time.sleep(0.01)
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert list(tmp_path.iterdir()) == []
