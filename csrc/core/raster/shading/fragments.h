/* Cut-out and blended triangles, which must be shaded before it is known what they hide. */
#ifndef MP_FRAGMENTS_H
#define MP_FRAGMENTS_H

#include "core/raster/tile.h"

/* Shades the tile's fragments and empties their list. Those of a cut-out that are kept take their samples
 * as opaque ones do. Blended ones are ordered at each sample, and laid over the planes; or if the frame is
 * casting, go into its shadow map. */
void mp_settle_fragments(mp_tile *tile, mp_alpha_mode mode);

#endif
