/* A window's input, queued by callbacks: a press and its release can arrive in one poll. */
#ifndef MP_WINDOW_INPUT_H
#define MP_WINDOW_INPUT_H

#include <stdbool.h>

#include "gl/window/glfw.h"

/* Kinds, buttons and keys are named as a browser names them, since the editor serves both. */
typedef struct {
    const char *kind; /* "move", "press", "release", "wheel", "key", "text", "leave", "resize" or "close" */
    double x, y;      /* the pointer, in the window's coordinates */
    int button;       /* 0 left, 1 middle, 2 right */
    char key[12];
    int letter; /* the code point that was typed */
    bool shift, ctrl;
    double amount; /* notches of the wheel, positive away from the user */
} mp_event;

typedef struct {
    const mp_glfw *glfw;
    double x, y;
    mp_event *events; /* from malloc */
    size_t count, capacity;
    bool out_of_memory; /* an event was lost */
} mp_input;

/* Starts queueing the events of `window` in the zeroed `input`, which must outlive the window. */
void mp_input_listen(mp_input *input, const mp_glfw *glfw, GLFWwindow *window);

/* Queues a "close" event. */
void mp_input_close(GLFWwindow *window);

#endif
