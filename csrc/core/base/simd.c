#include "core/base/simd.h"

mp_simd mp_simd_detect(void) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
        return MP_BASELINE;
    }
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
        return MP_AVX512;
    }
    return MP_AVX2;
#else
    return MP_BASELINE;
#endif
}

const char *mp_simd_name(mp_simd level) {
    return level == MP_AVX512 ? "avx512" : level == MP_AVX2 ? "avx2" : "baseline";
}
