"""The options of a web page, which `export` and `show` share."""

from morphpose._base.arguments import check_choice, check_flag
from morphpose._base.colors import Color
from morphpose._base.immutable import immutable
from morphpose._geometry.camera import Camera, check_camera
from morphpose._geometry.materials import Shading
from morphpose._rendering.color_maps import ColorMap
from morphpose._rendering.coloring import ValueRange, Values
from morphpose._rendering.settings import SHADINGS, checked_color


@immutable
class PageOptions:
    ground: bool | None = None  # None gives a floor to a gait, and to a stage that has one
    skeleton: bool = False
    shading: Shading = "smooth"
    background: Color = None  # None follows the reader's light or dark mode
    camera: Camera | None = None
    values: Values = None
    cmap: ColorMap = "viridis"
    value_range: ValueRange = None
    colorbar: bool = True

    def __post_init__(self) -> None:
        check_flag(self.ground or False, "ground")
        check_flag(self.skeleton, "skeleton")
        check_choice(self.shading, "shading", SHADINGS)
        checked_color(self.background)
        check_camera(self.camera)
