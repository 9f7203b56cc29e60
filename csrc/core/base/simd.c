#include "core/base/simd.h"

#ifdef __x86_64__

#include <cpuid.h>
#include <stdbool.h>

/* The registers that the operating system must save when it switches threads, as bits of XCR0. */
enum { SAVES_AVX = 0x06, SAVES_AVX512 = 0xe6 };

static bool has_all(unsigned found, unsigned wanted) {
    return (found & wanted) == wanted;
}

/* __builtin_cpu_supports would depend on the compiler's runtime, and zig's reports the baseline. */
mp_simd mp_simd_detect(void) {
    unsigned eax, ebx, ecx, edx, saved;
    if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) || !has_all(ecx, bit_OSXSAVE | bit_AVX | bit_FMA)) {
        return MP_BASELINE;
    }
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(edx) : "c"(0));
    if (!has_all(saved, SAVES_AVX) || !__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) ||
        !has_all(ebx, bit_AVX2)) {
        return MP_BASELINE;
    }
    bool is_wide = has_all(ebx, bit_AVX512F | bit_AVX512DQ | bit_AVX512BW | bit_AVX512VL);
    return is_wide && has_all(saved, SAVES_AVX512) ? MP_AVX512 : MP_AVX2;
}

#else

mp_simd mp_simd_detect(void) {
    return MP_BASELINE;
}

#endif

const char *mp_simd_name(mp_simd level) {
    return level == MP_AVX512 ? "avx512" : level == MP_AVX2 ? "avx2" : "baseline";
}
