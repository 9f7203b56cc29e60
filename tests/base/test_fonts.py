import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from morphpose._base import fonts
from morphpose._base.fonts import shortened, text_length
from morphpose._base.messages import one_line

MISSING = "\U0010ffff"  # no font has this character


def drawn(text, anchor="ls"):
    image = Image.new("L", (200, 60))
    fonts.draw_text(ImageDraw.Draw(image), (80.5, 30.6), text, 255, 20, anchor)
    return np.asarray(image)


@pytest.fixture
def system(monkeypatch):
    """A function that makes one folder the system's only font folder."""

    def forget():
        for cached in (fonts._runs, fonts._font_file_for, fonts._system_files):
            cached.cache_clear()

    def choose(folder):
        forget()
        monkeypatch.setattr(fonts, "SYSTEM_FOLDERS", (str(folder),))
        monkeypatch.setattr(fonts, "_used_files", [fonts.MAIN_FONT])

    yield choose
    forget()


def test_accents_greek_and_cyrillic_need_nothing_from_the_system(system, tmp_path):
    system(tmp_path)
    letters = "ößéłőệğșλάΩдиїґ" + MISSING
    assert len({drawn(letter).tobytes() for letter in letters}) == len(letters)
    np.testing.assert_array_equal(drawn("o\N{COMBINING DIAERESIS}"), drawn("ö"))
    np.testing.assert_array_equal(drawn("ש"), drawn(MISSING))


@pytest.mark.linux
def test_other_scripts_come_from_the_system_past_any_damaged_font(system, tmp_path):
    try:
        dejavu = ImageFont.truetype("DejaVuSans.ttf").path
    except OSError:
        pytest.skip("needs the font DejaVu Sans")
    (tmp_path / "A.ttf").write_text("not a font")
    (tmp_path / "B.TTF").symlink_to(dejavu)
    system(tmp_path)
    assert len({drawn(f"д {letter}").tobytes() for letter in "שלა" + MISSING}) == 4
    assert fonts.text_length("д ש", 20) > fonts.text_length("д ", 20)


def test_an_accent_changes_no_other_letter():
    np.testing.assert_array_equal(drawn("wave    e")[:, :125], drawn("wave    é")[:, :125])


@pytest.mark.parametrize("anchor", ["lm", "mm"])
def test_text_is_centred_on_its_anchor(anchor):
    rows, columns = np.nonzero(drawn("HHH", anchor))
    assert (rows.min() + rows.max() + 1) / 2 == pytest.approx(30.6, abs=1)
    assert (columns.mean() if anchor == "mm" else columns.min()) == pytest.approx(80.5, abs=2)


@pytest.mark.parametrize(
    ("text", "like"),
    [("é\N{NO-BREAK SPACE}m", "é m"), ("é\N{ZERO WIDTH JOINER}m", "ém"), ("é\N{WORD JOINER}m", "ém")],
)
def test_spaces_and_joiners_are_neither_escaped_nor_drawn(text, like):
    assert shortened(text, 500, 20) == text
    assert text_length(text, 20) == pytest.approx(text_length(like, 20), abs=1)


def test_what_would_disturb_a_line_is_still_escaped():
    assert one_line("a\n\x1b\u202e\ud800") == r"a\n\x1b\u202e\ud800"
