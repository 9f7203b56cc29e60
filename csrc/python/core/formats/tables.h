/* Handing a parser's tables to NumPy, without copying them. */
#ifndef MPY_TABLES_H
#define MPY_TABLES_H

#include "python/common/call.h"

#include "core/parse/table.h"

/* One member of a C struct, with its NumPy type. A list of these ends with a zeroed one. */
typedef struct {
    const char *name, *type;
    size_t offset;
} mpy_field;

#define MPY_FIELD(record, member, type)                                                                      \
    { #member, type, offsetof(record, member) }

/* Wraps `values`, from malloc, in an array. It takes ownership of them and of `type`, even if it fails.
 * `values` may be NULL for an empty array. */
PyObject *mpy_adopt(void *values, PyArray_Descr *type, int axes, const npy_intp *shape);

/* Each sets dict[name] to an array that takes ownership of the table's rows, unless the call has failed. */
void mpy_put_rows(mpy_call *call, PyObject *dict, const char *name, mp_table *table, const char *row_type);
void mpy_put_records(mpy_call *call, PyObject *dict, const char *name, mp_table *table,
                     const mpy_field *fields, size_t record_bytes);

void mpy_put_notes(mpy_call *call, PyObject *dict, mp_table *notes);

/* Defines parse_FORMAT for Python, from the core's mp_FORMAT_parse and mp_FORMAT_free, and put_FORMAT. */
#define MPY_PARSER(format)                                                                                   \
    static PyObject *parse_##format(PyObject *module, PyObject *content_arg) {                               \
        Py_buffer content;                                                                                   \
        if (PyObject_GetBuffer(content_arg, &content, PyBUF_SIMPLE) < 0) {                                   \
            return NULL;                                                                                     \
        }                                                                                                    \
        mpy_call call = {0};                                                                                 \
        mp_##format parsed = {0};                                                                            \
        if (mpy_enter(&call, module) &&                                                                      \
            mpy_leave(&call,                                                                                 \
                      mp_##format##_parse(&call.runtime, &parsed, content.buf, content.len, &call.error))) { \
            put_##format(&call, &parsed);                                                                    \
        }                                                                                                    \
        mp_##format##_free(&parsed);                                                                         \
        PyBuffer_Release(&content);                                                                          \
        return mpy_finish(&call);                                                                            \
    }

#endif
