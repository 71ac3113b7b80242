/* The size of a tuple, for the shedders whose chances follow the values. */
#ifndef WEIR_SHEDDERS_SIZES_H
#define WEIR_SHEDDERS_SIZES_H

#include "base/error.h"
#include "internal/shedder.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    MEAN_MEMORY = 1024 /* tuples: long enough that one large value barely moves the mean */
};

typedef struct {
    bool plus_mean;
    double seen, mean;
    double last; /* |value| of the last tuple in which it was not 0; 0 before there is one */
} sizer;

/* The bytes that are `reserved` after the flag are for later releases. */
static inline weir_status sizer_init(sizer *self, bool plus_mean, const bool reserved[7],
                                     weir_error *error)
{
    *self = (sizer){.plus_mean = plus_mean};
    if (memcmp(reserved, (const bool[7]){0}, sizeof(bool[7])) != 0)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "a reserved field of the options is set");
    return WEIR_OK;
}

/* What fades during a run of zeros stops here, so that it can recover within a few tuples. */
static inline double sizer_floor(const sizer *self)
{
    double floor = self->last * 0x1p-20;
    return floor > DBL_MIN ? floor : DBL_MIN;
}

static inline double sizer_next(sizer *self, double value)
{
    double size = fabs(value);
    self->last = size > 0 ? size : self->last;
    if (!self->plus_mean)
        return size;
    /* Zeros at the very start have no scale to go by, and any size will do. */
    if (self->last == 0)
        return 1;
    self->seen += self->seen < MEAN_MEMORY;
    double mean = self->mean + (size - self->mean) * (1 / self->seen), floor = sizer_floor(self);
    self->mean = mean > floor ? mean : floor;
    return size + self->mean;
}

#define PLUS_MEAN_PARAM(options)                                                                   \
    {                                                                                              \
        "plus_mean", WEIR_PARAM_BOOL, offsetof(options, plus_mean),                                \
            .help = "add the recent mean of abs(value) to each size, so that small values and "    \
                    "zeros are kept too"                                                           \
    }

#endif
