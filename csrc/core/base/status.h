/* How the core reports failure. */
#ifndef MP_STATUS_H
#define MP_STATUS_H

#include <stddef.h>

typedef enum {
    MP_OK,
    MP_NO_MEMORY,
    MP_INTERRUPTED,
    MP_BAD_FORMAT, /* becomes morphpose.FormatError */
    MP_OVER_LIMIT, /* becomes morphpose.LimitError */
    MP_NO_GRAPHICS /* becomes morphpose.GraphicsError */
} mp_status;

/* Why and where a call failed. Start from a zeroed one. */
typedef struct {
    size_t line;     /* from 1; 0 where there are no lines */
    size_t offset;   /* bytes into binary input, plus 1; 0 where there is no offset */
    char cause[256]; /* UTF-8, possibly cut short */
} mp_error;

/* Writes the cause and returns `status`, for `return mp_fail(error, MP_BAD_FORMAT, "...")`. */
mp_status mp_fail(mp_error *error, mp_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The same, at a place in binary input. */
mp_status mp_fail_at(mp_error *error, size_t offset, mp_status status, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
