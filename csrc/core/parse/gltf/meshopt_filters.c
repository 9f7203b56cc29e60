/* Directions, rotations, floats and colours, back from the forms in which they compress well. */
#include <math.h>

#include "core/parse/bytes.h"
#include "core/parse/gltf/meshopt_codecs.h"

/* Four integers of 1 or 2 bytes. */
typedef struct {
    uint8_t *bytes;
    size_t size;
} element;

static int64_t unsigned_at(element own, size_t place) {
    return (int64_t)mp_load_bits(own.bytes + place * own.size, own.size, false);
}

static double signed_at(element own, size_t place) {
    return (double)mp_bits_as_signed((uint64_t)unsigned_at(own, place), own.size);
}

/* Stores a share, from -1 or 0 to 1, of the largest integer. NaN, which only a damaged stream gives, is the
 * least. */
static void store(element own, size_t place, double share, bool is_signed) {
    double largest = (double)((1U << (8 * own.size - is_signed)) - 1);
    long value = lround(largest * fmin(fmax(share, is_signed ? -1 : 0), 1));
    mp_store_little(own.bytes + place * own.size, own.size, (uint64_t)value);
}

static void unfold_direction(element own) {
    double one = signed_at(own, 2), x = signed_at(own, 0) / one, y = signed_at(own, 1) / one;
    double z = 1 - fabs(x) - fabs(y), fold = fmin(z, 0);
    const double direction[] = {x - copysign(fold, x), y - copysign(fold, y), z};
    double length = sqrt(direction[0] * direction[0] + direction[1] * direction[1] + z * z);
    for (size_t axis = 0; axis < 3; axis++) {
        store(own, axis, direction[axis] / length, true);
    }
}

/* The largest component is left out. The last integer has its place, and the scale of the others. */
static void complete_quaternion(element own) {
    size_t largest = (size_t)unsigned_at(own, 3) & 3;
    double scale = sqrt(2) * (double)(unsigned_at(own, 3) | 3), parts[4], rest = 1;
    for (size_t i = 0; i < 3; i++) {
        parts[i] = signed_at(own, i) / scale;
        rest -= parts[i] * parts[i];
    }
    parts[3] = sqrt(fmax(rest, 0));
    for (size_t i = 0; i < 4; i++) {
        store(own, (largest + 1 + i) % 4, parts[i], true);
    }
}

/* From YCoCg. The highest bit of the last integer marks the depth, and the rest of it is alpha. */
static void convert_color(element own) {
    int64_t marked = unsigned_at(own, 3), top = 1;
    while (top < marked) {
        top = 2 * top + 1;
    }
    double luma = (double)unsigned_at(own, 0), orange = signed_at(own, 1), green = signed_at(own, 2);
    int64_t alpha = (marked & top >> 1) << 1 | (marked & 1);
    const double color[] = {luma + orange - green, luma + green, luma - orange - green, (double)alpha};
    for (size_t i = 0; i < 4; i++) {
        store(own, i, color[i] / (double)top, false);
    }
}

static void scale_mantissa(uint8_t *bytes) {
    double mantissa = (double)mp_bits_as_signed(mp_load_bits(bytes, 3, false), 3);
    float value = (float)ldexp(mantissa, (int)mp_bits_as_signed(bytes[3], 1));
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    mp_store_little(bytes, sizeof bits, bits);
}

void mp_meshopt_unfilter(uint8_t *elements, const mp_meshopt *stream) {
    size_t size = stream->count * stream->stride;
    for (size_t at = 0; stream->filter == MP_MESHOPT_EXPONENTIAL && at < size; at += 4) {
        scale_mantissa(elements + at);
    }
    void (*const filters[])(element) = {[MP_MESHOPT_OCTAHEDRAL] = unfold_direction,
                                        [MP_MESHOPT_QUATERNION] = complete_quaternion,
                                        [MP_MESHOPT_COLOR] = convert_color};
    for (size_t at = 0; filters[stream->filter] && at < size; at += stream->stride) {
        filters[stream->filter]((element){elements + at, stream->stride == 4 ? 1 : 2});
    }
}
