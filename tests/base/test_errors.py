import pickle

import pytest

import morphpose as mp


def test_a_limit_that_no_file_passed_is_not_a_files_error():
    space = mp.PoseSpace(mp.samples.pyramid())
    for point in range(4096):
        space.add(point, space.model.rest)
    with pytest.raises(mp.LimitError, match="4,097 keys") as raised:
        space.add(-1, space.model.rest)
    assert isinstance(raised.value, ValueError)
    assert not isinstance(raised.value, mp.FormatError)


def test_a_file_past_a_limit_raises_both_errors(tmp_path):
    path = tmp_path / "deep.gltf"
    path.write_text('{"asset": ' + "[" * 300 + "]" * 300 + "}")
    with pytest.raises(mp.LimitError, match=r"deep\.gltf.*nested") as raised:
        mp.load(path)
    copied = pickle.loads(pickle.dumps(raised.value))
    assert isinstance(copied, mp.FormatError)
    assert (copied.path, str(copied)) == (str(path), str(raised.value))
