#include "experiments/shedding/pass.h"

#include "experiments/shedding/group.h"

#include <stdlib.h>

static void start_track(pass *self, size_t index)
{
    const shedding_plan *plan = self->plan;
    track *started = &self->tracks[index];
    started->at = &self->work->points[index];
    started->methods = arena_new(&self->memory, plan->method_count, sizeof(weir_method *));
    for (size_t i = 0; i < plan->method_count; i++)
        must_succeed(weir_method_create(plan_method_type(plan, i), plan->methods[i].options,
                                        &started->methods[i], NULL));
    self->shed[index] = (shed_tally){lane_arrays(&self->memory, 1, self->lanes), 1, 0};
    started->shed = &self->shed[index];
    if (!weir_ring_init(&started->chances, (size_t)plan->shape.panes_per_window, 0, &self->heap))
        memory_exhausted();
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
    self->evidence.lanes = self->lanes;
    self->evidence.columns = self->query->shape.columns;
    self->evidence.brief = !plan->reads_dropped;
    self->answers = arena_new(memory, plan->method_count, sizeof *self->answers);
    self->tracks = arena_new(memory, self->work->point_count, sizeof *self->tracks);
    self->shed = arena_new(memory, self->work->point_count, sizeof *self->shed);
    for (size_t i = 0; i < self->work->point_count; i++)
        start_track(self, i);
    self->groups = plan->layout.grouped ? group_pass_create(self) : NULL;
}

static void end_pass(pass *self)
{
    group_pass_destroy(self->groups);
    for (size_t rate = 0; rate < self->work->point_count; rate++) {
        for (size_t i = 0; i < self->plan->method_count; i++)
            weir_method_destroy(self->tracks[rate].methods[i]);
        weir_ring_free(&self->tracks[rate].chances, &self->heap);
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

static bool answer_window(pass *self, track *answering, size_t window)
{
    const shedding_plan *plan = self->plan;
    const weir_evidence *evidence = &self->evidence;
    bool matches = plan->aggregate->match != NULL;
    if (matches)
        must_succeed(
            weir_evidence_follow(self->query, evidence, answering->previous, &self->heap, NULL));
    for (size_t i = 0; i < plan->method_count; i++) {
        weir_answers *answers = &self->answers[i];
        weir_error error;
        if (!succeeds(weir_method_update_lanes(answering->methods[i], evidence,
                                               (size_t)plan->shape.panes_per_window, answers,
                                               &error),
                      &error, self->why))
            return false;
        if (matches)
            pair_with_exact(self, window,
                            (double *[]){answers->estimate, answers->variance, answers->alarm}, 3);
    }
    if (matches)
        pair_with_exact(self, window,
                        (double *[]){evidence->estimate, evidence->variance, evidence->sampled}, 3);
    return true;
}

static void slide_chances(track *sliding, shed_tally *pane)
{
    weir_rate_range range = {pane->least_chance, pane->threshold};
    double no_cells;
    weir_ring_push(&sliding->chances, &no_cells, &range);
    sliding->least_chance = range.least;
    sliding->threshold = range.most;
    *pane = (shed_tally){pane->kept, 1, 0};
}

static bool close_window(pass *self, const engine_type *engine, void *sampling, size_t window)
{
    const shedding_plan *plan = self->plan;
    size_t rates = self->work->point_count;
    bool scored = window >= (size_t)plan->options.warmup;
    sample_visitor visitor = {score_sorted_sample, self};
    self->evidence.index = (int64_t)window;
    self->evidence.start = self->known->windows[window].start;
    for (size_t i = 0; i < rates && !self->failed; i++) {
        engine->close(sampling, i, &self->evidence, scored && plan->needs_ranks ? &visitor : NULL);
        if (!answer_window(self, &self->tracks[i], window))
            return false;
        if (self->groups) {
            group_pass_score(self->groups, i, window);
            continue;
        }
        if (scored)
            score_window(self, &self->tracks[i], window);
        if (scored && plan->options.normality)
            normality_record(self, &self->tracks[i], window);
        if (unit_keeps_answers(self->work, self->first_trial))
            emit_answers(self, &self->tracks[i], window);
    }
    return !self->failed;
}

static bool close_pane(pass *self, const engine_type *engine, void *sampling, int64_t pane)
{
    size_t rates = self->work->point_count;
    int64_t window = pane + 1 - self->plan->shape.panes_per_window;
    for (size_t i = 0; i < rates; i++)
        slide_chances(&self->tracks[i], &self->shed[i]);
    if (self->groups)
        group_pass_close_pane(self->groups);
    for (size_t i = 0; window < 0 && i < rates; i++)
        engine->close(sampling, i, NULL, NULL);
    if (window >= 0 && !close_window(self, engine, sampling, (size_t)window))
        return false;
    /* The first window that counts begins with the next pane. */
    if (pane + 1 == self->plan->options.warmup) {
        self->arrived = 0;
        for (size_t i = 0; i < rates; i++)
            memset(self->shed[i].kept, 0, self->lanes * sizeof(double));
    }
    return true;
}

/* `growing` is the truth, unless that is known already. */
static bool read_stream(pass *self, source *stream, truth *growing)
{
    const unit *work = self->work;
    const shedding_plan *plan = self->plan;
    engine_job job = {.plan = plan,
                      .query = self->query,
                      .panes = (size_t)plan->shape.panes_per_window,
                      .rate_count = work->point_count,
                      .shedder = {work->setup->seed, (uint64_t)self->first_trial, self->lanes,
                                  growing ? plan->mean_pane : self->known->mean_pane, NULL},
                      .lanes = self->lanes,
                      .kernel = self->kernel,
                      .needs_samples = plan->needs_samples,
                      .tallies = self->shed,
                      .groups = {self->groups ? group_pass_keep : NULL, self->groups},
                      .memory = &self->memory};
    const engine_type *engine = engine_choose(&job);
    double *rates = arena_new(&self->memory, work->point_count, sizeof *rates);
    failure *why = self->why;
    void *sampling;
    stream_reader reader = {0};
    pane_piece piece;
    bool ok =
        engine->create(&job, &sampling, why) &&
        stream_read(&reader, plan, stream, self->known->magnification, self->first_trial, why);
    while (ok && (ok = stream_next(&reader, &piece, why)) && !piece.ended) {
        for (size_t i = 0; i < work->point_count; i++)
            rates[i] = drifted_rate(work->points[i].knobs[KNOB_RATE], piece.rate_factor);
        self->arrived += (double)piece.tuples.count;
        if (self->groups)
            group_pass_offer(self->groups, &piece);
        ok = (!growing || truth_add(growing, &piece, why)) &&
             engine->add(sampling, &piece, rates, why) &&
             (!piece.closes || close_pane(self, engine, sampling, piece.pane));
    }
    engine->destroy(sampling);
    stream_close(&reader);
    return ok;
}

static bool run_pass(const unit *work, int64_t first_trial, size_t lanes, failure *why)
{
    const shedding_stream *shared = work->stream;
    const shedding_plan *plan = work->state;
    /* A trial's own stream is generated only once, unless its range or its mean pane must be known
     * first. */
    truth *own = shared->known ? NULL : truth_create(plan, shared, first_trial);
    bool looks_ahead =
        plan->needs_stream_range || (plan_shedder_type(plan)->pane_tuples && plan->shape.by_time);
    bool ok = !own || !looks_ahead || truth_complete(own, shared->source, first_trial, why);
    pass self = {.work = work,
                 .plan = plan,
                 .query = shared->query,
                 .known = own ? own : shared->known,
                 .epsilons = work->setup->knobs[KNOB_EPSILON],
                 .deltas = work->setup->knobs[KNOB_DELTA],
                 .first_trial = first_trial,
                 .lanes = lanes,
                 .kernel = weir_kernel_select(),
                 .why = why};
    start_pass(&self);
    ok = ok && read_stream(&self, shared->source, own && own->builder ? own : NULL);
    if (ok && self.groups)
        group_pass_emit(self.groups);
    else if (ok)
        emit_scores(&self);
    end_pass(&self);
    truth_destroy(own);
    return ok && !self.failed;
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
