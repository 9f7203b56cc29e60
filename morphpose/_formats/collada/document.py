"""A COLLADA file: its elements by id, and its axes and units."""

from morphpose import _core
from morphpose._base.arrays import F64
from morphpose._base.errors import FormatError
from morphpose._formats.collada.element import Element, Tree
from morphpose._formats.common.skipped import SkippedItems
from morphpose._formats.common.source import Source
from morphpose._geometry.axes import Axis

UP_AXES: dict[str, Axis] = {"X_UP": "x", "Y_UP": "y", "Z_UP": "z"}


class ColladaDocument:
    """The file's element tree, with lookup by id.

    Exporters repeat ids, so a lookup also matches the tag, and prefers elements that are close to `near`.
    """

    def __init__(self, source: Source, tree: Tree) -> None:
        self.source = source
        self.warn = source.warn
        self.skipped = SkippedItems()
        self.tree, self.root = tree, tree[0]
        if self.root.tag != "COLLADA":
            raise FormatError(f"the root element is <{self.root.tag}>, not <COLLADA>", line=self.root.line)
        self.up, self.meters_per_unit = _axis_and_unit(self.root, "y", 1.0)
        tool = self.root.find("asset", "contributor", "authoring_tool")
        self.is_from_blender = tool is not None and "Blender" in tool.text
        notices = (notice.text for asset in self.root.all("asset") for notice in asset.below("copyright"))
        self.copyright = "\n".join(filter(None, notices))

    def library(self, name: str, *tags: str) -> list[Element]:
        return [item for library in self.root.all(f"library_{name}") for item in library.all(*tags)]

    def lookup(self, url: str, *tags: str, near: Element | None = None) -> Element | None:
        index = _core.collada_lookup(self.tree.handle, near.index if near else 0, url, *tags)
        return None if index is None else self.tree[index]

    def follow(self, element: Element, attribute: str, *tags: str, near: Element | None = None) -> Element:
        """The element that an attribute's URL refers to. Raises FormatError if there is none."""
        url = element.get(attribute)
        if (found := self.lookup(url, *tags, near=near)) is None:
            element.fail(f"its {attribute} {url!r} is not the id of a <{'> or <'.join(tags)}> in this file")
        return found

    def is_external(self, instance: Element) -> bool:
        """Whether an <instance_…> refers to another file. If it does, record it as skipped."""
        url = instance.get("url").strip()
        if external := url.find("#") > 0:
            self.skipped.add("instances of things in other files", url)
        return external

    def check_affine(self, matrices: F64, what: str) -> None:
        """Warn if a matrix's bottom row, which we ignore, isn't 0 0 0 1. `what` names it in the warning."""
        if (abs(matrices.reshape(-1, 4, 4)[:, 3] - (0, 0, 0, 1)) > 1e-3).any():
            self.warn(f"{what} is not affine, and its bottom row was taken to be 0 0 0 1")

    def check_axis_and_unit(self, element: Element) -> None:
        """Warn if an element's <asset> has other axes or units than the file, since we don't apply them."""
        of_file = self.up, self.meters_per_unit
        if element.find("asset") and _axis_and_unit(element, *of_file) != of_file:
            self.skipped.add("units and up axes that differ from the file's", element.name)


def _axis_and_unit(element: Element, up: Axis, meters: float) -> tuple[Axis, float]:
    axis, unit = element.find("asset", "up_axis"), element.find("asset", "unit")
    if axis and axis.text:
        up = axis.choice(axis.text, UP_AXES)
    if unit and (meters := unit.number("meter", 1.0)) <= 0:
        unit.fail(f"meter must be positive, not {meters:g}")
    return up, meters
