"""VRM Animation (.vrma): a skeleton with a table of humanoid bones, and nodes that stand for expressions."""

from dataclasses import replace

from morphpose._animation.clip import Clip
from morphpose._animation.keyframes import Keyframes
from morphpose._animation.pose import Pose
from morphpose._animation.rig import Rig, plain_morph_names
from morphpose._core import Field
from morphpose._formats.common.budget import Budget
from morphpose._formats.common.source import Source
from morphpose._formats.gltf.nodes import GltfNodes
from morphpose._formats.gltf.vrm import expression_items, humanoid_table
from morphpose._geometry.asset import Asset
from morphpose.edit._targets import with_added_morphs


def with_vrm_animation(asset: Asset, extension: Field, nodes: GltfNodes, source: Source) -> Asset:
    """Mark the humanoid's joints, and give the rig a morph for each expression."""
    rig, humanoid = asset.rest.rig, humanoid_table(extension, nodes, asset.rest.rig)
    weights = {name: nodes.rig_index(item["node"]) for name, item in expression_items(extension)}
    Budget().spend(animation_tracks=len(weights) * len(asset.clips))
    asset = with_added_morphs(asset, Rig(rig.names, rig.parents, [*plain_morph_names(rig), *weights]))
    morphs = dict(enumerate(weights.values(), len(rig.morph_names)))
    clips = {name: _with_weights(clip, asset.rest, morphs) for name, clip in asset.clips.items()}
    if "node" in extension.get("lookAt", {}):
        source.warn("the direction of the gaze was left out")
    return replace(asset, clips=clips, humanoid=humanoid, joints=tuple(humanoid.values()))


def _with_weights(clip: Clip, rest: Pose, morphs: dict[int, int]) -> Clip:
    """An expression's weight is the x translation of its node, up to 1. `morphs` has the node of each."""
    tracks, carriers = clip._span.exact_tracks or (), set(morphs.values())
    moves = {track.index: track for track in tracks if track.channel == "translation"}
    kept = [track for track in tracks if track.channel == "morphs" or track.index not in carriers]
    for morph, node in morphs.items():
        if track := moves.get(node):
            weights = track.values[..., :1]
            values = weights if track.interpolation == "cubic" else weights.clip(0, 1)
            kept.append(replace(track, channel="morphs", index=morph, values=values))
    return Clip(Keyframes(rest, tuple(kept)), clip.start, clip.end)
