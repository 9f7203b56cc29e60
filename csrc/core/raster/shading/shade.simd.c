/* Each lane shades a different pixel and triangle, so small triangles waste no lanes. Barycentric weights
 * come from where the pixel's ray meets the triangle (Olano and Greer, "Triangle scan conversion using 2D
 * homogeneous coordinates", 1997). They are perspective-correct, and valid even for corners behind the
 * eye. */
#include "core/raster/shading/shade.h"

#include "core/raster/ground/shadow_lookup.h"
#include "core/raster/shading/filter.h"
#include "core/raster/shading/srgb.h"

/* Each step runs over this many vectors, so that the processor can overlap their waits for memory. */
enum { BATCH = 8 };

static const float KEY[3] = {-0.48f, 0.60f, 0.64f}, FILL[3] = {0.80f, 0, 0.60f};
static const float SHINE[3] = {-0.265f, 0.331f, 0.905f};

typedef struct {
    mp_offsets corners[3]; /* among the view vertices */
    mp_i32v material;
    mp_f32v uv[2], uv_steps[2][2];
    mp_f32v tint[4], highlight;
    mp_f32v normal[3], position[3]; /* in view space; the position only with a ground */
    mp_f32v light, shine;
} surface;

/* The weights of corners 1 and 2, and their changes for a pixel along x and along y. */
typedef struct {
    mp_f32v at[2], steps[2][2];
} weights;

static void find_corners(surface *out, const mp_drawable *drawable, const int32_t *owners) {
    mp_records fields = mp_gather(drawable->triangles, sizeof(mp_triangle), mp_ints_load(owners) >> 1);
    for (int i = 0; i < 3; i++) {
        mp_set_offsets(&out->corners[i], (mp_i32v)fields.field[i], sizeof(mp_view_vertex));
    }
    out->material = (mp_i32v)fields.field[3] >> 1;
}

MP_INLINE weights weights_at(const mp_records corners[3], mp_f32v x, mp_f32v y) {
    mp_f32v across[3], up[3], depth[3], area[3], area_steps[2][3];
    for (int i = 0; i < 3; i++) {
        depth[i] = corners[i].field[2];
        across[i] = corners[i].field[0] - x * depth[i];
        up[i] = corners[i].field[1] - y * depth[i];
    }
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        area[i] = across[j] * up[k] - across[k] * up[j];
        area_steps[0][i] = depth[k] * up[j] - depth[j] * up[k];
        area_steps[1][i] = across[k] * depth[j] - across[j] * depth[k];
    }
    mp_f32v scale = 1 / (area[0] + area[1] + area[2]);
    scale = mp_f32v_select(mp_magnitude(scale) < INFINITY, scale, (mp_f32v){0});
    weights result = {.at = {area[1] * scale, area[2] * scale}};
    for (int axis = 0; axis < 2; axis++) {
        mp_f32v total = area_steps[axis][0] + area_steps[axis][1] + area_steps[axis][2];
        for (int i = 0; i < 2; i++) {
            result.steps[axis][i] = (area_steps[axis][i + 1] - result.at[i] * total) * scale;
        }
    }
    return result;
}

MP_INLINE mp_f32v change(const mp_records corners[3], int field, const mp_f32v weight[2]) {
    mp_f32v first = corners[0].field[field];
    return weight[0] * (corners[1].field[field] - first) + weight[1] * (corners[2].field[field] - first);
}

MP_INLINE mp_f32v mixed(const mp_records corners[3], int field, const mp_f32v weight[2]) {
    return corners[0].field[field] + change(corners, field, weight);
}

static void mix_colors(surface *out, const float *colors, const mp_f32v weight[2]) {
    mp_records corners[3];
    for (int i = 0; i < 3; i++) {
        mp_u32v vertices =
            (mp_u32v)mp_ints_load(out->corners[i].words) / (uint32_t)(sizeof(mp_view_vertex) / 4);
        corners[i] = mp_gather(colors, 4 * sizeof *colors, (mp_i32v)vertices);
    }
    for (int channel = 0; channel < 4; channel++) {
        out->tint[channel] = mixed(corners, channel, weight);
    }
}

static void mix_highlight(surface *out, const float *highlight, const mp_f32v weight[2]) {
    mp_records corners[3];
    for (int i = 0; i < 3; i++) {
        float values[MP_LANES];
        for (int lane = 0; lane < MP_LANES; lane++) {
            values[lane] = highlight[out->corners[i].words[lane] / (sizeof(mp_view_vertex) / 4)];
        }
        corners[i].field[0] = mp_f32v_load(values);
    }
    out->highlight = mp_clamp(mixed(corners, 0, weight), 0, 1);
}

MP_INLINE void flip(mp_f32v normal[3], mp_i32v mask) {
    for (int axis = 0; axis < 3; axis++) {
        normal[axis] = (mp_f32v)((mp_i32v)normal[axis] ^ (mask & INT32_MIN));
    }
}

MP_INLINE void face_normal(mp_f32v normal[3], const mp_records corners[3], float focal) {
    const float to_view[3] = {1 / focal, 1 / focal, -1};
    mp_f32v a[3], b[3], away = {0};
    for (int axis = 0; axis < 3; axis++) {
        a[axis] = (corners[1].field[axis] - corners[0].field[axis]) * to_view[axis];
        b[axis] = (corners[2].field[axis] - corners[0].field[axis]) * to_view[axis];
    }
    for (int axis = 0; axis < 3; axis++) {
        normal[axis] = a[(axis + 1) % 3] * b[(axis + 2) % 3] - a[(axis + 2) % 3] * b[(axis + 1) % 3];
        away += normal[axis] * corners[0].field[axis] * to_view[axis];
    }
    flip(normal, away > 0);
}

static void interpolate(surface *restrict out, const mp_tile *tile, size_t first) {
    const mp_frame *frame = tile->frame;
    const mp_picture *picture = &frame->picture;
    mp_i32v packed = mp_ints_load(tile->list.positions + first);
    mp_f32v x =
        mp_to_floats(packed & 0xffff) + (float)(2 * (tile->left - tile->apron) + 1 - picture->width) / 2;
    mp_f32v y = (float)(picture->height - 2 * (tile->top - tile->apron) - 1) / 2 - mp_to_floats(packed >> 16);
    mp_records positions[3], normals[3];
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        mp_gather_halves(&positions[i], &normals[i], frame->view_vertices, &out->corners[i]);
    }
    weights weight = weights_at(positions, x, y);
    for (int i = 0; i < 2 && frame->drawable->textured; i++) {
        const mp_records *holder = i ? normals : positions;
        out->uv[i] = mixed(holder, 3, weight.at);
        out->uv_steps[0][i] = change(holder, 3, weight.steps[0]);
        out->uv_steps[1][i] = change(holder, 3, weight.steps[1]);
    }
    if (picture->shading == MP_FLAT) {
        face_normal(out->normal, positions, frame->focal);
    } else {
        for (int axis = 0; axis < 3; axis++) {
            out->normal[axis] = mixed(normals, axis, weight.at);
        }
        flip(out->normal, -(mp_ints_load(tile->list.owners + first) & 1));
    }
    if (frame->ground) {
        mp_f32v depth = mixed(positions, 2, weight.at);
        out->position[0] = x * depth * (1 / frame->focal);
        out->position[1] = y * depth * (1 / frame->focal);
        out->position[2] = -depth;
    }
    if (frame->drawable->colors) {
        mix_colors(out, frame->drawable->colors, weight.at);
    }
    if (frame->posed.highlight) {
        mix_highlight(out, frame->posed.highlight, weight.at);
    }
}

/* The fraction of the sunlight that reaches each pixel. Pixels that face away from the sun get 0. */
static mp_f32v sunlit(const surface *pixels, const mp_f32v n[3], mp_f32v key, const mp_frame *frame) {
    const mp_floor *floor = &frame->ground->floor;
    if (!mp_i32v_bits(key > 0)) {
        return (mp_f32v){0};
    }
    mp_f32v offset_position[3], at[3];
    for (int axis = 0; axis < 3; axis++) {
        offset_position[axis] = pixels->position[axis] + floor->normal_offset * n[axis];
    }
    for (int axis = 0; axis < 3; axis++) {
        at[axis] = mp_dot(offset_position, floor->to_map[axis]) + floor->to_map[axis][3];
    }
    return (mp_f32v)((mp_i32v)(1 - mp_surface_shadow(&frame->shadows, at)) & (key > 0));
}

static void illuminate(surface *pixels, const mp_frame *frame, bool shadowed) {
    const mp_floor *floor = frame->ground ? &frame->ground->floor : NULL;
    const mp_f32v *given = pixels->normal, zero = {0};
    mp_f32v squared = given[0] * given[0] + given[1] * given[1] + given[2] * given[2];
    mp_f32v scale = 1 / mp_f32v_sqrt(squared), n[3];
    mp_i32v usable = (squared > 0) & (squared < INFINITY);
    for (int axis = 0; axis < 3; axis++) {
        n[axis] = mp_f32v_select(usable, given[axis] * scale, mp_f32v_splat(axis == 2 ? 1 : 0));
    }
    mp_f32v key = mp_dot(n, floor ? floor->sun : KEY);
    mp_f32v sun = floor && shadowed ? sunlit(pixels, n, key, frame) : mp_f32v_splat(1);
    key *= sun;
    if (frame->picture.shading == MP_CEL) {
        mp_f32v dim = mp_f32v_select(key > 0.05f, mp_f32v_splat(0.82f), mp_f32v_splat(0.62f));
        pixels->light = mp_f32v_select(key > 0.55f, mp_f32v_splat(1), dim);
        pixels->shine = zero;
        return;
    }
    mp_f32v fill = mp_f32v_max(mp_dot(n, FILL), zero);
    key = mp_f32v_max(key, zero);
    mp_f32v light =
        floor ? 0.24f + 0.07f * mp_dot(n, floor->up) + 0.58f * key + 0.16f * fill + 0.18f * mp_magnitude(n[2])
              : 0.22f + 0.07f * n[1] + 0.68f * key + 0.22f * fill;
    pixels->light = mp_f32v_sqrt(light);
    if (frame->picture.shading == MP_CLAY) {
        pixels->light *= 0.72f + 0.28f * mp_f32v_sqrt(mp_magnitude(n[2]));
    }
    /* Below a quarter, the 32nd power would make the arithmetic underflow, which is slow. */
    mp_f32v shine = mp_f32v_max(mp_dot(n, floor ? floor->shine : SHINE), mp_f32v_splat(0.25f));
    for (int power = 1; power < 32; power *= 2) {
        shine *= shine;
    }
    pixels->shine = shine * (0.06f * 255) * sun;
}

/* One channel, from 0 to 255, of the material's colour times the texel times the vertex colour. The product
 * is taken in linear light, but the common cases need no conversion. */
MP_INLINE mp_f32v base_color(const surface *pixels, mp_i32v texel, const mp_frame *frame,
                             const mp_material *material, int channel) {
    mp_f32v level = mp_channel(texel, channel);
    float color = material->color[channel], linear_color = material->linear_color[channel];
    if (material->vertex_colors && frame->drawable->colors) {
        mp_f32v light = linear_color * pixels->tint[channel];
        return 255 * mp_to_srgb(material->texture < 0 ? light : light * mp_to_linear(level * (1.0f / 255)));
    }
    if (!material->tints_texture) {
        return mp_clamp(level * color, 0, 255);
    }
    /* Above its linear segment the sRGB curve is a power of level + 0.055, so those sums multiply as the
     * light does. */
    const float offset = 0.055f * 255, factor = ((color < 1 ? color : 1) + 0.055f) * (1 / 1.055f);
    mp_f32v product = (level + offset) * factor - offset;
    mp_i32v dark = product <= 0.04045f * 255;
    if (!mp_i32v_bits(dark)) {
        return product;
    }
    return mp_f32v_select(dark, 255 * 12.92f * linear_color * mp_to_linear(level * (1.0f / 255)), product);
}

static void add_highlight(mp_f32v color[4], const surface *pixels, const mp_material *material) {
    mp_f32v brightness = 0.6f * 255 + 0.2f * (color[0] + color[1] + color[2]);
    mp_f32v amount = material->highlight[3] * pixels->highlight;
    for (int channel = 0; channel < 3; channel++) {
        mp_f32v tinted =
            color[channel] + amount * (material->highlight[channel] * brightness - color[channel]);
        color[channel] = mp_f32v_min(tinted, mp_f32v_splat(255));
    }
}

static void add_emission(mp_f32v color[4], const surface *pixels, const mp_frame *frame,
                         const mp_material *material) {
    mp_i32v texel = mp_ints_splat(-1);
    if (material->emission_texture >= 0) {
        const mp_mipmap *mipmap = frame->drawable->mipmaps[material->emission_texture];
        mp_lookup lookup;
        mp_locate_texels(&lookup, mipmap, pixels->uv, pixels->uv_steps);
        texel = mp_trilinear(mipmap, &lookup);
    }
    for (int channel = 0; channel < 3; channel++) {
        mp_f32v emitted =
            material->emission[channel] * mp_to_linear(mp_channel(texel, channel) * (1.0f / 255));
        color[channel] = 255 * mp_to_srgb(mp_to_linear(color[channel] * (1.0f / 255)) + emitted);
    }
}

static mp_i32v color_of(const surface *pixels, mp_i32v texel, const mp_frame *frame,
                        const mp_material *material) {
    bool clay = frame->picture.shading == MP_CLAY;
    mp_f32v color[4], alpha = mp_channel(texel, 3) * material->color[3];
    color[3] = mp_clamp(frame->drawable->colors ? alpha * pixels->tint[3] : alpha, 0, 255);
#pragma GCC unroll 3
    for (int channel = 0; channel < 3; channel++) {
        color[channel] = clay && !material->color_mapped
                             ? mp_f32v_splat(255 * material->clay[channel])
                             : base_color(pixels, texel, frame, material, channel);
    }
    if (frame->posed.highlight) {
        add_highlight(color, pixels, material);
    }
    if (clay || (frame->picture.shading != MP_UNLIT && !material->unlit)) {
        for (int channel = 0; channel < 3; channel++) {
            color[channel] = mp_f32v_min(color[channel] * pixels->light + pixels->shine, mp_f32v_splat(255));
        }
    }
    if (!clay && (material->emission[0] > 0 || material->emission[1] > 0 || material->emission[2] > 0)) {
        add_emission(color, pixels, frame, material);
    }
    if (material->alpha_mode != MP_BLEND) {
        color[3] = mp_f32v_select(color[3] >= material->cutoff * 255, mp_f32v_splat(255), (mp_f32v){0});
    }
    color[3] *= material->opacity;
    return mp_pack_channels(color);
}

/* Colours the lanes that have material `index`, and takes them out of `unpainted`. */
static void paint(int32_t *colors, unsigned unpainted[], const surface batch[], size_t vectors,
                  const mp_frame *frame, int32_t index) {
    const mp_material material = frame->drawable->materials[index];
    const mp_mipmap *mipmap = material.texture < 0 ? NULL : frame->drawable->mipmaps[material.texture];
    size_t chosen[BATCH], count = 0;
    for (size_t i = 0; i < vectors; i++) {
        unsigned lanes = mp_i32v_bits(batch[i].material == index);
        unpainted[i] &= ~lanes;
        chosen[count] = i;
        count += lanes != 0;
    }
    mp_lookup lookups[BATCH];
    mp_i32v texels[BATCH];
    for (size_t i = 0; i < count && mipmap; i++) {
        mp_locate_texels(&lookups[i], mipmap, batch[chosen[i]].uv, batch[chosen[i]].uv_steps);
    }
    for (size_t i = 0; i < count; i++) {
        texels[i] = mipmap ? mp_trilinear(mipmap, &lookups[i]) : mp_ints_splat(-1);
    }
    for (size_t i = 0; i < count; i++) {
        const surface *pixels = &batch[chosen[i]];
        int32_t *out = colors + chosen[i] * MP_LANES;
        mp_i32v color = color_of(pixels, texels[i], frame, &material);
        mp_ints_store(out, mp_ints_select(pixels->material == index, color, mp_ints_load(out)));
    }
}

static void shade_batch(const mp_tile *tile, size_t first, size_t vectors) {
    const mp_frame *frame = tile->frame;
    surface batch[BATCH];
    for (size_t i = 0; i < vectors; i++) {
        find_corners(&batch[i], frame->drawable, tile->list.owners + first + i * MP_LANES);
    }
    /* Bones are in separate layers, so a list is either all bones or has none. */
    bool shadowed = vectors > 0 && !frame->drawable->materials[batch[0].material[0]].bones;
    for (size_t i = 0; i < vectors; i++) {
        interpolate(&batch[i], tile, first + i * MP_LANES);
    }
    for (size_t i = 0; i < vectors && frame->picture.shading != MP_UNLIT; i++) {
        illuminate(&batch[i], frame, shadowed);
    }
    unsigned unpainted[BATCH];
    for (size_t i = 0; i < vectors; i++) {
        unpainted[i] = MP_ALL_LANES;
    }
    for (size_t i = 0; i < vectors; i++) {
        while (unpainted[i]) {
            paint(tile->list.colors + first, unpainted, batch, vectors, frame,
                  batch[i].material[__builtin_ctz(unpainted[i])]);
        }
    }
}

static void shade(const mp_tile *tile, size_t count) {
    if (count == 0) {
        return;
    }
    mp_ints_store(tile->list.owners + count, mp_ints_splat(tile->list.owners[count - 1]));
    mp_ints_store(tile->list.positions + count, mp_ints_splat(tile->list.positions[count - 1]));
    size_t vectors = mp_chunks(count, MP_LANES);
    for (size_t first = 0; first < vectors; first += BATCH) {
        shade_batch(tile, first * MP_LANES, mp_min_size(vectors - first, BATCH));
    }
}

const mp_shade_kernels MP_SIMD_NAME(mp_shade) = {shade};
