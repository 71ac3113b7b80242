/* A query's model, from the windows that it has answered.
 *
 * The variance that a method reports, less the fresh noise of the dropped tuples, is what it does
 * not know about the level. The drift is the one for which a Kalman filter would be left with just
 * that much, so the model agrees with the method at the present rate and extends to the others. */
#include "planning/planning.h"

#include <math.h>

void weir_query_record_add(weir_query_record *record, const weir_evidence *evidence,
                           double answer_variance, int64_t history)
{
    double keep = 1 - 1 / (double)history;
    double rate = *evidence->rate, sampled = *evidence->sampled, shed = 1 - rate;
    bool is_total = evidence->form == WEIR_FORM_COUNT || evidence->form == WEIR_FORM_TOTAL;
    record->sampled *= keep;
    if (!is_total && sampled < 2)
        return;

    double squares =
        is_total ? *evidence->total_squares : *evidence->unit_variance * rate / sampled;
    record->sampled += sampled;
    record->windows = keep * record->windows + 1;
    record->answers = keep * record->answers + fabs(*evidence->estimate);
    record->squares = keep * record->squares + squares;
    if (!isfinite(answer_variance) || shed == 0)
        return;

    record->answered = keep * record->answered + 1;
    record->shed_squared = keep * record->shed_squared + shed * shed;
    record->level_variance = keep * record->level_variance + answer_variance - shed * squares;
    record->level_noise = keep * record->level_noise + shed * shed * squares / rate;
}

bool weir_query_record_model(const weir_query_record *record, weir_planner_model *model)
{
    double answer = record->answers / record->windows;
    double squares = record->squares / record->windows / answer / answer;
    /* Equal values would earn the least rate, at which no later spread could be seen. */
    if (record->sampled < 1 || !isfinite(squares) || squares == 0)
        return false;

    /* With no answers, or above rate 0.9 where they show little, history is taken not to help. */
    double noise = squares, unexplained = 0.99;
    if (record->shed_squared > 0.01 * record->answered && record->level_noise > 0) {
        noise = record->level_noise / record->shed_squared / answer / answer;
        unexplained = fmin(fmax(record->level_variance / record->level_noise, 0.001), 0.99);
    }
    double drift = noise * unexplained * unexplained / (1 - unexplained);
    *model = (weir_planner_model){sizeof *model, squares, squares, drift, 0};
    return true;
}
