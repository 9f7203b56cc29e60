/* Draws one model, in the OpenGL context that was current when the painter was made. */
#ifndef MP_GL_PAINTER_H
#define MP_GL_PAINTER_H

#include "gl/mesh.h"

typedef struct mp_painter mp_painter;

/* Consecutive triangles with one material. */
typedef struct {
    int32_t material, first, count;
} mp_gl_run;

typedef struct {
    int width, height;
    const float *view; /* (4, 4) column-major; this and the next three are the shaders' uniforms */
    float slope;
    int shading, highlight;
    bool outlined;
    mp_gl_table pose;

    const float *materials;         /* (materials, MP_GL_MATERIAL_FLOATS) */
    const int32_t *material_images; /* (materials, 2): of the colour and of the emission; -1 for none */
    size_t solid_count, blended_count, sorted_count;
    const mp_gl_run *solid, *blended;
    const int32_t *sorted; /* (sorted_count, 3): the mesh's last triangles, in this frame's order */
} mp_gl_frame;

mp_status mp_painter_new(mp_painter **painter, const char *vertex_shader, const char *fragment_shader,
                         const mp_gl_mesh_source *source, mp_error *error);
const mp_gl_mesh *mp_painter_mesh(const mp_painter *painter);

/* The next three fail with MP_NO_GRAPHICS if the painter is closed, or its context isn't current. */
mp_status mp_painter_set_image(const mp_painter *painter, size_t index, const mp_gl_image *image,
                               mp_error *error);
/* Draws over the colours of the bound framebuffer, after clearing its depths. Sets the viewport, and leaves
 * depth testing and blending off. */
mp_status mp_painter_draw(const mp_painter *painter, const mp_gl_frame *frame, mp_error *error);
mp_status mp_painter_close(mp_painter *painter, mp_error *error);

/* Any thread. If the painter wasn't closed, its OpenGL objects last as long as their context. */
void mp_painter_free(mp_painter *painter);

#endif
