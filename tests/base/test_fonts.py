import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from morphpose._base import fonts
from morphpose._base.fonts import shortened, text_length
from morphpose._base.messages import one_line


def drawn(text, anchor="ls"):
    image = Image.new("L", (200, 60))
    fonts.draw_text(ImageDraw.Draw(image), (80.5, 30.6), text, 255, 20, anchor)
    return np.asarray(image)


@pytest.fixture
def system(monkeypatch):
    """Sets the only folder that the system has."""

    def forget():
        for cached in (fonts._runs, fonts._file_with, fonts._system_files):
            cached.cache_clear()

    def choose(folder):
        forget()
        monkeypatch.setattr(fonts, "SYSTEM_FOLDERS", (str(folder),))
        monkeypatch.setattr(fonts, "_found", [fonts.WIDER])

    yield choose
    forget()


def test_accents_greek_and_cyrillic_need_nothing_from_the_system(system, tmp_path):
    system(tmp_path)
    letters = "ößéłőệğșλάΩдиїґ" + fonts.NO_LETTER
    assert len({drawn(letter).tobytes() for letter in letters}) == len(letters)
    np.testing.assert_array_equal(drawn("o\N{COMBINING DIAERESIS}"), drawn("ö"))
    np.testing.assert_array_equal(drawn("ש"), drawn(fonts.NO_LETTER))


@pytest.mark.linux
def test_other_scripts_come_from_the_system_past_any_damaged_font(system, tmp_path):
    try:
        dejavu = ImageFont.truetype("DejaVuSans.ttf").path
    except OSError:
        pytest.skip("needs the font DejaVu Sans")
    (tmp_path / "A.ttf").write_text("not a font")
    (tmp_path / "B.TTF").symlink_to(dejavu)
    system(tmp_path)
    assert len({drawn(f"д {letter}").tobytes() for letter in "שלა" + fonts.NO_LETTER}) == 4
    assert fonts.text_length("д ש", 20) > fonts.text_length("д ", 20)


@pytest.mark.parametrize("anchor", ["la", "lm", "ls", "mm"])
@pytest.mark.parametrize("text", ["wave 1.00", "heightfield", "Ag"])
def test_plain_text_is_just_as_pillow_draws_it(text, anchor):
    image = Image.new("L", (200, 60))
    ImageDraw.Draw(image).text((80.5, 30.6), text, 255, ImageFont.load_default(20), anchor)
    np.testing.assert_array_equal(drawn(text, anchor), image)


@pytest.mark.parametrize(
    ("text", "like"),
    [("é\N{NO-BREAK SPACE}m", "é m"), ("é\N{ZERO WIDTH JOINER}m", "ém"), ("é\N{WORD JOINER}m", "ém")],
)
def test_spaces_and_joiners_are_neither_escaped_nor_drawn(text, like):
    assert shortened(text, 500, 20) == text
    assert text_length(text, 20) == pytest.approx(text_length(like, 20), abs=1)


def test_what_would_disturb_a_line_is_still_escaped():
    assert one_line("a\n\x1b\u202e\ud800") == r"a\n\x1b\u202e\ud800"
