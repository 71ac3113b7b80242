/* The inside of a window, for the file that saves it. */
#ifndef WEIR_SAMPLING_WINDOW_H
#define WEIR_SAMPLING_WINDOW_H

#include "aggregates/summary.h"
#include "internal/ring.h"

#include <weir/window.h>

struct weir_window {
    weir_heap heap;
    weir_summary *open;  /* the pane */
    weir_summary *ended; /* the window, or as much of the first as there is */
    weir_ring ring;
    size_t *pane_tuples; /* by slot of the ring, if a sliding window keeps tuples */
    /* What a pane with no call inherits. */
    struct {
        double rate;
        bool counted, filtered;
    } last;
    bool called; /* for the open pane */
    int64_t slide, pane;
    bool placed;
};

#endif
