/* Loops that measure one thread's peak arithmetic and memory speed. benchmarks/machine.py compiles them. */
#include <stddef.h>

#ifdef __AVX512F__
#define VECTOR_BYTES 64
#elif defined(__AVX__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

typedef double vector __attribute__((vector_size(VECTOR_BYTES), aligned(8)));

enum { LANES = VECTOR_BYTES / 8, CHAINS = 12 /* independent sums, enough to hide the latency of each */ };

/* Multiplies and adds within registers, and returns how many float64 operations that was. */
double multiply_add(double *seed, size_t rounds) {
    vector factor = (vector){0} + seed[0], sums[CHAINS];
    for (size_t chain = 0; chain < CHAINS; chain++) {
        sums[chain] = factor * (double)chain;
    }
    for (size_t round = 0; round < rounds; round++) {
        for (size_t chain = 0; chain < CHAINS; chain++) {
            sums[chain] = sums[chain] * factor + factor;
        }
    }
    for (size_t chain = 0; chain < CHAINS; chain++) {
        seed[1] += sums[chain][0] + sums[chain][LANES - 1];
    }
    return 2.0 * LANES * CHAINS * (double)rounds;
}

/* Reads `count` numbers as four streams, to keep more loads in flight. Returns the number of bytes read. */
double read_all(double *numbers, size_t count) {
    const vector *vectors = (const vector *)numbers;
    size_t quarter = count / LANES / 4;
    vector sum = {0};
    for (size_t i = 0; i < quarter; i++) {
        sum += (vectors[i] + vectors[quarter + i]) + (vectors[2 * quarter + i] + vectors[3 * quarter + i]);
    }
    numbers[1] = sum[0] + sum[LANES - 1];
    return 4.0 * VECTOR_BYTES * (double)quarter;
}
