"""glTF's morphs are linear, so each in-between becomes a target of its own, whose weight the clips set."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from morphpose._animation.changes import Change, changed
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose, check_pose, unchecked_pose
from morphpose._animation.rig import Rig, with_morphs
from morphpose._base.names import unique_names
from morphpose._geometry.in_betweens import InBetween, target_weights
from morphpose._geometry.model import Model, asset_of


def with_linear_morphs(model: Model, clips: Mapping[str, Clip]) -> tuple[Model, Mapping[str, Clip]]:
    asset, own = asset_of(model), model.rig.morph_names
    if not asset.in_betweens:
        return model, clips
    names = unique_names([*own, *(between.name for between in asset.in_betweens)], "morph")
    change = WeighInBetweens(model.rig, with_morphs(model.rig, names[len(own) :]), asset.in_betweens)
    linear = replace(
        asset, rest=change(asset.rest), parts=tuple(asset.linear_parts), clips={}, in_betweens=()
    )
    return Model(linear), {name: changed(clip, change) for name, clip in clips.items()}


@dataclass(frozen=True)
class WeighInBetweens(Change):
    source: Rig
    rig: Rig
    in_betweens: tuple[InBetween, ...]

    def __call__(self, poses: Pose) -> Pose:
        check_pose(poses, self.source)
        weights = target_weights(poses.morphs, self.in_betweens)
        return unchecked_pose(self.rig, poses.translation, poses.rotation, poses.scale, weights)
