"""The manual's examples run, its links lead somewhere, and its reference covers every public name."""

import inspect
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest
from numpydoc.validate import validate

import morphpose as mp

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
# Users get these from public functions, and never import them.
RETURNED = [
    "morphpose._analysis.diff.report.DiffReport",
    "morphpose._analysis.checks.report.CheckReport",
    "morphpose._analysis.comparison.report.CompareReport",
    "morphpose._analysis.experiments.results.Results",
    "morphpose._analysis.comparison.report.Row",
    "morphpose._analysis.checks.findings.Finding",
    "morphpose._web.notebook.Widget",
]
# numpydoc's codes for a summary of one line, the parameters and the result.
DOCSTRING_CHECKS = {"GL08", "SS01", "SS03", "SS06", "PR01", "PR02", "PR07", "RT01", "RT03"}
HAVE_PRIVATE_ARGUMENTS = ("morphpose.Model", "morphpose.Camera")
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
    attributes = vars(value) if inspect.isclass(value) else {}
    return {
        f"{name}.{key}": getattr(value, key)
        for key, member in attributes.items()
        if (key in OPERATORS or not key.startswith("_"))
        and (isinstance(member, property | staticmethod | classmethod) or inspect.isfunction(member))
    }


NAMES = [*public_names(mp), *RETURNED]


@pytest.mark.slow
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
def test_a_docstring_has_a_summary_every_parameter_the_result_and_an_example(name):
    for label in [name, *members(name)]:
        wanted = DOCSTRING_CHECKS | ({"EX01"} if label == name else set())
        wanted -= {"PR01"} if label in (*RETURNED, *HAVE_PRIVATE_ARGUMENTS) else set()
        assert [message for code, message in validate(label)["errors"] if code in wanted] == [], label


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


def test_the_users_pages_have_at_most_25000_words():
    pages = [page for page in DOCS.rglob("*.md") if page.parent.name != "developers"]
    assert sum(len(page.read_text("utf-8").split()) for page in pages) <= 25_000


def test_the_gallery_has_every_picture():
    assert set((DOCS / "images").resolve().iterdir()) <= files_linked_from(DOCS / "gallery.md")


def test_the_site_has_a_page_for_every_notebook():
    notebooks = set((ROOT / "notebooks").resolve().glob("*.ipynb"))
    assert notebooks <= files_linked_from(DOCS / "notebooks" / "index.md")
    for notebook in notebooks:
        assert files_linked_from(DOCS / "notebooks" / f"{notebook.stem}.md") == {notebook}
