"""A rig's nodes as a menu."""

from collections.abc import Callable
from functools import partial

from morphpose._animation.rig import Rig, children_of
from morphpose._base.labels import without_shared_start
from morphpose._editor.ui.controls import Button


def node_buttons(rig: Rig, current: int, choose: Callable[[int], object]) -> list[Button]:
    """A button for each node, in depth-first order and indented by depth."""
    children, labels, buttons = children_of(rig), without_shared_start(rig.names), []
    waiting = [(root, 0) for root in reversed(children[-1])]
    while waiting:
        node, depth = waiting.pop()
        buttons.append(Button(labels[node], partial(choose, node), active=node == current, depth=depth))
        waiting += [(child, depth + 1) for child in reversed(children[node])]
    return buttons
