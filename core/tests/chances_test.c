/* Every shedder's chances, by going through all the outcomes of its dice on small streams. This
 * file's dice take the place of the library's. Each has a few equally likely faces, and the streams
 * are chosen so that every chance that a shedder compares a roll with is a whole number of faces:
 * the results are then exact. `bernoulli` has draws of its own, which sampling_test.c checks. */
#include "shedders/dice.h"
#include "tests/support.h"

#include <string.h>

enum {
    MAX_TUPLES = 8,
    MAX_ROLLS = 16,
    SETS = 1 << MAX_TUPLES
};

/* A run takes its rolls from it, and `advance` then turns it to the next outcome. */
static struct {
    int faces, shown[MAX_ROLLS];
    size_t rolled, limit; /* rolls past the limit cannot bear on the stream, and have one face */
    const double *script;
} odometer;

static double next_roll(void)
{
    if (odometer.script)
        return *odometer.script++;
    return odometer.rolled < odometer.limit
               ? (odometer.shown[odometer.rolled++] + 0.5) / odometer.faces
               : 0.5;
}

void weir_dice_roll_many(weir_dice *dice, double *rolls, size_t count)
{
    (void)dice;
    for (size_t i = 0; i < count; i++)
        rolls[i] = next_roll();
}

void weir_dice_roll_exponentials(weir_dice *dice, weir_kernel kernel, double *variates)
{
    (void)kernel;
    for (size_t i = 0; i < EXPONENTIALS_AT_ONCE; i++)
        variates[i] = -log(weir_dice_roll(dice));
}

static bool advance(void)
{
    for (size_t roll = odometer.rolled; roll-- > 0; odometer.shown[roll] = 0)
        if (++odometer.shown[roll] < odometer.faces)
            return true;
    return false;
}

typedef struct {
    const char *shedder;
    double rate;
    size_t count;
    double values[MAX_TUPLES], chances[MAX_TUPLES];
    int faces;
    size_t rolls;
} small_stream;

static const small_stream streams[] = {
    {"skips", 0.5, 4, {3, -1, 4, 1}, {.5, .5, .5, .5}, 16, 4},
    {"systematic",
     0.375,
     8,
     {3, -1, 4, 1, 5, 9, 2, 6},
     {.375, .375, .375, .375, .375, .375, .375, .375},
     8,
     1},
    {"blocks", 0.25, 8, {3, -1, 4, 1, 5, 9, 2, 6}, {.25, .25, .25, .25, .25, .25, .25, .25}, 4, 3},
    {"blocks", 2. / 3, 4, {3, -1, 4, 1}, {2. / 3, 2. / 3, 2. / 3, 2. / 3}, 6, 5},
    {"blocks", 0.4, 5, {3, -1, 4, 1, 5}, {.4, .4, .4, .4, .4}, 20, 3},
    {"reservoir", 0.4, 5, {3, -1, 4, 1, 5}, {.4, .4, .4, .4, .4}, 60, 3},
    /* The threshold is 8, 8, 7, 8.4, 7 and 7 in turn. */
    {"by_value", 0.5, 6, {4, -2, 70, 0, 3.5, 3.5}, {.5, .25, 1, 0, .5, .5}, 12, 3},
    /* The threshold is 2, and then 4. */
    {"varopt", 0.5, 6, {1, 2, 0, 20, -1, 4}, {.25, .5, 0, 1, .25, 1}, 8, 4},
    {"varopt", 0.5, 4, {1, 1, 2, 2}, {1. / 3, 1. / 3, 2. / 3, 2. / 3}, 12, 4},
};

static weir_shedder *shedder_for(const char *name, size_t pane_tuples)
{
    const weir_shedder_type *type =
        (const weir_shedder_type *)weir_registry_find(&weir_shedder_registry, name);
    weir_varopt_options room;
    memcpy(&room, type->descriptor.defaults, type->descriptor.options_size);
    if (type->pane_tuples)
        *type->pane_tuples(&room) = (double)pane_tuples;
    weir_shedder *shedder;
    if (weir_shedder_create_lanes(type, &room, 1, &shedder, NULL))
        ck_abort();
    return shedder;
}

/* Sets chance[s] to that of keeping just the set s, and returns the mean of the estimated sum. */
static double enumerate(const small_stream *stream, double *chance)
{
    odometer.faces = stream->faces;
    odometer.limit = stream->rolls;
    double mean = 0;
    do {
        odometer.rolled = 0;
        weir_shedder *shedder = shedder_for(stream->shedder, stream->count);
        const weir_kept *kept;
        if (weir_shedder_offer_lanes(shedder, stream->rate, stream->values, 1, stream->count, true,
                                     &kept, NULL))
            ck_abort();
        double weight = pow(odometer.faces, -(double)odometer.rolled);
        unsigned set = 0;
        for (size_t i = 0; i < kept->count; i++) {
            double claimed = kept->chances ? kept->chances[i] : kept->rate;
            if (fabs(claimed - stream->chances[kept->numbers[i]]) > 1e-12)
                ck_abort_msg("%s gives tuple %d the chance %g", stream->shedder,
                             (int)kept->numbers[i], claimed);
            set |= 1U << kept->numbers[i];
            mean += weight * kept->tuples[i] / claimed;
        }
        chance[set] += weight;
        weir_shedder_destroy(shedder);
    } while (advance());
    return mean;
}

/* The chance that the tuples of `set` are all kept, or all dropped. */
static double chance_of_all(const double *chance, unsigned set, bool kept)
{
    double sum = 0;
    for (unsigned outcome = 0; outcome < SETS; outcome++)
        sum += ((kept ? outcome : ~outcome) & set) == set ? chance[outcome] : 0;
    return sum;
}

static double chance_if_independent(const small_stream *stream, unsigned set, bool kept)
{
    double product = 1;
    for (size_t i = 0; i < stream->count; i++)
        product *= !(set >> i & 1) ? 1 : kept ? stream->chances[i] : 1 - stream->chances[i];
    return product;
}

/* The proofs that hold on this stream. */
static unsigned proofs_found(const small_stream *stream, const double *chance)
{
    unsigned proofs = WEIR_PROOF_INDEPENDENT | WEIR_PROOF_NEGATIVE | WEIR_PROOF_UNIFORM;
    for (unsigned set = 0; set < 1U << stream->count; set++) {
        for (int kept = 0; kept < 2; kept++) {
            double excess =
                chance_of_all(chance, set, kept) - chance_if_independent(stream, set, kept);
            proofs &= ~(fabs(excess) > 1e-9 ? WEIR_PROOF_INDEPENDENT : 0U);
            proofs &= ~(excess > 1e-9 ? WEIR_PROOF_NEGATIVE : 0U);
        }
        if (fabs(chance[set] - chance[(1U << __builtin_popcount(set)) - 1]) > 1e-9)
            proofs &= ~(unsigned)WEIR_PROOF_UNIFORM;
    }
    return proofs;
}

START_TEST(chances_are_right_sums_unbiased_and_just_the_declared_proofs_hold)
{
    const small_stream *stream = &streams[_i];
    double chance[SETS] = {0}, mean = enumerate(stream, chance), sum = 0;
    for (size_t i = 0; i < stream->count; i++) {
        ck_assert_double_eq_tol(chance_of_all(chance, 1U << i, true), stream->chances[i], 1e-9);
        sum += stream->values[i];
    }
    assert_near(mean, sum, 1e-9);
    const weir_descriptor *type = weir_registry_find(&weir_shedder_registry, stream->shedder);
    ck_assert_uint_eq(proofs_found(stream, chance), ((const weir_shedder_type *)type)->proofs);
}
END_TEST

START_TEST(blocks_follows_a_case_worked_by_hand)
{
    odometer.script = (const double[]){.5, .1, .7, .9, .3, .2, .2};
    weir_shedder *shedder = shedder_for("blocks", 0);
    weir_kept kept = WEIR_KEPT_INIT;
    assert_ok(weir_shedder_offer(shedder, 0.375, NULL, 0, 8, &kept, NULL));
    ck_assert_uint_eq(kept.count, 3);
    ck_assert_mem_eq(kept.numbers, ((uint64_t[]){1, 2, 6}), 3 * sizeof(uint64_t));
    weir_shedder_destroy(shedder);
    odometer.script = NULL;
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(chances_are_right_sums_unbiased_and_just_the_declared_proofs_hold,
                  LENGTH(streams));
    ADD_TESTS(blocks_follows_a_case_worked_by_hand);
}
