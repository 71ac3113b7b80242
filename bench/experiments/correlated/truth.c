/* The thresholds cut the values into bins. Tuples are filed by bin, and the bins are then counted
 * into one table of frequencies, in the order in which the predicate admits them. A range takes a
 * table of its own. */
#include "experiments/correlated/truth.h"

#include "util/exact.h"
#include "util/numbering.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LOOKAHEAD = 16 /* tuples; the table outgrows the caches */
};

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

static size_t home_of(const tally_table *self, uint64_t key)
{
    return (size_t)((key ^ key >> 32) * UINT64_C(0xd6e8feb86659fd93) >> (64 - self->bits));
}

static tally *find_slot(const tally_table *self, uint64_t key)
{
    size_t slot = home_of(self, key);
    /* NOLINTNEXTLINE(clang-analyzer-core.*): a table that is read has slots. */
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
    if (asked->aggregate == WEIR_CORRELATED_RARITY)
        return frequency == 1;
    if (asked->aggregate == WEIR_CORRELATED_HEAVY_HITTERS)
        return frequency;
    return pow(frequency, asked->k);
}

/* Of the bins so far. Starts as {0}. */
typedef struct {
    tally_table frequencies;
    long double sum;          /* of the keys' terms */
    double present, greatest; /* the keys whose frequency is not 0, and the greatest frequency */
    uint64_t tuples;
} running_total;

static void count_in(const question *asked, const bin *part, running_total *total)
{
    total->tuples += part->count;
    if (!question_has_keys(asked)) {
        total->sum +=
            asked->aggregate == WEIR_CORRELATED_SUM ? part->weight : (long double)part->count;
        return;
    }
    long double added = 0;
    for (size_t i = 0; i < part->count; i++) {
        if (i + LOOKAHEAD < part->count && total->frequencies.slots)
            __builtin_prefetch(
                &total->frequencies.slots[home_of(&total->frequencies, part->keys[i + LOOKAHEAD])]);
        double *frequency = frequency_of(&total->frequencies, part->keys[i]), before = *frequency;
        *frequency += part->weights ? part->weights[i] : 1;
        added += term(asked, *frequency) - term(asked, before);
        total->present += before == 0 && *frequency != 0;
        total->greatest = *frequency > total->greatest ? *frequency : total->greatest;
    }
    total->sum += added;
}

static double answer_of(const question *asked, const running_total *total)
{
    double sum = (double)total->sum;
    if (!weir_correlated_is_share(asked->aggregate) || total->present == 0)
        return sum;
    return asked->aggregate == WEIR_CORRELATED_RARITY ? sum / total->present
                                                      : total->greatest / sum;
}

static int compare_keys(const void *left, const void *right)
{
    uint64_t one = ((const weir_weighed_key *)left)->key,
             other = ((const weir_weighed_key *)right)->key;
    return one < other ? -1 : one > other;
}

/* A key that is heavy now was so before this bin, or is in it. */
static heavy_keys find_heavy(const question *asked, heavy_keys before, const bin *part,
                             const running_total *total)
{
    heavy_keys found = {0};
    numbering listed = {.key_size = sizeof(uint64_t)};
    for (size_t i = 0, capacity = 0; i < before.count + part->count; i++) {
        uint64_t key = i < before.count ? before.keys[i].key : part->keys[i - before.count];
        double share = find_slot(&total->frequencies, key)->frequency / (double)total->sum;
        if (share >= asked->share / 2 && numbering_add(&listed, &key) == found.count) {
            found.keys = memory_reserve(found.keys, &capacity, found.count + 1, sizeof *found.keys);
            found.keys[found.count++] = (weir_weighed_key){key, share};
        }
    }
    numbering_free(&listed);
    if (found.count)
        qsort(found.keys, found.count, sizeof *found.keys, compare_keys);
    return found;
}

double heavy_keys_share(const heavy_keys *self, uint64_t key)
{
    const weir_weighed_key *found = self->count
                                        ? bsearch(&(weir_weighed_key){key, 0}, self->keys,
                                                  self->count, sizeof *self->keys, compare_keys)
                                        : NULL;
    return found ? found->weight : NAN;
}

/* For each value, how many of the thresholds do not select it. The searches go side by side, so
 * that they hide each other's waits. */
static void find_bins(const threshold_list *thresholds, weir_predicate predicate,
                      const double *values, size_t count, size_t *bins)
{
    bool ties_count = predicate == WEIR_AT_LEAST;
    memset(bins, 0, count * sizeof *bins);
    for (size_t left = thresholds->count + 1; left > 1; left -= left / 2) {
        const double *middles = thresholds->values + left / 2 - 1;
        for (size_t i = 0; ties_count && i < count; i++)
            bins[i] += left / 2 & -(size_t)(middles[bins[i]] <= values[i]);
        for (size_t i = 0; !ties_count && i < count; i++)
            bins[i] += left / 2 & -(size_t)(middles[bins[i]] < values[i]);
    }
    for (size_t i = 0; ties_count && i < count; i++)
        bins[i] = thresholds->count - bins[i];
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

/* Sketches and thresholds are doubles here, so a whole number above 2^53 may land on the wrong
 * side. */
static bool check_rounding(const question *asked, double value, double remainder, failure *why)
{
    long double exact = (long double)value + remainder;
    for (size_t i = 0; i < asked->threshold_count; i++) {
        const selection *listed = &asked->thresholds[i];
        if (((double)listed->low == value && exact < listed->low) ||
            ((double)listed->high == value && exact > listed->high))
            return config_fail(why, listed->node,
                               "this threshold and the value %.0Lf are the same double, since "
                               "those hold whole numbers only up to 2^53; subtract an offset from "
                               "the values, or use `weir sketch build --value-type int`",
                               exact);
    }
    return true;
}

static bool file_stream(const question *asked, const threshold_list *thresholds, int64_t trial,
                        bin *bins, threshold_truth *found, failure *why)
{
    source_reader *reader = source_read(asked->tuples, trial, why);
    batch next;
    bool ok = reader;
    size_t *places = memory_new(BATCH_TUPLES, sizeof *places);
    while (ok && (ok = source_next(reader, &next, why)) && next.count) {
        find_bins(thresholds, asked->predicate, next.values[0], next.count, places);
        for (size_t i = 0; ok && i < next.count; i++) {
            double value = next.values[0][i];
            if (may_be_rounded(value))
                ok = check_rounding(asked, value, next.remainder ? next.remainder[i] : 0, why);
            file_tuple(&bins[places[i]], &next, i);
            found->min = value < found->min ? value : found->min;
            found->max = value > found->max ? value : found->max;
            if (next.weight && next.weight[i] != 0 && next.weight[i] < found->least_weight)
                found->least_weight = next.weight[i];
        }
    }
    free(places);
    source_close(reader);
    return ok;
}

/* The thresholds whose bins make up every range. To free. */
static threshold_list cuts_for(const threshold_list *ranges)
{
    threshold_list cuts = {.values = memory_new(2 * ranges->count, sizeof(double))};
    for (size_t i = 0; i < ranges->count; i++) {
        cuts.values[cuts.count++] = nextafter(ranges->lows[i], -INFINITY);
        cuts.values[cuts.count++] = ranges->values[i];
    }
    thresholds_sort(&cuts);
    return cuts;
}

static void count_ranges(const question *asked, const threshold_list *ranges,
                         const threshold_list *cuts, const bin *bins, threshold_truth *found)
{
    for (size_t i = 0; i < ranges->count; i++) {
        running_total total = {0};
        size_t ends[2];
        find_bins(cuts, WEIR_BETWEEN, (double[]){ranges->lows[i], ranges->values[i]}, 2, ends);
        for (size_t next = ends[0]; next <= ends[1]; next++)
            count_in(asked, &bins[next], &total);
        found->answers[i] = answer_of(asked, &total);
        found->selected[i] = (int64_t)total.tuples;
        free(total.frequencies.slots);
    }
}

/* It counts the whole stream, and frees the bins' tuples as it goes. */
static void count_prefixes(const question *asked, bin *bins, size_t bin_count,
                           threshold_truth *found)
{
    running_total total = {0};
    heavy_keys heavy = {0};
    for (size_t i = 0; i < bin_count; i++) {
        count_in(asked, &bins[i], &total);
        if (i < found->count && asked->predicate != WEIR_BETWEEN) {
            size_t threshold = asked->predicate == WEIR_AT_MOST ? i : found->count - 1 - i;
            found->answers[threshold] = answer_of(asked, &total);
            found->selected[threshold] = (int64_t)total.tuples;
            if (found->heavy)
                found->heavy[threshold] = heavy = find_heavy(asked, heavy, &bins[i], &total);
        }
        free(bins[i].keys);
        free(bins[i].weights);
    }
    found->tuples = total.tuples;
    found->keys = total.frequencies.count;
    free(total.frequencies.slots);
}

bool threshold_truth_compute(const question *asked, const threshold_list *thresholds, int64_t trial,
                             threshold_truth *found, failure *why)
{
    size_t count = thresholds->count;
    bool lists_keys = asked->aggregate == WEIR_CORRELATED_HEAVY_HITTERS;
    *found = (threshold_truth){.count = count,
                               .heavy = lists_keys ? memory_new(count, sizeof *found->heavy) : NULL,
                               .answers = memory_new(count, sizeof *found->answers),
                               .selected = memory_new(count, sizeof *found->selected),
                               .min = INFINITY,
                               .max = -INFINITY,
                               .least_weight = 1};
    threshold_list cuts = thresholds->lows ? cuts_for(thresholds) : *thresholds;
    bin *bins = memory_new(cuts.count + 1, sizeof *bins);
    bool ok = file_stream(asked, &cuts, trial, bins, found, why);
    if (thresholds->lows) {
        count_ranges(asked, thresholds, &cuts, bins, found);
        free(cuts.values);
    }
    count_prefixes(asked, bins, cuts.count + 1, found);
    free(bins);
    return ok && (found->tuples || config_fail(why, asked->node, "the stream has no tuples"));
}

void threshold_truth_release(threshold_truth *self)
{
    for (size_t i = 0; self->heavy && i < self->count; i++)
        free(self->heavy[i].keys);
    free(self->heavy);
    free(self->answers);
    free(self->selected);
}
