import dataclasses
import json

import numpy as np
import pytest

from morphpose import schemes
from morphpose.schemes._catalog import NAMES, from_parameters, label, to_parameters

TUNED = [
    schemes.InverseDistance(np.float32(3.5)),
    schemes.HeightField("gaussian", np.int64(1), epsilon=np.float32(2)),
    schemes.GradientBand(polar=True, angle_weight=1),
    schemes.LocalHeightField("cubic"),
]


@pytest.mark.parametrize("scheme", [*map(schemes.get, NAMES), *TUNED], ids=label)
def test_a_scheme_survives_json(scheme):
    assert from_parameters(*json.loads(json.dumps(to_parameters(scheme)))) == scheme
    with pytest.raises(dataclasses.FrozenInstanceError):
        scheme.power = 1


def test_labels():
    def mine(sites): ...

    assert [label(schemes.get(name)) for name in NAMES] == list(NAMES)
    assert label(TUNED[0]) == "InverseDistance(power=3.5)"
    assert label(mine) == "mine"


def test_only_built_in_schemes_have_parameters():
    class Mine(schemes.HeightField): ...

    assert to_parameters(Mine()) is None
    assert to_parameters(len) is None


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("Spline", {}),
        ("Nearest", {"power": 1}),
        ("HeightField", {"kernel": 3}),
        ("InverseDistance", {"power": "2"}),
    ],
)
def test_wrong_parameters_are_a_value_error(name, parameters):
    with pytest.raises(ValueError, match=r"Spline|parameters|kernel"):
        from_parameters(name, parameters)


def test_an_unknown_name_suggests_the_closest():
    with pytest.raises(ValueError, match="did you mean 'natural-neighbor'"):
        schemes.get("natural-neighbour")


@pytest.mark.parametrize(
    ("kind", "option"),
    [
        (schemes.InverseDistance, {"power": 0}),
        (schemes.InverseDistance, {"power": np.nan}),
        (schemes.HeightField, {"kernel": "quintic"}),
        (schemes.HeightField, {"smoothing": -1}),
        (schemes.HeightField, {"epsilon": 1}),
        (schemes.HeightField, {"epsilon": 0, "kernel": "gaussian"}),
        (schemes.LocalHeightField, {"kernel": "quintic"}),
        (schemes.GradientBand, {"angle_weight": 0}),
    ],
)
def test_wrong_options_are_refused_at_once(kind, option):
    with pytest.raises(ValueError, match=next(iter(option))):
        kind(**option)
