/* The floor and the sun, as one view sees them. morphpose/_rendering/ground.py works these numbers out, and
 * the shaders take the same ones.
 *
 * A point's place on the shadow map, (u, v), is where its shadow falls on the floor. Its third coordinate is
 * its height above the floor. All three are in texels. */
#ifndef MP_GROUND_H
#define MP_GROUND_H

#include <stdbool.h>
#include <stdint.h>

enum { MP_GROUND_FLOATS = 32, MP_SHADOW_STEP = 16, MP_MAX_SHADOW_SIDE = 2048 };

typedef struct {
    float to_map[3][4];      /* from view space, in which the target is 1 away */
    float sun[3], lift;      /* a surface looks up its shadow from this far along its normal */
    float up[3], frequency;  /* pairs of squares for a texel */
    float shine[3], fading;  /* 1 / the radius at which the floor has gone */
    float phase[2];          /* of the squares, at the map's corner */
    float middle[2];         /* of the floor */
    float tone;              /* the floor is black or white, 0 or 1, laid thinly over the background */
    float opacity, contrast; /* how thinly, and by how much the squares differ from that */
    float darkness;          /* of a full shadow */
} mp_floor;

_Static_assert(sizeof(mp_floor) == MP_GROUND_FLOATS * sizeof(float), "it is passed as an array");

typedef struct {
    mp_floor floor;
    int32_t width, height; /* of the shadow map */
} mp_ground;

static inline bool mp_is_shadow_side(int32_t side) {
    return side > 0 && side <= MP_MAX_SHADOW_SIDE && side % MP_SHADOW_STEP == 0;
}

/* What stands between the sun and the floor. Heights are 0 where nothing does. */
typedef struct {
    int32_t width, height;
    float *solid;          /* (height, width) the highest opaque surface */
    float *veil, *opacity; /* the highest translucent one, and the densest; NULL if there can be none */
    float *sharp, *soft;   /* (height / 2, width / 2) the shadow on the floor, before and after its blur */
} mp_shadow_map;

#endif
