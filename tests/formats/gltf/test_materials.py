import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import morphpose as mp
from tests.formats.gltf.builder import PIXELS, TRIANGLE, Gltf, data_uri, png, seen
from tests.formats.test_images import saved
from tests.rendering.scenes import FRONT

HALF_IN_SRGB = 188


def painted(surface, **material):
    file = Gltf()
    file.attributes["TEXCOORD_0"] = file.accessor(TRIANGLE[:, :2])
    file.primitive["material"] = file.add("materials", pbrMetallicRoughness=surface, **material)
    return file


def textured(uv, reference=(), **sampler):
    """A triangle that shows just one spot of its texture."""
    file = painted({"baseColorTexture": {"index": 0, **dict(reference)}})
    file.texture(magFilter=9728, **sampler)
    file.attributes["TEXCOORD_0"] = file.accessor([uv] * 3)
    return file


def test_the_base_colour_is_linear(tmp_path):
    file = painted({"baseColorFactor": [0.5, 0, 1, 1]})
    assert_allclose(seen(file.load(tmp_path)), (HALF_IN_SRGB, 0, 255, 255), atol=1)


@pytest.mark.parametrize(("dtype", "half"), [("float32", 0.5), ("uint8", 128), ("uint16", 32768)])
@pytest.mark.parametrize("width", [3, 4])
def test_vertex_colours_are_linear(tmp_path, dtype, half, width):
    file = Gltf()
    file.attributes["COLOR_0"] = file.accessor([(half, 0, half, half)[:width]] * 3, dtype, normalized=True)
    assert_allclose(seen(file.load(tmp_path)), (HALF_IN_SRGB, 0, HALF_IN_SRGB, 255), atol=1)


@pytest.mark.parametrize(
    ("material", "alpha"),
    [
        ({}, 255),
        ({"alphaMode": "BLEND"}, 102),
        ({"alphaMode": "MASK"}, 0),
        ({"alphaMode": "MASK", "alphaCutoff": 0.3}, 255),
    ],
)
def test_alpha_modes(tmp_path, material, alpha):
    file = painted({"baseColorFactor": [1, 1, 1, 0.4]}, **material)
    assert seen(file.load(tmp_path))[3] == pytest.approx(alpha, abs=1)


@pytest.mark.parametrize(
    ("uv", "sampler", "texel"),
    [
        ((0.25, 0.25), {}, (0, 0)),
        ((0.25, 0.75), {}, (1, 0)),
        ((1.25, 0.25), {}, (0, 0)),
        ((2.25, 0.25), {"wrapS": 33071}, (0, 1)),
        ((0.25, 1.25), {"wrapT": 33648}, (1, 0)),
    ],
)
def test_uvs_start_at_the_top_left_and_wrap_as_the_sampler_says(tmp_path, uv, sampler, texel):
    assert_array_equal(seen(textured(uv, **sampler).load(tmp_path)), PIXELS[texel])


def test_texture_transforms_scale_then_turn_then_shift(tmp_path):
    transform = {"offset": [10, 20], "rotation": np.pi / 2, "scale": [2, 3], "texCoord": 1}
    file = textured((9, 9), {"extensions": {"KHR_texture_transform": transform}})
    file.attributes["TEXCOORD_1"] = file.accessor([(0, 0), (1, 0), (0, 1)])
    uvs = file.load(tmp_path)._asset.parts[0].uvs
    # A quarter turn anticlockwise takes u, which points right, to -v, which points up.
    assert_allclose(uvs.values[uvs.corners[0]], [(10, 20), (10, 18), (13, 20)], atol=1e-6)


def test_primitives_that_share_vertices_have_their_own_uv_sets(tmp_path):
    file = textured((0.25, 0.25))
    file.attributes["TEXCOORD_1"] = file.accessor([(0.75, 0.5)] * 3)
    other = file.add("materials", pbrMetallicRoughness={"baseColorTexture": {"index": 0, "texCoord": 1}})
    file.mesh["primitives"].append(file.primitive | {"material": other})
    (part,) = file.load(tmp_path)._asset.parts
    assert_allclose(part.uvs.values[part.uvs.corners[:, 0]], [(0.25, 0.25), (0.75, 0.5)])


@pytest.mark.parametrize("uri", [data_uri(png()), "my%20maps/sk%C3%ADn.png", "my maps/SKÍN.PNG"])
def test_images_by_uri(tmp_path, uri):
    (tmp_path / "my maps").mkdir()
    (tmp_path / "my maps/skín.png").write_bytes(png())
    file = textured((0.75, 0.25))
    file["images"] = [{"uri": uri}]
    assert_array_equal(seen(file.load(tmp_path)), PIXELS[0, 1])


def test_an_image_in_an_extension(tmp_path):
    file = textured((0.75, 0.25))
    file["textures"] = [{"sampler": 0, "extensions": {"EXT_texture_webp": {"source": 0}}}]
    assert_array_equal(seen(file.load(tmp_path)), PIXELS[0, 1])


@pytest.mark.parametrize(
    ("uri", "message"), [("gone.png", "'gone.png' was not found"), (data_uri(b"junk"), "can't be read")]
)
def test_a_bad_image_is_a_warning(tmp_path, uri, message):
    file = textured((0, 0))
    file["images"] = [{"uri": uri}]
    with pytest.warns(mp.MorphposeWarning, match=message):
        assert seen(file.load(tmp_path)).tolist() == [255] * 4


def test_specular_glossiness_gives_its_diffuse_colour(tmp_path):
    glossy = {"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [0, 1, 0, 1]}}
    assert seen(painted({}, extensions=glossy).load(tmp_path)).tolist() == [0, 255, 0, 255]


def test_a_black_surface_shows_what_it_emits(tmp_path):
    file = textured((0.75, 0.25))
    black = {"baseColorFactor": [0, 0, 0, 1]}
    file["materials"] = [
        {"pbrMetallicRoughness": black, "emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}}
    ]
    assert_array_equal(seen(file.load(tmp_path), shading="smooth"), PIXELS[0, 1])


@pytest.mark.parametrize("two_sided", [False, True])
def test_sides_and_unlit(tmp_path, two_sided):
    file = painted({}, doubleSided=two_sided, extensions={"KHR_materials_unlit": {}})
    (material,) = file.load(tmp_path)._asset.materials
    assert (material.two_sided, material.unlit) == (two_sided, True)


def filled_with(file, texel):
    """A reference to a texture of one colour."""
    content = saved(np.full((2, 2, len(texel)), texel, np.uint8), "PNG")
    return {"index": file.add("textures", source=file.add("images", uri=data_uri(content)))}


def test_a_factor_multiplies_a_texel_in_linear_light(tmp_path):
    surface = {"baseColorFactor": [0.05, 0.05, 1, 1]}
    file = painted(surface)
    surface["baseColorTexture"] = filled_with(file, (60, 60, 60))
    assert seen(file.load(tmp_path)).tolist() == [7, 7, 60, 255]


def test_vertex_colours_are_interpolated_in_linear_light(tmp_path):
    file = Gltf()
    file.attributes["POSITION"] = file.accessor([(-1, -1, 0), (1, -1, 0), (0, 1, 0)])
    file.attributes["COLOR_0"] = file.accessor([(1, 0, 0), (0, 1, 0), (0.5, 0.5, 0)])
    image = mp.render(file.load(tmp_path), size=(33, 33), camera=FRONT, shading="unlit")
    assert_allclose(image[28, 16], (HALF_IN_SRGB, HALF_IN_SRGB, 0, 255), atol=1)


def test_emission_adds_to_the_base_colour_whatever_its_alpha(tmp_path):
    file = painted({"baseColorFactor": [0.25, 0, 0.5, 1]}, emissiveFactor=[0.25, 0.5, 0], alphaMode="BLEND")
    file["materials"][0]["emissiveTexture"] = filled_with(file, (255, 255, 255, 0))
    assert_allclose(seen(file.load(tmp_path)), (HALF_IN_SRGB,) * 3 + (255,), atol=1)


@pytest.mark.parametrize("visible", [True, False])
def test_an_invisible_node_hides_its_descendants(tmp_path, visible):
    file = Gltf()
    file["extensionsUsed"] = file["extensionsRequired"] = ["KHR_node_visibility"]
    child = file.add("nodes", mesh=0)
    switch = file.add("nodes", children=[child], extensions={"KHR_node_visibility": {"visible": visible}})
    file.node["children"] = [switch]
    model = file.load(tmp_path)
    for each in (model, mp.load(mp.export(model, tmp_path / "again.glb"))):
        assert (len(each.faces), len(each.rig.parents)) == (1 + visible, 3)
