"""What a page shows of a model, a space or a stage."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._animation.take import Take, take_key_times
from morphpose._base.immutable import immutable
from morphpose._export.common import resampled
from morphpose._export.motions import playable
from morphpose._export.page.gaps import without_gaps
from morphpose._export.page.options import PageOptions
from morphpose._export.page.values import value_times
from morphpose._model.model import Model
from morphpose._rendering.coloring import VertexValues
from morphpose._rendering.floor_level import ground_under
from morphpose._rendering.ground import Ground
from morphpose._rendering.scene import Scene
from morphpose._spaces.playback import PlayedTake
from morphpose._spaces.space import PoseSpace, blends_like
from morphpose._spaces.travel import is_gait
from morphpose._stage.mark_meshes import key_times
from morphpose._stage.stage import Stage


@immutable
class PageContents:
    space: PoseSpace  # it has no keys if the page is a model's or a stage's
    scene: Scene  # of the space's model
    ground_for: Callable[[Pose | Clip], Ground | None]  # since one clip shouldn't lower the floor of others
    clips: Mapping[str, Clip]
    options: PageOptions
    opens_playing: bool  # the first clip, and not the blend

    @staticmethod
    def of_space(
        given: PoseSpace, motions: Mapping[str, Clip | Take], fps: float | None, options: PageOptions
    ) -> "PageContents":
        space = without_gaps(given)
        # A take that was already animated is played again, on the space that has no gaps.
        takes = {
            name: played.take
            for name, motion in motions.items()
            if isinstance(motion, Clip) and (played := played_take(motion, given))
        }
        clips = resampled(
            {name: playable(name, each, space) for name, each in {**motions, **takes}.items()}, fps
        )
        model = space.model
        values = VertexValues.of(model, options.values, options.cmap, options.value_range, options.colorbar)
        times = [value_times(clip, len(model._surface.sources)) for clip in clips.values() if values]
        has_ground = is_gait(space._state) if options.ground is None else options.ground
        return PageContents(
            space,
            Scene.of(
                model, skeleton=options.skeleton, values=values, times=np.concatenate(times or [np.zeros(1)])
            ),
            lambda motion: ground_under(model, motion) if has_ground else None,
            clips,
            replace(options, camera=options.camera or space.camera),
            not len(space),
        )

    @staticmethod
    def of_stage(stage: Stage, fps: float | None, options: PageOptions) -> "PageContents":
        if options.values is not None:
            raise ValueError("a stage's values are those of its actors, so values= doesn't apply")
        joined = stage._joined(key_times(stage.duration))
        scene = joined.scene(
            ground=stage.ground if options.ground is None else options.ground,
            skeleton=options.skeleton,
            times=value_times(joined.clip, len(joined.model._surface.sources)),
        )
        # A capture's rest pose may be below the floor, so the page uses the first frame as its rest pose.
        space = PoseSpace(resting_in(joined.model, joined.clip(0)))
        return PageContents(
            space, scene, lambda _: scene.ground, resampled(joined.baked_clips(), fps), options, True
        )


def played_take(clip: Clip, space: PoseSpace) -> PlayedTake | None:
    """The take behind a clip, if blending the space's keys along it gives that clip."""
    played = clip._sampler
    if not isinstance(played, PlayedTake) or not blends_like(space, played.pad):
        return None
    first, *_, last = take_key_times(played.take)
    return played if (clip.start, clip.end) == (first, last) else None


def resting_in(model: Model, pose: Pose) -> Model:
    return Model(replace(model._asset, rest=pose, front=model.front), "linear", model._morphers)
