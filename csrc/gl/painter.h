/* Draws one draw list, in the OpenGL context that was current when the painter was made. */
#ifndef MP_GL_PAINTER_H
#define MP_GL_PAINTER_H

#include "gl/passes.h"

typedef struct mp_painter mp_painter;

/* The sources of a vertex and a fragment shader for each program. `floor` holds NULLs if there is no
 * ground. */
typedef struct {
    const char *model[2], *floor[2];
} mp_gl_shaders;

mp_status mp_painter_new(mp_painter **painter, const mp_gl_shaders *shaders, const mp_gl_mesh_source *source,
                         mp_error *error);
const mp_gl_scene *mp_painter_scene(const mp_painter *painter);

/* The next four fail with MP_NO_GRAPHICS if the painter is closed, or its context isn't current. */
mp_status mp_painter_set_image(const mp_painter *painter, size_t index, const mp_gl_image *image,
                               mp_error *error);
/* Replaces all the vertices, which are laid out as in mp_gl_mesh_source. */
mp_status mp_painter_set_vertices(const mp_painter *painter, const float *vertices, mp_error *error);
/* Draws over the colours of the bound framebuffer. Sets the viewport, and leaves depth testing and blending
 * off. */
mp_status mp_painter_draw(const mp_painter *painter, const mp_gl_frame *frame, mp_error *error);
mp_status mp_painter_close(mp_painter *painter, mp_error *error);

/* May be called from any thread. If the painter wasn't closed, its OpenGL objects last as long as their
 * context. */
void mp_painter_free(mp_painter *painter);

#endif
