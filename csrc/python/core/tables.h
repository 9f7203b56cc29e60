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

/* Each sets dict[name] to an array that takes over the table's rows. After a failure they do nothing. */
void mpy_put_rows(mpy_call *call, PyObject *dict, const char *name, mp_table *table, const char *row_type);
void mpy_put_records(mpy_call *call, PyObject *dict, const char *name, mp_table *table,
                     const mpy_field *fields, size_t record_bytes);

#endif
