"""The machine's peak arithmetic rate and memory bandwidth, on all cores."""

import ctypes
import os
import platform
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.timing import best_times
from morphpose import _core


@dataclass(frozen=True)
class Machine:
    name: str
    flops: float  # float64 operations a second, in fused multiply-adds
    bandwidth: float  # bytes a second, read from memory

    def __str__(self) -> str:
        return f"{self.name}; {self.flops / 1e9:.0f} GFLOP/s in float64, {self.bandwidth / 1e9:.0f} GB/s"


def _rate(library: ctypes.CDLL, name: str, numbers: int, count: int, threads: int) -> float:
    kernel = library[name]
    kernel.restype, kernel.argtypes = ctypes.c_double, [ctypes.c_void_p, ctypes.c_size_t]
    arrays = [np.full(numbers, 0.5) for _ in range(threads)]
    with ThreadPoolExecutor(threads) as pool:

        def run() -> float:
            return float(sum(pool.map(lambda array: kernel(array.ctypes.data, count), arrays)))

        return run() / best_times(run)[0]


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    return next((line.split(": ")[1] for line in lines if line.startswith("model name")), platform.machine())


def measure() -> Machine:
    simd, threads = _core.runtime()
    with tempfile.TemporaryDirectory() as folder:
        built = f"{folder}/limits.so"
        flags = ["-O3", "-march=native", "-ffp-contract=fast", "-shared", "-fPIC", "-o", built]
        subprocess.run([os.environ.get("CC", "cc"), Path(__file__).with_name("limits.c"), *flags], check=True)
        library = ctypes.CDLL(built)
    return Machine(
        f"{_processor()}, {threads} threads, {simd}",
        _rate(library, "multiply_add", 2, 10_000_000, threads),
        _rate(library, "read_all", 2**26 // threads, 2**26 // threads, threads),
    )
