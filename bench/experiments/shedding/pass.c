#include "experiments/shedding/pass.h"

#include "experiments/shedding/engine.h"
#include "internal/normal.h"

#include <stdlib.h>

static void start_track(pass *self, track *started, const point *at)
{
    const shedding_plan *plan = self->plan;
    started->at = at;
    started->methods = arena_new(&self->memory, plan->method_count, sizeof(weir_method *));
    for (size_t i = 0; i < plan->method_count; i++)
        must_succeed(weir_method_create(plan_method_type(plan, i), plan->methods[i].options,
                                        &started->methods[i], NULL));
    started->previous = lane_arrays(&self->memory, plan->outputs, self->lanes);
    for (size_t series = 0; series < self->evidence.count; series++)
        started->previous[series] = NAN;
    score_start(self, started);
}

static void start_pass(pass *self)
{
    const shedding_plan *plan = self->plan;
    arena *memory = &self->memory;
    size_t series = plan->outputs * self->lanes;
    self->evidence = weir_evidence_on(lane_arrays(memory, WEIR_EVIDENCE_ARRAYS, series),
                                      plan->aggregate->form, series, self->kernel);
    self->answers = arena_new(memory, plan->method_count, sizeof *self->answers);
    for (size_t form = 0; form < WEIR_BOUND_FORMS; form++)
        self->spreads[form] = lane_arrays(memory, 1, self->lanes);
    self->low = lane_arrays(memory, 1, self->lanes);
    self->high = lane_arrays(memory, 1, self->lanes);
    self->critical = arena_new(memory, self->deltas.count, sizeof(double));
    for (size_t i = 0; i < self->deltas.count; i++)
        self->critical[i] = weir_normal_upper(self->deltas.values[i] / 2);
    self->tracks = arena_new(memory, self->work->point_count, sizeof *self->tracks);
    for (size_t i = 0; i < self->work->point_count; i++)
        start_track(self, &self->tracks[i], &self->work->points[i]);
}

static void end_pass(pass *self)
{
    for (size_t rate = 0; rate < self->work->point_count; rate++) {
        for (size_t i = 0; i < self->plan->method_count; i++)
            weir_method_destroy(self->tracks[rate].methods[i]);
        free(self->tracks[rate].history);
    }
    arena_free(&self->memory);
}

/* Reorders each lane's outputs to face the exact ones. The first array holds the estimates. */
static void pair_with_exact(const pass *self, size_t window, double *const *arrays, size_t count)
{
    size_t outputs = self->plan->outputs;
    double *exact = memory_new(2 * outputs, sizeof *exact), *own = exact + outputs;
    size_t *order = memory_new(outputs, sizeof *order);
    for (size_t output = 0; output < outputs; output++)
        exact[output] = self->known->outputs[window * outputs + output].answer;
    for (size_t lane = 0; lane < self->lanes; lane++) {
        for (size_t array = 0; array < count; array++) {
            for (size_t output = 0; output < outputs; output++)
                own[output] = arrays[array][output * self->lanes + lane];
            if (array == 0)
                self->plan->aggregate->match(self->query->options, exact, own, order);
            for (size_t output = 0; output < outputs; output++)
                arrays[array][output * self->lanes + lane] = own[order[output]];
        }
    }
    free(exact);
    free(order);
}

static void answer_window(pass *self, track *answering, size_t window)
{
    const shedding_plan *plan = self->plan;
    const weir_evidence *evidence = &self->evidence;
    bool matches = plan->aggregate->match != NULL;
    if (matches)
        must_succeed(
            weir_evidence_follow(self->query, evidence, answering->previous, &self->heap, NULL));
    for (size_t i = 0; i < plan->method_count; i++) {
        weir_answers *answers = &self->answers[i];
        must_succeed(weir_method_update_lanes(answering->methods[i], evidence,
                                              (size_t)plan->shape.panes_per_window, answers, NULL));
        if (matches)
            pair_with_exact(self, window,
                            (double *[]){answers->estimate, answers->variance, answers->alarm}, 3);
    }
    if (matches)
        pair_with_exact(self, window,
                        (double *[]){evidence->estimate, evidence->variance, evidence->sampled}, 3);
}

static void close_pane(pass *self, const engine_type *engine, void *sampling, int64_t pane)
{
    const shedding_plan *plan = self->plan;
    size_t rates = self->work->point_count;
    if (pane + 1 < plan->shape.panes_per_window) {
        for (size_t i = 0; i < rates; i++)
            engine->close(sampling, i, NULL, NULL);
        return;
    }
    size_t window = (size_t)(pane + 1 - plan->shape.panes_per_window);
    bool scored = window >= (size_t)plan->options.warmup;
    sample_visitor visitor = {score_sorted_sample, self};
    for (size_t i = 0; scored && i < rates; i++)
        score_prepare_bounds(self, &self->tracks[i], window);
    for (size_t i = 0; i < rates; i++) {
        engine->close(sampling, i, &self->evidence, scored && plan->needs_ranks ? &visitor : NULL);
        answer_window(self, &self->tracks[i], window);
        if (scored)
            score_window(self, &self->tracks[i], window);
        if (scored && plan->options.normality)
            normality_record(self, &self->tracks[i], window);
        if (unit_keeps_answers(self->work, self->first_trial))
            emit_answers(self, &self->tracks[i], window);
    }
}

/* `growing` is the truth, unless that is known already. */
static bool read_stream(pass *self, source *stream, truth *growing, failure *why)
{
    const unit *work = self->work;
    pane_reader *reader = panes_read(stream, self->first_trial, &self->plan->shape, why);
    if (!reader)
        return false;
    engine_job job = {.query = self->query,
                      .panes = (size_t)self->plan->shape.panes_per_window,
                      .rate_count = work->point_count,
                      .rates_drift = self->plan->facts.has_rate_drift,
                      .seed = work->setup->seed,
                      .first_trial = (uint64_t)self->first_trial,
                      .lanes = self->lanes,
                      .kernel = self->kernel,
                      .memory = &self->memory};
    const engine_type *engine = engine_choose(&job);
    void *sampling = engine->create(&job);
    double *rates = arena_new(&self->memory, work->point_count, sizeof *rates);

    pane_piece piece;
    bool ok;
    while ((ok = panes_next(reader, &piece, why)) && !piece.ended &&
           (ok = !growing || truth_add(growing, &piece, why))) {
        for (size_t i = 0; i < work->point_count; i++)
            rates[i] = drifted_rate(work->points[i].knobs[KNOB_RATE], piece.rate_factor);
        engine->add(sampling, &piece.tuples, rates);
        if (piece.closes)
            close_pane(self, engine, sampling, piece.pane);
    }
    engine->destroy(sampling);
    panes_close(reader);
    return ok;
}

static bool run_pass(const unit *work, int64_t first_trial, size_t lanes, failure *why)
{
    const shedding_stream *shared = work->stream;
    const shedding_plan *plan = work->state;
    /* A trial's own stream is generated only once, unless a bound must know its range first. */
    truth *own =
        shared->known ? NULL : truth_create(plan, shared->query, shared->source, first_trial);
    bool ok =
        !own || !plan->needs_stream_range || truth_complete(own, shared->source, first_trial, why);
    pass self = {.work = work,
                 .plan = plan,
                 .query = shared->query,
                 .known = own ? own : shared->known,
                 .epsilons = work->setup->knobs[KNOB_EPSILON],
                 .deltas = work->setup->knobs[KNOB_DELTA],
                 .first_trial = first_trial,
                 .lanes = lanes,
                 .kernel = weir_kernel_select()};
    start_pass(&self);
    ok = ok && read_stream(&self, shared->source, own && own->builder ? own : NULL, why);
    if (ok)
        emit_scores(&self);
    end_pass(&self);
    truth_destroy(own);
    return ok;
}

bool shedding_run(const unit *work, failure *why)
{
    const shedding_plan *plan = work->state;
    int64_t most = plan_lanes(plan, work->point_count, work->trial_count);
    for (int64_t done = 0; done < work->trial_count; done += most) {
        int64_t lanes = work->trial_count - done < most ? work->trial_count - done : most;
        if (!run_pass(work, work->first_trial + done, (size_t)lanes, why))
            return false;
    }
    return work->first_trial > 0 || !plan->options.costs || emit_costs(work, why);
}
