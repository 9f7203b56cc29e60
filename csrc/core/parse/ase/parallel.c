/* Reading a file of many objects on every core.
 *
 * It is cut wherever a line starts an object. If each piece then turns out to be whole objects and nothing
 * else, joining them gives just what one pass would. */
#include <stdlib.h>
#include <string.h>

#include "core/parse/ase/reader.h"

/* Ctrl-C has to wait for a piece. */
enum { USUAL_PIECE_BYTES = 1 << 19, MOST_PIECE_BYTES = 1 << 24 };

typedef struct {
    mp_text_span span;
    mp_ase ase;
    int64_t lines; /* that it ends */
    mp_status status;
} piece;

typedef struct {
    const char *text;
    mp_ase_reader *head; /* it has read all before the first piece */
    piece *pieces;
    size_t count;
} job;

/* The start of the first such line after `from`, or else `size`. It gives up past the longest piece. */
static size_t next_object(const char *text, size_t from, size_t size) {
    static const char START[] = "\n*GEOMOBJECT";
    const char *end = text + mp_min_size(size, from + MOST_PIECE_BYTES);
    for (const char *at = text + mp_min_size(from, size); (at = memchr(at, '\n', (size_t)(end - at))); at++) {
        if ((size_t)(end - at) > sizeof START && memcmp(at, START, sizeof START - 1) == 0) {
            return (size_t)(at + 1 - text);
        }
    }
    return size;
}

static bool cut(job *work, size_t start, size_t size) {
    while (start < size) {
        size_t stop = next_object(work->text, start + USUAL_PIECE_BYTES, size);
        if (stop - start > MOST_PIECE_BYTES) {
            return false;
        }
        work->pieces[work->count++].span = (mp_text_span){(int64_t)start, (int64_t)stop};
        start = stop;
    }
    return work->count > 1;
}

static void read_piece(void *context, size_t index, size_t worker) {
    (void)worker;
    const job *work = context;
    const mp_ase *whole = work->head->ase;
    piece *own = &work->pieces[index];
    mp_ase_reader reader = mp_ase_open(&(mp_runtime){0}, &own->ase, work->text, own->span, &(mp_error){0});
    reader.version = work->head->version;
    own->ase.frame_speed = whole->frame_speed, own->ase.ticks_per_frame = whole->ticks_per_frame;
    own->status = mp_ase_read_all(&reader);
    own->lines = (int64_t)reader.text.line - 1;
    bool has_settings = own->ase.materials.count || reader.version != work->head->version ||
                        own->ase.frame_speed != whole->frame_speed ||
                        own->ase.ticks_per_frame != whole->ticks_per_frame;
    if (own->status == MP_OVER_LIMIT || has_settings) {
        own->status = MP_BAD_FORMAT;
    }
}

static void move_rows(mp_text *text, mp_table *to, mp_table *from, size_t row_bytes) {
    void *added = from->count ? mp_text_add(text, to, from->count, row_bytes) : NULL;
    if (added) {
        memcpy(added, from->rows, from->count * row_bytes);
    }
    mp_table_free(from);
}

/* Makes the piece's lines and indices count from the start of the file. */
static void renumber(mp_ase *own, const mp_ase *whole, int64_t lines) {
    for (size_t i = 0; i < own->objects.count; i++) {
        ((mp_ase_object *)own->objects.rows)[i].line += lines;
    }
    for (size_t i = 0; i < own->meshes.count; i++) {
        mp_ase_mesh *mesh = (mp_ase_mesh *)own->meshes.rows + i;
        mesh->object += (int64_t)whole->objects.count;
        for (size_t list = 0; list < MP_ASE_LISTS; list++) {
            mesh->starts[list] += (int64_t)whole->lists[list].count;
            mesh->stops[list] += (int64_t)whole->lists[list].count;
        }
    }
    for (size_t i = 0; i < own->tracks.count; i++) {
        mp_ase_track *track = (mp_ase_track *)own->tracks.rows + i;
        track->object += (int64_t)whole->objects.count;
        track->start += (int64_t)whole->keys.count, track->stop += (int64_t)whole->keys.count;
    }
}

static void append(mp_text *text, mp_ase *whole, piece *own) {
    int64_t lines = (int64_t)text->line - 1;
    renumber(&own->ase, whole, lines);
    move_rows(text, &whole->objects, &own->ase.objects, sizeof(mp_ase_object));
    move_rows(text, &whole->meshes, &own->ase.meshes, sizeof(mp_ase_mesh));
    move_rows(text, &whole->tracks, &own->ase.tracks, sizeof(mp_ase_track));
    move_rows(text, &whole->keys, &own->ase.keys, sizeof(double));
    for (mp_ase_list list = 0; list < MP_ASE_LISTS; list++) {
        move_rows(text, &whole->lists[list], &own->ase.lists[list], mp_ase_row_bytes(list));
    }
    for (size_t i = 0; i < own->ase.notes.count; i++) {
        const mp_note *note = (const mp_note *)own->ase.notes.rows + i;
        text->line = (size_t)(lines + note->line);
        mp_text_note(text, "%s", note->message);
    }
    text->line = (size_t)(lines + own->lines + 1);
}

static mp_status read_pieces(const mp_runtime *runtime, job *work) {
    mp_ase_reader *head = work->head;
    mp_status status = mp_ase_read_all(head);
    status = status == MP_OK ? mp_parallel_for(runtime, work->count, read_piece, work) : status;
    for (piece *own = work->pieces; own < work->pieces + work->count; own++) {
        status = status == MP_OK ? own->status : status;
        if (status == MP_OK) {
            append(&head->text, head->ase, own);
            status = head->text.status;
        }
        mp_ase_free(&own->ase);
    }
    return status == MP_OVER_LIMIT || head->ase->objects.count > MP_MAX_NODES ? MP_BAD_FORMAT : status;
}

mp_status mp_ase_parse_in_pieces(const mp_runtime *runtime, mp_ase *ase, const char *text, size_t size) {
    *ase = (mp_ase){0};
    if (mp_worker_count(runtime) == 1) {
        return MP_BAD_FORMAT;
    }
    size_t first = next_object(text, 0, size);
    job work = {text, .pieces = calloc(size / USUAL_PIECE_BYTES + 1, sizeof(piece))};
    mp_status status = work.pieces ? MP_BAD_FORMAT : MP_NO_MEMORY;
    if (work.pieces && cut(&work, first, size)) {
        mp_error unused = {0};
        mp_ase_reader head = mp_ase_open(runtime, ase, text, (mp_text_span){0, (int64_t)first}, &unused);
        work.head = &head;
        status = read_pieces(runtime, &work);
    }
    free(work.pieces);
    return status;
}
