"""Pictures of poses, as arrays."""

from typing import Unpack

from morphpose._animation.pose import Pose
from morphpose._base.arrays import U8
from morphpose._geometry.camera import Camera
from morphpose._model.model import Model, check_model
from morphpose._rendering.following import followed_node, shifted
from morphpose._rendering.framing import frame
from morphpose._rendering.scene import Scene
from morphpose._rendering.settings import PictureOptions, Settings, takes_picture_options


@takes_picture_options()
def render(
    model: Model,
    pose: Pose | None = None,
    *,
    camera: Camera | None = None,
    **options: Unpack[PictureOptions],
) -> U8:
    """Draw a pose, or a batch of poses.

    Parameters
    ----------
    model : Model
        What to draw.
    pose : Pose, optional
        One pose or a batch (...). By default, the rest pose.
    camera : Camera, optional
        By default, a three-quarter view that holds every pose of the batch.
    **options
        The picture options, such as `size` and `shading`.

    Returns
    -------
    ndarray (..., H, W, 4)
        uint8 sRGB with straight alpha, top row first.

    Raises
    ------
    GraphicsError
        If the backend is "gl", and OpenGL is unavailable.

    Examples
    --------
    >>> import morphpose as mp
    >>> model = mp.Model.from_arrays([(0, 0, 0), (2, 0, 0), (1, 2, 0)], [(0, 1, 2)], color=(255, 128, 0))
    >>> image = mp.render(model, size=(64, 48), shading="unlit", background="transparent")
    >>> image.shape, image[24, 32].tolist(), image[0, 0].tolist()
    ((48, 64, 4), [255, 128, 0, 255], [0, 0, 0, 0])
    """
    check_model(model)
    pose = model._pose_or_rest(pose)
    settings = Settings.of(**options)
    view = frame(model, camera, settings.aspect, pose)
    scene = Scene.of(model, pose, ground=settings.ground, skeleton=settings.skeleton)
    if camera is None or camera.follow is None:
        return scene.pictures(pose, lambda _: view, settings)
    positions = model.positions(pose)[..., followed_node(model, camera.follow), :]
    return scene.pictures(pose, lambda index: shifted(view, positions[index]), settings)
