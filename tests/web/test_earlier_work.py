"""A widget whose cell is run again loses nothing, and saves to the file that it came from."""

import pytest

import morphpose as mp
from morphpose._editor.ui.controls import Note
from morphpose._web import edited_spaces
from tests.editor.driving import User, arm_model, three_keys
from tests.web.test_widget import Browser, key, move


@pytest.fixture(autouse=True)
def new_kernel(monkeypatch, tmp_path):
    monkeypatch.setattr(edited_spaces, "_work_by_space", {})
    monkeypatch.chdir(tmp_path)


class Cell(Browser):
    """One run of a cell that shows a widget."""

    def __init__(self, source, **options):
        super().__init__(source, **options)
        self.space = self.widget.space
        self.ask()

    @property
    def items(self):
        return [item for panel in self.widget._editors["a"].editor.panels for item in panel.items]

    def reads(self, words):
        return words in " ".join(item.control.label for item in self.items if isinstance(item.control, Note))

    def press(self, *labels):
        for label in labels:
            if not any(item.control.label.startswith(label) for item in self.items):
                self.press("More")
            item = next(item for item in self.items if item.control.label.startswith(label))
            self.ask({"kind": "use", "time": 0, "control": item.id})

    def place(self, *points):
        for point in points:
            click = [{**move(*point), "kind": kind} for kind in ("press", "release")]
            self.ask(move(*point), key("p"), *click, key("v"))

    @property
    def is_marked_unsaved(self):
        return any(getattr(item.control, "is_unsaved", False) for item in self.items)


def test_the_cells_keys_and_those_placed_by_hand_are_merged():
    first = Cell(arm_model())
    first.place((0.5, 0.25))
    first.press("Scheme", "More schemes", "nearest")
    space = three_keys()
    space.takes["cell"], space.pins = mp.Take([(0, 0), (1, 1)]), ["hand"]
    again = Cell(space)
    again.press("Bring them here")
    assert (space.names, list(space.takes), space.pins) == (
        ("idle", "wave", "fat", "key.0"),
        ["cell"],
        ("hand",),
    )
    assert space.scheme == mp.schemes.Nearest()
    assert not again.reads("An earlier widget")
    again.press("Undo")
    assert len(space) == 3


def test_work_that_was_passed_over_is_offered_next_and_stays_in_the_menu():
    Cell(arm_model()).place((-0.5, 0), (0, 0.25), (0.5, 0))
    Cell(arm_model()).place((0.75, 0.5))
    third = Cell(arm_model())
    assert third.reads("has 1 key")
    third.press("Bring them here")
    assert third.reads("has 3 keys")
    third.press("Not now")
    assert not third.reads("has 3 keys")
    third.press("Earlier work", "3 keys")
    assert len(third.space) == 4
    fourth = Cell(arm_model())
    fourth.press("Bring them here")
    assert (len(fourth.space), fourth.reads("An earlier widget")) == (4, False)


def test_the_offer_outlasts_a_message_an_error_and_one_more_target():
    def failing(_sites):
        raise RuntimeError("not yet")

    Cell(arm_model()).place((0.5, 0.25))
    Cell(arm_model()).press("Not now")
    space = mp.PoseSpace(arm_model(morphs=("fat", "new")))
    space.add((0, 0), space.model.rest.morph(new=1), "new")
    again = Cell(space)
    again.press("Save")
    assert again.reads("Saved")
    space.scheme = failing
    again.ask()
    assert again.reads("not yet")
    again.press("Bring them here")
    assert space.names == ("new", "key.0")


def test_another_model_is_offered_nothing():
    Cell(arm_model()).place((0.5, 0.25))
    assert not Cell(mp.samples.pyramid()).reads("An earlier widget")


def test_saving_goes_on_to_the_same_file(tmp_path):
    first = Cell(arm_model())
    assert not first.is_marked_unsaved
    first.place((0.5, 0.25))
    assert first.is_marked_unsaved
    first.press("Save")
    assert not first.is_marked_unsaved

    rerun = Cell(arm_model())
    rerun.press("Bring them here")
    rerun.place((-0.5, 0.25))
    rerun.press("Save")
    opened = Cell(mp.load_project("animation.json"))
    assert not opened.reads("An earlier widget")
    opened.place((0, -0.25))
    opened.press("Save")
    assert [path.name for path in tmp_path.glob("*.json")] == ["animation.json"]
    assert len(mp.load_project("animation.json")) == 3


def test_what_was_done_since_the_save_is_brought_to_the_reopened_project():
    first = Cell(three_keys(), project="a.json")
    first.space.move("idle", (-0.6, -0.6))
    first.press("Save")
    first.space.move("idle", (-0.7, -0.7))
    first.space.remove("fat")
    again = Cell(mp.load_project("a.json"))
    again.press("Bring them here")
    assert again.space.sites.tolist() == [[-0.7, -0.7], [0.5, -0.5]]


def test_a_project_is_opened_for_a_model_and_offered_to_a_space():
    mp.save_project(three_keys(), "a.json")
    assert Cell(arm_model(), project="a.json").space.names == ("idle", "wave", "fat")
    cell = Cell(mp.PoseSpace(arm_model()), project="a.json")
    assert cell.reads("a.json has 3 keys")
    cell.press("Bring them here")
    cell.place((0.75, 0.5))
    cell.press("Save")
    assert len(mp.load_project("a.json")) == 4


def test_a_file_that_has_changed_meanwhile_is_replaced_only_when_asked():
    mp.save_project(space := three_keys(), "a.json")
    mp.save_project(mp.PoseSpace(space.model), "a.json")
    user = User(space)
    user.press("Save")
    assert (user.reads("changed from elsewhere"), len(mp.load_project("a.json"))) == (True, 0)
    user.press("Replace it")
    assert len(mp.load_project("a.json")) == 3
