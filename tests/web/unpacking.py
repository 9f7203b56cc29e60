"""Reading what is sent to a browser, and interpolating a page's samples with SciPy."""

import base64
import json
import re
import zlib

import numpy as np
from scipy.interpolate import LinearNDInterpolator


def unpack(content):
    length = int.from_bytes(content[:4], "little")

    def revive(value):
        if "$" not in value:
            return value
        kind, offset, size = value["$"]
        return np.frombuffer(content, kind, size, 4 + length + offset)

    return json.loads(content[4 : 4 + length], object_hook=revive)


def content_of(page):
    return unpack(
        zlib.decompress(base64.b64decode(re.search(r'id="content".*?>(.*?)<', page.read_text("utf-8"))[1]))
    )


def weights_of(page):
    """The page's weights, as a function of positions in its square."""
    keys = content_of(page)["keys"]
    return LinearNDInterpolator(
        keys["positions"].reshape(-1, 2), keys["weights"].reshape(-1, len(keys["names"]))
    )
