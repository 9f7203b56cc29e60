import json
import struct
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import morphpose as mp
from morphpose._animation.clip import clip_of_tracks
from morphpose._animation.tracks import Track
from tests.export.models import (
    corpus_models,
    creature,
    gap,
    gltf_vertices,
    wandering,
    with_scene,
)
from tests.formats.fbx.builder import Fbx
from tests.formats.gltf.builder import matrix_of
from tests.test_nonlinear_job import SPACES

TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)]


def document(path):
    content = path.read_bytes()
    return json.loads(content[20 : 20 + struct.unpack_from("<I", content, 12)[0]])


def moments_of(clips, shares=(0, 0.23, 0.61, 1)):
    return [None, *((name, c.start + s * c.duration) for name, c in clips.items() for s in shares)]


def pose_at(clips, moment):
    return moment and clips[moment[0]](moment[1])


def assert_reloads(model, clips, path):
    back = mp.load(path)
    assert (back.up, back.meters_per_unit, back.warnings) == ("y", 1, ())
    assert list(back.clips) == list(clips)
    assert len(back.faces) == len(model.faces)
    assert set(model.rig.names) <= set(back.rig.names)
    assert (back.rig.morph_names, back.rest.morphs.tolist()) == (
        model.rig.morph_names,
        model.rest.morphs.tolist(),
    )
    for moment in moments_of(clips):
        ours, theirs = (gltf_vertices(m, pose_at(c, moment)) for m, c in ((model, clips), (back, back.clips)))
        assert gap(ours, theirs) < 1e-3, (path.name, moment)


def awkward_cases(rng):
    """A (model, clips) pair for each case, by name."""
    cases = {}
    for up, easing in zip("xyz", ("linear", "smooth", "step"), strict=True):
        model = creature(rng, up=up, meters_per_unit=0.01 if up == "z" else 1)
        cases[up] = model, {easing: wandering(rng, model, (0.25, 0.7, 1.5), easing)}
    space = mp.samples.dance()
    cases["dance"] = space.model, {"dance": space.animate("dance")}
    space.scheme = "nearest"
    cases["jumps"] = space.model, {"jumps": space.animate("dance")}
    cases["fish"] = mp.samples.fish(), {"swim": mp.samples.swim()}

    model = creature(rng)
    mixed = [
        Track("morphs", 0, np.array([0, 0.1, 0.5]), np.array([[0.0], [1], [-1]]), "step"),
        Track("morphs", 1, np.array([0.2, 0.4, 0.4, 1]), np.array([[0.0], [2], [-3], [1]])),
    ]
    still = mp.Clip.from_keys([model.rest] * 2, [0, 2])
    instant = mp.Clip.from_keys([model.rest.morph(all=1)], [1])
    cases["mixed"] = model, {"mixed": clip_of_tracks(model.rest, mixed), "still": still, "instant": instant}

    part = model._asset.parts[0]
    nodes = np.array([0, 0, -1, 3, 3, 5, 6, 7, 8], np.int32)
    weights = np.where(part.skin.vertices == 5, 0, part.skin.weights).astype(np.float32)
    odd = replace(part, skin=replace(part.skin, nodes=nodes, weights=weights))
    rigid = [replace(part, skin=None, node=node, uvs=None) for node in (2, 2, 6)]
    model = with_scene(model, parts=(odd, *rigid))
    cases["repeated and missing bones"] = model, {"clip": wandering(rng, model)}

    model = creature(rng)
    part = replace(model._asset.parts[0], skin=None)
    family = [
        replace(part, node=node, shapes={morph: part.shapes[morph]})
        for node, morph in ((1, 0), (1, 0), (2, 1))
    ]
    model = with_scene(model, parts=tuple(family))
    cases["a parent and a child that morph"] = model, {"clip": wandering(rng, model)}
    return cases


def test_the_validator_and_three_js_agree_with_us(rng, tmp_path, read_outside):
    cases = awkward_cases(rng)
    jobs = [
        (mp.export(model, tmp_path / f"{name}.glb", clips=clips), moments_of(clips))
        for name, (model, clips) in cases.items()
    ]
    for (name, (model, clips)), result in zip(cases.items(), read_outside(*jobs), strict=True):
        assert result["complaints"] == [], name
        for moment, played in zip(moments_of(clips), result["vertices"], strict=True):
            assert gap(gltf_vertices(model, pose_at(clips, moment)), played) < 1e-3, (name, moment)


def test_a_stage_of_them_all_is_valid_and_plays_in_three_js(rng, tmp_path, read_outside):
    actors = [
        mp.Actor(model, next(iter(clips.values()), None), offset=(place, 0, 0), opacity=1 - place % 2 / 2)
        for place, (model, clips) in enumerate(awkward_cases(rng).values())
    ]
    path = mp.export(mp.Stage(actors), tmp_path / "stage.glb")
    loaded = mp.load(path)
    moments = moments_of(loaded.clips)
    (result,) = read_outside((path, moments))
    assert result["complaints"] == []
    for moment, played in zip(moments, result["vertices"], strict=True):
        assert gap(gltf_vertices(loaded, pose_at(loaded.clips, moment)), played) < 1e-3


def test_what_is_baked_is_valid_and_plays_in_three_js(tmp_path, read_outside):
    spaces = [make() for make in SPACES]
    plays = [(space.model, {"take": space.animate("take")}) for space in spaces]
    jobs = [
        (mp.export(model, tmp_path / f"{number}.glb", clips=clips), moments_of(clips))
        for number, (model, clips) in enumerate(plays)
    ]
    for (model, clips), result in zip(plays, read_outside(*jobs), strict=True):
        assert result["complaints"] == []
        for moment, played in zip(moments_of(clips), result["vertices"], strict=True):
            assert gap(gltf_vertices(model, pose_at(clips, moment)), played) < 1e-3


def test_splines_are_written_as_splines_wherever_they_are_exact(rng, tmp_path, read_outside):
    panda = mp.samples.character()
    model = mp.edit.add_targets(
        panda, {"wide": 1.2 * panda.vertices(), "flat": panda.vertices() * (1, 1, 0.5)}
    )
    keys = model.rest.morph(wide=rng.random(5), flat=0.3).rotate("head", z=130 * np.arange(5))
    spline = mp.Clip.from_keys(
        keys.translate("hips", x=9 * rng.random(5)), [1, 1.5, 3, 3.4, 4], curve="cubic"
    )
    clips = {"whole": spline.retime(2), "held": mp.Clip(spline, 0, 5), "cut": spline.trim(1.2, 3.7)}
    path = mp.export(model, tmp_path / "splines.glb", clips=clips)
    kinds = [{one["interpolation"] for one in clip["samplers"]} for clip in document(path)["animations"]]
    assert kinds == [{"CUBICSPLINE"}, {"CUBICSPLINE"}, {"LINEAR"}]
    moments = moments_of(clips, [0.1, 0.33, 0.6, 0.93])
    (result,) = read_outside((path, moments))
    assert result["complaints"] == []
    for moment, played in zip(moments, result["vertices"], strict=True):
        assert gap(gltf_vertices(model, pose_at(clips, moment)), played) < 1e-3, moment


def test_our_reader_round_trips(rng, tmp_path):
    for name, (model, clips) in awkward_cases(rng).items():
        assert_reloads(model, clips, mp.export(model, tmp_path / f"{name}.glb", clips=clips))


@pytest.mark.filterwarnings("ignore::morphpose.MorphposeWarning")
def test_every_corpus_model(corpus, tmp_path, read_outside):
    models = {name: model for name, model in corpus_models(corpus) if len(model.faces)}
    assert len(models) > 50
    jobs = [
        (mp.export(model, tmp_path / f"{name}.glb"), moments_of(model.clips, [0.37]))
        for name, model in models.items()
    ]
    for model, (path, moments), result in zip(models.values(), jobs, read_outside(*jobs), strict=True):
        assert result["complaints"] == [], path.name
        assert_reloads(model, model.clips, path)
        for moment, played in zip(moments, result["vertices"], strict=True):
            assert gap(gltf_vertices(model, pose_at(model.clips, moment)), played) < 1e-3, (path.name, moment)


def test_any_number_of_influences(rng, tmp_path, read_outside):
    model = creature(rng, influences=30)
    clips = {"clip": wandering(rng, model)}
    path = mp.export(model, tmp_path / "many.glb", clips=clips)
    assert "WEIGHTS_2" in document(path)["meshes"][0]["primitives"][0]["attributes"]
    assert read_outside((path, []))[0]["complaints"] == []
    assert_reloads(model, clips, path)


def test_degenerate_models_are_valid(tmp_path, read_outside):
    models = {
        "empty": mp.Model.from_arrays(np.zeros((0, 3)), []),
        "needle": mp.Model.from_arrays([(0, 0, 0), (1, 0, 0), (2, 0, 0)], [(0, 1, 2)]),
        "16 bits": mp.Model.from_arrays(
            np.random.default_rng(0).random((65536, 3)), np.resize(range(65536), (21846, 3))
        ),
    }
    jobs = [(mp.export(model, tmp_path / f"{name}.glb"), []) for name, model in models.items()]
    assert [result["complaints"] for result in read_outside(*jobs)] == [[], [], []]


def test_targets_are_named_sparse_where_it_pays_and_have_normals(rng, tmp_path):
    gltf = document(mp.export(creature(rng), tmp_path / "model.glb"))
    (mesh,) = gltf["meshes"]
    assert mesh["extras"]["targetNames"] == ["all", "dent", "idle"]
    dense, dent, idle = (
        {k: gltf["accessors"][i] for k, i in t.items()} for t in mesh["primitives"][0]["targets"]
    )
    assert "bufferView" in dense["POSITION"]
    assert (dent["POSITION"]["sparse"]["count"], dent["NORMAL"]["sparse"]["count"]) == (1, 3)
    assert not {"sparse", "bufferView"} & idle["POSITION"].keys()


def test_colours_are_linear_and_the_texture_is_embedded(rng, tmp_path):
    model = creature(rng)
    path = mp.export(model, tmp_path / "model.glb")
    factor = document(path)["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"]
    np.testing.assert_allclose(factor, (0.2140, 0.0509, 1, 1), atol=1e-4)
    assert [file.name for file in tmp_path.iterdir()] == ["model.glb"]
    ours, theirs = (
        mp.render(each, size=(96, 96), shading="unlit").astype(int) for each in (model, mp.load(path))
    )
    assert abs(ours - theirs).mean() < 0.2


def test_a_morph_that_spans_meshes_comes_back_as_one(rng, tmp_path):
    model = creature(rng)
    model = with_scene(
        model, parts=tuple(replace(model._asset.parts[0], skin=None, node=node) for node in (2, 8))
    )
    back = mp.load(mp.export(model, tmp_path / "model.glb"))
    assert gap(*(gltf_vertices(each, each.rest.morph(all=2)) for each in (model, back))) < 1e-5


def test_a_rotation_that_rounds_past_1_is_valid(tmp_path, read_outside):
    rest = mp.Pose(mp.Rig(["a"], [-1]), rotation=[(0, 0, 0, np.nextafter(1, 2))])
    path = mp.export(mp.Model.from_arrays(*TRIANGLE, rest=rest), tmp_path / "model.glb")
    assert read_outside((path, []))[0]["complaints"] == []


def test_instances_share_a_mesh(tmp_path):
    model = mp.Model.from_arrays(*TRIANGLE, rig=mp.Rig(["a", "b"], [-1, -1]))
    part = model._asset.parts[0]
    gltf = document(mp.export(with_scene(model, parts=(part, replace(part, node=1))), tmp_path / "twins.glb"))
    assert [node["mesh"] for node in gltf["nodes"]] == [0, 0]


def test_a_clip_that_starts_before_zero_is_delayed(tmp_path):
    model = mp.Model.from_arrays(*TRIANGLE)
    clip = mp.Clip.from_keys([model.rest, model.rest.translate("root", x=3)], [-1, 2])
    back = mp.load(mp.export(model, tmp_path / "early.glb", clips={"early": clip})).clips["early"]
    assert (back.start, back.end, back(1).translation[0, 0]) == (0, 3, 1)


def test_a_step_is_taken_at_its_own_time(tmp_path):
    model = mp.Model.from_arrays(*TRIANGLE)
    times = np.arange(10) / 10
    clip = mp.Clip.from_keys(model.rest.translate("root", x=np.arange(10)), times, easing="step")
    back = mp.load(mp.export(model, tmp_path / "steps.glb", clips={"steps": clip})).clips["steps"]
    assert back(times).translation[:, 0, 0].tolist() == list(range(10))


def test_negative_skin_weights_are_named(tmp_path):
    model = mp.Model.from_arrays(*TRIANGLE, rig=mp.Rig(["a", "b"], [-1, 0]), skin=[(1.5, -0.5)] * 3)
    with pytest.warns(mp.MorphposeWarning, match="negative skin weights"):
        mp.export(model, tmp_path / "model.glb")


def test_what_gltf_cannot_hold_is_refused_and_the_old_file_stays(tmp_path):
    model = mp.Model.from_arrays(*TRIANGLE)
    broken = replace(model._asset.parts[0], positions=np.full((3, 3), np.nan, np.float32))
    path = tmp_path / "model.glb"
    path.write_bytes(b"old")
    with pytest.raises(ValueError, match="NaN"):
        mp.export(with_scene(model, parts=(broken,)), path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def mixamo_character(folder):
    """A skinned face with an end joint, a hidden hat that carries a feather, and a placeholder clip."""
    file = Fbx()
    hips = file.model("mixamorig:Hips", subkind="LimbNode", Lcl_Translation=(0, 100, 0))
    file.model("mixamorig:HeadTop_End", hips, "LimbNode", Lcl_Translation=(0, 70, 0))
    mesh = file.mesh(file.model("Wolf3D_Head", subkind="Mesh"))
    file.skin(mesh, [(hips, range(4), [1] * 4, matrix_of((0, -100, 0)))])
    file.channel(mesh, "jawOpen", {100: ([0], [(0, 0, 1)])})
    file.mesh(hat := file.model("hat", hips, "Mesh", Show=0))
    file.mesh(file.model("feather", hat, "Mesh"))
    file.animate(file.stack("mixamo.com")[1], hips, "Lcl Rotation", [0, 1 / 30], X=[2, 2.1])
    return file, file.load(folder)


def test_meshes_keep_their_names_and_skins_their_end_joints(tmp_path, read_outside):
    _, model = mixamo_character(tmp_path)
    path = mp.export(model, tmp_path / "a.glb")
    (found,) = read_outside((path, []))
    assert not found["complaints"]
    assert found["meshes"]["Wolf3D_Head"] == {
        "morphs": ["jawOpen"],
        "bones": ["mixamorigHips", "mixamorigHeadTop_End"],
    }
    back = mp.load(path)
    assert back.rig == model.rig
    assert {part.name: part.hidden for part in back._asset.parts} == {
        "Wolf3D_Head": False,
        "hat": True,
        "feather": False,
    }
    assert_allclose(back._asset.parts[0].skin.offsets[1], matrix_of((0, -170, 0)), atol=1e-4)
    assert b'"Armature"' in path.read_bytes()


def test_a_placeholder_is_kept_only_while_it_is_alone(tmp_path, read_outside):
    file, model = mixamo_character(tmp_path)
    assert list(model.clips) == ["mixamo.com"]
    nod = mp.Clip.from_keys([model.rest, model.rest.rotate(0, x=40)], [0, 1])
    assert list(
        mp.load(tmp_path / "model.fbx", clips=[mp.export(model, tmp_path / "nod.glb", clips=nod)]).clips
    ) == ["nod"]
    space = mp.PoseSpace(model)
    space.add((0, 0), model.rest)
    space.add((1, 0), nod(1))
    space.takes["sweep"] = mp.Take([(0, 0), (1, 0)])
    assert read_outside((mp.export(space, tmp_path / "a.glb"), []))[0]["animations"] == ["sweep"]
    file.animate(file.stack("walk")[1], file.objects.children[0], "Lcl Rotation", [0, 1], X=[0, 40])
    file.animate(file.stack("Take 001")[1], file.objects.children[0], "Lcl Rotation", [0], X=[90])
    assert list(file.load(tmp_path).clips) == ["walk", "Take 001"]


def test_a_project_whose_key_is_a_placeholder_opens_beside_another_clip(tmp_path):
    file, model = mixamo_character(tmp_path)
    space = mp.PoseSpace(model)
    space.add((0, 0), model.clips["mixamo.com"])
    mp.save_project(space, tmp_path / "a.json")
    file.animate(file.stack("walk")[1], file.objects.children[0], "Lcl Rotation", [0, 1], X=[0, 40])
    assert mp.load_project(tmp_path / "a.json", model=file.load(tmp_path)).poses == space.poses
