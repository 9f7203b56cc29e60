/* The contents of morphpose._core: a table of functions for each area, and the constants. */
#ifndef MPY_MODULE_H
#define MPY_MODULE_H

#include "python/common/api.h"

extern PyMethodDef mpy_deform_methods[];
extern PyMethodDef mpy_player_methods[];
extern PyMethodDef mpy_motion_methods[];
extern PyMethodDef mpy_mesh_methods[];
extern PyMethodDef mpy_numbers_methods[];
extern PyMethodDef mpy_tracks_methods[];
extern PyMethodDef mpy_space_methods[];
extern PyMethodDef mpy_blend_methods[];
extern PyMethodDef mpy_parse_methods[];
extern PyMethodDef mpy_fbx_methods[];
extern PyMethodDef mpy_fbx_record_methods[];
extern PyMethodDef mpy_collada_methods[];
extern PyMethodDef mpy_checks_methods[];
extern PyMethodDef mpy_gltf_methods[];
extern PyMethodDef mpy_raster_methods[];
extern PyMethodDef mpy_video_methods[];

/* For the module's Py_mod_exec slots. */
int mpy_add_constants(PyObject *module);
int mpy_add_field_type(PyObject *module);

#endif
