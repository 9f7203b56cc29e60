#include "gl/window/input.h"

#include <stdio.h>
#include <stdlib.h>

/* GLFW's callbacks take no context. Only one window is open at a time. */
static mp_input *listener;

static const struct {
    const char *name;
    int key;
    bool repeats;
} NAMED_KEYS[] = {
    {" ", MP_GLFW_KEY_SPACE, false},        {"Escape", MP_GLFW_KEY_ESCAPE, false},
    {"Tab", MP_GLFW_KEY_TAB, true},         {"Backspace", MP_GLFW_KEY_BACKSPACE, true},
    {"Delete", MP_GLFW_KEY_DELETE, false},  {"ArrowRight", MP_GLFW_KEY_RIGHT, true},
    {"ArrowLeft", MP_GLFW_KEY_LEFT, true},  {"ArrowDown", MP_GLFW_KEY_DOWN, true},
    {"ArrowUp", MP_GLFW_KEY_UP, true},      {"F1", MP_GLFW_KEY_F1, false},
    {"F2", MP_GLFW_KEY_F2, false},          {"Enter", MP_GLFW_KEY_ENTER, false},
    {"Enter", MP_GLFW_KEY_KP_ENTER, false}, {"Home", MP_GLFW_KEY_HOME, false},
    {"End", MP_GLFW_KEY_END, false},
};

static void queue(mp_event event, int mods) {
    mp_input *input = listener;
    if (input->count == input->capacity) {
        size_t capacity = 2 * input->capacity + 64;
        mp_event *events = realloc(input->events, capacity * sizeof *events);
        if (!events) {
            input->out_of_memory = true;
            return;
        }
        input->events = events;
        input->capacity = capacity;
    }
    event.x = input->x;
    event.y = input->y;
    event.shift = mods & MP_GLFW_MOD_SHIFT;
    event.ctrl = mods & (MP_GLFW_MOD_CONTROL | MP_GLFW_MOD_SUPER);
    input->events[input->count++] = event;
}

static void on_move(GLFWwindow *window, double x, double y) {
    (void)window;
    listener->x = x;
    listener->y = y;
    queue((mp_event){.kind = "move"}, 0);
}

static void on_scroll(GLFWwindow *window, double across, double down) {
    (void)window, (void)across;
    queue((mp_event){.kind = "wheel", .amount = down}, 0);
}

static void on_button(GLFWwindow *window, int button, int action, int mods) {
    (void)window;
    const int order[] = {MP_GLFW_MOUSE_BUTTON_LEFT, MP_GLFW_MOUSE_BUTTON_MIDDLE, MP_GLFW_MOUSE_BUTTON_RIGHT};
    for (int i = 0; i < 3; i++) {
        if (button == order[i]) {
            queue((mp_event){.kind = action == MP_GLFW_PRESS ? "press" : "release", .button = i}, mods);
        }
    }
}

/* The letter printed on the key. For a non-Latin layout, it is the letter at that position on a US
 * keyboard. */
static char letter_of(int key, int scancode) {
    const char *printed = listener->glfw->GetKeyName(key, scancode);
    if (printed && (unsigned char)printed[0] < 128) {
        return printed[0];
    }
    return (char)(key >= MP_GLFW_KEY_A && key <= MP_GLFW_KEY_Z ? 'a' + key - MP_GLFW_KEY_A : 0);
}

static void on_key(GLFWwindow *window, int key, int scancode, int action, int mods) {
    (void)window;
    mp_event event = {.kind = "key", .key = {letter_of(key, scancode)}};
    bool repeats = false;
    for (size_t i = 0; i < sizeof NAMED_KEYS / sizeof *NAMED_KEYS; i++) {
        if (key == NAMED_KEYS[i].key) {
            snprintf(event.key, sizeof event.key, "%s", NAMED_KEYS[i].name);
            repeats = NAMED_KEYS[i].repeats;
        }
    }
    if (event.key[0] && (action == MP_GLFW_PRESS || (action == MP_GLFW_REPEAT && repeats))) {
        queue(event, mods);
    }
}

static void on_letter(GLFWwindow *window, unsigned int letter) {
    (void)window;
    queue((mp_event){.kind = "text", .letter = (int)letter}, 0);
}

static void on_enter(GLFWwindow *window, int entered) {
    (void)window;
    if (!entered) {
        queue((mp_event){.kind = "leave"}, 0);
    }
}

static void on_refresh(GLFWwindow *window) {
    (void)window;
    queue((mp_event){.kind = "resize"}, 0);
}

static void on_size(GLFWwindow *window, int width, int height) {
    (void)width, (void)height;
    on_refresh(window);
}

void mp_input_close(GLFWwindow *window) {
    (void)window;
    queue((mp_event){.kind = "close"}, 0);
}

void mp_input_listen(mp_input *input, const mp_glfw *glfw, GLFWwindow *window) {
    listener = input;
    input->glfw = glfw;
    glfw->SetCursorPosCallback(window, on_move);
    glfw->SetScrollCallback(window, on_scroll);
    glfw->SetMouseButtonCallback(window, on_button);
    glfw->SetKeyCallback(window, on_key);
    glfw->SetCharCallback(window, on_letter);
    glfw->SetCursorEnterCallback(window, on_enter);
    glfw->SetFramebufferSizeCallback(window, on_size);
    glfw->SetWindowRefreshCallback(window, on_refresh);
    glfw->SetWindowCloseCallback(window, mp_input_close);
    glfw->GetCursorPos(window, &input->x, &input->y);
    if (glfw->GetWindowAttrib(window, MP_GLFW_HOVERED)) {
        on_move(window, input->x, input->y);
    }
}
