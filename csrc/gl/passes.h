/* The OpenGL calls of one frame. morphpose/_rendering/passes.py plans them as a list of runs. */
#ifndef MP_GL_PASSES_H
#define MP_GL_PASSES_H

#include "core/raster/draw.h"
#include "gl/mesh.h"

/* As `Pass` in passes.py, which says what each is for. */
typedef enum {
    MP_GL_CAST,
    MP_GL_FLOOR,
    MP_GL_SOLID,
    MP_GL_OUTLINE,
    MP_GL_BLEND,
    MP_GL_CLEAR,
    MP_GL_FLOOR_DEPTH,
    MP_GL_DEPTH,
    MP_GL_LAYER,
    MP_GL_BONES,
    MP_GL_PASSES
} mp_gl_pass;

/* Consecutive triangles with one material, in one pass. The floor's passes and MP_GL_CLEAR use only
 * `pass`. */
typedef struct {
    int32_t pass, material, first, count;
} mp_gl_run;

/* A painter's OpenGL objects. The last three are 0 if it has no ground. */
typedef struct {
    mp_gl_mesh mesh;
    GLuint model_program, floor_program, shadow_map, shadow_target;
} mp_gl_scene;

typedef struct {
    int width, height;
    const float *view; /* (4, 4) column-major; this and the next four are the shaders' uniforms */
    float slope;
    int shading, highlight, outline;
    mp_gl_table pose;
    const mp_ground *ground; /* NULL unless the scene has one */

    const mp_material *materials;
    size_t run_count, sorted_count;
    const mp_gl_run *runs; /* the MP_GL_CAST runs come first */
    const int32_t *sorted; /* (sorted_count, 3) the blended triangles, from far to near */
} mp_gl_frame;

mp_status mp_gl_draw_passes(const mp_gl_scene *scene, const mp_gl_frame *frame, mp_error *error);

#endif
