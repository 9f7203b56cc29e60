/* The keywords of ASE's scene settings, materials and objects. */
#include <math.h>

#include "core/parse/ase/reader.h"

static mp_ase_material *current_material(const mp_ase_reader *reader) {
    return (mp_ase_material *)reader->ase->materials.rows + reader->material;
}

static mp_ase_map *current_map(const mp_ase_reader *reader) {
    return (mp_ase_map *)((char *)current_material(reader) + reader->map);
}

/* The field at `offset` in the record that the current block describes. */
static void *field(const mp_ase_reader *reader, size_t offset) {
    switch (reader->blocks[reader->depth].kind) {
    case MP_ASE_IN_SCENE:
        return (char *)reader->ase + offset;
    case MP_ASE_IN_MATERIAL:
        return (char *)current_material(reader) + offset;
    case MP_ASE_IN_MAP:
        return (char *)current_map(reader) + offset;
    default:
        return (char *)mp_ase_current_object(reader) + offset;
    }
}

static void read_string(mp_ase_reader *reader, size_t offset) {
    *(mp_text_span *)field(reader, offset) = mp_ase_string(&reader->text);
}

/* NaN and infinity leave the default in place. */
static void read_number(mp_ase_reader *reader, size_t offset) {
    double value = mp_ase_number(reader);
    if (isfinite(value)) {
        *(double *)field(reader, offset) = value;
    }
}

static void read_triple(mp_ase_reader *reader, size_t offset) {
    for (size_t axis = 0; axis < 3; axis++) {
        read_number(reader, offset + axis * sizeof(double));
    }
}

static void read_version(mp_ase_reader *reader, size_t unused) {
    (void)unused;
    if (mp_ase_has_argument(&reader->text)) {
        reader->version = mp_ase_integer(reader);
    }
}

static void open_material(mp_ase_reader *reader, size_t unused) {
    (void)unused;
    int64_t number = mp_ase_has_argument(&reader->text) ? mp_ase_integer(reader) : -1;
    mp_ase_material *material = mp_text_add(&reader->text, &reader->ase->materials, 1, sizeof *material);
    if (material) {
        *material = (mp_ase_material){
            .owner = reader->material,
            .number = number,
            .diffuse = {0.8, 0.8, 0.8},
            .diffuse_map.tiling = {1, 1},
            .opacity_map.tiling = {1, 1},
        };
        reader->material = (int64_t)reader->ase->materials.count - 1;
    }
}

static void close_material(mp_ase_reader *reader) {
    reader->material = current_material(reader)->owner;
}

static void open_map(mp_ase_reader *reader, size_t offset) {
    reader->map = offset;
}

static void note_other_map(mp_ase_reader *reader, size_t unused) {
    (void)unused;
    current_material(reader)->has_other_maps = true;
}

/* A map that mixes or filters others is taken to be the first of them that has a bitmap. */
static void open_inner_map(mp_ase_reader *reader, size_t unused) {
    (void)unused;
    reader->skip_block = current_map(reader)->bitmap.stop != 0;
}

/* A material other than Standard has only generic maps, with its colour map in slot 0 or 1. */
static void open_generic_map(mp_ase_reader *reader, size_t offset) {
    open_map(reader, offset);
    open_inner_map(reader, 0);
}

static void read_map_slot(mp_ase_reader *reader, size_t unused) {
    (void)unused;
    mp_ase_block *block = &reader->blocks[reader->depth];
    if (block->keyword->read == open_generic_map && mp_ase_integer(reader) > 1) {
        block->kind = MP_ASE_IN_UNKNOWN;
    }
}

static void open_object(mp_ase_reader *reader, size_t is_shape) {
    if (reader->ase->objects.count == MP_MAX_NODES) {
        mp_text_over_limit(&reader->text, "nodes", MP_MAX_NODES);
    }
    if (is_shape) {
        mp_text_note(&reader->text, "the lines of shapes (*SHAPEOBJECT) are left out");
    }
    mp_ase_object *object = mp_text_add(&reader->text, &reader->ase->objects, 1, sizeof *object);
    if (object) {
        *object = (mp_ase_object){
            .line = (int64_t)reader->text.line,
            .material = -1,
            .color = {0.8, 0.8, 0.8},
            .scale = {1, 1, 1},
            .rows = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
        };
    }
    reader->meshes = reader->matrices = 0;
}

static void read_material_reference(mp_ase_reader *reader, size_t unused) {
    (void)unused;
    mp_ase_current_object(reader)->material = mp_ase_integer(reader);
}

static void open_matrix(mp_ase_reader *reader, size_t unused) {
    (void)unused;
    reader->skip_block = reader->matrices++ > 0;
}

static void read_matrix_name(mp_ase_reader *reader, size_t offset) {
    if (!mp_ase_current_object(reader)->name.stop) {
        read_string(reader, offset);
    }
}

static void read_row(mp_ase_reader *reader, size_t row) {
    mp_ase_object *object = mp_ase_current_object(reader);
    object->has_rows = true;
    for (size_t axis = 0; axis < 3; axis++) {
        object->rows[row][axis] = mp_ase_number(reader);
        if (!isfinite((float)object->rows[row][axis])) {
            mp_text_fail(&reader->text, MP_BAD_FORMAT, "%s holds NaN or infinity", reader->keyword->name);
        }
    }
}

static void note_skin(mp_ase_reader *reader, size_t unused) {
    (void)unused;
    mp_text_note(&reader->text, "skin weights (%s) are left out", reader->keyword->name);
}

static void note_visibility(mp_ase_reader *reader, size_t unused) {
    (void)unused;
    mp_text_note(&reader->text, "animated visibility (%s) is left out", reader->keyword->name);
}

#define OBJECT(field) offsetof(mp_ase_object, field)
#define MATERIAL(field) offsetof(mp_ase_material, field)
#define MAP(field) offsetof(mp_ase_map, field)

const mp_ase_keyword mp_ase_scene_keywords[] = {
    {"*3DSMAX_ASCIIEXPORT", MP_ASE_IN_TOP, read_version, 0, 0, NULL},
    {"*SCENE", MP_ASE_IN_TOP, NULL, 0, MP_ASE_IN_SCENE, NULL},
    {"*SCENE_FRAMESPEED", MP_ASE_IN_SCENE, read_number, offsetof(mp_ase, frame_speed), 0, NULL},
    {"*SCENE_TICKSPERFRAME", MP_ASE_IN_SCENE, read_number, offsetof(mp_ase, ticks_per_frame), 0, NULL},

    {"*MATERIAL_LIST", MP_ASE_IN_TOP, NULL, 0, MP_ASE_IN_MATERIAL_LIST, NULL},
    {"*MATERIAL", MP_ASE_IN_MATERIAL_LIST, open_material, 0, MP_ASE_IN_MATERIAL, close_material},
    {"*SUBMATERIAL", MP_ASE_IN_MATERIAL, open_material, 0, MP_ASE_IN_MATERIAL, close_material},
    {"*MATERIAL_NAME", MP_ASE_IN_MATERIAL, read_string, MATERIAL(name), 0, NULL},
    {"*MATERIAL_DIFFUSE", MP_ASE_IN_MATERIAL, read_triple, MATERIAL(diffuse), 0, NULL},
    {"*MATERIAL_TRANSPARENCY", MP_ASE_IN_MATERIAL, read_number, MATERIAL(transparency), 0, NULL},
    {"*MATERIAL_SELFILLUM", MP_ASE_IN_MATERIAL, read_number, MATERIAL(self_illumination), 0, NULL},
    {"*MAP_DIFFUSE", MP_ASE_IN_MATERIAL, open_map, MATERIAL(diffuse_map), MP_ASE_IN_MAP, NULL},
    {"*MAP_OPACITY", MP_ASE_IN_MATERIAL, open_map, MATERIAL(opacity_map), MP_ASE_IN_MAP, NULL},
    {"*MAP_GENERIC", MP_ASE_IN_MATERIAL, open_generic_map, MATERIAL(diffuse_map), MP_ASE_IN_MAP, NULL},
    {"*MAP_AMBIENT", MP_ASE_IN_MATERIAL, note_other_map, 0, MP_ASE_IN_UNKNOWN, NULL},
    {"*MAP_SPECULAR", MP_ASE_IN_MATERIAL, note_other_map, 0, MP_ASE_IN_UNKNOWN, NULL},
    {"*MAP_SHINE", MP_ASE_IN_MATERIAL, note_other_map, 0, MP_ASE_IN_UNKNOWN, NULL},
    {"*MAP_SHINESTRENGTH", MP_ASE_IN_MATERIAL, note_other_map, 0, MP_ASE_IN_UNKNOWN, NULL},
    {"*MAP_SELFILLUM", MP_ASE_IN_MATERIAL, note_other_map, 0, MP_ASE_IN_UNKNOWN, NULL},
    {"*MAP_FILTERCOLOR", MP_ASE_IN_MATERIAL, note_other_map, 0, MP_ASE_IN_UNKNOWN, NULL},
    {"*MAP_BUMP", MP_ASE_IN_MATERIAL, note_other_map, 0, MP_ASE_IN_UNKNOWN, NULL},
    {"*MAP_REFLECT", MP_ASE_IN_MATERIAL, note_other_map, 0, MP_ASE_IN_UNKNOWN, NULL},
    {"*MAP_REFRACT", MP_ASE_IN_MATERIAL, note_other_map, 0, MP_ASE_IN_UNKNOWN, NULL},
    {"*MAP_SUBNO", MP_ASE_IN_MAP, read_map_slot, 0, 0, NULL},
    {"*MAP_GENERIC", MP_ASE_IN_MAP, open_inner_map, 0, MP_ASE_IN_MAP, NULL},
    {"*BITMAP", MP_ASE_IN_MAP, read_string, MAP(bitmap), 0, NULL},
    {"*UVW_U_OFFSET", MP_ASE_IN_MAP, read_number, MAP(offset[0]), 0, NULL},
    {"*UVW_V_OFFSET", MP_ASE_IN_MAP, read_number, MAP(offset[1]), 0, NULL},
    {"*UVW_U_TILING", MP_ASE_IN_MAP, read_number, MAP(tiling[0]), 0, NULL},
    {"*UVW_V_TILING", MP_ASE_IN_MAP, read_number, MAP(tiling[1]), 0, NULL},
    {"*UVW_ANGLE", MP_ASE_IN_MAP, read_number, MAP(angle), 0, NULL},

    {"*GROUP", MP_ASE_IN_TOP, NULL, 0, MP_ASE_IN_TOP, NULL},
    {"*GEOMOBJECT", MP_ASE_IN_TOP, open_object, false, MP_ASE_IN_OBJECT, NULL},
    {"*HELPEROBJECT", MP_ASE_IN_TOP, open_object, false, MP_ASE_IN_OBJECT, NULL},
    {"*CAMERAOBJECT", MP_ASE_IN_TOP, open_object, false, MP_ASE_IN_OBJECT, NULL},
    {"*LIGHTOBJECT", MP_ASE_IN_TOP, open_object, false, MP_ASE_IN_OBJECT, NULL},
    {"*SHAPEOBJECT", MP_ASE_IN_TOP, open_object, true, MP_ASE_IN_OBJECT, NULL},
    {"*NODE_NAME", MP_ASE_IN_OBJECT, read_string, OBJECT(name), 0, NULL},
    {"*NODE_PARENT", MP_ASE_IN_OBJECT, read_string, OBJECT(parent), 0, NULL},
    {"*MATERIAL_REF", MP_ASE_IN_OBJECT, read_material_reference, 0, 0, NULL},
    {"*WIREFRAME_COLOR", MP_ASE_IN_OBJECT, read_triple, OBJECT(color), 0, NULL},
    {"*NODE_VISIBILITY_TRACK", MP_ASE_IN_OBJECT, note_visibility, 0, MP_ASE_IN_UNKNOWN, NULL},
    {"*MESH_WEIGHTS", MP_ASE_IN_MESH, note_skin, 0, MP_ASE_IN_UNKNOWN, NULL},
    {"*MESH_SOFTSKINVERTS", MP_ASE_IN_TOP, note_skin, 0, MP_ASE_IN_UNKNOWN, NULL},

    {"*NODE_TM", MP_ASE_IN_OBJECT, open_matrix, 0, MP_ASE_IN_MATRIX, NULL},
    {"*NODE_NAME", MP_ASE_IN_MATRIX, read_matrix_name, OBJECT(name), 0, NULL},
    {"*TM_ROW0", MP_ASE_IN_MATRIX, read_row, 0, 0, NULL},
    {"*TM_ROW1", MP_ASE_IN_MATRIX, read_row, 1, 0, NULL},
    {"*TM_ROW2", MP_ASE_IN_MATRIX, read_row, 2, 0, NULL},
    {"*TM_ROW3", MP_ASE_IN_MATRIX, read_row, 3, 0, NULL},
    {"*TM_POS", MP_ASE_IN_MATRIX, read_triple, OBJECT(position), 0, NULL},
    {"*TM_ROTAXIS", MP_ASE_IN_MATRIX, read_triple, OBJECT(axis), 0, NULL},
    {"*TM_ROTANGLE", MP_ASE_IN_MATRIX, read_number, OBJECT(angle), 0, NULL},
    {"*TM_SCALE", MP_ASE_IN_MATRIX, read_triple, OBJECT(scale), 0, NULL},
    {.name = ""},
};
