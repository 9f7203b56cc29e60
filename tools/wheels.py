"""Builds a wheel for each platform, on any one Linux machine: `python tools/wheels.py [PLATFORM...]`.

Zig compiles for all of them. The headers of each platform's Python come from conda-forge, through
micromamba, and NumPy's come from its wheel for that platform.
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
OLDEST_PYTHON = "3.11"


class Platform(NamedTuple):
    python: str  # the platform as `sysconfig` names it
    zig: str  # Zig's target triple
    conda: str  # conda's subdirectory
    tag: str  # the wheel's platform tag


PLATFORMS = {
    "linux-x86_64": Platform("linux-x86_64", "x86_64-linux-gnu.2.28", "linux-64", "manylinux_2_28_x86_64"),
    "linux-arm64": Platform(
        "linux-aarch64", "aarch64-linux-gnu.2.28", "linux-aarch64", "manylinux_2_28_aarch64"
    ),
    "windows": Platform("win-amd64", "x86_64-windows-gnu", "win-64", "win_amd64"),
    "macos-x86_64": Platform("macosx-11.0-x86_64", "x86_64-macos.11.0", "osx-64", "macosx_11_0_x86_64"),
    # PyAV has no wheel for an earlier macOS on this processor.
    "macos-arm64": Platform("macosx-14.0-arm64", "aarch64-macos.14.0", "osx-arm64", "macosx_14_0_arm64"),
}


def run(*words: str | Path, **environment: str) -> None:
    """Run a command. If it fails, print its output and exit."""
    done = subprocess.run(words, env=os.environ | environment, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}\n{' '.join(map(str, words))} failed")


def fetch_headers(platform: Platform, prefix: Path) -> list[Path]:
    """Install the platform's Python and NumPy in `prefix`, and return the folders of their headers."""
    conda = ["--channel=conda-forge", f"--platform={platform.conda}", "--no-deps"]
    run("micromamba", "create", "--yes", "--prefix", prefix, *conda, f"python={OLDEST_PYTHON}")
    pip = [f"--platform={platform.tag}", f"--python-version={OLDEST_PYTHON}", "--only-binary=:all:"]
    run(sys.executable, "-m", "pip", "install", "--no-compile", "--target", prefix, *pip, "numpy>=2.0")
    return [next(prefix.glob("include/**/pyconfig.h")).parent, prefix / "numpy/_core/include"]


def build_wheel(platform: Platform, sdist: Path, work: Path, out: Path) -> Path:
    shutil.unpack_archive(sdist, work)
    source, prefix = work / sdist.name.removesuffix(".tar.gz"), work / "python"
    zig = f"{sys.executable} -m ziglang cc -target {platform.zig}"
    linking = {"win": f"-L{prefix}/libs", "osx": "-undefined dynamic_lookup"}.get(platform.conda[:3], "-s")
    includes = " ".join(f"-I{folder}" for folder in fetch_headers(platform, prefix))
    run(
        *(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", work, source),
        f"--config-setting=--build-option=--plat-name={platform.tag}",
        _PYTHON_HOST_PLATFORM=platform.python,
        CC=zig,
        LDSHARED=f"{zig} -shared",
        CFLAGS=f"{includes} -Werror",
        LDFLAGS=linking,
    )
    wheel = next(work.glob("*.whl"))
    return Path(shutil.move(wheel, out / wheel.name))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("platforms", nargs="*", metavar="PLATFORM", help=f"of {', '.join(PLATFORMS)}")
    parser.add_argument("--out", type=Path, default=ROOT / "dist")
    arguments = parser.parse_args()
    if unknown := set(arguments.platforms) - set(PLATFORMS):
        parser.error(f"{', '.join(sorted(unknown))} is not one of {', '.join(PLATFORMS)}")
    if not shutil.which("micromamba"):
        parser.error("micromamba is needed, to fetch the headers of each platform's Python")
    arguments.out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as work:
        run(sys.executable, "-m", "build", "--sdist", "--no-isolation", "--outdir", work, ROOT)
        sdist = Path(shutil.copy(next(Path(work).glob("*.tar.gz")), arguments.out))
        for name in arguments.platforms or PLATFORMS:
            print(build_wheel(PLATFORMS[name], sdist, Path(work, name), arguments.out), flush=True)


if __name__ == "__main__":
    main()
