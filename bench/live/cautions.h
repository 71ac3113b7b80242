/* Watches a run for signs that its intervals mislead, and warns of each once. */
#ifndef BENCH_LIVE_CAUTIONS_H
#define BENCH_LIVE_CAUTIONS_H

#include "internal/bound.h"
#include "live/setting.h"

#include <weir/shedder.h>

typedef struct {
    bool watches_skew, watches_steadiness, watches_empty;
    const char *empty_mend;
    weir_clt_check skew;
    weir_answer previous;     /* raw */
    double steps, step_sizes; /* between two raw answers, squared, in units of their variance */
} cautions;

cautions cautions_start(const live_setting *setting);
void cautions_add(cautions *self, const weir_kept *kept);

/* For windows that do not overlap. `raw` has just answered one. */
void cautions_close_window(cautions *self, const weir_method *raw);

/* An interval is [0, 0] though tuples may have been dropped. */
void cautions_note_empty(cautions *self);

#endif
