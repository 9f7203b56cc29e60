"""Resolving the objects' parents. ASE gives them by name, and names may repeat, dangle or form a cycle."""

from typing import NoReturn

from morphpose._base.errors import FormatError
from morphpose._base.messages import listed
from morphpose._formats.common.hierarchy import parents_first
from morphpose._formats.common.source import Source


def parents_by_name(names: list[str], parent_names: list[str], source: Source) -> list[int]:
    """Each object's parent, or -1: the latest earlier object of that name, or else the first later one."""
    indices_by_name: dict[str, list[int]] = {}
    for index, name in enumerate(names):
        indices_by_name.setdefault(name, []).append(index)
    latest: dict[str, int] = {}
    parents = []
    for index, (name, wanted) in enumerate(zip(names, parent_names, strict=True)):
        later = indices_by_name.get(wanted, [-1])
        parent = latest.get(wanted, later[1] if later[0] == index and len(later) > 1 else later[0])
        parents.append(parent if wanted else -1)
        latest[name] = index
    if missing := dict.fromkeys(name for name in parent_names if name and name not in indices_by_name):
        source.warn(f"some parents are not in the file, so their children became roots: {listed(missing)}")
    return parents


def rig_order(parents: list[int], names: list[str], lines: list[int]) -> list[int]:
    """The objects' indices in file order, except that each parent is moved ahead of its children."""

    def fail(cycle: list[int]) -> NoReturn:
        members = listed([names[node] for node in cycle])
        raise FormatError(f"*NODE_PARENT makes a cycle of {members}", line=lines[cycle[0]])

    return parents_first(range(len(parents)), parents, fail)
