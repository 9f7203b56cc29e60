import gc
import shutil
import signal
import threading
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

import morphpose as mp
from morphpose import _core
from morphpose._video import write
from morphpose._video.write import SUFFIXES, encode
from tests.video.videos import contents, decoded

SRGB_CURVE = 13  # iec61966-2-1, in the numbering of ITU-T H.273
COLORS = [
    (0, 200, 40),
    (255, 255, 255),
    (0, 0, 0),
    (255, 0, 0),
    (30, 60, 240),
    (128, 128, 128),
    (250, 240, 10),
]


def swatches(width=64, height=48):
    return [np.full((height, width, 4), (*color, 255), np.uint8) for color in COLORS]


def save(pictures, path, fps=30, **options):
    return encode(pictures, path, count=len(pictures), fps=fps, palette_frames=pictures, **options)


@pytest.mark.parametrize("shape", [(1, 1), (2, 2), (5, 131), (6, 259), (7, 64)])
def test_yuv_follows_bt709(rng, simd, shape):
    picture = rng.integers(0, 256, (*shape, 4), np.uint8)
    r, g, b = np.pad(picture, [(0, shape[0] % 2), (0, shape[1] % 2), (0, 0)], "edge").T[:3] / 255
    luma = 0.2126 * r + 0.7152 * g + 0.0722 * b
    chroma = [
        c.T.reshape(-1, 2, len(c) // 2, 2).mean(axis=(1, 3))
        for c in ((b - luma) / 1.8556, (r - luma) / 1.5748)
    ]
    expected = [16 + 219 * luma.T, *(128 + 224 * c for c in chroma)]
    for plane, exact in zip(_core.rgba_to_yuv(picture), expected, strict=True):
        np.testing.assert_allclose(plane, exact, rtol=0, atol=0.51)


@pytest.mark.parametrize("shape", [(4, 4, 3), (0, 4, 4), (16,)])
def test_yuv_refuses_other_shapes(shape):
    with pytest.raises(ValueError, match="picture"):
        _core.rgba_to_yuv(np.zeros(shape, np.uint8))


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(("width", "height"), [(64, 48), (33, 17), (1, 1)])
def test_every_frame_has_its_true_colour(tmp_path, suffix, width, height):
    pictures = swatches(width, height)
    frames = decoded(save(pictures, tmp_path / f"video{suffix}"))
    padded = suffix in (".mp4", ".avi")
    assert frames.shape == (len(COLORS), height + height % 2 * padded, width + width % 2 * padded, 4)
    errors = frames.astype(int) - np.array(pictures)[:, :1, :1]
    assert abs(errors).mean(axis=(1, 2)).max() <= (0 if suffix in (".gif", ".png") else 3)


@pytest.mark.parametrize("suffix", [".mp4", ".avi", ".webm"])
@pytest.mark.parametrize("rate", [Fraction(30000, 1001), Fraction(25, 2), Fraction(1, 2)])
def test_movies_are_tagged_and_timed(tmp_path, suffix, rate):
    with av.open(save(swatches(), tmp_path / f"video{suffix}", fps=float(rate))) as container:
        frames = list(container.decode(video=0))
        codec = container.streams.video[0].codec_context
        assert (codec.colorspace, codec.color_primaries, codec.color_trc, codec.color_range) == (
            1,
            1,
            SRGB_CURVE,
            1,
        )
        assert container.duration / av.time_base == pytest.approx(len(COLORS) / rate, abs=2e-3)
    np.testing.assert_allclose(np.diff([frame.time for frame in frames]), float(1 / rate), atol=1e-3)


@pytest.mark.parametrize("suffix", [".webm", ".gif", ".png"])
def test_transparency_leaves_no_trail(tmp_path, suffix):
    pictures = np.zeros((3, 32, 48, 4), np.uint8)
    for index, picture in enumerate(pictures):
        picture[:16, 16 * index : 16 * index + 16] = (200, 40, 40, 255)
    frames = decoded(save(list(pictures), tmp_path / f"video{suffix}", transparent=True))
    np.testing.assert_allclose(frames[..., 3].astype(int), pictures[..., 3], atol=12)
    np.testing.assert_allclose(frames[1, 8, 24].astype(int), (200, 40, 40, 255), atol=4)


def test_a_transparent_gif_shows_each_frame_alone_even_after_an_opaque_one(rng, tmp_path):
    pictures = np.zeros((12, 9, 11, 4), np.uint8)
    shares = rng.permutation([0, 0, 0.02, 0.02, 0.05, 0.05, 0.3, 0.9, 1, 1, 1, 1])
    pictures[rng.random((12, 9, 11)) < shares[:, None, None]] = (200, 40, 0, 255)
    pictures[0] = (200, 40, 0, 255)
    path = save(list(pictures), tmp_path / "a.gif", transparent=True)
    with av.open(path) as container:
        by_ffmpeg = np.array([frame.to_ndarray(format="rgba") for frame in container.decode()])
    for frames in (decoded(path), by_ffmpeg):
        np.testing.assert_array_equal(frames * (frames[..., 3:] // 255), pictures)


@pytest.mark.linux
@pytest.mark.unsanitized
def test_a_gif_leaves_no_threads_for_the_garbage_collector(tmp_path):
    def threads_after_a_gif():
        save(swatches(), tmp_path / "a.gif")
        return len(list(Path("/proc/self/task").iterdir()))

    gc.disable()
    try:
        first, *_, last = (threads_after_a_gif() for _ in range(6))
    finally:
        gc.enable()
    assert last - first < 5  # a thread that has just been joined may still be listed


def test_a_gif_of_nothing(tmp_path):
    assert not decoded(save([np.zeros((4, 4, 4), np.uint8)] * 2, tmp_path / "a.gif", transparent=True)).any()


@pytest.mark.parametrize("fps", [30, 24, 7.5])
def test_a_gif_keeps_time_even_when_nothing_changes(tmp_path, fps):
    with Image.open(save(swatches(4, 4)[:1] * 60, tmp_path / "a.gif", fps=fps)) as gif:
        assert gif.info["loop"] == 0
        ends = np.cumsum([frame.info["duration"] for frame in ImageSequence.Iterator(gif)])
    np.testing.assert_allclose(ends, 1000 * np.arange(1, 61) / fps, rtol=0, atol=5)


def test_a_gif_redraws_only_what_changed_and_both_decoders_see_it_all(rng, tmp_path):
    pictures = np.full((6, 60, 101, 4), 255, np.uint8)
    pictures[..., :3] = 51 * rng.integers(6, size=(60, 101, 3))
    for index, picture in enumerate(pictures):
        picture[[0, -1], [0, -1], :3] = 51 * index
    path, first = save(list(pictures), tmp_path / "a.gif"), save([pictures[0]], tmp_path / "first.gif")
    with av.open(path) as container:
        by_ffmpeg = [frame.to_ndarray(format="rgba") for frame in container.decode()]
    np.testing.assert_array_equal(by_ffmpeg, decoded(path))
    assert abs(decoded(path).astype(int) - pictures).max() <= 1  # palettegen rounds through Oklab
    assert path.stat().st_size < 1.2 * first.stat().st_size


def test_a_gif_too_fast_for_browsers(tmp_path):
    with pytest.warns(mp.MorphposeWarning, match="browsers"):
        save(swatches(), tmp_path / "a.gif", fps=60)
    with pytest.raises(ValueError, match="100 frames a second"):
        save(swatches(), tmp_path / "a.gif", fps=120)


def test_a_gif_keeps_its_background_exact_and_still_parts_still(tmp_path):
    down, across = np.indices((64, 64))
    pictures = np.full((5, 96, 128, 4), (251, 247, 242, 255), np.uint8)
    for index, picture in enumerate(pictures):
        picture[:64, :64, :3] = np.dstack([4 * across, 4 * down, 0 * down])
        picture[:64, 64:, :3] = np.dstack([2 * down + across, 0 * down + 60 * index, 255 - across])
    frames = decoded(save(list(pictures), tmp_path / "a.gif"))
    assert (frames[:, 64:] == pictures[:, 64:]).all()
    assert (frames[:, :, :64] == frames[0, :, :64]).all()
    assert abs(frames.astype(int) - pictures)[:, :64, :, :3].mean() < 5


@pytest.mark.parametrize(
    ("name", "second"),
    [
        ("frame_%04d.png", "frame_0001.png"),
        ("%d.PNG", "1.PNG"),
        ("frame_{:03d}.png", "frame_001.png"),
        ("f{}x.png", "f1x.png"),
        ("name.png", "name_0001.png"),
        ("100%done {x} %s.png", "100%done {x} %s_0001.png"),
    ],
)
def test_pngs_are_numbered_in_their_name_and_never_their_folder(tmp_path, name, second):
    folder = tmp_path / "%d {} é"
    save(swatches()[:2], folder / name)
    assert sorted(path.name for path in folder.iterdir())[1:] == [second]
    assert list(tmp_path.iterdir()) == [folder]


def test_png_names_that_cannot_work(tmp_path):
    with pytest.raises(ValueError, match="2 places"):
        save(swatches(), tmp_path / "%d_%d.png")
    with pytest.raises(FileNotFoundError):
        save(swatches(), tmp_path / "no/such/a.png")


def test_frames_left_from_a_longer_recording_are_named(tmp_path):
    save(swatches(), tmp_path / "a.png")
    with pytest.warns(mp.MorphposeWarning, match="a_0002.png"):
        save(swatches()[:2], tmp_path / "a.png")


@pytest.mark.linux
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_movies_take_any_folder_name(tmp_path, monkeypatch, suffix):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "é: %d {0}").mkdir()
    assert len(decoded(save(swatches(), f"é: %d {{0}}/a:b{suffix}").resolve())) == len(COLORS)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_interruption_leaves_what_was_there(tmp_path, suffix):
    def interrupted():
        yield from swatches(32, 32)
        raise KeyboardInterrupt

    path = save(swatches(), tmp_path / f"video{suffix}")
    before = contents(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        encode(interrupted(), path, count=99, fps=30)
    assert contents(tmp_path) == before
    assert not [thread for thread in threading.enumerate() if "encoder" in thread.name]


def test_ctrl_c_while_pngs_take_their_names_never_mixes_old_and_new(tmp_path, monkeypatch):
    path, move = save(swatches()[::-1], tmp_path / "a.png"), shutil.move

    def interrupted(draft, final):
        move(draft, final)
        if final.parent == tmp_path and len(list(draft.parent.iterdir())) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(shutil, "move", interrupted)
    with pytest.raises(KeyboardInterrupt):
        save(swatches(), path)
    assert len(contents(tmp_path)) == len(COLORS)
    np.testing.assert_array_equal(decoded(path), swatches())


@contextmanager
def files_limited_to(size):
    import resource

    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.mark.linux
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_running_out_of_room_leaves_what_was_there(rng, tmp_path, suffix):
    path = save(swatches(), tmp_path / f"video{suffix}")
    before, noise = contents(tmp_path), list(rng.integers(0, 256, (7, 64, 64, 4), np.uint8))
    with pytest.raises(OSError, match="too large") as caught, files_limited_to(2000):
        save(noise, path)
    assert contents(tmp_path) == before
    assert caught.value.filename == str(path)


def test_drawing_overlaps_encoding_but_stays_close_to_it():
    made, leads, third_is_made = [], [], threading.Event()

    def pictures():
        for index in range(50):
            made.append(index)
            if index == 2:
                third_is_made.set()
            yield index

    def encode(index):
        assert third_is_made.wait(30)
        leads.append(made[-1] - index)

    write._write_in_background(encode, pictures())
    assert len(leads) == 50
    assert max(leads) == write.MAX_QUEUED
