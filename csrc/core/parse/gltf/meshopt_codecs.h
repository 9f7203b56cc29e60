/* The three codecs and the filters behind meshopt.h. */
#ifndef MP_MESHOPT_CODECS_H
#define MP_MESHOPT_CODECS_H

#include "core/parse/gltf/meshopt.h"

/* A cursor between a stream's header and tail. Reading past the end gives 0 and sets `damaged`. */
typedef struct {
    const uint8_t *at, *end;
    bool damaged;
} mp_meshopt_data;

static inline unsigned mp_meshopt_byte(mp_meshopt_data *data) {
    data->damaged |= data->at == data->end;
    return data->at < data->end ? *data->at++ : 0;
}

/* Decodes a zigzag-coded integer, whose lowest bit is its sign. */
static inline uint32_t mp_unzigzag(uint32_t code) {
    return (code >> 1) ^ (0U - (code & 1));
}

/* Each returns false if it was interrupted. */
bool mp_meshopt_attributes(const mp_runtime *runtime, uint8_t *out, const mp_meshopt *stream,
                           mp_meshopt_data *data);
bool mp_meshopt_triangles(const mp_runtime *runtime, uint8_t *out, const mp_meshopt *stream,
                          mp_meshopt_data *data);
bool mp_meshopt_indices(const mp_runtime *runtime, uint8_t *out, const mp_meshopt *stream,
                        mp_meshopt_data *data);

/* Undoes the stream's filter on the decoded elements, in place. */
void mp_meshopt_unfilter(uint8_t *elements, const mp_meshopt *stream);

#endif
