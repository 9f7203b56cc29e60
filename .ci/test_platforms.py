"""Checks of the wheels that `platforms` builds, and of the builds that it can't run."""

import os
import re
import runpy
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

SETUP = str(Path(__file__).parents[1] / "setup.py")
Target = runpy.run_path(SETUP)["Target"]

# For each platform, the marks of a library's system and processor, and the suffix that Python looks for.
BINARIES = {
    "manylinux_2_28_x86_64": (rb"\x7fELF.{14}\x3e\0", ".abi3.so"),
    "manylinux_2_28_aarch64": (rb"\x7fELF.{14}\xb7\0", ".abi3.so"),
    "win_amd64": (rb"MZ.*?PE\0\0\x64\x86", ".pyd"),
    "macosx_11_0_x86_64": (rb"\xcf\xfa\xed\xfe\x07\0\0\x01", ".abi3.so"),
    "macosx_14_0_arm64": (rb"\xcf\xfa\xed\xfe\x0c\0\0\x01", ".abi3.so"),
}


@pytest.mark.parametrize("tag", BINARIES)
@pytest.mark.parametrize("module", ["_core", "_gl"])
def test_a_wheel_holds_what_its_name_says(tag, module):
    (path,) = Path(os.environ["MORPHPOSE_WHEELS"]).glob(f"*-cp311-abi3-{tag}.whl")
    start, suffix = BINARIES[tag]
    with zipfile.ZipFile(path) as wheel:
        binary = wheel.read(f"morphpose/{module}{suffix}")
    assert re.match(start, binary, re.DOTALL)
    assert f"PyInit_{module}".encode() in binary
    assert all(int(minor) <= 28 for minor in re.findall(rb"GLIBC_2\.(\d+)", binary))
    assert not re.search(rb"python3\d+\.dll|libpython", binary)


@pytest.mark.parametrize("tag", BINARIES)
def test_every_dependency_has_a_wheel_for_the_oldest_system_of_a_tag(tag, tmp_path):
    (path,) = Path(os.environ["MORPHPOSE_WHEELS"]).glob(f"*-cp311-abi3-{tag}.whl")
    # Pip works out the older tags that a macOS accepts, but not those of a Linux.
    tags = {tag, *(tag.replace("_2_28", older) for older in ("_2_27", "_2_24", "2014"))}
    options = ["--dry-run", "--quiet", "--only-binary=:all:", "--python-version=3.11", f"--target={tmp_path}"]
    platforms = [f"--platform={each}" for each in tags]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, *platforms, path], check=True)


@pytest.mark.parametrize(
    ("platform", "archflags", "has_avx2"),
    [
        ("linux-x86_64", "", True),
        ("linux-aarch64", "-arch x86_64", False),
        ("win-amd64", "", True),
        ("macosx-10.9-universal2", "-arch arm64", False),
        ("macosx-11.0-arm64", "-arch x86_64", True),
    ],
)
def test_the_levels_are_the_targets(platform, archflags, has_avx2):
    assert ("avx2" in Target.named(platform, archflags).simd_levels) == has_avx2


def test_only_one_slice_of_a_universal_binary_gets_the_flags_of_x86():
    flags = Target.named("macosx-11.0-universal2").simd_levels["avx2"]
    slices = ["-target", "x86_64-apple-macos11", "-arch", "x86_64", "-arch", "arm64"]
    command = ["clang", "-###", *slices, *flags, "-c", "-x", "c", os.devnull]
    plan = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    jobs = re.findall(r'"-triple" "(\w+)-apple(.*)', plan)
    assert {machine: "+avx2" in rest for machine, rest in jobs} == {"x86_64": True, "arm64": False}


def test_free_threaded_python_is_refused_by_name(monkeypatch):
    monkeypatch.setitem(sysconfig.get_config_vars(), "Py_GIL_DISABLED", 1)
    with pytest.raises(SystemExit, match="free-threaded Python"):
        runpy.run_path(SETUP, run_name="__main__")
