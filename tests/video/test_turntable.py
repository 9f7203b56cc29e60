import numpy as np
import pytest

import morphpose as mp
from morphpose._cli.main import main
from tests.video.videos import decoded

SMALL = ["--size", "48x32", "--fps", "2"]


def test_it_goes_once_round_at_one_distance(tmp_path):
    fish, options = mp.samples.fish(), {"size": (64, 48), "shading": "unlit"}
    pose, first = fish.rest.morph(bend=1), mp.Camera(20, 10, 9, (0, 0, 0))
    frames = decoded(
        mp.turntable(fish, tmp_path / "a.png", pose=pose, seconds=2, fps=2, camera=first, **options)
    )
    cameras = [mp.Camera(20 + 90 * step, 10, 9, (0, 0, 0)) for step in range(4)]
    np.testing.assert_array_equal(frames, [mp.render(fish, pose, camera=each, **options) for each in cameras])
    framed = np.array(decoded(mp.turntable(fish, tmp_path / "b/f.png", fps=4, **options)))
    assert len(framed) == 16
    assert (framed[:, [0, -1]] == 255).all()
    assert (framed[:, :, [0, -1]] == 255).all()
    with pytest.raises(ValueError, match="single pose"):
        mp.turntable(fish, tmp_path / "c.png", pose=fish.rest.morph(bend=[0, 1]))


def test_the_command_turns_what_has_nothing_to_play_or_is_asked_to(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    panda = mp.samples.character()
    placeholder = mp.Clip.from_keys([panda.rest.rotate("head", x=1)] * 2, [0, 1 / 30])
    mp.export(panda, "still.glb", clips={"mixamo.com": placeholder})
    mp.export(panda, "walks.glb", clips={"walk": mp.samples.walk().looped().trim(0, 3)})
    for number, (words, count) in enumerate(
        [
            ("still.glb", 8),
            ("walks.glb --turntable --seconds 2", 4),
            ("walks.glb --turntable --clip walk", 6),
        ]
    ):
        assert main(["record", *words.split(), *SMALL, "-o", f"{number}/f.png"]) == 0
        frames = decoded(tmp_path / f"{number}/f.png")
        assert len({frame.tobytes() for frame in frames}) == count
    assert (
        main(["record", "walks.glb", "--turntable", "--clip", "walk", "--seconds", "2", "-o", "x.png"]) == 2
    )
