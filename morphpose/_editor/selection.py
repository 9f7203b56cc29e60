"""What is selected in the editor."""

from dataclasses import dataclass


@dataclass
class Selection:
    """The node, key, take and clip that commands apply to. They outlast a change of mode."""

    node: int
    is_shown: bool = True  # False after a click on the background: the node then has no tint and no gizmo
    key: str = ""  # the key that is being posed, or was last pointed at
    take_name: str = ""
    clip_name: str = ""  # the model's clip that was last played
    clip_seconds: float = 0.0  # where that clip's playback resumes

    def select(self, node: int) -> None:
        self.node, self.is_shown = node, True
