"""The names and weights beside the keys' markers."""

from itertools import combinations

import morphpose as mp
from morphpose._editor.shapes import VEIL, Box
from tests.editor.driving import User, arm_model


def test_tags_never_overlap_and_the_heaviest_key_has_one(rng):
    space = mp.PoseSpace(arm_model())
    for index, site in enumerate(0.12 * rng.normal(size=(20, 2))):
        space.add(site, space.model.rest, f"ключ номер {index}")
    user = User(space)
    for name, site in zip(space.names, space.sites, strict=True):
        user.move(user.session.pad.mapping.pixels(site).tolist())
        tags = [
            shape
            for shape in user.frame.shapes
            if isinstance(shape, Box) and (shape.color, shape.height) == (VEIL, 18)
        ]
        assert len(tags) > 3
        assert name in [text.text for text in user.texts]
        for a, b in combinations(tags, 2):
            assert abs(a.y - b.y) >= 18 or a.x >= b.x + b.width or b.x >= a.x + a.width
