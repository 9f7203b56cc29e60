"""Reading what is sent to a browser."""

import base64
import json
import re
import zlib
from functools import partial

import numpy as np

from morphpose import _core
from morphpose._base.tables import Compiled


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


def tables_of(page):
    return [each["bytes"].reshape(each["planes"], -1).T.flatten() for each in content_of(page)["tables"]]


def weights_of(page):
    """The weights of a page whose scheme is sampled, as a function of positions in its square."""
    return partial(_core.weigh, Compiled(tables_of(page)).handle)
