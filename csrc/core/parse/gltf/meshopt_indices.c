/* Triangles are coded against queues of recent edges and vertices; other indices as differences. */
#include "core/parse/bytes.h"
#include "core/parse/gltf/meshopt_codecs.h"

enum { QUEUE = 16, NEW = 0, EXPLICIT = 15, BETWEEN_POLLS = 1 << 16 };

typedef struct {
    mp_meshopt_data *data;
    uint32_t next, last; /* the next unseen vertex, and the last index that was stored explicitly */
    uint32_t edges[QUEUE][2], vertices[QUEUE];
    unsigned edge_count, vertex_count;
} triangle_decoder;

static uint32_t read_varint(mp_meshopt_data *data) {
    uint32_t value = 0;
    unsigned byte = 0x80;
    for (unsigned shift = 0; shift < 32 && byte & 0x80; shift += 7) {
        byte = mp_meshopt_byte(data);
        value |= (byte & 0x7f) << shift;
    }
    return value;
}

static void remember_edge(triangle_decoder *decoder, uint32_t from, uint32_t to) {
    uint32_t *edge = decoder->edges[decoder->edge_count++ % QUEUE];
    edge[0] = from;
    edge[1] = to;
}

static void remember_vertex(triangle_decoder *decoder, uint32_t vertex) {
    decoder->vertices[decoder->vertex_count++ % QUEUE] = vertex;
}

/* `code` is NEW or EXPLICIT. Any other code means that the vertex is in the queue, `age` entries back. */
static uint32_t read_vertex(triangle_decoder *decoder, unsigned code, unsigned age) {
    if (code == EXPLICIT) {
        return decoder->last += mp_unzigzag(read_varint(decoder->data));
    }
    return code == NEW ? decoder->next++ : decoder->vertices[(decoder->vertex_count - 1 - age) % QUEUE];
}

static void read_with_shared_edge(triangle_decoder *decoder, uint32_t *corners, unsigned code,
                                  bool has_steps) {
    memcpy(corners, decoder->edges[(decoder->edge_count - 1 - (code >> 4)) % QUEUE], 2 * sizeof *corners);
    unsigned third = code & 15;
    bool is_step = has_steps && (third == 13 || third == 14);
    corners[2] = is_step ? decoder->last += third == 13 ? UINT32_MAX : 1 : read_vertex(decoder, third, third);
    if (is_step || third == NEW || third == EXPLICIT) {
        remember_vertex(decoder, corners[2]);
    }
}

static void read_without_shared_edge(triangle_decoder *decoder, uint32_t *corners, unsigned code,
                                     const uint8_t *common) {
    bool is_common = code < 0xfe;
    unsigned pair = is_common ? common[code & 15] : mp_meshopt_byte(decoder->data);
    decoder->next = is_common || pair ? decoder->next : 0;
    const unsigned codes[] = {code == 0xff ? EXPLICIT : NEW, pair >> 4, pair & 15};
    for (size_t i = 0; i < 3; i++) {
        corners[i] = read_vertex(decoder, codes[i], codes[i] - 1);
    }
    for (size_t i = 0; i < 3; i++) {
        if (codes[i] == NEW || codes[i] == EXPLICIT) {
            remember_vertex(decoder, corners[i]);
        }
    }
    remember_edge(decoder, corners[1], corners[0]);
}

bool mp_meshopt_triangles(const mp_runtime *runtime, uint8_t *out, const mp_meshopt *stream,
                          mp_meshopt_data *data) {
    triangle_decoder decoder = {.data = data};
    for (size_t triangle = 0; triangle < stream->count / 3 && !data->damaged; triangle++) {
        if (triangle % BETWEEN_POLLS == 0 && mp_interrupted(runtime)) {
            return false;
        }
        unsigned code = stream->bytes[1 + triangle];
        uint32_t corners[3];
        if (code < 0xf0) {
            read_with_shared_edge(&decoder, corners, code, stream->bytes[0] & 1);
        } else {
            read_without_shared_edge(&decoder, corners, code, data->end);
        }
        remember_edge(&decoder, corners[2], corners[1]);
        remember_edge(&decoder, corners[0], corners[2]);
        for (size_t i = 0; i < 3; i++) {
            mp_store_little(out + (3 * triangle + i) * stream->stride, stream->stride, corners[i]);
        }
    }
    return true;
}

bool mp_meshopt_indices(const mp_runtime *runtime, uint8_t *out, const mp_meshopt *stream,
                        mp_meshopt_data *data) {
    uint32_t last[2] = {0, 0};
    for (size_t i = 0; i < stream->count && !data->damaged; i++) {
        if (i % BETWEEN_POLLS == 0 && mp_interrupted(runtime)) {
            return false;
        }
        uint32_t code = read_varint(data);
        last[code & 1] += mp_unzigzag(code >> 1);
        mp_store_little(out + i * stream->stride, stream->stride, last[code & 1]);
    }
    return true;
}
