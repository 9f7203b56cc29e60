"""`set_parent`, `set_pivot` and `join_parts`."""

import numpy as np
import pytest

import morphpose as mp
from morphpose.edit import join_parts, set_parent, set_pivot
from tests.export.models import creature, random_pose, with_scene


def parents_of(model):
    names = [*model.rig.names, None]
    return {name: names[parent] for name, parent in zip(names, model.rig.parents, strict=False)}


def assert_nothing_moves(model, edited, atol=1e-4):
    np.testing.assert_allclose(edited.vertices(), model.vertices(), atol=atol)
    np.testing.assert_array_equal(edited.faces, model.faces)
    for name, clip in model.clips.items():
        times = np.linspace(clip.start, clip.end, 7)
        np.testing.assert_allclose(
            edited.vertices(edited.clips[name](times)), model.vertices(clip(times)), atol=atol
        )


@pytest.fixture(scope="module")
def dancer():
    space = mp.samples.dance()
    return with_scene(
        space.model, clips={"dance": space.animate("dance"), "walk": mp.samples.walk()}, origin=None
    )


def test_any_run_of_edits_moves_nothing_at_rest_or_in_a_clip(dancer, rng):
    model, expected = dancer, parents_of(dancer)
    for node, parent in [
        ("head", "tail_tip"),
        ("left_leg", None),
        ("hips", "left_foot"),
        ("tail", "right_shin"),
    ]:
        point = rng.normal(0, 30, 3)
        model = set_pivot(set_parent(model, node, parent), node, point)
        expected[node] = parent
        assert parents_of(model) == expected
        np.testing.assert_allclose(model.positions()[model.rig.index(node)], point)
    assert_nothing_moves(dancer, model)
    np.testing.assert_allclose(model.normals(), dancer.normals(), atol=1e-4)


def test_a_skin_with_uneven_scales_and_morphs_stays_and_then_rotates_rigidly(rng):
    model = creature(rng, influences=1)
    edited = set_pivot(set_parent(model, "bone 4", "bone 8"), "bone 5", (1, 2, 3))
    assert_nothing_moves(model, edited)
    morphed = [version.vertices(version.rest.morph(all=0.7)) for version in (model, edited)]
    np.testing.assert_allclose(*morphed, atol=1e-4)
    carried = np.isin(model.skin[0][:, 0], [4, 5, 6])
    before, after = (
        edited.vertices(pose)[carried] for pose in (edited.rest, edited.rest.rotate("bone 4", x=70))
    )
    pivot = edited.positions()[edited.rig.index("bone 4")]
    assert abs(after - before).max() > 0.1
    np.testing.assert_allclose(
        *(np.linalg.norm(points - pivot, axis=1) for points in (before, after)), atol=1e-4
    )


def test_a_clip_that_would_need_shear_warns(rng):
    model = creature(rng)
    model = with_scene(
        model, clips={"wild": mp.Clip.from_keys([model.rest, random_pose(rng, model.rest)], [0, 1])}
    )
    with pytest.warns(mp.MorphposeWarning, match="in 'wild', an uneven"):
        set_parent(model, "bone 4", "bone 8")


def test_a_clip_that_an_edit_does_not_touch_keeps_its_tracks(dancer):
    nod = mp.Clip.from_keys(dancer.rest.rotate("head", x=[0, 30]), [0, 1], easing="smooth")
    model = with_scene(dancer, clips={"nod": nod})
    edited = set_parent(model, "chest", "tail_tip")
    (track,) = edited.clips["nod"]._span.exact_tracks
    assert (edited.rig.names[track.index], track.interpolation) == ("head", "smooth")
    assert_nothing_moves(model, edited)


@pytest.mark.parametrize(
    ("node", "parent", "error", "words"),
    [
        ("hips", "left_foot", ValueError, "'hips' can't hang from 'left_foot', which hangs from it.*cycle"),
        ("head", "head", ValueError, "from itself"),
        ("haed", "hips", KeyError, "did you mean 'head'"),
    ],
)
def test_a_wrong_parent_is_refused(dancer, node, parent, error, words):
    with pytest.raises(error, match=words):
        set_parent(dancer, node, parent)


def test_a_wrong_pivot_is_refused(dancer):
    with pytest.raises(ValueError, match="point must be finite"):
        set_pivot(dancer, "head", (0, np.inf, 0))


def test_the_sample_is_put_together_again_from_an_obj(dancer, tmp_path):
    loose = mp.load(mp.export(dancer, tmp_path / "panda.obj"))
    joined = join_parts(loose, "hips")
    assert parents_of(joined) == parents_of(dancer)
    assert_nothing_moves(loose, joined)
    for name in ("left_forearm", "right_shin", "head", "tail_tip"):
        found, true = (model.positions()[model.rig.index(name)] for model in (joined, dancer))
        assert np.linalg.norm(found - true) < 4
    assert join_parts(joined).rest == joined.rest

    space = mp.PoseSpace(joined)
    space.add(0, joined.rest.rotate("left_arm", y=-50))
    mp.save_project(space, tmp_path / "puppet.json")
    opened = mp.load_project(tmp_path / "puppet.json")
    np.testing.assert_array_equal(opened.model.vertices(opened.poses), joined.vertices(space.poses))
    exported = mp.load(mp.export(joined, tmp_path / "puppet.glb"))
    assert parents_of(exported) == parents_of(joined)


def test_parts_that_do_not_touch_are_chained_across_their_gaps(tmp_path):
    lines = [
        f"o p{part}\nv {x} 0 0\nv {x + 1} 0 0\nv {x} 1 0\nf -3 -2 -1"
        for part, x in enumerate((3, 0, 1.5, 4.5))
    ]
    (tmp_path / "row.obj").write_text("\n".join(lines))
    joined = join_parts(mp.load(tmp_path / "row.obj"), "p1")
    assert parents_of(joined) == {"p1": None, "p2": "p1", "p0": "p2", "p3": "p0"}
    assert joined.positions()[joined.rig.index("p2"), 0] == pytest.approx(1.25, abs=0.05)


def test_one_piece_cannot_be_joined():
    with pytest.raises(ValueError, match="1 loose part, so there is nothing to join"):
        join_parts(mp.samples.fish())


@pytest.mark.filterwarnings("ignore::morphpose.MorphposeWarning")
def test_real_files_become_puppets(corpus):
    spider, man = (mp.load(corpus / name) for name in ("obj/spider.obj", "ase/fullbody.ase"))
    joined = join_parts(spider)
    assert_nothing_moves(spider, joined)
    parents = parents_of(joined)
    assert {parents[name] for name in parents if name.startswith(("Bein", "Kopf"))} == {"OK"}
    assert (parents["Auge"], parents["Zahn2"]) == ("Kopf", "Kopf2")
    left, right = (
        joined.rest.rotate(name, y=degrees) for name, degrees in (("Bein2Li", 30), ("Bein2Re", -30))
    )
    mp.testing.assert_poses_close(mp.motion.mirror(joined, left), right, degrees=3)

    joined = join_parts(man)
    assert_nothing_moves(man, joined)
    parents = parents_of(joined)
    line = ["sole_left", "shoe_left", "sock_left", "knee_left", "body"]
    assert [parents[name] for name in (*line, "head", "arm_right")] == [*line[1:], None, "body", "body"]
