import json
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from matplotlib.figure import Figure

import morphpose as mp
from morphpose._cli.main import main


def test_replay_error_is_that_of_the_tracked_take():
    space, clip = mp.samples.dance(), mp.samples.walk()
    times, take = clip.times(), space.track(clip)
    misses = (space.model.vertices(space(take(times))) - space.model.vertices(clip(times))) / 100
    row = mp.compare(space, ["heightfield"], clips=clip, samples=9)["heightfield"]
    assert row.replay_distance == pytest.approx(
        np.sqrt((misses**2).sum(axis=2).mean(axis=1)).mean(), rel=1e-4
    )
    assert mp.compare(space, ["heightfield"], samples=9)["heightfield"].replay_distance is None


def test_the_scheme_that_made_a_clip_replays_it_best_in_any_process():
    space = mp.samples.dance()
    dance = space.animate("dance")
    options = {"schemes": ["heightfield", "nearest"], "clips": [mp.Clip(lambda t: dance(t / 2), 0, 2)]}
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        fitted, other = mp.compare(space, **options, samples=9, executor=pool)
    assert fitted.replay_degrees < 0.01 < 1 < other.replay_degrees


def test_the_plot_of_errors_shows_what_compare_measures():
    panda, walk = mp.samples.character(), mp.samples.walk()
    ax = mp.plot.error_by_keys(panda, walk, [12, 10], {"$x": "nearest"}, ax=Figure().add_subplot(), seed=2)
    space = mp.PoseSpace.from_clips(panda, walk, scheme="nearest", seed=2)
    row = mp.compare(space, ["nearest"], clips=walk, samples=1)["nearest"]
    assert ax.lines[0].get_xydata()[1].tolist() == pytest.approx([12, row.replay_distance])
    assert ax.get_legend().texts[0].get_text() == "$x"


def test_a_video_with_a_truth_shows_each_schemes_own_replay(tmp_path):
    space, clip = mp.samples.dance(), mp.samples.walk()
    space.scheme, options = "thin-plate", {"fps": 5, "size": (40, 40)}
    tracked = mp.plot.side_by_side(space, ["thin-plate", clip], tmp_path / "a.gif", **options)
    given = mp.plot.side_by_side(
        space, ["thin-plate", clip], tmp_path / "b.gif", take=space.track(clip), **options
    )
    assert tracked.read_bytes() == given.read_bytes()


def test_a_morphing_that_swells_has_no_perfect_score():
    def swelling(rest, _targets, _faces):
        return lambda weights: rest * (1 + 4 * weights * (1 - weights))[..., None]

    space = mp.PoseSpace(mp.samples.pyramid().replace(morphing=swelling))
    for weight in (0, 1):
        space.add(weight, space.model.rest.morph(cube=weight))
    (row,) = mp.compare(space, ["barycentric"], samples=100)
    assert (row.length_loss, row.volume_loss) == pytest.approx((1, 7), rel=0.01)


@pytest.mark.parametrize("dims", [1, 2, 3])
def test_poses_are_drawn_on_the_path(dims):
    space = mp.PoseSpace.from_clips(mp.samples.character(), mp.samples.walk(), keys=10, dims=dims)
    ax = mp.plot.take_path(space, ax=Figure().add_subplot(), poses=3, size=(20, 20))
    *_, steps = (drawn for drawn in ax.collections if hasattr(drawn, "get_segments"))
    path = np.concatenate(steps.get_segments())
    assert len(ax.artists) == 3
    assert all((path == box.xy).all(axis=1).any() for box in ax.artists)


def test_from_files_to_a_table_on_the_command_line(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    panda = mp.samples.character()
    for name, clip in (("walk", mp.samples.walk()), ("run", mp.samples.run())):
        mp.export(panda, f"{name}.bvh", clips={name: clip})
    assert main(["fit", "walk.bvh", "run.bvh", "-o", "pad.json", "--keys", "10"]) == 0
    assert "10 keys and 2 takes" in capsys.readouterr().out
    assert list(mp.load_project("pad.json").takes) == ["walk", "run"]

    def replay(clip):
        assert main(["compare", "pad.json", "--scheme", "heightfield", "--json", "--clip", clip]) == 0
        return json.loads(capsys.readouterr().out)["rows"][0]["replay_distance"]

    assert 0 < replay("run") == replay("run.bvh") != replay("0")
    for words, message in [("walk.bvh -o pad.txt", ".json"), ("walk.bvh -o x.json --keys 99", "too few")]:
        assert main(["fit", *words.split()]) == 2
        assert message in capsys.readouterr().err
    assert not (tmp_path / "x.json").exists()
