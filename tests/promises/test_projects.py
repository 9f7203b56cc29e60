"""A project saved by one release opens, whole, in every later one. Its files here never change."""

import json
import zipfile
from copy import deepcopy
from dataclasses import asdict
from pathlib import Path

import msgspec
import numpy as np
import pytest

import morphpose as mp
from morphpose._project.key_clips import ClipsIndexRecord
from morphpose._project.migration import PROJECT_STEPS, migrated
from morphpose._project.packed_model import ModelIndexRecord
from morphpose._project.records import VERSION
from morphpose._project.records.project import ProjectRecord
from morphpose.motion import _limbs
from morphpose.testing import assert_frame_matches

HERE = Path(__file__).parent
PROJECTS = sorted(HERE.glob("version*/*.project.json"))
SCHEMES = json.loads((HERE / "version1/schemes.json").read_text("utf-8"))


def facts(space):
    model, middle = space.model, space(space.sites.mean(axis=0))
    exact = {
        "keys": [space.names, space.sites.tolist()],
        "poses": [
            getattr(space.poses, name).tolist() for name in ("translation", "rotation", "scale", "morphs")
        ],
        "takes": {
            name: [take.times.tolist(), take.points.tolist(), take.loop] for name, take in space.takes.items()
        },
        "rig": [model.rig.names, model.rig.parents.tolist(), model.rig.morph_names],
        "model": [model.up, model.meters_per_unit, model.faces.tolist(), list(model.clips)],
        "rotation": space.rotation,
    }
    poses = [middle, *(clip(clip.start + 0.4 * clip.duration) for clip in model.clips.values())]
    return {
        "exact": json.loads(json.dumps(exact)),
        "scheme": asdict(space.scheme),
        "camera": json.loads(json.dumps(asdict(space.camera))),
        "vertices": model.vertices(mp.Pose.stack(poses)).tolist(),
        "normals": model.normals(middle).tolist(),
    } | later_facts(space)


def later_facts(space):
    """What later versions added."""
    model, clips = space.model, [space.animate(name) for name in space.takes]
    shares = np.array([0.15, 0.55, 0.9])
    played = [space(space.sites, phase=0.7), *(clip(clip.start + shares * clip.duration) for clip in clips)]
    settings = (
        space.pins,
        space.morph_range,
        space._state.is_in_place,
        model.morphing,
        model.skinning,
        model.parts,
    )
    return {
        "settings": json.loads(json.dumps(settings)),
        "display": list(space._state.display),
        "played": model.vertices(mp.Pose.concatenate(played)).tolist(),
    }


def picture(space):
    return mp.render(space.model, size=(96, 96), shading="unlit", camera=space.camera)


def test_every_version_has_projects():
    assert {path.parent.name for path in PROJECTS} == {f"version{number + 1}" for number in range(VERSION)}


def test_the_current_version_has_a_project_for_all_that_it_can_hold():
    folder = HERE / f"version{VERSION}"
    texts = [path.read_text("utf-8") for path in folder.glob("*.project.json")]
    for path in folder.glob("*.zip"):
        with zipfile.ZipFile(path) as archive:
            texts += [archive.read(name).decode() for name in archive.namelist() if name.endswith(".json")]
    words = {
        word
        for record in stored_classes()
        for word in (*record.__struct_fields__, record.__struct_config__.tag)
    }
    never_saved_here = {None, "custom", "absolute", "excerpt"}  # the last two come only from version 2
    assert sorted(word for word in words - never_saved_here if f'"{word}"' not in "".join(texts)) == []


def stored_classes():
    """Every class that a project or one of its archives can hold."""
    found, waiting = (
        set(),
        list(msgspec.inspect.multi_type_info([ProjectRecord, ModelIndexRecord, ClipsIndexRecord])),
    )
    while waiting:
        kind = waiting.pop()
        if not hasattr(kind, "fields"):
            waiting += [*getattr(kind, "types", ()), *getattr(kind, "item_types", ())]
            waiting += [getattr(kind, name) for name in ("item_type", "value_type") if hasattr(kind, name)]
        elif kind.cls not in found:
            found.add(kind.cls)
            waiting += [field.type for field in kind.fields]
    return found


def test_only_records_are_stored():
    """If one of the package's own classes were, renaming its fields would break users' files."""
    modules = {record.__module__.split(".")[1] for record in stored_classes()}
    assert (modules, len(stored_classes()) > 40) == ({"_project"}, True)


@pytest.mark.parametrize("path", PROJECTS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_released_project_opens_whole(path, monkeypatch):
    monkeypatch.setattr(_limbs, "SOFTNESS", 0)  # the facts were saved when pins were hard at full reach
    space, stem = mp.load_project(path), path.name.removesuffix(".project.json")
    found, saved = facts(space), json.loads(path.with_name(f"{stem}.facts.json").read_text("utf-8"))
    # A key that is a clip has its pose computed, by functions whose last bit differs between platforms.
    for ours, theirs in zip(found["exact"].pop("poses"), saved["exact"].pop("poses"), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-14 * space._state.keys.has_clips)
    assert found["exact"] == saved["exact"]
    for name in ("scheme", "camera"):
        assert found[name].items() >= saved[name].items()
    for name in ("settings", "display"):
        assert name not in saved or found[name] == saved[name]
    for name in ("vertices", "normals"):
        np.testing.assert_allclose(found[name], saved[name], atol=1e-4)
    if "played" in saved:
        # Travel isn't stored but estimated from the feet, so a figure may be a little further on.
        gaps = np.subtract(found["played"], saved["played"])
        shifts = gaps.mean(axis=1, keepdims=True) * any(take.travels for take in space.takes.values())
        np.testing.assert_allclose(gaps - shifts, 0, atol=1e-4)
        np.testing.assert_allclose(
            shifts, 0, atol=0.03 * np.ptp(np.mean(saved["played"], axis=1), axis=0).max()
        )
    assert_frame_matches(picture(space), path.with_name(f"{stem}.png"), share=0.01, update=False)


@pytest.mark.parametrize("path", PROJECTS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_released_project_is_saved_again_in_the_current_version(path, tmp_path):
    space = mp.load_project(path)
    mp.save_project(space, tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_bytes())["version"] == VERSION
    assert facts(mp.load_project(tmp_path / "again.json")) == facts(space)


@pytest.mark.parametrize("name", ["animated", "arrays", "linked"])
def test_migration_is_from_dictionary_to_dictionary(name):
    old, new = (json.loads((HERE / f"version{n}/{name}.project.json").read_bytes()) for n in (1, 2))
    untouched = deepcopy(old)
    found = migrated(old, 1, PROJECT_STEPS)
    assert old == untouched
    assert found | {"model": found["model"]["kind"]} == new | {
        "model": new["model"]["kind"],
        "version": VERSION,
        "morph_range": None,
        "camera": new["camera"] | {"absolute": True},
    }


@pytest.mark.parametrize("name", SCHEMES)
def test_each_released_scheme_opens(name, tmp_path):
    project = json.loads((HERE / "version1/linked.project.json").read_text("utf-8"))
    for file in (project["model"], *project["model"]["targets"]):
        file["path"] = str(HERE / "version1" / file["path"])
    (tmp_path / "project.json").write_text(json.dumps({**project, "scheme": SCHEMES[name]}))
    assert mp.load_project(tmp_path / "project.json").scheme == mp.schemes.get(name)


def test_an_old_camera_stays_where_it_was_when_the_model_faces_another_way(tmp_path):
    project = json.loads((HERE / "version2/gait.project.json").read_text("utf-8"))
    for file in (project["model"], *project["model"]["clips"], project["clips"]):
        file["path"] = str(HERE / "version2" / file["path"])
    project["model"]["edits"] = [{"kind": "replace", "front": "-z"}]
    (tmp_path / "old.json").write_text(json.dumps(project))
    space = mp.load_project(tmp_path / "old.json")
    for opened in (space, mp.load_project(mp.save_project(space, tmp_path / "new.json"))):
        assert opened.model.front == "-z"
        assert_frame_matches(picture(opened), HERE / "version2/gait.png", share=0.01, update=False)
