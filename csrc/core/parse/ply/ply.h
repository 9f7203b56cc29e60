/* Stanford's PLY, as text or as binary of either byte order. Unknown properties are skipped. */
#ifndef MP_PLY_H
#define MP_PLY_H

#include "core/parse/text/text.h"

/* Each table is empty if the file lacks it. Integer colours are scaled to the range from 0 to 1. */
typedef struct {
    mp_table positions, normals, uvs, colors; /* float[3], [3], [2] and [4] for each vertex */
    mp_table sizes;                           /* int32_t for each polygon: its number of corners, 3 or more */
    mp_table face_colors;                     /* float[4] for each polygon */
    mp_table corners;                         /* int32_t for each corner: its vertex, in range */
    mp_table corner_uvs;                      /* float[2] for each corner */
    mp_table textures;                        /* mp_text_span for each TextureFile comment */
    mp_table notes;
} mp_ply;

/* Parses `bytes`, which the spans in the result refer to. Call mp_ply_free afterwards, even on failure. */
mp_status mp_ply_parse(const mp_runtime *runtime, mp_ply *ply, const char *bytes, size_t size,
                       mp_error *error);
void mp_ply_free(mp_ply *ply);

#endif
