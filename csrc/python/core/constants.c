/* The core's limits, paddings and enumerations, so that Python needs no copy of them. */
#include "python/core/module.h"

#include "core/base/limits.h"
#include "core/blend/mix.h"
#include "core/blend/tracks.h"
#include "core/deform/gradient_morph.h"
#include "core/motion/goals.h"
#include "core/parse/ase/ase.h"
#include "core/parse/fbx/motion.h"
#include "core/parse/gltf/meshopt.h"
#include "core/parse/obj/obj.h"
#include "core/raster/draw.h"
#include "core/weights/radial.h"
#include "runtime/space.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))

static const struct {
    const char *name;
    long long value;
} NUMBERS[] = {
    {"MAX_FILE_BYTES", MP_MAX_FILE_BYTES},   {"MAX_VERTICES", MP_MAX_VERTICES},
    {"MAX_TRIANGLES", MP_MAX_TRIANGLES},     {"MAX_NODES", MP_MAX_NODES},
    {"MAX_NESTING", MP_MAX_NESTING},         {"MAX_TEXTURE_SIDE", MP_MAX_TEXTURE_SIDE},
    {"MAX_FRAME_SIDE", MP_MAX_FRAME_SIDE},   {"MAX_SHADOW_SIDE", MP_MAX_SHADOW_SIDE},
    {"SHADOW_STEP", MP_SHADOW_STEP},         {"MAX_KEYS", MP_MAX_KEYS},
    {"MAX_HELPERS", MP_MAX_HELPERS},         {"MAX_ANIMATION_VALUES", MP_MAX_ANIMATION_VALUES},
    {"MAX_FBX_LAYERS", MP_FBX_MOST_LAYERS},  {"JOINT_PADDING", MP_JOINT_PADDING},
    {"KEY_PADDING", MP_KEY_PADDING},         {"GRADIENT_LANES", MP_GRADIENT_LANES},
    {"TABLE_ALIGNMENT", MP_TABLE_ALIGNMENT}, {"STEP_RATE", MP_STEP_RATE},
    {"MOST_STEP_PARTS", MP_MOST_STEP_PARTS},
};

enum { MOST_MEMBERS = 16 };

/* Each becomes a tuple of names, in which a name's index is its value in C. */
static const struct {
    const char *name;
    const char *members[MOST_MEMBERS];
} ENUMERATIONS[] = {
    {"KERNELS",
     {[MP_LINEAR_KERNEL] = "linear",
      [MP_THIN_PLATE] = "thin-plate",
      [MP_CUBIC_KERNEL] = "cubic",
      [MP_GAUSSIAN] = "gaussian",
      [MP_MULTIQUADRIC] = "multiquadric"}},
    {"TABLE_KINDS",
     {[MP_SCHEME_TABLE] = "scheme",
      [MP_EASING_TABLE] = "easing",
      [MP_KEYS_TABLE] = "keys",
      [MP_CYCLE_TABLE] = "cycle",
      [MP_BOUNDS_TABLE] = "bounds",
      [MP_PINS_TABLE] = "pins",
      [MP_TRAVEL_TABLE] = "travel",
      [MP_TARGETS_TABLE] = "targets",
      [MP_SKELETON_TABLE] = "skeleton",
      [MP_GRADIENT_TABLE] = "gradient",
      [MP_SURFACE_TABLE] = "surface"}},
    {"ARRAY_TYPES",
     {[MP_UINT16] = "uint16", [MP_INT32] = "int32", [MP_FLOAT32] = "float32", [MP_FLOAT64] = "float64"}},
    {"SCHEME_KINDS",
     {[MP_INVERSE_DISTANCE] = "inverse-distance",
      [MP_NEAREST] = "nearest",
      [MP_RADIAL] = "radial",
      [MP_BANDS] = "bands",
      [MP_POLAR_BANDS] = "polar-bands",
      [MP_LOCAL_FIELD] = "local-field",
      [MP_BARYCENTRIC] = "barycentric",
      [MP_NATURAL_NEIGHBORS] = "natural-neighbors",
      [MP_SAMPLED] = "sampled"}},
    {"INTERPOLATIONS",
     {[MP_STEP] = "step", [MP_LINEAR] = "linear", [MP_EASED] = "smooth", [MP_CUBIC] = "cubic"}},
    {"SHADINGS",
     {[MP_FLAT] = "flat",
      [MP_SMOOTH] = "smooth",
      [MP_CEL] = "cel",
      [MP_UNLIT] = "unlit",
      [MP_CLAY] = "clay"}},
    {"WRAPS", {[MP_REPEAT] = "repeat", [MP_CLAMP] = "clamp", [MP_MIRROR] = "mirror"}},
    {"ALPHA_MODES", {[MP_OPAQUE] = "opaque", [MP_CUTOUT] = "cutout", [MP_BLEND] = "blend"}},
    {"OBJ_SETTINGS",
     {[MP_OBJ_OBJECT] = "o",
      [MP_OBJ_GROUP] = "g",
      [MP_OBJ_MATERIAL] = "usemtl",
      [MP_OBJ_SMOOTHING] = "s",
      [MP_OBJ_LIBRARY] = "mtllib"}},
    {"ASE_LISTS",
     {[MP_ASE_POSITIONS] = "positions",
      [MP_ASE_FACES] = "faces",
      [MP_ASE_FACE_TRAITS] = "face_traits",
      [MP_ASE_UVS] = "uvs",
      [MP_ASE_UV_FACES] = "uv_faces",
      [MP_ASE_COLORS] = "colors",
      [MP_ASE_COLOR_FACES] = "color_faces",
      [MP_ASE_NORMALS] = "normals",
      [MP_ASE_NORMAL_FACES] = "normal_faces"}},
    {"ASE_CHANNELS",
     {[MP_ASE_POSITION] = "translation", [MP_ASE_ROTATION] = "rotation", [MP_ASE_SCALE] = "scale"}},
    {"MESHOPT_MODES",
     {[MP_MESHOPT_ATTRIBUTES] = "ATTRIBUTES",
      [MP_MESHOPT_TRIANGLES] = "TRIANGLES",
      [MP_MESHOPT_INDICES] = "INDICES"}},
    {"MESHOPT_FILTERS",
     {[MP_MESHOPT_NONE] = "NONE",
      [MP_MESHOPT_OCTAHEDRAL] = "OCTAHEDRAL",
      [MP_MESHOPT_QUATERNION] = "QUATERNION",
      [MP_MESHOPT_EXPONENTIAL] = "EXPONENTIAL",
      [MP_MESHOPT_COLOR] = "COLOR"}},
    {"ASE_CURVES", {[MP_ASE_LINEAR] = "linear", [MP_ASE_TCB] = "tcb", [MP_ASE_BEZIER] = "bezier"}},
};

static PyObject *tuple_of(const char *const members[MOST_MEMBERS]) {
    Py_ssize_t count = 0;
    while (count < MOST_MEMBERS && members[count]) {
        count++;
    }
    PyObject *tuple = PyTuple_New(count);
    for (Py_ssize_t i = 0; tuple && i < count; i++) {
        PyObject *member = PyUnicode_InternFromString(members[i]);
        if (!member || PyTuple_SetItem(tuple, i, member) < 0) {
            Py_CLEAR(tuple);
        }
    }
    return tuple;
}

/* A dict from each method's name to its index, summary, max_degrees and aligns_signs. */
static PyObject *rotation_methods(void) {
    PyObject *methods = PyDict_New();
    for (size_t i = 0; methods && i < mp_rotation_method_count; i++) {
        const mp_rotation_method *method = &mp_rotation_methods[i];
        PyObject *row = Py_BuildValue("nsdO", (Py_ssize_t)i, method->summary, method->max_degrees,
                                      method->aligns_signs ? Py_True : Py_False);
        if (!row || PyDict_SetItemString(methods, method->name, row) < 0) {
            Py_CLEAR(methods);
        }
        Py_XDECREF(row);
    }
    return methods;
}

/* Steals the reference to `value`, which is NULL if creating it failed. */
static bool add(PyObject *module, const char *name, PyObject *value) {
    bool added = PyModule_AddObjectRef(module, name, value) == 0;
    Py_XDECREF(value);
    return added;
}

int mpy_add_constants(PyObject *module) {
    bool ok = add(module, "ROTATION_METHODS", rotation_methods());
    for (size_t i = 0; ok && i < LENGTH(NUMBERS); i++) {
        ok = add(module, NUMBERS[i].name, PyLong_FromLongLong(NUMBERS[i].value));
    }
    for (size_t i = 0; ok && i < LENGTH(ENUMERATIONS); i++) {
        ok = add(module, ENUMERATIONS[i].name, tuple_of(ENUMERATIONS[i].members));
    }
    return ok ? 0 : -1;
}
