/* Which instruction set the vector code uses. Every kernel gives the same bits. */
#ifndef WEIR_INTERNAL_KERNEL_H
#define WEIR_INTERNAL_KERNEL_H

typedef enum {
    WEIR_KERNEL_PORTABLE,
    WEIR_KERNEL_AVX2,
    WEIR_KERNEL_AVX512,
    WEIR_KERNEL_COUNT
} weir_kernel;

#if defined(__x86_64__) && defined(__GNUC__)
#define WEIR_X86 1
#define WEIR_TARGET_AVX2 __attribute__((target("avx2,fma,bmi,bmi2,popcnt")))
#define WEIR_TARGET_AVX512                                                                         \
    __attribute__((target("avx512f,avx512dq,avx512cd,avx512bw,avx512vl,bmi,bmi2,popcnt")))
#endif

const char *weir_kernel_name(weir_kernel kernel);

/* The best that this processor runs; it runs all below that too. */
weir_kernel weir_kernel_best(void);

/* The one that $WEIR_KERNEL names if the processor runs it, else the best. Ask once per handle. */
weir_kernel weir_kernel_select(void);

#endif
