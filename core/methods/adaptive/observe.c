/* Turns evidence into what the followers see: the flow of tuples, and their value. */
#include "internal/lanes.h"
#include "methods/adaptive/block.h"

/* A share's noise is judged from about this many windows. */
#define FAILING_KEPT (63.0 / 64)

/* So that a follower can start on constant values. */
WEIR_INLINE void see_value(weir_observations *seen, size_t i, double value, double exposure,
                           double sampled, double variance, double least_spread)
{
    seen->value[i] = sampled > 0 ? value : 0;
    seen->exposure[i] = exposure;
    seen->unit_variance[i] = sampled > 1 ? weir_larger(variance, least_spread * value * value) : 0;
    seen->freedom[i] = weir_larger(sampled - 1, 0);
}

WEIR_INLINE void see_arrivals(weir_sightings *flow, size_t i, double tuples, double rate,
                              double sampled)
{
    flow->seen.value[i] = flow->seen.unit_variance[i] = tuples;
    flow->seen.exposure[i] = rate;
    flow->seen.freedom[i] = sampled;
    flow->step[i] = 1 / rate;
    flow->load[i] = 0;
}

/* As release 1.0 does. Where rates differ within a window, it takes all the tuples for a sample at
 * the one rate that would give the total's variance, even those that were certain to be kept. */
static void observe_unguarded(weir_block *block)
{
    const weir_evidence *evidence = &block->evidence;
    weir_form form = evidence->form;
    const double *variances =
        weir_form_adds_up(form) ? evidence->unshifted_variance : evidence->unit_variance;
    for (size_t i = 0; i < evidence->count; i++) {
        double rate = evidence->rate[i], sampled = evidence->sampled[i], tuples = sampled / rate;
        double raw = evidence->estimate[i], squares = evidence->total_squares[i];
        if ((form == WEIR_FORM_COUNT || form == WEIR_FORM_TOTAL) && squares > 0)
            rate = squares / (squares + evidence->variance[i]);
        block->rate[i] = rate;
        block->known[i] = form == WEIR_FORM_MEAN ? raw : rate * raw;
        see_arrivals(&block->flow_seen, i, tuples, rate, sampled);
        see_value(&block->value_seen.seen, i, form == WEIR_FORM_TOTAL ? raw / tuples : raw,
                  tuples * rate, sampled, variances[i], 1e-12);
    }
}

WEIR_INLINE void observe_locations(weir_block *block, weir_evidence evidence)
{
    WEIR_EACH_LANE(i, evidence.count) {
        block->rate[i] = evidence.rate[i];
        see_value(&block->value_seen.seen, i, evidence.estimate[i], evidence.sampled[i],
                  evidence.sampled[i], evidence.unit_variance[i], WEIR_LEAST_SPREAD);
    }
}

/* Only what was dropped is modelled, so only the tuples that might have been dropped are seen. */
WEIR_INLINE void observe_proxies(weir_block *block, weir_evidence evidence)
{
    WEIR_EACH_LANE(i, evidence.count) {
        double rate = evidence.proxy_rate[i], sampled = evidence.proxy_sampled[i];
        block->rate[i] = rate;
        block->known[i] = evidence.sum[i];
        see_arrivals(&block->flow_seen, i, sampled / rate, rate, sampled);
        see_value(&block->value_seen.seen, i, evidence.proxy_mean[i], sampled, sampled,
                  evidence.proxy_variance[i], WEIR_LEAST_SPREAD);
    }
    if (evidence.form == WEIR_FORM_MEAN)
        WEIR_EACH_LANE(i, evidence.count)
            block->known[i] /= evidence.sampled[i];
}

WEIR_INLINE void observe_guarded(weir_block *block)
{
    if (weir_form_adds_up(block->evidence.form))
        observe_proxies(block, block->evidence);
    else
        observe_locations(block, block->evidence);
}
WEIR_KERNEL_CLONES(observe_guarded, (weir_block * block), (block))

static void see_nothing(weir_observations *seen, size_t i)
{
    seen->exposure[i] = seen->freedom[i] = 0;
}

/* A share q of n tuples has the variance q (1 - q) / n. The follower's noise is that of a count,
 * q / exposure, so the exposure is n over the usual share that fails. */
static void see_share(weir_block *block, size_t i)
{
    const weir_evidence *evidence = &block->evidence;
    double share = evidence->share[i], sampled = evidence->share_sampled[i];
    double *failing = weir_block_array(block, WEIR_FAILING) + i,
           *all = weir_block_array(block, WEIR_FILTERED) + i;
    *failing = FAILING_KEPT * *failing + sampled * (1 - share);
    *all = FAILING_KEPT * *all + sampled;
    weir_sightings *flow = &block->flow_seen;
    flow->seen.value[i] = flow->seen.unit_variance[i] = share;
    flow->seen.exposure[i] = sampled * (*all + 1) / (*failing + 1);
    flow->seen.freedom[i] = share * sampled;
    flow->step[i] = 1 / sampled;
    flow->load[i] = evidence->kept_sizes[i] + block->dropped_sizes[i];
}

/* A paced shedder's sample tells the dropped size nearly as well as a count does. A mean hardly
 * depends on that size, and is left to the arrivals. */
static void observe_totals(weir_block *block)
{
    const weir_evidence *evidence = &block->evidence;
    bool implies = !block->options->unguarded && evidence->form != WEIR_FORM_MEAN;
    for (size_t i = 0; i < evidence->count; i++) {
        double sizes = block->options->counted ? evidence->dropped_sizes[i] : NAN;
        block->dropped_sizes[i] = sizes =
            isnan(sizes) && implies ? evidence->implied_sizes[i] : sizes;
        if (weir_block_lacks_count(block, i)) {
            see_nothing(&block->flow_seen.seen, i);
            see_nothing(&block->value_seen.seen, i);
        }
        if (isnan(sizes))
            continue;
        block->totalled++;
        double sampled = evidence->yield_sampled[i];
        see_value(&block->value_seen.seen, i, evidence->yield[i], sampled, sampled,
                  evidence->yield_variance[i], WEIR_LEAST_SPREAD);
        if (isinf(evidence->share_sampled[i])) {
            see_nothing(&block->flow_seen.seen, i);
        } else {
            see_share(block, i);
            block->filtered = true;
        }
    }
}

void weir_block_observe(weir_block *block)
{
    if (block->options->unguarded)
        observe_unguarded(block);
    else
        observe_guarded_on[block->evidence.kernel](block);
    block->totalled = 0;
    block->filtered = false;
    if (weir_form_adds_up(block->evidence.form))
        observe_totals(block);
}
