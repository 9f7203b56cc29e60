"""The manual's examples run, its links lead somewhere, and its reference covers every public name."""

import ast
import builtins
import doctest
import inspect
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest

import morphpose as mp

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
# Users get these from public functions, and never import them.
RETURNED = [
    "morphpose._analysis.checks.report.CheckReport",
    "morphpose._analysis.comparison.report.CompareReport",
    "morphpose._analysis.comparison.report.Row",
    "morphpose._analysis.checks.findings.Finding",
    "morphpose._web.notebook.Widget",
]
OPERATORS = ("__call__", "__getitem__")


def examples(page):
    """A block that opens a window or needs the reader's files is marked `python no-run`."""
    return re.findall(r"^```python\n(.*?)^```$", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def page_id(page):
    return page.relative_to(DOCS if DOCS in page.parents else ROOT).as_posix()


def links(page):
    """The file and the anchor of each relative link."""
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose)
    return [((page.parent / name if name else page).resolve(), anchor) for name, anchor in found]


def files_linked_from(page):
    return {target for target, _ in links(page)}


def public_names(module):
    for name in module.__all__:
        value = getattr(module, name)
        yield from public_names(value) if inspect.ismodule(value) else [f"{module.__name__}.{name}"]


def members(name):
    """A class's public methods and properties, or nothing for a function."""
    value = pkgutil.resolve_name(name)
    own = vars(value) if inspect.isclass(value) else {}
    return {
        f"{name}.{key}": getattr(value, key)
        for key, member in own.items()
        if (key in OPERATORS or not key.startswith("_"))
        and (isinstance(member, property | staticmethod | classmethod) or inspect.isfunction(member))
    }


def sections(value):
    """A docstring's text under each heading. What comes before the first is under ""."""
    opening, *rest = re.split(r"^(\w[\w ]*)\n-+\n", inspect.cleandoc(value.__doc__ or ""), flags=re.MULTILINE)
    return {"": opening, **dict(zip(rest[::2], rest[1::2], strict=True))}


def entries(section):
    """The names in a section such as Parameters, where one entry may have several."""
    heads = re.findall(r"^([*\w][^:\n]*)(?::.*)?\n +\S", section, re.MULTILINE)
    return sorted(name.strip(" *") for head in heads for name in head.split(","))


def parameters(value):
    if inspect.isclass(value) and not inspect.isfunction(value.__init__):
        return []  # an exception with Python's own constructor
    names = inspect.signature(value).parameters
    return sorted(name for name in names if name != "self" and not name.startswith("_"))


NAMES = [*public_names(mp), *RETURNED]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=page_id)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    (tmp_path / "examples.py").write_text("\n".join(examples(page)), "utf-8")
    result = subprocess.run([sys.executable, "examples.py"], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists(), target
        assert not anchor or anchor in anchors(target), f"{target.name}#{anchor}"


@pytest.mark.parametrize("name", NAMES)
def test_a_docstring_has_a_summary_every_parameter_and_the_result(name):
    for label, value in {name: pkgutil.resolve_name(name), **members(name)}.items():
        parts = sections(value)
        assert re.match(r".+\.(\n\n|$)", parts[""]), f"{label} must start with a summary of one line"
        if label in RETURNED:
            fields = sorted(getattr(value, "__dataclass_fields__", ()))
            assert entries(parts.get("Attributes", "")) == fields, label
        elif callable(value):
            assert entries(parts.get("Parameters", "")) == parameters(value), label
        if inspect.isroutine(value):
            returns_nothing = value.__annotations__["return"] in (None, "None")
            assert ("Returns" in parts) != returns_nothing, label


@pytest.mark.parametrize("name", NAMES)
def test_a_docstring_has_an_example_that_can_be_pasted(name):
    """A doctest sees its module's globals, which a reader doesn't have."""
    value = pkgutil.resolve_name(name)
    assert ">>> " in sections(value).get("Examples", "")
    for label, member in {name: value, **members(name)}.items():
        steps = doctest.DocTestParser().get_examples(member.__doc__)
        used, defined = set(), set(vars(builtins))
        for node in ast.walk(ast.parse("".join(step.source for step in steps))):
            match node:
                case ast.Name(id=word, ctx=ast.Load()):
                    used.add(word)
                case ast.alias(name=word, asname=alias):
                    defined.add(alias or word)
                case ast.Name(id=word) | ast.arg(arg=word) | ast.ExceptHandler(name=word):
                    defined.add(word)
        assert used <= defined, label


def test_the_reference_has_every_public_name():
    text = "".join(page.read_text("utf-8") for page in (DOCS / "reference").glob("*.md"))
    listed = []
    for kind, target, options in re.findall(r"^\.\. auto(\w+):: ([\w.]+).*\n( +:.*)?", text, re.MULTILINE):
        name = target if target.startswith("morphpose.") else f"morphpose.{target}"
        covered = list(public_names(pkgutil.resolve_name(name))) if kind == "module" else [name]
        operators = {label.split(".")[-1] for each in covered for label in members(each)} & set(OPERATORS)
        assert operators == set(re.findall(r"__\w+__", options)), name
        listed += covered
    assert sorted(listed) == sorted(NAMES)


def test_the_overview_has_every_name_of_the_package_and_no_other():
    named = set(re.findall(r"`mp\.([\w.]+)`", (DOCS / "api.md").read_text("utf-8")))
    assert {name.split(".")[0] for name in named} == set(mp.__all__)
    assert all(pkgutil.resolve_name(f"morphpose.{name}") for name in named)


def test_the_gallery_has_every_picture():
    assert set((DOCS / "images").resolve().iterdir()) <= files_linked_from(DOCS / "gallery.md")


def test_the_site_has_a_page_for_every_notebook():
    notebooks = set((ROOT / "notebooks").resolve().glob("*.ipynb"))
    assert notebooks <= files_linked_from(DOCS / "notebooks" / "index.md")
    for notebook in notebooks:
        assert files_linked_from(DOCS / "notebooks" / f"{notebook.stem}.md") == {notebook}
