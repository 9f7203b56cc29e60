"""How jobs scale with the number of keys: the time with 10 K keys, against the time with K."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import morphpose as mp
from benchmarks.scaling import GROWTH
from benchmarks.timing import Budget, best_times


def jobs(count: int, folder: str) -> dict[str, Callable[[], object]]:
    model, rng, path = mp.samples.character(), np.random.default_rng(0), Path(folder, f"{count}.json")
    rotations = model.rest.rotation + rng.normal(0, 0.05, (count, *model.rest.rotation.shape))
    keys = list(zip(rng.uniform(-1, 1, (count, 2)), model.rest.replace(rotation=rotations), strict=True))

    def add() -> mp.PoseSpace:
        space = mp.PoseSpace(model)
        for point, pose in keys:
            space.add(point, pose)
        return space

    space = add()
    mp.save_project(space, path)
    return {
        "add": add,
        "load_project": lambda: mp.load_project(path),
        "check": lambda: mp.check(space),
        "compare": lambda: mp.compare(space),
    }


def rows() -> Iterator[Budget]:
    with TemporaryDirectory() as folder:
        for name, few in (
            ("add", 400),
            ("load_project", 400),
            ("check", 40),
            ("check", 200),
            ("compare", 40),
        ):
            usual, large = best_times(jobs(few, folder)[name], jobs(10 * few, folder)[name], rounds=2)
            yield Budget(
                f"Time of `{name}` with {10 * few:,} keys",
                f"{GROWTH}× that with {few}",
                large,
                GROWTH * usual,
            )
