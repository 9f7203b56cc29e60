"""The names and the hierarchy that a model's poses share."""

from collections.abc import Collection, Container, Iterable, Mapping
from types import MappingProxyType

import numpy as np
from numpy.typing import ArrayLike

from morphpose import _core
from morphpose._base.arrays import I32, check_shape, frozen
from morphpose._base.errors import check_limit
from morphpose._base.messages import counted, listed, unknown
from morphpose._base.names import index_of, unique_names


class Rig:
    """Named nodes in a hierarchy, and named morphs.

    A rig is immutable, and equal rigs can share poses.

    Parameters
    ----------
    names : iterable of str
        One for each of the J nodes. A repeated name gets a suffix ("arm", "arm.1"). A missing one is made
        from its index ("node.3").
    parents : array_like (J,)
        The index of each node's parent, or -1 for a root. Parents must come before their children.
    morph_names : iterable of str
        One for each of the M morphs. They are made unique in the same way, and those that were given one name
        form a group, which `Pose.morph` sets together.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.Rig(["hips", "leg", "leg"], [-1, 0, 0]).names
    ('hips', 'leg', 'leg.1')
    >>> dict(mp.Rig(["head"], [-1], ["jaw", "blink", "jaw"]).morph_groups)
    {'jaw': (0, 2), 'blink': (1,)}
    """

    __slots__ = ("_morph_groups", "_morph_names", "_morphs", "_names", "_nodes", "_parents")

    def __init__(
        self, names: Iterable[str | None], parents: ArrayLike, morph_names: Iterable[str | None] = ()
    ) -> None:
        if isinstance(names, str) or isinstance(morph_names, str):
            raise TypeError("names must be a list of strings, not one string")
        given = list(names)
        check_limit(len(given), _core.MAX_NODES, "nodes")
        self._names = unique_names(given, "node")
        plain = list(morph_names)
        self._morph_names = unique_names(plain, "morph")
        groups: dict[str, list[int]] = {}
        for index, name in enumerate(plain):
            groups.setdefault(str(name or self._morph_names[index]), []).append(index)
        self._morph_groups = {name: tuple(members) for name, members in groups.items()}
        self._nodes = {name: index for index, name in enumerate(self._names)}
        self._morphs = {name: index for index, name in enumerate(self._morph_names)}
        links = np.asarray(parents)
        check_shape(links, "parents", len(given))
        if links.size and links.dtype.kind not in "iu":
            raise TypeError(f"parents must hold integers, not {links.dtype.name}")
        misplaced = (links < -1) | (links >= np.arange(len(links)))
        if misplaced.any():
            node = misplaced.argmax()
            raise ValueError(
                f"the parent of {self._names[node]!r} must be -1 or an earlier node, not {links[node]}"
            )
        self._parents = frozen(links.astype(np.int32))

    @property
    def names(self) -> tuple[str, ...]:
        """The name of each node; a tuple of J strings."""
        return self._names

    @property
    def parents(self) -> I32:
        """The index of each node's parent, or -1; int32 of shape (J,)."""
        return self._parents

    @property
    def morph_names(self) -> tuple[str, ...]:
        """The name of each morph; a tuple of M strings."""
        return self._morph_names

    @property
    def morph_groups(self) -> Mapping[str, tuple[int, ...]]:
        """The indices of the morphs that share each plain name, as those of a face and its teeth do."""
        return MappingProxyType(self._morph_groups)

    def index(self, node: str | int) -> int:
        """Find a node's index.

        Parameters
        ----------
        node : str or int
            A name or an index.

        Returns
        -------
        int
            Its row in a pose's arrays.

        Raises
        ------
        KeyError
            If the name is unknown. The message suggests the closest.

        Examples
        --------
        >>> import morphpose as mp
        >>> mp.Rig(["hips", "leg"], [-1, 0]).index("leg")
        1
        """
        return index_of(node, self._nodes, "node")

    def morph_index(self, morph: str | int) -> int:
        """Find a morph's index.

        Parameters
        ----------
        morph : str or int
            A name or an index. A name that several meshes share gives the first of them.

        Returns
        -------
        int
            Its index in `Pose.morphs`.

        Raises
        ------
        KeyError
            If the name is unknown. The message suggests the closest.

        Examples
        --------
        >>> import morphpose as mp
        >>> mp.Rig(["head"], [-1], ["jaw", "blink"]).morph_index("blink")
        1
        """
        return index_of(morph, self._morphs, "morph")

    def __eq__(self, other: object) -> bool:
        """Morph groups aren't compared: they affect lookups by name, not the meaning of a pose's arrays."""
        if not isinstance(other, Rig):
            return NotImplemented
        return self is other or (
            (self._names, self._morph_names) == (other._names, other._morph_names)
            and np.array_equal(self._parents, other._parents)
        )

    def __hash__(self) -> int:
        return hash((self._names, self._morph_names))

    def __reduce__(self) -> tuple[object, ...]:
        return Rig, (self._names, self._parents, plain_morph_names(self))

    def __repr__(self) -> str:
        nodes = f"{counted(len(self._names), 'node')}: {listed(self._names, 6)}"
        morphs = f"; {counted(len(self._morph_names), 'morph')}: {listed(self._morph_names, 6)}"
        return f"<Rig of {nodes}{morphs if self._morph_names else ''}>"


def plain_morph_names(rig: Rig) -> list[str]:
    """The name of each morph's group. A rig that is made from these has the same morphs and groups."""
    groups = {morph: name for name, members in rig.morph_groups.items() for morph in members}
    return [groups[morph] for morph in range(len(groups))]


def with_morphs(rig: Rig, names: Iterable[str]) -> Rig:
    """The rig with more morphs, after its own. A name that it already has is an error."""
    added = list(names)
    if taken := [name for name in added if name in rig.morph_names]:
        raise ValueError(f"the model already has a morph named {taken[0]!r}; give the new one another name")
    larger = Rig(rig.names, rig.parents, [*plain_morph_names(rig), *added])
    larger._names = rig.names  # the very same tuple, by which `adopt` knows that the skeleton is the same
    return larger


def roots_of(rig: Rig) -> list[int]:
    """The root of each node's tree."""
    roots: list[int] = []
    for node, parent in enumerate(rig.parents.tolist()):
        roots.append(node if parent < 0 else roots[parent])
    return roots


def ancestry(rig: Rig, node: int) -> list[int]:
    """The node, its parent, and so on to its root."""
    chain = [node]
    while (parent := int(rig.parents[chain[-1]])) >= 0:
        chain.append(parent)
    return chain


def with_ancestors(rig: Rig, nodes: Iterable[int]) -> set[int]:
    """The nodes and all their ancestors. Each is visited once, however long the chains that share it."""
    found: set[int] = set()
    for node in nodes:
        while node >= 0 and node not in found:
            found.add(node)
            node = rig.parents.item(node)
    return found


def nearest_above(rig: Rig, nodes: Container[int]) -> list[int | None]:
    """For each node of the rig, the nearest of its ancestors that is among `nodes`; None if there is none."""
    nearest: list[int | None] = []
    for parent in rig.parents.tolist():
        nearest.append(None if parent < 0 else parent if parent in nodes else nearest[parent])
    return nearest


def topmost(rig: Rig, nodes: Collection[int]) -> dict[int, int]:
    """For each of `nodes`, the highest of them that it is below, or else itself."""
    nearest, tops = nearest_above(rig, nodes), dict[int, int]()
    for node in sorted(nodes):
        tops[node] = node if (above := nearest[node]) is None else tops[above]
    return tops


def common_ancestor(rig: Rig, nodes: Iterable[int]) -> int | None:
    """The lowest node that is, or is above, each of `nodes`; None if they are in different trees."""
    return max(set.intersection(*(set(ancestry(rig, node)) for node in nodes)), default=None)


def with_descendants(rig: Rig, nodes: Iterable[int]) -> list[int]:
    """The nodes and all their descendants, in the rig's order."""
    found = set(nodes)
    for node, parent in enumerate(rig.parents.tolist()):
        if parent in found:
            found.add(node)
    return sorted(found)


def children_of(rig: Rig) -> list[list[int]]:
    """The children of each node. An extra last entry lists the roots, so that -1 indexes them."""
    children: list[list[int]] = [[] for _ in range(len(rig.names) + 1)]
    for node, parent in enumerate(rig.parents.tolist()):
        children[parent].append(node)
    return children


Nodes = str | int | Iterable[str | int]


def one_or_more(names: Nodes) -> list[str | int]:
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def nodes_and_morphs(rig: Rig, names: Nodes) -> tuple[I32, I32]:
    """The indices of the named nodes and their descendants, and of the named morphs. An index is a node's."""
    nodes, morphs = [], list[int]()
    for name in one_or_more(names):
        is_morph = isinstance(name, str) and name in rig.morph_names
        if isinstance(name, str) and not is_morph and name not in rig.names:
            raise KeyError(unknown("node or morph", name, (*rig.names, *rig.morph_names)))
        morphs += rig.morph_groups.get(str(name), [rig.morph_index(name)]) if is_morph else []
        nodes += [rig.index(name)] if not is_morph or name in rig.names else []
    return np.array(with_descendants(rig, nodes), np.int32), np.array(morphs, np.int32)


def sizes_of(rig: Rig) -> tuple[int, int]:
    """The numbers of joints and morphs, with which several of the runtime's tables start."""
    return len(rig.names), len(rig.morph_names)
