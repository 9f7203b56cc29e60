#include "gl/offscreen.h"

#include <stdlib.h>
#include <string.h>

enum { SAMPLES = 4 };

static void attach(GLuint *renderbuffer, GLenum attachment, int samples, int width, int height) {
    GLenum format = attachment == GL_DEPTH_ATTACHMENT ? GL_DEPTH_COMPONENT24 : GL_RGBA8;
    if (!*renderbuffer) {
        glGenRenderbuffers(1, renderbuffer);
    }
    glBindRenderbuffer(GL_RENDERBUFFER, *renderbuffer);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, width, height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, *renderbuffer);
}

static void bind(GLuint *framebuffer) {
    if (!*framebuffer) {
        glGenFramebuffers(1, framebuffer);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, *framebuffer);
}

static mp_status resize(mp_offscreen *target, int width, int height, bool antialias, mp_error *error) {
    bind(&target->resolved);
    attach(&target->resolved_colors, GL_COLOR_ATTACHMENT0, 0, antialias ? width : 1, antialias ? height : 1);
    bind(&target->drawn);
    attach(&target->drawn_colors, GL_COLOR_ATTACHMENT0, antialias ? SAMPLES : 0, width, height);
    attach(&target->depths, GL_DEPTH_ATTACHMENT, antialias ? SAMPLES : 0, width, height);
    if (mp_gl_check("making a framebuffer", error) ||
        glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
        target->width = target->height = 0;
        return mp_fail(error, MP_NO_GRAPHICS,
                       "this OpenGL driver can't draw a frame of %d by %d pixels; backend=\"cpu\" can", width,
                       height);
    }
    target->width = width;
    target->height = height;
    target->antialias = antialias;
    return MP_OK;
}

mp_status mp_offscreen_begin(mp_offscreen *target, int width, int height, bool antialias,
                             const float background[4], mp_error *error) {
    bool fits = target->width == width && target->height == height && target->antialias == antialias;
    mp_status status = fits ? MP_OK : resize(target, width, height, antialias, error);
    if (status == MP_OK) {
        glBindFramebuffer(GL_FRAMEBUFFER, target->drawn);
        glClearBufferfv(GL_COLOR, 0, background);
    }
    return status;
}

static void copy_straight(uint8_t *restrict out, const uint8_t *restrict premultiplied, size_t bytes) {
    memcpy(out, premultiplied, bytes);
    for (uint8_t *pixel = out; pixel < out + bytes; pixel += 4) {
        unsigned alpha = pixel[3];
        for (int channel = 0; alpha < 255 && channel < 3; channel++) {
            unsigned level = alpha ? (255 * pixel[channel] + alpha / 2) / alpha : 0;
            pixel[channel] = level < 255 ? level : 255;
        }
    }
}

/* OpenGL gives the bottom row first, with premultiplied alpha. */
static mp_status convert(uint8_t *pixels, size_t width, size_t height) {
    size_t bytes = 4 * width;
    uint8_t *held = malloc(bytes);
    if (!held) {
        return MP_NO_MEMORY;
    }
    for (size_t row = 0; 2 * row < height; row++) {
        uint8_t *upper = pixels + row * bytes, *lower = pixels + (height - 1 - row) * bytes;
        memcpy(held, upper, bytes);
        if (upper != lower) {
            copy_straight(upper, lower, bytes);
        }
        copy_straight(lower, held, bytes);
    }
    free(held);
    return MP_OK;
}

void mp_offscreen_resolve(const mp_offscreen *target) {
    int width = target->width, height = target->height;
    glBindFramebuffer(GL_READ_FRAMEBUFFER, target->drawn);
    if (target->antialias) {
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, target->resolved);
        glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
        glBindFramebuffer(GL_READ_FRAMEBUFFER, target->resolved);
    }
}

mp_status mp_offscreen_read(const mp_offscreen *target, uint8_t *pixels, mp_error *error) {
    int width = target->width, height = target->height;
    if (!width) {
        return mp_fail(error, MP_NO_GRAPHICS, "no frame has been begun");
    }
    mp_offscreen_resolve(target);
    glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    mp_status status = mp_gl_check("reading the frame", error);
    return status ? status : convert(pixels, width, height);
}

void mp_picture_load(mp_picture *picture, int width, int height, const uint8_t *pixels) {
    if (!picture->texture) {
        glGenTextures(1, &picture->texture);
    }
    glBindTexture(GL_TEXTURE_2D, picture->texture);
    if (picture->width != width || picture->height != height) {
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
        bind(&picture->framebuffer);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, picture->texture, 0);
        picture->width = width;
        picture->height = height;
    }
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
}
