/* A framebuffer that no window shows, in the current context. */
#ifndef MP_GL_OFFSCREEN_H
#define MP_GL_OFFSCREEN_H

#include <stdbool.h>
#include <stdint.h>

#include "gl/loader.h"

/* Zero-initialise it. Its OpenGL objects last as long as their context. */
typedef struct {
    int width, height;
    bool antialias;
    GLuint drawn, resolved; /* framebuffers; the second is used only with anti-aliasing */
    GLuint drawn_colors, depths, resolved_colors;
} mp_offscreen;

/* Resizes the target if necessary, binds it, and clears it to `background`: premultiplied RGBA from 0 to
 * 1. */
mp_status mp_offscreen_begin(mp_offscreen *target, int width, int height, bool antialias,
                             const float background[4], mp_error *error);

/* Averages the samples of an anti-aliased frame into `resolved`. Binds the finished frame for reading. */
void mp_offscreen_resolve(const mp_offscreen *target);

/* pixels: (height, width, 4), top row first, with straight alpha. */
mp_status mp_offscreen_read(const mp_offscreen *target, uint8_t *pixels, mp_error *error);

/* A texture that holds a frame from the CPU renderer. Zero-initialise it. */
typedef struct {
    int width, height;
    GLuint framebuffer, texture;
} mp_picture;

/* pixels: (height, width, 4). They stay top row first, so the framebuffer is upside down. */
void mp_picture_load(mp_picture *picture, int width, int height, const uint8_t *pixels);

#endif
