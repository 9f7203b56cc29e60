"""The Sphinx configuration. The manual is plain Markdown, and these hooks add navigation, links and math."""

import os
import re
from pathlib import Path

import nbformat
from docutils import nodes
from latex2mathml.converter import convert
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator

import morphpose

DOCS = Path(__file__).resolve().parent
NOTEBOOKS = DOCS.parent / "notebooks"
# A notebook only names a page, as Jupyter can't follow a link out of its folder. The site makes that a link.
PAGE_NAME = re.compile(r"`(docs/[\w-]+\.md)`")
LINK = re.compile(r"(?<=\]\()(?!\w+:)[^)#\s]+")  # the path in a relative link
PUBLIC_NAME = re.compile(r"(mp\.[\w.]+)(\(.*\))?")
CLASS_NAME = re.compile(r"([A-Z]\w+)(, optional)?")

project, release = "morphpose", morphpose.__version__
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_heading_anchors = 6
myst_enable_extensions = ["dollarmath"]
smartquotes_action = "D"  # dashes only, since most quotation marks here are Python's

default_role = "py:obj"
add_module_names = False
autodoc_default_options = {"members": True, "member-order": "bysource"}
autodoc_typehints = "none"  # the docstrings give the types, with their shapes
napoleon_custom_sections = [("Attributes", "params_style")]
napoleon_google_docstring = napoleon_use_param = napoleon_use_rtype = False
toc_object_entries_show_parents = "hide"

nb_execution_mode = "force"
nb_execution_in_temp = nb_execution_raise_on_error = nb_execution_show_tb = True
nb_execution_timeout = 300
nb_output_stderr = "remove"
# A widget needs a running kernel, so the site shows its static picture instead.
nb_ipywidgets_js: dict[str, dict[str, str]] = {}
nb_mime_priority_overrides = [("html", "application/vnd.jupyter.widget-view+json", None)]

html_math_renderer = "mathml"  # which needs no script, so the site works offline
html_theme = "furo"
html_title = f"{project} {release}"
html_static_path, html_css_files = ["_static"], ["manual.css"]
html_js_files = [("search.js", {"defer": "defer"})]  # after Sphinx's own scripts
html_copy_source = html_show_copyright = False


def notebook_as_markdown(path: Path) -> str:
    cells = (
        f"````{{code-cell}} ipython3\n{cell.source}\n````"
        if cell.cell_type == "code"
        else relinked(PAGE_NAME.sub(r"[\g<0>](../\1)", cell.source), path.parent)
        for cell in nbformat.read(path, as_version=4).cells  # type: ignore[no-untyped-call]
    )
    return "---\nfile_format: mystnb\nkernelspec: {name: python3, language: python}\n---\n" + "\n\n".join(
        cells
    )


def relinked(text: str, folder: Path) -> str:
    """Point links to the notebooks and the README at their pages. Any other file becomes a download."""
    pages = {path: DOCS / "notebooks" / f"{path.stem}.md" for path in NOTEBOOKS.glob("*.ipynb")}
    pages |= {NOTEBOOKS: DOCS / "notebooks" / "index.md", DOCS.parent / "README.md": DOCS / "index.md"}
    home = pages.get(folder, folder / "page").parent

    def in_site(link: re.Match[str]) -> str:
        target = (folder / link[0]).resolve()
        return (
            Path(os.path.relpath(pages.get(target, target), home)).as_posix() if target.exists() else link[0]
        )

    return LINK.sub(in_site, text)


def navigation(text: str) -> str:
    """A hidden toctree for each section of an index page, listing the pages in its table's first column."""
    trees = ""
    for section in text.split("\n## "):
        if pages := re.findall(r"^\| \[(.*?)\]\((.*?)\.md\)", section, re.MULTILINE):
            caption = "" if section.startswith("#") else f":caption: {section.splitlines()[0]}\n"
            entries = "".join(f"{title} <{page}>\n" for title, page in pages)
            trees += f"\n```{{toctree}}\n:hidden:\n{caption}{entries}```\n"
    return trees


def read_page(_app: Sphinx, name: str, source: list[str]) -> None:
    page = DOCS / name
    if page.parent.name == "notebooks" and page.name != "index":
        source[0] = notebook_as_markdown(NOTEBOOKS / f"{page.name}.ipynb")
        return
    source[0] = relinked(source[0], page.parent)
    if page.name == "index":
        source[0] += navigation(source[0])


def link_names(_app: Sphinx, document: nodes.document) -> None:
    """Link `mp.name` in the pages, and the classes that docstrings name, to the reference."""
    for kind, pattern in {nodes.literal: PUBLIC_NAME, nodes.emphasis: CLASS_NAME}.items():
        for node in list(document.findall(kind)):
            is_prose = isinstance(node.parent, nodes.paragraph) or node.parent.get("translatable")
            if is_prose and (found := pattern.fullmatch(node.astext())):
                name = re.sub(r"^mp\.", "morphpose.", found[1])
                link = pending_xref("", node.deepcopy(), refdomain="py", reftype="obj", reftarget=name)
                node.replace_self(link)
    for link in document.findall(pending_xref):
        if link.get("refdomain") == "py" and re.match(r"[A-Z]|\w+\.", link["reftarget"]):
            link["refspecific"] = True  # look in every module


def write_math(writer: HTML5Translator, node: nodes.math | nodes.math_block) -> None:
    writer.body.append(convert(node.astext(), display="inline" if isinstance(node, nodes.math) else "block"))
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (write_math, None), (write_math, None))
    app.connect("source-read", read_page)
    app.connect("doctree-read", link_names)
