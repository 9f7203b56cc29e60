/* The material record that the CPU, OpenGL and WebGL renderers all read.
 *
 * This is its only declaration. `_core.material_fields` exports the fields, from which
 * morphpose/_rendering/draw_list.py makes a NumPy dtype and gpu.py a GLSL struct. */
#ifndef MP_MATERIAL_H
#define MP_MATERIAL_H

#include <stdint.h>

/* In drawing order. */
typedef enum { MP_OPAQUE, MP_CUTOUT, MP_BLEND, MP_ALPHA_MODES } mp_alpha_mode;

/* X(type, name, array size or nothing). The type is float or int32_t, so there is no padding. */
#define MP_MATERIAL_FIELDS(X)                                                                                \
    X(float, color, [4])           /* sRGB, with straight alpha */                                           \
    X(float, linear_color, [3])    /* the same colour in linear light */                                     \
    X(float, emission, [3])        /* in linear light */                                                     \
    X(float, clay, [3])            /* the colour in clay shading */                                          \
    X(float, highlight, [4])       /* the colour of the editor's selection, and its strength */              \
    X(float, cutoff, )             /* pixels with less alpha are dropped; 0 unless the mode is MP_CUTOUT */  \
    X(float, opacity, )            /* multiplies the final alpha */                                          \
    X(int32_t, texture, )          /* an index into the draw list's textures, or -1 */                       \
    X(int32_t, emission_texture, ) /* likewise */                                                            \
    X(int32_t, alpha_mode, )       /* an mp_alpha_mode */                                                    \
    X(int32_t, layer, )            /* see drawable.h */                                                      \
    X(int32_t, figure, )           /* the index of the actor that has this material */                       \
    X(int32_t, two_sided, )        /* back faces are drawn too */                                            \
    X(int32_t, unlit, )            /* the base colour is shown without lighting */                           \
    X(int32_t, bones, )            /* shows through its figure; casts and receives no shadow */              \
    X(int32_t, color_mapped, )     /* its texture is a colour map, which clay shading keeps */               \
    X(int32_t, tints_texture, )    /* it has a texture, and a channel of its colour is neither 0 nor 1 */    \
    X(int32_t, vertex_colors, )    /* some of its vertices aren't white */

typedef struct {
// NOLINTNEXTLINE(bugprone-macro-parentheses): these are a type and a declarator, not expressions
#define MP_MATERIAL_MEMBER(type, name, size) type name size;
    MP_MATERIAL_FIELDS(MP_MATERIAL_MEMBER)
#undef MP_MATERIAL_MEMBER
} mp_material;

/* Python passes the records, and the shaders receive them, as this many 32-bit integers. */
enum { MP_MATERIAL_WORDS = sizeof(mp_material) / sizeof(int32_t) };

#endif
