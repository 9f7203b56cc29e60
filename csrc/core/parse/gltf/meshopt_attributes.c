/* Each element is stored as its difference from the one before. A block of elements is split into planes, one
 * for each byte of an element, and a plane into groups of 16 that each take as few bits as they need. */
#include "core/parse/bytes.h"
#include "core/parse/gltf/meshopt_codecs.h"

enum { GROUP = 16, LONGEST_BLOCK = 256, BLOCK_BYTES = 8192, CHANNEL = 4 };
enum { NARROW, WIDE, ALL_ZERO, LITERAL, VERSION_0 }; /* how a plane is stored */
enum { BYTE_DELTAS, SHORT_DELTAS, XOR_DELTAS };      /* how a channel's four planes are decoded */

/* The bits in a delta, by a plane's storage and a group's header. */
static const unsigned BITS[][4] = {
    [NARROW] = {0, 1, 2, 4}, [WIDE] = {1, 2, 4, 8}, [VERSION_0] = {0, 2, 4, 8}};

static void read_group(uint8_t *deltas, unsigned bits, mp_meshopt_data *data) {
    unsigned all_set = (1U << bits) - 1, packed = 0;
    for (unsigned i = 0; i < GROUP; i++) {
        unsigned used = i * bits % 8;
        packed = bits && !used ? mp_meshopt_byte(data) : packed;
        deltas[i] = (uint8_t)(packed >> (bits == 1 ? used : 8 - bits - used) & all_set);
    }
    /* A delta with all bits set didn't fit, and is stored as a whole byte after the group. */
    for (unsigned i = 0; bits % 8 && i < GROUP; i++) {
        deltas[i] = deltas[i] == all_set ? (uint8_t)mp_meshopt_byte(data) : deltas[i];
    }
}

static void read_plane(uint8_t *deltas, size_t count, unsigned storage, mp_meshopt_data *data) {
    if (storage == ALL_ZERO || storage == LITERAL) {
        for (size_t i = 0; i < count; i++) {
            deltas[i] = storage == LITERAL ? (uint8_t)mp_meshopt_byte(data) : 0;
        }
        return;
    }
    size_t groups = mp_chunks(count, GROUP);
    uint32_t headers = 0;
    for (size_t i = 0; i < mp_chunks(groups, 4); i++) {
        headers |= mp_meshopt_byte(data) << 8 * i;
    }
    for (size_t group = 0; group < groups; group++) {
        read_group(deltas + GROUP * group, BITS[storage][headers >> 2 * group & 3], data);
    }
}

static uint32_t with_delta(uint32_t last, uint32_t delta, unsigned mode) {
    if ((mode & 3) == XOR_DELTAS) {
        unsigned rotation = mode >> 4;
        return last ^ (delta >> rotation | delta << ((32 - rotation) & 31));
    }
    unsigned bits = mode == SHORT_DELTAS ? 16 : 8, mask = (1U << bits) - 1;
    uint32_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += bits) {
        result |= (((last >> shift) + mp_unzigzag(delta >> shift & mask)) & mask) << shift;
    }
    return result;
}

/* `before` is the element before the block's first. */
static void read_block(uint8_t *out, size_t count, const uint8_t *before, const mp_meshopt *stream,
                       mp_meshopt_data *data) {
    size_t stride = stream->stride, channels = stride / CHANNEL;
    bool has_modes = stream->bytes[0] & 1;
    uint8_t storages[LONGEST_BLOCK / CHANNEL] = {0}, planes[CHANNEL][LONGEST_BLOCK] = {{0}};
    for (size_t channel = 0; has_modes && channel < channels; channel++) {
        storages[channel] = (uint8_t)mp_meshopt_byte(data);
    }
    for (size_t channel = 0; channel < channels; channel++) {
        unsigned mode = has_modes ? stream->bytes[stream->size - channels + channel] : BYTE_DELTAS;
        data->damaged |= mode > SHORT_DELTAS && (mode & 15) != XOR_DELTAS;
        for (size_t byte = 0; byte < CHANNEL; byte++) {
            read_plane(planes[byte], count, has_modes ? storages[channel] >> 2 * byte & 3 : VERSION_0, data);
        }
        uint32_t value = (uint32_t)mp_load_bits(before + CHANNEL * channel, CHANNEL, false);
        for (size_t i = 0; i < count; i++) {
            const uint8_t delta[] = {planes[0][i], planes[1][i], planes[2][i], planes[3][i]};
            value = with_delta(value, (uint32_t)mp_load_bits(delta, CHANNEL, false), mode);
            mp_store_little(out + i * stride + CHANNEL * channel, CHANNEL, value);
        }
    }
}

bool mp_meshopt_attributes(const mp_runtime *runtime, uint8_t *out, const mp_meshopt *stream,
                           mp_meshopt_data *data) {
    size_t stride = stream->stride, block = mp_min_size(BLOCK_BYTES / stride / GROUP * GROUP, LONGEST_BLOCK);
    const uint8_t *baseline =
        stream->bytes + stream->size - stride - (stream->bytes[0] & 1 ? stride / CHANNEL : 0);
    for (size_t first = 0; first < stream->count && !data->damaged; first += block) {
        if (mp_interrupted(runtime)) {
            return false;
        }
        uint8_t *rows = out + first * stride;
        read_block(rows, mp_min_size(block, stream->count - first), first ? rows - stride : baseline, stream,
                   data);
    }
    return true;
}
