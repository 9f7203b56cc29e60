"""Pictures of poses, as arrays."""

from collections.abc import Sequence

from morphpose._animation.pose import Pose
from morphpose._base.arrays import U8
from morphpose._base.colors import Color
from morphpose._geometry.camera import Camera
from morphpose._geometry.model import Model, check_model, pose_or_rest
from morphpose._rendering.backends import Backend
from morphpose._rendering.following import followed_node, shifted
from morphpose._rendering.framing import frame
from morphpose._rendering.scene import Scene
from morphpose._rendering.settings import DEFAULT_SIZE, Settings, Shading


def render(
    model: Model,
    pose: Pose | None = None,
    *,
    size: Sequence[int] = DEFAULT_SIZE,
    shading: Shading = "smooth",
    camera: Camera | None = None,
    antialias: bool = True,
    background: Color = "white",
    backend: Backend = "cpu",
    ground: bool = False,
    skeleton: bool = False,
) -> U8:
    """Draw a pose, or a batch of poses.

    Parameters
    ----------
    model
        What to draw.
    pose
        One pose or a batch; by default the rest pose.
    size
        (width, height), each from 1 to 8,192.
    shading
        "flat", "smooth", "cel" (bands and outlines), "unlit" (the model's exact colours) or "clay" (one plain
        material, which shows form).
    camera
        By default, a three-quarter view that holds every pose of the batch.
    antialias
        Take four samples in each pixel.
    background
        A CSS name or hex string, RGB or RGBA (integers to 255, floats to 1), or "transparent".
    backend
        "cpu" needs no display or GPU, and always gives the same bytes. "gl" uses OpenGL through EGL.
    ground
        Stand the figure on a chequered floor, with its shadow. On a transparent background, only the shadow
        is drawn.
    skeleton
        Show the bones through the surface.

    Returns
    -------
    uint8 of shape (..., H, W, 4): sRGB with straight alpha, top row first.

    Examples
    --------
    >>> model = Model.from_arrays([(0, 0, 0), (2, 0, 0), (1, 2, 0)], [(0, 1, 2)], color=(255, 128, 0))
    >>> image = render(model, size=(64, 48), shading="unlit", background="transparent")
    >>> image.shape, image[24, 32].tolist(), image[0, 0].tolist()
    ((48, 64, 4), [255, 128, 0, 255], [0, 0, 0, 0])
    """
    check_model(model)
    pose = pose_or_rest(model, pose)
    settings = Settings.of(size, shading, antialias, background)
    view = frame(model, camera, settings.aspect, pose)
    scene = Scene.of(model, pose, ground=ground, skeleton=skeleton)
    if camera is None or camera.follow is None:
        return scene.pictures(pose, lambda _: view, settings, backend)
    places = model.positions(pose)[..., followed_node(model, camera.follow), :]
    return scene.pictures(pose, lambda index: shifted(view, places[index]), settings, backend)
