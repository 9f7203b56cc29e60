"""Layers, materials, skins and blend shapes."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import morphpose as mp
from tests.formats.facts import at_corners, face_materials
from tests.formats.fbx.builder import SQUARE, Fbx, everything
from tests.formats.gltf.builder import PIXELS, matrix_of, png

TWO = [(0, 1, 2), (0, 2, 3)]


@pytest.mark.parametrize("indexed", [False, True])
@pytest.mark.parametrize(
    ("mapping", "places"),
    [
        ("ByVertice", TWO),
        ("ByPolygonVertex", [(0, 1, 2), (3, 4, 5)]),
        ("ByPolygon", [[0] * 3, [1] * 3]),
        ("AllSame", [[0] * 3] * 2),
    ],
)
def test_every_mapping_of_a_layer(tmp_path, rng, mapping, places, indexed):
    file, values = Fbx(), rng.random((6, 3))
    order = rng.permutation(6) if indexed else np.arange(6)
    indices = {"NormalsIndex": np.int32(order)} if indexed else {}
    file.layer(file.mesh(file.model("a"), polygons=TWO), "Normal", mapping, Normals=values, **indices)
    assert_allclose(
        at_corners(file.load(tmp_path)._asset.parts[0].normals), values[order][np.array(places)], atol=1e-7
    )


def test_a_concave_polygon_keeps_its_area_and_its_vertices(tmp_path):
    file, arrow = Fbx(), [(0, 0, 0), (2, 1, 0), (0, 2, 0), (1, 1, 0)]
    file.mesh(file.model("a"), arrow)
    model = file.load(tmp_path)
    a, b, c = model.vertices()[model.faces].swapaxes(0, 1)
    assert (np.cross(b - a, c - a)[:, 2].tolist(), model.vertices().tolist()) == (
        [1, 1],
        [list(item) for item in arrow],
    )


def test_instances_have_their_own_materials_and_one_may_be_hidden(tmp_path):
    file = Fbx()
    models = [file.model("a"), file.model("b"), file.model("c", Visibility=0.0)]
    mesh = file.mesh(models[0], polygons=TWO)
    file.layer(mesh, "Material", "ByPolygon", Materials=np.int32([1, 0]))
    for model in models[1:]:
        file.connect(mesh, model)
    file.object("Material", "red", "", models[0]).set({"DiffuseColor": (1, 0, 0)})
    file.object("Material", "glass", "", models[0]).set({"DiffuseColor": (0, 0, 1), "Opacity": 0.5})
    model = file.load(tmp_path)
    assert (model.parts, len(model.faces)) == (("a", "b", "c"), 4)
    assert [item.color for item in face_materials(model)[:3]] == [
        (0, 0, 1, 0.5),
        (1, 0, 0, 1),
        (0.8, 0.8, 0.8, 1),
    ]


@pytest.mark.parametrize("form", ["as_binary", "as_text"])
def test_an_embedded_texture(tmp_path, form):
    asset = everything().load(tmp_path, form)._asset
    assert np.array_equal(asset.materials[0].texture.pixels, PIXELS)
    assert at_corners(asset.parts[0].uvs)[0].tolist() == [[0, 1], [1, 1], [1, 0]]


def test_a_texture_on_the_authors_machine_is_found_by_its_name(tmp_path):
    file = everything()
    file.objects.children = [item for item in file.objects.children if item.name != "Video"]
    file.objects["Texture"]["FileName"].values = ["C:\\Users\\art\\Skin.PNG"]
    with pytest.warns(mp.MorphposeWarning, match="Skin.PNG' was not found"):
        file.load(tmp_path)
    (tmp_path / "skin.png").write_bytes(png())
    assert np.array_equal(file.load(tmp_path)._asset.materials[0].texture.pixels, PIXELS)


def test_a_skin_that_rests_away_from_its_bind_pose(tmp_path):
    file = Fbx()
    bone = file.model("bone", Lcl_Translation=(0, 0, 3), Lcl_Rotation=(0, 0, 90), RotationPivot=(1, 0, 0))
    body = file.model(
        "body", Lcl_Translation=(0, 0, -1), GeometricTranslation=(1, 0, 0), RotationPivot=(0, 5, 0)
    )
    file.skin(file.mesh(body), [(bone, [0, 1], [1, 1], matrix_of((0, 2, 0)))])
    model = file.load(tmp_path)
    assert_allclose(model.vertices(), [(-1, 0, 3), (-1, 1, 3), (2, 1, -1), (1, 1, -1)], atol=1e-6)
    assert model.skin[0][:, 0].tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("members", "share"),
    [
        ({"SkinningType": "Linear"}, 0),
        ({"SkinningType": "DualQuaternion"}, 1),
        ({"SkinningType": "Blend"}, 0),
        ({"SkinningType": "Blend", "Indexes": np.int32([1]), "BlendWeights": np.array([0.25])}, 0.25),
    ],
)
def test_a_skin_blends_as_its_file_asks(tmp_path, members, share):
    file = Fbx()
    bones = file.model("still"), file.model("turned", Lcl_Rotation=(0, 0, 90))
    clusters = [(bone, range(4), [0.5] * 4, np.eye(4)) for bone in bones]
    file.skin(file.mesh(file.model("body")), clusters, **members)
    reach = (1 - share) * 0.5 + share * np.sqrt(0.5)
    assert_allclose(file.load(tmp_path).vertices()[1], (reach, reach, 0), atol=1e-6)


def with_in_betweens(tmp_path):
    file = Fbx()
    mesh = file.mesh(file.model("a"))
    shapes = {-50: ([0], [(0, 0, -3)]), 25: ([0], [(0, 0, 1)]), 100: ([1, 0], [(0, 0, 4), (2, 0, 0)])}
    curl = file.channel(mesh, "blendShape1.curl", shapes)
    file.channel(mesh, "Blink.L", {50: ([2], [(0, 0, 1)])}, percent=25.0)
    file.animate(file.stack("curl")[1], curl, "DeformPercent", [0, 1], DeformPercent=[-50, 100])
    return file.load(tmp_path)


def test_a_morph_passes_through_its_in_betweens_and_goes_straight_on(tmp_path):
    model = with_in_betweens(tmp_path)
    assert (model.rig.morph_names, model.rest.morphs.tolist()) == (("curl", "Blink.L"), [0, 0.25])
    moves = model.vertices(model.rest.morph(curl=[-1, -0.5, 0, 0.125, 0.25, 0.625, 1, 1.75])) - SQUARE
    first = [(0, 0, -6), (0, 0, -3), (0, 0, 0), (0, 0, 0.5), (0, 0, 1), (1, 0, 0.5), (2, 0, 0), (4, 0, -1)]
    assert_allclose(moves[:, 0], first, atol=1e-6)
    assert_allclose(moves[:, 1:3, 2].T, [[0, 0, 0, 0, 0, 2, 4, 8], [0.5] * 8], atol=1e-6)


def test_in_betweens_survive_everywhere(tmp_path):
    model = with_in_betweens(tmp_path)
    times = np.linspace(0, 1, 41)
    expected = model.vertices(model.clips["curl"](times))
    exported = mp.load(mp.export(model, tmp_path / "a.glb"))
    assert exported.rig.morph_names == ("curl", "Blink.L", "curl@-0.5", "curl@0.25")
    space = mp.PoseSpace(mp.edit.add_targets(model, {"wide": 2 * model.vertices()}))
    (tmp_path / "model.fbx").unlink()
    mp.save_project(space, tmp_path / "packed.json")
    for other in (
        exported,
        mp.load_project(tmp_path / "packed.json").model,
        pickle.loads(pickle.dumps(model)),
    ):
        scale = other.meters_per_unit / model.meters_per_unit
        assert_allclose(other.vertices(other.clips["curl"](times)) * scale, expected, atol=3e-3)


def test_blenders_weights_for_each_offset(tmp_path):
    file = Fbx()
    channel = file.channel(file.mesh(file.model("a")), "lift", {100: ([0, 1], [(0, 0, 2)] * 2)})
    channel["FullWeights"].values = [np.array([25.0, 100])]
    model = file.load(tmp_path)
    assert model.vertices(model.rest.morph(lift=1))[:, 2].tolist() == [0.5, 2, 0, 0]


def test_a_shape_inside_its_geometry_is_a_morph_that_its_property_drives(tmp_path):
    file = Fbx()
    mesh = file.mesh(file.model("a")).set({"lift": 25.0})
    mesh.add("Shape", "lift", Indexes=np.int32([2]), Vertices=np.array([0, 0, 4.0]))
    file.animate(file.stack("rise")[1], mesh, "lift", [0, 1], lift=[0, 100])
    model = file.load(tmp_path)
    assert model.rig.morph_names == ("lift",)
    assert [model.vertices(pose)[2, 2] for pose in (model.rest, model.clips["rise"](0.5))] == [1, 2]


def drawn(model):
    return [part.name for part in model._asset.parts if not part.hidden]


def test_a_hidden_group_hides_what_inherits_from_it(tmp_path):
    file = Fbx()
    group = file.model("inner", file.model("group", Visibility=0.0))
    file.mesh(file.model("below", group))
    file.mesh(file.model("below that", file.model("apart", group, Visibility_Inheritance=0)))
    file.mesh(file.model("under a hidden bone", file.model("bone", Show=0)))
    assert drawn(file.load(tmp_path)) == ["below that", "under a hidden bone"]


@pytest.mark.parametrize("subkind", ["LodGroup", "Null"])
def test_only_the_nearest_level_of_detail_is_drawn(tmp_path, subkind):
    file = Fbx()
    group = file.model("levels", subkind=subkind)
    file.object("NodeAttribute", "", "LodGroup", group)
    for name, visibility in (("near", 0.0), ("far", 1.0)):
        file.mesh(file.model(name, file.model(f"{name} level", group, Visibility=visibility)))
    assert drawn(file.load(tmp_path)) == ["near"]


def physical(tmp_path, properties, slot=None):
    (tmp_path / "a.png").write_bytes(png())
    file = Fbx()
    file.template("Material", DiffuseColor=(0.8, 0.8, 0.8))
    mesh = file.mesh(model := file.model("a"))
    file.layer(mesh, "UV", "ByVertice", UV=SQUARE[:, :2].copy())
    material = file.object("Material", "paint", "", model)
    listing = material.add("Properties70")
    for name, value in properties.items():
        listing.add("P", name, "Number", "", "A", *np.ravel(value).astype(float).tolist())
    if slot:
        file.object("Texture", "map", "", material, slot, FileName="a.png")
    return file.load(tmp_path)._asset.materials[0]


@pytest.mark.parametrize(
    "properties",
    [
        {
            "Maya|baseColor": (1, 0.428, 0),
            "Maya|base": 0.5,
            "Maya|emissionColor": (1, 1, 1),
            "Maya|emission": 0,
        },
        {"Maya|base_color": (0.5, 0.214, 0), "Maya|emissive": (0, 0, 0), "Maya|emissive_intensity": 1},
        {"3dsMax|Parameters|base_color": (0.5, 0.214, 0, 1), "3dsMax|Parameters|base_weight": 1},
        {"3dsMax|main|baseColor": (0.5, 0.214, 0, 1), "3dsMax|extension|transmission": 1}
        | {"3dsMax|extension|enableTransmission": 0},
    ],
)
def test_the_colour_of_a_physical_shader_is_linear_light(tmp_path, properties):
    material = physical(tmp_path, properties)
    assert_allclose(material.color, (0.735, 0.5, 0, 1), atol=1e-3)
    assert material.emission == (0, 0, 0)


def test_a_physical_shader_may_glow_and_transmit(tmp_path):
    glow = {"Maya|emissionColor": (0, 0.5, 0), "Maya|emission": 2, "Maya|transmission": 0.75}
    material = physical(tmp_path, {"Maya|baseColor": (1, 1, 1)} | glow)
    assert_allclose([*material.emission, material.color[3]], (0, 1, 0, 0.4), atol=1e-6)


@pytest.mark.parametrize(
    ("slot", "switches", "is_drawn"),
    [
        ("3dsMax|main|baseColorMap", {}, True),
        ("3dsMax|ai_standard_surface Parameters/Connections|base_color.shader", {}, True),
        ("3dsMax|Parameters|base_color_map", {"3dsMax|Parameters|base_color_map_on": 0}, False),
        ("Maya|TEX_color_map", {"Maya|use_color_map": 1}, True),
        ("Maya|TEX_color_map", {"Maya|use_color_map": 0}, False),
    ],
)
def test_the_colour_map_of_a_physical_shader(tmp_path, slot, switches, is_drawn):
    assert bool(physical(tmp_path, switches, slot).texture) == is_drawn


@pytest.mark.parametrize("path", ["source/Textures/red paint.png", "textures/red_paint.tga.png"])
def test_a_texture_in_a_folder_of_textures_is_found_and_goes_with_a_project(tmp_path, path):
    for file in (tmp_path / "source/model.fbx", tmp_path / path):
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(png())
    file = Fbx()
    file.layer(file.mesh(node := file.model("a")), "UV", "ByVertice", UV=SQUARE[:, :2].copy())
    material = file.object("Material", "paint", "", node)
    file.object("Texture", "map", "", material, "DiffuseColor", FileName="D:\\art\\red paint.tga")
    mp.save_project(mp.PoseSpace(file.load(tmp_path / "source")), tmp_path / "a.json")
    texture = mp.load_project(tmp_path / "a.json").model._asset.materials[0].texture
    assert np.array_equal(texture.pixels, PIXELS)
