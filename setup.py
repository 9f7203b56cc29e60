"""Builds the two C extensions. Everything declarative is in pyproject.toml.

The build is for the platform that `sysconfig` names, which `_PYTHON_HOST_PLATFORM` overrides, and on macOS
for the architectures in `ARCHFLAGS`. It never goes by the machine that it runs on.
"""

import os
import re
import shlex
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# Contraction would fuse multiplies and adds on some CPUs only, and frames must match on all of them.
FLAGS = ["-std=c11", "-ffp-contract=off", "-fno-math-errno", "-fvisibility=hidden"]
if "-O" not in os.environ.get("CFLAGS", ""):
    FLAGS += ["-O3", "-g0"]
WARNINGS = ["-Wall", "-Wextra", "-Wshadow"]

# Each *.simd.c file is compiled once per level; csrc/core/base/simd.h picks one at run time.
X86_LEVELS = {
    "avx2": ["-mavx2", "-mfma"],
    "avx512": ["-mavx512f", "-mavx512dq", "-mavx512bw", "-mavx512vl", "-mfma"],
}

GLAD_API = "gl:core=3.3,egl=1.5"
GLAD_EXTENSIONS = Path("csrc/gl/extensions.txt")


class Target(NamedTuple):
    system: str  # such as linux, macosx or win
    architectures: list[str]

    @classmethod
    def named(cls, platform: str, archflags: str = "") -> "Target":
        system, *_, machine = platform.replace("win32", "win-x86").split("-")
        aliases = {"amd64": ["x86_64"], "universal2": ["x86_64", "arm64"]}
        asked = re.findall(r"-arch\s+(\S+)", archflags) if system == "macosx" else []
        return cls(system, asked or aliases.get(machine, [machine]))

    @property
    def simd_levels(self) -> dict[str, list[str]]:
        levels = X86_LEVELS if "x86_64" in self.architectures else {}
        # One command compiles every slice of a universal binary, and x86's flags must reach only its own.
        only = ["-Xarch_x86_64"] if len(self.architectures) > 1 else []
        return {"baseline": []} | {
            level: [word for flag in flags for word in (*only, flag)] for level, flags in levels.items()
        }


TARGET = Target.named(sysconfig.get_platform(), os.environ.get("ARCHFLAGS", ""))


def files(pattern: str, *folders: str) -> list[str]:
    return sorted(path.as_posix() for folder in folders for path in Path(folder).rglob(pattern))


def extension(name: str, *folders: str) -> Extension:
    return Extension(
        name,
        sources=files("*.c", "csrc/python/common", *folders),
        depends=files("*.h", "csrc"),
        include_dirs=["csrc", numpy.get_include()],
        py_limited_api=True,
    )


class BuildExtensions(build_ext):
    def get_ext_filename(self, fullname: str) -> str:
        return str(Path(*fullname.split("."))) + (".pyd" if TARGET.system == "win" else ".abi3.so")

    def build_extension(self, ext: Extension) -> None:
        jobs = [
            (source, level, [*WARNINGS, f"-DMP_SIMD_LEVEL={level}", *flags])
            for source in map(str, ext.sources)
            for level, flags in TARGET.simd_levels.items()
            if level == "baseline" or source.endswith(".simd.c")
        ]
        includes = [f"-I{folder}" for folder in (*ext.include_dirs, *self.include_dirs)]
        if ext.name == "morphpose._gl":
            loader = self.generate_gl_loader()
            includes.append(f"-I{loader / 'include'}")
            jobs += [(source, "baseline", []) for source in files("*.c", str(loader))]
        compiler, linker, libraries = self.commands()

        def compile_one(job: tuple[str, str, list[str]]) -> str:
            source, level, flags = job
            # The last three names tell sources apart, and Windows limits the length of a path.
            compiled = Path(self.build_temp, level, "-".join(Path(source).with_suffix(".o").parts[-3:]))
            compiled.parent.mkdir(parents=True, exist_ok=True)
            subprocess.run([*compiler, *includes, *FLAGS, *flags, "-c", source, "-o", compiled], check=True)
            return str(compiled)

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = list(pool.map(compile_one, jobs))
        linked = Path(self.build_temp, Path(self.get_ext_filename(ext.name)).name)
        subprocess.run([*linker, *objects, *libraries, "-o", linked], check=True)
        # Zig leaves other files beside what it links, which don't belong in the package.
        self.mkpath(str(Path(self.get_ext_fullpath(ext.name)).parent))
        self.copy_file(str(linked), self.get_ext_fullpath(ext.name))

    def commands(self) -> tuple[list[str], list[str], list[str]]:
        """How to compile, how to link, and what to link with."""
        if TARGET.system != "win":
            return (
                [*self.compiler.compiler_so, "-pthread"],
                self.compiler.linker_so,
                ["-pthread", "-lm", "-ldl"],
            )
        # MSVC lacks the vector types that the kernels are written in. Zig's clang comes as a wheel.
        machine = TARGET.architectures[0].replace("arm64", "aarch64")
        zig = [sys.executable, "-m", "ziglang", "cc", "-target", f"{machine}-windows-gnu"]
        compiler = [*zig, *shlex.split(os.environ.get("CFLAGS", ""))]
        linker = [*zig, "-shared", "-s", *shlex.split(os.environ.get("LDFLAGS", ""))]
        return (
            compiler,
            linker,
            [*(f"-L{folder}" for folder in self.library_dirs if Path(folder).is_dir()), "-lpython3"],
        )

    def generate_gl_loader(self) -> Path:
        """Run glad on the specifications that it bundles, so that the build needs no network."""
        folder = Path(self.build_temp, "glad")
        options = ["--reproducible", "--quiet", f"--api={GLAD_API}", f"--extensions={GLAD_EXTENSIONS}"]
        subprocess.run([sys.executable, "-m", "glad", *options, f"--out-path={folder}", "c"], check=True)
        return folder


if __name__ == "__main__":
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        sys.exit(
            "morphpose can't be installed on free-threaded Python, which lacks the stable ABI that it is "
            "built on. Use the ordinary build of this Python: its kernels use every core there too."
        )
    setup(
        ext_modules=[
            extension("morphpose._core", "csrc/core", "csrc/runtime", "csrc/python/core"),
            extension("morphpose._gl", "csrc/core/base", "csrc/gl", "csrc/python/gl"),
        ],
        cmdclass={"build_ext": BuildExtensions},
        options={"bdist_wheel": {"py_limited_api": "cp311"}},
    )
