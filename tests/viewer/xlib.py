"""What other programs on a real desktop do to a window, where xdotool has no command for it."""

import ctypes
from contextlib import contextmanager
from ctypes import c_char_p, c_int, c_long, c_ulong, c_void_p

CLIENT_MESSAGE, RESOURCE_MANAGER, STRING = 33, 23, 31


class ClientMessage(ctypes.Structure):
    _fields_ = (
        ("type", c_int),
        ("serial", c_ulong),
        ("send_event", c_int),
        ("display", c_void_p),
        ("window", c_ulong),
        ("message_type", c_ulong),
        ("format", c_int),
        ("data", c_long * 17),  # five, and the padding of an XEvent
    )


@contextmanager
def connected(desktop):
    x11 = ctypes.CDLL("libX11.so.6")
    x11.XOpenDisplay.restype = c_void_p
    x11.XInternAtom.restype = x11.XDefaultRootWindow.restype = c_ulong
    display = c_void_p(x11.XOpenDisplay(desktop.display.encode()))
    yield x11, display
    x11.XCloseDisplay(display)


def press_close_button(desktop):
    with connected(desktop) as (x11, display):
        message = ClientMessage(type=CLIENT_MESSAGE, window=int(desktop.window), format=32)
        message.message_type = x11.XInternAtom(display, b"WM_PROTOCOLS", 0)
        message.data[0] = x11.XInternAtom(display, b"WM_DELETE_WINDOW", 0)
        x11.XSendEvent(display, c_ulong(message.window), 0, c_long(0), ctypes.byref(message))


def set_scale(desktop, scale):
    setting = f"Xft.dpi:\t{96 * scale:g}\n".encode()
    with connected(desktop) as (x11, display):
        root, name, kind = map(c_ulong, (x11.XDefaultRootWindow(display), RESOURCE_MANAGER, STRING))
        x11.XChangeProperty(display, root, name, kind, 8, 0, c_char_p(setting), len(setting))


def request_clipboard_and_exit(desktop):
    """Asks for the clipboard's text on behalf of a window that is gone before the owner can answer."""
    with connected(desktop) as (x11, display):
        x11.XCreateSimpleWindow.restype = c_ulong
        root, none = c_ulong(x11.XDefaultRootWindow(display)), c_ulong(0)
        window = c_ulong(x11.XCreateSimpleWindow(display, root, 0, 0, 1, 1, 0, none, none))
        clipboard, text = (
            c_ulong(x11.XInternAtom(display, name, 0)) for name in (b"CLIPBOARD", b"UTF8_STRING")
        )
        x11.XGrabServer(display)  # so that the owner can't answer between the next two requests
        x11.XConvertSelection(display, clipboard, text, text, window, none)
        x11.XDestroyWindow(display, window)
