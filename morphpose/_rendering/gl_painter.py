"""Draws a draw list in the current OpenGL context, whether that is a window's or a headless one."""

import numpy as np

from morphpose import _gl
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F32, F64, I32
from morphpose._base.colors import Rgba
from morphpose._geometry.materials import Shading
from morphpose._rendering.draw_list import DrawList
from morphpose._rendering.gpu import UV_COLUMNS, GpuMesh, as_table, pose_numbers, shader_sources
from morphpose._rendering.ground import Ground
from morphpose._rendering.passes import Pass, Plan, runs_of
from morphpose._rendering.settings import SHADINGS, outline_width
from morphpose._rendering.view import View


class Painter:
    """Uploads a list once and then draws its poses. Make, use and close it with the same context current."""

    def __init__(self, draw_list: DrawList, ground: Ground | None = None) -> None:
        self.draw_list, self.ground = draw_list, ground
        self._mesh = mesh = GpuMesh.of(draw_list)
        self._plan = Plan.of(draw_list, mesh.triangle_materials, has_ground=bool(ground))
        self._needs_points = bool(ground or draw_list.layers) or mesh.first_blended < len(mesh.triangles)
        geometry = mesh.vertices, mesh.spans, mesh.shapes, mesh.triangles
        self._painter = _gl.new_painter(
            shader_sources(has_ground=bool(ground)), *geometry, len(draw_list.textures)
        )
        try:
            for index, texture in enumerate(draw_list.textures):
                _gl.set_painter_image(self._painter, index, texture.pixels, mesh.samplers[index].tolist())
        except BaseException:
            self.close()
            raise

    def set_uvs(self, uvs: F32) -> None:
        self._mesh.vertices[:, UV_COLUMNS] = uvs
        _gl.set_painter_vertices(self._painter, self._mesh.vertices)

    def draw(
        self,
        pose: Pose,
        view: View,
        size: tuple[int, int],
        shading: Shading,
        highlight: int = -1,
        background: Rgba = (255, 255, 255, 255),
    ) -> None:
        """Draw over the bound framebuffer, whose colour is `background`. `highlight` is a node, or -1."""
        mesh, plan, surface, matrix = self._mesh, self._plan, self.draw_list.surface, view.matrix()
        matrix[:3] /= view.distance  # so that the shaders' single precision suits a model of any size
        points = surface.points(pose)[0] if self._needs_points else np.empty((0, 3), np.float32)
        blended = self._blended_from_far_to_near(points, matrix[2, :3])
        runs = [
            plan.solids,
            *([plan.outlines] if shading == "cel" else []),
            runs_of(Pass.BLEND, mesh.triangle_materials[blended], mesh.first_blended),
            *(
                plan.layers[layer - 1]
                for layer in self.draw_list.layers_from_far_to_near(points, view.axes[2])
            ),
        ]
        _gl.paint(
            self._painter,
            size,
            matrix.T,
            view.slope,
            SHADINGS.index(shading),
            highlight,
            outline_width(*size),
            as_table(pose_numbers(surface, pose)),
            self.ground.shadow_map([points]).for_view(view, size[0] / size[1], background)
            if self.ground
            else None,
            self.draw_list.material_words,
            np.concatenate(runs),
            mesh.triangles[blended],
        )

    def close(self) -> None:
        _gl.close_painter(self._painter)

    def _blended_from_far_to_near(self, points: F32, backward: F64) -> I32:
        triangles = self._mesh.triangles[self._mesh.first_blended :]
        if not len(triangles):
            return np.empty(0, np.int32)
        with np.errstate(invalid="ignore"):
            nearness = (points @ backward)[triangles].sum(axis=1)
        return self._mesh.first_blended + np.argsort(nearness, kind="stable").astype(np.int32)
