"""Small COLLADA files, written element by element."""

import sys
from pathlib import Path

import numpy as np

import morphpose as mp
from tests.formats.gltf.builder import TRIANGLE, png

NAMESPACE = "http://www.collada.org/2005/11/COLLADASchema"
VERTEX = '<input semantic="VERTEX" source="#MESH-vertices" offset="0"/>'
ONE_FACE = f'<triangles count="1" material="paint">{VERTEX}<p>0 1 2</p></triangles>'
SHOWN = '<instance_geometry url="#base"/>'
BLENDER = "<asset><contributor><authoring_tool>Blender 3.4</authoring_tool></contributor></asset>"


def words(values):
    return " ".join(str(value) for value in np.ravel(values).tolist())


def source(name, values, kind="float"):
    rows = np.reshape(values, (len(values), -1) if len(values) else (0, 1))
    params = "".join(f'<param name="{axis}" type="{kind}"/>' for axis in "XYZW"[: rows.shape[1]])
    return f"""<source id="{name}">
        <{kind}_array id="{name}-array" count="{rows.size}">{words(rows)}</{kind}_array>
        <technique_common>
        <accessor source="#{name}-array" count="{len(rows)}" stride="{rows.shape[1]}">{params}</accessor>
        </technique_common></source>"""


def link(semantic, name, offset=None, more=""):
    place = "" if offset is None else f'offset="{offset}"'
    return f'<input semantic="{semantic}" source="#{name}" {place} {more}/>'


def geometry(name="base", positions=TRIANGLE, body=ONE_FACE, shared=""):
    return f"""<library_geometries><geometry id="{name}"><mesh>{source(f"{name}-positions", positions)}
        <vertices id="{name}-vertices">{link("POSITION", f"{name}-positions")}{shared}</vertices>
        {body.replace("MESH", name)}</mesh></geometry></library_geometries>"""


def controller(name, body):
    return f'<library_controllers><controller id="{name}">{body}</controller></library_controllers>'


def morph(name, base, weights, method="NORMALIZED"):
    """`weights` maps each target's id to its weight."""
    sources = source(f"{name}-targets", list(weights), "IDREF") + source(
        f"{name}-weights", list(weights.values())
    )
    inputs = link("MORPH_TARGET", f"{name}-targets") + link("MORPH_WEIGHT", f"{name}-weights")
    return controller(
        name, f'<morph source="#{base}" method="{method}">{sources}<targets>{inputs}</targets></morph>'
    )


def skin(name, base, joints, influences, bind_shape=None, kind="Name"):
    """`joints` maps names to inverse bind matrices; `influences` has a {joint: weight} for each vertex."""
    pairs = [pair for vertex in influences for pair in vertex.items()]
    shape = "" if bind_shape is None else f"<bind_shape_matrix>{words(bind_shape)}</bind_shape_matrix>"
    return controller(
        name,
        f"""<skin source="#{base}">{shape}{source(f"{name}-joints", list(joints), kind)}
        {source(f"{name}-binds", list(joints.values()))}{source(f"{name}-weights", [w for _, w in pairs])}
        <joints>{link("JOINT", f"{name}-joints")}{link("INV_BIND_MATRIX", f"{name}-binds")}</joints>
        <vertex_weights count="{len(influences)}">
        {link("JOINT", f"{name}-joints", 0)}{link("WEIGHT", f"{name}-weights", 1)}
        <vcount>{words([len(vertex) for vertex in influences])}</vcount>
        <v>{words([(joint, place) for place, (joint, _) in enumerate(pairs)])}</v></vertex_weights></skin>""",
    )


def animation(target, times, values, kinds=None, name="move", **tangents):
    columns = {"INPUT": times, "OUTPUT": values} | tangents
    sources = "".join(source(f"{name}-{semantic}", values) for semantic, values in columns.items())
    if kinds:
        sources += source(f"{name}-INTERPOLATION", kinds.split(), "Name")
    inputs = "".join(
        link(semantic, f"{name}-{semantic}") for semantic in [*columns, *["INTERPOLATION"] * bool(kinds)]
    )
    return f"""<library_animations><animation><animation id="{name}">{sources}
        <sampler id="{name}-sampler">{inputs}</sampler><channel source="#{name}-sampler" target="{target}"/>
        </animation></animation></library_animations>"""


def material(shader, parameters="", tag="phong"):
    return f"""<library_materials><material id="paint"><instance_effect url="#look"/></material>
        </library_materials>
        <library_effects><effect id="look"><profile_COMMON>{parameters}
        <technique sid="common"><{tag}>{shader}</{tag}></technique></profile_COMMON></effect>
        </library_effects>"""


def image(body):
    return f'<library_images><image id="picture">{body}</image></library_images>'


def document(*libraries, node=SHOWN, beside=""):
    """A file whose scene has a node "body" that contains `node`, followed by the elements in `beside`."""
    return f"""<?xml version="1.0" encoding="utf-8"?>
        <COLLADA xmlns="{NAMESPACE}" version="1.4.1">{"".join(libraries or [geometry()])}
        <library_visual_scenes><visual_scene id="scene"><node id="body">{node}</node>{beside}</visual_scene>
        </library_visual_scenes><scene><instance_visual_scene url="#scene"/></scene></COLLADA>"""


def load(folder, text, **options):
    path = folder / "model.dae"
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return mp.load(path, **options)


def everything():
    """A valid file that uses every feature of the reader."""
    points = [(0, 0, 0), (4, 0, 0), (4, 4, 0), (0, 4, 0), (1, 1, 0), (2, 1, 0), (1, 2, 0)]
    inputs = VERTEX + link("NORMAL", "normals", 1) + link("TEXCOORD", "uvs", 0, 'set="1"')
    primitives = f"""{source("normals", [(0, 0, 1)])}{source("uvs", np.array(points)[:, :2])}
        {source("colors", np.array(points) / 4)}{ONE_FACE}
        <polylist count="2">{inputs}<vcount>3 4</vcount><p>0 0 1 0 2 0 0 0 1 0 4 0 3 0</p></polylist>
        <polygons count="3">{VERTEX}<p>0 1 2</p><p>0 1 2 4 3</p><ph><p>0 1 2 3</p><h>4 5 6</h></ph></polygons>
        <tristrips count="1">{VERTEX}<p>0 1 3 2</p></tristrips>
        <trifans count="1">{VERTEX}<p>0 1 2 3</p></trifans>"""
    sampler = """<newparam sid="surface"><surface type="2D"><init_from>picture</init_from></surface>
        </newparam>
        <newparam sid="sampler"><sampler2D><source>surface</source><wrap_s>CLAMP</wrap_s></sampler2D>
        </newparam>"""
    shader = """<diffuse><texture texture="sampler" texcoord="UV"><extra><repeatU>2</repeatU></extra>
        </texture></diffuse>
        <transparent opaque="A_ONE"><color>1 1 1 0.5</color></transparent><transparency>
        <float>1</float></transparency>"""
    handles = [(0.25, 0), (0.75, 90)]
    return document(
        '<asset><unit meter="0.01"/><up_axis>Z_UP</up_axis></asset>',
        image(f"<data>{png().hex()}</data>"),
        material(shader, sampler),
        geometry("base", points, primitives, link("COLOR", "colors") + link("TEXCOORD", "uvs")),
        geometry("tall", np.array(points) * 2, ""),
        morph("shapes", "base", {"tall": 0.5}),
        skin("bones", "shapes", {"hip": np.eye(4), "knee": np.eye(4)}, [{0: 0.25, 1: 0.75}] * 7, np.eye(4)),
        animation(
            "hip/turn.ANGLE", [0, 1], [0, 90], "BEZIER BEZIER", IN_TANGENT=handles[::-1], OUT_TANGENT=handles
        ),
        animation("knee/place", [0, 1], [np.eye(4), np.diag([1, 2, 1, 1])], "STEP LINEAR", "bend"),
        animation(
            "shapes-weights(0)",
            [0, 1],
            [0, 1],
            "HERMITE HERMITE",
            "grow",
            IN_TANGENT=[0, 0],
            OUT_TANGENT=[1, 1],
        ),
        """<library_animation_clips><animation_clip name="all" start="0" end="1">
        <instance_animation url="#move"/>
        <instance_animation url="#bend"/><instance_animation url="#grow"/></animation_clip>
        </library_animation_clips>""",
        f'<library_nodes><node id="prop"><skew>30 0 1 0 1 0 0</skew>{SHOWN}</node></library_nodes>',
        node="""<instance_controller url="#bones"><skeleton>#hip</skeleton><bind_material><technique_common>
        <instance_material symbol="paint" target="#paint"><bind_vertex_input semantic="UV" input_set="1"/>
        </instance_material></technique_common></bind_material></instance_controller>""",
        beside=f"""<node id="hip" sid="hip"><translate>0 1 0</translate><rotate sid="turn">0 0 1 0</rotate>
        <scale>1 1 1</scale><node id="knee" sid="knee" name="genou é">
        <matrix sid="place">{words(np.eye(4))}</matrix></node></node>
        <node><lookat>1 2 3 0 0 0 0 1 0</lookat><instance_node url="#prop"/></node>""",
    )


def cycles():
    """Curves that go on beyond their keys in every way."""
    ways = 'pre_behavior="OSCILLATE" post_behavior="GRADIENT"', 'post_behavior="CYCLE_RELATIVE"', ""
    curves = (
        animation(f"body/place.{axis}", times, [0, 2, 1], "STEP LINEAR LINEAR", name=axis).replace(
            "<sampler", f"<sampler {way}"
        )
        for axis, way, times in zip("XYZ", ways, ([2, 3, 4], [0, 1, 2], [0, 1, 7]), strict=True)
    )
    return document(geometry(), *curves, node=f'<translate sid="place">0 0 0</translate>{SHOWN}')


def quirks():
    """A file of version 1.5 with the habits of several exporters, and no clips."""
    sampler = '<newparam sid="sampler"><sampler2D><instance_image url="#picture"/></sampler2D></newparam>'
    shader = """<emission><texture texture="sampler"/></emission><diffuse><color>0 0 0 1</color></diffuse>
        <transparent opaque="RGB_ZERO"><texture texture="picture"/></transparent>"""
    faces = f"""{source("uvs", TRIANGLE)}{ONE_FACE}<!-- <p>9</p> --><lines count="1">{VERTEX}<p>0 1</p>
        </lines>"""
    bones = skin("bones", "base", {"left knee": np.eye(4)}, [{0: 1}, {-1: 1}, {}], np.diag([2, 2, 2, 1]))
    return document(
        BLENDER,
        image(f"<init_from><hex>{png().hex()}</hex></init_from>"),
        material(shader, sampler, "lambert"),
        geometry("base", TRIANGLE, faces, link("TEXCOORD", "uvs")),
        geometry("lift", TRIANGLE / 2, "").replace("0.5", "0,5"),
        bones,
        morph("inner", "bones", {"lift": 0.5}, "RELATIVE"),
        morph("outer", "inner", {"lift": 0.25}),
        morph("stray", "base", {"lift": 1}),
        animation("body/inner-weights(0)", [0, 1, 1, 2], [0, 1, 0, 1], "LINEAR STEP LINEAR LINEAR"),
        animation("left knee/place(3)(1)", [0, 1], [0, 5], name="slide"),
        node='<instance_controller url="#outer"/>',
        beside=f'<node id="left knee"><matrix sid="place">{words(np.eye(4))}</matrix>{SHOWN}</node>',
    ).replace(NAMESPACE, "http://www.collada.org/2008/03/COLLADASchema")


if __name__ == "__main__":  # seeds for the fuzzer
    for make in (everything, quirks):
        Path(sys.argv[1], f"{make.__name__}.dae").write_text(make(), "utf-8")
