"""glTF data that we don't interpret, kept so that an export can write it again."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from morphpose._base.arrays import U8


@dataclass(frozen=True, eq=False)
class GltfPassthrough:
    """JSON members of glTF objects. They hold no indices into their file, so they can be written to another.

    A texture reference holds the texture object itself in place of its "index". The texture in turn holds its
    sampler, and its image as {"file": an index into `images`}.
    """

    text: str = "{}"  # JSON
    images: tuple[U8, ...] = ()  # the bytes of image files

    @staticmethod
    def of(members: dict[str, Any], images: Iterable[U8] = ()) -> GltfPassthrough:
        return GltfPassthrough(json.dumps(members), tuple(images))

    def members(self) -> dict[str, Any]:
        """The members, parsed afresh. NaN and infinity, which are not valid JSON, become null."""
        members: dict[str, Any] = json.loads(self.text, parse_constant=lambda _: None)
        return members
