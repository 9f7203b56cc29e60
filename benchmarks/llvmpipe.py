"""The peer for rendering: a morphing, textured ball, drawn with moderngl on Mesa's software rasteriser."""

import os
from dataclasses import dataclass

import moderngl
import numpy as np
from numpy.typing import NDArray

import morphpose as mp

SIZE = (1280, 720)
DISTANCE, FOV = 4.6, 30.0
CAMERA = mp.Camera(azimuth=0, elevation=0, distance=DISTANCE, target=(0, 0, 0), fov=FOV)

# The float32 operations to shade a pixel (interpolation, lighting and texture lookup), and to morph and
# project a vertex.
PIXEL_FLOPS, VERTEX_FLOPS = 190, 110
VERTEX_BYTES = 80  # a position and a normal in three shapes, and a UV

ZOOM, NEAR = 1 / np.tan(np.radians(FOV / 2)), 0.1
VERTEX_SHADER = f"""#version 330
const mat4 transform = mat4({ZOOM * SIZE[1] / SIZE[0]}, 0, 0, 0,  0, {-ZOOM}, 0, 0,
    0, 0, -1, -1,  0, 0, {DISTANCE - 2 * NEAR}, {DISTANCE});
uniform vec2 morphs;
in vec3 position, position_0, position_1, normal, normal_0, normal_1;
in vec2 uv;
out vec3 facing;
out vec2 texcoord;
void main() {{
    gl_Position = transform * vec4(position + morphs.x * position_0 + morphs.y * position_1, 1.0);
    facing = normal + morphs.x * normal_0 + morphs.y * normal_1;
    texcoord = uv;
}}"""

FRAGMENT_SHADER = """#version 330
uniform sampler2D image;
in vec3 facing;
in vec2 texcoord;
out vec4 color;
void main() {
    vec3 n = normalize(gl_FrontFacing ? facing : -facing);
    float light = 0.22 + 0.07 * n.y + 0.68 * max(dot(n, vec3(-0.48, 0.60, 0.64)), 0.0)
        + 0.22 * max(dot(n, vec3(0.80, 0.0, 0.60)), 0.0);
    float shine = max(dot(n, vec3(-0.265, 0.331, 0.905)), 0.0);
    for (int i = 0; i < 5; i++) shine *= shine;
    color = vec4(texture(image, texcoord).rgb * sqrt(light) + 0.06 * shine, 1.0);
}"""


@dataclass(frozen=True)
class Ball:
    """A model with two morphs, and the arrays that it was made from."""

    model: mp.Model
    uvs: NDArray[np.float64]
    texture: NDArray[np.uint8]

    @staticmethod
    def of(triangles: int) -> "Ball":
        rings = round((triangles / 4) ** 0.5)
        v, u = np.mgrid[0 : 1 : (rings + 1) * 1j, 0 : 1 : (2 * rings + 1) * 1j].reshape(2, -1)
        longitude, latitude = 2 * np.pi * u, np.pi * (0.998 * v - 0.499)
        round_ball = np.column_stack(
            [-np.sin(longitude) * np.cos(latitude), np.sin(latitude), -np.cos(longitude) * np.cos(latitude)]
        )
        ripples = 0.12 * np.sin(6 * longitude) * np.sin(8 * latitude) * np.cos(latitude)
        targets = {"ripple": round_ball * (1 + ripples[:, None]), "stretch": round_ball * (1.6, 0.9, 1)}
        row = 2 * rings + 1
        corners = np.arange(len(u)).reshape(-1, row)[:-1, :-1].reshape(-1, 1, 1)
        faces = (corners + np.array([(0, 1, row + 1), (0, row + 1, row)])).reshape(-1, 3)
        y, x = np.mgrid[:1024, :1024]
        texture = np.dstack([x // 4, y // 4, 90 + 140 * ((x // 32 + y // 32) % 2)]).astype(np.uint8)
        uvs = np.column_stack([u, v])
        return Ball(
            mp.Model.from_arrays(round_ball, faces, targets=targets, uvs=uvs, texture=texture), uvs, texture
        )

    def work(self, picture: NDArray[np.uint8]) -> tuple[float, float]:
        """A `Row`'s flops and traffic for one picture, not counting coverage, filtering or encoding."""
        covered, vertices = int((picture != 255).any(axis=-1).sum()), len(self.uvs)
        flops = (PIXEL_FLOPS * covered + VERTEX_FLOPS * vertices) / 2
        return flops, picture.nbytes + self.texture.nbytes + self.model.faces.nbytes + VERTEX_BYTES * vertices


class Peer:
    """Uploads once, morphs in the vertex shader, and reads back into one array, top row first."""

    def __init__(
        self, ball: Ball, *, antialias: bool, shaders: tuple[str, str] = (VERTEX_SHADER, FRAGMENT_SHADER)
    ) -> None:
        os.environ["LIBGL_ALWAYS_SOFTWARE"] = "1"
        self.context = context = moderngl.create_context(standalone=True, backend="egl")  # type: ignore[arg-type]
        self.program = context.program(*shaders)
        self._mesh = self._upload(ball)
        image = context.texture(ball.texture.shape[1::-1], 3, ball.texture[::-1].tobytes())
        image.build_mipmaps()
        image.use()
        self._target = context.simple_framebuffer(SIZE, samples=4 if antialias else 0)
        self._resolved = context.framebuffer(context.renderbuffer(SIZE)) if antialias else self._target
        self._pixels = np.empty((SIZE[1], SIZE[0], 4), np.uint8)
        context.enable(moderngl.DEPTH_TEST)
        context.front_face = "cw"  # the picture is drawn upside down, so that its rows need no flipping

    def _upload(self, ball: Ball) -> moderngl.VertexArray:
        poses = ball.model.rest.replace(morphs=[(0, 0), (1, 0), (0, 1)])
        points, normals = ball.model.vertices(poses), ball.model.normals(poses)
        columns = [points[0], *(points[1:] - points[0]), normals[0], *(normals[1:] - normals[0]), ball.uvs]
        self.vertices = self.context.buffer(np.hstack(columns, dtype=np.float32).tobytes())
        names = "position", "position_0", "position_1", "normal", "normal_0", "normal_1", "uv"
        self.faces = self.context.buffer(ball.model.faces.tobytes())
        mesh: moderngl.VertexArray = self.context.vertex_array(
            self.program, [(self.vertices, "3f 3f 3f 3f 3f 3f 2f", *names)], self.faces
        )
        return mesh

    def draw(self, morphs: NDArray[np.float64]) -> NDArray[np.uint8]:
        """The ball at these two morphs, as `CAMERA` sees it. The next call overwrites the result."""
        self._target.use()
        self._target.clear(1, 1, 1, 1)
        self.program["morphs"] = tuple(morphs)
        self.draw_scene()
        if self._resolved is not self._target:
            self.context.copy_framebuffer(self._resolved, self._target)
        self._resolved.read_into(self._pixels, components=4)
        return self._pixels

    def draw_scene(self) -> None:
        self._mesh.render()

    def close(self) -> None:
        self.context.release()


def psnr(first: NDArray[np.uint8], second: NDArray[np.uint8]) -> float:
    """The peak signal-to-noise ratio between two pictures, in decibels."""
    return float(10 * np.log10(255**2 / max(np.mean((first.astype(float) - second) ** 2), 1e-10)))
