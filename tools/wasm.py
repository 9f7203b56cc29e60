"""Builds the runtime that an exported page runs: `python tools/wasm.py [--check]`.

The result is committed, because Zig is too large to be needed for an install. With --check, this fails unless
the source gives the very bytes that are committed.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
BUILT = ROOT / "morphpose/_export/page/browser/runtime.wasm"
# The linker drops whatever in these a page can't reach, such as the batches and their threads.
FOLDERS = "wasm", "runtime", "core/weights", "core/blend", "core/deform", "core/mesh", "core/motion"
FLAGS = [
    *("-target", "wasm32-wasi", "-mexec-model=reactor", "-msimd128"),
    *("-std=c11", "-Os", "-ffp-contract=off", "-fno-math-errno", "-fvisibility=hidden", "-Icsrc"),
    *("-Wall", "-Wextra", "-Wshadow", "-Werror", "-s", "-Wl,--gc-sections"),
]


def build() -> bytes:
    found = (path for folder in FOLDERS for path in (ROOT / "csrc" / folder).glob("*.c"))
    sources = sorted(path.relative_to(ROOT).as_posix() for path in found)
    with TemporaryDirectory() as folder:
        out = Path(folder, BUILT.name)
        subprocess.run(
            [sys.executable, "-m", "ziglang", "cc", *FLAGS, *sources, "-o", out], cwd=ROOT, check=True
        )
        return out.read_bytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    if not parser.parse_args().check:
        BUILT.write_bytes(build())
    elif build() != BUILT.read_bytes():
        sys.exit(f"{BUILT.relative_to(ROOT)} is out of date; run `make wasm`, and commit it")


if __name__ == "__main__":
    main()
