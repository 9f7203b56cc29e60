"""Builds the two C extensions. Everything declarative is in pyproject.toml."""

import os
import platform
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# Contraction would fuse multiplies and adds on some CPUs only, and frames must match on all of them.
FLAGS = ["-std=c11", "-ffp-contract=off", "-fno-math-errno", "-fvisibility=hidden", "-pthread"]
if "-O" not in os.environ.get("CFLAGS", ""):
    FLAGS += ["-O3", "-g0"]
WARNINGS = ["-Wall", "-Wextra", "-Wshadow"]

# Each *.simd.c file is compiled once per level; csrc/core/base/simd.h picks one at run time.
SIMD_LEVELS: dict[str, list[str]] = {"baseline": []}
if platform.machine() in ("x86_64", "AMD64"):
    SIMD_LEVELS["avx2"] = ["-mavx2", "-mfma"]
    SIMD_LEVELS["avx512"] = ["-mavx512f", "-mavx512dq", "-mavx512bw", "-mavx512vl", "-mfma"]

GLAD_API = "gl:core=3.3,egl=1.5"
GLAD_EXTENSIONS = Path("csrc/gl/extensions.txt")


def files(pattern: str, *folders: str) -> list[str]:
    return sorted(str(path) for folder in folders for path in Path(folder).rglob(pattern))


def extension(name: str, *folders: str) -> Extension:
    return Extension(
        name,
        sources=files("*.c", "csrc/python/common", *folders),
        depends=files("*.h", "csrc"),
        include_dirs=["csrc", numpy.get_include()],
        libraries=["m", "dl"],
        extra_link_args=["-pthread"],
        py_limited_api=True,
    )


class BuildExtensions(build_ext):
    def build_extension(self, ext: Extension) -> None:
        jobs = [
            (source, level, [*WARNINGS, f"-DMP_SIMD_LEVEL={level}", *flags])
            for source in map(str, ext.sources)
            for level, flags in SIMD_LEVELS.items()
            if level == "baseline" or source.endswith(".simd.c")
        ]
        includes = list(ext.include_dirs)
        if ext.name == "morphpose._gl":
            loader = self.generate_gl_loader()
            includes.append(str(loader / "include"))
            jobs += [(source, "baseline", []) for source in files("*.c", str(loader))]

        def compile_one(job: tuple[str, str, list[str]]) -> str:
            source, level, flags = job
            folder = str(Path(self.build_temp, level))
            objects: list[str] = self.compiler.compile(
                [source], output_dir=folder, include_dirs=includes, extra_postargs=FLAGS + flags
            )
            return objects[0]

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = list(pool.map(compile_one, jobs))
        self.compiler.link_shared_object(
            objects,
            self.get_ext_fullpath(ext.name),
            libraries=ext.libraries,
            extra_postargs=ext.extra_link_args,
        )

    def generate_gl_loader(self) -> Path:
        """Run glad on the specifications that it bundles, so that the build needs no network."""
        folder = Path(self.build_temp, "glad")
        options = ["--reproducible", "--quiet", f"--api={GLAD_API}", f"--extensions={GLAD_EXTENSIONS}"]
        subprocess.run([sys.executable, "-m", "glad", *options, f"--out-path={folder}", "c"], check=True)
        return folder


setup(
    ext_modules=[
        extension("morphpose._core", "csrc/core", "csrc/python/core"),
        extension("morphpose._gl", "csrc/core/base", "csrc/gl", "csrc/python/gl"),
    ],
    cmdclass={"build_ext": BuildExtensions},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
