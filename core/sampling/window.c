/* A window is the open pane, a ring of the closed ones, and their sum. */
#include "sampling/window.h"

#include "aggregates/saved.h"
#include "aggregates/totals.h"
#include "base/error.h"

#include <math.h>

static const weir_window_options defaults = WEIR_WINDOW_OPTIONS_INIT;
static const weir_param params[] = {
    {.name = "panes",
     .type = WEIR_PARAM_INT,
     .offset = offsetof(weir_window_options, panes),
     .min = 1,
     .max = WEIR_MOST_PANES},
    {.name = "slide",
     .type = WEIR_PARAM_INT,
     .offset = offsetof(weir_window_options, slide),
     .min = 1,
     .max = INFINITY},
    {0},
};
static const weir_descriptor descriptor = {
    .name = "window", .params = params, .options_size = sizeof defaults, .defaults = &defaults};

static bool allocate_parts(weir_window *self, const weir_query *query, size_t panes)
{
    self->open = weir_summary_new(query, self->heap.allocator, panes);
    self->ended = weir_summary_new(query, self->heap.allocator, panes);
    if (!self->open || !self->ended ||
        !weir_ring_init(&self->ring, panes, weir_summary_width(self->open), &self->heap))
        return false;
    if (panes == 1 || !query->keeps_tuples)
        return true;
    self->pane_tuples = weir_heap_new(&self->heap, panes, sizeof(size_t));
    return self->pane_tuples != NULL;
}

weir_status weir_window_create(const weir_query *query, const weir_window_options *options,
                               weir_window **window, weir_error *error)
{
    WEIR_REQUIRE(window);
    *window = NULL;
    WEIR_REQUIRE(query);
    weir_window_options chosen;
    weir_status status = weir_options_load(&descriptor, options, &chosen, error);
    if (status)
        return status;
    weir_heap heap = weir_heap_on(chosen.allocator);
    weir_window *self = weir_heap_new(&heap, 1, sizeof *self);
    if (!self)
        return WEIR_FAIL_MEMORY(error);
    *self =
        (weir_window){.heap = heap, .last = {.rate = 1, .counted = true}, .slide = chosen.slide};
    if (!allocate_parts(self, query, (size_t)chosen.panes)) {
        weir_window_destroy(self);
        return WEIR_FAIL_MEMORY(error);
    }
    *window = self;
    return WEIR_OK;
}

void weir_window_destroy(weir_window *window)
{
    if (!window)
        return;
    weir_summary_destroy(window->open);
    weir_summary_destroy(window->ended);
    weir_heap_free(&window->heap, window->pane_tuples, window->ring.panes, sizeof(size_t));
    weir_ring_free(&window->ring, &window->heap);
    weir_heap_free(&window->heap, window, 1, sizeof *window);
}

const weir_query *weir_window_query(const weir_window *window)
{
    return &window->open->query;
}

/* After a call that added to the open pane at this rate, or at none if it is 0. */
static weir_status note_call(weir_window *self, weir_status status, double rate)
{
    if (status)
        return status;
    self->called = true;
    self->last.rate = rate > 0 ? rate : self->last.rate;
    self->last.counted = !isnan(self->open->basis.arrived);
    self->last.filtered |= self->open->basis.filtered;
    return WEIR_OK;
}

weir_status weir_window_add(weir_window *window, double rate, const double *values, size_t count,
                            weir_error *error)
{
    WEIR_REQUIRE(window);
    return note_call(window, weir_summary_add(window->open, rate, values, count, error), rate);
}

weir_status weir_window_add_kept(weir_window *window, const weir_kept *kept, weir_error *error)
{
    WEIR_REQUIRE(window);
    weir_status status = weir_summary_add_kept(window->open, kept, error);
    return note_call(window, status, status ? 0 : kept->rate);
}

weir_status weir_window_add_summary(weir_window *window, const weir_summary *summary,
                                    weir_error *error)
{
    WEIR_REQUIRE(window);
    WEIR_REQUIRE(summary);
    double rate = summary->run.rate > 0 ? summary->run.rate : summary->rates.most;
    return note_call(window, weir_summary_merge(window->open, summary, error), rate);
}

/* Puts the open pane's sums in `ended`, and returns them as a sample. */
static weir_sample end_pane(weir_window *self)
{
    weir_summary *open = self->open;
    weir_summary_begin_run(open, 0);
    double *cells =
        memcpy(self->ended->cells, open->cells, weir_summary_width(open) * sizeof(double));
    weir_sample pane = {.lanes = 1, .sums = cells, .rates = open->rates, .basis = open->basis};
    if (pane.rates.most == 0)
        pane.rates = (weir_rate_range){self->last.rate, self->last.rate};
    if (!self->called && !self->last.counted)
        pane.basis.arrived = NAN;
    pane.basis.filtered = self->last.filtered;
    if (weir_basis_is_paced(&pane.basis) && pane.basis.count_variance == 0 &&
        !pane.basis.stratified) {
        cells[WEIR_SUM_STRATA] = weir_paced_variance(&pane);
        pane.basis.stratified = true;
    }
    return pane;
}

/* Replaces the tuples of the oldest pane with those of the open one. */
static bool slide_tuples(weir_window *self)
{
    size_t *oldest = &self->pane_tuples[self->ring.pushed % self->ring.panes];
    if (!weir_summary_slide_tuples(self->ended, *oldest, self->open))
        return false;
    *oldest = self->open->kept.count;
    return true;
}

weir_status weir_window_close(weir_window *window, const weir_summary **summary, weir_error *error)
{
    WEIR_REQUIRE(summary);
    *summary = NULL;
    WEIR_REQUIRE(window);
    weir_summary *open = window->open, *ended = window->ended;
    if (window->pane_tuples && !slide_tuples(window))
        return WEIR_FAIL_MEMORY(error);
    if (window->ring.panes == 1) {
        kept_tuples spare = ended->kept;
        ended->kept = open->kept;
        open->kept = spare;
    }
    weir_sample sample = end_pane(window);
    if (weir_ring_push_sample(&window->ring, ended->cells, &sample))
        *summary = ended;
    ended->rates = sample.rates;
    ended->basis = sample.basis;
    window->called = false;
    weir_summary_reset(open);
    window->pane += window->pane < INT64_MAX;
    return WEIR_OK;
}

bool weir_window_is_due(weir_window *window, int64_t position)
{
    if (!window)
        return false;
    int64_t pane = position / window->slide - (position % window->slide < 0);
    if (!window->placed)
        window->pane = pane;
    window->placed = true;
    return pane > window->pane;
}

int64_t weir_window_position(const weir_window *window)
{
    if (!window)
        return 0;
    if (window->pane > INT64_MAX / window->slide)
        return INT64_MAX;
    return window->pane < INT64_MIN / window->slide ? INT64_MIN : window->pane * window->slide;
}
