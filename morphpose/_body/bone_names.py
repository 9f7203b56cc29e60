"""Recognising a figure's bones by the names that programs give them."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from morphpose._animation.rig import ancestry, children_of, common_ancestor
from morphpose._body.humanoid import ARM, FINGERS, LEG, SIDES, Bone, Bones
from morphpose._body.limb_shapes import head_by_shape, limbs_by_shape
from morphpose._body.names import Label, without_namespace, without_shared_prefix
from morphpose._geometry.asset import Asset

# The words for each kind of bone, best first. Kinds are assigned in this order, and a node takes only one.
# So "shoulder" is a collar bone beside an "arm", and an upper arm beside a "collar".
WORDS = {
    "upper arm": "upperarm uparm armupper humerus shldr shldrbend arm bicep shoulder",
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
# Words that give a bone's number, owner or role in the rig, and not which bone it is.
NOISE = re.compile(r"\d+|bip|def|org|j|b|c|d|bn|bone|jnt|joint|bind|base|cc|f|m")
VRM_KINDS = {
    "upperarm": "upper arm",
    "lowerarm": "forearm",
    "shoulder": "collar",
    "upperleg": "thigh",
    "lowerleg": "shin",
}
USUAL_ARM_RATIO = 1.1  # of an upper arm's length to a forearm's


def named_bones(asset: Asset) -> Bones:
    """The bones that can be recognised by their names, or from the table of a VRM."""
    rig, names = asset.rest.rig, _NameIndex(asset)
    table = {Label.of(bone): rig.index(node) for bone, node in asset.humanoid.items()}
    bones = {
        (label.side, kind): node
        for label, node in table.items()
        if (kind := VRM_KINDS.get(label.text, label.text)) in (*WORDS, *CENTRAL_WORDS)
    }
    for sides, kinds in ((SIDES, WORDS), (("",), CENTRAL_WORDS)):
        for side, (kind, words) in ((side, entry) for side in sides for entry in kinds.items()):
            node = names.best(side, words.split(), set(bones.values()))
            if (side, kind) not in bones and node is not None:
                bones[side, kind] = node
    for side in () if table else SIDES:
        _skip_twist_bones(asset, names, side, bones)
    for side in SIDES if missing_bones(asset, bones) else ():
        limbs = limbs_by_shape(asset, names.labels, side, bones.get((side, "upper arm")))
        bones |= {(side, kind): node for kind, node in limbs}
    ends = dict(_ends_of_the_spine(asset, names, bones))
    if (
        ("", "hips") in ends
        and ("", "head") in bones
        and ends["", "hips"] not in ancestry(rig, bones["", "head"])
    ):
        bones = {bone: node for bone, node in bones.items() if bone[0]}  # the central ones were controls
    bones = ends | bones
    for side in SIDES:
        if (side, "hand") in bones:
            bones |= dict(names.fingers(side, bones[side, "hand"]))
    return bones


def eye_of(asset: Asset, side: str) -> int | None:
    """The node that turns an eye. It isn't among `named_bones`, as retargeting doesn't need it."""
    listed = asset.humanoid.get(f"{side}Eye")
    words = ("eye", "faceeye", "adjfaceeye", "eyeball")
    return asset.rest.rig.index(listed) if listed else _NameIndex(asset).best(side, words, set())


def missing_bones(asset: Asset, bones: Bones) -> list[str]:
    """The bones that a skeleton lacks to be a humanoid. A limb of one piece needs no knee or elbow."""
    children, is_joint = children_of(asset.rest.rig), asset.is_joint
    missing = []
    for side, (top, hinge, end) in ((side, limb) for limb in (ARM, LEG) for side in SIDES):
        if (side, top) not in bones:
            missing.append(f"{side} {top}")
        elif (side, hinge) not in bones and any(
            is_joint[child] and children[child] and child != bones.get((side, end))
            for child in children[bones[side, top]]
        ):
            missing.append(f"{side} {hinge}")
    return missing


def _skip_twist_bones(asset: Asset, names: "_NameIndex", side: str, bones: Bones) -> None:
    """Move each limb bone up to the joint that bends, as in shoulder > bicep > elbow > forearm > wrist."""
    rig = asset.rest.rig
    for top, hinge, _ in (ARM, LEG):
        if (side, top) in bones and (side, hinge) in bones:
            between = set(ancestry(rig, bones[side, hinge])) - set(ancestry(rig, bones[side, top]))
            bones[side, hinge] = min(between & names.among(side, WORDS[hinge]), default=bones[side, hinge])
    if all((side, kind) in bones for kind in ARM):
        arm, elbow, wrist = (bones[side, kind] for kind in ARM)
        above = set(ancestry(rig, arm)[1:]) & names.among(side, "shoulder")
        if above and arm in names.among(side, "arm bicep"):
            # A shoulder is a collar bone or the arm's top, whichever gives an arm of usual proportions.
            positions = asset.positions(asset.rest)
            lengths = np.linalg.norm(positions[[arm, max(above), wrist]] - positions[elbow], axis=1)
            is_short = lengths[0] * lengths[1] < (USUAL_ARM_RATIO * lengths[2]) ** 2
            is_collar = bones.get((side, "collar")) == max(above)
            if is_short and (not is_collar or arm in names.among(side, "bicep")):
                bones[side, "upper arm"] = max(above)
                if is_collar:
                    del bones[side, "collar"]


def _ends_of_the_spine(asset: Asset, names: "_NameIndex", bones: Bones) -> Iterator[tuple[Bone, int]]:
    """Guesses at the hips and the head. Rigify calls every bone from one to the other "spine"."""
    rig, spine = asset.rest.rig, names.all("", "spine")
    longest = max((ancestry(rig, node) for node in spine), key=len, default=[])
    if len(chain := [node for node in longest if node in spine]) > 1:
        yield from ((("", "hips"), chain[-1]), (("", "head"), chain[0]))
    elif ("", "head") not in bones and not missing_bones(asset, bones):
        chest = common_ancestor(rig, [bones[side, "upper arm"] for side in SIDES])
        thighs = [bones[side, "thigh"] for side in SIDES]
        if chest is not None and (head := head_by_shape(asset, names.labels, chest, thighs)) != chest:
            yield ("", "head"), head


class _NameIndex:
    """A rig's nodes by side and word. Rigify has several nodes for each, so those of a skin come first."""

    def __init__(self, asset: Asset) -> None:
        self._rig, self._skinning, self._is_joint = asset.rest.rig, asset.skinning_nodes, asset.is_joint
        plain = [without_namespace(name) for name in self._rig.names]
        self.labels = [Label.of(name) for name in plain]
        # A skinned mesh is often named for the bone that moves it. MakeHuman marks its spacers with "__".
        meshes = {part.node for part in asset.parts if part.skin} - {*self._skinning, *self._rig.parents}
        self._bones = [node for node, name in enumerate(plain) if node not in meshes and name[:2] != "__"]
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

    def among(self, side: str, words: str) -> set[int]:
        return {node for word in words.split() for node in self._nodes.get((side, word), [])}

    def best(self, side: str, words: Sequence[str], taken: set[int]) -> int | None:
        """The node for the first word that has one. A word is skipped if any of its nodes is `taken`.

        That keeps a bone's copy, or its mesh, from being taken for the next kind of bone.
        """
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
    """The finger that a name gives. A Biped numbers them from the thumb: Finger0, Finger01, Finger1…"""
    words = label.words
    if "end" in words or "nub" in words or ("metacarpal" in words and "thumb" not in words):
        return None
    named = next((FINGER_WORDS[word] for word in reversed(words) if word in FINGER_WORDS), None)
    numbered = re.search(r"finger([0-4])", label.text)
    return named or (FINGERS[int(numbered[1])] if numbered else None)
