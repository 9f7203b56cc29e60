"""Lists everything that users may rely on. `python -m tests.promises.surface` records what is new."""

import argparse
import dataclasses
import inspect
import json
from pathlib import Path

import morphpose as mp
from morphpose._cli.main import COMMANDS, build_parser

RECORD = Path(__file__).with_name("surface.json")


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
    operators = {"__call__", "__getitem__", "__iter__", "__len__"}
    return sorted(name for name in names if not name.startswith("_") or name in operators)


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
    compared = mp.compare(mp.samples.dance(), ["nearest"])
    for name, result in [
        ("check()", checked),
        ("check() finding", checked.findings[0]),
        ("compare()", compared),
    ]:
        yield from describe_members(f"mp.{name}", type(result))


def current():
    return dict([*describe("mp", mp), *results(), *options()])


if __name__ == "__main__":
    everything = current() | (json.loads(RECORD.read_text()) if RECORD.exists() else {})
    lines = (f"  {json.dumps(name)}: {json.dumps(everything[name])}" for name in sorted(everything))
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
