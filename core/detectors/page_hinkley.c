/* The Page-Hinkley test (Page, 1954; Hinkley, 1971): two cumulative sums, one for a rise and one
 * for a fall, tuned to a shift of one standard deviation. The change is placed where the sum that
 * crossed the threshold last left zero.
 *
 * Each value is first turned into a normal score against the run before it (Hawkins, 1987), so no
 * scale is needed. The false alarms are approximate. Constant time and space. */
#include "internal/detector.h"

#include <math.h>

#define ALLOWANCE 0.5 /* half the shift, in standard deviations */

typedef struct {
    double sum;
    weir_tally since_zero;
} excursion;

typedef struct {
    weir_history shared;
    excursion rise, fall;
} page_hinkley;

/* Siegmund (1985): one sum runs for 2 (e^b - b - 1) values between false alarms, where b is the
 * threshold plus 1.166. Two sums alarm twice as often. */
static double threshold(const weir_watch *watch)
{
    double run_length = watch->slot / watch->significance, barrier = 0;
    for (int round = 0; round < 40; round++)
        barrier = log(run_length + barrier + 1);
    return barrier - 1.166;
}

/* The value's error of prediction is Student's t; Wallace (1959) gives its normal equivalent. */
static double normal_score(const weir_tally *run, double value)
{
    double deviation = value - run->mean, freedom = run->count - 1;
    if (deviation == 0)
        return 0;
    double ratio = deviation * deviation / (run->squares * (1 + 1 / run->count));
    double size = (8 * freedom + 1) / (8 * freedom + 3) * sqrt(freedom * log1p(ratio));
    return copysign(size, deviation);
}

static void follow(excursion *side, double score, double value)
{
    side->sum += score - ALLOWANCE;
    if (side->sum > 0)
        weir_tally_add(&side->since_zero, value);
    else
        *side = (excursion){0};
}

static bool test_value(const weir_watch *watch, weir_history *history, weir_tally before,
                       double value)
{
    if (before.count < 3)
        return false;
    page_hinkley *self = (page_hinkley *)history;
    double score = normal_score(&before, value);
    follow(&self->rise, score, value);
    follow(&self->fall, -score, value);

    const excursion *larger = self->rise.sum > self->fall.sum ? &self->rise : &self->fall;
    if (larger->sum <= watch->threshold)
        return false;
    history->run = larger->since_zero;
    self->rise = self->fall = (excursion){0};
    return true;
}

const weir_detector_class weir_detector_page_hinkley = {
    .descriptor = {.name = "page_hinkley",
                   .help = "cumulative sums of standardised answers, tested at every answer"},
    .history_size = sizeof(page_hinkley),
    .threshold = threshold,
    .test_value = test_value,
};
