/* Turns the followers' beliefs into answers: what was kept, plus what is expected of the rest. */
#include "methods/adaptive/block.h"
#include "methods/counted.h"

/* These were chosen by trial, with the followers' guards. */
#define UNREST_MEMORY 16 /* windows; also the most that one of them adds to the mean */
#define CALM 1.5         /* the unrest that sampling alone may cause */
#define FEW_TUPLES 4     /* a variance is doubled when a rise is judged from one tuple fewer */

/* Just below the normal's 97.5% point, so that a 95% interval reaches the ends of a range of ties.
 */
#define TIE_DEVIATIONS 1.9599

/* The tuples that were dropped, where only their arrivals are known. */
WEIR_INLINE weir_guess predict_count(const weir_block *block, size_t i)
{
    double dropped = 1 - block->rate[i], unseen = dropped * block->flow.mean[i];
    return (weir_guess){unseen, dropped * dropped * block->flow.variance[i] + unseen};
}

WEIR_INLINE weir_guess predict_total(const weir_block *block, size_t i)
{
    double arrivals = block->flow.mean[i], arrivals_variance = block->flow.variance[i];
    double value = block->value.mean[i], value_variance = block->value.variance[i];
    double dropped = 1 - block->rate[i], unseen = dropped * arrivals, square = value * value;
    double of_product =
        arrivals * arrivals * value_variance + arrivals_variance * (square + value_variance);
    double variance =
        dropped * dropped * of_product + unseen * (block->value.unit_variance[i] + square);
    return (weir_guess){block->known[i] + unseen * value,
                        arrivals_variance + value_variance < INFINITY ? variance : INFINITY};
}

/* The value of a window of so many tuples, of which the share `unseen` must be predicted. */
WEIR_INLINE weir_guess blend(const weir_block *block, size_t i, double known, double tuples,
                             double unseen)
{
    double value = block->value.mean[i], variance = block->value.variance[i],
           raw = block->evidence.estimate[i];
    double estimate = block->evidence.sampled[i] > 0 ? known + unseen * (value - known) : value;
    double blended = unseen * (unseen * variance + block->value.unit_variance[i] / tuples);
    return (weir_guess){variance < INFINITY ? estimate : raw,
                        variance < INFINITY ? blended : INFINITY};
}

WEIR_INLINE weir_guess predict_mean(const weir_block *block, size_t i, double guarded)
{
    weir_guess unseen = predict_count(block, i);
    double sampled = block->evidence.sampled[i], tuples = sampled + unseen.estimate,
           known = block->known[i];
    weir_guess mean =
        blend(block, i, known, weir_larger(tuples, 1), sampled > 0 ? unseen.estimate / tuples : 1);
    /* Where the kept tuples differ from the dropped ones, it matters how many those are. */
    double slope = sampled * (block->value_seen.seen.value[i] - known) / (tuples * tuples);
    bool matters =
        (guarded > 0) & (unseen.variance < INFINITY) & (block->value_seen.seen.exposure[i] > 0);
    mean.variance += matters ? slope * slope * unseen.variance : 0;
    return mean;
}

WEIR_INLINE void store(weir_answers answers, size_t i, weir_guess answer)
{
    answers.estimate[i] = answer.estimate;
    answers.variance[i] = answer.variance;
}

/* If the answers keep lying further from the raw ones than sampling explains, the followers are
 * missing something, and the interval grows towards the raw answer. `step` is what one more sampled
 * tuple would add to that. */
WEIR_INLINE void widen(const weir_block *block, size_t i, double step)
{
    double move = block->answers.estimate[i] - block->evidence.estimate[i],
           variance = block->answers.variance[i];
    double noise = block->evidence.variance[i] + (1 - block->rate[i]) * step * step;
    double *unrest = weir_block_array(block, WEIR_UNREST) + i, before = *unrest,
           surprise = move * move / noise;
    bool judged = (noise > 0) & (noise + variance < INFINITY) & (surprise >= 0);
    double after =
        judged ? before + (weir_smaller(surprise, UNREST_MEMORY) - before) / UNREST_MEMORY : before;
    *unrest = after;
    block->answers.variance[i] =
        (judged & (after > CALM)) ? variance + (1 - CALM / after) * move * move : variance;
}

WEIR_INLINE void answer_from_arrivals(const weir_block *block)
{
    size_t count = block->evidence.count;
    weir_answers answers = block->answers;
    double guarded = !block->options->unguarded;
    size_t widened = guarded > 0 ? count : 0;
    if (block->evidence.form == WEIR_FORM_COUNT) {
        WEIR_EACH_LANE(i, count) {
            weir_guess unseen = predict_count(block, i);
            store(answers, i, (weir_guess){block->known[i] + unseen.estimate, unseen.variance});
        }
        WEIR_EACH_LANE(i, widened)
            widen(block, i, block->flow_seen.step[i]);
    } else if (block->evidence.form == WEIR_FORM_TOTAL) {
        WEIR_EACH_LANE(i, count)
            store(answers, i, predict_total(block, i));
        WEIR_EACH_LANE(i, widened)
            widen(block, i, block->value.mean[i] * block->flow_seen.step[i]);
    } else {
        WEIR_EACH_LANE(i, count)
            store(answers, i, predict_mean(block, i, guarded));
        WEIR_EACH_LANE(i, widened)
            widen(block, i, block->value.mean[i] / block->value_seen.seen.exposure[i]);
    }
}
WEIR_KERNEL_CLONES(answer_from_arrivals, (const weir_block *block), (block))

static bool is_counted(const weir_block *block, size_t i)
{
    return block->options->counted && !isnan(block->evidence.dropped[i]);
}

/* A paced shedder's sample has a few tuples more or fewer than the dropped size calls for. */
static double variance_of_implied_size(const weir_block *block, size_t i)
{
    const weir_evidence *evidence = &block->evidence;
    double sampled =
        isinf(evidence->share_sampled[i]) ? evidence->yield_sampled[i] : evidence->share_sampled[i];
    double *weight = weir_block_array(block, WEIR_LAST_WEIGHT) + i;
    if (sampled > 0)
        *weight = block->dropped_sizes[i] / sampled;
    if (evidence->count_variance[i] == 0)
        return 0;
    return *weight > 0 ? evidence->count_variance[i] * *weight * *weight : INFINITY;
}

static weir_guess answer_from_totals(const weir_block *block, size_t i)
{
    const weir_evidence *evidence = &block->evidence;
    weir_counted known = weir_counted_from_sample(evidence, i);
    if (!isinf(evidence->share_sampled[i]))
        known.share = (weir_guess){weir_smaller(block->flow.mean[i], 1), block->flow.variance[i]};
    if (evidence->form != WEIR_FORM_COUNT) {
        known.yield = (weir_guess){block->value.mean[i], block->value.variance[i]};
        known.unit_variance = block->value.unit_variance[i];
    }
    if (is_counted(block, i))
        return weir_counted_answer(evidence->form, &known);

    known.dropped = known.sizes = evidence->implied_sizes[i];
    known.squares = evidence->implied_squares[i];
    weir_guess answer = weir_counted_answer(evidence->form, &known);
    double worth =
        known.share.estimate * (evidence->form == WEIR_FORM_COUNT ? 1 : known.yield.estimate);
    double doubt = variance_of_implied_size(block, i);
    answer.variance += isinf(doubt) ? doubt : worth * worth * doubt;
    return answer;
}

/* Overshooting a small answer can cost any relative error, and undershooting at most 1. So a rise
 * above the answer without history is given back as far as it is in doubt. */
static void hold_back(const weir_block *block, size_t i)
{
    const weir_evidence *evidence = &block->evidence;
    double plain = evidence->estimate[i], *estimate = &block->answers.estimate[i],
           *variance = &block->answers.variance[i];
    if (is_counted(block, i)) {
        weir_counted known = weir_counted_from_sample(evidence, i);
        plain = weir_counted_answer(evidence->form, &known).estimate;
    }
    if (isinf(*variance) && !isnan(plain)) {
        *estimate = plain;
    } else if (fabs(*estimate) > fabs(plain)) {
        double doubt = (1 + FEW_TUPLES / (block->value_seen.seen.exposure[i] + 1)) * *variance /
                       (*estimate * *estimate);
        double back = (*estimate - plain) * weir_smaller(doubt, 1);
        *estimate -= back;
        *variance += back * back;
    }
}

/* Tied values have no density, so the interval takes in the range that their ranks give. */
WEIR_INLINE void answer_locations(const weir_block *block)
{
    weir_answers answers = block->answers;
    WEIR_EACH_LANE(i, block->evidence.count) {
        double rate = block->rate[i], tuples = weir_larger(block->evidence.sampled[i], 1) / rate;
        store(answers, i, blend(block, i, block->evidence.estimate[i], tuples, 1 - rate));
    }
    size_t guarded = block->options->unguarded ? 0 : block->evidence.count;
    WEIR_EACH_LANE(i, guarded) {
        double estimate = answers.estimate[i];
        double reach = weir_larger(estimate - block->evidence.tie_low[i],
                                   block->evidence.tie_high[i] - estimate) /
                       TIE_DEVIATIONS;
        answers.variance[i] = weir_larger(reach * reach, answers.variance[i]);
    }
}
WEIR_KERNEL_CLONES(answer_locations, (const weir_block *block), (block))

void weir_block_answer(weir_block *block)
{
    const weir_evidence *evidence = &block->evidence;
    bool adds_up = weir_form_adds_up(evidence->form);
    if (!adds_up)
        answer_locations_on[evidence->kernel](block);
    else if (block->totalled < evidence->count)
        answer_from_arrivals_on[evidence->kernel](block);
    for (size_t i = 0; block->totalled > 0 && i < evidence->count; i++)
        if (!isnan(block->dropped_sizes[i]))
            store(block->answers, i, answer_from_totals(block, i));
    for (size_t i = 0; adds_up && block->options->loss == WEIR_LOSS_RELATIVE && i < evidence->count;
         i++)
        hold_back(block, i);

    bool by_proxy = adds_up && (!block->options->unguarded || block->options->counted);
    const double *rates = by_proxy ? evidence->proxy_rate : evidence->rate;
    for (size_t i = 0; i < evidence->count; i++)
        if (rates[i] == 1 || (adds_up && weir_block_lacks_count(block, i)))
            store(block->answers, i, (weir_guess){evidence->estimate[i], evidence->variance[i]});
}
