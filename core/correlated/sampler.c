/* Correlated Fk for any k above 0, from two samples of every prefix of the values.
 *
 * A tuple is kept if its priority is among the K + 1 lowest of the tuples up to its value. For any
 * threshold, those under the (K + 1)-th priority are then a sample at a known rate.
 * - With random priorities over the weight (Duffield, Lund and Thorup, 2007) the sample finds the
 *   frequent keys, and gives each a guess at its frequency to the power k.
 * - With the key's hash for priority it holds a few keys whole. Their exact powers less their
 *   guesses, scaled up, stand for the rare keys and mend the guesses' bias.
 *
 * Nothing bounds the variance, so there is no promise. Each sample keeps about K (1 + ln(n / K))
 * tuples, and a query takes time in proportion to that. */
#include <weir/sampler.h>

#include "correlated/distinct/common.h"
#include "correlated/prefix_sample.h"

#include "base/error.h"

enum {
    LEAST_HITS = 8,       /* on a key in the sample of tuples, for a guess at it */
    SURE_HITS = 32,       /* expected on a key, for its guess to have no bias worth mending */
    LEAST_WHOLE_KEYS = 30 /* for an answer that is not doubtful */
};

typedef struct {
    const weir_correlated_setup *setup;
    uint64_t salt;
    uint64_t random;
    weir_prefix_sample of_tuples, of_keys;
} sampler_state;

static double sample_for(const weir_correlated_setup *setup)
{
    const weir_sampler_options *options = setup->method_options;
    double epsilon = setup->options.epsilon;
    return options->sample ? (double)options->sample : ceil(655 / (epsilon * epsilon));
}

static double footprint(const weir_correlated_setup *setup)
{
    return 16 * sample_for(setup) * (double)sizeof(weir_sampled);
}

static weir_status init(void *state, const weir_correlated_setup *setup, weir_error *error)
{
    (void)error;
    sampler_state *self = state;
    self->setup = setup;
    self->salt = weir_salt(setup);
    self->random = weir_seed_branch(setup->options.seed, 0);
    self->of_tuples = (weir_prefix_sample){.heap = setup->heap, .size = (size_t)sample_for(setup)};
    self->of_keys = self->of_tuples;
    return WEIR_OK;
}

static void release(void *state)
{
    sampler_state *self = state;
    weir_prefix_sample_release(&self->of_tuples);
    weir_prefix_sample_release(&self->of_keys);
}

static weir_status update(void *state, const weir_correlated_batch *batch, weir_error *error)
{
    sampler_state *self = state;
    for (size_t i = 0; i < batch->count; i++) {
        uint64_t hash = weir_mix(batch->keys[i] ^ self->salt), value = batch->values[i];
        double weight = batch->weights ? batch->weights[i] : 1;
        if (!weir_prefix_sample_offer_at_random(&self->of_tuples, &self->random, value, hash,
                                                weight) ||
            !weir_prefix_sample_offer(&self->of_keys, (weir_sampled){value, hash, hash, weight}))
            return WEIR_FAIL_MEMORY(error);
    }
    return WEIR_OK;
}

typedef struct {
    double estimate, variance;
} guess;

/* What the sample of tuples makes of the power of one key, whose tuples start at *next or are not
 * there. The last factor cancels the leading term of the bias that a power brings. */
static guess guess_power(const weir_drawn *tuples, size_t *next, uint64_t key, double k)
{
    double frequency = 0, variance = 0;
    for (; *next < tuples->count && tuples->items[*next].key == key; ++*next) {
        double weight = tuples->items[*next].weight, scaled = fmax(weight, 1 / tuples->rate);
        frequency += scaled;
        variance += scaled * (scaled - weight);
    }
    if (frequency * tuples->rate < LEAST_HITS - 1e-9)
        return (guess){0, 0};
    double power = pow(frequency, k), relative_variance = variance / (frequency * frequency);
    return (guess){power * (1 - k * (k - 1) / 2 * relative_variance),
                   k * k * power * power * relative_variance};
}

/* Both samples are sorted by key. */
static void combine(const weir_drawn *tuples, const weir_drawn *keys,
                    const weir_correlated_options *options, weir_correlated_answer *answer)
{
    double sum = 0, variance = 0;
    int64_t whole_keys = 0;
    for (size_t next_tuple = 0, next = 0; next_tuple < tuples->count || next < keys->count;) {
        uint64_t key = next < keys->count ? keys->items[next].key : UINT64_MAX;
        if (next_tuple < tuples->count && tuples->items[next_tuple].key < key)
            key = tuples->items[next_tuple].key;
        guess guessed = guess_power(tuples, &next_tuple, key, options->k);
        double frequency = 0;
        for (; next < keys->count && keys->items[next].key == key; next++)
            frequency += keys->items[next].weight;
        if (frequency == 0) {
            sum += guessed.estimate;
            variance += guessed.variance;
            continue;
        }
        /* To scale up the error of an unbiased guess would only add noise, and a great deal. */
        double rate = frequency * tuples->rate >= SURE_HITS ? 1 : keys->rate;
        double mend = (pow(frequency, options->k) - guessed.estimate) / rate;
        sum += guessed.estimate + mend;
        variance += (1 - rate) * mend * mend;
        whole_keys++;
    }
    bool overflowed = !isfinite(sum);
    double spread = weir_normal_upper(options->delta / 2) * sqrt(variance);
    answer->estimate = overflowed ? INFINITY : fmax(sum, 0);
    answer->low = isfinite(spread) && !overflowed ? fmax(sum - spread, 0) : 0;
    answer->high = isfinite(spread) ? answer->estimate + spread : INFINITY;
    answer->sample_size = whole_keys;
    answer->doubtful =
        !(spread <= options->epsilon * sum) || (keys->rate < 1 && whole_keys < LEAST_WHOLE_KEYS);
}

static weir_status query(void *state, uint64_t threshold, weir_correlated_answer *answer,
                         weir_error *error)
{
    sampler_state *self = state;
    weir_drawn tuples = {0}, keys = {0};
    bool drawn = weir_prefix_sample_draw(&self->of_tuples, threshold, &tuples) &&
                 weir_prefix_sample_draw(&self->of_keys, threshold, &keys);
    if (drawn)
        combine(&tuples, &keys, &self->setup->options, answer);
    weir_drawn_release(&tuples, self->setup->heap);
    weir_drawn_release(&keys, self->setup->heap);
    return drawn ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

static weir_status merge(void *state, const void *other_state, weir_error *error)
{
    sampler_state *self = state;
    const sampler_state *other = other_state;
    self->random = weir_seed_branch(self->random, other->random);
    return weir_prefix_sample_merge(&self->of_tuples, &other->of_tuples) &&
                   weir_prefix_sample_merge(&self->of_keys, &other->of_keys)
               ? WEIR_OK
               : WEIR_FAIL_MEMORY(error);
}

static weir_status save(void *state, weir_writer *writer, weir_error *error)
{
    sampler_state *self = state;
    weir_write_u64(writer, self->random);
    return weir_prefix_sample_save(&self->of_tuples, writer) &&
                   weir_prefix_sample_save(&self->of_keys, writer)
               ? WEIR_OK
               : WEIR_FAIL_MEMORY(error);
}

static weir_status load(void *state, const weir_correlated_setup *setup, weir_reader *reader,
                        weir_error *error)
{
    sampler_state *self = state;
    weir_status status = init(self, setup, error);
    self->random = weir_read_u64(reader);
    if (!weir_prefix_sample_load(&self->of_tuples, reader) ||
        !weir_prefix_sample_load(&self->of_keys, reader))
        return WEIR_FAIL_MEMORY(error);
    return status;
}

static const weir_correlated_engine engine = {
    .promise = WEIR_PROMISE_NONE,
    .state_size = sizeof(sampler_state),
    .footprint = footprint,
    .init = init,
    .release = release,
    .update = update,
    .query = query,
    .merge = merge,
    .save = save,
    .load = load,
};

static const weir_correlated_engine *engine_for(const weir_correlated_method *asked,
                                                const weir_correlated_options *options)
{
    (void)asked;
    if (options->aggregate == WEIR_CORRELATED_HEAVY_HITTERS)
        return &weir_hitters_engine;
    return options->aggregate == WEIR_CORRELATED_F2 || options->aggregate == WEIR_CORRELATED_FK
               ? &engine
               : NULL;
}

static const weir_param params[] = {
    {.name = "sample",
     .type = WEIR_PARAM_INT,
     .offset = offsetof(weir_sampler_options, sample),
     .min = 16,
     .max = 1e9,
     .help = "tuples behind an answer, in each sample; by default 655 / epsilon^2, or for heavy "
             "hitters what their promise needs"},
    {0}};

static const weir_sampler_options defaults = WEIR_SAMPLER_OPTIONS_INIT;

const weir_correlated_method weir_sampler_correlated = {
    .descriptor =
        {"sampler",
         "samples of tuples: for heavy hitters, and with no promise for fk with any k above 0",
         params, sizeof defaults, &defaults},
    .aggregates = "f2, fk and heavy_hitters",
    .engine_for = engine_for,
};

weir_status weir_correlated_create_sampler(const weir_correlated_options *options,
                                           const weir_sampler_options *sampler,
                                           weir_correlated **sketch, weir_error *error)
{
    return weir_correlated_create(&weir_sampler_correlated, options, sampler, sketch, error);
}
