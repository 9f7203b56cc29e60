/* Run-time dispatch among the builds of a *.simd.c file, which is compiled once per vector width.
 *
 * Its header declares a function table with MP_SIMD_DECLARE(table_type, name), the file defines it as `const
 * table_type MP_SIMD_NAME(name) = {...}`, and callers use MP_SIMD_SELECT(name, runtime->simd). */
#ifndef MP_SIMD_H
#define MP_SIMD_H

typedef enum { MP_BASELINE, MP_AVX2, MP_AVX512 } mp_simd;

/* The widest level that the processor and operating system support. Cache it: it is slow in a VM. */
mp_simd mp_simd_detect(void);

const char *mp_simd_name(mp_simd level);

/* Forces inlining, so that a function is compiled for each caller's constant arguments: its loops then
 * unroll, and its sums stay in registers. */
#define MP_SPECIALISED static inline __attribute__((always_inline))

#ifndef MP_SIMD_LEVEL
#define MP_SIMD_LEVEL baseline
#endif
#define MP_SIMD_PASTE(name, level) name##_##level
#define MP_SIMD_EXPAND(name, level) MP_SIMD_PASTE(name, level)
#define MP_SIMD_NAME(name) MP_SIMD_EXPAND(name, MP_SIMD_LEVEL)

#ifdef __x86_64__
#define MP_SIMD_DECLARE(type, name) extern const type name##_baseline, name##_avx2, name##_avx512
#define MP_SIMD_SELECT(name, level)                                                                          \
    ((level) == MP_AVX512 ? &name##_avx512 : (level) == MP_AVX2 ? &name##_avx2 : &name##_baseline)
#else
#define MP_SIMD_DECLARE(type, name) extern const type name##_baseline
#define MP_SIMD_SELECT(name, level) ((void)(level), &name##_baseline)
#endif

#endif
