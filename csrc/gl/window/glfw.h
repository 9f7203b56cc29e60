/* The part of GLFW 3.3 that the window uses. The `glfw` wheel has the library but no header, so its
 * constants are restated here, where a test compares them with the real header. */
#ifndef MP_GLFW_H
#define MP_GLFW_H

#include <glad/gl.h>

#include "core/base/status.h"

enum {
    MP_GLFW_PRESS = 1,
    MP_GLFW_REPEAT = 2,
    MP_GLFW_MOUSE_BUTTON_LEFT = 0,
    MP_GLFW_MOUSE_BUTTON_RIGHT = 1,
    MP_GLFW_MOUSE_BUTTON_MIDDLE = 2,
    MP_GLFW_MOD_SHIFT = 0x1,
    MP_GLFW_MOD_CONTROL = 0x2,
    MP_GLFW_MOD_SUPER = 0x8,
    MP_GLFW_KEY_SPACE = 32,
    MP_GLFW_KEY_A = 65,
    MP_GLFW_KEY_Z = 90,
    MP_GLFW_KEY_ESCAPE = 256,
    MP_GLFW_KEY_ENTER = 257,
    MP_GLFW_KEY_TAB = 258,
    MP_GLFW_KEY_BACKSPACE = 259,
    MP_GLFW_KEY_DELETE = 261,
    MP_GLFW_KEY_RIGHT = 262,
    MP_GLFW_KEY_LEFT = 263,
    MP_GLFW_KEY_DOWN = 264,
    MP_GLFW_KEY_UP = 265,
    MP_GLFW_KEY_HOME = 268,
    MP_GLFW_KEY_END = 269,
    MP_GLFW_KEY_F1 = 290,
    MP_GLFW_KEY_F2 = 291,
    MP_GLFW_KEY_KP_ENTER = 335,
    MP_GLFW_NOT_INITIALIZED = 0x10001,
    MP_GLFW_VISIBLE = 0x20004,
    MP_GLFW_HOVERED = 0x2000B,
    MP_GLFW_CONTEXT_VERSION_MAJOR = 0x22002,
    MP_GLFW_CONTEXT_VERSION_MINOR = 0x22003,
    MP_GLFW_OPENGL_FORWARD_COMPAT = 0x22006,
    MP_GLFW_OPENGL_PROFILE = 0x22008,
    MP_GLFW_SCALE_TO_MONITOR = 0x2200C,
    MP_GLFW_OPENGL_CORE_PROFILE = 0x32001,
    MP_GLFW_COCOA_CHDIR_RESOURCES = 0x51001,
};

typedef struct GLFWwindow GLFWwindow;
typedef struct GLFWmonitor GLFWmonitor;

typedef void (*mp_glfw_on_error)(int code, const char *description);
typedef void (*mp_glfw_on_point)(GLFWwindow *, double x, double y);
typedef void (*mp_glfw_on_button)(GLFWwindow *, int button, int action, int mods);
typedef void (*mp_glfw_on_key)(GLFWwindow *, int key, int scancode, int action, int mods);
typedef void (*mp_glfw_on_letter)(GLFWwindow *, unsigned int letter);
typedef void (*mp_glfw_on_enter)(GLFWwindow *, int entered);
typedef void (*mp_glfw_on_size)(GLFWwindow *, int width, int height);
typedef void (*mp_glfw_on_window)(GLFWwindow *);

/* X(result, name without "glfw", parameters) for each function. */
#define MP_GLFW_FUNCTIONS(X)                                                                                 \
    X(void, InitHint, (int, int))                                                                            \
    X(int, Init, (void))                                                                                     \
    X(void, Terminate, (void))                                                                               \
    X(int, GetError, (const char **))                                                                        \
    X(mp_glfw_on_error, SetErrorCallback, (mp_glfw_on_error))                                                \
    X(void, DefaultWindowHints, (void))                                                                      \
    X(void, WindowHint, (int, int))                                                                          \
    X(GLFWwindow *, CreateWindow, (int, int, const char *, GLFWmonitor *, GLFWwindow *))                     \
    X(void, DestroyWindow, (GLFWwindow *))                                                                   \
    X(void, SetWindowTitle, (GLFWwindow *, const char *))                                                    \
    X(int, GetWindowAttrib, (GLFWwindow *, int))                                                             \
    X(void, GetWindowSize, (GLFWwindow *, int *, int *))                                                     \
    X(void, GetFramebufferSize, (GLFWwindow *, int *, int *))                                                \
    X(void, GetWindowContentScale, (GLFWwindow *, float *, float *))                                         \
    X(void, GetCursorPos, (GLFWwindow *, double *, double *))                                                \
    X(const char *, GetKeyName, (int, int))                                                                  \
    X(const char *, GetClipboardString, (GLFWwindow *))                                                      \
    X(void, SetClipboardString, (GLFWwindow *, const char *))                                                \
    X(void, PollEvents, (void))                                                                              \
    X(void, WaitEventsTimeout, (double))                                                                     \
    X(void, MakeContextCurrent, (GLFWwindow *))                                                              \
    X(GLFWwindow *, GetCurrentContext, (void))                                                               \
    X(GLADapiproc, GetProcAddress, (const char *))                                                           \
    X(void, SwapInterval, (int))                                                                             \
    X(void, SwapBuffers, (GLFWwindow *))                                                                     \
    X(mp_glfw_on_point, SetCursorPosCallback, (GLFWwindow *, mp_glfw_on_point))                              \
    X(mp_glfw_on_point, SetScrollCallback, (GLFWwindow *, mp_glfw_on_point))                                 \
    X(mp_glfw_on_button, SetMouseButtonCallback, (GLFWwindow *, mp_glfw_on_button))                          \
    X(mp_glfw_on_key, SetKeyCallback, (GLFWwindow *, mp_glfw_on_key))                                        \
    X(mp_glfw_on_letter, SetCharCallback, (GLFWwindow *, mp_glfw_on_letter))                                 \
    X(mp_glfw_on_enter, SetCursorEnterCallback, (GLFWwindow *, mp_glfw_on_enter))                            \
    X(mp_glfw_on_size, SetFramebufferSizeCallback, (GLFWwindow *, mp_glfw_on_size))                          \
    X(mp_glfw_on_window, SetWindowRefreshCallback, (GLFWwindow *, mp_glfw_on_window))                        \
    X(mp_glfw_on_window, SetWindowCloseCallback, (GLFWwindow *, mp_glfw_on_window))

typedef struct {
// NOLINTNEXTLINE(bugprone-macro-parentheses): these are types and a name, not expressions
#define MP_GLFW_MEMBER(result, name, parameters) result(*name) parameters;
    MP_GLFW_FUNCTIONS(MP_GLFW_MEMBER)
#undef MP_GLFW_MEMBER
    void *(*GetX11Display)(void);     /* NULL in a build without X11 */
    void *(*GetWaylandDisplay)(void); /* NULL in a build without Wayland */
} mp_glfw;

/* Finds the functions in the shared library at `path`, which then stays loaded. */
mp_status mp_glfw_load(mp_glfw *glfw, const char *path, mp_error *error);

#endif
