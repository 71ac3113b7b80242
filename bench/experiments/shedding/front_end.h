/* What a running system has in front of its method: a shedder, a window and perhaps a table of
 * groups, driven through libweir's public calls. */
#ifndef BENCH_EXPERIMENTS_SHEDDING_FRONT_END_H
#define BENCH_EXPERIMENTS_SHEDDING_FRONT_END_H

#include "experiments/shedding/shedder.h"

#include <weir/groups.h>
#include <weir/window.h>

enum {
    FRONT_END_TUPLES = 1 << 14 /* the most in one offer */
};

/* Working space, which front ends that take turns may share. */
typedef struct {
    double *kept_rows; /* room for FRONT_END_TUPLES tuples */
    size_t *positions; /* likewise */
    passes_room passes;
} front_end_room;

front_end_room front_end_room_make(const shedding_plan *plan);
void front_end_room_free(front_end_room *room);

typedef struct {
    const shedding_plan *plan;
    front_end_room *room;
    weir_shedder *shedder;
    weir_window *window;
    weir_groups *groups; /* NULL without group_by */
} front_end;

/* `plan` and `room` are already set. front_end_destroy is due even if this fails. */
bool front_end_start(front_end *self, const weir_query *query, shedder_order order, failure *why);
void front_end_destroy(const front_end *self);

/* Tuples of the open pane, in the plan's layout. */
bool front_end_offer(const front_end *self, double rate, const double *rows, size_t count,
                     failure *why);

/* `summary` is NULL until a window is whole. */
bool front_end_close(const front_end *self, const weir_summary **summary, failure *why);

#endif
