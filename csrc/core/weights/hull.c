/* The nearest point of a convex hull (Wolfe, 1976).
 *
 * The search keeps a support set: a few keys whose simplex holds the best point so far. Each round adds the
 * key that lies farthest toward the target, and drops any key that the target's projection gives a negative
 * weight. */
#include <math.h>

#include "core/weights/simplices.h"

/* A key is added only if it is at least this much further along the direction to the target. */
static const double GAIN = 1e-14;

typedef struct {
    const mp_pad *pad;
    const double *target;
    size_t count;      /* at most rank + 1 */
    size_t *keys;      /* (count) */
    double *weights;   /* (count): the barycentric coordinates of the best point so far */
    double *projected; /* (count): those of the target's projection onto the keys' affine span */
    double *normals;   /* (count - 1, rank): the edges from the first key, made orthogonal */
    double *factors;   /* (count - 1, rank): each edge's part along earlier normals, then length^2 */
} support;

MP_SPECIALISED double coordinate(const support *set, size_t key, size_t axis) {
    return set->pad->local[axis * set->pad->padded + key];
}

MP_SPECIALISED double dot(const double *a, const double *b, size_t rank) {
    double sum = 0;
    for (size_t r = 0; r < rank; r++) {
        sum += a[r] * b[r];
    }
    return sum;
}

/* Fills `projected`, by Gram-Schmidt. Returns false if the keys aren't affinely independent. */
MP_SPECIALISED bool project(const support *set, size_t rank) {
    for (size_t e = 0; e + 1 < set->count; e++) {
        double *normal = set->normals + e * rank, *factors = set->factors + e * rank, along = 0;
        for (size_t r = 0; r < rank; r++) {
            normal[r] = coordinate(set, set->keys[e + 1], r) - coordinate(set, set->keys[0], r);
        }
        for (size_t before = 0; before < e; before++) {
            const double *other = set->normals + before * rank;
            factors[before] = dot(normal, other, rank) / set->factors[before * rank + before];
            for (size_t r = 0; r < rank; r++) {
                normal[r] -= factors[before] * other[r];
            }
        }
        factors[e] = dot(normal, normal, rank);
        if (!(factors[e] > 1e-28)) {
            return false;
        }
        for (size_t r = 0; r < rank; r++) {
            along += normal[r] * (set->target[r] - coordinate(set, set->keys[0], r));
        }
        set->projected[e + 1] = along / factors[e];
    }
    set->projected[0] = 1;
    for (size_t e = set->count - 1; e-- > 0;) {
        for (size_t later = e + 1; later + 1 < set->count; later++) {
            set->projected[e + 1] -= set->factors[later * rank + e] * set->projected[later + 1];
        }
        set->projected[0] -= set->projected[e + 1];
    }
    return true;
}

/* Moves toward the projection until a weight falls to 0, and drops that key. Returns true on arrival. */
MP_SPECIALISED bool advance(support *set) {
    size_t blocking = set->count;
    double step = 1;
    for (size_t i = 0; i < set->count; i++) {
        if (set->projected[i] < 0 && set->weights[i] <= step * (set->weights[i] - set->projected[i])) {
            step = set->weights[i] / (set->weights[i] - set->projected[i]);
            blocking = i;
        }
    }
    for (size_t i = 0; i < set->count; i++) {
        set->weights[i] += step * (set->projected[i] - set->weights[i]);
    }
    if (blocking == set->count) {
        return true;
    }
    set->count--;
    set->keys[blocking] = set->keys[set->count];
    set->weights[blocking] = set->weights[set->count];
    return false;
}

/* Adds the most promising key of the hull. Returns false if none would bring `nearest` closer. */
MP_SPECIALISED bool add_key(support *set, const mp_triangulation *mesh, const double *nearest, size_t rank) {
    double *toward = set->projected, best = 0;
    for (size_t r = 0; r < rank; r++) {
        toward[r] = set->target[r] - nearest[r];
        best += GAIN * fabs(toward[r]);
    }
    int32_t chosen = -1;
    for (size_t i = 0; i < mesh->hull_count; i++) {
        double gain = 0;
        for (size_t r = 0; r < rank; r++) {
            gain += toward[r] * (coordinate(set, (size_t)mesh->hull[i], r) - nearest[r]);
        }
        chosen = gain > best ? mesh->hull[i] : chosen;
        best = gain > best ? gain : best;
    }
    bool fresh = chosen >= 0 && set->count <= rank;
    for (size_t i = 0; i < set->count; i++) {
        fresh &= set->keys[i] != (size_t)chosen;
    }
    if (fresh) {
        set->keys[set->count] = (size_t)chosen;
        set->weights[set->count++] = 0;
    }
    return fresh;
}

MP_SPECIALISED void search(double *nearest, support *set, const mp_triangulation *mesh, size_t rank) {
    for (size_t rounds = 0; rounds < 32 + 8 * rank; rounds++) {
        for (size_t r = 0; r < rank; r++) {
            nearest[r] = 0;
            for (size_t i = 0; i < set->count; i++) {
                nearest[r] += set->weights[i] * coordinate(set, set->keys[i], r);
            }
        }
        if (!add_key(set, mesh, nearest, rank)) {
            return;
        }
        do {
            if (!project(set, rank)) {
                return;
            }
        } while (!advance(set));
    }
}

void mp_nearest_in_hull(double *nearest, const mp_pad *pad, const mp_triangulation *mesh, const double *point,
                        size_t start, double *scratch) {
    const size_t rank = pad->rank, most = rank + 1;
    support set = {pad,
                   point,
                   1,
                   (size_t *)scratch,
                   scratch + most,
                   scratch + 2 * most,
                   scratch + 3 * most,
                   scratch + 3 * most + rank * rank};
    set.keys[0] = start;
    set.weights[0] = 1;
    if (rank == 2) {
        search(nearest, &set, mesh, 2);
    } else {
        search(nearest, &set, mesh, rank);
    }
}
