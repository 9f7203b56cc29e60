"""The hooks through which a notebook shows an object as a picture."""

from importlib import import_module

# Drawing needs later layers than those of the classes that are drawn, so it is looked up by name.
PREVIEWS = "morphpose._web.previews"


class Previewed:
    """At the end of a notebook's cell, such an object shows a picture and a summary."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        return str(import_module(PREVIEWS).preview_html(self))

    def _repr_png_(self) -> bytes:
        return bytes(import_module(PREVIEWS).preview_png(self))
