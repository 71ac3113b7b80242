/* The reduction's stack of levels. reduction.h has the idea. */
#include "correlated/reduction/reduction.h"

#include "base/error.h"
#include "base/records.h"
#include "correlated/front.h"
#include "internal/order.h"

enum {
    LEAST_CAPACITY = 3, /* a root and its halves */
    TYPICAL_LEVELS = 16
};

static bool has_range(const weir_multilevel_options *constants)
{
    return !isnan(constants->min) && !isnan(constants->max);
}

/* Sums: a path has `depth` straddlers of one mass each, and the level below holds half of its other
 * buckets full, so half of these suffice for any order; the rest is room for merging. Higher
 * degrees: the paper's bound is in the hundreds of millions, and 40 / epsilon^2 is what was
 * measured to suffice. Each top bit that the values leave unused adds a straddler to every query.
 */
double weir_reduction_capacity(const weir_correlated_setup *setup, double degree)
{
    const weir_multilevel_options *constants = setup->method_options;
    if (constants->buckets)
        return fmax((double)constants->buckets, LEAST_CAPACITY);
    bool is_real = setup->options.value_type == WEIR_VALUE_REAL;
    double epsilon = setup->options.epsilon, growth = fmax(constants->growth, 2);
    if (degree > 1) {
        double unused_bits = has_range(constants) ? 0 : is_real ? 12 : 44;
        return round(20 * growth / (epsilon * epsilon) * (1 + unused_bits / 2));
    }
    int depth = 64;
    if (has_range(constants))
        depth = is_real ? 32 : 1 + ilogb(fmin(fmax(constants->max - constants->min, 1), 0x1p63));
    return round(2 * (2 * growth / epsilon + 2) * depth);
}

double weir_reduction_footprint(const weir_correlated_setup *setup, double degree,
                                double sketch_bytes)
{
    return weir_reduction_capacity(setup, degree) * (sizeof(weir_bucket) + sketch_bytes) *
           TYPICAL_LEVELS;
}

static uint64_t encode_end(const weir_correlated_options *options, double end)
{
    uint64_t code = weir_order_real(end);
    if (options->value_type == WEIR_VALUE_INT)
        code = end >= 0x1p63 ? UINT64_MAX : weir_order_int((int64_t)fmax(end, -0x1p63));
    else if (options->value_type == WEIR_VALUE_UINT)
        code = end >= 0x1p64 ? UINT64_MAX : (uint64_t)fmax(end, 0);
    return code ^ weir_predicate_mask(options->predicate);
}

bool weir_reduction_push_level(weir_reduction *self)
{
    size_t count = self->level_count;
    weir_bucket_tree *levels =
        weir_heap_resize(self->family->heap, self->levels, count, count + 1, sizeof *levels);
    if (!levels)
        return false;
    self->levels = levels;
    self->level_count++;

    weir_correlated_aggregate aggregate = self->options->aggregate;
    bool any_weight = aggregate == WEIR_CORRELATED_SUM || aggregate == WEIR_CORRELATED_CUSTOM;
    double growth = self->constants->growth, degree = self->family->degree;
    double unit = any_weight ? pow(self->constants->min_weight, degree) : 1;
    double mass = growth * (count ? levels[count - 1].mass : growth * unit);
    /* A mass that nothing reaches, not even an infinite estimate, ends the stack. */
    levels[count] = (weir_bucket_tree){.mass = isfinite(mass) ? mass : NAN,
                                       .portion = ceil(pow(mass, 1 / degree) * (1 - 1e-9))};
    return weir_buckets_sprout(self, &levels[count], 0, 0);
}

weir_status weir_reduction_start(weir_reduction *self, const weir_sketch_family *family,
                                 const weir_correlated_setup *setup, weir_reader *reader,
                                 weir_error *error)
{
    const weir_multilevel_options *constants = setup->method_options;
    *self = (weir_reduction){.family = family,
                             .options = &setup->options,
                             .constants = constants,
                             .is_f2 = setup->options.aggregate == WEIR_CORRELATED_F2,
                             .capacity = (size_t)weir_reduction_capacity(setup, family->degree),
                             .range_high = UINT64_MAX};
    if (constants->min > constants->max)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                         "multilevel: min is %g; it must be at most max, %g", constants->min,
                         constants->max);
    if (has_range(constants)) {
        uint64_t one = encode_end(self->options, constants->min),
                 other = encode_end(self->options, constants->max);
        self->range_low = one < other ? one : other;
        self->range_high = one < other ? other : one;
    }
    bool done = reader ? weir_reduction_load(self, reader) : weir_reduction_push_level(self);
    return done ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

void weir_reduction_release(void *state)
{
    weir_reduction *self = state;
    const weir_sketch_family *family = self->family;
    if (!family)
        return;
    for (size_t i = 0; i < self->singletons.count; i++)
        family->release(family, &self->singletons.items[i].sketch);
    weir_heap_free(family->heap, self->singletons.items, self->singletons.room,
                   sizeof(weir_singleton));
    for (size_t i = 0; i < self->level_count; i++) {
        weir_bucket_tree *level = &self->levels[i];
        for (size_t place = 0; place < level->used; place++)
            family->release(family, &level->buckets[place].sketch);
        weir_heap_free(family->heap, level->buckets, level->room, sizeof *level->buckets);
    }
    weir_heap_free(family->heap, self->levels, self->level_count, sizeof *self->levels);
}

static weir_bucket_tree *top_of(const weir_reduction *self)
{
    return &self->levels[self->level_count - 1];
}

/* Adds a level that is a copy of the top one, which must have no more than its root. */
static bool raise_top(weir_reduction *self)
{
    return weir_reduction_push_level(self) &&
           weir_buckets_merge(self, top_of(self), top_of(self) - 1);
}

/* When the top root closes, its level takes the rest of the batch like any other. */
static bool update_top(weir_reduction *self, const weir_located_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        for (weir_located_tuple tuple = weir_located_at(batch, i); tuple.weight > 0;) {
            if (!weir_buckets_fill(self, top_of(self), top_of(self)->buckets, &tuple))
                return false;
            while (top_of(self)->buckets->closed)
                if (!raise_top(self) || !weir_buckets_insert(self, top_of(self) - 1, 0, tuple) ||
                    !weir_buckets_update(self, top_of(self) - 1, batch, i + 1))
                    return false;
        }
    return true;
}

weir_status weir_reduction_update(void *state, const weir_correlated_batch *batch,
                                  weir_error *error)
{
    weir_reduction *self = state;
    uint64_t cells[WEIR_CORRELATED_BATCH];
    self->family->locate(self->family, batch->keys, batch->count, cells);
    weir_ranked_tuple sorted[WEIR_CORRELATED_BATCH + WEIR_REDUCTION_LANES];
    for (size_t i = 0; i < batch->count; i++)
        sorted[i] = (weir_ranked_tuple){batch->values[i], i};
    weir_sort_records(sorted, batch->count, sizeof *sorted);
    for (size_t i = 0; i < WEIR_REDUCTION_LANES; i++)
        sorted[batch->count + i] = sorted[batch->count - 1];
    weir_located_batch located = {batch->values, cells, batch->weights, sorted, batch->count};

    bool done = weir_singletons_update(self, &located);
    for (size_t i = 0; done && i + 1 < self->level_count; i++)
        done = weir_buckets_update(self, &self->levels[i], &located, 0);
    return done && update_top(self, &located) ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

weir_status weir_reduction_merge(void *state, const void *other_state, weir_error *error)
{
    weir_reduction *self = state;
    const weir_reduction *other = other_state;
    bool done = weir_singletons_merge(self, &other->singletons);
    while (done && self->level_count < other->level_count)
        done = raise_top(self);
    for (size_t i = 0; done && i < self->level_count; i++)
        done = weir_buckets_merge(self, &self->levels[i],
                                  i < other->level_count ? &other->levels[i] : top_of(other));
    while (done && top_of(self)->buckets->closed)
        done = raise_top(self);
    return done ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

typedef struct {
    const weir_sketch_family *family;
    const weir_bucket_tree *level;
    uint64_t threshold;
    weir_sketch sum; /* roomy, so that merging into it cannot fail */
} tally;

/* Adds the buckets that straddle the threshold, or else those that lie at or below it. */
static void add_buckets(tally *self, const weir_bucket *bucket, bool straddlers)
{
    if (bucket->least <= self->threshold && (bucket->largest > self->threshold) == straddlers)
        self->family->merge(self->family, &self->sum, &bucket->sketch);
    if (bucket->halves[0] && (!straddlers || self->threshold <= bucket->middle))
        add_buckets(self, &self->level->buckets[bucket->halves[0]], straddlers);
    if (bucket->halves[1] && self->threshold > bucket->middle)
        add_buckets(self, &self->level->buckets[bucket->halves[1]], straddlers);
}

weir_status weir_reduction_query(void *state, uint64_t threshold, weir_correlated_answer *answer,
                                 weir_error *error)
{
    const weir_reduction *self = state;
    const weir_sketch_family *family = self->family;
    const weir_singletons *lowest = &self->singletons;
    tally total = {.family = family, .level = self->levels, .threshold = threshold};
    if (!family->make_roomy(family, &total.sum))
        return WEIR_FAIL_MEMORY(error);

    bool is_lowest = weir_watermark_admits(lowest->watermark, threshold);
    for (size_t i = 0; is_lowest && i < lowest->count && lowest->items[i].value <= threshold; i++)
        family->merge(family, &total.sum, &lowest->items[i].sketch);
    while (!weir_watermark_admits(total.level->watermark, threshold))
        total.level++;
    if (!is_lowest)
        add_buckets(&total, total.level->buckets, false);
    answer->estimate = fmax(0, total.sum.estimate);
    if (!is_lowest)
        add_buckets(&total, total.level->buckets, true);
    double most = fmax(answer->estimate, total.sum.estimate);
    family->release(family, &total.sum);

    answer->doubtful = answer->estimate < (1 - self->options->epsilon) * most;
    weir_sketch_bracket(family, answer->estimate, most, answer);
    return WEIR_OK;
}
