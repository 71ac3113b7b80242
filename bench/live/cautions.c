#include "live/cautions.h"

#include "internal/groups.h"

/* If tuples are sampled one by one, two raw answers differ by at least their sampling noise, and
 * the mean squared step is 1 or more. Flows that last from window to window bring it far lower,
 * since their rows look noisier than they are. In thousands of simulated runs of honest rows that
 * had this many steps, it never fell under 0.49. */
static const double least_honest_step = 0.3, steps_to_judge = 30;

enum {
    /* A row of more tuples than this has enough of them for any skew. */
    MOST_REPEATS = 1000
};

cautions cautions_start(const live_setting *setting)
{
    const weir_aggregate *aggregate = setting->query->aggregate;
    bool is_total_or_mean = weir_groups_serve(aggregate->form);
    const weir_descriptor *bound = setting->bound.descriptor;
    return (cautions){
        .watches_skew = is_total_or_mean && (!bound || string_equal(bound->name, "clt")),
        .watches_steadiness = is_total_or_mean && !setting->has_units && !setting->has_counter,
        .watches_empty = aggregate->form == WEIR_FORM_COUNT || aggregate->form == WEIR_FORM_TOTAL,
        .empty_mend = setting->has_units ? ""
                      : aggregate->form == WEIR_FORM_COUNT
                          ? "; --bound binomial gives a true upper end"
                          : "; --bound '{type: gaffke, min: 0, max: M}' gives a true upper end",
        .skew = {.centred = aggregate->form == WEIR_FORM_MEAN},
        .previous = {.estimate = NAN},
    };
}

void cautions_add(cautions *self, const weir_kept *kept)
{
    if (!self->watches_skew)
        return;
    if (!kept->units)
        weir_clt_check_add(&self->skew, kept->rate, kept->columns ? kept->tuples : NULL,
                           kept->count);
    for (size_t i = 0; kept->units && i < kept->count; i++) {
        double each[MOST_REPEATS];
        size_t repeats = (size_t)fmin(kept->units[i], MOST_REPEATS);
        for (size_t repeat = 0; repeat < repeats; repeat++)
            each[repeat] = kept->columns ? kept->tuples[i] / kept->units[i] : 1;
        weir_clt_check_add(&self->skew, kept->rate, each, repeats);
    }
}

static void watch_steadiness(cautions *self, const weir_method *raw)
{
    weir_answer now = WEIR_ANSWER_INIT;
    if (weir_method_answer(raw, 0, 0.5, &now, NULL))
        return;
    double noise = hypot(now.sd, self->previous.sd);
    double step = (now.estimate - self->previous.estimate) / noise;
    self->previous = now;
    if (!isfinite(step) || isinf(noise))
        return;
    self->steps++;
    self->step_sizes += step * step;
    if (self->steps < steps_to_judge || self->step_sizes >= least_honest_step * self->steps)
        return;
    self->watches_steadiness = false;
    say_warning(
        "the raw answers move far less than sampling at this rate would make them, so these "
        "rows were not sampled one by one, and the estimates and intervals are off. If they "
        "are flow records, name their count of packets with --units-column");
}

void cautions_close_window(cautions *self, const weir_method *raw)
{
    if (self->watches_steadiness)
        watch_steadiness(self, raw);
    if (self->watches_skew && weir_clt_check_close(&self->skew)) {
        self->watches_skew = false;
        say_warning(WEIR_CLT_WARNING ". Use longer windows, or --bound skew or gaffke");
    }
}

void cautions_note_empty(cautions *self)
{
    if (self->watches_empty)
        say_note("a raw interval is [0, 0] only because its sample was empty%s", self->empty_mend);
    self->watches_empty = false;
}
