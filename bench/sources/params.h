/* Shorthand for the many small descriptors of generators and drift. */
#ifndef BENCH_SOURCES_PARAMS_H
#define BENCH_SOURCES_PARAMS_H

#include "config/bind.h"
#include "util/zone.h"

#include <math.h>

/* After the help come any further members of the weir_param. */
#define PARAM(owner, member, kind, ...)                                                            \
    {                                                                                              \
        .name = #member, .type = WEIR_PARAM_##kind, .offset = offsetof(owner, member),             \
        .help = __VA_ARGS__                                                                        \
    }
#define REQUIRED .required = true
#define POSITIVE .max = INFINITY, .above_min = true
#define NOT_NEGATIVE .max = INFINITY
#define PROBABILITY .max = 1
/* At most 95 years, so that the sum of two still fits the clock. */
#define ANY_TIME .max = 3e9
#define SOME_TIME ANY_TIME, .above_min = true

/* Of a component whose options are a `stem_options`, with `stem_params` and these defaults. */
#define DESCRIPTOR(stem, title, text, ...)                                                         \
    {                                                                                              \
        title, text, stem##_params, sizeof(stem##_options), &(const stem##_options)                \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

#endif
