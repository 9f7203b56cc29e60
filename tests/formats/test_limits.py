"""Input past a limit is refused within 4 GiB, by an error that names the limit. The benchmarks time it."""

import re

import pytest

from tests.formats.facts import copy_of_data
from tests.formats.oversized import CASES, WIDE_TGA, refusal, write

pytestmark = [pytest.mark.unsanitized, pytest.mark.linux]


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_the_error_names_the_limit(tmp_path, name):
    error, _ = refusal(write(name, tmp_path))
    assert re.match(CASES[name][1], error), error


@pytest.mark.parametrize("suffix", ["ase", "obj", "dae", "gltf", "glb", "tga", "fbx", "bvh", "ply", "vrm"])
def test_a_file_past_2_gib_is_never_read(tmp_path, suffix):
    with (tmp_path / f"sparse.{suffix}").open("wb") as file:
        file.truncate(2**31 + 1)
    assert refusal(tmp_path / f"sparse.{suffix}")[0].startswith("LimitError: 2,147,483,649 bytes")


def test_a_texture_past_the_limit_stops_its_model(tmp_path):
    (copy_of_data(tmp_path) / "stripes.tga").write_bytes(WIDE_TGA)
    assert refusal(tmp_path / "house.obj")[0].startswith("LimitError: texture 'stripes.tga'")
