/* The fragments of cut-out and blended triangles, which must be shaded before it is known what they hide. */
#ifndef MP_FRAGMENTS_H
#define MP_FRAGMENTS_H

#include "core/raster/tile.h"

/* Shades the tile's fragments and empties their queue. Cut-out fragments that pass the alpha test become the
 * owners of their samples, as opaque ones do. Blended fragments are sorted at each sample and blended over
 * the planes, or in a shadow pass are written to the shadow map. */
void mp_flush_fragments(mp_tile *tile, mp_alpha_mode mode);

#endif
