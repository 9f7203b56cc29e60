#include "python/core/module.h"

#include "core/parse/affine.h"
#include "core/parse/ase/ase.h"
#include "core/parse/bvh/bvh.h"
#include "core/parse/gltf/meshopt.h"
#include "core/parse/obj/obj.h"
#include "core/parse/ply/ply.h"
#include "core/parse/tga/tga.h"
#include "python/core/formats/tables.h"

#define SPAN "(2,)i8"

static const mpy_field ASE_MATERIAL[] = {
    MPY_FIELD(mp_ase_material, name, SPAN),
    MPY_FIELD(mp_ase_material, owner, "i8"),
    MPY_FIELD(mp_ase_material, number, "i8"),
    MPY_FIELD(mp_ase_material, diffuse, "(3,)f8"),
    MPY_FIELD(mp_ase_material, transparency, "f8"),
    MPY_FIELD(mp_ase_material, self_illumination, "f8"),
    MPY_FIELD(mp_ase_material, diffuse_map.bitmap, SPAN),
    MPY_FIELD(mp_ase_material, diffuse_map.offset, "(2,)f8"),
    MPY_FIELD(mp_ase_material, diffuse_map.tiling, "(2,)f8"),
    MPY_FIELD(mp_ase_material, diffuse_map.angle, "f8"),
    MPY_FIELD(mp_ase_material, opacity_map.bitmap, SPAN),
    MPY_FIELD(mp_ase_material, opacity_map.offset, "(2,)f8"),
    MPY_FIELD(mp_ase_material, opacity_map.tiling, "(2,)f8"),
    MPY_FIELD(mp_ase_material, opacity_map.angle, "f8"),
    MPY_FIELD(mp_ase_material, has_other_maps, "i8"),
    {0},
};

static const mpy_field ASE_OBJECT[] = {
    MPY_FIELD(mp_ase_object, name, SPAN),         MPY_FIELD(mp_ase_object, parent, SPAN),
    MPY_FIELD(mp_ase_object, line, "i8"),         MPY_FIELD(mp_ase_object, material, "i8"),
    MPY_FIELD(mp_ase_object, color, "(3,)f8"),    MPY_FIELD(mp_ase_object, has_rows, "i8"),
    MPY_FIELD(mp_ase_object, position, "(3,)f8"), MPY_FIELD(mp_ase_object, axis, "(3,)f8"),
    MPY_FIELD(mp_ase_object, angle, "f8"),        MPY_FIELD(mp_ase_object, scale, "(3,)f8"),
    MPY_FIELD(mp_ase_object, rows, "(4,3)f8"),    {0},
};

static const mpy_field ASE_MESH[] = {
    MPY_FIELD(mp_ase_mesh, object, "i8"),    MPY_FIELD(mp_ase_mesh, is_frame, "i8"),
    MPY_FIELD(mp_ase_mesh, ticks, "f8"),     MPY_FIELD(mp_ase_mesh, starts, "(9,)i8"),
    MPY_FIELD(mp_ase_mesh, stops, "(9,)i8"), {0},
};
_Static_assert(MP_ASE_LISTS == 9, "ASE_MESH has a start and a stop for each list");

static const mpy_field ASE_TRACK[] = {
    MPY_FIELD(mp_ase_track, object, "i8"),
    MPY_FIELD(mp_ase_track, channel, "i8"),
    MPY_FIELD(mp_ase_track, curve, "i8"),
    MPY_FIELD(mp_ase_track, start, "i8"),
    MPY_FIELD(mp_ase_track, stop, "i8"),
    MPY_FIELD(mp_ase_track, width, "i8"),
    {0},
};

static const mpy_field OBJ_STATEMENT[] = {
    MPY_FIELD(mp_obj_statement, setting, "i8"),
    MPY_FIELD(mp_obj_statement, first_triangle, "i8"),
    MPY_FIELD(mp_obj_statement, name, SPAN),
    {0},
};

static const mpy_field BVH_JOINT[] = {
    MPY_FIELD(mp_bvh_joint, name, SPAN),        MPY_FIELD(mp_bvh_joint, parent, "i8"),
    MPY_FIELD(mp_bvh_joint, is_end, "i8"),      MPY_FIELD(mp_bvh_joint, offset, "(3,)f8"),
    MPY_FIELD(mp_bvh_joint, columns, "(3,)i8"), {0},
};

static void put_ase(mpy_call *call, mp_ase *ase) {
    PyObject *dict =
        Py_BuildValue("{sdsd}", "frame_speed", ase->frame_speed, "ticks_per_frame", ase->ticks_per_frame);
    mpy_result(call, dict);
    mpy_put_records(call, dict, "materials", &ase->materials, ASE_MATERIAL, sizeof(mp_ase_material));
    mpy_put_records(call, dict, "objects", &ase->objects, ASE_OBJECT, sizeof(mp_ase_object));
    mpy_put_records(call, dict, "meshes", &ase->meshes, ASE_MESH, sizeof(mp_ase_mesh));
    mpy_put_records(call, dict, "tracks", &ase->tracks, ASE_TRACK, sizeof(mp_ase_track));
    mpy_put_notes(call, dict, &ase->notes);
    mpy_put_rows(call, dict, "keys", &ase->keys, "f8");
    mpy_put_rows(call, dict, "positions", &ase->lists[MP_ASE_POSITIONS], "(3,)f4");
    mpy_put_rows(call, dict, "faces", &ase->lists[MP_ASE_FACES], "(3,)i4");
    mpy_put_rows(call, dict, "face_traits", &ase->lists[MP_ASE_FACE_TRAITS], "(2,)u4");
    mpy_put_rows(call, dict, "uvs", &ase->lists[MP_ASE_UVS], "(2,)f4");
    mpy_put_rows(call, dict, "uv_faces", &ase->lists[MP_ASE_UV_FACES], "(3,)i4");
    mpy_put_rows(call, dict, "colors", &ase->lists[MP_ASE_COLORS], "(3,)f4");
    mpy_put_rows(call, dict, "color_faces", &ase->lists[MP_ASE_COLOR_FACES], "(3,)i4");
    mpy_put_rows(call, dict, "normals", &ase->lists[MP_ASE_NORMALS], "(3,)f4");
    mpy_put_rows(call, dict, "normal_faces", &ase->lists[MP_ASE_NORMAL_FACES], "(3,)i4");
}

MPY_PARSER(ase)

static void put_obj(mpy_call *call, mp_obj *obj) {
    PyObject *dict = PyDict_New();
    mpy_result(call, dict);
    mpy_put_records(call, dict, "statements", &obj->statements, OBJ_STATEMENT, sizeof(mp_obj_statement));
    mpy_put_notes(call, dict, &obj->notes);
    mpy_put_rows(call, dict, "positions", &obj->values[MP_OBJ_POSITIONS], "(3,)f4");
    mpy_put_rows(call, dict, "uvs", &obj->values[MP_OBJ_UVS], "(2,)f4");
    mpy_put_rows(call, dict, "normals", &obj->values[MP_OBJ_NORMALS], "(3,)f4");
    mpy_put_rows(call, dict, "colors", &obj->colors, "(4,)f4");
    mpy_put_rows(call, dict, "faces", &obj->corners[MP_OBJ_POSITIONS], "(3,)i4");
    mpy_put_rows(call, dict, "uv_faces", &obj->corners[MP_OBJ_UVS], "(3,)i4");
    mpy_put_rows(call, dict, "normal_faces", &obj->corners[MP_OBJ_NORMALS], "(3,)i4");
}

MPY_PARSER(obj)

static void put_bvh(mpy_call *call, mp_bvh *bvh) {
    PyObject *dict =
        Py_BuildValue("{sdsn}", "frame_time", bvh->frame_time, "frames", (Py_ssize_t)bvh->frames);
    mpy_result(call, dict);
    mpy_put_records(call, dict, "joints", &bvh->joints, BVH_JOINT, sizeof(mp_bvh_joint));
    mpy_put_rows(call, dict, "values", &bvh->values, "f8");
    mpy_put_notes(call, dict, &bvh->notes);
}

MPY_PARSER(bvh)

static void put_ply(mpy_call *call, mp_ply *ply) {
    PyObject *dict = PyDict_New();
    mpy_result(call, dict);
    mpy_put_rows(call, dict, "positions", &ply->positions, "(3,)f4");
    mpy_put_rows(call, dict, "normals", &ply->normals, "(3,)f4");
    mpy_put_rows(call, dict, "uvs", &ply->uvs, "(2,)f4");
    mpy_put_rows(call, dict, "colors", &ply->colors, "(4,)f4");
    mpy_put_rows(call, dict, "sizes", &ply->sizes, "i4");
    mpy_put_rows(call, dict, "face_colors", &ply->face_colors, "(4,)f4");
    mpy_put_rows(call, dict, "corners", &ply->corners, "i4");
    mpy_put_rows(call, dict, "corner_uvs", &ply->corner_uvs, "(2,)f4");
    mpy_put_rows(call, dict, "textures", &ply->textures, SPAN);
    mpy_put_notes(call, dict, &ply->notes);
}

MPY_PARSER(ply)

static PyObject *decode_meshopt(PyObject *module, PyObject *arguments) {
    Py_buffer content;
    Py_ssize_t count, stride;
    unsigned mode, filter;
    if (!PyArg_ParseTuple(arguments, "y*nnII", &content, &count, &stride, &mode, &filter)) {
        return NULL;
    }
    mpy_call call = {0};
    mp_meshopt stream = {content.buf, content.len, count, stride, mode, filter};
    if (mpy_require(&call, mode <= MP_MESHOPT_INDICES && filter <= MP_MESHOPT_COLOR,
                    "no such mode or filter")) {
        mpy_check(&call, mp_meshopt_check(&stream, &call.error));
    }
    mpy_set_size(&call, 'N', stream.count * stream.stride);
    uint8_t *decoded = mpy_output(&call, NULL, NPY_UINT8, "N");
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_meshopt_decode(&call.runtime, decoded, &stream, &call.error));
    }
    PyBuffer_Release(&content);
    return mpy_finish(&call);
}

static PyObject *decode_tga(PyObject *module, PyObject *arguments) {
    const char *bytes;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(arguments, "y#", &bytes, &size)) {
        return NULL;
    }
    mpy_call call = {0};
    mp_tga image = {0};
    mpy_check(&call, mp_tga_open(&image, (const uint8_t *)bytes, size, &call.error));
    mpy_set_size(&call, 'H', image.height);
    mpy_set_size(&call, 'W', image.width);
    uint8_t *rgba = mpy_output(&call, NULL, NPY_UINT8, "HW4");
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_tga_decode(&call.runtime, rgba, &image, &call.error));
    }
    return mpy_finish(&call);
}

static PyObject *transform_rows(PyObject *module, PyObject *arguments) {
    PyObject *rows_arg, *matrix_arg;
    if (!PyArg_ParseTuple(arguments, "OO", &rows_arg, &matrix_arg)) {
        return NULL;
    }
    mpy_call call = {0};
    const float *rows = mpy_input(&call, rows_arg, "rows", NPY_FLOAT32, "NW");
    size_t count = mpy_size(&call, 'N'), width = mpy_size(&call, 'W');
    mpy_require(&call, width == 2 || width == 3, "rows must have 2 or 3 columns");
    const double *matrix = mpy_input(&call, matrix_arg, "matrix", NPY_FLOAT64, width == 2 ? "23" : "34");
    float *result = mpy_output(&call, NULL, NPY_FLOAT32, "NW");
    if (mpy_enter(&call, module)) {
        if (width == 2) {
            mp_transform_rows(result, rows, count, 2, matrix);
        } else {
            mp_transform_rows(result, rows, count, 3, matrix);
        }
        mpy_leave(&call, MP_OK);
    }
    return mpy_finish(&call);
}

PyMethodDef mpy_parse_methods[] = {
    {"parse_ase", parse_ase, METH_O, "parse_ase(text, /)\n--\n\n"},
    {"parse_obj", parse_obj, METH_O, "parse_obj(text, /)\n--\n\n"},
    {"parse_bvh", parse_bvh, METH_O, "parse_bvh(text, /)\n--\n\n"},
    {"parse_ply", parse_ply, METH_O, "parse_ply(content, /)\n--\n\n"},
    {"decode_meshopt", decode_meshopt, METH_VARARGS,
     "decode_meshopt(content, count, stride, mode, filter, /)\n--\n\n"},
    {"transform_rows", transform_rows, METH_VARARGS, "transform_rows(rows, matrix, /)\n--\n\n"},
    {"decode_tga", decode_tga, METH_VARARGS, "decode_tga(content, /)\n--\n\n"},
    {0},
};
