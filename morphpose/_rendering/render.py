"""Pictures of poses, as arrays."""

from collections.abc import Sequence

from morphpose._animation.pose import Pose
from morphpose._base.arrays import U8
from morphpose._base.colors import Color
from morphpose._geometry.camera import Camera
from morphpose._geometry.model import Model, check_model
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

    Everything else that draws takes its options from here.

    Parameters
    ----------
    model : Model
        What to draw.
    pose : Pose, optional
        One pose or a batch (...). By default, the rest pose.
    size : (int, int)
        The width W and the height H in pixels, each from 1 to 8,192.
    shading : {"smooth", "flat", "cel", "unlit", "clay"}
        "cel" has bands and outlines, and "unlit" the model's exact colours. "clay" is one plain material,
        which shows form.
    camera : Camera, optional
        By default, a three-quarter view that holds every pose of the batch.
    antialias : bool
        Take four samples in each pixel.
    background : str or array_like (3,) or (4,)
        A CSS name or hex string, RGB or RGBA (integers to 255, floats to 1), or "transparent".
    backend : {"cpu", "gl"}
        "cpu" needs no display or GPU, and always gives the same bytes. "gl" needs EGL, so Linux.
    ground : bool
        Stand the figure on a chequered floor, with its shadow. On a transparent background, only the shadow
        is drawn.
    skeleton : bool
        Show the bones through the surface.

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
    settings = Settings.of(size, shading, antialias, background)
    view = frame(model, camera, settings.aspect, pose)
    scene = Scene.of(model, pose, ground=ground, skeleton=skeleton)
    if camera is None or camera.follow is None:
        return scene.pictures(pose, lambda _: view, settings, backend)
    places = model.positions(pose)[..., followed_node(model, camera.follow), :]
    return scene.pictures(pose, lambda index: shifted(view, places[index]), settings, backend)
