"""The C runtime on its own, under the sanitizers; see harness.c."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

import morphpose as mp
from morphpose import _core
from morphpose._base.tables import Compiled, table
from morphpose._spaces.easing import Easing
from morphpose.schemes._catalog import NAMES
from tests.geometry.tubes import bending, tube
from tests.spaces.test_player import gait
from tests.test_nonlinear_job import correcting, turning
from tests.web.spaces import random_space, scipy_rbf
from tests.web.unpacking import tables_of

pytestmark = [pytest.mark.linux, pytest.mark.unsanitized]

SOURCES = Path(__file__).parents[2] / "csrc"
FOLDERS = "runtime", "core/base", "core/weights", "core/blend", "core/deform", "core/mesh", "core/motion"
FLAGS = [
    "-std=c11",
    "-O1",
    "-ffp-contract=off",
    f"-I{SOURCES}",
    "-fsanitize=address,undefined",
    "-fno-sanitize-recover",
]


def play(harness, tables, folder):
    paths = [folder / f"{number}.table" for number in range(len(tables))]
    for path, content in zip(paths, tables, strict=True):
        path.write_bytes(content.tobytes())
    done = subprocess.run([harness, *paths], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return np.array(done.stdout.split(), float)


def built_harness(folder):
    sources = [path for name in FOLDERS for path in (SOURCES / name).glob("*.c")]
    counted = ["-Dcalloc=counted_calloc", "-Dmalloc=counted_malloc", "-ffunction-sections", "-fdata-sections"]
    subprocess.run(["cc", *FLAGS, *counted, "-c", *sources], cwd=folder, check=True)
    linking = ["-lm", "-pthread", "-Wl,--unresolved-symbols=ignore-in-object-files"]
    harness = Path(__file__).with_name("harness.c")
    subprocess.run(
        ["cc", *FLAGS, harness, *folder.glob("*.o"), *linking, "-o", folder / "harness"], check=True
    )
    return folder / "harness"


def stepped(space, **options):
    player = mp.Player(space, **options)
    pose = [player.step((0.6 * step / 30, 0.3), 1 / 60) for step in range(1, 31)][-1]
    return np.concatenate([pose.translation.ravel(), pose.rotation.ravel(), pose.morphs])


@pytest.mark.slow
def test_it_plays_as_python_does_allocates_nothing_and_survives_bad_tables(tmp_path, rng):
    """One test, so that the harness is built once."""
    harness, walking = built_harness(tmp_path), gait()
    walking.rotation, walking.pins = "nlerp", ["left_foot", "right_foot"]
    found = play(harness, walking._pipeline.compiled(travels=True).tables, tmp_path)
    np.testing.assert_array_equal(found, stepped(walking, travel=True))
    for scheme in NAMES[:9]:
        space = random_space(rng, scheme, "geodesic" if scheme == "nearest" else "matrix")
        np.testing.assert_array_equal(
            play(harness, space._pipeline.compiled().tables, tmp_path), stepped(space)
        )
    curled = bending(*tube(3, 3), curl=(0, 0, 90))
    for source in (random_space(rng, scipy_rbf), curled, correcting(), turning()):
        play(harness, tables_of(mp.export(source, tmp_path / "page.html")), tmp_path)
    play(harness, Easing(rng.normal(size=(6, 2))).compiled.tables, tmp_path)


def test_tables_that_disagree_are_refused(rng):
    scheme, keys, *cycles = gait()._pipeline.compiled().tables
    other_scheme, other_keys, bounds = random_space(rng)._pipeline.compiled().tables
    for tables, cause in [
        ([other_scheme, keys, *cycles], "keys"),
        ([scheme, keys, cycles[0]], "has no table"),
        ([keys, *cycles, cycles[0]], "companions"),
        ([keys, keys], "companions"),
        ([bounds], "companions"),
        ([keys, *cycles, bounds], "bounds"),
        ([other_keys, table("bounds", np.zeros((2, 3)), 0)], "arrays"),
        ([scheme[:-64]], "panels"),
    ]:
        with pytest.raises(mp.FormatError, match=cause):
            Compiled(tables)
    with pytest.raises(ValueError, match="no keys"):
        _core.blend_keys(Compiled([scheme]).handle, np.ones((1, 3)), None, None, True)
