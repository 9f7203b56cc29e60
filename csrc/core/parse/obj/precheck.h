/* Refusing an OBJ file that is past a limit before anything is allocated for it. For obj.c. */
#ifndef MP_OBJ_PRECHECK_H
#define MP_OBJ_PRECHECK_H

#include "core/parse/text/text.h"

/* Counts vertices and triangles, and fails if there are too many. Otherwise the cursor doesn't move. Indented
 * and continued lines are skipped, so the counts may be too low. */
void mp_obj_check_counts(mp_text *text);

#endif
