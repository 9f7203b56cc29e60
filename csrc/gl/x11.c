#include "gl/x11.h"

#include "core/base/platform.h"

typedef int (*error_handler)(void *display, void *event);
typedef int (*loss_handler)(void *display);
typedef void (*exit_handler)(void *display, void *data);

/* Xlib's handlers are for the whole process and take no context. Only one window is open at a time. */
static struct watch {
    void *display;
    bool failed;
    error_handler (*set_error_handler)(error_handler);
    loss_handler (*set_loss_handler)(loss_handler);
    error_handler their_error_handler;
    loss_handler their_loss_handler;
} watch;

static int on_error(void *display, void *event) {
    if (display != watch.display) {
        return watch.their_error_handler(display, event);
    }
    watch.failed = true;
    return 0;
}

static int on_loss(void *display) {
    return display == watch.display ? 0 : watch.their_loss_handler(display);
}

static void instead_of_exit(void *display, void *data) {
    (void)display, (void)data;
    watch.failed = true;
}

void mp_x11_watch(void *display) {
    void *xlib = display ? mp_loaded_library("libX11.so.6") : NULL;
    void (*set_exit_handler)(void *, exit_handler, void *) =
        xlib ? mp_find_function(xlib, "XSetIOErrorExitHandler") : NULL; /* since libX11 1.7 */
    if (!set_exit_handler) {
        return;
    }
    watch = (struct watch){.display = display,
                           .set_error_handler = mp_find_function(xlib, "XSetErrorHandler"),
                           .set_loss_handler = mp_find_function(xlib, "XSetIOErrorHandler")};
    watch.their_error_handler = watch.set_error_handler(on_error);
    watch.their_loss_handler = watch.set_loss_handler(on_loss);
    set_exit_handler(display, instead_of_exit, NULL);
}

bool mp_x11_failed(void) {
    return watch.failed;
}

void mp_x11_stop_watching(void) {
    if (watch.display) {
        watch.set_error_handler(watch.their_error_handler);
        watch.set_loss_handler(watch.their_loss_handler);
    }
    watch = (struct watch){0};
}
