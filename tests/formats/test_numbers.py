import math

import numpy as np
import pytest

from morphpose import FormatError, _core


def doubles(text):
    return _core.scan_doubles(memoryview(text.encode()))


def integers(text):
    return _core.scan_integers(memoryview(text.encode()))


def assert_as_python_reads(words):
    expected = np.array([float(word) for word in words])
    assert doubles(" ".join(words)).tobytes() == expected.tobytes()


@pytest.mark.parametrize("style", ["{!r}", "{:.6f}", "{:.9g}", "{:.6e}", "{:.17g}", "{:.19E}", "{:.30f}"])
def test_random_numbers_round_as_python_does(rng, style):
    values = rng.normal(size=5000) * 10.0 ** rng.integers(-30, 30, 5000)
    assert_as_python_reads([style.format(value) for value in values.tolist()])


def test_hard_cases_round_as_python_does():
    halfway = "9007199254740993"
    plain = "0 -0 -0.0 +1 .5 -.5 2. 2.e3 1e400 -1e400 1e-400 4.9e-324 2.4703282292062327e-324 0e999"
    long = [halfway, f"{halfway}.{'0' * 900}1", f"0.{'0' * 5000}1e5001", "1" * 400, f"1e{'9' * 30}"]
    assert_as_python_reads([*plain.split(), *long, "18446744073709551616", f"1e-{'9' * 30}"])


def test_decimal_commas():
    assert doubles("1,5 -0,25 ,5 1,5e2").tolist() == [1.5, -0.25, 0.5, 150]


@pytest.mark.parametrize(
    "word", ["nan", "-NaN", "-nan(ind)", "-1.#IND", "-1.#IND00", "1.#QNAN0", "-1,#IND00", "1.#QNB", "1.#IO"]
)
def test_spellings_of_nan(word):
    first, second = doubles(f"{word} 2")
    assert math.isnan(first)
    assert second == 2


def test_spellings_of_infinity():
    assert doubles("inf -INF Infinity -1.#INF00 1.#INF00e+000").tolist() == [math.inf, -math.inf] * 2 + [
        math.inf
    ]


@pytest.mark.parametrize(
    "word", ["-", ".", "e5", "1e", "1e+", "1.2.3", "1,2,3", "1,", "0x10", "--1", "info", "é"]
)
def test_a_bad_word_is_quoted_with_its_line(word):
    with pytest.raises(FormatError) as caught:
        doubles(f"1\n2\n {word} 4")
    assert (caught.value.line, caught.value.cause) == (3, f"'{word}' is not a number")


def test_any_white_space_separates_words():
    assert integers("\t1\r\n-2   +3\n").tolist() == [1, -2, 3]
    assert integers(" \n").shape == integers("").shape == (0,)
    assert integers(" ".join(map(str, range(3000)))).tolist() == list(range(3000))


def test_integers_never_wrap_around():
    assert integers(f"2147483647 -2147483648 {'0' * 40}7").tolist() == [2**31 - 1, -(2**31), 7]
    for word in (2**31, 2**32 + 1, 2**64 + 1, 10**40, 1.5):
        with pytest.raises(FormatError, match="is not a 32-bit whole number"):
            integers(str(word))


def test_scanning_stops_at_the_end_of_the_buffer():
    assert _core.scan_doubles(memoryview(b"1.25e3")[:4]).tolist() == [1.25]


@pytest.mark.parametrize("text", [None, "1 2", np.zeros((2, 2), np.uint8)])
def test_wrong_arguments_are_refused(text):
    with pytest.raises((TypeError, ValueError)):
        _core.scan_doubles(text)
