"""Reading videos back."""

import av
import numpy as np
from PIL import Image, ImageSequence


def decoded(path):
    """RGBA frames (N, H, W, 4). YUV is converted here, by the definition of BT.709."""
    if path.suffix.lower() == ".png":
        return np.array([Image.open(file) for file in sorted(path.parent.glob("*.png"))])
    if path.suffix.lower() == ".gif":
        with Image.open(path) as gif:
            return np.array([frame.convert("RGBA") for frame in ImageSequence.Iterator(gif)])
    with av.open(path) as container:
        stream = container.streams.video[0]
        # Only libvpx decodes WebM's alpha.
        codec = av.CodecContext.create("libvpx-vp9", "r") if path.suffix == ".webm" else stream.codec_context
        return np.array(
            [rgba_of(frame) for packet in container.demux(stream) for frame in codec.decode(packet)]
        )


def rgba_of(frame):
    y, u, v, *alpha = (np.frombuffer(p, np.uint8).reshape(p.height, -1)[:, : p.width] for p in frame.planes)
    luma = (y - 16.0) / 219
    cb, cr = ((c.repeat(2, 0).repeat(2, 1)[: frame.height, : frame.width] - 128.0) / 224 for c in (u, v))
    red, blue = luma + 1.5748 * cr, luma + 1.8556 * cb
    green = (luma - 0.2126 * red - 0.0722 * blue) / 0.7152
    colors = np.rint(255 * np.dstack([red, green, blue]).clip(0, 1))
    return np.dstack([colors, *(alpha or [np.full_like(y, 255)])]).astype(np.uint8)


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}
