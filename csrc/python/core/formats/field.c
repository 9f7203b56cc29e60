/* Field: a value in parsed JSON, which knows its path and checks its type when it is read. _core.pyi
 * documents the methods. Every number of a glTF file passes through here, so a path is built only on
 * demand. */
#include "python/core/module.h"

#include <math.h>

#include "python/core/formats/field.h"

/* A Field refers only to JSON values and to its parent, so it needs no cycle collection. */
typedef struct {
    PyObject_HEAD PyObject *value;
    PyObject *parent; /* a Field, or NULL */
    PyObject *key;    /* the name or index within the parent; with no parent, the whole path */
} field;

static PyObject *value_of(PyObject *self) {
    return ((field *)self)->value;
}

static PyObject *new_field(PyTypeObject *type, PyObject *value, PyObject *parent, PyObject *key) {
    field *made = PyObject_New(field, type);
    if (made) {
        made->value = Py_NewRef(value), made->parent = Py_XNewRef(parent), made->key = Py_NewRef(key);
    }
    return (PyObject *)made;
}

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    PyObject *value, *path;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "OU", (char *[]){"", "", NULL}, &value, &path)) {
        return NULL;
    }
    return new_field(type, value, NULL, path);
}

static void destroy(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    Py_DECREF(((field *)self)->value);
    Py_XDECREF(((field *)self)->parent);
    Py_DECREF(((field *)self)->key);
    PyObject_Free(self);
    Py_DECREF(type);
}

static PyObject *get_value(PyObject *self, void *Py_UNUSED(closure)) {
    return Py_NewRef(value_of(self));
}

static PyObject *get_path(PyObject *self,
                          void *closure) { // NOLINT(misc-no-recursion): as deep as the reader goes
    PyObject *parent = ((field *)self)->parent, *key = ((field *)self)->key;
    PyObject *start = parent ? get_path(parent, closure) : NULL;
    if (!start) {
        return parent ? NULL : Py_NewRef(key);
    }
    const char *pattern = PyLong_Check(key) ? "%U[%S]" : PyUnicode_GetLength(start) ? "%U.%S" : "%U%S";
    PyObject *path = PyUnicode_FromFormat(pattern, start, key);
    Py_DECREF(start);
    return path;
}

PyObject *mpy_refuse(PyObject *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    PyObject *cause = PyUnicode_FromFormatV(format, arguments);
    va_end(arguments);
    PyObject *path = cause ? get_path(self, NULL) : NULL;
    PyObject *errors = path ? PyImport_ImportModule("morphpose._base.errors") : NULL;
    PyObject *type = errors ? PyObject_GetAttrString(errors, "FormatError") : NULL;
    if (type) {
        PyErr_Format(type, "%V: %U", PyUnicode_GetLength(path) ? path : NULL, "the document", cause);
    }
    Py_XDECREF(type);
    Py_XDECREF(errors);
    Py_XDECREF(path);
    Py_XDECREF(cause);
    return NULL;
}

static PyObject *fail(PyObject *self, PyObject *cause) {
    return mpy_refuse(self, "%S", cause);
}

/* A borrowed reference to the value if its type is exactly `kind`. Otherwise raises FormatError. */
static PyObject *checked(PyObject *self, const PyTypeObject *kind) {
    if (Py_TYPE(value_of(self)) == kind) {
        return value_of(self);
    }
    const char *wanted = kind == &PyDict_Type      ? "an object"
                         : kind == &PyList_Type    ? "a list"
                         : kind == &PyUnicode_Type ? "a string"
                         : kind == &PyLong_Type    ? "a whole number"
                                                   : "true or false";
    return mpy_refuse(self, value_of(self) == Py_None ? "is missing" : "must be %s", wanted);
}

static PyObject *of(PyObject *self, PyObject *kind) {
    return Py_XNewRef(checked(self, (PyTypeObject *)kind));
}

static PyObject *refuse_choice(PyObject *self, PyObject *options) {
    PyObject *json = PyImport_ImportModule("json");
    PyObject *listed = json ? PyObject_CallMethod(json, "dumps", "N", PyDict_Keys(options)) : NULL;
    PyObject *bare = listed ? PyObject_CallMethod(listed, "strip", "s", "[]") : NULL;
    if (bare) {
        mpy_refuse(self, "must be one of %U, not %.40R", bare, value_of(self));
    }
    Py_XDECREF(bare);
    Py_XDECREF(listed);
    Py_XDECREF(json);
    return NULL;
}

static PyObject *pick(PyObject *self, PyObject *options) {
    if (!PyDict_Check(options)) {
        return PyErr_Format(PyExc_TypeError, "the options must be a dict");
    }
    PyObject *picked = PyDict_GetItemWithError(options, value_of(self));
    PyErr_Clear(); /* a list or an object has no hash */
    return picked ? Py_NewRef(picked) : refuse_choice(self, options);
}

/* The value as a non-negative integer, or -1 with an exception set. */
static long long count_of(PyObject *self) {
    double real = PyFloat_CheckExact(value_of(self)) ? PyFloat_AsDouble(value_of(self)) : NAN;
    bool is_real = isfinite(real) && real == floor(real);
    PyObject *whole = is_real ? PyLong_FromDouble(real) : of(self, (PyObject *)&PyLong_Type);
    if (!whole) {
        return -1;
    }
    int overflow;
    long long count = PyLong_AsLongLongAndOverflow(whole, &overflow);
    Py_DECREF(whole);
    if (count < 0) {
        mpy_refuse(self, overflow > 0 ? "is too large" : "must not be negative");
    }
    return count < 0 ? -1 : count;
}

static PyObject *whole(PyObject *self, PyObject *Py_UNUSED(arguments)) {
    long long count = count_of(self);
    return count < 0 ? NULL : PyLong_FromLongLong(count);
}

/* The value as an index below `count`, or -1 with an exception set. `count` may be a failed call's -1. */
static Py_ssize_t index_below(PyObject *self, Py_ssize_t count) {
    long long index = count < 0 && PyErr_Occurred() ? -1 : count_of(self);
    if (index >= 0 && index >= count) {
        mpy_refuse(self, "%lld is not in range(%zd)", index, count);
    }
    return index < count ? (Py_ssize_t)index : -1;
}

static PyObject *as_index(PyObject *self, PyObject *count) {
    Py_ssize_t index = index_below(self, PyLong_AsSsize_t(count));
    return index < 0 ? NULL : PyLong_FromSsize_t(index);
}

static PyObject *as_link(PyObject *self, PyObject *collection) {
    Py_ssize_t index = index_below(self, PySequence_Size(collection));
    return index < 0 ? NULL : PySequence_GetItem(collection, index);
}

/* A borrowed reference to a member's value, or `missing` if the member is absent or null. */
static PyObject *member_value(PyObject *self, PyObject *name, PyObject *missing) {
    if (!checked(self, &PyDict_Type)) {
        return NULL;
    }
    PyObject *found = PyDict_GetItemWithError(value_of(self), name);
    return !found && PyErr_Occurred() ? NULL : found && found != Py_None ? found : missing;
}

static PyObject *member_or(PyObject *self, PyObject *name, PyObject *missing) {
    PyObject *value = member_value(self, name, missing);
    return value ? new_field(Py_TYPE(self), value, self, name) : NULL;
}

static PyObject *member(PyObject *self, PyObject *name) {
    return member_or(self, name, Py_None);
}

static PyObject *get(PyObject *self, PyObject *const *arguments, Py_ssize_t count) {
    return count == 2 ? member_or(self, arguments[0], arguments[1])
                      : PyErr_Format(PyExc_TypeError, "get takes a name and a default");
}

bool mpy_check_field(PyObject *object) {
    bool is_field = PyType_GetSlot(Py_TYPE(object), Py_tp_dealloc) == (void *)destroy;
    if (!is_field) {
        PyErr_SetString(PyExc_TypeError, "expected a Field");
    }
    return is_field;
}

/* As `member`, but returns NULL at once if an exception is already set. */
static PyObject *member_named(PyObject *self, const char *name) {
    PyObject *key = PyErr_Occurred() ? NULL : PyUnicode_FromString(name),
             *found = key ? member(self, key) : NULL;
    Py_XDECREF(key);
    return found;
}

long long mpy_field_whole(PyObject *self, const char *name, long long fallback) {
    PyObject *found = member_named(self, name);
    long long count = !found ? -1 : value_of(found) == Py_None && fallback >= 0 ? fallback : count_of(found);
    Py_XDECREF(found);
    return count;
}

bool mpy_field_has(PyObject *self, const char *name) {
    PyObject *found = member_named(self, name);
    const bool has = found && value_of(found) != Py_None;
    Py_XDECREF(found);
    return has;
}

PyObject *mpy_field_link(PyObject *self, const char *name, PyObject *fields) {
    PyObject *found = member_named(self, name), *linked = found ? as_link(found, fields) : NULL;
    Py_XDECREF(found);
    if (linked && !mpy_check_field(linked)) {
        Py_CLEAR(linked);
    }
    return linked;
}

static int contains(PyObject *self, PyObject *name) {
    PyObject *value = member_value(self, name, Py_None);
    return value ? value != Py_None : -1;
}

static PyObject *entries_of(PyObject *self) {
    PyObject *list = checked(self, &PyList_Type),
             *entries = list ? PyList_GetSlice(list, 0, PY_SSIZE_T_MAX) : NULL;
    for (Py_ssize_t i = 0; entries && i < PyList_Size(entries); i++) {
        PyObject *key = PyLong_FromSsize_t(i);
        PyObject *entry = key ? new_field(Py_TYPE(self), PyList_GetItem(entries, i), self, key) : NULL;
        Py_XDECREF(key);
        if (!entry || PyList_SetItem(entries, i, entry) < 0) {
            Py_CLEAR(entries);
        }
    }
    return entries;
}

static PyObject *each(PyObject *self, PyObject *name) {
    PyObject *list = member(self, name);
    PyObject *entries = !list ? NULL : value_of(list) == Py_None ? PyList_New(0) : entries_of(list);
    Py_XDECREF(list);
    return entries;
}

static PyObject *iterate(PyObject *self) {
    PyObject *entries = entries_of(self), *iterator = entries ? PyObject_GetIter(entries) : NULL;
    Py_XDECREF(entries);
    return iterator;
}

static int is_given(PyObject *self) {
    return value_of(self) != Py_None;
}

static PyMethodDef methods[] = {
    {"fail", fail, METH_O, "fail($self, cause, /)\n--\n\n"},
    {"of", of, METH_O, "of($self, kind, /)\n--\n\n"},
    {"pick", pick, METH_O, "pick($self, options, /)\n--\n\n"},
    {"whole", whole, METH_NOARGS, "whole($self, /)\n--\n\n"},
    {"index", as_index, METH_O, "index($self, count, /)\n--\n\n"},
    {"link", as_link, METH_O, "link($self, collection, /)\n--\n\n"},
    {"each", each, METH_O, "each($self, name, /)\n--\n\n"},
    {"get", (PyCFunction)(void (*)(void))get, METH_FASTCALL, "get($self, name, default, /)\n--\n\n"},
    {0},
};

static PyGetSetDef properties[] = {
    {.name = "value", .get = get_value}, {.name = "path", .get = get_path}, {0}};

static PyType_Slot slots[] = {
    {Py_tp_new, create},        {Py_tp_dealloc, destroy}, {Py_tp_methods, methods},
    {Py_tp_getset, properties}, {Py_tp_iter, iterate},    {Py_mp_subscript, member},
    {Py_sq_contains, contains}, {Py_nb_bool, is_given},   {0},
};

int mpy_add_field_type(PyObject *module) {
    PyType_Spec spec = {"morphpose._core.Field", sizeof(field), 0,
                        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE, slots};
    PyObject *type = PyType_FromSpec(&spec);
    int status = PyModule_AddObjectRef(module, "Field", type);
    Py_XDECREF(type);
    return status;
}
