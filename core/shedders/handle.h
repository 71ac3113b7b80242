/* The inside of a shedder's handle. */
#ifndef WEIR_SHEDDERS_HANDLE_H
#define WEIR_SHEDDERS_HANDLE_H

#include "internal/shedder.h"

/* Room for tuples, one after another. */
typedef struct {
    double *cells;
    size_t capacity; /* in doubles */
} tuple_store;

typedef struct {
    tuple_store kept;
    tuple_store places; /* if the shedder decides in places */
} lane_stores;

struct weir_shedder {
    weir_heap heap;
    weir_shedder_setting setting;
    void *options, *state;
    uint64_t next, pane_first; /* numbers of tuples */
    double rate;               /* of the last offer */
    size_t columns;            /* likewise */
    /* By lane. They are made by the first offer: `select` and `filter` need none of them. */
    weir_picks *picks;
    weir_kept *kept;
    lane_stores *stores;
    tuple_store pane; /* if the shedder decides by pane */
};

#endif
