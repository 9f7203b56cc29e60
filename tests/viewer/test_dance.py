"""A whole shot from a file of loose parts, in a real window, with the mouse alone."""

import time

import av
import numpy as np
import pytest

import morphpose as mp
from benchmarks.desktop import until
from tests.editor.driving import User
from tests.editor.test_grabbing import spot_on
from tests.viewer.test_window import VIEW, await_a_second_of_recording


class Puppeteer(User):
    """Drives the real window, and in step with it a local editor that tells it where things are."""

    def __init__(self, desktop, space, path):
        super().__init__(space, path=path)
        self.desktop = desktop

    def send(self, kind, pixel=(0, 0), **details):
        pixel, self.time = tuple(map(round, pixel)), time.monotonic()
        self.desktop.move(*pixel)
        if kind != "move":
            self.desktop.xdotool("mousedown" if kind == "press" else "mouseup", details["button"] + 1)
        super().send(kind, pixel, **details)

    def pull(self, piece, by):
        start, _ = spot_on(self, piece)
        self.drag(start, np.add(start, np.divide(by, 2)), np.add(start, by))

    def add_key(self, pixel):
        self.press("Pose")
        self.click(pixel)


def dance(user):
    user.press("More", "Guess the joints of loose parts", "More", "Show", "The ground and the shadow")
    user.press("More", "Camera", "From the front")
    user.add_key((150, 300))
    user.press("Pin the feet")
    user.drag(user.pivot("body"), user.pivot("body") + np.array([-25, 45]))
    user.pull("arm_left", (20, -150))
    user.add_key((650, 300))
    user.press("key.1", "Mirror")
    user.add_key((300, 90))
    user.press("key.2", "Reset")
    user.pull("arm_left", (20, -150))
    user.pull("arm_right", (-20, -150))
    user.pull("shoe_left", (50, -70))
    user.press("Record")
    user.send("press", user.marker("key.0"), button=0)
    for first, last in [(0, 1), (1, 2), (2, 0)]:
        for pixel in np.linspace(user.marker(f"key.{first}"), user.marker(f"key.{last}"), 8):
            user.move(pixel)
        await_a_second_of_recording(user.desktop)
    user.send("release", user.marker("key.0"), button=0)
    user.press("Edit the take", "Smooth", "Save", "More", "Export", "The take, as a video")


@pytest.mark.filterwarnings("ignore::morphpose.MorphposeWarning")
def test_a_dance_from_loose_parts(desktop, launch, corpus, tmp_path):
    file = corpus / "ase/fullbody.ase"
    launch(*VIEW, file, "--project", "dance.json")
    (tmp_path / "twin").mkdir()
    user = Puppeteer(desktop, mp.PoseSpace(mp.load(file)), tmp_path / "twin/dance.json")
    dance(user)
    user.session.ui.job.cancel()
    user.await_job()
    until((tmp_path / "dance.mp4").exists)

    space = mp.load_project(tmp_path / "dance.json")
    model, take = space.model, space.takes["take"]
    assert (model.rig.parents < 0).sum() == 1
    np.testing.assert_allclose(
        model.vertices(space.poses), user.space.model.vertices(user.space.poses), atol=1e-3
    )
    rest, size = model.positions(), np.ptp(model.vertices(), axis=0).max()
    planted = next(model.rig.index(pin) for pin in space.pins if "right" in pin)
    places = model.positions(space.animate(take)(take.times))
    assert np.ptp(places[:, model.rig.index("body")], axis=0).max() > 0.05 * size
    assert abs(places[:, planted] - rest[planted]).max() < 0.02 * size
    with av.open(tmp_path / "dance.mp4") as video:
        assert video.streams.video[0].frames == pytest.approx(30 * take.duration, abs=1)
