"""Lists everything that users may rely on. `python -m tests.promises.surface` records what is new.

It refuses to record a change that would break a program written against the record.
"""

import argparse
import dataclasses
import inspect
import json
from pathlib import Path

import morphpose as mp
from morphpose._cli.main import COMMANDS, build_parser
from morphpose.schemes._catalog import NAMES

RECORD = Path(__file__).with_name("surface.json")
OPERATORS = {
    "__bool__",
    "__call__",
    "__contains__",
    "__delitem__",
    "__getitem__",
    "__iter__",
    "__len__",
    "__setitem__",
}


def parameters(function):
    """Such as "path", "*size=(1280, 720)" for one that is keyword-only, "/node" or "**morphs"."""
    marks = ["/", "", "***", "*", "**"]
    try:
        found = inspect.signature(function).parameters.values()
    except ValueError:
        return []
    return [
        f"{marks[each.kind]}{each.name}{'' if each.default is each.empty else f'={each.default!r}'}"
        for each in found
        if each.name != "self" and not each.name.startswith("_")
    ]


def members(kind):
    own = [base for base in kind.__mro__ if base.__module__.startswith("morphpose")]
    names = {name for base in own for name in vars(base)}
    names |= {field.name for field in dataclasses.fields(kind)} if dataclasses.is_dataclass(kind) else set()
    return sorted(name for name in names if not name.startswith("_") or name in OPERATORS)


def describe(name, value):
    if inspect.ismodule(value):
        for member in value.__all__:
            yield from describe(f"{name}.{member}", getattr(value, member))
        return
    yield name, parameters(value) if callable(value) else []
    if inspect.isclass(value):
        yield from (
            (f"{name} is a {base.__name__}", []) for base in value.__mro__[1:] if issubclass(base, Exception)
        )
        yield from describe_members(name, value)


def describe_members(name, kind):
    for member in members(kind):
        value = getattr(kind, member, None)
        yield f"{name}.{member}", parameters(value) if inspect.isfunction(value) else []
        if isinstance(value, property) and value.fset:
            yield f"{name}.{member} can be assigned", []


def options():
    (commands,) = (
        a for a in build_parser(list(COMMANDS))._actions if isinstance(a, argparse._SubParsersAction)
    )
    for name, parser in commands.choices.items():
        for action in parser._actions:
            for flag in action.option_strings or [action.dest.upper()]:
                yield f"morphpose {name} {flag}", []
                yield from ((f"morphpose {name} {flag} {choice}", []) for choice in action.choices or ())


def results():
    """Objects whose classes have no public name, but whose members are public."""
    checked = mp.check(mp.Model.from_arrays([(0, 0, 0)] * 3, [(0, 1, 2)], targets={"dead": [(0, 0, 0)] * 3}))
    space = mp.samples.dance()
    compared = mp.compare(space, ["nearest"])
    objects = {
        "check()": checked,
        "check() finding": checked.findings[0],
        "compare()": compared,
        "compare() row": compared.rows[0],
        "PoseSpace().takes": space.takes,
        "widget()": mp.widget(space),
        **{f"schemes.get({name!r})(sites)": mp.schemes.get(name)(space.sites) for name in NAMES},
    }
    for name, result in objects.items():
        yield from describe_members(f"mp.{name}", type(result))


def current():
    return dict([*describe("mp", mp), *results(), *options()])


def accepts_old_calls(old, new):
    def positional(parameters):
        return [each for each in parameters if not each.startswith("*")]

    added = [each for each in new if each not in old]
    optional = all("=" in each or each.startswith("**") for each in added)
    return set(old) <= set(new) and optional and positional(new)[: len(positional(old))] == positional(old)


def broken(recorded, found):
    """The recorded names that are gone, or that no longer take every call that they did."""
    return [
        name for name in recorded if name not in found or not accepts_old_calls(recorded[name], found[name])
    ]


def record(path, found):
    if lost := broken(json.loads(path.read_text("utf-8")), found):
        raise SystemExit(f"programs rely on these, which are gone or changed: {', '.join(lost)}")
    lines = (f"  {json.dumps(name)}: {json.dumps(found[name])}" for name in sorted(found))
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    record(RECORD, current())
