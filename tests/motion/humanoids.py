"""Stick figures with the names, axes, proportions and rest poses that real rigs have."""

import numpy as np
from scipy.spatial.transform import Rotation

import morphpose as mp
from morphpose._base.transforms import decompose

# The hips to the head, and then for each side the collar to the hand and the thigh to the toes.
PARENTS = [-1, 0, 1, 2, 3, 2, 5, 6, 7, 0, 9, 10, 11, 2, 13, 14, 15, 0, 17, 18, 19]
BONES = np.array([(6, 7), (7, 8), (9, 10), (10, 11), (14, 15), (15, 16), (17, 18), (18, 19)])
THIGHS, FEET = [9, 17], [11, 12, 19, 20]

# The names of the centre and of the limbs, and how a limb's takes its side.
NAMINGS = {
    "CMU": (
        "Hips LowerBack Spine1 Neck Head",
        "Shoulder Arm ForeArm Hand UpLeg Leg Foot ToeBase",
        "{Side}{}",
    ),
    "Mixamo": ("Hips Spine Spine2 Neck Head", "Shoulder Arm ForeArm Hand UpLeg Leg Foot ToeBase", "{Side}{}"),
    "Biped": (
        "Pelvis Spine Spine1 Neck Head",
        "Clavicle UpperArm Forearm Hand Thigh Calf Foot Toe0",
        "{S} {}",
    ),
    "German Biped": (
        "Becken W W1 Hals Kopf",
        "Schl Oberarm Unterarm Hand Oberschenkel Unterschenkel Fuß Zeh0",
        "{S} {}",
    ),
    "VRoid": (
        "C_Hips C_Spine C_Chest C_Neck C_Head",
        "Shoulder UpperArm LowerArm Hand UpperLeg LowerLeg Foot ToeBase",
        "{S}_{}",
    ),
    "Rigify": (
        "spine spine.001 spine.003 spine.004 spine.006",
        "shoulder upper_arm forearm hand thigh shin foot toe",
        "{}.{S}",
    ),
    "KayKit": (
        "hips spine chest neck head",
        "collar upperarm lowerarm wrist upperleg lowerleg foot toes",
        "{}.{s}",
    ),
    "Biovision": (
        "Hips Chest Chest2 Neck Head",
        "Collar Shoulder Elbow Wrist Hip Knee Ankle Toe",
        "{Side}{}",
    ),
    "Unreal": (
        "pelvis spine_01 spine_03 neck_01 head",
        "clavicle upperarm lowerarm hand thigh calf foot ball",
        "{}_{s}",
    ),
}
PREFIXES = {
    "Mixamo": "mixamorig:",
    "Biped": "Bip01 ",
    "German Biped": "Bip01 ",
    "VRoid": "J_Bip_",
    "Rigify": "DEF-",
}
Z_UP = np.array([(1.0, 0, 0), (0, 0, -1), (0, 1, 0)])


def names_of(naming):
    if naming not in NAMINGS:
        return [f"{naming}{number}" for number in range(len(PARENTS))]
    centre, limbs, pattern = NAMINGS[naming]
    return [PREFIXES.get(naming, "") + name for name in (*centre.split(), *sided(limbs, pattern))]


def sided(names, pattern):
    sides = ("Left", "Right")
    return [
        pattern.format(name, Side=side, S=side[0], s=side[0].lower())
        for side in sides
        for name in names.split()
    ]


def humanoid(naming, rng=None, *, droop=0, leg=0.9, size=1, up="y", mirrored=False):
    """With `rng`, each joint has axes of its own. `droop` lowers the arms from a T, in degrees."""
    out = np.array([np.cos(np.radians(droop)), -np.sin(np.radians(droop)), 0])
    centre = [(0, leg + 0.1 + rise, 0) for rise in (0, 0.15, 0.35, 0.55, 0.65)]
    shoulder = np.array([0.2, leg + 0.58, 0])
    left = [(0.03, leg + 0.58, 0), shoulder, shoulder + 0.3 * out, shoulder + 0.55 * out]
    left += [(0.1, leg + 0.08, 0), (0.1, leg / 2 + 0.08, 0), (0.1, 0.08, 0), (0.1, 0.02, 0.12)]
    world = np.tile(np.eye(4), (len(PARENTS), 1, 1))
    world[:, :3, 3] = (
        size * np.vstack([centre, left, np.multiply(left, (-1, 1, 1))]) @ (Z_UP.T if up == "z" else np.eye(3))
    )
    if rng is not None:
        world[:, :3, :3] = Rotation.from_quat(rng.normal(size=(len(PARENTS), 4))).as_matrix() * size
    world[13:, :3, 0] *= -1 if mirrored else 1
    local = np.linalg.inv(np.vstack([world, np.eye(4)[None]])[PARENTS]) @ world
    return mp.Model.from_arrays(
        [], [], rest=mp.Pose(mp.Rig(names_of(naming), PARENTS), *decompose(local)), up=up
    )


def flailing(model, rng, count=12):
    turns = model.rest.rotation + rng.normal(0, 0.25, (count, len(PARENTS), 4))
    return model.rest.replace(rotation=turns).translate(0, x=rng.normal(size=count), z=rng.normal(size=count))


def upright(model, poses=None):
    return model.positions(poses) @ (Z_UP if model.up == "z" else np.eye(3))


def worst_degrees(places, others, bones=BONES, other_bones=BONES):
    a, b = (
        np.diff(points[..., pairs, :], axis=-2)[..., 0, :]
        for points, pairs in ((places, bones), (others, other_bones))
    )
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(axis=-1))).max()
