/* Xlib ends the process when a window is destroyed from outside, or when its server goes away. That would
 * take unsaved work with it, so while our window is open both are only noted. */
#ifndef MP_GL_X11_H
#define MP_GL_X11_H

#include <stdbool.h>

/* `display` is GLFW's connection. With NULL, as where there is no X11, nothing is watched. */
void mp_x11_watch(void *display);
bool mp_x11_failed(void);

/* Puts back the handlers that the program had. */
void mp_x11_stop_watching(void);

#endif
