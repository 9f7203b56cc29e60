/* The floor and the sun, for one view. morphpose/_rendering/ground.py computes these numbers, and the shaders
 * take the same ones.
 *
 * A point's position on the shadow map, (u, v), is where its shadow falls on the floor. Its third coordinate
 * is its height above the floor. All three are in texels. */
#ifndef MP_GROUND_H
#define MP_GROUND_H

#include <stdbool.h>
#include <stdint.h>

enum { MP_GROUND_FLOATS = 32, MP_SHADOW_STEP = 16, MP_MAX_SHADOW_SIDE = 2048 };

typedef struct {
    float to_map[3][4];      /* from view space, in which the target is 1 away */
    float sun[3];            /* the direction towards it, in view space */
    float normal_offset;     /* a surface looks up its shadow from this far along its normal */
    float up[3];             /* in view space */
    float frequency;         /* of the chequerboard, in pairs of squares per texel */
    float shine[3];          /* the half vector between the sun and the eye's axis */
    float fading;            /* 1 / the radius in texels at which the floor has faded out */
    float phase[2];          /* of the chequerboard, at the map's corner */
    float middle[2];         /* the floor's centre on the map */
    float tone;              /* the floor's colour: 0 for black, or 1 for white */
    float opacity, contrast; /* the floor's mean opacity, and the squares' difference from that */
    float darkness;          /* the opacity of a full shadow */
} mp_floor;

_Static_assert(sizeof(mp_floor) == MP_GROUND_FLOATS * sizeof(float), "it is passed as an array");

typedef struct {
    mp_floor floor;
    int32_t width, height; /* of the shadow map */
} mp_ground;

static inline bool mp_is_shadow_side(int32_t side) {
    return side > 0 && side <= MP_MAX_SHADOW_SIDE && side % MP_SHADOW_STEP == 0;
}

/* The surfaces between the sun and the floor. Heights are 0 where there is none. */
typedef struct {
    int32_t width, height;
    float *solid;                 /* (height, width) the highest opaque surface */
    float *translucent, *opacity; /* the greatest translucent height and opacity; or NULL */
    float *sharp, *soft;          /* (height / 2, width / 2) the floor's shadow, unblurred and blurred */
} mp_shadow_map;

#endif
