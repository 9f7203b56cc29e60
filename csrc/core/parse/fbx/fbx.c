/* The parser of binary FBX. */
#include "core/parse/fbx/fbx.h"

#include <math.h>

#include "core/base/limits.h"
#include "core/parse/bytes.h"

static const char MAGIC[] = "Kaydara FBX Binary";

enum {
    BYTE_ORDER_AT = 22,
    VERSION_AT = 23,
    HEADER_SIZE = 27,
    FIRST_WITH_LONG_OFFSETS = 7500,
    MOST_INFLATION = 1032, /* the highest compression ratio of deflate */
    RECORDS_BETWEEN_POLLS = 1 << 14
};

typedef struct {
    const mp_runtime *runtime;
    mp_fbx *fbx;
    mp_error *error;
    const uint8_t *bytes;
    size_t at;
    size_t word; /* the size of an offset, in bytes */
    uint64_t array_bytes;
} binary_reader;

static uint64_t take(binary_reader *reader, size_t size) {
    reader->at += size;
    return mp_load_bits(reader->bytes + reader->at - size, size, false);
}

/* The bytes of a number of this kind, or of an array's element; 0 for an unknown kind. */
static size_t size_of(char kind) {
    static const uint8_t SIZES[128] = {
        ['B'] = 1, ['C'] = 1, ['Z'] = 1, ['Y'] = 2, ['I'] = 4, ['F'] = 4, ['L'] = 8,
        ['D'] = 8, ['b'] = 1, ['c'] = 1, ['i'] = 4, ['f'] = 4, ['l'] = 8, ['d'] = 8};
    return (unsigned char)kind < sizeof SIZES ? SIZES[(unsigned char)kind] : 0;
}

static mp_status overrun(const binary_reader *reader) {
    return mp_fail_at(reader->error, reader->at, MP_BAD_FORMAT, "a value runs past the end of its record");
}

static mp_status read_span(binary_reader *reader, mp_fbx_value *value, size_t end) {
    uint64_t length = end - reader->at >= 4 ? take(reader, 4) : UINT64_MAX;
    if (length > end - reader->at) {
        return overrun(reader);
    }
    value->start = (uint32_t)reader->at;
    reader->at += length;
    value->stop = (uint32_t)reader->at;
    return MP_OK;
}

static mp_status read_array(binary_reader *reader, mp_fbx_value *value, size_t end) {
    size_t start = reader->at;
    if (end - start < 12) {
        return overrun(reader);
    }
    uint64_t count = take(reader, 4), encoding = take(reader, 4), size = count * size_of(value->kind);
    mp_status status = read_span(reader, value, end);
    uint64_t stored = value->stop - value->start;
    value->whole = (int64_t)count;
    value->deflated = encoding == 1;
    if (status == MP_OK && (reader->array_bytes += size) > (uint64_t)MP_MAX_FILE_BYTES) {
        return mp_fail_at(reader->error, start, MP_OVER_LIMIT,
                          "the inflated size of the arrays is past the limit of %lld bytes",
                          MP_MAX_FILE_BYTES);
    }
    if (status == MP_OK && (value->deflated ? size > MOST_INFLATION * stored : encoding || size != stored)) {
        return mp_fail_at(reader->error, start, MP_BAD_FORMAT,
                          "an array claims %zu numbers, which its %zu bytes can't hold", (size_t)count,
                          (size_t)stored);
    }
    return status;
}

static mp_status read_value(binary_reader *reader, mp_fbx_value *value, size_t end) {
    if (reader->at == end) {
        return overrun(reader);
    }
    char kind = (char)take(reader, 1);
    size_t size = size_of(kind);
    *value = (mp_fbx_value){.kind = kind, .real = NAN};
    if (kind == MP_FBX_STRING || kind == MP_FBX_BYTES) {
        mp_status status = read_span(reader, value, end);
        const char *text = (const char *)reader->bytes;
        value->whole = kind == MP_FBX_STRING ? mp_fbx_key(text + value->start, text + value->stop) : 0;
        return status;
    }
    if (!size) {
        return mp_fail_at(reader->error, reader->at - 1, MP_BAD_FORMAT, "a value is of no known type");
    }
    if (kind >= 'a') {
        return read_array(reader, value, end);
    }
    if (size > end - reader->at) {
        return overrun(reader);
    }
    uint64_t bits = take(reader, size);
    bool is_real = kind == 'F' || kind == 'D';
    value->kind = MP_FBX_NUMBER;
    value->whole = is_real ? 0 : mp_bits_as_signed(bits, size);
    value->real = is_real ? mp_bits_as_real(bits, size) : (double)value->whole;
    return MP_OK;
}

static mp_status read_values(binary_reader *reader, size_t count, size_t end) {
    mp_status status = MP_OK;
    for (size_t i = 0; i < count && status == MP_OK; i++) {
        mp_fbx_value *value = mp_table_add(&reader->fbx->values, 1, sizeof *value);
        status = value ? read_value(reader, value, end) : MP_NO_MEMORY;
    }
    reader->at = end;
    return status;
}

/* Reads a record's name and values. `end` gets its end offset, or 0 for the null record that ends a list. */
static mp_status read_record(binary_reader *reader, int32_t parent, size_t parent_end, size_t *end) {
    mp_fbx *fbx = reader->fbx;
    size_t start = reader->at;
    const char *cause =
        parent < 0 ? "the file is cut off or damaged" : "a record runs past the end of its parent";
    if (parent_end - start <= 3 * reader->word) {
        return mp_fail_at(reader->error, start, MP_BAD_FORMAT, "%s", cause);
    }
    uint64_t stop = take(reader, reader->word), count = take(reader, reader->word);
    uint64_t values_size = take(reader, reader->word), name_size = take(reader, 1);
    *end = (size_t)stop;
    if (!stop && !name_size) {
        return MP_OK;
    }
    if (stop > parent_end || values_size > stop || count > values_size ||
        reader->at + name_size + values_size > stop) {
        return mp_fail_at(reader->error, start, MP_BAD_FORMAT, "%s", cause);
    }
    if (fbx->records.count == MP_FBX_MOST_ROWS || fbx->values.count + count > MP_FBX_MOST_ROWS) {
        return mp_fail_at(reader->error, start, MP_OVER_LIMIT,
                          "the number of records or values is past the limit of %d", MP_FBX_MOST_ROWS);
    }
    if (fbx->records.count % RECORDS_BETWEEN_POLLS == 0 && mp_interrupted(reader->runtime)) {
        return MP_INTERRUPTED;
    }
    mp_fbx_record *record = mp_table_add(&fbx->records, 1, sizeof *record);
    if (!record) {
        return MP_NO_MEMORY;
    }
    const char *name = (const char *)reader->bytes + reader->at;
    *record = (mp_fbx_record){mp_fbx_key(name, name + name_size), parent, (int32_t)fbx->values.count,
                              (int32_t)count, (uint32_t)start};
    reader->at += name_size;
    return read_values(reader, count, reader->at + values_size);
}

static mp_status read_records(binary_reader *reader, size_t size) {
    struct {
        int32_t record;
        size_t end;
    } open[MP_MAX_NESTING + 1] = {{-1, size}};
    for (size_t depth = 0;;) {
        size_t end = 0;
        bool has_room = depth == 0 || reader->at < open[depth].end;
        mp_status status = has_room ? read_record(reader, open[depth].record, open[depth].end, &end) : MP_OK;
        if (status != MP_OK || (!end && depth == 0)) {
            return status;
        }
        if (!end) {
            reader->at = open[depth--].end;
        } else if (depth == MP_MAX_NESTING) {
            return mp_fail_at(reader->error, reader->at, MP_OVER_LIMIT,
                              "the depth of nested records is past the limit of %d", MP_MAX_NESTING);
        } else {
            open[++depth].record = (int32_t)reader->fbx->records.count - 1;
            open[depth].end = end;
        }
    }
}

mp_status mp_fbx_parse(const mp_runtime *runtime, mp_fbx *fbx, const char *bytes, size_t size,
                       mp_error *error) {
    *fbx = (mp_fbx){0};
    if (size < sizeof MAGIC - 1 || memcmp(bytes, MAGIC, sizeof MAGIC - 1) != 0) {
        return mp_fbx_parse_text(runtime, fbx, bytes, size, error);
    }
    if (size < HEADER_SIZE) {
        return mp_fail_at(error, size, MP_BAD_FORMAT, "the file is cut off in its header");
    }
    binary_reader reader = {runtime, fbx, error, (const uint8_t *)bytes, VERSION_AT, 4, 0};
    if (bytes[BYTE_ORDER_AT]) {
        const char *cause = bytes[BYTE_ORDER_AT] == 1
                                ? "big-endian FBX is not supported; save it again"
                                : "the file is damaged, as by saving it from a text editor";
        return mp_fail_at(error, BYTE_ORDER_AT, MP_BAD_FORMAT, "%s", cause);
    }
    fbx->version = (int64_t)take(&reader, 4);
    if (fbx->version < MP_FBX_OLDEST) {
        return mp_fail_at(error, VERSION_AT, MP_BAD_FORMAT, MP_FBX_TOO_OLD, (int)fbx->version / 1000,
                          (int)fbx->version / 100 % 10);
    }
    reader.word = fbx->version >= FIRST_WITH_LONG_OFFSETS ? 8 : 4;
    return read_records(&reader, size);
}

void mp_fbx_free(mp_fbx *fbx) {
    mp_table_free(&fbx->records);
    mp_table_free(&fbx->values);
    mp_table_free(&fbx->notes);
}
