import numpy as np
import pytest

import morphpose as mp
from tests.analysis.shapes import SITES, arm, codes, not_a_number, raises, sliding_space, turning_space


def finding(space, code):
    return next(finding for finding in mp.check(space) if finding.code == code)


@pytest.mark.parametrize("scheme", mp.schemes._catalog.NAMES)
def test_only_wide_kernels_warn_on_a_fair_layout(scheme):
    overshoots = scheme in ("gaussian", "multiquadric")  # to weights of -0.34 here, which is worth a warning
    report = mp.check(sliding_space(scheme=scheme), fail_on="warning")
    assert [(each.code, each.severity) for each in report.failures] == [("overshoot", "warning")] * overshoots


@pytest.mark.parametrize("sites", [[], [(3, 4)], [(0,), (1,)], [(1, 4), (2, 4), (3, 4)], np.eye(7)])
def test_any_layout_can_be_checked(sites):
    assert codes(mp.check(sliding_space(sites))) == []


def test_the_worst_overshoot_is_as_bad_as_any_on_a_fine_grid():
    space = sliding_space([*SITES, (0.101, 0.2)], "thin-plate")
    found = finding(space, "overshoot")
    assert found.severity == "error"
    assert "scheme-warning" in codes(mp.check(space))
    with pytest.warns(mp.MorphposeWarning):
        weights = space.weights(np.stack(np.meshgrid(*[np.linspace(-1, 1, 200)] * 2), axis=-1))
    there = space.weights(found.where["point"])[space.names.index(found.where["key"])]
    assert abs(there - 0.5) >= 0.999 * abs(weights - 0.5).max()
    assert mp.check(sliding_space([*SITES, (0.101, 0.2)]), fail_on="warning", ignore="scheme-warning").ok


@pytest.mark.parametrize(("degrees", "severity"), [(160, "warning"), (175, "error"), (180, "error")])
def test_a_snap_is_placed_between_its_keys(degrees, severity):
    found = finding(turning_space({(0, 0): 0, (2, 0): degrees}), "snapping-joint")
    assert (found.severity, found.where["joint"]) == (severity, "arm")
    assert found.where["point"] == pytest.approx([1, 0], abs=0.01)
    assert f"{degrees}° apart" in found.message


def test_the_one_point_where_three_keys_cancel_is_found():
    found = finding(turning_space({(0, 0): 0, (3, 0): 120, (0, 3): 240}), "snapping-joint")
    assert found.severity == "error"
    assert found.where["point"] == pytest.approx([1, 1], abs=0.02)


@pytest.mark.parametrize(
    ("degrees", "options"), [(120, {}), (175, {"rotation": "geodesic"}), (175, {"scheme": "nearest"})]
)
def test_even_turns_and_meant_steps_are_not_snaps(degrees, options):
    assert "snapping-joint" not in codes(mp.check(turning_space({(0, 0): 0, (1, 0): degrees}, **options)))


@pytest.mark.parametrize(("scheme", "cause"), [(raises, "no luck"), (not_a_number, "NaN")])
def test_a_broken_scheme_is_a_finding(scheme, cause):
    (found,) = mp.check(sliding_space(scheme=scheme)).failures
    assert found.code == "scheme-failure"
    assert cause in found.message


def test_a_project_is_checked_from_its_path(tmp_path):
    mp.save_project(turning_space({(0, 0): 0, (2, 0): 179}), tmp_path / "arm.json")
    assert codes(mp.check(tmp_path / "arm.json").failures) == ["snapping-joint"]


def test_a_space_brings_the_findings_of_its_model():
    vertices = arm().vertices()
    model = mp.Model.from_arrays(vertices, arm().faces, targets={"still": vertices})
    assert codes(mp.check(mp.PoseSpace(model))) == ["dead-target"]
