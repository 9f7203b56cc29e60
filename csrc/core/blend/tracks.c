#include "core/blend/tracks.h"

#include <math.h>
#include <string.h>

enum { QUATERNION = 4, SAMPLES_PER_TASK = 4096 };

typedef struct {
    double *out;
    const mp_tracks *tracks;
    const double *at;
    size_t frames, frames_per_task;
} sampling_job;

static double dot4(const double *a, const double *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

static void slerp(double *out, const double *a, const double *b, double fraction) {
    double sign = dot4(a, b) < 0 ? -1 : 1;
    double difference[4], sum[4];
    for (int i = 0; i < 4; i++) {
        difference[i] = sign * b[i] - a[i];
        sum[i] = sign * b[i] + a[i];
    }
    /* Unlike acos of the dot product, this keeps its precision for small angles. */
    double angle = 2 * atan2(sqrt(dot4(difference, difference)), sqrt(dot4(sum, sum)));
    double of_a = angle > 0 ? sin((1 - fraction) * angle) / sin(angle) : 1;
    double of_b = angle > 0 ? sin(fraction * angle) / sin(angle) * sign : 0;
    for (int i = 0; i < 4; i++) {
        out[i] = of_a * a[i] + of_b * b[i];
    }
}

/* `a` and `b` point at two keys' values, each stored between its incoming and outgoing slopes. */
static void hermite(double *out, const double *a, const double *b, size_t width, double s, double interval) {
    const double *leaving = a + width, *arriving = b - width;
    for (size_t i = 0; i < width; i++) {
        double slopes = (1 - s) * leaving[i] - s * arriving[i];
        out[i] = a[i] + s * s * (3 - 2 * s) * (b[i] - a[i]) + interval * s * (1 - s) * slopes;
    }
    if (width == QUATERNION) {
        double length = sqrt(dot4(out, out));
        for (size_t i = 0; i < width; i++) {
            out[i] = length > 0 ? out[i] / length : a[i];
        }
    }
}

static void sample_track(double *out, const mp_tracks *tracks, const mp_track *track, double time) {
    const double *times = tracks->times + track->first_time;
    size_t width = track->width, key = mp_find_key(times, track->keys, time);
    bool cubic = track->interpolation == MP_CUBIC;
    size_t stride = cubic ? 3 * width : width;
    const double *a = tracks->values + track->first_value + key * stride + (cubic ? width : 0);
    if (track->interpolation == MP_STEP || time <= times[key] || key + 1 == (size_t)track->keys) {
        memcpy(out, a, width * sizeof *out);
        return;
    }
    const double *b = a + stride;
    double interval = times[key + 1] - times[key], fraction = (time - times[key]) / interval;
    if (track->interpolation == MP_EASED) {
        fraction *= fraction * (3 - 2 * fraction);
    }
    if (cubic) {
        hermite(out, a, b, width, fraction, interval);
    } else if (width == QUATERNION) {
        slerp(out, a, b, fraction);
    } else {
        for (size_t i = 0; i < width; i++) {
            out[i] = a[i] + fraction * (b[i] - a[i]);
        }
    }
}

static void sample_frames(void *context, size_t index, size_t worker) {
    (void)worker;
    const sampling_job *job = context;
    const mp_tracks *tracks = job->tracks;
    size_t first = index * job->frames_per_task;
    for (size_t frame = first; frame < mp_min_size(first + job->frames_per_task, job->frames); frame++) {
        double *row = job->out + frame * tracks->columns;
        memcpy(row, tracks->defaults, tracks->columns * sizeof *row);
        for (const mp_track *track = tracks->tracks; track < tracks->tracks + tracks->count; track++) {
            sample_track(row + track->column, tracks, track, job->at[frame]);
        }
    }
}

mp_status mp_sample_tracks(const mp_runtime *runtime, double *out, const mp_tracks *tracks, const double *at,
                           size_t frames) {
    sampling_job job = {out, tracks, at, frames, 1 + SAMPLES_PER_TASK / (tracks->count + 1)};
    return mp_parallel_for(runtime, mp_chunks(frames, job.frames_per_task), sample_frames, &job);
}
