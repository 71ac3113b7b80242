/* A batch has an array for each column, and libweir takes tuples one after another. A reservoir
 * yields a tuple long after its batch is gone, so the filter's verdict and the group travel in it:
 *
 *     values..., whether it passes (0 or 1), the 64 bits of its group */
#ifndef BENCH_EXPERIMENTS_SHEDDING_TUPLES_H
#define BENCH_EXPERIMENTS_SHEDDING_TUPLES_H

#include "sources/source.h"

#include <weir/shedder.h>

/* A grouped tuple has all three parts, with one value: 1 if the source has none. */
typedef struct {
    size_t values;
    bool filtered, grouped;
} tuple_layout;

static inline size_t tuple_columns(tuple_layout layout)
{
    return layout.grouped ? 3 : layout.values + layout.filtered;
}

/* Some tuples of a batch. They are in `room`, unless the batch has them that way already. */
const double *batch_tuples(const batch *all, tuple_layout layout, size_t first, size_t count,
                           double *room);

/* Room for weir_kept.passes. Start it as {0}, and free `flags`. */
typedef struct {
    bool *flags;
    size_t capacity;
} passes_room;

/* What a shedder kept of such tuples, as a window takes it: with `passes`, if there is a filter. */
weir_kept kept_with_passes(const weir_kept *kept, tuple_layout layout, passes_room *room);

#endif
