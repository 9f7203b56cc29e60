"""A layer is a folder, and imports only from those before it in docs/developers/architecture.md."""

import ast
import re
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "morphpose"
EXTENSIONS = {"_core", "_gl"}


@pytest.fixture(scope="module")
def modules():
    """The syntax tree of each module by its name, except for `morphpose/__init__.py`."""
    return {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
            path.read_bytes()
        )
        for path in PACKAGE.rglob("*.py")
        if path not in (PACKAGE / "__init__.py", PACKAGE / "__main__.py")
    }


@pytest.fixture(scope="module")
def layers():
    page = (ROOT / "docs/developers/architecture.md").read_text("utf-8")
    table = page.split("| Layer |")[1].split("\n\n")[0]
    return re.findall(r"^\| `(\w+)", table, re.MULTILINE)


def imported(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, "a relative import would escape these tests"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@pytest.fixture(scope="module")
def imports(modules):
    """The modules of the package that each one imports."""
    return {
        module: {name if name in modules else name.rpartition(".")[0] for name in imported(tree)}
        & modules.keys()
        for module, tree in modules.items()
    }


def test_the_layers_are_the_folders_and_the_public_modules(modules, layers):
    assert sorted(layers) == sorted({name.split(".")[1] for name in modules})
    assert {path.stem for path in PACKAGE.glob("_[!_]*.*")} <= EXTENSIONS | {
        f"{name}.abi3" for name in EXTENSIONS
    }


def test_no_folder_of_the_source_has_more_than_30_files():
    sources = [*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.js"), *(ROOT / "csrc").rglob("*.[ch]")]
    assert max(Counter(path.parent for path in sources).values()) <= 30


def test_no_module_imports_from_a_later_layer(imports, layers):
    def layer_of(module):
        return layers.index(module.split(".")[1])

    assert [
        (module, other)
        for module in imports
        for other in imports[module]
        if layer_of(other) > layer_of(module)
    ] == []


def test_no_script_imports_from_a_later_layer(layers):
    def layer_of(path):
        return layers.index(path.resolve().relative_to(PACKAGE.resolve()).parts[0])

    pairs = [
        (script, script.parent / other)
        for script in PACKAGE.rglob("*.js")
        for other in re.findall(r'from "(\.[^"]+)"', script.read_text("utf-8"))
    ]
    assert pairs
    assert [(script, other) for script, other in pairs if layer_of(other) > layer_of(script)] == []


def test_no_imports_form_a_circle(imports):
    assert set(TopologicalSorter(imports).static_order()) == set(imports)


def test_the_main_classes_import_nothing_that_is_slow_and_seldom_needed():
    script = "import sys; from morphpose import Model, PoseSpace, Take; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "morphpose._spaces.space" in loaded
    assert not loaded & {"scipy", "PIL", "logging", "morphpose._body", "morphpose.motion"}
