/* The viewer's window, with an OpenGL 3.3 context. A process has at most one open at a time.
 * Only the thread that opened it may use it; on macOS that must be the main thread. */
#ifndef MP_WINDOW_H
#define MP_WINDOW_H

#include "gl/window/input.h"
#include "gl/window/overlay.h"

typedef struct mp_window mp_window;

typedef struct {
    const char *library; /* the path of GLFW */
    const char *title;
    int width, height;
    bool scaled; /* scale the size for the monitor, even where the desktop doesn't */
} mp_window_options;

typedef struct {
    int width, height;             /* in the coordinates of the pointer */
    int pixel_width, pixel_height; /* of the framebuffer */
    float scale;                   /* the content scale: 1 on a monitor of ordinary pixel density */
} mp_window_metrics;

/* On success the window's context is current. With MP_NO_GRAPHICS, the error says what to install. */
mp_status mp_window_open(mp_window **opened, const mp_window_options *options, mp_error *error);
void mp_window_close(mp_window *window);

/* Whether the caller is on the process and the thread that opened the window. */
bool mp_window_is_ours(const mp_window *window);

/* Waits up to `seconds` for input. The events stay valid until the next wait. */
mp_status mp_window_wait(mp_window *window, double seconds, const mp_event **events, size_t *count);

mp_window_metrics mp_window_measure(const mp_window *window);
void mp_window_set_title(mp_window *window, const char *title);

/* The clipboard's text in UTF-8, or "" if it holds none. It is valid until the next call on the window.
 * On X11 this waits for the program that owns the clipboard to answer. */
const char *mp_window_clipboard(mp_window *window);
void mp_window_set_clipboard(mp_window *window, const char *text);

/* Makes the window's context current, for drawing with the overlay that this returns. */
const mp_overlay *mp_window_overlay(mp_window *window);

/* The driver's GL_RENDERER string, which is valid while the window is open. */
const char *mp_window_renderer(mp_window *window);

/* The steps of a frame are: update the model's picture, call `show`, draw the interface, call `present`. The
 * picture is kept offscreen, so the first step may be skipped if it hasn't changed. It is either drawn with
 * OpenGL after `begin`, or uploaded as finished pixels with `load`; a window uses only one of the two. */
mp_status mp_window_begin(mp_window *window, int width, int height, const float background[4],
                          mp_error *error);
mp_status mp_window_load(mp_window *window, int width, int height, const uint8_t *pixels, mp_error *error);
mp_status mp_window_show(mp_window *window, mp_error *error);
mp_status mp_window_present(mp_window *window, mp_error *error);

#endif
