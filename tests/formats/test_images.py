import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

import morphpose as mp
from tests.formats.tga_files import MAPPED, TOP, examples, tga

EXAMPLES = [pytest.param(content, pixels, id=name) for name, content, pixels in examples()]


@pytest.fixture
def load(tmp_path):
    def loaded(content):
        (tmp_path / "image.bin").write_bytes(content)
        return mp.load_image(tmp_path / "image.bin")

    return loaded


def saved(pixels, kind, **options):
    file = io.BytesIO()
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(file, kind, **options)
    return file.getvalue()


@pytest.mark.parametrize(("content", "pixels"), EXAMPLES)
def test_every_kind_of_tga(load, content, pixels):
    found = load(content)
    assert (found.dtype, found.tolist()) == (np.uint8, pixels.tolist())


@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGB", "RGBA"])
@pytest.mark.parametrize("options", [{}, {"rle": True, "orientation": 1}])
def test_tga_as_pillow_writes_it(load, rng, mode, options):
    runs = rng.integers(0, 256, (20, 40, 4), np.uint8).repeat(rng.integers(1, 3, 40) ** 8 // 2 + 1, axis=1)
    image = Image.fromarray(runs).convert("RGB" if mode == "P" else mode).convert(mode)
    assert np.array_equal(load(saved(image, "TGA", **options)), image.convert("RGBA"))


@pytest.mark.parametrize(
    ("alpha_bits", "attribute", "pixel"),
    [
        (8, None, [100, 50, 0, 128]),
        (8, 3, [100, 50, 0, 128]),
        (8, 4, [199, 100, 0, 128]),
        (0, None, [100, 50, 0, 255]),
        (0, 3, [100, 50, 0, 255]),
        *((8, attribute, [100, 50, 0, 255]) for attribute in range(3)),
    ],
)
def test_tga_alpha_counts_only_where_it_is_declared(load, alpha_bits, attribute, pixel):
    assert load(tga([[(0, 50, 100, 128)]], descriptor=alpha_bits, attribute=attribute)).tolist() == [[pixel]]


def test_a_16_bit_tga_that_never_sets_its_alpha_bit_is_opaque(load):
    assert load(tga([[(0x1F, 0), (0, 0x7C)]], descriptor=TOP | 1)).tolist() == [
        [[0, 0, 255, 255], [255, 0, 0, 255]]
    ]


@pytest.mark.parametrize(
    ("offset", "byte", "cause"),
    [
        (2, 32, "offset 2: unsupported TGA image type 32"),
        (7, 12, "offset 7: .*bits in a TGA colour map: 12"),
        (12, 0, "offset 12: .*a side of 0"),
        (15, 60, "ends before its 1 x 15361 pixels do"),
        (16, 4, "offset 16: .*bits in a TGA pixel: 4"),
        (23, 1, "offset 23: the TGA colour map has no entry 1"),
    ],
)
def test_a_damaged_tga_has_an_offset_and_a_cause(load, offset, byte, cause):
    content = bytearray(tga([[(0,)]], MAPPED, palette=[(1, 2, 3)]))
    content[offset] = byte
    with pytest.raises(mp.FormatError, match=rf"image\.bin.*{cause}"):
        load(content)


@pytest.mark.parametrize("kind", ["PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "DDS", "PCX", "SGI"])
def test_other_formats_are_known_by_their_content(load, kind):
    pixels = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (9, 9, 9)]], np.uint8).repeat(2, axis=1)
    found = load(saved(pixels, kind, lossless=True))
    assert np.array_equal(found, np.dstack([pixels, np.full((2, 4), 255)]))
    assert found.flags.writeable


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
def test_jpeg(load, mode):
    found = load(saved(Image.new("RGB", (8, 4), (90, 90, 90)).convert(mode), "JPEG"))
    np.testing.assert_allclose(found, np.full((4, 8, 4), (90, 90, 90, 255)), atol=2)


def test_png_with_16_bits_or_a_clear_colour(load):
    assert load(saved(np.array([[0, 0x8080, 0xFFFF]], np.uint16), "PNG"))[0, :, 0].tolist() == [0, 128, 255]
    assert load(saved(np.array([[5, 6]], np.uint8), "PNG", transparency=5))[0, :, 3].tolist() == [0, 255]


@pytest.mark.parametrize(("side", "error"), [(16_384, "cut off"), (16_385, "past the limit of 16,384")])
def test_the_limit_is_ours_and_not_pillows(load, side, error):
    content = bytearray(saved(Image.new("1", (1, 1)), "PNG"))
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    with pytest.raises(mp.FormatError, match=error):
        load(content[:43])


@pytest.mark.parametrize("content", [b"", b"text", b"%!PS-Adobe-3.0 EPSF-3.0\n"])
def test_what_is_no_image_is_refused(load, content):
    with pytest.raises(mp.FormatError, match=r"image\.bin: not an image"):
        load(content)


def test_a_float_tiff_runs_from_0_to_1(load):
    found = load(saved(np.array([[-1, 0, 0.2, 1, 7]], np.float32), "TIFF"))
    assert found[0].tolist() == [[level] * 3 + [255] for level in (0, 0, 51, 255, 255)]
