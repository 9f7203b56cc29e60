#include "core/parse/gltf/meshopt.h"

#include "core/base/limits.h"
#include "core/parse/gltf/meshopt_codecs.h"

enum { WIDEST = 256, NEWEST_VERSION = 1 };

static const struct {
    unsigned header;      /* the header byte of version 0 */
    size_t most_per_byte; /* the most decoded bytes that one stored byte can give */
    bool (*decode)(const mp_runtime *, uint8_t *, const mp_meshopt *, mp_meshopt_data *);
} MODES[] = {
    [MP_MESHOPT_ATTRIBUTES] = {0xa0, 1024, mp_meshopt_attributes},
    [MP_MESHOPT_TRIANGLES] = {0xe0, 12, mp_meshopt_triangles},
    [MP_MESHOPT_INDICES] = {0xd0, 4, mp_meshopt_indices},
};

static bool has_valid_stride(const mp_meshopt *stream) {
    size_t stride = stream->stride;
    if (stream->mode != MP_MESHOPT_ATTRIBUTES) {
        return stream->filter == MP_MESHOPT_NONE && (stride == 2 || stride == 4);
    }
    if (stream->filter == MP_MESHOPT_NONE || stream->filter == MP_MESHOPT_EXPONENTIAL) {
        return stride > 0 && stride % 4 == 0 && stride <= WIDEST;
    }
    return stride == 8 || (stride == 4 && stream->filter != MP_MESHOPT_QUATERNION);
}

/* The bytes before the data: the header, and a code for each triangle. */
static size_t head_size(const mp_meshopt *stream) {
    return 1 + (stream->mode == MP_MESHOPT_TRIANGLES ? stream->count / 3 : 0);
}

static size_t tail_size(const mp_meshopt *stream) {
    if (stream->mode != MP_MESHOPT_ATTRIBUTES) {
        return stream->mode == MP_MESHOPT_TRIANGLES ? 16 : 4;
    }
    bool has_modes = stream->bytes[0] & 1;
    size_t used = stream->stride + (has_modes ? stream->stride / 4 : 0), least = has_modes ? 24 : 32;
    return used > least ? used : least;
}

mp_status mp_meshopt_check(const mp_meshopt *stream, mp_error *error) {
    if (!has_valid_stride(stream) || (stream->mode == MP_MESHOPT_TRIANGLES && stream->count % 3)) {
        return mp_fail_at(error, 0, MP_BAD_FORMAT,
                          "its byteStride or count doesn't suit its mode and filter");
    }
    if (stream->count > (size_t)MP_MAX_FILE_BYTES / stream->stride) {
        return mp_fail(error, MP_OVER_LIMIT, "its decompressed size is past the limit of %lld bytes",
                       MP_MAX_FILE_BYTES);
    }
    if (!stream->size || stream->bytes[0] - MODES[stream->mode].header > NEWEST_VERSION) {
        return mp_fail_at(error, 0, MP_BAD_FORMAT, "it is not a meshopt stream of a known version");
    }
    if (head_size(stream) + tail_size(stream) > stream->size ||
        stream->count * stream->stride / MODES[stream->mode].most_per_byte > stream->size) {
        return mp_fail_at(error, stream->size, MP_BAD_FORMAT, "%zu bytes can't hold its %zu elements",
                          stream->size, stream->count);
    }
    return MP_OK;
}

mp_status mp_meshopt_decode(const mp_runtime *runtime, uint8_t *out, const mp_meshopt *stream,
                            mp_error *error) {
    mp_meshopt_data data = {stream->bytes + head_size(stream),
                            stream->bytes + stream->size - tail_size(stream), false};
    if (!MODES[stream->mode].decode(runtime, out, stream, &data)) {
        return MP_INTERRUPTED;
    }
    if (data.damaged || data.at != data.end) {
        return mp_fail_at(error, (size_t)(data.at - stream->bytes), MP_BAD_FORMAT,
                          "the stream is damaged or cut off");
    }
    mp_meshopt_unfilter(out, stream);
    return MP_OK;
}
