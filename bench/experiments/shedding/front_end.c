#include "experiments/shedding/front_end.h"

#include "experiments/shedding/group.h"

#include <stdlib.h>

enum {
    OFFERED_TUPLES = 256 /* a shedder's memory grows with an offer */
};

front_end_room front_end_room_make(const shedding_plan *plan)
{
    size_t cells = FRONT_END_TUPLES * tuple_columns(plan->layout) + 1;
    return (front_end_room){.kept_rows = memory_resize(NULL, cells, sizeof(double)),
                            .positions = memory_resize(NULL, FRONT_END_TUPLES, sizeof(size_t))};
}

void front_end_room_free(front_end_room *room)
{
    free(room->kept_rows);
    free(room->positions);
    free(room->passes.flags);
}

bool front_end_start(front_end *self, const weir_query *query, shedder_order order, failure *why)
{
    const shedding_plan *plan = self->plan;
    weir_window_options window = WEIR_WINDOW_OPTIONS_INIT;
    window.allocator = order.allocator;
    window.panes = plan->shape.panes_per_window;
    must_succeed(weir_window_create(query, &window, &self->window, NULL));
    weir_groups_options groups = {sizeof groups, order.allocator, window.panes};
    if (plan->layout.grouped)
        must_succeed(weir_groups_create(query, &groups, &self->groups, NULL));
    self->shedder = shedder_make(plan, order, why);
    return self->shedder != NULL;
}

void front_end_destroy(const front_end *self)
{
    weir_shedder_destroy(self->shedder);
    weir_window_destroy(self->window);
    weir_groups_destroy(self->groups);
}

static bool is_bernoulli(const front_end *self)
{
    return plan_shedder_type(self->plan) == &weir_bernoulli_shedder;
}

/* By the calls that only `bernoulli` has, which allocate nothing. */
static weir_kept shed_by_draws(const front_end *self, double rate, const double *rows, size_t count)
{
    const front_end_room *room = self->room;
    weir_kept kept = WEIR_KEPT_INIT;
    size_t columns = kept.columns = tuple_columns(self->plan->layout);
    if (columns == 1) {
        must_succeed(weir_shedder_filter(self->shedder, rate, rows, count, room->kept_rows,
                                         &kept.count, NULL));
    } else {
        must_succeed(
            weir_shedder_select(self->shedder, rate, count, room->positions, &kept.count, NULL));
        for (size_t tuple = 0; columns > 0 && tuple < kept.count; tuple++)
            memcpy(room->kept_rows + tuple * columns, rows + room->positions[tuple] * columns,
                   columns * sizeof(double));
    }
    kept.tuples = room->kept_rows;
    kept.rate = rate;
    kept.dropped = kept.dropped_sizes = kept.dropped_squares = (double)(count - kept.count);
    return kept;
}

static weir_status add_kept(const front_end *self, const weir_kept *kept, weir_error *error)
{
    weir_kept passing = kept_with_passes(kept, self->plan->layout, &self->room->passes);
    weir_status status = weir_window_add_kept(self->window, &passing, error);
    return status || !self->groups ? status : group_add_kept(self->groups, kept, error);
}

bool front_end_offer(const front_end *self, double rate, const double *rows, size_t count,
                     failure *why)
{
    weir_kept kept = WEIR_KEPT_INIT;
    weir_error error;
    if (is_bernoulli(self)) {
        kept = shed_by_draws(self, rate, rows, count);
        return succeeds(add_kept(self, &kept, &error), &error, why);
    }
    size_t columns = tuple_columns(self->plan->layout), done = 0;
    do {
        size_t offered = count - done < OFFERED_TUPLES ? count - done : OFFERED_TUPLES;
        if (!succeeds(weir_shedder_offer(self->shedder, rate, rows + done * columns, columns,
                                         offered, &kept, &error),
                      &error, why) ||
            !succeeds(add_kept(self, &kept, &error), &error, why))
            return false;
        done += offered;
    } while (done < count);
    return true;
}

bool front_end_close(const front_end *self, const weir_summary **summary, failure *why)
{
    weir_kept kept = WEIR_KEPT_INIT;
    weir_error error;
    if (!is_bernoulli(self) &&
        !(succeeds(weir_shedder_close(self->shedder, &kept, &error), &error, why) &&
          succeeds(add_kept(self, &kept, &error), &error, why)))
        return false;
    if (self->groups)
        weir_groups_close(self->groups);
    return succeeds(weir_window_close(self->window, summary, &error), &error, why);
}
