"""Files as people save them, and files that are wrong."""

import re

import pytest

import morphpose as mp
from tests.formats.collada.builder import NAMESPACE, SHOWN, document, everything, load, quirks
from tests.formats.gltf.builder import facts_of

CLEAN = everything()


def declaring(encoding):
    return CLEAN.replace('encoding="utf-8"', f'encoding="{encoding}"')


SAVED = {
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16LE": ("\ufeff" + declaring("UTF-16")).encode("utf-16-le"),
    "UTF-16BE that says UTF-8": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "UTF-8 that says UTF-16": declaring("utf-16").encode(),
    "Latin-1": declaring("ISO-8859-1").encode("latin-1"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "blank lines": "\n\n" + CLEAN.replace("><", ">\n\n<") + "\n\n",
    "decimal commas": re.sub(r"(\d)\.(\d)(?!\"\s*enc)", r"\1,\2", CLEAN),
    "version 1.5": CLEAN.replace(NAMESPACE, "http://www.collada.org/2008/03/COLLADASchema"),
    "prefixes": re.sub(r"<(/?)(?=[A-Za-z])", r"<\1dae:", CLEAN).replace("xmlns=", "xmlns:dae="),
    "elements of other namespaces": CLEAN.replace(
        "<translate>",
        '<o:translate xmlns:o="urn:o">5 0 0</o:translate><scale xmlns="urn:o"/><translate xmlns="">',
    ),
    "a DOCTYPE": CLEAN.replace("<COLLADA", "<!DOCTYPE COLLADA><COLLADA"),
    "comments": CLEAN.replace("<p>0 ", "<!-- <p>9</p><p> --><p>0 <!-- 9 --><?note <v>?>"),
    "CDATA and references": CLEAN.replace("<p>0 1", "<p><![CDATA[0]]>&#32;1"),
    "a reference in a later row": CLEAN.replace("<p>0 1 2 4 3", "<p>0&#32;1 2 4 3"),
    "a long comment": CLEAN.replace("<asset>", f"<!--{'<p>1 2 é</p>' * 100_000}--><asset>"),
}


@pytest.mark.parametrize("way", SAVED)
def test_however_it_is_saved_it_is_the_same_model(tmp_path, way):
    content = SAVED[way] if isinstance(SAVED[way], bytes) else SAVED[way].encode()
    assert content != CLEAN.encode()
    (tmp_path / "Ma pièce.DAE").write_bytes(content)
    assert facts_of(mp.load(tmp_path / "Ma pièce.DAE")) == facts_of(load(tmp_path, CLEAN))


@pytest.mark.parametrize(
    ("declaration", "codec", "name"),
    [
        ('encoding="Shift_JIS"', "cp932", "左足①"),
        ("encoding = 'windows-1251' standalone='yes'", "cp1251", "нога"),
        ('encoding="no-such-encoding"', "utf-8", "нога"),
        ("", "utf-8", "нога"),
    ],
)
def test_names_are_read_in_the_declared_encoding(tmp_path, declaration, codec, name):
    text = document(beside=f'<node name="{name}"/>').replace('encoding="utf-8"', declaration)
    assert load(tmp_path, f"\n{text}".encode(codec)).rig.names[1] == name


def test_names_in_an_undeclared_code_page(tmp_path):
    content = document(beside='<node name="нога"/><node name="рука"/>').encode("cp1251")
    assert load(tmp_path, content, encoding="cp1251").rig.names[1:] == ("нога", "рука")
    with pytest.warns(mp.MorphposeWarning, match="encoding="):
        assert load(tmp_path, content).rig.names[1:] == (r"\xed\xee\xe3\xe0", r"\xf0\xf3\xea\xe0")


def test_several_exporters_habits_at_once(tmp_path):
    with pytest.warns(mp.MorphposeWarning):
        model = load(tmp_path, quirks())
    pose = model.clips["animation"](0.5)
    assert (pose.morphs[0], pose.translation[1, 1]) == (pytest.approx(0.5, abs=1e-3), 2.5)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_cut_off_at_any_byte_is_an_error(tmp_path, encoding):
    content = document(beside='<node name="é"/>').encode(encoding)
    load(tmp_path, content)
    with (tmp_path / "model.dae").open("r+b", buffering=0) as file:
        for size in reversed(range(len(content))):
            file.truncate(size)
            with pytest.raises(mp.FormatError, match=r"model\.dae"):
                mp.load(tmp_path / "model.dae")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("<p>0\n1\n2\n3</p></trif", "<p>0\n1\n2\nHERE</p></trif", "'HERE' is not a 32-bit"),
        ("</scene>", "</HERE>", "mismatched tag"),
    ],
)
def test_lines_are_counted_through_lists_of_numbers(tmp_path, line_end, old, new, message):
    text = "\n" + re.sub(r"(?<=\d) (?=\d)", "\n", CLEAN).replace(old, new)
    with pytest.raises(mp.FormatError, match=message) as caught:
        load(tmp_path, text.replace("\n", line_end))
    assert caught.value.line == text[: text.index("HERE")].count("\n") + 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("COLLADA", "svg", "the root element is <svg>"),
        ("Z_UP", "W_UP", "'W_UP' is not one of X_UP, Y_UP, Z_UP"),
        ('meter="0.01"', 'meter="0"', "meter must be positive"),
        ('url="#scene"', 'url="#gone"', "url '#gone' is not the id of a <visual_scene>"),
        ('url="#prop"', 'url="#gone"', "url '#gone' is not the id of a <node>"),
        ("<translate>0 1 0", "<translate>0 1", "<translate>: it must hold 3 finite numbers"),
        ("<translate>0 1 0", "<translate>0 NaN 0", "<translate>: it must hold 3 finite numbers"),
        ("<scale>1 1 1</scale>", "<scale>1e30 1 1</scale>" * 2, "'hip': its transforms overflow"),
        ("<skew>", '<instance_node url="#prop"/><skew>', "the nodes form a cycle"),
        ('<morph source="#base"', '<morph source="#bones"', "the controllers form a cycle"),
        ('count="21"', 'count="22"', "its count is 22, but it holds 21 values"),
        ('count="7" stride="3"', 'count="8" stride="3"', "reads 8 entries of 3 values, but there are 21"),
        ('offset="1"', 'offset="-1"', "offset must be a whole number"),
        ('<triangles count="1"', '<triangles count="2"', "its count is 2, but it holds 1"),
        ("<p>0 1 2</p></triangles>", "<p>0 1</p></triangles>", "2 corners don't make whole triangles"),
        ("<p>0 1 3 2</p>", "<p>0 1 7 2</p>", "vertex index 7 is out of range: there are 7"),
        ("<p>0 1 3 2</p>", "<p>0 1 -3 2</p>", "vertex index -3 is out of range"),
        ("<vcount>3 4<", "<vcount>3 5<", "<vcount> adds up to 8 corners, but <p> has 7"),
        ('semantic="VERTEX"', 'semantic="POINT"', "it has no VERTEX <input>"),
        ('tall-positions-array" count="7"', 'tall-positions-array" count="6"', "has 6 vertices, but"),
        ('method="NORMALIZED"', 'method="ADD"', "'ADD' is not one of NORMALIZED, RELATIVE"),
        ("<vcount>2 2 ", "<vcount>2 ", "weights for 6 vertices, but the mesh has 7"),
        ("<vcount>2 2 ", "<vcount>2 3 ", "asks for 30 indices, but <v> has 28"),
        ("<v>0 0", "<v>2 0", "joint index 2 is out of range"),
        ("<v>0 0", "<v>0 14", "weight index 14 is out of range"),
        ('binds-array" count="2"', 'binds-array" count="1"', "2 joints, but 1 inverse bind matrices"),
        ("shapes-weights(0)", "shapes-weights(1)", "'shapes-weights(1)' is out of range"),
        ('"knee/place"', '"knee/place(4)(0)"', "'knee/place(4)(0)' is out of range"),
        ("hip/turn.ANGLE", "hip/turn", "takes 4 values a key, not 1"),
        ('INPUT-array" count="2">0 1', 'INPUT-array" count="2">1 0', "its times are out of order"),
        ("STEP LINEAR", "STEP SMOOTH", "'SMOOTH' is not one of"),
        ("<data>", "<data>x", "pairs of hexadecimal digits"),
    ],
)
def test_a_fault_is_located(tmp_path, old, new, message):
    with pytest.raises(mp.FormatError, match=rf"model\.dae, line \d+: .*{re.escape(message)}"):
        load(tmp_path, CLEAN.replace(old, new))


@pytest.mark.parametrize("declaration", ['<!ENTITY name "a">', '<!ENTITY name SYSTEM "other.txt">'])
def test_entities_are_refused(tmp_path, declaration):
    (tmp_path / "other.txt").write_text("a")
    text = document().replace("<COLLADA", f"<!DOCTYPE COLLADA [{declaration}]><COLLADA")
    with pytest.raises(mp.FormatError, match="line 2: XML entities, such as 'name' here, are refused"):
        load(tmp_path, text)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("trifans", "linestrips", "the <linestrips> of geometries were left out: 'base'"),
        ('url="#prop"', 'url="props.dae#prop"', "in other files were left out: 'props.dae#prop'"),
        (SHOWN, "<asset><up_axis>X_UP</up_axis></asset>", "differ from the file's were left out: 'prop'"),
        ('<polylist count="2"', '<polylist count="1"', "has a count of 1, but holds 2; all were read"),
        ("<p>0 1 2 4 3</p>", "<p>0 1</p>", "1 polygon with fewer than 3 corners"),
        ("<repeatU>", "<rotateUV>30</rotateUV><repeatU>", "rotations of textures were left out: 'sampler'"),
        (
            f"{SHOWN}</node></library_nodes>",
            """<instance_geometry url="#path"/></node></library_nodes>
            <library_geometries><geometry id="path"><spline/></geometry></library_geometries>""",
            "<spline> geometries were left out: 'path'",
        ),
    ],
)
def test_what_is_left_out_is_named(tmp_path, old, new, message):
    with pytest.warns(mp.MorphposeWarning, match=message):
        load(tmp_path, CLEAN.replace(old, new))


@pytest.mark.parametrize("encoding", ["UTF-16LE", "UTF-16BE"])
def test_utf_16_needs_no_byte_order_mark(tmp_path, encoding):
    text = f'<?xml version="1.0" encoding="{encoding}"?>' + CLEAN[CLEAN.index("<COLLADA") :]
    (tmp_path / "wide.dae").write_bytes(text.encode(encoding))
    assert facts_of(mp.load(tmp_path / "wide.dae")) == facts_of(load(tmp_path, CLEAN))


def test_namespaces_have_a_limit(tmp_path):
    declarations = " ".join(f'xmlns:n{number}="urn:n"' for number in range(300))
    with pytest.raises(mp.LimitError, match="XML namespaces"):
        load(tmp_path, CLEAN.replace("<COLLADA", f"<COLLADA {declarations}"))
