"""The package installs, and runs outside the checkout, from each kind of distribution."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

pytestmark = [pytest.mark.timeout(900), pytest.mark.unsanitized]


def run(*command, **options):
    # These builds are about what is packaged, so they are made quick and not fast.
    environment = {**os.environ, "CFLAGS": "-O0", "PYTHONPATH": ""}
    result = subprocess.run(command, capture_output=True, text=True, check=False, env=environment, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A repository of the working tree, without what git ignores."""
    if not shutil.which("git") or not (ROOT / ".git").exists():
        pytest.skip("needs git, and a clone")
    folder = tmp_path_factory.mktemp("repository")
    run("git", "init", folder)
    run("git", f"--git-dir={folder}/.git", f"--work-tree={ROOT}", "add", "--all", cwd=ROOT)
    run(
        "git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "Test", cwd=folder
    )
    run("git", "checkout", ".", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """`build` makes the sdist and then the wheel from it, as installing the sdist would."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, repository)
    return next(folder.glob("*.whl"))


def test_the_wheel_is_abi3_and_has_every_file_of_the_package(wheel, repository):
    tracked = run("git", "ls-files", "morphpose", "_morphpose_pytest.py", cwd=repository).splitlines()
    packaged = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert "-cp311-abi3-" in wheel.name
    assert packaged == {*tracked, "morphpose/_core.abi3.so", "morphpose/_gl.abi3.so"}


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_an_installed_copy_records_the_demo(kind, request, repository, tmp_path):
    source = request.getfixturevalue("wheel") if kind == "wheel" else f"git+{repository.as_uri()}"
    run(sys.executable, "-m", "venv", tmp_path / "env")
    python = tmp_path / "env/bin/python"
    run(python, "-m", "pip", "install", "--no-deps", source)
    # The dependencies are borrowed from this environment, whose own morphpose stays out of reach.
    (packages,) = tmp_path.glob("env/lib/python*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    assert run(python, "-c", "import morphpose; print(morphpose.__file__)", cwd=tmp_path).startswith(
        str(packages)
    )
    run(tmp_path / "env/bin/morphpose", "demo", "--size", "64x64", "-o", "demo.mp4", cwd=tmp_path)
    assert (tmp_path / "demo.mp4").read_bytes()[4:8] == b"ftyp"
