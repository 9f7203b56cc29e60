#include "gl/window/x11.h"

#include "core/base/platform.h"

/* Xlib's XErrorEvent, and two request codes of the X protocol. The build has no X11 headers. */
typedef struct {
    int type;
    void *display;
    unsigned long resource, serial;
    unsigned char error_code, request_code, minor_code;
} error_event;
enum { CHANGE_PROPERTY = 18, SEND_EVENT = 25 };

typedef int (*error_handler)(void *display, error_event *event);
typedef int (*loss_handler)(void *display);
typedef void (*exit_handler)(void *display, void *data);

/* Xlib's handlers are for the whole process and take no context. Only one window is open at a time. */
static struct watch {
    void *display;
    bool failed;
    error_handler (*set_error_handler)(error_handler);
    loss_handler (*set_loss_handler)(loss_handler);
    error_handler previous_error_handler;
    loss_handler previous_loss_handler;
} watch;

static int on_error(void *display, error_event *event) {
    if (display != watch.display) {
        return watch.previous_error_handler(display, event);
    }
    /* These two requests hand the clipboard's text to another program. They fail if that program has exited
     * meanwhile, which says nothing about our window. */
    watch.failed |= event->request_code != CHANGE_PROPERTY && event->request_code != SEND_EVENT;
    return 0;
}

static int on_loss(void *display) {
    return display == watch.display ? 0 : watch.previous_loss_handler(display);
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
    watch.previous_error_handler = watch.set_error_handler(on_error);
    watch.previous_loss_handler = watch.set_loss_handler(on_loss);
    set_exit_handler(display, instead_of_exit, NULL);
}

bool mp_x11_failed(void) {
    return watch.failed;
}

void mp_x11_stop_watching(void) {
    if (watch.display) {
        watch.set_error_handler(watch.previous_error_handler);
        watch.set_loss_handler(watch.previous_loss_handler);
    }
    watch = (struct watch){0};
}
