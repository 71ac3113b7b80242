/* The two-sided F-test of the last slot's variance against the past's, which Law and Zaniolo (2008)
 * name in section 3.2. It is blind to a shift of the mean that falls between two slots.
 *
 * Exact for independent normal values; heavy tails raise its false alarms. Constant space. */
#include "internal/detector.h"
#include "internal/distributions.h"

static bool test_slot(const weir_watch *watch, weir_history *history)
{
    const weir_tally *past = &history->past, *slot = &history->slot;
    if (past->count == 0 || past->squares + slot->squares == 0)
        return false;
    double ratio = slot->squares / (slot->count - 1) / (past->squares / (past->count - 1));
    double above = weir_fisher_tail(ratio, slot->count - 1, past->count - 1);
    if (!(2 * above < watch->significance || 2 * (1 - above) < watch->significance))
        return false;
    history->run = history->slot;
    return true;
}

const weir_detector_class weir_detector_ftest = {
    .descriptor = {.name = "ftest",
                   .help = "F-test of the last slot's variance against the past's"},
    .history_size = sizeof(weir_history),
    .test_slot = test_slot,
};
