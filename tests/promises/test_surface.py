"""A program written against one release works in every later one. Nothing may leave surface.json."""

import json

import pytest

from tests.promises import surface


def accepts_old_calls(old, new):
    def positional(parameters):
        return [each for each in parameters if not each.startswith("*")]

    added = [each for each in new if each not in old]
    optional = all("=" in each or each.startswith("**") for each in added)
    return set(old) <= set(new) and optional and positional(new)[: len(positional(old))] == positional(old)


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
    assert accepts_old_calls(["a", "b=1"], new) == accepted


def test_every_released_name_still_takes_its_arguments():
    released, current = json.loads(surface.RECORD.read_text()), surface.current()
    assert set(released) - set(current) == set()
    assert [name for name in released if not accepts_old_calls(released[name], current[name])] == []
    assert set(current) - set(released) == set(), (
        "make these private, or run python -m tests.promises.surface"
    )
