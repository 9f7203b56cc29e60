/* Refusing an OBJ file that is past a limit before anything is allocated for it. For obj.c. */
#ifndef MP_OBJ_PRECHECK_H
#define MP_OBJ_PRECHECK_H

#include "core/parse/text/text.h"

/* Fails if the text has too many vertices or triangles, and otherwise leaves it where it was.
 * It passes over indented and continued lines, so it may count too few. */
void mp_obj_take_census(mp_text *text);

#endif
