#include "python/gl/module.h"

#include "core/base/limits.h"
#include "gl/painter.h"
#include "python/common/drawing.h"

static const char PAINTER[] = "morphpose.painter";

static int to_painter(PyObject *capsule, void *result) {
    *(void **)result = PyCapsule_GetPointer(capsule, PAINTER);
    return *(void **)result != NULL;
}

static void free_capsule(PyObject *capsule) {
    mp_painter_free(PyCapsule_GetPointer(capsule, PAINTER));
}

static mp_gl_table input_table(mpy_call *call, PyObject *object, const char *name) {
    const float *texels = mpy_input(call, object, name, NPY_FLOAT32, "HW4");
    return (mp_gl_table){.width = mpy_size(call, 'W'), .height = mpy_size(call, 'H'), .texels = texels};
}

static PyObject *new_painter(PyObject *module, PyObject *arguments) {
    mp_gl_shaders shaders;
    PyObject *vertices, *spans, *shapes, *triangles;
    int image_count;
    if (!PyArg_ParseTuple(arguments, "(sszz)OOOOi", &shaders.model[0], &shaders.model[1], &shaders.floor[0],
                          &shaders.floor[1], &vertices, &spans, &shapes, &triangles, &image_count)) {
        return NULL;
    }
    mpy_call call = {0};
    mpy_set_size(&call, 'A', MP_GL_VERTEX_FLOATS);
    mp_gl_mesh_source source = {.image_count = image_count};
    source.vertices = mpy_input(&call, vertices, "vertices", NPY_FLOAT32, "DA");
    source.spans = mpy_input(&call, spans, "spans", NPY_INT32, "D4");
    source.shapes = input_table(&call, shapes, "shapes");
    source.triangles = mpy_input(&call, triangles, "triangles", NPY_INT32, "F3");
    source.vertex_count = mpy_size(&call, 'D');
    source.triangle_count = mpy_size(&call, 'F');
    mpy_require(&call, !shaders.floor[0] == !shaders.floor[1], "the floor needs both its shaders");
    mpy_require(&call, source.triangle_count <= MP_MAX_TRIANGLES, "there are too many triangles");
    mpy_require(&call, image_count >= 0 && image_count <= MP_MAX_TRIANGLES, "image_count is out of range");
    mpy_check_indices(&call, "triangles", source.triangles, 3 * source.triangle_count, 0,
                      source.vertex_count);
    mpy_check_indices(&call, "spans", source.spans, 4 * source.vertex_count, 0,
                      source.shapes.width * source.shapes.height + 1);
    mp_painter *painter = NULL;
    if (mpy_enter(&call, module) &&
        mpy_leave(&call, mp_painter_new(&painter, &shaders, &source, &call.error))) {
        mpy_result(&call, PyCapsule_New(painter, PAINTER, free_capsule));
    }
    if (call.failed) {
        mp_painter_free(painter);
    }
    return mpy_finish(&call);
}

static PyObject *set_painter_image(PyObject *module, PyObject *arguments) {
    const mp_painter *painter;
    PyObject *pixels;
    int32_t index, wraps[2];
    int nearest;
    if (!PyArg_ParseTuple(arguments, "O&iO(iip)", to_painter, &painter, &index, &pixels, &wraps[0], &wraps[1],
                          &nearest)) {
        return NULL;
    }
    mpy_call call = {0};
    mp_gl_image image = {.wrap_u = wraps[0], .wrap_v = wraps[1], .nearest = nearest};
    image.pixels = mpy_input(&call, pixels, "pixels", NPY_UINT8, "HW4");
    image.width = mpy_size(&call, 'W');
    image.height = mpy_size(&call, 'H');
    mpy_check_indices(&call, "index", &index, 1, 0, mp_painter_scene(painter)->mesh.image_count);
    mpy_check_indices(&call, "sampler", wraps, 2, 0, MP_GL_WRAP_MODES);
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_painter_set_image(painter, index, &image, &call.error));
    }
    return mpy_finish(&call);
}

static PyObject *set_painter_vertices(PyObject *module, PyObject *arguments) {
    const mp_painter *painter;
    PyObject *array;
    if (!PyArg_ParseTuple(arguments, "O&O", to_painter, &painter, &array)) {
        return NULL;
    }
    mpy_call call = {0};
    mpy_set_size(&call, 'D', mp_painter_scene(painter)->mesh.vertex_count);
    mpy_set_size(&call, 'A', MP_GL_VERTEX_FLOATS);
    const float *vertices = mpy_input(&call, array, "vertices", NPY_FLOAT32, "DA");
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_painter_set_vertices(painter, vertices, &call.error));
    }
    return mpy_finish(&call);
}

static void check_runs(mpy_call *call, const mp_gl_frame *frame, size_t triangle_count) {
    for (const mp_gl_run *run = frame->runs; !call->failed && run < frame->runs + frame->run_count; run++) {
        bool on_floor = run->pass == MP_GL_FLOOR || run->pass == MP_GL_FLOOR_DEPTH;
        mpy_check_indices(call, "a run's pass", &run->pass, 1, 0, MP_GL_PASSES);
        mpy_require(call, frame->ground || !(on_floor || run->pass == MP_GL_CAST), "a pass needs a ground");
        if (!on_floor && run->pass != MP_GL_CLEAR) {
            mpy_check_indices(call, "a run's material", &run->material, 1, 0, mpy_size(call, 'P'));
            mpy_check_indices(call, "a run's start", &run->first, 1, 0, triangle_count);
            mpy_check_indices(call, "a run's length", &run->count, 1, 0, triangle_count - run->first + 1);
        }
    }
}

static void input_runs(mpy_call *call, mp_gl_frame *frame, const mp_gl_mesh *mesh,
                       PyObject *const arrays[3]) {
    frame->materials = mpy_input_materials(call, arrays[0], mesh->image_count);
    frame->runs = mpy_input(call, arrays[1], "runs", NPY_INT32, "R4");
    frame->sorted = mpy_input(call, arrays[2], "sorted", NPY_INT32, "F3");
    frame->run_count = mpy_size(call, 'R');
    frame->sorted_count = mpy_size(call, 'F');
    check_runs(call, frame, mesh->triangle_count);
    mpy_require(call, frame->sorted_count <= mesh->triangle_count, "more triangles are sorted than exist");
    mpy_check_indices(call, "sorted", frame->sorted, 3 * frame->sorted_count, 0, mesh->vertex_count);
}

static PyObject *paint(PyObject *module, PyObject *arguments) {
    const mp_painter *painter;
    mp_gl_frame frame = {0};
    PyObject *view, *pose, *ground_arg, *arrays[3];
    if (!PyArg_ParseTuple(arguments, "O&(ii)OfiiiOOOOO", to_painter, &painter, &frame.width, &frame.height,
                          &view, &frame.slope, &frame.shading, &frame.highlight, &frame.outline, &pose,
                          &ground_arg, &arrays[0], &arrays[1], &arrays[2])) {
        return NULL;
    }
    const mp_gl_scene *scene = mp_painter_scene(painter);
    mpy_call call = {0};
    mp_ground ground;
    frame.view = mpy_input(&call, view, "view", NPY_FLOAT32, "44");
    frame.pose = input_table(&call, pose, "pose");
    frame.ground = mpy_input_ground(&call, &ground, ground_arg);
    mpy_require(&call, !frame.ground == !scene->floor_program, "a ground must come with the floor's shaders");
    mpy_require(&call, frame.outline >= 0 && frame.outline <= MP_MAX_FRAME_SIDE, "outline is out of range");
    input_runs(&call, &frame, &scene->mesh, arrays);
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_painter_draw(painter, &frame, &call.error));
    }
    return mpy_finish(&call);
}

static PyObject *close_painter(PyObject *module, PyObject *capsule) {
    mp_painter *painter;
    mpy_call call = {.failed = !to_painter(capsule, &painter)};
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_painter_close(painter, &call.error));
    }
    return mpy_finish(&call);
}

PyMethodDef mpy_painter_methods[] = {
    {"new_painter", new_painter, METH_VARARGS,
     "new_painter(shaders, vertices, spans, shapes, triangles, image_count, /)\n--\n\n"},
    {"set_painter_image", set_painter_image, METH_VARARGS,
     "set_painter_image(painter, index, pixels, sampler, /)\n--\n\n"},
    {"set_painter_vertices", set_painter_vertices, METH_VARARGS,
     "set_painter_vertices(painter, vertices, /)\n--\n\n"},
    {"paint", paint, METH_VARARGS,
     "paint(painter, size, view, slope, shading, highlight, outline, pose, ground, materials, "
     "runs, sorted, /)\n--\n\n"},
    {"close_painter", close_painter, METH_O, "close_painter(painter, /)\n--\n\n"},
    {0},
};
