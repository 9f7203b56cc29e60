/* Finding the distinct rows of a table, by hashing. */
#ifndef MP_WELD_H
#define MP_WELD_H

#include <stdint.h>

#include "core/base/runtime.h"

/* Numbers the distinct rows of `rows` (count, width) in order of first appearance. `labels` (count) gets each
 * row's number, and `firsts` (count) gets the first row with each of the *distinct numbers. */
mp_status mp_weld(const mp_runtime *runtime, int32_t *labels, int32_t *firsts, size_t *distinct,
                  const uint32_t *rows, size_t count, size_t width);

#endif
