/* Tests whether the raw answers, from which law_zaniolo learns its prior, are normal (Law and
 * Zaniolo, 2008, section 6.2). */
#include "measure/normality.h"

#include "experiments/shedding/pass.h"

#include <stdlib.h>
#include <string.h>

void normality_record(const pass *self, track *recorded, size_t window)
{
    size_t series = self->evidence.count;
    if (self->plan->options.normality == NORMALITY_DISJOINT &&
        window % (size_t)self->plan->shape.panes_per_window != 0)
        return;
    recorded->history = memory_reserve(recorded->history, &recorded->history_capacity,
                                       recorded->history_count + 1, series * sizeof(double));
    memcpy(recorded->history + recorded->history_count++ * series, self->evidence.estimate,
           series * sizeof(double));
}

void emit_normality(const pass *self, const track *recorded)
{
    double *answers = memory_new(recorded->history_count, sizeof *answers);
    for (size_t series = 0; series < self->evidence.count; series++) {
        size_t count = 0;
        for (size_t i = 0; i < recorded->history_count; i++) {
            answers[count] = recorded->history[i * self->evidence.count + series];
            count += isnan(answers[count]) ? 0 : 1;
        }
        normality found = normality_test(answers, count);
        normality_row row = {
            .output = self->plan->output_names[series / self->lanes],
            .trial = self->first_trial + (int64_t)(series % self->lanes),
            .ks_distance = found.distance,
            .ks_p = found.ks_p,
            .lilliefors_p = found.lilliefors_p,
            .n_tested = (int64_t)count,
        };
        unit_emit(self->work, TABLE_NORMALITY, recorded->at->cell, &row);
    }
    free(answers);
}
