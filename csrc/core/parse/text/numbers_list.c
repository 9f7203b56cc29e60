/* Parsing lists of numbers that are separated by spaces. */
#include "core/parse/text/numbers.h"

enum { WORDS_BETWEEN_POLLS = 1 << 18, LONGEST_QUOTE = 40 };

static bool is_space(char letter) {
    return (unsigned char)letter <= ' ';
}

size_t mp_count_words(const char *text, size_t size) {
    size_t count = size > 0 && !is_space(text[0]);
    /* A one-byte count for each short block lets the compiler use its widest vectors. */
    for (size_t start = 1; start < size; start += 240) {
        size_t stop = mp_min_size(size, start + 240);
        uint8_t in_block = 0;
        for (size_t i = start; i < stop; i++) {
            in_block += (int)is_space(text[i - 1]) & (int)!is_space(text[i]);
        }
        count += in_block;
    }
    return count;
}

static mp_status refuse(const char *text, const char *word, const char *end, mp_list_type type,
                        mp_error *error) {
    error->line = 1;
    for (const char *at = text; at < word; at++) {
        error->line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    }
    int length = 0;
    while (length < LONGEST_QUOTE && word + length < end && !is_space(word[length])) {
        length++;
    }
    return mp_fail(error, MP_BAD_FORMAT, "'%.*s' is not %s", length, word,
                   type == MP_LIST_I32 ? "a 32-bit whole number" : "a number");
}

static inline const char *scan_one(void *values, mp_list_type type, size_t index, const char *at,
                                   const char *end) {
    if (type == MP_LIST_F32) {
        return mp_scan_float(at, end, true, (float *)values + index);
    }
    if (type == MP_LIST_F64) {
        return mp_scan_double(at, end, true, (double *)values + index);
    }
    int64_t value = 0;
    const char *stop = mp_scan_integer(at, end, &value);
    ((int32_t *)values)[index] = (int32_t)value;
    return value < INT32_MIN || value > INT32_MAX ? NULL : stop;
}

mp_status mp_scan_list(const mp_runtime *runtime, void *values, mp_list_type type, size_t count,
                       const char *text, size_t size, mp_error *error) {
    const char *at = text, *end = text + size;
    for (size_t i = 0; i < count; i++) {
        while (at < end && is_space(*at)) {
            at++;
        }
        const char *stop = scan_one(values, type, i, at, end);
        if (!stop || (stop < end && !is_space(*stop))) {
            return refuse(text, at, end, type, error);
        }
        at = stop + (stop < end);
        if ((i + 1) % WORDS_BETWEEN_POLLS == 0 && mp_interrupted(runtime)) {
            return MP_INTERRUPTED;
        }
    }
    return MP_OK;
}
