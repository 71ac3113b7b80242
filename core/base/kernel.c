#include "internal/kernel.h"

#include <stdlib.h>
#include <string.h>

const char *weir_kernel_name(weir_kernel kernel)
{
    static const char *const names[WEIR_KERNEL_COUNT] = {"portable", "avx2", "avx512"};
    return names[kernel];
}

weir_kernel weir_kernel_best(void)
{
#ifdef WEIR_X86
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2"))
        return WEIR_KERNEL_PORTABLE;
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl"))
        return WEIR_KERNEL_AVX512;
    return WEIR_KERNEL_AVX2;
#else
    return WEIR_KERNEL_PORTABLE;
#endif
}

weir_kernel weir_kernel_select(void)
{
    const char *wanted = getenv("WEIR_KERNEL");
    weir_kernel best = weir_kernel_best();
    for (weir_kernel kernel = WEIR_KERNEL_PORTABLE; wanted && kernel < best; kernel++)
        if (strcmp(wanted, weir_kernel_name(kernel)) == 0)
            return kernel;
    return best;
}
