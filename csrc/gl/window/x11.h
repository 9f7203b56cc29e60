/* Xlib exits the process when a window is destroyed from outside, or when the X server goes away. That would
 * lose unsaved work, so while our window is open, these handlers only record the failure. */
#ifndef MP_GL_X11_H
#define MP_GL_X11_H

#include <stdbool.h>

/* Installs the handlers for `display`, GLFW's connection. It does nothing for NULL, as on systems without
 * X11. */
void mp_x11_watch(void *display);
bool mp_x11_failed(void);

/* Restores the program's previous handlers. */
void mp_x11_stop_watching(void);

#endif
