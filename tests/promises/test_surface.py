"""A program written against one release works in every later one. Nothing may leave surface.json."""

import json

import pytest

from tests.promises import surface


@pytest.mark.parametrize(
    ("new", "accepted"),
    [
        (["a", "b=1", "c=2", "*d=3"], True),
        (["a"], False),
        (["a", "b=2"], False),
        (["a", "*b=1"], False),
        (["a", "c=2", "b=1"], False),
        (["a", "b=1", "*c"], False),
    ],
)
def test_what_counts_as_a_break(new, accepted):
    assert surface.accepts_old_calls(["a", "b=1"], new) == accepted


def test_a_new_argument_is_recorded_and_then_cannot_vanish(tmp_path):
    path, old, new = tmp_path / "surface.json", {"f": ["a"]}, {"f": ["a", "*b=1"], "g": []}
    path.write_text(json.dumps(old))
    surface.record(path, new)
    assert json.loads(path.read_text("utf-8")) == new
    for later, lost in [({**new, **old}, "f"), ({"f": new["f"]}, "g")]:
        with pytest.raises(SystemExit, match=f"changed: {lost}$"):
            surface.record(path, later)
    assert json.loads(path.read_text("utf-8")) == new


def test_every_recorded_name_still_takes_its_arguments_and_every_argument_is_recorded():
    pytest.importorskip("anywidget")
    recorded, found = json.loads(surface.RECORD.read_text("utf-8")), surface.current()
    assert surface.broken(recorded, found) == []
    unrecorded = {name: found[name] for name in found if found[name] != recorded.get(name)}
    assert unrecorded == {}, "make these private, or run python -m tests.promises.surface"
