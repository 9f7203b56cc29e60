"""Imports point one way: down the table of layers in docs/architecture.md, and never in a circle."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def imports_by_module():
    """What each module of the package imports from it."""
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (ROOT / "morphpose").rglob("*.py")
    }
    del paths["morphpose"], paths["morphpose.__main__"]
    homes = {
        module: {name if name in paths else name.rpartition(".")[0] for name in imported(path)}
        for module, path in paths.items()
    }
    return {module: homes[module] & paths.keys() for module in paths}


def test_no_module_imports_from_a_layer_above():
    table = (ROOT / "docs/architecture.md").read_text("utf-8").split("| Layer |")[1].split("\n\n")[0]
    depths = {
        name: depth for depth, row in enumerate(table.splitlines()) for name in re.findall(r"`(\w+)`", row)
    }
    upward = [
        (module, other)
        for module, others in imports_by_module().items()
        for other in others
        if depths[other.split(".")[1]] < depths[module.split(".")[1]]
    ]
    assert upward == []


def test_no_imports_form_a_circle():
    imports = imports_by_module()
    assert set(TopologicalSorter(imports).static_order()) == set(imports)
