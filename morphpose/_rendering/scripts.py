"""The browser's code, as one text. Neither a page from file:// nor a widget can fetch modules.

They stay real modules, each in its own scope, and the browser links them; see browser/loader.js. A bundler
such as esbuild would make installing morphpose need Node.js.
"""

import json
from importlib.resources import files

SHARED = "_rendering/browser"


def source(path: str) -> str:
    """The text of a file of the package, such as "_web/browser/widget.css"."""
    return files("morphpose").joinpath(path).read_text("utf-8")


def stylesheet(path: str) -> str:
    """The shared styles, and then those at `path`."""
    return source(f"{SHARED}/stage.css") + source(path)


def script(entry: str) -> str:
    """One module that runs `entry`. That may import from its own folder and from the shared one."""
    paths = [
        f"{folder}/{file.name}"
        for folder in (SHARED, entry.rpartition("/")[0])
        for file in files("morphpose").joinpath(folder).iterdir()
        if file.name.endswith(".js")
    ]
    sources = json.dumps({f"/{path}": source(path) for path in sorted(paths)})
    inert = sources.replace("<", "\\u003c")  # nothing in it can end a page's <script>
    loader = source(f"{SHARED}/loader.js")
    return f'{loader}\nexport default (await import(moduleUrl({inert}, "/{entry}"))).default;\n'
