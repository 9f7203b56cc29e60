/* Parsing a file of many objects on every core.
 *
 * The file is cut into pieces at lines that start an object. If each piece turns out to hold whole objects
 * and nothing else, joining the results gives exactly what a single pass would. */
#include <stdlib.h>
#include <string.h>

#include "core/parse/ase/reader.h"

/* A piece can't be interrupted, so its size is limited. */
enum { USUAL_PIECE_BYTES = 1 << 19, MOST_PIECE_BYTES = 1 << 24 };

typedef struct {
    mp_text_span span;
    mp_ase ase;
    int64_t lines; /* the number of line ends in the piece */
    mp_status status;
} piece;

typedef struct {
    const char *text;
    mp_ase_reader *head; /* the reader of the text before the first piece */
    piece *pieces;
    size_t count;
} job;

/* The offset of the next line that starts an object, or `size` if none is within MOST_PIECE_BYTES. */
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
    piece *part = &work->pieces[index];
    mp_ase_reader reader = mp_ase_open(&(mp_runtime){0}, &part->ase, work->text, part->span, &(mp_error){0});
    reader.version = work->head->version;
    part->ase.frame_speed = whole->frame_speed, part->ase.ticks_per_frame = whole->ticks_per_frame;
    part->status = mp_ase_read_all(&reader);
    part->lines = (int64_t)reader.text.line - 1;
    bool has_settings = part->ase.materials.count || reader.version != work->head->version ||
                        part->ase.frame_speed != whole->frame_speed ||
                        part->ase.ticks_per_frame != whole->ticks_per_frame;
    if (part->status == MP_OVER_LIMIT || has_settings) {
        part->status = MP_BAD_FORMAT;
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
static void renumber(mp_ase *partial, const mp_ase *whole, int64_t lines) {
    for (size_t i = 0; i < partial->objects.count; i++) {
        ((mp_ase_object *)partial->objects.rows)[i].line += lines;
    }
    for (size_t i = 0; i < partial->meshes.count; i++) {
        mp_ase_mesh *mesh = (mp_ase_mesh *)partial->meshes.rows + i;
        mesh->object += (int64_t)whole->objects.count;
        for (size_t list = 0; list < MP_ASE_LISTS; list++) {
            mesh->starts[list] += (int64_t)whole->lists[list].count;
            mesh->stops[list] += (int64_t)whole->lists[list].count;
        }
    }
    for (size_t i = 0; i < partial->tracks.count; i++) {
        mp_ase_track *track = (mp_ase_track *)partial->tracks.rows + i;
        track->object += (int64_t)whole->objects.count;
        track->start += (int64_t)whole->keys.count, track->stop += (int64_t)whole->keys.count;
    }
}

static void append(mp_text *text, mp_ase *whole, piece *part) {
    int64_t lines = (int64_t)text->line - 1;
    renumber(&part->ase, whole, lines);
    move_rows(text, &whole->objects, &part->ase.objects, sizeof(mp_ase_object));
    move_rows(text, &whole->meshes, &part->ase.meshes, sizeof(mp_ase_mesh));
    move_rows(text, &whole->tracks, &part->ase.tracks, sizeof(mp_ase_track));
    move_rows(text, &whole->keys, &part->ase.keys, sizeof(double));
    for (mp_ase_list list = 0; list < MP_ASE_LISTS; list++) {
        move_rows(text, &whole->lists[list], &part->ase.lists[list], mp_ase_row_bytes(list));
    }
    for (size_t i = 0; i < part->ase.notes.count; i++) {
        const mp_note *note = (const mp_note *)part->ase.notes.rows + i;
        text->line = (size_t)(lines + note->line);
        mp_text_note(text, "%s", note->message);
    }
    text->line = (size_t)(lines + part->lines + 1);
}

static mp_status read_pieces(const mp_runtime *runtime, job *work) {
    mp_ase_reader *head = work->head;
    mp_status status = mp_ase_read_all(head);
    status = status == MP_OK ? mp_parallel_for(runtime, work->count, read_piece, work) : status;
    for (piece *part = work->pieces; part < work->pieces + work->count; part++) {
        status = status == MP_OK ? part->status : status;
        if (status == MP_OK) {
            append(&head->text, head->ase, part);
            status = head->text.status;
        }
        mp_ase_free(&part->ase);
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
