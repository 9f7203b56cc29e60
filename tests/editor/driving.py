"""A small jointed model, and a simulated user who drives an editor under a fake clock."""

import time

import numpy as np

import morphpose as mp
from morphpose._editor.editor import Editor
from morphpose._editor.events import LEFT, Event
from morphpose._editor.modes.posing import Posing
from morphpose._editor.shapes import Text
from morphpose._editor.storage.project_file import ProjectFile
from morphpose._spaces.keys import Keys
from morphpose._viewer.desktop_editor import DesktopEditor

FRONT = mp.Camera(azimuth=0, elevation=0, distance=16, target=(0, 0, 0))


def arm_model(body_scale=(1, 1, 1), morphs=("fat",)):
    """In the plane z = 0: a body around the origin, and to its right an arm and a hand, each 1 long."""
    rig = mp.Rig(["body", "arm", "hand"], [-1, 0, 1])
    rest = mp.Pose(rig, [(0, 0, 0), (1, 0, 0), (1, 0, 0)], scale=[body_scale, (1, 1, 1), (1, 1, 1)])
    square = np.array([(0, -0.4, 0), (1, -0.4, 0), (1, 0.4, 0), (0, 0.4, 0)])
    vertices = np.vstack([square + np.array([left, 0, 0]) for left in (-0.5, 1, 2)]) * body_scale
    faces = [(first, first + i, first + i + 1) for first in (0, 4, 8) for i in (1, 2)]
    skin = np.repeat(np.eye(3), 4, axis=0)
    targets = dict.fromkeys(morphs, vertices * (1, 2, 1))
    return mp.Model.from_arrays(vertices, faces, rig=rig, rest=rest, skin=skin, targets=targets)


def three_keys(scheme="heightfield"):
    model = arm_model()
    space = mp.PoseSpace(model, scheme)
    space.add((-0.5, -0.5), model.rest, name="idle")
    space.add((0.5, -0.5), model.rest.rotate("arm", z=60), name="wave")
    space.add((0, 0.5), model.rest.morph(fat=1), name="fat")
    space.camera = FRONT
    return space


class User:
    def __init__(self, space, size=(800, 600), path=None, **host):
        self.space = space
        self.project = ProjectFile(space, path)
        self.editor = Editor(space, size, self.project, **host)
        self.clipboard = ""
        self.window = DesktopEditor(self.editor, self)
        self.session = self.editor.session
        self.time = 100.0

    def send(self, kind, pixel=(0, 0), **details):
        self.window.handle(Event(kind, self.time, *pixel, **details))

    def wait(self, seconds):
        self.time += seconds

    def move(self, pixel):
        self.send("move", pixel)

    def type(self, *keys, **modifiers):
        for key in keys:
            self.send("key", key=key, **modifiers)

    def drag(self, *pixels, button=LEFT, **modifiers):
        self.send("press", pixels[0], button=button, **modifiers)
        for pixel in pixels[1:]:
            self.move(pixel)
        self.send("release", pixels[-1], button=button, **modifiers)

    def click(self, pixel, button=LEFT):
        self.drag(pixel, button=button)

    def spot(self, caption):
        """The centre of the topmost text that equals `caption`."""
        text = [text for text in self.texts if text.text == caption][-1]
        return text.x + text.width / 2, text.y

    def press(self, *captions):
        for caption in captions:
            self.click(self.spot(caption))

    def write(self, text, *keys):
        """Type `text` as a window reports it, with a "key" and a "text" event a letter, then `keys`."""
        for letter in text:
            self.type(letter)
            self.send("text", key=letter)
        self.type(*keys)

    def box(self, label):
        """The window box of the control with that label. Its panel must not have been scrolled."""
        found = [
            (panel.box, item.box)
            for panel in self.frame.panels
            for item in panel.items
            if item.control.label == label
        ]
        panel, box = found[-1]
        return box._replace(x=panel.x + box.x, y=panel.y + box.y)

    def fill(self, label, text):
        box = self.box(label)
        self.click((box.x + 8, box.y + box.height / 2))
        self.type("a", ctrl=True)
        self.write(text, "Enter")

    def on_timeline(self, seconds, row="bands"):
        """The pixel for a moment, on the timeline's "scale", "marks" or "bands"."""
        (box,) = (panel.box for panel in self.frame.panels if panel.name == "timeline")
        x = box.x + 8 + (box.width - 16) * seconds / self.editor.switcher.mode.duration
        return x, box.y + {"scale": 6, "marks": 19, "bands": 36}[row]

    def marker(self, key):
        assert self.frame
        return self.session.pad.marker_of(key)

    def edit(self, key, piece=None):
        self.editor.switcher.enter(Posing(self.editor.switcher, key))
        if piece is not None:
            self.session.selection.node = self.space.model.rig.index(piece)

    def await_job(self):
        while self.frame and self.session.ui.job:
            time.sleep(0.01)

    @property
    def mode(self):
        return type(self.editor.switcher.mode).__name__

    def undo(self):
        self.type("z", ctrl=True)

    @property
    def frame(self):
        return self.window.frame(self.time)

    @property
    def texts(self):
        return [shape for shape in self.frame.shapes if isinstance(shape, Text)]

    def reads(self, words):
        return words in " ".join(text.text for text in self.texts)

    def pixel_of(self, point):
        """Project a world point with the renderers' matrices, which are independent of the editor's."""
        view, (width, height) = self.frame.view, self.session.pad.size
        x, y, _, w = view.projection(width / height) @ view.matrix() @ (*point, 1)
        return (1 + x / w) * width / 2, (1 - y / w) * height / 2

    def pivot(self, node):
        model = self.space.model
        return np.array(self.pixel_of(model.transforms(self.frame.pose)[model.rig.index(node), :3, 3]))


def give_another_rig(space):
    """Swap the model in one step, as a rig edit does. The new one is a green triangle with no hand."""
    rig = mp.Rig(["arm", "body"], [-1, 0])
    model = mp.Model.from_arrays(
        [(-3, -3, 0), (3, -3, 0), (0, 3, 0)], [(0, 1, 2)], rig=rig, color=(0, 255, 0)
    )
    keys = Keys().added((0.5, -0.5), model.rest, "wave")[0]
    space._store.assign(model=model, keys=keys)
    return model
