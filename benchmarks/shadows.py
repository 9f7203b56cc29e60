"""A 720p frame with a ground and shadows: against a plain one, and against moderngl with a shadow map."""

import os
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import moderngl
import numpy as np
from numpy.typing import NDArray

import morphpose as mp
from benchmarks.llvmpipe import FOV, SIZE, ZOOM, Ball, Peer, psnr
from benchmarks.timing import Budget, Row, best_times

DISTANCE, TILT = 6.0, np.radians(20)
CAMERA = mp.Camera(azimuth=0, elevation=20, distance=DISTANCE, target=(0, 0, 0), fov=FOV)
MAP_SIDE, MAP_RADIUS = 640, 2.0  # the shadow map's side in texels, and its half-width in world units
FLOOR, FLOOR_RADIUS = -1.002, 1.5 * DISTANCE / ZOOM * SIZE[0] / SIZE[1]

COMMON = f"""#version 330
const vec3 SUN = normalize(vec3(-0.30, 0.86, 0.41));
const mat3 VIEW = mat3(1, 0, 0, 0, {np.cos(TILT)}, {np.sin(TILT)}, 0, {-np.sin(TILT)}, {np.cos(TILT)});
vec3 from_sun(vec3 p) {{ return vec3((p.xz - p.y * SUN.xz / SUN.y) / {2 * MAP_RADIUS}, -p.y / 4.0) + 0.5; }}
vec4 on_screen(vec3 p) {{
    vec3 seen = VIEW * p - vec3(0, 0, {DISTANCE});
    return vec4(seen.xy * vec2({SIZE[1] / SIZE[0]}, -1) * {ZOOM}, -seen.z - 0.2, -seen.z);
}}
"""
MORPHED = """uniform vec2 morphs;
in vec3 position, position_0, position_1;
vec3 morphed() { return position + morphs.x * position_0 + morphs.y * position_1; }
"""
CASTING = COMMON + MORPHED + "void main() { gl_Position = vec4(2.0 * from_sun(morphed()) - 1.0, 1.0); }"
BALL = (
    COMMON
    + MORPHED
    + """in vec3 normal, normal_0, normal_1;
in vec2 uv;
out vec3 facing, mapped;
out vec2 texcoord;
void main() {
    gl_Position = on_screen(morphed());
    facing = normalize(normal + morphs.x * normal_0 + morphs.y * normal_1);
    mapped = from_sun(morphed() + 0.015 * facing);
    texcoord = uv;
}""",
    COMMON
    + """uniform sampler2D image;
uniform sampler2DShadow shadows;
in vec3 facing, mapped;
in vec2 texcoord;
out vec4 color;
void main() {
    vec3 n = normalize(facing), seen = VIEW * n;
    float sun = texture(shadows, mapped), shine = max(dot(seen, normalize(VIEW * SUN + vec3(0, 0, 1))), 0.0);
    float light = 0.24 + 0.07 * n.y + 0.58 * sun * max(dot(n, SUN), 0.0)
        + 0.16 * max(dot(seen, vec3(0.8, 0.0, 0.6)), 0.0) + 0.18 * abs(seen.z);
    for (int i = 0; i < 5; i++) shine *= shine;
    color = vec4(texture(image, texcoord).rgb * sqrt(light) + 0.06 * sun * shine, 1.0);
}""",
)
GROUND = (
    COMMON
    + f"""out vec2 xz, mapped;
void main() {{
    xz = {FLOOR_RADIUS} * (2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1.0);
    mapped = from_sun(vec3(xz.x, {FLOOR}, xz.y)).xy;
    gl_Position = on_screen(vec3(xz.x, {FLOOR}, xz.y));
}}""",
    COMMON
    + f"""uniform sampler2DShadow shadows;
in vec2 xz, mapped;
out vec4 color;
void main() {{
    vec2 stripes = clamp((2.0 * abs(xz + 0.25 - round(xz + 0.25)) - 0.5) / fwidth(xz), -1.0, 1.0);
    float fade = smoothstep(0.0, 1.0, 1.0 - dot(xz, xz) / {FLOOR_RADIUS**2});
    float lit = 0.66 + 0.34 * texture(shadows, vec3(mapped, 0.99));
    color = vec4(vec3((1.0 - fade * (0.085 + 0.028 * stripes.x * stripes.y)) * lit), 1.0);
}}""",
)


class ShadowingPeer(Peer):
    """A peer with one shadow-map lookup per pixel: the fastest method, with a harder edge than ours."""

    def __init__(self, ball: Ball, *, antialias: bool) -> None:
        super().__init__(ball, antialias=antialias, shaders=BALL)
        context = self.context
        depths = context.depth_texture((MAP_SIDE, MAP_SIDE))
        depths.repeat_x = depths.repeat_y = False
        depths.use(1)
        self._map = context.framebuffer(depth_attachment=depths)
        self._casting = context.program(vertex_shader=CASTING)
        columns = (self.vertices, "3f 3f 3f 44x", "position", "position_0", "position_1")
        self._caster = context.vertex_array(self._casting, [columns], self.faces)
        self._floor = context.vertex_array(context.program(*GROUND), [])
        self.program["shadows"] = self._floor.program["shadows"] = 1

    def draw(self, morphs: NDArray[np.float64]) -> NDArray[np.uint8]:
        self._map.use()
        self._map.clear()
        self._casting["morphs"] = tuple(morphs)
        self._caster.render(moderngl.TRIANGLES)
        return super().draw(morphs)

    def draw_scene(self) -> None:
        super().draw_scene()
        self._floor.render(moderngl.TRIANGLE_STRIP, 4)


def rows() -> Iterator[Row | Budget]:
    ball = Ball.of(50_000)
    pose = ball.model.rest.morph(ripple=0.7, stretch=0.5)
    for antialias in (False, True):
        ours = partial(
            mp.render, ball.model, pose, size=SIZE, camera=CAMERA, antialias=antialias, ground=True
        )
        with closing(ShadowingPeer(ball, antialias=antialias)) as peer:
            theirs = partial(peer.draw, pose.morphs)
            if (likeness := psnr(ours(), theirs())) < 35:
                raise AssertionError(f"the two frames agree to only {likeness:.1f} dB")
            our_time, their_time, plain_time = best_times(ours, theirs, partial(ours, ground=False))
        work = f"720p frame on the ground, 50k triangles{', 4× anti-aliased' * antialias}"
        yield Row(work, "moderngl on llvmpipe, with a shadow map", our_time, their_time, 3)
        yield Budget(work, "2× a plain frame", our_time, 2 * plain_time)
    for name, model in figures():
        ours = partial(mp.render, model, size=SIZE, ground=True)
        our_time, plain_time = best_times(ours, partial(ours, ground=False))
        work = f"720p frame on the ground, {name}, 4× anti-aliased"
        yield Budget(work, "2× a plain frame", our_time, 2 * plain_time)


def figures() -> Iterator[tuple[str, mp.Model]]:
    """Models that cover little of the picture, so that the ground is most of the cost."""
    yield "the sample", mp.samples.character()
    if corpus := os.environ.get("MORPHPOSE_CORPUS"):
        yield "a capture's bones", mp.load(Path(corpus, "characters/bvh/cmu_01_01.bvh"))
