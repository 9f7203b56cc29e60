#include "core/deform/deformer.h"

#include <stdlib.h>
#include <string.h>

struct mp_deformer {
    mp_deformer_source source;
};

static void *copy(const void *from, size_t bytes) {
    void *to = malloc(bytes + 1);
    return to ? memcpy(to, from, bytes) : NULL;
}

mp_deformer *mp_deformer_new(const mp_deformer_source *source) {
    mp_deformer *deformer = malloc(sizeof *deformer);
    if (!deformer) {
        return NULL;
    }
    size_t influences = source->influence_starts[source->vertices],
           moves = source->target_starts[source->targets];
    mp_deformer_source *own = &deformer->source;
    *own = *source;
    own->base = copy(source->base, 12 * source->vertices);
    own->influence_starts = copy(source->influence_starts, 4 * (source->vertices + 1));
    own->influence_bones = copy(source->influence_bones, 4 * influences);
    own->influence_weights = copy(source->influence_weights, 4 * influences);
    own->target_starts = copy(source->target_starts, 4 * (source->targets + 1));
    own->target_vertices = copy(source->target_vertices, 4 * moves);
    own->target_deltas = copy(source->target_deltas, 12 * moves);
    if (!own->base || !own->influence_starts || !own->influence_bones || !own->influence_weights ||
        !own->target_starts || !own->target_vertices || !own->target_deltas) {
        mp_deformer_free(deformer);
        return NULL;
    }
    return deformer;
}

void mp_deformer_free(mp_deformer *deformer) {
    const mp_deformer_source *own = &deformer->source;
    const void *arrays[] = {
        own->base,          own->influence_starts, own->influence_bones, own->influence_weights,
        own->target_starts, own->target_vertices,  own->target_deltas};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) {
        free((void *)arrays[i]);
    }
    free(deformer);
}

void mp_deformer_sizes(const mp_deformer *deformer, size_t *vertices, size_t *bones, size_t *targets) {
    *vertices = deformer->source.vertices;
    *bones = deformer->source.bones;
    *targets = deformer->source.targets;
}

typedef struct {
    const mp_deformer_source *source;
    float *out;
    const float *matrices, *morphs;
} deform_job;

static void deform_frame(void *context, size_t frame, size_t worker) {
    (void)worker;
    const deform_job *job = context;
    const mp_deformer_source *s = job->source;
    float *out = job->out + 3 * frame * s->vertices;
    memcpy(out, s->base, 12 * s->vertices);
    for (size_t target = 0; target < s->targets; target++) {
        float weight = job->morphs[frame * s->targets + target];
        for (size_t i = s->target_starts[target]; weight != 0 && i < (size_t)s->target_starts[target + 1];
             i++) {
            for (size_t axis = 0; axis < 3; axis++) {
                out[3 * (size_t)s->target_vertices[i] + axis] += weight * s->target_deltas[3 * i + axis];
            }
        }
    }
    for (size_t vertex = 0; vertex < s->vertices; vertex++, out += 3) {
        float sum[3] = {0};
        for (int32_t i = s->influence_starts[vertex]; i < s->influence_starts[vertex + 1]; i++) {
            const float *m = job->matrices + 16 * (frame * s->bones + s->influence_bones[i]);
            for (int k = 0; k < 3; k++) {
                sum[k] += s->influence_weights[i] *
                          (m[k] * out[0] + m[4 + k] * out[1] + m[8 + k] * out[2] + m[12 + k]);
            }
        }
        memcpy(out, sum, sizeof sum);
    }
}

mp_status mp_deform(const mp_runtime *runtime, float *out, const mp_deformer *deformer, size_t frames,
                    const float *matrices, const float *morphs) {
    return mp_parallel_for(runtime, frames, deform_frame,
                           &(deform_job){&deformer->source, out, matrices, morphs});
}
