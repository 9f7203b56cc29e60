import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import morphpose as mp
from tests.formats.ase import builder as ase

POINTS, FACES = (np.array(rows) for rows in ase.TETRAHEDRON)
SQUARE = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], float)


def obj_text(points, faces, first=1):
    lines = [("v", *row) for row in np.asarray(points).tolist()] + [
        ("f", *np.add(row, first)) for row in faces
    ]
    return "".join(" ".join(map(str, line)) + "\n" for line in lines)


@pytest.fixture
def write(tmp_path):
    """A function that writes a shape, in the format that the file's suffix names."""

    def written(name, points, faces=FACES):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        if path.suffix == ".glb":
            mp.export(mp.Model.from_arrays(points, faces), path)
        elif path.suffix == ".dae":
            path.write_text(collada_text(points, faces))
        else:
            path.write_text(
                obj_text(points, faces) if path.suffix == ".obj" else ase.node("a", ase.mesh(points, faces))
            )
        return path

    return written


def collada_text(points, faces, asset=""):
    return f"""<COLLADA><asset>{asset}</asset><library_geometries><geometry id="g"><mesh>
      <source id="s"><float_array id="a" count="{points.size}">{ase.numbers(points)}</float_array>
        <technique_common><accessor source="#a" count="{len(points)}" stride="3">
          <param name="X"/><param name="Y"/><param name="Z"/></accessor></technique_common></source>
      <vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
      <triangles count="{len(faces)}"><input semantic="VERTEX" source="#v" offset="0"/>
        <p>{ase.numbers(faces)}</p></triangles>
    </mesh></geometry></library_geometries><library_visual_scenes><visual_scene id="w">
      <node name="n"><instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
    <scene><instance_visual_scene url="#w"/></scene></COLLADA>"""


@pytest.mark.parametrize("base", ["obj", "ase", "dae", "glb"])
def test_targets_in_any_format_add_up_at_any_weight(write, rng, base):
    shapes = POINTS + rng.normal(0, 0.1, (12, 4, 3))
    paths = [
        write(f"t{index}.{['obj', 'ase', 'dae', 'glb'][index % 4]}", each)
        for index, each in enumerate(shapes)
    ]
    model = mp.load(write(f"base.{base}", POINTS), targets=paths)
    assert model.rig.morph_names == tuple(f"t{index}" for index in range(12))
    weights = np.concatenate([np.zeros((1, 12)), np.eye(12), np.eye(12) / 2, rng.uniform(-2, 2, (5, 12))])
    expected = POINTS + np.tensordot(weights, shapes - POINTS, 1)
    assert_allclose(model.vertices(model.rest.replace(morphs=weights)), expected, atol=1e-5)


def test_ways_to_name_targets(write):
    base, one, other = (write(name, POINTS) for name in ("base.obj", "a/smile.obj", "b/smile.obj"))
    assert mp.load(base, targets={"z": one, "a": str(other)}).rig.morph_names == ("z", "a")
    assert mp.load(base, targets=iter([one, other])).rig.morph_names == ("smile", "smile.1")
    assert mp.load(base, targets=str(one)).rig.morph_names == ("smile",)
    with pytest.raises(TypeError, match="a target's name must be a string"):
        mp.load(base, targets={1: one})


def test_normals_follow_the_morph(write):
    upright = Rotation.from_euler("x", 90, degrees=True).apply(SQUARE)
    model = mp.load(write("a.obj", SQUARE, [range(4)]), targets=[write("b.obj", upright, [range(4)])])
    expected = [(0, 0, 1), (0, -(0.5**0.5), 0.5**0.5), (0, -1, 0)]
    assert_allclose(model.normals(model.rest.morph(b=[0, 0.5, 1]))[:, 0], expected, atol=1e-6)


def test_a_target_moves_with_the_node_and_the_clip_of_its_base(tmp_path, write, rng):
    world = ase.matrix((1, 2, 3), Rotation.from_rotvec((1, 0, 1)), (2, 1, 0.5))
    sliding = ase.animation(ase.track("POS_TRACK", "POS_SAMPLE", (0, 1, 2, 3), (1, 1, 2, 8)))
    (tmp_path / "a.ase").write_text(ase.solid("box", world, sliding))
    shape = ase.moved(world, POINTS) + rng.normal(0, 0.1, (4, 3))
    model = pickle.loads(pickle.dumps(mp.load(tmp_path / "a.ase", targets=[write("b.obj", shape)])))
    assert_allclose(
        model.vertices(model.clips["animation"](1).morph(b=1)), np.add(shape, (0, 0, 5)), atol=1e-5
    )


def test_a_skinned_model_with_morphs_takes_more(tmp_path, write):
    rig = mp.Rig(["hip", "knee"], [-1, 0])
    skin = np.array([(1, 0), (0.5, 0.5), (0, 1), (0.2, 0.8)])
    rest = mp.Pose(rig).rotate("knee", x=40).translate("knee", y=1)
    built = mp.Model.from_arrays(POINTS, FACES, targets={"own": POINTS * 3}, rig=rig, rest=rest, skin=skin)
    mp.export(built, tmp_path / "a.glb")
    model = mp.load(tmp_path / "a.glb", targets=[write("b.obj", POINTS * 2)])
    assert_allclose(model.vertices(model.rest.replace(morphs=np.eye(2))), [POINTS * 3, POINTS * 2], atol=1e-5)
    with pytest.raises(ValueError, match="already has a morph named 'own'"):
        mp.load(tmp_path / "a.glb", targets={"own": tmp_path / "b.obj"})


def two_parts(path, **shapes):
    (first, a), (second, b) = shapes.items()
    path.write_text(f"o {first}\n{obj_text(a, FACES)}o {second}\n{obj_text(b, FACES, len(a) + 1)}")
    return path


def test_parts_are_matched_by_name_or_else_in_order(tmp_path):
    base = two_parts(tmp_path / "base.obj", head=POINTS, tail=POINTS + 5)
    swapped = two_parts(tmp_path / "swapped.obj", tail=POINTS + 7, head=POINTS)
    renamed = two_parts(tmp_path / "renamed.obj", a=POINTS, b=POINTS + 7)
    model = mp.load(base, targets=[swapped, renamed])
    assert_allclose(model.vertices(model.rest.replace(morphs=np.eye(2))), [[*POINTS, *POINTS + 7]] * 2)


def test_another_vertex_count_is_an_error_with_both_counts_and_the_part(tmp_path, write):
    base = two_parts(tmp_path / "base.obj", head=POINTS, tail=POINTS)
    longer = two_parts(tmp_path / "long.obj", head=POINTS, tail=[*POINTS, (9, 9, 9)])
    with pytest.raises(mp.FormatError, match=r"long\.obj: .* 5 vertices in part 'tail', but the base has 4"):
        mp.load(base, targets=[longer])
    with pytest.raises(
        mp.FormatError, match=r"has 4 vertices, but the base has 8.*'head \(4\)', 'tail \(4\)'"
    ):
        mp.load(base, targets=[write("one.obj", POINTS)])


@pytest.mark.parametrize("faces", [[(0, 1, 3), (1, 2, 3)], [(0, 1, 2)], [(0, 1, 2), (0, 1, 3)]])
def test_different_faces_warn(write, faces):
    base = write("a.obj", SQUARE, [(0, 1, 2), (0, 2, 3)])
    with pytest.warns(mp.MorphposeWarning, match="target 'b' has different faces"):
        mp.load(base, targets=[write("b.obj", SQUARE * 2, faces)])


@pytest.mark.parametrize("faces", [FACES[::-1], FACES[:, ::-1], []], ids=["reordered", "rewound", "none"])
def test_the_same_faces_or_none_do_not_warn(write, faces):
    model = mp.load(write("a.obj", POINTS), targets=[write("b.obj", POINTS * 2, faces)])
    assert_allclose(model.vertices(model.rest.morph(b=1)), POINTS * 2)


def test_a_quad_that_turns_concave_is_still_the_same_face(write):
    dart = SQUARE.copy()
    dart[1] = (0.3, 0.7, 0)
    paths = write("square.obj", SQUARE, [range(4)]), write("dart.obj", dart, [range(4)])
    assert mp.load(paths[0]).faces.tolist() != mp.load(paths[1]).faces.tolist()
    assert mp.load(paths[0], targets=paths[1]).warnings == mp.load(paths[1], targets=paths[0]).warnings == ()


def test_a_target_that_was_exported_with_other_axes_or_units_is_converted(tmp_path, write):
    y_up = POINTS[:, [0, 2, 1]] * (1, 1.1, -1)
    model = mp.load(write("a.ase", POINTS), targets=[write("b.obj", y_up)])
    assert_allclose(model.vertices(model.rest.morph(b=1)), POINTS * (1, 1, 1.1), atol=1e-6)
    (tmp_path / "cm.dae").write_text(collada_text(POINTS * 110, FACES, '<unit meter="0.01"/>'))
    model = mp.load(write("a.dae", POINTS), targets=[tmp_path / "cm.dae"])
    assert_allclose(model.vertices(model.rest.morph(cm=1)), POINTS * 1.1, atol=1e-6)


def test_a_target_whose_format_only_implies_other_axes_stays_as_it_is(write):
    model = mp.load(write("a.ase", POINTS), targets=[write("b.obj", POINTS * 1.1)])
    assert_allclose(model.vertices(model.rest.morph(b=1)), POINTS * 1.1, atol=1e-6)


def test_a_fault_in_a_target_names_its_file(tmp_path, write):
    base = write("a.obj", POINTS)
    with pytest.raises(FileNotFoundError, match=r"gone\.obj"):
        mp.load(base, targets=[tmp_path / "gone.obj"])
    with pytest.raises(mp.FormatError, match=r"b\.obj, line 6: .* index 7"):
        mp.load(base, targets=[write("b.obj", POINTS, FACES + 3)])
    with pytest.warns(mp.MorphposeWarning, match="in b.obj, 'mesh' has 1 vertex at NaN"):
        model = mp.load(base, targets=[write("b.obj", [*POINTS[:3], (np.inf, np.nan, 0)])])
    assert np.array_equal(model.vertices(), POINTS)
