"""The menus of a space's settings: how its keys are blended, and how its model is deformed."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from morphpose._animation.blend import ROTATION_METHODS
from morphpose._editor.session import Session
from morphpose._editor.ui.controls import Button, Menu, choices
from morphpose.schemes import _catalog

FIRST_SCHEMES = ("heightfield", "inverse-square", "gradient-band", "barycentric")  # the others are under More
MORPHINGS = {"linear": "Vertices move in straight lines", "gradient": "Parts that turn keep their size"}
SKINNINGS = {"linear": "As most programs do it", "dual-quaternion": "Twisted limbs keep their volume"}
MORPH_RANGES = {"As in the keys": "auto", "From 0 to 1": (0, 1), "Unlimited": None}


class SchemeMenu:
    def __init__(self, session: Session) -> None:
        self._space = session.space
        self._schemes = {name: _catalog.get(name) for name in (*FIRST_SCHEMES, *_catalog.NAMES)}

    def schemes(self) -> list[Button]:
        space = self._space
        current = _catalog.label(space.scheme)
        if current in _catalog.NAMES and space.scheme != _catalog.get(current):
            current += " (yours)"
        self._schemes[current] = space.scheme  # a custom scheme stays on the menu after another is chosen
        summaries = {name: _catalog.SUMMARIES.get(name, "Your own") for name in self._schemes}
        return _described(summaries, current, lambda name: setattr(space, "scheme", self._schemes[name]))

    def items(self) -> list[Button]:
        def is_first(scheme: Button) -> bool:
            return scheme.active or scheme.label in FIRST_SCHEMES or scheme.label not in _catalog.NAMES

        others = Menu("more schemes", lambda: [scheme for scheme in self.schemes() if not is_first(scheme)])
        return [
            *filter(is_first, self.schemes()),
            Button("More schemes", menu=others),
            Button(
                f"Rotations: {_catalog.label(self._space.rotation)}", menu=Menu("rotations", self._rotations)
            ),
        ]

    def _rotations(self) -> list[Button]:
        summaries = {name: method.summary for name, method in ROTATION_METHODS.items()}
        return _described(summaries, self._space.rotation, partial(setattr, self._space, "rotation"))


def deformation_items(session: Session) -> list[Button]:
    """A menu for each setting that makes a difference to the model."""
    space, model = session.space, session.model

    def replace_setting(name: str, value: Any) -> None:
        if value != getattr(space.model, name):
            space._store.assign(model=space.model.replace(**{name: value}))

    def setting(name: str, summaries: Mapping[str, str]) -> Button:
        current = getattr(model, name)
        menu = Menu(
            name, lambda: _described(summaries, getattr(space.model, name), partial(replace_setting, name))
        )
        return Button(
            f"{name.title()}: {current if isinstance(current, str) else _catalog.label(current)}", menu=menu
        )

    def ranges() -> list[Button]:
        current = next((name for name, value in MORPH_RANGES.items() if value == space.morph_range), None)
        return choices(
            list(MORPH_RANGES), current, lambda name: setattr(space, "morph_range", MORPH_RANGES[name])
        )

    for_morphs = [
        setting("morphing", MORPHINGS),
        Button("The range of the morphs", menu=Menu("range", ranges)),
    ]
    for_skin = [setting("skinning", SKINNINGS)] if model._asset.has_skin else []
    return for_morphs + for_skin if model.rig.morph_names else for_skin


def _described(
    summaries: Mapping[Any, str], current: object, choose: Callable[[Any], object]
) -> list[Button]:
    return [
        button._replace(detail=summaries[button.label])
        for button in choices(list(summaries), current, choose)
    ]
