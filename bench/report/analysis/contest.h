/* Who does best. In each cell of the grid, the values of one dimension compete on one metric. */
#ifndef BENCH_REPORT_ANALYSIS_CONTEST_H
#define BENCH_REPORT_ANALYSIS_CONTEST_H

#include "report/select/view.h"

typedef struct {
    const char *name;
    size_t wins;
    size_t clear;   /* wins that a test tells from the runner-up, after Holm's correction */
    double *ratios; /* of its value to the baseline's, in each cell that has both */
    size_t ratio_count;
} standing;

typedef struct {
    const char *metric, *label, *rival;
    bool highest, measured;
    bool tested;     /* there are trials enough to call a win clear */
    standing *teams; /* the first is the baseline */
    size_t count, decided;
} contest;

typedef struct {
    contest *items;
    size_t count;
} contest_list;

/* One for each metric that the result is ranked by and each dimension of rivals, if any cell has a
 * winner. Those on the headline metric come first. */
contest_list contests_hold(arena *memory, const subject *topic);

/* On the metric that a figure shows, between the rivals that it draws; NULL if there is none. */
const contest *contest_of_figure(arena *memory, const subject *topic, const spec *figure);

const char *contest_sentence(arena *memory, const contest *self);

/* Why the relative and the absolute error name different winners; NULL if they never do. */
const char *contests_disagreement(arena *memory, const subject *topic);

/* For each point, whether it is the best among those that differ from it only in `rivals`, or no
 * test can tell it from the best. */
bool *contest_find_best(const view *points, name_list rivals);

#define ONE_STREAM_WARNING                                                                         \
    "all trials sample one generated stream, so a winner may be that stream's alone; "             \
    "set per_trial: true under generate to give each trial its own"

#endif
