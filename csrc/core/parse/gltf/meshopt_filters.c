/* Undoing the filters that put directions, rotations, floats and colours in forms that compress well. */
#include <math.h>

#include "core/parse/bytes.h"
#include "core/parse/gltf/meshopt_codecs.h"

/* Four integers of 1 or 2 bytes. */
typedef struct {
    uint8_t *bytes;
    size_t size;
} element;

static int64_t unsigned_at(element item, size_t index) {
    return (int64_t)mp_load_bits(item.bytes + index * item.size, item.size, false);
}

static double signed_at(element item, size_t index) {
    return (double)mp_bits_as_signed((uint64_t)unsigned_at(item, index), item.size);
}

/* Stores `fraction`, from -1 or 0 to 1, as a normalised integer. NaN, which only a damaged stream gives, is
 * stored as the minimum. */
static void store(element item, size_t index, double fraction, bool is_signed) {
    double largest = (double)((1U << (8 * item.size - is_signed)) - 1);
    long value = lround(largest * fmin(fmax(fraction, is_signed ? -1 : 0), 1));
    mp_store_little(item.bytes + index * item.size, item.size, (uint64_t)value);
}

static void unfold_direction(element item) {
    double one = signed_at(item, 2), x = signed_at(item, 0) / one, y = signed_at(item, 1) / one;
    double z = 1 - fabs(x) - fabs(y), fold = fmin(z, 0);
    const double direction[] = {x - copysign(fold, x), y - copysign(fold, y), z};
    double length = sqrt(direction[0] * direction[0] + direction[1] * direction[1] + z * z);
    for (size_t axis = 0; axis < 3; axis++) {
        store(item, axis, direction[axis] / length, true);
    }
}

/* The largest component is omitted. The last integer holds its index, and the scale of the other three. */
static void complete_quaternion(element item) {
    size_t largest = (size_t)unsigned_at(item, 3) & 3;
    double scale = sqrt(2) * (double)(unsigned_at(item, 3) | 3), parts[4], rest = 1;
    for (size_t i = 0; i < 3; i++) {
        parts[i] = signed_at(item, i) / scale;
        rest -= parts[i] * parts[i];
    }
    parts[3] = sqrt(fmax(rest, 0));
    for (size_t i = 0; i < 4; i++) {
        store(item, (largest + 1 + i) % 4, parts[i], true);
    }
}

/* Converts from YCoCg. The last integer's top set bit marks the bit depth, and the bits below are alpha. */
static void convert_color(element item) {
    int64_t marked = unsigned_at(item, 3), top = 1;
    while (top < marked) {
        top = 2 * top + 1;
    }
    double luma = (double)unsigned_at(item, 0), orange = signed_at(item, 1), green = signed_at(item, 2);
    int64_t alpha = (marked & top >> 1) << 1 | (marked & 1);
    const double color[] = {luma + orange - green, luma + green, luma - orange - green, (double)alpha};
    for (size_t i = 0; i < 4; i++) {
        store(item, i, color[i] / (double)top, false);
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
