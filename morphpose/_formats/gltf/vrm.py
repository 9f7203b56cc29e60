"""What VRM adds to glTF, in its versions 0.x and 1.0: a table of humanoid bones, and expressions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from morphpose._animation.rig import Rig, plain_morph_names
from morphpose._base.messages import listed
from morphpose._base.names import unique_names
from morphpose._core import Field
from morphpose._formats.common.budget import Budget
from morphpose._formats.common.source import Source
from morphpose._formats.gltf.extensions import VRM
from morphpose._formats.gltf.nodes import GltfNodes
from morphpose._formats.gltf.properties import extension_of, name_of, number_of, printable, text_of
from morphpose._geometry.asset import Asset
from morphpose._geometry.driven_targets import InBetween
from morphpose._geometry.parts import Part, Shape
from morphpose.edit._targets import with_added_morphs

Mixture = dict[int, float]  # weights of the rig's morphs

MATERIAL_BINDS = ("materialValues", "materialColorBinds", "textureTransformBinds")
# The weights between which a binary expression is off, turns on, and is on.
BINARY_STOPS = (0.0, 0.5, 0.500001, 1.0)


def humanoid_table(extension: Field, nodes: GltfNodes, rig: Rig) -> dict[str, str]:
    """The node's name for each humanoid bone. Version 0.x has a list of bones, and 1.0 an object."""
    table = extension.get("humanoid", {}).get("humanBones", {})
    if isinstance(table.value, list):
        items = extension["humanoid"].each("humanBones")
        bones = {text_of(item["bone"]): item for item in items if item.get("node", -1).value != -1}
    else:
        bones = {printable(name): table[name] for name in table.of(dict)}
    indices = {bone: nodes.rig_index(item["node"]) for bone, item in bones.items()}
    return {bone: rig.names[index] for bone, index in indices.items() if index >= 0}


def expression_items(extension: Field) -> Iterator[tuple[str, Field]]:
    """The expressions of a VRM 1.0, or of a VRM Animation, with their names."""
    for table in (extension.get("expressions", {}).get(kind, {}) for kind in ("preset", "custom")):
        yield from ((printable(name), table[name]) for name in table.of(dict))


class Avatar:
    def __init__(
        self, root: Field, nodes: GltfNodes, morphs: Mapping[int, Sequence[int]], source: Source
    ) -> None:
        """`morphs` has the rig's morphs for each node with a mesh, by its index in the file."""
        self._vrm1, self._vrm0 = (extension_of(root, name) for name in VRM)
        self._nodes, self._morphs, self._source = nodes, morphs, source

    def added_to(self, asset: Asset) -> Asset:
        asset = replace(asset, front="-z") if self._vrm0 and not self._vrm1 else asset
        # Only a .vrm file gets expressions. As .glb or .gltf, its morphs are just its targets.
        if self._source.path.suffix.lower() != ".vrm" or not (extension := self._vrm1 or self._vrm0):
            return asset
        humanoid = humanoid_table(extension, self._nodes, asset.rest.rig)
        expressions = list(self._expressions())
        if with_materials := [name for name, item, _ in expressions if any(map(item.each, MATERIAL_BINDS))]:
            self._source.warn(
                f"the changes to materials in these expressions were left out: {listed(with_materials)}"
            )
        mixtures = {name: mixture for name, _, mixture in expressions if name and mixture}
        binary = [
            name for name, item, _ in expressions if name in mixtures and item["isBinary"].value is True
        ]
        return _with_thresholds(_with_mixtures(replace(asset, humanoid=humanoid), mixtures), binary)

    def _expressions(self) -> Iterator[tuple[str, Field, Mixture]]:
        if self._vrm1:
            for name, item in expression_items(self._vrm1):
                yield name, item, self._mixture(item.each("morphTargetBinds"))
            return
        for group in self._vrm0.get("blendShapeMaster", {}).each("blendShapeGroups"):
            preset = text_of(group.get("presetName", ""))
            name = name_of(group) if preset in ("", "unknown") else preset
            yield name, group, self._mixture(group.each("binds"))

    def _mixture(self, binds: list[Field]) -> Mixture:
        """An expression's weights.

        Version 1.0 gives a node and a fraction, and 0.x a mesh and a percentage.
        """
        mixture: Mixture = {}
        for bind in binds:
            if self._vrm1:
                nodes, weight = [bind["node"].whole()], number_of(bind, "weight", 1)
            else:
                mesh, weight = bind["mesh"].value, number_of(bind, "weight", 100) / 100
                nodes = [node for node in self._morphs if self._nodes.items[node]["mesh"].value == mesh]
            target = bind["index"].value  # 0.x has −1 for none
            found = [
                morph
                for node in nodes
                for index, morph in enumerate(self._morphs.get(node, ()))
                if index == target
            ]
            if not found:
                self._source.warn(f"{bind.path} names no morph target of the scene, and was left out")
            for morph in found:
                mixture[morph] = mixture.get(morph, 0) + weight
        return mixture


def _with_mixtures(asset: Asset, mixtures: dict[str, Mixture]) -> Asset:
    """Add a morph for each expression, unless it is just the target of the same name at weight 1.

    If an added morph has the name of a target, the target is renamed.
    """
    old = asset.rest.rig
    added = {
        name: mixture
        for name, mixture in mixtures.items()
        if mixture != dict.fromkeys(old.morph_groups.get(name, ()), 1)
    }
    taken = [*added, *old.morph_groups]
    renamed = dict(zip(old.morph_groups, unique_names(taken, "morph")[len(added) :], strict=True))
    rig = Rig(old.names, old.parents, [*(renamed[name] for name in plain_morph_names(old)), *added])
    numbered, budget = dict(enumerate(added.values(), len(old.morph_names))), Budget()
    budget.spend(morph_targets=len(added) * len(asset.parts))
    parts = tuple(_part_with(part, numbered, budget) for part in asset.parts)
    return replace(with_added_morphs(asset, rig), parts=parts, mixed_morphs=tuple(added))


def _with_thresholds(asset: Asset, names: list[str]) -> Asset:
    """Make morphs binary, with two in-betweens each: one of no shape, and one of the whole shape."""
    groups = asset.rest.rig.morph_groups
    in_betweens = tuple(
        InBetween(f"{name}@{state}", morph, BINARY_STOPS, stop)
        for name in dict.fromkeys(names)
        for morph in groups[name]
        for stop, state in ((1, "off"), (2, "on"))
    )
    Budget().spend(morph_targets=len(in_betweens) * len(asset.parts))

    def offsets(part: Part) -> dict[int, Shape]:
        return {
            index: Shape.mixed([(part.shapes[each.morph], (each.stop == 2) - BINARY_STOPS[each.stop])])
            for index, each in enumerate(in_betweens)
            if each.morph in part.shapes
        }

    parts = tuple(replace(part, in_between_shapes=offsets(part)) for part in asset.parts)
    return replace(asset, parts=parts, in_betweens=in_betweens)


def _part_with(part: Part, mixtures: dict[int, Mixture], budget: Budget) -> Part:
    def with_mixed(shapes: dict[int, Shape]) -> dict[int, Shape]:
        mixed = {}
        for morph, mixture in mixtures.items():
            if terms := [(shapes[target], weight) for target, weight in mixture.items() if target in shapes]:
                budget.spend(moved_vertices=sum(len(shape.vertices) for shape, _ in terms))
                mixed[morph] = Shape.mixed(terms)
        return shapes | mixed

    return replace(part, shapes=with_mixed(part.shapes), normal_shapes=with_mixed(part.normal_shapes))
