"""A snapshot of all that users may rely on, so that any change to it shows in review.

`python -m tests.promises.test_surface` writes the snapshot again.
"""

import dataclasses
import inspect
from pathlib import Path

import pytest

import morphpose as mp
from morphpose._cli.main import COMMANDS, build_parser

SNAPSHOT = Path(__file__).with_name("surface.txt")


def signature(value):
    if not inspect.isfunction(value):
        return " (assignable)" if isinstance(value, property) and value.fset else ""
    parameters = inspect.signature(value).parameters.values()
    shown = [p.replace(annotation=p.empty) for p in parameters if p.name != "self" and p.name[0] != "_"]
    return str(inspect.Signature(shown))


def members(name, kind):
    bases = [base for base in kind.__mro__ if base.__module__.startswith("morphpose")]
    names = {member for base in bases for member in vars(base)}
    names |= {field.name for field in dataclasses.fields(kind)} if dataclasses.is_dataclass(kind) else set()
    for member in sorted(names):
        if member[0] != "_" or member in ("__call__", "__getitem__", "__iter__", "__len__"):
            yield f"{name}.{member}{signature(getattr(kind, member, None))}"


def describe(name, value):
    if inspect.ismodule(value):
        for member in sorted(value.__all__):
            yield from describe(f"{name}.{member}", getattr(value, member))
    elif inspect.isclass(value):
        yield name + signature(value.__init__)
        yield from members(name, value)
    else:
        yield name + signature(value)


def flags():
    for name, parser in build_parser(list(COMMANDS))._subparsers._group_actions[0].choices.items():
        for action in parser._actions:
            words = action.option_strings or [action.dest.upper()]
            yield " ".join(["morphpose", name, *words, *map(str, action.choices or ())])


def results():
    """The members of objects that public functions return, and whose classes have no public name."""
    space = mp.samples.dance()
    checked = mp.check(mp.Model.from_arrays([(0, 0, 0)] * 3, [(0, 1, 2)], targets={"dead": [(0, 0, 0)] * 3}))
    compared = mp.compare(space, ["nearest"])
    yield from members("mp.check()", type(checked))
    yield from members("mp.check().findings[]", type(checked.findings[0]))
    yield from members("mp.compare()", type(compared))
    yield from members("mp.compare().rows[]", type(compared.rows[0]))
    yield from members("mp.widget()", type(mp.widget(space)))
    yield from members("scheme(sites)", type(space.scheme(space.sites)))


def surface():
    return [*describe("mp", mp), *results(), *flags()]


def test_the_public_names_arguments_and_flags_are_those_of_the_snapshot():
    pytest.importorskip("anywidget")
    assert surface() == SNAPSHOT.read_text("utf-8").splitlines()


if __name__ == "__main__":
    SNAPSHOT.write_text("".join(f"{line}\n" for line in surface()), "utf-8")
