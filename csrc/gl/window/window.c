#include "gl/window/window.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "core/base/platform.h"
#include "gl/offscreen.h"
#include "gl/window/x11.h"

struct mp_window {
    mp_glfw glfw;
    uintptr_t process, thread;

    /* The program may use GLFW too, so closing the window restores this state. */
    bool started_glfw;
    mp_glfw_on_error previous_error_callback;
    GLFWwindow *previous_context;

    GLFWwindow *handle;
    mp_input input;
    size_t delivered; /* the events that the last wait returned */
    mp_overlay overlay;

    mp_offscreen scene;
    mp_picture picture;
    bool unresolved;
};

static atomic_flag in_use = ATOMIC_FLAG_INIT;

static const char *last_error(const mp_glfw *glfw) {
    const char *description = NULL;
    glfw->GetError(&description);
    return description ? description : "no reason given";
}

static mp_status start_glfw(mp_window *window, mp_error *error) {
    const mp_glfw *glfw = &window->glfw;
    window->previous_context = glfw->GetCurrentContext();
    window->started_glfw = glfw->GetError(NULL) == MP_GLFW_NOT_INITIALIZED;
    /* On macOS, GLFW would move into Python.app, and relative paths would then be saved there. */
    glfw->InitHint(MP_GLFW_COCOA_CHDIR_RESOURCES, false);
    if (glfw->Init()) {
        return MP_OK;
    }
    return mp_fail(error, MP_NO_GRAPHICS,
                   "there is no display to open a window on (%.70s); use a desktop, or install xvfb and run "
                   "under xvfb-run; morphpose.widget and morphpose.record need no display",
                   last_error(glfw));
}

static mp_status create(mp_window *window, const mp_window_options *options, mp_error *error) {
    const mp_glfw *glfw = &window->glfw;
    glfw->DefaultWindowHints();
    glfw->WindowHint(MP_GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfw->WindowHint(MP_GLFW_CONTEXT_VERSION_MINOR, 3);
    glfw->WindowHint(MP_GLFW_OPENGL_PROFILE, MP_GLFW_OPENGL_CORE_PROFILE);
    glfw->WindowHint(MP_GLFW_OPENGL_FORWARD_COMPAT, true);
    glfw->WindowHint(MP_GLFW_SCALE_TO_MONITOR, options->scaled);
    window->handle = glfw->CreateWindow(options->width, options->height, options->title, NULL, NULL);
    if (!window->handle) {
        return mp_fail(error, MP_NO_GRAPHICS,
                       "the window needs OpenGL 3.3 (%.100s); install your graphics driver, or on Debian: "
                       "apt install libgl1 libgl1-mesa-dri",
                       last_error(glfw));
    }
    glfw->DefaultWindowHints();
    mp_x11_watch(glfw->GetX11Display ? glfw->GetX11Display() : NULL);
    mp_input_listen(&window->input, glfw, window->handle);
    glfw->MakeContextCurrent(window->handle);
    /* On Wayland, a swap that waits for the display never returns while the window is hidden. Nothing tears
     * there anyway, and the viewer paces its own frames. */
    bool on_wayland = glfw->GetWaylandDisplay && glfw->GetWaylandDisplay();
    glfw->SwapInterval(on_wayland ? 0 : 1);
    mp_status status = mp_gl_load(glfw->GetProcAddress, error);
    if (status != MP_OK) {
        return status;
    }
    /* Terminating GLFW unloads the OpenGL library, but glad keeps pointers into it until the process
     * exits. */
    mp_keep_loaded((const void *)glGetString);
    return mp_overlay_init(&window->overlay, error);
}

mp_status mp_window_open(mp_window **opened, const mp_window_options *options, mp_error *error) {
    mp_glfw glfw;
    mp_status status = mp_gl_claim_process(error);
    status = status == MP_OK ? mp_glfw_load(&glfw, options->library, error) : status;
    if (status != MP_OK) {
        return status;
    }
    if (atomic_flag_test_and_set(&in_use)) {
        return mp_fail(error, MP_NO_GRAPHICS, "a window is already open; close it first");
    }
    mp_window *window = malloc(sizeof *window);
    if (!window) {
        atomic_flag_clear(&in_use);
        return MP_NO_MEMORY;
    }
    *window = (mp_window){.glfw = glfw, .process = mp_process_id(), .thread = mp_thread_id()};
    window->previous_error_callback = glfw.SetErrorCallback(NULL);
    status = start_glfw(window, error);
    status = status == MP_OK ? create(window, options, error) : status;
    if (status == MP_OK) {
        *opened = window;
    } else {
        mp_window_close(window);
    }
    return status;
}

void mp_window_close(mp_window *window) {
    const mp_glfw *glfw = &window->glfw;
    if (window->handle) {
        glfw->DestroyWindow(window->handle);
    }
    if (window->started_glfw) {
        glfw->Terminate();
    } else {
        glfw->MakeContextCurrent(window->previous_context);
    }
    mp_x11_stop_watching();
    glfw->SetErrorCallback(window->previous_error_callback);
    free(window->input.events);
    free(window);
    atomic_flag_clear(&in_use);
}

bool mp_window_is_ours(const mp_window *window) {
    return window->process == mp_process_id() && window->thread == mp_thread_id();
}

/* GLFW has no event for a window that another program destroys, but querying that window raises an X
 * error. */
static bool is_gone(const mp_window *window) {
    window->glfw.GetWindowAttrib(window->handle, MP_GLFW_VISIBLE);
    return mp_x11_failed();
}

mp_status mp_window_wait(mp_window *window, double seconds, const mp_event **events, size_t *count) {
    mp_input *input = &window->input;
    /* Callbacks also run inside other calls to GLFW, so some events may be waiting already. */
    input->count -= window->delivered;
    for (size_t i = 0; i < input->count; i++) {
        input->events[i] = input->events[window->delivered + i];
    }
    bool waits = input->count == 0 && seconds > 0;
    if (waits) {
        window->glfw.WaitEventsTimeout(seconds);
    } else {
        window->glfw.PollEvents();
    }
    if (waits ? is_gone(window) : mp_x11_failed()) { /* is_gone is a round trip, too slow for every poll */
        mp_input_close(window->handle);
    }
    *events = input->events;
    *count = window->delivered = input->count;
    return input->out_of_memory ? MP_NO_MEMORY : MP_OK;
}

mp_window_metrics mp_window_measure(const mp_window *window) {
    mp_window_metrics metrics;
    window->glfw.GetWindowSize(window->handle, &metrics.width, &metrics.height);
    window->glfw.GetFramebufferSize(window->handle, &metrics.pixel_width, &metrics.pixel_height);
    window->glfw.GetWindowContentScale(window->handle, &metrics.scale, NULL);
    return metrics;
}

void mp_window_set_title(mp_window *window, const char *title) {
    window->glfw.SetWindowTitle(window->handle, title);
}

const char *mp_window_clipboard(mp_window *window) {
    const char *text = window->glfw.GetClipboardString(window->handle);
    return text ? text : "";
}

void mp_window_set_clipboard(mp_window *window, const char *text) {
    window->glfw.SetClipboardString(window->handle, text);
}

const mp_overlay *mp_window_overlay(mp_window *window) {
    if (window->glfw.GetCurrentContext() != window->handle) {
        window->glfw.MakeContextCurrent(window->handle);
    }
    return &window->overlay;
}

const char *mp_window_renderer(mp_window *window) {
    mp_window_overlay(window);
    const char *name = (const char *)glGetString(GL_RENDERER);
    return name ? name : "";
}

mp_status mp_window_begin(mp_window *window, int width, int height, const float background[4],
                          mp_error *error) {
    mp_window_overlay(window);
    window->unresolved = true;
    return mp_offscreen_begin(&window->scene, width, height, true, background, error);
}

mp_status mp_window_load(mp_window *window, int width, int height, const uint8_t *pixels, mp_error *error) {
    mp_window_overlay(window);
    mp_picture_load(&window->picture, width, height, pixels);
    return mp_gl_check("loading a picture", error);
}

mp_status mp_window_show(mp_window *window, mp_error *error) {
    if (is_gone(window)) { /* Mesa would draw past the end of its buffer */
        return mp_fail(error, MP_NO_GRAPHICS, "the window has been destroyed");
    }
    mp_window_overlay(window);
    if (window->unresolved) {
        mp_offscreen_resolve(&window->scene);
        window->unresolved = false;
    }
    bool is_loaded = window->picture.width > 0;
    int width = is_loaded ? window->picture.width : window->scene.width;
    int height = is_loaded ? window->picture.height : window->scene.height;
    glBindFramebuffer(GL_READ_FRAMEBUFFER, is_loaded ? window->picture.framebuffer : window->scene.resolved);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, is_loaded ? height : 0, width, is_loaded ? 0 : height, 0, 0, width, height,
                      GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    return mp_gl_check("showing the model", error);
}

mp_status mp_window_present(mp_window *window, mp_error *error) {
    mp_window_overlay(window);
    window->glfw.SwapBuffers(window->handle);
    return mp_gl_check("drawing a frame", error);
}
