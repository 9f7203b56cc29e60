"""Checks of the wheel that `portability` builds from the sdist. They run where that wheel is installed."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import morphpose

CHECKOUT = Path(os.environ["MORPHPOSE_CHECKOUT"])
WHEEL = Path(os.environ["MORPHPOSE_WHEEL"])


def test_the_wheel_is_abi3_and_has_every_file_of_the_package():
    listing = ["git", "ls-files", "morphpose", "_morphpose_pytest.py"]
    tracked = subprocess.check_output(listing, cwd=CHECKOUT, text=True).splitlines()
    with zipfile.ZipFile(WHEEL) as wheel:
        packaged = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert "-cp311-abi3-" in WHEEL.name
    assert packaged == {*tracked, "morphpose/_core.abi3.so", "morphpose/_gl.abi3.so"}


def test_the_installed_copy_is_the_one_under_test():
    assert Path(morphpose.__file__).is_relative_to(sys.prefix)


def test_the_installed_command_records_the_demo(tmp_path):
    command = Path(sys.executable).with_name("morphpose")
    subprocess.run([command, "demo", "--size", "64x64", "-o", "demo.mp4"], cwd=tmp_path, check=True)
    assert (tmp_path / "demo.mp4").read_bytes()[4:8] == b"ftyp"
