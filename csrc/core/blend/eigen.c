/* Cyclic Jacobi rotations (Golub and Van Loan, section 8.5): the fallback for matrices whose top eigenvalue
 * is too close to another for the fast method in mix.simd.c. */
#include <math.h>

#include "core/blend/mix.h"

enum { MOST_SWEEPS = 12 };

/* Eigenvalues that are this close count as equal. The matrix has a norm of about 1. */
static const double TIE = 1e-12;

/* Quaternions that break ties among equally good rotations. The first with a large enough component in the
 * top eigenspace is projected onto it. The first is near the identity, and its odd numbers make it orthogonal
 * to no rotation that a user is likely to type. */
static const double PREFERRED[4][4] = {{0.13, 0.17, 0.29, 1}, {1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};

static void rotate_pair(double *a, double *b, double cosine, double sine) {
    double first = *a;
    *a = cosine * first - sine * *b;
    *b = sine * first + cosine * *b;
}

static bool clear_entry(double matrix[4][4], double vectors[4][4], int p, int q) {
    if (!(fabs(matrix[p][q]) > 1e-18)) {
        return false;
    }
    double ratio = (matrix[q][q] - matrix[p][p]) / (2 * matrix[p][q]);
    double tangent = copysign(1, ratio) / (fabs(ratio) + sqrt(1 + ratio * ratio));
    double cosine = 1 / sqrt(1 + tangent * tangent), sine = tangent * cosine;
    for (int i = 0; i < 4; i++) {
        rotate_pair(&matrix[i][p], &matrix[i][q], cosine, sine);
    }
    for (int i = 0; i < 4; i++) {
        rotate_pair(&matrix[p][i], &matrix[q][i], cosine, sine);
        rotate_pair(&vectors[p][i], &vectors[q][i], cosine, sine);
    }
    matrix[p][q] = matrix[q][p] = 0;
    return true;
}

static void diagonalise(double matrix[4][4], double vectors[4][4]) {
    bool changed = true;
    for (int sweep = 0; changed && sweep < MOST_SWEEPS; sweep++) {
        changed = false;
        for (int p = 0; p < 3; p++) {
            for (int q = p + 1; q < 4; q++) {
                changed |= clear_entry(matrix, vectors, p, q);
            }
        }
    }
}

static double dot(const double a[4], const double b[4]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

void mp_top_eigenvector(double vector[4], double matrix[4][4]) {
    double vectors[4][4] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}};
    diagonalise(matrix, vectors);
    double top = fmax(fmax(matrix[0][0], matrix[1][1]), fmax(matrix[2][2], matrix[3][3])), length = 0;
    for (int choice = 0; choice < 4 && length < 0.01; choice++) {
        vector[0] = vector[1] = vector[2] = vector[3] = 0;
        for (int e = 0; e < 4; e++) {
            double along = matrix[e][e] >= top - TIE ? dot(vectors[e], PREFERRED[choice]) : 0;
            for (int i = 0; i < 4; i++) {
                vector[i] += along * vectors[e][i];
            }
        }
        length = sqrt(dot(vector, vector));
    }
    for (int i = 0; i < 4; i++) {
        vector[i] /= length;
    }
}
