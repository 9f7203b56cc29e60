"""Grids, labels and small pictures of poses, at the size of a paper's column."""

from functools import partial
from itertools import combinations

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

import morphpose as mp
from morphpose.schemes._catalog import label


def column():
    return Figure((3.4, 3), layout="constrained").add_subplot()


def test_a_grid_has_each_pose_from_one_camera_under_its_labels():
    space, camera = mp.samples.dance(), mp.Camera(10, 10, 300, (0, 0, 50))
    rows, times = {"$dance$": space.animate("dance"), "still": space.poses[1]}, [0, 0.75, 1.5]
    ax = mp.plot.grid(space.model, rows, times, ax=column(), size=(40, 50), camera=camera)
    cells = np.asarray(ax.images[0].get_array()).reshape(2, 50, 3, 40, 4).swapaxes(1, 2)
    poses = mp.Pose.stack([rows["$dance$"](times), mp.Pose.stack([rows["still"]] * 3)])
    assert (cells == mp.render(space.model, poses, size=(40, 50), camera=camera)).all()
    assert [text.get_text() for text in ax.get_yticklabels()] == list(rows)
    assert [text.get_text() for text in ax.get_xticklabels()] == ["0 s", "0.75 s", "1.5 s"]


def test_a_grids_rows_share_a_scale():
    fish, swim = mp.samples.fish(), mp.samples.swim()
    count = len(fish.vertices())
    values = {"a": lambda t: np.full(count, t), "b": np.full(count, 4)}
    ax = mp.plot.grid(fish, dict.fromkeys("abc", swim), [1, 2], ax=column(), values=values)
    assert ax.child_axes[0].get_ylim() == (1, 4)
    with pytest.raises(KeyError, match="no motion named 'b'"):
        mp.plot.grid(fish, {"a": swim}, [0], values=values)


def test_a_travelling_skeleton_fills_its_pictures(corpus):
    body = mp.load(corpus / "characters/bvh/cmu_01_01.bvh")
    clip = next(iter(body.clips.values())).trim(0.1, 8)
    space = mp.PoseSpace(body)
    for index, time in enumerate((0.1, 4, 8)):
        space.add((index, index % 2), clip(time))
    ax = mp.plot.take_path(space, mp.Take(space.sites), ax=column())
    for artist in ax.artists:
        is_inked = artist.offsetbox.get_data()[..., :3].min(axis=2) < 150
        is_inked &= artist.offsetbox.get_data()[..., 3] > 128
        assert is_inked.any(axis=1).mean() > 0.6
        assert is_inked.mean() > 0.05
    assert len(ax.artists) > 2
    assert [text.get_text() for text in ax.texts] == list(space.names)
    picture = np.asarray(mp.plot.grid(body, clip, [0.1, 4, 8], ax=column()).images[0].get_array())
    assert all((cell.min(axis=2) < 200).any(axis=1).mean() > 0.6 for cell in np.hsplit(picture, 3))


@pytest.mark.parametrize("seed", range(3))
def test_labels_keep_off_each_other_and_the_keys(seed):
    space = mp.PoseSpace(mp.samples.fish())
    for index, site in enumerate(np.random.default_rng(seed).normal(size=(16, 2))):
        space.add(site, space.model.rest, f"pose {index}")
    ax = mp.plot.weight_field(space, 5, ax=column(), resolution=20)
    ax.figure.draw_without_rendering()
    boxes = {text.get_text(): Text.get_window_extent(text) for text in ax.texts if text.get_visible()}
    assert "pose 5" in boxes
    assert len(boxes) >= 13
    assert not any(one.overlaps(other) for one, other in combinations(boxes.values(), 2))
    assert not any(box.count_contains(ax.transData.transform(space.sites)) for box in boxes.values())


def test_a_closure_is_named_for_what_made_it():
    def gaussian(width):
        def fit(sites):
            return mp.schemes.InverseDistance(width)(sites)

        return fit

    def my_own(sites, power=2):
        return gaussian(power)(sites)

    assert [label(each) for each in (gaussian(0.5), my_own, partial(my_own, power=3))] == [
        "gaussian(width=0.5)",
        "my_own",
        "my_own(power=3)",
    ]


def test_the_overlay_covers_none_of_the_figure_in_a_small_panel(tmp_path):
    space = mp.samples.dance()
    actor = mp.Actor(space.model, space.animate("dance"))
    mp.Stage(actor, ground=False).record(tmp_path / "f.png", fps=3, size=(240, 240), overlay=True)
    mp.plot.side_by_side(space, ["heightfield"], tmp_path / "s.png", fps=3, size=(240, 240), overlay=True)
    for path in tmp_path.iterdir():
        beside = np.asarray(Image.open(path))[-110:, 132]  # the column just left of the pad
        assert (beside == 255).all()
    assert len(list(tmp_path.iterdir())) == 36
