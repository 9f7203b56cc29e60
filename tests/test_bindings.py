"""No call from Python, however wrong, may crash the interpreter."""

import itertools

import numpy as np
import pytest

import morphpose as mp
from morphpose import _core
from morphpose._spaces.easing import Easing
from morphpose.schemes._catalog import NAMES
from tests.formats.collada import builder as collada
from tests.formats.facts import DATA
from tests.formats.fbx.builder import everything
from tests.formats.gltf.builder import with_meshopt
from tests.geometry.tubes import bending, tube
from tests.motion.walkers import walker
from tests.test_gait_job import gait
from tests.test_nonlinear_job import correcting

ARROW = """<COLLADA version="1.4.1"><library_geometries><geometry id="arrow"><mesh>
<source id="xyz"><float_array id="numbers" count="15">0 0 0 2 1 0 0 2 0 1 1 0 0 1 0</float_array>
<technique_common><accessor source="#numbers" count="5" stride="3"/></technique_common></source>
<vertices id="vertices"><input semantic="POSITION" source="#xyz"/></vertices>
<polylist count="1"><input semantic="VERTEX" source="#vertices" offset="0"/><vcount>5</vcount><p>0 1 2 4 3</p>
</polylist></mesh></geometry></library_geometries></COLLADA>"""


def corrupted(value):
    """Wrong values that are close enough to `value` to get past the first checks."""
    yield from (None, "text", object())
    if isinstance(value, int | float):
        yield from (0, -1, value + 1, 2**31, 2**62, float("nan"))
    elif isinstance(value, bytes | bytearray | memoryview):
        yield from (b"", value[: len(value) // 2])
    elif isinstance(value, np.ndarray) and value.ndim:
        yield from (
            value[:0],
            value[1:],
            value[..., 1:],
            value[::-1],
            value[None],
            value.T,
            value.astype("u1"),
        )
        fills = {"f": (np.nan, np.inf, -1e30), "i": (-1, -(2**31), 2**31 - 1)}.get(value.dtype.kind, (255,))
        yield from (np.full(value.shape, fill).astype(value.dtype) for fill in fills)
    elif isinstance(value, tuple | list):
        for index, member in enumerate(value):
            yield from (
                (list if isinstance(value, list) else tuple)([*value[:index], wrong, *value[index + 1 :]])
                for wrong in corrupted(member)
            )


def use_everything(folder):
    space = mp.samples.dance()
    for space.scheme, space.rotation in zip(NAMES, itertools.cycle(["matrix", "nlerp", "geodesic"])):
        pose = space([(0.1, 0.2), (3, 3)])
    mp.samples.fish().normals(mp.samples.swim()(0.3))
    space.model.transforms(pose[0].replace(scale=pose.scale))  # two channels are broadcast
    mp.Stage([mp.Actor(space.model, opacity=0.5, skeleton=True)]).render(size=(16, 16))
    mp.record(space.model, space.animate("dance"), folder / "video.mp4", size=(16, 16), fps=1)
    mp.export(mp.samples.pyramid(), folder / "pyramid.obj")
    (folder / "arrow.obj").write_text("v 0 0 0\nv 2 1 0\nv 0 2 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 5 4\n")
    mp.load(folder / "arrow.obj")
    (folder / "arrow.dae").write_text(ARROW)
    mp.load(folder / "arrow.dae")
    collada.load(folder, collada.everything())
    (folder / "arrow.dae").write_text(ARROW.replace("0 1 2 4 3", "0 1 2 4 9"))
    with pytest.raises(mp.FormatError):
        mp.load(folder / "arrow.dae")
    everything().load(folder, "as_text")
    everything().load(folder, "as_binary")
    with_meshopt().load(folder)
    mp.load(DATA / "tile.ply")
    mp.load(DATA / "arm.bvh")
    mp.motion.retarget(space.model, pose, walker())
    mp.motion.from_positions(space.model, space.model.positions(pose))
    mp.motion.reach(space.model, pose, {"left_foot": (40, 0, 0)}, joints=["hips", "left_leg", "left_shin"])
    nod = mp.Clip.from_keys([pose[0], space.model.rest], [0, 1], curve="cubic")
    nod.layer(nod, "head")(0.5)
    for space.scheme in ("inverse-square", "heightfield"):
        space.gradients((0.1, 0.2))
    space.track(nod)
    walking = gait()
    walking.animate(mp.Take([(1, 0), (0, 1)], travels=True))(0)
    mp.Player(walking, travel=True).step((0.5, 0), 0.1)
    Easing(walking.sites)(np.ones(2))
    correcting().model.vertices()
    curling = bending(*tube(3, 3), curl=(0, 0, 90))
    mp.motion.fit_morphs(curling, curling.vertices())
    mp.compare(space, ["nearest"], samples=1)


@pytest.mark.filterwarnings("ignore")
def test_no_call_into_the_core_can_crash(tmp_path, monkeypatch):
    """Records a real call to each function, and repeats it with each argument corrupted in turn."""
    functions = {name: value for name, value in vars(_core).items() if type(value) is type(len)}
    calls = {"material_fields": ()}

    def recording(name):
        def record(*arguments):
            calls.setdefault(name, arguments)
            return functions[name](*arguments)

        return record

    for name in functions:
        monkeypatch.setattr(_core, name, recording(name))
    use_everything(tmp_path)
    assert set(calls) == set(functions)
    for name, arguments in calls.items():
        refused = 0
        for wrong in [
            (*arguments, None),
            *(each for each in corrupted(arguments) if isinstance(each, tuple)),
        ]:
            try:
                functions[name](*wrong)
            except (ValueError, TypeError, OverflowError, MemoryError):
                refused += 1
        assert refused, name
