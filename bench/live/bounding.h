/* The window's sample, kept for a bound that must see every value. */
#ifndef BENCH_LIVE_BOUNDING_H
#define BENCH_LIVE_BOUNDING_H

#include "live/setting.h"

#include <weir/shedder.h>

enum {
    MAX_BOUND_TUPLES = 20000000 /* in one window */
};

typedef struct {
    uint64_t pane, group; /* panes count from the stream's first */
    double value, chance;
} sampled_tuple;

/* Starts as {0}. */
typedef struct {
    sampled_tuple *tuples;
    size_t count, capacity;
    bool is_arranged; /* by group, with `values` and `chances` beside them */
    double *values, *chances;
    double least_chance;
} window_sample;

bool sample_add(window_sample *self, const weir_kept *kept, const uint64_t *groups, uint64_t pane,
                failure *why);
void sample_drop_pane(window_sample *self, uint64_t pane);

typedef struct {
    size_t output;
    uint64_t group;   /* 0 without groups */
    uint64_t number;  /* of the window, from 1 */
    double idle_rate; /* that of a window with no tuple */
    double arrived;   /* 0 unless it is known exactly */
} bound_question;

/* Replaces the ends of the raw answer with those of the setting's bound. */
bool sample_bound(window_sample *self, const live_setting *setting, const bound_question *asked,
                  weir_answer *raw, failure *why);

void sample_save(const window_sample *self, weir_writer *writer);
void sample_load(window_sample *self, weir_reader *reader);
void sample_free(window_sample *self);

#endif
