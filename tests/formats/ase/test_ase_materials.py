import numpy as np
import pytest
from numpy.testing import assert_allclose

import morphpose as mp
from tests.formats.ase.builder import TRIANGLE, block, load, mesh, node
from tests.formats.facts import at_corners, face_materials
from tests.formats.tga_files import tga

UVS = [(0, 0), (1, 0), (0.5, 0.5)]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "blue.tga").write_bytes(tga([[(255, 0, 0)] * 2]))
    (tmp_path / "mask.tga").write_bytes(tga([[(0, 0, 0), (255, 255, 255)]]))
    return tmp_path


def bitmap(keyword, name, *lines):
    return block(keyword, *lines, f'*BITMAP "{name}"')


def with_material(folder, *lines, ids=(0,)):
    """A model with one material, and a face for each of `ids`."""
    shape = mesh(TRIANGLE, [(0, 1, 2)] * len(ids), traits=[f"*MESH_MTLID {id_}" for id_ in ids], uvs=UVS)
    return load(
        folder, node("box", shape, "*MATERIAL_REF 0"), block("MATERIAL_LIST", block("MATERIAL 0", *lines))
    )


def test_a_material_has_a_colour_and_an_opacity(folder):
    lines = '*MATERIAL_NAME "glass"', "*MATERIAL_DIFFUSE 0.25 0.5 1", "*MATERIAL_TRANSPARENCY 0.25"
    (glass,) = face_materials(with_material(folder, *lines, "*MATERIAL_SELFILLUM 1"))
    assert (glass.name, glass.color, glass.alpha_mode, glass.unlit) == (
        "glass",
        (0.25, 0.5, 1, 0.75),
        "blend",
        True,
    )


def test_a_model_that_would_be_invisible_warns(folder):
    with pytest.warns(mp.MorphposeWarning, match="every material is fully transparent"):
        with_material(folder, "*MATERIAL_TRANSPARENCY 1")


def test_material_ids_wrap_around_the_sub_materials(folder):
    subs = (block(f"SUBMATERIAL {index}", f'*MATERIAL_NAME "{name}"') for index, name in enumerate("abc"))
    assert [item.name for item in face_materials(with_material(folder, *subs, ids=[2, 0, 3, 7, 1]))] == list(
        "caabb"
    )


def test_sub_materials_nest(folder):
    inner = (block(f"SUBMATERIAL {index}", f'*MATERIAL_NAME "{name}"') for index, name in enumerate("abc"))
    model = with_material(folder, block("SUBMATERIAL 0", *inner), ids=[1, 5])
    assert [item.name for item in face_materials(model)] == ["b", "c"]


def test_without_a_material_an_object_has_its_wireframe_colour(folder):
    model = load(folder, node("box", mesh(), "*WIREFRAME_COLOR 0.5 0.25 0"))
    assert face_materials(model)[0].color == (0.5, 0.25, 0, 1)
    with pytest.warns(mp.MorphposeWarning, match=r"\*MATERIAL_REF 3 names no material"):
        load(folder, node("box", mesh(), "*MATERIAL_REF 3"))


@pytest.mark.parametrize(
    "maps",
    [
        [bitmap("MAP_DIFFUSE", r"C:\My Maps\BLUE.JPG")],
        [bitmap("MAP_BUMP", "mask.tga"), bitmap("MAP_DIFFUSE", "blue.tga"), bitmap("MAP_SHINE", "gone.tga")],
        [block("MAP_DIFFUSE", bitmap("MAP_GENERIC", "blue.tga"), bitmap("MAP_GENERIC", "mask.tga"))],
        [bitmap("MAP_GENERIC", "blue.tga", "*MAP_SUBNO 1"), bitmap("MAP_GENERIC", "mask.tga")],
    ],
    ids=["elsewhere", "among others", "in a mix", "of a physical material"],
)
def test_the_diffuse_map_replaces_the_colour(folder, maps):
    (material,) = face_materials(with_material(folder, "*MATERIAL_DIFFUSE 0 0 0", *maps))
    assert (material.texture.name, material.color, material.alpha_mode) == (
        "blue.tga",
        (1, 1, 1, 1),
        "opaque",
    )


@pytest.mark.parametrize(
    "other",
    [
        bitmap("MAP_GENERIC", "mask.tga", "*MAP_SUBNO 30"),
        *(bitmap("MAP_DIFFUSE", name) for name in ("", "None", r"\.bmp")),
    ],
)
def test_other_maps_and_placeholders_are_no_texture(folder, other):
    assert face_materials(with_material(folder, other))[0].texture is None


def test_an_opacity_map_becomes_alpha(folder):
    maps = bitmap("MAP_DIFFUSE", "blue.tga"), bitmap("MAP_OPACITY", "mask.tga")
    (material,) = face_materials(with_material(folder, *maps))
    assert material.texture.pixels.tolist() == [[[0, 0, 255, 0], [0, 0, 255, 255]]]
    assert material.alpha_mode == "cutout"


def test_each_map_is_shifted_and_then_turned_and_tiled_about_its_centre(folder):
    settings = [
        [],
        ["*UVW_U_OFFSET 0.25"],
        ["*UVW_U_TILING 3", "*UVW_V_TILING 2"],
        [f"*UVW_ANGLE {np.pi / 2}"],
    ]
    subs = (
        block(f"SUBMATERIAL {i}", bitmap("MAP_DIFFUSE", "blue.tga", *item)) for i, item in enumerate(settings)
    )
    uvs = at_corners(with_material(folder, *subs, ids=range(4))._asset.parts[0].uvs)
    expected = [
        UVS,
        [(-0.25, 0), (0.75, 0), (0.25, 0.5)],
        [(-1, -0.5), (2, -0.5), (0.5, 0.5)],
        [(1, 0), (1, 1), (0.5, 0.5)],
    ]
    assert_allclose(uvs * (1, -1) + (0, 1), expected, atol=1e-6)


def test_an_export_names_the_maps_that_were_not_read(folder):
    model = with_material(folder, bitmap("MAP_DIFFUSE", "blue.tga"), bitmap("MAP_BUMP", "mask.tga"))
    with pytest.warns(mp.MorphposeWarning, match="the maps of material .*, but for colour and opacity"):
        mp.export(model, folder / "out.glb")
