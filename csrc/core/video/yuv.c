#include "core/video/yuv.h"

#include <string.h>

static void convert_blocks(const mp_yuv_kernels *kernels, mp_yuv_planes out, size_t luma_stride,
                           const uint8_t *upper, const uint8_t *lower, size_t count) {
    kernels->luma(out.luma, upper, 2 * count);
    kernels->luma(out.luma + luma_stride, lower, 2 * count);
    kernels->chroma(out.blue, out.red, upper, lower, count);
}

static mp_yuv_planes at_block(mp_yuv_planes planes, size_t columns, size_t row, size_t column) {
    size_t block = row * columns + column;
    return (mp_yuv_planes){planes.luma + 4 * row * columns + 2 * column, planes.blue + block,
                           planes.red + block};
}

/* This uses one thread, since the others are busy drawing the next frame and encoding the previous one. */
mp_status mp_rgba_to_yuv(const mp_runtime *runtime, mp_yuv_planes out, const uint8_t *rgba, size_t width,
                         size_t height) {
    const mp_yuv_kernels *kernels = MP_SIMD_SELECT(mp_yuv, runtime->simd);
    size_t columns = mp_chunks(width, 2);
    for (size_t row = 0; 2 * row < height; row++) {
        if (mp_interrupted(runtime)) {
            return MP_INTERRUPTED;
        }
        const uint8_t *upper = rgba + 4 * width * 2 * row;
        const uint8_t *lower = 2 * row + 1 < height ? upper + 4 * width : upper;
        convert_blocks(kernels, at_block(out, columns, row, 0), 2 * columns, upper, lower, width / 2);
        if (width % 2) {
            uint8_t edge[2][8];
            for (size_t side = 0; side < 2; side++) {
                memcpy(edge[0] + 4 * side, upper + 4 * (width - 1), 4);
                memcpy(edge[1] + 4 * side, lower + 4 * (width - 1), 4);
            }
            convert_blocks(kernels, at_block(out, columns, row, width / 2), 2 * columns, edge[0], edge[1], 1);
        }
    }
    return MP_OK;
}
