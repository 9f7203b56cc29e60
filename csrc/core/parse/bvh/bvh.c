#include "core/parse/bvh/bvh.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/limits.h"
#include "core/base/quaternion.h"
#include "core/parse/text/numbers.h"

enum { MOST_CHANNELS = 9 }; /* for one joint */

static const struct {
    const char *word;
    size_t width;
} KINDS[MP_BVH_KINDS] = {{"position", 3}, {"rotation", 4}, {"scale", 3}};

typedef struct {
    int kind, axis;
    size_t column; /* the first column of the joint's translation, rotation or scale */
} channel;

typedef struct {
    mp_text text;
    mp_bvh *bvh;
    mp_table channels;
    mp_table defaults; /* a frame's values before any channel has set them */
} bvh_reader;

/* A spreadsheet leaves semicolons between the words, and after them. */
static bool separates(char letter) {
    return mp_is_space(letter) || letter == ';';
}

static void skip_separators(mp_text *text) {
    for (mp_text_skip_spaces(text); text->at < text->end && *text->at == ';'; mp_text_skip_spaces(text)) {
        text->at++;
    }
}

/* Skips separators, up to the end of the line. Returns whether the line has another word. */
static bool has_word(mp_text *text) {
    while (text->at < text->end && separates(*text->at) && !mp_is_line_end(*text->at)) {
        text->at++;
    }
    return text->at < text->end && !mp_is_line_end(*text->at);
}

static const char *word_end(const mp_text *text) {
    const char *at = text->at;
    while (at < text->end && !separates(*at) && !strchr("{}:", *at)) {
        at++;
    }
    return at + (at == text->at && at < text->end);
}

/* Consumes the next word if it is `keyword`, and returns whether it was. */
static bool accept(mp_text *text, const char *keyword) {
    skip_separators(text);
    const char *stop = word_end(text);
    bool found = mp_is_keyword(text->at, stop, keyword);
    text->at = found ? stop : text->at;
    return found;
}

static inline double read_number(mp_text *text, const char *owner) {
    double value = 0;
    const char *stop = mp_scan_double(text->at, text->end, true, &value);
    if (!stop || !(fabs(value) < 1e30) || (stop < text->end && !separates(*stop) && *stop != '}')) {
        mp_text_expected(text, owner, "a finite number");
        return 0;
    }
    text->at = stop;
    return value;
}

static int64_t read_count(mp_text *text, const char *owner) {
    skip_separators(text);
    const char *first = text->at;
    double value = read_number(text, owner);
    if (value < 0 || value > 1e18 || value != floor(value)) {
        text->at = first;
        mp_text_expected(text, owner, "a whole number");
        return 0;
    }
    return (int64_t)value;
}

/* A name runs to the end of its line or to a brace, so it may hold spaces. */
static void open_joint(bvh_reader *reader, int64_t parent, bool is_end) {
    mp_text *text = &reader->text;
    has_word(text);
    const char *first = text->at;
    while (text->at < text->end && !mp_is_line_end(*text->at) && *text->at != '{') {
        text->at++;
    }
    const char *stop = is_end ? first : text->at;
    while (stop > first && separates(stop[-1])) {
        stop--;
    }
    if (!accept(text, "{")) {
        mp_text_expected(text, "a joint", "a {");
    }
    if (reader->bvh->joints.count == MP_MAX_NODES) {
        mp_text_over_limit(text, "joints", MP_MAX_NODES);
    }
    mp_bvh_joint *joint = mp_text_add(text, &reader->bvh->joints, 1, sizeof *joint);
    if (joint) {
        *joint = (mp_bvh_joint){mp_text_span_of(text, first, stop), parent, is_end, {0, 0, 0}, {-1, -1, -1}};
    }
}

static void read_channel(bvh_reader *reader, mp_bvh_joint *joint) {
    mp_text *text = &reader->text;
    skip_separators(text);
    const char *stop = word_end(text);
    int axis = stop > text->at ? (*text->at | 0x20) - 'x' : -1, kind = 0;
    while (axis >= 0 && kind < MP_BVH_KINDS && !mp_is_keyword(text->at + 1, stop, KINDS[kind].word)) {
        kind++;
    }
    if (axis < 0 || axis > 2 || kind == MP_BVH_KINDS) {
        mp_text_expected(text, "CHANNELS", "a name such as Xposition or Zrotation");
        return;
    }
    text->at = stop;
    if (joint->columns[kind] < 0) {
        joint->columns[kind] = (int64_t)reader->bvh->columns;
        reader->bvh->columns += KINDS[kind].width;
    }
    if (reader->channels.count == (size_t)MOST_CHANNELS * MP_MAX_NODES) {
        mp_text_over_limit(text, "channels", MOST_CHANNELS * MP_MAX_NODES);
    }
    channel *row = mp_text_add(text, &reader->channels, 1, sizeof *row);
    if (row) {
        *row = (channel){kind, axis, (size_t)joint->columns[kind]};
    }
}

/* Reads one statement inside the joint `open`, and returns the joint that is open after it. */
static int64_t read_statement(bvh_reader *reader, int64_t open) {
    mp_text *text = &reader->text;
    mp_bvh_joint *joint = (mp_bvh_joint *)reader->bvh->joints.rows + open;
    bool is_end = accept(text, "end") || accept(text, "endsite");
    if (is_end || accept(text, "joint")) {
        open_joint(reader, open, is_end);
        return (int64_t)reader->bvh->joints.count - 1;
    }
    if (accept(text, "}")) {
        return joint->parent;
    }
    if (accept(text, "offset")) {
        for (size_t axis = 0; axis < 3; axis++) {
            skip_separators(text);
            joint->offset[axis] = read_number(text, "OFFSET");
        }
    } else if (accept(text, "channels")) {
        for (int64_t left = read_count(text, "CHANNELS"); left > 0 && text->status == MP_OK; left--) {
            read_channel(reader, joint);
        }
    } else {
        mp_text_expected(text, "a joint", "OFFSET, CHANNELS, JOINT, End Site or its closing }");
    }
    return open;
}

static void read_hierarchy(bvh_reader *reader) {
    mp_text *text = &reader->text;
    if (!accept(text, "hierarchy")) {
        mp_text_expected(text, "a BVH file", "to start with HIERARCHY");
    }
    while (accept(text, "root")) {
        open_joint(reader, -1, false);
        for (int64_t open = (int64_t)reader->bvh->joints.count - 1; open >= 0 && text->status == MP_OK;) {
            mp_text_continues(text);
            open = read_statement(reader, open);
        }
    }
    if (!reader->bvh->joints.count) {
        mp_text_expected(text, "HIERARCHY", "a ROOT");
    }
}

static void make_defaults(bvh_reader *reader) {
    const mp_bvh *bvh = reader->bvh;
    double *row = mp_text_add(&reader->text, &reader->defaults, bvh->columns + 1, sizeof *row);
    for (size_t i = 0; row && i < bvh->joints.count; i++) {
        const mp_bvh_joint *joint = (const mp_bvh_joint *)bvh->joints.rows + i;
        const double *values[] = {joint->offset, (const double[]){0, 0, 0, 1}, (const double[]){1, 1, 1}};
        for (size_t kind = 0; kind < MP_BVH_KINDS; kind++) {
            if (joint->columns[kind] >= 0) {
                memcpy(row + joint->columns[kind], values[kind], KINDS[kind].width * sizeof *row);
            }
        }
    }
}

/* Reads a frame, or returns false if the file ends first. It may span lines, but must end at a line end. */
static bool read_frame(bvh_reader *reader, double *row) {
    mp_text *text = &reader->text;
    size_t line = text->line, on_first_line = 0, count = reader->channels.count;
    for (size_t i = 0; i < count; i++) {
        if (!has_word(text)) {
            skip_separators(text);
        }
        if (text->at == text->end) {
            return false;
        }
        const channel *current = (const channel *)reader->channels.rows + i;
        double value = read_number(text, "a frame");
        on_first_line += text->line == line;
        if (current->kind == MP_BVH_ROTATION) {
            mp_quat *rotation = (mp_quat *)(row + current->column);
            *rotation = mp_quat_multiply(*rotation, mp_quat_about(current->axis, value));
        } else {
            row[current->column + (size_t)current->axis] = value;
        }
    }
    if (has_word(text)) {
        text->line = line;
        mp_text_fail(text, MP_BAD_FORMAT, "the frame has %s numbers than the joints' %zu channels",
                     on_first_line < count ? "fewer" : "more", count);
    }
    return true;
}

static void read_frames(bvh_reader *reader) {
    mp_text *text = &reader->text;
    mp_bvh *bvh = reader->bvh;
    for (skip_separators(text); bvh->columns && mp_text_continues(text); skip_separators(text)) {
        if (bvh->values.count + bvh->columns > MP_MAX_ANIMATION_VALUES) {
            mp_text_over_limit(text, "animation values", MP_MAX_ANIMATION_VALUES);
        }
        double *row = mp_text_add(text, &bvh->values, bvh->columns, sizeof *row);
        if (row && read_frame(reader, memcpy(row, reader->defaults.rows, bvh->columns * sizeof *row))) {
            bvh->frames++;
        } else if (text->status == MP_OK) {
            mp_text_note(text, "the last frame is cut off, and was left out");
        }
    }
    bvh->values.count = bvh->frames * bvh->columns;
}

static void read_motion(bvh_reader *reader) {
    mp_text *text = &reader->text;
    mp_bvh *bvh = reader->bvh;
    if (!accept(text, "motion") || !accept(text, "frames")) {
        mp_text_expected(text, "a BVH file", "MOTION and Frames: after its joints");
    }
    accept(text, ":");
    int64_t declared = read_count(text, "Frames:");
    size_t line = text->line;
    if (declared > MP_MAX_ANIMATION_VALUES / (int64_t)(bvh->columns ? bvh->columns : 1)) {
        mp_text_over_limit(text, "animation values", MP_MAX_ANIMATION_VALUES);
    }
    if (!accept(text, "frame") || !accept(text, "time")) {
        mp_text_expected(text, "MOTION", "a Frame Time:");
    }
    accept(text, ":");
    skip_separators(text);
    bvh->frame_time = read_number(text, "Frame Time:");
    size_t time_line = text->line;
    make_defaults(reader);
    read_frames(reader);
    text->line = time_line;
    if (bvh->frames > 1 && bvh->frame_time <= 0) {
        mp_text_fail(text, MP_BAD_FORMAT, "Frame Time: must be more than 0");
    }
    text->line = line;
    if (text->status == MP_OK && bvh->columns && (int64_t)bvh->frames != declared) {
        mp_text_note(text, "Frames: says %" PRId64 ", but the file has %zu", declared, bvh->frames);
    }
}

mp_status mp_bvh_parse(const mp_runtime *runtime, mp_bvh *bvh, const char *bytes, size_t size,
                       mp_error *error) {
    *bvh = (mp_bvh){0};
    bvh_reader reader = {.text = mp_text_open(runtime, bytes, size, &bvh->notes, error), .bvh = bvh};
    read_hierarchy(&reader);
    if (reader.text.status == MP_OK) {
        read_motion(&reader);
    }
    mp_table_free(&reader.channels);
    mp_table_free(&reader.defaults);
    return reader.text.status;
}

void mp_bvh_free(mp_bvh *bvh) {
    mp_table_free(&bvh->joints);
    mp_table_free(&bvh->values);
    mp_table_free(&bvh->notes);
}
