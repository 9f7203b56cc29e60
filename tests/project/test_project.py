import json
import os
import shutil
import zipfile
from io import BytesIO

import numpy as np
import pytest

import morphpose as mp
from morphpose._project import packed_model
from morphpose._project.archives import ArchiveReader
from morphpose._project.reading import read_project
from tests.formats.facts import everything
from tests.formats.test_corpus import cases, is_image
from tests.project import spaces


@pytest.fixture
def saved(tmp_path, rng):
    """A space, and the path of its project, in a folder apart from its model's."""
    model = spaces.model_from_files(tmp_path / "work/models")
    space = spaces.filled(model, rng, scheme=mp.schemes.InverseDistance(power=3), rotation="nlerp")
    path = tmp_path / "work/projects/a project.json"
    path.parent.mkdir()
    mp.save_project(space, path)
    return space, path


def edit(path, change):
    document = json.loads(path.read_bytes())
    change(document)
    path.write_text(json.dumps(document))


def test_everything_round_trips_exactly(saved):
    space, path = saved
    loaded, first = mp.load_project(path), path.read_bytes()
    spaces.assert_same(loaded, space)
    mp.save_project(loaded, path)
    assert path.read_bytes() == first
    assert [entry.name for entry in path.parent.iterdir()] == [path.name]


def test_saving_returns_the_path(saved):
    space, path = saved
    assert mp.save_project(space, str(path)) == path


def test_keys_are_changes_from_rest_and_paths_are_relative(saved):
    document = json.loads(saved[1].read_bytes())
    assert document["keys"][0] == {"name": "rest", "point": [0, 0], "nodes": {}, "morphs": {}}
    assert document["model"]["targets"][0]["path"] == "../models/shapes é/tall.obj"
    assert document["model"]["encoding"] == "cp1251"


def test_a_moved_folder_opens_from_anywhere(saved, tmp_path, monkeypatch):
    shutil.move(tmp_path / "work", tmp_path / "elsewhere")
    monkeypatch.chdir(tmp_path)
    spaces.assert_same(mp.load_project("elsewhere/projects/a project.json"), saved[0])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_as_a_windows_editor_saves_it(saved, encoding):
    space, path = saved
    path.write_text(path.read_text("utf-8") + "\n\n", encoding, newline="\r\n")
    spaces.assert_same(mp.load_project(path), space)


def test_a_quaternion_too_long_to_square_is_still_its_rotation(saved):
    space, path = saved
    edit(
        path,
        lambda d: d["keys"][0]["nodes"].update({space.model.rig.names[0]: {"rotation": [1e300, 0, 0, 0]}}),
    )
    assert mp.load_project(path).poses[0].rotation[0].tolist() == [1, 0, 0, 0]


def test_a_space_with_no_keys(saved):
    empty = mp.PoseSpace(saved[0].model)
    mp.save_project(empty, saved[1])
    spaces.assert_same(mp.load_project(saved[1]), empty)


def test_a_changed_model_warns(saved, tmp_path):
    space, path = saved
    (tmp_path / "work/models/shapes é/tall.obj").write_text(spaces.TRIANGLE.format(4.5))
    with pytest.warns(mp.MorphposeWarning, match="tall.obj has changed since the project was saved"):
        mp.load_project(path)
    with pytest.warns(mp.MorphposeWarning, match="tall.obj has changed since it was loaded"):
        mp.save_project(space, path)
    with pytest.warns(mp.MorphposeWarning, match="tall.obj has changed"):
        mp.load_project(path)


def test_custom_methods_are_labels_that_must_be_passed_in_again(saved):
    def my_scheme(sites):
        return mp.schemes.get("inverse-square")(sites)

    def my_rotation(quaternions, weights):
        return quaternions[weights.argmax(axis=1)]

    space, path = saved
    space.scheme, space.rotation = my_scheme, my_rotation
    mp.save_project(space, path)
    with pytest.raises(mp.FormatError, match=r"'my_scheme'.*scheme="):
        mp.load_project(path)
    with pytest.raises(mp.FormatError, match=r"'my_rotation'.*rotation="):
        mp.load_project(path, scheme=my_scheme)
    spaces.assert_same(mp.load_project(path, scheme=my_scheme, rotation=my_rotation), space)

    first, without = path.read_bytes(), read_project(path)
    with pytest.raises(ValueError, match="'my_scheme'"):
        without.weights((0, 0))
    mp.save_project(without, path)
    assert path.read_bytes() == first


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.update(version=4), "version 4, newer than 3"),
        (lambda d: d.update(version="2"), "version: must be a whole number"),
        (lambda d: d["keys"][0].update(name=5), r"keys\[0\].name: expected `str`, got `int`"),
        (lambda d: d["takes"][0].pop("samples"), r"takes\[0\].samples: is missing"),
        (lambda d: d["scheme"].pop("kind"), 'scheme: must have "kind"'),
        (lambda d: d.pop("format"), "not a morphpose project"),
        (lambda d: d.pop("keys"), "keys: is missing"),
        (lambda d: d["model"].update(path="gone.obj"), "'gone.obj' was not found"),
        (lambda d: d["model"].update(path="x" * 300), "was not found"),
        (lambda d: d["model"].update(encoding="klingon"), "klingon"),
        (
            lambda d: d["keys"][1]["nodes"].update(tail={"scale": [1, 1, 1]}),
            r"keys\[1\]: no node named 'tail'",
        ),
        (lambda d: d["keys"][1]["morphs"].update(down=1), "no morph named 'down'"),
        (lambda d: d["keys"][1].update(point=[0, float("nan")]), r"keys\[1\].point.*finite"),
        (lambda d: d["keys"][1].update(point=[0, 0]), "point of an earlier key"),
        (lambda d: d["keys"][1].update(point=[0, 0, 1]), r"keys\[1\]"),
        (lambda d: d["takes"][1].update(name="loop"), "used twice"),
        (lambda d: d["takes"][0]["samples"].reverse(), r"takes\[0\]: times must increase"),
        (lambda d: d["scheme"].update(kind="os.system"), "os.system"),
        (lambda d: d["scheme"]["parameters"].update(power="high"), "scheme"),
        (lambda d: d.update(rotation="euler"), "euler"),
        (lambda d: d["camera"].update(fov=0), "camera: fov"),
    ],
)
def test_a_fault_is_named_with_its_file(saved, change, message):
    edit(saved[1], change)
    with pytest.raises(mp.FormatError, match=f"a project.json: .*{message}"):
        mp.load_project(saved[1])


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (
            lambda d: d["keys"][1].update(nodez=d["keys"][1].pop("nodes")),
            r"'keys\[1\].nodez' \(did you mean 'nodes'",
        ),
        (lambda d: d["keys"][1]["nodes"]["mesh"].update(spin=1), r"'keys\[1\].nodes.mesh.spin'"),
        (
            lambda d: d["takes"][0].update(lop=d["takes"][0].pop("loop")),
            r"'takes\[0\].lop' \(did you mean 'loop'",
        ),
        (lambda d: d["model"]["targets"][0].update(weight=1), r"'model.targets\[0\].weight'"),
        (lambda d: d["camera"].update(roll=5), "'camera.roll'"),
        (lambda d: d["scheme"].update(note="x"), "'scheme.note'"),
        (lambda d: d.update(dict.fromkeys(map(str, range(99)))), "'0', '1', .*'11', and more$"),
    ],
)
@pytest.mark.parametrize("version", [1, 2])
def test_an_unknown_member_is_named(saved, change, named, version):
    edit(saved[1], lambda document: document.update(version=version) or change(document))
    with pytest.warns(mp.MorphposeWarning, match=f"a project.json: unknown members were left out: {named}"):
        assert mp.load_project(saved[1]).names == saved[0].names


def test_limits(saved):
    path = saved[1]
    edit(path, lambda document: document["keys"].extend([{}] * 4096))
    with pytest.raises(mp.LimitError, match="4,096"):
        mp.load_project(path)
    for depth in (257, 100_000):
        path.write_text("[" * depth + "]" * depth)
        with pytest.raises(mp.LimitError, match="256"):
            mp.load_project(path)


def test_a_file_cut_short_names_the_line(saved):
    path = saved[1]
    content = path.read_bytes().rstrip()
    for length in range(len(content)):
        path.write_bytes(content[:length])
        with pytest.raises(mp.FormatError, match="not valid JSON") as caught:
            mp.load_project(path)
    assert caught.value.line == content.count(b"\n") + 1


def test_the_models_own_file_is_never_overwritten(saved, tmp_path):
    with pytest.raises(ValueError, match="model's own file"):
        mp.save_project(saved[0], tmp_path / "work/models/base.obj")


def test_a_model_from_arrays_is_packed_beside_the_project(tmp_path, rng):
    space, path = spaces.filled(spaces.model_from_arrays(rng), rng), tmp_path / "ball.json"
    mp.save_project(space, path)
    loaded = mp.load_project(path)
    spaces.assert_same(loaded, space)
    pictures = [mp.render(each.model, each.poses[1], size=(64, 64)) for each in (space, loaded)]
    assert np.array_equal(*pictures)
    mp.save_project(loaded, path)
    assert len(list(tmp_path.iterdir())) == 2


def test_a_sample_is_packed_too(tmp_path):
    space = mp.samples.dance()
    mp.save_project(space, tmp_path / "dance.json")
    assert "packed" in json.loads((tmp_path / "dance.json").read_bytes())["model"]
    spaces.assert_same(mp.load_project(tmp_path / "dance.json"), space)


@pytest.mark.filterwarnings("ignore::morphpose.MorphposeWarning")
@pytest.mark.parametrize(
    "name",
    [
        "ase/stvorcek.path.ase",
        "gltf/RobotExpressive.glb",
        "dae/library_animation_clips.dae",
        "obj/spider.obj",
    ],
)
def test_a_model_whose_file_is_gone_is_packed_whole(corpus, tmp_path, name):
    folder, file = name.split("/")
    shutil.copytree(corpus / folder, tmp_path / folder, copy_function=shutil.copyfile)
    (tmp_path / folder).chmod(0o700)
    model = mp.load(tmp_path / folder / file)
    shutil.rmtree(tmp_path / folder)
    mp.save_project(mp.PoseSpace(model), tmp_path / "project.json")
    loaded = mp.load_project(tmp_path / "project.json").model
    assert (list(loaded.clips), loaded.warnings) == (list(model.clips), model.warnings)
    for label, clip in model.clips.items():
        times = np.linspace(clip.start, clip.end, 7)
        assert loaded.clips[label](times) == clip(times)
    assert np.array_equal(mp.render(loaded, size=(96, 96)), mp.render(model, size=(96, 96)))


def test_a_failed_save_keeps_the_old_project_and_its_model(tmp_path, rng, monkeypatch):
    old, path = spaces.filled(spaces.model_from_arrays(rng), rng), tmp_path / "ball.json"
    mp.save_project(old, path)
    flush, allowed = os.fsync, [True]  # the new model is written, and then the disk is full

    def flush_until_full(descriptor):
        if not allowed:
            raise OSError(28, "No space left on device")
        flush(descriptor)
        allowed.pop()

    monkeypatch.setattr(os, "fsync", flush_until_full)
    with pytest.raises(OSError, match="No space"):
        mp.save_project(spaces.filled(spaces.model_from_arrays(rng), rng), path)
    spaces.assert_same(mp.load_project(path), old)


@pytest.mark.filterwarnings("ignore::morphpose.MorphposeWarning")
def test_a_damaged_packed_model_is_an_error(tmp_path, rng):
    mp.save_project(spaces.filled(spaces.model_from_arrays(rng), rng), tmp_path / "ball.json")
    (packed,) = tmp_path.glob("*.zip")
    with zipfile.ZipFile(packed) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    packed.write_bytes(packed.read_bytes()[:-30])
    with pytest.raises(mp.FormatError, match=r"model\.zip: the packed model is damaged"):
        mp.load_project(tmp_path / "ball.json")
    for cut in members:
        with zipfile.ZipFile(packed, "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content[:-4] if name == cut else content)
        with pytest.raises(mp.FormatError, match=r"model\.zip"):
            mp.load_project(tmp_path / "ball.json")


@pytest.mark.filterwarnings("ignore::morphpose.MorphposeWarning")
@pytest.mark.parametrize(("name", "_"), cases("expected.json", lambda name: not is_image(name)))
def test_every_field_of_a_real_model_survives_packing(corpus, name, _):
    model = mp.load(corpus / name)
    packed = packed_model.pack(model)
    unpacked = packed_model.unpack(ArchiveReader(packed, name), name)
    assert everything(unpacked) == everything(model)
    assert packed_model.pack(unpacked) == packed


@pytest.mark.filterwarnings("ignore::morphpose.MorphposeWarning")
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda part: part["faces"].update(part["positions"]), r"asset.parts\[0\].faces: cannot cast"),
        (lambda part: part["faces"].update(shape=[-1]), r"asset.parts\[0\]: faces must have shape"),
        (lambda part: part["faces"].update(member=99), "there is no member 99"),
        (lambda part: part["skin"]["bones"].update(part["skin"]["starts"]), "skin.bones holds index 3"),
        (lambda part: part.update(node=3), "node holds index 3"),
        (lambda part: part["shapes"].update({"7": part["shapes"]["0"]}), "shapes holds index 7"),
        (lambda part: part.pop("positions"), r"asset.parts\[0\].positions: is missing"),
    ],
)
def test_a_packed_index_that_is_wrong_is_named(rng, change, message):
    with zipfile.ZipFile(BytesIO(packed_model.pack(spaces.model_from_arrays(rng)))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    index = json.loads(members["model.json"])
    change(index["asset"]["parts"][0])
    with zipfile.ZipFile(changed := BytesIO(), "w") as archive:
        for name, content in (members | {"model.json": json.dumps(index)}).items():
            archive.writestr(name, content)
    with pytest.raises(mp.FormatError, match=message):
        packed_model.unpack(ArchiveReader(changed.getvalue(), "ball.zip"), "ball.zip")
