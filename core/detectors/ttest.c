/* The two-sample t-test of the last slot against the past, as in Law and Zaniolo (2008), eq. 2.
 * The paper prints the difference of the means squared, which would tie the test to the units.
 *
 * Exact for independent normal values. Constant time and space. */
#include "internal/detector.h"
#include "internal/distributions.h"
#include "internal/normal.h"

#include <math.h>

static double squared_normal_point(const weir_watch *watch)
{
    double point = weir_normal_upper(watch->significance / 2);
    return point * point;
}

/* Wallace (1959): with v degrees of freedom and L = ln(1 + t^2/v), the normal point with the same
 * tail as t has its square between (v - 1/2) L and v L. That settles nearly every test. */
static bool means_differ(const weir_watch *watch, const weir_tally *past, const weir_tally *slot)
{
    double freedom = past->count + slot->count - 2;
    double between = weir_tally_between(past, slot), within = past->squares + slot->squares;
    if (!(freedom * between > watch->threshold * within))
        return false;
    double logarithm = log1p(between / within);
    if ((freedom - 0.5) * logarithm > watch->threshold)
        return true;
    return freedom * logarithm > watch->threshold &&
           2 * weir_student_tail(sqrt(freedom * between / within), freedom) < watch->significance;
}

static bool test_slot(const weir_watch *watch, weir_history *history)
{
    if (history->past.count == 0 || !means_differ(watch, &history->past, &history->slot))
        return false;
    history->run = history->slot;
    return true;
}

const weir_detector_class weir_detector_ttest = {
    .descriptor = {.name = "ttest",
                   .help = "two-sample t-test of the last slot's mean against the past's; the "
                           "paper's choice"},
    .history_size = sizeof(weir_history),
    .threshold = squared_normal_point,
    .test_slot = test_slot,
};
