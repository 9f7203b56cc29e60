#include "python/core/module.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/limits.h"
#include "core/raster/draw.h"
#include "core/raster/max_along.h"
#include "python/common/drawing.h"

static const char MIPMAP[] = "morphpose.mipmap";
static const char DRAWABLE[] = "morphpose.drawable";

static bool sides_fit(const mpy_call *call, size_t limit) {
    return mpy_size(call, 'W') - 1 < limit && mpy_size(call, 'H') - 1 < limit;
}

static void free_mipmap(PyObject *capsule) {
    free(PyCapsule_GetPointer(capsule, MIPMAP));
}

static PyObject *new_mipmap(PyObject *module, PyObject *arguments) {
    PyObject *pixels;
    unsigned char wrap_u, wrap_v;
    int nearest;
    if (!PyArg_ParseTuple(arguments, "Obbp", &pixels, &wrap_u, &wrap_v, &nearest)) {
        return NULL;
    }
    mpy_call call = {0};
    mp_texture texture = {.wrap = {wrap_u, wrap_v}, .nearest = nearest};
    texture.pixels = mpy_input(&call, pixels, "pixels", NPY_UINT8, "HW4");
    texture.width = mpy_size(&call, 'W');
    texture.height = mpy_size(&call, 'H');
    mpy_require(&call, sides_fit(&call, MP_MAX_TEXTURE_SIDE), "the texture is empty or too large");
    mpy_require(&call, wrap_u <= MP_MIRROR && wrap_v <= MP_MIRROR, "unknown wrap mode");
    mp_mipmap *mipmap;
    if (mpy_enter(&call, module) && mpy_leave(&call, mp_mipmap_new(&call.runtime, &mipmap, &texture))) {
        PyObject *capsule = PyCapsule_New(mipmap, MIPMAP, free_mipmap);
        if (!capsule) {
            free(mipmap);
        }
        mpy_result(&call, capsule);
    }
    return mpy_finish(&call);
}

static PyObject *material_fields(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
#define FORMAT(type, name, size) "(ssi)"
#define VALUES(type, name, size) , #name, #type, (int)(sizeof((mp_material){0}.name) / 4)
    return Py_BuildValue("[" MP_MATERIAL_FIELDS(FORMAT) "]" MP_MATERIAL_FIELDS(VALUES));
#undef FORMAT
#undef VALUES
}

/* The caller frees the result. */
static const mp_mipmap **input_mipmaps(mpy_call *call, PyObject *tuple, size_t count) {
    const mp_mipmap **mipmaps = (const mp_mipmap **)calloc(count + 1, sizeof(mp_mipmap *));
    mpy_check(call, mipmaps ? MP_OK : MP_NO_MEMORY);
    for (size_t i = 0; mipmaps && !call->failed && i < count; i++) {
        mipmaps[i] = PyCapsule_GetPointer(PyTuple_GetItem(tuple, (Py_ssize_t)i), MIPMAP);
        call->failed = !mipmaps[i];
    }
    return mipmaps;
}

static void free_drawable(PyObject *capsule) {
    mp_drawable_free(PyCapsule_GetPointer(capsule, DRAWABLE));
    Py_XDECREF((PyObject *)PyCapsule_GetContext(capsule));
}

/* The capsule holds a reference to the tuple of `mipmaps`, because the drawable borrows them. */
static PyObject *wrap_drawable(mp_drawable *drawable, PyObject *mipmaps) {
    PyObject *capsule = PyCapsule_New(drawable, DRAWABLE, free_drawable);
    if (capsule) {
        PyCapsule_SetContext(capsule, Py_NewRef(mipmaps));
    } else {
        mp_drawable_free(drawable);
    }
    return capsule;
}

static PyObject *new_drawable(PyObject *module, PyObject *arguments) {
    PyObject *faces, *face_materials, *uvs, *colors, *materials, *mipmaps;
    if (!PyArg_ParseTuple(arguments, "OOOOOO!", &faces, &face_materials, &uvs, &colors, &materials,
                          &PyTuple_Type, &mipmaps)) {
        return NULL;
    }
    mpy_call call = {0};
    mp_drawable_source source = {.mipmap_count = PyTuple_Size(mipmaps)};
    source.mipmaps = input_mipmaps(&call, mipmaps, source.mipmap_count);
    source.materials = mpy_input_materials(&call, materials, source.mipmap_count);
    source.material_count = mpy_size(&call, 'P');
    for (size_t i = 0; !call.failed && i < source.material_count; i++) {
        const mp_material *material = &source.materials[i];
        mpy_check_indices(&call, "layer", &material->layer, 1, 0, MP_MAX_LAYERS);
        mpy_check_indices(&call, "alpha_mode", &material->alpha_mode, 1, 0,
                          material->layer ? MP_BLEND : MP_ALPHA_MODES);
    }
    source.faces = mpy_input(&call, faces, "faces", NPY_INT32, "F3");
    source.face_materials = mpy_input(&call, face_materials, "face_materials", NPY_INT32, "F");
    source.uvs = mpy_input(&call, uvs, "uvs", NPY_FLOAT32, "V2");
    source.colors = colors == Py_None ? NULL : mpy_input(&call, colors, "colors", NPY_FLOAT32, "V4");
    source.face_count = mpy_size(&call, 'F');
    source.vertex_count = mpy_size(&call, 'V');
    mpy_require(&call, source.face_count <= MP_MAX_TRIANGLES && source.vertex_count / 3 <= MP_MAX_TRIANGLES,
                "too many triangles or vertices");
    mpy_check_indices(&call, "faces", source.faces, 3 * source.face_count, 0, source.vertex_count);
    mpy_check_indices(&call, "face_materials", source.face_materials, source.face_count, 0,
                      source.material_count);
    if (mpy_enter(&call, module)) {
        mp_drawable *drawable = mp_drawable_new(&source);
        if (mpy_leave(&call, drawable ? MP_OK : MP_NO_MEMORY)) {
            mpy_result(&call, wrap_drawable(drawable, mipmaps));
        }
    }
    free((void *)source.mipmaps);
    return mpy_finish(&call);
}

static mp_posed input_posed(mpy_call *call, PyObject *const arrays[6], int32_t layer_count) {
    mpy_set_size(call, 'L', layer_count - 1);
    mp_posed posed = {.points = mpy_input(call, arrays[0], "points", NPY_FLOAT32, "V3")};
    posed.normals = arrays[1] == Py_None ? NULL : mpy_input(call, arrays[1], "normals", NPY_FLOAT32, "V3");
    posed.mirrored = arrays[2] == Py_None ? NULL : mpy_input(call, arrays[2], "mirrored", NPY_BOOL, "V");
    posed.highlight = arrays[3] == Py_None ? NULL : mpy_input(call, arrays[3], "highlight", NPY_FLOAT32, "V");
    posed.uvs = arrays[4] == Py_None ? NULL : mpy_input(call, arrays[4], "uvs", NPY_FLOAT32, "V2");
    posed.layers = mpy_input(call, arrays[5], "layers", NPY_INT32, "L");
    mpy_check_indices(call, "layers", posed.layers, layer_count - 1, 1, layer_count);
    return posed;
}

static PyObject *draw(PyObject *module, PyObject *arguments) {
    PyObject *capsule, *vertices[6], *axes_arg, *ground_arg, *out;
    mp_view view;
    mp_picture picture;
    uint8_t shading, outline, *color = picture.background;
    int antialias;
    if (!PyArg_ParseTuple(arguments, "OOOOOOOO((ddd)ddd)O(iibpb(bbbb))O", &capsule, &vertices[0],
                          &vertices[1], &vertices[2], &vertices[3], &vertices[4], &vertices[5], &axes_arg,
                          &view.target[0], &view.target[1], &view.target[2], &view.distance, &view.slope,
                          &view.near, &ground_arg, &picture.width, &picture.height, &shading, &antialias,
                          &outline, &color[0], &color[1], &color[2], &color[3], &out)) {
        return NULL;
    }
    const mp_drawable *drawable = PyCapsule_GetPointer(capsule, DRAWABLE);
    if (!drawable) {
        return NULL;
    }
    picture.shading = shading;
    picture.antialias = antialias;
    picture.outline = outline;
    mpy_call call = {0};
    mpy_set_size(&call, 'V', drawable->vertex_count);
    mpy_set_size(&call, 'W', picture.width);
    mpy_set_size(&call, 'H', picture.height);
    mpy_require(&call, sides_fit(&call, MP_MAX_FRAME_SIDE), "the frame is empty or too large");
    mpy_require(&call, shading <= MP_CLAY && outline <= MP_MAX_OUTLINE,
                "unknown shading or too wide an outline");
    mp_posed posed = input_posed(&call, vertices, drawable->layer_count);
    mp_ground given;
    const mp_ground *ground = mpy_input_ground(&call, &given, ground_arg);
    const double *axes = mpy_input(&call, axes_arg, "axes", NPY_FLOAT64, "33");
    uint8_t *pixels = mpy_output(&call, out, NPY_UINT8, "HW4");
    if (mpy_enter(&call, module)) {
        memcpy(view.axes, axes, sizeof view.axes);
        mpy_leave(&call, mp_draw(&call.runtime, pixels, drawable, &posed, &view, ground, &picture));
    }
    return mpy_finish(&call);
}

static PyObject *max_along(PyObject *module, PyObject *arguments) {
    PyObject *points, *directions;
    if (!PyArg_ParseTuple(arguments, "OO", &points, &directions)) {
        return NULL;
    }
    mpy_call call = {0};
    mp_max_along_query query;
    query.points = mpy_input(&call, points, "points", NPY_FLOAT32, "V3");
    query.directions = mpy_input(&call, directions, "directions", NPY_FLOAT64, "D3");
    query.point_count = mpy_size(&call, 'V');
    query.direction_count = mpy_size(&call, 'D');
    mpy_require(&call, query.direction_count <= MP_MAX_DIRECTIONS, "too many directions");
    double *out = mpy_output(&call, NULL, NPY_FLOAT64, "D");
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_max_along(&call.runtime, out, &query));
    }
    return mpy_finish(&call);
}

PyMethodDef mpy_raster_methods[] = {
    {"new_mipmap", new_mipmap, METH_VARARGS, "new_mipmap(pixels, wrap_u, wrap_v, nearest, /)\n--\n\n"},
    {"material_fields", material_fields, METH_NOARGS, "material_fields()\n--\n\n"},
    {"new_drawable", new_drawable, METH_VARARGS,
     "new_drawable(faces, face_materials, uvs, colors, materials, mipmaps, /)\n--\n\n"},
    {"draw", draw, METH_VARARGS,
     "draw(drawable, points, normals, mirrored, highlight, uvs, layers, axes, lens, ground, picture,"
     " out, /)\n--\n\n"},
    {"max_along", max_along, METH_VARARGS, "max_along(points, directions, /)\n--\n\n"},
    {0},
};
