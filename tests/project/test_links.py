"""A project whose model's files change, move or are renamed."""

import hashlib
import json
import os
import shutil
import unicodedata
from unittest.mock import Mock

import numpy as np
import pytest

import morphpose as mp
from tests.formats.gltf.builder import TRIANGLE, Gltf
from tests.project import spaces


def test_a_changed_buffer_is_noticed(tmp_path, rng):
    file = Gltf()
    (tmp_path / "model.gltf").write_text(file.text(uri="model.bin"))
    (tmp_path / "model.bin").write_bytes(file.binary)
    mp.save_project(spaces.filled(mp.load(tmp_path / "model.gltf"), rng), tmp_path / "a.json")
    mp.load_project(tmp_path / "a.json")
    (tmp_path / "model.bin").write_bytes(Gltf(2 * TRIANGLE).binary)
    with pytest.warns(mp.MorphposeWarning, match=r"model\.bin has changed since the project was saved"):
        mp.load_project(tmp_path / "a.json")


def test_touching_the_model_is_no_change(tmp_path, rng):
    space = spaces.filled(spaces.model_from_files(tmp_path), rng)
    os.utime(tmp_path / "base.obj", (1, 1))
    mp.save_project(space, tmp_path / "a.json")
    assert json.loads((tmp_path / "a.json").read_text("utf-8"))["model"]["sha256"]
    spaces.assert_same(mp.load_project(tmp_path / "a.json"), space)


@pytest.mark.linux
def test_a_folder_with_linked_assets_can_be_moved(tmp_path, rng):
    for name in ("library", "work", "far/away"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "work/assets").symlink_to(tmp_path / "library")
    space = spaces.filled(spaces.model_from_files(tmp_path / "work/assets"), rng)
    mp.save_project(space, tmp_path / "work/a.json")
    (tmp_path / "work").rename(tmp_path / "far/away/work")
    spaces.assert_same(mp.load_project(tmp_path / "far/away/work/a.json"), space)


def test_a_name_whose_accents_were_decomposed_is_found(tmp_path, rng):
    space = spaces.filled(spaces.model_from_files(tmp_path), rng)
    mp.save_project(space, tmp_path / "a.json")
    (tmp_path / "shapes é").rename(tmp_path / unicodedata.normalize("NFD", "shapes é"))
    spaces.assert_same(mp.load_project(tmp_path / "a.json"), space)


def test_a_moved_model_takes_its_targets_along_and_saving_records_the_new_place(tmp_path, rng):
    space, path = spaces.filled(spaces.model_from_files(tmp_path / "old"), rng), tmp_path / "a.json"
    mp.save_project(space, path)
    shutil.move(tmp_path / "old", tmp_path / "new")
    with pytest.raises(mp.FormatError, match="say where with model="):
        mp.load_project(path)
    mp.save_project(mp.load_project(path, model=tmp_path / "new/base.obj"), path)
    spaces.assert_same(mp.load_project(path), space)


def test_a_moved_model_is_hashed_once(tmp_path, rng, monkeypatch):
    path = mp.save_project(spaces.filled(spaces.model_from_files(tmp_path), rng), tmp_path / "a.json")
    moved = (tmp_path / "base.obj").rename(tmp_path / "moved.obj")
    monkeypatch.setattr(hashlib, "file_digest", digest := Mock(wraps=hashlib.file_digest))
    mp.load_project(path, model=moved)
    assert [call.args[0].name for call in digest.call_args_list].count(str(moved)) == 1


@pytest.mark.parametrize("replacement", ["o another\n" + spaces.TRIANGLE.format(1), "f 1 2 9\n"])
def test_a_model_that_is_replaced_during_an_edit_is_saved_as_it_was(tmp_path, rng, replacement):
    space = spaces.filled(spaces.model_from_files(tmp_path), rng)
    (tmp_path / "base.obj").write_text(replacement)
    with pytest.warns(mp.MorphposeWarning, match="no longer fits the keys"):
        mp.save_project(space, tmp_path / "a.json")
    spaces.assert_same(mp.load_project(tmp_path / "a.json"), space)


def test_a_model_that_is_reshaped_during_an_edit_is_followed(tmp_path, rng):
    space = spaces.filled(spaces.model_from_files(tmp_path), rng)
    (tmp_path / "base.obj").write_text(spaces.TRIANGLE.format(1.5))
    with pytest.warns(mp.MorphposeWarning, match="will open with the new file"):
        mp.save_project(space, tmp_path / "a.json")
    with pytest.warns(mp.MorphposeWarning, match="has changed since the project was saved"):
        assert np.ptp(mp.load_project(tmp_path / "a.json").model.vertices()) == 1.5
