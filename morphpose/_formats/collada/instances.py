"""Adding the nodes' <instance_geometry> and <instance_controller> elements to the asset, as parts."""

from collections import defaultdict
from dataclasses import dataclass

from morphpose._formats.collada.chains import GEOMETRY_FIRST, Chain, chain_of, unreferenced_morphs
from morphpose._formats.collada.document import ColladaDocument
from morphpose._formats.collada.element import Element
from morphpose._formats.collada.geometry import Geometry, read_geometry
from morphpose._formats.collada.materials import Binding, ColladaMaterials
from morphpose._formats.collada.morphs import MorphReader, Morphs
from morphpose._formats.collada.nodes import ColladaNodes
from morphpose._formats.collada.skins import SkinController
from morphpose._formats.collada.sources import Sources
from morphpose._formats.common.assembly import Assembly
from morphpose._geometry.parts import Part

INSTANCES = {"instance_geometry": GEOMETRY_FIRST, "instance_controller": GEOMETRY_FIRST[::-1]}


@dataclass(eq=False)
class Deformed:
    """A geometry, with the morphs and the skin that its controllers give it."""

    geometry: Geometry
    morphs: Morphs
    skin: SkinController | None

    def __post_init__(self) -> None:
        self.cost = {  # of one instance, for a Budget
            "vertices": len(self.geometry.positions),
            "triangles": self.geometry.face_count,
            "mesh_instances": 1,
            "primitives": len(self.geometry.primitives),
        }
        if self.morphs.names:
            moved = sum(len(shape.vertices) for shape in self.morphs.shapes.values())
            self.cost.update(morph_targets=len(self.morphs.names), moved_vertices=moved)
        if self.skin:
            self.cost.update(bones=len(self.skin.joint_names), skin_weights=len(self.skin.unbound.bones))


class Instances:
    def __init__(
        self, document: ColladaDocument, sources: Sources, nodes: ColladaNodes, assembly: Assembly
    ) -> None:
        self.materials = ColladaMaterials(document)
        # For each <source> of morph weights, the rig's morphs that it drives on each instance.
        self.morph_spans: dict[Element, list[range]] = defaultdict(list)
        self._document = document
        self._sources = sources
        self._nodes = nodes
        self._assembly = assembly
        self._geometries: dict[Element, Geometry] = {}
        self._morph_reader = MorphReader(document, sources, assembly.budget)
        self._unreferenced_morphs = unreferenced_morphs(document)
        self._deformed: dict[Chain, Deformed] = {}
        self._parts: dict[tuple[Deformed, tuple[Binding, ...]], Part] = {}

    def add_all(self) -> None:
        """Add every instance. All are charged to the budget first, so that a huge file fails quickly."""
        shown: dict[Element, list[tuple[Element, Deformed]]] = defaultdict(list)
        for node, copies in self._nodes.copies.items():
            for instance in node.all(*INSTANCES):
                if not self._document.is_external(instance) and (deformed := self._resolve(instance)):
                    self._assembly.budget.spend_on_copies(deformed.cost, len(copies))
                    if deformed.skin:
                        self._assembly.budget.spend(bones=len(instance.all("skeleton")) * len(copies))
                    shown[node].append((instance, deformed))
        meshes = {
            instance: self._mesh(instance, deformed)
            for pairs in shown.values()
            for instance, deformed in pairs
        }
        for index, node in enumerate(self._nodes.elements):
            for instance, deformed in shown.get(node, ()):
                if len(deformed.geometry.positions):
                    self._add(meshes[instance], instance, deformed, index)
        self._note_unused()

    def _resolve(self, instance: Element) -> Deformed | None:
        chain = chain_of(instance.get("url"), INSTANCES[instance.tag], self._document)
        if chain is None:
            return None
        if chain.geometry in self._unreferenced_morphs and not chain.links("morph"):
            chain = Chain(chain.geometry, (self._unreferenced_morphs[chain.geometry], *chain.controllers))
        if chain not in self._deformed:
            if chain.geometry not in self._geometries:
                self._geometries[chain.geometry] = read_geometry(chain.geometry, self._document)
            geometry, skins = self._geometries[chain.geometry], chain.links("skin")
            skin = (
                SkinController(skins[0], len(geometry.positions), self._sources, self._document)
                if skins
                else None
            )
            if skin:
                self._assembly.check_weights(skin.unbound, chain.geometry.name)
            if skins[1:]:
                self._document.warn(
                    f"{chain.geometry.label} has a skin on a skin; the outer one was left out"
                )
            self._deformed[chain] = Deformed(geometry, self._morph_reader.read(chain), skin)
        return self._deformed[chain]

    def _mesh(self, instance: Element, deformed: Deformed) -> Part:
        bound = {item.get("symbol"): item for item in instance.below("instance_material")}
        bind, primitives = self.materials.bind, deformed.geometry.primitives
        bindings = [
            bind(primitive.symbol, bound.get(primitive.symbol), primitive.colors is not None)
            for primitive in primitives
        ]
        key = deformed, tuple(bindings)
        if (part := self._parts.get(key)) is None:
            for primitive, binding in zip(primitives, bindings, strict=True):
                if not primitive.uvs and (material := self.materials.used[binding.material]).textures:
                    self._document.warn(f"material {material.name!r} has a texture, but no UVs to place it")
            part = self._parts[key] = deformed.geometry.part(bindings, deformed.morphs.shapes)
        return part

    def _add(self, mesh: Part, instance: Element, deformed: Deformed, node: int) -> None:
        names = deformed.morphs.names
        morphs = self._assembly.add_morphs(names, deformed.morphs.weights) if names else range(0)
        for source, span in deformed.morphs.spans.items():
            self.morph_spans[source].append(morphs[span])
        skin = deformed.skin.bind(instance, node, self._nodes, self._document) if deformed.skin else None
        self._assembly.add_part(mesh, node, morphs, skin)

    def _note_unused(self) -> None:
        used = self._morph_reader.used.union(
            *((chain.geometry, *chain.controllers) for chain in self._deformed)
        )
        for library, tag in (("geometries", "geometry"), ("controllers", "controller")):
            for item in self._document.library(library, tag):
                if item not in used:
                    self._document.skipped.add(f"{library} that the scene doesn't show", item.name)
