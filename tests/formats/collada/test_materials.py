import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import morphpose as mp
from tests.formats.collada.builder import VERTEX, document, geometry, image, link, load, material, source
from tests.formats.gltf.builder import PIXELS, png, seen

EMBEDDED = image(f"<data>{png().hex()}</data>")
DIRECT = '<diffuse><texture texture="picture" texcoord="UV"/></diffuse>'
SAMPLED = DIRECT.replace("picture", "sampler")
TOP_LEFT, TOP_RIGHT, BOTTOM_LEFT = (0.25, 0.75), (0.75, 0.75), (0.25, 0.25)


def painted(folder, *libraries, uvs=(TOP_RIGHT,), binding=""):
    """A triangle that has one UV in each set, and whose symbol is bound to the material."""
    sources = "".join(source(f"uv{number}", [uv]) for number, uv in enumerate(uvs))
    inputs = "".join(link("TEXCOORD", f"uv{number}", 1, f'set="{number}"') for number in range(len(uvs)))
    corners = "0 0 1 0 2 0" if uvs else "0 1 2"
    face = f'{sources}<triangles material="symbol">{VERTEX}{inputs}<p>{corners}</p></triangles>'
    node = f"""<instance_geometry url="#base"><bind_material><technique_common>
        <instance_material symbol="symbol" target="#paint">{binding}</instance_material>
        </technique_common></bind_material></instance_geometry>"""
    return load(folder, document(geometry(body=face), *libraries, node=node))


def sampler(body):
    return f'<newparam sid="sampler"><sampler2D>{body}</sampler2D></newparam>'


@pytest.mark.parametrize("tag", ["lambert", "phong", "blinn"])
@pytest.mark.parametrize("emitted", [0, 1])
def test_emission_adds_to_the_diffuse_colour(tmp_path, tag, emitted):
    shader = f"<emission><color>0 0 {emitted} 1</color></emission><diffuse><color>1 0,2 0 1</color></diffuse>"
    assert seen(painted(tmp_path, material(shader, tag=tag))).tolist() == [255, 51, 255 * emitted, 255]


def test_a_parameter_that_the_material_sets(tmp_path):
    text = material(
        '<diffuse><param ref="c"/></diffuse>', '<newparam sid="c"><float3>1 0 0</float3></newparam>'
    )
    assert seen(painted(tmp_path, text)).tolist() == [255, 0, 0, 255]
    setting = '"#look"><setparam ref="c"><float4>0 1 0 1</float4></setparam></instance_effect>'
    assert seen(painted(tmp_path, text.replace('"#look"/>', setting))).tolist() == [0, 255, 0, 255]


@pytest.mark.parametrize(
    ("tag", "diffuse"), [("constant", ""), ("phong", "<diffuse><color>0 0 0 1</color></diffuse>")]
)
def test_a_surface_that_only_emits_is_unlit(tmp_path, tag, diffuse):
    model = painted(tmp_path, EMBEDDED, material(DIRECT.replace("diffuse", "emission") + diffuse, tag=tag))
    assert_array_equal(seen(model, shading="smooth"), PIXELS[0, 1])


@pytest.mark.parametrize(
    ("mode", "color", "amount", "opacity"),
    [
        ("A_ONE", "0 0 0 0.5", 0.8, 0.4),
        ("A_ZERO", "0 0 0 0.5", 0.8, 0.6),
        ("RGB_ZERO", "0.25 0.25 0.25 1", 0.8, 0.8),
        ("RGB_ONE", "0.25 0.25 0.25 1", 0.8, 0.2),
        ("RGB_ZERO", "0 0 0 1", 1, 1),
        ("A_ONE", "1 1 1 1", 0, 1),  # as old SketchUp writes an opaque surface
    ],
)
def test_transparency(tmp_path, mode, color, amount, opacity):
    shader = f"""<transparent opaque="{mode}"><color>{color}</color></transparent>
        <transparency><float>{amount}</float></transparency>"""
    assert seen(painted(tmp_path, material(shader)))[3] == pytest.approx(255 * opacity, abs=1)


@pytest.mark.parametrize(
    "library",
    [
        material(DIRECT),
        material(SAMPLED, sampler('<instance_image url="#picture"/>')),
        material(
            SAMPLED,
            '<newparam sid="s"><surface><init_from>picture</init_from></surface></newparam>'
            + sampler("<source>s</source>"),
        ),
    ],
    ids=["direct", "1.5", "1.4"],
)
def test_ways_to_an_image_whose_uvs_start_at_the_bottom_left(tmp_path, library):
    assert_array_equal(seen(painted(tmp_path, EMBEDDED, library, uvs=[BOTTOM_LEFT])), PIXELS[1, 0])


@pytest.mark.parametrize(
    "written",
    [
        "my%20maps/sk%C3%ADn.png",
        "<ref>./my maps/skín.png</ref>",
        "file://my maps\\SKÍN.tga",
        "file:///C:/Users/me/beside.png",
        f"<hex>{png().hex()}</hex>",
    ],
    ids=lambda written: written[:20],
)
def test_ways_to_name_an_image(tmp_path, written):
    (tmp_path / "my maps").mkdir()
    for name in ("my maps/skín.png", "beside.png"):
        (tmp_path / name).write_bytes(png())
    model = painted(tmp_path, image(f"<init_from>{written}</init_from>"), material(DIRECT))
    assert_array_equal(seen(model), PIXELS[0, 1])


@pytest.mark.parametrize(("wrap", "column"), [("WRAP", 0), ("MIRROR", 1), ("CLAMP", 1)])
def test_wrapping(tmp_path, wrap, column):
    library = material(SAMPLED, sampler(f'<instance_image url="#picture"/><wrap_s>{wrap}</wrap_s>'))
    assert_array_equal(seen(painted(tmp_path, EMBEDDED, library, uvs=[(1.25, 0.75)])), PIXELS[0, column])


def test_the_binding_chooses_the_uv_set(tmp_path):
    binding = '<bind_vertex_input semantic="UV" input_semantic="TEXCOORD" input_set="1"/>'
    for chosen, column in (("", 0), (binding, 1)):
        model = painted(tmp_path, EMBEDDED, material(DIRECT), uvs=[TOP_LEFT, TOP_RIGHT], binding=chosen)
        assert_array_equal(seen(model), PIXELS[0, column])


def test_mayas_repeats_and_offsets(tmp_path):
    extra = (
        "<extra><technique><repeatU>2</repeatU><repeatV>3</repeatV><offsetV>0.5</offsetV></technique></extra>"
    )
    shader = DIRECT.replace("/></diffuse>", f">{extra}</texture></diffuse>")
    (part,) = painted(tmp_path, EMBEDDED, material(shader), uvs=[(1, 1)])._asset.parts
    assert_allclose(part.uvs.values, [(2, 1 - 3.5)])


def test_each_instance_binds_its_own_material(tmp_path):
    bound = (
        '<instance_geometry url="#base"><instance_material symbol="paint" target="#{}"/></instance_geometry>'
    )
    other = material("").replace('"paint"', '"other"')
    asset = load(
        tmp_path,
        document(geometry(), material(""), other, node=bound.format("other") + bound.format("paint")),
    )._asset
    assert [asset.materials[np.max(part.materials)].name for part in asset.parts] == ["other", "paint"]


def test_the_diffuse_texture_may_be_named_again_for_its_alpha(tmp_path):
    model = painted(
        tmp_path, EMBEDDED, material(DIRECT + DIRECT.replace("diffuse", "transparent")), uvs=[(0.75, 0.25)]
    )
    assert seen(model)[3] == 0


@pytest.mark.parametrize(
    ("libraries", "message"),
    [
        ([], "material '#paint' is not in this file"),
        ([material("").replace("profile_COMMON", "profile_CG")], "no effect of the common profile"),
        ([material(DIRECT)], "texture 'picture' is not the id of an <image>"),
        ([material(DIRECT), image("<init_from>gone.png</init_from>")], "'gone.png' was not found"),
        ([material(DIRECT), EMBEDDED], "'paint' has a texture, but no UVs"),
        ([material(DIRECT.replace("diffuse", "transparent")), EMBEDDED], "transparency textures .* 'paint'"),
    ],
)
def test_what_is_left_out_is_named(tmp_path, libraries, message):
    with pytest.warns(mp.MorphposeWarning, match=message):
        assert len(painted(tmp_path, *libraries, uvs=[]).faces) == 1
