#include "live/estimator.h"

#include "live/lines.h"

#include <math.h>
#include <stdlib.h>

enum {
    RUN_ROWS = 1024
};

bool estimator_start(estimator *self, const live_setting *setting, failure *why)
{
    size_t panes = (size_t)setting->shape.panes_per_window;
    *self = (estimator){
        .setting = setting,
        .run = {.rate = 1,
                .tuples = memory_new(RUN_ROWS * setting->query->shape.columns, sizeof(double)),
                .units = memory_new(RUN_ROWS, sizeof(double)),
                .groups = memory_new(RUN_ROWS, sizeof(uint64_t))},
        .pane_starts = setting->has_counter ? memory_new(panes, sizeof(arrival_count)) : NULL,
        .watch = cautions_start(setting),
        .printed_through = INT64_MIN,
    };
    weir_window_options window = WEIR_WINDOW_OPTIONS_INIT;
    weir_groups_options groups = WEIR_GROUPS_OPTIONS_INIT;
    window.panes = groups.panes = setting->shape.panes_per_window;
    const weir_method_type *type = (const weir_method_type *)setting->method.descriptor;
    weir_error error;
    if (weir_window_create(setting->query, &window, &self->window, &error) ||
        weir_method_create_raw(NULL, &self->raw, &error) ||
        weir_method_create(type, setting->method.options, &self->improved, &error) ||
        (setting->has_groups && weir_groups_create(setting->query, &groups, &self->groups, &error)))
        return fail(why, "%s", error.message);
    return true;
}

void estimator_free(estimator *self)
{
    weir_window_destroy(self->window);
    weir_method_destroy(self->raw);
    weir_method_destroy(self->improved);
    weir_groups_destroy(self->groups);
    roster_free(&self->names);
    counter_free(&self->counter);
    sample_free(&self->sample);
    free(self->run.tuples);
    free(self->run.units);
    free(self->run.groups);
    free(self->pane_starts);
}

/* Every tuple has size 1. */
static weir_kept kept_with(double rate, double dropped)
{
    weir_kept kept = WEIR_KEPT_INIT;
    kept.rate = rate;
    kept.dropped = kept.dropped_sizes = kept.dropped_squares = dropped;
    return kept;
}

/* With a counter, the dropped tuples are added when the pane closes. */
bool estimator_flush(estimator *self, failure *why)
{
    const live_setting *setting = self->setting;
    row_run *run = &self->run;
    if (!run->count)
        return true;
    weir_kept kept = kept_with(run->rate, setting->has_counter || run->rate == 1 ? 0 : NAN);
    kept.count = run->count;
    kept.columns = setting->query->shape.columns;
    kept.tuples = run->tuples;
    kept.units = setting->has_units ? run->units : NULL;
    run->count = 0;
    weir_error error;
    if (weir_window_add_kept(self->window, &kept, &error) ||
        (self->groups && weir_groups_add_kept(self->groups, &kept, run->groups, &error)))
        return fail(why, "%s", error.message);
    cautions_add(&self->watch, &kept);
    return !setting->bound.descriptor ||
           sample_add(&self->sample, &kept, run->groups, self->panes_closed, why);
}

bool estimator_take(estimator *self, const live_row *row, failure *why)
{
    row_run *run = &self->run;
    if ((run->count == RUN_ROWS || row->rate != run->rate) && !estimator_flush(self, why))
        return false;
    size_t columns = self->setting->query->shape.columns;
    for (size_t at = 0; at < columns; at++)
        run->tuples[run->count * columns + at] = row->values[at];
    run->rate = row->rate;
    run->units[run->count] = row->units;
    run->groups[run->count++] = row->group;
    self->pane_units += row->units;
    return true;
}

bool estimator_follow_clock(estimator *self, const live_row *row, failure *why)
{
    return !self->setting->has_counter || counter_read(&self->counter, self->setting, row, why);
}

/* Tells the window how many tuples the pane dropped. Inside a window, what one pane has too many
 * the next has too few, so only its two outer edges are in doubt. */
static weir_status count_dropped(estimator *self, ended_window *ended, weir_error *error)
{
    uint64_t panes = (uint64_t)self->setting->shape.panes_per_window;
    arrival_count *start = &self->pane_starts[self->panes_closed % panes], end;
    counter_span(&self->counter, self->setting, ended->last_pane, start, &end);
    const arrival_count *first = &self->pane_starts[(self->panes_closed + 1) % panes];
    ended->arrived = end.count - first->count;
    ended->arrived_variance = end.guessed - first->guessed + end.local + first->local;
    double dropped = end.count - start->count - self->pane_units;
    weir_kept kept = kept_with(self->run.rate, dropped < 0 ? 0 : dropped);
    kept.columns = self->setting->query->shape.columns;
    return weir_window_add_kept(self->window, &kept, error);
}

static weir_status update_methods(estimator *self, const ended_window *ended, weir_error *error)
{
    const live_setting *setting = self->setting;
    __int128 start =
        live_pane_start(setting, ended->last_pane, 1 - setting->shape.panes_per_window);
    weir_method_set_start(self->improved, (double)start / 1e9);
    weir_status status = weir_method_update(self->raw, ended->summary, error);
    return status ? status : weir_method_update(self->improved, ended->summary, error);
}

bool estimator_close_pane(estimator *self, int64_t pane, failure *why)
{
    ended_window ended = {pane, NULL, NAN, NAN};
    weir_error error;
    if (!estimator_flush(self, why))
        return false;
    if ((self->setting->has_counter && count_dropped(self, &ended, &error)) ||
        weir_window_close(self->window, &ended.summary, &error) ||
        (ended.summary && update_methods(self, &ended, &error)))
        return fail(why, "%s", error.message);
    self->pane_units = 0;
    self->panes_closed++;
    if (self->groups) {
        weir_groups_close(self->groups);
        roster_sweep(&self->names, self->groups, pane);
    }
    if (!ended.summary)
        return true;

    uint64_t panes = (uint64_t)self->setting->shape.panes_per_window;
    if (self->panes_closed % panes == 0)
        cautions_close_window(&self->watch, self->raw);
    bool ok = pane <= self->printed_through || print_window(self, &ended, why);
    sample_drop_pane(&self->sample, self->panes_closed - panes);
    self->windows++;
    self->late = 0;
    return ok;
}
