/* A COLLADA document, which Python holds in a capsule. Python refers to elements by index. */
#include "python/core/module.h"

#include "core/parse/collada/collada.h"
#include "python/core/formats/tables.h"

enum { MOST_TAGS = 4 };

static const char DOCUMENT[] = "morphpose COLLADA document";

typedef struct {
    Py_buffer text;
    mp_collada collada;
    PyObject *arrays; /* a dict, by number, of the arrays given to Python, kept alive for the document */
} document;

static void free_document(PyObject *capsule) {
    document *self = PyCapsule_GetPointer(capsule, DOCUMENT);
    mp_collada_free(&self->collada);
    Py_XDECREF(self->arrays);
    PyBuffer_Release(&self->text);
    free(self);
}

static PyObject *open_collada(PyObject *module, PyObject *text) {
    document *self = calloc(1, sizeof *self);
    PyObject *capsule = self ? PyCapsule_New(self, DOCUMENT, free_document) : PyErr_NoMemory();
    if (!self || !capsule) {
        free(self);
        return NULL;
    }
    mpy_call call = {0};
    mpy_result(&call, capsule);
    call.failed = PyObject_GetBuffer(text, &self->text, PyBUF_SIMPLE) < 0 || !(self->arrays = PyDict_New());
    if (mpy_enter(&call, module)) {
        mpy_leave(&call, mp_collada_open(&call.runtime, &self->collada, self->text.buf,
                                         (size_t)self->text.len, &call.error));
    }
    return mpy_finish(&call);
}

/* A document and one of its elements: the first two arguments of each function below. */
typedef struct {
    document *owner;
    const mp_xml *xml;
    const mp_xml_element *element;
} element_ref;

static bool find_element(element_ref *found, PyObject *capsule, Py_ssize_t index) {
    found->owner = PyCapsule_GetPointer(capsule, DOCUMENT);
    if (!found->owner) {
        return false;
    }
    found->xml = &found->owner->collada.xml;
    if ((size_t)index >= found->xml->elements.count) {
        PyErr_SetString(PyExc_ValueError, "the document has no such element");
        return false;
    }
    found->element = mp_xml_at(found->xml, (size_t)index);
    return true;
}

static bool parse_element(element_ref *found, PyObject *arguments) {
    PyObject *capsule;
    Py_ssize_t index;
    return PyArg_ParseTuple(arguments, "On", &capsule, &index) && find_element(found, capsule, index);
}

static PyObject *str_of(mp_string string) {
    return PyUnicode_DecodeUTF8(string.start, (Py_ssize_t)string.length, "backslashreplace");
}

/* Appends `item`, stealing the reference. If that fails or `item` is NULL, it clears the list to NULL. */
static void append(PyObject **list, PyObject *item) {
    if (*list && (!item || PyList_Append(*list, item) < 0)) {
        Py_CLEAR(*list);
    }
    Py_XDECREF(item);
}

static PyObject *attributes_of(element_ref at) {
    PyObject *attributes = PyDict_New();
    for (size_t i = 0; attributes && i < at.element->attribute_count; i++) {
        const mp_xml_attribute *attribute = mp_xml_attribute_at(at.xml, at.element, i);
        PyObject *name = str_of(mp_xml_string(at.xml, attribute->name));
        PyObject *value = name ? str_of(mp_xml_string(at.xml, attribute->value)) : NULL;
        if (!value || PyDict_SetItem(attributes, name, value) < 0) {
            Py_CLEAR(attributes);
        }
        Py_XDECREF(name);
        Py_XDECREF(value);
    }
    return attributes;
}

static PyObject *collada_element(PyObject *Py_UNUSED(module), PyObject *arguments) {
    element_ref at;
    if (!parse_element(&at, arguments)) {
        return NULL;
    }
    PyObject *children = PyList_New(0);
    MP_XML_EACH(child, at.xml, at.element, NULL) {
        append(&children, PyLong_FromSize_t(mp_xml_index(at.xml, child)));
    }
    return Py_BuildValue("NNN", str_of(mp_xml_string(at.xml, at.element->tag)), attributes_of(at), children);
}

static PyObject *collada_text(PyObject *Py_UNUSED(module), PyObject *arguments) {
    element_ref at;
    if (!parse_element(&at, arguments)) {
        return NULL;
    }
    mp_string text = mp_xml_string(at.xml, at.element->text);
    return PyBytes_FromStringAndSize(text.start, (Py_ssize_t)text.length);
}

static PyObject *collada_line(PyObject *Py_UNUSED(module), PyObject *arguments) {
    element_ref at;
    return parse_element(&at, arguments) ? PyLong_FromSize_t(mp_xml_line(at.xml, at.element->tag.start))
                                         : NULL;
}

static PyObject *collada_lookup(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsule;
    Py_ssize_t near, length;
    const char *url, *tags[MOST_TAGS] = {0};
    element_ref at;
    if (!PyArg_ParseTuple(arguments, "Ons#s|sss", &capsule, &near, &url, &length, tags, tags + 1, tags + 2,
                          tags + 3) ||
        !find_element(&at, capsule, near)) {
        return NULL;
    }
    size_t tag_count = (size_t)PyTuple_Size(arguments) - 3;
    const mp_xml_element *found = mp_collada_lookup(&at.owner->collada, (mp_string){url, (size_t)length},
                                                    tags, tag_count, near ? at.element : NULL);
    return found ? PyLong_FromSize_t(mp_xml_index(at.xml, found)) : Py_NewRef(Py_None);
}

static PyObject *collada_array(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsule;
    Py_ssize_t index;
    int of_names;
    element_ref at;
    if (!PyArg_ParseTuple(arguments, "Onp", &capsule, &index, &of_names) ||
        !find_element(&at, capsule, index)) {
        return NULL;
    }
    mpy_call call = {0};
    const mp_xml_element *array = NULL;
    bool found = mpy_check(
        &call, mp_collada_find_array(&at.owner->collada, &array, at.element, of_names, &call.error));
    return found ? PyLong_FromSize_t(mp_xml_index(at.xml, array)) : NULL;
}

static PyObject *collada_access(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsule;
    Py_ssize_t index, count;
    int of_names;
    element_ref at;
    if (!PyArg_ParseTuple(arguments, "Onpn", &capsule, &index, &of_names, &count) ||
        !find_element(&at, capsule, index)) {
        return NULL;
    }
    mpy_call call = {0};
    mp_collada_access access = {0};
    bool found = mpy_check(&call, mp_collada_find_access(&at.owner->collada, &access, at.element, of_names,
                                                         (size_t)count, &call.error));
    return found ? Py_BuildValue("nnn", access.start + access.columns[0], access.stride, access.count) : NULL;
}

/* The document's array as a NumPy array. Repeated calls return the same object. */
static PyObject *array_numbered(document *self, uint32_t number) {
    PyObject *key = PyLong_FromSize_t(number),
             *array = key ? Py_XNewRef(PyDict_GetItem(self->arrays, key)) : NULL;
    if (key && !array) {
        mp_collada_array *source = mp_collada_array_at(&self->collada, number);
        npy_intp shape[] = {(npy_intp)source->rows, (npy_intp)source->width};
        array = mpy_adopt(source->values,
                          PyArray_DescrFromType(source->holds_indices ? NPY_INT32 : NPY_FLOAT32), 2, shape);
        source->is_taken = true;
        if (!array || PyDict_SetItem(self->arrays, key, array) < 0) {
            Py_CLEAR(array);
            *source = (mp_collada_array){.width = source->width};
        }
    }
    Py_XDECREF(key);
    return array;
}

static PyObject *mesh_result(document *self, const mp_collada_mesh *mesh) {
    PyObject *attributes = PyList_New(0), *notes = PyList_New(0);
    for (size_t i = 0; attributes && i < mesh->attributes.count; i++) {
        const mp_collada_attribute *attribute = (const mp_collada_attribute *)mesh->attributes.rows + i;
        append(&attributes, Py_BuildValue("sNNN", MP_COLLADA_SEMANTIC_NAMES[attribute->semantic],
                                          str_of(attribute->label), array_numbered(self, attribute->values),
                                          array_numbered(self, attribute->corners)));
    }
    for (size_t i = 0; notes && i < mesh->notes.count; i++) {
        const mp_collada_note *note = (const mp_collada_note *)mesh->notes.rows + i;
        append(&notes, Py_BuildValue("ns", mp_xml_index(&self->collada.xml, note->element), note->message));
    }
    return Py_BuildValue("NNNN", array_numbered(self, mesh->positions), attributes, notes,
                         PyBool_FromLong(mesh->has_more));
}

static PyObject *collada_mesh(PyObject *module, PyObject *arguments) {
    PyObject *capsule;
    Py_ssize_t index;
    int with_faces;
    element_ref at;
    if (!PyArg_ParseTuple(arguments, "Onp", &capsule, &index, &with_faces) ||
        !find_element(&at, capsule, index)) {
        return NULL;
    }
    mpy_call call = {0};
    mp_collada_mesh mesh = {0};
    if (mpy_enter(&call, module) &&
        mpy_leave(&call, mp_collada_read_mesh(&call.runtime, &at.owner->collada, &mesh, at.element,
                                              with_faces, &call.error))) {
        mpy_result(&call, mesh_result(at.owner, &mesh));
    }
    mp_collada_mesh_free(&mesh);
    return mpy_finish(&call);
}

PyMethodDef mpy_collada_methods[] = {
    {"open_collada", open_collada, METH_O, "open_collada(text, /)\n--\n\n"},
    {"collada_element", collada_element, METH_VARARGS, "collada_element(document, element, /)\n--\n\n"},
    {"collada_text", collada_text, METH_VARARGS, "collada_text(document, element, /)\n--\n\n"},
    {"collada_line", collada_line, METH_VARARGS, "collada_line(document, element, /)\n--\n\n"},
    {"collada_lookup", collada_lookup, METH_VARARGS, "collada_lookup(document, near, url, /, *tags)\n--\n\n"},
    {"collada_array", collada_array, METH_VARARGS, "collada_array(document, source, of_names, /)\n--\n\n"},
    {"collada_access", collada_access, METH_VARARGS,
     "collada_access(document, source, of_names, count, /)\n--\n\n"},
    {"collada_mesh", collada_mesh, METH_VARARGS, "collada_mesh(document, geometry, with_faces, /)\n--\n\n"},
    {0},
};
