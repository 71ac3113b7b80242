/* What the descriptors of bounds share. */
#ifndef WEIR_BOUNDS_DESCRIBE_H
#define WEIR_BOUNDS_DESCRIBE_H

#include "internal/bound.h"

#define BOUND(name) extern const weir_bound_descriptor weir_##name##_bound;
#include "bounds/table.def"
#undef BOUND

extern const weir_param weir_bound_range_params[];
extern const weir_bound_options weir_bound_open_range;

/* `params` is weir_bound_range_params or NULL. */
#define WEIR_BOUND_DESCRIPTOR(name, params, help)                                                  \
    {                                                                                              \
        name, help, params, sizeof(weir_bound_options), &weir_bound_open_range                     \
    }

/* An inequality about the window is no theorem once the sample's moments are put in. */
#define WEIR_GUARANTEED_IF_EXACT                                                                   \
    {                                                                                              \
        [WEIR_BOUND_FROM_SAMPLE] = WEIR_BOUND_APPROXIMATE, [WEIR_BOUND_FROM_EXACT] =               \
                                                               WEIR_BOUND_GUARANTEED               \
    }

#endif
