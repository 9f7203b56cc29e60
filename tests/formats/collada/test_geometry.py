"""Sources, primitives and their attributes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import morphpose as mp
from tests.formats.collada.builder import ONE_FACE, VERTEX, document, geometry, link, load, source, words
from tests.formats.gltf.builder import TRIANGLE, seen

# A square of side 4, a point that dents it, and a hole of area 1/2.
POINTS = np.array([(0, 0, 0), (4, 0, 0), (4, 4, 0), (0, 4, 0), (2, 1, 0), (1, 1, 0), (1, 2, 0)])


def areas(model):
    """Each face's area, which is negative if it faces down."""
    a, b, c = model.vertices()[model.faces].swapaxes(0, 1)
    return np.cross(b - a, c - a)[:, 2] / 2


def at_corners(attribute):
    return attribute.values[attribute.corners.ravel()]


@pytest.mark.parametrize(
    ("tag", "count", "body", "faces", "area"),
    [
        ("triangles", 2, "<p>0 1 2 0 2 3</p>", 2, 16),
        ("triangles", 2, "<p>0 1 2</p><p>0 2 3</p>", 2, 16),
        ("polylist", 2, "<vcount>3 4</vcount><p>0 1 2 0 1 2 3</p>", 3, 24),
        ("polylist", 1, "<vcount>5</vcount><p>0 1 2 4 3</p>", 3, 10),
        ("polygons", 2, "<p>0 1 2 4 3</p>\n<p>\n0 1 2\n</p>", 4, 18),
        ("polygons", 2, "<p>0 1 2</p><ph><p>0 1 2 3</p><h>4 5 6</h></ph>", 8, 23.5),
        ("tristrips", 2, "<p>0 1 3 2</p><p>0 1 2</p>", 3, 24),
        ("trifans", 2, "<p>4 0 1 2</p><p>0 1 2</p>", 3, 14),
    ],
)
def test_every_primitive_covers_its_area_and_keeps_the_vertices(tmp_path, tag, count, body, faces, area):
    model = load(
        tmp_path, document(geometry("base", POINTS, f'<{tag} count="{count}">{VERTEX}{body}</{tag}>'))
    )
    assert_array_equal(model.vertices(), POINTS)
    assert (len(model.faces), areas(model).sum(), areas(model).min() >= 0) == (faces, area, True)


def test_thousands_of_polygons_each_in_its_own_element(tmp_path, rng):
    faces = rng.integers(0, 7, (9000, 3))
    rows = "\n".join(f"<p>{words(face)}</p>" for face in faces)
    model = load(tmp_path, document(geometry("base", POINTS, f"<polygons>{VERTEX}{rows}</polygons>")))
    assert_array_equal(model.faces, faces)


def test_the_stride_is_the_largest_offset_plus_one(tmp_path):
    inputs = link("NORMAL", "normals", 0) + link("VERTEX", "base-vertices", 1) + link("TEXCOORD", "uvs", 1)
    body = f"""{source("normals", np.eye(3))}{source("uvs", TRIANGLE)}
        <triangles count="1">{inputs}{link("TEXTANGENT", "normals", 3)}
        <p>0 2 9 0 0 0 9 0 1 1 9 0</p></triangles>"""
    model = load(tmp_path, document(geometry(body=body)))
    assert model.faces.tolist() == [[2, 0, 1]]
    assert_array_equal(model.normals(), np.eye(3)[[0, 1, 0]])
    assert_array_equal(at_corners(model._asset.parts[0].uvs), [(0, 0), (0, 1), (1, 1)])


def test_inputs_inside_vertices(tmp_path):
    body = source("normals", np.eye(3)) + source("colors", [(1, 0.2, 0)] * 3) + ONE_FACE
    shared = link("NORMAL", "normals") + link("COLOR", "colors")
    model = load(tmp_path, document(geometry(body=body, shared=shared)))
    assert_array_equal(model.normals(), np.eye(3))
    assert seen(model).tolist() == [255, 51, 0, 255]


def test_primitives_with_different_inputs_share_the_vertices(tmp_path):
    lit = f"<triangles>{VERTEX}{link('NORMAL', 'normals', 1)}<p>0 0 2 0 3 0</p></triangles>"
    model = load(
        tmp_path, document(geometry("base", POINTS[:4], source("normals", [(1, 0, 0)]) + ONE_FACE + lit))
    )
    assert_array_equal(model.normals()[[1, 3]], [(0, 0, 1), (1, 0, 0)])


@pytest.mark.parametrize("padding", ["", "9"])
def test_an_accessor_has_an_offset_and_a_stride_and_skips_unnamed_params(tmp_path, padding):
    params = '<param name="X"/><param/><param name="Y"/><param name="Z"/>'
    packed = f"""<source id="packed">
        <float_array id="all">9 9  1 9 2 3 9  4 9 5 6 9  7 9 8 0 {padding}</float_array>
        <technique_common><accessor source="#all" count="3" offset="2" stride="5">{params}</accessor>
        </technique_common></source>"""
    text = document(geometry(body=packed + ONE_FACE)).replace('"#base-positions"', '"#packed"')
    assert load(tmp_path, text).vertices().tolist() == [[1, 2, 3], [4, 5, 6], [7, 8, 0]]


def test_ids_that_are_repeated_in_each_mesh(tmp_path):
    other = geometry("base", 2 * TRIANGLE).replace('<geometry id="base"', '<geometry id="other"')
    text = document(geometry(), other, beside='<node><instance_geometry url="#other"/></node>')
    assert_array_equal(load(tmp_path, text).vertices(), [*TRIANGLE, *2 * TRIANGLE])


@pytest.mark.parametrize("stray", [6, -1])
def test_a_normal_index_out_of_range_is_named_and_the_normal_computed(tmp_path, stray):
    face = f"<triangles>{VERTEX}{link('NORMAL', 'normals', 1)}<p>0 5 1 {stray} 2 0</p></triangles>"
    with pytest.warns(mp.MorphposeWarning, match=f"normal index {stray} is out of range: .*'normals' has 6"):
        model = load(tmp_path, document(geometry(body=source("normals", [(1, 0, 0)] * 6) + face)))
    assert_allclose(model.normals(), [(1, 0, 0), (0, 0, 1), (1, 0, 0)])


def test_unmapped_uvs_become_zero(tmp_path):
    body = source("uvs", [("-1.#IND", "NaN")] * 3) + ONE_FACE
    (part,) = load(tmp_path, document(geometry(body=body, shared=link("TEXCOORD", "uvs"))))._asset.parts
    assert_array_equal(at_corners(part.uvs), [(0, 1)] * 3)


def test_empty_primitives(tmp_path):
    body = f'<triangles count="0"/><polylist count="0">{VERTEX}<vcount/><p/></polylist>{ONE_FACE}'
    assert len(load(tmp_path, document(geometry(body=body))).faces) == 1


def test_a_file_with_no_scene_shows_its_geometries(tmp_path):
    model = load(tmp_path, f"<COLLADA>{geometry('a')}{geometry('b')}</COLLADA>")
    assert (model.rig.names, len(model.faces)) == (("a", "b"), 2)


def test_a_separate_target_needs_no_primitives(tmp_path):
    (tmp_path / "big.dae").write_text(document(geometry("base", 3 * TRIANGLE, "")))
    model = load(tmp_path, document(), targets=[tmp_path / "big.dae"])
    assert_array_equal(model.vertices(model.rest.morph(big=0.5)), 2 * TRIANGLE)
