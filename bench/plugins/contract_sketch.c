/* The contract of correlated sketches, against answers by brute force. */
#include "internal/hash.h"
#include "plugins/contract.h"

#include <math.h>
#include <stdio.h>

enum {
    TUPLES = 20000,
    KEYS = 5000,
    SEEDS = 40,
    THRESHOLDS = 4
};

#define EPSILON 0.2
#define DELTA 0.1
#define POWER 3.0

/* Values lie from 1 to 1000, so the first selects nothing. */
static const double thresholds[THRESHOLDS] = {0.5, 20, 300, 1000};

typedef struct {
    uint64_t keys[TUPLES];
    double values[TUPLES];
} stream;

static const stream *make_stream(arena *memory)
{
    stream *made = arena_new(memory, 1, sizeof *made);
    uint64_t random = 1;
    for (size_t i = 0; i < TUPLES; i++) {
        double unit = weir_random_unit(&random);
        made->keys[i] = (uint64_t)(KEYS * unit * unit);
        made->values[i] = ceil(1000 * weir_random_unit(&random));
    }
    return made;
}

static double exact_answer(const char *query, const stream *tuples, double threshold)
{
    double frequencies[KEYS] = {0}, total = 0, distinct = 0, single = 0;
    for (size_t i = 0; i < TUPLES; i++)
        frequencies[tuples->keys[i]] += tuples->values[i] <= threshold;
    double power = string_equal(query, "f2") ? 2 : string_equal(query, "fk") ? POWER : 1;
    for (size_t key = 0; key < KEYS; key++) {
        total += pow(frequencies[key], power);
        distinct += frequencies[key] > 0;
        single += frequencies[key] == 1;
    }
    if (string_equal(query, "rarity"))
        return distinct > 0 ? single / distinct : 0;
    return string_equal(query, "f0") ? distinct : total;
}

static bool ask(examination *self, const stream *tuples, uint64_t seed, double *estimates)
{
    weir_correlated_options options = WEIR_CORRELATED_OPTIONS_INIT;
    for (int i = 0; weir_correlated_aggregate_names[i]; i++)
        if (string_equal(weir_correlated_aggregate_names[i], self->query))
            options.aggregate = (weir_correlated_aggregate)i;
    options.seed = seed;
    options.epsilon = EPSILON;
    options.delta = DELTA;
    options.k = POWER;
    adapter_options own = *self->options;
    own.min = 1;
    own.max = 1000;
    weir_correlated *sketch;
    weir_status status =
        weir_correlated_create(&own.owner->sketch, &options, &own, &sketch, &self->error);
    if (!status)
        status = weir_correlated_update_real(sketch, tuples->keys, tuples->values, NULL, TUPLES,
                                             &self->error);
    for (size_t i = 0; !status && i < THRESHOLDS; i++) {
        weir_correlated_answer answer = WEIR_CORRELATED_ANSWER_INIT;
        status = weir_correlated_query_real(sketch, thresholds[i], &answer, &self->error);
        estimates[i] = answer.estimate;
    }
    weir_correlated_destroy(sketch);
    return !status;
}

static verdict answers_0_for_nothing(examination *self)
{
    double estimates[THRESHOLDS];
    if (!ask(self, make_stream(self->memory), 1, estimates))
        return VERDICT_FAILED;
    bool promises = self->options->owner->table.flags & WEIR_PLUGIN_GUARANTEED;
    return estimates[0] == 0 ? VERDICT_OK
                             : conclude(self, promises ? VERDICT_FAILED : VERDICT_NOTE,
                                        "it gives %g where no tuple is selected", estimates[0]);
}

static verdict repeats(examination *self)
{
    const stream *tuples = make_stream(self->memory);
    double first[THRESHOLDS], again[THRESHOLDS];
    if (!ask(self, tuples, 1, first) || !ask(self, tuples, 1, again))
        return VERDICT_FAILED;
    for (size_t i = 0; i < THRESHOLDS; i++)
        if (first[i] != again[i])
            return conclude(self, VERDICT_FAILED, "the same seed gave %g and then %g", first[i],
                            again[i]);
    return VERDICT_OK;
}

static verdict keeps_its_promise(examination *self)
{
    const stream *tuples = make_stream(self->memory);
    double exact[THRESHOLDS], estimates[THRESHOLDS];
    for (size_t i = 0; i < THRESHOLDS; i++)
        exact[i] = exact_answer(self->query, tuples, thresholds[i]);
    /* Rarity is a share, and its promise is additive. */
    bool is_additive = string_equal(self->query, "rarity");
    size_t misses[THRESHOLDS] = {0}, worst = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        if (!ask(self, tuples, seed, estimates))
            return VERDICT_FAILED;
        for (size_t i = 1; i < THRESHOLDS; i++) {
            if (!(fabs(estimates[i] - exact[i]) <= EPSILON * (is_additive ? 1 : exact[i])))
                misses[i]++;
            worst = misses[i] > worst ? misses[i] : worst;
        }
    }
    bool promises = self->options->owner->table.flags & WEIR_PLUGIN_GUARANTEED;
    verdict if_short = promises ? VERDICT_FAILED : VERDICT_NOTE;
    return conclude(self, too_many_misses(worst, SEEDS, DELTA) ? if_short : VERDICT_OK,
                    "at its worst threshold %zu of %d seeds miss by more than %g; it promises %s",
                    worst, SEEDS, EPSILON, promises ? "a share of 0.1" : "nothing");
}

const contract_check sketch_contract[] = {{"empty input", answers_0_for_nothing},
                                          {"repeatable", repeats},
                                          {"stated bound", keeps_its_promise},
                                          {0}};
