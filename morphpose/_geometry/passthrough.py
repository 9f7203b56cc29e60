"""glTF data that we don't interpret, kept so that an export can write it again."""

from __future__ import annotations

from typing import Any

from morphpose._base.arrays import U8
from morphpose._base.immutable import immutable


@immutable
class GltfPassthrough:
    """JSON members of glTF objects. They hold no indices into their file, so they can be written to another.

    A texture reference holds the texture object itself in place of its "index". The texture in turn holds its
    sampler, and its image as {"file": an index into `images`}.
    """

    parsed: dict[str, Any]  # parts of it are shared, so it must not be changed
    images: tuple[U8, ...] = ()  # the bytes of image files

    def members(self) -> dict[str, Any]:
        """A copy to change. NaN and infinity, which are not valid JSON, become null."""
        import json  # slow to import, and few models need it

        members: dict[str, Any] = json.loads(json.dumps(self.parsed), parse_constant=lambda _: None)
        return members
