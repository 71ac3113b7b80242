/* The contract of shedders. */
#include "plugins/contract.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdio.h>

enum {
    TUPLES = 40,
    PANES = 3,
    STREAM = PANES * TUPLES,
    TRIALS = 1000
};

#define RATE 0.3

/* By trial and tuple: 1 / chance if it was kept, else 0. NULL if the plug-in fails. */
static const double *weigh(examination *self, double rate, size_t tuples, uint64_t first_trial,
                           size_t trials)
{
    adapter_options options = *self->options;
    options.head.shedder.trial = first_trial;
    double *weights = arena_new(self->memory, trials * STREAM, sizeof *weights), values[TUPLES];
    for (size_t i = 0; i < TUPLES; i++)
        values[i] = (double)(1 + i * 7 % 11);
    weir_shedder *shedder;
    weir_status status = weir_shedder_create_lanes(&options.owner->shedder, &options, trials,
                                                   &shedder, &self->error);
    for (size_t pane = 0; !status && pane < PANES; pane++) {
        const weir_kept *kept;
        status =
            weir_shedder_offer_lanes(shedder, rate, values, 1, tuples, true, &kept, &self->error);
        for (size_t trial = 0; !status && trial < trials; trial++)
            for (size_t i = 0; i < kept[trial].count; i++)
                weights[trial * STREAM + kept[trial].numbers[i]] =
                    1 / (kept[trial].chances ? kept[trial].chances[i] : rate);
    }
    weir_shedder_destroy(shedder);
    return status ? NULL : weights;
}

static verdict takes_empty_panes(examination *self)
{
    return weigh(self, RATE, 0, 0, 2) ? VERDICT_OK : VERDICT_FAILED;
}

static bool agree(const double *one, const double *other)
{
    for (size_t i = 0; i < STREAM; i++)
        if (one[i] != other[i])
            return false;
    return true;
}

static verdict repeats(examination *self)
{
    const size_t trials = 4, last = trials - 1;
    const double *together = weigh(self, RATE, TUPLES, 0, trials);
    const double *alone = together ? weigh(self, RATE, TUPLES, last, 1) : NULL;
    if (!alone)
        return VERDICT_FAILED;
    if (!agree(together + last * STREAM, alone))
        return conclude(self, VERDICT_FAILED, "the same seed gave another sample");
    return VERDICT_OK;
}

static verdict keeps_all_at_rate_1(examination *self)
{
    const double *weights = weigh(self, 1, TUPLES, 0, 1);
    for (size_t i = 0; weights && i < STREAM; i++)
        if (weights[i] != 1)
            return conclude(self, VERDICT_FAILED, "tuple %zu is not kept for certain", i);
    return weights ? VERDICT_OK : VERDICT_FAILED;
}

/* If its chances are true, every tuple's weight has the mean 1. */
static verdict has_true_chances(examination *self)
{
    const double *weights = weigh(self, RATE, TUPLES, 0, TRIALS);
    if (!weights)
        return VERDICT_FAILED;
    double critical = gsl_cdf_ugaussian_Qinv(1e-4 / (2 * STREAM)), kept = 0;
    for (size_t i = 0; i < STREAM; i++) {
        double sum = 0, heaviest = 0;
        for (size_t trial = 0; trial < TRIALS; trial++) {
            double weight = weights[trial * STREAM + i];
            sum += weight;
            heaviest = fmax(heaviest, weight);
            kept += weight > 0;
        }
        /* A weight of mean 1 that is at most w has a variance of at most w - 1. */
        if (!(fabs(sum / TRIALS - 1) <= critical * sqrt((heaviest - 1) / TRIALS) + 1e-9))
            return conclude(self, VERDICT_FAILED,
                            "tuple %zu is kept %.2f times as often as its chance says", i,
                            sum / TRIALS);
    }
    double share = kept / (TRIALS * STREAM);
    return conclude(self, fabs(share / RATE - 1) > 0.1 ? VERDICT_NOTE : VERDICT_OK,
                    "its chances are true, and it keeps %.3f at the rate %g", share, RATE);
}

const contract_check shedder_contract[] = {{"empty input", takes_empty_panes},
                                           {"repeatable", repeats},
                                           {"exact at rate 1", keeps_all_at_rate_1},
                                           {"stated bound", has_true_chances},
                                           {0}};
