"""Finding the limbs and the spine of a humanoid, from the names that programs give its bones."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from morphpose._animation.rig import Rig, ancestry
from morphpose._base.arrays import unit
from morphpose._geometry.camera import UPRIGHT
from morphpose._geometry.model import Model
from morphpose.motion._limbs import head_by_shape, limbs_by_shape
from morphpose.motion._names import Label, without_namespace, without_shared_prefix

Bone = tuple[str, str]  # a side, or "", and a kind

SIDES = ("left", "right")
FINGERS = ("thumb", "index", "middle", "ring", "little")
ARM, LEG = ("upper arm", "forearm", "hand"), ("thigh", "shin", "foot")

# What each kind is called, best first. A node takes one kind, in this order: so "shoulder" is a collar bone
# beside an "arm", and an upper arm beside a "collar".
WORDS = {
    "upper arm": "upperarm uparm armupper humerus shldr shldrbend bicep arm shoulder",
    "forearm": "forearm lowerarm loarm lowarm armlower radius forearmbend elbow",
    "hand": "wrist hand",
    "collar": "clavicle collar collarbone shoulder",
    "thigh": "upperleg upleg legupper thigh thighbend femur hip leg",
    "shin": "lowerleg loleg lowleg leglower calf shin tibia knee leg",
    "foot": "ankle foot",
    "toes": "toebase toes toe ball foot footthumb",
}
CENTRAL_WORDS = {"hips": "hips pelvis hip", "neck": "neck necklower", "head": "head"}
FINGER_WORDS = {"pinky": "little", "pinkie": "little", "mid": "middle", **{name: name for name in FINGERS}}
# Words that say whose bone it is, or what sort, and not which.
NOISE = re.compile(r"\d+|bip|def|org|j|b|c|bn|bone|jnt|joint|bind|base|cc|f|m")
VRM_KINDS = {
    "upperarm": "upper arm",
    "lowerarm": "forearm",
    "shoulder": "collar",
    "upperleg": "thigh",
    "lowerleg": "shin",
}


@dataclass(frozen=True)
class Humanoid:
    bones: Mapping[Bone, int]
    stand_ins: Collection[Bone]  # nodes that only show where a limb ends
    torso: Sequence[int]  # from the node that carries the body, to the head if there is one

    def limb(self, side: str, kinds: Sequence[str]) -> list[int]:
        return [self.bones[side, kind] for kind in kinds if (side, kind) in self.bones]

    def finger(self, side: str, name: str) -> list[int]:
        return self.limb(side, [f"{name} {joint}" for joint in range(3)])


def named_bones(model: Model) -> dict[Bone, int]:
    """The bones that can be told by their names, or by the table of a VRM."""
    table = {Label.of(bone): model.rig.index(node) for bone, node in model._asset.humanoid.items()}
    names = _Names(model)
    bones = {
        (label.side, kind): node
        for label, node in table.items()
        if (kind := VRM_KINDS.get(label.text, label.text)) in (*WORDS, *CENTRAL_WORDS)
    }
    for sides, kinds in ((SIDES, WORDS), (("",), CENTRAL_WORDS)):
        for side, (kind, words) in ((side, entry) for side in sides for entry in kinds.items()):
            if (side, kind) not in bones and (
                node := names.best(side, words.split(), set(bones.values()))
            ) is not None:
                bones[side, kind] = node
    for side in SIDES if lacking(bones) else ():
        limbs = limbs_by_shape(model, names.labels, side, bones.get((side, "upper arm")))
        bones |= {(side, kind): node for kind, node in limbs}
    ends = dict(_ends_of_the_spine(model, names, bones))
    if (
        ("", "hips") in ends
        and ("", "head") in bones
        and ends["", "hips"] not in ancestry(model.rig, bones["", "head"])
    ):
        bones = {bone: node for bone, node in bones.items() if bone[0]}  # those were an animator's controls
    bones = ends | bones
    for side in SIDES:
        if (side, "hand") in bones:
            bones |= dict(names.fingers(side, bones[side, "hand"]))
    return bones


def _ends_of_the_spine(
    model: Model, names: "_Names", bones: Mapping[Bone, int]
) -> Iterator[tuple[Bone, int]]:
    """Guesses at the hips and the head. Rigify calls all from one to the other "spine", with a number."""
    spine = names.all("", "spine")
    line = max((ancestry(model.rig, node) for node in spine), key=len, default=[])
    if len(chain := [node for node in line if node in spine]) > 1:
        yield from ((("", "hips"), chain[-1]), (("", "head"), chain[0]))
    elif ("", "head") not in bones and not lacking(bones):
        chest = _common_ancestor(model.rig, [bones[side, "upper arm"] for side in SIDES])
        if chest is not None and (head := head_by_shape(model, names.labels, chest)) != chest:
            yield ("", "head"), head


def stands_upright(model: Model, bones: Mapping[Bone, int]) -> bool:
    """Whether it has the limbs of a humanoid, with its shoulders over its hips as an animal's aren't."""
    if lacking(bones):
        return False
    places = model.positions()
    arms, thighs, shins = (
        places[[bones[side, kind] for side in SIDES]].sum(axis=0) for kind in (ARM[0], *LEG[:2])
    )
    is_level = abs(unit(arms - thighs) @ UPRIGHT[model.up][1]) < 0.5
    return not (is_level and unit(thighs - shins) @ UPRIGHT[model.up][1] > 0.5)


def skinning_nodes(model: Model) -> set[int]:
    """Those that move a vertex of a skin."""
    skins = [part.skin for part in model._asset.parts if part.skin]
    return {node for skin in skins for node in skin.nodes[np.unique(skin.bones)].tolist() if node >= 0}


def lacking(bones: Mapping[Bone, int]) -> list[str]:
    """The bones without which a skeleton is no humanoid."""
    needed = ((side, kind) for kind in (*ARM[:2], *LEG[:2]) for side in SIDES)
    return [f"{side} {kind}" for side, kind in needed if (side, kind) not in bones]


def humanoid_of(model: Model, named: Mapping[Bone, int]) -> Humanoid:
    """Fill in, from the hierarchy, what the names don't give."""
    rig, places, bones = model.rig, model.positions(), dict(named)
    for side, limb in ((side, limb) for side in SIDES for limb in (ARM, LEG, (*LEG[1:], "toes"))):
        above = bones.get((side, limb[1]))
        children = np.flatnonzero(rig.parents == above).tolist()
        children = [child for child in children if model._asset.is_joint[child]] or children
        if children and (side, limb[2]) not in bones:
            bones[side, limb[2]] = max(
                children, key=lambda child: np.linalg.norm(places[child] - places[above])
            )
    thighs, arms = ([bones[side, limb[0]] for side in SIDES] for limb in (LEG, ARM))
    thigh_length = np.linalg.norm(places[thighs[0]] - places[bones["left", "shin"]])
    hips = bones.get(("", "hips"), _common_ancestor(rig, thighs))
    if hips is None:
        raise ValueError(
            "a humanoid's legs must hang from one node, or it must have one named hips or pelvis"
        )
    # A Biped's legs hang from its spine. Its pelvis, and what carries that, are meshes just above.
    holders = {part.node for part in model._asset.parts if not part.skin}
    while (parent := int(rig.parents[hips])) in holders and np.linalg.norm(
        places[parent] - places[hips]
    ) < thigh_length / 2:
        hips = parent
    bones["", "hips"] = hips
    top = bones.get(("", "head"), bones.get(("", "neck"), _common_ancestor(rig, arms)))
    top = hips if top is None else top
    root = _common_ancestor(rig, [hips, top])
    # Legs may hang from a node above the hips. One that is down on the floor is no part of the body.
    whole = _common_ancestor(rig, [hips, top, *thighs])
    if whole is not None and np.linalg.norm(places[whole] - places[hips]) < thigh_length:
        root = whole
    line = ancestry(rig, top)
    stand_ins = {bone for bone in bones if bone[0] and bone not in named}
    return Humanoid(bones, stand_ins, line[: line.index(root) + 1][::-1] if root in line else [hips, top])


def _common_ancestor(rig: Rig, nodes: Sequence[int]) -> int | None:
    return max(set.intersection(*(set(ancestry(rig, node)) for node in nodes)), default=None)


class _Names:
    """A rig's nodes by what their names say. Rigify has several of each, so those of a skin come first."""

    def __init__(self, model: Model) -> None:
        asset, self._rig = model._asset, model.rig
        self._skinning = skinning_nodes(model)
        self._is_joint = asset.is_joint
        plain = [without_namespace(name) for name in model.rig.names]
        self.labels = [Label.of(name) for name in plain]
        # A skinned mesh is often named for the bone that moves it. MakeHuman marks its spacers with "__".
        holders = {part.node for part in asset.parts if part.skin} - {*self._skinning, *self._rig.parents}
        self._bones = [node for node, name in enumerate(plain) if node not in holders and name[:2] != "__"]
        self._nodes: dict[tuple[str, str], list[int]] = {}
        bare = without_shared_prefix(plain)
        for node in sorted(
            self._bones, key=lambda node: (node not in self._skinning, not self._is_joint[node])
        ):
            for label in dict.fromkeys([self.labels[node], Label.of(bare[node])]):
                words = (word for word in label.words if not NOISE.fullmatch(word))
                self._nodes.setdefault((label.side, "".join(words)), []).append(node)

    def all(self, side: str, word: str) -> list[int]:
        found = self._nodes.get((side, word), [])
        return [node for node in found if node in self._skinning] or found

    def best(self, side: str, words: Sequence[str], taken: set[int]) -> int | None:
        """A word whose node is `taken` is used up, so that the bone's twin or its mesh isn't taken next."""
        lists = (self._nodes.get((side, word), []) for word in words)
        found = [node for nodes in lists if taken.isdisjoint(nodes) for node in nodes]
        return next((node for node in found if self._is_joint[node]), next(iter(found), None))

    def fingers(self, side: str, hand: int) -> Iterator[tuple[Bone, int]]:
        chains: dict[str, list[int]] = {}
        for node in self._bones:
            finger = _finger_of(self.labels[node])
            if finger and hand in ancestry(self._rig, node):
                chains.setdefault(finger, []).append(node)
        for finger, nodes in chains.items():
            chain = [node for node in nodes if node in self._skinning] or nodes
            yield from (((side, f"{finger} {joint}"), node) for joint, node in enumerate(chain[:3]))


def _finger_of(label: Label) -> str | None:
    """A Biped numbers its fingers from the thumb: Finger0, Finger01, Finger02, Finger1 and so on."""
    words = label.words
    if "end" in words or "nub" in words or ("metacarpal" in words and "thumb" not in words):
        return None
    named = next((FINGER_WORDS[word] for word in words if word in FINGER_WORDS), None)
    numbered = re.search(r"finger([0-4])", label.text)
    return named or (FINGERS[int(numbered[1])] if numbered else None)
