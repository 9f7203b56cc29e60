"""Drawing a model in whichever OpenGL context is current: a window's, or one with no window."""

import numpy as np

from morphpose import _gl
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64, I32
from morphpose._geometry.model import Model, surface_of
from morphpose._rendering.gpu import GpuMesh, as_table, pose_numbers, shader_sources
from morphpose._rendering.settings import SHADINGS, Shading
from morphpose._rendering.view import View


class Painter:
    """Uploads a model once and then draws its poses. Make, use and close it with the same context current."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._mesh = mesh = GpuMesh.of(model)
        self._solid_runs = _runs(mesh.triangle_materials[: mesh.solid_count], 0)
        geometry = mesh.vertices, mesh.spans, mesh.shapes, mesh.triangles
        self._painter = _gl.new_painter(*shader_sources(), *geometry, len(mesh.textures))
        try:
            for index, texture in enumerate(mesh.textures):
                _gl.set_painter_image(self._painter, index, texture.pixels, mesh.samplers[index].tolist())
        except BaseException:
            self.close()
            raise

    def draw(
        self, pose: Pose, view: View, size: tuple[int, int], shading: Shading, highlight: int = -1
    ) -> None:
        """Draw over what the bound framebuffer shows, tinting what the node `highlight` moves."""
        mesh, matrix = self._mesh, view.matrix()
        matrix[:3] /= view.distance  # so that the shaders' single precision suits a model of any size
        blended = self._blended_from_far_to_near(pose, matrix[2, :3])
        _gl.paint(
            self._painter,
            size,
            matrix.T,
            view.slope,
            SHADINGS.index(shading),
            highlight,
            shading == "cel",
            as_table(pose_numbers(self.model, pose)),
            mesh.materials,
            mesh.material_textures,
            self._solid_runs,
            _runs(mesh.triangle_materials[blended], mesh.solid_count),
            mesh.triangles[blended],
        )

    def close(self) -> None:
        _gl.close_painter(self._painter)

    def _blended_from_far_to_near(self, pose: Pose, backward: F64) -> I32:
        triangles = self._mesh.triangles[self._mesh.solid_count :]
        if not len(triangles):
            return np.empty(0, np.int32)
        with np.errstate(invalid="ignore"):
            nearness = (surface_of(self.model).points(pose)[0] @ backward)[triangles].sum(axis=1)
        return self._mesh.solid_count + np.argsort(nearness, kind="stable").astype(np.int32)


def _runs(materials: I32, first: int) -> I32:
    """A row of material, first triangle and count for each stretch of triangles with one material."""
    starts = np.flatnonzero(np.diff(materials, prepend=-1))
    counts = np.diff(starts, append=len(materials))
    return np.column_stack([materials[starts], first + starts, counts]).astype(np.int32)
