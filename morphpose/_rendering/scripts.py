"""Packing JavaScript modules into one script, since neither a file:// page nor a widget can fetch them.

Each stays a real module with a separate scope, and the browser links them; see browser/loader.js. A bundler
such as esbuild would make installing morphpose need Node.js.
"""

import json
from importlib.resources import files

SHARED = "_rendering/browser"


def source(path: str) -> str:
    """The text of a file of the package, such as "_web/browser/widget.css"."""
    return files("morphpose").joinpath(path).read_text("utf-8")


def stylesheet(path: str) -> str:
    """The shared stylesheet, followed by the one at `path`."""
    return source(f"{SHARED}/stage.css") + source(path)


def script(entry: str) -> str:
    """A script that runs the module `entry`, which may import from its folder and from `SHARED`."""
    paths = [
        f"{folder}/{file.name}"
        for folder in (SHARED, entry.rpartition("/")[0])
        for file in files("morphpose").joinpath(folder).iterdir()
        if file.name.endswith(".js")
    ]
    sources = json.dumps({f"/{path}": source(path) for path in sorted(paths)})
    escaped = sources.replace("<", "\\u003c")  # so that no source can close the page's <script> element
    loader = source(f"{SHARED}/loader.js")
    return f'{loader}\nexport default (await import(moduleUrl({escaped}, "/{entry}"))).default;\n'
