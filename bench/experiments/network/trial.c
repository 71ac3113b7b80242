/* The clock of a trial. Time advances by steps: plans are made before a step, its tuples pass
 * through every flow, and the panes that end with it are closed. */
#include "experiments/network/trial.h"

#include "experiments/network/contender.h"
#include "experiments/network/tables.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    pane_reader *reader;
    pane_piece next;
    double arrived;  /* since the last plan */
    double forecast; /* tuples per second */
    bool has_begun;
} feed;

typedef struct {
    const unit *work;
    const network *net;
    int64_t trial;
    feed *feeds;
    node_chunk *chunks;
    flow exact;
    contender *contenders; /* for each capacity the baseline, then the config's planners */
    size_t contender_count;
    int64_t now, planned_at; /* nanoseconds */
} trial_run;

static double seconds_of(int64_t nanoseconds)
{
    return (double)nanoseconds / 1e9;
}

static bool check(const trial_run *self, weir_status status, const weir_error *error, failure *why)
{
    return status == WEIR_OK || config_fail(why, self->net->options.queries, "at %.9g s: %s",
                                            seconds_of(self->now), error->message);
}

static pane_reader *read_source(const trial_run *self, size_t index, pane_piece *first,
                                failure *why)
{
    const network *staged = self->work->stream;
    pane_reader *reader =
        panes_read(staged->sources[index].tuples, self->trial, &self->net->step, why);
    if (reader && !panes_next(reader, first, why)) {
        panes_close(reader);
        return NULL;
    }
    return reader;
}

/* With no past to go by, a source's first forecast counts the tuples that queue up for its first
 * plan. */
static bool open_feed(trial_run *self, size_t index, failure *why)
{
    feed *opened = &self->feeds[index];
    pane_piece piece;
    pane_reader *ahead = read_source(self, index, &piece, why);
    if (!ahead)
        return false;
    int64_t start = piece.start, period = self->net->options.replan;
    bool ok = true;
    while (ok && !piece.ended && piece.start - start < period) {
        opened->forecast += (double)piece.tuples.count / seconds_of(period);
        ok = panes_next(ahead, &piece, why);
    }
    panes_close(ahead);
    return ok && (opened->reader = read_source(self, index, &opened->next, why));
}

static bool start(trial_run *self, failure *why)
{
    const network *net = self->net;
    self->now = INT64_MAX;
    for (size_t i = 0; i < net->source_count; i++) {
        if (!open_feed(self, i, why))
            return false;
        const pane_piece *first = &self->feeds[i].next;
        if (!first->ended && first->start < self->now)
            self->now = first->start;
    }
    self->planned_at = self->now;

    weir_error error;
    weir_status status = flow_start(&self->exact, net, &(flow_options){0}, &error);
    for (size_t i = 0; i < self->contender_count && !status; i++) {
        size_t planner = i % (net->planners.count + 1);
        status = contender_start(&self->contenders[i], self->work,
                                 &self->work->points[i / (net->planners.count + 1)], self->trial,
                                 planner ? &net->planners.items[planner - 1] : NULL, &error);
    }
    return check(self, status, &error, why);
}

static void end_plans(trial_run *self)
{
    double seconds = seconds_of(self->now - self->planned_at);
    for (size_t i = 0; i < self->contender_count; i++)
        contender_end_plan(&self->contenders[i], &self->exact, seconds_of(self->planned_at),
                           seconds);
    for (feed *each = self->feeds; each < self->feeds + self->net->source_count; each++) {
        if (each->has_begun)
            each->forecast +=
                self->net->options.smoothing * (each->arrived / seconds - each->forecast);
        each->arrived = 0;
    }
    self->planned_at = self->now;
}

static bool plan(trial_run *self, failure *why)
{
    double arrivals[NETWORK_MAX_NODES];
    for (size_t i = 0; i < self->net->source_count; i++) {
        const feed *each = &self->feeds[i];
        bool begins = !each->next.ended && each->next.start - self->now < self->net->options.replan;
        arrivals[i] = each->has_begun || begins ? each->forecast : 0;
    }
    weir_error error;
    weir_status status = flow_plan(&self->exact, arrivals, &error);
    for (size_t i = 0; i < self->contender_count && !status; i++)
        status = flow_plan(&self->contenders[i].running, arrivals, &error);
    return check(self, status, &error, why);
}

static bool close_panes(trial_run *self, size_t source_index, failure *why)
{
    weir_error error;
    weir_status status = WEIR_OK;
    for (size_t node = 0; node < self->net->node_count && !status; node++) {
        const network_query *query = self->net->nodes[node].query;
        if (!query || self->net->nodes[node].source != source_index)
            continue;
        int64_t slide = query->shape.slide, into_pane = self->now % slide;
        into_pane += into_pane < 0 ? slide : 0;
        if (into_pane + self->net->step.slide < slide && !self->feeds[source_index].next.ended)
            continue;
        double start =
            seconds_of(self->now - into_pane - (query->shape.panes_per_window - 1) * slide);
        status = flow_close_pane(&self->exact, node, start, &error);
        for (size_t i = 0; i < self->contender_count && !status; i++)
            status = contender_close_pane(&self->contenders[i], &self->exact, node, start, &error);
    }
    return check(self, status, &error, why);
}

static bool pass_step(trial_run *self, size_t source_index, failure *why)
{
    feed *from = &self->feeds[source_index];
    if (from->next.ended || from->next.start != self->now)
        return true;
    from->has_begun = true;
    while (!from->next.ended && from->next.start == self->now) {
        const batch *tuples = &from->next.tuples;
        from->arrived += (double)tuples->count;
        weir_error error;
        weir_status status = flow_pass(&self->exact, source_index, tuples, self->chunks, &error);
        for (size_t i = 0; i < self->contender_count && !status; i++)
            status =
                flow_pass(&self->contenders[i].running, source_index, tuples, self->chunks, &error);
        if (!check(self, status, &error, why) || !panes_next(from->reader, &from->next, why))
            return false;
    }
    return close_panes(self, source_index, why);
}

static bool has_ended(const trial_run *self)
{
    for (size_t i = 0; i < self->net->source_count; i++)
        if (!self->feeds[i].next.ended)
            return false;
    return true;
}

static bool run_clock(trial_run *self, failure *why)
{
    while (!has_ended(self)) {
        if (self->now == self->planned_at && !plan(self, why))
            return false;
        for (size_t i = 0; i < self->net->source_count; i++)
            if (!pass_step(self, i, why))
                return false;
        self->now += self->net->step.slide;
        if (self->now % self->net->options.replan == 0 || has_ended(self))
            end_plans(self);
    }
    return true;
}

static void report(const trial_run *self)
{
    const contender *baseline = NULL;
    for (const contender *each = self->contenders; each < self->contenders + self->contender_count;
         each++) {
        if (each->label)
            contender_report(each, baseline);
        else
            baseline = each;
    }
    for (size_t i = 0; i < self->net->source_count && unit_keeps_answers(self->work, self->trial);
         i++) {
        stream_change *changes;
        size_t count = source_changes(self->net->sources[i].tuples, self->trial, &changes);
        for (const stream_change *each = changes; each < changes + count; each++) {
            change_row row = {self->trial, seconds_of(each->time), each->type, each->target};
            for (size_t at = 0; at < self->work->point_count; at++)
                unit_emit(self->work, CHANGES, self->work->points[at].cell, &row);
        }
        free(changes);
    }
}

bool network_run_trial(const unit *work, int64_t trial, failure *why)
{
    const network *net = work->state;
    trial_run self = {.work = work,
                      .net = net,
                      .trial = trial,
                      .feeds = memory_new(net->source_count, sizeof(feed)),
                      .chunks = memory_new(net->node_count + 1, sizeof(node_chunk)),
                      .contender_count = work->point_count * (net->planners.count + 1)};
    self.contenders = memory_new(self.contender_count, sizeof(contender));
    bool ok = start(&self, why) && run_clock(&self, why);
    if (ok)
        report(&self);

    for (size_t i = 0; i < self.contender_count; i++)
        contender_stop(&self.contenders[i]);
    flow_stop(&self.exact);
    for (size_t i = 0; i < net->source_count; i++)
        if (self.feeds[i].reader)
            panes_close(self.feeds[i].reader);
    free(self.contenders);
    free(self.chunks);
    free(self.feeds);
    return ok;
}
