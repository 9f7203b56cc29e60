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
    bool scaled; /* the size grows with the monitor's scale, even where the desktop doesn't do that itself */
} mp_window_options;

typedef struct {
    int width, height;             /* in the coordinates of the pointer */
    int pixel_width, pixel_height; /* of the framebuffer */
    float scale;                   /* framebuffer pixels to one pixel of an ordinary monitor */
} mp_window_metrics;

/* On success the window's context is current. MP_NO_GRAPHICS says what to install. */
mp_status mp_window_open(mp_window **opened, const mp_window_options *options, mp_error *error);
void mp_window_close(mp_window *window);

/* Whether this is the process and the thread that opened it. */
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

/* What the driver calls itself. It lasts as long as the window. */
const char *mp_window_renderer(mp_window *window);

/* A frame is: the model, show, the interface, present. The model is kept out of sight, for any later frame to
 * show again. A window gets it in one of two ways: drawn with OpenGL after begin, or loaded as finished
 * pixels. */
mp_status mp_window_begin(mp_window *window, int width, int height, const float background[4],
                          mp_error *error);
mp_status mp_window_load(mp_window *window, int width, int height, const uint8_t *pixels, mp_error *error);
mp_status mp_window_show(mp_window *window, mp_error *error);
mp_status mp_window_present(mp_window *window, mp_error *error);

#endif
