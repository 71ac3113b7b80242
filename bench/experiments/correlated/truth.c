/* The thresholds cut the values into bins. Tuples are filed by bin, and the bins are then counted
 * into one table of frequencies, in the order in which the predicate admits them. */
#include "experiments/correlated/truth.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    size_t count;
    long double weight;
    uint64_t *keys;
    double *weights;
    size_t key_capacity, weight_capacity;
} bin;

typedef struct {
    uint64_t key;
    double frequency; /* NaN in a free slot */
} tally;

/* Not a `numbering`: with each frequency beside its key a tuple misses the cache once, not thrice.
 */
typedef struct {
    tally *slots;
    size_t count;
    int bits;
} tally_table;

static tally *find_slot(const tally_table *self, uint64_t key)
{
    size_t slot = (size_t)((key ^ key >> 32) * UINT64_C(0xd6e8feb86659fd93) >> (64 - self->bits));
    while (!isnan(self->slots[slot].frequency) && self->slots[slot].key != key)
        slot = (slot + 1) & (((size_t)1 << self->bits) - 1);
    return &self->slots[slot];
}

static void grow(tally_table *self)
{
    tally_table larger = {.count = self->count, .bits = self->slots ? self->bits + 1 : 10};
    larger.slots = memory_new((size_t)1 << larger.bits, sizeof(tally));
    for (size_t slot = 0; slot < (size_t)1 << larger.bits; slot++)
        larger.slots[slot].frequency = NAN;
    for (size_t slot = 0; self->slots && slot < (size_t)1 << self->bits; slot++)
        if (!isnan(self->slots[slot].frequency))
            *find_slot(&larger, self->slots[slot].key) = self->slots[slot];
    free(self->slots);
    *self = larger;
}

static double *frequency_of(tally_table *self, uint64_t key)
{
    if (!self->slots || 2 * self->count >> self->bits)
        grow(self);
    tally *slot = find_slot(self, key);
    if (isnan(slot->frequency)) {
        *slot = (tally){key, 0};
        self->count++;
    }
    return &slot->frequency;
}

static long double term(const question *asked, double frequency)
{
    if (asked->aggregate == WEIR_CORRELATED_F0)
        return frequency != 0;
    if (asked->aggregate == WEIR_CORRELATED_F2)
        return (long double)frequency * frequency;
    return pow(frequency, asked->k);
}

/* What the bin's tuples add to the aggregate. */
static long double count_in(const question *asked, const bin *part, tally_table *frequencies)
{
    if (!question_has_keys(asked))
        return asked->aggregate == WEIR_CORRELATED_SUM ? part->weight : (long double)part->count;
    long double added = 0;
    for (size_t i = 0; i < part->count; i++) {
        double *frequency = frequency_of(frequencies, part->keys[i]), before = *frequency;
        *frequency += part->weights ? part->weights[i] : 1;
        added += term(asked, *frequency) - term(asked, before);
    }
    return added;
}

/* How many of the thresholds do not select the value. */
static size_t bin_of(const threshold_list *thresholds, weir_predicate predicate, double value)
{
    bool ties_count = predicate == WEIR_AT_LEAST;
    size_t under = 0;
    for (size_t left = thresholds->count + 1; left > 1; left -= left / 2) {
        double threshold = thresholds->values[under + left / 2 - 1];
        under += (ties_count ? threshold <= value : threshold < value) ? left / 2 : 0;
    }
    return ties_count ? thresholds->count - under : under;
}

static void file_tuple(bin *part, const batch *from, size_t index)
{
    if (from->key) {
        if (part->count == part->key_capacity)
            part->keys = memory_reserve(part->keys, &part->key_capacity, part->count + 1,
                                        sizeof *part->keys);
        part->keys[part->count] = from->key[index];
    }
    if (from->key && from->weight) {
        part->weights = memory_reserve(part->weights, &part->weight_capacity, part->count + 1,
                                       sizeof *part->weights);
        part->weights[part->count] = from->weight[index];
    }
    part->weight += from->weight ? from->weight[index] : 1;
    part->count++;
}

static bool file_stream(const question *asked, const threshold_list *thresholds, int64_t trial,
                        bin *bins, threshold_truth *found, failure *why)
{
    source_reader *reader = source_read(asked->tuples, trial, why);
    batch next;
    bool ok = reader;
    while (ok && (ok = source_next(reader, &next, why)) && next.count)
        for (size_t i = 0; i < next.count; i++) {
            double value = next.values[0][i];
            file_tuple(&bins[bin_of(thresholds, asked->predicate, value)], &next, i);
            found->min = value < found->min ? value : found->min;
            found->max = value > found->max ? value : found->max;
            if (next.weight && next.weight[i] != 0 && next.weight[i] < found->least_weight)
                found->least_weight = next.weight[i];
        }
    source_close(reader);
    return ok;
}

bool threshold_truth_compute(const question *asked, const threshold_list *thresholds, int64_t trial,
                             threshold_truth *found, failure *why)
{
    size_t count = thresholds->count;
    *found = (threshold_truth){.answers = memory_new(count, sizeof *found->answers),
                               .selected = memory_new(count, sizeof *found->selected),
                               .min = INFINITY,
                               .max = -INFINITY,
                               .least_weight = 1};
    bin *bins = memory_new(count + 1, sizeof *bins);
    bool ok = file_stream(asked, thresholds, trial, bins, found, why);
    tally_table frequencies = {0};
    long double answer = 0;
    for (size_t i = 0; i <= count; i++) {
        answer += count_in(asked, &bins[i], &frequencies);
        found->tuples += bins[i].count;
        if (i < count) {
            size_t threshold = asked->predicate == WEIR_AT_MOST ? i : count - 1 - i;
            found->answers[threshold] = (double)answer;
            found->selected[threshold] = (int64_t)found->tuples;
        }
        free(bins[i].keys);
        free(bins[i].weights);
    }
    found->keys = frequencies.count;
    free(frequencies.slots);
    free(bins);
    return ok && (found->tuples || config_fail(why, asked->node, "the stream has no tuples"));
}

void threshold_truth_release(threshold_truth *self)
{
    free(self->answers);
    free(self->selected);
}
